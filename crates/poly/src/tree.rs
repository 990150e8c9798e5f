//! The passes that the FFNT and the NTT share.
//!
//! Both evaluate a polynomial at the roots of its modulus, by splitting that modulus again and again.
//! Its factors form a binary tree, numbered like a heap: node 1 is the modulus, and a node X^2m − w²
//! has the children X^m − w (even number) and X^m + w (odd number).
//!
//! Outer passes split nodes in four until each spans four vectors, which is a *leaf*. A leaf is then
//! finished in registers. The spectrum stays in the order that this leaves it in: products do not care,
//! so there is no bit reversal.

use std::fmt;

use bytemuck::{Pod, cast_slice};

use crate::{Aligned, vector::Vector};

/// A block of this many words is finished before the next is begun, so that it stays in L1.
const BLOCK_WORDS: usize = 2048;

/// The arithmetic of a transform, on vectors of values.
///
/// A node's three *roots* are what [`split4`](Self::split4) needs. The middle one is also what
/// [`split2`](Self::split2) needs.
pub(crate) trait Butterflies: Copy {
    type V: Vector;
    /// The words in one value: 2 for a complex number.
    const PARTS: usize;
    type Value: Copy;
    /// A `Value` in memory: a vector for each part.
    type Stored: Pod;

    fn splat(parts: &[f64]) -> Self::Value;
    fn load(stored: &Self::Stored) -> Self::Value;
    fn stored(value: Self::Value) -> Self::Stored;
    /// See [`Vector::transpose`].
    fn transpose(rows: [Self::Value; 4]) -> [Self::Value; 4];
    /// See [`Vector::swap_halves`].
    fn swap_halves(pair: [Self::Value; 2]) -> [Self::Value; 2];

    /// From the two halves of a node's coefficients to its children.
    fn split2(self, halves: [Self::Value; 2], root: Self::Value) -> [Self::Value; 2];
    /// Undoes `split2`, up to a factor of 2.
    fn join2(self, children: [Self::Value; 2], root: Self::Value) -> [Self::Value; 2];
    /// From the four quarters of a node's coefficients to its grandchildren.
    fn split4(self, quarters: [Self::Value; 4], roots: [Self::Value; 3]) -> [Self::Value; 4];
    /// Undoes `split4`, up to a factor of 4.
    fn join4(self, grandchildren: [Self::Value; 4], roots: [Self::Value; 3]) -> [Self::Value; 4];
}

/// Something to do beside each butterfly.
pub(crate) trait Background {
    fn tick<V: Vector>(&mut self);

    /// Called once for the leaves of all polynomials at one place.
    #[inline(always)]
    fn leaf<V: Vector>(&mut self) {}
}

impl Background for () {
    #[inline(always)]
    fn tick<V: Vector>(&mut self) {}
}

/// The roots of a whole tree, laid out for one width of vector.
pub(crate) struct Roots {
    /// The three roots of each node down to the leaves, by its number.
    across: Vec<f64>,
    /// For each leaf, vectors of the roots of the nodes that lie within its vectors. With 8 lanes, two
    /// vectors of middle roots come first, each for the two nodes that `swap_halves` pairs. Then come
    /// three for the nodes that `transpose` lays along the lanes.
    within: Aligned<f64>,
}

impl fmt::Debug for Roots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Roots").finish_non_exhaustive()
    }
}

impl Roots {
    /// `root(node, i)` gives the parts of root i of a node. A spectrum is `vectors` values of `lanes`.
    pub(crate) fn new<const PARTS: usize>(
        vectors: usize,
        lanes: usize,
        root: impl Fn(usize, usize) -> [f64; PARTS],
    ) -> Self {
        let nodes = 0..(vectors / 2).max(2);
        let across =
            nodes.flat_map(|node| [0, 1, 2].map(|i| root(node.max(1), i))).flatten().collect();

        let mut values = Vec::new();
        let mut push = |nodes: &[usize], i: usize| {
            let roots: Vec<_> = nodes.iter().map(|&node| root(node, i)).collect();
            (0..PARTS).for_each(|part| values.extend(roots.iter().map(|root| root[part])));
        };
        for first in (vectors..2 * vectors).step_by(4).filter(|_| lanes > 1) {
            let nodes = if lanes == 8 {
                for pair in [first, first + 2] {
                    push(&[[pair; 4], [pair + 1; 4]].concat(), 1);
                }
                [0, 1, 4, 5, 2, 3, 6, 7].map(|child| 2 * first + child).to_vec()
            } else {
                (first..first + 4).collect()
            };
            (0..3).for_each(|i| push(&nodes, i));
        }
        let mut within = Aligned::zeroed(values.len());
        within.copy_from_slice(&values);
        Self { across, within }
    }

