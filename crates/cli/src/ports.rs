//! The ports of a circuit or a file, and plain values for them.

use std::{collections::HashMap, fmt};

use anyhow::{Error, Result, anyhow, ensure};
use blindgate::{Bit, Group, netlist};
use serde::{Deserialize, Serialize};

use crate::terminal::{list, quoted};

/// The most bits that one call encrypts, reads from one file, or gives as results.
pub const MOST_BITS: usize = 1 << 24;

#[derive(Clone, Deserialize, Serialize)]
pub struct Port {
    pub name: String,
    pub width: usize,
    #[serde(default)]
    pub signed: bool,
}

impl Port {
    pub fn all(ports: &[netlist::Port]) -> Vec<Self> {
        let port = |port: &netlist::Port| Self {
            name: port.name().to_owned(),
            width: port.width(),
            signed: port.is_signed(),
        };
        ports.iter().map(port).collect()
    }

    pub fn of(group: &Group) -> Self {
        Self { name: group.name().to_owned(), width: group.width(), signed: group.is_signed() }
    }

    pub fn group(&self, bits: Vec<Bit>) -> Result<Group> {
        Ok(Group::new(&self.name, self.width, bits)?.signed(self.signed))
    }

    fn shape(&self) -> String {
        let sign = if self.signed { ", signed" } else { "" };
        format!("{} bit{}{sign}", self.width, if self.width == 1 { "" } else { "s" })
    }

    /// The whole name, without quotes, for a line of its own.
    pub fn entry(&self) -> String {
        format!("{} ({})", self.name, self.shape())
    }
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", quoted(&self.name), self.shape())
    }
}

/// A port's plain values: row after row, lowest bit first.
pub struct Column {
    pub port: Port,
    pub bits: Vec<bool>,
}

impl Column {
    pub fn rows(&self) -> usize {
        self.bits.len() / self.port.width
    }
}

/// A circuit's inputs, of which each may be given once.
pub struct Sockets {
    ports: Vec<Port>,
    places: HashMap<String, usize>,
    /// Where each has been given.
    givers: Vec<Option<String>>,
}

impl Sockets {
    pub fn new(ports: Vec<Port>) -> Self {
        let places =
            ports.iter().zip(0..).map(|(port, place)| (port.name.clone(), place)).collect();
        Self { givers: vec![None; ports.len()], places, ports }
    }

    pub fn ports(&self) -> &[Port] {
        &self.ports
    }

    pub fn place(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    /// The problem, and then the ports that there are.
    pub fn error(&self, problem: impl fmt::Display) -> Error {
        anyhow!("{problem:#}; the inputs are {}", list(self.ports.iter().map(Port::to_string)))
    }

    pub fn port(&self, name: &str) -> Result<&Port> {
        let place = self
            .place(name)
            .ok_or_else(|| self.error(format!("there is no input {}", quoted(name))));
        Ok(&self.ports[place?])
    }

    /// Notes that an input is given. `giver` says where, as in "on the command line".
    pub fn take(&mut self, name: &str, giver: &str) -> Result<Port> {
        let port = self.port(name)?.clone();
        if let Some(first) = self.givers[self.places[name]].replace(giver.to_owned()) {
            let again = if first == giver { String::new() } else { format!(" and {giver}") };
            return Err(
                self.error(format!("the input {} is given twice, {first}{again}", quoted(name)))
            );
        }
        Ok(port)
    }

    pub fn require_all(&self) -> Result<()> {
        let missing = self.ports.iter().zip(&self.givers).filter(|(_, giver)| giver.is_none());
        let names = list(missing.map(|(port, _)| quoted(&port.name)));
        ensure!(
            self.givers.iter().all(Option::is_some),
            self.error(format!("a value is missing for {names}"))
        );
        Ok(())
    }
}

pub fn check_bits(what: &str, rows: usize, width: usize) -> Result<()> {
    ensure!(
        rows.saturating_mul(width) <= MOST_BITS,
        "{what} would pass the limit of {MOST_BITS} bits, at {width} in each row; split the rows"
    );
    Ok(())
}
