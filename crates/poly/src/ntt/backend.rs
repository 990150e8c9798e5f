//! Exact torus products, by residues modulo two or three primes.

use blindgate_base::Result;

use super::{
    rns::Basis,
    transform::{Constant, Step, Transform},
};
use crate::{
    Backend, Kernel, Plan, Shape,
    vector::{float_to_small, small_to_float},
};

/// The exact backend: its results are the same bits on every CPU and kernel.
///
/// It computes each sum of products as integers, modulo enough primes to hold it, and then reduces it
/// modulo 2^64. That takes several times the time, and twice the memory, of [`Ffnt`](crate::Ffnt).
#[derive(Clone, Copy, Debug)]
pub struct Ntt {
    kernel: Kernel,
}

impl Ntt {
    /// The backend on the kernel that [`Kernel::detect`] picks.
    pub fn new() -> Result<Self> {
        Kernel::detect().map(Self::with_kernel)
    }

    /// The backend on a given kernel.
    pub fn with_kernel(kernel: Kernel) -> Self {
        Self { kernel }
    }
}

impl Backend for Ntt {
    fn plan(&self, shape: &Shape) -> Result<Box<dyn Plan>> {
        let degree = shape.degree().get();
        let small = (shape.terms() as f64) * (degree as f64) * f64::from(shape.small_bound());
        let basis = Basis::new(shape.degree(), 64.0 + libm::log2(small), self.kernel)?;
        let wrapped = |skip| basis.other_primes(skip).fold(1, u64::wrapping_mul);
        let prime = |(index, transform): (usize, &Transform)| Prime {
            halves: [1, 1 << 32].map(|weight| transform.constant(weight)),
            cofactor: wrapped(Some(index)),
            reciprocal: 1.0 / transform.prime as f64,
        };
        let primes = basis.transforms.iter().enumerate().map(prime).collect();
        Ok(Box::new(NttPlan { degree, kernel: self.kernel, modulus: wrapped(None), primes, basis }))
    }
}

/// A spectrum is one transform after another, for each prime.
#[derive(Debug)]
struct NttPlan {
    degree: usize,
    kernel: Kernel,
    basis: Basis,
    primes: Vec<Prime>,
    /// The product M of the primes, modulo 2^64.
    modulus: u64,
}

#[derive(Debug)]
struct Prime {
    /// The weights of the two halves of a word.
    halves: [Constant; 2],
    /// M/p modulo 2^64.
    cofactor: u64,
    reciprocal: f64,
}

impl Plan for NttPlan {
    fn spectrum_words(&self) -> usize {
        self.primes.len() * self.degree
    }

    fn error_variance(&self) -> f64 {
        0.0
    }

    fn forward_small(&self, coefficients: &[i32], spectrum: &mut [u64]) {
        for (transform, words) in self.basis.transforms.iter().zip(spectrum.chunks_mut(self.degree))
        {
            self.kernel.vectorize(
                #[inline(always)]
                || {
                    for (word, &c) in words.iter_mut().zip(coefficients) {
                        *word = (c as u64).wrapping_add(transform.prime & (c >> 31) as u64);
                    }
                },
            );
            transform.run(words, &[Step::Import, Step::Forward]);
        }
    }

    fn forward_torus(&self, coefficients: &[u64], spectrum: &mut [u64]) {
        let high: Vec<_> = coefficients.iter().map(|c| c >> 32).collect();
        for (index, words) in spectrum.chunks_mut(self.degree).enumerate() {
            words.iter_mut().zip(coefficients).for_each(|(word, c)| *word = c & 0xffff_ffff);
            let combine = Step::Combine { high: &high, factors: self.primes[index].halves };
            let steps = [combine, Step::Forward, Step::Scale(self.basis.scales[index])];
            self.basis.transforms[index].run(words, &steps);
        }
    }

    fn multiply_add(&self, small: &[u64], torus: &[u64], sum: &mut [u64]) {
        let factors = small.chunks(self.degree).zip(torus.chunks(self.degree));
        for ((transform, sum), (small, torus)) in
            self.basis.transforms.iter().zip(sum.chunks_mut(self.degree)).zip(factors)
        {
            transform.run(sum, &[Step::MultiplyAdd(small, torus)]);
        }
    }

    fn inverse(&self, sum: &mut [u64], coefficients: &mut [u64]) {
        let mut laps = vec![0.0; self.degree];
        coefficients.fill(0);
        let primes = self.basis.transforms.iter().zip(&self.primes);
        for ((transform, prime), residues) in primes.zip(sum.chunks_mut(self.degree)) {
            transform.run(residues, &[Step::Inverse]);
            self.kernel.vectorize(
                #[inline(always)]
                || {
                    for ((c, laps), &y) in coefficients.iter_mut().zip(&mut laps).zip(&*residues) {
                        *c = c.wrapping_add(y.wrapping_mul(prime.cofactor));
                        *laps += small_to_float(y) * prime.reciprocal;
                    }
                },
            );
        }
        self.kernel.vectorize(
            #[inline(always)]
            || {
                for (c, &laps) in coefficients.iter_mut().zip(&laps) {
                    *c = c.wrapping_sub(float_to_small(laps).wrapping_mul(self.modulus));
                }
            },
        );
    }
}
