//! Every built-in gate against plain logic.

use blindgate::{
    Bit, Evaluator, Gate, PrepareOptions, Result,
    poly::{Ffnt, Kernel, Ntt, ReferenceFfnt},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{DEFAULT, Keys, QUICK, WIDE, words};

/// A gate in its three forms. Each takes three inputs, and ignores those that it has no use for.
struct Kind {
    name: &'static str,
    inputs: u32,
    plain: fn(bool, bool, bool) -> Vec<bool>,
    gate: fn(&Bit, &Bit, &Bit) -> Gate,
    direct: fn(&Evaluator, &Bit, &Bit, &Bit) -> Result<Vec<Bit>>,
}

macro_rules! kind {
    ($name:ident($($input:ident),*), |$($all:ident),*| $($plain:expr),*) => {
        Kind {
            name: stringify!($name),
            inputs: [$(stringify!($input)),*].len() as u32,
            plain: |$($all),*| vec![$($plain),*],
            gate: |$($all),*| Gate::$name($($input),*),
            direct: |server, $($all),*| server.$name($($input),*).map(Outputs::list),
        }
    };
}

trait Outputs {
    fn list(self) -> Vec<Bit>;
}

impl Outputs for Bit {
    fn list(self) -> Vec<Bit> {
        vec![self]
    }
}

impl Outputs for (Bit, Bit) {
    fn list(self) -> Vec<Bit> {
        vec![self.0, self.1]
    }
}

const KINDS: [Kind; 12] = [
    kind!(not(a), |a, _b, _c| !a),
    kind!(refresh(a), |a, _b, _c| a),
    kind!(nand(a, b), |a, b, _c| !(a & b)),
    kind!(and(a, b), |a, b, _c| a & b),
    kind!(or(a, b), |a, b, _c| a | b),
    kind!(nor(a, b), |a, b, _c| !(a | b)),
    kind!(xor(a, b), |a, b, _c| a ^ b),
    kind!(xnor(a, b), |a, b, _c| a == b),
    kind!(half_adder(a, b), |a, b, _c| a ^ b, a & b),
    kind!(majority(a, b, c), |a, b, c| a & b | a & c | b & c),
    kind!(mux(a, b, c), |a, b, c| if a { b } else { c }),
    kind!(full_adder(a, b, c), |a, b, c| a ^ b ^ c, a & b | a & c | b & c),
];

type Known = (Bit, bool);

/// Runs the gates as one batch, checks them, and returns their outputs.
fn check(keys: &Keys, cases: &[(&Kind, [&Known; 3])]) -> Vec<Known> {
    let gates: Vec<_> =
        cases.iter().map(|(kind, [a, b, c])| (kind.gate)(&a.0, &b.0, &c.0)).collect();
    let mut outputs = keys.server.batch(&gates).unwrap().into_iter();
    let mut known = Vec::new();
    for ((kind, [a, b, c]), gate) in cases.iter().zip(&gates) {
        let bits: Vec<_> = outputs.by_ref().take(gate.outputs()).collect();
        let expected = (kind.plain)(a.1, b.1, c.1);
        assert_eq!(keys.decrypt(&bits), expected, "{}{:?}", kind.name, [a.1, b.1, c.1]);
        known.extend(bits.into_iter().zip(expected));
    }
    assert!(outputs.next().is_none());
    known
}

/// Every gate on every choice of inputs from `pool`, repeats included.
fn all_cases(pool: &[Known]) -> Vec<(&'static Kind, [&Known; 3])> {
    let choices = |kind: &'static Kind| {
        let choice = move |row: usize| {
            [0, 1, 2].map(|place| &pool[row / pool.len().pow(place) % pool.len()])
        };
        (0..pool.len().pow(kind.inputs)).map(move |row| (kind, choice(row)))
    };
    KINDS.iter().flat_map(choices).collect()
}

fn check_truth_tables(keys: &Keys) {
    let rows: Vec<[Known; 3]> = (0..8)
        .map(|row| {
            [0, 1, 2]
                .map(|place| (keys.encrypt::<1>(row >> place)[0].clone(), row >> place & 1 == 1))
        })
        .collect();
    let cases = KINDS
        .iter()
        .flat_map(|kind| rows[..1 << kind.inputs].iter().map(move |row| (kind, row.each_ref())));
    check(keys, &cases.collect::<Vec<_>>());
}

