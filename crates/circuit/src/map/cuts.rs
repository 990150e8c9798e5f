//! Lists each node's cuts, and the ways to compute it that they give.

use std::collections::HashMap;

use blindgate_bootstrap::Params;
use blindgate_netlist::{Literal, Node};

use super::{Cut, HALF, LEAVES, Mux, Want, Way, Weights, weights::WeightSearch};

/// The cuts that a node passes on to its readers. That bounds the work for each node.
const MOST_CUTS: usize = 16;

/// The truth table of each leaf.
const VARIABLES: [u16; LEAVES] = [0xaaaa, 0xcccc, 0xf0f0, 0xff00];

/// Every way to get every [`Want`]. A source's bit, and whatever the roots do not need, has none.
pub(super) struct Ways {
    ways: Vec<Way>,
    starts: Vec<u32>,
    pub rotations: usize,
    /// How many gates and roots read each node.
    pub readers: Vec<u32>,
}

impl Ways {
    pub(super) fn of(&self, want: Want) -> &[Way] {
        &self.ways[self.starts[want] as usize..self.starts[want + 1] as usize]
    }

    pub(super) fn all(&self) -> &[Way] {
        &self.ways
    }
}

pub(super) fn enumerate(params: &Params, nodes: &[Node], roots: &[Literal]) -> Ways {
    let mut readers = vec![0; nodes.len()];
    roots.iter().for_each(|root| readers[root.node()] += 1);
    for (index, node) in nodes.iter().enumerate().rev() {
        if let (1.., Node::And(a, b) | Node::Xor(a, b)) = (readers[index], node) {
            readers[a.node()] += 1;
            readers[b.node()] += 1;
        }
    }
    let mut search = WeightSearch::new(params);
    let (mut shared, mut rotations) = (HashMap::<([u32; LEAVES], Weights), u32>::new(), 0);
    let (mut ways, mut starts) = (Vec::new(), vec![0]);
    let (mut cuts, mut unread) = (Vec::<Vec<Cut>>::with_capacity(nodes.len()), readers.clone());
    for (index, node) in nodes.iter().enumerate() {
        let itself = Cut { leaves: [index as u32, 0, 0, 0], len: 1, truth: VARIABLES[0] };
        let mut own = match *node {
            Node::And(a, b) | Node::Xor(a, b) if readers[index] > 0 => {
                let own = merge_all(
                    matches!(node, Node::And(..)),
                    [a, b].map(|operand| (operand, &cuts[operand.node()][..])),
                );
                for operand in [a.node(), b.node()] {
                    unread[operand] -= 1;
                    if unread[operand] == 0 {
                        cuts[operand] = Vec::new();
                    }
                }
                own
            }
            _ => Vec::new(),
        };
        // Cuts that are of use here come first, and the smallest first among them.
        own.sort_by_cached_key(|cut| {
            (cut.len > 3 && search.find(cut.len, cut.truth).is_empty(), cut.len)
        });
        own.truncate(MOST_CUTS);
        for &cut in &own {
            if cut.len <= 1 {
                ways.push(Way::new(cut, [1; LEAVES], None));
                continue;
            }
            let sums = search.find(cut.len, cut.truth);
            for &weights in sums {
                let rotation = *shared.entry((cut.leaves, weights)).or_insert(rotations);
                rotations = rotations.max(rotation + 1);
                ways.push(Way::new(cut, weights, Some(rotation)));
            }
            if let Some(mux) = sums.is_empty().then(|| Mux::of(&cut)).flatten() {
                ways.push(Way { mux: Some(mux), ..Way::new(cut, [1, 1, 1, 0], Some(rotations)) });
                rotations += 1;
            }
        }
        starts.push(ways.len() as u32);
        ways.extend(
            own.iter().filter(|cut| is_parity(cut)).map(|&cut| Way::new(cut, [HALF; LEAVES], None)),
        );
        ways.push(Way::new(itself, [1; LEAVES], None));
        starts.push(ways.len() as u32);
        own.push(itself);
        cuts.push(if readers[index] > 0 { own } else { Vec::new() });
    }
    Ways { ways, starts, rotations: rotations as usize, readers }
}

fn is_parity(cut: &Cut) -> bool {
    let parity = VARIABLES[..cut.len.into()].iter().fold(0, |parity, variable| parity ^ variable);
    cut.truth == parity || cut.truth == !parity
}

/// The cuts of a gate, from those of its operands, without any that has all the leaves of another.
fn merge_all(is_and: bool, [(a, a_cuts), (b, b_cuts)]: [(Literal, &[Cut]); 2]) -> Vec<Cut> {
    let mut merged: Vec<Cut> = Vec::new();
    let contains = |outer: &Cut, inner: &Cut| {
        inner.leaves().all(|leaf| outer.leaves().any(|other| other == leaf))
    };
    for (left, right) in
        a_cuts.iter().flat_map(|left| b_cuts.iter().map(move |right| (left, right)))
    {
        let Some(mut cut) = union(left, right) else { continue };
        if merged.iter().any(|other| other.len <= cut.len && contains(&cut, other)) {
            continue;
        }
        let [x, y] = [(a, left), (b, right)].map(|(operand, part)| {
            truth_over(part, &cut) ^ if operand.is_negated() { !0 } else { 0 }
        });
        cut.truth = if is_and { x & y } else { x ^ y };
        let cut = without_idle_leaves(cut);
        merged.retain(|other| !contains(other, &cut));
        merged.push(cut);
    }
    merged
}

fn union(a: &Cut, b: &Cut) -> Option<Cut> {
    let mut cut = *a;
    for leaf in b.leaves().filter(|&leaf| a.leaves().all(|other| other != leaf)) {
        *cut.leaves.get_mut(usize::from(cut.len))? = leaf as u32;
        cut.len += 1;
    }
    cut.leaves[..cut.len.into()].sort_unstable();
    Some(cut)
}

/// A cut's function over other leaves. Those of its own that are not among them are taken as 0.
fn truth_over(cut: &Cut, other: &Cut) -> u16 {
    let mut inputs = [0; LEAVES];
    for (input, leaf) in inputs.iter_mut().zip(cut.leaves()) {
        *input = other.leaves().position(|other| other == leaf).map_or(0, |place| VARIABLES[place]);
    }
    let minterm = |row: usize| {
        (0..cut.len.into()).fold(!0, |term, leaf: usize| {
            term & if row >> leaf & 1 == 1 { inputs[leaf] } else { !inputs[leaf] }
        })
    };
    (0..1 << cut.len)
        .filter(|row| cut.truth >> row & 1 == 1)
        .fold(0, |truth, row| truth | minterm(row))
}

fn without_idle_leaves(cut: Cut) -> Cut {
    let mut kept = Cut { leaves: [0; LEAVES], len: 0, truth: cut.truth };
    for (place, leaf) in cut.leaves().enumerate() {
        if (cut.truth & VARIABLES[place]) >> (1 << place) != cut.truth & !VARIABLES[place] {
            kept.leaves[usize::from(kept.len)] = leaf as u32;
            kept.len += 1;
        }
    }
    if kept.len < cut.len {
        kept.truth = truth_over(&cut, &kept);
    }
    kept
}
