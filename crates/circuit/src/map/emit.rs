//! Turns a cover into steps, each of which the noise model approves.
//!
//! A parity is kept as a list of wires, and pairs cancel before any noise is counted. A list that would
//! pass the budget has a part rotated into one wire. A sum that would pass it has an input refreshed.

use std::collections::{BTreeMap, HashMap};

use blindgate_base::{Error, ErrorKind, Result, ensure};
use blindgate_bootstrap::{
    Params, Table,
    noise::{Noise, NoiseSum},
};
use blindgate_gates::{Encoding, Rotation};
use blindgate_netlist::Literal;

use super::{HALF, Want, Way, bit, parity};
use crate::plan::{Plan, Step, Value};

/// The longest list, whatever room the noise leaves. That keeps the time linear on a chain of XORs.
const MOST_TERMS: usize = 256;

/// The XOR of some wires, in rising order, and a constant. A bit has one wire, or none.
#[derive(Clone, Default)]
struct Terms {
    wires: Vec<u32>,
    negated: bool,
}

impl Terms {
    fn of(wire: u32) -> Self {
        Self { wires: vec![wire], negated: false }
    }

    fn xor(mut self, other: &Terms) -> Self {
        self.wires.extend(&other.wires);
        self.wires.sort();
        let odd = self.wires.chunk_by(|a, b| a == b).filter(|copies| copies.len() % 2 == 1);
        Self { wires: odd.map(|copies| copies[0]).collect(), negated: self.negated ^ other.negated }
    }
}

struct Emitter<'a> {
    params: &'a Params,
    t: i32,
    steps: Vec<Step>,
    /// Each wire's encoding and noise, with inputs taken as distinct results of gates.
    wires: Vec<(Encoding, Noise)>,
    /// The value of each want, and then a spare bit.
    values: Vec<Terms>,
    /// Lists that have been rotated into one wire.
    rotated: HashMap<(Vec<u32>, Encoding), u32>,
    parity_table: Table,
}

pub(super) fn emit(
    params: &Params,
    chosen: &[Option<Way>],
    sources: &[Literal],
    roots: &[Literal],
) -> Result<Plan> {
    let variance = params.noise().rotation().bound();
    let mut emitter = Emitter {
        params,
        t: params.message_modulus().get() as i32,
        steps: Vec::new(),
        wires: (0..sources.len() as u64)
            .map(|tag| (Encoding::Bit, Noise { variance, tag }))
            .collect(),
        values: vec![Terms::default(); chosen.len() + 1],
        rotated: HashMap::new(),
        parity_table: table(params, 2, Encoding::Parity, &[(0, 0), (1, 1)], 1)?,
    };
    (0..)
        .zip(sources)
        .for_each(|(wire, source)| emitter.values[bit(source.node())] = Terms::of(wire));

    // A bit that only its own parity reads is made as a parity, with a ninth of the noise or less.
    let (mut needs_bit, mut unread) = (vec![false; chosen.len()], vec![0u32; chosen.len()]);
    let mut groups = BTreeMap::<u32, Vec<Want>>::new();
    for want in roots.iter().map(|root| bit(root.node())) {
        (needs_bit[want], unread[want]) = (true, unread[want] + 1);
    }
    for (want, way) in
        chosen.iter().enumerate().filter_map(|(want, way)| Some((want, way.as_ref()?)))
    {
        for need in way.needs() {
            needs_bit[need] |= need / 2 != want / 2;
            unread[need] += 1;
        }
        way.rotation
            .into_iter()
            .for_each(|rotation| groups.entry(rotation).or_default().push(want));
    }

    for (want, way) in
        chosen.iter().enumerate().filter_map(|(want, way)| Some((want, way.as_ref()?)))
    {
        match way.rotation.map(|rotation| groups.remove(&rotation)) {
            None => emitter.free(want, way)?,
            Some(None) => {}
            Some(Some(members)) => {
                // A table has room for 64 outputs.
                for members in members.chunks(64) {
                    let encoding = if members.len() > 1 || needs_bit[members[0]] {
                        Encoding::Bit
                    } else {
                        Encoding::Parity
                    };
                    let truths: Vec<_> = members
                        .iter()
                        .flat_map(|&member| chosen[member])
                        .map(|way| way.cut.truth)
                        .collect();
                    for (&member, value) in
                        members.iter().zip(emitter.rotate(way, &truths, encoding)?)
                    {
                        emitter.values[member] = value;
                    }
                }
            }
        }
        // Long lists are dropped after their last use.
        for need in way.needs().filter(|need| need % 2 == 1) {
            unread[need] -= 1;
            if unread[need] == 0 {
                emitter.values[need] = Terms::default();
            }
        }
    }
    let result = |root: &Literal| {
        let terms = &emitter.values[bit(root.node())];
        debug_assert!(
            terms.wires.iter().all(|&wire| emitter.wires[wire as usize].0 == Encoding::Bit)
        );
        Value { wire: terms.wires.first().copied(), negated: terms.negated ^ root.is_negated() }
    };
    Ok(Plan::new(
        sources.len(),
        roots.iter().map(result).collect(),
        std::mem::take(&mut emitter.steps),
    ))
}

