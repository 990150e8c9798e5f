//! The step of a blind rotation, fused into few passes over the data.
//!
//! An accumulator is a row of `width` torus polynomials, and a key a matrix of `width · levels` such
//! rows. One step is
//!
//! ```text
//! accumulator += digits((X^power − 1) · accumulator) · key
//! ```
//!
//! Accumulators stay in floating point between steps, as numbers from −1/2 to 1/2. That is finer than
//! the transform's own error, and spares two conversions a step.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    complex::{Complex, Fourier, Stored},
    convert::{from_torus, to_torus},
    transform::Transform,
};
use crate::{
    Aligned,
    tree::{Background, Butterflies, Tree, load_four, quarters, store_four},
    vector::{Task, Vector, power_of_two},
};

/// Words after each polynomial. In an accumulator they continue it past X^N, so that one vector can be
/// loaded across the wrap. They also keep polynomials off each other's cache sets.
const PADDING: usize = 8;

/// The fused step for one degree, width and gadget.
#[derive(Clone, Debug)]
pub struct FusedRotation {
    transform: Arc<Transform>,
    sizes: Sizes,
    base_log: u32,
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
}

impl FusedRotation {
    /// There is none for polynomials of under 16 vectors, or digits that do not fit a mantissa.
    pub(super) fn new(
        transform: Arc<Transform>,
        width: usize,
        base_log: u32,
        levels: usize,
    ) -> Option<Self> {
        let sizes = Sizes { degree: transform.degree, width, levels };
        let fits =
            sizes.degree >= 32 * transform.kernel.lanes() && base_log as usize * levels <= 48;
        fits.then_some(Self { transform, sizes, base_log })
    }

    /// The length of a prepared key.
    pub fn key_words(&self) -> usize {
        self.sizes.rows() * self.sizes.width * self.sizes.degree
    }

    /// The length of an accumulator.
    pub fn accumulator_words(&self) -> usize {
        self.sizes.width * self.sizes.stride()
    }

    /// The length of the working memory of [`step`](Self::step).
    pub fn scratch_words(&self) -> usize {
        self.sizes.rows() * (self.sizes.stride() + self.leaf_words())
    }

    /// Transforms a key, given row by row. Row `p · levels + l` meets digit `l` of polynomial `p`,
    /// most significant digit first.
    ///
    /// The result is ordered as a step reads it: by leaf, then column, then row.
    pub fn prepare_key<'a>(&self, polys: impl Iterator<Item = &'a [u64]>, key: &mut [f64]) {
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

    /// Sets polynomial `index` of an accumulator.
    pub fn load(&self, coefficients: &[u64], accumulator: &mut [f64], index: usize) {
        let poly = &mut accumulator[index * self.sizes.stride()..][..self.sizes.stride()];
        poly.iter_mut().zip(coefficients).for_each(|(value, &word)| *value = from_torus(word));
        continue_past_top(poly);
    }

    /// Reads polynomial `index` of an accumulator.
    pub fn store(&self, accumulator: &[f64], index: usize, coefficients: &mut [u64]) {
        let poly = &accumulator[index * self.sizes.stride()..][..self.sizes.degree];
        coefficients.iter_mut().zip(poly).for_each(|(word, &value)| *word = to_torus(value));
    }

    /// Steps each accumulator by its power (below 2N), with the first key in `keys`. The key after
    /// it is fetched into the cache meanwhile.
    pub fn step(
        &self,
        keys: &[f64],
        accumulators: &mut [f64],
        powers: impl Iterator<Item = usize>,
        scratch: &mut [f64],
    ) {
        let powers = &powers.collect::<Vec<_>>();
        self.transform.kernel.run(Step { rotation: self, keys, accumulators, powers, scratch });
    }

    fn leaf_words(&self) -> usize {
        8 * self.transform.kernel.lanes()
    }
}

struct Step<'a> {
    rotation: &'a FusedRotation,
    keys: &'a [f64],
    accumulators: &'a mut [f64],
    powers: &'a [usize],
    scratch: &'a mut [f64],
}

impl Task for Step<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        match self.rotation.sizes {
            Sizes::TUNED => self.run_sized::<V>(Sizes::TUNED),
            sizes => self.run_sized::<V>(sizes),
        }
    }
}

