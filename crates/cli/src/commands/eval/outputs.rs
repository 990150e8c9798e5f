//! The files that a call writes, and what they hold from earlier calls.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use anyhow::{Error, Result, anyhow};
use blindgate::{
    Bundle, Checkpoint, ErrorKind, Group, Program, ReadOptions, RunOptions, State, Transition,
    netlist::Netlist,
};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::{Arguments, state_file::StateFile};
use crate::{
    destination::{Destination, Replace, Staged},
    engine,
    stored::Stored,
    terminal::notice,
};

pub struct Outputs {
    pub out: Destination,
    checkpoint: Option<Destination>,
    resumed: Option<Checkpoint>,
    state: Option<StateFile>,
}

impl Outputs {
    pub fn open(arguments: &Arguments, of_key: &ReadOptions) -> Result<Self> {
        let Arguments { circuit, files, out, checkpoint, state, .. } = arguments;
        let destination = |path: &PathBuf, replace| {
            let destination = Destination::new(path, replace)?;
            circuit.check_apart(&destination).map(|()| destination)
        };
        let output = |path| destination(path, Replace::AllButKeysAndStates);
        let (out, checkpoint) = (output(out)?, checkpoint.as_ref().map(output).transpose()?);
        for kept in [&arguments.checkpoint, state].into_iter().flatten() {
            out.check_apart(kept, "the checkpoint or the state")?;
            files.iter().try_for_each(|file| {
                out.check_apart(file, "an input, which a repeated call needs")
            })?;
        }
        let mut resumed = None;
        if let Some(checkpoint) = &checkpoint {
            state.iter().try_for_each(|state| checkpoint.check_apart(state, "the state"))?;
            let read = |file| Stored::start(&checkpoint.path, file)?.object(of_key);
            resumed = checkpoint.existing()?.map(read).transpose()?;
        }
        let state = state
            .as_ref()
            .map(|path| StateFile::open(destination(path, Replace::AllButKeys)?, of_key))
            .transpose()?;
        Ok(Self { out, checkpoint, resumed, state })
    }

    /// The rows of the stored state.
    pub fn machines(&self) -> usize {
        self.state.as_ref().map_or(1, StateFile::rows)
    }

    pub fn transition(
        &mut self,
        design: &Netlist,
        call: (&Program, &[Group], &RunOptions),
    ) -> Result<Option<Transition>> {
        self.state.as_mut().map(|state| state.transition(design, call)).transpose()
    }

    /// Adds the checkpoints and the progress bar. From here on, Ctrl-C stops the run after its batch.
    pub fn interruptible<'a>(
        &'a self,
        mut options: RunOptions<'a>,
        interval: Duration,
    ) -> Result<RunOptions<'a>> {
        let mut resumed_from = None;
        if let Some(checkpoint) = &self.checkpoint {
            let failed = |error| blindgate::Error::new(ErrorKind::Io, format!("{error:#}"));
            options =
                options.checkpoints(interval, move |saved| checkpoint.write(saved).map_err(failed));
            if let Some(resumed) = &self.resumed {
                (options, resumed_from) = (options.resume(resumed), Some(&checkpoint.path));
            }
        }
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, interrupted.clone())?;
        }
        let mut watch = engine::watch(move || interrupted.load(Ordering::Relaxed))?;
        Ok(options.progress(move |progress| {
            if let Some(path) = resumed_from.take() {
                let (done, total) = (progress.done(), progress.total());
                notice(&format!("resuming from {path:?}, at {done} of {total} bootstraps"));
            }
            watch(progress)
        }))
    }

    /// The order is what lets a call be killed between any two of these steps, and then repeated.
    pub fn commit(&self, results: &Bundle, state: Option<&State>) -> Result<()> {
        // Only such a call is its files' one writer, and is meant to be repeated.
        if self.checkpoint.is_some() || self.state.is_some() {
            self.checkpoint.iter().chain([&self.out]).for_each(Destination::sweep);
        }
        let results = self.out.stage(results)?;
        let states = self.state.as_ref().zip(state).map(|(file, state)| file.stage(state));
        let (unconfirmed, confirmed) = states.transpose()?.unzip();
        results.commit()?;
        unconfirmed.map_or(Ok(()), Staged::commit)?;
        self.checkpoint.iter().try_for_each(Destination::remove)?;
        confirmed.map_or(Ok(()), Staged::rename)
    }

    /// Says what became of the checkpoint.
    pub fn explain(&self, error: blindgate::Error) -> Error {
        match (error.kind(), self.checkpoint.as_ref().map(|checkpoint| &checkpoint.path)) {
            (ErrorKind::Cancelled, Some(path)) => {
                anyhow!(
                    "interrupted; the checkpoint {path:?} is saved, and the same command resumes from it"
                )
            }
            (ErrorKind::Cancelled, None) => anyhow!("interrupted; no file has changed"),
            (ErrorKind::CheckpointMismatch, Some(path)) => {
                anyhow!("{path:?}: {error}; remove it to start afresh")
            }
            _ => error.into(),
        }
    }
}
