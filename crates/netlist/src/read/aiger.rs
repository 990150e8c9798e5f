//! AIGER, binary and ASCII, up to version 1.9.

use std::borrow::Cow;

use super::{
    Parsed, Place,
    flatten::flatten,
    module::{Driver, Module, Name, Terminal},
    require,
};
use crate::{MOST_GATES, MOST_PORT_BITS, Netlist, graph::Literal};

struct Reader<'a> {
    rest: &'a [u8],
    module: Module<'a>,
    variables: usize,
}

pub(super) fn read(bytes: &[u8]) -> Parsed<Netlist> {
    let (binary, start) = (bytes.starts_with(b"aig"), Place::of(bytes));
    let mut reader = Reader { rest: &bytes[3..], module: Module::new("", start), variables: 0 };
    let mut counts = reader.numbers("the header", 5..=9)?;
    counts.resize(9, 0);
    let [variables, inputs, latches, outputs, ands, bad, constraints, justice, fairness] =
        std::array::from_fn(|i| counts[i]);
    let defined = start.limit("inputs", inputs, MOST_PORT_BITS)?
        + start.limit("latches", latches, MOST_GATES)?
        + start.limit("gates", ands, MOST_GATES)?;
    let counts_agree = if binary { defined == variables } else { defined <= variables };
    require!(
        counts_agree,
        start,
        "the header has {variables} variables for {defined} inputs, latches and gates"
    );
    reader.variables = variables;

    // A binary file numbers its variables in order, and leaves those numbers out.
    let mut implied = (1..).map(|variable| binary.then_some(2 * variable));
    for index in 0..inputs {
        let literal = implied
            .next()
            .flatten()
            .map_or_else(|| Ok(reader.numbers("an input", 1..=1)?[0]), Ok)?;
        let signal = reader.define(literal, Driver::Outside)?;
        let terminal = reader.terminal('i', index, signal);
        reader.module.inputs.push(terminal);
    }
    for _ in 0..latches {
        let given = reader.numbers("a latch", if binary { 1..=2 } else { 2..=3 })?;
        let all: Vec<_> = implied.next().flatten().into_iter().chain(given).collect();
        let reset = all.get(2).copied().unwrap_or(0);
        require!(
            reset <= 1 || reset == all[0],
            reader.module.at,
            "a latch resets to 0, 1 or itself, not to {reset}"
        );
        let next = reader.literal(all[1])?;
        reader.define(all[0], Driver::Register { next, clock: None, initial: reset == 1 })?;
    }
    // Bad states and constraints are outputs too. Justice and fairness mean nothing in a finite run.
    for (kind, count) in [('o', outputs), ('b', bad), ('c', constraints)] {
        for index in 0..count {
            let literal = reader.numbers("an output", 1..=1)?[0];
            let signal = reader.literal(literal)?;
            let terminal = reader.terminal(kind, index, signal);
            reader.module.outputs.push(terminal);
        }
    }
    let mut skipped = fairness;
    for _ in 0..justice {
        skipped = skipped.saturating_add(reader.numbers("a justice property", 1..=1)?[0]);
    }
    (0..skipped)
        .try_for_each(|_| reader.numbers("a justice or fairness literal", 1..=1).map(drop))?;
    for _ in 0..ands {
        let [gate, a, b] = match implied.next().flatten() {
            Some(gate) => reader.binary_gate(gate)?,
            None => reader.numbers("a gate", 3..=3).map(|all| [all[0], all[1], all[2]])?,
        };
        let driver = Driver::And(reader.literal(a)?, reader.literal(b)?);
        reader.define(gate, driver)?;
    }
    reader.symbols([inputs, latches, outputs, bad, constraints, justice, fairness])?;
    reader.module.group_ports()?;
    flatten(&[reader.module], 0)
}

