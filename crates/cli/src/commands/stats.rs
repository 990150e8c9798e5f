//! `blindgate stats`.

use anyhow::Result;
use blindgate::{Params, Program};
use clap::Args;
use serde_json::json;

use crate::{
    circuit::{self, Circuit},
    engine::preset_parser,
    inputs::{self, Pair, split_at_last},
    ports::{Port, Sockets},
    terminal::{print_facts, print_json},
};

const EXAMPLES: &str = "\
Examples:
  blindgate stats adder.v
  blindgate stats adder.v --json > ports.json      # all that a sender needs";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    circuit: Circuit,
    /// A public input, folded into the circuit as by eval
    #[arg(value_name = "PORT=VALUE", value_parser = split_at_last)]
    public: Vec<Pair>,
    /// The parameters
    #[arg(long, value_name = "NAME", value_parser = preset_parser(), default_value = Params::default().name())]
    preset: Params,
    /// Print a JSON object, which encrypt takes as its CIRCUIT
    #[arg(long)]
    json: bool,
}

pub fn run(Arguments { circuit, public, preset, json }: &Arguments) -> Result<()> {
    let design = circuit.netlist()?;
    let public = inputs::assigned(public, &mut Sockets::new(Port::all(design.inputs())))?;
    let netlist = circuit::folded(&design, &public)?;
    let program = Program::compile(&netlist, preset)?;
    let (inputs, outputs) = (Port::all(netlist.inputs()), Port::all(netlist.outputs()));
    if *json {
        return print_json(&json!({
            "inputs": inputs,
            "outputs": outputs,
            "registers": netlist.registers(),
            "gates": netlist.gates(),
            "preset": preset.name(),
            "bootstraps": program.bootstraps(),
            "depth": program.depth(),
            "failure_log2": program.failure_log2(),
        }));
    }
    let mut facts: Vec<_> = inputs.iter().map(|port| ("input", port.entry())).collect();
    facts.extend(outputs.iter().map(|port| ("output", port.entry())));
    // Rounding up keeps it a bound.
    let exponent = (program.failure_log2() * 10.0).ceil() / 10.0;
    facts.extend([
        ("registers", netlist.registers().to_string()),
        ("gates", netlist.gates().to_string()),
        ("preset", preset.name().to_owned()),
        ("bootstraps", program.bootstraps().to_string()),
        ("depth", program.depth().to_string()),
        (
            "failure bound",
            if exponent.is_finite() { format!("2^{exponent:.1}") } else { "0".to_owned() },
        ),
    ]);
    print_facts(&facts)
}
