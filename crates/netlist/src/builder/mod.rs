//! Circuits from arithmetic on words.

mod arithmetic;
mod bus;
mod operators;

use std::{cell::RefCell, collections::BTreeMap, fmt, mem, rc::Rc};

use blindgate_base::{Error, ErrorKind, Result, ensure};

pub use self::{bus::Bus, operators::Operand};
use crate::{
    MOST_GATES, MOST_PORT_BITS, MOST_WIDTH, Netlist, Port,
    graph::{Graph, Literal, Logic, Node},
};

/// Makes a [`Netlist`] from operations on [buses](Bus).
///
/// Operations cannot fail, so that they can be operators. The first mistake, such as mixed widths or
/// signs, is kept, and [`finish`](Builder::finish) reports it.
#[derive(Default)]
pub struct Builder(Rc<RefCell<Draft>>);

#[derive(Default)]
struct Draft {
    graph: Graph,
    inputs: Vec<Port>,
    outputs: Vec<Port>,
    error: Option<Error>,
}

impl Builder {
    /// An empty circuit.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an unsigned input of 1 to 2^20 bits.
    pub fn input(&self, name: &str, width: usize) -> Bus {
        self.add_input(name, width, false)
    }

    /// Adds an input in two's complement.
    pub fn signed_input(&self, name: &str, width: usize) -> Bus {
        self.add_input(name, width, true)
    }

    /// An unsigned public constant, which must fit `width`.
    pub fn constant(&self, width: usize, value: impl Operand) -> Bus {
        value.like(&self.make(false, |_| Ok(vec![Literal::FALSE; checked_width(width)?])))
    }

    /// A public constant in two's complement, which must fit `width`.
    pub fn signed_constant(&self, width: usize, value: impl Operand) -> Bus {
        value.like(&self.constant(width, 0).as_signed())
    }

    /// An unsigned public constant of any width, lowest bit first.
    pub fn constant_bits(&self, bits: &[bool]) -> Bus {
        self.make(false, |_| Ok(bits.iter().copied().map(Literal::constant).collect()))
    }

    /// An unsigned public constant of one or more bytes, lowest first.
    pub fn constant_bytes(&self, bytes: &[u8]) -> Bus {
        self.make(false, |_| {
            let places = 0..checked_width(bytes.len().saturating_mul(8))?;
            Ok(places.map(|at| Literal::constant(bytes[at / 8] >> (at % 8) & 1 == 1)).collect())
        })
    }

    /// The bits of one or more buses in a row, lowest first, as an unsigned bus.
    pub fn concat(&self, parts: &[Bus]) -> Bus {
        let parts: Vec<_> = parts.iter().map(|part| self.own(part)).collect();
        self.make(false, |_| {
            checked_width(parts.iter().map(Bus::width).sum())?;
            Ok(parts.iter().flat_map(|part| part.bits.iter().copied()).collect())
        })
    }

    /// Makes `value` an output.
    pub fn output(&self, name: &str, value: &Bus) {
        let Bus { bits, signed, .. } = self.own(value);
        self.0.borrow_mut().outputs.push(Port {
            name: name.to_owned(),
            signed,
            bits: bits.to_vec(),
        });
    }

