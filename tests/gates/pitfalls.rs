//! Faults that users of other gate libraries ran into.

use std::{collections::HashSet, thread};

use blindgate::{
    Bit, Error, ErrorKind, EvaluationKey, Evaluator, Gate, Params, PrepareOptions, Result,
    SecretKey,
    lattice::Random,
    poly::{Backend, Kernel, Ntt, Plan, Shape},
};
use rayon::prelude::*;

use crate::{DEFAULT, Keys, QUICK, child, words};

const _: fn() = || {
    fn shareable<T: Clone + Send + Sync + 'static>() {}
    shareable::<(
        Bit,
        Gate,
        Evaluator,
        EvaluationKey,
        SecretKey,
        blindgate::PublicKey,
        blindgate::Bundle,
        std::sync::Arc<blindgate::Program>,
        Params,
        Error,
    )>();
};

/// A result that depends on every word of the evaluation key's masks, and on its noise.
fn fingerprint() -> Result<String> {
    let secret = SecretKey::from_seed(&Params::insecure_test_v1(), &[9; 32])?;
    // The exact backend, on the kernel that the environment names.
    let server =
        secret.evaluation_key()?.prepare_with(PrepareOptions::default().backend(Ntt::new()?))?;
    let bit = secret.encrypt_with(&[true], &mut Random::from_seed(&[1; 32]))?.remove(0);
    let outputs =
        server.batch(&[Gate::refresh(&bit), Gate::nand(&bit, &bit), Gate::xor(&bit, &bit)])?;
    Ok(format!(
        "{} {:?}",
        secret.key_id(),
        outputs.iter().map(|bit| words(bit).1).collect::<Vec<_>>()
    ))
}

#[test]
#[ignore = "other tests run it as a child process"]
fn print_fingerprint() {
    println!("{:?}", fingerprint());
}

#[test]
fn a_seed_gives_the_same_bytes_on_any_kernel_thread_count_and_run() {
    let expected = fingerprint().unwrap();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(fingerprint).unwrap(), expected);
    }
    for kernel in Kernel::available() {
        assert!(
            child("pitfalls::print_fingerprint", kernel.name()).contains(&expected),
            "{kernel:?}"
        );
    }
}

#[test]
fn a_kernel_that_cannot_run_is_an_error() {
    let printed = child("pitfalls::print_fingerprint", "sse9");
    assert!(printed.contains("BLINDGATE_KERNEL: \"sse9\" is not a kernel"), "{printed}");
    for name in ["avx2", "avx512"].into_iter().filter(|name| Kernel::named(name).is_err()) {
        let printed = child("pitfalls::print_fingerprint", name);
        assert!(printed.contains(&format!("this CPU cannot run the kernel {name}")), "{printed}");
    }
}

#[test]
fn keys_and_encryptions_never_repeat() {
    let params = Params::insecure_test_v1();
    let ids: HashSet<_> = (0..20).map(|_| SecretKey::generate(&params).unwrap().key_id()).collect();
    assert_eq!(ids.len(), 20);

    let again = SecretKey::from_seed(&params, &[3; 32]).unwrap();
    let clone = QUICK.secret.clone();
    let copies = [&QUICK.secret, &clone, &again].repeat(10);
    let masks: HashSet<_> = copies.iter().map(|key| words(&key.encrypt(true).unwrap()).0).collect();
    assert_eq!((again.key_id(), masks.len()), (QUICK.secret.key_id(), 30));
}

