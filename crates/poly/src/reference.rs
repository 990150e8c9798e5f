//! The FFNT as its paper states it.

use std::{f64::consts::PI, fmt, sync::Arc};

use blindgate_base::Result;
use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex64;
use rustfft::{Fft, FftPlanner};

use crate::{Backend, Plan, Shape, ffnt};

const TORUS: f64 = (1u128 << 64) as f64;

/// The readable backend: Algorithm 1 of Klemsa's *Fast and Error-Free Negacyclic Integer Convolution
/// using Extended Fourier Transform*, on `rustfft`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ReferenceFfnt;

impl ReferenceFfnt {
    /// The backend.
    pub fn new() -> Self {
        Self
    }
}

impl Backend for ReferenceFfnt {
    fn plan(&self, shape: &Shape) -> Result<Box<dyn Plan>> {
        let degree = shape.degree().get();
        let twist = |j| {
            let (sin, cos) = libm::sincos(PI * j as f64 / degree as f64);
            Complex64::new(cos, sin)
        };
        let mut planner = FftPlanner::new();
        Ok(Box::new(ReferencePlan {
            shape: *shape,
            twist: (0..degree / 2).map(twist).collect(),
            forward: planner.plan_fft_forward(degree / 2),
            inverse: planner.plan_fft_inverse(degree / 2),
        }))
    }
}

struct ReferencePlan {
    shape: Shape,
    /// Powers of the 2N-th root of unity.
    twist: Vec<Complex64>,
    forward: Arc<dyn Fft<f64>>,
    inverse: Arc<dyn Fft<f64>>,
}

impl ReferencePlan {
    /// Folds N reals into N/2 complex numbers, twists them, and takes an ordinary FFT.
    fn transform(&self, coefficient: impl Fn(usize) -> f64, spectrum: &mut [u64]) {
        let half = self.twist.len();
        let spectrum: &mut [Complex64] = cast_slice_mut(spectrum);
        for (j, (value, twist)) in spectrum.iter_mut().zip(&self.twist).enumerate() {
            *value = Complex64::new(coefficient(j), coefficient(j + half)) * twist;
        }
        self.forward.process(spectrum);
    }
}

impl Plan for ReferencePlan {
    fn spectrum_words(&self) -> usize {
        self.shape.degree().get()
    }

    fn error_variance(&self) -> f64 {
        // The twist and untwist are products of their own here, each with its rounding.
        2.0 * ffnt::error_variance(&self.shape)
    }

    fn forward_small(&self, coefficients: &[i32], spectrum: &mut [u64]) {
        self.transform(|j| f64::from(coefficients[j]), spectrum);
    }

    fn forward_torus(&self, coefficients: &[u64], spectrum: &mut [u64]) {
        self.transform(|j| coefficients[j] as i64 as f64 / TORUS, spectrum);
    }

    fn multiply_add(&self, small: &[u64], torus: &[u64], sum: &mut [u64]) {
        let factors =
            cast_slice::<_, Complex64>(small).iter().zip(cast_slice::<_, Complex64>(torus));
        for (sum, (small, torus)) in cast_slice_mut::<_, Complex64>(sum).iter_mut().zip(factors) {
            *sum += small * torus;
        }
    }

    fn inverse(&self, sum: &mut [u64], coefficients: &mut [u64]) {
        let half = self.twist.len();
        let sum: &mut [Complex64] = cast_slice_mut(sum);
        self.inverse.process(sum);
        let modulo_one = |x: f64| ((x - x.round()) * TORUS) as i64 as u64;
        for (j, (value, twist)) in sum.iter().zip(&self.twist).enumerate() {
            let untwisted = value * twist.conj() / half as f64;
            coefficients[j] = modulo_one(untwisted.re);
            coefficients[j + half] = modulo_one(untwisted.im);
        }
    }
}

impl fmt::Debug for ReferencePlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ReferencePlan").field(&self.shape).finish()
    }
}
