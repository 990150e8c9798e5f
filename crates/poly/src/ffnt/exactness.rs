//! When rounding a floating-point product gives the exact integers.

use std::f64::consts::SQRT_2;

use crate::{Degree, vector::power_of_two};

/// The bits in the mantissa of an `f64`: the paper's χ.
const PRECISION: f64 = 53.0;

/// How far [`IntegerMultiplier::multiply_rounded`](crate::IntegerMultiplier::multiply_rounded) can be
/// trusted, by Corollary 1 of Klemsa's paper.
///
/// ```
/// use blindgate_poly::{Degree, Exactness};
///
/// let degree = Degree::new(1024)?;
/// assert_eq!(Exactness::of(degree, 1 << 12, 1 << 12), Exactness::Certain);
/// assert_eq!(Exactness::of(degree, 1 << 15, 1 << 15), Exactness::VeryProbable);
/// assert_eq!(Exactness::of(degree, 1 << 17, 1 << 17), Exactness::Unknown);
/// # Ok::<(), blindgate_base::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exactness {
    /// The worst-case error is below 1/2.
    Certain,
    /// Three deviations of the error are below 1/2, even by the paper's generous bound on them.
    VeryProbable,
    /// Neither rule holds. Products of random polynomials stay exact some way further.
    Unknown,
}

impl Exactness {
    /// The verdict for coefficients of magnitude at most `bound_a` and `bound_b`.
    pub fn of(degree: Degree, bound_a: u64, bound_b: u64) -> Self {
        if Self::worst_case_bits(degree, bound_a, bound_b) < PRECISION {
            Self::Certain
        } else if Self::three_sigma_bits(degree, bound_a, bound_b) < PRECISION {
            Self::VeryProbable
        } else {
            Self::Unknown
        }
    }

    /// The precision that makes the product certainly exact, where an `f64` has 53: the paper's (37).
    ///
    /// The paper proves it for other butterflies than ours. It covers the bound that holds for ours at
    /// every degree but 4, where this returns the wider one.
    pub fn worst_case_bits(degree: Degree, bound_a: u64, bound_b: u64) -> f64 {
        let (nu, products) = (f64::from(degree.get().ilog2()), bound_a as f64 * bound_b as f64);
        let paper = (2.0 * nu - 4.0) * libm::log2(SQRT_2 + 1.0) + 5.5 + libm::log2(3.0 * products);
        paper.max(PRECISION + 1.0 + libm::log2(worst_error(degree.get(), 1, products)))
    }

    /// The precision at which three deviations of the error are 1/2: the paper's (41).
    pub fn three_sigma_bits(degree: Degree, bound_a: u64, bound_b: u64) -> f64 {
        let (nu, products) = (f64::from(degree.get().ilog2()), bound_a as f64 * bound_b as f64);
        2.0 * nu + libm::log2(3.0 * products) - 0.5
    }
}

/// A bound on the error of any coefficient of a sum of `terms` products, for any operands whose bounds
/// multiply to `products`. docs/polynomials.md derives it.
pub(super) fn worst_error(degree: usize, terms: usize, products: f64) -> f64 {
    let norms = (terms * degree) as f64 * products;
    let roundings = 21.0 * f64::from((degree / 2).ilog2()) + 3.0 * terms as f64 + 1.0;
    norms * roundings * power_of_two(-53)
}
