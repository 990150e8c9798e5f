//! Parameters of a user's own.

use blindgate_base::{Result, ensure};
use blindgate_lattice::{Dimension, Gadget, MessageModulus, Rank, Sigma, Torus, check_key_size};
use blindgate_poly::Degree;

use super::{Numbers, Params, security};
use crate::noise::FAILURE_LOG2;

/// Changes the numbers of a set, and validates the result. Start with [`Params::to_builder`].
///
/// ```
/// use blindgate_base::ErrorKind;
/// use blindgate_bootstrap::Params;
/// use blindgate_lattice::{Dimension, Sigma};
///
/// let noise = Sigma::new(1.2 / 65536.0)?;
/// let safer = Params::default().to_builder().small_key(Dimension::new(760)?, noise).build()?;
/// assert!(safer.security_bits() > 129.0 && safer.failure_log2() <= -128.0);
///
/// let faster = Params::default().to_builder().small_key(Dimension::new(680)?, noise);
/// assert_eq!(faster.build().unwrap_err().kind(), ErrorKind::Insecure);
/// assert_eq!(faster.allow_insecure().build()?.security_bits().round(), 122.0);
/// # Ok::<(), blindgate_base::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ParamsBuilder {
    pub(super) numbers: Numbers,
    pub(super) allow_insecure: bool,
    pub(super) allow_frequent_failures: bool,
}

impl Params {
    /// A builder that starts from these numbers, with no opt-out set.
    pub fn to_builder(&self) -> ParamsBuilder {
        ParamsBuilder {
            numbers: *self.numbers(),
            allow_insecure: false,
            allow_frequent_failures: false,
        }
    }
}

impl ParamsBuilder {
    /// Sets [t](Params::message_modulus): even, at least 6, and at most N.
    pub fn message_modulus(mut self, t: MessageModulus) -> Self {
        self.numbers.t = t;
        self
    }

    /// Sets the noise of a freshly encrypted bit, which has 32-bit words.
    pub fn fresh_noise(mut self, sigma: Sigma) -> Self {
        self.numbers.fresh_sigma = sigma;
        self
    }

    /// Sets the GLWE key under which bits rest, and the noise of the rotation key.
    pub fn large_key(mut self, rank: Rank, degree: Degree, sigma: Sigma) -> Self {
        (self.numbers.rank, self.numbers.degree, self.numbers.rotation_sigma) =
            (rank, degree, sigma);
        self
    }

    /// Sets the LWE key that bits are switched to, and the noise of the key-switching key.
    pub fn small_key(mut self, dimension: Dimension, sigma: Sigma) -> Self {
        (self.numbers.small, self.numbers.switch_sigma) = (dimension, sigma);
        self
    }

    /// Sets the gadget of the blind rotation.
    pub fn rotation_gadget(mut self, gadget: Gadget) -> Self {
        self.numbers.rotation_gadget = gadget;
        self
    }

    /// Sets the gadget of the key switch, and its words `T`: `u16` or `u32`.
    pub fn key_switch<T: Torus>(mut self, gadget: Gadget) -> Self {
        (self.numbers.switch_gadget, self.numbers.switch_bits) = (gadget, T::BITS);
        self
    }

    /// Accepts less than 128 bits of security. **Others may then be able to read the data.**
    pub fn allow_insecure(mut self) -> Self {
        self.allow_insecure = true;
        self
    }

    /// Accepts gates that fail more often than once in 2^128. **Whoever learns of wrong results may
    /// then be able to work out the key.**
    pub fn allow_frequent_failures(mut self) -> Self {
        self.allow_frequent_failures = true;
        self
    }

    /// Validates the numbers. An error gives both the security and the failure bound.
    pub fn build(&self) -> Result<Params> {
        check_sizes(&self.numbers)?;
        let preset = Params::presets().find(|preset| *preset.numbers() == self.numbers);
        // A released preset keeps working, whatever later estimates say of it.
        if let Some(preset) =
            preset.as_ref().filter(|preset| !preset.name().starts_with("insecure"))
        {
            return Ok(preset.clone());
        }
        let params = Params::new(preset.map_or("custom", |preset| preset.name()), self.numbers)?;

        let ((part, bits), failure) = (security::weakest(&self.numbers), params.failure_log2());
        let security = match bits {
            0.0 => {
                format!("{part} has too small a dimension or noise for any estimate of security")
            }
            _ => format!("{part} has about {:.1} bits of security", (bits * 10.0).floor() / 10.0),
        };
        let figures =
            format!("{security}, and a gate fails with a probability of up to 2^{failure:.1}");
        ensure!(
            self.allow_insecure || bits >= security::REQUIRED_BITS,
            Insecure,
            "{figures}; less than 128 bits needs `allow_insecure`"
        );
        ensure!(
            self.allow_frequent_failures || failure <= FAILURE_LOG2,
            NoiseBudget,
            "{figures}; more than 2^-128 needs `allow_frequent_failures`"
        );
        Ok(params)
    }
}

/// What no opt-out lifts: sets that cannot run at all.
fn check_sizes(numbers: &Numbers) -> Result<()> {
    let (t, degree, bits) = (numbers.t.get() as usize, numbers.degree.get(), numbers.switch_bits);
    ensure!(
        t.is_multiple_of(2) && (6..=degree).contains(&t),
        InvalidArgument,
        "the message modulus must be even and from 6 to N = {degree}, not {t}"
    );
    ensure!(
        bits == 16 || bits == 32,
        InvalidArgument,
        "the key switch has 16-bit or 32-bit words, not {bits}-bit"
    );
    let precision = numbers.switch_gadget.precision();
    ensure!(
        precision <= bits,
        InvalidArgument,
        "digits of {precision} bits in all do not fit {bits}-bit words"
    );
    // The first digit needs a dropped bit to be free of bias, and a weight of t/2 clears the lowest.
    let most = 31 - t.ilog2();
    ensure!(
        precision <= most,
        InvalidArgument,
        "at t = {t} the key switch keeps at most {most} bits, not {precision}"
    );
    Dimension::new(numbers.large())?;
    numbers.fresh_sigma.in_units(32)?;
    numbers.switch_sigma.in_units(bits)?;
    check_key_size(numbers.prepared_bytes())
}
