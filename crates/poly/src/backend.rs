//! The interface between a way of multiplying and its users.

use std::fmt::Debug;

use blindgate_base::{Result, ensure};

use crate::{Degree, FusedRotation};

/// The sums of products that a [`Plan`] must be able to compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    degree: Degree,
    small_bound: u32,
    terms: usize,
}

impl Shape {
    /// Describes sums of up to `terms` products, each of a torus polynomial and a small one whose
    /// coefficients are at most `small_bound` in magnitude.
    ///
    /// `terms` is from 1 to 2^16, and `small_bound` is at least 1.
    pub fn new(degree: Degree, small_bound: u32, terms: usize) -> Result<Self> {
        ensure!(small_bound > 0, InvalidArgument, "the bound on small coefficients is 0");
        ensure!(
            (1..=1 << 16).contains(&terms),
            InvalidArgument,
            "a sum has 1 to 2^16 products, not {terms}"
        );
        Ok(Self { degree, small_bound, terms })
    }

    /// The number of coefficients.
    pub fn degree(&self) -> Degree {
        self.degree
    }

    /// The largest magnitude of a small coefficient.
    pub fn small_bound(&self) -> u32 {
        self.small_bound
    }

    /// The most products in one sum.
    pub fn terms(&self) -> usize {
        self.terms
    }
}

/// A way of multiplying polynomials, such as a floating-point FFT or an NTT. Any crate may
/// implement it.
pub trait Backend: Debug + Send + Sync {
    /// Builds the tables for one shape, or says why this backend cannot compute it.
    fn plan(&self, shape: &Shape) -> Result<Box<dyn Plan>>;
}

/// A [`Backend`]'s transforms for one [`Shape`].
///
/// A spectrum is a slice of [`spectrum_words`](Plan::spectrum_words) words whose meaning is up to the
/// plan, except that all zeros must be the empty sum. Call a plan through a
/// [`Multiplier`](crate::Multiplier), which checks every length and bound: an implementation may
/// rely on them, and may panic if it is called directly with others.
pub trait Plan: Debug + Send + Sync {
    /// The length of a spectrum.
    fn spectrum_words(&self) -> usize;

    /// An upper bound on the variance of the error in each coefficient of a full sum of products of
    /// uniformly random operands, with the torus as the unit. An exact backend returns 0.
    fn error_variance(&self) -> f64;

    /// Writes the spectrum of a small polynomial.
    fn forward_small(&self, coefficients: &[i32], spectrum: &mut [u64]);

    /// Writes the spectrum of a torus polynomial.
    fn forward_torus(&self, coefficients: &[u64], spectrum: &mut [u64]);

    /// Adds the product of two spectra to `sum`.
    fn multiply_add(&self, small: &[u64], torus: &[u64], sum: &mut [u64]);

    /// Writes the coefficients of a sum of products, modulo 2^64. It may overwrite `sum`.
    fn inverse(&self, sum: &mut [u64], coefficients: &mut [u64]);

    /// A faster equivalent of the blind rotation's step, if this plan has one.
    #[doc(hidden)]
    fn fused_rotation(&self, _base_log: u32, _levels: usize) -> Option<FusedRotation> {
        None
    }
}
