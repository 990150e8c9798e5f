//! Draws measured errors against the predicted Gaussian.

use std::{error::Error, f64::consts::TAU, path::Path};

use plotters::prelude::*;

use crate::measure::Stage;

const BIN: f64 = 0.2;
const REACH: f64 = 5.0;

/// The density is on a logarithmic scale, where the tails show.
pub fn draw(stage: &Stage, preset: &str, path: &Path) -> Result<(), Box<dyn Error>> {
    let (sigma, count) = (stage.predicted.expected().sqrt(), stage.errors.len() as f64);
    let mut bins = std::collections::BTreeMap::<i32, f64>::new();
    for error in &stage.errors {
        *bins.entry((error / sigma / BIN).round() as i32).or_default() += 1.0 / (count * BIN);
    }
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (760, 420)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(format!("{preset}, {}: {count} samples", stage.name), ("sans-serif", 20))
            .margin(12)
            .x_label_area_size(44)
            .y_label_area_size(64)
            .build_cartesian_2d(-REACH..REACH, (1e-6..1.0).log_scale())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style(("sans-serif", 15))
            .y_label_formatter(&|density| format!("{density:.0e}"))
            .x_desc(format!("error, in units of the predicted σ = {sigma:.3e}"))
            .y_desc("density")
            .draw()?;
        let curve = (-100..=100).map(|step| f64::from(step) * REACH / 100.0);
        chart
            .draw_series(LineSeries::new(
                curve.map(|x| (x, (-x * x / 2.0).exp() / TAU.sqrt())),
                BLUE,
            ))?
            .label("predicted")
            .legend(|(x, y)| PathElement::new([(x, y), (x + 16, y)], BLUE));
        let points = bins.iter().map(|(&bin, &density)| (f64::from(bin) * BIN, density));
        chart
            .draw_series(points.map(|point| Circle::new(point, 3, RED.filled())))?
            .label("measured")
            .legend(|(x, y)| Circle::new((x + 8, y), 3, RED.filled()));
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .label_font(("sans-serif", 15))
            .draw()?;
    }
    Ok(std::fs::write(path, svg)?)
}
