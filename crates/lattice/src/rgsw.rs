//! RGSW: a small polynomial, encrypted so that it can multiply GLWE ciphertexts.

use std::fmt;

use blindgate_base::{Result, ensure, file::Fields};
use blindgate_poly::{Degree, Multiplier, Poly, Shape, SmallSpectrum, TorusSpectrum};

use crate::{Gadget, Glwe, GlweKey, KeyId, Random, Rank, RowLayout, Sigma, rows::Rows};

/// An RGSW ciphertext of a small polynomial m.
///
/// It has a GLWE row for each key polynomial S and gadget weight g, which encrypts −m·g·S, and then
/// one of m·g for each weight. The masks are kept as one public seed, and the bodies are rounded to
/// a quarter of the noise or less.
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
    pub(crate) gadget: Gadget,
    pub(crate) rows: Rows,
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
        key.degree().expect(message.degree())?;
        let (k, levels) = (key.rank().0, gadget.levels());
        let rows = Rows::encrypt(key, (k + 1) * levels, sigma, random, |row, polys| {
            let (component, weight) = (row / levels, gadget.weight(row % levels));
            let factor = if component < k { weight.wrapping_neg() } else { weight };
            for (word, &m) in
                polys[component].coefficients_mut().iter_mut().zip(message.coefficients())
            {
                *word = word.wrapping_add(factor.wrapping_mul(m as u64));
            }
        })?;
        Ok(Self { gadget, rows })
    }

    /// The identity of the key that this is encrypted under.
    pub fn key_id(&self) -> KeyId {
        self.rows.layout.key
    }

    /// The shape to plan a [`Multiplier`] for, to [`prepare`](Rgsw::prepare) this.
    pub fn shape(&self) -> Result<Shape> {
        self.gadget.product_shape(self.rows.layout.rank, self.rows.layout.degree)
    }

    /// The rows, with their masks expanded.
    pub fn rows(&self) -> impl Iterator<Item = Glwe> {
        self.rows.expand()
    }

    /// Transforms the rows, ready to multiply.
    pub fn prepare(&self, multiplier: &Multiplier) -> Result<PreparedRgsw> {
        let (needed, planned) = (self.shape()?, multiplier.shape());
        ensure!(
            *planned == needed,
            InvalidArgument,
            "the multiplier is for {planned:?}, not {needed:?}"
        );
        let mut columns: Vec<_> = (0..=self.rows.layout.rank.0).map(|_| Vec::new()).collect();
        for row in self.rows() {
            for (column, poly) in columns.iter_mut().zip(&row.polys) {
                column.push(multiplier.torus_spectrum(poly)?);
            }
        }
        Ok(PreparedRgsw {
            key: self.key_id(),
            gadget: self.gadget,
            multiplier: multiplier.clone(),
            columns,
        })
    }

    /// Keeps only the top `body_bytes` (1 to 8) of each body word. That adds noise, and costs no security.
    #[doc(hidden)]
    #[must_use]
    pub fn shortened(self, body_bytes: usize) -> Self {
        Self { rows: self.rows.shortened(body_bytes), ..self }
    }

    #[doc(hidden)]
    pub fn encode_rows(&self, out: &mut Vec<u8>) {
        self.rows.encode(out);
    }

    #[doc(hidden)]
    pub fn decode_rows(fields: &mut Fields, layout: RowLayout, gadget: Gadget) -> Result<Self> {
        Ok(Self {
            gadget,
            rows: Rows::decode(fields, layout, (layout.rank.0 + 1) * gadget.levels())?,
        })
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
        Ok(Glwe { key: self.key, polys: polys.collect::<Result<_>>()?, mask_seed: None })
    }

    /// The external product with a **public** polynomial, given as the spectra of its digits. That has no
    /// mask, so only the last rows take part.
    #[doc(hidden)]
    pub fn public_product(&self, digits: &[SmallSpectrum]) -> Result<Glwe> {
        let first = (self.columns.len() - 1) * self.gadget.levels();
        let polys = self.columns.iter().map(|column| self.multiplier.dot(digits, &column[first..]));
        Ok(Glwe { key: self.key, polys: polys.collect::<Result<_>>()?, mask_seed: None })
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
        f.debug_struct("Rgsw").field("key", &self.key_id()).finish_non_exhaustive()
    }
}

impl fmt::Debug for PreparedRgsw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PreparedRgsw").field("key", &self.key).finish_non_exhaustive()
    }
}