    /// Adds a copy of a netlist without registers, and returns its outputs by name.
    pub fn part<'a>(
        &self,
        netlist: &'a Netlist,
        inputs: &[(&str, &Bus)],
    ) -> BTreeMap<&'a str, Bus> {
        let inputs: Vec<_> = inputs.iter().map(|&(name, bus)| (name, self.own(bus))).collect();
        let mut image = vec![Literal::FALSE; netlist.nodes.len()];
        self.attempt(|graph| {
            ensure!(netlist.registers() == 0, InvalidArgument, "a part cannot have registers");
            for (port, bus) in netlist.inputs.iter().zip(netlist.arrange(&inputs, Bus::width)?) {
                port.bits
                    .iter()
                    .zip(&*bus.bits)
                    .for_each(|(bit, &value)| image[bit.node()] = value);
            }
            for (index, node) in netlist.nodes.iter().enumerate() {
                image[index] = match *node {
                    Node::Source => continue,
                    Node::And(a, b) => graph.and(a.under(&image), b.under(&image)),
                    Node::Xor(a, b) => graph.xor(a.under(&image), b.under(&image)),
                };
            }
            Ok(())
        });
        let output = |port: &Port| {
            self.make(port.signed, |_| Ok(port.bits.iter().map(|bit| bit.under(&image)).collect()))
        };
        netlist.outputs.iter().map(|port| (port.name(), output(port))).collect()
    }

    /// The circuit, or the first mistake that was made in it.
    pub fn finish(self) -> Result<Netlist> {
        // Buses may outlive the builder, and must then add nothing.
        let finished = Error::new(ErrorKind::InvalidArgument, "the builder has finished");
        let draft = mem::replace(
            &mut *self.0.borrow_mut(),
            Draft { error: Some(finished), ..Draft::default() },
        );
        let Draft { graph, inputs, outputs, error } = draft;
        error.map_or(Ok(()), Err)?;
        for (kind, ports) in [("input", &inputs), ("output", &outputs)] {
            let mut names = std::collections::HashSet::new();
            for Port { name, .. } in ports {
                ensure!(!name.is_empty(), InvalidArgument, "an {kind} has an empty name");
                ensure!(names.insert(name), InvalidArgument, "two {kind}s are named {name:?}");
            }
            let bits: usize = ports.iter().map(Port::width).sum();
            ensure!(
                bits <= MOST_PORT_BITS,
                TooLarge,
                "the {kind}s have {bits} bits; the limit is {MOST_PORT_BITS}"
            );
        }
        Ok(Netlist::new(graph, inputs, outputs, Vec::new()))
    }

    fn add_input(&self, name: &str, width: usize, signed: bool) -> Bus {
        let bus = self
            .make(signed, |graph| Ok((0..checked_width(width)?).map(|_| graph.source()).collect()));
        self.0.borrow_mut().inputs.push(Port {
            name: name.to_owned(),
            signed,
            bits: bus.bits.to_vec(),
        });
        bus
    }

    fn handle(&self) -> Self {
        Self(self.0.clone())
    }

    /// The same bus, if it is this builder's.
    fn own(&self, bus: &Bus) -> Bus {
        let is_ours = self.attempt(|_| {
            ensure!(
                Rc::ptr_eq(&self.0, &bus.builder.0),
                InvalidArgument,
                "a bus comes from another builder"
            );
            Ok(())
        });
        is_ours.map_or_else(|| self.make(bus.signed, |_| Ok(Vec::new())), |()| bus.clone())
    }

    /// The bus that `work` gives. After any mistake, every bus is one zero bit.
    fn make(&self, signed: bool, work: impl FnOnce(&mut Graph) -> Result<Vec<Literal>>) -> Bus {
        let bits = self
            .attempt(|graph| work(graph).and_then(|bits| checked_width(bits.len()).map(|_| bits)));
        Bus {
            builder: self.handle(),
            bits: bits.unwrap_or_else(|| vec![Literal::FALSE]).into(),
            signed,
        }
    }

    /// Runs `work` and keeps its error, unless there has been one already.
    fn attempt<T>(&self, work: impl FnOnce(&mut Graph) -> Result<T>) -> Option<T> {
        let Draft { graph, error, .. } = &mut *self.0.borrow_mut();
        let checked = || {
            let result = work(graph)?;
            ensure!(
                !graph.is_full(),
                TooLarge,
                "the circuit passes the limit of {MOST_GATES} gates"
            );
            Ok(result)
        };
        if error.is_none() { checked().map_err(|found| *error = Some(found)).ok() } else { None }
    }
}

fn checked_width(width: usize) -> Result<usize> {
    ensure!(
        (1..=MOST_WIDTH).contains(&width),
        InvalidArgument,
        "a bus has 1 to {MOST_WIDTH} bits, not {width}"
    );
    Ok(width)
}

/// Refuses at once an operation whose gates grow as a product.
fn check_gates(rows: usize, columns: usize) -> Result<()> {
    let fits = rows.checked_mul(columns).is_some_and(|gates| gates <= MOST_GATES);
    ensure!(
        fits,
        TooLarge,
        "an operation on {rows} × {columns} bits passes the limit of {MOST_GATES} gates"
    );
    Ok(())
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}
