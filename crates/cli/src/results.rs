//! Plain results, as lines, CSV or JSON.

use anyhow::Result;
use blindgate::{Bit, Group, SecretKey};
use clap::Args;
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use crate::{
    ports::{Column, Port},
    terminal::{print, print_json, printable},
    value,
};

/// A spreadsheet takes a cell that starts with one of these for a formula.
pub const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

#[derive(Args)]
pub struct Format {
    /// Print values in hex
    #[arg(long)]
    hex: bool,
    /// Print {"outputs": {"port": "0x…"}}, or a list of these for rows
    #[arg(long)]
    json: bool,
}

impl Format {
    /// A column of one row serves all rows. `as_rows` makes a table even of one row.
    pub fn print(&self, columns: &[Column], as_rows: bool) -> Result<()> {
        let rows = columns.iter().map(Column::rows).max().unwrap_or(1);
        let as_rows = as_rows || rows > 1;
        let text = |Column { port, bits }: &Column, row: usize| {
            let one_for_all = (bits.len() == port.width).then_some(&bits[..]);
            let bits = bits.chunks(port.width).nth(row).or(one_for_all)?;
            Some(if self.hex || self.json {
                value::hex(bits)
            } else {
                value::decimal(bits, port.signed)
            })
        };
        if self.json {
            let object = |row| {
                let member = |column: &Column| (column.port.name.clone(), text(column, row).into());
                json!({ "outputs": columns.iter().map(member).collect::<Map<_, _>>() })
            };
            print_json(&if as_rows { (0..rows).map(object).collect::<Value>() } else { object(0) })
        } else if as_rows {
            let mut table = csv::Writer::from_writer(Vec::new());
            table.write_record(columns.iter().map(|column| header(&column.port)))?;
            for row in 0..rows {
                table.write_record(
                    columns.iter().map(|column| text(column, row).unwrap_or_default()),
                )?;
            }
            print(table.into_inner()?)
        } else {
            let line = |column: &Column| {
                format!(
                    "{} = {}\n",
                    printable(&column.port.name),
                    text(column, 0).unwrap_or_default()
                )
            };
            print(columns.iter().map(line).collect::<String>())
        }
    }
}

fn header(port: &Port) -> String {
    let guard = if port.name.trim_start().starts_with(FORMULA_STARTS) { "'" } else { "" };
    format!("{guard}{}", printable(&port.name))
}

pub fn decrypt(secret: &SecretKey, groups: &[Group]) -> Result<Vec<Column>> {
    let column = |group: &Group| {
        // A fresh bit's mask is expanded only for the moment.
        let bits = group.bits().par_iter().map(|bit| secret.decrypt(&Bit::working_copy(bit)));
        Ok(Column { port: Port::of(group), bits: bits.collect::<Result<_, _>>()? })
    };
    groups.iter().map(column).collect()
}
