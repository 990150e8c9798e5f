//! Boolean functions of a weighted sum of bits: what one rotation can compute (FHEW, §7).

use std::collections::BTreeSet;

use blindgate_base::{Error, ErrorKind, Result, ensure};
use blindgate_bootstrap::{Params, Table};

use crate::bit::{Encoding, encode};

const MOST_INPUTS: usize = 128;
const MOST_OUTPUTS: usize = 64;
const MOST_SUMS: usize = 4096;

/// Weights, and the output bits for each sum that they can reach. It knows no parameters.
#[derive(Clone, Debug)]
pub(crate) struct SumFunction {
    weights: Vec<i64>,
    cases: Vec<(i64, u64)>,
    outputs: usize,
}

/// A [`SumFunction`] as one rotation under given parameters.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Rotation {
    pub weights: Vec<i32>,
    pub table: Table,
    pub encoding: Encoding,
}

impl Rotation {
    /// A wire as it is, but with new noise.
    pub(crate) fn refresh(params: &Params, encoding: Encoding) -> Self {
        let table = Table::for_bits(2, encoding.one(params), &[(0, 0), (1, 1)], 1);
        Self {
            weights: vec![encoding.to_half(params)],
            table: table.expect("two slots tell two cases apart"),
            encoding,
        }
    }
}

impl SumFunction {
    /// Bit j of `function(sum)` is output j.
    pub(crate) fn new(
        weights: &[i32],
        outputs: usize,
        function: impl FnMut(i64) -> u64,
    ) -> Result<Self> {
        let inputs = weights.len();
        ensure!(
            inputs <= MOST_INPUTS,
            InvalidArgument,
            "a gate has at most {MOST_INPUTS} inputs, not {inputs}"
        );
        ensure!(
            (1..=MOST_OUTPUTS).contains(&outputs),
            InvalidArgument,
            "a gate has 1 to {MOST_OUTPUTS} outputs, not {outputs}"
        );
        let sums = reachable_sums(weights);
        ensure!(
            sums.len() <= MOST_SUMS,
            InvalidArgument,
            "the weights reach more than {MOST_SUMS} sums"
        );
        Ok(Self::tabulate(weights, sums, outputs, function))
    }

    /// A built-in gate: `rows[sum]` holds the output bits.
    pub(crate) fn from_rows(weights: &[i32], outputs: usize, rows: &[u64]) -> Self {
        Self::tabulate(weights, reachable_sums(weights), outputs, |sum| rows[sum as usize])
    }

    /// A bit as it is, but with new noise.
    pub(crate) fn identity() -> Self {
        Self::from_rows(&[1], 1, &[0, 1])
    }

    fn tabulate(
        weights: &[i32],
        sums: BTreeSet<i64>,
        outputs: usize,
        mut function: impl FnMut(i64) -> u64,
    ) -> Self {
        // A common factor would only waste slots.
        let factor =
            weights.iter().fold(0, |factor, weight| gcd(factor, i64::from(*weight).abs())).max(1);
        Self {
            weights: weights.iter().map(|&weight| i64::from(weight) / factor).collect(),
            cases: sums.into_iter().map(|sum| (sum / factor, function(sum))).collect(),
            outputs,
        }
    }

    pub(crate) fn outputs(&self) -> usize {
        self.outputs
    }

    /// The rotation, or else the reason that there is none and a preset that has one.
    ///
    /// The answer does not depend on the inputs: noisy ones can always be refreshed.
    pub(crate) fn rotation(&self, params: &Params) -> Result<Rotation> {
        self.admitted(params).map_err(|error| {
            let mut secure = Params::presets().filter(|preset| preset.security_bits() >= 128.0);
            let advice = match secure.find(|preset| self.admitted(preset).is_ok()) {
                Some(preset) => format!("the preset {} would do", preset.name()),
                None => "no preset would do, so split it into smaller gates".to_owned(),
            };
            Error::new(error.kind(), format!("{error}; {advice}"))
        })
    }

    fn admitted(&self, params: &Params) -> Result<Rotation> {
        let (model, name) = (params.noise(), params.name());
        let rotation = self.widest_rotation(params)?;
        let failure =
            model.failure_log2(&rotation.table, &model.refreshed_sum(rotation.weights.clone()));
        ensure!(
            failure <= model.rotation_limit(1),
            NoiseBudget,
            "the gate passes the noise budget of {name}: even on refreshed inputs it would fail with a \
             probability of 2^{failure:.1}, where one rotation is allowed 2^{:.1}",
            model.rotation_limit(1)
        );
        if self.outputs > 1 {
            for output in 0..self.outputs {
                ensure!(
                    model.can_refresh(model.output(&rotation.table, output).bound()),
                    NoiseBudget,
                    "the gate passes the noise budget of {name}: output {output} would be too noisy to use"
                );
            }
        }
        Ok(rotation)
    }

    /// Uses the fewest slots that tell the cases apart. Multiplying the sum by m to fill m times wider
    /// slots scales its noise and the margin alike, but not the noise of the switches.
    fn widest_rotation(&self, params: &Params) -> Result<Rotation> {
        let t = i64::from(params.message_modulus().get());
        let with_slots = |slots: i64| {
            let table =
                Table::for_bits(slots as usize, encode(params, true), &self.cases, self.outputs)?;
            let least = |weight: &i64| (weight + slots / 2).rem_euclid(slots) - slots / 2;
            let weights = self.weights.iter().map(|weight| (least(weight) * (t / slots)) as i32);
            Some(Rotation { weights: weights.collect(), table, encoding: Encoding::Bit })
        };
        (2..=t).step_by(2).filter(|slots| t % slots == 0).find_map(with_slots).ok_or_else(|| {
            let span = self.weights.iter().map(|weight| weight.abs()).sum::<i64>() + 1;
            let (name, room) = (params.name(), t / 2 + 1);
            let message = format!(
                "the gate does not fit the message space of {name}: its sum spans {span} values, and {room} fit"
            );
            Error::new(ErrorKind::MessageSpace, message)
        })
    }
}

/// Stops early once there are too many.
fn reachable_sums(weights: &[i32]) -> BTreeSet<i64> {
    let mut sums = BTreeSet::from([0]);
    for &weight in weights {
        if sums.len() <= MOST_SUMS {
            sums.extend(sums.iter().map(|sum| sum + i64::from(weight)).collect::<Vec<_>>());
        }
    }
    sums
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
