//! The redundant method of §3.1: a cyclic product of size 2N, on rustfft.

use std::sync::Arc;

use rustfft::{Fft, FftPlanner, num_complex::Complex64};

pub struct Redundant {
    forward: Arc<dyn Fft<f64>>,
    inverse: Arc<dyn Fft<f64>>,
    spectra: [Vec<Complex64>; 2],
    scratch: Vec<Complex64>,
}

impl Redundant {
    pub fn new(degree: usize) -> Self {
        let mut planner = FftPlanner::new();
        let (forward, inverse) =
            (planner.plan_fft_forward(2 * degree), planner.plan_fft_inverse(2 * degree));
        let scratch = vec![
            Complex64::ZERO;
            forward.get_inplace_scratch_len().max(inverse.get_inplace_scratch_len())
        ];
        Self {
            forward,
            inverse,
            spectra: [(); 2].map(|_| vec![Complex64::ZERO; 2 * degree]),
            scratch,
        }
    }

    /// Equation (7), on the negacyclic extensions p − X^N·p.
    pub fn multiply(&mut self, a: &[i32], b: &[i32], product: &mut [i64]) {
        for (poly, spectrum) in [a, b].into_iter().zip(&mut self.spectra) {
            let (low, high) = spectrum.split_at_mut(poly.len());
            for ((low, high), &c) in low.iter_mut().zip(high).zip(poly) {
                (*low, *high) = (f64::from(c).into(), (-f64::from(c)).into());
            }
            self.forward.process_with_scratch(spectrum, &mut self.scratch);
        }
        let [left, right] = &mut self.spectra;
        left.iter_mut().zip(right).for_each(|(left, right)| *left *= *right);
        self.inverse.process_with_scratch(left, &mut self.scratch);
        let scale = 0.25 / a.len() as f64;
        product.iter_mut().zip(left).for_each(|(c, value)| *c = round(value.re * scale));
    }
}

/// Rounds a number below 2^51 in a way that vectorises.
pub fn round(value: f64) -> i64 {
    const ROUNDER: f64 = (3u64 << 51) as f64;
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()) as i64
}
