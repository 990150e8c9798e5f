//! Keys and ciphertexts as files.

mod bad;
pub mod golden;
pub mod hostile;
#[cfg(feature = "serde")]
mod with_serde;

use std::{collections::HashSet, io::Read};

use blindgate::{Bit, Bundle, ErrorKind, EvaluationKey, Gate, Group, PublicKey, Result, SecretKey};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::{DEFAULT, Keys, QUICK, WIDE, words};

pub fn bytes(write: impl FnOnce(&mut Vec<u8>) -> Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    bytes
}

fn bundle_bytes(bits: &[Bit]) -> Vec<u8> {
    bytes(|out| Bundle::new(vec![Group::new("x", 1, bits.to_vec())?])?.write_to(out))
}

/// The bits as another process would get them.
fn travel(keys: &Keys, bits: &[Bit]) -> Vec<Bit> {
    Bundle::read_with(&bundle_bytes(bits)[..], &keys.server.read_options()).unwrap().groups()[0]
        .bits()
        .to_vec()
}

fn random_values(count: usize) -> Vec<bool> {
    let mut rng = StdRng::seed_from_u64(1);
    (0..count).map(|_| rng.random()).collect()
}

#[test]
fn the_default_preset_makes_small_files() {
    let (secret, values) = (&DEFAULT.secret, random_values(1024));
    let compact = DEFAULT.server.compact(&[DEFAULT.adder_sum(true)]).unwrap();
    let mut reversed = secret.public_key().unwrap().encrypt_bits(&values).unwrap();
    reversed.reverse();
    let sizes = [
        ("public-key bits, reversed", bundle_bytes(&reversed), 30_000),
        ("result", bytes(|out| DEFAULT.adder_sum(true).write_to(out)), 6400),
        ("evaluation key", bytes(|out| secret.evaluation_key()?.write_to(out)), 9_000_000),
        ("public key", bytes(|out| secret.public_key()?.write_to(out)), 32_000),
        ("secret-key bits", bundle_bytes(&secret.encrypt_bits(&values).unwrap()), 5000),
        (
            "public-key bits",
            bundle_bytes(&secret.public_key().unwrap().encrypt_bits(&values).unwrap()),
            24_000,
        ),
        ("compact bit", bytes(|out| compact[0].write_to(out)), 1200),
        ("fresh bit", bytes(|out| secret.encrypt(true)?.write_to(out)), 200),
    ];
    for (name, file, most) in sizes {
        println!("{name}: {} bytes", file.len());
        assert!(file.len() <= most, "{name}: {} bytes", file.len());
    }
}

#[test]
fn loaded_keys_compute_the_same_ciphertexts_under_every_preset() {
    for keys in [&DEFAULT, &WIDE, &QUICK] {
        let (secret, options) = (&keys.secret, keys.secret.read_options());
        let stream = bytes(|out| {
            secret.write_to(&mut *out)?;
            secret.evaluation_key()?.write_to(&mut *out)?;
            secret.public_key()?.write_to(out)
        });
        // A reader that gives three bytes at a time, as a socket may.
        struct Trickle<'a>(&'a [u8]);
        impl Read for Trickle<'_> {
            fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
                let most = if self.0.len() < 20_000 { 3 } else { buffer.len() };
                self.0.by_ref().take(most as u64).read(buffer)
            }
        }
        let reader = &mut Trickle(&stream);
        let secret = SecretKey::read_with(&mut *reader, &options).unwrap();
        let server = EvaluationKey::read_with(&mut *reader, &options).unwrap().prepare().unwrap();
        let public = PublicKey::read_with(&mut *reader, &options).unwrap();
        assert_eq!(Bit::read_from(reader).unwrap_err().kind(), ErrorKind::Empty);

        let (a, b) = (public.encrypt(true).unwrap(), secret.encrypt(false).unwrap());
        let output = server.nand(&a, &b).unwrap();
        assert_eq!(words(&output), words(&keys.server.nand(&a, &b).unwrap()));
        assert!(secret.decrypt(&output).unwrap());
    }
}

