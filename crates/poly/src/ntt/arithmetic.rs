//! Three ways to compute modulo a prime p, and the butterflies on top of any of them.
//!
//! Each keeps a residue in a form of its own, in the bits of a vector lane.

use crate::{
    tree::Butterflies,
    vector::{ROUNDER, Vector, portable::Portable, power_of_two},
};

/// [`Float`] and [`Montgomery52`] take primes of up to this many bits.
pub(super) const VECTOR_PRIME_BITS: u32 = 50;

pub(super) trait Modular: Copy {
    type V: Vector;

    /// Takes integers below p. As a factor of `mul`, any integer below 2^52 will do.
    fn import(self, integers: Self::V) -> Self::V;
    /// Gives integers below p, from a result of `mul` or `reduce`.
    fn export(self, residues: Self::V) -> Self::V;
    fn add(self, a: Self::V, b: Self::V) -> Self::V;
    fn sub(self, a: Self::V, b: Self::V) -> Self::V;
    /// a·b/R, for the form's own R. `b` must be a constant or a result of `mul`.
    fn mul(self, a: Self::V, b: Self::V) -> Self::V;

    /// Keeps sums from growing, in a form whose `add` and `sub` do not.
    #[inline(always)]
    fn reduce(self, a: Self::V) -> Self::V {
        a
    }
}

/// Signed integers in floats, with R = 1. It needs fused products.
///
/// In units of p: constants and reduced values are at most 1/2, and `mul` by a constant takes x < 4 to
/// at most 1/2 + x/8. So between passes, values stay below 2.2 in a forward transform and below 1 in an
/// inverse one, and within a pass below 4. That is exact for primes of 50 bits, with none to spare.
#[derive(Clone, Copy)]
pub(super) struct Float<V> {
    p: V,
    reciprocal: V,
}

impl<V: Vector> Float<V> {
    #[inline(always)]
    pub(super) fn new(p: u64) -> Self {
        Self { p: V::splat(p as f64), reciprocal: V::splat(1.0 / p as f64) }
    }
}

impl<V: Vector> Modular for Float<V> {
    type V = V;

    #[inline(always)]
    fn import(self, integers: V) -> V {
        let high_bit = V::splat(power_of_two(52));
        integers.xor(high_bit).sub(high_bit)
    }

    #[inline(always)]
    fn export(self, a: V) -> V {
        // |a| < p, so the floor is −1 for a negative residue, and 0 otherwise.
        let high_bit = V::splat(power_of_two(52));
        a.mul(self.reciprocal).floor().neg_mul_add(self.p, a).add(high_bit).xor(high_bit)
    }

    #[inline(always)]
    fn add(self, a: V, b: V) -> V {
        a.add(b)
    }

    #[inline(always)]
    fn sub(self, a: V, b: V) -> V {
        a.sub(b)
    }

    #[inline(always)]
    fn mul(self, a: V, b: V) -> V {
        // A fused product recovers exactly what rounding took from the plain one.
        let high = a.mul(b);
        self.reduce(high).add(a.mul_sub(b, high))
    }

    #[inline(always)]
    fn reduce(self, a: V) -> V {
        let rounder = V::splat(ROUNDER);
        a.mul_add(self.reciprocal, rounder).sub(rounder).neg_mul_add(self.p, a)
    }
}

/// Integers below 2p, with Montgomery's product for R = 2^52.
#[cfg(any(target_arch = "x86_64", test))]
#[derive(Clone, Copy)]
pub(super) struct Montgomery52<V> {
    p: V,
    twice_p: V,
    inverse: V,
}

#[cfg(any(target_arch = "x86_64", test))]
impl<V: crate::vector::Ifma> Montgomery52<V> {
    #[inline(always)]
    pub(super) fn new(p: u64) -> Self {
        let [p, twice_p, inverse] = [p, 2 * p, word_inverse(p)].map(f64::from_bits);
        Self { p: V::splat(p), twice_p: V::splat(twice_p), inverse: V::splat(inverse) }
    }
}

#[cfg(any(target_arch = "x86_64", test))]
impl<V: crate::vector::Ifma> Modular for Montgomery52<V> {
    type V = V;

    #[inline(always)]
    fn import(self, integers: V) -> V {
        integers
    }

    #[inline(always)]
    fn export(self, a: V) -> V {
        a.min_words(a.sub_words(self.p))
    }

    #[inline(always)]
    fn add(self, a: V, b: V) -> V {
        let sum = a.add_words(b);
        sum.min_words(sum.sub_words(self.twice_p))
    }

    #[inline(always)]
    fn sub(self, a: V, b: V) -> V {
        let difference = a.sub_words(b);
        difference.min_words(difference.add_words(self.twice_p))
    }

    #[inline(always)]
    fn mul(self, a: V, b: V) -> V {
        let zero = V::splat(0.0);
        let multiple = zero.add_low_product(zero.add_low_product(a, b), self.inverse);
        self.p.add_high_product(a, b).sub_words(zero.add_high_product(multiple, self.p))
    }
}

