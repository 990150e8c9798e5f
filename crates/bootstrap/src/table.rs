//! What a blind rotation makes of a phase (FHEW, §7).
//!
//! The torus is cut into t *slots*, centred on the messages. Since X^N = −1, a rotation can only give
//! values with v(m + t/2) = −v(m). A public offset on top of that gives every gate.

use std::sync::Arc;

use blindgate_base::{Result, ensure};
use blindgate_lattice::{Glwe, Lwe, MessageModulus, Torus};
use blindgate_poly::{Degree, Poly};

/// A function from the messages modulo t to the torus, for [`refresh`](crate::refresh) to apply.
#[derive(Clone, Debug)]
pub struct Table {
    /// The rotated values, for the lower half of the slots.
    values: Arc<[u64]>,
    outputs: Arc<[Output]>,
}

/// A public offset, plus a signed sum of extractions from the accumulator.
#[derive(Clone, Debug)]
struct Output {
    offset: u64,
    /// `(slots, factor)` adds `factor` times the value that lies `slots` below the phase.
    taps: Vec<(usize, i32)>,
}

impl Table {
    /// The table that gives `value(m)` for each message m below t/2, and its negative for m + t/2.
    /// t must be even.
    pub fn new(t: MessageModulus, mut value: impl FnMut(u32) -> u32) -> Result<Self> {
        let t = t.get();
        ensure!(t.is_multiple_of(2), InvalidArgument, "a table needs an even modulus, not {t}");
        Ok(Self::direct((0..t / 2).map(|m| value(m).widen()).collect(), 0))
    }

    /// The table that turns each case `(message, bits)` into `outputs` encrypted bits, where a 1 is the
    /// torus value `one`. There is none if an even number of `slots` cannot tell the cases apart.
    ///
    /// One output is rotated as it is. Several are read off one step function, each as the sum of its
    /// jumps, and so with one extraction's noise for each jump.
    #[doc(hidden)]
    pub fn for_bits(slots: usize, one: u32, cases: &[(i64, u64)], outputs: usize) -> Option<Self> {
        let half_one = one.widen() / 2;
        let times_half_one = |halves: i32| half_one.wrapping_mul(halves as u64);
        let mut shapes = (0..outputs).map(|output| {
            let fits = [1, 0, 2].map(|middle| Shape::fit(slots, cases, output, middle));
            fits.into_iter()
                .flatten()
                .min_by_key(|shape| shape.jumps().map(|(_, j)| j * j).sum::<i32>())
        });
        if outputs == 1 {
            let Shape { middle, halves } = shapes.next()??;
            return Some(Self::direct(
                halves.into_iter().map(times_half_one).collect(),
                times_half_one(middle),
            ));
        }
        let output = |shape: Shape| Output {
            offset: times_half_one(shape.middle),
            taps: shape.jumps().collect(),
        };
        let outputs = shapes.map(|shape| shape.map(output)).collect::<Option<_>>()?;
        Some(Self { values: vec![half_one; slots / 2].into(), outputs })
    }

    fn direct(values: Arc<[u64]>, offset: u64) -> Self {
        Self { values, outputs: [Output { offset, taps: vec![(0, 1)] }].into() }
    }

    /// What a rotation gives for a phase without noise.
    #[doc(hidden)]
    pub fn apply(&self, phase: u32) -> impl Iterator<Item = u32> {
        let (slots, half) = (self.slots(), self.values.len());
        let slot = ((u64::from(phase) * slots as u64 + (1 << 31)) >> 32) as usize;
        let tap = move |&(below, factor): &(usize, i32)| {
            let slot = (slot + slots - below) % slots;
            self.values[slot % half].wrapping_mul(if slot < half { factor } else { -factor } as u64)
        };
        self.outputs.iter().map(move |output| {
            output.taps.iter().map(tap).fold(output.offset, u64::wrapping_add).rounded()
        })
    }

    fn slots(&self) -> usize {
        2 * self.values.len()
    }

