//! Public benchmark circuits, against their vectors.

use std::{collections::BTreeMap, env, fs, path::PathBuf};

use blindgate::{
    Program,
    netlist::{Netlist, Port, Simulator},
};
use num_bigint::BigUint;
use serde::Deserialize;

use crate::{
    DEFAULT, QUICK,
    circuits::{Row, decrypt_row, encrypt_rows, named},
};

/// Circuits with fewer bootstraps than this also run encrypted: every vector under the quick
/// preset, and the last under the default one.
const MOST_ENCRYPTED: usize = 3000;

#[derive(Deserialize)]
struct Vector {
    file: String,
    inputs: BTreeMap<String, String>,
    outputs: BTreeMap<String, String>,
}

fn bits<'a>(ports: &'a [Port], values: &BTreeMap<String, String>) -> BTreeMap<&'a str, Vec<bool>> {
    assert_eq!(ports.len(), values.len());
    let bits = |port: &Port| {
        let value = BigUint::parse_bytes(&values[port.name()].as_bytes()[2..], 16).unwrap();
        assert!(value.bits() <= port.width() as u64);
        (0..port.width() as u64).map(|place| value.bit(place)).collect()
    };
    ports.iter().map(|port| (port.name(), bits(port))).collect()
}

#[test]
#[ignore = "needs BLINDGATE_CORPUS: a folder with circuits and their vectors.json"]
fn every_vector_of_the_corpus_holds() {
    let folder =
        PathBuf::from(env::var_os("BLINDGATE_CORPUS").expect("BLINDGATE_CORPUS is not set"));
    let vectors: Vec<Vector> =
        serde_json::from_slice(&fs::read(folder.join("vectors.json")).unwrap()).unwrap();
    assert!(!vectors.is_empty());
    for vectors in vectors.chunk_by(|a, b| a.file == b.file) {
        let netlist = Netlist::open(folder.join(&vectors[0].file)).unwrap();
        let program = Program::compile(&netlist, DEFAULT.server.params()).unwrap();
        let (file, gates) = (&vectors[0].file, netlist.gates());
        println!(
            "{file}: {gates} gates, {} bootstraps, depth {}",
            program.bootstraps(),
            program.depth()
        );

        let row = |vector: &Vector| {
            let inputs = bits(netlist.inputs(), &vector.inputs);
            netlist.inputs().iter().map(|port| inputs[port.name()].clone()).collect()
        };
        let rows: Vec<Row> = vectors.iter().map(row).collect();
        let expected: Vec<_> =
            vectors.iter().map(|vector| bits(netlist.outputs(), &vector.outputs)).collect();
        for (row, expected) in rows.iter().zip(&expected) {
            let inputs = named(&netlist, row);
            assert!(Simulator::new(&netlist).step(&inputs).unwrap() == *expected, "{file}");
            assert!(program.run_clear(&inputs, 1).unwrap() == *expected, "{file}, compiled");
        }
        if program.bootstraps() >= MOST_ENCRYPTED {
            continue;
        }
        let quick = Program::compile(&netlist, QUICK.server.params()).unwrap();
        for (keys, program, first) in [(&*QUICK, &quick, 0), (&*DEFAULT, &program, rows.len() - 1)]
        {
            let inputs = encrypt_rows(keys, &netlist, &rows[first..]);
            let groups = program.run(&keys.server, &inputs).unwrap();
            for (index, expected) in expected[first..].iter().enumerate() {
                assert!(decrypt_row(keys, &groups, index) == *expected, "{file}, encrypted");
            }
        }
    }
}
