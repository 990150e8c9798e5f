//! Threshold gates, wide XORs, functions of a sum and truth tables.

use blindgate::{Bit, ErrorKind, Gate, Params, lattice::*};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{DEFAULT, Keys, QUICK, WIDE};

fn terms<'a>(weights: &[i32], bits: &'a [Bit]) -> Vec<(i32, &'a Bit)> {
    weights.iter().copied().zip(bits).collect()
}

fn plain_sum(weights: &[i32], row: usize) -> i64 {
    weights
        .iter()
        .enumerate()
        .map(|(place, &weight)| i64::from(weight) * (row >> place & 1) as i64)
        .sum()
}

/// Insecure and quick, with the message space of the wide preset.
fn quick_wide() -> Keys {
    let builder = Params::wide128_v1()
        .to_builder()
        .small_key(Dimension::new(8).unwrap(), Sigma::new(1e-7).unwrap());
    Keys::new(&builder.allow_insecure().build().unwrap(), 4)
}

#[test]
fn thresholds_take_negative_and_scaled_weights() {
    let wide = quick_wide();
    let cases: [(&Keys, &[i32]); 7] = [
        (&QUICK, &[1, -1, 1]),
        (&QUICK, &[-2, 1]),
        (&QUICK, &[i32::MIN, 0, 1 << 30]),
        (&QUICK, &[]),
        (&DEFAULT, &[10, -10, -10]),
        (&wide, &[5, -4, 3, -2, 1]),
        (&wide, &[-15, -1]),
    ];
    for (keys, weights) in cases {
        let sums: Vec<_> = (0..1 << weights.len()).map(|row| plain_sum(weights, row)).collect();
        for (row, sum) in sums.iter().enumerate() {
            let bits = keys.encrypt::<5>(row);
            for at_least in [*sum, sum + 1, sums[sums.len() - 1], i64::MIN, i64::MAX] {
                let output = keys.server.threshold(&terms(weights, &bits), at_least).unwrap();
                assert_eq!(
                    keys.decrypt(&[output]),
                    [*sum >= at_least],
                    "{weights:?} {row} {at_least}"
                );
            }
        }
    }
}

#[test]
fn all_functions_of_three_bits_count_come_from_one_rotation() {
    for row in 0..8 {
        let bits = QUICK.encrypt::<3>(row);
        let (terms, count) = (terms(&[1, 1, 1], &bits), i64::from(row.count_ones()));
        let all =
            |sum: i64| -> [bool; 16] { std::array::from_fn(|function| function >> sum & 1 == 1) };
        let (outputs, report) = QUICK.run(Gate::functions_of_sum(&terms, all).unwrap());
        assert_eq!((&outputs[..], report.bootstraps()), (&all(count)[..], 1));
        assert_eq!(QUICK.decrypt(&QUICK.server.functions_of_sum(&terms, all).unwrap()), outputs);
        for (function, expected) in outputs.into_iter().enumerate() {
            let output = QUICK.server.function_of_sum(&terms, |sum| all(sum)[function]).unwrap();
            assert_eq!(QUICK.decrypt(&[output]), [expected]);
        }
    }
}

/// Whatever is admitted is right, also where sums wrap around t.
#[test]
fn random_functions_are_right_or_refused() {
    let (mut rng, mut admitted) = (StdRng::seed_from_u64(1), 0);
    for _ in 0..400 {
        let weights: Vec<i32> =
            (0..rng.random_range(1..=4)).map(|_| rng.random_range(-7..=7)).collect();
        let (tables, period) = (rng.random::<[u64; 2]>(), [2, 3, 6, 64][rng.random_range(0..4)]);
        let functions = |sum: i64| tables.map(|table| table >> sum.rem_euclid(period) & 1 == 1);
        let row = rng.random_range(0..16);
        let (bits, expected) = (QUICK.encrypt::<4>(row), functions(plain_sum(&weights, row)));
        let terms = terms(&weights, &bits);
        let one =
            QUICK.server.function_of_sum(&terms, |sum| functions(sum)[0]).map(|bit| vec![bit]);
        for result in [one, QUICK.server.functions_of_sum(&terms, functions).map(Vec::from)] {
            match result {
                Ok(outputs) => {
                    assert_eq!(QUICK.decrypt(&outputs), expected[..outputs.len()], "{weights:?}");
                    admitted += 1;
                }
                Err(error) => assert!(
                    [ErrorKind::MessageSpace, ErrorKind::NoiseBudget].contains(&error.kind())
                ),
            }
        }
    }
    assert!((400..780).contains(&admitted), "{admitted}");
}

#[test]
fn the_wide_preset_computes_an_s_box_and_its_inverse_in_one_rotation_each() {
    // PRESENT's S-box.
    let forward: [u64; 16] = [12, 5, 6, 11, 9, 0, 10, 13, 3, 14, 15, 8, 4, 7, 1, 2];
    let inverse = std::array::from_fn::<_, 16, _>(|y| {
        forward.iter().position(|&s| s == y as u64).unwrap() as u64
    });
    let bits_of = |value: u64| (0..4).map(|place| value >> place & 1 == 1).collect::<Vec<_>>();
    for x in 0..16 {
        let y = WIDE.server.truth_table(&WIDE.encrypt::<4>(x).each_ref(), 4, &forward).unwrap();
        assert_eq!(WIDE.decrypt(&y), bits_of(forward[x]));
        let (back, report) =
            WIDE.run(Gate::truth_table(&y.iter().collect::<Vec<_>>(), 4, &inverse).unwrap());
        assert_eq!((back, report.bootstraps()), (bits_of(x as u64), 1));

        let (same, report) = WIDE.run(Gate::truth_table(&[&y[0]; 4], 4, &forward).unwrap());
        assert_eq!(
            (same, report.bootstraps()),
            (bits_of(forward[15 * (forward[x] & 1) as usize]), 1)
        );
    }
}

