//! One rotation with its inputs, and the refreshes that keep it within the noise budget.
//!
//! A ciphertext that is used w times counts w² times in the variance, and no truth table shows it. So
//! each cell checks the noise that its inputs carry before it runs.

use blindgate_base::Result;
use blindgate_bootstrap::{
    Bootstrapper, Job, Params, Rotated,
    noise::{Noise, NoiseSum},
};
use blindgate_lattice::Lwe;

use crate::{
    Bit,
    bit::{Encoding, Form},
    sum::Rotation,
};

#[derive(Debug)]
pub(crate) struct Cell {
    rotation: Rotation,
    /// The binary logarithm of the failure probability that the rotation is allowed.
    limit: f64,
    inputs: Vec<Bit>,
    /// Each refresh so far: the input's place, and what was there at first.
    refreshed: Vec<(usize, Bit)>,
}

impl Cell {
    pub(crate) fn new(rotation: Rotation, limit: f64, inputs: Vec<Bit>) -> Self {
        Self { rotation, limit, inputs, refreshed: Vec::new() }
    }

    /// A bound on the probability that the rotation fails on the inputs as they stand.
    pub(crate) fn failure_log2(&self, params: &Params) -> f64 {
        params.noise().failure_log2(&self.rotation.table, &self.noise(|_, bit| bit.noise()))
    }

    /// The refresh that must come first, if any, with the place of the input that it replaces.
    pub(crate) fn needed_refresh(&self, params: &Params) -> Option<(usize, Cell)> {
        let model = params.noise();
        if self.failure_log2(params) <= self.limit {
            return None;
        }
        // Any tag that no input has will do for the trial.
        let tag = (0..).find(|&tag| self.inputs.iter().all(|bit| bit.noise().tag != tag));
        let new = Noise { variance: model.rotation().bound(), tag: tag.unwrap_or_default() };
        let after =
            |place| self.noise(|i, bit| if i == place { new } else { bit.noise() }).variance();
        let trials = (0..self.inputs.len()).map(|place| (place, after(place)));
        let place = trials.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(place, _)| place);

        // Two refreshes of one bit are identical, so its copies are refreshed in a chain.
        let first = self.first_input(place);
        let latest_copy = self.refreshed.iter().rev().find(|(_, other)| other.is_copy_of(first));
        let source = &self.inputs[latest_copy.map_or(place, |&(place, _)| place)];
        let rotation = Rotation::refresh(params, source.encoding());
        Some((place, Cell::new(rotation, model.refresh_limit(), vec![source.clone()])))
    }

    /// Puts the result of a [refresh](Self::needed_refresh) in its place.
    pub(crate) fn replace(&mut self, place: usize, refreshed: Bit) {
        self.refreshed.push((place, self.first_input(place).clone()));
        self.inputs[place] = refreshed;
    }

    /// The weighted sum, and the table to apply to it.
    pub(crate) fn job(&self, engine: &Bootstrapper) -> Result<Job> {
        let mut sum = Lwe::public(engine.key_id, engine.params.dimension(), 0);
        for (&weight, bit) in self.rotation.weights.iter().zip(&self.inputs) {
            sum.add_multiple(weight, bit.lwe())?;
        }
        Ok((sum, self.rotation.table.clone()))
    }

    /// The result of the [job](Self::job), with its noise.
    pub(crate) fn outputs(&self, params: &Params, rotated: Rotated) -> Vec<Bit> {
        outputs(params, &self.rotation, rotated)
    }

    fn first_input(&self, place: usize) -> &Bit {
        self.refreshed
            .iter()
            .find(|(other, _)| *other == place)
            .map_or(&self.inputs[place], |(_, bit)| bit)
    }

    fn noise(&self, noise: impl Fn(usize, &Bit) -> Noise) -> NoiseSum {
        let noises = self.inputs.iter().enumerate().map(|(place, bit)| noise(place, bit));
        self.rotation.weights.iter().copied().zip(noises).collect()
    }
}

/// The outputs of a rotation as bits, with their noise.
pub(crate) fn outputs(
    params: &Params,
    rotation: &Rotation,
    Rotated { tag, outputs }: Rotated,
) -> Vec<Bit> {
    let bit = |(output, lwe): (usize, Lwe<u32>)| {
        let variance = params.noise().output(&rotation.table, output).bound();
        let form = if rotation.encoding == Encoding::Bit { Form::Plain } else { Form::Parity };
        Bit::with_form(
            params,
            lwe.key_id(),
            lwe,
            tag.map_or(Noise::NONE, |tag| Noise { variance, tag }),
            form,
        )
    };
    outputs.into_iter().enumerate().map(bit).collect()
}
