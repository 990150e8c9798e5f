//! The step for the tuned sizes on four lanes, with one of the accumulator's four polynomials in each.
//!
//! All lanes then do the same, so the transforms need no shuffle, and a rotation moves whole vectors.

use std::marker::PhantomData;

use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    FusedAccumulators, Sizes,
    digit::Digit,
    prefetch::{ByLeaf, Prefetch},
};
use crate::{
    Aligned, Kernel,
    ffnt::{
        complex::{Complex, Fourier, Stored},
        convert::from_torus,
        twiddles,
    },
    tree::{Background, Butterflies, Roots, Tree, load_four, store_four},
    vector::{Task, Vector, power_of_two},
};

const WIDTH: usize = Sizes::TUNED.width;
const DEGREE: usize = Sizes::TUNED.degree;
/// The complex values in a quarter of a spectrum, and so the butterflies in a pass.
const QUARTER: usize = DEGREE / 8;
/// Keeps the quarters off each other's cache sets.
const QUARTER_STRIDE: usize = QUARTER + 1;
/// The passes that tick at each butterfly: all but the one that meets the key.
const TICKING_PASSES: usize = 7;

/// The coefficients j, j + N/8, j + 2N/8, … of an accumulator, which meet in one butterfly.
type Eight<V> = [<V as Vector>::Lanes; 8];
/// For each row, four neighbouring values of the key, with a column in each lane.
type KeyLeaf<V> = [[Stored<V>; 4]; WIDTH];

/// Where a coefficient of a polynomial lies in its accumulator.
pub(super) fn place(poly: usize, coefficient: usize) -> usize {
    (coefficient % QUARTER * 8 + coefficient / QUARTER) * WIDTH + poly
}

#[derive(Debug)]
pub(super) struct Interleaved {
    roots: Roots,
    base_log: u32,
}

impl Interleaved {
    pub(super) fn new(base_log: u32) -> Self {
        Self { roots: Roots::new(DEGREE / 2, 1, |node, i| twiddles::root(node, i + 1)), base_log }
    }

    /// Transforms a key, given row by row, into [`KeyLeaf`]s.
    pub(super) fn prepare_key<'a>(
        &self,
        kernel: Kernel,
        polys: impl Iterator<Item = &'a [u64]>,
        key: &mut [f64],
    ) {
        // This makes up for the digits' weight, and for the 2/N of the inverse transform.
        let scale = power_of_two(self.base_log as i32) * 2.0 / DEGREE as f64;
        let mut spectrum = Aligned::zeroed(WIDTH * DEGREE);
        for (index, poly) in polys.enumerate() {
            let (row, column, (low, high)) =
                (index / WIDTH, index % WIDTH, poly.split_at(DEGREE / 2));
            let folded: &mut [[[f64; WIDTH]; 2]] = cast_slice_mut(&mut spectrum);
            for ([re, im], (&low, &high)) in folded.iter_mut().zip(low.iter().zip(high)) {
                (re[column], im[column]) = (scale * from_torus(low), scale * from_torus(high));
            }
            if column == WIDTH - 1 {
                kernel.run(Forward(self, &mut spectrum));
                let leaves: &mut [[[f64; 8 * WIDTH]; WIDTH]] = cast_slice_mut(key);
                leaves
                    .iter_mut()
                    .zip(cast_slice(&spectrum))
                    .for_each(|(leaf, values)| leaf[row] = *values);
            }
        }
    }

    #[inline(always)]
    fn passes<V: Vector>(&self) -> Passes<'_, V> {
        let butterflies = Fourier(PhantomData);
        Passes {
            butterflies,
            tree: self.roots.tree_in_each_lane(butterflies, DEGREE),
            base_log: self.base_log,
        }
    }
}

/// The whole transform of a row of the key.
struct Forward<'a>(&'a Interleaved, &'a mut [f64]);

impl Task for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        assert!(V::LANES == WIDTH);
        self.0.passes::<V>().tree.split(cast_slice_mut(self.1), 1, 1, &mut ());
    }
}

/// One step of every accumulator. It is compiled apart for `MANY`, which share the reading of a key.
pub(super) struct Step<'a, const MANY: bool> {
    pub rotation: &'a Interleaved,
    pub key: &'a [f64],
    pub next_key: &'a [f64],
    pub accumulators: &'a mut FusedAccumulators,
}

