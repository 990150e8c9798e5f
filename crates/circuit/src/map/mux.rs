//! A choice between two bits, in two rotations.

use super::{Cut, Way};

/// The places of a cut's three leaves, and whether the two choices are negated.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mux {
    select: u8,
    if_true: (u8, bool),
    if_false: (u8, bool),
}

/// The truth table of a function of the first three leaves.
fn truth(function: impl Fn([bool; 3]) -> bool) -> u16 {
    (0..16).map(|row| u16::from(function([0, 1, 2].map(|leaf| row >> leaf & 1 == 1))) << row).sum()
}

impl Mux {
    pub(super) fn of(cut: &Cut) -> Option<Self> {
        if cut.len != 3 || cut.truth.count_ones() != 8 {
            return None;
        }
        let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]].into_iter();
        let mut all = orders.flat_map(|[select, a, b]| {
            (0..4).map(move |negated| Self {
                select,
                if_true: (a, negated & 1 == 1),
                if_false: (b, negated >= 2),
            })
        });
        all.find(|mux| {
            let value = |leaves: [bool; 3]| {
                let (place, negated) =
                    if leaves[usize::from(mux.select)] { mux.if_true } else { mux.if_false };
                leaves[usize::from(place)] ^ negated
            };
            truth(value) == cut.truth
        })
    }

    /// u = select AND if_true, and then 2u + if_false + NOT select ≥ 2, with u in the node `spare`.
    pub(super) fn halves(self, cut: &Cut, spare: u32) -> [Way; 2] {
        let [select, a, b] = [self.select, self.if_true.0, self.if_false.0]
            .map(|place| cut.leaves[usize::from(place)]);
        let (not_a, not_b) = (self.if_true.1, self.if_false.1);
        let sign = |negated: bool| if negated { -1 } else { 1 };
        let first =
            Cut { leaves: [select, a, 0, 0], len: 2, truth: truth(|[s, a, _]| s & (a ^ not_a)) };
        let second = Cut {
            leaves: [spare, b, select, 0],
            len: 3,
            truth: truth(|[u, b, s]| u | (b ^ not_b) & !s),
        };
        [
            Way::new(first, [1, sign(not_a), 0, 0], None),
            Way::new(second, [2, sign(not_b), -1, 0], None),
        ]
    }
}
