//! The server's side: gates, one at a time or in batches.

use std::{fmt, sync::Arc};

use blindgate_base::{ReadOptions, Result};
use blindgate_bootstrap::{Bootstrapper, Params, noise::Variance};
use blindgate_lattice::KeyId;

use crate::{Bit, Gate, Report, Rotation, batch, compact, gate::Kind, keys::describe};

/// Evaluates gates on encrypted bits. It holds no secret, threads can share it, and clones are cheap.
///
/// A gate costs one blind rotation unless its docs say otherwise. If its inputs are too noisy together,
/// as when one bit is given three times, it first refreshes some. So every gate keeps the
/// [failure bound](Params::failure_log2). An input of another key is an error.
#[derive(Clone)]
pub struct Evaluator(Arc<Bootstrapper>);

impl Evaluator {
    pub(crate) fn new(engine: Bootstrapper) -> Self {
        Self(Arc::new(engine))
    }

    /// The parameters.
    pub fn params(&self) -> &Params {
        &self.0.params
    }

    /// The identity of the secret key.
    pub fn key_id(&self) -> KeyId {
        self.0.key_id
    }

    /// Options that read only files of this key.
    pub fn read_options(&self) -> ReadOptions {
        self.params().read_options(self.key_id())
    }

    /// Makes results small for their way back: under 1 KB each, in place of 6 KB or more. That takes a
    /// key switch each, and no rotation. They decrypt within the failure bound.
    pub fn compact(&self, bits: &[Bit]) -> Result<Vec<Bit>> {
        compact::compact(&self.0, bits)
    }

    /// Gives [compact](Evaluator::compact) bits their ordinary form again, with one rotation each. Other
    /// bits come back as they are.
    ///
    /// Every gate but NOT does this to its compact inputs, as a gate of its own. So call it yourself
    /// for a bit that goes into several calls.
    pub fn restore(&self, bits: &[Bit]) -> Result<Vec<Bit>> {
        compact::restore(&self.0, bits, &mut Report::new())
    }

    /// The stages of a bootstrap, for measuring them.
    #[doc(hidden)]
    pub fn bootstrapper(&self) -> &Bootstrapper {
        &self.0
    }

    /// The noise that the model predicts for each output of a gate that rotates.
    #[doc(hidden)]
    pub fn output_noise(&self, gate: &Gate) -> Result<Vec<Variance>> {
        let model = self.params().noise();
        let Kind::Sum(function) = &gate.kind else { return Ok(vec![model.rotation()]) };
        let table = function.rotation(self.params())?.table;
        Ok((0..gate.outputs()).map(|output| model.output(&table, output)).collect())
    }

    /// Runs any mix of independent gates on rayon's current pool, and returns their outputs in order. A
    /// gate with several [outputs](Gate::outputs) takes that many places.
    ///
    /// Each thread reads the keys once for its share of the batch, up to 32 rotations at a time. So
    /// this is faster than single gates even on one thread, and gives the very same ciphertexts.
    pub fn batch(&self, gates: &[Gate]) -> Result<Vec<Bit>> {
        Ok(self.batch_with_report(gates)?.0)
    }

    /// Runs a [batch](Evaluator::batch), and tells its rotations and its failure probability.
    pub fn batch_with_report(&self, gates: &[Gate]) -> Result<(Vec<Bit>, Report)> {
        batch::run(&self.0, gates)
    }

    /// Runs rotations on inputs whose keys have been checked, refreshing where the noise needs it.
    #[doc(hidden)]
    pub fn run_cells(&self, cells: Vec<(&Rotation, Vec<Bit>)>) -> Result<Vec<Vec<Bit>>> {
        batch::run_cells(&self.0, cells)
    }

    fn all<const M: usize>(&self, gate: Gate) -> Result<[Bit; M]> {
        let bits = self.batch(&[gate])?;
        Ok(std::array::from_fn(|output| bits[output].clone()))
    }

    fn one(&self, gate: Gate) -> Result<Bit> {
        self.all(gate).map(|[bit]| bit)
    }

    /// A constant as a gate's input, for free. It is **not encrypted**: anyone can read it.
    pub fn public_constant(&self, bit: bool) -> Bit {
        batch::public_constant(&self.0, bit)
    }

    /// NOT a, for free.
    pub fn not(&self, a: &Bit) -> Result<Bit> {
        self.one(Gate::not(a))
    }

    /// NOT (a AND b).
    pub fn nand(&self, a: &Bit, b: &Bit) -> Result<Bit> {
        self.one(Gate::nand(a, b))
    }