/// Integers below p, one at a time, with Montgomery's product for R = 2^64. It takes any odd word.
#[derive(Clone, Copy)]
pub(super) struct Montgomery64 {
    p: u64,
    inverse: u64,
}

type Scalar = Portable<1>;

#[inline(always)]
fn word(scalar: Scalar) -> u64 {
    scalar.lanes()[0].to_bits()
}

impl Montgomery64 {
    pub(super) fn new(p: u64) -> Self {
        Self { p, inverse: word_inverse(p) }
    }

    #[inline(always)]
    fn difference(self, a: u64, b: u64) -> Scalar {
        let (difference, borrowed) = a.overflowing_sub(b);
        let correction = std::hint::select_unpredictable(borrowed, self.p, 0);
        Scalar::splat(f64::from_bits(difference.wrapping_add(correction)))
    }
}

impl Modular for Montgomery64 {
    type V = Scalar;

    #[inline(always)]
    fn import(self, integers: Scalar) -> Scalar {
        integers
    }

    #[inline(always)]
    fn export(self, a: Scalar) -> Scalar {
        a
    }

    #[inline(always)]
    fn add(self, a: Scalar, b: Scalar) -> Scalar {
        self.difference(word(a), self.p - word(b))
    }

    #[inline(always)]
    fn sub(self, a: Scalar, b: Scalar) -> Scalar {
        self.difference(word(a), word(b))
    }

    #[inline(always)]
    fn mul(self, a: Scalar, b: Scalar) -> Scalar {
        let product = u128::from(word(a)) * u128::from(word(b));
        let multiple = u128::from((product as u64).wrapping_mul(self.inverse)) * u128::from(self.p);
        self.difference((product >> 64) as u64, (multiple >> 64) as u64)
    }
}

/// 1/p modulo 2^64. Each of Newton's steps doubles the bits that are right.
#[inline(always)]
fn word_inverse(p: u64) -> u64 {
    (0..5).fold(p, |x, _| x.wrapping_mul(2u64.wrapping_sub(p.wrapping_mul(x))))
}

/// The butterflies of the NTT. A node's roots are its first child's, its own, and its second child's.
/// For joining they are the inverses of those.
#[derive(Clone, Copy)]
pub(super) struct Residues<M>(pub M);

impl<M: Modular> Residues<M> {
    #[inline(always)]
    fn split(self, a: M::V, b: M::V, root: M::V) -> [M::V; 2] {
        let product = self.0.mul(b, root);
        [self.0.add(a, product), self.0.sub(a, product)]
    }

    #[inline(always)]
    fn join(self, a: M::V, b: M::V, root: M::V) -> [M::V; 2] {
        [self.0.add(a, b), self.0.mul(self.0.sub(a, b), root)]
    }
}

impl<M: Modular> Butterflies for Residues<M> {
    type V = M::V;
    const PARTS: usize = 1;
    type Value = M::V;
    type Stored = <M::V as Vector>::Lanes;

    #[inline(always)]
    fn splat(parts: &[f64]) -> M::V {
        M::V::splat(parts[0])
    }

    #[inline(always)]
    fn load(stored: &Self::Stored) -> M::V {
        M::V::load(stored)
    }

    #[inline(always)]
    fn stored(value: M::V) -> Self::Stored {
        value.lanes()
    }

    #[inline(always)]
    fn transpose(rows: [M::V; 4]) -> [M::V; 4] {
        M::V::transpose(rows)
    }

    #[inline(always)]
    fn swap_halves([a, b]: [M::V; 2]) -> [M::V; 2] {
        a.swap_halves(b)
    }

    #[inline(always)]
    fn split2(self, [a, b]: [M::V; 2], root: M::V) -> [M::V; 2] {
        self.split(self.0.reduce(a), b, root)
    }

    #[inline(always)]
    fn join2(self, [a, b]: [M::V; 2], root: M::V) -> [M::V; 2] {
        let [sum, difference] = self.join(a, b, root);
        [self.0.reduce(sum), difference]
    }

    #[inline(always)]
    fn split4(self, [a, b, c, d]: [M::V; 4], [first, own, second]: [M::V; 3]) -> [M::V; 4] {
        let ([a, c], [b, d]) = (self.split2([a, c], own), self.split(b, d, own));
        let ([a, b], [c, d]) = (self.split(a, b, first), self.split(c, d, second));
        [a, b, c, d]
    }

    #[inline(always)]
    fn join4(self, [a, b, c, d]: [M::V; 4], [first, own, second]: [M::V; 3]) -> [M::V; 4] {
        let ([a, b], [c, d]) = (self.join(a, b, first), self.join(c, d, second));
        let ([a, c], [b, d]) = (self.join2([a, c], own), self.join2([b, d], own));
        [a, b, c, d]
    }
}
