//! The client's secret key, and the evaluation key that it gives the server.

use std::{fmt, sync::Arc};

use blindgate_base::{
    ReadOptions, Result, ensure,
    file::{Codec, Contents, Kind},
    serde_as_file, stored,
};
use blindgate_bootstrap::{BootstrapKey, Bootstrapper, Params, SecretKeys};
use blindgate_lattice::{KeyId, LweKey, MaskSeed, MessageModulus, Random, Seed};
use blindgate_poly::{Backend, Ffnt};

use crate::{
    Bit, Evaluator, PublicKey,
    bit::{Form, encode},
};

/// Encrypts and decrypts bits. It stays with the client.
///
/// Clones share one copy, which is wiped when the last is dropped. `Debug` shows nothing secret.
///
/// [`write_to`](SecretKey::write_to) stores it **unencrypted**. It does not implement serde's traits, so
/// deriving them on a struct cannot leak it:
///
/// ```compile_fail,E0277
/// # use blindgate_base::with_serde::serde::Serialize;
/// fn leak(key: blindgate_gates::SecretKey) -> impl Serialize {
///     key
/// }
/// ```
#[derive(Clone)]
pub struct SecretKey(Arc<SecretKeys>);

impl SecretKey {
    /// A new key from the operating system's entropy.
    pub fn generate(params: &Params) -> Result<Self> {
        Self::derive(params, Seed::from_entropy()?)
    }

    /// The key that `seed` determines, on every platform. **Whoever knows the seed has the key**, so it
    /// must be 32 random bytes, and not a password.
    pub fn from_seed(params: &Params, seed: &[u8; 32]) -> Result<Self> {
        Self::derive(params, Seed::from_bytes(seed))
    }

    fn derive(params: &Params, seed: Seed) -> Result<Self> {
        Ok(Self(Arc::new(SecretKeys::derive(params, seed)?)))
    }

    /// The key for the server, which lets it compute but not decrypt. Every call gives the same one.
    /// It is made on rayon's current pool.
    pub fn evaluation_key(&self) -> Result<EvaluationKey> {
        self.0.bootstrap_key().map(EvaluationKey)
    }

    /// The key with which anyone can encrypt for this one. Every call gives the same one.
    pub fn public_key(&self) -> Result<PublicKey> {
        self.0.public_key().map(PublicKey)
    }

    /// Encrypts a bit, with new entropy from the operating system.
    pub fn encrypt(&self, bit: bool) -> Result<Bit> {
        Ok(self.encrypt_bits(&[bit])?.remove(0))
    }

    /// Encrypts many bits. They share one seed, so in a [`Bundle`](crate::Bundle) they take 4 bytes each.
    pub fn encrypt_bits(&self, bits: &[bool]) -> Result<Vec<Bit>> {
        self.encrypt_with(bits, &mut Random::from_entropy()?)
    }

    /// Encrypts reproducibly, for tests.
    #[doc(hidden)]
    pub fn encrypt_with(&self, bits: &[bool], random: &mut Random) -> Result<Vec<Bit>> {
        ensure!(
            u32::try_from(bits.len()).is_ok(),
            InvalidArgument,
            "one call encrypts fewer than 2^32 bits"
        );
        let (params, seed) = (self.params(), random.seed());
        let encrypt = |(&bit, stream)| {
            let mask = MaskSeed { seed: seed.clone(), stream };
            let (value, sigma) = (encode(params, bit), params.fresh_sigma());
            let body = self.lwe_key().encrypt_seeded(value, sigma, mask.clone(), random)?.body();
            Ok(Bit::unexpanded(params, self.key_id(), Form::Seeded { mask, body }))
        };
        bits.iter().zip(0..=u32::MAX).map(encrypt).collect()
    }

