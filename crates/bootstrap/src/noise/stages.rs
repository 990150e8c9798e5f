//! The noise that each primitive adds, for binary keys.

use blindgate_lattice::{Dimension, Gadget, Rank, Sigma, Torus};
use blindgate_poly::Degree;

use super::{KEY_DEVIATIONS, Variance};

/// What an external product or a CMUX adds to each coefficient, for an RGSW encryption of a bit. The
/// bit is taken to be 1, which is the noisier case.
///
/// `sigma` is the noise of the RGSW ciphertext, and `backend_error` the multiplier's `error_variance`.
///
/// ```
/// use blindgate_bootstrap::noise;
/// use blindgate_lattice::{BaseLog, Gadget, Levels, Rank, Sigma};
/// use blindgate_poly::Degree;
///
/// let gadget = Gadget::new(BaseLog::new(18), Levels::new(1))?;
/// let cmux = noise::external_product(Rank::new(3)?, Degree::new(512)?, gadget, Sigma::new(1e-11)?, 0.0);
/// // After a tree of 16 CMUXes, 4-bit messages still decrypt.
/// assert!(noise::failure_log2(1.0 / 32.0, (cmux * 16.0).bound()) < -128.0);
/// # Ok::<(), blindgate_base::Error>(())
/// ```
pub fn external_product(
    rank: Rank,
    degree: Degree,
    gadget: Gadget,
    sigma: Sigma,
    backend_error: f64,
) -> Variance {
    let large = (rank.get() * degree.get()) as f64;
    let (samples, from_key) = rgsw_noise(rank, degree, gadget, sigma);
    let per_word = rounding(gadget.precision()) + backend_error;
    Variance::varying(from_key, 2.0 / samples) + through_key(per_word, large)
}

/// What a key switch from a key of dimension `from` adds, when its own key has words of type `T` and
/// noise `sigma`.
pub fn key_switch<T: Torus>(from: Dimension, gadget: Gadget, sigma: Sigma) -> Variance {
    let (large, base) = (from.get() as f64, libm::ldexp(1.0, gadget.base_log() as i32));
    // A digit is uniform, unless the one below it was a tie, which makes it smaller.
    let after_tie = (base / 2.0 - 1.0) * (base - 1.0) / 6.0;
    let (mut squares, mut tie) = (0.0, 0.0);
    for _ in 0..gadget.levels() {
        squares += tie * after_tie + (1.0 - tie) * uniform_digit(gadget);
        tie = (1.0 - tie) / base;
    }
    // Independent rows would spread by 2/rows. The rest covers the correlation of adjacent digits.
    let from_key = Variance::varying(
        large * squares * sampled(sigma, T::BITS),
        3.0 / (large * gadget.levels() as f64),
    );
    let from_mask = Variance::varying(rounding(gadget.precision()) * large / 2.0, 1.0 / large);
    from_key + from_mask + Variance::fixed(rounding(T::BITS))
}

/// What a centred modulus switch of `word_bits`-bit words to 2^`bits` adds. Each rounding error meets
/// a key bit less 1/2, which is ±1/2 whatever the key.
pub(super) fn modulus_switch(small: Dimension, word_bits: u32, bits: u32) -> Variance {
    let per_word = rounding(bits) + 2.0 * rounding(word_bits);
    Variance::fixed(per_word * (small.get() as f64 / 4.0 + 1.0))
}

/// The number of noise samples that an external product sums, and the variance of that sum.
pub(super) fn rgsw_noise(rank: Rank, degree: Degree, gadget: Gadget, sigma: Sigma) -> (f64, f64) {
    let samples = ((rank.get() + 1) * gadget.levels() * degree.get()) as f64;
    (samples, samples * uniform_digit(gadget) * stored_row(sigma))
}

/// The noise of a GLWE row of a key, whose body is rounded to the bytes that matter.
fn stored_row(sigma: Sigma) -> f64 {
    sampled(sigma, 64) + rounding(8 * sigma.body_bytes() as u32)
}

/// The noise of a public-key encryption: the key's own through the sender's binary polynomials, and the
/// sender's noise and rounding through the key.
pub(super) fn public_encryption(large: f64, sigma: Sigma) -> Variance {
    // Half of the first term is one sum of noises, which a key may have at many times its mean square.
    // Each coefficient has its own, and one more deviation covers the largest of them.
    let half = stored_row(sigma) * large / 4.0;
    let from_key = Variance::varying(half, 2.0 / large)
        + Variance { expected: half, bound: half * (KEY_DEVIATIONS + 1.0).powi(2) };
    from_key + through_key(sampled(sigma, 64) + rounding(32), large)
}

/// An error in every word of a ciphertext, as its phase sees it: half of the key's bits are 1.
pub(super) fn through_key(per_word: f64, dimension: f64) -> Variance {
    Variance::varying(per_word * (1.0 + dimension / 2.0), 1.0 / dimension)
}

/// The variance of rounding to `bits` bits.
pub(super) fn rounding(bits: u32) -> f64 {
    libm::ldexp(1.0 / 12.0, -2 * bits as i32)
}

/// The variance of the sampler, which rounds to `bits` bits.
pub(super) fn sampled(sigma: Sigma, bits: u32) -> f64 {
    sigma.get() * sigma.get() + rounding(bits)
}

/// The mean square of a uniform balanced digit.
fn uniform_digit(gadget: Gadget) -> f64 {
    (libm::ldexp(1.0, 2 * gadget.base_log() as i32) + 2.0) / 12.0
}