#[test]
fn any_selection_of_bits_in_any_form_comes_back_whole() {
    let (keys, values, mut rng) = (&QUICK, random_values(300), StdRng::seed_from_u64(2));
    let fresh = keys.secret.encrypt_bits(&values).unwrap();
    let results = keys.server.batch(&fresh.iter().map(Gate::refresh).collect::<Vec<_>>()).unwrap();
    let compact = keys.server.compact(&results).unwrap();
    let constants: Vec<_> =
        values.iter().map(|&value| keys.server.public_constant(value)).collect();
    let forms = [
        keys.secret.public_key().unwrap().encrypt_bits(&values).unwrap(),
        fresh.iter().map(|bit| !!bit).collect(),
        compact.iter().map(|bit| !!bit).collect(),
        keys.server.compact(&constants).unwrap(),
        constants,
        fresh,
        results,
        compact,
    ];
    for _ in 0..50 {
        let (mut groups, mut expected) = (Vec::new(), Vec::new());
        for index in 0..rng.random_range(1..5) {
            let (width, rows) = (rng.random_range(1..9), rng.random_range(1..4));
            let (mut form, mut at, mut bits) = (0, rng.random_range(230..260), Vec::new());
            for _ in 0..width * rows {
                (form, at) = if rng.random_bool(0.8) {
                    (form, (at + 1) % 300)
                } else {
                    (rng.random_range(0..8), rng.random_range(0..300))
                };
                bits.push(forms[form][at].clone());
                expected.push(values[at]);
            }
            groups.push(
                Group::new(format!("größe \"{index}\"\n"), width, bits)
                    .unwrap()
                    .signed(rng.random()),
            );
        }
        let file = bytes(|out| Bundle::new(groups.clone())?.write_to(out));
        let read = Bundle::read_with(&file[..], &keys.secret.read_options()).unwrap();
        assert_eq!(bytes(|out| read.write_to(out)), file);

        let describe = |group: &Group| {
            let bits =
                group.bits().iter().map(|bit| (words(bit), bit.variance_bound(), bit.is_compact()));
            (
                group.name().to_owned(),
                group.width(),
                group.is_signed(),
                group.rows().len(),
                bits.collect::<Vec<_>>(),
            )
        };
        assert!(read.groups().iter().map(describe).eq(groups.iter().map(describe)));
        assert_eq!(
            read.groups().iter().flat_map(|group| keys.decrypt(group.bits())).collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn shared_noise_is_still_seen_after_travelling_apart() {
    let s = DEFAULT.adder_sum(true);
    let [a, b, c] = [(); 3].map(|_| Bit::read_from(&bytes(|out| s.write_to(out))[..]).unwrap());
    let (outputs, report) = DEFAULT.run(Gate::majority(&a, &b, &c));
    assert_eq!((outputs, report.bootstraps()), (vec![true], 2));
}

#[test]
fn public_key_bits_are_inputs_of_every_size() {
    let values = random_values(2500);
    for keys in [&DEFAULT, &WIDE, &QUICK] {
        let public = keys.secret.public_key().unwrap();
        let bits = travel(keys, &public.encrypt_bits(&values).unwrap());
        assert_eq!(keys.decrypt(&bits), values);
        assert!(public.encrypt_bits(&[]).unwrap().is_empty());
        let (outputs, report) = keys.run(Gate::xor_all(&bits));
        assert_eq!(
            (outputs, report.bootstraps()),
            (vec![values.iter().fold(false, |a, b| a ^ b)], 1)
        );
    }
}

#[test]
fn compact_results_decrypt_and_one_rotation_restores_them() {
    for keys in [&DEFAULT, &WIDE, &QUICK] {
        let values = [false, true, true, false];
        let results = values.map(|value| keys.adder_sum(value));
        let compact = travel(keys, &keys.server.compact(&results).unwrap());
        assert!(compact.iter().all(Bit::is_compact));
        assert_eq!(keys.decrypt(&compact), values);
        assert_eq!(keys.decrypt(&keys.server.compact(&compact).unwrap()), values);

        assert!(keys.server.not(&compact[0]).unwrap().is_compact());

        let restored = keys.server.restore(&compact).unwrap();
        assert!(restored.iter().all(|bit| !bit.is_compact()));
        assert_eq!(keys.decrypt(&restored), values);

        let (outputs, report) = keys.run(Gate::full_adder(&compact[1], &!&compact[0], &compact[1]));
        assert_eq!((outputs, report.bootstraps()), (vec![true, true], 3));
    }
}

#[test]
fn a_key_loaded_twice_never_repeats_a_mask_or_noise() {
    let (secret, public) = (
        bytes(|out| DEFAULT.secret.write_to(out)),
        bytes(|out| DEFAULT.secret.public_key()?.write_to(out)),
    );
    let (mut masks, mut noises) = (HashSet::new(), HashSet::new());
    for _ in 0..10 {
        let by_secret =
            SecretKey::read_from(&secret[..]).unwrap().encrypt_bits(&[true; 64]).unwrap();
        for bits in [
            by_secret,
            PublicKey::read_from(&public[..]).unwrap().encrypt_bits(&[true; 64]).unwrap(),
        ] {
            masks.extend(bits.iter().map(|bit| words(bit).0));
            noises.insert(
                bits.iter()
                    .map(|bit| DEFAULT.secret.lwe_key().phase(bit.lwe()).unwrap())
                    .collect::<Vec<_>>(),
            );
        }
    }
    assert_eq!((masks.len(), noises.len()), (20 * 64, 20));
}

#[cfg(unix)]
#[test]
#[ignore = "another test runs it as a child process, since forking among threads is unsafe"]
#[allow(unsafe_code)]
fn fork_and_encrypt() {
    let secret = SecretKey::generate(&blindgate::Params::insecure_test_v1()).unwrap();
    let public = secret.public_key().unwrap();
    let encrypt = || {
        [secret.encrypt(true).unwrap(), public.encrypt(true).unwrap()]
            .map(|bit| words(&bit).0[..4].to_vec())
    };
    encrypt();
    // SAFETY: no other thread is at work, and the child only encrypts, prints and exits.
    let child = unsafe { libc::fork() };
    encrypt().iter().for_each(|mask| println!("\nmask {mask:?}"));
    // SAFETY: neither call touches memory of ours.
    unsafe {
        if child == 0 { libc::_exit(0) } else { libc::waitpid(child, std::ptr::null_mut(), 0) }
    };
}

#[cfg(unix)]
#[test]
fn both_sides_of_a_fork_encrypt_differently() {
    let printed = crate::child("files::fork_and_encrypt", "");
    assert_eq!(
        printed.lines().filter(|line| line.starts_with("mask")).collect::<HashSet<_>>().len(),
        4,
        "{printed}"
    );
}

#[test]
fn bad_groups_and_bundles_are_errors() {
    let (bits, [foreign]) = (QUICK.encrypt::<6>(0).to_vec(), DEFAULT.encrypt(0));
    let group = |name: &str, width, bits: &[Bit]| Group::new(name, width, bits.to_vec());
    let good = group("a", 3, &bits).unwrap();
    let errors = [
        (group("", 1, &bits).unwrap_err(), "1 to 1024 bytes"),
        (group("a", 0, &bits).unwrap_err(), "rows of 0"),
        (group("a", 4, &bits).unwrap_err(), "rows of 4"),
        (group("a", 1, &[]).unwrap_err(), "0 bits"),
        (group("a", 1, &[bits[0].clone(), foreign.clone()]).unwrap_err(), "gate128-v1"),
        (Bundle::new(Vec::new()).unwrap_err(), "not 0"),
        (Bundle::new(vec![good.clone(); 2]).unwrap_err(), "two groups are named \"a\""),
        (
            Bundle::new(vec![good.clone(), group("b", 1, &[foreign]).unwrap()]).unwrap_err(),
            "gate128-v1",
        ),
        (
            Bundle::new(vec![good]).unwrap().group("b\x1b").unwrap_err(),
            r#""b\u{1b}" among the 1: ["a"]"#,
        ),
    ];
    for (error, text) in errors {
        assert!(error.to_string().contains(text), "{error}");
    }
}
