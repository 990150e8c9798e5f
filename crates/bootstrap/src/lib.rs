//! Bootstrapping: turning a noisy LWE ciphertext into a clean one, and applying a table on the way.
//!
//! [`refresh`] decrypts under encryption, on any [`Accumulator`]. [`BlindRotation`] is the fast
//! accumulator. [`Params`] holds a validated set of sizes, and [`noise`] predicts how often they fail.
//! [`fhew`] is the scheme of the FHEW paper, for study.

#![forbid(unsafe_code)]

mod accumulator;
mod bootstrapper;
pub mod fhew;
mod keys;
pub mod noise;
mod params;
mod rotation;
mod table;

pub use accumulator::{Accumulator, refresh};
pub use params::{Params, ParamsBuilder};
pub use rotation::{BlindRotation, RotationKey, RotationState};
pub use table::Table;
#[doc(hidden)]
pub use {
    bootstrapper::{Bootstrapper, Job, Rotated},
    keys::{BootstrapKey, PublicKey, SecretKeys},
};
