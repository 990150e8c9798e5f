//! The forward and inverse transform, in place.
//!
//! Outer passes split nodes in four until each spans four vectors, which is a *leaf*. A leaf is then
//! finished in registers. The spectrum stays in the order that this leaves it in: products do not care.

use std::fmt;

use bytemuck::cast_slice;

use super::{
    complex::{Complex, Stored, join2, join4, load_four, split2, split4, store_four},
    twiddles::{self, Powers},
};
use crate::{Aligned, Degree, Kernel, vector::Vector};

/// Complex values in a block that is finished before the next is begun: 16 KiB, to stay in L1.
const BLOCK: usize = 1024;

/// The tables for one degree on one kernel.
pub(super) struct Transform {
    pub degree: usize,
    pub kernel: Kernel,
    across: Vec<Powers>,
    within: Aligned<f64>,
}

impl fmt::Debug for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Transform({}, {:?})", self.degree, self.kernel)
    }
}

/// Something to do beside each butterfly.
pub(super) trait Background {
    fn tick<V: Vector>(&mut self);
}

impl Background for () {
    #[inline(always)]
    fn tick<V: Vector>(&mut self) {}
}

/// A [`Transform`]'s tables, as vectors of type `V`.
#[derive(Clone, Copy)]
pub(super) struct Tables<'a, V: Vector> {
    across: &'a [Powers],
    within: &'a [Stored<V>],
    /// The number of leaves, which is also the node number of the first.
    leaves: usize,
}

impl Transform {
    pub(super) fn new(degree: Degree, kernel: Kernel) -> Self {
        let degree = degree.get();
        let kernel = if degree / 2 < 4 * kernel.lanes() { Kernel::SCALAR } else { kernel };
        let vectors = degree / 2 / kernel.lanes();
        let across = twiddles::across_vectors(vectors);
        Self { degree, kernel, across, within: twiddles::within_vectors(vectors, kernel.lanes()) }
    }

    /// `V` must be the kernel's vector type, and `degree` this transform's. The degree is an argument
    /// so that a caller can make it a constant.
    #[inline(always)]
    pub(super) fn tables<V: Vector>(&self, degree: usize) -> Tables<'_, V> {
        let leaves = degree / (8 * V::LANES);
        let within = &cast_slice(&self.within)[..leaves * Tables::<V>::PER_LEAF];
        Tables { across: &self.across[..(2 * leaves).max(2)], within, leaves }
    }
}

