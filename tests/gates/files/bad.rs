//! Every kind of bad file gets an error that says which it is.

use std::io;

use blindgate::{
    Bit, Bundle, ErrorKind, EvaluationKey, PublicKey, ReadOptions, SecretKey, lattice::Lwe,
};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};

use super::{
    bundle_bytes, bytes, golden,
    hostile::{CHECKSUM, HEADER, read_and_use, reseal, seal_header},
};
use crate::{DEFAULT, Keys, QUICK, WIDE};

/// Where the payload of a file with parameters starts.
const PAYLOAD: usize = HEADER + 60;

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: blindgate::Result<T>, kind: ErrorKind, text: &str) {
    let error = result.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(text), "{error:?}");
}

fn patched(file: &[u8], at: usize, patch: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    file[at..][..patch.len()].copy_from_slice(patch);
    reseal(&file)
}

#[test]
fn every_truncation_and_every_altered_byte_is_noticed() {
    for (name, mut file) in golden::all() {
        assert_refused(read_and_use(&[]), ErrorKind::Empty, "empty");
        for at in 0..file.len() {
            assert!(
                at == 0 || read_and_use(&file[..at]).unwrap_err().kind() == ErrorKind::Truncated,
                "{name} {at}"
            );
            file[at] ^= 1 << (at % 8);
            assert_refused(read_and_use(&file), ErrorKind::Corrupt, "damaged");
            file[at] ^= 1 << (at % 8);
        }
    }
}

#[test]
fn other_kinds_and_later_versions_are_named() {
    let secret = golden::file("gate128-v1.secret");
    assert_refused(
        EvaluationKey::read_from(&secret[..]),
        ErrorKind::WrongKind,
        "holds a secret key, not an evaluation key",
    );
    assert_refused(
        SecretKey::read_from(&patched(&secret, 10, &[99])[..]),
        ErrorKind::WrongKind,
        "does not know",
    );
    assert_refused(
        Lwe::<u64>::read_from(&golden::file("full.lwe32")[..]),
        ErrorKind::WrongKind,
        "32-bit words",
    );
    assert_refused(
        SecretKey::read_from(&patched(&secret, 8, &[2])[..]),
        ErrorKind::LaterVersion,
        "version 2",
    );
    for text in ["#", "{\"key\": 1}", &"x".repeat(500)] {
        assert_refused(
            SecretKey::read_from(text.as_bytes()),
            ErrorKind::WrongKind,
            "not a blindgate file",
        );
    }
}

#[test]
fn other_keys_and_presets_are_named() {
    let file = bundle_bytes(&QUICK.encrypt::<1>(1));
    let stranger = Keys::new(QUICK.secret.params(), 60).secret;
    let id = QUICK.secret.key_id().to_string();
    assert_refused(
        Bundle::read_with(&file[..], &stranger.read_options()),
        ErrorKind::KeyMismatch,
        &id,
    );
    assert_refused(
        Bundle::read_with(&file[..], &WIDE.server.read_options()),
        ErrorKind::ParamsMismatch,
        "insecure-test-v1 parameters, not under wide128-v1",
    );
    let only_stranger = ReadOptions::default().key(stranger.key_id());
    assert_refused(
        Lwe::<u32>::read_with(&golden::file("full.lwe32")[..], &only_stranger),
        ErrorKind::KeyMismatch,
        "belongs to key",
    );
    assert_refused(
        SecretKey::read_from(&patched(&golden::file("gate128-v1.secret"), PAYLOAD + 1, &[0])[..]),
        ErrorKind::Corrupt,
        "does not give key",
    );
}

#[test]
fn a_file_cannot_slip_weak_parameters_past_a_strict_reader() {
    let public = golden::file("gate128-v1.public");
    let weak = patched(&public, HEADER + 12, &500u32.to_le_bytes());
    assert_refused(PublicKey::read_from(&weak[..]), ErrorKind::Insecure, "allow_insecure");
    assert_eq!(
        PublicKey::read_with(&weak[..], &ReadOptions::default().allow_insecure())
            .unwrap()
            .params()
            .name(),
        "custom"
    );

    let noisy = patched(&public, HEADER, &[16]);
    assert_refused(
        PublicKey::read_with(&noisy[..], &ReadOptions::default().allow_insecure()),
        ErrorKind::NoiseBudget,
        "allow_frequent_failures",
    );
    assert!(
        PublicKey::read_with(&noisy[..], &ReadOptions::default().allow_frequent_failures()).is_ok()
    );
    assert_refused(
        Bit::read_from(&bytes(|out| QUICK.encrypt::<1>(0)[0].write_to(out))[..]),
        ErrorKind::Insecure,
        "allow_insecure",
    );
}