impl Step<'_> {
    #[inline(always)]
    fn run_sized<V: Vector>(self, sizes: Sizes) {
        let Sizes { degree, width, levels } = sizes;
        let (stride, rows) = (sizes.stride(), sizes.rows());
        let tree = self.rotation.transform.tree::<V>(degree);
        let (key, next_key) = self.keys.split_at(rows * width * degree);
        let (spectra, leaf) = self.scratch.split_at_mut(rows * stride);
        let leaf = &mut cast_slice_mut(leaf)[..rows];
        let mut prefetch = Prefetch::new::<V>(next_key, sizes, self.powers.len());

        let accumulators = self.accumulators.chunks_exact_mut(width * stride);
        for (accumulator, &power) in accumulators.zip(self.powers) {
            if power == 0 {
                continue;
            }
            for (row, spectrum) in spectra.chunks_exact_mut(stride).enumerate() {
                let spectrum = cast_slice_mut(&mut spectrum[..degree]);
                let poly = &accumulator[row / levels * stride..][..stride];
                let digit = Digit::<V>::new(self.rotation.base_log, levels, row % levels);
                digits_of_difference(poly, power, digit, spectrum);
                tree.split(spectrum, 1, 4, &mut prefetch);
            }
            multiply_leaves(tree, sizes, cast_slice(key), spectra, leaf, &mut prefetch);
            let polys = accumulator.chunks_exact_mut(stride);
            for (poly, spectrum) in polys.zip(spectra.chunks_exact_mut(stride)) {
                join_and_add(tree, cast_slice_mut(&mut spectrum[..degree]), poly, &mut prefetch);
            }
        }
    }
}

/// Picks one balanced digit out of a number's mantissa, and leaves it at its weight.
#[derive(Clone, Copy)]
struct Digit<V> {
    /// Rounds to the last digit, fixes the exponent, and raises every digit by half the base.
    raise: V,
    /// Keeps the exponent and this digit.
    mask: V,
    /// Takes off the leading one and the half base.
    lower: V,
}

impl<V: Vector> Digit<V> {
    #[inline(always)]
    fn new(base_log: u32, levels: usize, level: usize) -> Self {
        let (base_log, levels, level) = (base_log as i32, levels as i32, level as i32);
        let leading_one = power_of_two(52 - base_log * levels);
        let half_base = |level: i32| power_of_two(-base_log * level - 1);
        let digit_bits = ((1 << base_log) - 1) << (base_log * (levels - 1 - level));
        Self {
            raise: V::splat(1.5 * leading_one + (0..levels).map(half_base).sum::<f64>()),
            mask: V::splat(f64::from_bits(0xfff << 52 | digit_bits)),
            lower: V::splat(leading_one + half_base(level)),
        }
    }

    #[inline(always)]
    fn of(self, value: V) -> V::Lanes {
        value.add(self.raise).and(self.mask).sub(self.lower).lanes()
    }
}

/// Writes one digit of (X^power − 1) · poly, folded.
#[inline(always)]
fn digits_of_difference<V: Vector>(
    poly: &[f64],
    power: usize,
    digit: Digit<V>,
    folded: &mut [Stored<V>],
) {
    let half = folded.len() * V::LANES;
    let degree = 2 * half;
    // Coefficient j of the rotated polynomial is coefficient `start + j` of the sequence that goes
    // poly, −poly, poly, …. One of the two halves meets a change of sign, so there are two runs.
    let start = 2 * degree - power;
    let first_run = (half - start % half).div_ceil(V::LANES);
    for run in [0..first_run, first_run..folded.len()] {
        if run.is_empty() {
            continue;
        }
        let (at, len) = (run.start * V::LANES, run.len() * V::LANES);
        let vectors = |from: usize| cast_slice::<_, V::Lanes>(&poly[from % degree..][..len]);
        let sign = |from: usize| if from & degree == 0 { 1.0 } else { -1.0 };
        let (re_sign, im_sign) = (V::splat(sign(start + at)), V::splat(sign(start + at + half)));
        let rotated = vectors(start + at).iter().zip(vectors(start + at + half));
        let still = vectors(at).iter().zip(vectors(at + half));
        for (out, (rotated, still)) in folded[run].iter_mut().zip(rotated.zip(still)) {
            out[0] = digit.of(V::load(rotated.0).mul_sub(re_sign, V::load(still.0)));
            out[1] = digit.of(V::load(rotated.1).mul_sub(im_sign, V::load(still.1)));
        }
    }
}

