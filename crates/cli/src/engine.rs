//! What `eval` and `run` share: threads, the backend, cycles and the progress bar.

use std::ops::ControlFlow;

use anyhow::{Context, Result, ensure};
use blindgate::{
    EvaluationKey, Evaluator, Params, PrepareOptions, Progress, RunOptions,
    netlist::Netlist,
    poly::{Ffnt, Ntt},
};
use clap::{
    Args, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::{ports::check_bits, terminal::notice};

const BAR: &str = "{wide_bar} {human_pos}/{human_len} bootstraps, {eta} left";

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    Ffnt,
    Ntt,
}

#[derive(Args)]
pub struct Engine {
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// How polynomials are multiplied: ffnt is faster, and ntt is exact
    #[arg(long, value_enum, default_value = "ffnt")]
    backend: Backend,
    /// Clock edges before the outputs are read [default: 1]
    #[arg(long, value_name = "N", help_heading = "Registers")]
    cycles: Option<usize>,
    /// Feed one row to each cycle, and read the outputs after the last
    #[arg(long, help_heading = "Registers")]
    stream: bool,
    /// Like --stream, with a row of outputs after every cycle
    #[arg(long, help_heading = "Registers")]
    pub trace: bool,
}

pub fn preset_parser() -> impl TypedValueParser<Value = Params> {
    PossibleValuesParser::new(Params::presets().map(|preset| preset.name()))
        .try_map(|name| Params::preset(&name))
}

impl Engine {
    pub fn start_threads(&self) -> Result<()> {
        // With this thread among the workers, a batch is not handed over and back.
        let pool = rayon::ThreadPoolBuilder::new().use_current_thread();
        pool.num_threads(self.threads.map_or(0, usize::from))
            .build_global()
            .context("cannot start the threads")
    }

    pub fn prepare(&self, key: &EvaluationKey) -> Result<Evaluator> {
        Ok(key.prepare_with(match self.backend {
            Backend::Ffnt => PrepareOptions::default().backend(Ffnt::new()?),
            Backend::Ntt => PrepareOptions::default().backend(Ntt::new()?),
        })?)
    }

    /// Whether each row of the inputs gives a row of results.
    pub fn keeps_rows(&self) -> bool {
        self.trace || !self.stream
    }

    /// The options for inputs of this many rows, and the bits of the results.
    pub fn options<'a>(&self, netlist: &Netlist, rows: usize) -> Result<(RunOptions<'a>, usize)> {
        let width = netlist.outputs().iter().map(|port| port.width()).sum();
        ensure!(width > 0, "the circuit has no outputs");
        let mut options = RunOptions::default();
        if self.stream || self.trace {
            ensure!(
                netlist.registers() > 0,
                "--stream needs a circuit with registers, and this has none"
            );
            options = if self.trace { options.trace() } else { options.stream() };
        }
        if let Some(cycles) = self.cycles {
            if netlist.registers() == 0 && cycles != 1 {
                notice("ignoring --cycles: the circuit has no registers");
            }
            options = options.cycles(cycles);
        }
        let results = match (self.trace, self.stream) {
            (true, _) => self.cycles.unwrap_or(rows),
            (_, true) => 1,
            _ => rows,
        };
        check_bits("the results", results, width)?;
        Ok((options, results * width))
    }
}

/// Draws a bar if standard error is a terminal, and wipes it when the run ends. `stop` can cancel the run.
pub fn watch<'a>(
    stop: impl Fn() -> bool + 'a,
) -> Result<impl FnMut(Progress) -> ControlFlow<()> + 'a> {
    let (style, mut bar) = (ProgressStyle::with_template(BAR)?, None);
    Ok(move |progress: Progress| {
        let bar = bar.get_or_insert_with(|| {
            let bar = ProgressBar::new(progress.total()).with_style(style.clone());
            let bar = bar.with_position(progress.done()).with_finish(ProgressFinish::AndClear);
            // What was done before a checkpoint says nothing of the speed.
            bar.reset_eta();
            bar
        });
        bar.set_position(progress.done());
        if stop() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}