    /// The tree on the vectors that the roots were laid out for. `degree`, the words in a spectrum, is
    /// an argument so that a caller can make it a constant.
    #[inline(always)]
    pub(crate) fn tree<B: Butterflies>(&self, butterflies: B, degree: usize) -> Tree<'_, B> {
        let leaves = degree / (4 * B::PARTS * B::V::LANES);
        let across = &self.across[..3 * B::PARTS * (2 * leaves).max(2)];
        let within = &cast_slice(&self.within)[..leaves * Tree::<B>::PER_LEAF];
        Tree { butterflies, across, within, leaves }
    }

    /// The tree of roots that were laid out for one lane, on vectors with a polynomial in each. It has
    /// only the outer passes, which then reach down to single values.
    #[inline(always)]
    pub(crate) fn tree_in_each_lane<B: Butterflies>(
        &self,
        butterflies: B,
        degree: usize,
    ) -> Tree<'_, B> {
        let leaves = degree / (4 * B::PARTS);
        Tree { butterflies, across: &self.across[..6 * B::PARTS * leaves], within: &[], leaves }
    }
}

/// Butterflies with their roots.
#[derive(Clone, Copy)]
pub(crate) struct Tree<'a, B: Butterflies> {
    butterflies: B,
    across: &'a [f64],
    within: &'a [B::Stored],
    /// The number of leaves, which is also the node number of the first.
    leaves: usize,
}