/// Leaf by leaf: finishes the forward transforms, multiplies by the key, and begins the inverse
/// transforms. The products replace the first `width` spectra.
#[inline(always)]
fn multiply_leaves<V: Vector>(
    tree: Tree<Fourier<V>>,
    sizes: Sizes,
    key: &[[Stored<V>; 4]],
    spectra: &mut [f64],
    digits: &mut [[Stored<V>; 4]],
    prefetch: &mut Prefetch,
) {
    let (rows, leaf_words) = (sizes.rows(), 8 * V::LANES);
    let leaves = sizes.degree / leaf_words;
    for (leaf, key) in key.chunks_exact(sizes.width * rows).enumerate() {
        let place = leaf * leaf_words..(leaf + 1) * leaf_words;
        for (digits, spectrum) in digits.iter_mut().zip(spectra.chunks_exact(sizes.stride())) {
            prefetch.tick::<V>();
            let values = load_four::<Fourier<V>>(&cast_slice(&spectrum[place.clone()])[0]);
            store_four::<Fourier<V>>(tree.split_leaf(values, leaves + leaf), digits);
        }
        for (column, spectrum) in
            key.chunks_exact(rows).zip(spectra.chunks_exact_mut(sizes.stride()))
        {
            let (d, k) = (load_four::<Fourier<V>>(&digits[0]), load_four::<Fourier<V>>(&column[0]));
            let mut sum = [d[0].mul(k[0]), d[1].mul(k[1]), d[2].mul(k[2]), d[3].mul(k[3])];
            for (digits, key) in digits.iter().zip(column).skip(1) {
                prefetch.tick::<V>();
                for i in 0..4 {
                    sum[i] = Complex::load(&digits[i]).mul_add(Complex::load(&key[i]), sum[i]);
                }
            }
            let product = &mut cast_slice_mut(&mut spectrum[place.clone()])[0];
            store_four::<Fourier<V>>(tree.join_leaf(sum, leaves + leaf), product);
        }
    }
}

/// Finishes an inverse transform from its leaves, and adds the result to `poly` modulo 1.
#[inline(always)]
fn join_and_add<V: Vector>(
    tree: Tree<Fourier<V>>,
    spectrum: &mut [Stored<V>],
    poly: &mut [f64],
    prefetch: &mut Prefetch,
) {
    let len = spectrum.len() / 4;
    for (node, quarter) in (4..).zip(spectrum.chunks_exact_mut(len)) {
        tree.join(quarter, node, 4, prefetch);
    }
    let vectors: &mut [V::Lanes] = cast_slice_mut(&mut poly[..8 * len * V::LANES]);
    let (low, high) = vectors.split_at_mut(4 * len);
    let (low, high, [a, b, c, d]) = (quarters(low), quarters(high), quarters(spectrum));
    let roots = tree.roots(1);
    for j in 0..len {
        prefetch.tick::<V>();
        let (a, b) = (Complex::load(&a[j]), Complex::load(&b[j]));
        let values =
            tree.butterflies.join4([a, b, Complex::load(&c[j]), Complex::load(&d[j])], roots);
        for quarter in 0..4 {
            add_modulo_one(&mut low[quarter][j], values[quarter].re);
            add_modulo_one(&mut high[quarter][j], values[quarter].im);
        }
    }
    continue_past_top(poly);
}

#[inline(always)]
fn add_modulo_one<V: Vector>(place: &mut V::Lanes, term: V) {
    let sum = V::load(place).add(term);
    *place = sum.sub(sum.round()).lanes();
}

/// Fills the padding with the coefficients from X^N on.
#[inline(always)]
fn continue_past_top(poly: &mut [f64]) {
    let (coefficients, padding) = poly.split_at_mut(poly.len() - PADDING);
    padding.iter_mut().zip(&coefficients[..PADDING]).for_each(|(copy, value)| *copy = -value);
}

/// Spreads the fetching of the next key evenly over a step, so that memory never idles.
struct Prefetch {
    address: *const u8,
    stride: usize,
}

impl Prefetch {
    #[inline(always)]
    fn new<V: Vector>(next_key: &[f64], sizes: Sizes, accumulators: usize) -> Self {
        let (rows, leaves) = (sizes.rows(), sizes.degree / (8 * V::LANES));
        let passes = leaves.ilog2() as usize / 2;
        let ticks = leaves * ((rows + sizes.width) * passes + rows + sizes.width * (rows - 1));
        let key_bytes = rows * sizes.width * sizes.degree * size_of::<f64>();
        let stride = key_bytes.div_ceil(ticks * accumulators.max(1));
        Self { address: next_key.as_ptr().cast(), stride }
    }
}

impl Background for Prefetch {
    #[inline(always)]
    fn tick<V: Vector>(&mut self) {
        for line in 0..V::LANES / 2 {
            V::prefetch(self.address.wrapping_add(64 * line));
        }
        self.address = self.address.wrapping_add(self.stride);
    }
}
