//! Words as fractions, and messages on them.

use std::fmt::Debug;

use blindgate_base::{Result, ensure};

/// A point on the torus R/Z: a `u16`, `u32` or `u64`, read as a fraction of its range.
pub trait Torus: sealed::Word + Copy + Debug + Default + Eq + Send + Sync + 'static {
    /// The width of the word.
    const BITS: u32;

    /// The point as a number from −1/2 to 1/2.
    fn to_fraction(self) -> f64 {
        self.widen() as i64 as f64 / (1u128 << 64) as f64
    }

    /// The nearest point of another width. A tie goes to the even one, so the error has no bias.
    #[inline]
    fn rounded<U: Torus>(self) -> U {
        U::truncate(round_to_bits(self.widen(), U::BITS))
    }

    /// The top `bits` bits (1 to 64) as an integer, rounded like [`rounded`](Torus::rounded).
    #[doc(hidden)]
    #[inline]
    fn top_bits(self, bits: u32) -> u64 {
        round_to_bits(self.widen(), bits)
    }

    /// The same point on 64 bits.
    #[doc(hidden)]
    fn widen(self) -> u64;

    /// An integer modulo 2^BITS.
    #[doc(hidden)]
    fn truncate(integer: u64) -> Self;

    /// `self + factor · other`
    #[doc(hidden)]
    fn add_product(self, factor: Self, other: Self) -> Self;
}

#[inline]
fn round_to_bits(word: u64, bits: u32) -> u64 {
    let dropped = 64 - bits;
    if dropped == 0 {
        return word;
    }
    word.wrapping_add((1 << (dropped - 1)) - 1 + (word >> dropped & 1)) >> dropped
}

pub(crate) mod sealed {
    pub trait Word: bytemuck::Pod + zeroize::DefaultIsZeroes {
        /// The word whose little-endian bytes `self` holds.
        fn little_endian(self) -> Self;
    }
}

macro_rules! torus {
    ($($word:ty),*) => {$(
        impl sealed::Word for $word {
            #[inline(always)]
            fn little_endian(self) -> Self {
                Self::from_le(self)
            }
        }

        impl Torus for $word {
            const BITS: u32 = <$word>::BITS;

            #[inline(always)]
            fn widen(self) -> u64 {
                u64::from(self) << (64 - Self::BITS)
            }

            #[inline(always)]
            fn truncate(integer: u64) -> Self {
                integer as Self
            }

            #[inline(always)]
            fn add_product(self, factor: Self, other: Self) -> Self {
                self.wrapping_add(factor.wrapping_mul(other))
            }
        }
    )*};
}
torus!(u16, u32, u64);

/// The number t of messages. Message m lies at m/t on the torus, so it survives noise below 1/2t.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MessageModulus(u32);

impl MessageModulus {
    /// Accepts any t from 2 to 2^16. It need not divide the word's range.
    pub fn new(t: u32) -> Result<Self> {
        ensure!(
            (2..=1 << 16).contains(&t),
            InvalidArgument,
            "a message modulus is from 2 to 2^16, not {t}"
        );
        Ok(Self(t))
    }

    /// t as a number.
    pub fn get(self) -> u32 {
        self.0
    }

    /// The point nearest to `message`/t, modulo 1.
    pub fn encode<T: Torus>(self, message: u32) -> T {
        // A product and not a quotient, since a division's time depends on its operands.
        let step = u128::MAX / u128::from(self.0) + 1;
        let point = step.wrapping_mul(message.into()).wrapping_add(1 << (127 - T::BITS));
        T::truncate((point >> (128 - T::BITS)) as u64)
    }

    /// The message nearest to `phase`.
    pub fn decode<T: Torus>(self, phase: T) -> u32 {
        let raised = phase.widen().wrapping_add((1 << 63) / u64::from(self.0));
        ((u128::from(raised) * u128::from(self.0)) >> 64) as u32
    }
}
