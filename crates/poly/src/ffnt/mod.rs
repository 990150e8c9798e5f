//! The fast Fourier negacyclic transform (FFNT) on the vector kernels.
//!
//! Klemsa's FFNT folds N real coefficients into N/2 complex ones, twists them, and takes an FFT.
//! Folding is reduction modulo X^(N/2) − i, and the rest evaluates at that polynomial's roots. So
//! splitting it recursively gives the same values with no twist of its own.

mod complex;
mod convert;
mod exactness;
mod integer;
mod rotation;
mod secret;
mod transform;
mod twiddles;

use std::sync::Arc;

use blindgate_base::Result;

use self::{
    convert::{from_torus, to_torus},
    transform::Transform,
};
pub use self::{
    exactness::Exactness,
    integer::IntegerMultiplier,
    rotation::{FusedAccumulators, FusedRotation},
    secret::SecretMultiplier,
};
use crate::{Backend, Kernel, Plan, Shape, vector::power_of_two};

/// The default backend: a floating-point transform on a vector [`Kernel`].
///
/// Its products carry a small rounding error, which differs between kernels.
#[derive(Clone, Copy, Debug)]
pub struct Ffnt {
    kernel: Kernel,
}

impl Ffnt {
    /// The backend on the kernel that [`Kernel::detect`] picks.
    pub fn new() -> Result<Self> {
        Kernel::detect().map(Self::with_kernel)
    }

    /// The backend on a given kernel.
    pub fn with_kernel(kernel: Kernel) -> Self {
        Self { kernel }
    }
}

impl Backend for Ffnt {
    fn plan(&self, shape: &Shape) -> Result<Box<dyn Plan>> {
        let transform = Arc::new(Transform::new(shape.degree(), self.kernel));
        Ok(Box::new(FfntPlan { shape: *shape, transform }))
    }
}

/// What [`Plan::error_variance`] is for [`Ffnt`], on any kernel.
///
/// Every rounding adds an error in proportion to the value, so the total is the variance of the
/// product, times 2^-106, times a count of roundings. Tests hold the count to measurement.
pub fn error_variance(shape: &Shape) -> f64 {
    let (degree, terms) = (shape.degree().get() as f64, shape.terms() as f64);
    let bound = f64::from(shape.small_bound());
    let product_variance = degree * terms * (bound * (bound + 1.0) / 3.0) / 12.0;
    let roundings = 1.5 * f64::from(shape.degree().get().ilog2()) + 0.25 * terms;
    let output_rounding = power_of_two(-104) / 12.0;
    product_variance * power_of_two(-106) * roundings + 2.0 * output_rounding
}

#[derive(Debug)]
struct FfntPlan {
    shape: Shape,
    transform: Arc<Transform>,
}

impl Plan for FfntPlan {
    fn spectrum_words(&self) -> usize {
        self.transform.degree
    }

    fn error_variance(&self) -> f64 {
        error_variance(&self.shape)
    }

    fn forward_small(&self, coefficients: &[i32], spectrum: &mut [u64]) {
        self.transform.forward(coefficients, spectrum, 1.0, f64::from);
    }

    fn forward_torus(&self, coefficients: &[u64], spectrum: &mut [u64]) {
        self.transform.forward(coefficients, spectrum, 1.0, from_torus);
    }

    fn multiply_add(&self, small: &[u64], torus: &[u64], sum: &mut [u64]) {
        self.transform.multiply_add(small, torus, sum);
    }

    fn inverse(&self, sum: &mut [u64], coefficients: &mut [u64]) {
        self.transform.inverse(sum, coefficients, |word, value| *word = to_torus(value));
    }

    fn fused_rotation(&self, base_log: u32, levels: usize) -> Option<FusedRotation> {
        FusedRotation::new(self.transform.clone(), self.shape.terms() / levels, base_log, levels)
    }
}
