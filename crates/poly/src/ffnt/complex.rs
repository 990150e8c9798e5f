//! Vectors of complex numbers, and the butterflies on them.

use std::marker::PhantomData;

use crate::{tree::Butterflies, vector::Vector};

/// A [`Complex`] in memory: the real parts, then the imaginary parts.
pub(super) type Stored<V> = [<V as Vector>::Lanes; 2];

#[derive(Clone, Copy)]
pub(super) struct Complex<V> {
    pub re: V,
    pub im: V,
}

impl<V: Vector> Complex<V> {
    #[inline(always)]
    pub(super) fn load([re, im]: &Stored<V>) -> Self {
        Self { re: V::load(re), im: V::load(im) }
    }

    #[inline(always)]
    pub(super) fn stored(self) -> Stored<V> {
        [self.re.lanes(), self.im.lanes()]
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re.add(other.re), im: self.im.add(other.im) }
    }

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re.sub(other.re), im: self.im.sub(other.im) }
    }

    /// `self + i · other` and `self − i · other`
    #[inline(always)]
    fn add_sub_times_i(self, other: Self) -> [Self; 2] {
        [
            Self { re: self.re.sub(other.im), im: self.im.add(other.re) },
            Self { re: self.re.add(other.im), im: self.im.sub(other.re) },
        ]
    }

    #[inline(always)]
    pub(super) fn mul(self, other: Self) -> Self {
        Self {
            re: self.im.neg_mul_add(other.im, self.re.mul(other.re)),
            im: self.im.mul_add(other.re, self.re.mul(other.im)),
        }
    }

    /// `self` times the conjugate of `other`.
    #[inline(always)]
    fn mul_conjugate(self, other: Self) -> Self {
        Self {
            re: self.im.mul_add(other.im, self.re.mul(other.re)),
            im: self.re.neg_mul_add(other.im, self.im.mul(other.re)),
        }
    }

    /// `self · factor + term`
    #[inline(always)]
    pub(super) fn mul_add(self, factor: Self, term: Self) -> Self {
        Self {
            re: self.im.neg_mul_add(factor.im, self.re.mul_add(factor.re, term.re)),
            im: self.im.mul_add(factor.re, self.re.mul_add(factor.im, term.im)),
        }
    }
}

/// The butterflies of the FFNT. A node's roots are w, w² and w³, where w⁴ is its constant.
#[derive(Clone, Copy)]
pub(super) struct Fourier<V>(pub PhantomData<V>);

impl<V: Vector> Butterflies for Fourier<V> {
    type V = V;
    const PARTS: usize = 2;
    type Value = Complex<V>;
    type Stored = Stored<V>;

    #[inline(always)]
    fn splat(parts: &[f64]) -> Complex<V> {
        Complex { re: V::splat(parts[0]), im: V::splat(parts[1]) }
    }

    #[inline(always)]
    fn load(stored: &Stored<V>) -> Complex<V> {
        Complex::load(stored)
    }

    #[inline(always)]
    fn stored(value: Complex<V>) -> Stored<V> {
        value.stored()
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Complex<V>; 4]) -> [Complex<V>; 4] {
        let re = V::transpose([a.re, b.re, c.re, d.re]);
        let im = V::transpose([a.im, b.im, c.im, d.im]);
        [
            Complex { re: re[0], im: im[0] },
            Complex { re: re[1], im: im[1] },
            Complex { re: re[2], im: im[2] },
            Complex { re: re[3], im: im[3] },
        ]
    }

    #[inline(always)]
    fn swap_halves([a, b]: [Complex<V>; 2]) -> [Complex<V>; 2] {
        let (re, im) = (a.re.swap_halves(b.re), a.im.swap_halves(b.im));
        [Complex { re: re[0], im: im[0] }, Complex { re: re[1], im: im[1] }]
    }

    /// The values of a + b·Y at Y = w and −w, in six fused operations.
    #[inline(always)]
    fn split2(self, [a, b]: [Complex<V>; 2], w: Complex<V>) -> [Complex<V>; 2] {
        let plus = b.mul_add(w, a);
        let two = V::splat(2.0);
        [plus, Complex { re: a.re.mul_sub(two, plus.re), im: a.im.mul_sub(two, plus.im) }]
    }

    #[inline(always)]
    fn join2(self, [plus, minus]: [Complex<V>; 2], w: Complex<V>) -> [Complex<V>; 2] {
        [plus.add(minus), plus.sub(minus).mul_conjugate(w)]
    }

    /// The values of a + b·Y + c·Y² + d·Y³ at Y = w, −w, iw and −iw.
    ///
    /// Two thirds of its 24 operations are fused products and one third sums, which suits CPUs with
    /// separate adders and costs the others nothing.
    #[inline(always)]
    fn split4(
        self,
        [a, b, c, d]: [Complex<V>; 4],
        [w, w2, w3]: [Complex<V>; 3],
    ) -> [Complex<V>; 4] {
        let [even_plus, even_minus] = self.split2([a, c], w2);
        let [odd_plus, odd_minus] = self.split2([b.mul(w), d], w3);
        let [third, fourth] = even_minus.add_sub_times_i(odd_minus);
        [even_plus.add(odd_plus), even_plus.sub(odd_plus), third, fourth]
    }

    #[inline(always)]
    fn join4(
        self,
        [first, second, third, fourth]: [Complex<V>; 4],
        [w, w2, w3]: [Complex<V>; 3],
    ) -> [Complex<V>; 4] {
        let (even_plus, even_minus) = (first.add(second), third.add(fourth));
        let [d, b] = first.sub(second).add_sub_times_i(third.sub(fourth));
        let [a, c] = self.join2([even_plus, even_minus], w2);
        [a, b.mul_conjugate(w), c, d.mul_conjugate(w3)]
    }
}
