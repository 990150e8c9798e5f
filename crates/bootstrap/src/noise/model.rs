//! The stages of a gate under one set of parameters, and the limits that keep it within its bound.

use blindgate_base::Result;
use blindgate_lattice::Dimension;
use blindgate_poly::{Degree, ffnt_error_variance};

use super::{
    FAILURE_LOG2, KEY_DEVIATIONS, Noise, NoiseSum, Variance, failure_log2,
    stages::{self, rounding, sampled, through_key},
};
use crate::{Table, params::Numbers};

/// A gate has up to two rotations of its own, and each may use a quarter of its bound.
const ROTATION_SHARE_LOG2: f64 = -2.0;
/// The other half is for refreshing its inputs, up to 512 times.
const REFRESH_SHARE_LOG2: f64 = -10.0;

/// The FFNT's error as measured with fused products, as a share of the bound that it states.
const USUAL_BACKEND_ERROR: f64 = 0.75;

/// The noise at each stage of a gate, from [`Params::noise`](crate::Params::noise).
///
/// A gate sums its inputs, switches the key, switches the modulus, and rotates. It fails if the noise
/// of the first three carries the sum out of its slot.
#[derive(Clone, Copy, Debug)]
pub struct NoiseModel {
    degree: Degree,
    /// That of a table with all t slots, which is the least.
    margin: f64,
    half_t: f64,
    large: f64,
    small: Dimension,
    fresh: Variance,
    public: Variance,
    switch_bits: u32,
    key_switch: Variance,
    modulus_switch: Variance,
    /// A rotation's noise from the rows of its key, which is independent between coefficients.
    from_key: Variance,
    /// A rotation's error in each word of the accumulator, which the large key then multiplies.
    per_word: Variance,
    /// A bound on the offset that all rotations under one key have in common, in their deviations.
    shared: f64,
    backend_allowance: f64,
    gate_limit: f64,
}

impl NoiseModel {
    pub(crate) fn new(numbers: &Numbers) -> Result<Self> {
        let &Numbers { rank, degree, rotation_gadget, switch_gadget, switch_sigma, .. } = numbers;
        let (large, steps) = (Dimension::new(numbers.large())?, numbers.small.get() as f64);
        let (samples, from_key) =
            stages::rgsw_noise(rank, degree, rotation_gadget, numbers.rotation_sigma);
        // Digits are rounded in every step, but only a key bit of 1 passes the error on.
        let from_digits = rounding(rotation_gadget.precision()) / 2.0;
        let backend = ffnt_error_variance(&rotation_gadget.product_shape(rank, degree)?);
        let backend_allowance = (2.0 * backend).max(from_digits / 100.0);
        let rotations_log2 = degree.get().ilog2() + 1;
        let adder =
            Table::for_bits(numbers.t.get() as usize, 1, &[(0, 0), (1, 1), (2, 2), (3, 3)], 2);
        let adder = adder.expect("validation makes t at least 6");
        let mut model = Self {
            degree,
            margin: adder.margin(degree),
            half_t: f64::from(numbers.t.get() / 2),
            large: large.get() as f64,
            small: numbers.small,
            switch_bits: numbers.switch_bits,
            public: stages::public_encryption(large.get() as f64, numbers.rotation_sigma),
            fresh: Variance::fixed(sampled(numbers.fresh_sigma, 32)),
            key_switch: match numbers.switch_bits {
                16 => stages::key_switch::<u16>(large, switch_gadget, switch_sigma),
                _ => stages::key_switch::<u32>(large, switch_gadget, switch_sigma),
            },
            modulus_switch: stages::modulus_switch(
                numbers.small,
                numbers.switch_bits,
                rotations_log2,
            ),
            from_key: Variance::varying(steps * from_key, 2.0 / (steps * samples)),
            per_word: Variance {
                expected: from_digits + USUAL_BACKEND_ERROR * backend,
                bound: from_digits + backend_allowance,
            } * steps,
            shared: shared_offset(numbers),
            backend_allowance,
            gate_limit: FAILURE_LOG2,
        };
        model.gate_limit = model.least_gate_limit(&adder).max(FAILURE_LOG2);
        Ok(model)
    }

