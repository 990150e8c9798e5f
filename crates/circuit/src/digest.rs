//! The hashes that tie a checkpoint to its run, and a state to its design. docs/format.md describes them.

use blake3::Hasher;
use blindgate_gates::{Bit, Group};
use blindgate_netlist::{Literal, Netlist, Node};

use crate::{Program, course::Course, plan::Plan};

pub(crate) type Digest = [u8; 32];

/// A design is tried on 64 random points in each round.
const ROUNDS: usize = 16;

/// Every list goes in with its length, so that no two sequences of lists give the same bytes.
struct Lists(Hasher);

impl Lists {
    fn new(purpose: &str) -> Self {
        Self(Hasher::new_derive_key(purpose))
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.0.update(&(bytes.len() as u64).to_le_bytes()).update(bytes);
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = u64>) {
        self.bytes(&numbers.into_iter().flat_map(u64::to_le_bytes).collect::<Vec<_>>());
    }

    fn interface(&mut self, netlist: &Netlist) {
        for ports in [netlist.inputs(), netlist.outputs()] {
            self.numbers(ports.iter().map(|port| port.width() as u64));
            ports.iter().for_each(|port| self.bytes(port.name().as_bytes()));
        }
        self.numbers(netlist.register_list().iter().map(|register| register.initial.into()));
    }

    fn plan(&mut self, plan: &Plan, points: &[u32]) {
        self.numbers([plan.steps.len() as u64]);
        for step in &plan.steps {
            let rotation = &step.rotation;
            self.numbers([step.outputs.start.into(), rotation.encoding as u64]);
            self.numbers(step.inputs.iter().map(|&wire| wire.into()));
            self.numbers(rotation.weights.iter().map(|&weight| weight as u64));
            self.numbers(
                points.iter().flat_map(|&point| rotation.table.apply(point)).map(u64::from),
            );
        }
        self.numbers(
            plan.results.iter().flat_map(|result| {
                [result.wire.map_or(u64::MAX, u64::from), result.negated.into()]
            }),
        );
    }

    fn finish(self) -> Digest {
        self.0.finalize().into()
    }
}

/// Covers every rotation, so it changes with the compiler.
pub(crate) fn of_program(program: &Program) -> Digest {
    let (mut lists, t) = (Lists::new("blindgate program"), program.params().message_modulus());
    let points: Vec<_> = (0..t.get()).map(|message| t.encode(message)).collect();
    lists.interface(program.netlist());
    lists.plan(&program.edge, &points);
    lists.plan(&program.outputs, &points);
    lists.finish()
}

pub(crate) fn of_inputs<'a>(course: &Course, groups: impl Iterator<Item = &'a Group>) -> Digest {
    let mut lists = Lists::new("blindgate inputs");
    lists.numbers([course.feed as u64, course.edges]);
    for group in groups {
        let mut bytes = Vec::new();
        Bit::encode_list(&group.bits().iter().collect::<Vec<_>>(), &mut bytes);
        lists.bytes(&bytes);
    }
    lists.finish()
}

/// Covers what a netlist does at fixed random points, and not its gates, which a later reader may change.
/// Such points miss logic behind a wide comparison, so the registers' names count too.
pub(crate) fn of_design(netlist: &Netlist) -> Digest {
    let mut lists = Lists::new("blindgate design");
    let mut random = Hasher::new_derive_key("blindgate design points").finalize_xof();
    lists.interface(netlist);
    let registers = netlist.register_list();
    registers.iter().for_each(|register| lists.bytes(register.name.as_bytes()));
    let value = |values: &[u64], literal: Literal| {
        if literal.is_negated() { !values[literal.node()] } else { values[literal.node()] }
    };
    let mut values = vec![0; netlist.nodes().len()];
    for _ in 0..ROUNDS {
        let inputs = netlist.inputs().iter().flat_map(|port| port.bits());
        for source in inputs.chain(registers.iter().map(|register| &register.value)) {
            let mut word = [0; 8];
            random.fill(&mut word);
            values[source.node()] = u64::from_le_bytes(word);
        }
        for (index, node) in netlist.nodes().iter().enumerate() {
            values[index] = match *node {
                Node::Source => continue,
                Node::And(a, b) => value(&values, a) & value(&values, b),
                Node::Xor(a, b) => value(&values, a) ^ value(&values, b),
            };
        }
        let outputs = netlist.outputs().iter().flat_map(|port| port.bits());
        let results = outputs.chain(registers.iter().map(|register| &register.next));
        lists.numbers(results.map(|&result| value(&values, result)));
    }
    lists.finish()
}
