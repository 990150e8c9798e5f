//! The complex roots of unity in the tree of X^(N/2) − i.

use std::f64::consts::TAU;

/// A power of the node's w. At depth d and position p, w is (1 + 4·reverse(p)) / 2^(d+4) of a turn.
pub(super) fn root(node: usize, power: usize) -> [f64; 2] {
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
