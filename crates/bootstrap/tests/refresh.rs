//! Both accumulators, on every value that a counter can take.

use blindgate_base::ErrorKind;
use blindgate_bootstrap::{Accumulator, RotationKey, Table, fhew, noise, refresh};
use blindgate_lattice::*;
use blindgate_poly::{Backend, Degree, Ffnt, Kernel, Multiplier, Ntt, Poly, ReferenceFfnt};
use blindgate_switch::{Modulus, Rounded};

/// A ciphertext with a random mask, whose phase is exactly `value` modulo q.
fn with_phase(key: &LweKey, value: u32, q: Modulus, random: &mut Random) -> Rounded {
    let any = key.encrypt(0u32, Sigma::new(0.01).unwrap(), random).unwrap();
    let mut lwe = Rounded::nearest(&any, q).lwe().clone();
    lwe.add_public((value << (32 - q.get().ilog2())).wrapping_sub(key.phase(&lwe).unwrap()));
    Rounded::nearest(&lwe, q)
}

fn every_phase(key: &LweKey, q: Modulus, random: &mut Random) -> Vec<Rounded> {
    (0..q.get()).map(|value| with_phase(key, value, q, random)).collect()
}

#[test]
fn a_blind_rotation_gives_the_value_of_the_nearest_message() {
    let random = &mut Random::from_seed(&[1; 32]);
    let fast = Kernel::available()
        .into_iter()
        .map(|kernel| Box::new(Ffnt::with_kernel(kernel)) as Box<dyn Backend>);
    let backends: Vec<_> = fast
        .chain([Box::new(ReferenceFfnt::new()) as _, Box::new(Ntt::new().unwrap()) as _])
        .collect();
    let output = MessageModulus::new(64).unwrap();

    for (rank, degree, levels, t) in
        [(1, 16, 2, 6), (2, 256, 1, 6), (3, 512, 1, 10), (1, 512, 3, 32)]
    {
        let small = LweKey::generate(Dimension::new(9).unwrap(), random);
        let ring =
            GlweKey::generate(Rank::new(rank).unwrap(), Degree::new(degree).unwrap(), random)
                .unwrap();
        let gadget = Gadget::new(BaseLog::new(18 / levels as u32), Levels::new(levels)).unwrap();
        let key = RotationKey::generate(&small, &ring, gadget, Sigma::new(1e-12).unwrap(), random)
            .unwrap();
        let table = Table::new(MessageModulus::new(t).unwrap(), |m| output.encode(m + 1)).unwrap();

        for backend in &backends {
            let rotation = key.prepare(&**backend).unwrap();
            let q = rotation.modulus();
            let inputs = every_phase(&small, q, random);
            let outputs =
                refresh(&rotation, &inputs.iter().map(|input| (input, &table)).collect::<Vec<_>>())
                    .unwrap();
            assert_eq!(outputs.len(), 2 * degree);
            for (phase, outputs) in (0..).zip(outputs) {
                let message = (phase * t + q.get() / 2) / q.get() % t;
                let expected =
                    if message < t / 2 { message + 1 } else { 64 - (message - t / 2 + 1) };
                let found = output.decode(ring.as_lwe_key().phase(&outputs[0]).unwrap());
                assert_eq!(found, expected, "{backend:?}, N = {degree}, phase {phase}");
            }

            let foreign = with_phase(ring.as_lwe_key(), 0, q, random);
            assert_eq!(
                refresh(&rotation, &[(&foreign, &table)]).unwrap_err().kind(),
                ErrorKind::KeyMismatch
            );
            let coarse = with_phase(&small, 0, Modulus::new(8).unwrap(), random);
            assert!(refresh(&rotation, &[(&coarse, &table)]).is_err());
            let mut state = rotation.init(&[(0, &table)]).unwrap();
            assert!(rotation.increment(&mut state, 9, &[0]).is_err());
            assert!(rotation.increment(&mut state, 0, &[q.get()]).is_err());
            assert!(key.prepare(&**backend).unwrap().extract(state).is_err());
        }
    }
}

