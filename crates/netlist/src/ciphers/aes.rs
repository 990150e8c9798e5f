//! AES-128, as in FIPS 197.

use std::sync::LazyLock;

use super::{
    counter_mode,
    field::{Tower, multiply},
    logic::{join, linear, split, xor},
    sized,
};
use crate::Bus;

const ROUNDS: usize = 10;
const BLOCK: usize = 128;
/// What the S-box adds after its linear map.
const OFFSET: u8 = 0x63;
/// The first row of the matrix that mixes a column, and of its inverse.
const MIX: [u8; 4] = [2, 3, 1, 1];
const UNMIX: [u8; 4] = [14, 11, 13, 9];

static TOWER: LazyLock<Tower> = LazyLock::new(Tower::new);

/// AES-128 under one key, inside a circuit. All its blocks share one key schedule.
///
/// To share the schedule between circuits too, make the [round keys](Aes128::round_keys) the output of one,
/// and [an input](Aes128::from_round_keys) of the others.
#[derive(Clone, Debug)]
pub struct Aes128 {
    round_keys: [Bus; ROUNDS + 1],
}

impl Aes128 {
    /// Expands a key of 128 bits.
    pub fn new(key: &Bus) -> Self {
        let mut words = split::<4>(&sized("an AES-128 key", key, BLOCK)).to_vec();
        let mut constant = 1;
        for index in 4..4 * (ROUNDS + 1) {
            let mut last = words[index - 1].clone();
            if index % 4 == 0 {
                last = join(split::<4>(&last.rotate_right(8)).iter().map(substitute)) ^ constant;
                constant = multiply(constant, 2);
            }
            words.push(&words[index - 4] ^ last);
        }
        Self::from_round_keys(&join(words))
    }

    /// Takes the 1,408 bits that [`round_keys`](Aes128::round_keys) gave.
    pub fn from_round_keys(round_keys: &Bus) -> Self {
        let round_keys = sized("an expanded AES-128 key", round_keys, BLOCK * (ROUNDS + 1));
        Self { round_keys: split(&round_keys) }
    }

    /// The expanded key: eleven round keys of 128 bits, the first lowest.
    pub fn round_keys(&self) -> Bus {
        join(self.round_keys.clone())
    }

    /// Encrypts a block of 128 bits.
    pub fn encrypt(&self, block: &Bus) -> Bus {
        let mut state = sized("an AES block", block, BLOCK) ^ &self.round_keys[0];
        for round in 1..=ROUNDS {
            state = shift_rows(&split(&state).each_ref().map(substitute), 1);
            if round < ROUNDS {
                state = mix_columns(&state, MIX);
            }
            state = state ^ &self.round_keys[round];
        }
        state
    }

    /// Decrypts a block of 128 bits.
    pub fn decrypt(&self, block: &Bus) -> Bus {
        let mut state = sized("an AES block", block, BLOCK);
        for round in (1..=ROUNDS).rev() {
            state = state ^ &self.round_keys[round];
            if round < ROUNDS {
                state = mix_columns(&state, UNMIX);
            }
            state = shift_rows(&split(&state).each_ref().map(unsubstitute), 3);
        }
        state ^ &self.round_keys[0]
    }

    /// Decrypts or encrypts whole bytes in counter mode, up to 1,024 blocks of them.
    ///
    /// `counter` is the first counter block. All its 128 bits count, big-endian, and wrap.
    pub fn ctr(&self, counter: &Bus, data: &Bus) -> Bus {
        counter_mode(&sized("an AES counter", counter, BLOCK), data, |block| self.encrypt(block))
    }
}

fn substitute(byte: &Bus) -> Bus {
    TOWER.invert(byte, |x| x, |x| rotations(x, &[0, 1, 2, 3, 4])) ^ OFFSET
}

fn unsubstitute(byte: &Bus) -> Bus {
    TOWER.invert(&(byte ^ OFFSET), |x| rotations(x, &[1, 3, 6]), |x| x)
}

fn rotations(byte: u8, amounts: &[u32]) -> u8 {
    amounts.iter().fold(0, |sum, &amount| sum ^ byte.rotate_left(amount))
}

/// Moves row r to the left by `step`·r columns. Bytes go down the columns.
fn shift_rows(bytes: &[Bus; 16], step: usize) -> Bus {
    join((0..16).map(|place| bytes[(place + 4 * step * (place % 4)) % 16].clone()))
}

fn mix_columns(state: &Bus, factors: [u8; 4]) -> Bus {
    let bytes = split::<16>(state);
    let term = |place: usize, below: usize| {
        let byte = &bytes[place / 4 * 4 + (place + below) % 4];
        linear(byte, 8, |bit| multiply(1 << bit, factors[below]))
    };
    join((0..16).map(|place| xor((0..4).map(|below| term(place, below)))))
}
