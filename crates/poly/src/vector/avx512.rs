//! Eight lanes on AVX-512.
//!
//! # Safety
//!
//! `Avx512` is private. Only `Detected::run` hands it out as a `Vector`, and only `run_ifma` as an
//! `Ifma`. So its methods run only after the CPU has been seen to have their instructions, which is all
//! that the intrinsics here require.

#![allow(unsafe_code)]

use std::{arch::x86_64::*, mem::transmute};

use super::{Ifma, IfmaTask, Task, Vector};

/// Proof that the CPU runs this kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Detected(());

impl Detected {
    pub(crate) fn new() -> Option<Self> {
        (is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl"))
        .then_some(Self(()))
    }

    #[inline]
    pub(crate) fn run<T: Task>(self, task: T) -> T::Output {
        #[target_feature(enable = "avx512f,avx512dq,avx512bw,avx512vl")]
        fn enabled<T: Task>(task: T) -> T::Output {
            task.run::<Avx512>()
        }
        // SAFETY: `self` exists, so `new` saw the features.
        unsafe { enabled(task) }
    }

    pub(crate) fn has_ifma(self) -> bool {
        is_x86_feature_detected!("avx512ifma")
    }

    pub(crate) fn run_ifma<T: IfmaTask>(self, task: T) {
        #[target_feature(enable = "avx512f,avx512dq,avx512bw,avx512vl,avx512ifma")]
        fn enabled<T: IfmaTask>(task: T) {
            task.run_ifma::<Avx512>();
        }
        assert!(self.has_ifma());
        // SAFETY: `self` exists, so `new` saw all the features but the last, which was just seen.
        unsafe { enabled(task) }
    }
}

#[derive(Clone, Copy)]
struct Avx512(__m512d);

impl Vector for Avx512 {
    const LANES: usize = 8;
    const FUSED: bool = true;
    type Lanes = [f64; 8];

    lanewise! {
        add(other) = _mm512_add_pd,
        sub(other) = _mm512_sub_pd,
        mul(other) = _mm512_mul_pd,
        mul_add(factor, term) = _mm512_fmadd_pd,
        mul_sub(factor, term) = _mm512_fmsub_pd,
        neg_mul_add(factor, term) = _mm512_fnmadd_pd,
        round() = _mm512_roundscale_pd::<{ _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC }>,
        and(mask) = _mm512_and_pd,
        xor(mask) = _mm512_xor_pd,
        floor() = _mm512_roundscale_pd::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>,
    }

    #[inline(always)]
    fn splat(value: f64) -> Self {
        // SAFETY: see the module's note.
        Self(unsafe { _mm512_set1_pd(value) })
    }

    #[inline(always)]
    fn load(lanes: &[f64; 8]) -> Self {
        // SAFETY: the sizes are equal, and all bits are valid in both. `bytemuck::cast` would go
        // through memory in a build with debug assertions.
        Self(unsafe { transmute::<[f64; 8], __m512d>(*lanes) })
    }

    #[inline(always)]
    fn lanes(self) -> [f64; 8] {
        // SAFETY: as in `load`.
        unsafe { transmute::<__m512d, [f64; 8]>(self.0) }
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        // SAFETY: see the module's note.
        unsafe {
            let [even_ab, odd_ab] = [_mm512_unpacklo_pd(a.0, b.0), _mm512_unpackhi_pd(a.0, b.0)];
            let [even_cd, odd_cd] = [_mm512_unpacklo_pd(c.0, d.0), _mm512_unpackhi_pd(c.0, d.0)];
            // Indices from 8 on pick from the second operand.
            let low_pairs = _mm512_setr_epi64(0, 1, 8, 9, 4, 5, 12, 13);
            let high_pairs = _mm512_setr_epi64(2, 3, 10, 11, 6, 7, 14, 15);
            [
                Self(_mm512_permutex2var_pd(even_ab, low_pairs, even_cd)),
                Self(_mm512_permutex2var_pd(odd_ab, low_pairs, odd_cd)),
                Self(_mm512_permutex2var_pd(even_ab, high_pairs, even_cd)),
                Self(_mm512_permutex2var_pd(odd_ab, high_pairs, odd_cd)),
            ]
        }
    }

    #[inline(always)]
    fn swap_halves(self, other: Self) -> [Self; 2] {
        // SAFETY: see the module's note.
        unsafe {
            let low = _mm512_shuffle_f64x2::<0b01_00_01_00>(self.0, other.0);
            [Self(low), Self(_mm512_shuffle_f64x2::<0b11_10_11_10>(self.0, other.0))]
        }
    }

    #[inline(always)]
    fn unpack(words: &[[f64; 8]; 3]) -> [Self; 4] {
        // SAFETY: see the module's note, and `load`.
        unsafe {
            let [a, b, c] = transmute::<[[f64; 8]; 3], [__m512i; 3]>(*words);
            let high = _mm512_xor_si512(_mm512_slli_epi64::<48>(a), _mm512_slli_epi64::<32>(b));
            [
                Self(_mm512_cvtepi64_pd(a)),
                Self(_mm512_cvtepi64_pd(b)),
                Self(_mm512_cvtepi64_pd(c)),
                Self(_mm512_cvtepi64_pd(_mm512_xor_si512(high, _mm512_slli_epi64::<16>(c)))),
            ]
        }
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        // SAFETY: a prefetch reads nothing and never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
    }
}

/// Defines methods of [`Ifma`] that are one integer intrinsic each.
macro_rules! wordwise {
    ($($method:ident($($operand:ident),*) = $intrinsic:expr,)*) => {$(
        #[inline(always)]
        fn $method(self $(, $operand: Self)*) -> Self {
            // SAFETY: see the module's note.
            Self(unsafe {
                _mm512_castsi512_pd($intrinsic(_mm512_castpd_si512(self.0) $(, _mm512_castpd_si512($operand.0))*))
            })
        }
    )*};
}

impl Ifma for Avx512 {
    wordwise! {
        add_words(other) = _mm512_add_epi64,
        sub_words(other) = _mm512_sub_epi64,
        min_words(other) = _mm512_min_epu64,
        add_low_product(a, b) = _mm512_madd52lo_epu64,
        add_high_product(a, b) = _mm512_madd52hi_epu64,
    }
}
