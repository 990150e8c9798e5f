//! AES and PRINCE against published vectors and the `aes` and `ctr` crates.

use aes::cipher::{BlockCipherEncrypt, KeyInit, KeyIvInit, StreamCipher};
use blindgate::{
    ErrorKind, Params, Program,
    netlist::{
        Builder, Bus,
        ciphers::{Aes128, Prince},
    },
    prelude::*,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::QUICK;

/// Key, plaintext and ciphertext, from the appendices B and C.1 of FIPS 197.
const FIPS_197: [[&str; 3]; 2] = [
    [
        "2b7e151628aed2a6abf7158809cf4f3c",
        "3243f6a8885a308d313198a2e0370734",
        "3925841d02dc09fbdc118597196a0b32",
    ],
    [
        "000102030405060708090a0b0c0d0e0f",
        "00112233445566778899aabbccddeeff",
        "69c4e0d86a7b0430d8cdb78070b4c55a",
    ],
];

/// The same from the PRINCE paper.
const PRINCE: [[&str; 3]; 5] = [
    ["00000000000000000000000000000000", "0000000000000000", "818665aa0d02dfda"],
    ["00000000000000000000000000000000", "ffffffffffffffff", "604ae6ca03c20ada"],
    ["ffffffffffffffff0000000000000000", "0000000000000000", "9fb51935fc3df524"],
    ["0000000000000000ffffffffffffffff", "0000000000000000", "78a54cbe737bb7ef"],
    ["0000000000000000fedcba9876543210", "0123456789abcdef", "ae25ad3ca8fa9ccf"],
];

const ROUND_KEY_BITS: usize = 1408;

fn unhex(vector: [&str; 3]) -> [Vec<u8>; 3] {
    vector.map(|text| hex::decode(text).unwrap())
}

/// A circuit from the inputs `key` and `block` to one output.
fn compile(
    params: &Params,
    widths: [usize; 2],
    output: impl Fn(&Builder, &Bus, &Bus) -> Bus,
) -> Program {
    let builder = Builder::new();
    let (key, block) = (builder.input("key", widths[0]), builder.input("block", widths[1]));
    builder.output("result", &output(&builder, &key, &block));
    Program::compile(&builder.finish().unwrap(), params).unwrap()
}

fn run_clear(program: &Program, key: &[u8], block: &[u8]) -> Vec<u8> {
    let [key, block] = [key, block].map(|bytes| {
        (0..8 * bytes.len()).map(|at| bytes[at / 8] >> (at % 8) & 1 == 1).collect::<Vec<_>>()
    });
    let outputs = program.run_clear(&[("key", &key), ("block", &block)], 1).unwrap();
    let byte = |bits: &[bool]| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
    outputs["result"].chunks(8).map(byte).collect()
}

fn run_encrypted(program: &Program, key: &[u8], block: &[u8]) -> Vec<u8> {
    let inputs = [("key", key), ("block", block)].map(|(name, bytes)| {
        Word::to_group(name, &[QUICK.secret.encrypt_bytes(bytes).unwrap()]).unwrap()
    });
    let outputs = program.run(&QUICK.server, &inputs).unwrap();
    QUICK.secret.decrypt_bytes(&Word::from_group(&outputs[0]).unwrap()[0]).unwrap()
}

#[test]
fn aes_is_fips_197_in_at_most_12_000_bootstraps() {
    let params = &Params::default();
    let expand = compile(params, [128, 8], |_, key, _| Aes128::new(key).round_keys());
    let [encrypt, decrypt] = [Aes128::encrypt, Aes128::decrypt].map(|direction| {
        compile(params, [ROUND_KEY_BITS, 128], |_, keys, block| {
            direction(&Aes128::from_round_keys(keys), block)
        })
    });
    println!("{expand:?}\n{encrypt:?}\n{decrypt:?}");
    assert!(encrypt.bootstraps() <= 12_000 && decrypt.bootstraps() <= 12_000);

    // These meet every input of the S-box many times over.
    let rng = &mut StdRng::seed_from_u64(197);
    let random = (0..50).map(|_| {
        let (key, plain): ([u8; 16], [u8; 16]) = (rng.random(), rng.random());
        let mut cipher = plain.into();
        aes::Aes128::new(&key.into()).encrypt_block(&mut cipher);
        [key, plain, cipher.into()].map(Vec::from)
    });
    for [key, plain, cipher] in FIPS_197.map(unhex).into_iter().chain(random) {
        let round_keys = run_clear(&expand, &key, &[0]);
        assert_eq!(run_clear(&encrypt, &round_keys, &plain), cipher);
        assert_eq!(run_clear(&decrypt, &round_keys, &cipher), plain);
    }
    // The last word of the expansion in appendix A.1.
    let round_keys = run_clear(&expand, &unhex(FIPS_197[0])[0], &[0]);
    assert_eq!(round_keys[172..], [0xb6, 0x63, 0x0c, 0xa6]);
}

#[test]
fn aes_counter_mode_is_that_of_the_ctr_crate_and_expands_the_key_once() {
    let (params, rng) = (&Params::default(), &mut StdRng::seed_from_u64(38));
    let (key, plain): ([u8; 16], [u8; 37]) = (rng.random(), rng.random());
    let ctr = compile(params, [128, 128], |builder, key, counter| {
        Aes128::new(key).ctr(counter, &builder.constant_bytes(&plain))
    });
    // The counter carries out of a byte, out of 32 and 64 bits, and off the top.
    for counter in [0, 0xfe, u32::MAX.into(), u64::MAX.into(), u128::MAX].map(u128::to_be_bytes) {
        let mut expected = plain;
        ctr::Ctr128BE::<aes::Aes128>::new(&key.into(), &counter.into())
            .apply_keystream(&mut expected);
        assert_eq!(run_clear(&ctr, &key, &counter), expected);
    }

    let [one, two] = [16, 32].map(|bytes| {
        let keystream = |builder: &Builder, key: &Bus, _: &Bus| {
            Aes128::new(key).ctr(&builder.constant(128, 0), &builder.constant(8 * bytes, 0))
        };
        compile(params, [128, 8], keystream).bootstraps()
    });
    println!("{one} bootstraps for one block, and {two} for two");
    // The second block has no schedule to pay for, and shares its first S-boxes with the first.
    assert!(two - one + 3_000 < one);
}

#[test]
fn prince_gives_its_published_vectors_in_at_most_3_000_bootstraps() {
    let [encrypt, decrypt] = [Prince::encrypt, Prince::decrypt].map(|direction| {
        compile(&Params::default(), [128, 64], |_, key, block| direction(&Prince::new(key), block))
    });
    println!("{encrypt:?}\n{decrypt:?}");
    assert!(encrypt.bootstraps() <= 3_000 && decrypt.bootstraps() <= 3_000);
    for [key, plain, cipher] in PRINCE.map(unhex) {
        assert_eq!(run_clear(&encrypt, &key, &plain), cipher);
        assert_eq!(run_clear(&decrypt, &key, &cipher), plain);
    }

    // The vectors have no k0 with an order of bits. It only whitens, so a k0 of zero can stand in for any.
    let (k0, k1, plain) = (0x8123_4567_89ab_cdee_u64, 0x0f1e_2d3c_4b5a_6978_u64, 0x1122_3344_u64);
    let with = |k0: u64, plain: u64| {
        let key = [k0, k1].map(u64::to_be_bytes).concat();
        u64::from_be_bytes(run_clear(&encrypt, &key, &plain.to_be_bytes()).try_into().unwrap())
    };
    assert_eq!(with(k0, plain), with(0, plain ^ k0) ^ k0.rotate_right(1) ^ (k0 >> 63));
}

#[test]
fn the_ciphers_run_encrypted() {
    let params = QUICK.server.params();
    let [key, plain, cipher] = unhex(FIPS_197[0]);
    let aes = compile(params, [128, 128], |_, key, block| Aes128::new(key).encrypt(block));
    assert_eq!(run_encrypted(&aes, &key, &plain), cipher);

    // The counter wraps from the second vector's block to the first's.
    let prince = compile(params, [128, 64], |builder, key, counter| {
        Prince::new(key).ctr(counter, &builder.constant(96, 0))
    });
    let keystream = hex::encode(run_encrypted(&prince, &[0; 16], &[0xff; 8]));
    assert_eq!(keystream, [PRINCE[1][2], &PRINCE[0][2][..8]].concat());
}

#[test]
fn a_wrong_width_is_reported_when_the_builder_finishes() {
    type Mistake = fn(&Bus) -> Bus;
    let mistakes: [(Mistake, &str); 10] = [
        (|x| Aes128::new(&x.extend(256)).encrypt(x), "an AES-128 key has 128 bits, not 256"),
        (
            |x| Aes128::from_round_keys(x).ctr(x, x),
            "an expanded AES-128 key has 1408 bits, not 128",
        ),
        (|x| Aes128::new(x).encrypt(&x.bit(0)), "an AES block has 128 bits, not 1"),
        (|x| Aes128::new(x).decrypt(&x.slice(1..)), "an AES block has 128 bits, not 127"),
        (|x| Aes128::new(x).ctr(&x.slice(..96), x), "an AES counter has 128 bits, not 96"),
        (|x| Aes128::new(x).ctr(x, &x.slice(..9)), "9 bits of data are not whole bytes"),
        (|x| Aes128::new(x).ctr(x, &x.extend(1 << 20)), "at most 1024 blocks at a time, not 8192"),
        (|x| Prince::new(&x.slice(..64)).decrypt(x), "a PRINCE key has 128 bits, not 64"),
        (|x| Prince::new(x).encrypt(x), "a PRINCE block has 64 bits, not 128"),
        (|x| Prince::new(x).encrypt(&Builder::new().input("y", 64)), "another builder"),
    ];
    for (mistake, text) in mistakes {
        let builder = Builder::new();
        builder.output("result", &mistake(&builder.input("x", 128)));
        let error = builder.finish().unwrap_err();
        assert!(error.to_string().contains(text), "{error}");
        assert!(matches!(error.kind(), ErrorKind::InvalidArgument | ErrorKind::TooLarge));
    }
}
