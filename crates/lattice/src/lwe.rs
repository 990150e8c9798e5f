//! LWE: one torus value, encrypted under a vector of small integers.

use std::fmt;

use blindgate_base::{Result, ensure};
use zeroize::Zeroizing;

use crate::{KeyId, MaskSeed, Random, Sigma, Torus};

/// The length n of an LWE key, and of the masks under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dimension(pub(crate) usize);

impl Dimension {
    /// Accepts 1 to 2^20.
    pub fn new(n: usize) -> Result<Self> {
        ensure!(
            (1..=1 << 20).contains(&n),
            InvalidArgument,
            "a dimension is from 1 to 2^20, not {n}"
        );
        Ok(Self(n))
    }

    /// n as a number.
    pub fn get(self) -> usize {
        self.0
    }
}

/// Refuses a public key that would take more than 16 GiB when prepared.
pub fn check_key_size(bytes: f64) -> Result<()> {
    ensure!(
        bytes <= (16u64 << 30) as f64,
        InvalidArgument,
        "the key would take {bytes:.1e} bytes; the limit is 16 GiB"
    );
    Ok(())
}

/// A secret LWE key. It is wiped when dropped, and `Debug` shows only its identity.
pub struct LweKey {
    id: KeyId,
    coefficients: Zeroizing<Vec<i8>>,
}

impl LweKey {
    /// A uniformly random binary key.
    pub fn generate(dimension: Dimension, random: &mut Random) -> Self {
        let mut coefficients = Zeroizing::new(vec![0i8; dimension.0]);
        random.fill_bytes(bytemuck::cast_slice_mut(&mut coefficients));
        coefficients.iter_mut().for_each(|byte| *byte &= 1);
        Self::from_coefficients(coefficients, random)
    }

    /// A key from another distribution, under a new identity.
    #[doc(hidden)]
    pub fn from_coefficients(coefficients: Zeroizing<Vec<i8>>, random: &mut Random) -> Self {
        let mut id = [0; 16];
        random.fill_bytes(&mut id);
        Self { id: KeyId::from_bytes(id), coefficients }
    }

    /// The same key under another identity.
    #[doc(hidden)]
    #[must_use]
    pub fn with_id(self, id: KeyId) -> Self {
        Self { id, ..self }
    }

    /// The identity that this key's ciphertexts carry.
    pub fn key_id(&self) -> KeyId {
        self.id
    }

    /// The length of the key.
    pub fn dimension(&self) -> Dimension {
        Dimension(self.coefficients.len())
    }

    /// Encrypts a torus value.
    pub fn encrypt<T: Torus>(&self, value: T, sigma: Sigma, random: &mut Random) -> Result<Lwe<T>> {
        self.encrypt_seeded(value, sigma, MaskSeed { seed: random.seed(), stream: 0 }, random)
    }

    /// The same with a given mask, which must never be used again.
    #[doc(hidden)]
    pub fn encrypt_seeded<T: Torus>(
        &self,
        value: T,
        sigma: Sigma,
        mask_seed: MaskSeed,
        random: &mut Random,
    ) -> Result<Lwe<T>> {
        let mut ciphertext = Lwe::seeded(self.id, self.dimension(), mask_seed, value);
        random.add_noise(sigma, std::slice::from_mut(&mut ciphertext.body))?;
        ciphertext.body = self.add_dot(ciphertext.body, &ciphertext.mask);
        Ok(ciphertext)
    }

    /// The encrypted value plus its noise. The noise says much about the key: keep it secret.
    pub fn phase<T: Torus>(&self, ciphertext: &Lwe<T>) -> Result<T> {
        ciphertext.expect(self.id, self.dimension())?;
        let dot = self.add_dot(T::default(), &ciphertext.mask);
        Ok(ciphertext.body.add_product(T::truncate(u64::MAX), dot))
    }

    #[doc(hidden)]
    pub fn coefficients(&self) -> &[i8] {
        &self.coefficients
    }

