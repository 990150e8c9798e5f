//! A compiled circuit.

use std::{collections::BTreeMap, fmt};

use blindgate_base::{Result, ensure};
use blindgate_bootstrap::Params;
use blindgate_gates::{Bit, Evaluator, Group};
use blindgate_netlist::{Netlist, Port};

use crate::{
    RunOptions,
    course::{Course, Pass},
    map::map,
    plan::Plan,
    run::Run,
};

pub(crate) const STATE: &str = "registers";

/// A [`Netlist`] as bootstraps under one set of parameters. It holds no key, and serves any number of runs
/// and threads. The same netlist always gives the same program.
pub struct Program {
    netlist: Netlist,
    params: Params,
    /// From the inputs and the registers to the registers after a clock edge.
    pub(crate) edge: Plan,
    /// From the inputs and the registers to the outputs.
    pub(crate) outputs: Plan,
}

/// What [`Program::run_with`] gives.
#[derive(Clone, Debug)]
pub struct Outcome {
    outputs: Vec<Group>,
    state: Option<Group>,
}

impl Outcome {
    /// A group for each output port, in order.
    pub fn outputs(&self) -> &[Group] {
        &self.outputs
    }

    /// Every register of the netlist as it was read, with a row for each input set. There is none without
    /// registers.
    pub fn state(&self) -> Option<&Group> {
        self.state.as_ref()
    }
}

impl Program {
    /// Maps the netlist to as few bootstraps as it finds, each within the failure bound.
    pub fn compile(netlist: &Netlist, params: &Params) -> Result<Self> {
        let bits =
            |ports: &[Port]| ports.iter().flat_map(|port| port.bits().to_vec()).collect::<Vec<_>>();
        let (values, next): (Vec<_>, Vec<_>) =
            netlist.register_list().iter().map(|register| (register.value, register.next)).unzip();
        let sources = [bits(netlist.inputs()), values].concat();
        let edge = if next.is_empty() {
            Plan::new(sources.len(), Vec::new(), Vec::new())
        } else {
            map(params, netlist.nodes(), &sources, &next)?
        };
        let outputs = map(params, netlist.nodes(), &sources, &bits(netlist.outputs()))?;
        Ok(Self { netlist: netlist.clone(), params: params.clone(), edge, outputs })
    }

    /// The circuit, with its ports.
    pub fn netlist(&self) -> &Netlist {
        &self.netlist
    }

    /// The parameters that it was compiled for.
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// The blind rotations for one input set and one cycle. Inputs that are equal, compact, or noisier than
    /// a gate's one result can add some.
    pub fn bootstraps(&self) -> usize {
        self.edge.steps.len() + self.outputs.steps.len()
    }

    /// The most of those that must run one after another.
    pub fn depth(&self) -> usize {
        self.edge.depth() + self.outputs.depth()
    }

    /// The binary logarithm of a bound on the probability that any of those goes wrong.
    pub fn failure_log2(&self) -> f64 {
        ((self.bootstraps() as f64).log2() + self.params.failure_log2()).min(0.0)
    }

    /// Runs the compiled rotations on plain bits, for `cycles` clock edges from the initial state.
    pub fn run_clear(
        &self,
        inputs: &[(&str, &[bool])],
        cycles: usize,
    ) -> Result<BTreeMap<&str, Vec<bool>>> {
        self.netlist.arrange(inputs, |bits| bits.len())?;
        let inputs: Vec<_> =
            inputs.iter().map(|&(name, bits)| (name, (bits.len(), bits))).collect();
        let outputs = self.run_clear_rows(&inputs, RunOptions::default().cycles(cycles))?;
        Ok(self.netlist.outputs().iter().map(Port::name).zip(outputs).collect())
    }

