//! A circuit without registers, as rotations on numbered wires.

use std::ops::Range;

use blindgate_bootstrap::Params;
use blindgate_gates::{Encoding, Rotation};

/// One rotation. Its inputs are sources, or outputs of earlier steps.
#[derive(Debug)]
pub(crate) struct Step {
    pub inputs: Vec<u32>,
    pub rotation: Rotation,
    pub outputs: Range<u32>,
}

/// A wire or the constant 0, perhaps negated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value {
    pub wire: Option<u32>,
    pub negated: bool,
}

/// The first wires are the sources.
#[derive(Debug)]
pub(crate) struct Plan {
    pub wires: usize,
    pub steps: Vec<Step>,
    pub results: Vec<Value>,
    /// For each step, the steps on the longest path from it to a result, itself included.
    pub heights: Vec<u32>,
}

impl Plan {
    /// Drops the steps that no result needs, which happens when pairs cancel.
    pub(crate) fn new(sources: usize, results: Vec<Value>, steps: Vec<Step>) -> Self {
        let wires = steps.last().map_or(sources, |step| step.outputs.end as usize);
        let mut above = vec![None; wires];
        results
            .iter()
            .filter_map(|result| result.wire)
            .for_each(|wire| above[wire as usize] = Some(0));
        let mut needed = Vec::new();
        for step in steps.into_iter().rev() {
            if let Some(height) = step.outputs.clone().filter_map(|wire| above[wire as usize]).max()
            {
                step.inputs.iter().for_each(|&wire| {
                    above[wire as usize] = above[wire as usize].max(Some(height + 1))
                });
                needed.push((step, height + 1));
            }
        }
        let (steps, heights) = needed.into_iter().rev().unzip();
        Self { wires, steps, results, heights }
    }

    pub(crate) fn depth(&self) -> usize {
        self.heights.iter().max().map_or(0, |&height| height as usize)
    }

    /// Does what the rotations would, on phases without masks or noise.
    pub(crate) fn run_clear(&self, params: &Params, sources: &[bool]) -> Vec<bool> {
        let one = Encoding::Bit.one(params);
        let mut phases: Vec<u32> = sources.iter().map(|&bit| one * u32::from(bit)).collect();
        phases.resize(self.wires, 0);
        for Step { inputs, rotation, outputs } in &self.steps {
            let terms = rotation
                .weights
                .iter()
                .zip(inputs)
                .map(|(&weight, &wire)| phases[wire as usize].wrapping_mul(weight as u32));
            let sum = terms.fold(0, u32::wrapping_add);
            outputs
                .clone()
                .zip(rotation.table.apply(sum))
                .for_each(|(wire, phase)| phases[wire as usize] = phase);
        }
        let is_one = |wire: u32| params.message_modulus().decode(phases[wire as usize]) == 1;
        self.results.iter().map(|result| result.wire.is_some_and(is_one) ^ result.negated).collect()
    }
}
