//! Runs a plan on encrypted bits: ready steps in batches, the critical path first.

use std::{cmp::Reverse, collections::BinaryHeap};

use blindgate_base::Result;
use blindgate_gates::{Bit, Evaluator};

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

/// The results for each row of sources. `report` hears of each batch's size, and may stop the run.
pub(crate) fn run(
    plan: &Plan,
    server: &Evaluator,
    rows: Vec<Vec<Bit>>,
    report: &mut dyn FnMut(usize) -> Result<()>,
) -> Result<Vec<Vec<Bit>>> {
    // Each wire holds its bit for every row, from when it is made until its last reader has run.
    let mut wires = vec![Vec::new(); plan.wires];
    rows.iter()
        .for_each(|row| wires.iter_mut().zip(row).for_each(|(wire, bit)| wire.push(bit.clone())));
    let (count, sources) = (rows.len(), rows.into_iter().next().map_or(0, |row| row.len()));

    let (mut readers, mut unread) = (vec![Vec::new(); plan.wires], vec![0u32; plan.wires]);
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
    let entry = |index: usize| (plan.heights[index], Reverse(index));
    let mut ready: BinaryHeap<_> =
        (0..plan.steps.len()).filter(|&index| missing[index] == 0).map(entry).collect();

    // Cycles that need no rotation can be cancelled too.
    if plan.steps.is_empty() {
        report(0)?;
    }
    while !ready.is_empty() {
        let steps = std::iter::from_fn(|| ready.pop()).take(batch_size().div_ceil(count));
        let steps: Vec<_> = steps.map(|(_, Reverse(index))| &plan.steps[index]).collect();
        let mut cells = Vec::new();
        for step in &steps {
            let inputs = |row: usize| {
                step.inputs.iter().map(|&wire| wires[wire as usize][row].clone()).collect()
            };
            cells.extend((0..count).map(|row| (&step.rotation, inputs(row))));
        }
        let outputs = server.run_cells(cells)?;
        for (step, outputs) in steps.iter().zip(outputs.chunks(count)) {
            for (place, wire) in step
                .outputs
                .clone()
                .map(|wire| wire as usize)
                .enumerate()
                .filter(|&(_, wire)| unread[wire] > 0)
            {
                wires[wire] = outputs.iter().map(|bits| bits[place].clone()).collect();
                for index in readers[wire].iter().map(|&index| index as usize) {
                    missing[index] -= 1;
                    ready.extend((missing[index] == 0).then(|| entry(index)));
                }
            }
            for wire in step.inputs.iter().map(|&wire| wire as usize) {
                unread[wire] -= 1;
                if unread[wire] == 0 {
                    wires[wire] = Vec::new();
                }
            }
        }
        report(outputs.len())?;
    }
    let zero = server.public_constant(false);
    let row = |row: usize| {
        let bits = plan.results.iter().map(|result| {
            (result.wire.map_or(&zero, |wire| &wires[wire as usize][row]), result.negated)
        });
        bits.map(|(bit, negated)| if negated { !bit } else { bit.clone() }).collect()
    };
    Ok((0..count).map(row).collect())
}
