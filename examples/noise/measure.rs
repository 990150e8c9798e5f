//! Measures the error at each stage of a gate, with the secret key. The tests run this too.

use blindgate::{
    Bit, Evaluator, Gate, Params, Result, SecretKey,
    bootstrap::{fhew, noise::Variance},
    lattice::{Lwe, LweKey, Random, Torus},
    switch::Rounded,
};
use rayon::prelude::*;

/// Errors as fractions of the modulus, and what the model says of them.
pub struct Stage {
    pub name: &'static str,
    pub predicted: Variance,
    pub errors: Vec<f64>,
}

impl Stage {
    pub fn mean(&self) -> f64 {
        self.errors.iter().sum::<f64>() / self.errors.len() as f64
    }

    pub fn sigma(&self) -> f64 {
        let mean = self.mean();
        let squares = self.errors.iter().map(|error| (error - mean).powi(2));
        (squares.sum::<f64>() / (self.errors.len() - 1) as f64).sqrt()
    }
}

/// The stages so far, pooled over keys.
#[derive(Default)]
pub struct Stages(pub Vec<Stage>);

impl Stages {
    fn record(&mut self, name: &'static str, predicted: Variance, error: f64) {
        match self.0.iter_mut().find(|stage| stage.name == name) {
            Some(stage) => stage.errors.push(error),
            None => self.0.push(Stage { name, predicted, errors: vec![error] }),
        }
    }

    /// Adds the stages of a preset under a new key. Each has `rotations` samples, except that those
    /// from the worst gate's sum on have `switches`.
    pub fn measure(
        &mut self,
        params: &Params,
        rotations: usize,
        switches: usize,
        random: &mut Random,
    ) -> Result<()> {
        let secret =
            SecretKey::from_seed(params, &std::array::from_fn(|_| below(256, random) as u8))?;
        let server = secret.evaluation_key()?.prepare()?;
        let mut bench = Bench { stages: self, secret, server, random };
        let pool = bench.rotations(rotations)?;
        bench.public_key(rotations)?;
        bench.compact(&pool)?;
        bench.worst_gate(&pool, switches)
    }

    /// Adds `samples` of each stage of the paper's Refresh, under a new key.
    pub fn measure_fhew(
        &mut self,
        params: &fhew::Params,
        samples: usize,
        random: &mut Random,
    ) -> Result<()> {
        let (secret, model) = (fhew::SecretKey::generate(params, random)?, params.noise());
        let server = secret.evaluator(random)?;
        let mut gate = || {
            let [a, b] = [(); 2].map(|_| below(2, random) == 1);
            Ok((
                fhew::hom_nand(&secret.encrypt(a, random)?, &secret.encrypt(b, random)?)?,
                !(a && b),
            ))
        };
        let gates = (0..samples).map(|_| gate()).collect::<Result<Vec<_>>>()?;
        let refresh = |(sum, bit): &(Rounded, bool)| {
            let (under_z, value) = (server.accumulate(sum)?, f64::from(*bit) / 4.0);
            let under_s = server.switch_key().switch(&under_z)?;
            let rounded = Rounded::nearest(&under_s, params.q());
            let s = secret.s();
            Ok([
                error(secret.z(), &under_z, value)?,
                error(s, &under_s, value)?,
                error(s, rounded.lwe(), value)?,
            ])
        };
        for [tested, switched, refreshed] in
            gates.par_iter().map(refresh).collect::<Result<Vec<_>>>()?
        {
            self.record("accumulator", model.accumulator(), tested);
            self.record("key-switch", model.key_switch(), switched - tested);
            self.record("modulus-switch", model.modulus_switch(), refreshed - switched);
            self.record("refreshed", model.refreshed(), refreshed);
        }
        Ok(())
    }
}

struct Bench<'a> {
    stages: &'a mut Stages,
    secret: SecretKey,
    server: Evaluator,
    random: &'a mut Random,
}

