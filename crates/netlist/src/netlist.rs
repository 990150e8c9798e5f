//! A finished circuit.

use std::{collections::HashMap, fmt, sync::Arc};

use blindgate_base::{Error, ErrorKind, Result, ensure};

use crate::graph::{Graph, Literal, Logic, Node};

/// A circuit of two-input gates, with named ports and perhaps registers on one clock.
#[derive(Clone)]
pub struct Netlist {
    pub(crate) nodes: Vec<Node>,
    pub(crate) inputs: Vec<Port>,
    pub(crate) outputs: Vec<Port>,
    pub(crate) registers: Vec<Register>,
}

/// An input or output word of a [`Netlist`].
#[derive(Clone)]
pub struct Port {
    pub(crate) name: String,
    pub(crate) signed: bool,
    pub(crate) bits: Vec<Literal>,
}

#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Register {
    /// Its name within its module, or nothing.
    pub name: Arc<str>,
    pub value: Literal,
    pub next: Literal,
    pub initial: bool,
}

impl Port {
    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of bits.
    pub fn width(&self) -> usize {
        self.bits.len()
    }

    /// Whether the word is in two's complement.
    pub fn is_signed(&self) -> bool {
        self.signed
    }

    #[doc(hidden)]
    pub fn bits(&self) -> &[Literal] {
        &self.bits
    }
}

impl Netlist {
    /// Drops the gates that nothing needs. Every input and register stays.
    pub(crate) fn new(
        graph: Graph,
        mut inputs: Vec<Port>,
        mut outputs: Vec<Port>,
        mut registers: Vec<Register>,
    ) -> Self {
        let mut roots: Vec<_> = roots(&mut inputs, &mut outputs, &mut registers).collect();
        let mut needed = vec![false; graph.nodes.len()];
        roots.iter().map(|root| root.node()).chain([0]).for_each(|node| needed[node] = true);
        for (index, node) in graph.nodes.iter().enumerate().rev() {
            if let (true, Node::And(a, b) | Node::Xor(a, b)) = (needed[index], node) {
                (needed[a.node()], needed[b.node()]) = (true, true);
            }
        }
        let (mut nodes, mut image) = (Vec::new(), Vec::with_capacity(needed.len()));
        for (node, needed) in graph.nodes.into_iter().zip(needed) {
            image.push(Literal::of(nodes.len()));
            nodes.extend(needed.then(|| match node {
                Node::Source => Node::Source,
                Node::And(a, b) => Node::And(a.under(&image), b.under(&image)),
                Node::Xor(a, b) => Node::Xor(a.under(&image), b.under(&image)),
            }));
        }
        roots.iter_mut().for_each(|root| **root = root.under(&image));
        Self { nodes, inputs, outputs, registers }
    }

    /// The inputs, in order. A clock is not among them.
    pub fn inputs(&self) -> &[Port] {
        &self.inputs
    }

    /// The outputs, in order.
    pub fn outputs(&self) -> &[Port] {
        &self.outputs
    }

    /// The number of AND and XOR gates, with constants folded, equal gates merged and dead ones dropped.
    pub fn gates(&self) -> usize {
        self.nodes.iter().filter(|node| **node != Node::Source).count()
    }

    /// The number of one-bit registers.
    pub fn registers(&self) -> usize {
        self.registers.len()
    }

    /// The circuit with some inputs fixed to public values, lowest bit first, and folded into its gates.
    ///
    /// The result lacks those ports. Every register stays in its place, so an encrypted state carries
    /// over to other values.
    pub fn with_public_inputs(&self, values: &[(&str, &[bool])]) -> Result<Self> {
        let values = self.arrange_some(values, |bits| bits.len())?;
        let (mut fixed, mut free) = (HashMap::new(), Vec::new());
        for (port, value) in self.inputs.iter().zip(values) {
            match value {
                Some(value) => fixed.extend(port.bits.iter().map(|bit| bit.node()).zip(*value)),
                None => free.push(port.clone()),
            }
        }
        let (mut graph, mut image) = (Graph::default(), vec![Literal::FALSE]);
        for (index, node) in self.nodes.iter().enumerate().skip(1) {
            image.push(match *node {
                Node::Source => {
                    fixed.get(&index).map_or_else(|| graph.source(), |&&bit| Literal::constant(bit))
                }
                Node::And(a, b) => graph.and(a.under(&image), b.under(&image)),
                Node::Xor(a, b) => graph.xor(a.under(&image), b.under(&image)),
            });
        }
        let (mut outputs, mut registers) = (self.outputs.clone(), self.registers.clone());
        roots(&mut free, &mut outputs, &mut registers).for_each(|root| *root = root.under(&image));
        Ok(Self::new(graph, free, outputs, registers))
    }

    #[doc(hidden)]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    #[doc(hidden)]
    pub fn register_list(&self) -> &[Register] {
        &self.registers
    }

    /// Puts `(name, value)` pairs in the order of the inputs. Each must come once, at its width.
    #[doc(hidden)]
    pub fn arrange<'a, T>(
        &self,
        given: &'a [(&str, T)],
        width: impl Fn(&T) -> usize,
    ) -> Result<Vec<&'a T>> {
        let present = |(port, value): (&Port, Option<&'a T>)| {
            value.ok_or_else(|| self.listing(format!("the input {:?} has no value", port.name)))
        };
        self.inputs.iter().zip(self.arrange_some(given, width)?).map(present).collect()
    }

    fn arrange_some<'a, T>(
        &self,
        given: &'a [(&str, T)],
        width: impl Fn(&T) -> usize,
    ) -> Result<Vec<Option<&'a T>>> {
        let mut values = HashMap::new();
        for (name, value) in given {
            ensure!(
                values.insert(*name, value).is_none(),
                InvalidArgument,
                "the input {name:?} is given twice"
            );
        }
        let ordered: Vec<_> = self.inputs.iter().map(|port| values.remove(port.name())).collect();
        if let Some(name) = values.keys().min() {
            return Err(self.listing(format!("there is no input {name:?}")));
        }
        for (port, value) in self.inputs.iter().zip(&ordered) {
            if let Some(found) = value.map(&width).filter(|&found| found != port.width()) {
                return Err(self.listing(format!("the value for {:?} has {found} bits", port.name)));
            }
        }
        Ok(ordered)
    }

    fn listing(&self, problem: String) -> Error {
        let more = if self.inputs.len() > 20 { " and more" } else { "" };
        let ports = &self.inputs[..self.inputs.len().min(20)];
        Error::new(ErrorKind::InvalidArgument, format!("{problem}; the inputs are {ports:?}{more}"))
    }
}

/// Every literal that is held outside the graph.
fn roots<'a>(
    inputs: &'a mut [Port],
    outputs: &'a mut [Port],
    registers: &'a mut [Register],
) -> impl Iterator<Item = &'a mut Literal> {
    let ports = inputs.iter_mut().chain(outputs).flat_map(|port| &mut port.bits);
    ports.chain(registers.iter_mut().flat_map(|r| [&mut r.value, &mut r.next]))
}

impl fmt::Debug for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}{}", self.name, if self.signed { 'i' } else { 'u' }, self.width())
    }
}

impl fmt::Debug for Netlist {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut netlist = f.debug_struct("Netlist");
        netlist.field("inputs", &self.inputs).field("outputs", &self.outputs);
        netlist.field("gates", &self.gates()).field("registers", &self.registers()).finish()
    }
}
