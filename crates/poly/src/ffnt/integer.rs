//! Products of integer polynomials.

use blindgate_base::{Result, ensure};

use super::{
    convert::{to_integer, to_wide_integer},
    exactness::worst_error,
    transform::Transform,
};
use crate::{Aligned, Degree, Kernel, Poly, vector::power_of_two};

/// Multiplies integer polynomials by the FFNT. It keeps its working memory between calls.
///
/// ```
/// use blindgate_poly::{Degree, IntegerMultiplier, Poly};
///
/// let mut multiplier = IntegerMultiplier::new(Degree::new(2)?)?;
/// // (2^60 + X)(3 + 2^50·X) = 3·2^60 − 2^50 + (2^110 + 3)·X
/// let product = multiplier.multiply(&Poly::new(vec![1 << 60, 1])?, &Poly::new(vec![3, 1 << 50])?)?;
/// assert_eq!(product.coefficients(), [(3 << 60) - (1 << 50), (1 << 110) + 3]);
/// # Ok::<(), blindgate_base::Error>(())
/// ```
#[derive(Debug)]
pub struct IntegerMultiplier {
    degree: Degree,
    transform: Transform,
    spectra: [Aligned<u64>; 2],
}

impl IntegerMultiplier {
    /// A multiplier on the kernel that [`Kernel::detect`] picks.
    pub fn new(degree: Degree) -> Result<Self> {
        Ok(Self::with_kernel(degree, Kernel::detect()?))
    }

    /// A multiplier on a given kernel.
    pub fn with_kernel(degree: Degree, kernel: Kernel) -> Self {
        let spectra = [(); 2].map(|_| Aligned::zeroed(degree.get()));
        Self { degree, transform: Transform::new(degree, kernel), spectra }
    }

    /// The exact product, for any operands.
    ///
    /// Coefficients that are too large for a provably exact transform are cut into limbs, so the time
    /// grows with their size. If N·max|a|·max|b| reaches 2^127, the result might not fit, and that is
    /// an error.
    pub fn multiply(&mut self, a: &Poly<i64>, b: &Poly<i64>) -> Result<Poly<i128>> {
        self.degree.expect(a.degree())?;
        self.degree.expect(b.degree())?;
        let degree = self.degree.get();
        let largest = [a, b]
            .map(|poly| poly.coefficients().iter().fold(0, |most, c| c.unsigned_abs().max(most)));
        ensure!(
            u128::from(largest[0]) * u128::from(largest[1]) < (1 << 127) / degree as u128,
            InvalidArgument,
            "a product of {degree} coefficients up to {} and {} might not fit 128 bits",
            largest[0],
            largest[1]
        );
        let [cut_a, cut_b] = Cut::cheapest(degree, largest);
        let (transform, sum) = (&self.transform, &mut self.spectra[0]);
        let limbs_a = cut_a.spectra(transform, a);
        let limbs_b = cut_b.spectra(transform, b);

        let mut product = Poly::<i128>::zero(self.degree);
        for (i, limb_a) in (0..).zip(&limbs_a) {
            for (j, limb_b) in (0..).zip(&limbs_b) {
                let shift = i * cut_a.bits + j * cut_b.bits;
                sum.copy_from_slice(limb_a);
                transform.multiply(limb_b, sum);
                transform.inverse(sum, product.coefficients_mut(), |total, value| {
                    *total = total.wrapping_add(i128::from(to_integer(value) as i64) << shift);
                });
            }
        }
        Ok(product)
    }

    /// The product by one floating-point transform, rounded and taken modulo 2^64. It allocates
    /// nothing. **It is exact only as far as [`Exactness`](crate::Exactness) says.**
    pub fn multiply_rounded(
        &mut self,
        a: &Poly<i32>,
        b: &Poly<i32>,
        product: &mut Poly<i64>,
    ) -> Result<()> {
        self.approximate(a, b, product, |c, value| *c = to_wide_integer(value) as i64)
    }

    /// The same before rounding, which shows the transform's error.
    pub fn multiply_unrounded(
        &mut self,
        a: &Poly<i32>,
        b: &Poly<i32>,
        product: &mut Poly<f64>,
    ) -> Result<()> {
        self.approximate(a, b, product, |c, value| *c = value)
    }

    fn approximate<T>(
        &mut self,
        a: &Poly<i32>,
        b: &Poly<i32>,
        product: &mut Poly<T>,
        write: impl Fn(&mut T, f64),
    ) -> Result<()> {
        [a.degree(), b.degree(), product.degree()]
            .into_iter()
            .try_for_each(|found| self.degree.expect(found))?;
        let (transform, [left, right]) = (&self.transform, &mut self.spectra);
        transform.forward(a.coefficients(), left, 1.0, f64::from);
        transform.forward(b.coefficients(), right, 1.0, f64::from);
        transform.multiply(left, right);
        transform.inverse(right, product.coefficients_mut(), write);
        Ok(())
    }
}

/// How an operand is cut: into `limbs` pieces of `bits` bits of its magnitude, each with its sign.
#[derive(Clone, Copy)]
struct Cut {
    limbs: u32,
    bits: u32,
}

impl Cut {
    /// The cuts with the fewest transforms whose products are all provably exact.
    fn cheapest(degree: usize, largest: [u64; 2]) -> [Self; 2] {
        let cuts = |largest: u64| {
            let width = (u64::BITS - largest.leading_zeros()).max(1);
            (1..=width.min(8)).map(move |limbs| Self { limbs, bits: width.div_ceil(limbs) })
        };
        let pairs = cuts(largest[0]).flat_map(|a| cuts(largest[1]).map(move |b| [a, b]));
        pairs
            .filter(|[a, b]| worst_error(degree, 1, power_of_two((a.bits + b.bits) as i32)) < 0.5)
            .min_by_key(|[a, b]| a.limbs + b.limbs + a.limbs * b.limbs)
            .expect("limbs of 8 bits are exact at every degree")
    }

    fn spectra(self, transform: &Transform, poly: &Poly<i64>) -> Vec<Aligned<u64>> {
        let spectrum = |index: u32| {
            let limb = |c: i64| {
                (c.unsigned_abs() >> (index * self.bits) & ((1 << self.bits) - 1)) as i64
                    * c.signum()
            };
            let mut spectrum = Aligned::zeroed(transform.degree);
            transform.forward(poly.coefficients(), &mut spectrum, 1.0, |c| limb(c) as f64);
            spectrum
        };
        (0..self.limbs).map(spectrum).collect()
    }
}
