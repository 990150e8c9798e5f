//! Streams of rows, and states that last from one run to the next.

use blindgate::{
    Group, Program, ReadOptions, RunOptions, State,
    netlist::{Netlist, Simulator},
};

use crate::{
    Keys, QUICK,
    circuits::{Row, decrypt_row, encrypt_rows, named},
    files::{bytes, golden},
};

/// A 2-bit counter that starts at 1 and counts while `go` is 1. `shown` is its top bit while `show` is 1.
pub fn counter() -> Netlist {
    Netlist::parse("counter", COUNTER.as_bytes()).unwrap()
}

const COUNTER: &str = ".inputs go show\n.outputs n[0] n[1] shown\n.latch a n[0] 1\n.latch b n[1] 0\n\
    .names go n[0] a\n10 1\n01 1\n.names go n[0] n[1] b\n110 1\n0-1 1\n-01 1\n\
    .names show n[1] shown\n11 1\n";

pub fn counter_rows(count: usize) -> Vec<Row> {
    (0..count).map(|row| vec![vec![row % 3 != 1], vec![row % 2 == 0]]).collect()
}

#[test]
fn a_stream_feeds_a_row_to_each_cycle() {
    let (netlist, rows) = (counter(), counter_rows(7));
    let program = Program::compile(&netlist, QUICK.server.params()).unwrap();
    let inputs = encrypt_rows(&QUICK, &netlist, &rows);
    let run = |options| program.run_with(&QUICK.server, &inputs, options);
    let (trace, mut simulator) =
        (run(RunOptions::default().trace()).unwrap(), Simulator::new(&netlist));
    let expected: Vec<_> =
        rows.iter().map(|row| simulator.step(&named(&netlist, row)).unwrap()).collect();
    assert!((0..7).map(|row| decrypt_row(&QUICK, trace.outputs(), row)).eq(expected.clone()));
    let last = run(RunOptions::default().stream()).unwrap();
    assert_eq!(last.outputs()[0].rows().len(), 1);
    assert_eq!(decrypt_row(&QUICK, last.outputs(), 0), expected[6]);
    assert_eq!(QUICK.decrypt(last.state().unwrap().bits()), expected[6]["n"]);

    let machines = run(RunOptions::default()).unwrap();
    let refused = [
        (RunOptions::default().stream().cycles(3), "makes 7 and not 3"),
        (RunOptions::default().stream().state(machines.state().unwrap()), "the state has 7"),
    ];
    for (options, text) in refused {
        let error = program.run_with(&QUICK.server, &inputs, options).unwrap_err();
        assert!(error.to_string().contains(text), "{error}");
    }
}

/// Steps the counter with both inputs public, and gives the unconfirmed state as it is read back.
fn call(
    keys: &Keys,
    design: &Netlist,
    stored: Option<State>,
    go: bool,
) -> blindgate::Result<State> {
    let netlist = design.with_public_inputs(&[("go", &[go]), ("show", &[false])])?;
    let (program, inputs): (_, [Group; 0]) =
        (Program::compile(&netlist, keys.server.params())?, []);
    let transition =
        State::transition(stored, design, (&program, &inputs, &RunOptions::default()))?;
    let options = transition.start().into_iter().fold(RunOptions::default(), RunOptions::state);
    let outcome = program.run_with(&keys.server, &inputs, options)?;
    let file = bytes(|out| transition.end(outcome.state().unwrap().clone()).write_to(out));
    State::read_with(&file[..], &keys.server.read_options())
}

fn count(keys: &Keys, state: &State) -> (u8, u64) {
    let bits = keys.decrypt(state.registers().bits());
    (u8::from(bits[0]) + 2 * u8::from(bits[1]), state.cycles())
}

#[test]
fn only_a_repeat_of_an_unconfirmed_call_starts_from_the_state_before() {
    let step = |stored: &State, go| call(&QUICK, &counter(), Some(stored.clone()), go).unwrap();
    let first = call(&QUICK, &counter(), None, true).unwrap();
    assert_eq!(count(&QUICK, &first), (2, 1));
    assert_eq!(count(&QUICK, &step(&first, true)), (2, 1));
    let second = step(&first.confirmed(), true);
    assert_eq!(count(&QUICK, &second), (3, 2));
    assert_eq!(count(&QUICK, &step(&step(&second, true), true)), (3, 2));
    assert_eq!(count(&QUICK, &step(&second, false)), (3, 3));
}

#[test]
fn a_state_survives_other_gates_and_is_refused_by_another_design() {
    let stored = call(&QUICK, &counter(), None, true).unwrap().confirmed();
    let with_cover = |cover| {
        let design =
            Netlist::parse("", COUNTER.replace("10 1\n01 1\n.", cover).as_bytes()).unwrap();
        call(&QUICK, &design, Some(stored.clone()), true)
    };
    assert_eq!(count(&QUICK, &with_cover("00 0\n11 0\n.").unwrap()), (3, 2));
    assert!(with_cover("10 1\n.").unwrap_err().to_string().contains("another design"));
}

#[test]
fn the_golden_state_goes_on() {
    let options = ReadOptions::default().allow_insecure();
    let stored = State::read_with(&golden::file("counter.state")[..], &options).unwrap();
    let keys = &Keys::new(stored.registers().bits()[0].params(), 3);
    assert_eq!(count(keys, &stored), (3, 2));
    assert_eq!(
        count(keys, &call(keys, &counter(), Some(stored.confirmed()), true).unwrap()),
        (0, 3)
    );
}
