//! Synthesis by Yosys, and its traps.

use crate::{Folder, assert_refused, json};

#[test]
fn operators_agree_with_rust() {
    type Operator = fn(i64, i64) -> i64;
    let operators: [(&str, Operator); 10] = [
        ("+", |a, b| a + b),
        ("-", |a, b| a - b),
        ("*", |a, b| a * b),
        ("/", |a, b| a / b),
        ("%", |a, b| a % b),
        ("**", |a, b| {
            let power = if b < 0 && a.abs() != 1 { 0 } else { a.pow(b.unsigned_abs() as u32) };
            power << 54 >> 54
        }),
        ("<", |a, b| (a < b).into()),
        ("<=", |a, b| (a <= b).into()),
        (">", |a, b| (a > b).into()),
        (">=", |a, b| (a >= b).into()),
    ];
    let folder = Folder::new();
    for (sign, a_values, b_values) in [("", 0..16, 0..8), ("signed", -8..8, -4..4)] {
        let outputs = operators.iter().enumerate().map(|(i, (text, _))| {
            (format!(", output signed [9:0] y{i}"), format!("assign y{i} = a {text} b;\n"))
        });
        let (ports, body): (String, String) = outputs.unzip();
        folder.write(
            "m.v",
            format!(
                "module m(input {sign} [3:0] a, input {sign} [2:0] b{ports});\n{body}endmodule"
            ),
        );
        let (mut table, mut expected) = ("a,b".to_owned(), Vec::new());
        for (a, b) in
            a_values.flat_map(|a| b_values.clone().map(move |b| (a, b))).filter(|&(_, b)| b != 0)
        {
            table += &format!("\n{a},{b}");
            expected.push(operators.map(|(_, operator)| operator(a, b).to_string()).join(","));
        }
        folder.write("in.csv", table);
        assert_eq!(
            folder.ok("run m.v --clear --rows in.csv").lines().skip(1).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn arithmetic_is_mapped_to_ripple_form() {
    let folder = Folder::new();
    for (top, expression) in
        [(31, "a + b"), (32, "a + b"), (31, "a - b"), (0, "a > b"), (0, "$signed(a) <= $signed(b)")]
    {
        folder.write("m.v", format!("module m(input [31:0] a, b, output [{top}:0] y); assign y = {expression}; endmodule"));
        let bootstraps = json(&folder.ok("stats m.v --json"))["bootstraps"].as_u64().unwrap();
        assert!(bootstraps <= 34, "{expression}: {bootstraps}");
    }
}

#[test]
fn a_square_costs_one_product() {
    let folder = Folder::new();
    let [power, product] = ["a ** 2", "a * a"].map(|expression| {
        folder.write(
            "m.v",
            format!("module m(input [7:0] a, output [15:0] y); assign y = {expression}; endmodule"),
        );
        assert_eq!(folder.ok("run m.v --clear a=201"), "y = 40401\n");
        json(&folder.ok("stats m.v --json"))["bootstraps"].as_u64().unwrap()
    });
    assert!(power <= product, "{power} > {product}");
}

#[test]
fn mistakes_that_yosys_would_hide_are_refused() {
    let folder = Folder::new();
    let cases = [
        ("wire tmp = a & b;\nassign y = tpm;", "m.v:3: Identifier `\\tpm' is implicitly declared"),
        ("assign yy = a;", "y is used but has no driver"),
        ("assign y = a; assign y = b;", "conflicting drivers"),
        ("assign y = a & b; assign y = 0;", "conflicting drivers"),
        ("assign y = 1; assign y = 0;", "conflicting drivers"),
        ("wire x = y & a; assign y = x | b;", "logic loop"),
        ("reg r; always @* if (a) r = b; assign y = r;", "latches are not supported"),
        ("missing it(a, y);", "`\\missing' referenced"),
        ("assign y = a", "m.v:3: syntax error"),
        ("assign y = a; endmodule\n\u{a0}module later;", "stopped before the end of \"m.v\""),
    ];
    for (body, text) in cases {
        folder.write("m.v", format!("module m(input a, b, output y);\n{body}\nendmodule"));
        folder.fails("stats m.v", text);
    }
    folder.write("m.v", "// Nothing yet.");
    folder.fails("stats m.v", "has no module");
}

#[test]
fn registers_and_memories_start_at_zero() {
    let folder = Folder::new();
    folder.write("rtl/rom.hex", "1\n2\nff\n");
    folder.write(
        "rtl/m.sv",
        "module m(input logic clock, set, input logic [1:0] at, output logic seen, any, output logic [7:0] read, fixed, filled);
            logic [7:0] ram [0:3], rom [0:3], squares [0:3];
            initial $readmemh(\"rom.hex\", rom);
            initial for (int i = 0; i < 4; i++) squares[i] = i * i;
            always_ff @(posedge clock) if (set) begin seen <= 1; ram[at] <= 77; end
            wire [2:0] chain;
            wire unused, also_unused;
            assign also_unused = unused;
            assign chain = {at | chain[1:0], 1'b0};
            assign {any, read, fixed, filled} = {chain[2], ram[at], rom[at], squares[at]};
        endmodule",
    );
    folder.write("in.csv", "set,at\n0,2\n1,0\n0,3\n0,0\n");
    let trace = "seen,any,read,fixed,filled\n0,1,0,255,4\n1,0,77,1,0\n1,1,0,0,9\n1,0,77,1,0\n";
    assert_eq!(folder.ok("run rtl/m.sv --rows in.csv --trace --clear"), trace);
}

#[test]
fn the_top_its_parameters_and_further_sources_are_chosen() {
    let folder = Folder::new();
    folder.write("lib/step.vh", "\u{feff}`define STEP 3\r\n");
    folder.write(
        "lib/top.v",
        "`include \"step.vh\"
        module top #(parameter K = 1, NAME = \"a\") (input [7:0] x, output [7:0] y, output signed [63:0] k, output [15:0] name);
            adder #(.WIDTH(8)) it(x, 8'd`STEP, y);
            assign k = K, name = NAME;
        endmodule",
    );
    let run = "run lib/top.v --clear --source adder.v x=4";
    assert_eq!(folder.ok(run), "y = 7\nk = 1\nname = 97\n");
    assert_eq!(
        folder.ok(&format!("{run} --param K=-5000000000 --param NAME=\"ab\"")),
        "y = 7\nk = -5000000000\nname = 24930\n"
    );
    assert_eq!(folder.ok("run adder.v --clear --param WIDTH=4'h3 a=7 b=2"), "sum = 1\n");
    folder.fails(&format!("{run} --source deal.v"), "choose with --top among \"deal\", \"top\"");
    assert_eq!(
        folder.ok("run deal.v --source adder.v --top adder --param WIDTH=0x4 --clear a=9 b=9"),
        "sum = 2\n"
    );
    folder.fails(
        &format!("{run} --top nothing"),
        "no module \"nothing\"; the modules are \"adder\", \"top\"",
    );
    folder.fails(&format!("{run} --param Q=1"), "--param: Can't find object for defparam `Q`");
    folder.fails(&format!("{run} --source nothing.v"), "cannot read \"nothing.v\"");
    folder.misused(&format!("{run} --param K=1 --param K=2"), "given twice");
}

#[test]
fn names_stay_text() {
    let folder = Folder::new();
    let module = |name: &str, value: &str| {
        format!("module \\{name} (input a, output y); assign y = {value}; endmodule\n")
    };
    folder.write("bid1.v", module("m", "0"));
    for name in ["bid[1].v", "a b; !touch ran; \".v", "-p.v"] {
        folder.write(name, format!("\u{feff}{}", module("m", "a")));
        assert_eq!(folder.ok(&format!("run --clear -- {} a=1", name.replace(' ', "␣"))), "y = 1\n");
    }
    folder.write("two.v", module("m;", "a") + &module("#x;!touch${IFS}ran;", "~a"));
    assert_eq!(folder.ok("run two.v --clear a=1 --top #x;!touch${IFS}ran;"), "y = 0\n");
    folder.fails("stats two.v --top m;␣!touch␣ran", "has no module");
    folder.misused("stats adder.v --param WIDTH=1;␣!touch␣ran", "not a number");
    folder.misused("stats adder.v --param W;␣!touch␣ran=1", "not a Verilog identifier");
    assert!(!folder.has("ran"));
}

#[test]
fn without_yosys_the_message_says_how_to_get_it() {
    let folder = Folder::new();
    let output = folder.command("stats adder.v").env("PATH", folder.path("empty")).output();
    assert_refused(output.unwrap(), "apt install yosys");
}