impl<B: Butterflies> Tree<'_, B> {
    const PER_LEAF: usize = match B::V::LANES {
        1 => 0,
        4 => 3,
        _ => 5,
    };

    /// Whether eight values fit the registers.
    const HOLDS_EIGHT: bool = B::V::LANES == 8;

    /// From coefficients to the values at the roots.
    #[inline(always)]
    pub(crate) fn forward(self, data: &mut [B::Stored]) {
        if data.len() == 2 {
            return self.pass2::<true>(data, 1, 2);
        }
        let block_len = Self::block_len(data.len());
        self.split(data, 1, block_len, &mut ());
        let blocks = data.len() / block_len;
        for (node, block) in (blocks..).zip(data.chunks_exact_mut(block_len)) {
            self.split(block, node, 4, &mut ());
            for (leaf, four) in (node * block_len / 4..).zip(block.as_chunks_mut().0) {
                store_four::<B>(self.split_leaf(load_four::<B>(four), leaf), four);
            }
        }
    }

    /// Undoes [`forward`](Self::forward), up to a factor of the number of values.
    #[inline(always)]
    pub(crate) fn inverse(self, data: &mut [B::Stored]) {
        if data.len() == 2 {
            return self.pass2::<false>(data, 1, 2);
        }
        let block_len = Self::block_len(data.len());
        let blocks = data.len() / block_len;
        for (node, block) in (blocks..).zip(data.chunks_exact_mut(block_len)) {
            for (leaf, four) in (node * block_len / 4..).zip(block.as_chunks_mut().0) {
                store_four::<B>(self.join_leaf(load_four::<B>(four), leaf), four);
            }
            self.join(block, node, 4, &mut ());
        }
        self.join(data, 1, block_len, &mut ());
    }

    #[inline(always)]
    fn block_len(mut len: usize) -> usize {
        while len * B::PARTS * B::V::LANES > BLOCK_WORDS {
            len /= 4;
        }
        len
    }

    #[inline(always)]
    pub(crate) fn roots(self, node: usize) -> [B::Value; 3] {
        let roots = &self.across[3 * B::PARTS * node..][..3 * B::PARTS];
        [B::splat(roots), B::splat(&roots[B::PARTS..]), B::splat(&roots[2 * B::PARTS..])]
    }

    /// Splits `node`, which spans `data`, until its parts are `part_len` long.
    #[inline(always)]
    pub(crate) fn split(
        self,
        data: &mut [B::Stored],
        mut node: usize,
        part_len: usize,
        background: &mut impl Background,
    ) {
        let mut span = data.len();
        while span >= 4 * part_len {
            if Self::HOLDS_EIGHT && span == 8 * part_len {
                return self.pass8::<true>(data, node, part_len, background);
            }
            self.pass4::<true>(data, node, span, background);
            (node, span) = (4 * node, span / 4);
        }
        if span == 2 * part_len {
            self.pass2::<true>(data, node, span);
        }
    }

    /// Undoes [`split`](Self::split).
    #[inline(always)]
    pub(crate) fn join(
        self,
        data: &mut [B::Stored],
        node: usize,
        part_len: usize,
        background: &mut impl Background,
    ) {
        let mut span = part_len;
        if data.len() > span && (data.len() / span).ilog2() % 2 == 1 {
            if Self::HOLDS_EIGHT && data.len() >= 8 * span {
                span *= 8;
                self.pass8::<false>(data, node * (data.len() / span), part_len, background);
            } else {
                span *= 2;
                self.pass2::<false>(data, node * (data.len() / span), span);
            }
        }
        while span < data.len() {
            span *= 4;
            self.pass4::<false>(data, node * (data.len() / span), span, background);
        }
    }

    /// Joins a whole tree of at least four leaves, and hands each vector of the result to `finish`.
    #[inline(always)]
    pub(crate) fn join_leaves(
        self,
        data: &mut [B::Stored],
        background: &mut impl Background,
        mut finish: impl FnMut(usize, B::Value),
    ) {
        if Self::HOLDS_EIGHT && data.len() == 8 * 4 {
            for j in 0..4 {
                let values = self.eight::<false>(data, 1, j, background);
                for (part, &value) in values.iter().enumerate() {
                    finish(4 * part + j, value);
                }
            }
            return;
        }
        let len = data.len() / 4;
        for (node, quarter) in (4..).zip(data.chunks_exact_mut(len)) {
            self.join(quarter, node, 4, background);
        }
        let ([a, b, c, d], roots) = (quarters(data), self.roots(1));
        for j in 0..len {
            background.tick::<B::V>();
            let x = [B::load(&a[j]), B::load(&b[j]), B::load(&c[j]), B::load(&d[j])];
            for (part, &value) in self.butterflies.join4(x, roots).iter().enumerate() {
                finish(len * part + j, value);
            }
        }
    }

    /// Splits or joins consecutive nodes in eight parts of `len` vectors.
    #[inline(always)]
    fn pass8<const SPLIT: bool>(
        self,
        data: &mut [B::Stored],
        first_node: usize,
        len: usize,
        background: &mut impl Background,
    ) {
        for (node, block) in (first_node..).zip(data.chunks_exact_mut(8 * len)) {
            for j in 0..len {
                let values = self.eight::<SPLIT>(block, node, j, background);
                for (part, &value) in values.iter().enumerate() {
                    block[len * part + j] = B::stored(value);
                }
            }
        }
    }

    /// What [`pass4`](Self::pass4) and then [`pass2`](Self::pass2) make of vector `j` of each eighth
    /// of a node, or the reverse.
    #[inline(always)]
    fn eight<const SPLIT: bool>(
        self,
        block: &[B::Stored],
        node: usize,
        j: usize,
        background: &mut impl Background,
    ) -> [B::Value; 8] {
        let mut x = [B::load(&block[j]); 8];
        for (part, value) in x.iter_mut().enumerate() {
            *value = B::load(&block[block.len() / 8 * part + j]);
        }
        for first in (0..2).filter(|_| SPLIT) {
            background.tick::<B::V>();
            let quarters = [x[first], x[first + 2], x[first + 4], x[first + 6]];
            [x[first], x[first + 2], x[first + 4], x[first + 6]] =
                self.butterflies.split4(quarters, self.roots(node));
        }
        for (child, pair) in (4 * node..).zip(x.as_chunks_mut().0) {
            let w = self.roots(child)[1];
            *pair = if SPLIT {
                self.butterflies.split2(*pair, w)
            } else {
                self.butterflies.join2(*pair, w)
            };
        }
        for first in (0..2).filter(|_| !SPLIT) {
            background.tick::<B::V>();
            let quarters = [x[first], x[first + 2], x[first + 4], x[first + 6]];
            [x[first], x[first + 2], x[first + 4], x[first + 6]] =
                self.butterflies.join4(quarters, self.roots(node));
        }
        x
    }

    /// Splits or joins consecutive nodes of `span` vectors each, in four.
    #[inline(always)]
    fn pass4<const SPLIT: bool>(
        self,
        data: &mut [B::Stored],
        first_node: usize,
        span: usize,
        background: &mut impl Background,
    ) {
        for (node, block) in (first_node..).zip(data.chunks_exact_mut(span)) {
            let roots = self.roots(node);
            let [a, b, c, d] = quarters(block);
            for (((a, b), c), d) in a.iter_mut().zip(b).zip(c).zip(d) {
                background.tick::<B::V>();
                let x = [B::load(a), B::load(b), B::load(c), B::load(d)];
                let y = if SPLIT {
                    self.butterflies.split4(x, roots)
                } else {
                    self.butterflies.join4(x, roots)
                };
                (*a, *b, *c, *d) =
                    (B::stored(y[0]), B::stored(y[1]), B::stored(y[2]), B::stored(y[3]));
            }
        }
    }

    /// Splits or joins consecutive nodes of `span` vectors each, in two.
    #[inline(always)]
    fn pass2<const SPLIT: bool>(self, data: &mut [B::Stored], first_node: usize, span: usize) {
        for (node, block) in (first_node..).zip(data.chunks_exact_mut(span)) {
            let w = self.roots(node)[1];
            let (a, b) = block.split_at_mut(span / 2);
            for (a, b) in a.iter_mut().zip(b) {
                let x = [B::load(a), B::load(b)];
                let y = if SPLIT {
                    self.butterflies.split2(x, w)
                } else {
                    self.butterflies.join2(x, w)
                };
                (*a, *b) = (B::stored(y[0]), B::stored(y[1]));
            }
        }
    }

    /// Splits the leaf with node number `node` into single values.
    #[inline(always)]
    pub(crate) fn split_leaf(self, values: [B::Value; 4], node: usize) -> [B::Value; 4] {
        let [mut a, mut b, mut c, mut d] = self.butterflies.split4(values, self.roots(node));
        if B::V::LANES == 1 {
            return [a, b, c, d];
        }
        let (halving, roots) = self.lane_roots(node);
        if let [first, second] = halving {
            [a, b] = self.butterflies.split2(B::swap_halves([a, b]), B::load(first));
            [c, d] = self.butterflies.split2(B::swap_halves([c, d]), B::load(second));
        }
        self.butterflies.split4(B::transpose([a, b, c, d]), roots)
    }

    /// Undoes [`split_leaf`](Self::split_leaf).
    #[inline(always)]
    pub(crate) fn join_leaf(self, mut values: [B::Value; 4], node: usize) -> [B::Value; 4] {
        if B::V::LANES > 1 {
            let (halving, roots) = self.lane_roots(node);
            values = B::transpose(self.butterflies.join4(values, roots));
            if let [first, second] = halving {
                let [a, b] = self.butterflies.join2([values[0], values[1]], B::load(first));
                let [c, d] = self.butterflies.join2([values[2], values[3]], B::load(second));
                let ([a, b], [c, d]) = (B::swap_halves([a, b]), B::swap_halves([c, d]));
                values = [a, b, c, d];
            }
        }
        self.butterflies.join4(values, self.roots(node))
    }

    #[inline(always)]
    fn lane_roots(&self, node: usize) -> (&[B::Stored], [B::Value; 3]) {
        let roots = &self.within[(node - self.leaves) * Self::PER_LEAF..][..Self::PER_LEAF];
        let (halving, w) = roots.split_at(Self::PER_LEAF - 3);
        (halving, [B::load(&w[0]), B::load(&w[1]), B::load(&w[2])])
    }
}

#[inline(always)]
fn quarters<T>(data: &mut [T]) -> [&mut [T]; 4] {
    let len = data.len() / 4;
    let (a, rest) = data.split_at_mut(len);
    let (b, rest) = rest.split_at_mut(len);
    let (c, d) = rest.split_at_mut(len);
    [a, b, c, &mut d[..len]]
}

// `array::map` would do, but is not always inlined into the function that enables the kernel.

#[inline(always)]
pub(crate) fn load_four<B: Butterflies>([a, b, c, d]: &[B::Stored; 4]) -> [B::Value; 4] {
    [B::load(a), B::load(b), B::load(c), B::load(d)]
}

#[inline(always)]
pub(crate) fn store_four<B: Butterflies>([a, b, c, d]: [B::Value; 4], places: &mut [B::Stored; 4]) {
    places[0] = B::stored(a);
    places[1] = B::stored(b);
    places[2] = B::stored(c);
    places[3] = B::stored(d);
}
