//! The security, and the noise model of docs/applications.md beside measurement.

use blindgate_base::ErrorKind;
use blindgate_bootstrap::{Params, noise::failure_log2};
use blindgate_lattice::{GlweKey, Sigma, Torus};

use super::{random_bytes, seeded};
use crate::{
    Client, Server,
    client::encrypt_bit,
    layout::{Layout, MOST_ANSWER_PAGES, MOST_RECORDS},
    messages::{self, Answer},
    scheme::{BODY_BYTES, MASK_BYTES, PAGE, QUERY_BYTES, SCHEME},
    tree::Leaf,
};

const N: f64 = PAGE as f64;
/// Half the distance between two bytes on the torus.
const MARGIN: f64 = 1.0 / 512.0;
/// A page that differs from zeros by the largest digit in every place.
const WORST_PAGE: [u8; PAGE] = [0x80; PAGE];

fn rounding(bits: usize) -> f64 {
    (-2.0 * bits as f64).exp2() / 12.0
}

/// What the product of one row of a query with digits of this mean square adds.
fn from_row(digit_square: f64) -> f64 {
    N * digit_square * (SCHEME.sigma.get().powi(2) + rounding(8 * QUERY_BYTES))
}

fn largest_digit_square() -> f64 {
    (2.0 * f64::from(SCHEME.gadget.base_log() - 1)).exp2()
}

/// What rounding a ciphertext to digits adds, and what rounding an answer does, under a key of this weight.
fn from_rounding(weight: f64) -> [f64; 2] {
    let digits = rounding(SCHEME.gadget.precision() as usize) * (1.0 + weight);
    [digits, rounding(8 * MASK_BYTES) * weight + rounding(8 * BODY_BYTES)]
}

/// The mean over keys for `row`. Only a bit of 1 passes on the rounding to digits, and pages need none.
fn expected(levels: usize, row: usize, page_digit_square: f64) -> f64 {
    let [digits, answer] = from_rounding(N / 2.0);
    let above = (levels - 1) as f64 * 2.0 * from_row(largest_digit_square() / 3.0);
    from_row(page_digit_square) + above + f64::from((row >> 1).count_ones()) * digits + answer
}

/// A bound for every key, index and content. The transform's error grows with the digits, and is taken to lie
/// wholly at the frequency where the key is largest.
fn bound(levels: usize) -> f64 {
    let [digits, answer] = from_rounding(N);
    let transform = 3.0 * Server::new(&[""]).unwrap().multiplier.error_variance() * (1.0 + N * N);
    levels as f64 * (2.0 * from_row(largest_digit_square()) + digits + transform) + answer
}

fn one_to_a_row(records: usize) -> Layout {
    Layout { records, per_row: 1, pages: 1, digest: [0; 16] }
}