#[test]
fn a_noise_bound_out_of_range_is_refused() {
    let bit = DEFAULT.adder_sum(true);
    for bit in [DEFAULT.server.compact(std::slice::from_ref(&bit)).unwrap().remove(0), bit] {
        let file = bytes(|out| bit.write_to(out));
        for variance in [0.0, -1.0, 1e-30, 1e-3, f64::NAN, f64::INFINITY] {
            assert_refused(
                Bit::read_from(&patched(&file, PAYLOAD + 5, &variance.to_le_bytes())[..]),
                ErrorKind::Corrupt,
                "malformed",
            );
        }
    }
}

#[test]
fn limits_cover_the_file_and_what_it_expands_to() {
    // Were a terabyte allocated for this header, the test would abort.
    let mut promise = golden::file("gate128-v1.bundle");
    promise[16..24].copy_from_slice(&(1u64 << 40).to_le_bytes());
    seal_header(&mut promise);
    assert_refused(
        Bundle::read_with(&promise[..], &ReadOptions::default().max_bytes(u64::MAX)),
        ErrorKind::Truncated,
        "ends after",
    );
    // An endless stream is refused by its header alone.
    assert_refused(
        Bundle::read_from(io::Read::chain(&promise[..], io::repeat(0))),
        ErrorKind::TooLarge,
        "limit is 1073741824",
    );

    let file = bundle_bytes(&DEFAULT.secret.encrypt_bits(&[true; 1000]).unwrap());
    let limit = |bytes| ReadOptions::default().max_bytes(bytes);
    assert_refused(
        Bundle::read_with(&file[..], &limit(6_000_000)),
        ErrorKind::TooLarge,
        "max_bytes",
    );
    assert!(Bundle::read_with(&file[..], &limit(7_000_000)).is_ok());
    assert_refused(
        Bundle::read_from(&patched(&file, PAYLOAD + 12, &u32::MAX.to_le_bytes())[..]),
        ErrorKind::TooLarge,
        "limit",
    );

    let key = bytes(|out| DEFAULT.secret.evaluation_key()?.write_to(out));
    assert_refused(
        EvaluationKey::read_with(&key[..], &limit(40_000_000)),
        ErrorKind::TooLarge,
        "limit",
    );
    assert!(EvaluationKey::read_with(&key[..], &limit(50_000_000)).is_ok());
}

#[test]
fn a_failing_reader_or_writer_is_an_error() {
    assert_refused(DEFAULT.secret.write_to(&mut [0; 100][..]), ErrorKind::Io, "cannot write");
    assert_refused(
        DEFAULT.secret.write_to(io::BufWriter::new(&mut [0; 100][..])),
        ErrorKind::Io,
        "cannot write",
    );
    struct Broken;
    impl io::Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("the cable is out"))
        }
    }
    assert_refused(Bit::read_from(Broken), ErrorKind::Io, "the cable is out");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Sizes and forms sit near the start, so most changes go there.
    #[test]
    fn crafted_files_open_or_are_refused_without_a_panic(
        which: Index,
        changes in prop::collection::vec((any::<Index>(), prop::bool::weighted(0.8), prop_oneof![0..9u8, any::<u8>()]), 1..4),
        resize in prop_oneof![4 => Just(0isize), 1 => -40..40isize],
    ) {
        static FILES: std::sync::LazyLock<Vec<(String, Vec<u8>)>> = std::sync::LazyLock::new(golden::all);
        let mut file = which.get(&FILES).1.clone();
        for (place, early, byte) in changes {
            let contents = file.len() - HEADER - CHECKSUM;
            file[HEADER + place.index(if early { contents.min(200) } else { contents })] = byte;
        }
        file.resize(file.len().saturating_add_signed(resize), 0);
        match read_and_use(&reseal(&file)) {
            Ok(written) => prop_assert_eq!(read_and_use(&written).unwrap(), written),
            Err(error) => prop_assert!(![ErrorKind::InvalidArgument, ErrorKind::Io, ErrorKind::Empty].contains(&error.kind())),
        }
    }
}
