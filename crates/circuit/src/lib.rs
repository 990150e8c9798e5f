//! Compiles circuits to few bootstraps, and runs them on encrypted bits. Depend on `blindgate`, which
//! re-exports all of this.

#![forbid(unsafe_code)]

mod map;
mod plan;
mod program;
mod schedule;
mod word;

pub use program::{Outcome, Program, Progress, RunOptions};
pub use word::{DecryptWords, EncryptWords, Integer, Word, WordOperand, WordOperations, Words};
