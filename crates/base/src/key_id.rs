//! The identity of a key.

use std::fmt;

use crate::{Result, ensure};

/// The public name of a secret key. It catches mix-ups, and authenticates nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct KeyId([u8; 16]);

impl KeyId {
    /// The identity with these bytes.
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The bytes, in the order in which `Display` prints them.
    pub fn to_bytes(self) -> [u8; 16] {
        self.0
    }

    /// Refuses a ciphertext of another key.
    #[doc(hidden)]
    pub fn expect(self, found: KeyId) -> Result<()> {
        ensure!(
            self == found,
            KeyMismatch,
            "the ciphertext belongs to key {found}, not to key {self}"
        );
        Ok(())
    }
}

impl fmt::Display for KeyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

impl fmt::Debug for KeyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
