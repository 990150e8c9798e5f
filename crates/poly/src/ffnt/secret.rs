//! Exact products with a secret key.

use std::fmt;

use blindgate_base::{Result, ensure};
use zeroize::Zeroize;

use super::{convert::to_integer, exactness::worst_error, transform::Transform};
use crate::{Aligned, Kernel, Shape, vector::power_of_two};

/// Computes Σ secret\[j\] · torus\[j\] exactly, so the result is the same on every kernel.
///
/// Torus words are cut into limbs narrow enough that the transform's error provably stays below 1/2.
/// No branch or index depends on a value, and all that depends on the secret is wiped after use.
pub struct SecretMultiplier {
    transform: Transform,
    spectra: Wiped,
    limb_bits: u32,
}

impl SecretMultiplier {
    /// Takes `shape.terms()` polynomials, back to back, within the shape's bound.
    pub fn new(kernel: Kernel, shape: &Shape, secret: &[i8]) -> Result<Self> {
        let degree = shape.degree().get();
        assert_eq!(secret.len(), degree * shape.terms());
        let exact = |bits: &u32| {
            let products = f64::from(shape.small_bound()) * power_of_two(*bits as i32 - 1);
            worst_error(degree, shape.terms(), products) < 0.5
        };
        let limb_bits = [32, 22, 16, 8].into_iter().find(exact);
        ensure!(limb_bits.is_some(), Unsupported, "the key is too large for exact products");

        let transform = Transform::new(shape.degree(), kernel);
        let mut spectra = Wiped(Aligned::zeroed(secret.len()));
        for (poly, spectrum) in secret.chunks(degree).zip(spectra.0.chunks_mut(degree)) {
            transform.forward(poly, spectrum, 1.0, f64::from);
        }
        Ok(Self { transform, spectra, limb_bits: limb_bits.unwrap_or_default() })
    }

    /// Adds Σ secret\[j\] · torus\[j\] to `sum`, modulo 2^64.
    pub fn add_dot(&self, torus: &[&[u64]], sum: &mut [u64]) {
        let (degree, bits) = (self.transform.degree, self.limb_bits);
        assert!(torus.len() * degree == self.spectra.0.len() && sum.len() == degree);
        // An RGSW row's message is added to its mask, so that is secret too.
        let mut limb_spectrum = Wiped(Aligned::zeroed(degree));
        let mut product = Wiped(Aligned::zeroed(degree));

        // Adding half of each limb's range, and taking it off limb by limb, balances the limbs.
        let shifts = (0..64).step_by(bits as usize);
        let half = 1u64 << (bits - 1);
        let offset = shifts.clone().fold(0, |offset, shift| offset | half << shift);
        for shift in shifts {
            let limb = |word: u64| {
                let raised = word.wrapping_add(offset) >> shift & (2 * half - 1);
                f64::from(raised.wrapping_sub(half) as i32)
            };
            product.0.fill(0);
            for (poly, secret) in torus.iter().zip(self.spectra.0.chunks(degree)) {
                assert_eq!(poly.len(), degree);
                self.transform.forward(poly, &mut limb_spectrum.0, 1.0, limb);
                self.transform.multiply_add(secret, &limb_spectrum.0, &mut product.0);
            }
            self.transform.inverse(&mut product.0, sum, |word, value| {
                *word = word.wrapping_add(to_integer(value) << shift);
            });
        }
    }
}

struct Wiped(Aligned<u64>);

impl Drop for Wiped {
    fn drop(&mut self) {
        self.0.zeroize();
    }
}

impl fmt::Debug for SecretMultiplier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SecretMultiplier").finish_non_exhaustive()
    }
}