    /// [`run_with`](Program::run_with) on plain bits, from the initial state. Each input is a width and
    /// whole rows, and each output is its rows.
    #[doc(hidden)]
    pub fn run_clear_rows(
        &self,
        inputs: &[(&str, (usize, &[bool]))],
        mut options: RunOptions,
    ) -> Result<Vec<Vec<bool>>> {
        let rows = inputs.iter().map(|&(name, (width, bits))| (name, bits.len() / width.max(1)));
        let inputs = self.netlist.arrange(inputs, |&(width, _)| width)?;
        let course = Course::new(self, rows.collect(), None, &options)?;
        let (mut progress, mut results) = (course.progress(0), Vec::new());
        for machine in 0..course.machines {
            let mut state: Vec<_> =
                self.netlist.register_list().iter().map(|register| register.initial).collect();
            for (pass, row) in (0..course.passes()).map(|index| course.pass(index, machine)) {
                let row = inputs.iter().flat_map(|(width, bits)| row_of(bits, *width, row));
                let sources: Vec<_> = row.chain(&state).copied().collect();
                let bits = self.plan(pass).run_clear(&self.params, &sources);
                match pass {
                    Pass::Edge => state = bits,
                    Pass::Outputs => results.extend(bits),
                }
                progress.done += self.plan(pass).steps.len() as u64;
                options.report(progress)?;
            }
        }
        Ok(self.by_port(&results))
    }

    /// Runs the circuit on rayon's current pool, and gives a group for each output port, in order.
    ///
    /// There is a group for each input port, by name. Each row is an input set, and they run together. A
    /// group of one row serves all of them. The results are ordinary bits.
    pub fn run(&self, server: &Evaluator, inputs: &[Group]) -> Result<Vec<Group>> {
        Ok(self.run_with(server, inputs, RunOptions::default())?.outputs)
    }

    /// [Runs](Program::run) the circuit as `options` say, and also gives its registers.
    pub fn run_with(
        &self,
        server: &Evaluator,
        inputs: &[Group],
        options: RunOptions,
    ) -> Result<Outcome> {
        let (ours, theirs) = (self.params.name(), server.params().name());
        ensure!(
            self.params == *server.params(),
            ParamsMismatch,
            "the program was compiled for other parameters ({ours}) than the key has ({theirs})"
        );
        let named: Vec<_> = inputs.iter().map(|group| (group.name(), group)).collect();
        let inputs: Vec<&Group> =
            self.netlist.arrange(&named, |group| group.width())?.into_iter().copied().collect();
        let registers = self.netlist.registers();
        let width = options.state.map_or(registers, Group::width);
        ensure!(
            width == registers,
            InvalidArgument,
            "the state has {width} registers, and the circuit {registers}"
        );
        let rows = inputs.iter().map(|group| (group.name(), group.rows().len())).collect();
        let course =
            Course::new(self, rows, options.state.map(|state| state.rows().len()), &options)?;
        for group in inputs.iter().copied().chain(options.state) {
            group.bits()[0].expect(server.params(), server.key_id())?;
        }
        // A name that no group takes is refused now, and not after the work.
        let stand_in = server.public_constant(false);
        for port in self.netlist.outputs() {
            Group::new(port.name(), 1, vec![stand_in.clone()])?;
        }

        let (results, state) = Run::new(self, server, &inputs, course, options)?.finish()?;
        let group = |(port, bits): (&Port, Vec<Bit>)| {
            Ok(Group::new(port.name(), port.width(), bits)?.signed(port.is_signed()))
        };
        let outputs = self.netlist.outputs().iter().zip(self.by_port(&results)).map(group);
        Ok(Outcome {
            outputs: outputs.collect::<Result<_>>()?,
            state: (registers > 0).then(|| Group::new(STATE, registers, state)).transpose()?,
        })
    }

    pub(crate) fn plan(&self, pass: Pass) -> &Plan {
        match pass {
            Pass::Edge => &self.edge,
            Pass::Outputs => &self.outputs,
        }
    }

    /// From rows of all output bits to each port's rows.
    fn by_port<T: Clone>(&self, results: &[T]) -> Vec<Vec<T>> {
        let mut end = 0;
        let port_bits = |port: &Port| {
            end += port.width();
            let rows = results.chunks(self.outputs.results.len());
            rows.flat_map(|row| &row[end - port.width()..end]).cloned().collect()
        };
        self.netlist.outputs().iter().map(port_bits).collect()
    }
}

/// One row of a port's bits. A port of one row serves all rows.
pub(crate) fn row_of<T>(bits: &[T], width: usize, row: usize) -> &[T] {
    bits.chunks(width).nth(row).unwrap_or(bits)
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut program = f.debug_struct("Program");
        program
            .field("params", &self.params)
            .field("bootstraps", &self.bootstraps())
            .field("depth", &self.depth())
            .finish_non_exhaustive()
    }
}
