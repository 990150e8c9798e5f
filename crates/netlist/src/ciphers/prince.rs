//! PRINCE, by Borghoff and others (Asiacrypt 2012). Inside, the state is one number, as in that paper.

use super::{
    counter_mode,
    logic::{cell, join, split, xor},
    sized,
};
use crate::Bus;

const BLOCK: usize = 64;
/// The first six round constants. The other six are the same backwards, XOR `ALPHA`.
const CONSTANTS: [u64; 6] = [
    0,
    0x1319_8a2e_0370_7344,
    0xa409_3822_299f_31d0,
    0x082e_fa98_ec4e_6c89,
    0x4528_21e6_38d0_1377,
    0xbe54_66cf_34e9_0c6c,
];
const ALPHA: u64 = 0xc0ac_29b7_c97c_50dd;

/// PRINCE under one key, inside a circuit. It has blocks of 64 bits, and its key needs no schedule.
#[derive(Clone, Debug)]
pub struct Prince {
    /// k0 and k0′, which whiten the plaintext and the ciphertext.
    whitening: [Bus; 2],
    k1: Bus,
}

impl Prince {
    /// Takes a key of 128 bits: the bytes of k0 and then those of k1, each the most significant first.
    pub fn new(key: &Bus) -> Self {
        let [k0, k1] = split(&sized("a PRINCE key", key, 2 * BLOCK)).map(|half| half.swap_bytes());
        let last = k0.rotate_right(1) ^ (&k0 >> (BLOCK - 1));
        Self { whitening: [k0, last], k1 }
    }

    /// Encrypts a block of 64 bits.
    pub fn encrypt(&self, block: &Bus) -> Bus {
        let [first, last] = &self.whitening;
        transform(block, [first, last], &self.k1)
    }

    /// Decrypts a block of 64 bits.
    pub fn decrypt(&self, block: &Bus) -> Bus {
        let [last, first] = &self.whitening;
        transform(block, [first, last], &(&self.k1 ^ ALPHA))
    }

    /// Decrypts or encrypts whole bytes in counter mode, up to 1,024 blocks of them.
    ///
    /// `counter` is the first counter block. All its 64 bits count, big-endian, and wrap.
    pub fn ctr(&self, counter: &Bus, data: &Bus) -> Bus {
        counter_mode(&sized("a PRINCE counter", counter, BLOCK), data, |block| self.encrypt(block))
    }
}

/// The second half mirrors the first, so decryption is the same with other keys.
fn transform(block: &Bus, [first, last]: [&Bus; 2], k1: &Bus) -> Bus {
    let layer = |state: &Bus, sbox: fn(&Bus) -> Bus| join(split::<16>(state).iter().map(sbox));
    let mut state = sized("a PRINCE block", block, BLOCK).swap_bytes() ^ first ^ k1;
    for &constant in &CONSTANTS[1..] {
        state = shift_rows(&mix(&layer(&state, substitute)), 5) ^ k1 ^ constant;
    }
    state = layer(&mix(&layer(&state, substitute)), unsubstitute);
    for &constant in CONSTANTS[1..].iter().rev() {
        state = layer(&mix(&shift_rows(&(state ^ k1 ^ (constant ^ ALPHA)), 13)), unsubstitute);
    }
    (state ^ k1 ^ last ^ ALPHA).swap_bytes()
}

/// The state whose nibble i, counted from the top, is `nibble(nibbles, i)`.
fn rearranged(state: &Bus, nibble: impl Fn(&[Bus; 16], usize) -> Bus) -> Bus {
    let mut nibbles = split(state);
    nibbles.reverse();
    join((0..16).rev().map(|place| nibble(&nibbles, place)))
}

/// A `stride` of 5 shifts the rows, and 13 shifts them back.
fn shift_rows(state: &Bus, stride: usize) -> Bus {
    rearranged(state, |nibbles, place| nibbles[place * stride % 16].clone())
}

/// M′, which is its own inverse. Each bit is the XOR of three from its group of four nibbles.
fn mix(state: &Bus) -> Bus {
    rearranged(state, |nibbles, place| {
        let (group, row) = (place / 4, place % 4);
        let dropped = |column: usize| 8u8 >> ((row + column + [0, 1, 1, 0][group]) % 4);
        xor((0..4).map(|column| &nibbles[4 * group + column] & (0xf ^ dropped(column))))
    })
}

/// The S-box `B F 3 2 A C 9 1 6 7 8 0 E 5 D 4`, from five cells. Three feed only XORs, which keeps them quiet.
fn substitute(nibble: &Bus) -> Bus {
    let [x0, x1, x2, x3] = &split(nibble);
    let a = &cell(0x2, [x0, x1]);
    let b = &cell(0x68, [x0, x2, x3]);
    let c = &cell(0x24a2, [x0, x1, x2, b]);
    let d = &cell(0x1776, [x0, x1, x3, b]);
    let e = &cell(0x24a2, [x1, x2, x3, b]);
    join([
        !(x0 ^ x1 ^ x2 ^ x3 ^ a ^ b ^ e),
        !(x0 ^ x3 ^ d ^ e),
        x0 ^ x1 ^ c ^ d,
        !(x3 ^ a ^ b ^ c ^ e),
    ])
}

/// Its inverse, at the same cost.
fn unsubstitute(nibble: &Bus) -> Bus {
    let [x0, x1, x2, x3] = &split(nibble);
    let a = &cell(0x2, [x0, x1]);
    let b = &cell(0x3e, [x1, x2, x3]);
    let [c, d, e] = &[0x0180, 0x157e, 0x24a2].map(|truth| cell(truth, [x0, x1, x3, b]));
    join([!(x1 ^ x2 ^ a ^ d), !(x2 ^ x3 ^ d ^ e), x0 ^ a ^ b ^ c ^ d, !(x1 ^ x2 ^ a ^ c)])
}
