//! Bits in files: a list of runs, each in the smallest form that its bits allow.

use std::sync::Arc;

use blindgate_base::{
    Error, ErrorKind, KeyId, ReadOptions, Result, ensure,
    file::{Codec, Contents, Fields, Kind, put_counts},
    serde_as_file, stored,
};
use blindgate_bootstrap::{Params, noise::Noise};
use blindgate_lattice::{Lwe, MaskSeed, put_words, words};

use crate::{Bit, bit::Form, public_key::PackedMask};

const FULL: u8 = 0;
const SEEDED: u8 = 1;
const PACKED: u8 = 2;
const COMPACT: u8 = 3;

/// What a bit takes in memory besides its mask, rounded up.
const OVERHEAD: u64 = 256;

fn form_code(bit: &Bit) -> u8 {
    match bit.form() {
        Form::Plain if bit.lwe().mask_seed().is_some() => SEEDED,
        Form::Plain => FULL,
        Form::Packed { .. } => PACKED,
        Form::Compact { .. } => COMPACT,
    }
}

fn continues_run(last: &Bit, next: &Bit) -> bool {
    match ((last.form(), last.lwe().mask_seed()), (next.form(), next.lwe().mask_seed())) {
        ((_, Some(a)), (_, Some(b))) => {
            a.seed.bytes() == b.seed.bytes() && a.stream.checked_add(1) == Some(b.stream)
        }
        ((Form::Packed { mask: a, index: i }, _), (Form::Packed { mask: b, index: j }, _)) => {
            Arc::ptr_eq(a, b) && i + 1 == *j
        }
        _ => form_code(last) == form_code(next),
    }
}

pub(crate) fn encode(bits: &[&Bit], out: &mut Vec<u8>) {
    for run in bits.chunk_by(|last, next| continues_run(last, next)) {
        out.push(form_code(run[0]));
        put_counts(out, &[run.len()]);
        if let Some(seed) = run[0].lwe().mask_seed() {
            seed.encode(out);
        } else if let Form::Packed { mask, index } = run[0].form() {
            put_counts(out, &[*index]);
            put_words(out, &mask.words());
        }
        for bit in run {
            let (lwe, noise) = (bit.lwe(), bit.noise());
            if let Form::Compact { bits } = *bit.form() {
                out.extend(noise.variance.to_le_bytes());
                out.push(bits as u8);
                pack(lwe.mask().iter().copied().chain([lwe.body()]), bits, out);
                continue;
            }
            if form_code(bit) == FULL {
                out.extend(noise.variance.to_le_bytes().into_iter().chain(noise.tag.to_le_bytes()));
                put_words(out, lwe.mask());
            }
            put_words(out, &[lwe.body()]);
        }
    }
}

/// Reads `count` bits, once their expanded size is known to be within the limit.
pub(crate) fn decode(
    fields: &mut Fields,
    params: &Params,
    key: KeyId,
    count: u64,
    options: &ReadOptions,
) -> Result<Vec<Bit>> {
    let (large, small) = (params.dimension().get() as u64, params.small_key(key).1.get() as u64);
    let bit_size = 4 * large.max(small) + OVERHEAD;
    options.check_size(count, bit_size)?;
    let (mut bits, mut size) = (Vec::new(), count * bit_size);
    while (bits.len() as u64) < count {
        let (form, len) = (fields.u8()?, fields.count()?);
        ensure!(
            (1..=count - bits.len() as u64).contains(&(len as u64)),
            InvalidArgument,
            "a run has {len} bits"
        );
        match form {
            SEEDED => seeded_run(fields, params, key, len, &mut bits)?,
            PACKED => {
                size = size.saturating_add(8 * (large + params.degree().get() as u64));
                options.check_size(1, size)?;
                packed_run(fields, params, key, len, &mut bits)?;
            }
            FULL | COMPACT => {
                let one = if form == FULL { full_bit } else { compact_bit };
                (0..len).try_for_each(|_| one(fields, params, key).map(|bit| bits.push(bit)))?;
            }
            _ => {
                return Err(Error::new(
                    ErrorKind::InvalidArgument,
                    format!("there is no form {form} of bits"),
                ));
            }
        }
    }
    Ok(bits)
}

fn seeded_run(
    fields: &mut Fields,
    params: &Params,
    key: KeyId,
    len: usize,
    bits: &mut Vec<Bit>,
) -> Result<()> {
    let MaskSeed { seed, stream: first } = MaskSeed::decode(fields)?;
    ensure!(
        first.checked_add(len as u32 - 1).is_some(),
        InvalidArgument,
        "a run passes the last stream of its seed"
    );
    for (body, stream) in words(fields, len)?.into_iter().zip(first..=u32::MAX) {
        bits.push(Bit::fresh(
            params,
            Lwe::seeded(key, params.dimension(), MaskSeed { seed: seed.clone(), stream }, body),
        ));
    }
    Ok(())
}

