//! The noise of the FHEW paper's own scheme.

use std::f64::consts::TAU;

use super::{
    Variance,
    stages::{rounding, sampled},
};
use crate::fhew::{Params, digit_count};

/// The noise at each stage of the paper's Refresh, from [`fhew::Params::noise`](Params::noise).
///
/// These are the three terms of §6.2's β², with three refinements: a zero digit costs nothing, the top
/// gadget digit counts by its square, and the key's weight is its mean below n/2.
#[derive(Clone, Copy, Debug)]
pub struct FhewNoise {
    accumulator: Variance,
    key_switch: Variance,
    modulus_switch: Variance,
}

impl FhewNoise {
    pub(crate) fn new(params: &Params) -> Self {
        let (n, degree, q) = (params.n.get() as f64, params.degree.get() as f64, params.q.get());
        let bits = params.gadget_log;
        let digit_bits = (0..32).step_by(bits as usize).map(|low| bits.min(32 - low));
        let squares: f64 = digit_bits.map(|bits| libm::ldexp(1.0 / 12.0, 2 * bits as i32)).sum();
        let increment = 2.0 * degree * squares * sampled(params.ring_sigma, 32);
        let increments = n * nonzero_digits(params.refresh_base, q.into());
        let lookups = degree * nonzero_digits(params.switch_base, 1 << 32);
        let with_weight = |weight: f64| (weight + 1.0) * rounding(q.ilog2());
        Self {
            // The test vector sums q/2 coefficients.
            accumulator: Variance::varying(
                increments * increment * f64::from(q / 2),
                1.0 / increments,
            ),
            key_switch: Variance::varying(
                lookups * sampled(params.switch_sigma, 32),
                2.0 / lookups,
            ),
            modulus_switch: Variance {
                expected: with_weight(n / 2.0 - (n / TAU).sqrt()),
                bound: with_weight(n / 2.0),
            },
        }
    }

    /// The noise of the bit that the test vector takes from the accumulator.
    pub fn accumulator(&self) -> Variance {
        self.accumulator
    }

    /// What the key switch adds.
    pub fn key_switch(&self) -> Variance {
        self.key_switch
    }

    /// What the modulus switch adds.
    pub fn modulus_switch(&self) -> Variance {
        self.modulus_switch
    }

    /// The noise of a refreshed bit: (β/q)².
    pub fn refreshed(&self) -> Variance {
        self.accumulator + self.key_switch + self.modulus_switch
    }
}

/// The mean number of digits that are not zero, in a uniform number below `modulus`.
fn nonzero_digits(base: u32, modulus: u64) -> f64 {
    let nonzero = |place: u32| {
        let (run, period) = (u64::from(base).pow(place), u64::from(base).pow(place + 1));
        let zeros = modulus / period * run + (modulus % period).min(run);
        1.0 - zeros as f64 / modulus as f64
    };
    (0..digit_count(base, modulus) as u32).map(nonzero).sum()
}
