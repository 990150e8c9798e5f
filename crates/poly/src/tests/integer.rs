//! Integer products, and the bounds on their error.

use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{kernels, seeded};
use crate::*;

fn coefficient<T: Copy + Into<i128>>(a: &Poly<T>, b: &Poly<T>, k: usize) -> i128 {
    let (a, b) = (a.coefficients(), b.coefficients());
    let term = |i: usize| a[i].into() * b[(a.len() + k - i) % a.len()].into();
    (0..a.len()).map(|i| if i <= k { term(i) } else { -term(i) }).sum()
}

/// Random below the bound; all at it; or at it with random signs.
fn operand(degree: Degree, bound: i64, style: usize, rng: &mut StdRng) -> Poly<i64> {
    Poly::from_fn(degree, |_| {
        [rng.random_range(-bound..=bound), bound, if rng.random() { bound } else { -bound }][style]
    })
}

fn narrow(poly: &Poly<i64>) -> Poly<i32> {
    Poly::from_fn(poly.degree(), |j| poly.coefficients()[j] as i32)
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_exact_product_matches_schoolbook(
        degree_log in 1..=9u32, bits_a in 0..=63u32, bits_b in 0..=54u32, style in 0..3usize, seed: u64,
    ) {
        let (degree, rng) = (Degree::new(1 << degree_log).unwrap(), &mut StdRng::seed_from_u64(seed));
        let [a, b] = [bits_a, bits_b].map(|bits| operand(degree, i64::MAX >> (63 - bits), style, rng));
        let exact = Poly::from_fn(degree, |k| coefficient(&a, &b, k));
        for kernel in kernels() {
            prop_assert_eq!(&IntegerMultiplier::with_kernel(degree, kernel).multiply(&a, &b).unwrap(), &exact);
        }
    }
}

/// §5.3 of the paper, whose single transform goes wrong on most of these.
#[test]
fn the_exact_product_holds_on_long_polynomials_at_their_bound() {
    let rng = &mut StdRng::seed_from_u64(1);
    for degree_log in 14..=18 {
        let degree = Degree::new(1 << degree_log).unwrap();
        let mut multiplier = IntegerMultiplier::new(degree).unwrap();
        for bound in [17, 20, 54].map(|bits| (1 << bits) - 1) {
            let full = operand(degree, bound, 1, rng);
            let closed_form =
                |k: usize| (2 * k as i128 + 2 - (1 << degree_log)) * i128::from(bound).pow(2);
            assert!(
                multiplier.multiply(&full, &full).unwrap() == Poly::from_fn(degree, closed_form)
            );

            let [a, b] = [0, 2].map(|style| operand(degree, bound, style, rng));
            let product = multiplier.multiply(&a, &b).unwrap();
            for k in (0..8).map(|_| rng.random_range(0..degree.get())) {
                assert_eq!(product.coefficients()[k], coefficient(&a, &b, k));
            }
        }
    }
}

#[test]
fn the_rounded_product_is_exact_wherever_the_rules_say_so() {
    let rng = &mut StdRng::seed_from_u64(2);
    for degree in (1..=18).map(|log| Degree::new(1 << log).unwrap()) {
        let trusted =
            |bound: &i64| Exactness::of(degree, *bound as u64, *bound as u64) != Exactness::Unknown;
        let bound = (0..62)
            .rev()
            .map(|half_bits| 2f64.powf(f64::from(half_bits) / 2.0) as i64)
            .find(trusted)
            .unwrap();
        let operands = [0, 1, 2].map(|style| [(); 2].map(|_| operand(degree, bound, style, rng)));
        for kernel in kernels().into_iter().take(if degree.get() > 4096 { 2 } else { 9 }) {
            let mut multiplier = IntegerMultiplier::with_kernel(degree, kernel);
            for [a, b] in &operands {
                let mut product = Poly::zero(degree);
                multiplier.multiply_rounded(&narrow(a), &narrow(b), &mut product).unwrap();
                for k in (0..16).map(|_| rng.random_range(0..degree.get())) {
                    assert_eq!(i128::from(product.coefficients()[k]), coefficient(a, b, k));
                }
            }
        }
    }
}

#[test]
fn the_rules_are_the_papers_and_widened_only_at_degree_4() {
    for log in 1..=18 {
        let (degree, nu) = (Degree::new(1 << log).unwrap(), f64::from(log));
        let excess =
            Exactness::worst_case_bits(degree, 1 << 17, 1 << 17) - (2.5431 * nu + 34.0 + 1.9987);
        assert!(if log == 2 { excess > 0.1 } else { excess.abs() < 0.001 }, "{log}: {excess}");
        // Note 6 of the paper has 55.08 to 63.08, for N = 2^10 to 2^14.
        assert!(
            (Exactness::three_sigma_bits(degree, 1 << 17, 1 << 17) - (2.0 * nu + 35.085)).abs()
                < 0.001
        );
    }
}

#[test]
fn the_edges_of_the_range_work_or_are_errors() {
    let degree = Degree::new(2).unwrap();
    let mut multiplier = IntegerMultiplier::new(degree).unwrap();
    let [least, large, small] = [i64::MIN, i64::MAX, 0].map(|c| Poly::new(vec![c; 2]).unwrap());
    assert_eq!(
        multiplier.multiply(&least, &large).unwrap().coefficients(),
        [0, coefficient(&least, &large, 1)]
    );
    assert_eq!(multiplier.multiply(&least, &small).unwrap().coefficients(), [0, 0]);
    assert!(multiplier.multiply(&least, &least).unwrap_err().to_string().contains("might not fit"));
    assert!(multiplier.multiply(&least, &Poly::new(vec![0; 4]).unwrap()).is_err());

    let (wide, mut product) = (Poly::new(vec![i32::MIN, 0]).unwrap(), Poly::zero(degree));
    multiplier.multiply_rounded(&wide, &wide, &mut product).unwrap();
    assert_eq!(product.coefficients(), [1 << 62, 0]);
}