impl<const MANY: bool> Task for Step<'_, MANY> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        assert!(V::LANES == WIDTH);
        let (passes, FusedAccumulators { words, spectra, powers, .. }) =
            (self.rotation.passes::<V>(), self.accumulators);
        let ticks = if MANY { QUARTER } else { QUARTER * TICKING_PASSES };
        let prefetch =
            &mut Prefetch::new(self.next_key, self.key.len(), ticks * powers.len().max(1));
        let (key, spectrum) =
            (&cast_slice(self.key)[..QUARTER], &mut cast_slice_mut(spectra)[..4 * QUARTER_STRIDE]);
        for (words, &power) in
            words.chunks_exact_mut(Sizes::TUNED.accumulator_words()).zip(&*powers)
        {
            let accumulator = cast_slice_mut(&mut words[..WIDTH * DEGREE]);
            match (power, MANY) {
                (0, _) => {}
                (_, true) => passes.run(accumulator, power, key, spectrum, &mut ByLeaf(prefetch)),
                (_, false) => passes.run(accumulator, power, key, spectrum, prefetch),
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Passes<'a, V: Vector> {
    butterflies: Fourier<V>,
    tree: Tree<'a, Fourier<V>>,
    base_log: u32,
}

impl<V: Vector> Passes<'_, V> {
    /// Each quarter of the spectrum goes down to the key and back while it is in the nearest cache.
    #[inline(always)]
    fn run(
        self,
        accumulator: &mut [Eight<V>],
        power: usize,
        key: &[KeyLeaf<V>],
        spectrum: &mut [Stored<V>],
        background: &mut impl Background,
    ) {
        self.split_digits(accumulator, power, spectrum, background);
        let quarters = spectrum.chunks_exact_mut(QUARTER_STRIDE).zip(key.chunks_exact(QUARTER / 4));
        for (node, (quarter, key)) in (4..).zip(quarters) {
            let quarter = &mut quarter[..QUARTER];
            self.tree.split(quarter, node, 1, background);
            let leaves = quarter.as_chunks_mut().0.iter_mut().zip(key);
            for (leaf, (values, key)) in (node * QUARTER / 4..).zip(leaves) {
                background.leaf::<V>();
                let products =
                    self.butterflies.join4(Self::products(values, key), self.tree.roots(leaf));
                store_four::<Fourier<V>>(products, values);
            }
            self.tree.join(quarter, node, 4, background);
        }
        self.join_and_add(spectrum, accumulator, background);
    }

    /// Takes the digits of (X^power − 1) · accumulator through the first pass.
    #[inline(always)]
    fn split_digits(
        self,
        accumulator: &[Eight<V>],
        power: usize,
        spectrum: &mut [Stored<V>],
        background: &mut impl Background,
    ) {
        let (digit, roots) = (Digit::<V>::new(self.base_log, 1, 0), self.tree.roots(1));
        // Coefficient j of a rotated polynomial is coefficient `start + j` of the sequence that goes
        // poly, −poly, poly, …. That passes from one eighth to the next, so there are two runs.
        let start = 2 * DEGREE - power;
        let turn = QUARTER - start % QUARTER;
        for (at, len) in [(0, turn), (turn, QUARTER - turn)] {
            let mut sources = [(0, V::splat(1.0)); 8];
            for (eighth, source) in ((start + at) / QUARTER..).zip(&mut sources) {
                *source = (eighth % 8, V::splat(if eighth & 8 == 0 { 1.0 } else { -1.0 }));
            }
            for (j, rotated) in (at..QUARTER).zip(&accumulator[(start + at) % QUARTER..][..len]) {
                background.tick::<V>();
                let mut digits = accumulator[j];
                for (still, &(eighth, sign)) in digits.iter_mut().zip(&sources) {
                    *still = digit.of(V::load(&rotated[eighth % 8]).mul_sub(sign, V::load(still)));
                }
                let [a, b, c, d, e, f, g, h] = digits;
                let folded = load_four::<Fourier<V>>(&[[a, e], [b, f], [c, g], [d, h]]);
                for (quarter, value) in self.butterflies.split4(folded, roots).iter().enumerate() {
                    spectrum[quarter * QUARTER_STRIDE + j] = value.stored();
                }
            }
        }
    }

    /// Lane `row` of each digit meets that row of the key.
    #[inline(always)]
    fn products(digits: &[Stored<V>; 4], key: &KeyLeaf<V>) -> [Complex<V>; 4] {
        let mut sums = load_four::<Fourier<V>>(digits);
        for (row, key) in key.iter().enumerate() {
            for ((sum, [re, im]), key) in sums.iter_mut().zip(digits).zip(key) {
                let (digit, key) = (
                    Fourier::<V>::splat(&[re.as_ref()[row], im.as_ref()[row]]),
                    Complex::load(key),
                );
                *sum = if row == 0 { digit.mul(key) } else { digit.mul_add(key, *sum) };
            }
        }
        sums
    }

    /// The last pass of the inverse transform, added to the accumulator.
    #[inline(always)]
    fn join_and_add(
        self,
        spectrum: &[Stored<V>],
        accumulator: &mut [Eight<V>],
        background: &mut impl Background,
    ) {
        let roots = self.tree.roots(1);
        for (j, sums) in accumulator[..QUARTER].iter_mut().enumerate() {
            background.tick::<V>();
            let quarter = |number: usize| spectrum[number * QUARTER_STRIDE + j];
            let values = load_four::<Fourier<V>>(&[quarter(0), quarter(1), quarter(2), quarter(3)]);
            let [a, b, c, d] = self.butterflies.join4(values, roots);
            for (sum, term) in
                sums.iter_mut().zip(&[a.re, b.re, c.re, d.re, a.im, b.im, c.im, d.im])
            {
                *sum = term.add(V::load(sum)).lanes();
            }
        }
    }
}
