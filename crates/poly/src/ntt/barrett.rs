//! Barrett's reduction, for a modulus of many words and a quotient of one.

/// A modulus q of at least 2, in little-endian words with no leading zero.
#[derive(Debug)]
pub(super) struct Barrett {
    pub words: Vec<u64>,
    pub bits: u32,
    /// Just under 2^(bits + 62)/q.
    reciprocal: u64,
}

impl Barrett {
    pub(super) fn new(words: &[u64]) -> Self {
        let bits = 64 * words.len() as u32 - words[words.len() - 1].leading_zeros();
        let top = window(words, bits as i32 - 64);
        Self {
            words: words.to_vec(),
            bits,
            reciprocal: ((1 << 126) / (u128::from(top) + 1)) as u64,
        }
    }

    /// Reduces `x`, which is below 2^52·q and has one word more than q. That word becomes 0.
    #[inline(always)]
    pub(super) fn reduce(&self, x: &mut [u64]) {
        // The estimate is never too large, and short by less than 2^-6 before it is rounded down.
        let top = window(x, self.bits as i32 - 8);
        self.subtract(((u128::from(top) * u128::from(self.reciprocal)) >> 70) as u64, x);
        let (low, high) = x.split_at(self.words.len());
        if high[0] != 0 || !self.exceeds(low) {
            self.subtract(1, x);
        }
    }

    /// x·factor modulo q, for a reduced `x` with one word more than q, and a factor below 2^52.
    pub(super) fn multiply(&self, x: &mut [u64], factor: u64) {
        let mut carry = 0;
        for word in x.iter_mut() {
            let product = u128::from(*word) * u128::from(factor) + carry;
            (*word, carry) = (product as u64, product >> 64);
        }
        self.reduce(x);
    }

    /// −x modulo q, as a number from 1 to q.
    pub(super) fn negate(&self, x: &mut [u64]) {
        self.subtract(1, x);
        let mut carry = true;
        for word in x {
            (*word, carry) = (!*word).overflowing_add(carry.into());
        }
    }

    /// Whether q > x, for an `x` of as many words.
    #[inline(always)]
    pub(super) fn exceeds(&self, x: &[u64]) -> bool {
        x.iter().rev().lt(self.words.iter().rev())
    }

    /// x −= multiple·q
    #[inline(always)]
    fn subtract(&self, multiple: u64, x: &mut [u64]) {
        let (low, high) = x.split_at_mut(self.words.len());
        let mut borrow = 0;
        for (word, &q) in low.iter_mut().zip(&self.words) {
            let product = u128::from(multiple) * u128::from(q) + u128::from(borrow);
            let (difference, borrowed) = word.overflowing_sub(product as u64);
            (*word, borrow) = (difference, (product >> 64) as u64 + u64::from(borrowed));
        }
        high[0] = high[0].wrapping_sub(borrow);
    }
}

/// The 64 bits of a number from bit `start` on. Bits outside its words are 0.
#[inline(always)]
pub(super) fn window(words: &[u64], start: i32) -> u64 {
    let word = |index: i32| u128::from(words.get(index as usize).copied().unwrap_or(0));
    let index = start >> 6;
    ((word(index + 1) << 64 | word(index)) >> (start & 63)) as u64
}
