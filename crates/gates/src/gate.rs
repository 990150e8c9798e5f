//! Gates as values, for batches.

use blindgate_base::{Result, ensure};

use crate::{Bit, sum::SumFunction};

/// A gate with its inputs, to run in a [batch](crate::Evaluator::batch).
///
/// Each constructor does what the [`Evaluator`](crate::Evaluator) method of the same name does, and is
/// documented there.
#[derive(Clone, Debug)]
#[must_use]
pub struct Gate {
    pub(crate) kind: Kind,
    pub(crate) inputs: Vec<Bit>,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Sum(SumFunction),
    Not,
    Mux,
    Parity,
}

impl Gate {
    fn new<'a>(kind: Kind, inputs: impl IntoIterator<Item = &'a Bit>) -> Self {
        Self { kind, inputs: inputs.into_iter().cloned().collect() }
    }

    /// `rows[c]` holds the outputs when c of the inputs are 1, the first in the lowest bit.
    fn counting(inputs: &[&Bit], outputs: usize, rows: &[u64]) -> Self {
        let function = SumFunction::from_rows(&vec![1; inputs.len()], outputs, rows);
        Self::new(Kind::Sum(function), inputs.iter().copied())
    }

    fn weighted(
        terms: &[(i32, &Bit)],
        outputs: usize,
        function: impl FnMut(i64) -> u64,
    ) -> Result<Self> {
        let weights: Vec<_> = terms.iter().map(|&(weight, _)| weight).collect();
        let function = SumFunction::new(&weights, outputs, function)?;
        Ok(Self::new(Kind::Sum(function), terms.iter().map(|&(_, bit)| bit)))
    }

    /// The number of bits that the gate gives.
    pub fn outputs(&self) -> usize {
        match &self.kind {
            Kind::Sum(function) => function.outputs(),
            _ => 1,
        }
    }

    /// NOT (a AND b).
    pub fn nand(a: &Bit, b: &Bit) -> Self {
        Self::counting(&[a, b], 1, &[1, 1, 0])
    }

    /// a AND b.
    pub fn and(a: &Bit, b: &Bit) -> Self {
        Self::counting(&[a, b], 1, &[0, 0, 1])
    }

    /// a OR b.
    pub fn or(a: &Bit, b: &Bit) -> Self {
        Self::counting(&[a, b], 1, &[0, 1, 1])
    }

    /// NOT (a OR b).
    pub fn nor(a: &Bit, b: &Bit) -> Self {
        Self::counting(&[a, b], 1, &[1, 0, 0])
    }

    /// a XOR b.
    pub fn xor(a: &Bit, b: &Bit) -> Self {
        Self::counting(&[a, b], 1, &[0, 1, 0])
    }

    /// NOT (a XOR b).
    pub fn xnor(a: &Bit, b: &Bit) -> Self {
        Self::counting(&[a, b], 1, &[1, 0, 1])
    }

    /// NOT a.
    pub fn not(a: &Bit) -> Self {
        Self::new(Kind::Not, [a])
    }

    /// Whether at least two of the three are 1.
    pub fn majority(a: &Bit, b: &Bit, c: &Bit) -> Self {
        Self::counting(&[a, b, c], 1, &[0, 0, 1, 1])
    }

    /// `if_true` if `select` is 1, and `if_false` otherwise.
    pub fn mux(select: &Bit, if_true: &Bit, if_false: &Bit) -> Self {
        Self::new(Kind::Mux, [select, if_true, if_false])
    }

    /// Two outputs: the sum, then the carry.
    pub fn half_adder(a: &Bit, b: &Bit) -> Self {
        Self::counting(&[a, b], 2, &[0b00, 0b01, 0b10])
    }

    /// Two outputs: the sum, then the carry.
    pub fn full_adder(a: &Bit, b: &Bit, carry: &Bit) -> Self {
        Self::counting(&[a, b, carry], 2, &[0b00, 0b01, 0b10, 0b11])
    }

    /// The same bit with new noise.
    pub fn refresh(a: &Bit) -> Self {
        Self::new(Kind::Sum(SumFunction::identity()), [a])
    }

    /// The XOR of any number of bits.
    pub fn xor_all<'a>(bits: impl IntoIterator<Item = &'a Bit>) -> Self {
        Self::new(Kind::Parity, bits)
    }

    /// Whether the weighted sum is at least `at_least`.
    pub fn threshold(terms: &[(i32, &Bit)], at_least: i64) -> Result<Self> {
        Self::function_of_sum(terms, |sum| sum >= at_least)
    }

    /// Any function of the weighted sum.
    pub fn function_of_sum(
        terms: &[(i32, &Bit)],
        mut function: impl FnMut(i64) -> bool,
    ) -> Result<Self> {
        Self::weighted(terms, 1, |sum| function(sum).into())
    }

    /// Several functions of the weighted sum.
    pub fn functions_of_sum<const M: usize>(
        terms: &[(i32, &Bit)],
        mut functions: impl FnMut(i64) -> [bool; M],
    ) -> Result<Self> {
        Self::weighted(terms, M, |sum| {
            functions(sum).iter().rfold(0, |bits, &bit| bits << 1 | u64::from(bit))
        })
    }

    /// Any truth table, with `outputs` outputs.
    pub fn truth_table(inputs: &[&Bit], outputs: usize, rows: &[u64]) -> Result<Self> {
        let count = inputs.len();
        ensure!(count <= 12, InvalidArgument, "a truth table has at most 12 inputs, not {count}");
        ensure!(
            rows.len() == 1 << count,
            InvalidArgument,
            "a truth table of {count} inputs has {} rows, not {}",
            1 << count,
            rows.len()
        );
        let widest =
            rows.iter().map(|row| (u64::BITS - row.leading_zeros()) as usize).max().unwrap_or(0);
        ensure!(
            widest <= outputs,
            InvalidArgument,
            "a row has {widest} bits, and the table {outputs} outputs"
        );
        let terms: Vec<_> =
            inputs.iter().enumerate().map(|(place, &bit)| (1 << place, bit)).collect();
        Self::weighted(&terms, outputs, |row| rows[row as usize])
    }
}
