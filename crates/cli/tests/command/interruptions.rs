//! Checkpoints and states, with calls that are killed on the way.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    process::{Child, Stdio},
    thread,
    time::Duration,
};

use crate::{Folder, QUICK, assert_refused, finished};

const EVAL: &str = "eval tally.v --key server.key --out out.ct";

/// Starts a call, and waits until it has replaced its checkpoint `saved`.
fn saving(folder: &Folder, line: &str) -> Child {
    let saved = || fs::read(folder.path("saved")).ok();
    let before = saved();
    let mut call = folder
        .command(&format!("{line} --checkpoint-every 0"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while saved() == before {
        assert!(call.try_wait().unwrap().is_none(), "it ended before it saved");
        thread::sleep(Duration::from_millis(2));
    }
    call
}

fn kill(mut call: Child) {
    call.kill().unwrap();
    assert_eq!(call.wait().unwrap().code(), None);
}

#[test]
fn a_run_resumes_after_kills_and_ctrl_c_and_steps_its_state_once() {
    let folder = Folder::with_keys();
    folder.ok("encrypt tally.v --key me.key --out in.ct amount=3");
    let first = "tally.v --in in.ct floor=0 --state state";
    assert_eq!(folder.eval(first), "balance = 3\noverdrawn = 0\n");
    let (state, out) = (folder.read("state"), folder.read("out.ct"));
    let line = format!("{EVAL} --in in.ct floor=0 --state state --cycles 500 --checkpoint saved");
    let call = saving(&folder, &format!("{line} --threads 1"));
    folder.fails(
        &format!("{EVAL} --in in.ct floor=0 --state state"),
        "another eval is using the state",
    );
    kill(call);
    kill(saving(&folder, &format!("{line} --threads 2")));

    let saved = folder.read("saved");
    folder.fails(&line.replace("500", "501"), "other inputs, state or cycles; remove it");
    folder.fails(&line.replace("floor=0", "floor=5"), "another compiled program");
    folder.ok("encrypt tally.v --key me.key --out again.ct amount=3");
    folder.fails(&line.replace("in.ct", "again.ct"), "other inputs");
    folder.ok(&format!("keygen --secret other.key --eval other.eval {QUICK}"));
    folder.fails(&line.replace("server.key", "other.eval"), "\"saved\": the file belongs to key");
    assert!(folder.read("saved") == saved);

    let mut call = folder.command(&line).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(call.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(messages.next().unwrap().starts_with("note: resuming from \"saved\""));
    finished(folder.shell(&format!("kill -INT {}", call.id())).output().unwrap(), 0);
    assert!(messages.next().unwrap().contains("the same command resumes"));
    assert_eq!(call.wait().unwrap().code(), Some(1));
    assert!(
        folder.read("saved") != saved
            && folder.read("state") == state
            && folder.read("out.ct") == out
    );

    folder.ok(&line);
    assert_eq!(finished(folder.shell("find . -name '.?*'").output().unwrap(), 0).0, "");
    assert_eq!(folder.ok("decrypt out.ct --key me.key"), "balance = 1503\noverdrawn = 0\n");
    assert!(
        !folder.has("saved")
            && folder.ok("inspect state").ends_with("registers: 16\nrows: 1\ncycles: 501\n")
    );
}

#[test]
fn a_call_that_fails_after_it_stored_the_state_is_not_counted_twice() {
    let folder = Folder::with_keys();
    // More results than a pipe holds, so that the call waits until they are read.
    folder.write("in.csv", format!("amount{}", "\n5".repeat(40)));
    folder.ok("encrypt tally.v --key me.key --out in.ct --rows in.csv");
    finished(folder.shell("mkfifo pipe").output().unwrap(), 0);
    let arguments = "tally.v --in in.ct floor=0 --state state --checkpoint saved";
    for balance in [5, 10] {
        let mut command = folder.command(&format!("eval --key server.key --out pipe {arguments}"));
        let call = command.stderr(Stdio::piped()).spawn().unwrap();
        let mut pipe = File::open(folder.path("pipe")).unwrap();
        pipe.read_exact(&mut [0]).unwrap();
        fs::create_dir(folder.path("saved")).unwrap();
        io::copy(&mut pipe, &mut io::sink()).unwrap();
        assert_refused(call.wait_with_output().unwrap(), "cannot remove \"saved\"");
        let unfinished = format!("cycles: {}\nlast call: unfinished", balance / 5);
        assert!(folder.ok("inspect state").contains(&unfinished));

        fs::remove_dir(folder.path("saved")).unwrap();
        assert_eq!(
            folder.eval(arguments),
            format!("balance,overdrawn{}\n", format!("\n{balance},0").repeat(40))
        );
    }
}

#[test]
fn a_state_carries_over_to_other_inputs_and_to_a_moved_design() {
    let folder = Folder::with_keys();
    let step = |arguments: &str| folder.eval(&format!("{arguments} --state state"));
    assert_eq!(step("tally.v amount=100 floor=0"), "balance = 100\noverdrawn = 0\n");
    assert_eq!(step("tally.v amount=100 floor=0"), "balance = 200\noverdrawn = 0\n");
    assert_eq!(step("tally.v amount=0 floor=201"), "balance = 200\noverdrawn = 1\n");
    folder.write("far away/moved.v", [b"// Moved.\n", &folder.read("tally.v")[..]].concat());
    folder.ok("encrypt tally.v --key me.pub --out in.ct --rows payments.csv --column amount=Amount floor=60");
    assert_eq!(step("far␣away/moved.v --in in.ct --stream"), "balance = 50\noverdrawn = 1\n");
    assert_eq!(step("tally.v --in in.ct --trace"), "balance,overdrawn\n1250,0\n800,0\n-100,1\n");

    let state = folder.read("state");
    folder.write(
        "other.v",
        String::from_utf8(folder.read("tally.v")).unwrap().replace("+ amount", "- amount"),
    );
    let eval = "eval --key server.key --out out.ct --state state";
    folder.fails(
        &format!("{eval} other.v amount=1 floor=0"),
        "\"state\": the state belongs to another design",
    );
    folder.fails(
        "eval tally.v amount=1 floor=0 --key server.key --out state",
        "only --state replaces",
    );
    folder.fails(&format!("{eval} add.blif a=1 b=1"), "--state needs a circuit with registers");
    folder.fails(&format!("{eval} tally.v --in in.ct --stream --cycles 2"), "makes 3 and not 2");
    folder.fails("run add.blif a=1 b=1 --stream", "--stream needs a circuit with registers");
    assert!(folder.read("state") == state);

    let run = "run tally.v --rows payments.csv --column amount=Amount floor=0";
    for mode in ["--clear", QUICK] {
        assert_eq!(folder.ok(&format!("{run} {mode} --stream")), "balance = -150\noverdrawn = 1\n");
        assert_eq!(
            folder.ok(&format!("{run} {mode} --cycles 2")),
            "balance,overdrawn\n2400,0\n-900,1\n-1800,1\n"
        );
    }
}

#[test]
fn registers_keep_their_values_by_name() {
    let folder = Folder::with_keys();
    // Random inputs never meet these conditions, so only names tell the two registers apart.
    let step =
        |name: &str, id| format!("always @(posedge clk) if (id == {id}) {name} <= {name} + 1;");
    let design = |registers: &str, body: [String; 2]| {
        let ports = "input clk, input [31:0] id, output [7:0] both";
        let body = body.join("\n");
        folder.write("m.v", format!("module m({ports}); reg [3:0] {registers};\n{body}\nassign both = {{{registers}}}; endmodule"));
    };
    design("alice, bob", [step("alice", 1001), step("bob", 2002)]);
    assert_eq!(folder.eval("m.v id=1001 --state state"), "both = 16\n");
    design("alice, bob", [step("bob", 2002), step("alice", 1001)]);
    assert_eq!(folder.eval("m.v id=2002 --state state"), "both = 17\n");
    design("alice, carol", [step("alice", 1001), step("carol", 3003)]);
    folder.fails("eval m.v id=0 --key server.key --out out.ct --state state", "another design");
}

#[test]
fn calls_at_once_lose_no_cycle() {
    let folder = Folder::with_keys();
    folder.write("toggle.blif", ".inputs x\n.outputs q\n.latch x q 0\n");
    for round in 0..30 {
        let calls = [0, 1].map(|x| {
            let line =
                format!("eval toggle.blif x={x} --key server.key --state s{round} --out o{x}");
            folder.command(&line).stderr(Stdio::null()).spawn().unwrap()
        });
        let finished = calls.map(|mut call| u8::from(call.wait().unwrap().success()));
        let cycles = format!("cycles: {}\n", finished[0] + finished[1]);
        assert!(folder.ok(&format!("inspect s{round}")).ends_with(&cycles));
    }
}