    /// The tightest bound under which every built-in gate runs. A `mux` has the heaviest sum, with
    /// weights 2, 1 and 1. A full adder has the noisiest output, which must be fit to refresh.
    fn least_gate_limit(&self, adder: &Table) -> f64 {
        let mux = self.failure_log2(adder, &self.refreshed_sum([2, 1, 1]));
        let noisiest = Noise {
            variance: self.output(adder, 0).bound.max(self.fresh.bound).max(self.public.bound),
            tag: 0,
        };
        let refresh = self.failure_log2(adder, &NoiseSum::from_iter([(1, noisiest)]));
        // The last term is room for rounding.
        (mux - ROTATION_SHARE_LOG2).max(refresh - REFRESH_SHARE_LOG2) + 1e-9
    }

    /// The noise of a bit that the secret key has just encrypted.
    pub fn fresh(&self) -> Variance {
        self.fresh
    }

    /// The noise of a bit that the public key has just encrypted.
    pub fn public_key(&self) -> Variance {
        self.public
    }

    /// The noise of a gate's result, if it has only one.
    pub fn rotation(&self) -> Variance {
        self.extractions([(0, 1)].into_iter())
    }

    /// What the key switch adds to a gate's sum.
    pub fn key_switch(&self) -> Variance {
        self.key_switch
    }

    /// What the modulus switch then adds.
    pub fn modulus_switch(&self) -> Variance {
        self.modulus_switch
    }

    /// The binary logarithm of a bound on the probability that a rotation fails, if its sum has this
    /// variance and uses all t slots. A gate with wider slots, such as XOR, fails less.
    pub fn sum_failure_log2(&self, variance: f64) -> f64 {
        let drift = self.shared * variance / self.rotation().bound.sqrt();
        failure_log2(
            self.margin - drift,
            variance + self.key_switch.bound + self.modulus_switch.bound,
        )
    }

    /// The largest variance of a sum that such a gate rotates without refreshing an input.
    pub fn budget(&self) -> f64 {
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..80 {
            let middle = (low + high) / 2.0;
            *(if self.sum_failure_log2(middle) <= self.rotation_limit(1) {
                &mut low
            } else {
                &mut high
            }) = middle;
        }
        low
    }

    /// The noise of one of a table's outputs.
    #[doc(hidden)]
    pub fn output(&self, table: &Table, output: usize) -> Variance {
        self.extractions(table.taps(output, self.degree))
    }

    /// The noise of a signed sum of coefficients of one accumulator.
    fn extractions(&self, taps: impl Iterator<Item = (usize, i32)> + Clone) -> Variance {
        let (mut squares, mut magnitudes, mut shared) = (0.0, 0.0, 0.0);
        for (place, factor) in taps.clone() {
            squares += f64::from(factor * factor);
            magnitudes += f64::from(factor.abs());
            // The key's mean of 1/2 spreads each error over all coefficients, with a change of sign.
            for (other_place, other_factor) in taps.clone() {
                let apart = place.abs_diff(other_place) as f64 / self.degree.get() as f64;
                shared += f64::from(factor * other_factor) * (1.0 - 2.0 * apart);
            }
        }
        if squares == 0.0 {
            return Variance::default();
        }
        let gain = squares + self.large * (squares + shared) / 4.0;
        let spread = 1.0 / self.small.get() as f64
            + (3.0 * magnitudes * magnitudes / squares - 2.0) / self.large;
        let gain = Variance::varying(gain, spread);
        let from_words = Variance {
            expected: self.per_word.expected * gain.expected,
            bound: self.per_word.bound * gain.bound,
        };
        self.from_key * squares + from_words + through_key(rounding(32), self.large)
    }