/// An encrypted bit, and the bit.
type Known = (Bit, bool);

impl Bench<'_> {
    /// Measures fresh bits and the outputs of gates. Returns outputs of single rotations.
    fn rotations(&mut self, count: usize) -> Result<Vec<Known>> {
        let pool = self.gate(
            count,
            &["rotation"],
            |[a, b]| Ok(Gate::nand(a, b)),
            |row| u64::from(row != 3),
        )?;
        let names = ["adder-sum", "adder-carry"];
        self.gate(
            count,
            &names,
            |[a, b, c]| Ok(Gate::full_adder(a, b, c)),
            |row| row.count_ones().into(),
        )?;
        if self.t() >= 32.0 {
            // The lowest bit of the row changes 15 times, which is the noisiest output of any table.
            let rows: Vec<u64> = (0..16).map(|row| row & 1 | u64::from(row % 5 < 2) << 1).collect();
            let table = |inputs: [&Bit; 4]| Gate::truth_table(&inputs, 2, &rows);
            self.gate(count, &["table-15-jumps", "table-7-jumps"], table, |row| rows[row])?;
        }
        Ok(pool)
    }

    /// Runs `count` gates on random inputs, and records each output under its name.
    fn gate<const N: usize>(
        &mut self,
        count: usize,
        names: &[&'static str],
        gate: impl Fn([&Bit; N]) -> Result<Gate>,
        truth: impl Fn(usize) -> u64,
    ) -> Result<Vec<Known>> {
        let (mut gates, mut expected) = (Vec::new(), Vec::new());
        for _ in 0..count {
            let row = below(1 << N, self.random);
            let inputs = (0..N)
                .map(|place| self.fresh(row >> place & 1 == 1))
                .collect::<Result<Vec<_>>>()?;
            gates.push(gate(std::array::from_fn(|place| &inputs[place]))?);
            expected.extend((0..names.len()).map(|output| truth(row) >> output & 1 == 1));
        }
        let predicted = self.server.output_noise(&gates[0])?;
        let outputs: Vec<Known> = self.server.batch(&gates)?.into_iter().zip(expected).collect();
        for ((bit, value), (name, predicted)) in
            outputs.iter().zip(names.iter().zip(predicted).cycle())
        {
            let error = error(self.secret.lwe_key(), bit.lwe(), f64::from(*value) / self.t())?;
            self.stages.record(name, predicted, error);
        }
        Ok(outputs)
    }

    fn fresh(&mut self, value: bool) -> Result<Bit> {
        let bit = self.secret.encrypt_with(&[value], self.random)?.remove(0);
        // 1/t is no 32-bit word, and a fresh bit's noise is small enough to show it.
        let point: u32 = self.secret.params().message_modulus().encode(value.into());
        let error = error(self.secret.lwe_key(), bit.lwe(), point.to_fraction())?;
        self.stages.record("fresh", self.secret.params().noise().fresh(), error);
        Ok(bit)
    }

    /// One bit of each encryption, since the others share its noise.
    fn public_key(&mut self, count: usize) -> Result<()> {
        let (key, predicted) =
            (self.secret.public_key()?, self.secret.params().noise().public_key());
        for _ in 0..count {
            let bit = key.encrypt_with(&[false], self.random)?.remove(0);
            self.stages.record(
                "public-key",
                predicted,
                error(self.secret.lwe_key(), bit.lwe(), 0.0)?,
            );
        }
        Ok(())
    }

    fn compact(&mut self, pool: &[Known]) -> Result<()> {
        let model = self.secret.params().noise();
        let predicted =
            model.compact(model.rotation(), model.compact_bits(model.rotation().bound()));
        let (bits, values): (Vec<_>, Vec<_>) = pool.iter().cloned().unzip();
        for (bit, value) in self.server.compact(&bits)?.iter().zip(values) {
            let error = error(self.secret.small_key(), bit.lwe(), f64::from(value) / 2.0)?;
            self.stages.record("compact", predicted, error);
        }
        Ok(())
    }

    /// Follows sums that fill the whole noise budget up to the rotation. That needs only switches.
    fn worst_gate(&mut self, pool: &[Known], count: usize) -> Result<()> {
        let model = *self.secret.params().noise();
        let mut units = (model.budget() / model.rotation().bound()) as i64;
        let heaviest = (units / 12).isqrt().max(1);
        let mut weights = Vec::new();
        while units > 0 {
            weights.push(heaviest.min(units.isqrt()) as i32);
            units -= i64::from(weights[weights.len() - 1]).pow(2);
        }
        let in_sum =
            model.rotation() * weights.iter().map(|&weight| f64::from(weight).powi(2)).sum();
        let entering = in_sum + model.key_switch() + model.modulus_switch();

        // Distinct inputs with random signs, so that no two sums are alike.
        let mut order: Vec<_> = pool.iter().collect();
        let mut draw = || {
            let terms = weights.iter().take(order.len()).enumerate().map(|(place, &weight)| {
                let pick = place + below(order.len() - place, self.random);
                order.swap(place, pick);
                (if below(2, self.random) == 0 { weight } else { -weight }, order[place])
            });
            terms.collect::<Vec<_>>()
        };
        let sums: Vec<_> = (0..count).map(|_| draw()).collect();
        let errors = sums.par_chunks(64).map(|sums| switch(&self.secret, &self.server, sums));
        for [sum, switched, rounded] in errors.collect::<Result<Vec<_>>>()?.concat() {
            self.stages.record("worst-gate-sum", in_sum, sum);
            self.stages.record("key-switch", model.key_switch(), switched - sum);
            self.stages.record("modulus-switch", model.modulus_switch(), rounded - switched);
            self.stages.record("worst-gate-entering-rotation", entering, rounded);
        }
        Ok(())
    }

    fn t(&self) -> f64 {
        self.secret.params().message_modulus().get().into()
    }
}

