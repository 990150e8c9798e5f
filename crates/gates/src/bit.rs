//! An encrypted bit.

use std::{
    fmt,
    ops::Not,
    sync::{Arc, OnceLock},
};

use blindgate_base::Result;
use blindgate_bootstrap::{Params, noise::Noise};
use blindgate_lattice::{KeyId, Lwe, MaskSeed};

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
    form: Form,
    /// A seeded or packed bit is expanded when it is first used.
    expanded: OnceLock<(Lwe<u32>, Noise)>,
}

/// What a bit is besides its LWE ciphertext.
#[derive(Clone)]
pub(crate) enum Form {
    Plain,
    /// An encryption by the secret key.
    Seeded {
        mask: MaskSeed,
        body: u32,
    },
    /// A wire inside a circuit, with a 1 at 1/2. Users never hold one.
    Parity,
    /// Coefficient `index` of a public-key encryption, whose mask all its bits share.
    Packed {
        mask: Arc<PackedMask>,
        index: usize,
        body: u32,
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
        Self(Arc::new(Parts { params: params.clone(), key, form, expanded: (lwe, noise).into() }))
    }

    /// A seeded or packed bit, which takes little memory until it is used.
    pub(crate) fn unexpanded(params: &Params, key: KeyId, form: Form) -> Self {
        Self(Arc::new(Parts { params: params.clone(), key, form, expanded: OnceLock::new() }))
    }

    /// The same bit, whose expansion is not kept when this copy is dropped.
    #[doc(hidden)]
    pub fn working_copy(&self) -> Self {
        match self.0.expanded.get() {
            Some(_) => self.clone(),
            None => Self::unexpanded(self.params(), self.key_id(), self.form().clone()),
        }
    }

    fn expanded(&self) -> &(Lwe<u32>, Noise) {
        let params = self.params();
        self.0.expanded.get_or_init(|| match self.form() {
            Form::Seeded { mask, body } => {
                let lwe = Lwe::seeded(self.key_id(), params.dimension(), mask.clone(), *body);
                // The mask is uniform, so two of its words make a hash of it.
                let tag = u64::from(lwe.mask()[0]) << 32 | u64::from(lwe.mask()[1]);
                (lwe, Noise { variance: params.noise().fresh().bound(), tag })
            }
            Form::Packed { mask, index, body } => mask.expand(params, *index, *body),
            _ => unreachable!("every other form is made with its ciphertext"),
        })
    }

    /// The LWE ciphertext. A 0 lies at 0 on the torus, and a 1 at 1/[t](Params::message_modulus).
    ///
    /// That of a [compact](Bit::is_compact) bit is under another key, so restore it first.
    pub fn lwe(&self) -> &Lwe<u32> {
        &self.expanded().0
    }

    /// Whether it comes from [`Evaluator::compact`](crate::Evaluator::compact).
    pub fn is_compact(&self) -> bool {
        matches!(self.0.form, Form::Compact { .. })
    }

    pub(crate) fn form(&self) -> &Form {
        &self.0.form
    }

    pub(crate) fn encoding(&self) -> Encoding {
        if matches!(self.0.form, Form::Parity) { Encoding::Parity } else { Encoding::Bit }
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
        self.noise().variance
    }

    pub(crate) fn noise(&self) -> Noise {
        self.expanded().1
    }

    pub(crate) fn is_copy_of(&self, other: &Bit) -> bool {
        let (a, b) = (self.lwe(), other.lwe());
        a.body() == b.body() && a.mask() == b.mask()
    }

    /// Refuses a bit of other parameters or another key.
    #[doc(hidden)]
    pub fn expect(&self, params: &Params, key: KeyId) -> Result<()> {
        params.expect(self.params())?;
        key.expect(self.key_id())
    }
}

/// Where a rotation puts a 1.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    /// At 1/t, as in every bit that users hold.
    Bit,
    /// At 1/2, where XOR is a plain sum.
    Parity,
}

impl Encoding {
    /// The point of a 1.
    pub fn one(self, params: &Params) -> u32 {
        if self == Self::Bit { encode(params, true) } else { 1 << 31 }
    }

    /// The weight that takes a 1 to 1/2.
    pub fn to_half(self, params: &Params) -> i32 {
        if self == Self::Bit { params.message_modulus().get() as i32 / 2 } else { 1 }
    }
}

/// Where `bit` lies on the torus.
pub(crate) fn encode(params: &Params, bit: bool) -> u32 {
    params.message_modulus().encode(bit.into())
}

impl AsRef<[Bit]> for Bit {
    fn as_ref(&self) -> &[Bit] {
        std::slice::from_ref(self)
    }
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
