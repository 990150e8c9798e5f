//! Validated sets of parameters.

mod builder;
mod files;
mod presets;
mod security;

use std::{fmt, sync::Arc};

use blindgate_base::{Result, ensure};
use blindgate_lattice::{Dimension, Gadget, KeyId, MessageModulus, Rank, Sigma};
use blindgate_poly::Degree;
use blindgate_switch::KeySwitchKey;

pub use self::builder::ParamsBuilder;
use crate::noise::NoiseModel;

/// The sizes and noise levels of a key, with the security and failure bound that follow from them.
///
/// | Preset | Security | Failure of a gate | For |
/// | --- | --- | --- | --- |
/// | [`gate128-v1`](Params::gate128_v1), the default | 128 bits | ≤ 2^-128 | gates and adders |
/// | [`wide128-v1`](Params::wide128_v1) | 128 bits | ≤ 2^-128 | truth tables of up to 4 inputs |
/// | [`insecure-test-v1`](Params::insecure_test_v1) | **none** | ≤ 2^-128 | quick tests |
///
/// A preset's numbers never change. Better numbers get a new name, and the default moves to it.
#[derive(Clone)]
pub struct Params(Arc<Validated>);

struct Validated {
    name: &'static str,
    numbers: Numbers,
    noise: NoiseModel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Numbers {
    pub t: MessageModulus,
    pub fresh_sigma: Sigma,
    pub rank: Rank,
    pub degree: Degree,
    pub rotation_sigma: Sigma,
    pub rotation_gadget: Gadget,
    pub small: Dimension,
    pub switch_sigma: Sigma,
    pub switch_gadget: Gadget,
    pub switch_bits: u32,
}

impl Numbers {
    /// The dimension of the large key.
    pub(crate) fn large(&self) -> usize {
        self.rank.get() * self.degree.get()
    }

    /// A bound on the size of the evaluation key, prepared for the FFNT.
    pub(crate) fn prepared_bytes(&self) -> f64 {
        let polys = (self.rank.get() + 1).pow(2) * self.rotation_gadget.levels();
        let rotation = 8.0 * polys as f64 * self.degree.get() as f64 * self.small.get() as f64;
        let large = Dimension::new(self.large()).expect("validation bounds the large key");
        let narrow = KeySwitchKey::<u16>::prepared_bytes(large, self.small, self.switch_gadget);
        rotation + narrow * f64::from(self.switch_bits / 16)
    }
}

impl Params {
    fn new(name: &'static str, numbers: Numbers) -> Result<Self> {
        Ok(Self(Arc::new(Validated { name, numbers, noise: NoiseModel::new(&numbers)? })))
    }

    /// The name of the preset, or `custom`.
    pub fn name(&self) -> &'static str {
        self.0.name
    }

    /// The estimated bits of security of the weakest key or ciphertext.
    ///
    /// It is scaled from runs of the lattice estimator, and is good to about a bit from 120 to 135. It
    /// is 0 for a dimension or noise so small that those runs say nothing of it.
    pub fn security_bits(&self) -> f64 {
        security::weakest(self.numbers()).1
    }

    /// The binary logarithm of a bound on the probability that a gate gives a wrong bit, whatever
    /// honestly made inputs it gets. Every gate enforces it. It is −128 unless a builder opted out.
    pub fn failure_log2(&self) -> f64 {
        self.noise().gate_limit().min(0.0)
    }

    /// The noise at each stage of a gate.
    pub fn noise(&self) -> &NoiseModel {
        &self.0.noise
    }

    /// t: an encrypted 1 lies at 1/t on the torus, and a gate tells t/2 + 1 consecutive sums apart.
    pub fn message_modulus(&self) -> MessageModulus {
        self.numbers().t
    }

    #[doc(hidden)]
    pub fn fresh_sigma(&self) -> Sigma {
        self.numbers().fresh_sigma
    }

    /// The dimension of the ciphertexts that users hold.
    #[doc(hidden)]
    pub fn dimension(&self) -> Dimension {
        Dimension::new(self.numbers().large()).expect("validation bounds the large key")
    }

    #[doc(hidden)]
    pub fn degree(&self) -> Degree {
        self.numbers().degree
    }

    /// The identity and the dimension of the small key that goes with a large one.
    #[doc(hidden)]
    pub fn small_key(&self, large: KeyId) -> (KeyId, Dimension) {
        let hash = blake3::derive_key("blindgate small key identity", &large.to_bytes());
        (KeyId::from_bytes(hash.as_chunks().0[0]), self.numbers().small)
    }

    /// Refuses something made under other parameters.
    #[doc(hidden)]
    pub fn expect(&self, found: &Params) -> Result<()> {
        let other = if self.name() == found.name() { "other " } else { "" };
        ensure!(
            self == found,
            ParamsMismatch,
            "the ciphertext was made under {other}{} parameters, and the key under {}",
            found.name(),
            self.name()
        );
        Ok(())
    }

    pub(crate) fn numbers(&self) -> &Numbers {
        &self.0.numbers
    }
}

impl PartialEq for Params {
    fn eq(&self, other: &Self) -> bool {
        self.numbers() == other.numbers()
    }
}

impl Eq for Params {}

/// The name. The alternate form, `{:#?}`, shows every number too.
impl fmt::Debug for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())?;
        if f.alternate() { write!(f, " {:#?}", self.numbers()) } else { Ok(()) }
    }
}
