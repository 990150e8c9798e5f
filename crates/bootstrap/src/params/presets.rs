//! The named sets.

use std::f64::consts::SQRT_2;

use blindgate_base::{Error, ErrorKind, Result};
use blindgate_lattice::{BaseLog, Dimension, Gadget, Levels, MessageModulus, Rank, Sigma};
use blindgate_poly::Degree;

use super::{Numbers, Params};

impl Params {
    /// `gate128-v1`: 128 bits of security, and gates that fail less than once in 2^128. One rotation
    /// gives any gate of two inputs, a majority, a full adder or a wide XOR.
    pub fn gate128_v1() -> Self {
        Self::preset_from("gate128-v1", gate128_v1())
    }

    /// `wide128-v1`: the same security and failure bound, and one rotation gives any truth table of up
    /// to 4 inputs. A gate takes several times as long as under `gate128-v1`.
    pub fn wide128_v1() -> Self {
        Self::preset_from("wide128-v1", wide128_v1())
    }

    /// `insecure-test-v1`: **hides nothing**. It has the gates and the failure bound of `gate128-v1`
    /// at a small part of the time, for tests.
    pub fn insecure_test_v1() -> Self {
        Self::preset_from("insecure-test-v1", insecure_test_v1())
    }

    /// Every preset.
    pub fn presets() -> impl Iterator<Item = Self> {
        [Self::gate128_v1, Self::wide128_v1, Self::insecure_test_v1]
            .into_iter()
            .map(|preset| preset())
    }

    /// The preset of this name.
    pub fn preset(name: &str) -> Result<Self> {
        Self::presets().find(|preset| preset.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::presets().map(|preset| preset.name()).collect();
            let message = format!("{name:?} is not a preset; choose from {}", names.join(", "));
            Error::new(ErrorKind::InvalidArgument, message)
        })
    }

    fn preset_from(name: &'static str, numbers: Result<Numbers>) -> Self {
        numbers.and_then(|numbers| Self::new(name, numbers)).expect("a test validates every preset")
    }
}

impl Default for Params {
    fn default() -> Self {
        Self::gate128_v1()
    }
}

fn gate128_v1() -> Result<Numbers> {
    Ok(Numbers {
        t: MessageModulus::new(6)?,
        // The rotation key's noise would round to nothing in the 32-bit words of a fresh bit.
        fresh_sigma: Sigma::new(1.0 / (1u64 << 30) as f64)?,
        rank: Rank::new(3)?,
        degree: Degree::new(512)?,
        rotation_sigma: Sigma::new(SQRT_2 / (1u64 << 37) as f64)?,
        rotation_gadget: Gadget::new(BaseLog::new(18), Levels::new(1))?,
        small: Dimension::new(704)?,
        switch_sigma: Sigma::new(1.81 / 65536.0)?,
        switch_gadget: Gadget::new(BaseLog::new(1), Levels::new(13))?,
        switch_bits: 16,
    })
}

fn wide128_v1() -> Result<Numbers> {
    Ok(Numbers {
        t: MessageModulus::new(32)?,
        rank: Rank::new(1)?,
        degree: Degree::new(2048)?,
        rotation_sigma: Sigma::new(7.25e-16)?,
        rotation_gadget: Gadget::new(BaseLog::new(15), Levels::new(2))?,
        small: Dimension::new(840)?,
        switch_sigma: Sigma::new(2.05e-6)?,
        switch_gadget: Gadget::new(BaseLog::new(2), Levels::new(9))?,
        switch_bits: 32,
        ..gate128_v1()?
    })
}

/// Its noise budget is close to the default's, so that tests meet the same refreshes.
fn insecure_test_v1() -> Result<Numbers> {
    Ok(Numbers {
        rank: Rank::new(2)?,
        degree: Degree::new(256)?,
        rotation_sigma: Sigma::new(3.6e-10)?,
        rotation_gadget: Gadget::new(BaseLog::new(16), Levels::new(1))?,
        small: Dimension::new(48)?,
        switch_sigma: Sigma::new(1.2 / 65536.0)?,
        switch_gadget: Gadget::new(BaseLog::new(2), Levels::new(6))?,
        ..gate128_v1()?
    })
}