#[test]
fn a_blind_rotation_refuses_a_key_that_is_not_binary() {
    let random = &mut Random::from_seed(&[5; 32]);
    let secret = fhew::SecretKey::generate(&fhew::Params::insecure_test(), random).unwrap();
    let ring = GlweKey::generate(Rank::new(1).unwrap(), Degree::new(16).unwrap(), random).unwrap();
    let (gadget, sigma) =
        (Gadget::new(BaseLog::new(8), Levels::new(2)).unwrap(), Sigma::new(1e-9).unwrap());
    let error = RotationKey::generate(secret.z(), &ring, gadget, sigma, random).unwrap_err();
    assert!(error.to_string().contains("needs a binary key"));
}

#[test]
fn the_papers_accumulator_gives_the_top_bit() {
    let (params, random) = (fhew::Params::insecure_test(), &mut Random::from_seed(&[2; 32]));
    let secret = fhew::SecretKey::generate(&params, random).unwrap();
    let server = secret.evaluator(random).unwrap();
    for (phase, input) in (0..).zip(every_phase(secret.s(), params.q(), random)) {
        let top = refresh(server.accumulator(), &[(&input, &())]).unwrap();
        let message = MessageModulus::new(4).unwrap().decode(secret.z().phase(&top[0][0]).unwrap());
        assert_eq!(message, phase / 256);
        // Theorem 8: an error below q/4 around 0 or q/2.
        let bit = secret.decrypt(&server.refresh(&input).unwrap()).unwrap();
        assert_eq!(bit, (128..384).contains(&phase));
    }
}

#[test]
fn the_papers_gates_hold_at_the_edge_of_lemma_7() {
    let (params, random) = (fhew::Params::insecure_test(), &mut Random::from_seed(&[3; 32]));
    let secret = fhew::SecretKey::generate(&params, random).unwrap();
    let server = secret.evaluator(random).unwrap();
    let run = |sum| secret.decrypt(&server.refresh(&sum).unwrap()).unwrap();
    for row in 0..8u32 {
        for sign in [-1, 0, 1] {
            let mut inputs = |error: i32| {
                [0, 1, 2].map(|i| {
                    with_phase(
                        secret.s(),
                        (128 * (row >> i & 1)).wrapping_add_signed(sign * error),
                        params.q(),
                        random,
                    )
                })
            };
            // Each error is just under q/16 for two inputs, and under q/24 for three.
            let [a, b, _] = inputs(31);
            assert_eq!(run(fhew::hom_nand(&a, &b).unwrap()), row & 3 != 3);
            let [a, b, c] = inputs(21);
            assert_eq!(run(fhew::hom_majority(&a, &b, &c).unwrap()), row.count_ones() >= 2);
        }
    }
}

#[test]
fn the_model_predicts_an_external_product() {
    let random = &mut Random::from_seed(&[4; 32]);
    let (rank, degree) = (Rank::new(2).unwrap(), Degree::new(1024).unwrap());
    // In turn the key's noise, the gadget's rounding and the transform's error are the largest part.
    for (base_log, levels, sigma) in [(8, 3, 1e-8), (6, 2, 1e-12), (24, 2, 1e-19)] {
        let gadget = Gadget::new(BaseLog::new(base_log), Levels::new(levels)).unwrap();
        let (sigma, mut squares, mut predicted) = (Sigma::new(sigma).unwrap(), 0.0, 0.0);
        for _ in 0..64 {
            let key = GlweKey::generate(rank, degree, random).unwrap();
            let one = Rgsw::encrypt(
                &key,
                &Poly::from_fn(degree, |j| (j == 0).into()),
                gadget,
                sigma,
                random,
            )
            .unwrap();
            let multiplier = Multiplier::new(&Ffnt::new().unwrap(), &one.shape().unwrap()).unwrap();
            let zero = key.encrypt(&Poly::zero(degree), sigma, random).unwrap();
            let phase = key
                .phase(&one.prepare(&multiplier).unwrap().external_product(&zero).unwrap())
                .unwrap();
            squares +=
                phase.coefficients().iter().map(|e| e.to_fraction().powi(2)).sum::<f64>() / 1024.0;
            predicted +=
                noise::external_product(rank, degree, gadget, sigma, multiplier.error_variance())
                    .expected();
        }
        let ratio = (squares / predicted).sqrt();
        // A backend states an upper bound on its error.
        let least = if base_log == 24 { 0.75 } else { 0.9 };
        assert!((least..1.1).contains(&ratio), "base 2^{base_log}: {ratio}");
    }
}