    /// a AND b.
    pub fn and(&self, a: &Bit, b: &Bit) -> Result<Bit> {
        self.one(Gate::and(a, b))
    }

    /// a OR b.
    pub fn or(&self, a: &Bit, b: &Bit) -> Result<Bit> {
        self.one(Gate::or(a, b))
    }

    /// NOT (a OR b).
    pub fn nor(&self, a: &Bit, b: &Bit) -> Result<Bit> {
        self.one(Gate::nor(a, b))
    }

    /// a XOR b.
    pub fn xor(&self, a: &Bit, b: &Bit) -> Result<Bit> {
        self.one(Gate::xor(a, b))
    }

    /// NOT (a XOR b).
    pub fn xnor(&self, a: &Bit, b: &Bit) -> Result<Bit> {
        self.one(Gate::xnor(a, b))
    }

    /// Whether at least two of the three are 1.
    pub fn majority(&self, a: &Bit, b: &Bit, c: &Bit) -> Result<Bit> {
        self.one(Gate::majority(a, b, c))
    }

    /// `if_true` if `select` is 1, and `if_false` otherwise. It takes two rotations.
    pub fn mux(&self, select: &Bit, if_true: &Bit, if_false: &Bit) -> Result<Bit> {
        self.one(Gate::mux(select, if_true, if_false))
    }

    /// `(sum, carry)` of a + b, from one rotation.
    pub fn half_adder(&self, a: &Bit, b: &Bit) -> Result<(Bit, Bit)> {
        self.all::<2>(Gate::half_adder(a, b)).map(Into::into)
    }

    /// `(sum, carry)` of a + b + carry, from one rotation.
    pub fn full_adder(&self, a: &Bit, b: &Bit, carry: &Bit) -> Result<(Bit, Bit)> {
        self.all::<2>(Gate::full_adder(a, b, carry)).map(Into::into)
    }

    /// The same bit, with the noise of one rotation in place of its own. Gates do this themselves when
    /// they need to. It does not hide which bit it came from.
    pub fn refresh(&self, a: &Bit) -> Result<Bit> {
        self.one(Gate::refresh(a))
    }

    /// The XOR of any number of bits, in as few rotations as the noise allows. Under the default
    /// preset, one takes any number of fresh bits, or about 27 results of gates.
    pub fn xor_all<'a>(&self, bits: impl IntoIterator<Item = &'a Bit>) -> Result<Bit> {
        self.one(Gate::xor_all(bits))
    }

    /// Whether the sum of the `(weight, bit)` terms is at least `at_least`. Weights may be negative.
    ///
    /// It is a [`function_of_sum`](Evaluator::function_of_sum), and has the same limits.
    pub fn threshold(&self, terms: &[(i32, &Bit)], at_least: i64) -> Result<Bit> {
        self.one(Gate::threshold(terms, at_least)?)
    }

    /// Any function of the sum of up to 128 `(weight, bit)` terms.
    ///
    /// Every function fits if the magnitudes of the weights add up to at most
    /// [t](Params::message_modulus)/2: that is 3 under `gate128-v1` and 16 under `wide128-v1`. Some
    /// functions of larger sums fit too. One that does not is an error, which names a preset that
    /// would do.
    pub fn function_of_sum(
        &self,
        terms: &[(i32, &Bit)],
        function: impl FnMut(i64) -> bool,
    ) -> Result<Bit> {
        self.one(Gate::function_of_sum(terms, function)?)
    }

    /// Up to 64 [functions of one sum](Evaluator::function_of_sum), from one rotation.
    pub fn functions_of_sum<const M: usize>(
        &self,
        terms: &[(i32, &Bit)],
        functions: impl FnMut(i64) -> [bool; M],
    ) -> Result<[Bit; M]> {
        self.all(Gate::functions_of_sum(terms, functions)?)
    }

    /// Any truth table, from one rotation. The inputs, lowest bit first, are the index into `rows`, and
    /// the results are the lowest `outputs` bits of that row, lowest first.
    ///
    /// `wide128-v1` takes any table of up to 4 inputs, and `gate128-v1` any of up to 2.
    pub fn truth_table(&self, inputs: &[&Bit], outputs: usize, rows: &[u64]) -> Result<Vec<Bit>> {
        self.batch(&[Gate::truth_table(inputs, outputs, rows)?])
    }
}

impl fmt::Debug for Evaluator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "Evaluator", self.params(), self.key_id())
    }
}
