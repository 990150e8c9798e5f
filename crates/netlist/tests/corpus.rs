//! Public benchmark circuits, against their vectors.

use std::{collections::BTreeMap, env, fs, path::PathBuf};

use blindgate_netlist::{Netlist, Port, Simulator};
use num_bigint::BigUint;
use serde::Deserialize;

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
        println!("{}: {} gates", vectors[0].file, netlist.gates());
        for vector in vectors {
            let inputs = bits(netlist.inputs(), &vector.inputs);
            let inputs: Vec<_> = inputs.iter().map(|(name, bits)| (*name, &bits[..])).collect();
            let outputs = Simulator::new(&netlist).step(&inputs).unwrap();
            assert!(outputs == bits(netlist.outputs(), &vector.outputs), "{}", vector.file);
        }
    }
}
