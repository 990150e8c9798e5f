//! `blindgate run`.

use anyhow::Result;
use blindgate::{Params, Program, SecretKey};
use clap::Args;

use crate::{
    circuit::Circuit,
    engine::{self, Engine, preset_parser},
    inputs::{self, Inputs},
    ports::{Column, Port, Sockets},
    results::{self, Format},
};

const EXAMPLES: &str = "\
Examples:
  blindgate run adder.v a=40 b=2
  blindgate run adder.v --param WIDTH=64 --rows table.csv --clear
  blindgate run counter.v step=3 --cycles 10 --hex";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    circuit: Circuit,
    #[command(flatten)]
    inputs: Inputs,
    /// Evaluate the compiled program without encryption
    #[arg(long)]
    clear: bool,
    /// The parameters
    #[arg(long, value_name = "NAME", value_parser = preset_parser(), default_value = Params::default().name())]
    preset: Params,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    engine: Engine,
}

pub fn run(Arguments { circuit, inputs, clear, preset, format, engine }: &Arguments) -> Result<()> {
    engine.start_threads()?;
    let netlist = circuit.netlist()?;
    let mut sockets = Sockets::new(Port::all(netlist.inputs()));
    let columns = inputs.read(&mut sockets)?;
    sockets.require_all()?;
    let (options, _) =
        engine.options(&netlist, columns.iter().map(Column::rows).max().unwrap_or(1))?;
    let options = options.progress(engine::watch(|| false)?);
    let program = Program::compile(&netlist, preset)?;

    let outputs = if *clear {
        let plain: Vec<_> = columns
            .iter()
            .map(|Column { port, bits }| (&*port.name, (port.width, &bits[..])))
            .collect();
        let outputs =
            Port::all(netlist.outputs()).into_iter().zip(program.run_clear_rows(&plain, options)?);
        outputs.map(|(port, bits)| Column { port, bits }).collect()
    } else {
        let secret = SecretKey::generate(preset)?;
        let server = engine.prepare(&secret.evaluation_key()?)?;
        let groups = inputs::encrypt(&columns, |bits| secret.encrypt_bits(bits))?;
        results::decrypt(&secret, program.run_with(&server, &groups, options)?.outputs())?
    };
    format.print(&outputs, engine.trace || (inputs.rows.is_some() && engine.keeps_rows()))
}
