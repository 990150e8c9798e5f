//! Keys, encrypted bits and boolean gates. Depend on `blindgate`, which re-exports all of this.

#![forbid(unsafe_code)]

mod batch;
mod bit;
mod cell;
mod evaluator;
mod gate;
mod keys;
mod parity;
mod sum;

pub use batch::Report;
pub use bit::Bit;
pub use evaluator::Evaluator;
pub use gate::Gate;
pub use keys::{EvaluationKey, PrepareOptions, SecretKey};
