//! From modules to one netlist: expands instances, orders the gates, and finds the clock.
//!
//! Nothing here recurses, so neither deep logic nor deep hierarchy can overflow the stack.

use std::collections::{HashMap, HashSet};

use super::{
    Fault, Parsed, Place,
    module::{Driver, MOST_SIGNALS, Module, Signal, Terminal},
    quoted, require,
};
use crate::{
    MOST_GATES, MOST_PORT_BITS, MOST_WIDTH, Netlist, Port,
    graph::{Graph, Literal, Logic, Node},
    netlist::Register,
};

pub(super) fn flatten(modules: &[Module], top: usize) -> Parsed<Netlist> {
    let top_module = &modules[top];
    for ports in [&top_module.inputs, &top_module.outputs] {
        let (mut names, mut total) = (HashSet::new(), 0);
        for Terminal { name, bits, at, .. } in ports {
            require!(names.insert(name), at, "two ports are named {}", quoted(name));
            total += at.limit("bits in a port", bits.len(), MOST_WIDTH)?;
            at.limit("port bits", total, MOST_PORT_BITS)?;
        }
    }
    let mut design = Design {
        modules,
        signals: Vec::new(),
        copies: Vec::new(),
        graph: Graph::default(),
        states: Vec::new(),
    };
    design.expand(top)?;
    design.netlist(top_module)
}

/// For each module, the modules that its instances use. Refuses a hierarchy that contains itself, or that
/// is too large once it is expanded.
fn resolve(modules: &[Module], top: usize) -> Parsed<Vec<Vec<usize>>> {
    let mut numbers = HashMap::new();
    for (number, module) in modules.iter().enumerate() {
        require!(
            numbers.insert(&module.name, number).is_none(),
            module.signals[0].at,
            "two modules are named {}",
            quoted(&module.name)
        );
    }
    let (mut children, mut sizes) =
        (vec![Vec::new(); modules.len()], vec![None::<usize>; modules.len()]);
    let (mut stack, mut entered) = (vec![top], HashSet::from([top]));
    while let Some(&number) = stack.last() {
        let module = &modules[number];
        let Some(instance) = module.instances.get(children[number].len()) else {
            let own = module.signals.len()
                + module
                    .inputs
                    .iter()
                    .chain(&module.outputs)
                    .map(|port| 1 + port.bits.len())
                    .sum::<usize>();
            let size = children[number]
                .iter()
                .flat_map(|&child: &usize| sizes[child])
                .fold(own, usize::saturating_add);
            sizes[number] =
                Some(module.signals[0].at.limit("signals after flattening", size, MOST_SIGNALS)?);
            stack.pop();
            continue;
        };
        let &child = numbers
            .get(&instance.module)
            .ok_or_else(|| instance.at.fault(super::cells::unknown(&instance.module)))?;
        children[number].push(child);
        if sizes[child].is_none() {
            require!(
                entered.insert(child),
                instance.at,
                "the module {} contains itself",
                quoted(&instance.module)
            );
            stack.push(child);
        }
    }
    Ok(children)
}

#[derive(Clone, Copy)]
enum State {
    Unseen,
    /// Waiting for its operands.
    Open,
    Built(Literal),
}

type Clock = (Literal, Place);

struct Design<'a> {
    modules: &'a [Module<'a>],
    signals: Vec<Signal>,
    /// Each copy of a module: its first signal, and its number.
    copies: Vec<(usize, usize)>,
    graph: Graph,
    states: Vec<State>,
}

/// A module's signal in a copy that starts at `base`.
fn placed(signal: Literal, base: usize) -> Literal {
    if signal.node() == 0 {
        signal
    } else {
        Literal::of(base + signal.node()).negated_if(signal.is_negated())
    }
}

