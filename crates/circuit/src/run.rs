//! An encrypted run: chunks of machines go through their passes, and may stop after any batch.

use std::{ops::Range, time::Instant};

use blindgate_base::{Error, ErrorKind, Result};
use blindgate_gates::{Bit, Evaluator, Group};

use crate::{
    Checkpoint, Program, Progress, RunOptions,
    checkpoint::{Origin, Position},
    course::{Course, Pass},
    program::row_of,
    schedule::{self, Schedule},
};

pub(crate) struct Run<'a, 'o> {
    program: &'a Program,
    server: &'a Evaluator,
    /// Each input's width and bits.
    inputs: Vec<(usize, Vec<Bit>)>,
    course: Course,
    options: RunOptions<'o>,
    /// There is one if checkpoints are saved or resumed.
    origin: Option<Origin>,
    position: Position,
    progress: Progress,
    last_saved: Instant,
}

impl<'a, 'o> Run<'a, 'o> {
    pub(crate) fn new(
        program: &'a Program,
        server: &'a Evaluator,
        inputs: &[&Group],
        course: Course,
        options: RunOptions<'o>,
    ) -> Result<Self> {
        let origin = (options.checkpoints.is_some() || options.resume.is_some())
            .then(|| Origin::new(program, server, inputs, &course, options.state));
        if let Some((checkpoint, origin)) = options.resume.zip(origin.as_ref()) {
            origin.expect(&checkpoint.origin)?;
        }
        // A row that serves many machines or cycles is expanded once.
        let shared = course.machines > 1 || course.edges > 1;
        let input = |group: &&Group| {
            let once = shared && group.rows().len() == 1;
            let bits = if once { expand(server, group.bits())? } else { group.bits().to_vec() };
            Ok((group.width(), bits))
        };
        let inputs = inputs.iter().map(input).collect::<Result<_>>()?;
        let (position, progress) = (Position::default(), course.progress(0));
        let last_saved = Instant::now();
        Ok(Self {
            program,
            server,
            inputs,
            course,
            options,
            origin,
            position,
            progress,
            last_saved,
        })
    }

    /// All rows of outputs, and all machines' registers.
    pub(crate) fn finish(mut self) -> Result<(Vec<Bit>, Vec<Bit>)> {
        let mut resumed = self.options.resume;
        match resumed {
            Some(checkpoint) => self.take_position(checkpoint)?,
            None => self.next_chunk()?,
        }
        while !self.position.chunk.is_empty() {
            // Only the rows of one chunk are expanded at a time.
            let (mut inputs, mut first_row) = (Vec::new(), None);
            while self.position.pass < self.course.passes() {
                let Position { chunk, pass: index, .. } = &self.position;
                let (pass, row) = self.course.pass(*index, chunk.start);
                if first_row.replace(row) != Some(row) {
                    inputs = self.input_rows(row..row + chunk.len())?;
                }
                let mut schedule = Schedule::new(self.program.plan(pass), self.sources(&inputs));
                if let Some(Checkpoint { done, live, .. }) = resumed.take() {
                    schedule = schedule.skipping(done, live).ok_or_else(misfit)?;
                }
                self.run_pass(pass, schedule)?;
            }
            self.next_chunk()?;
        }
        Ok((self.position.results, self.position.registers))
    }

    fn run_pass(&mut self, pass: Pass, mut schedule: Schedule) -> Result<()> {
        // A pass that needs no rotation reports too, so that it can be cancelled.
        loop {
            self.progress.done += schedule.advance(self.server)? as u64;
            let verdict = self.options.report(self.progress);
            self.save_if_due(&schedule, verdict.is_err())?;
            verdict?;
            if schedule.is_finished() {
                break;
            }
        }
        let (bits, first) = (schedule.results(self.server), self.first_register());
        match pass {
            Pass::Edge => drop(self.position.registers.splice(first.., bits)),
            Pass::Outputs => self.position.results.extend(bits),
        }
        self.position.pass += 1;
        Ok(())
    }

    /// Moves on to the next machines, of which there may be none.
    fn next_chunk(&mut self) -> Result<()> {
        let together = schedule::rows_together(self.program.bootstraps(), self.program.depth());
        let first = self.position.chunk.end;
        let chunk = first..self.course.machines.min(first + together);
        let registers = self.program.netlist().register_list();
        self.position.registers.extend(match self.options.state {
            Some(state) => {
                let rows = chunk.clone().flat_map(|row| row_of(state.bits(), state.width(), row));
                expand(self.server, rows)?
            }
            None => {
                let constants = [false, true].map(|bit| self.server.public_constant(bit));
                let initial = chunk.clone().flat_map(|_| registers);
                initial.map(|register| constants[usize::from(register.initial)].clone()).collect()
            }
        });
        (self.position.chunk, self.position.pass) = (chunk, 0);
        Ok(())
    }

    fn first_register(&self) -> usize {
        self.position.chunk.start * self.program.netlist().registers()
    }

    fn input_rows(&self, rows: Range<usize>) -> Result<Vec<Bit>> {
        let row = |row| self.inputs.iter().flat_map(move |(width, bits)| row_of(bits, *width, row));
        expand(self.server, rows.flat_map(row))
    }

    /// For each machine of the chunk, its share of `inputs` and then its registers.
    fn sources(&self, inputs: &[Bit]) -> Vec<Vec<Bit>> {
        let (machines, registers) =
            (self.position.chunk.len(), &self.position.registers[self.first_register()..]);
        let row = |row: usize| {
            let shares = [inputs, registers].map(|bits| {
                let len = bits.len() / machines;
                &bits[row * len..][..len]
            });
            shares.concat()
        };
        (0..machines).map(row).collect()
    }

    fn save_if_due(&mut self, schedule: &Schedule, stopping: bool) -> Result<()> {
        if let (Some((interval, save)), Some(origin)) =
            (&mut self.options.checkpoints, &self.origin)
            && (stopping || self.last_saved.elapsed() >= *interval)
        {
            save(&Checkpoint {
                origin: origin.clone(),
                position: self.position.clone(),
                done: schedule.done.clone(),
                live: schedule.live_bits(),
            })?;
            self.last_saved = Instant::now();
        }
        Ok(())
    }

    /// Anyone can craft a checkpoint with the right hashes, so its sizes are checked too.
    fn take_position(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let (Position { chunk, pass, results, registers }, course) =
            (&checkpoint.position, &self.course);
        let (before, machines) = (chunk.start as u64, chunk.len() as u64);
        let rows = u128::from(before) + u128::from(course.readings(*pass));
        let fits = chunk.end <= course.machines
            && *pass < course.passes()
            && results.len() as u128 == rows * self.program.outputs.results.len() as u128
            && registers.len() == chunk.end * self.program.netlist().registers();
        fits.then_some(()).ok_or_else(misfit)?;
        let steps = checkpoint.done.iter().filter(|&&done| done).count() as u64;
        let in_chunk = course.bootstraps(*pass).saturating_add(steps).saturating_mul(machines);
        self.progress.done =
            course.bootstraps(course.passes()).saturating_mul(before).saturating_add(in_chunk);
        self.position = checkpoint.position.clone();
        Ok(())
    }
}

/// Ordinary bits, whose expansion does not stay with the caller's.
fn expand<'b>(server: &Evaluator, bits: impl IntoIterator<Item = &'b Bit>) -> Result<Vec<Bit>> {
    server.restore(&bits.into_iter().map(Bit::working_copy).collect::<Vec<_>>())
}

fn misfit() -> Error {
    Error::new(ErrorKind::Corrupt, "the checkpoint is malformed: it does not fit its own program")
}
