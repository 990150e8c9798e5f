//! The three steps of a product on slices of words, each run on the transform's kernel.

use std::marker::PhantomData;

use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    complex::{Complex, Fourier, Stored},
    convert::{fold, unfold},
    twiddles,
};
use crate::{
    Degree, Kernel,
    tree::{Roots, Tree},
    vector::{Task, Vector},
};

/// The tables for one degree on one kernel.
#[derive(Debug)]
pub(super) struct Transform {
    pub degree: usize,
    pub kernel: Kernel,
    roots: Roots,
}

impl Transform {
    pub(super) fn new(degree: Degree, kernel: Kernel) -> Self {
        let degree = degree.get();
        let kernel = if degree / 2 < 4 * kernel.lanes() { Kernel::SCALAR } else { kernel };
        let lanes = kernel.lanes();
        let roots = Roots::new(degree / 2 / lanes, lanes, |node, i| twiddles::root(node, i + 1));
        Self { degree, kernel, roots }
    }

    /// `V` must be the kernel's vector type, and `degree` this transform's.
    #[inline(always)]
    pub(super) fn tree<V: Vector>(&self, degree: usize) -> Tree<'_, Fourier<V>> {
        self.roots.tree(Fourier(PhantomData), degree)
    }

    /// Writes the spectrum of the converted coefficients times `scale`.
    pub(super) fn forward<T: Copy>(
        &self,
        coefficients: &[T],
        spectrum: &mut [u64],
        scale: f64,
        convert: impl Fn(T) -> f64,
    ) {
        self.kernel.run(Fold(coefficients, spectrum, scale, convert));
        self.in_place::<true>(spectrum);
    }

    /// Multiplies `product` by another spectrum.
    pub(super) fn multiply(&self, factor: &[u64], product: &mut [u64]) {
        self.kernel.run(Multiply(factor, product));
    }

    /// Adds the pointwise product of two spectra to `sum`.
    pub(super) fn multiply_add(&self, a: &[u64], b: &[u64], sum: &mut [u64]) {
        self.kernel.run(MultiplyAdd(a, b, sum));
    }

    /// Calls `write` on each coefficient with its value, and spoils the spectrum.
    pub(super) fn inverse<T>(
        &self,
        spectrum: &mut [u64],
        coefficients: &mut [T],
        write: impl Fn(&mut T, f64),
    ) {
        self.in_place::<false>(spectrum);
        self.kernel.run(Unfold(spectrum, coefficients, 2.0 / self.degree as f64, write));
    }

    fn in_place<const FORWARD: bool>(&self, data: &mut [u64]) {
        self.kernel.run(InPlace::<FORWARD>(self, data));
    }
}

struct InPlace<'a, const FORWARD: bool>(&'a Transform, &'a mut [u64]);

impl<const FORWARD: bool> Task for InPlace<'_, FORWARD> {
    type Output = ();
    #[inline(always)]
    fn run<V: Vector>(self) {
        let (tree, data) = (self.0.tree::<V>(self.0.degree), cast_slice_mut(self.1));
        if FORWARD { tree.forward(data) } else { tree.inverse(data) }
    }
}

struct Fold<'a, T, F>(&'a [T], &'a mut [u64], f64, F);

impl<T: Copy, F: Fn(T) -> f64> Task for Fold<'_, T, F> {
    type Output = ();
    #[inline(always)]
    fn run<V: Vector>(self) {
        fold::<V, T>(self.0, cast_slice_mut(self.1), self.2, self.3);
    }
}

struct Unfold<'a, T, F>(&'a [u64], &'a mut [T], f64, F);

impl<T, F: Fn(&mut T, f64)> Task for Unfold<'_, T, F> {
    type Output = ();
    #[inline(always)]
    fn run<V: Vector>(self) {
        unfold::<V, T>(cast_slice(self.0), self.1, self.2, self.3);
    }
}

struct Multiply<'a>(&'a [u64], &'a mut [u64]);

impl Task for Multiply<'_> {
    type Output = ();
    #[inline(always)]
    fn run<V: Vector>(self) {
        for (product, factor) in cast_slice_mut(self.1).iter_mut().zip(cast_slice(self.0)) {
            *product = Complex::<V>::load(product).mul(Complex::load(factor)).stored();
        }
    }
}

struct MultiplyAdd<'a>(&'a [u64], &'a [u64], &'a mut [u64]);

impl Task for MultiplyAdd<'_> {
    type Output = ();
    #[inline(always)]
    fn run<V: Vector>(self) {
        let factors = cast_slice::<_, Stored<V>>(self.0).iter().zip(cast_slice(self.1));
        for (sum, (a, b)) in cast_slice_mut(self.2).iter_mut().zip(factors) {
            *sum = Complex::<V>::load(a).mul_add(Complex::load(b), Complex::load(sum)).stored();
        }
    }
}
