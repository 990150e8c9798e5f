//! A module as a file gives it: signals by name, and their drivers in any order.

use std::{
    borrow::Cow,
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use super::{Parsed, Place, quoted, require};
use crate::{
    MOST_GATES, MOST_PORT_BITS, MOST_WIDTH,
    graph::{Literal, Logic},
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Text(&'a str),
    Number(usize),
}

/// Here a [`Literal`] refers to a signal of the module. Signal 0 is the constant 0.
#[derive(Clone, Copy)]
pub(super) enum Driver {
    None,
    /// A port, or the output of an instance.
    Outside,
    Copy(Literal),
    And(Literal, Literal),
    Xor(Literal, Literal),
    /// It takes `next` on the rising edge of `clock`, or of the one implicit clock.
    Register {
        next: Literal,
        clock: Option<Literal>,
        initial: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Signal {
    pub driver: Driver,
    /// Its driver, or else its first use.
    pub at: Place,
}

pub(super) struct Terminal<'a> {
    pub name: Cow<'a, str>,
    pub signed: bool,
    pub bits: Vec<Literal>,
    pub at: Place,
}

/// A use of another module. Each connection is a name of that module's, and signals of this one.
pub(super) struct Instance<'a> {
    pub module: Cow<'a, str>,
    pub connections: Vec<(Cow<'a, str>, Vec<Literal>)>,
    pub at: Place,
}

pub(super) struct Module<'a> {
    pub name: Cow<'a, str>,
    /// Where the reader is. New signals and faults refer to it.
    pub at: Place,
    pub signals: Vec<Signal>,
    pub inputs: Vec<Terminal<'a>>,
    pub outputs: Vec<Terminal<'a>>,
    pub instances: Vec<Instance<'a>>,
    /// Better names for numbered signals.
    pub labels: HashMap<usize, String>,
    /// The registers that take their names from other signals.
    pub shown_as: HashMap<usize, Literal>,
    named: HashMap<Name<'a>, Literal>,
}

impl<'a> Module<'a> {
    pub(super) fn new(name: impl Into<Cow<'a, str>>, at: Place) -> Self {
        let signals = vec![Signal { driver: Driver::Outside, at }];
        let (inputs, outputs, instances, labels, shown_as, named) = Default::default();
        Self { name: name.into(), at, signals, inputs, outputs, instances, labels, shown_as, named }
    }

    pub(super) fn signal(&mut self, name: Name<'a>) -> Literal {
        let signal = *self.named.entry(name).or_insert(Literal::of(self.signals.len()));
        if signal.node() == self.signals.len() { self.unnamed(Driver::None) } else { signal }
    }

    pub(super) fn unnamed(&mut self, driver: Driver) -> Literal {
        self.signals.push(Signal { driver, at: self.at });
        Literal::of(self.signals.len() - 1)
    }

    /// Gives a signal its one driver.
    pub(super) fn drive(&mut self, signal: Literal, driver: Driver) -> Parsed<()> {
        let undriven = matches!(self.signals[signal.node()].driver, Driver::None);
        require!(undriven, self.at, "{} has two drivers", self.describe(signal.node()));
        self.signals[signal.node()] = Signal { driver, at: self.at };
        self.check_size(0)
    }

    /// Refuses a module that is too large, or would be with `more` signals.
    pub(super) fn check_size(&self, more: usize) -> Parsed<()> {
        self.at.limit("signals", self.signals.len().saturating_add(more), MOST_SIGNALS).map(drop)
    }

    /// The name of a signal, if it has one. This is slow, and only for messages.
    pub(super) fn name_of(&self, signal: usize) -> Option<String> {
        match self.named.iter().find(|(_, literal)| literal.node() == signal)?.0 {
            Name::Text(name) => Some(format!("the signal {}", quoted(name))),
            Name::Number(number) => {
                Some(self.labels.get(number).map_or(format!("wire {number}"), |name| {
                    format!("the signal {}", quoted(name))
                }))
            }
        }
    }

    /// The registers in the order of their names, which outlasts the order of a file's cells. A name that
    /// Yosys made up counts as empty.
    pub(super) fn registers(&self) -> Vec<(Arc<str>, usize)> {
        let is_register =
            |&signal: &usize| matches!(self.signals[signal].driver, Driver::Register { .. });
        let signals: Vec<_> = (0..self.signals.len()).filter(is_register).collect();
        let mut names: HashMap<_, _> =
            signals.iter().map(|&signal| (self.shown(signal), "")).collect();
        for (name, signal) in &self.named {
            let name = match name {
                Name::Text(name) => Some(*name),
                Name::Number(number) => self.labels.get(number).map(String::as_str),
            };
            if let Some(place) = names.get_mut(&signal.node()) {
                *place = name.filter(|name| !name.starts_with('$')).unwrap_or_default();
            }
        }
        let mut registers: Vec<_> =
            signals.into_iter().map(|signal| (names[&self.shown(signal)], signal)).collect();
        registers.sort_by_key(|&(name, _)| indexed(name).unwrap_or((name, 0)));
        registers.into_iter().map(|(name, signal)| (name.into(), signal)).collect()
    }

    fn shown(&self, register: usize) -> usize {
        self.shown_as.get(&register).map_or(register, |signal| signal.node())
    }

    /// Which signals have names.
    pub(super) fn named_signals(&self) -> impl Iterator<Item = usize> {
        self.named.values().map(|literal| literal.node())
    }

    pub(super) fn describe(&self, signal: usize) -> String {
        self.name_of(signal).unwrap_or_else(|| "a constant".to_owned())
    }

    /// Makes the one-bit terminals `name[i]` into the port `name`, with the lowest index at bit 0. An
    /// index that is skipped becomes an unused input, or an output that is 0.
    pub(super) fn group_ports(&mut self) -> Parsed<()> {
        let (inputs, outputs) =
            (std::mem::take(&mut self.inputs), std::mem::take(&mut self.outputs));
        self.inputs = group(inputs, || self.unnamed(Driver::Outside))?;
        self.outputs = group(outputs, || Literal::FALSE)?;
        Ok(())
    }
}

/// A gate in a file is often a gate and a copy here.
pub(super) const MOST_SIGNALS: usize = 2 * MOST_GATES;

/// The two parts of `word[index]`.
fn indexed(name: &str) -> Option<(&str, i32)> {
    let (word, index) = name.strip_suffix(']')?.rsplit_once('[')?;
    Some((word, index.parse().ok()?)).filter(|_| !word.is_empty())
}

fn group<'a>(
    terminals: Vec<Terminal<'a>>,
    mut gap: impl FnMut() -> Literal,
) -> Parsed<Vec<Terminal<'a>>> {
    let (mut words, mut places) =
        (Vec::<(&str, Place, BTreeMap<i64, Literal>)>::new(), HashMap::new());
    for Terminal { name, bits, at, .. } in &terminals {
        let indexed = indexed(name);
        let (word, index) = indexed.unwrap_or((name, 0));
        let place = *places.entry((word, indexed.is_some())).or_insert(words.len());
        if place == words.len() {
            words.push((word, *at, BTreeMap::new()));
        }
        require!(
            words[place].2.insert(index.into(), bits[0]).is_none(),
            at,
            "two ports are named {}",
            quoted(name)
        );
    }
    let mut total = 0;
    let port = |(name, at, bits): (&str, Place, BTreeMap<i64, Literal>)| {
        let indices =
            bits.keys().next().map_or(0, |&low| low)..=bits.keys().last().map_or(0, |&high| high);
        total +=
            at.limit("bits in a port", (indices.end() - indices.start() + 1) as usize, MOST_WIDTH)?;
        at.limit("port bits", total, MOST_PORT_BITS)?;
        let bits =
            indices.map(|index| bits.get(&index).copied().unwrap_or_else(&mut gap)).collect();
        Ok(Terminal { name: name.to_owned().into(), signed: false, bits, at })
    };
    words.into_iter().map(port).collect()
}

impl Logic for Module<'_> {
    fn and(&mut self, a: Literal, b: Literal) -> Literal {
        self.unnamed(Driver::And(a, b))
    }

    fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        self.unnamed(Driver::Xor(a, b))
    }
}