#[test]
fn truth_tables_hold_under_every_preset() {
    [&DEFAULT, &WIDE, &QUICK].into_iter().for_each(|keys| check_truth_tables(keys));
}

#[test]
fn truth_tables_hold_on_every_backend_and_kernel() {
    let fast = Kernel::available()
        .into_iter()
        .map(|kernel| PrepareOptions::default().backend(Ffnt::with_kernel(kernel)));
    let key = DEFAULT.secret.evaluation_key().unwrap();
    for options in fast.chain([
        PrepareOptions::default().backend(ReferenceFfnt::new()),
        PrepareOptions::default().backend(Ntt::new().unwrap()),
    ]) {
        check_truth_tables(&Keys {
            secret: DEFAULT.secret.clone(),
            server: key.prepare_with(options).unwrap(),
        });
    }
}

#[test]
fn repeated_negated_and_public_inputs_give_the_right_bit() {
    let (zero, one) = (DEFAULT.adder_sum(false), DEFAULT.adder_sum(true));
    let pool = [
        (!&zero, true),
        (zero, false),
        (!&one, false),
        (one, true),
        (DEFAULT.server.public_constant(true), true),
    ];
    check(&DEFAULT, &all_cases(&pool));
}

#[test]
fn every_gate_keeps_the_failure_bound_on_the_worst_inputs() {
    for keys in [&DEFAULT, &QUICK] {
        let [a, b, c] = keys.encrypt(0b001);
        let (sum, carry) = keys.server.full_adder(&a, &b, &c).unwrap();
        let by_public_key = keys.secret.public_key().unwrap().encrypt(true).unwrap();
        let pool = [
            (by_public_key, true),
            (keys.server.refresh(&sum).unwrap(), true),
            (!&sum, false),
            (sum, true),
            (carry, false),
        ];
        for (kind, [a, b, c]) in all_cases(&pool) {
            assert_eq!(keys.run((kind.gate)(&a.0, &b.0, &c.0)).0, (kind.plain)(a.1, b.1, c.1));
        }
    }
}

#[test]
fn majority_of_one_sum_bit_refreshes_to_stay_within_the_bound() {
    let s = DEFAULT.adder_sum(true);
    assert!(s.params().noise().sum_failure_log2(9.0 * s.variance_bound()) > -110.0, "as it stands");
    let (outputs, report) = DEFAULT.run(Gate::majority(&s, &s, &s));
    assert_eq!((outputs, report.bootstraps()), (vec![true], 2));
}

#[test]
fn gates_take_their_stated_rotations_and_a_batch_changes_nothing() {
    let [a, b, c] = [true, false, true].map(|value| DEFAULT.adder_sum(value));
    let gates = KINDS.each_ref().map(|kind| (kind.gate)(&a, &b, &c));
    let together = DEFAULT.server.batch(&gates).unwrap();
    let alone = KINDS.iter().flat_map(|kind| (kind.direct)(&DEFAULT.server, &a, &b, &c).unwrap());
    assert!(alone.map(|bit| words(&bit)).eq(together.iter().map(words)));

    for (kind, gate) in KINDS.iter().zip(gates) {
        let rotations = match kind.name {
            "not" => 0,
            "mux" => 2,
            _ => 1,
        };
        assert_eq!(DEFAULT.run(gate).1.bootstraps(), rotations, "{}", kind.name);
    }
    assert!(DEFAULT.server.batch(&[]).unwrap().is_empty());
}

#[test]
fn ten_thousand_chained_gates_give_no_wrong_bit() {
    let mut rng = StdRng::seed_from_u64(1);
    let fresh = |value: bool| (DEFAULT.secret.encrypt(value).unwrap(), value);
    let mut wires = vec![fresh(false), fresh(true)];
    // 500 layers of 20 gates, each reading the layer before it. One new bit a layer keeps it alive.
    for _ in 0..500 {
        let mut case = || {
            (KINDS[1..].choose(&mut rng).unwrap(), [(); 3].map(|_| wires.choose(&mut rng).unwrap()))
        };
        wires = check(&DEFAULT, &(0..20).map(|_| case()).collect::<Vec<_>>());
        wires.push(fresh(rng.random()));
    }
}
