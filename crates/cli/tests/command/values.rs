//! Values, names, usage and the terminal.

use std::process::Stdio;

use serde_json::json;

use crate::{Folder, QUICK, assert_refused, finished, json};

/// A circuit that copies each input `name` to an output of that name.
fn wires(folder: &Folder, ports: &[(&str, usize, bool)]) {
    let modules = |name: &str, direction: &str, first: usize, (width, signed): (usize, bool)| {
        let port = json!({"direction": direction, "signed": u8::from(signed), "bits": Vec::from_iter(first..first + width)});
        format!("{}: {port}", json!(name))
    };
    let (mut entries, mut first) = (Vec::new(), 2);
    for &(name, width, signed) in ports {
        entries.extend(
            ["input", "output"].map(|direction| modules(name, direction, first, (width, signed))),
        );
        first += width;
    }
    folder.write(
        "wires.json",
        format!(r#"{{"modules": {{"m": {{"ports": {{{}}}}}}}}}"#, entries.join(",")),
    );
}

#[test]
fn values_come_in_three_bases_and_any_width() {
    let folder = Folder::new();
    wires(&folder, &[("u", 8, false), ("s", 8, true)]);
    let cases = [
        ("u=255 s=127", 255, 127),
        ("u=-128 s=-128", 128, -128),
        ("u=0XfF s=0xff", 255, -1),
        ("u=0B1010_0101 s=0b1000_0000", 165, -128),
        ("u=0_010 s=-0x10", 10, -16),
        ("u=-0 s=+0x0000000000000000007", 0, 7),
    ];
    for (values, unsigned, signed) in cases {
        assert_eq!(
            folder.ok(&format!("run wires.json --clear {values}")),
            format!("u = {unsigned}\ns = {signed}\n")
        );
    }
    assert_eq!(folder.ok("run wires.json --clear u=0 s=-2 --hex"), "u = 0x0\ns = 0xfe\n");
    let ports = "; the inputs are \"u\" (8 bits), \"s\" (8 bits, signed)";
    for values in
        ["u=256 s=0", "u=-129 s=0", "u=0x100 s=0", "u=0 s=128", "u=0 s=-129", "u=0 s=0x100"]
    {
        folder.fails(&format!("run wires.json --clear {values}"), &format!("){ports}"));
    }
    for value in ["0x", "1.5", "0b2", "--1", "_", "12a", "٣"] {
        folder.fails(&format!("run wires.json --clear s=0 u={value}"), "not a whole number");
    }
    folder.fails("run wires.json --clear u=1 s=", &format!("is empty{ports}"));
    folder.fails("run wires.json --clear u=1", &format!("missing for \"s\"{ports}"));
    folder
        .fails("run wires.json --clear u=1 s=1 u=1", &format!("twice, on the command line{ports}"));
    folder.fails("run wires.json --clear u=1 t=1", &format!("no input \"t\"{ports}"));

    wires(&folder, &[("w", 200, true)]);
    let least = "-803469022129495137770981046170581301261101496891396417650688";
    assert_eq!(folder.ok(&format!("run wires.json w={least} {QUICK}")), format!("w = {least}\n"));
    assert_eq!(
        folder.ok(&format!("run wires.json w={least} --clear --hex")),
        format!("w = 0x8{}\n", "0".repeat(49))
    );
    folder.fails(&format!("run wires.json --clear w={}", &least[1..]), "does not fit");
}

#[test]
fn names_stay_text() {
    let folder = Folder::with_keys();
    wires(&folder, &[("=SUM(1,2)", 2, false), ("x\u{1b}[2J\u{9b}\n", 1, false)]);
    folder.write("in.csv", "\"'=SUM(1,2)\",x\n3,1\n2,0\n");
    let rows = "--rows in.csv --column=x\u{1b}[2J\u{9b}\n=x";
    let call =
        |line: &str| finished(folder.command(line).args(rows.split(' ')).output().unwrap(), 0).0;
    assert_eq!(call("run wires.json --clear"), "\"'=SUM(1,2)\",x\\u{1b}[2J\\u{9b}\\n\n3,1\n2,0\n");
    assert_eq!(
        json(&call("run wires.json --clear --json"))[1]["outputs"]["x\u{1b}[2J\u{9b}\n"],
        "0x0"
    );
    call("encrypt wires.json --key me.key --out in.ct");
    for line in [
        "stats wires.json",
        "stats wires.json --json",
        "inspect in.ct",
        "decrypt in.ct --key me.key --json",
        "run wires.json =SUM(1,2)=1",
    ] {
        let output = folder.command(line).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("[2J") && !text.contains(['\u{1b}', '\u{9b}']), "{text:?}");
    }
}

#[test]
fn usage_errors_exit_with_2() {
    let folder = Folder::new();
    let cases = [
        ("", "Usage"),
        ("frobnicate", "unrecognized"),
        ("keygen --secret me.key", "--eval"),
        ("run majority.blif alice", "PORT=VALUE"),
        ("run majority.blif --threads 0", "--threads"),
        ("run majority.blif --backend gpu", "ffnt, ntt"),
        ("stats majority.blif --preset fast", "insecure-test-v1"),
        ("stats majority.blif --top m", ".v or .sv"),
        ("run majority.blif --column a=b", "--rows"),
        ("eval c --key k --out o --checkpoint-every 1", "--checkpoint"),
        ("eval c --key k --out o --checkpoint c --checkpoint-every nan", "SECONDS"),
    ];
    cases.iter().for_each(|(line, text)| folder.misused(line, text));
}

#[test]
fn there_are_help_a_version_and_completions() {
    let folder = Folder::new();
    for command in ["", "keygen", "encrypt", "eval", "decrypt", "run", "stats", "inspect"] {
        let help = folder.ok(&format!("{command} --help"));
        assert!(
            help.split_once("Example").unwrap().1.contains(&format!("blindgate {command}")),
            "{help}"
        );
    }
    assert_eq!(folder.ok("--version"), format!("blindgate {}\n", env!("CARGO_PKG_VERSION")));
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(folder.ok(&format!("completions {shell}")).contains("checkpoint-every"));
    }
    let script = "eval \"$(blindgate completions bash)\"; COMP_WORDS=(blindgate key); COMP_CWORD=1
        _blindgate blindgate key blindgate; echo $COMPREPLY";
    assert_eq!(finished(folder.shell(script).output().unwrap(), 0).0, "keygen\n");
}

#[test]
fn a_closed_pipe_is_no_failure_and_a_full_one_is() {
    let folder = Folder::new();
    for line in ["stats majority.blif", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(finished(folder.command(line).stdout(writer).output().unwrap(), 0).1, "");
    }
    if let Ok(full) = std::fs::File::options().write(true).open("/dev/full") {
        assert_refused(
            folder.command("stats majority.blif").stdout(full).output().unwrap(),
            "No space left",
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_gets_a_progress_bar() {
    let folder = Folder::with_keys();
    let script = format!("script -qec 'blindgate run add.blif a=1 b=2 {QUICK} > result' /dev/null");
    let output = folder
        .shell(&script)
        .env("TERM", "xterm")
        .env_remove("NO_COLOR")
        .stdin(Stdio::null())
        .output();
    let screen = finished(output.unwrap(), 0).0;
    assert!(screen.contains(" bootstraps, ") && screen.contains(" left"), "{screen:?}");
    assert_eq!(folder.read("result"), b"sum = 3\n");
}
