//! Key spectra in 48 bits a value, because a single gate is bound by the reading of its key.
//!
//! Values are signed 64-bit multiples of the key's *unit*, of which only the top 48 bits matter. Three
//! vectors hold three vectors of values as they are. Their low 16 bits are chosen so that they also
//! give a fourth: see [`Vector::unpack`]. The unit follows the values, in a cache line of its own.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::vector::{Vector, power_of_two};

/// Up to this base, the rounding adds under 1% to the error of rounding to digits, which the noise
/// model allows a backend. Each further bit of base multiplies that share by 16.
pub(super) const MOST_BASE_LOG: u32 = 18;

const LANES: usize = 8;
const LOW: u64 = 0xffff;

/// The length of a packed key.
#[inline(always)]
pub(super) fn words(values: usize) -> usize {
    values / 4 * 3 + LANES
}

#[inline(always)]
pub(super) fn unit(key: &[f64]) -> f64 {
    key[key.len() - LANES]
}

pub(super) fn pack(values: &[f64], key: &mut [f64]) {
    let largest = values.iter().fold(1.0, |largest: f64, value| largest.max(value.abs()));
    // The slack keeps rounding from overflowing.
    let per_unit = 0.999 * power_of_two(63) / largest;
    let (words, line) = key.split_at_mut(key.len() - LANES);
    line[0] = 1.0 / per_unit;
    let words: &mut [[[u64; LANES]; 3]] = cast_slice_mut(words);
    for (words, values) in words.iter_mut().zip(cast_slice::<_, [[f64; LANES]; 4]>(values)) {
        for lane in 0..LANES {
            let [a, b, c, fourth] =
                [0, 1, 2, 3].map(|i| (values[i][lane] * per_unit) as i64 as u64);
            let fourth = nearest_ending_in(fourth, 0);
            let c = nearest_ending_in(c, fourth >> 16);
            let b = nearest_ending_in(b, (fourth ^ c << 16) >> 32);
            let a = nearest_ending_in(a, (fourth ^ c << 16 ^ b << 32) >> 48);
            (words[0][lane], words[1][lane], words[2][lane]) = (a, b, c);
        }
    }
}

/// The number nearest to `word` that has the low 16 bits of `ending`.
fn nearest_ending_in(word: u64, ending: u64) -> u64 {
    let ending = ending & LOW;
    word.wrapping_sub(ending).wrapping_add(LOW / 2) & !LOW | ending
}

/// Writes all values, in units.
#[inline(always)]
pub(super) fn unpack<V: Vector>(key: &[f64], values: &mut [f64]) {
    let words: &[[V::Lanes; 3]] = cast_slice(&key[..key.len() - LANES]);
    for (values, words) in cast_slice_mut::<_, [V::Lanes; 4]>(values).iter_mut().zip(words) {
        let [a, b, c, d] = V::unpack(words);
        *values = [a.lanes(), b.lanes(), c.lanes(), d.lanes()];
    }
}
