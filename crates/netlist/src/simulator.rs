//! Runs a netlist on plain bits.

use std::collections::BTreeMap;

use blindgate_base::Result;

use crate::{
    Netlist,
    graph::{Literal, Node},
};

/// Runs a [`Netlist`] in the clear, and keeps its registers from step to step.
#[derive(Clone, Debug)]
pub struct Simulator<'a> {
    netlist: &'a Netlist,
    values: Vec<bool>,
}

impl<'a> Simulator<'a> {
    /// Starts with each register at its initial value, which is 0 if the file gives none.
    pub fn new(netlist: &'a Netlist) -> Self {
        let mut values = vec![false; netlist.nodes.len()];
        netlist
            .registers
            .iter()
            .for_each(|register| values[register.value.node()] = register.initial);
        Self { netlist, values }
    }

    /// Applies the inputs, gives the registers one clock edge, and then reads the outputs. Values are
    /// bits, lowest first.
    pub fn step(&mut self, inputs: &[(&str, &[bool])]) -> Result<BTreeMap<&'a str, Vec<bool>>> {
        let netlist = self.netlist;
        for (port, value) in netlist.inputs.iter().zip(netlist.arrange(inputs, |bits| bits.len())?)
        {
            port.bits.iter().zip(*value).for_each(|(bit, &value)| self.values[bit.node()] = value);
        }
        self.settle();
        if !netlist.registers.is_empty() {
            let next: Vec<_> =
                netlist.registers.iter().map(|register| self.value(register.next)).collect();
            netlist
                .registers
                .iter()
                .zip(next)
                .for_each(|(register, next)| self.values[register.value.node()] = next);
            self.settle();
        }
        Ok(netlist
            .outputs
            .iter()
            .map(|port| (port.name(), port.bits.iter().map(|&bit| self.value(bit)).collect()))
            .collect())
    }

    fn value(&self, literal: Literal) -> bool {
        self.values[literal.node()] ^ literal.is_negated()
    }

    fn settle(&mut self) {
        for (index, node) in self.netlist.nodes.iter().enumerate() {
            self.values[index] = match *node {
                Node::Source => continue,
                Node::And(a, b) => self.value(a) & self.value(b),
                Node::Xor(a, b) => self.value(a) ^ self.value(b),
            };
        }
    }
}
