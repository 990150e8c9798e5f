//! Boolean gates on encrypted bits, by FHEW/TFHE gate bootstrapping.
//!
//! The client keeps a [`SecretKey`], and gives the server an [`EvaluationKey`]. From that the server
//! prepares an [`Evaluator`], which computes on [`Bit`]s that it cannot read.
//!
//! ```
//! use blindgate::{Gate, Params, SecretKey};
//!
//! let secret = SecretKey::generate(&Params::default())?;
//! let server = secret.evaluation_key()?.prepare()?;
//! let (a, b) = (secret.encrypt(true)?, secret.encrypt(false)?);
//!
//! let c = server.nand(&a, &b)?;
//! assert!(secret.decrypt(&c)?);
//!
//! // Independent gates are faster together, and use every core.
//! let outputs = server.batch(&[Gate::and(&a, &b), Gate::full_adder(&a, &b, &c)])?;
//! let plain: Vec<bool> = outputs.iter().map(|bit| secret.decrypt(bit)).collect::<Result<_, _>>()?;
//! assert_eq!(plain, [false, false, true]);
//! # Ok::<(), blindgate::Error>(())
//! ```
//!
//! For arithmetic, see [`Word`] and the [`prelude`]. [`netlist`] builds or reads whole circuits, and a
//! [`Program`] runs them in few bootstraps.
//!
//! Keys and bits travel with `write_to` and `read_from`, or with serde. A [`Bundle`] holds many bits, and
//! a [`PublicKey`] lets others encrypt.
//!
//! [`netlist::ciphers`] turns data under AES or PRINCE into encrypted bits, and [`pir`] fetches a record
//! without telling the server which.
//!
//! Unoptimised gates are some 30 times slower, so put this in your `Cargo.toml`:
//!
//! ```toml
//! [profile.dev.package."*"]
//! opt-level = 3
//! ```
//!
//! The layers below the gates are for people who build schemes of their own: [`poly`], [`lattice`],
//! [`switch`] and [`bootstrap`].

#![forbid(unsafe_code)]

#[cfg(feature = "serde")]
pub use blindgate_base::AllowInsecure;
pub use blindgate_base::{Error, ErrorKind, KeyId, ReadOptions, Result};
#[doc(inline)]
pub use blindgate_bootstrap::{self as bootstrap, Params};
pub use blindgate_circuit::{Checkpoint, Outcome, Program, Progress, RunOptions, Word};
#[doc(hidden)]
pub use blindgate_circuit::{State, Transition};
pub use blindgate_gates::{
    Bit, Bundle, EvaluationKey, Evaluator, Gate, Group, PrepareOptions, PublicKey, Report,
    SecretKey,
};
#[doc(inline)]
pub use {
    blindgate_lattice as lattice, blindgate_netlist as netlist, blindgate_pir as pir,
    blindgate_poly as poly, blindgate_switch as switch,
};

/// What computing on [`Word`]s needs: `use blindgate::prelude::*;`.
pub mod prelude {
    pub use blindgate_circuit::{
        DecryptWords, EncryptWords, Integer, WordOperand, WordOperations, Words,
    };

    pub use crate::{Bit, EvaluationKey, Evaluator, Params, PublicKey, SecretKey, Word};
}

/// Runs the programs in the README and the docs as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/gates.md")]
#[doc = include_str!("../docs/polynomials.md")]
#[doc = include_str!("../docs/circuits.md")]
#[doc = include_str!("../docs/applications.md")]
struct Manual;
