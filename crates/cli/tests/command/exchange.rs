//! Keys, inputs and results that pass between parties.

use serde_json::json;

use crate::{Folder, QUICK, json};

#[test]
fn the_four_steps_are_quiet_and_right_on_every_backend_and_thread_count() {
    let folder = Folder::with_keys();
    let quiet = (String::new(), String::new());
    assert_eq!(folder.talk("encrypt add.blif a=200 --key me.key --out in.ct b=50"), quiet);
    for options in ["--threads 1", "--threads 2 --backend ffnt", "--backend ntt"] {
        let eval = format!("eval add.blif --key server.key --in in.ct --out out.ct {options}");
        assert_eq!(folder.talk(&eval), quiet);
        assert_eq!(
            folder.talk("decrypt out.ct --key me.key"),
            ("sum = 250\n".into(), String::new())
        );
        assert_eq!(folder.ok(&format!("run add.blif a=200 b=60 {QUICK} {options}")), "sum = 4\n");
    }
    assert_eq!(folder.ok("decrypt out.ct --key me.key --hex"), "sum = 0xfa\n");
    assert_eq!(
        json(&folder.ok("decrypt out.ct --key me.key --json")),
        json!({"outputs": {"sum": "0xfa"}})
    );
    assert_eq!(folder.ok("decrypt in.ct --key me.key"), "a = 200\nb = 50\n");
}

#[test]
fn every_format_is_a_circuit() {
    let folder = Folder::new();
    folder.write("and.txt", "1 3\n2 1 1\n1 1\n2 1 0 1 2 AND\n");
    folder.write("and.aag", "aag 3 2 0 1 1\n2\n4\n6\n6 2 4\n");
    let cell = json!({"type": "$_AND_", "connections": {"A": [2], "B": [3], "Y": [4]}});
    let ports = json!({"a": {"direction": "input", "bits": [2, 3]}, "y": {"direction": "output", "bits": [4]}});
    folder.write(
        "and.json",
        json!({"modules": {"m": {"ports": ports, "cells": {"c": cell}}}}).to_string(),
    );
    assert_eq!(folder.ok(&format!("run and.txt in0=1 in1=1 {QUICK}")), "out0 = 1\n");
    assert_eq!(folder.ok(&format!("run and.aag i0=1 i1=0 {QUICK}")), "o0 = 0\n");
    assert_eq!(folder.ok(&format!("run and.json a=3 {QUICK}")), "y = 1\n");
    assert_eq!(folder.ok("run majority.blif alice=1 bob=0 carol=1 --clear"), "passed = 1\n");
    folder.fails("stats payments.csv", "not a Bristol, BLIF, AIGER or Yosys JSON file");
    folder.fails("stats nothing.blif", "cannot read \"nothing.blif\"");
}

#[test]
fn files_of_several_people_join_with_public_inputs() {
    let folder = Folder::with_keys();
    folder.ok("encrypt add.blif --key me.key --out a.ct a=7");
    let (_, warning) = folder.talk("encrypt add.blif --key me.pub --out b.ct b=8");
    assert!(warning.contains("hides nothing"), "{warning}");
    assert_eq!(folder.eval("add.blif --in b.ct --in a.ct"), "sum = 15\n");
    assert_eq!(folder.eval("add.blif --in a.ct b=100"), "sum = 107\n");
    assert_eq!(folder.eval("add.blif a=1 b=2"), "sum = 3\n");

    let eval = "eval add.blif --key server.key --out bad.ct --in a.ct";
    folder.fails(eval, "missing for \"b\"; the inputs are \"a\" (8 bits), \"b\" (8 bits)");
    folder.fails(&format!("{eval} --in b.ct --in a.ct"), "\"a\" is given twice, in \"a.ct\"");
    folder.fails(&format!("{eval} a=1 b=1"), "twice, on the command line and in \"a.ct\"");
    folder.fails(&format!("{eval} b=1 c=1"), "no input \"c\"; the inputs are");
    folder.ok("encrypt majority.blif --key me.key --out bit.ct bob=1");
    folder.fails(&format!("{eval} --in bit.ct --rename bob=b"), "\"b\" (1 bit) at another width");
    assert!(!folder.has("bad.ct"));
    let (_, notes) = folder.talk(&format!("{eval} --in bit.ct b=1"));
    assert_eq!(notes, "note: \"bit.ct\": ignoring the unused ports \"bob\"\n");
}

