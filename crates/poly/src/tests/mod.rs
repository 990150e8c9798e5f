//! Every backend and kernel against schoolbook arithmetic. These are unit tests so that they reach
//! the eight-lane portable vector, which runs the AVX-512 logic on any CPU.

mod integer;
mod modular;
mod torus;

use proptest::test_runner::{Config, RngSeed};

use crate::Kernel;

fn kernels() -> Vec<Kernel> {
    [Kernel::available(), Kernel::EIGHT_LANES.to_vec()].concat()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
