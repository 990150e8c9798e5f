//! Between integer coefficients and the folded floating-point layout of the transform.
//!
//! The conversions are spelled in bit operations, because AVX2 has none between `i64` and `f64`.

use bytemuck::Zeroable;

use super::complex::Stored;
use crate::vector::{ROUNDER, Vector, power_of_two};

/// A torus word as a number from −1/2 to 1/2, rounded once.
#[inline(always)]
pub(super) fn from_torus(word: u64) -> f64 {
    // Each half fills the low mantissa bits of a float whose exponent gives them their weight.
    let high = f64::from_bits(power_of_two(20).to_bits() | (word >> 32 ^ 1 << 31));
    let low = f64::from_bits(power_of_two(-12).to_bits() | word & 0xffff_ffff);
    (high - (power_of_two(20) + 0.5 + power_of_two(-12))) + low
}

/// A number below 2^51, modulo 1, as a torus word with 52 significant bits.
#[inline(always)]
pub(super) fn to_torus(value: f64) -> u64 {
    let fraction = value - ((value + ROUNDER) - ROUNDER);
    (fraction + 1.5).to_bits() << 12 ^ 1 << 63
}

/// The integer nearest to a number below 2^51, modulo 2^64.
#[inline(always)]
pub(super) fn to_integer(value: f64) -> u64 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// The same for a number below 2^83.
#[inline(always)]
pub(super) fn to_wide_integer(value: f64) -> u64 {
    let high = value * power_of_two(-32) + ROUNDER;
    (high.to_bits() << 32).wrapping_add(to_integer(value - (high - ROUNDER) * power_of_two(32)))
}

// In both directions, the product with `scale` is a vector operation in the loop. That makes the compiler
// vectorise the conversion lane by lane, and not across iterations with many shuffles.

/// Makes coefficient j a real part, and coefficient j + N/2 its imaginary part (X^(N/2) becomes i).
#[inline(always)]
pub(super) fn fold<V: Vector, T: Copy>(
    coefficients: &[T],
    folded: &mut [Stored<V>],
    scale: f64,
    convert: impl Fn(T) -> f64,
) {
    let (low, high) = coefficients.split_at(coefficients.len() / 2);
    let halves = low.chunks_exact(V::LANES).zip(high.chunks_exact(V::LANES));
    for (stored, (low, high)) in folded.iter_mut().zip(halves) {
        for (part, coefficients) in stored.iter_mut().zip([low, high]) {
            let mut lanes = V::Lanes::zeroed();
            lanes.as_mut().iter_mut().zip(coefficients).for_each(|(lane, &c)| *lane = convert(c));
            *part = V::load(&lanes).mul(V::splat(scale)).lanes();
        }
    }
}

/// Undoes [`fold`]: calls `write` on each coefficient with its value.
#[inline(always)]
pub(super) fn unfold<V: Vector, T>(
    folded: &[Stored<V>],
    coefficients: &mut [T],
    scale: f64,
    write: impl Fn(&mut T, f64),
) {
    let (low, high) = coefficients.split_at_mut(coefficients.len() / 2);
    let halves = low.chunks_exact_mut(V::LANES).zip(high.chunks_exact_mut(V::LANES));
    for (stored, (low, high)) in folded.iter().zip(halves) {
        for (part, coefficients) in stored.iter().zip([low, high]) {
            let lanes = V::load(part).mul(V::splat(scale)).lanes();
            coefficients.iter_mut().zip(lanes.as_ref()).for_each(|(c, &lane)| write(c, lane));
        }
    }
}
