//! Keys, encrypted bits and boolean gates. Depend on `blindgate`, which re-exports all of this.

#![forbid(unsafe_code)]

mod batch;
mod bit;
mod bit_list;
mod bundle;
mod cell;
mod compact;
mod evaluator;
mod gate;
mod keys;
mod parity;
mod public_key;
mod sum;

pub use batch::Report;
pub use bit::Bit;
pub use bundle::{Bundle, Group};
pub use evaluator::Evaluator;
pub use gate::Gate;
pub use keys::{EvaluationKey, PrepareOptions, SecretKey};
pub use public_key::PublicKey;
#[doc(hidden)]
pub use {bit::Encoding, sum::Rotation};
