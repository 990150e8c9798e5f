//! The readers, on small files whose answers are known.

use std::collections::BTreeMap;

use blindgate_base::ErrorKind;
use blindgate_netlist::{Netlist, Simulator};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

const FASHION: &str = "7 12\n2 2 2\n2 3 1\n\n4 2 0 1 2 3 4 5 MAND\n1 1 1 6 EQ\n2 1 5 6 8 XOR\n1 1 4 9 EQW\n1 1 0 10 INV\n2 1 3 3 11 AND\n2 1 0 1 7 AND\n";
const OLD_BRISTOL: &str = "1 3\n2 0 1\n\n2 1 0 1 2 XOR\n";
const BLIF: &str = "# comment\n.model top\n.inputs a[2] a[1]\n.inputs v13.0 unused\n.outputs y[0] y[1] \\\n y[3] 1 zero v13.0\n\
    .default_input_arrival 0 0\n.subckt nand p=a[1] q=t r=y[0]\n.names a[2] v13.0 t # late\n1\\\n- 1\n01 1\n\
    .names a[1] a[2] y[1]\n00 0\n.conn y[1] y[3]\n.names 1\n1\n.names zero\n.exdc\n.names a[1] zero\n1 1\n.end\n\
    .model nand\n.inputs p q\n.outputs r\n.names p q r\n11 0\n";
const ASCII_AIGER: &str = "aag 7 2 1 3 2 1 0 1 1\n2\n4\n6 13 1\n12\n7\n1\n2\n1\n2\n4\n12 14 6\n14 2 5\ni0 x[0]\ni1 x[1]\no0 both\nc\nany \u{1} text\n";
const BINARY_AIGER: &[u8] =
    b"aig 5 2 1 3 2 1\n11 1\n10\n7\n1\n2\n\x03\x03\x02\x02i0 x[0]\ni1 x[1]\no0 both\nc\n\xff\x00";
const MACHINE_JSON: &str = include_str!("files/machine.json");
const MACHINE_BLIF: &str = include_str!("files/machine.blif");

fn parse(text: impl AsRef<[u8]>) -> Netlist {
    Netlist::parse("test", text.as_ref()).unwrap()
}

/// One step, with numbers for the inputs in their order.
fn step<'a>(
    netlist: &Netlist,
    simulator: &mut Simulator<'a>,
    values: &[u64],
) -> BTreeMap<&'a str, u64> {
    let bits = |(port, value): (&blindgate_netlist::Port, &u64)| {
        (0..port.width()).map(|i| value >> (i % 64) & 1 == 1).collect()
    };
    let bits: Vec<Vec<bool>> = netlist.inputs().iter().zip(values).map(bits).collect();
    let inputs: Vec<_> =
        netlist.inputs().iter().zip(&bits).map(|(port, bits)| (port.name(), &bits[..])).collect();
    let number = |bits: Vec<bool>| bits.iter().rfold(0, |value, &bit| value << 1 | u64::from(bit));
    simulator.step(&inputs).unwrap().into_iter().map(|(name, bits)| (name, number(bits))).collect()
}

fn run<'a>(netlist: &'a Netlist, values: &[u64]) -> BTreeMap<&'a str, u64> {
    step(netlist, &mut Simulator::new(netlist), values)
}

/// The file as other systems and editors save it.
fn saved_forms(text: &str) -> Vec<Netlist> {
    let utf16 =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let spaced = if text.starts_with('{') {
        text.to_owned()
    } else {
        text.replace(' ', " \t").replace('\n', "  \n")
    };
    let forms = [
        text.to_owned(),
        text.replace('\n', "\r\n"),
        format!("\u{feff}\n{text}\n\n"),
        text.trim_end().to_owned(),
        spaced,
    ];
    forms.iter().map(parse).chain([parse(utf16)]).collect()
}

