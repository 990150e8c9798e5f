//! The ring Z\[X\]/(X^N + 1) and its elements in coefficient form.

use blindgate_base::{Result, ensure};

/// The degree N of the modulus X^N + 1, which is the number of coefficients of a polynomial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Degree(usize);

impl Degree {
    /// Accepts a power of two from 2 to 2^18.
    pub fn new(degree: usize) -> Result<Self> {
        ensure!(
            degree.is_power_of_two() && (2..=1 << 18).contains(&degree),
            InvalidArgument,
            "a polynomial has a power of two from 2 to 2^18 coefficients, not {degree}"
        );
        Ok(Self(degree))
    }

    /// N as a number.
    pub fn get(self) -> usize {
        self.0
    }

    /// Refuses an operand from another ring.
    #[doc(hidden)]
    pub fn expect(self, found: Degree) -> Result<()> {
        ensure!(
            self == found,
            InvalidArgument,
            "expected a polynomial of {} coefficients, found one of {}",
            self.0,
            found.0
        );
        Ok(())
    }
}

/// A polynomial modulo X^N + 1 in coefficient form: `Poly<u64>` on the torus, `Poly<i32>` of small
/// integers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Poly<T>(Vec<T>);

impl<T> Poly<T> {
    /// Takes the coefficients, constant term first. Their number must be a [`Degree`].
    pub fn new(coefficients: Vec<T>) -> Result<Self> {
        Degree::new(coefficients.len())?;
        Ok(Self(coefficients))
    }

    /// Makes each coefficient from its index.
    pub fn from_fn(degree: Degree, coefficient: impl FnMut(usize) -> T) -> Self {
        Self((0..degree.0).map(coefficient).collect())
    }

    /// The zero polynomial.
    pub fn zero(degree: Degree) -> Self
    where
        T: Default,
    {
        Self::from_fn(degree, |_| T::default())
    }

    /// The number of coefficients.
    pub fn degree(&self) -> Degree {
        Degree(self.0.len())
    }

    /// The coefficients, constant term first.
    pub fn coefficients(&self) -> &[T] {
        &self.0
    }

    /// The coefficients, for writing.
    pub fn coefficients_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl Poly<u64> {
    /// The product with X^`power`. Coefficients that pass the top come back negated.
    #[must_use]
    pub fn rotated(&self, power: usize) -> Self {
        let degree = self.0.len();
        let power = power % (2 * degree);
        let (kept, wrapped) = self.0.split_at(degree - power % degree);
        let sign = if power < degree { 1 } else { u64::MAX };
        let wrapped = wrapped.iter().map(|c| c.wrapping_neg());
        Self(wrapped.chain(kept.iter().copied()).map(|c| c.wrapping_mul(sign)).collect())
    }
}
