//! The work of the suites `gates` and `integers`, which both sides compile.

use std::time::Instant;

/// Dependent gates in one round of `nand`.
pub const CHAIN: usize = 16;
/// Independent gates in one round of `nand-batch`.
pub const BATCH: usize = 64;

/// The operands of each integer operation.
#[cfg(feature = "integers")]
pub const OPERANDS: [u32; 2] = [0x9e37_79b9, 0xb7e1_5162];

/// Pairs of these cover the whole truth table.
pub fn input(index: usize) -> bool {
    index % 5 < 3
}

pub fn chain_result() -> bool {
    (1..=CHAIN).fold(input(0), |a, index| !(a && input(index)))
}

pub fn batch_result() -> Vec<bool> {
    (0..BATCH).map(|gate| !(input(2 * gate) && input(2 * gate + 1))).collect()
}

/// The result of `work`, and the milliseconds for each of its `operations`.
pub fn timed<T>(operations: usize, work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64() * 1e3 / operations as f64)
}