#[test]
fn bristol_has_every_gate_in_both_formats() {
    for (fashion, old) in saved_forms(FASHION).iter().zip(saved_forms(OLD_BRISTOL)) {
        for (a, b) in (0..16).map(|row| (row & 3, row >> 2)) {
            let out0 = (!(a & b) >> 1 & 1) | (a & b & 1) << 1 | (!a & 1) << 2;
            assert_eq!(run(fashion, &[a, b]), [("out0", out0), ("out1", b >> 1)].into());
            assert_eq!(run(&old, &[a]), [("out0", (a ^ a >> 1) & 1)].into());
        }
    }
}

#[test]
fn blif_has_covers_constants_hierarchy_and_odd_names() {
    for netlist in saved_forms(BLIF) {
        assert_eq!(format!("{:?}", netlist.inputs()), r#"["a": u2, "v13.0": u1, "unused": u1]"#);
        for (a, v) in (0..8).map(|row| (row & 3, row >> 2)) {
            let y = u64::from(a & (a >> 1 | v) & 1 == 0) | if a != 0 { 0b1010 } else { 0 };
            assert_eq!(
                run(&netlist, &[a, v, 0]),
                [("y", y), ("1", 1), ("zero", 0), ("v13.0", v)].into()
            );
        }
    }
}

#[test]
fn aiger_has_latches_symbols_and_the_longer_header() {
    for netlist in saved_forms(ASCII_AIGER).into_iter().chain([parse(BINARY_AIGER)]) {
        let (simulator, mut latch) = (&mut Simulator::new(&netlist), 1);
        for x in [1, 1, 1, 2, 3, 0, 1] {
            latch = u64::from(!(x == 1 && latch == 1));
            let expected =
                [("both", u64::from(x == 1) & latch), ("o1", 1 - latch), ("o2", 1), ("b0", x & 1)];
            assert_eq!(step(&netlist, simulator, &[x]), expected.into());
        }
    }
}

#[test]
fn what_yosys_wrote_runs_like_its_verilog() {
    let untopped = MACHINE_JSON.replace("\"top\"", "\"other\"");
    for netlist in [MACHINE_JSON, MACHINE_BLIF, &untopped].into_iter().flat_map(saved_forms) {
        assert_eq!((netlist.inputs().len(), netlist.registers()), (4, 6));
        // BLIF has no `upto`, so it numbers the bits of `seen` the other way.
        let is_json = netlist.inputs()[3].is_signed();
        let (simulator, mut count, mut seen, mut noise) =
            (&mut Simulator::new(&netlist), 9, 0, 1u64);
        for _ in 0..200 {
            noise = noise.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let (reset, clear, enable, by) =
                (noise >> 61 == 0, noise >> 58 & 7 == 0, noise >> 57 & 1 == 1, noise >> 53 & 15);
            seen = if clear {
                2
            } else if enable {
                seen
            } else {
                count & 3
            };
            count = if reset {
                5
            } else if enable {
                (count + by) & 15
            } else {
                count
            };
            let shown = if is_json { seen } else { seen >> 1 | (seen & 1) << 1 };
            let expected = [("count", count), ("seen", shown), ("negative", by >> 3), ("one", 1)];
            assert_eq!(
                step(&netlist, simulator, &[reset.into(), clear.into(), enable.into(), by]),
                expected.into()
            );
        }
    }
}

/// One cell, with each pin a one-bit input and the last an output.
fn one_cell(kind: &str, pins: &str, extra: &str) -> String {
    let pins: Vec<_> = pins.split(' ').zip(2..).collect();
    let direction = |wire| if wire == pins.len() + 1 { "output" } else { "input" };
    let ports: Vec<_> = pins
        .iter()
        .map(|&(pin, wire)| {
            format!(r#""{pin}": {{"direction": "{}", "bits": [{wire}]}}"#, direction(wire))
        })
        .collect();
    let connections: Vec<_> =
        pins.iter().map(|(pin, wire)| format!(r#""{pin}": [{wire}]"#)).collect();
    let cell =
        format!(r#"{{"type": "{kind}", {extra} "connections": {{{}}}}}"#, connections.join(", "));
    format!(
        "{{\"modules\": {{\"m\": {{\"ports\": {{{}}},\n\"cells\": {{\"c\": {cell}}}}}}}}}",
        ports.join(", ")
    )
}

#[test]
fn every_yosys_gate_has_its_truth_table() {
    type Truth = fn(&[u64]) -> u64;
    let gates: [(&str, &str, Truth); 19] = [
        ("BUF", "A", |x| x[0]),
        ("NOT", "A", |x| !x[0]),
        ("AND", "A B", |x| x[0] & x[1]),
        ("NAND", "A B", |x| !(x[0] & x[1])),
        ("OR", "A B", |x| x[0] | x[1]),
        ("NOR", "A B", |x| !(x[0] | x[1])),
        ("XOR", "A B", |x| x[0] ^ x[1]),
        ("XNOR", "A B", |x| !(x[0] ^ x[1])),
        ("ANDNOT", "A B", |x| x[0] & !x[1]),
        ("ORNOT", "A B", |x| x[0] | !x[1]),
        ("MUX", "A B S", |x| x[x[2] as usize]),
        ("NMUX", "A B S", |x| !x[x[2] as usize]),
        ("AOI3", "A B C", |x| !(x[0] & x[1] | x[2])),
        ("OAI3", "A B C", |x| !((x[0] | x[1]) & x[2])),
        ("AOI4", "A B C D", |x| !(x[0] & x[1] | x[2] & x[3])),
        ("OAI4", "A B C D", |x| !((x[0] | x[1]) & (x[2] | x[3]))),
        ("MUX4", "S T A B C D", |x| x[(2 + x[0] + 2 * x[1]) as usize]),
        ("MUX8", "S T U A B C D E F G H", |x| x[(3 + x[0] + 2 * x[1] + 4 * x[2]) as usize]),
        ("MUX16", "S T U V A B C D E F G H I J K L M N O P", |x| {
            x[(4 + x[0] + 2 * x[1] + 4 * x[2] + 8 * x[3]) as usize]
        }),
    ];
    for (name, pins, truth) in gates {
        let netlist = parse(one_cell(&format!("$_{name}_"), &format!("{pins} Y"), ""));
        for row in (0..256u64).map(|row| row.wrapping_mul(0x9e37_79b9)) {
            let values: Vec<_> = (0..netlist.inputs().len()).map(|pin| row >> pin & 1).collect();
            assert_eq!(run(&netlist, &values)["Y"], truth(&values) & 1, "{name} {values:?}");
        }
    }
    for table in [r#""01001101""#, "77"] {
        let lut = one_cell("$lut", "A B C Y", &format!(r#""parameters": {{"LUT": {table}}},"#))
            .replace(r#""A": [2]"#, r#""A": [2, 3, 4]"#);
        let netlist = parse(lut);
        assert!(
            (0..8)
                .all(|row| run(&netlist, &[row & 1, row >> 1 & 1, row >> 2])["Y"] == 77 >> row & 1)
        );
    }
}

#[test]
fn every_yosys_flip_flop_follows_its_definition() {
    // From the stored bit and the pins after the clock, to the bit after the edge.
    type Next = fn(u64, &[u64]) -> u64;
    let flip_flops: [(&str, &str, Next); 11] = [
        ("DFF_N", "D", |_, x| x[0]),
        ("DFFE_PN", "D E", |q, x| [x[0], q][x[1] as usize]),
        ("DFF_PN1", "D R", |_, x| x[0] | !x[1]),
        ("DFFE_PP0P", "D R E", |q, x| [q, x[0]][x[2] as usize] & !x[1]),
        ("SDFF_PP1", "D R", |_, x| x[0] | x[1]),
        ("SDFFE_PN0N", "D R E", |q, x| [x[0], q][x[2] as usize] & x[1]),
        ("SDFFCE_PP1P", "D R E", |q, x| [q, x[0] | x[1]][x[2] as usize]),
        ("DFFSR_PPN", "D S R", |_, x| (x[0] | x[1]) & x[2]),
        ("DFFSRE_PNPP", "D S R E", |q, x| ([q, x[0]][x[3] as usize] | !x[1]) & !x[2]),
        ("ALDFF_PP", "D L AD", |_, x| [x[0], x[2]][x[1] as usize]),
        ("ALDFFE_PNP", "D L AD E", |q, x| [x[2], [q, x[0]][x[3] as usize]][x[1] as usize]),
    ];
    for (name, pins, next) in flip_flops {
        let netlist = parse(one_cell(&format!("$_{name}_"), &format!("C {pins} Q"), ""));
        let (simulator, mut stored) = (&mut Simulator::new(&netlist), 0);
        for row in (0..200u64).map(|row| (row * row).wrapping_mul(0x9e37_79b9) >> 20) {
            let values: Vec<_> = (0..netlist.inputs().len()).map(|pin| row >> pin & 1).collect();
            stored = next(stored, &values) & 1;
            assert_eq!(step(&netlist, simulator, &values)["Q"], stored, "{name} {values:?}");
        }
    }
}

#[test]
fn faults_name_the_file_the_line_and_the_cause() {
    let blif = |body: &str| format!(".model m\n.inputs a b\n.outputs y\n{body}");
    let cases = [
        (FASHION.replace("7 12", "8 12"), 11, "ends after 7 gates, and its header has 8"),
        (FASHION.replace("7 12", "6 12"), 11, "more gates than the 6"),
        (FASHION.replace("2 2 2", "3 2 2"), 2, "expected 3 widths"),
        (FASHION.replace("XOR", "NOR\x1b"), 7, r#"unknown gate "NOR\u{1b}""#),
        (FASHION.replace("0 1 7", "0 12 7"), 11, "no wire 12"),
        (FASHION.replace("0 1 7", "0 1 6"), 11, "wire 6 has two drivers"),
        (FASHION.replace("5 6 8", "5 8 8"), 7, "wire 8 is in a loop"),
        (FASHION.replace("2 1 5 6", "2 1 5"), 7, "cannot have 2 inputs"),
        (blif(".names a t y\n11 1\n"), 4, r#"nothing drives the signal "t""#),
        (blif(""), 3, r#"nothing drives the signal "y""#),
        (blif(".names a y\n1 1\n.names b y\n1 1\n"), 6, r#""y" has two drivers"#),
        (
            blif(".names a y t\n11 1\n.names t y\n1 1\n"),
            6,
            r#""y" is in a loop without a register"#,
        ),
        (blif(".names a b y\n1 1\n"), 5, "needs 2 of 0, 1 and -"),
        (blif(".names a b y\n11 1\n00 0\n"), 6, "both ones and zeros"),
        (blif(".gate nand2 A=a B=b O=y\n"), 4, "needs a cell library"),
        (blif(".subckt adder a=a s=y\n"), 4, r#"unknown cell or module "adder""#),
        (blif(".subckt m a=a b=b y=y\n"), 4, "contains itself"),
        (blif(".subckt n c=a\n.model n\n"), 4, r#"has no port "c""#),
        (
            blif(".subckt n r=y\n.model n\n.inputs p\n.outputs r\n.conn p r\n"),
            4,
            r#"nothing drives the signal "p""#,
        ),
        (blif(".latch a y ah b\n"), 4, "level-sensitive"),
        (blif(".latch a t re b\n.latch t y fe b\n"), 5, "other edge"),
        (blif(".inputs c\n.latch a t re b\n.latch t y re c\n"), 6, "second clock"),
        (blif(".latch b y re b\n"), 4, r#""b" is also used as data"#),
        (blif(".names a b c\n11 1\n.latch a y re c\n"), 6, "not an input"),
        (blif(".inputs a[0]\n.conn a y\n"), 4, r#"two ports are named "a""#),
        (ASCII_AIGER.replace("aag 7", "aag 4"), 1, "4 variables for 5"),
        (ASCII_AIGER.replace("14 2 5", "14 2 9"), 13, "nothing drives wire 8"),
        (ASCII_AIGER.replace("o0", "o3"), 16, "a symbol that the header counts"),
        ("aig 2 1 0 0 1\n\x05".into(), 1, "cut short or damaged"),
        (one_cell("$add", "A B Y", ""), 2, "run `synth -flatten -top NAME`"),
        (one_cell("$_DLATCH_P_", "E D Q", ""), 2, "level-sensitive"),
        (one_cell("$_TBUF_", "A E Y", ""), 2, r#"unknown cell or module "$_TBUF_""#),
        (one_cell("$_AND_", "A Y", ""), 2, "the port B"),
        (
            one_cell("$_NOT_", "A Y", "").replace("input", "inout"),
            1,
            "neither an input nor an output",
        ),
        (
            r#"{"modules": {"a": {}, "b": {}}}"#.into(),
            1,
            r#"2 modules could be the top one ["a", "b"]"#,
        ),
        ("{\n\"modules\": [\n".into(), 2, "not the JSON that Yosys writes"),
        ("\nmodule m;".into(), 2, "not a Bristol, BLIF, AIGER or Yosys JSON file"),
    ];
    for (text, line, cause) in cases {
        let message = Netlist::parse("c.txt", text.as_bytes()).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("\"c.txt\", line {line}: ")) && message.contains(cause),
            "{message}\n{text}"
        );
    }
    assert_eq!(Netlist::parse("c.txt", b" \n").unwrap_err().kind(), ErrorKind::Empty);
    assert_eq!(Netlist::open("no such file").unwrap_err().kind(), ErrorKind::Io);
}

#[test]
fn sizes_past_a_limit_are_refused_before_they_are_allocated() {
    let doubling =
        |level: usize| format!(".model m{level}\n.subckt m{0}\n.subckt m{0}\n", level + 1);
    let cases = [
        "99999999999 3\n1 1\n1 1\n".to_owned(),
        "1 99999999999\n1 9999999999\n1 1\n".to_owned(),
        "aig 999999999 999999999 0 0 0\n".to_owned(),
        ".inputs a[0] a[2000000000]\n".to_owned(),
        (0..80).map(doubling).collect::<String>() + ".model m80\n",
    ];
    for text in cases {
        assert_eq!(
            Netlist::parse("big", text.as_bytes()).unwrap_err().kind(),
            ErrorKind::TooLarge,
            "{text}"
        );
    }
}

#[test]
fn deep_logic_deep_hierarchy_and_wide_covers_need_little_stack() {
    let check = || {
        let link = |i: usize| format!(".names s{} b s{i}\n10 1\n01 1\n", i + 1);
        let chain = parse(format!(
            ".inputs s50001 b\n.outputs s0\n{}",
            (0..=50_000).map(link).collect::<String>()
        ));
        assert_eq!(run(&chain, &[1, 1])["s0"], 0);

        let level =
            |i: usize| format!(".model m{i}\n.inputs a\n.outputs y\n.subckt m{} a=a y=y\n", i + 1);
        let nested = parse(
            (0..20_000).map(level).collect::<String>()
                + ".model m20000\n.inputs a\n.outputs y\n.names a y\n0 1\n",
        );
        assert_eq!(run(&nested, &[0])["y"], 1);

        let names: String = (0..200).map(|i| format!(" x[{i}]")).collect();
        let wide =
            parse(format!(".inputs{names}\n.outputs y\n.names{names} y\n{} 1\n", "1".repeat(200)));
        assert_eq!(
            (run(&wide, &[u64::MAX])["y"], run(&wide, &[u64::MAX - 2])["y"], wide.gates()),
            (1, 0, 199)
        );
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(check).unwrap().join().unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_file_runs_or_is_refused_without_a_panic(which: Index, changes in prop::collection::vec(any::<(Index, Index)>(), 1..4)) {
        let texts = [FASHION, OLD_BRISTOL, BLIF, ASCII_AIGER, MACHINE_JSON, MACHINE_BLIF].map(str::as_bytes);
        let mut file = which.get(&[&texts[..], &[BINARY_AIGER]].concat()).to_vec();
        let len = file.len();
        changes.iter().for_each(|(to, from)| file[to.index(len)] = file[from.index(len)]);
        match Netlist::parse("f", &file) {
            Ok(netlist) => prop_assert_eq!(run(&netlist, &vec![0; netlist.inputs().len()]).len(), netlist.outputs().len()),
            Err(error) => prop_assert!(error.to_string().starts_with("\"f\", line ") && !error.to_string().contains('\n')),
        }
    }
}
