//! Every builder operation against Rust's own arithmetic.

use blindgate_base::ErrorKind;
use blindgate_netlist::{Builder, Bus, Netlist, Simulator};
use proptest::{prelude::*, test_runner::RngSeed};

/// A word's type.
#[derive(Clone, Copy, Debug)]
struct Kind {
    width: usize,
    signed: bool,
}

impl Kind {
    fn wrap(self, value: i128) -> i128 {
        let spare = 128 - self.width;
        if self.signed {
            value << spare >> spare
        } else {
            ((value << spare) as u128 >> spare) as i128
        }
    }

    fn bits(self, value: i128) -> Vec<bool> {
        (0..self.width).map(|place| value >> place & 1 == 1).collect()
    }

    fn input(self, builder: &Builder, name: &str) -> Bus {
        if self.signed {
            builder.signed_input(name, self.width)
        } else {
            builder.input(name, self.width)
        }
    }
}

const TABLE: [u8; 5] = [3, 0, 255, 17, 128];

/// Each operation as a circuit on `a`, `b` and the amount `n`, and as plain arithmetic on `x`, `y` and `k`.
macro_rules! operations {
    (|$builder:ident, $a:ident, $b:ident, $n:ident, $kind:ident, $x:ident, $y:ident, $k:ident| $($circuit:expr => $plain:expr,)*) => {
        fn circuits($builder: &Builder, $a: &Bus, $b: &Bus, $n: &Bus, $y: i128, $k: usize) {
            $($builder.output(stringify!($circuit), &$circuit);)*
        }

        fn plain($kind: Kind, $x: i128, $y: i128, $k: usize) -> Vec<i128> {
            vec![$(i128::from($plain)),*]
        }
    };
}

operations! {
    |builder, a, b, n, kind, x, y, k|
    a + b => kind.wrap(x + y),
    a - b => kind.wrap(x - y),
    a * b => kind.wrap(x * y),
    -a => kind.wrap(-x),
    a / b => kind.wrap(x.checked_div(y).unwrap_or(-1)),
    a % b => x.checked_rem(y).unwrap_or(x),
    a.overflowing_add(b).1 => kind.wrap(x + y) != x + y,
    a.overflowing_sub(b).1 => kind.wrap(x - y) != x - y,
    a.overflowing_mul(b).0 => kind.wrap(x * y),
    a.overflowing_mul(b).1 => kind.wrap(x * y) != x * y,
    a.eq(b) => x == y,
    a.ne(b) => x != y,
    a.lt(b) => x < y,
    a.le(b) => x <= y,
    a.gt(b) => x > y,
    a.ge(b) => x >= y,
    a.min(b) => x.min(y),
    a.max(b) => x.max(y),
    a & b => x & y,
    a | b => x | y,
    a ^ b => x ^ y,
    !a => kind.wrap(!x),
    a + y => kind.wrap(x + y),
    a * y => kind.wrap(x * y),
    a / y => kind.wrap(x.checked_div(y).unwrap_or(-1)),
    a.lt(y) => x < y,
    a * a - a => kind.wrap(x * x - x),
    a << n => kind.wrap(x << k),
    a >> n => x >> k,
    a << k => kind.wrap(x << k),
    a >> k => x >> k,
    a.rotate_left(n) => rotated(kind, x, k),
    a.rotate_right(n) => rotated(kind, x, kind.width - k % kind.width),
    a.rotate_left(k) => rotated(kind, x, k),
    a.count_ones() => kind.bits(x).iter().filter(|&&bit| bit).count() as u8,
    n.bit(0).select(a, b) => if k % 2 == 1 { x } else { y },
    n.pick(&[b.clone(), a.clone(), !b]) => [y, x, kind.wrap(!y)].get(k).copied().unwrap_or(0),
    n.lookup(8, &TABLE) => TABLE.get(k).copied().unwrap_or(0),
    a.extend(70) => x,
    a.slice(k % a.width()..) => Kind { signed: false, ..kind }.wrap(x) >> (k % kind.width),
    n.join(a) => x << 6 | k as i128,
    builder.signed_constant(64, y) => y,
    builder.constant_bits(&[true, false, true]) => 5,
}

fn rotated(kind: Kind, value: i128, by: usize) -> i128 {
    let mut bits = kind.bits(value);
    bits.rotate_right(by % kind.width);
    kind.wrap(number(&bits, false))
}

fn number(bits: &[bool], signed: bool) -> i128 {
    Kind { width: bits.len(), signed }
        .wrap(bits.iter().rfold(0, |value, &bit| value << 1 | i128::from(bit)))
}

fn check(kind: Kind, x: i128, y: i128, k: usize) {
    let (x, y, amount) = (kind.wrap(x), kind.wrap(y), Kind { width: 6, signed: false });
    let builder = Builder::new();
    circuits(
        &builder,
        &kind.input(&builder, "a"),
        &kind.input(&builder, "b"),
        &amount.input(&builder, "n"),
        y,
        k,
    );
    let netlist = builder.finish().unwrap();
    let inputs = [("n", &amount.bits(k as i128)[..]), ("a", &kind.bits(x)), ("b", &kind.bits(y))];
    let outputs = Simulator::new(&netlist).step(&inputs).unwrap();
    for (port, expected) in netlist.outputs().iter().zip(plain(kind, x, y, k)) {
        assert_eq!(
            number(&outputs[port.name()], port.is_signed()),
            expected,
            "{port:?} of {x}, {y}, {k} as {kind:?}"
        );
    }
}

