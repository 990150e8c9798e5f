//! The parameters, which are fixed for good. docs/applications.md derives their noise.

use std::sync::LazyLock;

use blindgate_base::{KeyId, Result};
use blindgate_lattice::{BaseLog, Gadget, Levels, Rank, RowLayout, Sigma, Torus};
use blindgate_poly::{Degree, Poly};

/// Names these numbers in every message.
pub(crate) const VERSION: u32 = 1;
/// The bytes in a *page*, which is one polynomial with a byte in each coefficient.
pub(crate) const PAGE: usize = 2048;
/// The top bytes that travel of each word in a query's bodies, an answer's masks and an answer's bodies.
pub(crate) const QUERY_BYTES: usize = 5;
pub(crate) const MASK_BYTES: usize = 3;
pub(crate) const BODY_BYTES: usize = 2;

pub(crate) struct Scheme {
    pub rank: Rank,
    pub degree: Degree,
    pub gadget: Gadget,
    pub sigma: Sigma,
}

pub(crate) static SCHEME: LazyLock<Scheme> =
    LazyLock::new(|| Scheme::new().expect("every test uses these numbers"));

impl Scheme {
    fn new() -> Result<Self> {
        Ok(Self {
            rank: Rank::new(1)?,
            degree: Degree::new(PAGE)?,
            gadget: Gadget::new(BaseLog::new(20), Levels::new(1))?,
            // More than 128 bits need. It is free, since rounding a query to 5 bytes adds far more.
            sigma: Sigma::new(1.0 / (1u64 << 44) as f64)?,
        })
    }

    pub(crate) fn query_rows(&self, key: KeyId) -> RowLayout {
        RowLayout { key, rank: self.rank, degree: self.degree, body_bytes: QUERY_BYTES }
    }
}

/// The bytes of the page that is nearest to `phase`.
pub(crate) fn nearest_page(phase: &Poly<u64>) -> impl Iterator<Item = u8> {
    phase.coefficients().iter().map(|word| word.top_bits(8) as u8)
}
