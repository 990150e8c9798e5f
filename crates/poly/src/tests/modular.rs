//! Products modulo q, against `num-bigint`.

use num_bigint::BigUint;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{kernels, seeded};
use crate::*;

/// `(N, log₂ q)`: Table I of Millar, Łukowiak and Radziszowski, then the two of Doröz's dissertation.
const SIZES: [(usize, &[u64]); 6] = [
    (1024, &[19, 22, 31]),
    (2048, &[33, 42, 58]),
    (4096, &[62, 80, 113]),
    (8192, &[123, 157, 223]),
    (16384, &[243, 310, 443, 500]),
    (32768, &[481, 616, 886, 1271]),
];

fn number(words: &[u64]) -> BigUint {
    BigUint::from_bytes_le(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
}

fn random_below(q: &BigUint, rng: &mut StdRng) -> BigUint {
    number(&(0..q.bits() / 64 + 2).map(|_| rng.random()).collect::<Vec<_>>()) % q
}

fn power_of_two(bits: u64) -> BigUint {
    BigUint::from(1u8) << bits
}

fn multiply(q: &BigUint, a: &[BigUint], b: &[BigUint], kernel: Kernel) -> Vec<BigUint> {
    let ring =
        ModRing::with_kernel(Degree::new(a.len()).unwrap(), &q.to_u64_digits(), kernel).unwrap();
    let padded = |c: &BigUint| {
        c.to_u64_digits().into_iter().chain(std::iter::repeat(0)).take(ring.modulus().len())
    };
    let [a, b] =
        [a, b].map(|poly| ring.poly(&poly.iter().flat_map(padded).collect::<Vec<_>>()).unwrap());
    // The first product leaves used working memory for the second.
    ring.multiply(&b, &b).unwrap();
    ring.multiply(&a, &b).unwrap().coefficients().map(number).collect()
}

fn coefficient(q: &BigUint, a: &[BigUint], b: &[BigUint], k: usize) -> BigUint {
    let sum = |range: std::ops::Range<usize>| {
        range.map(|i| &a[i] * &b[(a.len() + k - i) % a.len()]).sum::<BigUint>() % q
    };
    (sum(0..k + 1) + q - sum(k + 1..a.len())) % q
}

fn check_all_coefficients(q: &BigUint, degree: usize, extreme: bool, seed: u64) {
    let rng = &mut StdRng::seed_from_u64(seed);
    let mut operand = || {
        (0..degree)
            .map(|_| if extreme { q - 1u8 } else { random_below(q, rng) })
            .collect::<Vec<_>>()
    };
    let (a, b) = (operand(), operand());
    let exact: Vec<_> = (0..degree).map(|k| coefficient(q, &a, &b, k)).collect();
    for kernel in kernels() {
        assert!(multiply(q, &a, &b, kernel) == exact, "{kernel:?}, N = {degree}, q = {q}");
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn word_sized_primes_match_schoolbook(degree_log in 1..=8u32, bits in 14..=72u32, extreme: bool, seed: u64) {
        // The edges of the vector kernels and of a word come up more often.
        let bits = if bits > 64 { [50, 64][bits as usize % 2] } else { bits };
        let degree = Degree::new(1 << degree_log).unwrap();
        let prime = ntt_primes(degree, bits).unwrap().next().unwrap();
        let root = BigUint::from(ModRing::prime(degree, prime).unwrap().root().unwrap());
        prop_assert_eq!(root.modpow(&degree.get().into(), &prime.into()), (prime - 1).into());
        check_all_coefficients(&prime.into(), degree.get(), extreme, seed);
    }

    #[test]
    fn any_modulus_matches_schoolbook(
        degree_log in 1..=6u32, bits in prop_oneof![2..=130u64, 130..=1400u64], form in 0..3u8, extreme: bool, seed: u64,
    ) {
        let least = power_of_two(bits - 1);
        let above = [0u8.into(), &least - 1u8, random_below(&least, &mut StdRng::seed_from_u64(seed))];
        check_all_coefficients(&(least + &above[usize::from(form)]), 1 << degree_log, extreme, seed);
    }
}

#[test]
fn moduli_at_the_edges_of_words_and_of_the_range_work() {
    for bits in [1, 2, 63, 64, 65, 127, 128, 4095] {
        for q in [power_of_two(bits), power_of_two(bits + 1) - 1u8] {
            [false, true]
                .into_iter()
                .for_each(|extreme| check_all_coefficients(&q, 16, extreme, bits));
        }
    }
}

#[test]
fn the_papers_sizes_are_right() {
    let (rng, kernel) = (&mut StdRng::seed_from_u64(1), Kernel::detect().unwrap());
    for (degree, bits) in
        SIZES.iter().flat_map(|&(degree, all)| all.iter().map(move |&bits| (degree, bits)))
    {
        // The paper's kind of modulus has a root of X^N + 1, and the value there checks every coefficient.
        let with_root = |step: usize| {
            let q = power_of_two(bits) + 1u8 - 2 * degree * step;
            let may_be_prime = (3..200u32).all(|divisor| &q % divisor != BigUint::ZERO);
            let root =
                may_be_prime.then(|| BigUint::from(11u8).modpow(&(&q / (2 * degree)), &q))?;
            (root.modpow(&degree.into(), &q) == &q - 1u8).then_some((q, root))
        };
        let (prime, root) = (1..).find_map(with_root).unwrap();
        for q in [&prime, &(&prime + 1u8)] {
            assert_eq!(q.bits(), bits);
            let [a, b] =
                [(); 2].map(|_| (0..degree).map(|_| random_below(q, rng)).collect::<Vec<_>>());
            let product = multiply(q, &a, &b, kernel);
            for k in [0, degree - 1, rng.random_range(0..degree)] {
                assert_eq!(product[k], coefficient(q, &a, &b, k), "N = {degree}, {bits} bits");
            }
            let at_root =
                |poly: &[BigUint]| poly.iter().rfold(BigUint::ZERO, |sum, c| (sum * &root + c) % q);
            assert!(product.iter().all(|c| c < q));
            assert!(
                *q != prime || at_root(&a) * at_root(&b) % q == at_root(&product),
                "N = {degree}, {bits} bits"
            );
        }
    }
}

#[test]
fn long_transforms_stay_exact_on_every_kernel() {
    let rng = &mut StdRng::seed_from_u64(2);
    for degree in [1 << 12, 1 << 13, 1 << 18] {
        let q =
            BigUint::from(ntt_primes(Degree::new(degree).unwrap(), 50).unwrap().next().unwrap());
        let [a, b] =
            [(); 2].map(|_| (0..degree).map(|_| random_below(&q, rng)).collect::<Vec<_>>());
        let products: Vec<_> =
            kernels().into_iter().map(|kernel| multiply(&q, &a, &b, kernel)).collect();
        assert!(products.iter().all(|product| *product == products[0]));
        assert!(
            [1, degree / 3, degree - 1]
                .iter()
                .all(|&k| products[0][k] == coefficient(&q, &a, &b, k))
        );
    }
}

#[test]
fn the_prime_search_matches_trial_division() {
    for (degree, bits) in [(2, 3), (2, 12), (64, 20), (1024, 8)] {
        let is_prime = |n: &u64| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
        let expected =
            (1 << (bits - 1)..1 << bits).rev().filter(|n| n % (2 * degree) == 1).filter(is_prime);
        assert!(ntt_primes(Degree::new(degree as usize).unwrap(), bits).unwrap().eq(expected));
    }
    assert!(ntt_primes(Degree::new(2).unwrap(), 65).is_err());
}

#[test]
fn bad_rings_and_operands_are_errors() {
    let degree = Degree::new(4).unwrap();
    let message = |error: blindgate_base::Error| error.to_string();
    assert!(
        message(ModRing::prime(degree, 13).unwrap_err()).contains("no root of unity of order 8")
    );
    // A strong pseudoprime to the bases 2, 3 and 5 that is 1 modulo 8.
    assert!(message(ModRing::prime(degree, 25_326_001).unwrap_err()).contains("not prime"));
    for modulus in [&[][..], &[0, 0], &[1], &[1; 65]] {
        assert!(message(ModRing::new(degree, modulus).unwrap_err()).contains("at least 2"));
    }
    let ring = ModRing::new(degree, &[17, 0]).unwrap();
    assert!(message(ring.poly(&[0; 8]).unwrap_err()).contains("found 8 words"));
    assert!(message(ring.poly(&[0, 0, 17, 0]).unwrap_err()).contains("coefficient 2"));

    let ours = ring.poly(&[1; 4]).unwrap();
    assert!(ModRing::prime(degree, 17).unwrap().multiply(&ours, &ours).is_ok());
    for other in [
        ModRing::new(degree, &[41]).unwrap(),
        ModRing::new(Degree::new(2).unwrap(), &[17]).unwrap(),
    ] {
        let theirs = other.poly(&vec![1; other.degree().get()]).unwrap();
        assert!(
            message(ring.multiply(&ours, &theirs).unwrap_err())
                .contains("belongs to the ring of degree")
        );
    }
}
