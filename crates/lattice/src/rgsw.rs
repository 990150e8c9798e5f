//! RGSW: a small polynomial, encrypted so that it can multiply GLWE ciphertexts.

use std::fmt;

use blindgate_base::{Result, ensure};
use blindgate_poly::{Degree, Multiplier, Poly, Shape, TorusSpectrum};
use zeroize::Zeroize;

use crate::{Gadget, Glwe, GlweKey, KeyId, Random, Rank, Seed, Sigma, glwe::random_mask};

/// An RGSW ciphertext of a small polynomial m.
///
/// It has a GLWE row for each key polynomial S and gadget weight g, which encrypts −m·g·S, and then
/// one of m·g for each weight. The masks are kept as one public seed.
///
/// ```
/// use blindgate_lattice::{BaseLog, Gadget, GlweKey, Levels, MessageModulus, Random, Rank, Rgsw, Sigma};
/// use blindgate_poly::{Degree, Ffnt, Multiplier, Poly};
///
/// let random = &mut Random::from_entropy()?;
/// let (degree, sigma, t) = (Degree::new(512)?, Sigma::new(1e-11)?, MessageModulus::new(16)?);
/// let key = GlweKey::generate(Rank::new(3)?, degree, random)?;
/// let five = key.encrypt(&Poly::from_fn(degree, |_| t.encode(5)), sigma, random)?;
/// let nine = key.encrypt(&Poly::from_fn(degree, |_| t.encode(9)), sigma, random)?;
///
/// let one = Poly::from_fn(degree, |j| i32::from(j == 0));
/// let gadget = Gadget::new(BaseLog::new(18), Levels::new(1))?;
/// let selector = Rgsw::encrypt(&key, &one, gadget, sigma, random)?;
///
/// // Whoever holds no key can now choose by the encrypted bit.
/// let multiplier = Multiplier::new(&Ffnt::new()?, &selector.shape()?)?;
/// let chosen = selector.prepare(&multiplier)?.cmux(&nine, &five)?;
/// assert_eq!(t.decode(key.phase(&chosen)?.coefficients()[0]), 9);
/// # Ok::<(), blindgate_base::Error>(())
/// ```
#[derive(Clone)]
pub struct Rgsw {
    key: KeyId,
    rank: Rank,
    gadget: Gadget,
    mask_seed: Seed,
    bodies: Vec<Poly<u64>>,
}

impl Rgsw {
    /// Encrypts `message`. The noise of a product grows with the message's norm, so keep it small.
    pub fn encrypt(
        key: &GlweKey,
        message: &Poly<i32>,
        gadget: Gadget,
        sigma: Sigma,
        random: &mut Random,
    ) -> Result<Self> {
        let (rank, degree) = (key.rank(), key.degree());
        degree.expect(message.degree())?;
        let mask_seed = random.seed();
        let mut encrypt_row = |row: usize| {
            let (component, weight) = (row / gadget.levels(), gadget.weight(row % gadget.levels()));
            let mut mask = random_mask(rank, degree, &mut mask_seed.stream(row));
            let mut body = Poly::zero(degree);
            random.add_noise(sigma, body.coefficients_mut())?;
            // Taking m·g off a mask polynomial, for the product only, puts −m·g·S into the body.
            let (target, factor) = match mask.get_mut(component) {
                Some(poly) => (poly, weight.wrapping_neg()),
                None => (&mut body, weight),
            };
            for (word, &m) in target.coefficients_mut().iter_mut().zip(message.coefficients()) {
                *word = word.wrapping_add(factor.wrapping_mul(m as u64));
            }
            key.add_dot(&mask, &mut body);
            mask.get_mut(component).into_iter().for_each(|poly| poly.coefficients_mut().zeroize());
            Ok(body)
        };
        let bodies =
            (0..(rank.0 + 1) * gadget.levels()).map(&mut encrypt_row).collect::<Result<_>>()?;
        Ok(Self { key: key.as_lwe_key().id(), rank, gadget, mask_seed, bodies })
    }

    /// The identity of the key that this is encrypted under.
    pub fn key_id(&self) -> KeyId {
        self.key
    }

    /// The shape to plan a [`Multiplier`] for, to [`prepare`](Rgsw::prepare) this.
    pub fn shape(&self) -> Result<Shape> {
        self.gadget.product_shape(self.rank, self.degree())
    }

    /// The rows, with their masks expanded.
    pub fn rows(&self) -> impl Iterator<Item = Glwe> {
        self.bodies.iter().enumerate().map(|(row, body)| {
            let mut polys = random_mask(self.rank, self.degree(), &mut self.mask_seed.stream(row));
            polys.push(body.clone());
            Glwe { key: self.key, polys }
        })
    }

    /// Transforms the rows, ready to multiply.
    pub fn prepare(&self, multiplier: &Multiplier) -> Result<PreparedRgsw> {
        let (needed, planned) = (self.shape()?, multiplier.shape());
        ensure!(
            *planned == needed,
            InvalidArgument,
            "the multiplier is for {planned:?}, not {needed:?}"
        );
        let mut columns: Vec<_> = (0..=self.rank.0).map(|_| Vec::new()).collect();
        for row in self.rows() {
            for (column, poly) in columns.iter_mut().zip(&row.polys) {
                column.push(multiplier.torus_spectrum(poly)?);
            }
        }
        Ok(PreparedRgsw {
            key: self.key,
            gadget: self.gadget,
            multiplier: multiplier.clone(),
            columns,
        })
    }

    fn degree(&self) -> Degree {
        self.bodies[0].degree()
    }
}

impl Gadget {
    /// The sums of products in an external product.
    #[doc(hidden)]
    pub fn product_shape(self, rank: Rank, degree: Degree) -> Result<Shape> {
        Shape::new(degree, 1 << (self.base_log() - 1), (rank.0 + 1) * self.levels())
    }
}

/// An [`Rgsw`] ciphertext as spectra.
pub struct PreparedRgsw {
    key: KeyId,
    gadget: Gadget,
    multiplier: Multiplier,
    columns: Vec<Vec<TorusSpectrum>>,
}

impl PreparedRgsw {
    /// The external product: a GLWE encryption of the product of the two messages.
    pub fn external_product(&self, glwe: &Glwe) -> Result<Glwe> {
        let degree = self.multiplier.shape().degree();
        glwe.expect(self.key, Rank(self.columns.len() - 1), degree)?;
        let mut digits = vec![0; self.gadget.levels() * degree.get()];
        let mut spectra = Vec::new();
        for poly in &glwe.polys {
            self.gadget.decompose_all(poly.coefficients(), &mut digits);
            for level in digits.chunks(degree.get()) {
                spectra.push(self.multiplier.small_spectrum(&Poly::new(level.to_vec())?)?);
            }
        }
        let polys = self.columns.iter().map(|column| self.multiplier.dot(&spectra, column));
        Ok(Glwe { key: self.key, polys: polys.collect::<Result<_>>()? })
    }

    /// CMUX: `if_one` if this encrypts 1, and `if_zero` if it encrypts 0.
    pub fn cmux(&self, if_one: &Glwe, if_zero: &Glwe) -> Result<Glwe> {
        let mut difference = if_one.clone();
        difference.add_multiple(-1, if_zero)?;
        let mut chosen = self.external_product(&difference)?;
        chosen.add_multiple(1, if_zero)?;
        Ok(chosen)
    }
}

impl fmt::Debug for Rgsw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rgsw").field("key", &self.key).finish_non_exhaustive()
    }
}

impl fmt::Debug for PreparedRgsw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PreparedRgsw").field("key", &self.key).finish_non_exhaustive()
    }
}
