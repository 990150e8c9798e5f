//! Files of format version 1, which every release must open. Never rewrite them.

use std::{fs, path::PathBuf};

use blindgate::{
    Bit, Bundle, EvaluationKey, Params, PublicKey, ReadOptions, SecretKey, lattice::*, poly::*,
};
use chacha20::{ChaCha20, KeyIvInit, cipher::StreamCipher};

use super::{bytes, hostile};

/// Each group of a golden bundle holds these bits, in one of the four forms.
const VALUES: [bool; 2] = [true, false];
const FORMS: [&str; 4] = ["seeded", "packed", "full", "compact"];

fn folder() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "golden", "v1"].iter().collect()
}

pub fn file(name: &str) -> Vec<u8> {
    fs::read(folder().join(name)).unwrap()
}

/// Every golden file, by name.
pub fn all() -> Vec<(String, Vec<u8>)> {
    let mut names: Vec<_> = fs::read_dir(folder())
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names.into_iter().map(|name| (name.clone(), file(&name))).collect()
}

#[test]
fn every_kind_opens_and_is_written_back_unchanged() {
    let kinds: std::collections::BTreeSet<_> = all().iter().map(|(_, file)| file[10]).collect();
    assert!(kinds.into_iter().eq(1..=10));
    for (name, file) in all() {
        assert!(hostile::read_and_use(&file).unwrap() == file, "{name}");
    }
}

#[test]
#[ignore = "another test runs it as a child process"]
fn compute_with_nothing_but_loaded_keys() {
    let options = ReadOptions::default().allow_insecure();
    let server =
        EvaluationKey::read_with(&file("tiny.eval")[..], &options).unwrap().prepare().unwrap();
    let bundle = Bundle::read_with(&file("tiny.bundle")[..], &options).unwrap();
    let stored = Bit::read_with(&file("tiny.bit")[..], &options).unwrap();
    let new =
        PublicKey::read_with(&file("tiny.public")[..], &options).unwrap().encrypt(false).unwrap();
    let outputs = bundle
        .groups()
        .iter()
        .flat_map(|group| group.bits())
        .map(|bit| server.majority(bit, &stored, &new).unwrap());
    let outputs: Vec<_> = outputs.collect();

    let secret = SecretKey::read_with(&file("tiny.secret")[..], &options).unwrap();
    assert_eq!(secret.decrypt_bits(&outputs).unwrap(), VALUES.repeat(4));
    println!("computed");
}

#[test]
fn a_new_process_computes_with_loaded_keys() {
    assert!(
        crate::child("files::golden::compute_with_nothing_but_loaded_keys", "")
            .contains("computed")
    );
}

#[test]
fn the_default_presets_files_open_under_strict_options_and_compute() {
    let secret = SecretKey::read_from(&file("gate128-v1.secret")[..]).unwrap();
    let server = secret.evaluation_key().unwrap().prepare().unwrap();
    let one = PublicKey::read_from(&file("gate128-v1.public")[..]).unwrap().encrypt(true).unwrap();
    let bundle = Bundle::read_from(&file("gate128-v1.bundle")[..]).unwrap();
    for (index, name) in FORMS.into_iter().enumerate() {
        let group = bundle.group(name).unwrap();
        assert_eq!(
            (group.width(), group.rows().len(), group.is_signed()),
            (1 + index % 2, 2 - index % 2, index >= 2)
        );
        assert_eq!(secret.decrypt_bits(group.bits()).unwrap(), VALUES);
        let negated: Vec<_> =
            group.bits().iter().map(|bit| server.nand(bit, &one).unwrap()).collect();
        assert_eq!(secret.decrypt_bits(&negated).unwrap(), VALUES.map(|value| !value));
    }
}

#[test]
fn the_low_level_files_compute() {
    let (random, t) = (&mut Random::from_seed(&[8; 32]), MessageModulus::new(16).unwrap());
    let key = GlweKey::generate(Rank::new(2).unwrap(), Degree::new(8).unwrap(), random).unwrap();
    let times_x = Rgsw::read_from(&file("x.rgsw")[..]).unwrap();
    let multiplier = Multiplier::new(&Ntt::new().unwrap(), &times_x.shape().unwrap()).unwrap();
    for name in ["seeded.glwe", "full.glwe"] {
        let product = times_x
            .prepare(&multiplier)
            .unwrap()
            .external_product(&Glwe::read_from(&file(name)[..]).unwrap());
        let phase = key.phase(&product.unwrap()).unwrap();
        assert!(
            phase.coefficients().iter().map(|&word| t.decode(word)).eq([9, 0, 1, 2, 3, 4, 5, 6])
        );
    }
    let key = key.as_lwe_key();
    assert_eq!(
        t.decode(key.phase(&Lwe::<u16>::read_from(&file("seeded.lwe16")[..]).unwrap()).unwrap()),
        5
    );
    assert_eq!(
        t.decode(key.phase(&Lwe::<u32>::read_from(&file("full.lwe32")[..]).unwrap()).unwrap()),
        5
    );
    assert_eq!(
        t.decode(key.phase(&Lwe::<u64>::read_from(&file("full.lwe64")[..]).unwrap()).unwrap()),
        5
    );
}

