//! Bits in files: a list of runs, each in the smallest form that its bits allow.

use std::{collections::BTreeMap, sync::Arc};

use blindgate_base::{
    Error, ErrorKind, KeyId, ReadOptions, Result, ensure,
    file::{Codec, Contents, Fields, Kind, put_counts},
    serde_as_file, stored,
};
use blindgate_bootstrap::{Params, noise::Noise};
use blindgate_lattice::{Lwe, MaskSeed, put_words, words};

use crate::{Bit, Encoding, bit::Form, public_key::PackedMask};

const FULL: u8 = 0;
const SEEDED: u8 = 1;
const PACKED: u8 = 2;
const COMPACT: u8 = 3;

/// What a bit takes in memory besides its mask, rounded up.
const OVERHEAD: u64 = 256;

fn form_code(bit: &Bit) -> u8 {
    match bit.form() {
        Form::Seeded { .. } => SEEDED,
        Form::Plain | Form::Parity => FULL,
        Form::Packed { .. } => PACKED,
        Form::Compact { .. } => COMPACT,
    }
}

fn continues_run(last: &Bit, next: &Bit) -> bool {
    match (last.form(), next.form()) {
        (Form::Seeded { mask: a, .. }, Form::Seeded { mask: b, .. }) => {
            a.seed.bytes() == b.seed.bytes() && a.stream.checked_add(1) == Some(b.stream)
        }
        (Form::Packed { mask: a, index: i, .. }, Form::Packed { mask: b, index: j, .. }) => {
            Arc::ptr_eq(a, b) && i + 1 == *j
        }
        _ => form_code(last) == form_code(next),
    }
}

pub(crate) fn encode(bits: &[&Bit], out: &mut Vec<u8>) {
    let mut masks = BTreeMap::new();
    for run in bits.chunk_by(|last, next| continues_run(last, next)) {
        out.push(form_code(run[0]));
        put_counts(out, &[run.len()]);
        if let Form::Seeded { mask, .. } = run[0].form() {
            mask.encode(out);
        } else if let Form::Packed { mask, index, .. } = run[0].form() {
            let known = masks.len();
            let number = *masks.entry(Arc::as_ptr(mask)).or_insert(known);
            put_counts(out, &[*index, number]);
            if number == known {
                put_words(out, &mask.words());
            }
        }
        run.iter().for_each(|bit| encode_one(bit, out));
    }
}

