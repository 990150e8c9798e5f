//! A compiled circuit.

use std::{collections::BTreeMap, fmt, ops::ControlFlow};

use blindgate_base::{Result, ensure};
use blindgate_bootstrap::Params;
use blindgate_gates::{Bit, Evaluator, Group};
use blindgate_netlist::{Netlist, Port};

use crate::{map::map, plan::Plan, schedule};

const STATE: &str = "registers";

/// A [`Netlist`] as bootstraps under one set of parameters. It holds no key, and serves any number of runs
/// and threads. The same netlist always gives the same program.
pub struct Program {
    netlist: Netlist,
    params: Params,
    /// From the inputs and the registers to the registers after a clock edge.
    edge: Plan,
    /// From the inputs and the registers to the outputs.
    outputs: Plan,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    done: u64,
    total: u64,
}

impl Progress {
    /// The planned bootstraps that have run.
    pub fn done(&self) -> u64 {
        self.done
    }

    /// The planned bootstraps of the whole run, over all rows and cycles.
    pub fn total(&self) -> u64 {
        self.total
    }
}

/// Choices for [`Program::run_with`].
#[must_use]
pub struct RunOptions<'a> {
    cycles: usize,
    state: Option<&'a Group>,
    progress: Box<dyn FnMut(Progress) -> ControlFlow<()> + 'a>,
}

impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self { cycles: 1, state: None, progress: Box::new(|_| ControlFlow::Continue(())) }
    }
}

impl<'a> RunOptions<'a> {
    /// Gives the registers this many clock edges before the outputs are read. The default is 1.
    pub fn cycles(mut self, cycles: usize) -> Self {
        self.cycles = cycles;
        self
    }

    /// Starts the registers from an earlier run's [state](Outcome::state), and not from their initial values.
    pub fn state(mut self, state: &'a Group) -> Self {
        self.state = Some(state);
        self
    }

    /// Calls `callback` after each batch. If it breaks, the run ends with the error kind `Cancelled`.
    pub fn progress(mut self, callback: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Self {
        self.progress = Box::new(callback);
        self
    }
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
        let inputs: Vec<bool> = self
            .netlist
            .arrange(inputs, |bits| bits.len())?
            .into_iter()
            .flat_map(|bits| bits.to_vec())
            .collect();
        let mut state: Vec<_> =
            self.netlist.register_list().iter().map(|register| register.initial).collect();
        for _ in 0..self.edges(cycles) {
            state = self.edge.run_clear(&self.params, &[&inputs[..], &state].concat());
        }
        let mut bits = self.outputs.run_clear(&self.params, &[inputs, state].concat()).into_iter();
        Ok(self
            .netlist
            .outputs()
            .iter()
            .map(|port| (port.name(), bits.by_ref().take(port.width()).collect()))
            .collect())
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
        mut options: RunOptions,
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
        let registers = self.netlist.register_list();
        let width = options.state.map_or(registers.len(), Group::width);
        ensure!(
            width == registers.len(),
            InvalidArgument,
            "the state has {width} registers, and the circuit {}",
            registers.len()
        );
        let given = || inputs.iter().copied().chain(options.state);
        let rows = given().map(|group| group.rows().len()).max().unwrap_or(1);
        for group in given() {
            let (name, found) = (group.name(), group.rows().len());
            ensure!(
                found == 1 || found == rows,
                InvalidArgument,
                "{name:?} has {found} rows, and another input has {rows}"
            );
            group.bits()[0].expect(server.params(), server.key_id())?;
        }

        let edges = self.edges(options.cycles);
        let per_row = (self.edge.steps.len() as u64)
            .saturating_mul(edges as u64)
            .saturating_add(self.outputs.steps.len() as u64);
        let mut progress = Progress { done: 0, total: per_row.saturating_mul(rows as u64) };
        let mut report = |bootstraps: usize| {
            progress.done += bootstraps as u64;
            ensure!((options.progress)(progress).is_continue(), Cancelled, "the run was cancelled");
            Ok(())
        };
        let initial: Vec<_> =
            registers.iter().map(|register| server.public_constant(register.initial)).collect();
        // Only the rows of one chunk are expanded at a time.
        let row_of = |group: &Group, row: usize| {
            server.restore(
                &group
                    .rows()
                    .nth(row)
                    .unwrap_or(group.bits())
                    .iter()
                    .map(Bit::working_copy)
                    .collect::<Vec<_>>(),
            )
        };
        let together = schedule::rows_together(self.bootstraps(), self.depth());
        let (mut results, mut states) = (Vec::new(), Vec::new());
        for first in (0..rows).step_by(together) {
            let chunk = first..rows.min(first + together);
            let row_inputs = |row| {
                Ok(inputs
                    .iter()
                    .map(|group| row_of(group, row))
                    .collect::<Result<Vec<_>>>()?
                    .concat())
            };
            let inputs = chunk.clone().map(row_inputs).collect::<Result<Vec<Vec<Bit>>>>()?;
            let mut state = chunk
                .map(|row| options.state.map_or(Ok(initial.clone()), |state| row_of(state, row)))
                .collect::<Result<Vec<_>>>()?;
            let sources = |state: &[Vec<Bit>]| {
                inputs
                    .iter()
                    .zip(state)
                    .map(|(inputs, state)| [&inputs[..], state].concat())
                    .collect()
            };
            for _ in 0..edges {
                state = schedule::run(&self.edge, server, sources(&state), &mut report)?;
            }
            results.extend(schedule::run(&self.outputs, server, sources(&state), &mut report)?);
            states.extend(state);
        }
        let state = (!registers.is_empty())
            .then(|| Group::new(STATE, registers.len(), states.concat()))
            .transpose()?;
        Ok(Outcome { outputs: self.by_port(&results)?, state })
    }

    fn edges(&self, cycles: usize) -> usize {
        if self.netlist.registers() == 0 { 0 } else { cycles }
    }

    fn by_port(&self, rows: &[Vec<Bit>]) -> Result<Vec<Group>> {
        let mut end = 0;
        let group = |port: &Port| {
            end += port.width();
            let bits = rows.iter().flat_map(|row| &row[end - port.width()..end]).cloned().collect();
            Ok(Group::new(port.name(), port.width(), bits)?.signed(port.is_signed()))
        };
        self.netlist.outputs().iter().map(group).collect()
    }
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

impl fmt::Debug for RunOptions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunOptions").field("cycles", &self.cycles).finish_non_exhaustive()
    }
}
