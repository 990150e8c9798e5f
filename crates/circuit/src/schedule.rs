//! Runs a plan on encrypted bits: ready steps in batches, the critical path first.

use std::{cmp::Reverse, collections::BinaryHeap};

use blindgate_base::Result;
use blindgate_gates::{Bit, Encoding, Evaluator};

use crate::plan::Plan;

/// The rotations that fill one thread's share of a batch.
const PER_THREAD: usize = 32;

fn batch_size() -> usize {
    PER_THREAD * rayon::current_num_threads()
}

/// How many input sets to run together: enough to fill batches, and no more, to bound the memory.
pub(crate) fn rows_together(bootstraps: usize, depth: usize) -> usize {
    (batch_size() * depth).div_ceil(bootstraps.max(1)).max(1)
}

/// A plan that is being run on some rows.
pub(crate) struct Schedule<'a> {
    plan: &'a Plan,
    rows: usize,
    /// Each wire holds its bit for every row, from when it is made until its last reader has run.
    wires: Vec<Vec<Bit>>,
    /// For each wire, the steps that wait for it.
    readers: Vec<Vec<u32>>,
    /// For each wire, the reads that are still to come.
    unread: Vec<u32>,
    /// For each step, the inputs that are still to be made.
    missing: Vec<u32>,
    ready: BinaryHeap<(u32, Reverse<usize>)>,
    pub done: Vec<bool>,
}

impl<'a> Schedule<'a> {
    /// Starts from each row's sources.
    pub(crate) fn new(plan: &'a Plan, rows: Vec<Vec<Bit>>) -> Self {
        let (count, sources) = (rows.len(), rows.first().map_or(0, Vec::len));
        let mut wires = vec![Vec::new(); plan.wires];
        for row in rows {
            wires.iter_mut().zip(row).for_each(|(wire, bit)| wire.push(bit));
        }
        let (mut readers, mut unread) = (vec![Vec::new(); plan.wires], vec![0; plan.wires]);
        let mut missing = vec![0; plan.steps.len()];
        for (index, step) in plan.steps.iter().enumerate() {
            for &wire in &step.inputs {
                unread[wire as usize] += 1;
                if wire as usize >= sources {
                    readers[wire as usize].push(index as u32);
                    missing[index] += 1;
                }
            }
        }
        plan.results
            .iter()
            .filter_map(|result| result.wire)
            .for_each(|wire| unread[wire as usize] += 1);
        let ready = (0..plan.steps.len()).filter(|&index| missing[index] == 0);
        let ready = ready.map(|index| (plan.heights[index], Reverse(index))).collect();
        let done = vec![false; plan.steps.len()];
        Self { plan, rows: count, wires, readers, unread, missing, ready, done }
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.ready.is_empty()
    }

    /// Runs one batch, and returns its size.
    pub(crate) fn advance(&mut self, server: &Evaluator) -> Result<usize> {
        let steps = std::iter::from_fn(|| self.ready.pop()).take(batch_size().div_ceil(self.rows));
        let steps: Vec<_> = steps.map(|(_, Reverse(index))| index).collect();
        let mut cells = Vec::new();
        for step in steps.iter().map(|&index| &self.plan.steps[index]) {
            let inputs = |row: usize| {
                step.inputs.iter().map(|&wire| self.wires[wire as usize][row].clone()).collect()
            };
            cells.extend((0..self.rows).map(|row| (&step.rotation, inputs(row))));
        }
        let outputs = server.run_cells(cells)?;
        for (&index, outputs) in steps.iter().zip(outputs.chunks(self.rows)) {
            for (place, wire) in self.plan.steps[index].outputs.clone().enumerate() {
                if self.unread[wire as usize] > 0 {
                    self.wires[wire as usize] =
                        outputs.iter().map(|bits| bits[place].clone()).collect();
                }
            }
            self.retire(index);
        }
        Ok(outputs.len())
    }

    /// Marks a step as done: its readers may become ready, and its inputs may be freed.
    fn retire(&mut self, index: usize) {
        let step = &self.plan.steps[index];
        self.done[index] = true;
        for wire in step.outputs.clone() {
            for reader in self.readers[wire as usize].iter().map(|&reader| reader as usize) {
                self.missing[reader] -= 1;
                if self.missing[reader] == 0 {
                    self.ready.push((self.plan.heights[reader], Reverse(reader)));
                }
            }
        }
        for wire in step.inputs.iter().map(|&wire| wire as usize) {
            self.unread[wire] -= 1;
            if self.unread[wire] == 0 {
                self.wires[wire] = Vec::new();
            }
        }
    }

    /// The outputs of finished steps that are still needed.
    fn live_wires(&self) -> Vec<(usize, Encoding)> {
        let steps = self.plan.steps.iter().zip(&self.done).filter(|(_, done)| **done);
        let wires = steps.flat_map(|(step, _)| {
            step.outputs.clone().map(|wire| (wire as usize, step.rotation.encoding))
        });
        wires.filter(|&(wire, _)| self.unread[wire] > 0).collect()
    }

    /// The bits that the rest of the plan needs besides its sources.
    pub(crate) fn live_bits(&self) -> Vec<Bit> {
        self.live_wires().into_iter().flat_map(|(wire, _)| self.wires[wire].clone()).collect()
    }

    /// Takes a new schedule to where another had these steps done and these [bits](Self::live_bits). There
    /// is none if they do not fit the plan.
    pub(crate) fn skipping(mut self, done: &[bool], live: &[Bit]) -> Option<Self> {
        (done.len() == self.done.len()).then_some(())?;
        for index in (0..done.len()).filter(|&index| done[index]) {
            (self.missing[index] == 0).then(|| self.retire(index))?;
        }
        self.ready.retain(|&(_, Reverse(index))| !done[index]);
        let wires = self.live_wires();
        (wires.len() * self.rows == live.len()).then_some(())?;
        for ((wire, encoding), bits) in wires.into_iter().zip(live.chunks(self.rows)) {
            self.wires[wire] = bits.iter().map(|bit| bit.with_encoding(encoding)).collect();
        }
        Some(self)
    }

    /// The results of a finished plan, row after row.
    pub(crate) fn results(&self, server: &Evaluator) -> Vec<Bit> {
        let zero = &server.public_constant(false);
        let row = |row: usize| {
            self.plan.results.iter().map(move |result| {
                let bit = result.wire.map_or(zero, |wire| &self.wires[wire as usize][row]);
                if result.negated { !bit } else { bit.clone() }
            })
        };
        (0..self.rows).flat_map(row).collect()
    }
}
