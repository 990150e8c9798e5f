//! The noise of a weighted sum of bits, some of which may share theirs.

use std::collections::BTreeMap;

/// What a bit carries about its noise.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub struct Noise {
    /// An upper bound.
    pub variance: f64,
    /// Bits with different tags have independent noise.
    pub tag: u64,
}

impl Noise {
    /// That of a public constant.
    pub const NONE: Self = Self { variance: 0.0, tag: 0 };
}

/// Deviations add within a tag, as if the noises were equal. Variances add across tags.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct NoiseSum {
    deviations: BTreeMap<u64, f64>,
    variance: f64,
    weight: f64,
    deviation: f64,
}

impl NoiseSum {
    pub fn add(&mut self, weight: i32, noise: Noise) {
        let weight = f64::from(weight.unsigned_abs());
        let (deviation, more) =
            (self.deviations.entry(noise.tag).or_default(), weight * noise.variance.sqrt());
        self.variance += more * (2.0 * *deviation + more);
        *deviation += more;
        self.weight += weight;
        self.deviation += more;
    }

    pub fn variance(&self) -> f64 {
        self.variance
    }

    /// The part of the error that does not average out. 1/t is no 32-bit word, and `shared` of each
    /// term's deviation may be the same in all of them.
    pub(super) fn drift(&self, shared: f64) -> f64 {
        libm::ldexp(self.weight, -33) + shared * self.deviation
    }
}

impl FromIterator<(i32, Noise)> for NoiseSum {
    fn from_iter<I: IntoIterator<Item = (i32, Noise)>>(terms: I) -> Self {
        let mut sum = Self::default();
        terms.into_iter().for_each(|(weight, noise)| sum.add(weight, noise));
        sum
    }
}
