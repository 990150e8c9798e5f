//! The homomorphic accumulator from Ring-GSW (§5).
//!
//! A message m modulo q sits in the exponent of Y = X^(2N/q), so multiplying ciphertexts adds messages.
//! Words modulo Q = 2^32 fill the top half of a torus word.

use std::fmt;

use blindgate_base::Result;
use blindgate_lattice::{Dimension, Glwe, GlweKey, KeyId, Lwe, LweKey, Random, Rank, Torus};
use blindgate_poly::{Ffnt, Multiplier, Poly, Shape, TorusSpectrum};
use blindgate_switch::Modulus;
use rayon::prelude::*;
use zeroize::Zeroizing;

use super::{EIGHTH, Params, digit_count, entry_value, table_entries};
use crate::{Accumulator, accumulator::check_increment};

/// Near Q/2t, and odd so that it has an inverse.
const U: u32 = EIGHTH + 1;
/// (1 + Q/8)(1 − Q/8) = 1 modulo Q.
const U_INVERSE: u32 = 1u32.wrapping_sub(EIGHTH);

/// The paper's [`Accumulator`], with its refreshing key: Ring-GSW encryptions of c·sᵢ·B_rʲ for every
/// digit c but 0. Its one test is the counter's top bit, which it gives under z with t = 4.
pub struct RingGsw {
    params: Params,
    input_key: KeyId,
    output_key: KeyId,
    multiplier: Multiplier,
    /// A table for each coefficient of s.
    tables: Vec<Vec<Ciphertext>>,
}

/// A matrix of 2·d_g rows, as its two columns of spectra (§5.3).
type Ciphertext = [Vec<TorusSpectrum>; 2];

/// The counters of a [`RingGsw`]. Each is the second row of the paper's matrix ACC, the only one that
/// msbExtract reads: a Ring-LWE encryption of u·Yᵛ.
#[derive(Debug)]
pub struct RingGswState(Vec<Glwe>);

impl RingGsw {
    pub(super) fn generate(
        params: &Params,
        s: &LweKey,
        z: &GlweKey,
        random: &mut Random,
    ) -> Result<Self> {
        let levels = 32usize.div_ceil(params.gadget_log as usize);
        let shape = Shape::new(params.degree, 1 << (params.gadget_log - 1), 2 * levels)?;
        let multiplier = Multiplier::new(&Ffnt::new()?, &shape)?;
        let (input_key, output_key) = (s.key_id(), z.as_lwe_key().key_id());
        let mut this =
            Self { params: *params, input_key, output_key, multiplier, tables: Vec::new() };

        let (seed, base) = (random.seed(), params.refresh_base);
        let entries = digit_count(base, params.q.get().into()) * (base as usize - 1);
        let table = |(i, &s): (usize, &i8)| {
            let mut random = seed.stream(i);
            let encrypt = |entry| {
                this.encrypt(z, entry_value(entry, base).wrapping_mul(s as u32), &mut random)
            };
            (0..entries).map(encrypt).collect()
        };
        this.tables = s.coefficients().par_iter().enumerate().map(table).collect::<Result<_>>()?;
        Ok(this)
    }

    /// E_z(m) = [a, a·z + e] + u·Yᵐ·G
    fn encrypt(&self, z: &GlweKey, message: u32, random: &mut Random) -> Result<Ciphertext> {
        let degree = self.params.degree;
        let mut columns = [Vec::new(), Vec::new()];
        let mut words = Zeroizing::new(vec![0u32; degree.get()]);
        for weight in (0..32).step_by(self.params.gadget_log as usize) {
            for column in 0..2 {
                random.fill(&mut words);
                let a = [Poly::from_fn(degree, |j| words[j].widen())];
                words.fill(0);
                random.add_noise(self.params.ring_sigma, &mut words)?;
                let mut b = Poly::from_fn(degree, |j| words[j].widen());
                z.add_dot(&a, &mut b);

                let [a] = a;
                let mut row = [a, b];
                self.add_monomial(&mut row[column], U << weight, message);
                for (column, poly) in columns.iter_mut().zip(&row) {
                    column.push(self.multiplier.torus_spectrum(poly)?);
                }
            }
        }
        Ok(columns)
    }

