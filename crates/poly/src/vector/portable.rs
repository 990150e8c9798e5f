//! Vectors as plain arrays, which the compiler maps to whatever the target has.

use super::{ROUNDER, Vector};

/// `array::from_fn` would do, but is not inlined into large kernels.
#[inline(always)]
fn from_fn<T: Copy, const L: usize>(item: impl Fn(usize) -> T) -> [T; L] {
    let mut items = [item(0); L];
    let mut index = 1;
    while index < L {
        items[index] = item(index);
        index += 1;
    }
    items
}

#[derive(Clone, Copy)]
pub(crate) struct Portable<const L: usize>([f64; L]);

impl<const L: usize> Portable<L> {
    #[inline(always)]
    fn multiply_add(a: f64, b: f64, c: f64) -> f64 {
        if Self::FUSED { a.mul_add(b, c) } else { a * b + c }
    }
}

impl<const L: usize> Vector for Portable<L> {
    const LANES: usize = L;
    // Without an instruction for it, `mul_add` is a slow library call. Only tests use eight lanes.
    const FUSED: bool = cfg!(target_arch = "aarch64") || L == 8;
    type Lanes = [f64; L];

    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self([value; L])
    }
    #[inline(always)]
    fn load(lanes: &[f64; L]) -> Self {
        Self(*lanes)
    }
    #[inline(always)]
    fn lanes(self) -> [f64; L] {
        self.0
    }
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] + other.0[i]))
    }
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] - other.0[i]))
    }
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self(from_fn(|i| self.0[i] * other.0[i]))
    }
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(from_fn(|i| Self::multiply_add(self.0[i], factor.0[i], term.0[i])))
    }
    #[inline(always)]
    fn mul_sub(self, factor: Self, term: Self) -> Self {
        Self(from_fn(|i| Self::multiply_add(self.0[i], factor.0[i], -term.0[i])))
    }
    #[inline(always)]
    fn neg_mul_add(self, factor: Self, term: Self) -> Self {
        Self(from_fn(|i| Self::multiply_add(-self.0[i], factor.0[i], term.0[i])))
    }
    #[inline(always)]
    fn round(self) -> Self {
        Self(from_fn(|i| (self.0[i] + ROUNDER) - ROUNDER))
    }
    #[inline(always)]
    fn and(self, mask: Self) -> Self {
        Self(from_fn(|i| f64::from_bits(self.0[i].to_bits() & mask.0[i].to_bits())))
    }
    #[inline(always)]
    fn xor(self, mask: Self) -> Self {
        Self(from_fn(|i| f64::from_bits(self.0[i].to_bits() ^ mask.0[i].to_bits())))
    }
    #[inline(always)]
    fn floor(self) -> Self {
        Self(from_fn(|i| self.0[i].floor()))
    }
    #[inline(always)]
    fn transpose(rows: [Self; 4]) -> [Self; 4] {
        from_fn(|row| Self(from_fn(|i| rows[i % 4].0[i / 4 * 4 + row])))
    }
    #[inline(always)]
    fn swap_halves(self, other: Self) -> [Self; 2] {
        let half = L.div_ceil(2);
        from_fn(|high| Self(from_fn(|i| [self, other][i / half].0[high * half + i % half])))
    }
    #[inline(always)]
    fn prefetch(_: *const u8) {}
}

/// IFMA by its definition, so that the code on top of it is tested on any CPU.
#[cfg(test)]
mod ifma {
    use super::{Portable, from_fn};
    use crate::vector::Ifma;

    type Eight = Portable<8>;
    const LOW: u64 = (1 << 52) - 1;

    fn wordwise(a: Eight, b: Eight, operation: fn(u64, u64) -> u64) -> Eight {
        Portable(from_fn(|i| f64::from_bits(operation(a.0[i].to_bits(), b.0[i].to_bits()))))
    }

    impl Ifma for Eight {
        fn add_words(self, other: Self) -> Self {
            wordwise(self, other, u64::wrapping_add)
        }
        fn sub_words(self, other: Self) -> Self {
            wordwise(self, other, u64::wrapping_sub)
        }
        fn min_words(self, other: Self) -> Self {
            wordwise(self, other, u64::min)
        }
        fn add_low_product(self, a: Self, b: Self) -> Self {
            self.add_words(wordwise(a, b, |a, b| a.wrapping_mul(b) & LOW))
        }
        fn add_high_product(self, a: Self, b: Self) -> Self {
            self.add_words(wordwise(a, b, |a, b| {
                ((u128::from(a & LOW) * u128::from(b & LOW)) >> 52) as u64
            }))
        }
    }
}