    /// The noise of a weighted sum of independent, refreshed bits.
    #[doc(hidden)]
    pub fn refreshed_sum(&self, weights: impl IntoIterator<Item = i32>) -> NoiseSum {
        let variance = self.rotation().bound;
        weights
            .into_iter()
            .zip(0..)
            .map(|(weight, tag)| (weight, Noise { variance, tag }))
            .collect()
    }

    /// A bound on the probability that `table` reads the wrong slot for a sum with this noise.
    #[doc(hidden)]
    pub fn failure_log2(&self, table: &Table, sum: &NoiseSum) -> f64 {
        let entering = sum.variance() + self.key_switch.bound + self.modulus_switch.bound;
        failure_log2(table.margin(self.degree) - sum.drift(self.shared), entering)
    }

    /// Whether a bit with this variance can be refreshed within the limit for that. A refresh scales it
    /// by t/2, to fill two slots.
    #[doc(hidden)]
    pub fn can_refresh(&self, variance: f64) -> bool {
        self.compact_failure_log2(variance, self.degree.get().ilog2() + 1) <= self.refresh_limit()
    }

    /// The fewest bits of modulus for the compact form of a bit with this variance. It aims far below
    /// the limit, since results come in large numbers. At worst it is the rotation's own modulus.
    #[doc(hidden)]
    pub fn compact_bits(&self, variance: f64) -> u32 {
        let most = self.degree.get().ilog2() + 1;
        (2..most)
            .find(|&bits| self.compact_failure_log2(variance, bits) <= self.gate_limit - 32.0)
            .unwrap_or(most)
    }

    /// The noise of the compact form, modulo 2^`bits`, of a bit with this noise.
    #[doc(hidden)]
    pub fn compact(&self, bit: Variance, bits: u32) -> Variance {
        bit * self.half_t.powi(2)
            + self.key_switch
            + stages::modulus_switch(self.small, self.switch_bits, bits)
    }

    /// A bound on the probability that this compact form decrypts or rotates to the wrong bit.
    #[doc(hidden)]
    pub fn compact_failure_log2(&self, variance: f64, bits: u32) -> f64 {
        let drift = self.half_t * (libm::ldexp(1.0, -33) + self.shared * variance.sqrt());
        // A phase of exactly 1/4 is wrong, and takes in half a step of error.
        let margin = 0.25 - libm::ldexp(0.5, -(bits as i32)) - drift;
        failure_log2(margin, self.compact(Variance::fixed(variance), bits).bound)
    }

    pub(crate) fn gate_limit(&self) -> f64 {
        self.gate_limit
    }

    /// The failure allowed to each rotation of a gate that has up to `rotations` of its own.
    #[doc(hidden)]
    pub fn rotation_limit(&self, rotations: usize) -> f64 {
        self.gate_limit + ROTATION_SHARE_LOG2 - libm::log2(rotations.max(2) as f64 / 2.0)
    }

    /// The failure allowed to the refresh of an input.
    #[doc(hidden)]
    pub fn refresh_limit(&self) -> f64 {
        self.gate_limit + REFRESH_SHARE_LOG2
    }

    /// How often a gate may refresh inputs.
    #[doc(hidden)]
    pub fn most_refreshes(&self) -> usize {
        1 << (-REFRESH_SHARE_LOG2 as u32 - 1)
    }

    /// The largest error variance of a backend that the bounds cover.
    pub(crate) fn backend_allowance(&self) -> f64 {
        self.backend_allowance
    }
}

/// The fused step's digits have mean −1/2, so it adds half the sum of the key's noise every time. Later
/// steps scatter that, except for the last two or so. Against n steps of digits of variance B²/12, it is
/// a relative variance of 6/nB², in each of up to t/2 extractions.
fn shared_offset(numbers: &Numbers) -> f64 {
    let spread = 3.0 * f64::from(numbers.t.get()) / numbers.small.get() as f64;
    libm::ldexp(KEY_DEVIATIONS * spread.sqrt(), -(numbers.rotation_gadget.base_log() as i32))
}
