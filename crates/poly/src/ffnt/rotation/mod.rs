//! The step of a blind rotation, fused into few passes over the data.
//!
//! An accumulator is a row of `width` torus polynomials, and a key a matrix of `width · levels` such
//! rows. One step is
//!
//! ```text
//! accumulator += digits((X^power − 1) · accumulator) · key
//! ```
//!
//! Accumulators stay in floating point between steps, and are reduced modulo 1 only as often as their
//! digits need.

mod digit;
mod interleaved;
mod packed;
mod prefetch;
mod step;

use std::sync::Arc;

use bytemuck::cast_slice;

use self::{
    interleaved::Interleaved,
    step::{Reduce, Step},
};
use super::{
    convert::{from_torus, to_torus},
    transform::Transform,
};
use crate::{Aligned, vector::power_of_two};

/// Words after each polynomial. In an accumulator they continue it past X^N, so that one vector can be
/// loaded across the wrap. They also keep polynomials off each other's cache sets.
const PADDING: usize = 8;

/// From this many accumulators on, a step is bound by arithmetic and not by the reading of its key.
const MANY: usize = 5;

/// The fused step for one degree, width and gadget.
#[derive(Clone, Debug)]
pub struct FusedRotation {
    transform: Arc<Transform>,
    sizes: Sizes,
    base_log: u32,
    /// Whether keys are [`packed`].
    packs: bool,
    /// The step that takes the place of the general one, if the polynomials just fill the lanes.
    interleaved: Option<Arc<Interleaved>>,
    /// For the tuned sizes, the steps from one reduction of the accumulators to the next.
    period: usize,
}

/// The accumulators of a batch, and the working memory of their steps.
#[derive(Debug)]
pub struct FusedAccumulators {
    sizes: Sizes,
    is_interleaved: bool,
    words: Aligned<f64>,
    spectra: Aligned<f64>,
    /// Room for a key that many accumulators share. It is unpacked once for all of them.
    unpacked: Aligned<f64>,
    powers: Vec<usize>,
    steps: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Sizes {
    degree: usize,
    width: usize,
    levels: usize,
}

impl Sizes {
    /// The default preset's, for which the loops are compiled with constant bounds.
    const TUNED: Self = Self { degree: 512, width: 4, levels: 1 };

    #[inline(always)]
    fn stride(self) -> usize {
        self.degree + PADDING
    }

    #[inline(always)]
    fn rows(self) -> usize {
        self.width * self.levels
    }

    #[inline(always)]
    fn accumulator_words(self) -> usize {
        self.width * self.stride()
    }

    #[inline(always)]
    fn key_values(self) -> usize {
        self.rows() * self.width * self.degree
    }
}

impl FusedRotation {
    /// There is none for polynomials of under 16 vectors, or digits that do not fit a mantissa.
    pub(super) fn new(
        transform: Arc<Transform>,
        width: usize,
        base_log: u32,
        levels: usize,
    ) -> Option<Self> {
        let (sizes, lanes) =
            (Sizes { degree: transform.degree, width, levels }, transform.kernel.lanes());
        let precision = base_log as i32 * levels as i32;
        // A difference of two coefficients gives its digits while it is below 2^(51 − precision).
        let largest_product =
            (sizes.rows() * sizes.degree) as f64 * power_of_two(base_log as i32 - 2);
        let period = ((power_of_two(49 - precision) / largest_product) as usize).max(1);
        // Narrower vectors compute more slowly than memory delivers, and would only lose by unpacking.
        let packs = sizes == Sizes::TUNED && lanes == 8 && base_log <= packed::MOST_BASE_LOG;
        let fits = sizes.degree >= 32 * lanes && precision <= 48;
        let interleaved =
            (sizes == Sizes::TUNED && lanes == width).then(|| Interleaved::new(base_log).into());
        fits.then_some(Self { transform, sizes, base_log, packs, interleaved, period })
    }

    /// The length of a prepared key.
    pub fn key_words(&self) -> usize {
        let values = self.sizes.key_values();
        if self.packs { packed::words(values) } else { values }
    }

    /// Transforms a key, given row by row. Row `p · levels + l` meets digit `l` of polynomial `p`,
    /// most significant digit first.
    ///
    /// The result is ordered as a step reads it.
    pub fn prepare_key<'a>(&self, polys: impl Iterator<Item = &'a [u64]>, key: &mut [f64]) {
        if let Some(interleaved) = &self.interleaved {
            interleaved.prepare_key(self.transform.kernel, polys, key);
        } else if self.packs {
            let mut values = vec![0.0; self.sizes.key_values()];
            self.transform_key(polys, &mut values);
            packed::pack(&values, key);
        } else {
            self.transform_key(polys, key);
        }
    }

