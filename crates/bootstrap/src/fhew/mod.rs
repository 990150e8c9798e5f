//! The scheme of Ducas and Micciancio's *FHEW: Bootstrapping Homomorphic Encryption in Less Than a
//! Second*, to be read beside the paper. **It is for study, and too weak to protect data.**
//!
//! | In the paper | Here |
//! | --- | --- |
//! | §3, LWE with messages modulo t | [`LweKey`] and [`MessageModulus`] |
//! | §3, modulus switching | [`Rounded::randomized`] and [`Rounded::nearest`] |
//! | §3, key switching | [`LookupSwitchKey`] |
//! | Lemma 7 | [`hom_nand`] |
//! | Definition 1 and Algorithm 1 | [`Accumulator`](crate::Accumulator), [`refresh`] and [`Evaluator::refresh`] |
//! | §5.1, and Algorithm 2 to its line 2 | [`RingGsw`] |
//! | §6.2 | [`Params::fhew_2015`] |
//! | §7, majority | [`hom_majority`] |
//!
//! A ciphertext modulo q is a [`Rounded`], and one modulo Q = 2^32 an `Lwe<u32>`.
//!
//! ```
//! use blindgate_bootstrap::fhew::{Params, SecretKey, hom_nand};
//! use blindgate_lattice::Random;
//!
//! let random = &mut Random::from_entropy()?;
//! let secret = SecretKey::generate(&Params::insecure_test(), random)?;
//! let server = secret.evaluator(random)?;
//! let (a, b) = (secret.encrypt(true, random)?, secret.encrypt(false, random)?);
//! let c = server.refresh(&hom_nand(&a, &b)?)?;
//! assert!(secret.decrypt(&c)?);
//! # Ok::<(), blindgate_base::Error>(())
//! ```

mod lookup;
mod params;
mod ring_gsw;

use blindgate_base::{Result, ensure};
use blindgate_lattice::{GlweKey, Lwe, LweKey, MessageModulus, Random, Sigma};
use blindgate_switch::Rounded;
use zeroize::Zeroizing;

pub use self::{
    lookup::LookupSwitchKey,
    params::Params,
    ring_gsw::{RingGsw, RingGswState},
};
use crate::refresh;

/// An eighth of the torus, and so of any modulus.
const EIGHTH: u32 = 1 << 29;

/// The LWE key s and the ring key z.
#[derive(Debug)]
pub struct SecretKey {
    params: Params,
    s: LweKey,
    z: GlweKey,
}

impl SecretKey {
    /// Draws s as in §6.2: binary with at most n/2 ones, then with random signs. z is Gaussian.
    pub fn generate(params: &Params, random: &mut Random) -> Result<Self> {
        let mut words = Zeroizing::new(vec![0u16; params.n.get()]);
        random.fill(&mut words);
        while 2 * words.iter().map(|word| usize::from(word & 1)).sum::<usize>() > words.len() {
            random.fill(&mut words);
        }
        let s = words.iter().map(|word| (word & 1) as i8 * (1 - (word & 2) as i8));
        let s = LweKey::from_coefficients(Zeroizing::new(s.collect()), random);

        let mut words = Zeroizing::new(vec![0u16; params.degree.get()]);
        let deviation = params.ring_sigma.in_units(32)?;
        random.add_noise(Sigma::new(deviation / 65536.0)?, &mut words)?;
        let z = Zeroizing::new(words.iter().map(|&word| word as i8).collect());
        // The sampler never passes 10 deviations.
        let bound = (10.0 * deviation).ceil() as u32;
        let z = GlweKey::from_lwe_key(LweKey::from_coefficients(z, random), params.degree, bound)?;
        Ok(Self { params: *params, s, z })
    }

    /// The refreshing key and the switching key. They are made on rayon's current pool.
    pub fn evaluator(&self, random: &mut Random) -> Result<Evaluator> {
        let Params { switch_base, switch_sigma, .. } = self.params;
        Ok(Evaluator {
            params: self.params,
            accumulator: RingGsw::generate(&self.params, &self.s, &self.z, random)?,
            switch_key: LookupSwitchKey::generate(
                self.z(),
                &self.s,
                switch_base,
                switch_sigma,
                random,
            )?,
        })
    }

    /// Encrypts a bit with t = 4. It is made modulo Q and then switched, like a refreshed one.
    pub fn encrypt(&self, bit: bool, random: &mut Random) -> Result<Rounded> {
        let message = MessageModulus::new(4)?.encode::<u32>(bit.into());
        Ok(Rounded::nearest(
            &self.s.encrypt(message, self.params.switch_sigma, random)?,
            self.params.q,
        ))
    }