#[test]
fn every_operation_holds_on_all_small_words() {
    for (width, signed) in (1..=4).flat_map(|width| [(width, false), (width, true)]) {
        for pair in 0..1 << (2 * width) {
            check(Kind { width, signed }, pair, pair >> width, (pair % 7) as usize);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_operation_holds_on_wide_words(width in 5..=62usize, signed: bool, x: i64, y: i64, drop in 0..64u32, k in 0..64usize) {
        check(Kind { width, signed }, x.into(), (y >> drop).into(), k);
    }
}

#[test]
fn buses_are_cut_joined_and_read_as_bytes() {
    let builder = Builder::new();
    let x = builder.signed_input("x", 32);
    let mut pieces = x.chunks(12);
    assert!(pieces.iter().map(Bus::width).eq([12, 12, 8]));
    pieces.reverse();
    builder.output("joined", &builder.concat(&pieces));
    builder.output("swapped", &x.swap_bytes());
    builder.output("constant", &builder.constant_bytes(&[0x34, 0x12, 0x80]));
    let netlist = builder.finish().unwrap();
    assert_eq!(netlist.gates(), 0);
    assert!(netlist.outputs().iter().map(|port| port.is_signed()).eq([false, true, false]));

    let input = Kind { width: 32, signed: true }.bits(0x8123_4567);
    let outputs = Simulator::new(&netlist).step(&[("x", &input)]).unwrap();
    let found = ["joined", "swapped", "constant"].map(|name| number(&outputs[name], false));
    assert_eq!(found, [0x5672_3481, 0x6745_2381, 0x80_1234]);
}

fn half_adder() -> Netlist {
    Netlist::parse("half adder", b"2 4\n2 1 1\n1 2\n2 1 0 1 2 XOR\n2 1 0 1 3 AND\n").unwrap()
}

#[test]
fn a_netlist_is_a_part_and_dead_or_equal_gates_cost_nothing() {
    let (builder, part) = (Builder::new(), half_adder());
    let x = builder.input("x", 3);
    let _dead = &x * &x + 3;
    for name in ["first", "again"] {
        builder
            .output(name, &builder.part(&part, &[("in1", &x.bit(2)), ("in0", &!x.bit(0))])["out0"]);
    }
    let netlist = builder.finish().unwrap();
    assert_eq!(netlist.gates(), 2);
    let outputs = Simulator::new(&netlist).step(&[("x", &[false, true, true])]).unwrap();
    assert_eq!((&outputs["first"], &outputs["again"]), (&vec![false, true], &vec![false, true]));
    // A bus that outlives its builder does no harm.
    assert_eq!((&x + &x).width(), 1);
}

#[test]
fn the_first_mistake_is_reported_when_the_builder_finishes() {
    type Mistake = fn(&Builder, &Bus) -> Bus;
    let mistakes: [(Mistake, &str); 24] = [
        (|builder, x| x + builder.input("y", 9), "cannot add u8 and u9"),
        (|_, x| x.lt(x.as_signed()), "cannot compare u8 and i8"),
        (|_, x| x.gt(256), "256 does not fit u8"),
        (|_, x| x ^ -1, "-1 does not fit u8"),
        (|_, x| x.as_signed().eq(128), "128 does not fit i8"),
        (|_, x| x << -1, "-1 does not fit"),
        (|_, x| x >> x.as_signed(), "is unsigned"),
        (|_, x| x.slice(4..9), "has no bits"),
        (|_, x| x.slice(4..4), "not 0"),
        (|_, x| x.chunks(0)[0].clone(), "not 0"),
        (|_, x| x.slice(..7).swap_bytes(), "u7 is not whole bytes"),
        (|builder, _| builder.concat(&[]), "not 0"),
        (|builder, x| builder.concat(&[x.extend(1 << 20), x.clone()]), "not 1048584"),
        (|builder, _| builder.concat(&[Builder::new().input("x", 8)]), "another builder"),
        (|builder, _| builder.constant_bytes(&[]), "not 0"),
        (|_, x| x.extend(7), "cannot extend"),
        (|_, x| x.select(x, 0), "a selector has one bit"),
        (|_, x| x.pick(&[]), "nothing to pick"),
        (|_, x| x.lookup(2, &[1, 4]), "4 does not fit u2"),
        (|builder, _| builder.input("x", 1), "two inputs are named \"x\""),
        (|builder, _| builder.input("y", usize::MAX), "a bus has 1 to"),
        (|_, x| x & Builder::new().input("x", 8), "another builder"),
        (|_, x| x.extend(1 << 20) * 3, "passes the limit"),
        (
            |builder, x| builder.part(&half_adder(), &[("in0", x)])["out0"].clone(),
            "\"in0\" has 8 bits",
        ),
    ];
    for (mistake, text) in mistakes {
        let builder = Builder::new();
        let x = builder.input("x", 8);
        let result = mistake(&builder, &x);
        builder.output("result", &(result.count_ones().rotate_left(1) / 1));
        let error = builder.finish().unwrap_err();
        assert!(error.to_string().contains(text), "{error}");
    }
}

#[test]
fn the_simulator_names_a_bad_input() {
    let netlist = half_adder();
    let message = |inputs: &[(&str, &[bool])]| {
        let error = Simulator::new(&netlist).step(inputs).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        error.to_string()
    };
    assert_eq!(
        message(&[("in0", &[true])]),
        r#"the input "in1" has no value; the inputs are ["in0": u1, "in1": u1]"#
    );
    assert!(message(&[("in0", &[true]), ("in0", &[true])]).contains("twice"));
    assert!(message(&[("in2", &[true])]).contains("no input \"in2\""));
}
