//! The work of the suite `poly`, which both sides compile. ntl.cpp repeats it.

use std::time::Instant;

/// Reproducible words, by SplitMix64.
pub fn words(seed: u64) -> impl Iterator<Item = u64> {
    (1..).map(move |index: u64| {
        let x = (seed << 32 | index).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ x >> 31
    })
}

/// Uniform coefficients up to 2^17, as in the FFNT paper.
pub fn integers(degree: usize, seed: u64) -> Vec<i32> {
    words(seed).take(degree).map(|word| (word as i64 >> 46) as i32).collect()
}

pub fn residues(degree: usize, prime: u64, seed: u64) -> Vec<u64> {
    words(seed).take(degree).map(|word| word % prime).collect()
}

/// What the two sides compare, to know that they computed the same product.
pub fn digest(words: impl IntoIterator<Item = u64>) -> u64 {
    words
        .into_iter()
        .fold(0, |digest, word| (digest.rotate_left(7) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// The milliseconds of one call, over at least 10 ms of calls and after one to fill the caches.
pub fn time(mut call: impl FnMut()) -> f64 {
    call();
    let (start, mut calls) = (Instant::now(), 0);
    while start.elapsed().as_millis() < 10 {
        call();
        calls += 1;
    }
    start.elapsed().as_secs_f64() * 1e3 / f64::from(calls)
}