    fn transform_key<'a>(&self, polys: impl Iterator<Item = &'a [u64]>, key: &mut [f64]) {
        let Sizes { degree, width, levels } = self.sizes;
        let (rows, leaf_words) = (self.sizes.rows(), self.leaf_words());
        let mut spectrum = Aligned::zeroed(degree);
        for (index, poly) in polys.enumerate() {
            let (row, column) = (index / width, index % width);
            // A step leaves each digit at its weight, which the key makes up for, as for the 2/N of
            // the inverse transform.
            let weight = self.base_log as usize * (row % levels + 1);
            let scale = power_of_two(weight as i32) * 2.0 / degree as f64;
            self.transform.forward(poly, &mut spectrum, scale, from_torus);
            for (leaf, values) in cast_slice(&spectrum).chunks(leaf_words).enumerate() {
                let place = (leaf * width + column) * rows + row;
                key[place * leaf_words..][..leaf_words].copy_from_slice(values);
            }
        }
    }

    /// `count` accumulators that are all zero.
    pub fn accumulators(&self, count: usize) -> FusedAccumulators {
        let sizes = self.sizes;
        FusedAccumulators {
            sizes,
            is_interleaved: self.interleaved.is_some(),
            words: Aligned::zeroed(count * sizes.accumulator_words()),
            spectra: Aligned::zeroed(sizes.rows() * (sizes.stride() + self.leaf_words())),
            unpacked: Aligned::zeroed(if self.packs && count >= MANY {
                sizes.key_values()
            } else {
                0
            }),
            powers: vec![0; count],
            steps: 0,
        }
    }

    /// Steps each accumulator by its power (below 2N), with the first key in `keys`. The key after
    /// it is fetched into the cache meanwhile.
    pub fn step(
        &self,
        keys: &[f64],
        accumulators: &mut FusedAccumulators,
        powers: impl Iterator<Item = usize>,
    ) {
        accumulators.powers.iter_mut().zip(powers).for_each(|(place, power)| *place = power);
        let (kernel, (key, next_key)) = (self.transform.kernel, keys.split_at(self.key_words()));
        match (self.interleaved.as_deref(), self.sizes, accumulators.powers.len() >= MANY) {
            (Some(rotation), _, true) => {
                kernel.run(interleaved::Step::<true> { rotation, key, next_key, accumulators })
            }
            (Some(rotation), _, false) => {
                kernel.run(interleaved::Step::<false> { rotation, key, next_key, accumulators })
            }
            (None, Sizes::TUNED, true) => {
                kernel.run(Step::<true, true> { rotation: self, key, next_key, accumulators })
            }
            (None, Sizes::TUNED, false) => {
                kernel.run(Step::<true, false> { rotation: self, key, next_key, accumulators })
            }
            _ => kernel.run(Step::<false, false> { rotation: self, key, next_key, accumulators }),
        }
        accumulators.steps += 1;
        if self.sizes == Sizes::TUNED && accumulators.steps.is_multiple_of(self.period) {
            kernel.run(Reduce(&mut accumulators.words));
        }
    }

    fn leaf_words(&self) -> usize {
        8 * self.transform.kernel.lanes()
    }
}

impl FusedAccumulators {
    /// Sets a polynomial. They are counted through all accumulators.
    pub fn load(&mut self, index: usize, coefficients: &[u64]) {
        let place = self.places(index);
        coefficients
            .iter()
            .enumerate()
            .for_each(|(i, &word)| self.words[place(i)] = from_torus(word));
        if !self.is_interleaved {
            continue_past_top(&mut self.words[place(0)..][..self.sizes.stride()]);
        }
    }

    /// Reads a polynomial.
    pub fn store(&self, index: usize, coefficients: &mut [u64]) {
        let place = self.places(index);
        coefficients
            .iter_mut()
            .enumerate()
            .for_each(|(i, word)| *word = to_torus(self.words[place(i)]));
    }

    /// Where each coefficient of a polynomial lies.
    fn places(&self, index: usize) -> impl Fn(usize) -> usize + use<> {
        let Self { sizes, is_interleaved, .. } = *self;
        let (first, poly) = (index / sizes.width * sizes.accumulator_words(), index % sizes.width);
        move |i| {
            first
                + if is_interleaved {
                    interleaved::place(poly, i)
                } else {
                    poly * sizes.stride() + i
                }
        }
    }
}

/// Fills the padding with the coefficients from X^N on.
#[inline(always)]
fn continue_past_top(poly: &mut [f64]) {
    let (coefficients, padding) = poly.split_at_mut(poly.len() - PADDING);
    padding.iter_mut().zip(&coefficients[..PADDING]).for_each(|(copy, value)| *copy = -value);
}