#[test]
fn random_truth_tables_hold() {
    let (keys, mut rng) = (quick_wide(), StdRng::seed_from_u64(2));
    for round in 0..50 {
        let (inputs, outputs) = (round % 5, [1, 2, 5, 64][rng.random_range(0..4)]);
        let rows: Vec<u64> =
            (0..1 << inputs).map(|_| rng.random::<u64>() >> (64 - outputs)).collect();
        for (row, expected) in rows.iter().enumerate() {
            let bits = keys.encrypt::<4>(row);
            let found =
                keys.run(Gate::truth_table(&bits.each_ref()[..inputs], outputs, &rows).unwrap()).0;
            assert!(found.into_iter().eq((0..outputs).map(|place| expected >> place & 1 == 1)));
        }
    }
}

#[test]
fn a_wide_xor_takes_few_rotations() {
    let mut rng = StdRng::seed_from_u64(3);
    let values: Vec<bool> = (0..1000).map(|_| rng.random()).collect();
    let fresh: Vec<_> =
        values.iter().map(|&value| DEFAULT.secret.encrypt(value).unwrap()).collect();
    let refreshed =
        DEFAULT.server.batch(&fresh[..100].iter().map(Gate::refresh).collect::<Vec<_>>()).unwrap();
    let cases = [
        (&fresh[..0], 0),
        (&fresh[..1], 0),
        (&fresh, 1),
        (&refreshed[..27], 1),
        (&refreshed[..40], 2),
        (&refreshed, 4),
    ];
    for (bits, rotations) in cases {
        let (outputs, report) = DEFAULT.run(Gate::xor_all(bits));
        let parity = values[..bits.len()].iter().fold(false, |parity, value| parity ^ value);
        assert_eq!(
            (outputs, report.bootstraps()),
            (vec![parity], rotations),
            "{} bits",
            bits.len()
        );
    }

    let (s, other) = (DEFAULT.adder_sum(true), DEFAULT.adder_sum(false));
    let (outputs, report) = DEFAULT.run(Gate::xor_all([&s; 501].into_iter().chain([&other, &!&s])));
    assert_eq!((outputs, report.bootstraps()), (vec![true], 1));
    assert_eq!(
        WIDE.decrypt(&[WIDE.server.xor_all(&WIDE.encrypt::<9>(0b1_0110_1001)).unwrap()]),
        [true]
    );
}

#[test]
fn many_copies_of_a_bit_are_refreshed_in_a_chain() {
    for value in [false, true] {
        let s = QUICK.adder_sum(value);
        let gate = Gate::function_of_sum(&[(1, &s); 10], |sum| sum % 6 >= 3).unwrap();
        let (outputs, report) = QUICK.run(gate);
        assert!(outputs == [value] && (5..=11).contains(&report.bootstraps()), "{report:?}");

        // The rotation of a constant is a constant, whose refreshes would never differ.
        let public = QUICK.server.refresh(&QUICK.server.public_constant(value)).unwrap();
        let (outputs, report) =
            QUICK.run(Gate::function_of_sum(&[(1, &public); 10], |sum| sum % 6 >= 3).unwrap());
        assert_eq!((outputs, report.bootstraps()), (vec![value], 1));
    }
}

#[test]
fn a_refusal_gives_the_reason_and_a_preset_that_would_do() {
    let bits = DEFAULT.encrypt::<40>(0);
    let server = &DEFAULT.server;
    let cases = [
        (
            server.threshold(&terms(&[1; 5], &bits), 2),
            ErrorKind::MessageSpace,
            "spans 6 values, and 4 fit; the preset wide128-v1",
        ),
        (
            server.threshold(&terms(&[1; 40], &bits), 2),
            ErrorKind::MessageSpace,
            "no preset would do",
        ),
        (
            server.function_of_sum(&terms(&[1; 16], &bits), |sum| sum % 6 < 3),
            ErrorKind::NoiseBudget,
            "the preset wide128-v1",
        ),
        (
            server.threshold(&[(1, &bits[0]); 129], 2),
            ErrorKind::InvalidArgument,
            "at most 128 inputs",
        ),
        (
            server.threshold(&terms(&(0..31).map(|i| 1 << i).collect::<Vec<_>>(), &bits), 2),
            ErrorKind::InvalidArgument,
            "4096 sums",
        ),
    ];
    for (result, kind, text) in cases {
        let error = result.unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(text), "{error:?}");
    }
    let inputs = &bits.each_ref()[..3];
    let message =
        |outputs, rows: &[u64]| server.truth_table(inputs, outputs, rows).unwrap_err().to_string();
    assert!(message(1, &[0, 0, 0, 0, 0, 0, 0, 1]).contains("wide128-v1 would do"));
    assert!(message(1, &[0; 7]).contains("8 rows, not 7"));
    assert!(message(1, &[2; 8]).contains("a row has 2 bits"));
    assert!(message(0, &[0; 8]).contains("1 to 64 outputs"));
}