fn encode_one(bit: &Bit, out: &mut Vec<u8>) {
    match *bit.form() {
        Form::Seeded { body, .. } | Form::Packed { body, .. } => put_words(out, &[body]),
        Form::Compact { bits } => {
            out.extend(bit.variance_bound().to_le_bytes());
            out.push(bits as u8);
            pack(bit.lwe().mask().iter().copied().chain([bit.lwe().body()]), bits, out);
        }
        Form::Plain | Form::Parity => {
            out.extend(
                bit.variance_bound().to_le_bytes().into_iter().chain(bit.noise().tag.to_le_bytes()),
            );
            put_words(out, bit.lwe().mask());
            put_words(out, &[bit.lwe().body()]);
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
    let bit_size = 4 * params.dimension().max(params.small_key(key).1).get() as u64 + OVERHEAD;
    options.check_size(count, bit_size)?;
    let mut list =
        List { params, key, options, size: count * bit_size, masks: Vec::new(), bits: Vec::new() };
    while let missing @ 1.. = count - list.bits.len() as u64 {
        let (form, len) = (fields.u8()?, fields.count()?);
        ensure!((1..=missing).contains(&(len as u64)), InvalidArgument, "a run has {len} bits");
        match form {
            FULL => (0..len).try_for_each(|_| list.full_bit(fields))?,
            SEEDED => list.seeded_run(fields, len)?,
            PACKED => list.packed_run(fields, len)?,
            COMPACT => (0..len).try_for_each(|_| list.compact_bit(fields))?,
            _ => {
                return Err(Error::new(
                    ErrorKind::InvalidArgument,
                    format!("there is no form {form} of bits"),
                ));
            }
        }
    }
    Ok(list.bits)
}

/// A list that is being read.
struct List<'a> {
    params: &'a Params,
    key: KeyId,
    options: &'a ReadOptions,
    /// The bytes of all its bits, and of the masks so far.
    size: u64,
    masks: Vec<Arc<PackedMask>>,
    bits: Vec<Bit>,
}

impl List<'_> {
    fn seeded_run(&mut self, fields: &mut Fields, len: usize) -> Result<()> {
        let MaskSeed { seed, stream: first } = MaskSeed::decode(fields)?;
        ensure!(
            first.checked_add(len as u32 - 1).is_some(),
            InvalidArgument,
            "a run passes the last stream of its seed"
        );
        for (body, stream) in words(fields, len)?.into_iter().zip(first..=u32::MAX) {
            let mask = MaskSeed { seed: seed.clone(), stream };
            self.bits.push(Bit::unexpanded(self.params, self.key, Form::Seeded { mask, body }));
        }
        Ok(())
    }

    fn packed_run(&mut self, fields: &mut Fields, len: usize) -> Result<()> {
        let (params, first, number) = (self.params, fields.count()?, fields.count()?);
        let (degree, dimension) = (params.degree().get(), params.dimension().get());
        ensure!(
            first.saturating_add(len) <= degree,
            InvalidArgument,
            "a run passes the end of its polynomial"
        );
        ensure!(
            number <= self.masks.len(),
            InvalidArgument,
            "a run refers to mask {number} before it is given"
        );
        if number == self.masks.len() {
            self.size = self.size.saturating_add(8 * (dimension + degree) as u64);
            self.options.check_size(1, self.size)?;
            self.masks.push(PackedMask::new(params, self.key, words(fields, dimension)?)?);
        }
        let bodies = words(fields, len)?.into_iter().zip(first..);
        self.bits.extend(bodies.map(|(body, index)| self.masks[number].bit(params, index, body)));
        Ok(())
    }

    fn full_bit(&mut self, fields: &mut Fields) -> Result<()> {
        let noise = Noise { variance: fields.f64()?, tag: fields.u64()? };
        let lwe = Lwe::from_parts(
            self.key,
            words(fields, self.params.dimension().get())?,
            fields.u32()?,
        )?;
        check_variance(self.params, noise.variance, &lwe)?;
        self.bits.push(Bit::new(self.params, lwe, noise));
        Ok(())
    }

    fn compact_bit(&mut self, fields: &mut Fields) -> Result<()> {
        let (params, variance, bits) = (self.params, fields.f64()?, u32::from(fields.u8()?));
        let ((small_key, n), model) = (params.small_key(self.key), params.noise());
        ensure!(
            (2..=params.degree().get().ilog2() + 1).contains(&bits)
                && model.compact_failure_log2(variance, bits) <= model.refresh_limit(),
            InvalidArgument,
            "a compact bit of variance {variance:e} cannot have {bits}-bit words"
        );
        let mut mask = unpack(fields, n.get() + 1, bits)?;
        let body = mask.remove(n.get());
        let lwe = Lwe::from_parts(small_key, mask, body)?;
        check_variance(params, variance, &lwe)?;
        // A rotation follows before anything else, so the tag is of no more use.
        let noise = Noise { variance, ..Noise::NONE };
        self.bits.push(Bit::with_form(params, self.key, lwe, noise, Form::Compact { bits }));
        Ok(())
    }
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

/// For the files of sibling crates.
#[doc(hidden)]
impl Bit {
    pub fn encode_list(bits: &[&Bit], out: &mut Vec<u8>) {
        encode(bits, out);
    }

    pub fn decode_list(
        fields: &mut Fields,
        (params, key): (&Params, KeyId),
        count: u64,
        options: &ReadOptions,
    ) -> Result<Vec<Bit>> {
        decode(fields, params, key, count, options)
    }

    /// A rotation's output as it was before it was stored: a list does not keep the encoding.
    pub fn with_encoding(&self, encoding: Encoding) -> Bit {
        let form = if encoding == Encoding::Bit { Form::Plain } else { Form::Parity };
        Bit::with_form(self.params(), self.key_id(), self.lwe().clone(), self.noise(), form)
    }
}

#[doc(hidden)]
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
