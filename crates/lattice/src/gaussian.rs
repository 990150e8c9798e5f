//! Gaussian noise, rounded to whole units of a word.
//!
//! The sampler is Box and Muller's. Its logarithm, sine and cosine are series of our own in plain IEEE
//! arithmetic, so the work is fixed and the bits are the same on every platform.

use std::f64::consts::{FRAC_PI_4, LN_2, SQRT_2};

use blindgate_base::{Result, ensure};
use zeroize::Zeroizing;

use crate::{Random, Torus};

/// Up to this many bits, a float resolves every integer near a sample with bits to spare.
const RESOLVED_BITS: u32 = 36;
/// Samples made at a time.
const BLOCK: usize = 128;
const MANTISSA: u64 = (1 << 52) - 1;

/// The standard deviation of noise, as a fraction of the torus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sigma(f64);

impl Sigma {
    /// Accepts a fraction from 2^-64 to 1/16. Noise of 1.2 at modulus 2^16 is `1.2 / 65536.0`.
    pub fn new(fraction: f64) -> Result<Self> {
        ensure!(
            (1.0 / (1u128 << 64) as f64..=1.0 / 16.0).contains(&fraction),
            InvalidArgument,
            "noise is a fraction of the modulus from 2^-64 to 1/16, not {fraction:e}"
        );
        Ok(Self(fraction))
    }

    /// The fraction.
    pub fn get(self) -> f64 {
        self.0
    }

    /// The top bytes of a 64-bit word that matter under this noise: down to a quarter of it or less.
    #[doc(hidden)]
    pub fn body_bytes(self) -> usize {
        (1..8).find(|bytes| self.0 * (1u64 << (8 * bytes)) as f64 >= 4.0).unwrap_or(8)
    }

    /// The deviation in units of a word of `bits` bits. Less than one unit would round to next to no
    /// noise and give the key away, so it is refused.
    #[doc(hidden)]
    pub fn in_units(self, bits: u32) -> Result<f64> {
        let units = self.0 * (1u128 << bits) as f64;
        ensure!(units >= 1.0, Insecure, "noise of {:e} rounds away in {bits}-bit words", self.0);
        Ok(units)
    }
}

impl Random {
    /// Adds independent Gaussian noise to each word. Its tails reach 9.4 deviations.
    pub fn add_noise<T: Torus>(&mut self, sigma: Sigma, words: &mut [T]) -> Result<()> {
        let units = sigma.in_units(T::BITS)?;
        // Wider noise is drawn coarsely, and its low bits are filled uniformly.
        let low_bits = (units as u64).ilog2().saturating_sub(RESOLVED_BITS);
        let scale = units / (1u64 << low_bits) as f64;
        let mut bits = Zeroizing::new([0u64; BLOCK]);
        for words in words.chunks_mut(BLOCK) {
            let bits = &mut bits[..words.len().next_multiple_of(2)];
            self.fill(bits);
            let (radii, angles) = bits.split_at_mut(bits.len() / 2);
            for (radius, angle) in radii.iter_mut().zip(angles) {
                [*radius, *angle] = normal_pair(*radius, *angle, scale);
            }
            add_multiples(words, 1 << low_bits, bits);
            if low_bits > 0 {
                self.fill(bits);
                bits.iter_mut().for_each(|word| *word = (*word as i64 >> (64 - low_bits)) as u64);
                add_multiples(words, 1, bits);
            }
        }
        Ok(())
    }
}

fn add_multiples<T: Torus>(words: &mut [T], factor: u64, integers: &[u64]) {
    for (word, &integer) in words.iter_mut().zip(integers) {
        *word = word.add_product(T::truncate(factor), T::truncate(integer));
    }
}

/// Two independent samples of deviation `scale`, rounded, in two's complement.
#[inline(always)]
fn normal_pair(radius_bits: u64, angle_bits: u64, scale: f64) -> [u64; 2] {
    // All 64 bits count near 0, where the tails come from. The value stays inside (0, 1).
    let uniform = (fraction(radius_bits >> 12)
        + fraction(radius_bits << 52 >> 12) / (1u64 << 52) as f64
        + 0.5 / (1u128 << 64) as f64)
        * (1.0 - f64::EPSILON);
    let radius = scale * (-2.0 * ln(uniform)).sqrt();
    // An angle in the first eighth of the circle, and three bits that mirror it into any other.
    let [sin, cos] = sin_cos(FRAC_PI_4 * fraction(angle_bits >> 12));
    let [sin, cos] = [(radius * sin).to_bits(), (radius * cos).to_bits()];
    let swap = (sin ^ cos) & (angle_bits & 1).wrapping_neg();
    let [x, y] = [sin ^ swap ^ (angle_bits & 2) << 62, cos ^ swap ^ (angle_bits & 4) << 61];
    [round(f64::from_bits(x)), round(f64::from_bits(y))]
}

/// 52 bits as a number in [0, 1).
#[inline(always)]
fn fraction(bits: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | bits) - 1.0
}

#[inline(always)]
fn round(value: f64) -> u64 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// With x = 2^e · m and m near 1, ln x = e · ln 2 + 2 · artanh((m − 1)/(m + 1)).
#[inline(always)]
fn ln(x: f64) -> f64 {
    const LOWEST: u64 = (SQRT_2 / 2.0).to_bits();
    let raised = x.to_bits() + (1f64.to_bits() - LOWEST);
    let exponent = fraction(raised >> 52) * (1u64 << 52) as f64 - 1023.0;
    let m = f64::from_bits((raised & MANTISSA) + LOWEST);
    let z = (m - 1.0) / (m + 1.0);
    let series = (0..11).rev().fold(0.0, |sum, k| sum * (z * z) + 1.0 / f64::from(2 * k + 1));
    exponent * LN_2 + 2.0 * z * series
}

/// Taylor's series, good to the last bit or two for angles up to π/4.
#[inline(always)]
fn sin_cos(x: f64) -> [f64; 2] {
    let series = |odd: i32| {
        let ratio = |k: i32| x * x * (1.0 / f64::from((2 * k + odd) * (2 * k + odd - 1)));
        (1..=8).rev().fold(1.0, |rest, k| 1.0 - ratio(k) * rest)
    };
    [x * series(1), series(0)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_match_the_standard_library() {
        for step in 1..=10_000 {
            let x = f64::from(step) / 10_000.0;
            assert!((ln(x.powi(4)) - x.powi(4).ln()).abs() < 1e-14);
            let [sin, cos] = sin_cos(x * FRAC_PI_4);
            assert!((sin - (x * FRAC_PI_4).sin()).abs() < 4e-16);
            assert!((cos - (x * FRAC_PI_4).cos()).abs() < 4e-16);
        }
    }

    #[test]
    fn extreme_bits_give_the_far_tail_and_zero() {
        // The least uniform value is 2^-65, and √(2 · 65 · ln 2) = 9.4926.
        assert_eq!(normal_pair(0, 0, 1e4), [0, 94_926]);
        assert_eq!(normal_pair(0, 3, 1e4), [-94_926i64 as u64, 0]);
        assert_eq!(normal_pair(u64::MAX, u64::MAX, 1e4), [0, 0]);
    }
}
