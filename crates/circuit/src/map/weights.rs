//! Finds the weighted sums from which one rotation can read a given function.

use std::collections::HashMap;

use blindgate_bootstrap::Params;

use super::{HALF, LEAVES, Weights};

/// A sum of small weights may have this many times the variance of one bit, if the budget allows it.
const MOST_SQUARES: i32 = 13;

pub(super) struct WeightSearch {
    t: i32,
    /// The budget of a sum, in variances of one clean bit.
    budget: i32,
    known: HashMap<(u8, u16), Vec<Weights>>,
}

impl WeightSearch {
    pub(super) fn new(params: &Params) -> Self {
        let budget = (params.noise().budget() / params.noise().rotation().bound()) as i32;
        // Validation leaves room for a mux, whose weights are 2, 1 and 1.
        Self {
            t: params.message_modulus().get() as i32,
            budget: budget.max(6),
            known: HashMap::new(),
        }
    }

    /// The lightest sums for a function that depends on all its `len` leaves.
    pub(super) fn find(&mut self, len: u8, truth: u16) -> &[Weights] {
        let Self { t, budget, .. } = *self;
        self.known.entry((len, truth)).or_insert_with(|| search(t, budget, len.into(), truth))
    }
}

fn search(t: i32, budget: i32, len: usize, truth: u16) -> Vec<Weights> {
    const CHOICES: [i8; 5] = [1, -1, 2, -2, HALF];
    let candidate = |code: usize| {
        std::array::from_fn(|leaf| {
            if leaf < len { CHOICES[code / 5usize.pow(leaf as u32) % 5] } else { 0 }
        })
    };
    // All the halves of a sum make one parity, which is counted as one light term.
    let squares = |weights: &Weights| {
        let plain: i32 = weights
            .iter()
            .filter(|&&weight| weight != HALF)
            .map(|&weight| i32::from(weight).pow(2))
            .sum();
        plain + i32::from(weights.contains(&HALF))
    };
    // A sum and its negative tell the same cases apart.
    let positive = |weights: &Weights| {
        weights.iter().find(|&&weight| weight != HALF).is_none_or(|&weight| weight >= 0)
    };
    let mut found: Vec<Weights> = (0..5usize.pow(len as u32))
        .map(candidate)
        .filter(|weights| {
            positive(weights)
                && squares(weights) <= MOST_SQUARES.min(budget)
                && tells_apart(t, len, weights, truth)
        })
        .collect();
    found.sort_by_key(squares);
    // Sums of ones all stay, because a full adder's sum bit must find the one that its carry has.
    let lightest = found.first().map_or(0, squares);
    let ones = |weights: &Weights| len <= 3 && weights.iter().all(|weight| weight.abs() <= 1);
    found.retain(|weights| ones(weights) || squares(weights) == lightest);
    let binary = std::array::from_fn(|leaf| if leaf < len { 1 << leaf } else { 0 });
    if found.is_empty() && t >= 2 << LEAVES && squares(&binary) <= budget {
        found.push(binary);
    }
    found
}

/// Whether the function has one value for each sum, and opposite sums always add up to the same.
fn tells_apart(t: i32, len: usize, weights: &Weights, truth: u16) -> bool {
    let mut cases = [(0, 0); 1 << LEAVES];
    let mut opposite_total = None;
    for row in 0..1 << len {
        let term = |leaf: usize| {
            (row as i32 >> leaf & 1)
                * if weights[leaf] == HALF { t / 2 } else { weights[leaf].into() }
        };
        let (sum, value) = ((0..len).map(term).sum::<i32>().rem_euclid(t), truth >> row & 1);
        for &(other_sum, other) in &cases[..row] {
            let opposite = (sum - other_sum).abs() == t / 2;
            if sum == other_sum && value != other
                || opposite && *opposite_total.get_or_insert(value + other) != value + other
            {
                return false;
            }
        }
        cases[row] = (sum, value);
    }
    true
}
