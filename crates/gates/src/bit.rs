//! An encrypted bit.

use std::{fmt, ops::Not, sync::Arc};

use blindgate_base::Result;
use blindgate_bootstrap::{Params, noise::Noise};
use blindgate_lattice::{KeyId, Lwe};

use crate::keys::describe;

/// An encrypted bit. Any `Bit` is a valid input of any gate under the same key.
///
/// Clones are cheap. `!&bit` is its negation, which needs no key. There is no `==`: it would compare
/// ciphertexts, not the bits in them.
///
/// ```compile_fail,E0369
/// fn same(a: blindgate_gates::Bit, b: blindgate_gates::Bit) -> bool {
///     a == b
/// }
/// ```
#[derive(Clone)]
pub struct Bit(Arc<Parts>);

struct Parts {
    params: Params,
    lwe: Lwe<u32>,
    noise: Noise,
}

impl Bit {
    pub(crate) fn new(params: &Params, lwe: Lwe<u32>, noise: Noise) -> Self {
        Self(Arc::new(Parts { params: params.clone(), lwe, noise }))
    }

    /// The LWE ciphertext. A 0 lies at 0 on the torus, and a 1 at 1/[t](Params::message_modulus).
    pub fn lwe(&self) -> &Lwe<u32> {
        &self.0.lwe
    }

    /// The parameters of its key.
    pub fn params(&self) -> &Params {
        &self.0.params
    }

    /// The identity of its key.
    pub fn key_id(&self) -> KeyId {
        self.0.lwe.key_id()
    }

    /// An upper bound on the variance of its noise, with the torus as the unit.
    pub fn variance_bound(&self) -> f64 {
        self.0.noise.variance
    }

    pub(crate) fn noise(&self) -> Noise {
        self.0.noise
    }

    pub(crate) fn is_copy_of(&self, other: &Bit) -> bool {
        let (a, b) = (self.lwe(), other.lwe());
        a.body() == b.body() && a.mask() == b.mask()
    }

    /// Refuses a bit of other parameters or another key.
    pub(crate) fn expect(&self, params: &Params, key: KeyId) -> Result<()> {
        params.expect(self.params())?;
        key.expect(self.key_id())
    }
}

/// Where `bit` lies on the torus.
pub(crate) fn encode(params: &Params, bit: bool) -> u32 {
    params.message_modulus().encode(bit.into())
}

impl Not for &Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        let mut lwe = self.lwe().clone();
        lwe.scale(-1);
        lwe.add_public(encode(self.params(), true));
        Bit::new(self.params(), lwe, self.noise())
    }
}

impl Not for Bit {
    type Output = Bit;

    fn not(self) -> Bit {
        !&self
    }
}

impl fmt::Debug for Bit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(f, "Bit", self.params(), self.key_id())
    }
}
