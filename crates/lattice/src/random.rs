//! Cryptographic randomness: the raw ChaCha20 keystream.

use std::{fmt, sync::Arc};

use blindgate_base::{Error, ErrorKind, Result};
use chacha20::{ChaCha20, KeyIvInit, cipher::StreamCipher};
use zeroize::Zeroizing;

use crate::Torus;

/// The key of a family of independent streams. It is never printed. It lies on the heap, where moves
/// and clones leave no copies, and is wiped with the last of them.
#[derive(Clone, Default)]
pub struct Seed(Arc<Zeroizing<[u8; 32]>>);

impl Seed {
    /// Asks the operating system.
    pub fn from_entropy() -> Result<Self> {
        Self::from_source(getrandom::fill)
    }

    fn from_source(fill: fn(&mut [u8]) -> Result<(), getrandom::Error>) -> Result<Self> {
        let mut seed = Self::default();
        fill(seed.bytes_mut()).map_err(|cause| {
            let message = format!("the operating system gave no random bytes: {cause}");
            Error::new(ErrorKind::Entropy, message)
        })?;
        Ok(seed)
    }

    /// Takes the bytes as they are.
    pub fn from_bytes(bytes: &[u8; 32]) -> Self {
        let mut seed = Self::default();
        seed.bytes_mut().copy_from_slice(bytes);
        seed
    }

    /// The bytes, which are as secret as the seed.
    pub fn bytes(&self) -> &[u8; 32] {
        &self.0
    }

    fn bytes_mut(&mut self) -> &mut [u8; 32] {
        Arc::<Zeroizing<_>>::make_mut(&mut self.0)
    }

    /// A seed that shares nothing with this one, nor with that of another purpose or context.
    #[must_use]
    pub fn derive(&self, purpose: &'static str, context: &[u8]) -> Self {
        let mut hasher = Zeroizing::new(blake3::Hasher::new_derive_key(purpose));
        let mut output = Zeroizing::new(hasher.update(self.bytes()).update(context).finalize_xof());
        let mut seed = Self::default();
        output.fill(seed.bytes_mut());
        seed
    }

    /// The keystream whose nonce is `index`, in little-endian order and padded with zeros.
    pub fn stream(&self, index: usize) -> Random {
        Random {
            seed: self.clone(),
            index: index as u64,
            laps: 0,
            cipher: self.cipher(index as u64, 0),
        }
    }

    fn cipher(&self, index: u64, laps: u32) -> ChaCha20 {
        let mut nonce = [0; 12];
        nonce[..8].copy_from_slice(&index.to_le_bytes());
        nonce[8..].copy_from_slice(&laps.to_le_bytes());
        ChaCha20::new(self.bytes().into(), &nonce.into())
    }
}

impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Seed").finish_non_exhaustive()
    }
}

/// Where a mask comes from: a public seed, and one of its streams.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct MaskSeed {
    pub seed: Seed,
    pub stream: u32,
}

impl MaskSeed {
    pub(crate) fn random(&self) -> Random {
        self.seed.stream(self.stream as usize)
    }
}

/// A cryptographic random generator, for keys, masks and noise.
///
/// Two encryptions with the same randomness give away the difference of their messages. So a `Random`
/// cannot be cloned. Do not use one on both sides of a `fork`.
pub struct Random {
    seed: Seed,
    index: u64,
    /// How often the 256 GiB of one nonce have run out.
    laps: u32,
    cipher: ChaCha20,
}

impl Random {
    /// A generator seeded by the operating system.
    pub fn from_entropy() -> Result<Self> {
        Ok(Seed::from_entropy()?.stream(0))
    }

    /// A generator that gives the same values on every platform. The seed must be secret, and used
    /// for one purpose only.
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        Seed::from_bytes(seed).stream(0)
    }

    /// Fills `words` with uniform values.
    pub fn fill<T: Torus>(&mut self, words: &mut [T]) {
        self.fill_bytes(bytemuck::cast_slice_mut(words));
        words.iter_mut().for_each(|word| *word = word.little_endian());
    }

    /// A new seed, which reveals nothing about this generator.
    #[doc(hidden)]
    pub fn seed(&mut self) -> Seed {
        let mut seed = Seed::default();
        self.fill_bytes(seed.bytes_mut());
        seed
    }

    pub(crate) fn fill_bytes(&mut self, bytes: &mut [u8]) {
        for chunk in bytes.chunks_mut(1 << 30) {
            while self.cipher.try_write_keystream(chunk).is_err() {
                self.laps += 1;
                self.cipher = self.seed.cipher(self.index, self.laps);
            }
        }
    }
}

impl fmt::Debug for Random {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Random").finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use chacha20::cipher::StreamCipherSeek;

    use super::*;

    #[test]
    fn a_missing_entropy_source_is_an_error() {
        let error = Seed::from_source(|_| Err(getrandom::Error::UNSUPPORTED)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Entropy);
    }

    #[test]
    fn the_stream_is_rfc_8439s_first_test_vector() {
        let mut words = [0u32; 4];
        Random::from_seed(&[0; 32]).fill(&mut words);
        assert_eq!(words, [0xade0b876, 0x903df1a0, 0xe56a5d40, 0x28bd8653]);
    }

    #[test]
    fn an_exhausted_stream_goes_on_without_repeating() {
        let [mut first, mut later] = [[0u64; 64]; 2];
        let mut random = Random::from_seed(&[1; 32]);
        random.fill(&mut first);
        random.cipher.seek((1u64 << 38) - 256);
        random.fill(&mut later);
        assert!(random.laps == 1 && later.iter().all(|word| *word != 0 && !first.contains(word)));
    }
}