/// The errors in the answers for `row`, each under a new key.
///
/// A missing page counts as zeros. So one random page beside each step of the row's path gives every CMUX on
/// that path the operands that it has in a full database.
fn errors(records: usize, row: usize, worst: bool, keys: usize) -> Vec<Vec<f64>> {
    let (layout, random) = (one_to_a_row(records), &mut seeded(row));
    let page = if worst { WORST_PAGE.to_vec() } else { random_bytes(PAGE, random) };
    let beside = (1..layout.levels()).map(|level| (row ^ 1 << level, random_bytes(PAGE, random)));
    let mut leaves: Vec<_> = beside
        .chain([(row, page.clone())])
        .map(|(row, bytes)| Leaf { row, bytes: bytes.into() })
        .collect();
    leaves.sort_by_key(|leaf| leaf.row);
    let server = Server::from_columns(layout, vec![leaves]).unwrap();
    let client = Client::new(server.catalog()).unwrap();
    let sample = |_| {
        let query = client.query_with(&[row], random).unwrap();
        let answer: Answer =
            messages::read("answer", &server.answer(query.as_bytes()).unwrap()).unwrap();
        let phase = query.key.phase(&answer.page(0, 0).unwrap()).unwrap();
        let error =
            |(word, &byte): (&u64, &u8)| word.wrapping_sub(u64::from(byte) << 56).to_fraction();
        phase.coefficients().iter().zip(&page).map(error).collect()
    };
    (0..keys).map(sample).collect()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[test]
fn the_noise_of_answers_is_as_the_model_says() {
    // Much of the noise lies at a few low frequencies, so it takes many keys, and not just many coefficients.
    let cases = [
        (2, 1, false, 50),
        (2, 1, true, 800),
        (2048, 0, false, 40),
        (2048, 2047, true, 200),
        (MOST_RECORDS, MOST_RECORDS - 2, true, 160),
    ];
    for (records, row, worst, keys) in cases {
        let (levels, errors) = (one_to_a_row(records).levels(), errors(records, row, worst, keys));
        let expected =
            expected(levels, row, largest_digit_square() / if worst { 1.0 } else { 3.0 });
        let measured = mean(errors.iter().flatten().map(|error| error * error));
        let [bound, predicted, found] = [bound(levels), expected, measured].map(f64::sqrt);
        println!(
            "{levels} levels, row {row}, worst {worst}: σ {bound:.2e}, {predicted:.2e}, {found:.2e}"
        );
        assert!((measured / expected - 1.0).abs() < 0.1 && found < bound);
        assert!(errors.iter().flatten().all(|error| error.abs() < 6.0 * predicted));

        // A bias in the masks would show as a slope across a page, so each quarter has its own mean. The
        // errors of one answer are correlated, and count as one sample.
        for quarter in (0..PAGE).step_by(PAGE / 4) {
            let bias =
                mean(errors.iter().flat_map(|errors| &errors[quarter..][..PAGE / 4]).copied());
            assert!(bias.abs() < 3.0 * predicted / (keys as f64).sqrt(), "{bias:e}");
        }
    }
}

#[test]
fn the_largest_answer_from_the_largest_database_fails_less_than_once_in_2_to_the_128() {
    let coefficients = (MOST_ANSWER_PAGES * PAGE) as f64;
    let failure =
        failure_log2(MARGIN, bound(one_to_a_row(MOST_RECORDS).levels())) + coefficients.log2();
    println!("2^{failure:.1}");
    assert!(failure <= -128.0);
}

/// Rounding drowns the noise of a query that travels, and would hide from the other tests that it is missing.
#[test]
fn an_index_bit_has_all_its_noise_before_it_is_rounded() {
    let random = &mut seeded(3);
    let key = GlweKey::generate(SCHEME.rank, SCHEME.degree, random).unwrap();
    let rows =
        (0..4).flat_map(|_| encrypt_bit(&key, 0, random).unwrap().rows().collect::<Vec<_>>());
    let noise: Vec<_> =
        rows.flat_map(|row| key.phase(&row).unwrap().coefficients().to_vec()).collect();
    let in_sigmas = || noise.iter().map(|word| word.to_fraction() / SCHEME.sigma.get());
    assert!(
        (mean(in_sigmas().map(|x| x * x)) - 1.0).abs() < 0.05 && mean(in_sigmas()).abs() < 0.03
    );
}

/// A set of gate parameters is only as secure as its large key, so one with ours is put to the presets' check.
#[test]
fn the_key_passes_the_check_of_the_presets() {
    let with = |sigma: Sigma| {
        let builder =
            Params::wide128_v1().to_builder().large_key(SCHEME.rank, SCHEME.degree, sigma);
        builder.allow_frequent_failures().build().map(|params| params.security_bits())
    };
    assert!(with(SCHEME.sigma).unwrap() >= 128.0);
    let too_little = Sigma::new(SCHEME.sigma.get() / 128.0).unwrap();
    assert_eq!(with(too_little).unwrap_err().kind(), ErrorKind::Insecure);
}
