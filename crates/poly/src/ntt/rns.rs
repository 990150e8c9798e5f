//! Products modulo any q, by a residue number system (Doröz's dissertation, §5.2.1).
//!
//! The product is computed as integers, modulo enough primes pᵢ that their product M holds it. By the
//! Chinese remainder theorem it is Σ yᵢ·M/pᵢ − k·M, where yᵢ is its residue times (M/pᵢ)⁻¹, and k is
//! Σ yᵢ/pᵢ rounded. With M/pᵢ and −M reduced modulo q beforehand, one Barrett reduction finishes it.

use blindgate_base::Result;

use super::{
    arithmetic::VECTOR_PRIME_BITS,
    barrett::{Barrett, window},
    matrix::{Matrix, Product, TILE, Tiles, read_tile, write_integers},
    primes::{inverse, ntt_primes, power, product},
    transform::{Constant, Step, Transform},
};
use crate::{
    Aligned, Degree, Kernel,
    vector::{float_to_small, small_to_float},
};

/// Coefficients whose residues are reduced together, while their halves are in the cache.
const RUN: usize = 256;
/// Residues enter the matrices in two halves of this many bits.
const HALF: u32 = VECTOR_PRIME_BITS / 2;
const LOW_HALF: u64 = (1 << HALF) - 1;

/// Primes that hold a product.
#[derive(Debug)]
pub(super) struct Basis {
    pub transforms: Vec<Transform>,
    /// The scale for each prime that makes the inverse transform give yᵢ.
    pub scales: Vec<Constant>,
}

impl Basis {
    /// For results of magnitude up to 2^`bits`. M is four times that, so that k is never in doubt.
    pub(super) fn new(degree: Degree, bits: f64, kernel: Kernel) -> Result<Self> {
        let (mut basis, mut held) = (Self { transforms: Vec::new(), scales: Vec::new() }, 0.0);
        for prime in ntt_primes(degree, VECTOR_PRIME_BITS)? {
            basis.transforms.push(Transform::new(degree, prime, kernel)?);
            held += libm::log2(prime as f64);
            if held >= bits + 2.0 {
                break;
            }
        }
        let scale = |(index, transform): (usize, &Transform)| {
            let p = transform.prime;
            transform
                .scale(inverse(basis.other_primes(Some(index)).fold(1, |x, y| product(x, y, p)), p))
        };
        basis.scales = basis.transforms.iter().enumerate().map(scale).collect();
        Ok(basis)
    }

    pub(super) fn other_primes(&self, skip: Option<usize>) -> impl Iterator<Item = u64> {
        let others =
            self.transforms.iter().enumerate().filter(move |(index, _)| Some(*index) != skip);
        others.map(|(_, transform)| transform.prime)
    }
}

/// The tables for products modulo one q.
#[derive(Debug)]
pub(super) struct Rns {
    degree: usize,
    kernel: Kernel,
    basis: Basis,
    /// Coefficients enter and leave the matrices in digits of this many bits.
    digit_bits: u32,
    /// From a coefficient's digits to two halves of each residue, not yet reduced.
    to_residues: Matrix,
    /// The weights of those halves.
    halves: Vec<[Constant; 2]>,
    /// From the halves of each yᵢ, and k, to the digits of the sum, not yet carried.
    to_digits: Matrix,
}

impl Rns {
    pub(super) fn new(degree: Degree, q: &Barrett, kernel: Kernel) -> Result<Self> {
        let basis = Basis::new(degree, f64::from(2 * q.bits + degree.get().ilog2()), kernel)?;
        let primes: Vec<_> = basis.other_primes(None).collect();
        // Either matrix sums products of a half and a digit, and every sum must stay below 2^52.
        let terms = |bits: u32| u64::from(q.bits.div_ceil(bits)).max(2 * primes.len() as u64 + 1);
        let digit_bits =
            (1..=52 - HALF).rev().find(|&bits| terms(bits) <= 1 << (52 - HALF - bits)).unwrap_or(1);
        let digits = q.bits.div_ceil(digit_bits) as usize;

        let to_residues = Matrix::new(2 * primes.len(), digits, |row, digit| {
            power(2, digit as u64 * u64::from(digit_bits), primes[row / 2])
                >> (HALF * (row % 2) as u32)
                & LOW_HALF
        });
        let modulo_q = |skip, weight| {
            let mut x = vec![0; q.words.len() + 1];
            x[0] = 1;
            basis.other_primes(skip).chain([weight]).for_each(|factor| q.multiply(&mut x, factor));
            x
        };
        let mut weights: Vec<_> =
            (0..2 * primes.len()).map(|i| modulo_q(Some(i / 2), [1, 1 << HALF][i % 2])).collect();
        weights.push(modulo_q(None, 1));
        q.negate(&mut weights[2 * primes.len()]);
        let to_digits = Matrix::new(digits, weights.len(), |digit, column| {
            window(&weights[column], digit as i32 * digit_bits as i32) & ((1 << digit_bits) - 1)
        });
        let halves = basis
            .transforms
            .iter()
            .map(|t| [1, 1 << HALF].map(|weight| t.constant(weight)))
            .collect();
        Ok(Self { degree: degree.get(), kernel, basis, digit_bits, to_residues, halves, to_digits })
    }

    /// Each slice holds the words of one coefficient after another.
    pub(super) fn multiply(
        &self,
        q: &Barrett,
        a: &[u64],
        b: &[u64],
        product: &mut [u64],
        scratch: &mut Vec<Aligned<u64>>,
    ) {
        let primes = self.basis.transforms.len();
        scratch.resize_with(2 * primes, || Aligned::zeroed(self.degree));
        let (left, right) = scratch.split_at_mut(primes);
        self.residues(a, left);
        self.residues(b, right);
        for (index, (left, right)) in left.iter_mut().zip(right).enumerate() {
            let transform = &self.basis.transforms[index];
            transform.run(right, &[Step::Forward]);
            transform.run(
                left,
                &[Step::Forward, Step::Multiply(right, self.basis.scales[index]), Step::Inverse],
            );
        }
        self.reconstruct(q, left, product);
    }