/// The error of each weighted sum: as it is, after the key switch, and after the modulus switch.
pub fn switch(
    secret: &SecretKey,
    server: &Evaluator,
    sums: &[Vec<(i32, &Known)>],
) -> Result<Vec<[f64; 3]>> {
    let (large, small, t) =
        (secret.lwe_key(), secret.small_key(), secret.params().message_modulus().get());
    let add = |terms: &Vec<(i32, &Known)>| {
        let mut sum = Lwe::public(large.key_id(), large.dimension(), 0);
        terms.iter().try_for_each(|(weight, (bit, _))| sum.add_multiple(*weight, bit.lwe()))?;
        Ok(sum)
    };
    let inputs = sums.iter().map(add).collect::<Result<Vec<_>>>()?;
    let switched = server.bootstrapper().switch_key(&inputs.iter().collect::<Vec<_>>())?;
    let errors = |(index, terms): (usize, &Vec<(i32, &Known)>)| {
        let message: i32 = terms.iter().map(|(weight, (_, bit))| weight * i32::from(*bit)).sum();
        let value = f64::from(message) / f64::from(t);
        let rounded = server.bootstrapper().switch_modulus(&switched[index]);
        Ok([
            error(large, &inputs[index], value)?,
            error(small, &switched[index], value)?,
            error(small, rounded.lwe(), value)?,
        ])
    };
    sums.iter().enumerate().map(errors).collect()
}

/// The distance of the phase from `value`, around the torus.
fn error(key: &LweKey, ciphertext: &Lwe<u32>, value: f64) -> Result<f64> {
    let difference = key.phase(ciphertext)?.to_fraction() - value;
    Ok(difference - difference.round())
}

fn below(limit: usize, random: &mut Random) -> usize {
    let mut word = [0u64];
    random.fill(&mut word);
    (word[0] % limit as u64) as usize
}
