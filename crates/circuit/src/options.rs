//! Choices for a run, and what it tells of its progress.

use std::{fmt, ops::ControlFlow, time::Duration};

use blindgate_base::{Result, ensure};
use blindgate_gates::Group;

use crate::{Checkpoint, course::Feed};

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub(crate) done: u64,
    pub(crate) total: u64,
}

impl Progress {
    /// The planned bootstraps that have run, those before a checkpoint included.
    pub fn done(&self) -> u64 {
        self.done
    }

    /// The planned bootstraps of the whole run, over all rows and cycles.
    pub fn total(&self) -> u64 {
        self.total
    }
}

type Save<'a> = Box<dyn FnMut(&Checkpoint) -> Result<()> + 'a>;

/// Choices for [`Program::run_with`](crate::Program::run_with).
#[derive(Default)]
#[must_use]
pub struct RunOptions<'a> {
    pub(crate) cycles: Option<usize>,
    pub(crate) feed: Feed,
    pub(crate) state: Option<&'a Group>,
    progress: Option<Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>>,
    pub(crate) checkpoints: Option<(Duration, Save<'a>)>,
    pub(crate) resume: Option<&'a Checkpoint>,
}

impl<'a> RunOptions<'a> {
    /// Gives the registers this many clock edges before the outputs are read. The default is 1.
    pub fn cycles(mut self, cycles: usize) -> Self {
        self.cycles = Some(cycles);
        self
    }

    /// Feeds the rows to one machine, a row to each cycle, and reads the outputs after the last. The
    /// circuit must have registers, and the cycles are as many as the rows.
    pub fn stream(mut self) -> Self {
        self.feed = self.feed.max(Feed::Stream);
        self
    }

    /// [Streams](RunOptions::stream) the rows, and gives a row of outputs after every cycle.
    pub fn trace(mut self) -> Self {
        self.feed = Feed::Trace;
        self
    }

    /// Starts the registers from an earlier run's [state](crate::Outcome::state), and not from their initial
    /// values.
    pub fn state(mut self, state: &'a Group) -> Self {
        self.state = Some(state);
        self
    }

    /// Calls `callback` after each batch. If it breaks, the run ends with the error kind `Cancelled`.
    pub fn progress(mut self, callback: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Self {
        self.progress = Some(Box::new(callback));
        self
    }

    /// Calls `save` between batches, whenever `interval` has passed since it last returned, and when the
    /// run is cancelled. An error from it ends the run.
    pub fn checkpoints(
        mut self,
        interval: Duration,
        save: impl FnMut(&Checkpoint) -> Result<()> + 'a,
    ) -> Self {
        self.checkpoints = Some((interval, Box::new(save)));
        self
    }

    /// Goes on from a checkpoint, on any number of threads. The program, key, inputs, state and cycles must
    /// be those of the run that saved it: others give the error kind `CheckpointMismatch` or `KeyMismatch`.
    pub fn resume(mut self, checkpoint: &'a Checkpoint) -> Self {
        self.resume = Some(checkpoint);
        self
    }

    pub(crate) fn report(&mut self, progress: Progress) -> Result<()> {
        let go_on = self.progress.as_mut().is_none_or(|callback| callback(progress).is_continue());
        ensure!(go_on, Cancelled, "the run was cancelled");
        Ok(())
    }
}

impl fmt::Debug for RunOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut options = f.debug_struct("RunOptions");
        options.field("cycles", &self.cycles).field("feed", &self.feed).finish_non_exhaustive()
    }
}
