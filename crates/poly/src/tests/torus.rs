//! Products on the torus, on every backend.

use blindgate_base::ErrorKind;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{kernels, seeded};
use crate::*;

fn backends() -> Vec<Box<dyn Backend>> {
    let on_kernel = |kernel| {
        [
            Box::new(Ffnt::with_kernel(kernel)) as Box<dyn Backend>,
            Box::new(Ntt::with_kernel(kernel)),
        ]
    };
    kernels().into_iter().flat_map(on_kernel).chain([Box::new(ReferenceFfnt::new()) as _]).collect()
}

fn shape(degree: usize, bound: u32, terms: usize) -> Shape {
    Shape::new(Degree::new(degree).unwrap(), bound, terms).unwrap()
}

fn add_schoolbook(small: &[i32], torus: &[u64], sum: &mut [u64]) {
    let degree = sum.len();
    for (i, &factor) in small.iter().enumerate().filter(|(_, factor)| **factor != 0) {
        for (j, word) in torus.iter().enumerate() {
            let term = word.wrapping_mul(factor as u64);
            let signed = if i + j < degree { term } else { term.wrapping_neg() };
            sum[(i + j) & (degree - 1)] = sum[(i + j) & (degree - 1)].wrapping_add(signed);
        }
    }
}

fn errors<'a>(found: &'a [u64], exact: &'a [u64]) -> impl Iterator<Item = f64> + 'a {
    assert_eq!(found.len(), exact.len());
    found.iter().zip(exact).map(|(a, b)| a.wrapping_sub(*b) as i64 as f64 / 2f64.powi(64))
}

fn uniform_words(rng: &mut StdRng, len: usize) -> Vec<u64> {
    (0..len).map(|_| rng.random()).collect()
}

/// The errors of one random sum of products on each backend, in units of its stated deviation.
fn relative_errors(shape: &Shape, rng: &mut StdRng) -> Vec<Vec<f64>> {
    let (degree, bound) = (shape.degree(), shape.small_bound() as i32);
    let mut exact = vec![0; degree.get()];
    let mut operands = Vec::new();
    for _ in 0..shape.terms() {
        let small = Poly::from_fn(degree, |_| rng.random_range(-bound..=bound));
        let torus = Poly::from_fn(degree, |_| rng.random());
        add_schoolbook(small.coefficients(), torus.coefficients(), &mut exact);
        operands.push((small, torus));
    }
    let on_backend = |backend: Box<dyn Backend>| {
        let multiplier = Multiplier::new(&*backend, shape).unwrap();
        let (small, torus): (Vec<_>, Vec<_>) = operands
            .iter()
            .map(|(a, b)| {
                (multiplier.small_spectrum(a).unwrap(), multiplier.torus_spectrum(b).unwrap())
            })
            .unzip();
        let sum = multiplier.dot(&small, &torus).unwrap();
        // An exact backend states 0, and any error at all is then far too large.
        let deviation = multiplier.error_variance().sqrt().max(1e-100);
        errors(sum.coefficients(), &exact).map(|error| error / deviation).collect()
    };
    backends().into_iter().map(on_backend).collect()
}

/// Balanced digits by integer arithmetic, most significant first.
fn plain_digits(word: u64, base_log: u32, levels: usize) -> Vec<i32> {
    let dropped = 64 - base_log * levels as u32;
    let mut rest = word.wrapping_add(1 << (dropped - 1)) as i64 >> dropped;
    let mut digits = vec![0; levels];
    for digit in digits.iter_mut().rev() {
        let low = rest << (64 - base_log) >> (64 - base_log);
        (*digit, rest) = (low as i32, (rest - low) >> base_log);
    }
    digits
}

