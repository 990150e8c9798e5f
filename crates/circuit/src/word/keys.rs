//! From Rust's integers and bytes to words, and back.

use blindgate_base::{Result, ensure};
use blindgate_gates::{Bit, PublicKey, SecretKey};

use super::Word;

/// Words have at most this many bits when they are made from an integer.
const MOST_WIDTH: usize = 1 << 20;

/// One of Rust's integer types.
pub trait Integer: sealed::Integer {}

mod sealed {
    use super::*;

    pub trait Integer: Copy {
        const WIDTH: usize;
        const SIGNED: bool;
        /// The bit at `place`, with the sign or zeros above the top.
        fn bit(self, place: usize) -> bool;
        fn from_bits(bit: impl Fn(usize) -> bool) -> Self;
    }

    pub trait Encrypt {
        fn bits(&self, bits: &[bool]) -> Result<Vec<Bit>>;
    }

    pub trait Decrypt {
        fn plain(&self, word: &Word) -> Result<Vec<bool>>;
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Integer for $integer {}

        impl sealed::Integer for $integer {
            const WIDTH: usize = <$integer>::BITS as usize;
            const SIGNED: bool = <$integer>::MIN != 0;

            fn bit(self, place: usize) -> bool {
                (Self::SIGNED || place < Self::WIDTH) & (self >> place.min(Self::WIDTH - 1) & 1 == 1)
            }

            fn from_bits(bit: impl Fn(usize) -> bool) -> Self {
                (0..Self::WIDTH).fold(0, |value, place| value | (bit(place) as Self) << place)
            }
        }
    )*};
}
integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

/// Whether `bits` are the same number as `value`.
fn same_number<T: Integer>(bits: &[bool], signed: bool, value: T) -> bool {
    (0..=bits.len().max(T::WIDTH))
        .fold(true, |same, place| same & (extended(bits, signed, place) == value.bit(place)))
}

fn extended(bits: &[bool], signed: bool, place: usize) -> bool {
    bits.get(place).copied().unwrap_or(signed & bits[bits.len() - 1])
}

/// Encrypts integers and bytes, with a [`SecretKey`] or a [`PublicKey`].
pub trait EncryptWords: sealed::Encrypt {
    /// A word with the width and the sign of the integer's type.
    fn encrypt_word<T: Integer>(&self, value: T) -> Result<Word> {
        self.encrypt_word_as(value, T::WIDTH, T::SIGNED)
    }

    /// A word of any width from 1 to 2^20. A value that does not fit is an error.
    fn encrypt_word_as<T: Integer>(&self, value: T, width: usize, signed: bool) -> Result<Word> {
        ensure!(
            (1..=MOST_WIDTH).contains(&width),
            InvalidArgument,
            "a word has 1 to 2^20 bits, not {width}"
        );
        let bits: Vec<_> = (0..width).map(|place| value.bit(place)).collect();
        // The value is secret, so the message leaves it out.
        ensure!(
            same_number(&bits, signed, value),
            InvalidArgument,
            "the value does not fit {}{width}",
            if signed { 'i' } else { 'u' }
        );
        Word::from_bits(self.bits(&bits)?, signed)
    }

    /// An unsigned word of one or more bytes, lowest first.
    fn encrypt_bytes(&self, bytes: &[u8]) -> Result<Word> {
        let bits: Vec<_> =
            bytes.iter().flat_map(|byte| (0..8).map(move |place| byte >> place & 1 == 1)).collect();
        Word::from_bits(self.bits(&bits)?, false)
    }
}

/// Decrypts words with a [`SecretKey`].
pub trait DecryptWords: sealed::Decrypt {
    /// The number in a word of any width. One that does not fit `T` is an error.
    fn decrypt_word<T: Integer>(&self, word: &Word) -> Result<T> {
        let (bits, signed) = (self.plain(word)?, word.is_signed());
        let value = T::from_bits(|place| extended(&bits, signed, place));
        ensure!(
            same_number(&bits, signed, value),
            InvalidArgument,
            "the word's value does not fit {}",
            std::any::type_name::<T>()
        );
        Ok(value)
    }

    /// The word's bytes, lowest first. The last is filled with zeros, or with the sign.
    fn decrypt_bytes(&self, word: &Word) -> Result<Vec<u8>> {
        let bits = self.plain(word)?;
        let byte = |first: usize| {
            <u8 as sealed::Integer>::from_bits(|place| {
                extended(&bits, word.is_signed(), first + place)
            })
        };
        Ok((0..bits.len()).step_by(8).map(byte).collect())
    }
}

impl sealed::Encrypt for SecretKey {
    fn bits(&self, bits: &[bool]) -> Result<Vec<Bit>> {
        self.encrypt_bits(bits)
    }
}

impl sealed::Encrypt for PublicKey {
    fn bits(&self, bits: &[bool]) -> Result<Vec<Bit>> {
        self.encrypt_bits(bits)
    }
}

impl sealed::Decrypt for SecretKey {
    fn plain(&self, word: &Word) -> Result<Vec<bool>> {
        self.decrypt_bits(word.bits())
    }
}

impl EncryptWords for SecretKey {}
impl EncryptWords for PublicKey {}
impl DecryptWords for SecretKey {}
