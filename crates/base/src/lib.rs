//! The error type and the file container that blindgate's crates share.

#![forbid(unsafe_code)]

mod error;
#[doc(hidden)]
pub mod file;
mod key_id;
mod options;
#[cfg(feature = "serde")]
#[doc(hidden)]
pub mod with_serde;

pub use error::{Error, ErrorKind, Result};
pub use key_id::KeyId;
pub use options::ReadOptions;
#[cfg(feature = "serde")]
pub use with_serde::AllowInsecure;

/// Without the feature `serde`, there is nothing to implement.
#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! serde_as_file {
    ($($anything:tt)*) => {};
}
