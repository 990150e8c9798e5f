//! Exact products of matrices of small integers, in floating point.
//!
//! Going to residues and back are both such products, and a vector unit does them several times faster
//! than multi-word arithmetic would.

use std::array::from_fn;

use bytemuck::{cast_slice, cast_slice_mut};

use crate::{
    Aligned,
    vector::{Task, Vector, float_to_small},
};

/// Coefficients converted together. The other matrix has a row of this many for each digit.
pub(super) const TILE: usize = 16;
/// Output rows that are summed in registers together, each over two vectors.
const ROWS_AT_ONCE: usize = 6;

/// A constant matrix, stored in groups of rows as the product reads it.
#[derive(Debug)]
pub(super) struct Matrix {
    pub rows: usize,
    pub columns: usize,
    groups: Vec<[f64; ROWS_AT_ONCE]>,
}

impl Matrix {
    /// The rows are padded with zeros to a whole number of groups.
    pub(super) fn new(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> u64) -> Self {
        let entry = |row, column| if row < rows { entry(row, column) as f64 } else { 0.0 };
        let firsts = (0..rows).step_by(ROWS_AT_ONCE);
        let groups = firsts.flat_map(|first| {
            (0..columns).map(move |column| from_fn(|i| entry(first + i, column)))
        });
        Self { rows: rows.next_multiple_of(ROWS_AT_ONCE), columns, groups: groups.collect() }
    }
}

/// `output = matrix · input`. No sum may reach 2^53.
pub(super) struct Product<'a> {
    pub matrix: &'a Matrix,
    pub input: &'a [[f64; TILE]],
    pub output: &'a mut [[f64; TILE]],
}

impl Task for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let groups = self.matrix.groups.chunks_exact(self.matrix.columns);
        for (group, output) in groups.zip(self.output.as_chunks_mut::<ROWS_AT_ONCE>().0) {
            for pair in 0..TILE / (2 * V::LANES) {
                let mut sums = [[V::splat(0.0); 2]; ROWS_AT_ONCE];
                for (entries, input) in group.iter().zip(self.input) {
                    let [a, b] = &cast_slice::<_, [V::Lanes; 2]>(input)[pair];
                    let (a, b) = (V::load(a), V::load(b));
                    for row in 0..ROWS_AT_ONCE {
                        let entry = V::splat(entries[row]);
                        sums[row] =
                            [entry.mul_add(a, sums[row][0]), entry.mul_add(b, sums[row][1])];
                    }
                }
                for row in 0..ROWS_AT_ONCE {
                    cast_slice_mut(&mut output[row])[pair] =
                        [sums[row][0].lanes(), sums[row][1].lanes()];
                }
            }
        }
    }
}

/// Rows of [`TILE`] numbers, on cache lines.
pub(super) struct Tiles(Aligned<f64>);

impl Tiles {
    pub(super) fn new(rows: usize) -> Self {
        Self(Aligned::zeroed(rows * TILE))
    }

    #[inline(always)]
    pub(super) fn rows(&mut self) -> &mut [[f64; TILE]] {
        self.0.as_chunks_mut().0
    }
}

/// A whole tile, or the few words of a very short polynomial and then zeros.
#[inline(always)]
pub(super) fn read_tile(words: &[u64]) -> [u64; TILE] {
    words.try_into().unwrap_or_else(|_| from_fn(|lane| words.get(lane).copied().unwrap_or(0)))
}

#[inline(always)]
pub(super) fn write_integers(row: &[f64; TILE], words: &mut [u64]) {
    match <&mut [u64; TILE]>::try_from(&mut *words) {
        Ok(words) => *words = row.map(float_to_small),
        Err(_) => {
            words.iter_mut().zip(row).for_each(|(word, &value)| *word = float_to_small(value))
        }
    }
}
