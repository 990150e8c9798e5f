//! What a reader accepts.

use crate::{KeyId, Result, ensure};

/// Choices for reading a key or a ciphertext. The defaults are strict.
#[derive(Clone, Debug)]
#[must_use]
pub struct ReadOptions {
    max_bytes: u64,
    pub(crate) key: Option<KeyId>,
    params: Option<(&'static str, Vec<u8>)>,
    allow_insecure: bool,
    allow_frequent_failures: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            max_bytes: 1 << 30,
            key: None,
            params: None,
            allow_insecure: false,
            allow_frequent_failures: false,
        }
    }
}

impl ReadOptions {
    /// Refuses an object that takes more than `bytes`, in the file or once its masks are expanded. The
    /// default is 1 GiB, which holds some 170,000 bits under the default preset. While an object is
    /// being read, its file is in memory beside it.
    pub fn max_bytes(mut self, bytes: u64) -> Self {
        self.max_bytes = bytes;
        self
    }

    /// Refuses an object of any other key.
    pub fn key(mut self, key: KeyId) -> Self {
        self.key = Some(key);
        self
    }

    /// Accepts parameters with less than 128 bits of security. **Others may then be able to read what
    /// is encrypted under them.**
    pub fn allow_insecure(mut self) -> Self {
        self.allow_insecure = true;
        self
    }

    /// Accepts parameters whose gates fail more often than once in 2^128. **Whoever learns of wrong
    /// results may then be able to work out the key.**
    pub fn allow_frequent_failures(mut self) -> Self {
        self.allow_frequent_failures = true;
        self
    }

    /// Refuses an object of any other parameters, given by their name and their bytes in a file.
    #[doc(hidden)]
    pub fn params(mut self, name: &'static str, bytes: Vec<u8>) -> Self {
        self.params = Some((name, bytes));
        self
    }

    #[doc(hidden)]
    pub fn expected_params(&self) -> Option<(&'static str, &[u8])> {
        self.params.as_ref().map(|(name, bytes)| (*name, &bytes[..]))
    }

    /// Whether weak security, and whether frequent failures, are accepted.
    #[doc(hidden)]
    pub fn opt_outs(&self) -> (bool, bool) {
        (self.allow_insecure, self.allow_frequent_failures)
    }

    /// Refuses `count` things of `size` bytes each, if that passes the limit.
    #[doc(hidden)]
    pub fn check_size(&self, count: u64, size: u64) -> Result<()> {
        let (bytes, limit) = (u128::from(count) * u128::from(size), self.max_bytes);
        ensure!(
            bytes <= u128::from(limit).min(isize::MAX as u128),
            TooLarge,
            "the file's contents take {bytes} bytes, and the limit is {limit}; `read_with` takes a higher `max_bytes`"
        );
        Ok(())
    }
}
