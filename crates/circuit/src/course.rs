//! Which plans a run goes through, and on which rows of its inputs.

use blindgate_base::{Result, ensure};

use crate::{Program, Progress, RunOptions, program::STATE};

/// What the rows of the inputs are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Feed {
    /// Each is a machine of its own.
    #[default]
    Batch,
    /// Each is a cycle of one machine.
    Stream,
    /// Each is a cycle of one machine, whose outputs are read after every cycle.
    Trace,
}

/// One of a program's two plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    Edge,
    Outputs,
}

/// Every machine goes through the same passes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Course {
    pub machines: usize,
    pub edges: u64,
    pub feed: Feed,
    edge_steps: u64,
    output_steps: u64,
}

impl Course {
    /// `rows` has each input's name and its number of rows.
    pub(crate) fn new(
        program: &Program,
        mut rows: Vec<(&str, usize)>,
        state_rows: Option<usize>,
        options: &RunOptions,
    ) -> Result<Self> {
        let (feed, clocked) = (options.feed, program.netlist().registers() > 0);
        rows.extend(state_rows.filter(|_| feed == Feed::Batch).map(|count| (STATE, count)));
        let most = rows.iter().map(|&(_, count)| count).max().unwrap_or(1);
        for (name, found) in rows {
            ensure!(
                found == 1 || found == most,
                InvalidArgument,
                "{name:?} has {found} rows, and another input has {most}"
            );
        }
        let (machines, edges) = if feed == Feed::Batch {
            (most, if clocked { options.cycles.unwrap_or(1) } else { 0 })
        } else {
            let (cycles, machines) = (options.cycles.unwrap_or(most), state_rows.unwrap_or(1));
            ensure!(clocked, InvalidArgument, "only a circuit with registers takes a stream");
            ensure!(
                cycles == most || (most == 1 && cycles > 0),
                InvalidArgument,
                "a stream has a cycle for each row, which makes {most} and not {cycles}"
            );
            ensure!(
                machines == 1,
                InvalidArgument,
                "a stream feeds one machine, and the state has {machines}"
            );
            (1, cycles)
        };
        let [edge_steps, output_steps] =
            [&program.edge, &program.outputs].map(|plan| plan.steps.len() as u64);
        Ok(Self { machines, edges: edges as u64, feed, edge_steps, output_steps })
    }

    pub(crate) fn passes(&self) -> u64 {
        self.edges.saturating_add(if self.feed == Feed::Trace { self.edges } else { 1 })
    }

    /// A machine's pass of this number, and the row that it reads.
    pub(crate) fn pass(&self, index: u64, machine: usize) -> (Pass, usize) {
        let (is_edge, row) = match self.feed {
            Feed::Batch => (index < self.edges, machine),
            Feed::Stream => (index < self.edges, index.min(self.edges - 1) as usize),
            Feed::Trace => (index.is_multiple_of(2), (index / 2) as usize),
        };
        (if is_edge { Pass::Edge } else { Pass::Outputs }, row)
    }

    /// How often a machine's outputs are read in its first `passes`.
    pub(crate) fn readings(&self, passes: u64) -> u64 {
        if self.feed == Feed::Trace { passes / 2 } else { passes.saturating_sub(self.edges) }
    }

    /// A machine's bootstraps in its first `passes`.
    pub(crate) fn bootstraps(&self, passes: u64) -> u64 {
        let readings = self.readings(passes);
        (passes - readings)
            .saturating_mul(self.edge_steps)
            .saturating_add(readings.saturating_mul(self.output_steps))
    }

    pub(crate) fn progress(&self, done: u64) -> Progress {
        Progress {
            done,
            total: self.bootstraps(self.passes()).saturating_mul(self.machines as u64),
        }
    }
}
