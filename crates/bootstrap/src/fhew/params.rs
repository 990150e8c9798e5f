//! The paper's parameters.

use blindgate_base::Result;
use blindgate_lattice::{Dimension, Sigma};
use blindgate_poly::Degree;
use blindgate_switch::Modulus;

use crate::noise::FhewNoise;

const Q: f64 = (1u64 << 32) as f64;

/// The numbers of the paper's scheme. Q is 2^32, and u is Q/8 + 1.
#[derive(Clone, Copy, Debug)]
pub struct Params {
    pub(crate) n: Dimension,
    pub(crate) q: Modulus,
    /// σ
    pub(crate) switch_sigma: Sigma,
    /// N
    pub(crate) degree: Degree,
    /// ς
    pub(crate) ring_sigma: Sigma,
    /// log₂ B_g
    pub(crate) gadget_log: u32,
    /// B_r
    pub(crate) refresh_base: u32,
    /// B_ks
    pub(crate) switch_base: u32,
}

impl Params {
    /// `fhew-2015`, the set of §6.2: n = 500, q = 2^9, σ = 2^17, N = 2^10, ς = 1.4, B_g = 2^11,
    /// B_r = 23 and B_ks = 24.
    ///
    /// **Today's estimate of its security is about 100 bits, and a gate on independent inputs
    /// fails with a probability of up to 2^-31.** Nothing here tracks noise: with one ciphertext as all
    /// inputs, NAND fails once in 2^25 and majority once in 2^12. The evaluator takes 2.5 GB.
    pub fn fhew_2015() -> Self {
        Self::with_sizes(500, 1024).expect("the paper's numbers are valid")
    }

    /// The same with n = 16 and N = 256, which **hides nothing**, for quick tests.
    pub fn insecure_test() -> Self {
        Self::with_sizes(16, 256).expect("the test's numbers are valid")
    }

    fn with_sizes(n: usize, degree: usize) -> Result<Self> {
        Ok(Self {
            n: Dimension::new(n)?,
            q: Modulus::new(512)?,
            switch_sigma: Sigma::new(131_072.0 / Q)?,
            degree: Degree::new(degree)?,
            ring_sigma: Sigma::new(1.4 / Q)?,
            gadget_log: 11,
            refresh_base: 23,
            switch_base: 24,
        })
    }

    /// The modulus q of the ciphertexts between gates.
    pub fn q(&self) -> Modulus {
        self.q
    }

    /// The noise at each stage of Refresh.
    pub fn noise(&self) -> FhewNoise {
        FhewNoise::new(self)
    }
}
