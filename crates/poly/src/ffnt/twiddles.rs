//! The roots of unity that the transform multiplies by.
//!
//! The factors of X^(N/2) − i form a binary tree, numbered like a heap. Node 1 is that polynomial, and
//! a node X^2m − w² has the children X^m − w (even number) and X^m + w (odd number).

use std::f64::consts::TAU;

use crate::Aligned;

/// w, w² and w³, where w⁴ is a node's constant: what splits the node in four. w² splits it in two.
pub(super) type Powers = [[f64; 2]; 3];

/// One [`Powers`] for each node that is wider than two vectors (or scalars), by its number.
pub(super) fn across_vectors(vectors: usize) -> Vec<Powers> {
    (0..(vectors / 2).max(2)).map(|node| powers(node.max(1))).collect()
}

/// Complex vectors for each group of four vectors: what splits the nodes that lie within a vector.
///
/// With 8 lanes, two vectors of w² come first, each for the two nodes that `swap_halves` pairs. Then
/// come w, w² and w³ for the nodes that `transpose` lays along the lanes.
pub(super) fn within_vectors(vectors: usize, lanes: usize) -> Aligned<f64> {
    let mut values = Vec::new();
    let mut push = |nodes: &[usize], power: usize| {
        let roots: Vec<_> = nodes.iter().map(|&node| root(node, power)).collect();
        values.extend(roots.iter().map(|[re, _]| re).chain(roots.iter().map(|[_, im]| im)));
    };
    for first in (vectors..2 * vectors).step_by(4).filter(|_| lanes > 1) {
        let nodes = if lanes == 8 {
            for pair in [first, first + 2] {
                push(&[[pair; 4], [pair + 1; 4]].concat(), 2);
            }
            [0, 1, 4, 5, 2, 3, 6, 7].map(|child| 2 * first + child).to_vec()
        } else {
            (first..first + 4).collect()
        };
        (1..=3).for_each(|power| push(&nodes, power));
    }
    let mut table = Aligned::zeroed(values.len());
    table.copy_from_slice(&values);
    table
}

fn powers(node: usize) -> Powers {
    [1, 2, 3].map(|power| root(node, power))
}

/// A power of the node's w. At depth d and position p, w is (1 + 4·reverse(p)) / 2^(d+4) of a turn.
fn root(node: usize, power: usize) -> [f64; 2] {
    let depth = node.ilog2();
    let reversed = (node.reverse_bits() >> node.leading_zeros()) >> 1;
    unit(power * (1 + 4 * reversed), 16 << depth)
}

/// The point at `step / steps` of a turn. Angles are reduced exactly to an eighth of a turn, where
/// their own rounding matters least. The `libm` crate gives the same bits on every platform.
fn unit(step: usize, steps: usize) -> [f64; 2] {
    let quarter = steps / 4;
    let nearest_quarter = (step + quarter / 2) / quarter;
    let rest = step as f64 - (nearest_quarter * quarter) as f64;
    let (sin, cos) = libm::sincos(TAU * rest / steps as f64);
    [[cos, sin], [-sin, cos], [-cos, -sin], [sin, -cos]][nearest_quarter % 4]
}
