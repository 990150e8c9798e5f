//! Runs independent gates together, in rounds. Most are done after the first; a `mux` or a wide XOR
//! has further ones.

use std::mem;

use blindgate_base::{Result, ensure};
use blindgate_bootstrap::{Bootstrapper, noise::Noise};
use blindgate_lattice::Lwe;

use crate::{
    Bit, Gate,
    bit::encode,
    cell::Cell,
    compact,
    gate::Kind,
    parity::{Parity, without_pairs},
    sum::{Rotation, SumFunction},
};

/// What a batch cost, and what it risked.
#[derive(Clone, Copy, Debug)]
pub struct Report {
    rotations: usize,
    failure_log2: f64,
}

impl Report {
    /// The number of bootstraps (blind rotations), refreshes of noisy inputs included.
    pub fn bootstraps(&self) -> usize {
        self.rotations
    }

    /// The binary logarithm of a bound on the probability that any output is wrong, given right
    /// inputs. It is the sum over the rotations, each with the noise that really entered it.
    pub fn failure_log2(&self) -> f64 {
        self.failure_log2.min(0.0)
    }

    pub(crate) fn new() -> Self {
        Self { rotations: 0, failure_log2: f64::NEG_INFINITY }
    }

    pub(crate) fn count(&mut self, failure_log2: f64) {
        let (less, more) =
            (self.failure_log2.min(failure_log2), self.failure_log2.max(failure_log2));
        self.failure_log2 = more + (1.0 + (less - more).exp2()).log2();
        self.rotations += 1;
    }
}

/// What remains of a gate.
enum Task {
    Done(Vec<Bit>),
    Sum(SumFunction, Vec<Bit>),
    /// A `mux` does not fit one rotation. The first makes u = select AND if_true, and the second tests
    /// 2u + if_false + NOT select ≥ 2. This is before the first.
    Mux(Vec<Bit>),
    /// The last two inputs of the second rotation, while the first runs.
    MuxWaiting([Bit; 2]),
    Parity(Parity),
    /// The outputs of the cells that are running are the result.
    Finishing,
}

impl Task {
    /// A gate that rotates takes its inputs from `restored`, where their keys have been checked.
    fn new(
        engine: &Bootstrapper,
        gate: &Gate,
        restored: &mut impl Iterator<Item = Bit>,
    ) -> Result<Self> {
        let inputs = restored.take(gate.inputs.len());
        Ok(match &gate.kind {
            Kind::Not => {
                gate.inputs[0].expect(&engine.params, engine.key_id)?;
                Self::Done(vec![!&gate.inputs[0]])
            }
            Kind::Sum(function) => Self::Sum(function.clone(), inputs.collect()),
            Kind::Mux => Self::Mux(inputs.collect()),
            Kind::Parity => Self::Parity(Parity::new(&engine.params, inputs.collect())?),
        })
    }

    /// Takes the outputs of this task's last cells, and gives its next ones.
    fn advance(&mut self, engine: &Bootstrapper, mut outputs: Vec<Bit>) -> Result<Vec<Cell>> {
        let params = &engine.params;
        let cell = |function: SumFunction, inputs| -> Result<_> {
            Ok(vec![Cell::new(
                function.rotation(params)?,
                params.noise().rotation_limit(2),
                inputs,
            )])
        };
        let cells;
        (*self, cells) = match mem::replace(self, Self::Finishing) {
            Self::Done(bits) => (Self::Done(bits), Vec::new()),
            Self::Finishing => (Self::Done(outputs), Vec::new()),
            Self::Sum(function, inputs) => (Self::Finishing, cell(function, inputs)?),
            Self::Mux(inputs) => {
                let and = SumFunction::from_rows(&[1, 1], 1, &[0, 0, 1]);
                (
                    Self::MuxWaiting([inputs[2].clone(), !&inputs[0]]),
                    cell(and, inputs[..2].to_vec())?,
                )
            }
            Self::MuxWaiting(others) => {
                outputs.extend(others);
                (
                    Self::Finishing,
                    cell(SumFunction::from_rows(&[2, 1, 1], 1, &[0, 0, 1, 1, 1]), outputs)?,
                )
            }
            Self::Parity(mut parity) => {
                parity.bits.append(&mut outputs);
                match parity.next_cells(params) {
                    cells if !cells.is_empty() => (Self::Parity(parity), cells),
                    none => {
                        let last =
                            parity.bits.pop().unwrap_or_else(|| public_constant(engine, false));
                        (Self::Done(vec![last]), none)
                    }
                }
            }
        };
        Ok(cells)
    }
}

pub(crate) fn public_constant(engine: &Bootstrapper, bit: bool) -> Bit {
    let params = &engine.params;
    Bit::new(
        params,
        Lwe::public(engine.key_id, params.dimension(), encode(params, bit)),
        Noise::NONE,
    )
}

