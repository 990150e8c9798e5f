//! Runs that stop, and go on from a file.

use std::{ops::ControlFlow, time::Duration};

use blindgate::{
    Bundle, Checkpoint, Error, ErrorKind, Group, Outcome, Program, ReadOptions, Result, RunOptions,
    lattice::Random,
};
use rand::{SeedableRng, rngs::StdRng};

use crate::{
    Keys, QUICK,
    circuits::{circuit, encrypt_rows, random_circuit, random_row},
    files::{bytes, golden, hostile},
    registers::{counter, counter_rows},
};

type Mode = for<'a> fn(RunOptions<'a>) -> RunOptions<'a>;

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// The outcome, and the file of the checkpoint after each batch.
fn run_saving(program: &Program, inputs: &[Group], mode: Mode) -> (Outcome, Vec<Vec<u8>>) {
    let mut files = Vec::new();
    let options = mode(RunOptions::default()).checkpoints(Duration::ZERO, |checkpoint| {
        files.push(bytes(|out| checkpoint.write_to(out)));
        Ok(())
    });
    (program.run_with(&QUICK.server, inputs, options).unwrap(), files)
}

fn resume(
    keys: &Keys,
    program: &Program,
    inputs: &[Group],
    mode: Mode,
    file: &[u8],
) -> Result<Outcome> {
    let checkpoint = Checkpoint::read_with(file, &ReadOptions::default().allow_insecure())?;
    let mut last = (0, 1);
    let options = mode(RunOptions::default()).resume(&checkpoint).progress(|progress| {
        last = (progress.done(), progress.total());
        ControlFlow::Continue(())
    });
    let outcome = program.run_with(&keys.server, inputs, options)?;
    assert_eq!(last.0, last.1);
    Ok(outcome)
}

fn ciphertexts(outcome: &Outcome) -> Vec<u8> {
    let groups = outcome.outputs().iter().chain(outcome.state()).cloned().collect();
    bytes(|out| Bundle::new(groups)?.write_to(out))
}

#[test]
fn every_checkpoint_resumes_to_the_very_same_ciphertexts_on_other_threads() {
    let rng = &mut StdRng::seed_from_u64(1);
    let mut cases: Vec<(_, _, Mode)> = vec![
        (counter(), counter_rows(70), |options| options.cycles(2)),
        (counter(), counter_rows(4), |options| options.stream()),
        (counter(), counter_rows(4), |options| options.trace()),
    ];
    for seed in [7007, 7014, 7021, 7028] {
        let netlist = random_circuit(seed, 80, |index| index % 9 == 0);
        let rows = vec![random_row(&netlist, rng), random_row(&netlist, rng)];
        cases.push((netlist, rows, |options| options));
    }
    for (netlist, rows, mode) in cases {
        let program = Program::compile(&netlist, QUICK.server.params()).unwrap();
        let inputs = encrypt_rows(&QUICK, &netlist, &rows);
        let (whole, files) = on_threads(1, || run_saving(&program, &inputs, mode));
        assert!(files.len() >= program.depth());
        for file in &files {
            let resumed = on_threads(2, || resume(&QUICK, &program, &inputs, mode, file)).unwrap();
            assert!(ciphertexts(&resumed) == ciphertexts(&whole));
        }
    }
}