impl<'a> Reader<'a> {
    /// The next line that is not blank.
    fn line(&mut self) -> Option<Cow<'a, str>> {
        self.rest = self.rest.trim_ascii_start();
        self.module.at = Place::of(self.rest);
        let line = self.rest.split_inclusive(|&byte| byte == b'\n').next()?;
        self.rest = &self.rest[line.len()..];
        Some(String::from_utf8_lossy(line.trim_ascii()))
    }

    fn numbers(
        &mut self,
        what: &str,
        count: std::ops::RangeInclusive<usize>,
    ) -> Parsed<Vec<usize>> {
        let line = self.line().ok_or_else(|| {
            self.module.at.fault(format!("the file ends before {what} that its header counts"))
        })?;
        let numbers = super::numbers(&line)
            .map_err(|fault| self.module.at.fault(format!("{}, in {what}", fault.message)))?;
        require!(
            count.contains(&numbers.len()),
            self.module.at,
            "expected {what}, found {} numbers",
            numbers.len()
        );
        Ok(numbers)
    }

    /// A gate's operands are stored as two steps down from its own literal, seven bits to a byte.
    fn binary_gate(&mut self, gate: usize) -> Parsed<[usize; 3]> {
        let mut literals = [gate; 3];
        for operand in 1..3 {
            let len = self.rest.iter().take(5).position(|byte| byte & 0x80 == 0);
            let bytes = len.and_then(|len| self.rest.split_off(..=len));
            let step = bytes.map(|bytes| {
                bytes.iter().rfold(0, |step, byte| step << 7 | u64::from(byte & 0x7f))
            });
            let literal = step
                .and_then(|step| literals[operand - 1].checked_sub(usize::try_from(step).ok()?));
            literals[operand] = literal.ok_or_else(|| {
                self.module.at.fault(format!("the binary gate {gate} is cut short or damaged"))
            })?;
        }
        Ok(literals)
    }

    fn literal(&mut self, literal: usize) -> Parsed<Literal> {
        require!(
            literal / 2 <= self.variables,
            self.module.at,
            "the literal {literal} passes the header's {} variables",
            self.variables
        );
        let signal = if literal < 2 {
            Literal::FALSE
        } else {
            self.module.signal(Name::Number(literal & !1))
        };
        Ok(signal.negated_if(literal & 1 == 1))
    }

    fn define(&mut self, literal: usize, driver: Driver) -> Parsed<Literal> {
        require!(
            literal >= 2 && literal & 1 == 0,
            self.module.at,
            "{literal} is a constant or a negation, and cannot be defined"
        );
        let signal = self.literal(literal)?;
        self.module.drive(signal, driver).map(|()| signal)
    }

    fn terminal(&self, kind: char, index: usize, signal: Literal) -> Terminal<'a> {
        Terminal {
            name: format!("{kind}{index}").into(),
            signed: false,
            bits: vec![signal],
            at: self.module.at,
        }
    }

    /// Reads the symbol table, up to the comment. `counts` is in the order of `KINDS`.
    fn symbols(&mut self, counts: [usize; 7]) -> Parsed<()> {
        const KINDS: &str = "ilobcjf";
        while let Some(line) = self.line() {
            let at = self.module.at;
            let (head, name) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
            let symbol = head
                .split_at_checked(1)
                .and_then(|(kind, index)| Some((KINDS.find(kind)?, index.parse::<usize>().ok()?)));
            if symbol.is_none() && head.starts_with('c') {
                break;
            }
            let Some((kind, index)) =
                symbol.filter(|&(kind, index)| index < counts[kind] && !name.is_empty())
            else {
                return Err(at.fault(format!(
                    "expected a symbol that the header counts, found {}",
                    super::quoted(&line)
                )));
            };
            let terminal = match kind {
                0 => &mut self.module.inputs[index],
                2..=4 => &mut self.module.outputs[counts[2..kind].iter().sum::<usize>() + index],
                _ => continue,
            };
            (terminal.name, terminal.at) = (name.trim().to_owned().into(), at);
        }
        Ok(())
    }
}