    /// `start` + ⟨mask, key⟩
    #[doc(hidden)]
    pub fn add_dot<T: Torus>(&self, start: T, mask: &[T]) -> T {
        let terms = self.coefficients.iter().zip(mask);
        terms.fold(start, |sum, (&s, &a)| sum.add_product(T::truncate(s as u64), a))
    }
}

impl fmt::Debug for LweKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LweKey").field("id", &self.id).finish_non_exhaustive()
    }
}

/// An LWE ciphertext: a mask a, and the body ⟨a, key⟩ + value + noise.
#[derive(Clone)]
pub struct Lwe<T> {
    pub(crate) key: KeyId,
    pub(crate) mask: Vec<T>,
    pub(crate) body: T,
    /// A fresh mask keeps its seed, and is stored as that.
    pub(crate) mask_seed: Option<MaskSeed>,
}

impl<T: Torus> Lwe<T> {
    /// A ciphertext from its words.
    pub fn from_parts(key: KeyId, mask: Vec<T>, body: T) -> Result<Self> {
        Dimension::new(mask.len())?;
        Ok(Self { key, mask, body, mask_seed: None })
    }

    #[doc(hidden)]
    pub fn seeded(key: KeyId, dimension: Dimension, mask_seed: MaskSeed, body: T) -> Self {
        let mut mask = vec![T::default(); dimension.0];
        mask_seed.random().fill(&mut mask);
        Self { key, mask, body, mask_seed: Some(mask_seed) }
    }

    /// A **public** value in the form of a ciphertext, with no mask and no noise.
    pub fn public(key: KeyId, dimension: Dimension, value: T) -> Self {
        Self { key, mask: vec![T::default(); dimension.0], body: value, mask_seed: None }
    }

    /// The identity of the key that decrypts this.
    pub fn key_id(&self) -> KeyId {
        self.key
    }

    /// The length of the mask.
    pub fn dimension(&self) -> Dimension {
        Dimension(self.mask.len())
    }

    /// The mask.
    pub fn mask(&self) -> &[T] {
        &self.mask
    }

    /// The body.
    pub fn body(&self) -> T {
        self.body
    }

    /// Adds `factor` times another ciphertext, and with it `factor` times its noise.
    pub fn add_multiple(&mut self, factor: i32, other: &Self) -> Result<()> {
        other.expect(self.key, self.dimension())?;
        self.mask_seed = None;
        let factor = T::truncate(factor as u64);
        self.mask.iter_mut().zip(&other.mask).for_each(|(a, &b)| *a = a.add_product(factor, b));
        self.body = self.body.add_product(factor, other.body);
        Ok(())
    }

    /// Adds a public value.
    pub fn add_public(&mut self, value: T) {
        self.body = self.body.add_product(T::truncate(1), value);
    }

    /// Multiplies the value and the noise by `factor`.
    pub fn scale(&mut self, factor: i32) {
        self.mask_seed = None;
        for word in self.mask.iter_mut().chain([&mut self.body]) {
            *word = T::default().add_product(T::truncate(factor as u64), *word);
        }
    }

    /// Rounds each word to another width.
    pub fn rounded<U: Torus>(&self) -> Lwe<U> {
        self.map(T::rounded)
    }

    /// Converts each word of the mask, and then the body.
    #[doc(hidden)]
    pub fn map<U>(&self, mut convert: impl FnMut(T) -> U) -> Lwe<U> {
        let mask = self.mask.iter().map(|&word| convert(word)).collect();
        Lwe { key: self.key, mask, body: convert(self.body), mask_seed: None }
    }

    /// Refuses a ciphertext of another key or length.
    #[doc(hidden)]
    pub fn expect(&self, key: KeyId, Dimension(n): Dimension) -> Result<()> {
        key.expect(self.key)?;
        let found = self.mask.len();
        ensure!(found == n, InvalidArgument, "the ciphertext has dimension {found}, not {n}");
        Ok(())
    }
}

impl<T> fmt::Debug for Lwe<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lwe = f.debug_struct("Lwe");
        lwe.field("key", &self.key).field("dimension", &self.mask.len()).finish_non_exhaustive()
    }
}
