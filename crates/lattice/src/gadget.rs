//! Gadget decomposition: a torus word as a few small digits.

use blindgate_base::{Result, ensure};

use crate::Torus;

/// The base of a [`Gadget`], as its binary logarithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BaseLog(u32);

impl BaseLog {
    /// The base 2^`bits`.
    pub const fn new(bits: u32) -> Self {
        Self(bits)
    }
}

/// The number of digits of a [`Gadget`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Levels(usize);

impl Levels {
    /// This many digits.
    pub const fn new(count: usize) -> Self {
        Self(count)
    }
}

/// A way to write a torus word as d₁/B + d₂/B² + …, with each digit from −B/2 to B/2.
///
/// A ciphertext multiplied by digits gains far less noise than one multiplied by the word.
///
/// ```
/// use blindgate_lattice::{BaseLog, Gadget, Levels};
///
/// let gadget = Gadget::new(BaseLog::new(4), Levels::new(3))?;
/// assert_eq!(gadget.decompose(0x1f3a_u16), [2, -1, 4]); // 0x1f3a ≈ 0x2000 − 0x100 + 0x40
/// # Ok::<(), blindgate_base::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gadget {
    base_log: u32,
    levels: usize,
}

impl Gadget {
    /// Accepts a base from 2 to 2^30, with at most 62 bits in all the digits together.
    pub fn new(BaseLog(base_log): BaseLog, Levels(levels): Levels) -> Result<Self> {
        ensure!(
            (1..=30).contains(&base_log) && (1..=62 / base_log as usize).contains(&levels),
            InvalidArgument,
            "a gadget has digits of 1 to 30 bits and 1 to 62 bits in all, not {levels} of {base_log}"
        );
        Ok(Self { base_log, levels })
    }

    /// The binary logarithm of the base.
    pub fn base_log(self) -> u32 {
        self.base_log
    }

    /// The number of digits.
    pub fn levels(self) -> usize {
        self.levels
    }

    /// The bits of a word that the digits keep. The rest is rounded off.
    pub fn precision(self) -> u32 {
        self.base_log * self.levels as u32
    }

    /// The digits of `word`, most significant first. Over uniform words each has mean zero, as long
    /// as the digits keep fewer bits than the word has.
    pub fn decompose<T: Torus>(self, word: T) -> Vec<i32> {
        let mut digits = vec![0; self.levels];
        self.decompose_all(&[word], &mut digits);
        digits
    }

    /// The value on the torus of a 1 in the digit `level`, counted from 0.
    #[doc(hidden)]
    pub fn weight(self, level: usize) -> u64 {
        1 << (64 - self.base_log * (level as u32 + 1))
    }

    /// Writes the first digit of every word, then the second of every word, and so on.
    ///
    /// A digit of exactly B/2 takes the sign that leaves the next one smaller. That removes the bias,
    /// and in base 4 it lowers the mean square from 1.5 to 1.3.
    #[doc(hidden)]
    #[inline(always)]
    pub fn decompose_all<T: Torus>(self, words: &[T], digits: &mut [i32]) {
        let (bits, precision) = (self.base_log, self.precision());
        let (half, low_digit) = (1u64 << (bits - 1), (1u64 << bits) - 1);
        // The first digit has no next one, so the first bit that is rounded off settles its tie.
        let coin = |word: &T| word.widen() >> (63 - precision) & 1;
        let mut rests: Vec<u64> = vec![0; words.len()];
        for (rest, word) in rests.iter_mut().zip(words) {
            *rest = word.top_bits(precision);
        }
        for (level, digits) in digits.chunks_exact_mut(words.len()).enumerate().rev() {
            for ((digit, rest), word) in digits.iter_mut().zip(&mut rests).zip(words) {
                let (low, high) = (*rest & low_digit, *rest >> bits);
                let up_on_tie = if level == 0 { coin(word) } else { high >> (bits - 1) & 1 };
                let carry = (low + half - 1 + up_on_tie) >> bits;
                (*digit, *rest) = (low.wrapping_sub(carry << bits) as i32, high + carry);
            }
        }
    }
}
