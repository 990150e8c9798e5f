//! Security, scaled from runs of the lattice estimator. docs/security.md gives the method.

use super::Numbers;

pub(super) const REQUIRED_BITS: f64 = 128.0;

/// Below this deviation, in whole units, the runs say nothing.
const LEAST_INTEGER_SIGMA: f64 = 1.2;

/// `(n, log₂ σ)`: the least noise that gives 128 bits with a binary key of dimension n.
type Boundary = [(f64, f64)];

/// For 32-bit and 64-bit words.
const WIDE: &Boundary = &[
    (600.0, -12.8),
    (640.0, -13.8),
    (680.0, -14.8),
    (720.0, -15.8),
    (760.0, -16.9),
    (800.0, -17.9),
    (880.0, -20.0),
    (1024.0, -23.7),
    (1280.0, -30.3),
    (1536.0, -36.9),
    (2048.0, -50.3),
];

/// For 16-bit words.
const NARROW: &Boundary = &[(659.0, -14.32), (686.0, -15.0), (715.0, -15.74)];

/// The part with the least security, and its bits.
pub(super) fn weakest(numbers: &Numbers) -> (&'static str, f64) {
    let (large, small) = (numbers.large(), numbers.small.get());
    let parts = [
        ("the rotation key", estimate(large, numbers.rotation_sigma.get(), 64)),
        ("a fresh bit", estimate(large, numbers.fresh_sigma.get(), 32)),
    ];
    let switch =
        ("the key-switching key", estimate(small, numbers.switch_sigma.get(), numbers.switch_bits));
    parts.into_iter().fold(switch, |weakest, part| if part.1 < weakest.1 { part } else { weakest })
}

/// At a given noise, the cost of the best attacks grows in proportion to the dimension. So this is 128
/// bits, times the dimension over the one that the boundary has for this noise.
fn estimate(dimension: usize, sigma: f64, word_bits: u32) -> f64 {
    let boundary = if word_bits == 16 { NARROW } else { WIDE };
    let (dimension, sigma_log) = (dimension as f64, libm::log2(sigma));
    if dimension < boundary[0].0 || libm::ldexp(sigma, word_bits as i32) < LEAST_INTEGER_SIGMA {
        return 0.0;
    }
    let last = boundary.len() - 1;
    let segment = (1..last).find(|&row| boundary[row].1 <= sigma_log).unwrap_or(last);
    let ((n0, log0), (n1, log1)) = (boundary[segment - 1], boundary[segment]);
    let needed = (n0 + (n1 - n0) * (sigma_log - log0) / (log1 - log0)).max(boundary[0].0);
    // No dimension makes up for less noise than the last row has.
    let credited = if sigma_log < boundary[last].1 { dimension.min(n1) } else { dimension };
    REQUIRED_BITS * credited / needed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn estimates_are_near_runs_that_are_not_in_the_table() {
        let runs = [
            (720, -15.736, 16, 128.79),
            (688, -15.0, 16, 128.33),
            (1024, -22.8, 32, 132.51),
            (1280, -29.2, 64, 132.56),
            (1536, -36.5, 64, 129.78),
            (1536, -35.5, 64, 133.11),
            (739, -15.74, 32, 132.06),
            (805, -17.38, 32, 132.01),
            (630, -15.0, 32, 118.25),
        ];
        for (dimension, sigma_log, word_bits, bits) in runs {
            let found = estimate(dimension, f64::exp2(sigma_log), word_bits);
            assert!((-1.1..0.3).contains(&(found - bits)), "{dimension}: {found}, not {bits}");
        }
    }

    #[test]
    fn the_boundary_is_where_128_bits_begin() {
        for &(dimension, sigma_log) in WIDE {
            let at = |shift: f64| estimate(dimension as usize, (sigma_log + shift).exp2(), 64);
            assert!(at(0.001) >= 128.0 && at(-0.001) < 128.0, "{dimension}");
        }
        assert!(estimate(599, 0.01, 32) < 128.0, "below the table");
        assert!(estimate(8192, f64::exp2(-50.4), 64) < 128.0, "above the table");
        assert!(estimate(2048, 1.1 / 65536.0, 16) < 128.0, "under 1.2 units");
    }
}
