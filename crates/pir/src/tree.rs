//! The tree of CMUXes that picks one row's page out of every row's.

use blindgate_base::{KeyId, Result};
use blindgate_lattice::{Glwe, PreparedRgsw};
use blindgate_poly::{Multiplier, Poly};

use crate::scheme::{PAGE, SCHEME};

/// Subtrees with less work than this many pages and indices are not worth sharing out.
const LEAST_SHARED: usize = 32;

/// One page of one row, without its padding.
pub(crate) struct Leaf {
    pub row: usize,
    pub bytes: Box<[u8]>,
}

pub(crate) struct Tree<'a> {
    pub key: KeyId,
    pub multiplier: &'a Multiplier,
    /// For each index, the bits of its row's number, lowest first.
    pub selectors: &'a [Vec<PreparedRgsw>],
}

impl Tree<'_> {
    /// For each index, the leaf that the lowest `levels` bits pick. Leaves are in the order of their rows,
    /// and agree in the higher bits. A row that has none counts as zeros.
    ///
    /// Padding is never computed on, so the work follows the size of the data, however uneven it is.
    pub(crate) fn select(&self, leaves: &[Leaf], levels: usize) -> Result<Vec<Glwe>> {
        if leaves.is_empty() {
            let zeros = Glwe::public(self.key, SCHEME.rank, Poly::zero(SCHEME.degree))?;
            return Ok(vec![zeros; self.selectors.len()]);
        }
        let level = levels - 1;
        let (low, high) =
            leaves.split_at(leaves.partition_point(|leaf| leaf.row >> level & 1 == 0));
        if level == 0 {
            let [if_one, if_zero] =
                [high, low].map(|side| side.first().map_or(&[][..], |leaf| &leaf.bytes));
            return self.select_public(if_one, if_zero);
        }
        let (low, high) = if leaves.len() * self.selectors.len() < LEAST_SHARED {
            (self.select(low, level), self.select(high, level))
        } else {
            rayon::join(|| self.select(low, level), || self.select(high, level))
        };
        let choices = self.selectors.iter().zip(high?).zip(low?);
        choices.map(|((bits, if_one), if_zero)| bits[level].cmux(&if_one, &if_zero)).collect()
    }

    /// Half of all CMUXes choose between two public pages. Their difference has no mask, is its own digit,
    /// and is transformed once for all indices.
    fn select_public(&self, if_one: &[u8], if_zero: &[u8]) -> Result<Vec<Glwe>> {
        let [if_one, if_zero] = [if_one, if_zero].map(|bytes| {
            let mut page = [0; PAGE];
            page[..bytes.len()].copy_from_slice(bytes);
            page
        });
        let shift = SCHEME.gadget.base_log() - 8;
        let digits = if_one
            .iter()
            .zip(if_zero)
            .map(|(one, zero)| i32::from(one.wrapping_sub(zero) as i8) << shift);
        let digits = [self.multiplier.small_spectrum(&Poly::new(digits.collect())?)?];
        let if_zero = Poly::new(if_zero.iter().map(|&byte| u64::from(byte) << 56).collect())?;
        let if_zero = Glwe::public(self.key, SCHEME.rank, if_zero)?;
        let choose = |bits: &Vec<PreparedRgsw>| {
            let mut chosen = bits[0].public_product(&digits)?;
            chosen.add_multiple(1, &if_zero).map(|()| chosen)
        };
        self.selectors.iter().map(choose).collect()
    }
}