impl<V: Vector> Tables<'_, V> {
    const PER_LEAF: usize = match V::LANES {
        1 => 0,
        4 => 3,
        _ => 5,
    };

    /// From folded coefficients to the values at the roots of X^(N/2) − i.
    #[inline(always)]
    pub(super) fn forward(self, data: &mut [Stored<V>]) {
        if let [a, b] = data {
            let halves = split2([Complex::load(a), Complex::load(b)], self.powers(1)[1]);
            (*a, *b) = (halves[0].stored(), halves[1].stored());
        }
        let block_len = Self::block_len(data.len());
        self.split(data, 1, block_len, &mut ());
        let blocks = data.len() / block_len;
        for (node, block) in (blocks..).zip(data.chunks_exact_mut(block_len)) {
            self.split(block, node, 4, &mut ());
            for (leaf, four) in (node * block_len / 4..).zip(block.as_chunks_mut().0) {
                store_four(self.split_leaf(load_four(four), leaf), four);
            }
        }
    }

    /// Undoes [`forward`](Self::forward), up to a factor of N/2.
    #[inline(always)]
    pub(super) fn inverse(self, data: &mut [Stored<V>]) {
        let block_len = Self::block_len(data.len());
        let blocks = data.len() / block_len;
        for (node, block) in (blocks..).zip(data.chunks_exact_mut(block_len)) {
            for (leaf, four) in (node * block_len / 4..).zip(block.as_chunks_mut().0) {
                store_four(self.join_leaf(load_four(four), leaf), four);
            }
            self.join(block, node, 4, &mut ());
        }
        self.join(data, 1, block_len, &mut ());
        if let [a, b] = data {
            let halves = join2([Complex::load(a), Complex::load(b)], self.powers(1)[1]);
            (*a, *b) = (halves[0].stored(), halves[1].stored());
        }
    }

    #[inline(always)]
    fn block_len(mut len: usize) -> usize {
        while len * V::LANES > BLOCK {
            len /= 4;
        }
        len
    }

    #[inline(always)]
    pub(super) fn powers(self, node: usize) -> [Complex<V>; 3] {
        let [w, w2, w3] = self.across[node];
        [Complex::splat(w), Complex::splat(w2), Complex::splat(w3)]
    }

    /// Splits `node`, which spans `data`, until its parts are `part_len` long.
    #[inline(always)]
    pub(super) fn split(
        self,
        data: &mut [Stored<V>],
        mut node: usize,
        part_len: usize,
        background: &mut impl Background,
    ) {
        let mut span = data.len();
        while span >= 4 * part_len {
            self.pass4::<true>(data, node, span, background);
            (node, span) = (4 * node, span / 4);
        }
        if span == 2 * part_len {
            self.pass2::<true>(data, node, span);
        }
    }

    /// Undoes [`split`](Self::split).
    #[inline(always)]
    pub(super) fn join(
        self,
        data: &mut [Stored<V>],
        node: usize,
        part_len: usize,
        background: &mut impl Background,
    ) {
        let mut span = part_len;
        if data.len() > span && (data.len() / span).ilog2() % 2 == 1 {
            span *= 2;
            self.pass2::<false>(data, node * (data.len() / span), span);
        }
        while span < data.len() {
            span *= 4;
            self.pass4::<false>(data, node * (data.len() / span), span, background);
        }
    }

    /// Splits or joins consecutive nodes of `span` vectors each, in four.
    #[inline(always)]
    fn pass4<const SPLIT: bool>(
        self,
        data: &mut [Stored<V>],
        first_node: usize,
        span: usize,
        background: &mut impl Background,
    ) {
        for (node, block) in (first_node..).zip(data.chunks_exact_mut(span)) {
            let powers = self.powers(node);
            let [a, b, c, d] = quarters(block);
            for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
                background.tick::<V>();
                let x = [Complex::load(a), Complex::load(b), Complex::load(c), Complex::load(d)];
                let y = if SPLIT { split4(x, powers) } else { join4(x, powers) };
                (*a, *b, *c, *d) = (y[0].stored(), y[1].stored(), y[2].stored(), y[3].stored());
            }
        }
    }

    /// Splits or joins consecutive nodes of `span` vectors each, in two.
    #[inline(always)]
    fn pass2<const SPLIT: bool>(self, data: &mut [Stored<V>], first_node: usize, span: usize) {
        for (node, block) in (first_node..).zip(data.chunks_exact_mut(span)) {
            let w = self.powers(node)[1];
            let (a, b) = block.split_at_mut(span / 2);
            for (a, b) in a.iter_mut().zip(b) {
                let x = [Complex::load(a), Complex::load(b)];
                let y = if SPLIT { split2(x, w) } else { join2(x, w) };
                (*a, *b) = (y[0].stored(), y[1].stored());
            }
        }
    }

    /// Splits the leaf with node number `node` into single values.
    #[inline(always)]
    pub(super) fn split_leaf(self, values: [Complex<V>; 4], node: usize) -> [Complex<V>; 4] {
        let [mut a, mut b, mut c, mut d] = split4(values, self.powers(node));
        if V::LANES == 1 {
            return [a, b, c, d];
        }
        let (halving, powers) = self.lane_twiddles(node);
        if let [first, second] = halving {
            [a, b] = split2(a.swap_halves(b), Complex::load(first));
            [c, d] = split2(c.swap_halves(d), Complex::load(second));
        }
        split4(Complex::transpose([a, b, c, d]), powers)
    }

    /// Undoes [`split_leaf`](Self::split_leaf).
    #[inline(always)]
    pub(super) fn join_leaf(self, mut values: [Complex<V>; 4], node: usize) -> [Complex<V>; 4] {
        if V::LANES > 1 {
            let (halving, powers) = self.lane_twiddles(node);
            values = Complex::transpose(join4(values, powers));
            if let [first, second] = halving {
                let [a, b] = join2([values[0], values[1]], Complex::load(first));
                let [c, d] = join2([values[2], values[3]], Complex::load(second));
                let ([a, b], [c, d]) = (a.swap_halves(b), c.swap_halves(d));
                values = [a, b, c, d];
            }
        }
        join4(values, self.powers(node))
    }

    #[inline(always)]
    fn lane_twiddles(&self, node: usize) -> (&[Stored<V>], [Complex<V>; 3]) {
        let twiddles = &self.within[(node - self.leaves) * Self::PER_LEAF..][..Self::PER_LEAF];
        let (halving, w) = twiddles.split_at(Self::PER_LEAF - 3);
        (halving, [Complex::load(&w[0]), Complex::load(&w[1]), Complex::load(&w[2])])
    }
}

#[inline(always)]
pub(super) fn quarters<T>(data: &mut [T]) -> [&mut [T]; 4] {
    let len = data.len() / 4;
    let (a, rest) = data.split_at_mut(len);
    let (b, rest) = rest.split_at_mut(len);
    let (c, d) = rest.split_at_mut(len);
    [a, b, c, &mut d[..len]]
}
