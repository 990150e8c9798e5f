//! Polynomials modulo X^N + 1 and any q.

use std::{
    fmt,
    sync::{Arc, Mutex},
};

use blindgate_base::{Result, ensure};

use super::{
    barrett::Barrett,
    rns::Rns,
    transform::{Constant, Step, Transform},
};
use crate::{Aligned, Degree, Kernel};

const MOST_MODULUS_BITS: usize = 4096;

/// The ring of polynomials modulo X^N + 1 and q, for any q from 2 to 2^4096 − 1. Products are exact.
///
/// Numbers are little-endian 64-bit words, as `num-bigint` and GMP give them. A word-sized prime that
/// is 1 modulo 2N takes one NTT. Any other q takes one for every 25 of its bits, by residues. The time
/// of a product depends on its operands, a little. Clones share their tables.
///
/// ```
/// use blindgate_poly::{Degree, ModRing};
///
/// // q = 2^64 + 13, so each coefficient has two words.
/// let ring = ModRing::new(Degree::new(2)?, &[13, 1])?;
/// let x = ring.poly(&[0, 0, 1, 0])?;
/// let minus_one = ring.multiply(&x, &x)?;
/// assert_eq!(minus_one.coefficients().collect::<Vec<_>>(), [[12, 1], [0, 0]]);
/// # Ok::<(), blindgate_base::Error>(())
/// ```
#[derive(Clone)]
pub struct ModRing(Arc<Tables>);

struct Tables {
    degree: Degree,
    q: Barrett,
    method: Method,
    /// Working memory of finished products. New memory would cost a large product a third more time.
    spare: Mutex<Vec<Vec<Aligned<u64>>>>,
}

enum Method {
    Prime(Transform, Constant),
    Residues(Rns),
}

/// An element of a [`ModRing`].
#[derive(Clone, PartialEq, Eq)]
pub struct ModPoly {
    ring: ModRing,
    words: Vec<u64>,
}

impl ModRing {
    /// The ring for any modulus, on the kernel that [`Kernel::detect`] picks.
    pub fn new(degree: Degree, modulus: &[u64]) -> Result<Self> {
        Self::with_kernel(degree, modulus, Kernel::detect()?)
    }

    /// The ring for a prime with a transform of its own, such as one from
    /// [`ntt_primes`](crate::ntt_primes). Any other modulus is an error.
    pub fn prime(degree: Degree, prime: u64) -> Result<Self> {
        super::primes::find_root(degree, prime)?;
        Self::new(degree, &[prime])
    }

    /// The ring for any modulus, on a given kernel.
    pub fn with_kernel(degree: Degree, modulus: &[u64], kernel: Kernel) -> Result<Self> {
        let modulus =
            &modulus[..modulus.iter().rposition(|&word| word != 0).map_or(0, |top| top + 1)];
        ensure!(
            !matches!(modulus, [] | [1]) && modulus.len() <= MOST_MODULUS_BITS / 64,
            InvalidArgument,
            "a modulus is at least 2, and has at most {MOST_MODULUS_BITS} bits"
        );
        let q = Barrett::new(modulus);
        let direct =
            (modulus.len() == 1).then(|| Transform::new(degree, modulus[0], kernel).ok()).flatten();
        let method = match direct {
            Some(transform) => {
                let scale = transform.scale(1);
                Method::Prime(transform, scale)
            }
            None => Method::Residues(Rns::new(degree, &q, kernel)?),
        };
        Ok(Self(Arc::new(Tables { degree, q, method, spare: Mutex::default() })))
    }

    /// N.
    pub fn degree(&self) -> Degree {
        self.0.degree
    }

    /// q, with no leading zero word. Every coefficient has as many words.
    pub fn modulus(&self) -> &[u64] {
        &self.0.q.words
    }

    /// The primitive 2N-th root of unity that the transform uses, if q has a transform of its own.
    pub fn root(&self) -> Option<u64> {
        match &self.0.method {
            Method::Prime(transform, _) => Some(transform.root),
            Method::Residues(_) => None,
        }
    }

    /// The polynomial with these words: one coefficient after another, constant term first, and each
    /// below q.
    pub fn poly(&self, words: &[u64]) -> Result<ModPoly> {
        let (degree, width) = (self.degree().get(), self.modulus().len());
        ensure!(
            words.len() == degree * width,
            InvalidArgument,
            "expected {degree} coefficients of {width} words each, found {} words",
            words.len()
        );
        for (index, coefficient) in words.chunks_exact(width).enumerate() {
            ensure!(
                self.0.q.exceeds(coefficient),
                InvalidArgument,
                "coefficient {index} is not below the modulus"
            );
        }
        Ok(ModPoly { ring: self.clone(), words: words.to_vec() })
    }

    /// The product of two elements of this ring.
    pub fn multiply(&self, a: &ModPoly, b: &ModPoly) -> Result<ModPoly> {
        for operand in [a, b] {
            ensure!(
                operand.ring == *self,
                InvalidArgument,
                "an operand belongs to {:?}, not to {self:?}",
                operand.ring
            );
        }
        let Tables { degree, q, method, spare } = &*self.0;
        let mut scratch = spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
        let words = match method {
            Method::Prime(transform, scale) => {
                scratch.resize_with(2, || Aligned::zeroed(degree.get()));
                let (left, right) = scratch.split_at_mut(1);
                let (left, right) = (&mut left[0], &mut right[0]);
                right.copy_from_slice(&b.words);
                transform.run(right, &[Step::Import, Step::Forward]);
                left.copy_from_slice(&a.words);
                transform.run(
                    left,
                    &[Step::Import, Step::Forward, Step::Multiply(right, *scale), Step::Inverse],
                );
                left.to_vec()
            }
            Method::Residues(rns) => {
                let mut words = vec![0; a.words.len()];
                rns.multiply(q, &a.words, &b.words, &mut words, &mut scratch);
                words
            }
        };
        if let Ok(mut spare) = spare.lock() {
            spare.push(scratch);
        }
        Ok(ModPoly { ring: self.clone(), words })
    }
}

impl ModPoly {
    /// The ring that this belongs to.
    pub fn ring(&self) -> &ModRing {
        &self.ring
    }

    /// The words, as [`ModRing::poly`] takes them.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The words of each coefficient, constant term first.
    pub fn coefficients(&self) -> impl ExactSizeIterator<Item = &[u64]> {
        self.words.chunks_exact(self.ring.modulus().len())
    }
}

/// Rings are equal if their degrees and moduli are.
impl PartialEq for ModRing {
    fn eq(&self, other: &Self) -> bool {
        self.degree() == other.degree() && self.modulus() == other.modulus()
    }
}

impl Eq for ModRing {}

impl fmt::Debug for ModRing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the ring of degree {} modulo 0x", self.degree().get())?;
        let mut words = self.modulus().iter().rev();
        words.next().into_iter().try_for_each(|word| write!(f, "{word:x}"))?;
        words.try_for_each(|word| write!(f, "{word:016x}"))
    }
}

impl fmt::Debug for ModPoly {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.coefficients()).finish()
    }
}
