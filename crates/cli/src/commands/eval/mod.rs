//! `blindgate eval`.

mod join;
mod outputs;
mod state_file;

use std::{path::PathBuf, process, time::Duration};

use anyhow::Result;
use blindgate::{Bundle, EvaluationKey, Evaluator, Group, Params, Program, RunOptions, Transition};
use clap::{ArgMatches, Args};

use self::outputs::Outputs;
use crate::{
    circuit::{self, Circuit},
    engine::Engine,
    inputs::{self, Pair, split_at_first, split_at_last},
    ports::{Port, Sockets},
    stored::{self, Stored},
};

const EXAMPLES: &str = "\
Examples:
  blindgate eval adder.v --key server.key --in a.ct --in b.ct --out out.ct
  blindgate eval adder.v --key server.key --in out.ct --rename sum=a b=100 --out next.ct
  blindgate eval tally.v --key server.key --in votes.ct --stream --state tally.state --out out.ct
  blindgate eval sha256.txt --key server.key --in in.ct --out out.ct --checkpoint run.saved";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    circuit: Circuit,
    /// A public input, folded into the circuit
    #[arg(value_name = "PORT=VALUE", value_parser = split_at_last)]
    public: Vec<Pair>,
    /// The evaluation key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// Encrypted inputs, or an earlier result. Several files join by row
    #[arg(long = "in", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Rename a port of the --in before this
    #[arg(long = "rename", value_name = "OLD=NEW", value_parser = split_at_first)]
    renames: Vec<Pair>,
    /// Write the encrypted results here
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Make the results small: under 1 KB a bit, in place of 6 KB
    #[arg(long)]
    compact: bool,
    /// Save the run here at intervals and on Ctrl-C. The same command then resumes it
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// The time between checkpoints
    #[arg(long, value_name = "SECONDS", default_value = "60", requires = "checkpoint", value_parser = seconds)]
    checkpoint_every: Duration,
    #[command(flatten)]
    engine: Engine,
    /// Start the registers from this file if it exists, and keep them there for the next call
    #[arg(long, value_name = "FILE", help_heading = "Registers")]
    state: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

pub fn run(arguments: &Arguments, matches: &ArgMatches) -> Result<()> {
    let Arguments { circuit, public, key, compact, checkpoint_every, engine, .. } = arguments;
    let sources = join::sources(arguments, matches)?;
    engine.start_threads()?;
    let key: EvaluationKey = Stored::open(key)?.on_server()?.object(&stored::any_key())?;
    let (params, of_key) = (key.params(), stored::of_key(key.params(), key.key_id()));
    let mut outputs = Outputs::open(arguments, &of_key)?;
    let files = sources.iter().map(|source| source.read(&of_key)).collect::<Result<_>>()?;

    let design = circuit.netlist()?;
    let mut sockets = Sockets::new(Port::all(design.inputs()));
    let public = inputs::assigned(public, &mut sockets)?;
    let inputs = join::join(files, &mut sockets)?;
    let netlist = circuit::folded(&design, &public)?;
    let rows = inputs.iter().map(|group| group.rows().len()).fold(outputs.machines(), usize::max);
    let (options, result_bits) = engine.options(&netlist, rows)?;
    outputs.out.check_room(result_bits as u64 * bit_bytes(params, *compact))?;

    let (program, server) =
        rayon::join(|| Program::compile(&netlist, params), || engine.prepare(&key));
    let (program, server) = (program?, server?);
    let transition = outputs.transition(&design, (&program, &inputs, &options))?;
    let start = transition.as_ref().and_then(Transition::start);
    let options = outputs
        .interruptible(start.into_iter().fold(options, RunOptions::state), *checkpoint_every)?;
    let outcome =
        program.run_with(&server, &inputs, options).map_err(|error| outputs.explain(error))?;

    let results =
        if *compact { compacted(&server, outcome.outputs())? } else { outcome.outputs().to_vec() };
    let state = transition
        .zip(outcome.state())
        .map(|(transition, registers)| transition.end(registers.clone()));
    let results = Bundle::new(results)?;
    outputs.commit(&results, state.as_ref())?;
    // A kill while keys are freed would make a finished call look interrupted.
    process::exit(0)
}

/// A little less than what a result takes in its file.
fn bit_bytes(params: &Params, compact: bool) -> u64 {
    let full = 4 * params.dimension().get() as u64;
    if compact { full / 10 } else { full }
}

fn compacted(server: &Evaluator, groups: &[Group]) -> Result<Vec<Group>> {
    let all: Vec<_> = groups.iter().flat_map(Group::bits).cloned().collect();
    let mut bits = server.compact(&all)?.into_iter();
    groups
        .iter()
        .map(|group| Port::of(group).group(bits.by_ref().take(group.bits().len()).collect()))
        .collect()
}
