//! An encrypted bit.

use std::{fmt, ops::Not, sync::Arc};

use blindgate_base::Result;
use blindgate_bootstrap::{Params, noise::Noise};
use blindgate_lattice::{KeyId, Lwe};

use crate::{keys::describe, public_key::PackedMask};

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
    key: KeyId,
    lwe: Lwe<u32>,
    noise: Noise,
    form: Form,
}

/// What a bit is besides its LWE ciphertext.
pub(crate) enum Form {
    Plain,
    /// Coefficient `index` of a public-key encryption, whose mask all its bits share.
    Packed {
        mask: Arc<PackedMask>,
        index: usize,
    },
    /// Under the small key and modulo 2^`bits`, with a 1 at 1/2. Its noise is that of the bit before.
    Compact {
        bits: u32,
    },
}

impl Bit {
    pub(crate) fn new(params: &Params, lwe: Lwe<u32>, noise: Noise) -> Self {
        Self::with_form(params, lwe.key_id(), lwe, noise, Form::Plain)
    }

    pub(crate) fn with_form(
        params: &Params,
        key: KeyId,
        lwe: Lwe<u32>,
        noise: Noise,
        form: Form,
    ) -> Self {
        Self(Arc::new(Parts { params: params.clone(), key, lwe, noise, form }))
    }

    /// A bit that the secret key encrypted.
    pub(crate) fn fresh(params: &Params, lwe: Lwe<u32>) -> Self {
        // The mask is uniform, so two of its words make a hash of it.
        let tag = u64::from(lwe.mask()[0]) << 32 | u64::from(lwe.mask()[1]);
        Self::new(params, lwe, Noise { variance: params.noise().fresh().bound(), tag })
    }

    /// The LWE ciphertext. A 0 lies at 0 on the torus, and a 1 at 1/[t](Params::message_modulus).
    ///
    /// That of a [compact](Bit::is_compact) bit is under another key, so restore it first.
    pub fn lwe(&self) -> &Lwe<u32> {
        &self.0.lwe
    }

    /// Whether it comes from [`Evaluator::compact`](crate::Evaluator::compact).
    pub fn is_compact(&self) -> bool {
        matches!(self.0.form, Form::Compact { .. })
    }

    pub(crate) fn form(&self) -> &Form {
        &self.0.form
    }

    /// The same for all clones of a bit, while one of them lives.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// The parameters of its key.
    pub fn params(&self) -> &Params {
        &self.0.params
    }

    /// The identity of its key.
    pub fn key_id(&self) -> KeyId {
        self.0.key
    }

    /// An upper bound on the variance of its noise, with the torus as the unit. For a compact bit, it
    /// is that of the bit before.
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
        if let Form::Compact { bits } = *self.form() {
            lwe.add_public(1 << 31);
            return Bit::with_form(
                self.params(),
                self.key_id(),
                lwe,
                self.noise(),
                Form::Compact { bits },
            );
        }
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
