//! Nothing is lost, and a bad file gets one clear line.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use crate::{Folder, QUICK, assert_refused, repository};

const EVAL: &str = "eval add.blif --key server.key --in in.ct";

fn with_inputs() -> Folder {
    let folder = Folder::with_keys();
    folder.ok("encrypt add.blif --key me.key --out in.ct a=1 b=2");
    folder
}

fn snapshot(folder: &Folder) -> Vec<(String, Vec<u8>)> {
    let names = fs::read_dir(&folder.0)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut files: Vec<_> = names.map(|name| (name.clone(), folder.read(&name))).collect();
    files.sort();
    files
}

#[test]
fn keygen_replaces_nothing_without_force_and_keeps_the_secret_private() {
    let folder = Folder::with_keys();
    let mode = || fs::metadata(folder.path("me.key")).unwrap().permissions().mode() & 0o777;
    let before = snapshot(&folder);
    assert_eq!(mode(), 0o600);
    folder.fails("keygen --secret me.key --eval new.key", "\"me.key\" exists already; --force");
    folder.fails("keygen --secret new.key --eval new.eval --public add.blif", "exists already");
    folder.fails("keygen --secret new.key --eval ./new.key --force", "also another of the keys");
    folder.fails("keygen --from me.key --eval me.key --force", "also another of the keys");
    folder.fails("keygen --secret me.key --eval nowhere/new.key --force", "cannot write");
    assert!(snapshot(&folder) == before);

    let old = folder.read("me.key");
    fs::set_permissions(folder.path("me.key"), fs::Permissions::from_mode(0o644)).unwrap();
    folder.ok(&format!("keygen --secret me.key --eval server.key --force {QUICK}"));
    assert!(folder.read("me.key") != old && mode() == 0o600);
}

#[test]
fn no_output_replaces_a_key_or_a_source() {
    let folder = with_inputs();
    symlink("me.key", folder.path("link")).unwrap();
    folder.write("cut.key", &folder.read("me.key")[..30]);
    let before = snapshot(&folder);
    for key in ["me.key", "server.key", "me.pub", "link", "cut.key"] {
        folder.fails(&format!("encrypt add.blif --key me.key a=1 --out {key}"), "a key");
        for output in ["--out", "--out out.ct --checkpoint", "--out out.ct --state"] {
            folder.fails(&format!("{EVAL} {output} {key}"), "a key");
        }
    }
    folder.fails(&format!("{EVAL} --out ./add.blif"), "also a file of the circuit");
    folder.fails(
        "encrypt add.blif --key me.key --rows payments.csv --out payments.csv",
        "also the table",
    );
    folder.fails(&format!("{EVAL} --out x --checkpoint x"), "also the checkpoint");
    folder.fails(&format!("{EVAL} --out in.ct --checkpoint x"), "also an input");
    folder.fails(&format!("{EVAL} --out x --checkpoint in.ct"), "not a checkpoint");
    folder.fails(&format!("{EVAL} --out x --checkpoint deal.v"), "not a blindgate file");
    assert!(snapshot(&folder) == before);

    symlink("target.ct", folder.path("out.ct")).unwrap();
    assert_eq!(folder.eval("add.blif --in in.ct"), "sum = 3\n");
    assert!(folder.path("out.ct").is_symlink() && folder.has("target.ct"));
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_work() {
    let folder = Folder::with_keys();
    // This run would never end.
    let eval = "eval tally.v --key server.key amount=1 floor=0 --cycles 1000000000000";
    for outputs in [
        "--out nowhere/x",
        "--out .",
        "--out new/",
        "--out x --checkpoint nowhere/x",
        "--out x --state nowhere/x",
    ] {
        folder.fails(&format!("{eval} {outputs}"), "cannot write");
    }
    let limited = folder.shell(&format!("ulimit -f 30; blindgate {eval} --out x")).output();
    assert_refused(limited.unwrap(), "cannot ");
}

#[test]
fn a_full_disk_leaves_every_file_as_it_was() {
    let folder = with_inputs();
    folder.eval("add.blif --in in.ct");
    folder.write("many.csv", format!("a{}", "\n1".repeat(200)));
    let before = snapshot(&folder);
    let lines = [
        format!("{EVAL} --out out.ct"),
        format!("{EVAL} --out out.ct --compact --checkpoint saved --checkpoint-every 0"),
        format!("keygen --secret me.key --eval server.key --force {QUICK}"),
        "encrypt add.blif --key me.key --rows many.csv --out in.ct".to_owned(),
    ];
    for line in lines {
        assert_refused(
            folder.shell(&format!("ulimit -f 3; blindgate {line}")).output().unwrap(),
            "File too large",
        );
    }
    assert!(snapshot(&folder) == before);
}

#[test]
fn wrong_keys_and_kinds_are_named() {
    let folder = with_inputs();
    folder.ok(&format!("keygen --secret other.key --eval other.eval {QUICK}"));
    folder.fails("decrypt in.ct --key other.key", "\"in.ct\": the file belongs to key");
    folder.fails(
        "eval add.blif --key other.eval --in in.ct --out x",
        "\"in.ct\": the file belongs to key",
    );
    folder.fails("decrypt in.ct --key me.pub", "holds a public key, not a secret key");
    folder
        .fails("encrypt add.blif --key server.key --out x a=1", "not a secret key or a public key");
    folder.fails("eval add.blif --key me.key --in in.ct --out x", "should not be on the server");
    folder
        .fails("eval add.blif --key server.key --in me.key --out x", "should not be on the server");
    folder.fails("inspect add.blif", "not a blindgate file");

    let golden = |name: &str| {
        folder.write(name, fs::read(repository().join("tests/golden/v1").join(name)).unwrap())
    };
    ["tiny.public", "full.glwe", "adder.checkpoint"].into_iter().for_each(golden);
    folder.fails("encrypt add.blif --key tiny.public --out x a=1", "less than 128 bits");
    assert!(folder.ok("inspect full.glwe").starts_with("kind: GLWE ciphertext\nkey identity: "));
    assert!(folder.ok("inspect adder.checkpoint").starts_with("kind: checkpoint\npreset: "));
}

#[test]
fn damage_is_noticed_in_every_file() {
    let folder = with_inputs();
    let uses = [
        ("in.ct", "decrypt bad --key me.key"),
        ("in.ct", "eval add.blif --key server.key --in bad --out x"),
        ("in.ct", "inspect bad"),
        ("me.key", "decrypt in.ct --key bad"),
        ("me.pub", "encrypt add.blif --key bad --out x a=1"),
        ("server.key", "eval add.blif --key bad --in in.ct --out x"),
    ];
    for (name, line) in uses {
        let whole = folder.read(name);
        let mut flipped = whole.clone();
        flipped[whole.len() - 40] ^= 1;
        let trailing = [&whole[..], b"\n"].concat();
        for (file, text) in [
            (&flipped[..], "checksum"),
            (&trailing, "trailing bytes"),
            (&whole[..100], "truncated"),
            (&[], "empty"),
        ] {
            folder.write("bad", file);
            folder.fails(line, text);
        }
    }
    assert!(!folder.has("x"));
}
