//! The noise sampler, against the normal distribution.

use blindgate_base::ErrorKind;
use blindgate_lattice::{Random, Sigma, Torus};
use rand::{SeedableRng, rngs::StdRng};
use rand_distr::{Distribution, Normal};

/// Samples of deviation `units` in words of type `T`, as integers.
fn samples<T: Torus>(units: f64, count: usize) -> Vec<i64> {
    let mut words = vec![T::default(); count];
    let sigma = Sigma::new(units / 2f64.powi(T::BITS as i32)).unwrap();
    Random::from_seed(&[7; 32]).add_noise(sigma, &mut words).unwrap();
    words.iter().map(|word| word.rounded::<u64>() as i64 >> (64 - T::BITS)).collect()
}

fn all_widths(count: usize) -> [(f64, Vec<i64>); 4] {
    let wide = |log: f64| (log.exp2(), samples::<u64>(log.exp2(), count));
    [(1.2, samples::<u16>(1.2, count)), (4.0, samples::<u32>(4.0, count)), wide(27.5), wide(56.0)]
}

#[test]
fn it_passes_kolmogorov_smirnov_against_rand_distr() {
    let count = 3_000_001;
    for (units, mut ours) in all_widths(count) {
        let normal = Normal::new(0.0, units).unwrap().sample_iter(StdRng::seed_from_u64(1));
        let mut theirs: Vec<_> = normal.take(count).map(|x| x.round() as i64).collect();
        ours.sort_unstable();
        theirs.sort_unstable();
        let below = |sorted: &[i64], x| sorted.partition_point(|&y| y <= x);
        let gap = ours.iter().map(|&x| below(&ours, x).abs_diff(below(&theirs, x))).max().unwrap();
        println!("{units:e}: {}", gap as f64 / (2.0 * count as f64).sqrt());
        assert!((gap as f64) < 2.0 * (2.0 * count as f64).sqrt(), "{units}: {gap}");
    }
}

#[test]
fn mean_variance_and_independence_hold_from_both_sides() {
    let count = 1_000_000;
    let limit = 5.0 / (count as f64).sqrt();
    for (units, samples) in all_widths(count) {
        let x: Vec<_> =
            samples.iter().map(|&x| x as f64 / (units * units + 1.0 / 12.0).sqrt()).collect();
        let mean = |values: &mut dyn Iterator<Item = f64>| values.sum::<f64>() / count as f64;
        assert!(mean(&mut x.iter().copied()).abs() < limit);
        assert!((mean(&mut x.iter().map(|x| x * x)) - 1.0).abs() < 1.5 * limit);
        // The two samples of one pair lie 64 apart.
        for lag in [1, 64] {
            assert!(mean(&mut x.iter().zip(&x[lag..]).map(|(a, b)| a * b)).abs() < limit);
            assert!(
                (mean(&mut x.iter().zip(&x[lag..]).map(|(a, b)| (a * b).powi(2))) - 1.0).abs()
                    < 3.0 * limit
            );
        }
    }
}

#[test]
fn the_tails_are_there() {
    let (count, units) = (8_000_000, 27.5f64.exp2());
    let samples = samples::<u64>(units, count);
    for (deviations, probability) in [(3.0, 2.6998e-3), (4.0, 6.334e-5), (4.5, 6.795e-6)] {
        let found = samples.iter().filter(|x| x.abs() as f64 > deviations * units).count() as f64;
        let expected = probability * count as f64;
        assert!((found - expected).abs() < 4.0 * expected.sqrt(), "{deviations}: {found}");
    }
}

#[test]
fn every_low_bit_is_uniform() {
    let count = 256 * 1000;
    for log in [13.7, 27.5, 36.9, 44.0, 56.0] {
        let samples = samples::<u64>(f64::exp2(log), count);
        for shift in (0..log as u32 - 8).step_by(4) {
            let mut bins = [0.0f64; 256];
            samples.iter().for_each(|x| bins[(x >> shift) as u8 as usize] += 1.0);
            let chi_squared: f64 = bins.iter().map(|bin| (bin - 1000.0).powi(2) / 1000.0).sum();
            assert!(
                (160.0..370.0).contains(&chi_squared),
                "2^{log}, from bit {shift}: {chi_squared}"
            );
        }
    }
}

#[test]
fn noise_that_would_round_away_is_refused() {
    let sigma = Sigma::new(f64::exp2(-36.5)).unwrap();
    let error = Random::from_seed(&[0; 32]).add_noise(sigma, &mut [0u32]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Insecure);
    assert!([0.0, -1.0, 3.2, f64::NAN].iter().all(|&bad| Sigma::new(bad).is_err()));
}