    /// Adds `factor`·Y^`exponent`. The exponent may be secret, so every coefficient is touched.
    fn add_monomial(&self, poly: &mut Poly<u64>, factor: u32, exponent: u32) {
        let degree = self.params.degree.get();
        let power = (exponent & (self.params.q.get() - 1)) as usize * self.y_power();
        for (j, word) in poly.coefficients_mut().iter_mut().enumerate() {
            let sign = u64::from(j == power).wrapping_sub(u64::from(j + degree == power));
            *word = word.add_product(sign, factor.widen());
        }
    }

    /// Y is this power of X.
    fn y_power(&self) -> usize {
        2 * self.params.degree.get() / self.params.q.get() as usize
    }

    /// Incr: the base-B_g digits of u⁻¹·ACC, times the ciphertext.
    fn multiply(&self, counter: &Glwe, ciphertext: &Ciphertext) -> Result<Glwe> {
        let bits = self.params.gadget_log;
        let unscaled = |poly: &Poly<u64>| -> Vec<i64> {
            poly.coefficients()
                .iter()
                .map(|word| (word.rounded::<u32>().wrapping_mul(U_INVERSE) as i32).into())
                .collect()
        };
        let mut rests = [unscaled(&counter.mask()[0]), unscaled(counter.body())];
        let mut digits = Vec::new();
        for row in 0..ciphertext[0].len() {
            let rest = &mut rests[row % 2];
            let lowest = Poly::from_fn(self.params.degree, |j| {
                let digit = rest[j] << (64 - bits) >> (64 - bits);
                rest[j] = (rest[j] - digit) >> bits;
                digit as i32
            });
            digits.push(self.multiplier.small_spectrum(&lowest)?);
        }
        let [a, b] = ciphertext.each_ref().map(|column| self.multiplier.dot(&digits, column));
        Glwe::from_parts(counter.key_id(), vec![a?], b?)
    }

    /// The size of the refreshing key as words modulo Q. Its spectra, in memory, take twice that.
    pub fn bytes(&self) -> usize {
        let polys: usize = self.tables.iter().flatten().flatten().map(Vec::len).sum();
        polys * self.params.degree.get() * size_of::<u32>()
    }
}

impl Accumulator for RingGsw {
    type State = RingGswState;
    type Test = ();

    fn modulus(&self) -> Modulus {
        self.params.q
    }

    fn input_key(&self) -> (KeyId, Dimension) {
        (self.input_key, self.params.n)
    }

    fn init(&self, starts: &[(u32, &())]) -> Result<RingGswState> {
        let counter = |&(start, _): &(u32, _)| {
            let mut body = Poly::zero(self.params.degree);
            self.add_monomial(&mut body, U, start);
            Glwe::public(self.output_key, Rank::new(1)?, body)
        };
        starts.iter().map(counter).collect::<Result<_>>().map(RingGswState)
    }

    fn increment(&self, state: &mut RingGswState, index: usize, amounts: &[u32]) -> Result<()> {
        check_increment(self, state.0.len(), index, amounts)?;
        for (counter, &amount) in state.0.iter_mut().zip(amounts) {
            self.output_key.expect(counter.key_id())?;
            for entry in table_entries(amount, self.params.refresh_base) {
                *counter = self.multiply(counter, &self.tables[index][entry])?;
            }
        }
        Ok(())
    }

    /// Lines 1 and 2 of Algorithm 2. The test vector −(1 + Y + … + Y^(q/2 − 1)) makes u·Yᵛ into −u or
    /// u, and adding u gives 2u times the top bit of v.
    fn extract(&self, state: RingGswState) -> Result<Vec<Vec<Lwe<u32>>>> {
        let test = |counter: &Glwe| {
            let mut sum = Lwe::public(self.output_key, counter.dimension(), U);
            for power in (0..self.params.degree.get()).step_by(self.y_power()) {
                sum.add_multiple(-1, &counter.extract(power).rounded())?;
            }
            Ok(vec![sum])
        };
        state.0.iter().map(test).collect()
    }
}

impl fmt::Debug for RingGsw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RingGsw({} to {})", self.input_key, self.output_key)
    }
}