    /// Decrypts a bit. One of another key is an error.
    ///
    /// Do not show the result, or whether it was an error, to a server that may have cheated: that can
    /// give away the key.
    pub fn decrypt(&self, bit: &Bit) -> Result<bool> {
        bit.expect(self.params(), self.key_id())?;
        if bit.is_compact() {
            return Ok(MessageModulus::new(2)?.decode(self.0.small.phase(bit.lwe())?) == 1);
        }
        let message = self.params().message_modulus().decode(self.lwe_key().phase(bit.lwe())?);
        ensure!(message <= 1, Corrupt, "the ciphertext holds neither 0 nor 1");
        Ok(message == 1)
    }

    /// Decrypts many bits, as [`decrypt`](SecretKey::decrypt) does.
    pub fn decrypt_bits(&self, bits: &[Bit]) -> Result<Vec<bool>> {
        bits.iter().map(|bit| self.decrypt(bit)).collect()
    }

    /// Options that read only files of this key.
    pub fn read_options(&self) -> ReadOptions {
        self.params().read_options(self.key_id())
    }

    /// The parameters.
    pub fn params(&self) -> &Params {
        &self.0.params
    }

    /// The public identity that this key's bits and evaluation key carry.
    pub fn key_id(&self) -> KeyId {
        self.lwe_key().key_id()
    }

    /// The key of [`Bit::lwe`]. It is as secret as `self`.
    pub fn lwe_key(&self) -> &LweKey {
        self.0.large.as_lwe_key()
    }

    /// The key inside a bootstrap, for measuring noise.
    #[doc(hidden)]
    pub fn small_key(&self) -> &LweKey {
        &self.0.small
    }
}

/// What a server needs to evaluate gates, in its compact form. It holds no secret.
#[derive(Clone)]
pub struct EvaluationKey(BootstrapKey);

impl EvaluationKey {
    /// Expands the key for the fastest backend, on rayon's current pool.
    pub fn prepare(&self) -> Result<Evaluator> {
        self.prepare_with(PrepareOptions::default())
    }

    /// Expands the key as `options` say. A backend whose error would pass the noise budget is refused.
    pub fn prepare_with(&self, options: PrepareOptions) -> Result<Evaluator> {
        let backend = match options.backend {
            Some(backend) => backend,
            None => Arc::new(Ffnt::new()?),
        };
        Bootstrapper::new(&self.0, &*backend).map(Evaluator::new)
    }

    /// The parameters.
    pub fn params(&self) -> &Params {
        &self.0.params
    }

    /// The identity of the secret key.
    pub fn key_id(&self) -> KeyId {
        self.0.key_id
    }
}

/// Choices for [`EvaluationKey::prepare_with`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct PrepareOptions {
    backend: Option<Arc<dyn Backend>>,
}

impl PrepareOptions {
    /// Multiplies polynomials with `backend`, in place of [`Ffnt`].
    pub fn backend(mut self, backend: impl Backend + 'static) -> Self {
        self.backend = Some(Arc::new(backend));
        self
    }
}

/// Stores a key as the lower layer's key that it wraps.
macro_rules! stored_as {
    ($name:ident, $inner:ty) => {
        impl Codec for $name {
            const KIND: Kind = <$inner>::KIND;

            fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
                self.0.encode(params, payload)
            }

            fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
                <$inner>::decode(file, options).map(|key| Self(key.into()))
            }
        }
        stored!($name);
    };
}

stored_as!(SecretKey, SecretKeys);
stored_as!(EvaluationKey, BootstrapKey);
stored_as!(PublicKey, blindgate_bootstrap::PublicKey);
serde_as_file!(EvaluationKey);
serde_as_file!(PublicKey);

/// The `Debug` form of anything that belongs to a key.
pub(crate) fn describe(
    f: &mut fmt::Formatter<'_>,
    name: &str,
    params: &Params,
    key: KeyId,
) -> fmt::Result {
    f.debug_struct(name).field("params", &params.name()).field("key", &key).finish_non_exhaustive()
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "SecretKey", self.params(), self.key_id())
    }
}

impl fmt::Debug for EvaluationKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "EvaluationKey", self.params(), self.key_id())
    }
}
