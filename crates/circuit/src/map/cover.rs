//! Picks a way for each want, to use few rotations.
//!
//! First by *flow*, which spreads the cost of a result over its readers. Then by exact local changes,
//! which count the rotations that a change really frees and adds.

use blindgate_netlist::Literal;

use super::{HALF, Want, Way, bit, cuts::Ways};

const FLOW_ROUNDS: usize = 3;
const EXACT_ROUNDS: usize = 3;
/// An exact change looks at no more wants than this, which keeps the time linear.
const MOST_STEPS: usize = 100;

/// The way to get each want that the roots need.
pub(super) fn choose(ways: &Ways, roots: &[Literal]) -> Vec<Option<Way>> {
    let wants = 2 * ways.readers.len();
    let mut cover = Cover {
        ways,
        choice: vec![0; wants],
        uses: vec![0; wants + ways.rotations],
        log: Vec::new(),
    };
    let mut shares: Vec<f32> = (0..wants)
        .map(|want| ways.readers[want / 2].max(1) as f32)
        .chain(vec![0.0; ways.rotations])
        .collect();
    ways.all()
        .iter()
        .filter_map(|way| way.rotation)
        .for_each(|rotation| shares[wants + rotation as usize] += 1.0);
    for _ in 0..FLOW_ROUNDS {
        cover.choose_by_flow(&shares);
        cover.uses.fill(0);
        for root in roots {
            cover.change(vec![bit(root.node())], 1, usize::MAX);
            cover.log.clear();
        }
        shares
            .iter_mut()
            .zip(&cover.uses)
            .for_each(|(share, &uses)| *share = (2.0 * *share + uses.max(1) as f32) / 3.0);
    }
    for _ in 0..EXACT_ROUNDS {
        (0..wants).for_each(|want| cover.improve(want));
    }
    (0..wants).map(|want| cover.way(want).filter(|_| cover.uses[want] > 0).copied()).collect()
}

struct Cover<'a> {
    ways: &'a Ways,
    choice: Vec<u8>,
    /// How often each want is used, and after them each rotation.
    uses: Vec<i32>,
    /// The changes to `uses` that can still be taken back.
    log: Vec<(usize, i32)>,
}

/// What a way costs besides its rotation: a mux's second one, or a guess at the refreshes that its noise
/// will bring. A parity beside plain weights has only their narrow margin, so it mostly needs one.
fn penalty(way: &Way) -> f32 {
    let halves = way.weights.iter().filter(|&&weight| weight == HALF).count();
    let twos = way.weights.iter().filter(|weight| weight.abs() == 2).count();
    match way.rotation {
        Some(_) if way.mux.is_some() => 1.03,
        Some(_) if halves > 0 && halves < way.cut.len.into() => halves as f32,
        Some(_) => 0.03 * twos as f32,
        None => 0.0,
    }
}

impl<'a> Cover<'a> {
    fn way(&self, want: Want) -> Option<&'a Way> {
        self.ways.of(want).get(usize::from(self.choice[want]))
    }

    /// What a way uses, as places in `uses`.
    fn parts(&self, way: &'a Way) -> impl Iterator<Item = usize> + use<'a> {
        let wants = self.choice.len();
        way.needs().chain(way.rotation.map(move |rotation| wants + rotation as usize))
    }

    fn choose_by_flow(&mut self, shares: &[f32]) {
        let mut flows: Vec<_> = shares
            .iter()
            .enumerate()
            .map(|(part, share)| if part < self.choice.len() { 0.0 } else { 1.0 / share })
            .collect();
        for want in 0..self.choice.len() {
            let costs = self
                .ways
                .of(want)
                .iter()
                .map(|way| penalty(way) + self.parts(way).map(|part| flows[part]).sum::<f32>());
            if let Some((choice, cost)) = costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)) {
                (self.choice[want], flows[want]) = (choice as u8, cost / shares[want]);
            }
        }
    }

    /// Adds `by` uses to each part, and passes it on from those that come into use or fall out of it.
    /// Returns their cost, unless that takes too many steps.
    fn change(&mut self, mut parts: Vec<usize>, by: i32, most_steps: usize) -> Option<f32> {
        let (mut cost, start) = (0.0, self.log.len());
        while let Some(part) = parts.pop() {
            if self.log.len() - start >= most_steps {
                return None;
            }
            self.log.push((part, by));
            self.uses[part] += by;
            if self.uses[part] != by.max(0) {
                continue;
            }
            if part >= self.choice.len() {
                cost += 1.0;
            } else if let Some(way) = self.way(part) {
                cost += penalty(way);
                parts.extend(self.parts(way));
            }
        }
        Some(cost)
    }

    fn take_back(&mut self, to: usize) {
        self.log.drain(to..).for_each(|(part, by)| self.uses[part] -= by);
    }

    /// Switches a want to the way that adds least to the rest of the cover.
    fn improve(&mut self, want: Want) {
        let (ways, in_use) = (self.ways.of(want), self.uses[want] > 0);
        let Some(old) = self.way(want).filter(|_| ways.len() > 1) else { return };
        if !in_use || self.change(self.parts(old).collect(), -1, MOST_STEPS).is_some() {
            let (freed, mut best) = (self.log.len(), f32::INFINITY);
            for (choice, way) in ways.iter().enumerate() {
                let cost = self
                    .change(self.parts(way).collect(), 1, 2 * MOST_STEPS)
                    .map(|cost| cost + penalty(way));
                self.take_back(freed);
                if let Some(cost) = cost.filter(|&cost| cost < best) {
                    (self.choice[want], best) = (choice as u8, cost);
                }
            }
            if in_use {
                self.change(
                    self.parts(&ways[usize::from(self.choice[want])]).collect(),
                    1,
                    usize::MAX,
                );
                self.log.clear();
            }
        }
        self.take_back(0);
    }
}
