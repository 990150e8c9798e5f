//! The few vector operations that every kernel is written in.
//!
//! Code that is generic over [`Vector`] must be `#[inline(always)]`: only then does it land in the
//! function that enables the instruction set.

/// Defines methods of [`Vector`] that are one intrinsic each.
#[cfg(target_arch = "x86_64")]
macro_rules! lanewise {
    ($($method:ident($($operand:ident),*) = $intrinsic:expr,)*) => {$(
        #[inline(always)]
        fn $method(self $(, $operand: Self)*) -> Self {
            // SAFETY: see the note of the module that uses this macro.
            Self(unsafe { $intrinsic(self.0 $(, $operand.0)*) })
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
#[cfg(target_arch = "x86_64")]
pub(crate) mod avx512;
pub(crate) mod portable;

use bytemuck::Pod;

/// Work that can run on any vector type.
pub(crate) trait Task {
    type Output;
    fn run<V: Vector>(self) -> Self::Output;
}

/// 1, 4 or 8 lanes of `f64`.
pub(crate) trait Vector: Copy {
    const LANES: usize;
    /// Whether `mul_add` and its kin round only once.
    const FUSED: bool;
    /// `[f64; LANES]`: the vector in memory, with no demand on alignment.
    type Lanes: Pod + AsRef<[f64]> + AsMut<[f64]>;

    fn splat(value: f64) -> Self;
    fn load(lanes: &Self::Lanes) -> Self;
    fn lanes(self) -> Self::Lanes;

    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn mul(self, other: Self) -> Self;
    /// `self · factor + term`
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// `self · factor − term`
    fn mul_sub(self, factor: Self, term: Self) -> Self;
    /// `term − self · factor`
    fn neg_mul_add(self, factor: Self, term: Self) -> Self;
    /// The nearest integer, for magnitudes below 2^51.
    fn round(self) -> Self;
    /// Bitwise AND.
    fn and(self, mask: Self) -> Self;
    /// Bitwise XOR.
    fn xor(self, mask: Self) -> Self;
    /// The greatest integer not above, for magnitudes below 2^51.
    fn floor(self) -> Self;

    /// Transposes the 4 × 4 matrix in each group of four lanes.
    fn transpose(rows: [Self; 4]) -> [Self; 4];
    /// The two low halves joined, and the two high halves.
    fn swap_halves(self, other: Self) -> [Self; 2];

    /// Reads lanes a, b and c as signed 64-bit integers, and gives those and a≪48 ⊕ b≪32 ⊕ c≪16.
    #[inline(always)]
    fn unpack(words: &[Self::Lanes; 3]) -> [Self; 4] {
        let mut values = [words[0]; 4];
        for lane in 0..Self::LANES {
            let [a, b, c] = words.map(|words| words.as_ref()[lane].to_bits() as i64);
            for (values, word) in values.iter_mut().zip([a, b, c, a << 48 ^ b << 32 ^ c << 16]) {
                values.as_mut()[lane] = word as f64;
            }
        }
        values.map(|lanes| Self::load(&lanes))
    }

    /// Asks for a cache line. The address need not be valid.
    fn prefetch(address: *const u8);
}

/// The same lanes as `u64`, with the 52-bit products of AVX-512 IFMA. Sums wrap.
#[cfg(any(target_arch = "x86_64", test))]
pub(crate) trait Ifma: Vector {
    fn add_words(self, other: Self) -> Self;
    fn sub_words(self, other: Self) -> Self;
    fn min_words(self, other: Self) -> Self;
    /// `self` plus the low 52 bits of the product of the low 52 bits of `a` and `b`.
    fn add_low_product(self, a: Self, b: Self) -> Self;
    /// `self` plus the high 52 bits of that product.
    fn add_high_product(self, a: Self, b: Self) -> Self;
}

/// Work that can run on any vector type with IFMA.
pub(crate) trait IfmaTask {
    #[cfg(any(target_arch = "x86_64", test))]
    fn run_ifma<V: Ifma>(self);
}

/// 2^`exponent`, exactly.
#[inline(always)]
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// An integer below 2^52 as a float. AVX2 has no instruction for it.
#[inline(always)]
pub(crate) fn small_to_float(integer: u64) -> f64 {
    f64::from_bits(power_of_two(52).to_bits() | integer) - power_of_two(52)
}

/// The integer nearest to a float from 0 to 2^52 − 1.
#[inline(always)]
pub(crate) fn float_to_small(value: f64) -> u64 {
    (value + power_of_two(52)).to_bits() ^ power_of_two(52).to_bits()
}

/// Adding this pushes the fraction of a number below 2^51 out of the mantissa, rounding it to
/// nearest, and leaves the integer in the low bits.
pub(crate) const ROUNDER: f64 = (3u64 << 51) as f64;
