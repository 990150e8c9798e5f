//! Plain inputs, from the command line and from a table.

use std::path::PathBuf;

use anyhow::Result;
use blindgate::{Bit, Group};
use clap::Args;

use crate::{
    ports::{Column, Sockets},
    rows, value,
};

/// The two sides of an argument such as `PORT=VALUE`.
pub type Pair = (String, String);

fn pair(sides: Option<(&str, &str)>) -> Result<Pair, &'static str> {
    let sides = sides.filter(|(left, _)| !left.is_empty()).ok_or("it needs a name, then =");
    sides.map(|(left, right)| (left.to_owned(), right.to_owned()))
}

pub fn split_at_first(text: &str) -> Result<Pair, &'static str> {
    pair(text.split_once('='))
}

/// A port's name may hold `=`, and a value never does.
pub fn split_at_last(text: &str) -> Result<Pair, &'static str> {
    pair(text.rsplit_once('='))
}

#[derive(Args)]
pub struct Inputs {
    /// An input in decimal, 0x or 0b, of any width. A negative one is two's complement
    #[arg(value_name = "PORT=VALUE", value_parser = split_at_last)]
    pub values: Vec<Pair>,
    /// Take one input set from each row of a table, with ports as columns
    #[arg(long, value_name = "FILE.csv")]
    pub rows: Option<PathBuf>,
    /// Read a port from the column with this header
    #[arg(long = "column", value_name = "PORT=HEADER", requires = "rows", value_parser = split_at_first)]
    columns: Vec<Pair>,
}

impl Inputs {
    /// A column for each port that is given, in the circuit's order.
    pub fn read(&self, sockets: &mut Sockets) -> Result<Vec<Column>> {
        let mut columns = assigned(&self.values, sockets)?;
        if let Some(path) = &self.rows {
            columns.extend(rows::read(path, &self.columns, sockets)?);
        }
        columns.sort_by_cached_key(|column| sockets.place(&column.port.name));
        Ok(columns)
    }
}

/// A column of one row for each `PORT=VALUE`.
pub fn assigned(values: &[Pair], sockets: &mut Sockets) -> Result<Vec<Column>> {
    let column = |(name, text): &Pair| {
        let port = sockets.take(name, "on the command line")?;
        let bits = value::parse(text.trim(), &port).map_err(|problem| sockets.error(problem))?;
        Ok(Column { port, bits })
    };
    values.iter().map(column).collect()
}

/// Encrypts all columns in one call, so that they share their seed or their masks.
pub fn encrypt(
    columns: &[Column],
    encrypt_bits: impl FnOnce(&[bool]) -> blindgate::Result<Vec<Bit>>,
) -> Result<Vec<Group>> {
    let plain: Vec<_> = columns.iter().flat_map(|column| &column.bits).copied().collect();
    let mut bits = encrypt_bits(&plain)?.into_iter();
    let group = |Column { port, bits: plain }: &Column| {
        port.group(bits.by_ref().take(plain.len()).collect())
    };
    columns.iter().map(group).collect()
}