impl Design<'_> {
    fn expand(&mut self, top: usize) -> Parsed<()> {
        let (modules, children) = (self.modules, resolve(self.modules, top)?);
        let ports: Vec<HashMap<_, _>> = modules.iter().map(ports_by_name).collect();
        self.copy(top);
        let mut next = 0;
        while let Some(&(outer, number)) = self.copies.get(next) {
            next += 1;
            for (instance, &child) in modules[number].instances.iter().zip(&children[number]) {
                let (inner, at) = (self.copy(child), instance.at);
                for bit in modules[child].inputs.iter().flat_map(|port| &port.bits) {
                    self.signals[inner + bit.node()] = Signal { driver: Driver::None, at };
                }
                for (name, bits) in instance.connections.iter().filter(|(_, bits)| !bits.is_empty())
                {
                    let missing = || {
                        at.fault(format!(
                            "the module {} has no port {}",
                            quoted(&instance.module),
                            quoted(name)
                        ))
                    };
                    let &(port, is_input) = ports[child].get(&**name).ok_or_else(missing)?;
                    require!(
                        port.bits.len() == bits.len(),
                        at,
                        "the port {} has {} bits, not {}",
                        quoted(name),
                        port.bits.len(),
                        bits.len()
                    );
                    for (&inside, &outside) in port.bits.iter().zip(bits) {
                        let (inside, outside) = (placed(inside, inner), placed(outside, outer));
                        let (sink, source) =
                            if is_input { (inside, outside) } else { (outside, inside) };
                        // Yosys ties an unused output to a constant.
                        if sink.node() != 0 {
                            let undriven = matches!(self.signals[sink.node()].driver, Driver::None);
                            require!(
                                undriven,
                                at,
                                "{} has two drivers",
                                self.describe(sink.node())
                            );
                            self.signals[sink.node()] = Signal { driver: Driver::Copy(source), at };
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Appends a copy of a module's signals, and returns where it starts.
    fn copy(&mut self, number: usize) -> usize {
        let base = self.signals.len();
        let place = |signal| placed(signal, base);
        self.copies.push((base, number));
        self.signals.extend(self.modules[number].signals.iter().map(|&Signal { driver, at }| {
            let driver = match driver {
                Driver::None | Driver::Outside => driver,
                Driver::Copy(a) => Driver::Copy(place(a)),
                Driver::And(a, b) => Driver::And(place(a), place(b)),
                Driver::Xor(a, b) => Driver::Xor(place(a), place(b)),
                Driver::Register { next, clock, initial } => {
                    Driver::Register { next: place(next), clock: clock.map(place), initial }
                }
            };
            Signal { driver, at }
        }));
        base
    }

    /// The module that a signal belongs to, and its number there.
    fn origin(&self, signal: usize) -> (usize, usize) {
        let (base, number) =
            self.copies[self.copies.partition_point(|&(base, _)| base <= signal) - 1];
        (number, signal - base)
    }

    fn describe(&self, signal: usize) -> String {
        let (number, local) = self.origin(signal);
        self.modules[number].describe(local)
    }

    fn netlist(mut self, top: &Module) -> Parsed<Netlist> {
        self.states = vec![State::Unseen; self.signals.len()];
        self.states[0] = State::Built(Literal::FALSE);
        let mut ports = |terminals: &[Terminal]| {
            let port = |Terminal { name, signed, bits, .. }: &Terminal| {
                let bits = bits.iter().map(|&bit| self.build(bit)).collect::<Parsed<_>>()?;
                Ok(Port { name: name.to_string(), signed: *signed, bits })
            };
            terminals
                .iter()
                .filter(|terminal| !terminal.bits.is_empty())
                .map(port)
                .collect::<Parsed<Vec<_>>>()
        };
        let (inputs, outputs) = (ports(&top.inputs)?, ports(&top.outputs)?);

        // Dead gates are checked too. Dead copies are not: Yosys leaves them on unused wires.
        for index in 0..self.signals.len() {
            if matches!(self.signals[index].driver, Driver::And(..) | Driver::Xor(..)) {
                self.build(Literal::of(index))?;
            }
        }
        let (registers, first_clock) = self.registers()?;
        let gates = self.graph.nodes.iter().filter(|node| **node != Node::Source).count();
        top.signals[0].at.limit(
            "gates",
            if self.graph.is_full() { self.graph.nodes.len() } else { gates },
            MOST_GATES,
        )?;
        let Some((clock, at)) = first_clock else {
            return Ok(Netlist::new(self.graph, inputs, outputs, registers));
        };
        let port = inputs.iter().position(|port| port.bits == [Literal::of(clock.node())]);
        let port = port.ok_or_else(|| {
            at.fault("this register's clock is not an input of one bit".to_owned())
        })?;
        without_clock(Netlist::new(self.graph, inputs, outputs, registers), port, at)
    }

    /// The registers, copy by copy, and their one clock with the place of its first use.
    fn registers(&mut self) -> Parsed<(Vec<Register>, Option<Clock>)> {
        let of_module: Vec<_> = self.modules.iter().map(Module::registers).collect();
        let (mut registers, mut first_clock) = (Vec::new(), None);
        for (base, number) in self.copies.clone() {
            for (name, local) in &of_module[number] {
                let Signal { driver, at } = self.signals[base + local];
                let Driver::Register { next, clock, initial } = driver else { continue };
                let (value, next) = (self.build(Literal::of(base + local))?, self.build(next)?);
                registers.push(Register { name: name.clone(), value, next, initial });
                let Some(clock) = clock.map(|clock| self.build(clock)).transpose()? else {
                    continue;
                };
                let (first, _) = *first_clock.get_or_insert((clock, at));
                require!(
                    clock == first,
                    at,
                    "{} is on {}; only one is supported",
                    if name.is_empty() {
                        "this register".to_owned()
                    } else {
                        format!("the register {}", quoted(name))
                    },
                    if clock == !first { "the other edge of the clock" } else { "a second clock" }
                );
            }
        }
        Ok((registers, first_clock))
    }

    /// Adds the gates of a signal to the graph, operands first.
    fn build(&mut self, root: Literal) -> Parsed<Literal> {
        let mut stack = Vec::new();
        loop {
            let wanted = match stack.last() {
                None => match self.built(root) {
                    Ok(literal) => return Ok(literal),
                    Err(signal) => signal,
                },
                Some(&signal) => match self.gate(signal) {
                    Ok(literal) => {
                        self.states[signal] = State::Built(literal);
                        stack.pop();
                        continue;
                    }
                    Err(operand) => operand,
                },
            };
            let Signal { driver, at } = self.signals[wanted];
            require!(
                !matches!(driver, Driver::None),
                at,
                "nothing drives {}",
                self.describe(wanted)
            );
            if matches!(self.states[wanted], State::Open) {
                return Err(self.loop_fault(
                    stack.iter().copied().skip_while(|&signal| signal != wanted),
                    wanted,
                ));
            }
            self.states[wanted] = State::Open;
            stack.push(wanted);
        }
    }

    /// The literal of a signal, or else the signal, which is still to be built.
    fn built(&self, signal: Literal) -> Result<Literal, usize> {
        match self.states[signal.node()] {
            State::Built(literal) => Ok(literal.negated_if(signal.is_negated())),
            _ => Err(signal.node()),
        }
    }

    /// Builds a signal, or else gives an operand that must come first.
    fn gate(&mut self, signal: usize) -> Result<Literal, usize> {
        Ok(match self.signals[signal].driver {
            Driver::Copy(a) => self.built(a)?,
            Driver::And(a, b) => self.graph.and(self.built(a)?, self.built(b)?),
            Driver::Xor(a, b) => self.graph.xor(self.built(a)?, self.built(b)?),
            _ => self.graph.source(),
        })
    }

    /// Names a signal of the loop that the file has a name for.
    fn loop_fault(&self, mut signals: impl Iterator<Item = usize>, any: usize) -> Fault {
        let named =
            self.modules.iter().enumerate().flat_map(|(number, module)| {
                module.named_signals().map(move |local| (number, local))
            });
        let named: HashSet<_> = named.collect();
        let signal = signals.find(|&signal| named.contains(&self.origin(signal))).unwrap_or(any);
        self.signals[signal]
            .at
            .fault(format!("{} is in a loop without a register", self.describe(signal)))
    }
}

/// Each port with whether it is an input. A signal that is both is an input.
fn ports_by_name<'a>(module: &'a Module) -> HashMap<&'a str, (&'a Terminal<'a>, bool)> {
    let outputs = module.outputs.iter().map(|port| (&*port.name, (port, false)));
    outputs.chain(module.inputs.iter().map(|port| (&*port.name, (port, true)))).collect()
}

fn without_clock(mut netlist: Netlist, port: usize, at: Place) -> Parsed<Netlist> {
    let clock = netlist.inputs.remove(port);
    let operands = netlist.nodes.iter().flat_map(|node| match *node {
        Node::And(a, b) | Node::Xor(a, b) => [a, b],
        Node::Source => [Literal::FALSE; 2],
    });
    let results = netlist
        .outputs
        .iter()
        .flat_map(|port| port.bits.clone())
        .chain(netlist.registers.iter().map(|register| register.next));
    let is_data = operands.chain(results).any(|literal| literal.node() == clock.bits[0].node());
    require!(!is_data, at, "the clock {} is also used as data", quoted(&clock.name));
    Ok(netlist)
}
