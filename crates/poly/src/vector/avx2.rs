//! Four lanes on AVX2 with FMA.
//!
//! # Safety
//!
//! `Avx2` is private, and only `Detected::run` names it. So its methods run only after the CPU has
//! been seen to have these instructions, which is all that the intrinsics here require.

#![allow(unsafe_code)]

use std::{arch::x86_64::*, mem::transmute};

use super::{Task, Vector};

/// Proof that the CPU runs this kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Detected(());

impl Detected {
    pub(crate) fn new() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
    }

    #[inline]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        #[target_feature(enable = "avx2,fma")]
        fn enabled<T: Task>(task: T) -> T::Output {
            task.run::<Avx2>()
        }
        // SAFETY: `self` exists, so `new` saw the features.
        unsafe { enabled(task) }
    }
}

#[derive(Clone, Copy)]
struct Avx2(__m256d);

impl Vector for Avx2 {
    const LANES: usize = 4;
    const FUSED: bool = true;
    type Lanes = [f64; 4];

    lanewise! {
        add(other) = _mm256_add_pd,
        sub(other) = _mm256_sub_pd,
        mul(other) = _mm256_mul_pd,
        mul_add(factor, term) = _mm256_fmadd_pd,
        mul_sub(factor, term) = _mm256_fmsub_pd,
        neg_mul_add(factor, term) = _mm256_fnmadd_pd,
        round() = _mm256_round_pd::<{ _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC }>,
        and(mask) = _mm256_and_pd,
        xor(mask) = _mm256_xor_pd,
        floor() = _mm256_floor_pd,
    }

    #[inline(always)]
    fn splat(value: f64) -> Self {
        // SAFETY: see the module's note.
        Self(unsafe { _mm256_set1_pd(value) })
    }

    #[inline(always)]
    fn load(lanes: &[f64; 4]) -> Self {
        // SAFETY: the sizes are equal, and all bits are valid in both. `bytemuck::cast` would go
        // through memory in a build with debug assertions.
        Self(unsafe { transmute::<[f64; 4], __m256d>(*lanes) })
    }

    #[inline(always)]
    fn lanes(self) -> [f64; 4] {
        // SAFETY: as in `load`.
        unsafe { transmute::<__m256d, [f64; 4]>(self.0) }
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        // SAFETY: see the module's note.
        unsafe {
            let [even_ab, odd_ab] = [_mm256_unpacklo_pd(a.0, b.0), _mm256_unpackhi_pd(a.0, b.0)];
            let [even_cd, odd_cd] = [_mm256_unpacklo_pd(c.0, d.0), _mm256_unpackhi_pd(c.0, d.0)];
            let [first, third] = Self(even_ab).swap_halves(Self(even_cd));
            let [second, fourth] = Self(odd_ab).swap_halves(Self(odd_cd));
            [first, second, third, fourth]
        }
    }

    #[inline(always)]
    fn swap_halves(self, other: Self) -> [Self; 2] {
        // SAFETY: see the module's note.
        unsafe {
            let low = _mm256_permute2f128_pd::<0x20>(self.0, other.0);
            [Self(low), Self(_mm256_permute2f128_pd::<0x31>(self.0, other.0))]
        }
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        // SAFETY: a prefetch reads nothing and never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}
