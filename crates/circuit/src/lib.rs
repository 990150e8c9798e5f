//! Compiles circuits to few bootstraps, and runs them on encrypted bits. Depend on `blindgate`, which
//! re-exports all of this.

#![forbid(unsafe_code)]

mod checkpoint;
mod course;
mod digest;
mod map;
mod options;
mod plan;
mod program;
mod run;
mod schedule;
mod state;
mod word;

pub use checkpoint::Checkpoint;
pub use options::{Progress, RunOptions};
pub use program::{Outcome, Program};
#[doc(hidden)]
pub use state::{State, Transition};
pub use word::{DecryptWords, EncryptWords, Integer, Word, WordOperand, WordOperations, Words};
