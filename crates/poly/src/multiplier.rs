//! Checked, typed access to a backend's plan.

use std::{fmt, sync::Arc};

use blindgate_base::{Result, ensure};

use crate::{Aligned, Backend, Plan, Poly, Shape};

/// Multiplies small polynomials by torus polynomials. Clones share their tables.
///
/// To use an operand many times, keep its spectrum and call [`dot`](Multiplier::dot).
#[derive(Clone, Debug)]
pub struct Multiplier {
    shape: Shape,
    plan: Arc<dyn Plan>,
}

/// A small polynomial, transformed by a [`Multiplier`].
#[derive(Debug)]
pub struct SmallSpectrum(Spectrum);

/// A torus polynomial, transformed by a [`Multiplier`].
#[derive(Debug)]
pub struct TorusSpectrum(Spectrum);

struct Spectrum {
    plan: Arc<dyn Plan>,
    words: Aligned<u64>,
}

impl fmt::Debug for Spectrum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} words", self.words.len())
    }
}

impl Multiplier {
    /// Plans `shape` on `backend`.
    pub fn new(backend: &dyn Backend, shape: &Shape) -> Result<Self> {
        Ok(Self { shape: *shape, plan: backend.plan(shape)?.into() })
    }

    /// The shape that was planned.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// See [`Plan::error_variance`].
    pub fn error_variance(&self) -> f64 {
        self.plan.error_variance()
    }

    /// The product of two polynomials, up to the backend's [error](Multiplier::error_variance).
    pub fn multiply(&self, small: &Poly<i32>, torus: &Poly<u64>) -> Result<Poly<u64>> {
        self.dot(&[self.small_spectrum(small)?], &[self.torus_spectrum(torus)?])
    }

    /// Transforms a small polynomial, whose coefficients must be within the shape's bound.
    pub fn small_spectrum(&self, small: &Poly<i32>) -> Result<SmallSpectrum> {
        self.shape.degree().expect(small.degree())?;
        let largest = small.coefficients().iter().fold(0, |most, c| c.unsigned_abs().max(most));
        ensure!(
            largest <= self.shape.small_bound(),
            InvalidArgument,
            "a coefficient of magnitude {largest} passes the planned bound of {}",
            self.shape.small_bound()
        );
        let mut spectrum = self.empty_spectrum();
        self.plan.forward_small(small.coefficients(), &mut spectrum.words);
        Ok(SmallSpectrum(spectrum))
    }

    /// Transforms a torus polynomial.
    pub fn torus_spectrum(&self, torus: &Poly<u64>) -> Result<TorusSpectrum> {
        self.shape.degree().expect(torus.degree())?;
        let mut spectrum = self.empty_spectrum();
        self.plan.forward_torus(torus.coefficients(), &mut spectrum.words);
        Ok(TorusSpectrum(spectrum))
    }

    /// The sum of the products `small[i] · torus[i]`. The spectra must come from this multiplier or
    /// a clone of it.
    pub fn dot(&self, small: &[SmallSpectrum], torus: &[TorusSpectrum]) -> Result<Poly<u64>> {
        ensure!(
            small.len() == torus.len() && small.len() <= self.shape.terms(),
            InvalidArgument,
            "expected two equally long lists of at most {} spectra, found {} and {}",
            self.shape.terms(),
            small.len(),
            torus.len()
        );
        let mut sum = self.empty_spectrum();
        for (SmallSpectrum(small), TorusSpectrum(torus)) in small.iter().zip(torus) {
            ensure!(
                Arc::ptr_eq(&small.plan, &self.plan) && Arc::ptr_eq(&torus.plan, &self.plan),
                InvalidArgument,
                "a spectrum comes from another multiplier"
            );
            self.plan.multiply_add(&small.words, &torus.words, &mut sum.words);
        }
        let mut result = Poly::zero(self.shape.degree());
        self.plan.inverse(&mut sum.words, result.coefficients_mut());
        Ok(result)
    }

    #[doc(hidden)]
    pub fn plan(&self) -> &dyn Plan {
        &*self.plan
    }

    fn empty_spectrum(&self) -> Spectrum {
        Spectrum { plan: self.plan.clone(), words: Aligned::zeroed(self.plan.spectrum_words()) }
    }
}