    fn residues(&self, coefficients: &[u64], residues: &mut [Aligned<u64>]) {
        let (width, bits, matrix) =
            (coefficients.len() / self.degree, self.digit_bits as usize, &self.to_residues);
        let (mut words, mut digits) = (vec![[0; TILE]; width + 1], Tiles::new(matrix.columns));
        let (mut sums, mut highs) =
            (Tiles::new(matrix.rows), Aligned::zeroed(residues.len() * RUN));
        for (run, coefficients) in coefficients.chunks(RUN * width).enumerate() {
            let run = run * RUN..run * RUN + coefficients.len() / width;
            for (tile, coefficients) in coefficients.chunks(TILE * width).enumerate() {
                let (at, len) = (tile * TILE, coefficients.len() / width);
                for (lane, coefficient) in coefficients.chunks_exact(width).enumerate().take(TILE) {
                    words.iter_mut().zip(coefficient).for_each(|(row, &word)| row[lane] = word);
                }
                self.kernel.vectorize(
                    #[inline(always)]
                    || {
                        for (index, digits) in digits.rows().iter_mut().enumerate() {
                            let (word, shift) = (index * bits / 64, index * bits % 64);
                            for (digit, (low, high)) in
                                digits.iter_mut().zip(words[word].iter().zip(&words[word + 1]))
                            {
                                *digit = small_to_float(
                                    (low >> shift | high << 1 << (63 - shift)) & ((1 << bits) - 1),
                                );
                            }
                        }
                    },
                );
                self.kernel.run(Product { matrix, input: digits.rows(), output: sums.rows() });
                self.kernel.vectorize(
                    #[inline(always)]
                    || {
                        let places = residues.iter_mut().zip(highs.chunks_exact_mut(RUN));
                        for ((lows, highs), [low, high]) in places.zip(sums.rows().as_chunks().0) {
                            write_integers(low, &mut lows[run.start + at..][..len]);
                            write_integers(high, &mut highs[at..][..len]);
                        }
                    },
                );
            }
            for (index, (lows, high)) in
                residues.iter_mut().zip(highs.chunks_exact(RUN)).enumerate()
            {
                let combine = Step::Combine { high, factors: self.halves[index] };
                self.basis.transforms[index].run(&mut lows[run.clone()], &[combine]);
            }
        }
    }

    fn reconstruct(&self, q: &Barrett, residues: &[Aligned<u64>], coefficients: &mut [u64]) {
        let (width, bits, matrix) = (q.words.len(), self.digit_bits as usize, &self.to_digits);
        let (mut halves, mut sums) = (Tiles::new(matrix.columns), Tiles::new(matrix.rows));
        let (mut words, mut sum) = (vec![[0; TILE]; width + 2], vec![0; width + 1]);
        let reciprocals: Vec<_> = self.basis.other_primes(None).map(|p| 1.0 / p as f64).collect();
        for (tile, coefficients) in coefficients.chunks_mut(TILE * width).enumerate() {
            let len = coefficients.len() / width;
            self.kernel.vectorize(
                #[inline(always)]
                || {
                    let (pairs, laps) = halves.rows().as_chunks_mut();
                    let mut total = [0.0; TILE];
                    for (([low, high], residues), reciprocal) in
                        pairs.iter_mut().zip(residues).zip(&reciprocals)
                    {
                        let y = read_tile(&residues[tile * TILE..][..len]);
                        for lane in 0..TILE {
                            low[lane] = small_to_float(y[lane] & LOW_HALF);
                            high[lane] = small_to_float(y[lane] >> HALF);
                            total[lane] += small_to_float(y[lane]) * reciprocal;
                        }
                    }
                    laps[0]
                        .iter_mut()
                        .zip(total)
                        .for_each(|(k, total)| *k = small_to_float(float_to_small(total)));
                },
            );
            self.kernel.run(Product { matrix, input: halves.rows(), output: sums.rows() });
            self.kernel.vectorize(
                #[inline(always)]
                || carry(sums.rows(), bits, &mut words),
            );
            for (lane, coefficient) in coefficients.chunks_exact_mut(width).enumerate().take(TILE) {
                sum.iter_mut().zip(&words).for_each(|(word, row)| *word = row[lane]);
                q.reduce(&mut sum);
                coefficient.iter_mut().zip(&sum).for_each(|(word, &reduced)| *word = reduced);
            }
        }
    }
}

/// Adds up digits of up to 52 bits that lie `bits` apart, into all but the last of `words`.
#[inline(always)]
fn carry(digits: &[[f64; TILE]], bits: usize, words: &mut [[u64; TILE]]) {
    words.fill([0; TILE]);
    let mut carries = [0; TILE];
    for index in 0..(64 * (words.len() - 1)).div_ceil(bits) {
        let (word, shift) = (index * bits / 64, index * bits % 64);
        let (digits, [low, high, ..]) =
            (digits.get(index).unwrap_or(&[0.0; TILE]), &mut words[word..])
        else {
            break;
        };
        for lane in 0..TILE {
            let sum = carries[lane] + float_to_small(digits[lane]);
            let digit = sum & ((1 << bits) - 1);
            carries[lane] = sum >> bits;
            low[lane] |= digit << shift;
            high[lane] |= digit >> 1 >> (63 - shift);
        }
    }
}
