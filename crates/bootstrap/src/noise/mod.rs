//! The noise model: the variance at each stage, and from it the probability of a wrong bit.
//!
//! Variances have the torus as their unit. Noise is taken to be Gaussian, which measurement supports
//! and nothing proves. docs/noise.md has the derivation.
//!
//! ```
//! use blindgate_bootstrap::{Params, noise};
//!
//! // A majority of three refreshed bits, whose messages lie 1/6 apart.
//! let model = *Params::default().noise();
//! let entering = model.rotation() * 3.0 + model.key_switch() + model.modulus_switch();
//! assert!(noise::failure_log2(1.0 / 12.0, entering.bound()) < -200.0);
//! ```

mod fhew;
mod model;
mod stages;
mod sum;

use std::{
    f64::consts::{LOG2_E, PI},
    ops::{Add, Mul},
};

#[doc(hidden)]
pub use self::sum::{Noise, NoiseSum};
pub use self::{
    fhew::FhewNoise,
    model::NoiseModel,
    stages::{external_product, key_switch},
};

/// The failure bound of a gate, unless a user opts out.
pub(crate) const FAILURE_LOG2: f64 = -128.0;

/// A bound covers keys up to this many deviations from the mean: all but about one in 10^9.
const KEY_DEVIATIONS: f64 = 6.0;

/// A variance of noise, which differs a little from key to key.
///
/// Those of independent noises add. Multiplying a ciphertext by w multiplies its variance by w².
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Variance {
    expected: f64,
    bound: f64,
}

impl Variance {
    /// The mean over keys: what a measurement should find.
    pub fn expected(self) -> f64 {
        self.expected
    }

    /// An upper bound for all but about one key in 10^9: what a budget should use.
    pub fn bound(self) -> f64 {
        self.bound
    }

    /// A variance that is the same for every key.
    fn fixed(expected: f64) -> Self {
        Self { expected, bound: expected }
    }

    /// A variance that differs from key to key, with a relative variance of `spread`.
    fn varying(expected: f64, spread: f64) -> Self {
        Self { expected, bound: expected * (1.0 + KEY_DEVIATIONS * spread.sqrt()) }
    }
}

impl Add for Variance {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { expected: self.expected + other.expected, bound: self.bound + other.bound }
    }
}

impl Mul<f64> for Variance {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { expected: self.expected * factor, bound: self.bound * factor }
    }
}

/// The binary logarithm of the probability that Gaussian noise passes `margin` in either direction.
pub fn failure_log2(margin: f64, variance: f64) -> f64 {
    if margin <= 0.0 {
        return 0.0;
    }
    let x = margin / (2.0 * variance).sqrt();
    if x < 25.0 {
        libm::log2(libm::erfc(x))
    } else {
        // erfc would underflow. This is its upper bound exp(−x²)/(x√π), and close to it.
        -x * x * LOG2_E - libm::log2(x * PI.sqrt())
    }
}
