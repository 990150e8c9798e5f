//! Compact results. Compacting is the first half of a refresh, and restoring is the second.

use std::collections::BTreeMap;

use blindgate_base::Result;
use blindgate_bootstrap::Bootstrapper;
use blindgate_lattice::Lwe;
use blindgate_switch::{Modulus, Rounded};

use crate::{
    Bit, Report,
    bit::{Encoding, Form},
    cell,
    sum::Rotation,
};

pub(crate) fn compact(engine: &Bootstrapper, bits: &[Bit]) -> Result<Vec<Bit>> {
    let params = &engine.params;
    convert(engine, bits, false, |bits| {
        let scaled = |bit: &&Bit| {
            let mut lwe = bit.lwe().clone();
            lwe.scale(params.message_modulus().get() as i32 / 2);
            lwe
        };
        let round = |(bit, lwe): (&&Bit, Lwe<u32>)| {
            let bits = params.noise().compact_bits(bit.variance_bound());
            let lwe = Rounded::centered(&lwe, Modulus::new(1 << bits)?).lwe().clone();
            Ok(Bit::with_form(params, engine.key_id, lwe, bit.noise(), Form::Compact { bits }))
        };
        bits.iter()
            .zip(engine.run_switches(&bits.iter().map(scaled).collect::<Vec<_>>())?)
            .map(round)
            .collect()
    })
}

pub(crate) fn restore(
    engine: &Bootstrapper,
    bits: &[Bit],
    report: &mut Report,
) -> Result<Vec<Bit>> {
    let params = &engine.params;
    convert(engine, bits, true, |bits| {
        for bit in bits {
            if let Form::Compact { bits } = *bit.form() {
                report.count(params.noise().compact_failure_log2(bit.variance_bound(), bits));
            }
        }
        let rotation = Rotation::refresh(params, Encoding::Bit);
        let rotated = engine.run_rotations(
            &bits.iter().map(|bit| bit.lwe()).collect::<Vec<_>>(),
            &rotation.table,
        )?;
        Ok(rotated
            .into_iter()
            .flat_map(|rotated| cell::outputs(params, &rotation, rotated))
            .collect())
    })
}

/// Checks the key of every bit, and replaces those that are compact, or those that are not. Clones of
/// one bit are converted once.
fn convert(
    engine: &Bootstrapper,
    bits: &[Bit],
    compact: bool,
    conversion: impl FnOnce(&[&Bit]) -> Result<Vec<Bit>>,
) -> Result<Vec<Bit>> {
    let (mut chosen, mut places) = (Vec::new(), BTreeMap::new());
    for bit in bits {
        bit.expect(&engine.params, engine.key_id)?;
        if bit.is_compact() == compact
            && *places.entry(bit.address()).or_insert(chosen.len()) == chosen.len()
        {
            chosen.push(bit);
        }
    }
    let converted = if chosen.is_empty() { Vec::new() } else { conversion(&chosen)? };
    Ok(bits
        .iter()
        .map(|bit| places.get(&bit.address()).map_or(bit, |&place| &converted[place]).clone())
        .collect())
}
