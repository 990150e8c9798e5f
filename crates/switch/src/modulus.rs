//! Modulus switching (FHEW, §3).

use blindgate_base::{Result, ensure};
use blindgate_lattice::{Lwe, Random, Torus};

/// A small ciphertext modulus q.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Modulus {
    bits: u32,
}

impl Modulus {
    /// Accepts a power of two from 2 to 2^31.
    pub fn new(q: u32) -> Result<Self> {
        ensure!(
            q >= 2 && q.is_power_of_two(),
            InvalidArgument,
            "a modulus is a power of two from 2 to 2^31, not {q}"
        );
        Ok(Self { bits: q.ilog2() })
    }

    /// q as a number.
    pub fn get(self) -> u32 {
        1 << self.bits
    }

    fn nearest(self, word: u64) -> u32 {
        (word.top_bits(self.bits) as u32) << (32 - self.bits)
    }
}

/// An LWE ciphertext whose words are all multiples of 1/q, so that they are integers modulo q.
#[derive(Clone, Debug)]
pub struct Rounded {
    lwe: Lwe<u32>,
    modulus: Modulus,
}

impl Rounded {
    /// Rounds each word to nearest. That adds a variance of (‖key‖² + 1)/12q².
    pub fn nearest<T: Torus>(lwe: &Lwe<T>, modulus: Modulus) -> Self {
        Self { lwe: lwe.map(|word| modulus.nearest(word.widen())), modulus }
    }

    /// Rounds to nearest, for a binary key. That adds a variance of (n/4 + 1)/12q².
    ///
    /// A key bit is 1/2 on average, so half of the mask's summed rounding errors is known to reach the
    /// phase. Putting it into the body cancels it, and with it half of the variance.
    pub fn centered<T: Torus>(lwe: &Lwe<T>, modulus: Modulus) -> Self {
        let half_error = |word: u64| modulus.nearest(word).widen().wrapping_sub(word) as i64 >> 1;
        let mut wide = lwe.rounded::<u64>();
        let known = wide.mask().iter().map(|&word| half_error(word)).fold(0, i64::wrapping_add);
        wide.add_public(known as u64);
        Self::nearest(&wide, modulus)
    }

    /// Rounds each word up with the probability of its fraction (FHEW, Lemma 5). That adds a variance
    /// of (‖key‖² + 1)/6q², and is unbiased for any ciphertext.
    pub fn randomized<T: Torus>(lwe: &Lwe<T>, modulus: Modulus, random: &mut Random) -> Self {
        let round = |word: T| {
            let mut coin = [0u64];
            random.fill(&mut coin);
            let raised = word.widen().wrapping_add(coin[0] >> modulus.bits);
            ((raised >> (64 - modulus.bits)) as u32) << (32 - modulus.bits)
        };
        Self { lwe: lwe.map(round), modulus }
    }

    /// The modulus q.
    pub fn modulus(&self) -> Modulus {
        self.modulus
    }

    /// The ciphertext on the torus.
    pub fn lwe(&self) -> &Lwe<u32> {
        &self.lwe
    }

    /// The mask as integers below q.
    pub fn mask(&self) -> impl Iterator<Item = u32> {
        self.lwe.mask().iter().map(|word| word >> (32 - self.modulus.bits))
    }

    /// The body as an integer below q.
    pub fn body(&self) -> u32 {
        self.lwe.body() >> (32 - self.modulus.bits)
    }
}
