//! Covers a graph of gates with as few rotations as it can find.
//!
//! A node's value can be wanted in two forms. As a *bit* it lies at m/t, and takes a rotation. As a
//! *parity* it is a sum of earlier results at m/2, so that XOR is free. `cuts` lists the ways to get each
//! form, `cover` picks among them, and `emit` turns the choice into steps that keep the noise budget.

mod cover;
mod cuts;
mod emit;
mod mux;
mod weights;

use blindgate_base::Result;
use blindgate_bootstrap::Params;
use blindgate_netlist::{Literal, Node};

use self::mux::Mux;
use crate::plan::Plan;

/// The most leaves of a cut.
const LEAVES: usize = 4;

/// A function of a few earlier nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Cut {
    /// In rising order, and then zeros.
    leaves: [u32; LEAVES],
    len: u8,
    /// Bit r is the value when the leaves are the bits of r.
    truth: u16,
}

impl Cut {
    fn leaves(&self) -> impl Iterator<Item = usize> + Clone {
        self.leaves[..self.len.into()].iter().map(|&leaf| leaf as usize)
    }
}

/// A leaf's weight in a rotation's sum. `HALF` stands for t/2, which needs only the leaf's parity form.
type Weights = [i8; LEAVES];
const HALF: i8 = i8::MAX;

/// A node in one of its two forms: twice the node, plus 1 for the parity.
type Want = usize;

fn bit(node: usize) -> Want {
    2 * node
}

fn parity(node: usize) -> Want {
    2 * node + 1
}

/// A way to get a [`Want`].
#[derive(Clone, Copy, Debug)]
struct Way {
    cut: Cut,
    weights: Weights,
    /// The rotation, numbered so that ways with the same weighted sum share it. A free way has none: it is
    /// the XOR of its leaves, or of the one leaf or none that a bit is a copy of.
    rotation: Option<u32>,
    /// A mux fits no single rotation, and takes two whatever gates it was written in.
    mux: Option<Mux>,
}

impl Way {
    fn new(cut: Cut, weights: Weights, rotation: Option<u32>) -> Self {
        Self { cut, weights, rotation, mux: None }
    }

    fn needs(&self) -> impl Iterator<Item = Want> {
        self.cut
            .leaves()
            .zip(self.weights)
            .map(|(leaf, weight)| if weight == HALF { parity(leaf) } else { bit(leaf) })
    }
}

/// The plan that computes `roots` from `sources`.
pub(crate) fn map(
    params: &Params,
    nodes: &[Node],
    sources: &[Literal],
    roots: &[Literal],
) -> Result<Plan> {
    let ways = cuts::enumerate(params, nodes, roots);
    let chosen = cover::choose(&ways, roots);
    emit::emit(params, &chosen, sources, roots)
}
