//! Gadget digits in floating point.

use crate::vector::{Vector, power_of_two};

/// Picks one balanced digit out of a number's mantissa, and leaves it at its weight.
#[derive(Clone, Copy)]
pub(super) struct Digit<V> {
    /// Rounds to the last digit, fixes the exponent, and raises every digit by half the base.
    raise: V,
    /// Keeps the exponent and this digit.
    mask: V,
    /// Takes off the leading one and the half base.
    lower: V,
}

impl<V: Vector> Digit<V> {
    #[inline(always)]
    pub(super) fn new(base_log: u32, levels: usize, level: usize) -> Self {
        let (base_log, levels, level) = (base_log as i32, levels as i32, level as i32);
        let leading_one = power_of_two(52 - base_log * levels);
        let half_base = |level: i32| power_of_two(-base_log * level - 1);
        let digit_bits = ((1 << base_log) - 1) << (base_log * (levels - 1 - level));
        Self {
            raise: V::splat(1.5 * leading_one + (0..levels).map(half_base).sum::<f64>()),
            mask: V::splat(f64::from_bits(0xfff << 52 | digit_bits)),
            lower: V::splat(leading_one + half_base(level)),
        }
    }

    #[inline(always)]
    pub(super) fn of(self, value: V) -> V::Lanes {
        value.add(self.raise).and(self.mask).sub(self.lower).lanes()
    }
}
