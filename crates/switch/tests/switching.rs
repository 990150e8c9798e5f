//! Both switches, against the formulas written out plainly.

use blindgate_base::ErrorKind;
use blindgate_lattice::*;
use blindgate_switch::{KeySwitchKey, Modulus, Rounded};
use proptest::{prelude::*, test_runner::RngSeed};

fn key(dimension: usize, random: &mut Random) -> LweKey {
    LweKey::generate(Dimension::new(dimension).unwrap(), random)
}

fn check_key_switch<T: Torus>(
    from: usize,
    to: usize,
    gadget: Gadget,
    count: usize,
    seed: [u8; 32],
) {
    let (random, sigma) = (&mut Random::from_seed(&seed), Sigma::new(2e-5).unwrap());
    let (from, to, t) = (key(from, random), key(to, random), MessageModulus::new(4).unwrap());
    let switch_key = KeySwitchKey::<T>::generate(&from, &to, gadget, sigma, random).unwrap();
    let inputs: Vec<Lwe<u32>> =
        (0..count).map(|m| from.encrypt(t.encode(m as u32), sigma, random).unwrap()).collect();
    let switcher = switch_key.prepare().unwrap();
    let outputs = switcher.switch_batch(&inputs.iter().collect::<Vec<_>>()).unwrap();

    assert_eq!(outputs.len(), count);
    for (m, (input, output)) in inputs.iter().zip(&outputs).enumerate() {
        let mut plain = Lwe::public(to.key_id(), to.dimension(), input.body().rounded::<T>());
        for (i, &a) in input.mask().iter().enumerate() {
            for (level, digit) in gadget.decompose(a).into_iter().enumerate() {
                plain
                    .add_multiple(-digit, &switch_key.row(level * input.mask().len() + i).unwrap())
                    .unwrap();
            }
        }
        assert_eq!((output.mask(), output.body()), (plain.mask(), plain.body()));
        assert_eq!(t.decode(to.phase(output).unwrap()), m as u32 % 4);
        assert_eq!(switcher.switch(output).unwrap_err().kind(), ErrorKind::KeyMismatch);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_key_switch_subtracts_digits_times_rows(
        from in 1..150usize, to in 1..100usize, base_log in 1..=4u32, count in 0..5usize, seed: [u8; 32],
    ) {
        let gadget = Gadget::new(BaseLog::new(base_log), Levels::new(16 / base_log as usize)).unwrap();
        check_key_switch::<u16>(from, to, gadget, count, seed);
        check_key_switch::<u32>(from, to, gadget, count, seed);
        check_key_switch::<u64>(from, to, gadget, count, seed);
    }
}

#[test]
fn each_modulus_switch_is_unbiased_and_has_its_stated_variance() {
    let (random, q, count) =
        (&mut Random::from_seed(&[3; 32]), Modulus::new(1024).unwrap(), 20_000);
    let key = key(200, random);
    let weight = key.coefficients().iter().filter(|&&bit| bit == 1).count() as f64;
    let stated = [(weight + 1.0) / 12.0, (200.0 / 4.0 + 1.0) / 12.0, (weight + 1.0) / 6.0];

    let (mut sums, mut squares) = ([0.0; 3], [0.0; 3]);
    for _ in 0..count {
        let lwe = key.encrypt(12_345u16, Sigma::new(2e-5).unwrap(), random).unwrap();
        let all = [
            Rounded::nearest(&lwe, q),
            Rounded::centered(&lwe, q),
            Rounded::randomized(&lwe, q, random),
        ];
        for (i, rounded) in all.iter().enumerate() {
            let dot: u32 = rounded.mask().zip(key.coefficients()).map(|(a, &s)| a * s as u32).sum();
            let phase = rounded.body().wrapping_sub(dot) % 1024;
            assert_eq!(key.phase(rounded.lwe()).unwrap(), phase << 22);
            let error = f64::from(phase) - 12_345.0 / 64.0;
            sums[i] += error / f64::from(count);
            squares[i] += error * error / f64::from(count);
        }
    }
    for i in 0..3 {
        assert!(sums[i].abs() < 4.0 * (stated[i] / f64::from(count)).sqrt(), "{sums:?}");
        assert!((squares[i] / stated[i] - 1.0).abs() < 0.04, "{squares:?}, not {stated:?}");
    }
}
