//! Draws the README's chart from what `benches/peers` prints with `--json`.
//!
//! `cargo run --example chart < ratios.jsonl > docs/ratios.svg`

use std::{error::Error, io};

use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};
use serde::Deserialize;

const BAR: RGBColor = RGBColor(0x2a, 0x6f, 0xb0);

#[derive(Deserialize)]
struct Row {
    case: String,
    ours_ms: f64,
    peer_ms: f64,
}

fn draw(rows: &[Row], svg: &mut String) -> Result<(), Box<dyn Error>> {
    let ratios: Vec<_> = rows.iter().map(|row| row.peer_ms / row.ours_ms).collect();
    let (count, most) = (rows.len() as f64, ratios.iter().copied().fold(1.0, f64::max));
    let area = SVGBackend::with_string(svg, (720, 80 + 28 * rows.len() as u32)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption("Times as fast as TFHE-rs, on one thread", ("sans-serif", 20))
        .margin(10)
        .margin_left(130)
        .x_label_area_size(25)
        .build_cartesian_2d(0.0..1.1 * most, count..0.0)?;
    chart
        .configure_mesh()
        .disable_mesh()
        .x_label_formatter(&|x| format!("{x:.0}"))
        .label_style(("sans-serif", 15))
        .draw()?;
    let text = |side| TextStyle::from(("sans-serif", 16)).pos(Pos::new(side, VPos::Center));
    for ((row, &ratio), top) in rows.iter().zip(&ratios).zip((0..).map(f64::from)) {
        chart.draw_series([Rectangle::new(
            [(0.0, top + 0.15), (ratio, top + 0.85)],
            BAR.filled(),
        )])?;
        let [(left, y), (right, _)] = [0.0, ratio].map(|x| chart.backend_coord(&(x, top + 0.5)));
        area.draw_text(&row.case, &text(HPos::Right), (left - 8, y))?;
        area.draw_text(&format!("{ratio:.1}"), &text(HPos::Left), (right + 6, y))?;
    }
    Ok(area.present()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let rows = serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter();
    let mut svg = String::new();
    draw(&rows.collect::<Result<Vec<Row>, _>>()?, &mut svg)?;
    print!("{svg}");
    Ok(())
}
