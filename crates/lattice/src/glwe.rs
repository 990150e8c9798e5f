//! GLWE: a torus polynomial, encrypted under k small polynomials.

use std::fmt;

use blindgate_base::{Result, ensure};
use blindgate_poly::{Degree, Kernel, Poly, SecretMultiplier, Shape};

use crate::{Dimension, KeyId, Lwe, LweKey, MaskSeed, Random, Sigma};

/// The number k of polynomials in a GLWE key, and in the masks under it. Ring-LWE has rank 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rank(pub(crate) usize);

impl Rank {
    /// Accepts 1 to 64.
    pub fn new(k: usize) -> Result<Self> {
        ensure!((1..=64).contains(&k), InvalidArgument, "a rank is from 1 to 64, not {k}");
        Ok(Self(k))
    }

    /// k as a number.
    pub fn get(self) -> usize {
        self.0
    }
}

/// A secret GLWE key. It is wiped when dropped, and its products are exact.
///
/// ```
/// use blindgate_lattice::{GlweKey, MessageModulus, Random, Rank, Sigma};
/// use blindgate_poly::{Degree, Poly};
///
/// let random = &mut Random::from_entropy()?;
/// let (degree, t) = (Degree::new(512)?, MessageModulus::new(1000)?);
/// let key = GlweKey::generate(Rank::new(3)?, degree, random)?;
/// let message = Poly::from_fn(degree, |j| t.encode(j as u32));
/// let ciphertext = key.encrypt(&message, Sigma::new(1e-10)?, random)?;
///
/// // Move coefficient 7 up by 100 places, and take it out as an LWE ciphertext.
/// let sample = ciphertext.rotated(100).extract(107);
/// assert_eq!(t.decode(key.as_lwe_key().phase(&sample)?), 7);
/// # Ok::<(), blindgate_base::Error>(())
/// ```
#[derive(Debug)]
pub struct GlweKey {
    flat: LweKey,
    degree: Degree,
    multiplier: SecretMultiplier,
}

impl GlweKey {
    /// A uniformly random binary key.
    pub fn generate(rank: Rank, degree: Degree, random: &mut Random) -> Result<Self> {
        let dimension = Dimension::new(rank.0 * degree.get())?;
        Self::from_lwe_key(LweKey::generate(dimension, random), degree, 1)
    }

    /// Cuts a key into polynomials. `bound` is a public bound on its coefficients.
    #[doc(hidden)]
    pub fn from_lwe_key(flat: LweKey, degree: Degree, bound: u32) -> Result<Self> {
        let shape = Shape::new(degree, bound, flat.dimension().get() / degree.get())?;
        let multiplier = SecretMultiplier::new(Kernel::detect()?, &shape, flat.coefficients())?;
        Ok(Self { flat, degree, multiplier })
    }

    /// The same coefficients in a row: the key of [extracted](Glwe::extract) samples.
    pub fn as_lwe_key(&self) -> &LweKey {
        &self.flat
    }

    /// The number of polynomials.
    pub fn rank(&self) -> Rank {
        Rank(self.flat.dimension().get() / self.degree.get())
    }

    /// The number of coefficients in each.
    pub fn degree(&self) -> Degree {
        self.degree
    }

    /// Encrypts a torus polynomial.
    pub fn encrypt(&self, message: &Poly<u64>, sigma: Sigma, random: &mut Random) -> Result<Glwe> {
        self.degree.expect(message.degree())?;
        let mask_seed = MaskSeed { seed: random.seed(), stream: 0 };
        let mask = random_mask(self.rank(), self.degree, &mut mask_seed.random());
        let mut body = message.clone();
        random.add_noise(sigma, body.coefficients_mut())?;
        self.add_dot(&mask, &mut body);
        Ok(Glwe { mask_seed: Some(mask_seed), ..Glwe::from_parts(self.flat.key_id(), mask, body)? })
    }

    /// The encrypted polynomial plus its noise. The noise says much about the key: keep it secret.
    pub fn phase(&self, ciphertext: &Glwe) -> Result<Poly<u64>> {
        ciphertext.expect(self.flat.key_id(), self.rank(), self.degree)?;
        let mut phase = Poly::zero(self.degree);
        self.add_dot(ciphertext.mask(), &mut phase);
        for (word, body) in
            phase.coefficients_mut().iter_mut().zip(ciphertext.body().coefficients())
        {
            *word = body.wrapping_sub(*word);
        }
        Ok(phase)
    }

