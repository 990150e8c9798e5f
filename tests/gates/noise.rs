//! The noise model against measurement. Every run here is seeded.

#[path = "../../examples/noise/measure.rs"]
mod measure;

use blindgate::{
    Gate, Params,
    bootstrap::{fhew, noise},
    lattice::{BaseLog, Dimension, Gadget, Levels, Random, Sigma},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use self::measure::Stages;
use crate::{DEFAULT, Keys};

const KEYS: usize = 4;

fn assert_agreement(stages: &Stages) {
    assert!(stages.0.len() >= 4);
    for stage in &stages.0 {
        let (predicted, sigma, mean) =
            (stage.predicted.expected().sqrt(), stage.sigma(), stage.mean());
        println!(
            "{}: predicted {predicted:.3e}, measured {sigma:.3e}, mean {mean:.1e}",
            stage.name
        );
        assert!(
            (sigma / predicted - 1.0).abs() < 0.1,
            "{}: {sigma:e}, not {predicted:e}",
            stage.name
        );
        assert!(mean.abs() < sigma / 5.0, "{}: mean {mean:e}", stage.name);
    }
}

/// Also holds the worst gate to its bound, over `switches` samples.
fn check_preset(params: &Params, rotations: usize, switches: usize) {
    let (mut stages, random) = (Stages::default(), &mut Random::from_seed(&[1; 32]));
    for _ in 0..KEYS {
        stages.measure(params, rotations / KEYS, switches / KEYS, random).unwrap();
    }
    assert_agreement(&stages);

    let (model, worst) = (params.noise(), stages.0.last().unwrap());
    let (bound, switching) =
        (worst.predicted.bound(), (model.key_switch() + model.modulus_switch()).bound());
    assert!(
        (0.0..=model.rotation().bound()).contains(&(model.budget() + switching - bound)),
        "it fills the budget"
    );
    // The sums reuse a pool of rotations, whose own variance is a sample too.
    let share = 1.0 - switching / bound;
    let sampling_error = (2.0 / switches as f64 + 2.0 * share * share / rotations as f64).sqrt();
    let measured = worst.sigma().powi(2) + worst.mean().powi(2);
    assert!(measured < bound * (1.0 + 2.0 * sampling_error), "{measured:e} passes {bound:e}");
}

fn check_fhew(params: &fhew::Params, samples: usize) {
    let (mut stages, random) = (Stages::default(), &mut Random::from_seed(&[2; 32]));
    for _ in 0..KEYS {
        stages.measure_fhew(params, samples / KEYS, random).unwrap();
    }
    assert_agreement(&stages);
}

#[test]
fn the_test_preset_matches_the_model() {
    check_preset(&Params::insecure_test_v1(), 10_000, 100_000);
}

#[test]
fn the_default_preset_matches_the_model() {
    check_preset(&Params::default(), 1200, 100_000);
}

#[test]
#[ignore = "takes minutes"]
fn the_wide_preset_matches_the_model() {
    check_preset(&Params::wide128_v1(), 800, 100_000);
}

#[test]
fn the_papers_scheme_matches_the_model() {
    check_fhew(&fhew::Params::insecure_test(), 2000);
}

#[test]
#[ignore = "takes 2.5 GB"]
fn fhew_2015_matches_the_model() {
    check_fhew(&fhew::Params::fhew_2015(), 800);
}

/// The outputs of one rotation share their noise, and their tags must account for it.
#[test]
fn sums_of_correlated_outputs_stay_under_their_bound() {
    let random = &mut Random::from_seed(&[3; 32]);
    let mut one = || DEFAULT.secret.encrypt_with(&[true], random).unwrap().remove(0);
    let gates: Vec<_> = (0..600).map(|_| Gate::full_adder(&one(), &one(), &one())).collect();
    let outputs: Vec<_> =
        DEFAULT.server.batch(&gates).unwrap().into_iter().map(|bit| (bit, true)).collect();
    let deviations = [0, 1].map(|output| outputs[output].0.variance_bound().sqrt());
    for weights in [[2, 0], [1, 1], [1, -1], [1, 2], [1, -2]] {
        let sums: Vec<Vec<_>> =
            outputs.chunks(2).map(|pair| weights.into_iter().zip(pair).collect()).collect();
        let errors = measure::switch(&DEFAULT.secret, &DEFAULT.server, &sums).unwrap();
        let measured = errors.iter().map(|[sum, ..]| sum * sum).sum::<f64>() / 600.0;
        let bound: f64 = weights
            .iter()
            .zip(deviations)
            .map(|(w, deviation)| f64::from(w.abs()) * deviation)
            .sum();
        assert!(
            measured < 1.1 * bound * bound,
            "{weights:?}: {measured:e} passes {:e}",
            bound * bound
        );
    }
}

#[test]
fn weakened_gates_fail_as_often_as_predicted() {
    // The rotation and the key switch each bring about half of the noise.
    let params = (Params::insecure_test_v1().to_builder())
        .small_key(Dimension::new(48).unwrap(), Sigma::new(3.4e-4).unwrap())
        .rotation_gadget(Gadget::new(BaseLog::new(19), Levels::new(1)).unwrap())
        .allow_insecure()
        .allow_frequent_failures()
        .build()
        .unwrap();
    let model = params.noise();
    // The first step has no mask and adds little noise. The model counts it, which shows at 48 steps.
    let rotation = model.rotation() * (47.0 / 48.0);
    let entering = rotation * 3.0 + model.key_switch() + model.modulus_switch();
    let probability = noise::failure_log2(1.0 / 12.0, entering.expected()).exp2();
    assert!((200.0..400.0).contains(&(1.0 / probability)), "one in {}", 1.0 / probability);

    let (mut rng, random) = (StdRng::seed_from_u64(4), &mut Random::from_seed(&[4; 32]));
    let (keys, per_key, mut failures) = (200, 1200, 0);
    for seed in 0..keys {
        let keys = Keys::new(&params, seed);
        let fresh = (0..400)
            .map(|_| Gate::refresh(&keys.secret.encrypt_with(&[rng.random()], random).unwrap()[0]));
        let pool = keys.server.batch(&fresh.collect::<Vec<_>>()).unwrap();
        let pool: Vec<_> = pool.iter().zip(keys.decrypt(&pool)).collect();

        let inputs: Vec<[_; 3]> =
            (0..per_key).map(|_| pool.sample_array(&mut rng).unwrap()).collect();
        let gates: Vec<_> =
            inputs.iter().map(|[a, b, c]| Gate::full_adder(a.0, b.0, c.0)).collect();
        let (outputs, report) = keys.server.batch_with_report(&gates).unwrap();
        assert_eq!(report.bootstraps(), per_key);
        // An error in either direction flips the sum bit.
        let wrong = |(outputs, [a, b, c]): &(&[_], &[(_, bool); 3])| {
            keys.secret.decrypt(&outputs[0]).ok() != Some(a.1 ^ b.1 ^ c.1)
        };
        failures += outputs.chunks(2).zip(&inputs).filter(wrong).count();
    }
    let expected = probability * (usize::from(keys) * per_key) as f64;
    println!("{failures} failures, {expected:.0} predicted");
    assert!(
        (failures as f64 - expected).abs() < 3.0 * expected.sqrt(),
        "{failures}, not {expected:.0}"
    );
}
