//! Encryption by anyone, for the owner of a secret key.

use std::{fmt, sync::Arc};

use blindgate_base::{KeyId, Result, file};
use blindgate_bootstrap::{Params, noise::Noise};
use blindgate_lattice::{Glwe, Lwe, Random, Torus};
use blindgate_poly::Poly;

use crate::{
    Bit,
    bit::{Form, encode},
    keys::describe,
};

/// All public-key encryptions share the key's own noise, so they share a tag.
const TAG: u64 = 1;

/// Encrypts bits that only the [`SecretKey`](crate::SecretKey) decrypts, and that every gate takes.
///
/// Nothing in it proves whose it is: get it from its owner over a channel that you trust.
#[derive(Clone)]
pub struct PublicKey(pub(crate) blindgate_bootstrap::PublicKey);

impl PublicKey {
    /// Encrypts a bit, with new entropy from the operating system. Alone, it takes 6 KB or more.
    pub fn encrypt(&self, bit: bool) -> Result<Bit> {
        Ok(self.encrypt_bits(&[bit])?.remove(0))
    }

    /// Encrypts many bits. Under the default preset 512 share one mask, so in a
    /// [`Bundle`](crate::Bundle) they take 16 bytes each, or 29 if their order is changed.
    pub fn encrypt_bits(&self, bits: &[bool]) -> Result<Vec<Bit>> {
        self.encrypt_with(bits, &mut Random::from_entropy()?)
    }

    /// Encrypts reproducibly, for tests.
    #[doc(hidden)]
    pub fn encrypt_with(&self, bits: &[bool], random: &mut Random) -> Result<Vec<Bit>> {
        let (params, mut encrypted) = (self.params(), Vec::with_capacity(bits.len()));
        for bits in bits.chunks(params.degree().get()) {
            let message = Poly::from_fn(params.degree(), |j| {
                bits.get(j).map_or(0, |&bit| encode(params, bit).widen())
            });
            let glwe = self.0.rows.encrypt(&message, random)?;
            let words = glwe.mask().iter().flat_map(Poly::coefficients).map(|word| word.rounded());
            let mask = PackedMask::new(params, self.key_id(), words.collect())?;
            for (index, body) in glwe.body().coefficients()[..bits.len()].iter().enumerate() {
                encrypted.push(mask.bit(params, index, body.rounded()));
            }
        }
        Ok(encrypted)
    }

    /// The BLAKE3 hash of its whole file. A sender compares this with the owner's, over a channel that
    /// both trust. The [identity](PublicKey::key_id) will not do for that: anyone can copy it.
    pub fn fingerprint(&self) -> [u8; 32] {
        file::hash(self)
    }

    /// The parameters.
    pub fn params(&self) -> &Params {
        &self.0.params
    }

    /// The identity of the secret key.
    pub fn key_id(&self) -> KeyId {
        self.0.rows.key_id()
    }
}

impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "PublicKey", self.params(), self.key_id())
    }
}

/// The mask of a public-key encryption, rounded to 32 bits, with a zero body.
pub(crate) struct PackedMask(Glwe);

impl PackedMask {
    pub(crate) fn new(params: &Params, key: KeyId, words: Vec<u32>) -> Result<Arc<Self>> {
        let degree = params.degree();
        let mask = words
            .chunks_exact(degree.get())
            .map(|words| Poly::from_fn(degree, |j| words[j].widen()));
        Ok(Arc::new(Self(Glwe::from_parts(key, mask.collect(), Poly::zero(degree))?)))
    }

    pub(crate) fn words(&self) -> Vec<u32> {
        self.0.mask().iter().flat_map(Poly::coefficients).map(|word| word.rounded()).collect()
    }

    /// The bit in coefficient `index`, given that coefficient of the body.
    pub(crate) fn bit(self: &Arc<Self>, params: &Params, index: usize, body: u32) -> Bit {
        Bit::unexpanded(params, self.0.key_id(), Form::Packed { mask: self.clone(), index, body })
    }

    pub(crate) fn expand(&self, params: &Params, index: usize, body: u32) -> (Lwe<u32>, Noise) {
        let mut lwe: Lwe<u32> = self.0.extract(index).rounded();
        lwe.add_public(body);
        (lwe, Noise { variance: params.noise().public_key().bound(), tag: TAG })
    }
}