#[test]
fn a_cancelled_run_saves_at_once_and_a_failed_save_ends_the_run() {
    let netlist = circuit(8, |a, b| a + b);
    let program = Program::compile(&netlist, QUICK.server.params()).unwrap();
    let inputs = encrypt_rows(&QUICK, &netlist, &[vec![vec![true; 8]; 2]]);
    let (mut saved, mut resumed) = (Vec::new(), Vec::new());
    let options = RunOptions::default()
        .progress(|progress| {
            if progress.done() < 5 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
        .checkpoints(Duration::MAX, |checkpoint| {
            saved.push(checkpoint.clone());
            Ok(())
        });
    assert_eq!(
        program.run_with(&QUICK.server, &inputs, options).unwrap_err().kind(),
        ErrorKind::Cancelled
    );
    assert_eq!(saved.len(), 1);
    let options = RunOptions::default().resume(&saved[0]).progress(|progress| {
        resumed.push(progress.done());
        ControlFlow::Continue(())
    });
    let sum = program.run_with(&QUICK.server, &inputs, options).unwrap();
    assert!(resumed.into_iter().eq(6..=program.bootstraps() as u64));
    assert!(QUICK.decrypt(sum.outputs()[0].bits()).into_iter().eq((0..8).map(|place| place > 0)));

    let full = RunOptions::default()
        .checkpoints(Duration::ZERO, |_| Err(Error::new(ErrorKind::Io, "full")));
    assert_eq!(program.run_with(&QUICK.server, &inputs, full).unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn a_checkpoint_of_another_run_is_refused() {
    let (netlist, rows, params) = (counter(), counter_rows(1), QUICK.server.params());
    let program = Program::compile(&netlist, params).unwrap();
    let inputs = encrypt_rows(&QUICK, &netlist, &rows);
    let file = &run_saving(&program, &inputs, |options| options).1[0];
    let refusal = |keys, program, inputs: &[Group], mode: Mode| {
        resume(keys, program, inputs, mode, file).unwrap_err().kind()
    };
    let again = encrypt_rows(&QUICK, &netlist, &rows);
    assert_eq!(refusal(&QUICK, &program, &again, |options| options), ErrorKind::CheckpointMismatch);
    assert_eq!(
        refusal(&QUICK, &program, &inputs, |options| options.cycles(2)),
        ErrorKind::CheckpointMismatch
    );
    let stranger = Keys::new(params, 71);
    let theirs = encrypt_rows(&stranger, &netlist, &rows);
    assert_eq!(refusal(&stranger, &program, &theirs, |options| options), ErrorKind::KeyMismatch);

    // These two differ in nothing but one rotation's table.
    let [and, or] = [circuit(1, |a, b| a & b), circuit(1, |a, b| a | b)];
    let inputs = encrypt_rows(&QUICK, &and, &rows);
    let [and, or] = [and, or].map(|netlist| Program::compile(&netlist, params).unwrap());
    let file = &run_saving(&and, &inputs, |options| options).1[0];
    let error = resume(&QUICK, &or, &inputs, |options| options, file).unwrap_err();
    assert!(error.to_string().contains("another compiled program"), "{error}");
}

#[test]
fn a_crafted_position_gives_no_panic() {
    let netlist = counter();
    let program = Program::compile(&netlist, QUICK.server.params()).unwrap();
    let inputs = encrypt_rows(&QUICK, &netlist, &counter_rows(2));
    let file = &run_saving(&program, &inputs, |options| options.cycles(2)).1[1];
    let (position, mut refused) = (hostile::HEADER + 60 + 64, 0);
    for (at, byte) in
        (position..position + 33).flat_map(|at| [0, 1, 2, 3, 255].map(|byte| (at, byte)))
    {
        let mut crafted = file.clone();
        crafted[at] = byte;
        if let Err(error) = resume(
            &QUICK,
            &program,
            &inputs,
            |options| options.cycles(2),
            &hostile::reseal(&crafted),
        ) {
            assert!([ErrorKind::Corrupt, ErrorKind::TooLarge].contains(&error.kind()), "{error:?}");
            refused += 1;
        }
    }
    assert!(refused > 100);
}

fn golden_run(keys: &Keys) -> (Program, Vec<Group>) {
    let random = &mut Random::from_seed(&[9; 32]);
    let mut group = |name| {
        Group::new(name, 2, keys.secret.encrypt_with(&[true, false], random).unwrap()).unwrap()
    };
    (
        Program::compile(&circuit(2, |a, b| a + b), keys.server.params()).unwrap(),
        vec![group("a"), group("b")],
    )
}

/// A later compiler may refuse it as another program's, and must never misread it.
#[test]
fn the_golden_checkpoint_resumes() {
    let file = golden::file("adder.checkpoint");
    let checkpoint =
        Checkpoint::read_with(&file[..], &ReadOptions::default().allow_insecure()).unwrap();
    let keys = Keys::new(checkpoint.params(), 3);
    assert_eq!(checkpoint.key_id(), keys.secret.key_id());
    let (program, inputs) = golden_run(&keys);
    match resume(&keys, &program, &inputs, |options| options, &file) {
        Ok(sum) => assert_eq!(keys.decrypt(sum.outputs()[0].bits()), [false, true]),
        Err(error) => assert!(error.to_string().contains("another compiled program"), "{error}"),
    }
}
