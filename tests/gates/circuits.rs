//! Compiled circuits against plain evaluation, in the clear and encrypted.

use std::{collections::BTreeMap, ops::ControlFlow};

use blindgate::{
    ErrorKind, Group, Params, Program, RunOptions,
    netlist::{Builder, Bus, Netlist, Simulator},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::{DEFAULT, Keys, QUICK, WIDE};

/// The bits of each input port, in order.
pub type Row = Vec<Vec<bool>>;

pub fn named<'a>(netlist: &'a Netlist, row: &'a Row) -> Vec<(&'a str, &'a [bool])> {
    netlist.inputs().iter().zip(row).map(|(port, bits)| (port.name(), &bits[..])).collect()
}

pub fn encrypt_rows(keys: &Keys, netlist: &Netlist, rows: &[Row]) -> Vec<Group> {
    let group = |(index, port): (usize, &blindgate::netlist::Port)| {
        let bits: Vec<_> = rows.iter().flat_map(|row| row[index].clone()).collect();
        Group::new(port.name(), port.width(), keys.secret.encrypt_bits(&bits).unwrap()).unwrap()
    };
    netlist.inputs().iter().enumerate().map(group).collect()
}

pub fn decrypt_row<'a>(
    keys: &Keys,
    groups: &'a [Group],
    row: usize,
) -> BTreeMap<&'a str, Vec<bool>> {
    groups
        .iter()
        .map(|group| (group.name(), keys.decrypt(group.rows().nth(row).unwrap())))
        .collect()
}

pub fn random_row(netlist: &Netlist, rng: &mut StdRng) -> Row {
    netlist.inputs().iter().map(|port| (0..port.width()).map(|_| rng.random()).collect()).collect()
}

pub fn circuit(width: usize, output: impl Fn(&Bus, &Bus) -> Bus) -> Netlist {
    let builder = Builder::new();
    builder.output("y", &output(&builder.input("a", width), &builder.input("b", width)));
    builder.finish().unwrap()
}

/// Each gate reads recent wires, so that paths meet again. `kept` says which wires are outputs.
pub fn random_circuit(seed: u64, gates: usize, kept: impl Fn(usize) -> bool) -> Netlist {
    let (builder, rng) = (Builder::new(), &mut StdRng::seed_from_u64(seed));
    let (inputs, xors, reach) = (
        builder.input("x", 1 + seed as usize % 40),
        rng.random_range(0.0..1.0),
        rng.random_range(3..60),
    );
    let mut wires: Vec<_> = (0..inputs.width())
        .map(|place| inputs.bit(place))
        .chain([builder.constant(1, 1)])
        .collect();
    for index in 0..gates {
        let recent = &wires[wires.len().saturating_sub(reach)..];
        let [a, b, c] =
            [(); 3].map(|_| recent.choose(rng).unwrap() ^ u8::from(rng.random::<bool>()));
        let new = match if rng.random_bool(xors) { 0 } else { rng.random_range(1..5) } {
            0 => vec![a ^ b],
            1 => vec![a & b],
            2 => vec![a.select(&b, c)],
            3 => vec![a.lookup(1, &[1, 0]) | b & c],
            _ => vec![&a ^ &b ^ &c, &a & &b | c & (a | b)],
        };
        new.iter()
            .enumerate()
            .filter(|_| kept(index))
            .for_each(|(place, wire)| builder.output(&format!("{index}.{place}"), wire));
        wires.extend(new);
    }
    builder.finish().unwrap()
}

/// Runs each row in the clear, and all of them together encrypted.
fn check(keys: &Keys, netlist: &Netlist, rows: &[Row]) {
    let program = Program::compile(netlist, keys.server.params()).unwrap();
    let outputs = program.run(&keys.server, &encrypt_rows(keys, netlist, rows)).unwrap();
    for (index, row) in rows.iter().enumerate() {
        let expected = Simulator::new(netlist).step(&named(netlist, row)).unwrap();
        assert_eq!(program.run_clear(&named(netlist, row), 1).unwrap(), expected);
        assert_eq!(decrypt_row(keys, &outputs, index), expected);
    }
}

