//! The low-level ciphertexts as files.

use blindgate_base::{
    KeyId, ReadOptions, Result, ensure,
    file::{Codec, Contents, Fields, Kind, put_counts},
    serde_as_file, stored,
};
use blindgate_poly::{Degree, Poly};

use crate::{
    BaseLog, Dimension, Gadget, Glwe, Levels, Lwe, MaskSeed, Rank, Rgsw, RowLayout, Seed, Torus,
    glwe::random_mask,
};

/// Appends whole words.
pub fn put_words<T: Torus>(out: &mut Vec<u8>, words: &[T]) {
    put_top_bytes(out, words, size_of::<T>());
}

/// Reads `count` whole words.
pub fn words<T: Torus>(fields: &mut Fields, count: usize) -> Result<Vec<T>> {
    top_bytes(fields, count, size_of::<T>())
}

/// Appends the top `bytes` of each word, and drops the rest.
pub fn put_top_bytes<T: Torus>(out: &mut Vec<u8>, words: &[T], bytes: usize) {
    words.iter().for_each(|word| out.extend(&word.widen().to_le_bytes()[8 - bytes..]));
}

/// Reads `count` words of which the top `bytes` were stored.
pub fn top_bytes<T: Torus>(fields: &mut Fields, count: usize, bytes: usize) -> Result<Vec<T>> {
    let word = |top: &[u8]| {
        top.iter().fold(0, |word: u64, &byte| word >> 8 | u64::from(byte) << 56).rounded()
    };
    Ok(fields.take(count, bytes)?.chunks_exact(bytes).map(word).collect())
}

impl MaskSeed {
    pub fn encode(&self, out: &mut Vec<u8>) {
        out.extend(self.seed.bytes());
        out.extend(self.stream.to_le_bytes());
    }

    pub fn decode(fields: &mut Fields) -> Result<Self> {
        Ok(Self { seed: Seed::from_bytes(fields.array()?), stream: fields.u32()? })
    }
}

#[doc(hidden)]
impl<T: Torus> Codec for Lwe<T> {
    const KIND: Kind = Kind::Lwe;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        put_counts(params, &[T::BITS as usize, self.mask.len()]);
        payload.push(self.mask_seed.is_some().into());
        match &self.mask_seed {
            Some(seed) => seed.encode(payload),
            None => put_words(payload, &self.mask),
        }
        put_words(payload, &[self.body]);
        self.key
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (key, bits, dimension) =
            (file.key(options)?, file.params.u32()?, Dimension::new(file.params.count()?)?);
        ensure!(
            bits == T::BITS,
            WrongKind,
            "the file holds an LWE ciphertext of {bits}-bit words, not {}-bit",
            T::BITS
        );
        options.check_size(dimension.0 as u64 + 1, size_of::<T>() as u64)?;
        let fields = &mut file.payload;
        if fields.flag()? {
            Ok(Self::seeded(key, dimension, MaskSeed::decode(fields)?, words(fields, 1)?[0]))
        } else {
            Self::from_parts(key, words(fields, dimension.0)?, words(fields, 1)?[0])
        }
    }
}

fn ring_sizes(params: &mut Fields) -> Result<(Rank, Degree)> {
    let (rank, degree) = (Rank::new(params.count()?)?, Degree::new(params.count()?)?);
    Dimension::new(rank.0 * degree.get())?;
    Ok((rank, degree))
}

#[doc(hidden)]
impl Codec for Glwe {
    const KIND: Kind = Kind::Glwe;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        put_counts(params, &[self.mask().len(), self.body().degree().get()]);
        payload.push(self.mask_seed.is_some().into());
        match &self.mask_seed {
            Some(seed) => seed.encode(payload),
            None => self.mask().iter().for_each(|poly| put_words(payload, poly.coefficients())),
        }
        put_words(payload, self.body().coefficients());
        self.key
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (key, (rank, degree)) = (file.key(options)?, ring_sizes(&mut file.params)?);
        options.check_size(rank.0 as u64 + 1, 8 * degree.get() as u64)?;
        let fields = &mut file.payload;
        let mask_seed = if fields.flag()? { Some(MaskSeed::decode(fields)?) } else { None };
        let stored = if mask_seed.is_some() { 1 } else { rank.0 + 1 };
        let stored = (0..stored)
            .map(|_| Poly::new(words(fields, degree.get())?))
            .collect::<Result<Vec<_>>>()?;
        let mut polys = mask_seed
            .as_ref()
            .map_or_else(Vec::new, |seed| random_mask(rank, degree, &mut seed.random()));
        polys.extend(stored);
        Ok(Self { key, polys, mask_seed })
    }
}

#[doc(hidden)]
impl Codec for Rgsw {
    const KIND: Kind = Kind::Rgsw;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        let (RowLayout { key, rank, degree, body_bytes }, gadget) = (self.rows.layout, self.gadget);
        put_counts(
            params,
            &[rank.0, degree.get(), gadget.base_log() as usize, gadget.levels(), body_bytes],
        );
        self.encode_rows(payload);
        key
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (key, (rank, degree)) = (file.key(options)?, ring_sizes(&mut file.params)?);
        let gadget =
            Gadget::new(BaseLog::new(file.params.u32()?), Levels::new(file.params.count()?))?;
        let body_bytes = file.params.count()?;
        ensure!(
            (1..=8).contains(&body_bytes),
            InvalidArgument,
            "a word has 1 to 8 bytes, not {body_bytes}"
        );
        options
            .check_size(((rank.0 + 1).pow(2) * gadget.levels()) as u64, 8 * degree.get() as u64)?;
        Self::decode_rows(&mut file.payload, RowLayout { key, rank, degree, body_bytes }, gadget)
    }
}

stored!(Lwe<T: Torus>);
stored!(Glwe);
stored!(Rgsw);
serde_as_file!(Lwe<T: Torus>);
serde_as_file!(Glwe);
serde_as_file!(Rgsw);