fn check_fused_step(shape: &Shape, base_log: u32, levels: usize, amount: u32, rng: &mut StdRng) {
    let (degree, width) = (shape.degree().get(), shape.terms() / levels);
    let key: Vec<_> = (0..shape.terms() * width).map(|_| uniform_words(rng, degree)).collect();
    // 52 bits, which a float holds exactly, so that both sides round to the same digits.
    let polys: Vec<_> =
        (0..width).map(|_| Poly::from_fn(shape.degree(), |_| rng.random::<u64>() << 12)).collect();

    let mut exact: Vec<_> = polys.iter().map(|poly| poly.coefficients().to_vec()).collect();
    for (row, key_row) in key.chunks(width).enumerate() {
        let poly = &polys[row / levels];
        let digits: Vec<_> = (poly.rotated(amount as usize).coefficients().iter())
            .zip(poly.coefficients())
            .map(|(a, b)| plain_digits(a.wrapping_sub(*b), base_log, levels)[row % levels])
            .collect();
        key_row.iter().zip(&mut exact).for_each(|(key, sum)| add_schoolbook(&digits, key, sum));
    }

    for kernel in kernels() {
        let plan = Ffnt::with_kernel(kernel).plan(shape).unwrap();
        let fused = plan.fused_rotation(base_log, levels).unwrap();
        let mut prepared = vec![0.0; fused.key_words()];
        fused.prepare_key(key.iter().map(Vec::as_slice), &mut prepared);
        // Packed keys are coarser than the transform, and stay far below the rounding to digits.
        let packed = prepared.len() < key.len() * degree;
        let variance = if packed {
            0.25f64.powi(base_log as i32) / 24.0 / 200.0
        } else {
            plan.error_variance()
        };
        // A batch takes another path than a single accumulator, and must give the same bits.
        let [single, batch] = [1, 7].map(|count| {
            let mut accumulators = fused.accumulators(count);
            (0..count * width).for_each(|i| accumulators.load(i, polys[i % width].coefficients()));
            fused.step(&prepared, &mut accumulators, std::iter::repeat(amount as usize));
            let mut found = vec![0; width * degree];
            for (index, found) in ((count - 1) * width..).zip(found.chunks_mut(degree)) {
                accumulators.store(index, found);
            }
            found
        });
        assert!(single == batch, "{kernel:?} {shape:?} {amount}");
        let errors: Vec<_> = errors(&single, &exact.concat()).collect();
        let squares = errors.iter().map(|e| e * e).sum::<f64>() / errors.len() as f64;
        assert!(
            errors.iter().all(|e| e * e < 64.0 * variance) && (!packed || squares < variance),
            "{kernel:?} {shape:?} {amount}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn sums_of_products_match_schoolbook(
        degree_log in 1..=11u32, bound_log in 0..=30u32, terms in 1..=4usize, seed: u64,
    ) {
        let shape = shape(1 << degree_log, 1 << bound_log, terms);
        for errors in relative_errors(&shape, &mut StdRng::seed_from_u64(seed)) {
            prop_assert!(errors.iter().all(|error| error.abs() < 8.0));
        }
    }

    #[test]
    fn secret_products_are_exact(
        degree_log in 1..=11u32, bound in 1..=127i8, terms in 1..=4usize, extreme: bool, seed: u64,
    ) {
        let (degree, rng) = (1 << degree_log, &mut StdRng::seed_from_u64(seed));
        let secret: Vec<i8> =
            (0..degree * terms).map(|_| if extreme { bound } else { rng.random_range(-bound..=bound) }).collect();
        let torus = if extreme { vec![0x7fff_ffff_7fff_ffff; degree * terms] } else { uniform_words(rng, degree * terms) };
        let start = uniform_words(rng, degree);
        let mut exact = start.clone();
        for (secret, torus) in secret.chunks(degree).zip(torus.chunks(degree)) {
            add_schoolbook(&secret.iter().map(|&c| c.into()).collect::<Vec<_>>(), torus, &mut exact);
        }
        for kernel in kernels() {
            let multiplier = SecretMultiplier::new(kernel, &shape(degree, bound as u32, terms), &secret).unwrap();
            let mut sum = start.clone();
            multiplier.add_dot(&torus.chunks(degree).collect::<Vec<_>>(), &mut sum);
            prop_assert_eq!(&sum, &exact);
        }
    }

    #[test]
    fn the_fused_step_matches_schoolbook(
        degree_log in 8..=10u32, width in 2..=4usize, base_log in 2..=16u32, levels in 1..=2usize,
        amount: u32, seed: u64,
    ) {
        let shape = shape(1 << degree_log, 1 << (base_log - 1), width * levels);
        let amount = amount % (2 << degree_log);
        check_fused_step(&shape, base_log, levels, amount, &mut StdRng::seed_from_u64(seed));
    }

    #[test]
    fn rotation_is_the_product_with_a_monomial(degree_log in 1..=5u32, power in 0..200usize, seed: u64) {
        let degree = 1 << degree_log;
        let poly = Poly::new(uniform_words(&mut StdRng::seed_from_u64(seed), degree)).unwrap();
        let (mut monomial, mut exact) = (vec![0; degree], vec![0; degree]);
        monomial[power % degree] = if power / degree % 2 == 0 { 1 } else { -1 };
        add_schoolbook(&monomial, poly.coefficients(), &mut exact);
        prop_assert_eq!(poly.rotated(power), Poly::new(exact).unwrap());
    }
}

#[test]
fn the_ntt_is_exact_with_every_coefficient_at_its_bound() {
    for (degree, small, terms) in
        [(2, i32::MIN, 1), (512, 1 << 17, 4), (512, -(1 << 22), 4), (64, i32::MIN, 300)]
    {
        let shape = shape(degree, small.unsigned_abs(), terms);
        let (small, torus) =
            (Poly::new(vec![small; degree]).unwrap(), Poly::new(vec![u64::MAX; degree]).unwrap());
        let mut exact = vec![0; degree];
        (0..terms)
            .for_each(|_| add_schoolbook(small.coefficients(), torus.coefficients(), &mut exact));
        for kernel in kernels() {
            let multiplier = Multiplier::new(&Ntt::with_kernel(kernel), &shape).unwrap();
            let small: Vec<_> =
                (0..terms).map(|_| multiplier.small_spectrum(&small).unwrap()).collect();
            let torus: Vec<_> =
                (0..terms).map(|_| multiplier.torus_spectrum(&torus).unwrap()).collect();
            assert_eq!(multiplier.dot(&small, &torus).unwrap().coefficients(), exact);
        }
    }
}

#[test]
fn the_tuned_step_is_right_at_every_kind_of_wrap() {
    let rng = &mut StdRng::seed_from_u64(2);
    for amount in
        [0, 1, 3, 8, 9, 63, 64, 65, 255, 256, 257, 505, 511, 512, 513, 767, 768, 769, 1016, 1023]
    {
        check_fused_step(&shape(512, 1 << 17, 4), 18, 1, amount, rng);
    }
}

/// The first row is a CMUX by the bit 1. The second adds as many whole turns as a step can, so that the
/// accumulator would outgrow its digits if it were never reduced.
#[test]
fn the_tuned_step_stays_right_over_many_steps() {
    let (shape, rng) = (shape(512, 1 << 17, 4), &mut StdRng::seed_from_u64(5));
    let start = Poly::from_fn(shape.degree(), |_| rng.random::<u64>() << 46);
    let mut key = vec![vec![0; 512]; 16];
    key[0][0] = 1 << 46;
    key[4] = vec![1 << 63; 512];
    for kernel in kernels() {
        let fused = Ffnt::with_kernel(kernel).plan(&shape).unwrap().fused_rotation(18, 1).unwrap();
        let mut prepared = vec![0.0; fused.key_words()];
        fused.prepare_key(key.iter().map(Vec::as_slice), &mut prepared);
        let mut accumulators = fused.accumulators(1);
        accumulators.load(0, start.coefficients());
        accumulators.load(1, &[1 << 62; 512]);
        (0..1000).for_each(|_| fused.step(&prepared, &mut accumulators, [512].into_iter()));
        let mut found = vec![0; 512];
        accumulators.store(0, &mut found);
        let exact = start.rotated(512 * 1000);
        assert!(errors(&found, exact.coefficients()).all(|e| e.abs() < 1e-3), "{kernel:?}");
    }
}

#[test]
fn the_stated_error_is_a_close_upper_bound() {
    let rng = &mut StdRng::seed_from_u64(3);
    for (degree, bound, terms) in
        [(64, 9, 1), (512, 1 << 17, 4), (1024, 1 << 10, 24), (2048, 1 << 14, 4)]
    {
        let shape = shape(degree, bound, terms);
        let runs: Vec<_> = (0..8192 / degree).map(|_| relative_errors(&shape, rng)).collect();
        for (index, backend) in backends().iter().enumerate() {
            let ratio =
                runs.iter().flat_map(|run| &run[index]).map(|e| e * e).sum::<f64>() / 8192.0;
            println!("{backend:?} {shape:?}: measured {ratio:.2} of the stated variance");
            let exact = backend.plan(&shape).unwrap().error_variance() == 0.0;
            assert!(
                if exact { ratio == 0.0 } else { (0.2..1.0).contains(&ratio) },
                "{backend:?} {shape:?}: {ratio}"
            );
        }
    }
}

#[test]
fn long_polynomials_match_schoolbook() {
    let rng = &mut StdRng::seed_from_u64(4);
    for degree_log in 12..=18 {
        let shape = shape(1 << degree_log, 100, 1);
        // Few terms keep the schoolbook side quick, and still touch every root.
        let mut small = Poly::zero(shape.degree());
        for _ in 0..20 {
            small.coefficients_mut()[rng.random_range(0..1 << degree_log)] =
                rng.random_range(-100..=100);
        }
        let torus = Poly::from_fn(shape.degree(), |_| rng.random());
        let mut exact = vec![0; 1 << degree_log];
        add_schoolbook(small.coefficients(), torus.coefficients(), &mut exact);
        for backend in backends() {
            let product =
                Multiplier::new(&*backend, &shape).unwrap().multiply(&small, &torus).unwrap();
            assert!(errors(product.coefficients(), &exact).all(|e| e.abs() < 1e-11), "{backend:?}");
        }
    }
}

#[test]
fn bad_operands_are_errors() {
    for degree in [0, 1, 3, 500, 1 << 19] {
        assert_eq!(Degree::new(degree).unwrap_err().kind(), ErrorKind::InvalidArgument);
    }
    let shape = shape(8, 5, 1);
    let [multiplier, other] =
        [(); 2].map(|_| Multiplier::new(&ReferenceFfnt::new(), &shape).unwrap());
    let (small, torus) = (Poly::zero(shape.degree()), Poly::zero(shape.degree()));
    let message = |result: blindgate_base::Result<Poly<u64>>| result.unwrap_err().to_string();

    assert!(message(multiplier.multiply(&small, &Poly::new(vec![0; 4]).unwrap())).contains("of 4"));
    assert!(
        message(multiplier.multiply(&Poly::new(vec![-6; 8]).unwrap(), &torus))
            .contains("bound of 5")
    );
    let spectra = [multiplier.small_spectrum(&small).unwrap()];
    assert!(message(multiplier.dot(&spectra, &[])).contains("equally long"));
    let foreign = [other.torus_spectrum(&torus).unwrap()];
    assert!(message(multiplier.dot(&spectra, &foreign)).contains("another multiplier"));
}