#[test]
fn results_feed_the_next_circuit_under_new_names() {
    let folder = Folder::with_keys();
    folder.ok("encrypt add.blif --key me.key --out in.ct a=3 b=4");
    folder.ok("eval add.blif --key server.key --in in.ct --out 7.ct");
    folder.ok("eval add.blif --key server.key --in 7.ct --rename sum=a b=10 --out 17.ct --compact");
    assert!(folder.read("17.ct").len() * 5 < folder.read("7.ct").len());
    assert_eq!(folder.ok("decrypt 17.ct --key me.key"), "sum = 17\n");
    assert_eq!(
        folder.eval("add.blif --in 7.ct --rename sum=a --in 17.ct --rename sum=b"),
        "sum = 24\n"
    );
    assert_eq!(folder.eval("add.blif --in out.ct --rename sum=a --rename sum=b"), "sum = 48\n");
    assert_eq!(folder.eval("add.blif --in in.ct --rename a=x --rename b=a b=0"), "sum = 4\n");

    let eval = "eval add.blif --key server.key --out out.ct";
    folder.fails(
        &format!("{eval} --in 7.ct --rename total=a"),
        "no port \"total\" to rename; its ports are \"sum\"",
    );
    folder.misused(&format!("{eval} --rename sum=a --in 7.ct b=1"), "after the --in");
}

#[test]
fn a_sender_needs_only_the_statistics() {
    let folder = Folder::with_keys();
    let text = folder.ok(&format!("stats add.blif --json {QUICK}"));
    let stats = json(&text);
    assert_eq!(stats["inputs"][1], json!({"name": "b", "width": 8, "signed": false}));
    let count = |name: &str| stats[name].as_u64().unwrap();
    assert!(
        count("gates") > count("bootstraps")
            && count("bootstraps") >= count("depth")
            && count("depth") >= 4
    );
    let lines = folder.ok(&format!("stats add.blif {QUICK}"));
    for name in ["gates", "bootstraps", "depth"] {
        assert!(lines.contains(&format!("\n{name}: {}\n", count(name))), "{lines}");
    }
    assert!(
        lines.starts_with("input: a (8 bits)\n") && lines.contains("failure bound: 2^-12"),
        "{lines}"
    );
    assert_eq!(json(&folder.ok("stats add.blif b=0 --json"))["bootstraps"], 0);

    // This is how PowerShell redirects it.
    let wide: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [text.as_bytes(), &wide] {
        folder.write("ports.json", file);
        folder.ok("encrypt ports.json --key me.pub --out b.ct b=-1");
        assert_eq!(folder.eval("add.blif --in b.ct a=9"), "sum = 8\n");
    }
    folder.fails("encrypt ports.json --key me.pub --out b.ct b=256", "does not fit");
    folder.fails("run ports.json a=1 b=1", "only encrypt takes it");
    folder.write("ports.json", r#"{"inputs": [{"name": "a", "width": 99999999999}]}"#);
    folder.fails("encrypt ports.json --key me.pub --out b.ct a=1", "1 to 1048576 bits");
    folder.write("ports.json", r#"{"inputs": [{"name": "a"}]}"#);
    folder.fails("encrypt ports.json --key me.pub --out b.ct a=1", "missing field `width`");
}

#[test]
fn keys_are_made_again_and_their_hash_is_that_of_the_public_file() {
    let folder = Folder::with_keys();
    let made = folder.ok("keygen --from me.key --eval again.key --public again.pub");
    assert!(
        folder.read("again.key") == folder.read("server.key")
            && folder.read("again.pub") == folder.read("me.pub")
    );
    assert!(
        made.contains(&format!("public key hash: {}\n", blake3::hash(&folder.read("me.pub")))),
        "{made}"
    );
    assert_eq!(folder.ok("keygen --secret me.key --from me.key --eval third.key"), made);
    assert_eq!(folder.ok("inspect me.pub"), format!("kind: public key\n{made}"));
    assert_eq!(folder.ok("inspect me.key"), format!("kind: secret key\n{made}"));

    let identity = made.split("public key hash").next().unwrap();
    assert!(identity.starts_with("preset: insecure-test-v1\nkey identity: "));
    assert_eq!(folder.ok("inspect server.key"), format!("kind: evaluation key\n{identity}"));
    folder.ok("encrypt add.blif --key me.pub --out in.ct a=1");
    assert_eq!(
        folder.ok("inspect in.ct"),
        format!("kind: bundle of bits\n{identity}port: a (8 bits), 1 row\n")
    );
    folder.misused(&format!("keygen --from me.key --eval x {QUICK}"), "cannot be used with");
    folder.misused("keygen --from me.key", "--eval or --public");
}