/// The outputs of all gates, in order.
pub(crate) fn run(engine: &Bootstrapper, gates: &[Gate]) -> Result<(Vec<Bit>, Report)> {
    let mut report = Report::new();
    // NOT is free on a compact bit too.
    let rotating = gates.iter().filter(|gate| !matches!(gate.kind, Kind::Not));
    let inputs: Vec<_> = rotating.flat_map(|gate| &gate.inputs).cloned().collect();
    let restored = &mut compact::restore(engine, &inputs, &mut report)?.into_iter();
    let mut tasks =
        gates.iter().map(|gate| Task::new(engine, gate, restored)).collect::<Result<Vec<_>>>()?;
    let mut outputs = vec![Vec::new(); tasks.len()];
    let mut refreshes = vec![0; tasks.len()];
    loop {
        let (mut cells, mut owners) = (Vec::new(), Vec::new());
        for (owner, task) in tasks.iter_mut().enumerate() {
            cells.extend(task.advance(engine, mem::take(&mut outputs[owner]))?);
            owners.resize(cells.len(), owner);
        }
        if cells.is_empty() {
            break;
        }
        refresh_noisy_inputs(
            engine,
            cells.iter_mut().zip(owners.clone()).collect(),
            &mut refreshes,
            &mut report,
        )?;
        for (owner, bits) in owners.into_iter().zip(rotate(engine, &cells, &mut report)?) {
            outputs[owner].extend(bits);
        }
    }
    let results = tasks
        .into_iter()
        .flat_map(|task| if let Task::Done(bits) = task { bits } else { Vec::new() });
    Ok((results.collect(), report))
}

/// Runs the cells of a compiled circuit. Their noise is checked again here, because equal inputs make
/// distinct wires equal.
pub(crate) fn run_cells(
    engine: &Bootstrapper,
    cells: Vec<(&Rotation, Vec<Bit>)>,
) -> Result<Vec<Vec<Bit>>> {
    let (params, limit) = (&engine.params, engine.params.noise().rotation_limit(1));
    let cell = |(rotation, inputs): (&Rotation, Vec<Bit>)| {
        let to_half = |bit: &Bit| bit.encoding().to_half(params);
        let terms = rotation.weights.iter().copied().zip(inputs);
        let (halves, mut terms): (Vec<_>, Vec<_>) =
            terms.partition(|(weight, bit)| *weight == to_half(bit));
        terms.extend(
            without_pairs(halves.into_iter().map(|(_, bit)| bit).collect())
                .map(|bit| (to_half(&bit), bit)),
        );
        let (weights, inputs) = terms.into_iter().unzip();
        Cell::new(
            Rotation { weights, table: rotation.table.clone(), encoding: rotation.encoding },
            limit,
            inputs,
        )
    };
    let (mut cells, report): (Vec<_>, _) =
        (cells.into_iter().map(cell).collect(), &mut Report::new());
    let counts = &mut vec![0; cells.len()];
    refresh_noisy_inputs(engine, cells.iter_mut().zip(0..).collect(), counts, report)?;
    rotate(engine, &cells, report)
}

/// Each cell comes with the number of its gate, and `counts` holds each gate's refreshes so far.
fn refresh_noisy_inputs(
    engine: &Bootstrapper,
    mut unchecked: Vec<(&mut Cell, usize)>,
    counts: &mut [usize],
    report: &mut Report,
) -> Result<()> {
    let (params, most) = (&engine.params, engine.params.noise().most_refreshes());
    while !unchecked.is_empty() {
        let (mut refreshes, mut waiting) = (Vec::new(), Vec::new());
        for (cell, gate) in mem::take(&mut unchecked) {
            if let Some((place, refresh)) = cell.needed_refresh(params) {
                counts[gate] += 1;
                ensure!(
                    counts[gate] <= most,
                    NoiseBudget,
                    "{most} refreshes do not bring the gate within the noise budget of {}; split it",
                    params.name()
                );
                refreshes.push(refresh);
                waiting.push((cell, gate, place));
            }
        }
        for ((cell, gate, place), bit) in
            waiting.into_iter().zip(rotate(engine, &refreshes, report)?.concat())
        {
            cell.replace(place, bit);
            unchecked.push((cell, gate));
        }
    }
    Ok(())
}

fn rotate(engine: &Bootstrapper, cells: &[Cell], report: &mut Report) -> Result<Vec<Vec<Bit>>> {
    cells.iter().for_each(|cell| report.count(cell.failure_log2(&engine.params)));
    let jobs = cells.iter().map(|cell| cell.job(engine)).collect::<Result<Vec<_>>>()?;
    let rotated = cells.iter().zip(engine.run(&jobs)?);
    Ok(rotated.map(|(cell, rotated)| cell.outputs(&engine.params, rotated)).collect())
}
