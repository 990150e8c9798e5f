//! Presets and validation.

use blindgate_base::ErrorKind;
use blindgate_bootstrap::{Params, ParamsBuilder, noise};
use blindgate_lattice::*;
use blindgate_poly::Degree;

fn gadget(base_log: u32, levels: usize) -> Gadget {
    Gadget::new(BaseLog::new(base_log), Levels::new(levels)).unwrap()
}

fn sigma(log: f64) -> Sigma {
    Sigma::new(log.exp2()).unwrap()
}

#[test]
fn every_preset_passes_validation_from_its_numbers() {
    for preset in Params::presets() {
        let insecure = preset.name().contains("insecure");
        assert_eq!(preset.security_bits() < 128.0, insecure);
        assert_eq!(preset.to_builder().build().is_err(), insecure);
        // A set that is all but equal gets no credit for being released.
        assert_eq!(preset.to_builder().fresh_noise(sigma(-29.99)).build().is_err(), insecure);

        let rebuilt = preset.to_builder().allow_insecure().build().unwrap();
        assert_eq!((rebuilt.name(), rebuilt.failure_log2()), (preset.name(), -128.0));
        assert_eq!(Params::preset(preset.name()).unwrap(), preset);
        assert!(preset.noise().sum_failure_log2(preset.noise().budget()) <= -130.0);
    }
    assert!(Params::preset("gate128").unwrap_err().to_string().contains("gate128-v1, wide128-v1"));
}

#[test]
fn the_default_noise_matches_a_calculation_by_hand() {
    let model = *Params::default().noise();
    let rotation =
        704.0 * 2048.0 / 12.0 * f64::exp2(36.0 - 73.0) + 352.0 * 769.0 / 12.0 * f64::exp2(-36.0);
    let key_switch = 1536.0 * (13.0 / 3.0 + 1.0 / 9.0) * (3.276 + 1.0 / 12.0) * f64::exp2(-32.0)
        + 64.0 * f64::exp2(-26.0);
    let modulus_switch = 177.0 / 12.0 * f64::exp2(-20.0);
    let stages = [model.rotation(), model.key_switch(), model.modulus_switch()];
    for (stage, by_hand) in stages.iter().zip([rotation, key_switch, modulus_switch]) {
        assert!((stage.expected() / by_hand - 1.0).abs() < 0.002, "{stage:?}, not {by_hand}");
        assert!(stage.bound() >= stage.expected());
    }
    // At the budget, the narrowest margin of 84.83 rotations is still 13.1 deviations.
    let entering = model.budget() + model.key_switch().bound() + model.modulus_switch().bound();
    assert!((13.11..13.3).contains(&(84.83 / 1024.0 / entering.sqrt())));
}

#[test]
fn the_tail_matches_tables_of_the_normal_distribution() {
    let known =
        [(1.0, 0.317_310_5), (3.0, 2.699_796e-3), (10.0, 1.523_971e-23), (37.0, 1.145_114e-299)];
    for (deviations, probability) in known {
        let found = noise::failure_log2(2.0 * deviations, 4.0);
        assert!((found - f64::log2(probability)).abs() < 0.002, "{deviations}: {found}");
    }
}

#[test]
fn each_weakness_needs_its_own_opt_out() {
    let start = || Params::default().to_builder();
    let refusal = |builder: ParamsBuilder| builder.build().unwrap_err();
    let (rank, degree) = (Rank::new(3).unwrap(), Degree::new(512).unwrap());
    let weak = [
        (start().small_key(Dimension::new(700).unwrap(), sigma(-15.7)), "key-switching key"),
        (start().small_key(Dimension::new(800).unwrap(), sigma(-15.9)), "key-switching key"),
        (start().large_key(rank, degree, sigma(-37.0)), "rotation key"),
        (start().fresh_noise(sigma(-31.9)), "fresh bit"),
    ];
    for (builder, part) in weak {
        let error = refusal(builder.clone().allow_frequent_failures());
        assert!(error.kind() == ErrorKind::Insecure && error.to_string().contains(part), "{error}");
        assert!(builder.allow_insecure().build().unwrap().security_bits() < 128.0);
    }
    let noisy = [
        start().message_modulus(MessageModulus::new(8).unwrap()),
        start().fresh_noise(sigma(-7.0)),
    ];
    for builder in noisy {
        assert_eq!(refusal(builder.clone().allow_insecure()).kind(), ErrorKind::NoiseBudget);
        let params = builder.allow_frequent_failures().build().unwrap();
        assert!(params.failure_log2() > -128.0 && params.name() == "custom");
    }
    let impossible = [
        start().message_modulus(MessageModulus::new(7).unwrap()),
        start().message_modulus(MessageModulus::new(4).unwrap()),
        start().key_switch::<u16>(gadget(6, 3)),
        start().key_switch::<u32>(gadget(2, 15)),
        start().key_switch::<u64>(gadget(2, 7)),
        start().fresh_noise(sigma(-36.5)),
        start().large_key(Rank::new(4).unwrap(), Degree::new(1 << 18).unwrap(), sigma(-50.0)),
    ];
    for builder in impossible {
        assert!(builder.allow_insecure().allow_frequent_failures().build().is_err());
    }
}
