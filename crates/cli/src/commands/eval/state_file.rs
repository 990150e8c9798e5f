//! The file of `--state`.

use std::{
    cell::OnceCell,
    fs::{File, TryLockError},
};

use anyhow::{Context, Result, ensure};
use blindgate::{Group, Program, ReadOptions, RunOptions, State, Transition, netlist::Netlist};
use same_file::Handle;

use crate::{
    destination::{Destination, Staged},
    stored::Stored,
    terminal::notice,
};

pub struct StateFile {
    destination: Destination,
    stored: Option<State>,
    /// The file as it was found, locked against another call that would step the same registers.
    lock: Option<Handle>,
    /// The folder's lock. The file's own covers neither a first call nor the time between two renames.
    turn: OnceCell<Option<File>>,
}

impl StateFile {
    pub fn open(destination: Destination, options: &ReadOptions) -> Result<Self> {
        let (path, mut stored, mut lock) = (&destination.path, None, None);
        if let Some(file) = destination.existing()? {
            // Where files cannot be locked, `stage` still notices another call.
            let is_busy = matches!(File::try_lock(&file), Err(TryLockError::WouldBlock));
            ensure!(!is_busy, "another eval is using the state {path:?}");
            stored = Some(Stored::start(path, file.try_clone()?)?.object(options)?);
            lock = Some(Handle::from_file(file)?);
        }
        Ok(Self { destination, stored, lock, turn: OnceCell::new() })
    }

    pub fn rows(&self) -> usize {
        self.stored.as_ref().map_or(1, |state| state.registers().rows().len())
    }

    pub fn transition(
        &mut self,
        design: &Netlist,
        call: (&Program, &[Group], &RunOptions),
    ) -> Result<Transition> {
        ensure!(
            design.registers() > 0,
            "--state needs a circuit with registers, and this has none"
        );
        let path = &self.destination.path;
        let transition = State::transition(self.stored.take(), design, call)
            .with_context(|| format!("{path:?}"))?;
        if transition.is_repeat() {
            notice(&format!(
                "{path:?}: this call takes the place of the last, which was the same and did not finish"
            ));
        }
        Ok(transition)
    }

    /// The state as unconfirmed, and as confirmed. No other call stores one until this is dropped.
    pub fn stage(&self, state: &State) -> Result<(Staged<'_>, Staged<'_>)> {
        self.turn.get_or_init(|| self.destination.lock_folder());
        ensure!(
            self.destination.existing()?.map(Handle::from_file).transpose()? == self.lock,
            "another call has changed the state {:?} meanwhile; repeat this one",
            self.destination.path
        );
        self.destination.sweep();
        Ok((self.destination.stage(state)?, self.destination.stage(&state.confirmed())?))
    }
}
