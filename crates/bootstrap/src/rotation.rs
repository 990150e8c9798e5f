//! The CMUX blind rotation, for binary keys (Chillotti, Gama, Georgieva and Izabachène's TFHE).
//!
//! A counter of value v is a GLWE encryption of X^−v times its table's polynomial. Adding a·s for a key
//! bit s is a CMUX between that ciphertext and its rotation by −a.

use std::{fmt, sync::Arc};

use blindgate_base::{Result, ensure, file::Fields};
use blindgate_lattice::{
    Dimension, Gadget, Glwe, GlweKey, KeyId, Lwe, LweKey, PreparedRgsw, Random, Rank, Rgsw,
    RowLayout, Sigma, check_key_size,
};
use blindgate_poly::{
    Aligned, Backend, Degree, FusedAccumulators, FusedRotation, Multiplier, Poly,
};
use blindgate_switch::Modulus;
use rayon::prelude::*;
use zeroize::Zeroize;

use crate::{Accumulator, Table, accumulator::check_increment};

#[derive(Clone, Copy, Debug)]
struct Layout {
    input_key: (KeyId, Dimension),
    output_key: KeyId,
    rank: Rank,
    degree: Degree,
    gadget: Gadget,
}

/// An RGSW encryption of each bit of an LWE key. [`refresh`](crate::refresh) has an example.
#[derive(Clone)]
pub struct RotationKey {
    layout: Layout,
    bits: Vec<Rgsw>,
}

impl RotationKey {
    /// Encrypts the binary key `input` under `output`, on rayon's current pool.
    pub fn generate(
        input: &LweKey,
        output: &GlweKey,
        gadget: Gadget,
        sigma: Sigma,
        random: &mut Random,
    ) -> Result<Self> {
        let binary = input.coefficients().iter().fold(0, |others, c| others | c & !1) == 0;
        ensure!(
            binary,
            InvalidArgument,
            "a blind rotation needs a binary key, and key {} is not",
            input.key_id()
        );
        let polys = (output.rank().get() + 1).pow(2) * gadget.levels();
        check_key_size(
            8.0 * polys as f64 * output.degree().get() as f64 * input.dimension().get() as f64,
        )?;
        let layout = Layout {
            input_key: (input.key_id(), input.dimension()),
            output_key: output.as_lwe_key().key_id(),
            rank: output.rank(),
            degree: output.degree(),
            gadget,
        };
        let seed = random.seed();
        let encrypt = |(index, &bit): (usize, &i8)| {
            let mut message = Poly::zero(layout.degree);
            message.coefficients_mut()[0] = bit.into();
            let ciphertext =
                Rgsw::encrypt(output, &message, gadget, sigma, &mut seed.stream(index));
            message.coefficients_mut()[0].zeroize();
            ciphertext
        };
        let bits =
            input.coefficients().par_iter().enumerate().map(encrypt).collect::<Result<_>>()?;
        Ok(Self { layout, bits })
    }

    /// Transforms the key for `backend`, on rayon's current pool.
    pub fn prepare(&self, backend: &dyn Backend) -> Result<BlindRotation> {
        self.prepare_on(&self.multiplier(backend)?)
    }

    pub(crate) fn multiplier(&self, backend: &dyn Backend) -> Result<Multiplier> {
        let Layout { rank, degree, gadget, .. } = self.layout;
        Multiplier::new(backend, &gadget.product_shape(rank, degree)?)
    }

    pub(crate) fn prepare_on(&self, multiplier: &Multiplier) -> Result<BlindRotation> {
        let gadget = self.layout.gadget;
        let key = match multiplier.plan().fused_rotation(gadget.base_log(), gadget.levels()) {
            Some(fused) => {
                let mut words = Aligned::for_streaming(self.bits.len() * fused.key_words())?;
                words.par_chunks_mut(fused.key_words()).zip(&self.bits).for_each(|(key, bit)| {
                    let rows: Vec<_> = bit.rows().collect();
                    let polys = rows.iter().flat_map(|row| row.mask().iter().chain([row.body()]));
                    fused.prepare_key(polys.map(Poly::coefficients), key);
                });
                Key::Fused(fused, words)
            }
            None => {
                let bits = self.bits.par_iter().map(|bit| bit.prepare(multiplier));
                Key::Plain(bits.collect::<Result<_>>()?)
            }
        };
        Ok(BlindRotation { layout: self.layout, key: Arc::new(key) })
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        self.bits.iter().for_each(|bit| bit.encode_rows(out));
    }

