//! Vectors of complex numbers, and the butterflies on them.

use crate::vector::Vector;

/// A [`Complex`] in memory: the real parts, then the imaginary parts.
pub(super) type Stored<V> = [<V as Vector>::Lanes; 2];

#[derive(Clone, Copy)]
pub(super) struct Complex<V> {
    pub re: V,
    pub im: V,
}

impl<V: Vector> Complex<V> {
    #[inline(always)]
    pub(super) fn splat([re, im]: [f64; 2]) -> Self {
        Self { re: V::splat(re), im: V::splat(im) }
    }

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

    #[inline(always)]
    pub(super) fn swap_halves(self, other: Self) -> [Self; 2] {
        let (re, im) = (self.re.swap_halves(other.re), self.im.swap_halves(other.im));
        [Self { re: re[0], im: im[0] }, Self { re: re[1], im: im[1] }]
    }

    #[inline(always)]
    pub(super) fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let re = V::transpose([a.re, b.re, c.re, d.re]);
        let im = V::transpose([a.im, b.im, c.im, d.im]);
        [
            Self { re: re[0], im: im[0] },
            Self { re: re[1], im: im[1] },
            Self { re: re[2], im: im[2] },
            Self { re: re[3], im: im[3] },
        ]
    }
}

// `array::map` would do, but is not always inlined into the function that enables the kernel.

#[inline(always)]
pub(super) fn load_four<V: Vector>([a, b, c, d]: &[Stored<V>; 4]) -> [Complex<V>; 4] {
    [Complex::load(a), Complex::load(b), Complex::load(c), Complex::load(d)]
}

#[inline(always)]
pub(super) fn store_four<V: Vector>([a, b, c, d]: [Complex<V>; 4], places: &mut [Stored<V>; 4]) {
    places[0] = a.stored();
    places[1] = b.stored();
    places[2] = c.stored();
    places[3] = d.stored();
}

/// The values of a + b·Y at Y = w and −w, in six fused operations.
#[inline(always)]
pub(super) fn split2<V: Vector>([a, b]: [Complex<V>; 2], w: Complex<V>) -> [Complex<V>; 2] {
    let plus = b.mul_add(w, a);
    let two = V::splat(2.0);
    [plus, Complex { re: a.re.mul_sub(two, plus.re), im: a.im.mul_sub(two, plus.im) }]
}

/// Undoes [`split2`], up to a factor of 2.
#[inline(always)]
pub(super) fn join2<V: Vector>([plus, minus]: [Complex<V>; 2], w: Complex<V>) -> [Complex<V>; 2] {
    [plus.add(minus), plus.sub(minus).mul_conjugate(w)]
}

/// The values of a + b·Y + c·Y² + d·Y³ at Y = w, −w, iw and −iw, given w, w² and w³.
///
/// Two thirds of its 24 operations are fused products and one third sums, which suits CPUs with
/// separate adders and costs the others nothing.
#[inline(always)]
pub(super) fn split4<V: Vector>(
    [a, b, c, d]: [Complex<V>; 4],
    [w, w2, w3]: [Complex<V>; 3],
) -> [Complex<V>; 4] {
    let [even_plus, even_minus] = split2([a, c], w2);
    let [odd_plus, odd_minus] = split2([b.mul(w), d], w3);
    let [third, fourth] = even_minus.add_sub_times_i(odd_minus);
    [even_plus.add(odd_plus), even_plus.sub(odd_plus), third, fourth]
}

/// Undoes [`split4`], up to a factor of 4.
#[inline(always)]
pub(super) fn join4<V: Vector>(
    [first, second, third, fourth]: [Complex<V>; 4],
    [w, w2, w3]: [Complex<V>; 3],
) -> [Complex<V>; 4] {
    let (even_plus, even_minus) = (first.add(second), third.add(fourth));
    let [d, b] = first.sub(second).add_sub_times_i(third.sub(fourth));
    let [a, c] = join2([even_plus, even_minus], w2);
    [a, b.mul_conjugate(w), c, d.mul_conjugate(w3)]
}
