//! GLWE encryptions in their compact form, and the public key that is made of them.

use blindgate_base::{KeyId, Result, file::Fields};
use blindgate_poly::{Degree, Poly};
use zeroize::Zeroize;

use crate::{Glwe, GlweKey, Random, Rank, Seed, Sigma, Torus, files, glwe::random_mask};

/// The sizes of the rows under one key.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct RowLayout {
    pub key: KeyId,
    pub rank: Rank,
    pub degree: Degree,
    /// The top bytes of each body word that are kept.
    pub body_bytes: usize,
}

/// GLWE ciphertexts with one public seed for all masks, and bodies without the bits that noise drowns.
#[derive(Clone)]
pub(crate) struct Rows {
    pub layout: RowLayout,
    mask_seed: Seed,
    bodies: Vec<Poly<u64>>,
}

impl Rows {
    /// `add_message(row, polys)` sees the mask and then the noise. What it adds to the last is encrypted
    /// as it is. What it adds to a mask polynomial is encrypted times that polynomial of the key.
    pub(crate) fn encrypt(
        key: &GlweKey,
        count: usize,
        sigma: Sigma,
        random: &mut Random,
        add_message: impl Fn(usize, &mut [Poly<u64>]),
    ) -> Result<Self> {
        let (rank, degree, body_bytes) = (key.rank(), key.degree(), sigma.body_bytes());
        let mask_seed = random.seed();
        let encrypt_row = |row: usize| {
            let mut polys = random_mask(rank, degree, &mut mask_seed.stream(row));
            polys.push(Poly::zero(degree));
            random.add_noise(sigma, polys[rank.0].coefficients_mut())?;
            add_message(row, &mut polys);
            let mut body = polys.remove(rank.0);
            key.add_dot(&polys, &mut body);
            polys.iter_mut().for_each(|poly| poly.coefficients_mut().zeroize());
            Ok(body)
        };
        let bodies = (0..count).map(encrypt_row).collect::<Result<_>>()?;
        let layout = RowLayout { key: key.as_lwe_key().key_id(), rank, degree, body_bytes };
        Ok(Self { layout, mask_seed, bodies }.shortened(body_bytes))
    }

    /// Rounds each word of the bodies to its top `body_bytes`.
    pub(crate) fn shortened(mut self, body_bytes: usize) -> Self {
        let bits = 8 * body_bytes as u32;
        for body in &mut self.bodies {
            let words = body.coefficients_mut().iter_mut();
            words.for_each(|word| *word = word.top_bits(bits) << (64 - bits));
        }
        Self { layout: RowLayout { body_bytes, ..self.layout }, ..self }
    }

    pub(crate) fn expand(&self) -> impl Iterator<Item = Glwe> {
        let RowLayout { key, rank, degree, .. } = self.layout;
        self.bodies.iter().enumerate().map(move |(row, body)| {
            let mut polys = random_mask(rank, degree, &mut self.mask_seed.stream(row));
            polys.push(body.clone());
            Glwe { key, polys, mask_seed: None }
        })
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        out.extend(self.mask_seed.bytes());
        self.bodies.iter().for_each(|body| {
            files::put_top_bytes(out, body.coefficients(), self.layout.body_bytes)
        });
    }

    pub(crate) fn decode(fields: &mut Fields, layout: RowLayout, count: usize) -> Result<Self> {
        let mask_seed = Seed::from_bytes(fields.array()?);
        let mut body =
            || Poly::new(files::top_bytes(fields, layout.degree.get(), layout.body_bytes)?);
        Ok(Self { layout, mask_seed, bodies: (0..count).map(|_| body()).collect::<Result<_>>()? })
    }
}

/// k encryptions of zero, with which anyone can encrypt.
#[doc(hidden)]
#[derive(Clone)]
pub struct GlwePublicKey {
    zeros: Rows,
    sigma: Sigma,
}

impl GlwePublicKey {
    pub fn generate(key: &GlweKey, sigma: Sigma, random: &mut Random) -> Result<Self> {
        Ok(Self { zeros: Rows::encrypt(key, key.rank().0, sigma, random, |_, _| {})?, sigma })
    }

    pub fn key_id(&self) -> KeyId {
        self.zeros.layout.key
    }

    /// Combines the rows with k fresh binary polynomials, and adds fresh noise to every component. So
    /// the sender's secret has the dimension and the noise of the key itself.
    pub fn encrypt(&self, message: &Poly<u64>, random: &mut Random) -> Result<Glwe> {
        let RowLayout { key, rank, degree, .. } = self.zeros.layout;
        let (factors, zeros) =
            (GlweKey::generate(rank, degree, random)?, self.zeros.expand().collect::<Vec<_>>());
        let mut ciphertext = Glwe::public(key, rank, message.clone())?;
        for (component, sum) in ciphertext.polys.iter_mut().enumerate() {
            random.add_noise(self.sigma, sum.coefficients_mut())?;
            factors.add_dot(
                &zeros.iter().map(|zero| zero.polys[component].clone()).collect::<Vec<_>>(),
                sum,
            );
        }
        Ok(ciphertext)
    }

    pub fn encode(&self, out: &mut Vec<u8>) {
        self.zeros.encode(out);
    }

    pub fn decode(fields: &mut Fields, layout: RowLayout, sigma: Sigma) -> Result<Self> {
        Ok(Self { zeros: Rows::decode(fields, layout, layout.rank.0)?, sigma })
    }
}

impl std::fmt::Debug for GlwePublicKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("GlwePublicKey").field(&self.zeros.layout).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each of the three noises hides something, and the variance shows if one is missing.
    #[test]
    fn a_public_key_encryption_has_all_its_noise() {
        let (random, sigma) = (&mut Random::from_seed(&[1; 32]), Sigma::new(1e-11).unwrap());
        let zero = Poly::zero(Degree::new(64).unwrap());
        let mut squares = 0.0;
        for _ in 0..2000 {
            let key = GlweKey::generate(Rank(3), zero.degree(), random).unwrap();
            let ciphertext = GlwePublicKey::generate(&key, sigma, random)
                .unwrap()
                .encrypt(&zero, random)
                .unwrap();
            let phase = key.phase(&ciphertext).unwrap();
            squares += phase
                .coefficients()
                .iter()
                .map(|e| (e.to_fraction() / sigma.get()).powi(2))
                .sum::<f64>();
        }
        let ratio = squares / (2000.0 * 64.0) / (96.0 + 96.0 + 1.0);
        assert!((ratio - 1.0).abs() < 0.03, "{ratio}");

        // With all-zero rows, what is left is the fresh noise of each component.
        let key = GlweKey::generate(Rank(3), zero.degree(), random).unwrap();
        let mut public = GlwePublicKey::generate(&key, sigma, random).unwrap();
        public.zeros.bodies.fill(zero.clone());
        let body = public.encrypt(&zero, random).unwrap().body().clone();
        let deviation = (body.coefficients().iter().map(|e| e.to_fraction().powi(2)).sum::<f64>()
            / 64.0)
            .sqrt();
        assert!((0.7..1.3).contains(&(deviation / sigma.get())));
    }
}