fn table(
    params: &Params,
    slots: i32,
    encoding: Encoding,
    cases: &[(i64, u64)],
    outputs: usize,
) -> Result<Table> {
    Table::for_bits(slots as usize, encoding.one(params), cases, outputs).ok_or_else(|| {
        Error::new(
            ErrorKind::MessageSpace,
            format!("a cell does not fit the message space of {}", params.name()),
        )
    })
}

impl Emitter<'_> {
    /// A copy of a bit, or an XOR of parities.
    fn free(&mut self, want: Want, way: &Way) -> Result<()> {
        let mut terms = self.joined(way.needs().collect())?;
        terms.negated ^= way.cut.truth & 1 == 1;
        // If the node has a bit anyway, that may be the quieter form of its parity.
        let own_bit = &self.values[bit(want / 2)];
        let quieter = want == parity(want / 2)
            && !own_bit.wires.is_empty()
            && self.variance(own_bit) < self.variance(&terms);
        self.values[want] = if quieter { own_bit.clone() } else { terms };
        Ok(())
    }

    /// The XOR of some values, within the budget of a rotation. Its noisiest part is rotated until it is.
    fn joined(&mut self, parts: Vec<Want>) -> Result<Terms> {
        for _ in 0..=parts.len() {
            let terms =
                parts.iter().fold(Terms::default(), |terms, &part| terms.xor(&self.values[part]));
            let len = terms.wires.len();
            if len <= 1 || len <= MOST_TERMS && self.fits(&self.parity_table, &self.halves(&terms))
            {
                return Ok(terms);
            }
            let noisiest = parts.iter().max_by(|&&a, &&b| {
                self.variance(&self.values[a]).total_cmp(&self.variance(&self.values[b]))
            });
            if let Some(&part) = noisiest {
                self.values[part] =
                    self.as_one_wire(self.values[part].clone(), Encoding::Parity)?;
            }
        }
        Err(self.over_budget())
    }

    /// The functions `truths` of a way's weighted sum.
    fn rotate(&mut self, way: &Way, truths: &[u16], encoding: Encoding) -> Result<Vec<Terms>> {
        if let Some(mux) = way.mux {
            let spare = self.values.len() / 2;
            let [first, second] = mux.halves(&way.cut, spare as u32);
            self.values[bit(spare)] =
                self.rotate(&first, &[first.cut.truth], Encoding::Bit)?.remove(0);
            return self.rotate(&second, &[second.cut.truth], encoding);
        }
        let mut half = self.joined(way.needs().filter(|need| need % 2 == 1).collect())?;
        if way.needs().all(|need| need % 2 == 1) {
            let wire = self.as_one_wire(half, encoding)?;
            return Ok(truths
                .iter()
                .map(|truth| Terms { negated: wire.negated ^ (truth & 1 == 1), ..wire.clone() })
                .collect());
        }
        // The sum is over wires, so a negated or constant leaf moves it.
        let (mut plain, mut offset) = (Vec::new(), if half.negated { self.t / 2 } else { 0 });
        for (need, weight) in way.needs().zip(way.weights).filter(|&(_, weight)| weight != HALF) {
            let (terms, weight) = (&self.values[need], i32::from(weight));
            offset -= if terms.negated { weight } else { 0 };
            plain.extend(
                terms
                    .wires
                    .first()
                    .map(|&wire| (if terms.negated { -weight } else { weight }, wire, need)),
            );
        }
        let case = |row: usize| {
            let weights = way
                .weights
                .iter()
                .map(|&weight| if weight == HALF { self.t / 2 } else { weight.into() });
            let sum: i32 =
                weights.enumerate().map(|(leaf, weight)| weight * (row >> leaf & 1) as i32).sum();
            (
                i64::from(sum + offset),
                truths.iter().rfold(0, |bits, truth| bits << 1 | u64::from(truth >> row & 1)),
            )
        };
        let table = table(
            self.params,
            self.t,
            encoding,
            &(0..1 << way.cut.len).map(case).collect::<Vec<_>>(),
            truths.len(),
        )?;
        let model = self.params.noise();
        if truths.len() > 1
            && !(0..truths.len())
                .all(|output| model.can_refresh(model.output(&table, output).bound()))
        {
            return Ok(truths
                .iter()
                .map(|&truth| self.rotate(way, &[truth], encoding))
                .collect::<Result<Vec<_>>>()?
                .concat());
        }

        // Each try cleans the noisiest part: at most every leaf, and the parity.
        for _ in 0..plain.len() + 3 {
            let inputs: Vec<_> = plain
                .iter()
                .map(|&(weight, wire, _)| (weight, wire))
                .chain(self.halves(&half))
                .collect();
            if self.fits(&table, &inputs) {
                let first = self.step(inputs, table, encoding, truths.len());
                return Ok((first..).take(truths.len()).map(Terms::of).collect());
            }
            let floor = model.rotation().bound();
            let shares_noise = |wire: u32| {
                inputs
                    .iter()
                    .filter(|(_, other)| self.noise(*other).tag == self.noise(wire).tag)
                    .count()
                    > 1
            };
            let gain = |&(weight, wire, _): &(i32, u32, Want)| {
                f64::from(weight * weight)
                    * (self.noise(wire).variance - if shares_noise(wire) { 0.0 } else { floor })
            };
            let noisiest = plain.iter().map(gain).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            match noisiest.filter(|&(_, gain)| gain > self.variance(&half) - floor) {
                Some((place, _)) => {
                    // Later readers get the refreshed wire too.
                    let (_, wire, need) = &mut plain[place];
                    *wire = self.as_one_wire(Terms::of(*wire), Encoding::Bit)?.wires[0];
                    self.values[*need].wires = vec![*wire];
                }
                None => half = self.as_one_wire(half, Encoding::Parity)?,
            }
        }
        Err(self.over_budget())
    }

    /// Rotates a list that fits the budget into one new wire.
    fn as_one_wire(&mut self, terms: Terms, encoding: Encoding) -> Result<Terms> {
        if terms.wires.is_empty() {
            return Ok(terms);
        }
        let (inputs, key) = (self.halves(&terms), (terms.wires, encoding));
        let wire = match self.rotated.get(&key) {
            Some(&wire) => wire,
            None => {
                let table = table(self.params, 2, encoding, &[(0, 0), (1, 1)], 1)?;
                ensure!(self.fits(&table, &inputs), NoiseBudget, "{}", self.over_budget());
                self.step(inputs, table, encoding, 1)
            }
        };
        self.rotated.insert(key, wire);
        Ok(Terms { wires: vec![wire], negated: terms.negated })
    }

    /// Adds a step, and returns its first output.
    fn step(
        &mut self,
        inputs: Vec<(i32, u32)>,
        table: Table,
        encoding: Encoding,
        outputs: usize,
    ) -> u32 {
        let first = self.wires.len() as u32;
        let noise = |output| Noise {
            variance: self.params.noise().output(&table, output).bound(),
            tag: first.into(),
        };
        self.wires.extend((0..outputs).map(|output| (encoding, noise(output))));
        let (weights, inputs) = inputs.into_iter().unzip();
        self.steps.push(Step {
            inputs,
            rotation: Rotation { weights, table, encoding },
            outputs: first..first + outputs as u32,
        });
        first
    }

    /// The weights that put each wire of a list at 1/2.
    fn halves(&self, terms: &Terms) -> Vec<(i32, u32)> {
        terms
            .wires
            .iter()
            .map(|&wire| (self.wires[wire as usize].0.to_half(self.params), wire))
            .collect()
    }

    fn noise(&self, wire: u32) -> Noise {
        self.wires[wire as usize].1
    }

    fn sum(&self, inputs: &[(i32, u32)]) -> NoiseSum {
        inputs.iter().map(|&(weight, wire)| (weight, self.noise(wire))).collect()
    }

    fn variance(&self, terms: &Terms) -> f64 {
        self.sum(&self.halves(terms)).variance()
    }

    fn fits(&self, table: &Table, inputs: &[(i32, u32)]) -> bool {
        let model = self.params.noise();
        model.failure_log2(table, &self.sum(inputs)) <= model.rotation_limit(1)
    }

    fn over_budget(&self) -> Error {
        Error::new(
            ErrorKind::NoiseBudget,
            format!("a cell of the circuit passes the noise budget of {}", self.params.name()),
        )
    }
}