/// A secret key is stored as its seed, so what a seed gives must never change.
#[test]
fn a_fixed_seed_gives_the_pinned_key_files() {
    let pinned = [
        ("gate128-v1", ["f0032c71ae07074b", "6960c993d22af946", "a90fa0b6df9a76a1"]),
        ("wide128-v1", ["738ad0e204163ff6", "f53a765b3fa88d8c", "6f77fc37dcbb5424"]),
        ("insecure-test-v1", ["45c9767bc4044e6c", "a25e2d304aef1dde", "ebe5c2071752662d"]),
    ];
    let hashes = |params: Params| {
        let secret = SecretKey::from_seed(&params, &[0x42; 32]).unwrap();
        let files = [
            bytes(|out| secret.write_to(out)),
            bytes(|out| secret.evaluation_key()?.write_to(out)),
            bytes(|out| secret.public_key()?.write_to(out)),
        ];
        (params.name(), files.map(|file| blake3::hash(&file).to_hex()[..16].to_owned()))
    };
    assert_eq!(
        Params::presets().map(hashes).collect::<Vec<_>>(),
        pinned.map(|(name, all)| (name, all.map(String::from)))
    );
}

/// Another reader, written from docs/format.md with none of the library.
#[test]
fn the_specification_is_enough_to_decrypt_a_bundle() {
    let word = |bytes: &[u8], at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
    let stream = |seed: &[u8], index: u32, len: usize| {
        let (mut nonce, mut bytes) = ([0; 12], vec![0; len]);
        nonce[..4].copy_from_slice(&index.to_le_bytes());
        ChaCha20::new(seed.try_into().unwrap(), &nonce.into()).apply_keystream(&mut bytes);
        bytes
    };
    let (secret, bundle) = (file("gate128-v1.secret"), file("gate128-v1.bundle"));
    let (params, seed) = (&secret[48..108], &secret[109..141]);
    let [t, rank, degree, n] = [0, 4, 8, 12].map(|at| word(params, at) as usize);
    let key = |purpose, len: usize| {
        let bytes =
            stream(&blake3::derive_key(purpose, &[seed, &[1], params].concat()), 0, len + 16);
        (
            bytes[..len].iter().map(|byte| u32::from(byte & 1)).collect::<Vec<_>>(),
            bytes[len..].to_vec(),
        )
    };
    let (dimension, small) = (rank * degree, key("blindgate small key", n).0);
    let (large, id) = key("blindgate large key", dimension);
    assert_eq!(id, bundle[24..40]);
    let decrypt = |key: &[u32], mask: &dyn Fn(usize) -> u32, body: u32, t: usize| {
        let phase =
            key.iter().enumerate().fold(body, |phase, (i, s)| phase.wrapping_sub(mask(i) * s));
        (f64::from(phase) / 2f64.powi(32) * t as f64).round() as usize % t == 1
    };

    let mut rest = &bundle[108..bundle.len() - 32];
    let mut take = |len: usize| rest.split_off(..len).unwrap();
    for name in &FORMS[..word(take(4), 0) as usize] {
        assert_eq!(&take(2 + name.len() + 9)[2..][..name.len()], name.as_bytes());
    }
    let mut found = Vec::new();
    while found.len() < 8 {
        let (form, count) = (take(1)[0], word(take(4), 0));
        let start = take([0, 36, 8 + 4 * dimension, 0][usize::from(form)]);
        for i in 0..count {
            found.push(match form {
                0 => {
                    let words = &take(16 + 4 * dimension + 4)[16..];
                    decrypt(&large, &|j| word(words, 4 * j), word(words, 4 * dimension), t)
                }
                1 => {
                    let mask = stream(&start[..32], word(start, 32) + i, 4 * dimension);
                    decrypt(&large, &|j| word(&mask, 4 * j), word(take(4), 0), t)
                }
                2 => {
                    let index = (word(start, 0) + i) as usize;
                    let mask = |j: usize| {
                        let a = word(
                            start,
                            8 + 4 * (j / degree * degree + (degree + index - j % degree) % degree),
                        );
                        if j % degree <= index { a } else { a.wrapping_neg() }
                    };
                    decrypt(&large, &mask, word(take(4), 0), t)
                }
                _ => {
                    let bits = usize::from(take(9)[8]);
                    let packed = take(((n + 1) * bits).div_ceil(8));
                    let bit = |at: usize| u32::from(packed[at / 8] >> (at % 8) & 1);
                    let value =
                        |j: usize| (0..bits).map(|b| bit(j * bits + b) << (32 - bits + b)).sum();
                    decrypt(&small, &value, value(n), 2)
                }
            });
        }
    }
    assert!(found == VALUES.repeat(4) && rest.is_empty());
}
