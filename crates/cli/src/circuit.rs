//! The CIRCUIT argument.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use blindgate::netlist::Netlist;
use clap::Args;
use serde::{Deserialize, de::IgnoredAny};

use crate::{
    destination::Destination,
    ports::{Column, Port},
    stored,
    terminal::quoted,
    usage_error,
    verilog::{self, Parameter},
};

/// The limits of the library's readers.
const MOST_BYTES: u64 = 1 << 32;
const MOST_WIDTH: usize = 1 << 20;
const MOST_PORT_BITS: usize = 1 << 22;

#[derive(Args)]
pub struct Circuit {
    /// A Bristol, BLIF, AIGER or Yosys JSON file, or Verilog (.v, .sv)
    #[arg(value_name = "CIRCUIT")]
    pub circuit: PathBuf,
    /// The top module, if several could be it
    #[arg(long, value_name = "NAME", help_heading = "Verilog")]
    top: Option<String>,
    /// Set a parameter of the top module: a VALUE, a constant such as 8'hff, or a "string"
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = Parameter::parse, help_heading = "Verilog")]
    parameters: Vec<Parameter>,
    /// Read a further Verilog file
    #[arg(long = "source", value_name = "FILE", help_heading = "Verilog")]
    sources: Vec<PathBuf>,
}

/// What a sender needs of the output of `stats --json`.
#[derive(Deserialize)]
struct Statistics {
    inputs: Vec<Port>,
}

enum Contents {
    Design(Netlist),
    Statistics(Statistics),
}

impl Circuit {
    pub fn netlist(&self) -> Result<Netlist> {
        match self.read()? {
            Contents::Design(netlist) => Ok(netlist),
            Contents::Statistics(_) => bail!(
                "{:?} is the output of `stats --json`, which has no gates; only encrypt takes it",
                self.circuit
            ),
        }
    }

    pub fn inputs(&self) -> Result<Vec<Port>> {
        match self.read()? {
            Contents::Design(netlist) => Ok(Port::all(netlist.inputs())),
            Contents::Statistics(Statistics { inputs }) => {
                check_ports(&inputs).with_context(|| format!("{:?}", self.circuit))?;
                Ok(inputs)
            }
        }
    }

    /// Refuses an output that would replace the design.
    pub fn check_apart(&self, output: &Destination) -> Result<()> {
        self.files().try_for_each(|file| output.check_apart(file, "a file of the circuit"))
    }

    fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.circuit].into_iter().chain(&self.sources).map(PathBuf::as_path)
    }

    fn read(&self) -> Result<Contents> {
        let path = &self.circuit;
        if verilog::is_source(path) {
            let files: Vec<_> = self.files().collect();
            return verilog::synthesise(&files, self.top.as_deref(), &self.parameters)
                .map(Contents::Design);
        }
        if self.top.is_some() || !self.parameters.is_empty() || !self.sources.is_empty() {
            return Err(usage_error(
                "--top, --param and --source need a CIRCUIT that is a .v or .sv file",
            ));
        }
        let bytes = stored::read_bytes(path, MOST_BYTES)?;
        Netlist::parse(&path.to_string_lossy(), &bytes).map(Contents::Design).or_else(|error| {
            let text = stored::text_of(&bytes);
            let members = serde_json::from_str::<HashMap<String, IgnoredAny>>(&text);
            ensure!(members.is_ok_and(|members| members.contains_key("inputs")), error);
            let statistics = serde_json::from_str(&text).map(Contents::Statistics);
            statistics.with_context(|| format!("{path:?} is not as `stats --json` writes it"))
        })
    }
}

fn check_ports(ports: &[Port]) -> Result<()> {
    let (mut names, mut total) = (HashSet::new(), 0);
    for Port { name, width, .. } in ports {
        ensure!(names.insert(name), "two inputs are named {}", quoted(name));
        ensure!(
            (1..=MOST_WIDTH).contains(width),
            "a port has 1 to {MOST_WIDTH} bits, and {} has {width}",
            quoted(name)
        );
        total += width;
        ensure!(total <= MOST_PORT_BITS, "the inputs pass the limit of {MOST_PORT_BITS} bits");
    }
    Ok(())
}

/// The design with public values folded in.
pub fn folded(design: &Netlist, public: &[Column]) -> Result<Netlist> {
    if public.is_empty() {
        return Ok(design.clone());
    }
    let values: Vec<_> =
        public.iter().map(|column| (&*column.port.name, &column.bits[..])).collect();
    Ok(design.with_public_inputs(&values)?)
}
