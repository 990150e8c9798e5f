//! The XOR of any number of bits, in as few rotations as the noise allows.

use std::{collections::BTreeMap, mem};

use blindgate_base::Result;
use blindgate_bootstrap::{Params, noise::NoiseSum};

use crate::{
    Bit,
    cell::Cell,
    sum::{Rotation, SumFunction},
};

/// The bits that are still to be XORed.
#[derive(Debug)]
pub(crate) struct Parity {
    pub bits: Vec<Bit>,
    /// Its table has two slots, so it serves for any number of inputs.
    pair: Rotation,
    limit: f64,
}

impl Parity {
    pub(crate) fn new(params: &Params, bits: Vec<Bit>) -> Result<Self> {
        let pair = SumFunction::from_rows(&[1, 1], 1, &[0, 1, 0]).rotation(params)?;
        Ok(Self { limit: params.noise().rotation_limit(bits.len()), bits, pair })
    }

    /// Moves bits into cells, whose outputs are then to be put back. With no cell, at most one bit is
    /// left, and it is the result.
    pub(crate) fn next_cells(&mut self, params: &Params) -> Vec<Cell> {
        let (weight, table) = (self.pair.weights[0], &self.pair.table);
        let mut full = Vec::new();
        let (mut group, mut noise) = (Vec::new(), NoiseSum::default());
        for bit in without_pairs(mem::take(&mut self.bits)) {
            noise.add(weight, bit.noise());
            if group.len() >= 2 && params.noise().failure_log2(table, &noise) > self.limit {
                full.push(mem::take(&mut group));
                noise = NoiseSum::from_iter([(weight, bit.noise())]);
            }
            group.push(bit);
        }
        // A group with room left waits for the outputs of the others.
        if full.is_empty() && group.len() >= 2 {
            full.push(group);
        } else {
            self.bits = group;
        }
        let cell = |bits: Vec<Bit>| {
            Cell::new(
                Rotation { weights: vec![weight; bits.len()], ..self.pair.clone() },
                self.limit,
                bits,
            )
        };
        full.into_iter().map(cell).collect()
    }
}

/// Two copies of a bit cancel, and their noise would not.
pub(crate) fn without_pairs(bits: Vec<Bit>) -> impl Iterator<Item = Bit> {
    let mut places = BTreeMap::new();
    let mut kept: Vec<Option<Bit>> = Vec::new();
    for bit in bits {
        let key = (bit.noise().tag, bit.lwe().body());
        let is_copy =
            |other: &mut Bit| other.is_copy_of(&bit) && other.encoding() == bit.encoding();
        if places.get(&key).and_then(|&place: &usize| kept[place].take_if(is_copy)).is_none() {
            places.insert(key, kept.len());
            kept.push(Some(bit));
        }
    }
    kept.into_iter().flatten()
}
