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

    /// Transposes the 4 × 4 matrix in each group of four lanes.
    fn transpose(rows: [Self; 4]) -> [Self; 4];
    /// The two low halves joined, and the two high halves.
    fn swap_halves(self, other: Self) -> [Self; 2];

    /// Asks for a cache line. The address need not be valid.
    fn prefetch(address: *const u8);
}

/// Adding this pushes the fraction of a number below 2^51 out of the mantissa, rounding it to
/// nearest, and leaves the integer in the low bits.
pub(crate) const ROUNDER: f64 = (3u64 << 51) as f64;