#[test]
fn random_circuits_agree_with_plain_evaluation_whichever_outputs_are_kept() {
    let (rng, presets) = (&mut StdRng::seed_from_u64(1), Params::presets().collect::<Vec<_>>());
    for seed in 0..150 {
        let (all, few) = (
            random_circuit(seed, 150, |_| true),
            random_circuit(seed, 150, |index| index % 29 == 4),
        );
        let programs = [&all, &few]
            .map(|netlist| Program::compile(netlist, &presets[seed as usize % 3]).unwrap());
        for row in (0..8).map(|_| random_row(&all, rng)) {
            let expected = Simulator::new(&all).step(&named(&all, &row)).unwrap();
            for program in &programs {
                let found = program.run_clear(&named(&all, &row), 1).unwrap();
                assert!(
                    !found.is_empty() && found.iter().all(|(name, bits)| expected[name] == *bits),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn random_circuits_run_encrypted_on_many_rows() {
    let rng = &mut StdRng::seed_from_u64(2);
    for (keys, circuits, gates, rows) in
        [(&QUICK, 40, 200, 5), (&DEFAULT, 3, 100, 2), (&WIDE, 2, 30, 1), (&QUICK, 2, 10, 150)]
    {
        for seed in 1000..1000 + circuits {
            let netlist = random_circuit(seed * 7, gates, |index| index % 9 == 0);
            check(
                keys,
                &netlist,
                &(0..rows).map(|_| random_row(&netlist, rng)).collect::<Vec<_>>(),
            );
        }
    }
}

#[test]
fn public_inputs_fold_into_fewer_gates_that_give_the_same() {
    let rng = &mut StdRng::seed_from_u64(7);
    let netlist = circuit(12, |a, b| (a * b).max(a ^ b));
    for row in (0..40).map(|_| random_row(&netlist, rng)) {
        let inputs = named(&netlist, &row);
        let expected = Simulator::new(&netlist).step(&inputs).unwrap();
        for count in 1..=2 {
            let (public, rest) = inputs.split_at(count);
            let folded = netlist.with_public_inputs(public).unwrap();
            assert!(folded.gates() < netlist.gates() && (folded.gates() == 0 || count == 1));
            let program = Program::compile(&folded, &Params::default()).unwrap();
            assert_eq!(program.run_clear(rest, 1).unwrap(), expected);
        }
    }
    for (name, text) in [("c", "no input \"c\""), ("a", "has 1 bits")] {
        let error = netlist.with_public_inputs(&[(name, &[true])]).unwrap_err();
        assert!(error.to_string().contains(text), "{error}");
    }
}

#[test]
fn long_xors_are_split_to_fit_the_budget() {
    let rng = &mut StdRng::seed_from_u64(3);
    let netlist = circuit(600, |a, b| {
        (0..600).fold(a.bit(0), |parity, i| parity ^ a.bit(i) & b.bit(i) ^ b.bit((i + 1) % 600))
    });
    assert!(
        (600..660).contains(&Program::compile(&netlist, &Params::default()).unwrap().bootstraps())
    );
    check(&QUICK, &netlist, &[random_row(&netlist, rng), random_row(&netlist, rng)]);
}

/// Under the wide preset they all share one sum, and one rotation has room for 64 of them.
#[test]
fn many_functions_of_the_same_inputs_are_all_right() {
    let rng = &mut StdRng::seed_from_u64(6);
    let tables: Vec<[u8; 16]> =
        (0..100).map(|_| std::array::from_fn(|_| rng.random_range(0..2))).collect();
    for count in 60..=100 {
        let netlist = circuit(4, |a, b| {
            let first = a.lookup(1, &tables[0]) ^ b.bit(0) ^ b.bit(1) ^ b.bit(2) ^ b.bit(3);
            tables[1..count].iter().fold(first, |all, table| all.join(&a.lookup(1, table)))
        });
        let program = Program::compile(&netlist, &Params::wide128_v1()).unwrap();
        for row in (0..16).map(|_| random_row(&netlist, rng)) {
            let inputs = named(&netlist, &row);
            assert_eq!(
                program.run_clear(&inputs, 1).unwrap(),
                Simulator::new(&netlist).step(&inputs).unwrap()
            );
        }
    }
}

#[test]
fn arithmetic_takes_few_bootstraps_and_the_same_every_time() {
    type Operation = fn(&Bus, &Bus) -> Bus;
    let operations: [(Operation, usize); 4] =
        [(|a, b| a + b, 32), (|a, b| a.lt(b), 32), (|a, b| a * b, 1050), (|a, b| a.min(b), 96)];
    for (operation, most) in operations {
        let [first, again] =
            [(); 2].map(|_| Program::compile(&circuit(32, operation), &Params::default()).unwrap());
        assert!(first.bootstraps() <= most && first.depth() >= 16, "{first:?}");
        assert_eq!((first.bootstraps(), first.depth()), (again.bootstraps(), again.depth()));
        assert_eq!(first.failure_log2(), (first.bootstraps() as f64).log2() - 128.0);
    }
}

#[test]
fn a_deep_circuit_compiles_and_runs_on_a_small_stack() {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(256 << 10).build().unwrap();
    let netlist = circuit(3000, |a, b| a.lt(b));
    pool.install(|| {
        check(&QUICK, &netlist, &[random_row(&netlist, &mut StdRng::seed_from_u64(4))])
    });
}

#[test]
fn registers_step_and_their_state_continues_with_other_inputs() {
    // A 2-bit counter that starts at 1, and counts while `go` is 1.
    let text = ".inputs go\n.outputs n[0] n[1]\n.latch a n[0] 1\n.latch b n[1] 0\n.names go n[0] a\n10 1\n01 1\n\
        .names go n[0] n[1] b\n110 1\n0-1 1\n-01 1\n";
    let netlist = Netlist::parse("counter", text.as_bytes()).unwrap();
    let program = Program::compile(&netlist, QUICK.server.params()).unwrap();
    let run = |go: &[bool], options| {
        let inputs = encrypt_rows(
            &QUICK,
            &netlist,
            &go.iter().map(|&go| vec![vec![go]]).collect::<Vec<_>>(),
        );
        program.run_with(&QUICK.server, &inputs, options).unwrap()
    };
    let first = run(&[true, false], RunOptions::default().cycles(2));
    assert_eq!(QUICK.decrypt(first.outputs()[0].bits()), [true, true, true, false]);
    let second = run(&[true], RunOptions::default().state(first.state().unwrap()));
    assert_eq!(QUICK.decrypt(second.outputs()[0].bits()), [false, false, false, true]);
    assert_eq!(
        QUICK.decrypt(run(&[true], RunOptions::default().cycles(0)).outputs()[0].bits()),
        [true, false]
    );
    assert_eq!(program.run_clear(&[("go", &[true])], 5).unwrap()["n"], [false, true]);
}

#[test]
fn a_run_reports_progress_and_can_be_cancelled() {
    let (netlist, rng) = (circuit(8, |a, b| a * b), &mut StdRng::seed_from_u64(5));
    let program = Program::compile(&netlist, QUICK.server.params()).unwrap();
    let inputs =
        encrypt_rows(&QUICK, &netlist, &[random_row(&netlist, rng), random_row(&netlist, rng)]);
    let mut seen = Vec::new();
    let watch = RunOptions::default().progress(|progress| {
        seen.push((progress.done(), progress.total()));
        ControlFlow::Continue(())
    });
    program.run_with(&QUICK.server, &inputs, watch).unwrap();
    let total = 2 * program.bootstraps() as u64;
    assert!(
        seen.is_sorted() && seen.len() >= program.depth() && seen.last() == Some(&(total, total))
    );

    let stop = RunOptions::default().progress(|_| ControlFlow::Break(()));
    assert_eq!(
        program.run_with(&QUICK.server, &inputs, stop).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
}

#[test]
fn bad_inputs_are_errors() {
    let netlist = circuit(2, |a, b| a + b);
    let program = Program::compile(&netlist, QUICK.server.params()).unwrap();
    let group = |keys: &Keys, name, width, bits| {
        Group::new(name, width, keys.secret.encrypt_bits(&vec![true; bits]).unwrap()).unwrap()
    };
    let (a, stranger) = (group(&QUICK, "a", 2, 4), Keys::new(QUICK.server.params(), 70));
    let cases = [
        (vec![a.clone()], "\"b\" has no value"),
        (vec![a.clone(), group(&QUICK, "c", 2, 2)], "no input \"c\""),
        (vec![a.clone(), group(&QUICK, "b", 3, 3)], "has 3 bits"),
        (vec![a.clone(), group(&QUICK, "b", 2, 6)], "has 2 rows, and another input has 3"),
        (vec![a.clone(), group(&stranger, "b", 2, 2)], "belongs to key"),
    ];
    for (inputs, text) in cases {
        let error = program.run(&QUICK.server, &inputs).unwrap_err();
        assert!(error.to_string().contains(text), "{error}");
    }
    assert_eq!(program.run(&DEFAULT.server, &[a]).unwrap_err().kind(), ErrorKind::ParamsMismatch);
}