#[test]
fn a_bit_of_another_key_or_preset_is_an_error_that_names_both() {
    let [ours] = QUICK.encrypt(1);
    let stranger = Keys::new(&Params::insecure_test_v1(), 50);
    let cases = [
        (
            &stranger,
            ErrorKind::KeyMismatch,
            [stranger.secret.key_id().to_string(), QUICK.secret.key_id().to_string()],
        ),
        (&DEFAULT, ErrorKind::ParamsMismatch, ["gate128-v1".into(), "insecure-test-v1".into()]),
    ];
    for (other, kind, names) in cases {
        for foreign in [&other.encrypt::<1>(1)[0], &other.server.public_constant(true)] {
            let errors = [
                QUICK.secret.decrypt(foreign).unwrap_err(),
                QUICK.server.not(foreign).unwrap_err(),
                QUICK.server.nand(&ours, foreign).unwrap_err(),
                QUICK.server.mux(&ours, &ours, foreign).unwrap_err(),
                QUICK.server.xor_all([foreign, foreign]).unwrap_err(),
                QUICK.server.batch(&[Gate::refresh(&ours), Gate::refresh(foreign)]).unwrap_err(),
            ];
            for error in errors {
                assert!(
                    error.kind() == kind
                        && names.iter().all(|name| error.to_string().contains(name)),
                    "{error}"
                );
            }
        }
    }
}

#[test]
fn debug_shows_no_secret() {
    let secret = &QUICK.secret;
    let expected =
        format!("SecretKey {{ params: \"insecure-test-v1\", key: {}, .. }}", secret.key_id());
    assert_eq!(format!("{secret:?}"), expected);
    assert_eq!(
        format!("{:?}", secret.lwe_key()),
        format!("LweKey {{ id: {}, .. }}", secret.key_id())
    );
    let [zero, one] = QUICK.encrypt(0b10);
    assert_eq!(format!("{zero:#?}"), format!("{one:#?}"));
}

#[test]
fn a_public_constant_is_visibly_unencrypted() {
    for value in [false, true] {
        let constant = QUICK.server.public_constant(value);
        assert!(constant.lwe().mask().iter().all(|&word| word == 0));
        assert_eq!((constant.lwe().body() != 0, QUICK.decrypt(&[constant])[0]), (value, value));
    }
}

#[test]
fn threads_and_nested_rayon_share_one_evaluator() {
    let bits = QUICK.encrypt::<17>(0b1_0110_1110_0011_0101);
    let gates: Vec<_> = bits.windows(2).map(|pair| Gate::nand(&pair[0], &pair[1])).collect();
    let server = &QUICK.server;
    let run = || server.batch(&gates).unwrap().iter().map(words).collect::<Vec<_>>();
    let expected = run();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!((0..8).into_par_iter().all(|_| run() == expected)));
        }
    });
}

#[test]
fn everything_runs_on_a_small_stack() {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(2).stack_size(256 << 10).build().unwrap();
    for params in Params::presets() {
        pool.install(|| {
            let keys = Keys::new(&params, 5);
            let [a, b, c] = keys.encrypt(0b011);
            let outputs =
                keys.server.batch(&[Gate::mux(&a, &b, &c), Gate::full_adder(&a, &b, &c)]).unwrap();
            assert_eq!(keys.decrypt(&outputs), [true, false, true]);
        });
    }
}

#[test]
fn a_backend_that_is_too_coarse_is_refused() {
    #[derive(Debug)]
    struct Coarse(f64);
    impl Backend for Coarse {
        fn plan(&self, _: &Shape) -> Result<Box<dyn Plan>> {
            Ok(Box::new(Coarse(self.0)))
        }
    }
    impl Plan for Coarse {
        fn spectrum_words(&self) -> usize {
            0
        }
        fn error_variance(&self) -> f64 {
            self.0
        }
        fn forward_small(&self, _: &[i32], _: &mut [u64]) {}
        fn forward_torus(&self, _: &[u64], _: &mut [u64]) {}
        fn multiply_add(&self, _: &[u64], _: &[u64], _: &mut [u64]) {}
        fn inverse(&self, _: &mut [u64], _: &mut [u64]) {}
    }
    let key = QUICK.secret.evaluation_key().unwrap();
    for variance in [1e-9, f64::NAN] {
        let error =
            key.prepare_with(PrepareOptions::default().backend(Coarse(variance))).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NoiseBudget);
    }
}