    /// The first of the 2N rotations that lies in `slot`. It is negative for slot 0.
    fn start(&self, slot: usize, degree: Degree) -> i64 {
        let below = (1 - 2 * slot as i64) * degree.get() as i64;
        -below.div_euclid(self.slots() as i64)
    }

    /// The least error, as a fraction of the torus, that moves a message into another slot. That is a
    /// little less than 1/2t, because slots hold whole rotations.
    pub(crate) fn margin(&self, degree: Degree) -> f64 {
        let rotations = 2.0 * degree.get() as f64;
        let edge = |slot| (self.start(slot, degree) as f64 - 0.5) / rotations;
        let room = |slot| {
            let centre = slot as f64 / self.slots() as f64;
            (centre - edge(slot)).min(edge(slot + 1) - centre)
        };
        (0..self.values.len()).map(room).fold(1.0, f64::min)
    }

    /// The extractions of an output, each as its distance in coefficients and its factor.
    pub(crate) fn taps(
        &self,
        output: usize,
        degree: Degree,
    ) -> impl Iterator<Item = (usize, i32)> + Clone {
        let distance = move |slots| (self.start(slots, degree) - self.start(0, degree)) as usize;
        self.outputs[output].taps.iter().map(move |&(slots, factor)| (distance(slots), factor))
    }

    /// The polynomial whose coefficient j is the value for the phase j/2N.
    pub(crate) fn polynomial(&self, degree: Degree) -> Result<Poly<u64>> {
        let (slots, rotations) = (self.slots(), 2 * degree.get());
        ensure!(
            slots <= rotations,
            MessageSpace,
            "{slots} messages do not fit {rotations} rotations"
        );
        let mut coefficients = Vec::with_capacity(degree.get());
        for (slot, &value) in self.values.iter().enumerate() {
            coefficients.resize(self.start(slot + 1, degree) as usize, value);
        }
        coefficients.resize(degree.get(), self.values[0].wrapping_neg());
        Poly::new(coefficients)
    }

    /// Reads the outputs off a finished accumulator.
    pub(crate) fn read(&self, accumulator: &Glwe) -> Result<Vec<Lwe<u32>>> {
        let degree = accumulator.body().degree();
        let read = |(index, output): (usize, &Output)| {
            let mut sum = Lwe::public(accumulator.key_id(), accumulator.dimension(), output.offset);
            for (distance, factor) in self.taps(index, degree) {
                sum.add_multiple(factor, &accumulator.extract(2 * degree.get() - distance))?;
            }
            Ok(sum.rounded())
        };
        self.outputs.iter().enumerate().map(read).collect()
    }
}

/// One output bit as a constant plus an antisymmetric function, both counted in halves.
struct Shape {
    middle: i32,
    /// The function on the lower half of the slots.
    halves: Vec<i32>,
}

impl Shape {
    fn fit(slots: usize, cases: &[(i64, u64)], output: usize, middle: i32) -> Option<Self> {
        let mut required = vec![None; slots / 2];
        for &(message, bits) in cases {
            let slot = message.rem_euclid(slots as i64) as usize;
            let value = 2 * (bits >> output & 1) as i32 - middle;
            let value = if slot < slots / 2 { value } else { -value };
            if *required[slot % (slots / 2)].get_or_insert(value) != value {
                return None;
            }
        }
        // A slot that no case reaches repeats the one before it, which adds no jump.
        let mut last = -required.iter().flatten().last()?;
        let fill = |value: Option<i32>| {
            last = value.unwrap_or(last);
            last
        };
        Some(Self { middle, halves: required.into_iter().map(fill).collect() })
    }

    /// Each slot at which the function changes, with the change in whole bits.
    fn jumps(&self) -> impl Iterator<Item = (usize, i32)> {
        let before =
            [-self.halves[self.halves.len() - 1]].into_iter().chain(self.halves.iter().copied());
        let changes = self.halves.iter().zip(before).map(|(value, before)| (value - before) / 2);
        changes.enumerate().filter(|&(_, jump)| jump != 0)
    }
}
