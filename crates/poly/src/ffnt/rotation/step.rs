//! The passes of one step.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    FusedAccumulators, FusedRotation, Sizes, continue_past_top,
    digit::Digit,
    packed,
    prefetch::{ByLeaf, Prefetch},
};
use crate::{
    ffnt::complex::{Complex, Fourier, Stored},
    tree::{Background, Tree, load_four, store_four},
    vector::{Task, Vector},
};

/// One step of every accumulator. It is compiled apart for the `TUNED` sizes, and there for `MANY`
/// accumulators, which share the reading of a key.
pub(super) struct Step<'a, const TUNED: bool, const MANY: bool> {
    pub rotation: &'a FusedRotation,
    pub key: &'a [f64],
    pub next_key: &'a [f64],
    pub accumulators: &'a mut FusedAccumulators,
}

impl<const TUNED: bool, const MANY: bool> Task for Step<'_, TUNED, MANY> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { rotation, mut key, next_key, accumulators } = self;
        let FusedAccumulators { words, spectra, unpacked, powers, .. } = accumulators;
        let sizes = if TUNED { Sizes::TUNED } else { rotation.sizes };
        let tree = rotation.transform.tree::<V>(sizes.degree);
        let packs = TUNED && V::LANES == 8 && rotation.packs;
        let unit = if packs { packed::unit(key) } else { 1.0 };
        let passes = Passes::<V, TUNED> { tree, sizes, base_log: rotation.base_log, unit };

        let ticks = if MANY { passes.leaves() } else { passes.ticks() };
        let prefetch = &mut Prefetch::new(next_key, key.len(), ticks * powers.len().max(1));
        if MANY && packs {
            packed::unpack::<V>(key, unpacked);
            key = unpacked;
        }
        for (accumulator, &power) in words.chunks_exact_mut(sizes.accumulator_words()).zip(&*powers)
        {
            match (power, MANY, packs) {
                (0, ..) => {}
                (_, true, _) => {
                    passes.run::<false>(accumulator, power, key, spectra, &mut ByLeaf(prefetch))
                }
                (_, false, true) => passes.run::<true>(accumulator, power, key, spectra, prefetch),
                (_, false, false) => {
                    passes.run::<false>(accumulator, power, key, spectra, prefetch)
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Passes<'a, V: Vector, const TUNED: bool> {
    tree: Tree<'a, Fourier<V>>,
    sizes: Sizes,
    base_log: u32,
    /// What a 1 in the key stands for.
    unit: f64,
}

impl<V: Vector, const TUNED: bool> Passes<'_, V, TUNED> {
    const LEAF_WORDS: usize = 8 * V::LANES;
    /// The ticks for each run of digits.
    const DIGIT_TICKS: usize = 3;
    /// Columns that are summed together, to share the loads of the digits. Two fill 16 registers.
    const COLUMNS: usize = if TUNED && V::LANES == 8 { 2 } else { 1 };

    #[inline(always)]
    fn leaves(self) -> usize {
        self.sizes.degree / Self::LEAF_WORDS
    }

    /// How often [`run`](Self::run) ticks.
    #[inline(always)]
    fn ticks(self) -> usize {
        let (rows, width) = (self.sizes.rows(), self.sizes.width);
        let passes = self.leaves().ilog2() as usize / 2;
        let per_leaf = (rows + width) * (passes + 1) + width * rows / Self::COLUMNS;
        2 * rows * Self::DIGIT_TICKS + self.leaves() * per_leaf
    }

    #[inline(always)]
    fn run<const PACKED: bool>(
        self,
        accumulator: &mut [f64],
        power: usize,
        key: &[f64],
        scratch: &mut [f64],
        background: &mut impl Background,
    ) {
        let (degree, stride, rows) = (self.sizes.degree, self.sizes.stride(), self.sizes.rows());
        let (spectra, leaf) = scratch.split_at_mut(rows * stride);
        self.digits_of_difference(accumulator, power, spectra, background);
        for spectrum in spectra.chunks_exact_mut(stride) {
            self.tree.split(cast_slice_mut(&mut spectrum[..degree]), 1, 4, background);
        }
        let leaf = cast_slice_mut(&mut leaf[..rows * Self::LEAF_WORDS]);
        self.multiply_leaves::<PACKED>(key, spectra, leaf, background);
        let polys = accumulator.chunks_exact_mut(stride);
        for (poly, spectrum) in polys.zip(spectra.chunks_exact_mut(stride)) {
            self.join_and_add(cast_slice_mut(&mut spectrum[..degree]), poly, background);
        }
    }

    /// Writes the digits of (X^power − 1) · accumulator, folded.
    #[inline(always)]
    fn digits_of_difference(
        self,
        accumulator: &[f64],
        power: usize,
        spectra: &mut [f64],
        background: &mut impl Background,
    ) {
        let Sizes { degree, levels, .. } = self.sizes;
        let (half, stride) = (degree / 2, self.sizes.stride());
        // Coefficient j of a rotated polynomial is coefficient `start + j` of the sequence that goes
        // poly, −poly, poly, …. One of the two halves meets a change of sign, so there are two runs.
        let start = 2 * degree - power;
        let turn = (half - start % half).next_multiple_of(V::LANES).min(half);
        for (at, len) in [(0, turn), (turn, half - turn)] {
            let sign = |from: usize| if from & degree == 0 { 1.0 } else { -1.0 };
            let (re_sign, im_sign) =
                (V::splat(sign(start + at)), V::splat(sign(start + at + half)));
            for (row, spectrum) in spectra.chunks_exact_mut(stride).enumerate() {
                (0..Self::DIGIT_TICKS).for_each(|_| background.tick::<V>());
                let digit = Digit::<V>::new(self.base_log, levels, row % levels);
                let poly = &accumulator[row / levels * stride..][..stride];
                let vectors =
                    |from: usize| cast_slice::<_, V::Lanes>(&poly[from % degree..][..len]);
                let rotated = vectors(start + at).iter().zip(vectors(start + at + half));
                let still = vectors(at).iter().zip(vectors(at + half));
                let folded: &mut [Stored<V>] = cast_slice_mut(&mut spectrum[2 * at..][..2 * len]);
                for (out, (rotated, still)) in folded.iter_mut().zip(rotated.zip(still)) {
                    out[0] = digit.of(V::load(rotated.0).mul_sub(re_sign, V::load(still.0)));
                    out[1] = digit.of(V::load(rotated.1).mul_sub(im_sign, V::load(still.1)));
                }
            }
        }
    }

    /// Leaf by leaf: finishes the forward transforms, multiplies by the key, and begins the inverse
    /// transforms. The products replace the first `width` spectra.
    #[inline(always)]
    fn multiply_leaves<const PACKED: bool>(
        self,
        key: &[f64],
        spectra: &mut [f64],
        digits: &mut [[Stored<V>; 4]],
        background: &mut impl Background,
    ) {
        let (rows, stride, columns) = (self.sizes.rows(), self.sizes.stride(), Self::COLUMNS);
        let entry = if PACKED { Self::LEAF_WORDS / 4 * 3 } else { Self::LEAF_WORDS };
        let leaf_entries = self.sizes.width * rows * entry;
        for (leaf, key) in
            key[..self.leaves() * leaf_entries].chunks_exact(leaf_entries).enumerate()
        {
            background.leaf::<V>();
            let (node, place) = (self.leaves() + leaf, leaf * Self::LEAF_WORDS);
            for (digits, spectrum) in digits.iter_mut().zip(spectra.chunks_exact(stride)) {
                background.tick::<V>();
                let values =
                    load_four::<Fourier<V>>(&cast_slice(&spectrum[place..][..Self::LEAF_WORDS])[0]);
                store_four::<Fourier<V>>(self.tree.split_leaf(values, node), digits);
            }
            let outputs = spectra.chunks_exact_mut(columns * stride);
            for (key, spectra) in key.chunks_exact(columns * rows * entry).zip(outputs) {
                let (first, second) = key.split_at(rows * entry);
                let mut sums = [Self::products::<PACKED>(&digits[0], &first[..entry], None); 2];
                if columns == 2 {
                    sums[1] = Self::products::<PACKED>(&digits[0], &second[..entry], None);
                }
                background.tick::<V>();
                for (row, digits) in digits.iter().enumerate().skip(1) {
                    background.tick::<V>();
                    sums[0] = Self::products::<PACKED>(
                        digits,
                        &first[row * entry..][..entry],
                        Some(sums[0]),
                    );
                    if columns == 2 {
                        sums[1] = Self::products::<PACKED>(
                            digits,
                            &second[row * entry..][..entry],
                            Some(sums[1]),
                        );
                    }
                }
                self.join_leaf(sums[0], node, &mut spectra[place..], background);
                if columns == 2 {
                    self.join_leaf(sums[1], node, &mut spectra[stride + place..], background);
                }
            }
        }
    }

    /// A leaf of digits times a leaf of the key, added to `sums` if there are any.
    #[inline(always)]
    fn products<const PACKED: bool>(
        digits: &[Stored<V>; 4],
        key: &[f64],
        sums: Option<[Complex<V>; 4]>,
    ) -> [Complex<V>; 4] {
        let d = load_four::<Fourier<V>>(digits);
        let k = if PACKED {
            let words = cast_slice(key);
            let ([a, b, c, d], [e, f, g, h]) = (V::unpack(&words[0]), V::unpack(&words[1]));
            [
                Complex { re: a, im: b },
                Complex { re: c, im: d },
                Complex { re: e, im: f },
                Complex { re: g, im: h },
            ]
        } else {
            load_four::<Fourier<V>>(&cast_slice(key)[0])
        };
        match sums {
            None => [d[0].mul(k[0]), d[1].mul(k[1]), d[2].mul(k[2]), d[3].mul(k[3])],
            Some(s) => [
                d[0].mul_add(k[0], s[0]),
                d[1].mul_add(k[1], s[1]),
                d[2].mul_add(k[2], s[2]),
                d[3].mul_add(k[3], s[3]),
            ],
        }
    }

    #[inline(always)]
    fn join_leaf(
        self,
        values: [Complex<V>; 4],
        node: usize,
        out: &mut [f64],
        background: &mut impl Background,
    ) {
        background.tick::<V>();
        let out = &mut cast_slice_mut(&mut out[..Self::LEAF_WORDS])[0];
        store_four::<Fourier<V>>(self.tree.join_leaf(values, node), out);
    }

    /// Finishes an inverse transform from its leaves, and adds the result to `poly`. Other sizes than
    /// the tuned ones mostly need a reduction at every step, so they get it here.
    #[inline(always)]
    fn join_and_add(
        self,
        spectrum: &mut [Stored<V>],
        poly: &mut [f64],
        background: &mut impl Background,
    ) {
        let vectors: &mut [V::Lanes] = cast_slice_mut(&mut poly[..self.sizes.degree]);
        let ((low, high), unit) = (vectors.split_at_mut(spectrum.len()), V::splat(self.unit));
        self.tree.join_leaves(
            spectrum,
            background,
            #[inline(always)]
            |index, value| {
                for (place, term) in [(&mut low[index], value.re), (&mut high[index], value.im)] {
                    let sum = term.mul_add(unit, V::load(place));
                    *place = if TUNED { sum } else { sum.sub(sum.round()) }.lanes();
                }
            },
        );
        continue_past_top(poly);
    }
}

/// Takes accumulators modulo 1.
pub(super) struct Reduce<'a>(pub &'a mut [f64]);

impl Task for Reduce<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        // Ties round to even, so the padding stays the negative of what it continues.
        for lanes in cast_slice_mut::<_, V::Lanes>(self.0) {
            let value = V::load(lanes);
            *lanes = value.sub(value.round()).lanes();
        }
    }
}
