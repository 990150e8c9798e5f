//! One module for each subcommand.

pub mod decrypt;
pub mod encrypt;
pub mod eval;
pub mod inspect;
pub mod keygen;
pub mod run;
pub mod stats;