    /// Decrypts a bit with t = 4.
    pub fn decrypt(&self, ciphertext: &Rounded) -> Result<bool> {
        let message = MessageModulus::new(4)?.decode(self.s.phase(ciphertext.lwe())?);
        ensure!(message <= 1, Corrupt, "the ciphertext holds neither 0 nor 1; was it refreshed?");
        Ok(message == 1)
    }

    /// The LWE key s.
    pub fn s(&self) -> &LweKey {
        &self.s
    }

    /// The coefficients of the ring key z.
    pub fn z(&self) -> &LweKey {
        self.z.as_lwe_key()
    }
}

/// HomNAND (Lemma 7): from two bits with t = 4 to their NAND with t = 2, as 5q/8 − c₀ − c₁.
///
/// The [failure rate](Params::fhew_2015) is for inputs with independent noise.
pub fn hom_nand(c0: &Rounded, c1: &Rounded) -> Result<Rounded> {
    affine(5 * EIGHTH, -1, &[c0, c1])
}

/// From three bits with t = 4 to their majority with t = 2, as c₀ + c₁ + c₂ − q/8 (§7).
///
/// The [failure rate](Params::fhew_2015) is for inputs with independent noise.
pub fn hom_majority(c0: &Rounded, c1: &Rounded, c2: &Rounded) -> Result<Rounded> {
    affine(EIGHTH.wrapping_neg(), 1, &[c0, c1, c2])
}

/// `offset + sign · Σ terms`
fn affine(offset: u32, sign: i32, terms: &[&Rounded]) -> Result<Rounded> {
    let (first, q) = (terms[0].lwe(), terms[0].modulus());
    let mut sum = Lwe::public(first.key_id(), first.dimension(), offset);
    for term in terms {
        ensure!(
            term.modulus() == q && q.get() >= 8,
            InvalidArgument,
            "the inputs need one modulus, of at least 8"
        );
        sum.add_multiple(sign, term.lwe())?;
    }
    Ok(Rounded::nearest(&sum, q))
}

/// The public keys of Refresh.
#[derive(Debug)]
pub struct Evaluator {
    params: Params,
    accumulator: RingGsw,
    switch_key: LookupSwitchKey,
}

impl Evaluator {
    /// Refresh: from a bit with t = 2 and an error below q/4 to the same bit with t = 4 and a small one.
    pub fn refresh(&self, ciphertext: &Rounded) -> Result<Rounded> {
        let under_z = self.accumulate(ciphertext)?;
        let under_s = self.switch_key.switch(&under_z)?;
        Ok(Rounded::nearest(&under_s, self.params.q))
    }

    /// Refresh without the two switches that end msbExtract: the bit under z, modulo Q.
    pub fn accumulate(&self, ciphertext: &Rounded) -> Result<Lwe<u32>> {
        // Adding q/4 makes the message the top bit of the phase.
        let shifted = affine(2 * EIGHTH, 1, &[ciphertext])?;
        Ok(refresh(&self.accumulator, &[(&shifted, &())])?.remove(0).remove(0))
    }

    /// The refreshing key.
    pub fn accumulator(&self) -> &RingGsw {
        &self.accumulator
    }

    /// The switching key from z to s.
    pub fn switch_key(&self) -> &LookupSwitchKey {
        &self.switch_key
    }
}

/// The number of digits that numbers below `modulus` have in `base`.
pub(crate) fn digit_count(base: u32, modulus: u64) -> usize {
    (modulus - 1).ilog(base.into()) as usize + 1
}

/// The digits of `value` that are not zero, as indices into a table with `base − 1` entries a place.
fn table_entries(value: u32, base: u32) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(value), move |rest| Some(rest / base))
        .take_while(|&rest| rest > 0);
    let digits = rests.map(move |rest| rest % base).zip(0..).filter(|&(digit, _)| digit != 0);
    digits.map(move |(digit, place)| (place * (base - 1) + digit - 1) as usize)
}

/// The value modulo 2^32 that an index from [`table_entries`] stands for.
fn entry_value(entry: usize, base: u32) -> u32 {
    let (place, digit) = (entry as u32 / (base - 1), entry as u32 % (base - 1) + 1);
    digit.wrapping_mul(base.wrapping_pow(place))
}