    /// Adds ⟨mask, key⟩ to `sum`.
    #[doc(hidden)]
    pub fn add_dot(&self, mask: &[Poly<u64>], sum: &mut Poly<u64>) {
        let mask: Vec<_> = mask.iter().map(Poly::coefficients).collect();
        self.multiplier.add_dot(&mask, sum.coefficients_mut());
    }
}

pub(crate) fn random_mask(rank: Rank, degree: Degree, random: &mut Random) -> Vec<Poly<u64>> {
    let mut mask = vec![Poly::zero(degree); rank.0];
    mask.iter_mut().for_each(|poly| random.fill(poly.coefficients_mut()));
    mask
}

/// A GLWE ciphertext: k mask polynomials A, and the body ⟨A, key⟩ + message + noise.
#[derive(Clone)]
pub struct Glwe {
    pub(crate) key: KeyId,
    /// The mask, then the body.
    pub(crate) polys: Vec<Poly<u64>>,
    /// A fresh mask keeps its seed, and is stored as that.
    pub(crate) mask_seed: Option<MaskSeed>,
}

impl Glwe {
    /// A ciphertext from its polynomials.
    pub fn from_parts(key: KeyId, mut mask: Vec<Poly<u64>>, body: Poly<u64>) -> Result<Self> {
        Dimension::new(Rank::new(mask.len())?.0 * body.degree().get())?;
        mask.iter().try_for_each(|poly| body.degree().expect(poly.degree()))?;
        mask.push(body);
        Ok(Self { key, polys: mask, mask_seed: None })
    }

    /// A **public** polynomial in the form of a ciphertext, with no mask and no noise.
    pub fn public(key: KeyId, rank: Rank, message: Poly<u64>) -> Result<Self> {
        Self::from_parts(key, vec![Poly::zero(message.degree()); rank.0], message)
    }

    /// The identity of the key that decrypts this.
    pub fn key_id(&self) -> KeyId {
        self.key
    }

    /// The dimension k·N of an [extracted](Glwe::extract) sample.
    pub fn dimension(&self) -> Dimension {
        Dimension(self.mask().len() * self.body().degree().get())
    }

    /// The mask.
    pub fn mask(&self) -> &[Poly<u64>] {
        &self.polys[..self.polys.len() - 1]
    }

    /// The body.
    pub fn body(&self) -> &Poly<u64> {
        &self.polys[self.polys.len() - 1]
    }

    /// Adds `factor` times another ciphertext, and with it `factor` times its noise.
    pub fn add_multiple(&mut self, factor: i32, other: &Self) -> Result<()> {
        other.expect(self.key, Rank(self.mask().len()), self.body().degree())?;
        self.mask_seed = None;
        for (sum, term) in self.polys.iter_mut().zip(&other.polys) {
            for (sum, term) in sum.coefficients_mut().iter_mut().zip(term.coefficients()) {
                *sum = sum.wrapping_add(term.wrapping_mul(factor as u64));
            }
        }
        Ok(())
    }

    /// An encryption of the message times X^`power`, with no more noise.
    #[must_use]
    pub fn rotated(&self, power: usize) -> Self {
        Self {
            key: self.key,
            polys: self.polys.iter().map(|poly| poly.rotated(power)).collect(),
            mask_seed: None,
        }
    }

    /// Sample extraction: one coefficient of the message as an LWE ciphertext, with no more noise.
    ///
    /// Since X^N = −1, index N + j gives the negative of coefficient j.
    pub fn extract(&self, index: usize) -> Lwe<u64> {
        let degree = self.body().degree().get();
        // Coefficient `index` of A·S is Σ A[index − j]·S[j]: shift A[index] to the top, and reverse.
        let shift = 3 * degree - 1 - index % (2 * degree);
        let mut mask = Vec::with_capacity(self.dimension().0);
        for poly in self.mask() {
            mask.extend(poly.rotated(shift).coefficients().iter().rev());
        }
        let body = self.body().coefficients()[index % degree];
        let body = if index & degree == 0 { body } else { body.wrapping_neg() };
        Lwe { key: self.key, mask, body, mask_seed: None }
    }

    pub(crate) fn expect(&self, key: KeyId, Rank(k): Rank, degree: Degree) -> Result<()> {
        key.expect(self.key)?;
        let found = self.mask().len();
        ensure!(found == k, InvalidArgument, "the ciphertext has rank {found}, not {k}");
        degree.expect(self.body().degree())
    }
}

impl fmt::Debug for Glwe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Glwe").field("key", &self.key).finish_non_exhaustive()
    }
}
