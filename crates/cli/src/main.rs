//! The `blindgate` command. docs/cli.md is its manual.

#![forbid(unsafe_code)]

mod circuit;
mod commands;
mod destination;
mod engine;
mod inputs;
mod ports;
mod results;
mod rows;
mod stored;
mod terminal;
mod value;
mod verilog;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind};

use crate::commands::{decrypt, encrypt, eval, inspect, keygen, run, stats};

const EXAMPLES: &str = "\
Examples:
  blindgate keygen  --secret me.key --eval server.key
  blindgate encrypt adder.v --key me.key --out in.ct a=40 b=2
  blindgate eval    adder.v --key server.key --in in.ct --out out.ct
  blindgate decrypt out.ct --key me.key

  blindgate run adder.v a=40 b=2      # all four steps in one process";

/// Runs a circuit on a server that never sees the data.
#[derive(Parser)]
#[command(name = "blindgate", bin_name = "blindgate", version, propagate_version = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make a secret key, an evaluation key for the server, and a public key for senders
    Keygen(keygen::Arguments),
    /// Encrypt some or all of a circuit's inputs
    Encrypt(encrypt::Arguments),
    /// Run a circuit on encrypted inputs, with no secret
    Eval(eval::Arguments),
    /// Print what an encrypted file holds
    Decrypt(decrypt::Arguments),
    /// Make keys, encrypt, evaluate and decrypt in one process
    Run(run::Arguments),
    /// Print a circuit's ports, gates, bootstraps, depth and failure bound
    Stats(stats::Arguments),
    /// Print a file's kind, preset, key identity and ports; never a secret
    Inspect(inspect::Arguments),
    /// Print a script that completes this command in a shell
    #[command(after_help = "Example:\n  source <(blindgate completions bash)")]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

/// A mistake on the command line that clap's rules cannot state.
fn usage_error(message: &str) -> anyhow::Error {
    clap::Error::raw(ErrorKind::ArgumentConflict, format!("{}\n", terminal::printable(message)))
        .into()
}

fn dispatch() -> Result<()> {
    let matches = Cli::command().try_get_matches()?;
    // A limit on the size of files then gives an error, as a full disk does, and does not kill the process.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default())?;
    match Cli::from_arg_matches(&matches)?.command {
        Command::Keygen(arguments) => keygen::run(&arguments),
        Command::Encrypt(arguments) => encrypt::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments, &matches),
        Command::Decrypt(arguments) => decrypt::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Stats(arguments) => stats::run(&arguments),
        Command::Inspect(arguments) => inspect::run(&arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "blindgate", &mut script);
            terminal::print(script)
        }
    }
}

fn main() -> ExitCode {
    let Err(error) = dispatch() else { return ExitCode::SUCCESS };
    if let Some(usage) = error.downcast_ref::<clap::Error>() {
        usage.exit();
    }
    if error.is::<terminal::ReaderLeft>() {
        return ExitCode::SUCCESS;
    }
    terminal::tell("error", &format!("{error:#}"));
    ExitCode::FAILURE
}
