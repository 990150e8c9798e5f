//! Key switching by table lookup (§3).

use std::fmt;

use blindgate_base::{Result, ensure};
use blindgate_lattice::{Dimension, KeyId, Lwe, LweKey, Random, Sigma, check_key_size};
use rayon::prelude::*;

use super::{digit_count, entry_value, table_entries};

/// The switching key of §3, modulo Q = 2^32: an encryption of v·zᵢ·Bʲ for every digit v but 0.
///
/// No row is ever multiplied, so the noise does not grow with the base B. The size does.
pub struct LookupSwitchKey {
    from: (KeyId, Dimension),
    to: (KeyId, Dimension),
    base: u32,
    /// A table for each coefficient of the first key.
    tables: Vec<Vec<Lwe<u32>>>,
}

impl LookupSwitchKey {
    /// Makes the key from `from` to `to`, for any base from 2 to 256.
    pub fn generate(
        from: &LweKey,
        to: &LweKey,
        base: u32,
        sigma: Sigma,
        random: &mut Random,
    ) -> Result<Self> {
        ensure!(
            (2..=256).contains(&base),
            InvalidArgument,
            "the base is from 2 to 256, not {base}"
        );
        let (seed, entries) = (random.seed(), digit_count(base, 1 << 32) * (base as usize - 1));
        check_key_size(
            4.0 * entries as f64 * from.dimension().get() as f64 * to.dimension().get() as f64,
        )?;
        let table = |(i, &z): (usize, &i8)| {
            let mut random = seed.stream(i);
            let encrypt = |entry| {
                to.encrypt(entry_value(entry, base).wrapping_mul(z as u32), sigma, &mut random)
            };
            (0..entries).map(encrypt).collect()
        };
        let tables =
            from.coefficients().par_iter().enumerate().map(table).collect::<Result<_>>()?;
        Ok(Self {
            from: (from.key_id(), from.dimension()),
            to: (to.key_id(), to.dimension()),
            base,
            tables,
        })
    }

    /// KeySwitch, equation (4): the body, less one row for each digit of the mask.
    pub fn switch(&self, input: &Lwe<u32>) -> Result<Lwe<u32>> {
        input.expect(self.from.0, self.from.1)?;
        let mut output = Lwe::public(self.to.0, self.to.1, input.body());
        for (table, &a) in self.tables.iter().zip(input.mask()) {
            table_entries(a, self.base)
                .try_for_each(|entry| output.add_multiple(-1, &table[entry]))?;
        }
        Ok(output)
    }

    /// The size of the rows.
    pub fn bytes(&self) -> usize {
        self.tables.iter().map(Vec::len).sum::<usize>() * (self.to.1.get() + 1) * size_of::<u32>()
    }
}

impl fmt::Debug for LookupSwitchKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "LookupSwitchKey({} to {}, base {})", self.from.0, self.to.0, self.base)
    }
}