fn packed_run(
    fields: &mut Fields,
    params: &Params,
    key: KeyId,
    len: usize,
    bits: &mut Vec<Bit>,
) -> Result<()> {
    let first = fields.count()?;
    ensure!(
        first.saturating_add(len) <= params.degree().get(),
        InvalidArgument,
        "a run passes the end of its polynomial"
    );
    let mask = PackedMask::new(params, key, words(fields, params.dimension().get())?)?;
    bits.extend(
        words(fields, len)?
            .into_iter()
            .zip(first..)
            .map(|(body, index)| mask.bit(params, index, body)),
    );
    Ok(())
}

fn full_bit(fields: &mut Fields, params: &Params, key: KeyId) -> Result<Bit> {
    let noise = Noise { variance: fields.f64()?, tag: fields.u64()? };
    let lwe = Lwe::from_parts(key, words(fields, params.dimension().get())?, fields.u32()?)?;
    check_variance(params, noise.variance, &lwe)?;
    Ok(Bit::new(params, lwe, noise))
}

fn compact_bit(fields: &mut Fields, params: &Params, key: KeyId) -> Result<Bit> {
    let (variance, bits, (small_key, n), model) =
        (fields.f64()?, u32::from(fields.u8()?), params.small_key(key), params.noise());
    let fits = bits <= params.degree().get().ilog2() + 1
        && model.compact_failure_log2(variance, bits) <= model.refresh_limit();
    ensure!(
        bits >= 2 && fits,
        InvalidArgument,
        "a compact bit of variance {variance:e} cannot have {bits}-bit words"
    );
    let mut mask = unpack(fields, n.get() + 1, bits)?;
    let body = mask.remove(n.get());
    let lwe = Lwe::from_parts(small_key, mask, body)?;
    check_variance(params, variance, &lwe)?;
    // A rotation follows before anything else, so the tag is of no more use.
    Ok(Bit::with_form(params, key, lwe, Noise { variance, ..Noise::NONE }, Form::Compact { bits }))
}

/// No honest bit is much quieter than an encryption, unless it is public, or too noisy to refresh.
fn check_variance(params: &Params, variance: f64, lwe: &Lwe<u32>) -> Result<()> {
    let model = params.noise();
    let quietest =
        [model.fresh(), model.public_key(), model.rotation()].map(|noise| noise.expected());
    let is_public = lwe.mask().iter().all(|&word| word == 0);
    let least = if is_public { 0.0 } else { quietest.into_iter().fold(1.0, f64::min) / 2.0 };
    ensure!(
        variance >= least && model.can_refresh(variance),
        InvalidArgument,
        "a bit's noise bound of {variance:e} is out of range"
    );
    Ok(())
}

/// Appends the top `bits` bits of each word, lowest first, and pads the last byte with zeros.
fn pack(words: impl Iterator<Item = u32>, bits: u32, out: &mut Vec<u8>) {
    let (mut pending, mut filled) = (0u64, 0);
    for word in words {
        (pending, filled) = (pending | u64::from(word >> (32 - bits)) << filled, filled + bits);
        while filled >= 8 {
            out.push(pending as u8);
            (pending, filled) = (pending >> 8, filled - 8);
        }
    }
    out.extend((filled > 0).then_some(pending as u8));
}

fn unpack(fields: &mut Fields, count: usize, bits: u32) -> Result<Vec<u32>> {
    let (mut words, mut pending, mut filled) = (Vec::new(), 0u64, 0);
    for &byte in fields.take((count * bits as usize).div_ceil(8), 1)? {
        (pending, filled) = (pending | u64::from(byte) << filled, filled + 8);
        while filled >= bits && words.len() < count {
            words.push((pending as u32) << (32 - bits));
            (pending, filled) = (pending >> bits, filled - bits);
        }
    }
    ensure!(pending == 0, InvalidArgument, "the padding of a compact bit is not zero");
    Ok(words)
}

impl Codec for Bit {
    const KIND: Kind = Kind::Bit;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        params.extend(self.params().to_bytes());
        encode(&[self], payload);
        self.key_id()
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (params, key) = Params::of_file(file, options)?;
        Ok(decode(&mut file.payload, &params, key, 1, options)?.remove(0))
    }
}

stored!(Bit);
serde_as_file!(Bit);