    pub(crate) fn decode(
        fields: &mut Fields,
        input_key: (KeyId, Dimension),
        rows: RowLayout,
        gadget: Gadget,
    ) -> Result<Self> {
        let layout = Layout {
            input_key,
            output_key: rows.key,
            rank: rows.rank,
            degree: rows.degree,
            gadget,
        };
        let bits = (0..input_key.1.get()).map(|_| Rgsw::decode_rows(fields, rows, gadget));
        Ok(Self { layout, bits: bits.collect::<Result<_>>()? })
    }

    #[cfg(test)]
    pub(crate) fn bits(&self) -> &[Rgsw] {
        &self.bits
    }
}

/// The fast [`Accumulator`]: a [`RotationKey`], ready for use. Its counters are modulo 2N.
pub struct BlindRotation {
    layout: Layout,
    key: Arc<Key>,
}

enum Key {
    Plain(Vec<PreparedRgsw>),
    /// The backend has its own form of the same step.
    Fused(FusedRotation, Aligned<f64>),
}

/// The counters of a [`BlindRotation`].
pub struct RotationState {
    key: Arc<Key>,
    tables: Vec<Table>,
    counters: Counters,
}

/// They go with the [`Key`] of the same name.
enum Counters {
    Plain(Vec<Glwe>),
    Fused(FusedAccumulators),
}

impl BlindRotation {
    fn check(&self, state: &RotationState) -> Result<()> {
        let ours = Arc::ptr_eq(&self.key, &state.key);
        ensure!(ours, InvalidArgument, "the counters belong to another accumulator");
        Ok(())
    }

    fn unload(&self, counters: &FusedAccumulators, counter: usize) -> Result<Glwe> {
        let k = self.layout.rank.get();
        let poly = |index| {
            let mut poly = Poly::zero(self.layout.degree);
            counters.store(counter * (k + 1) + index, poly.coefficients_mut());
            poly
        };
        Glwe::from_parts(self.layout.output_key, (0..k).map(poly).collect(), poly(k))
    }
}

impl Accumulator for BlindRotation {
    type State = RotationState;
    type Test = Table;

    fn modulus(&self) -> Modulus {
        Modulus::new(2 * self.layout.degree.get() as u32).expect("a degree is a small power of two")
    }

    fn input_key(&self) -> (KeyId, Dimension) {
        self.layout.input_key
    }

    fn init(&self, starts: &[(u32, &Table)]) -> Result<RotationState> {
        let Layout { output_key, rank, degree, .. } = self.layout;
        let bodies = starts.iter().map(|&(start, table)| {
            let back = start.wrapping_neg() % self.modulus().get();
            Ok(table.polynomial(degree)?.rotated(back as usize))
        });
        let counters = match &*self.key {
            Key::Plain(_) => {
                let counters = bodies.map(|body: Result<_>| Glwe::public(output_key, rank, body?));
                Counters::Plain(counters.collect::<Result<_>>()?)
            }
            Key::Fused(fused, _) => {
                let (mut counters, k) = (fused.accumulators(starts.len()), rank.get());
                for (counter, body) in bodies.enumerate() {
                    counters.load(counter * (k + 1) + k, body?.coefficients());
                }
                Counters::Fused(counters)
            }
        };
        let tables = starts.iter().map(|&(_, table)| table.clone()).collect();
        Ok(RotationState { key: self.key.clone(), tables, counters })
    }

    fn increment(&self, state: &mut RotationState, index: usize, amounts: &[u32]) -> Result<()> {
        self.check(state)?;
        check_increment(self, state.tables.len(), index, amounts)?;
        let q = self.modulus().get();
        let powers = amounts.iter().map(|&amount| ((q - amount) & (q - 1)) as usize);
        match (&*self.key, &mut state.counters) {
            (Key::Plain(bits), Counters::Plain(counters)) => {
                for (counter, power) in counters.iter_mut().zip(powers) {
                    *counter = bits[index].cmux(&counter.rotated(power), counter)?;
                }
            }
            (Key::Fused(fused, keys), Counters::Fused(counters)) => {
                fused.step(&keys[index * fused.key_words()..], counters, powers);
            }
            _ => unreachable!("this key made the counters"),
        }
        Ok(())
    }

    fn extract(&self, state: RotationState) -> Result<Vec<Vec<Lwe<u32>>>> {
        self.check(&state)?;
        let read = |(index, table): (usize, &Table)| match &state.counters {
            Counters::Plain(counters) => table.read(&counters[index]),
            Counters::Fused(counters) => table.read(&self.unload(counters, index)?),
        };
        state.tables.iter().enumerate().map(read).collect()
    }
}

impl fmt::Debug for RotationState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RotationState({} counters)", self.tables.len())
    }
}

impl fmt::Debug for RotationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RotationKey").field(&self.layout).finish()
    }
}

impl fmt::Debug for BlindRotation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("BlindRotation").field(&self.layout).finish()
    }
}
