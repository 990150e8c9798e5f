//! Key switching by gadget digits.

use std::fmt;

use blindgate_base::{Result, ensure, file::Fields};
use blindgate_lattice::{
    Dimension, Gadget, KeyId, Lwe, LweKey, Random, Seed, Sigma, Torus, check_key_size, put_words,
    words,
};
use blindgate_poly::{Aligned, Kernel};
use rayon::prelude::*;

/// The most rows that share a mask.
const MOST_SHIFTS: usize = 32;
/// Masks applied to every sum before the next are read. They stay in L2. A byte counts them.
const BLOCK_MASKS: usize = 208;
/// Masks added to a sum in one pass over it.
const FUSED_MASKS: usize = 8;
/// The 16-bit words in the widest vector.
const VECTOR: usize = 32;

#[derive(Clone, Copy, Debug)]
struct Route {
    from: (KeyId, Dimension),
    to: (KeyId, Dimension),
    gadget: Gadget,
}

impl Route {
    fn rows(&self) -> usize {
        self.gadget.levels() * self.from.1.get()
    }

    /// The degree of the ring: how many rows share a mask.
    fn shifts(&self) -> usize {
        1 << (self.to.1.get() | MOST_SHIFTS).trailing_zeros()
    }

    /// Row r has mask r mod `masks`, under shift r / `masks`.
    fn masks(&self) -> usize {
        self.rows().div_ceil(self.shifts())
    }

    /// A mask is followed by zeros, up to a whole number of the widest vectors.
    fn mask_len(&self) -> usize {
        self.to.1.get().next_multiple_of(VECTOR)
    }

    fn prepared_bytes<T>(&self) -> f64 {
        (self.masks() as f64 * self.mask_len() as f64 + self.rows() as f64) * size_of::<T>() as f64
    }

    /// Adds `mask` under a shift to `sum`. Words that pass the end come back negated.
    #[inline(always)]
    fn add_shifted<T: Torus>(&self, sum: &mut [T], mask: &[T], shift: usize) {
        let (n, places) = (sum.len(), shift * sum.len() / self.shifts());
        let (wrapped, moved) = sum.split_at_mut(places);
        for (sums, words, sign) in [(moved, mask, 1), (wrapped, &mask[n - places..], u64::MAX)] {
            for (sum, &word) in sums.iter_mut().zip(words) {
                *sum = sum.add_product(T::truncate(sign), word);
            }
        }
    }

    fn row_mask<T: Torus>(&self, seed: &Seed, row: usize) -> Vec<T> {
        let [mut mask, mut shifted] = [0; 2].map(|_| vec![T::default(); self.to.1.get()]);
        seed.stream(row % self.masks()).fill(&mut mask);
        self.add_shifted(&mut shifted, &mask, row / self.masks());
        shifted
    }
}

/// What lets anyone turn ciphertexts of one key into ciphertexts of another, in words of type `T`.
///
/// It has a *row* for every coefficient of the first key times every gadget weight: an encryption of
/// that under the second key. The masks are kept as one public seed.
///
/// Let d be the largest power of two up to 32 that divides the second key's dimension n. Then d rows
/// together are one GLWE ciphertext of degree d and rank n/d, so their masks are shifts of each other.
/// That makes the prepared key d times smaller. Its security is that of module LWE with dimension n.
#[derive(Clone)]
pub struct KeySwitchKey<T> {
    route: Route,
    mask_seed: Seed,
    /// By level, then by coefficient.
    bodies: Vec<T>,
}

impl<T: Torus> KeySwitchKey<T> {
    /// Makes the key from `from` to `to`, on rayon's current pool.
    pub fn generate(
        from: &LweKey,
        to: &LweKey,
        gadget: Gadget,
        sigma: Sigma,
        random: &mut Random,
    ) -> Result<Self> {
        ensure!(
            gadget.precision() <= T::BITS,
            InvalidArgument,
            "digits of {} bits in all do not fit {}-bit words",
            gadget.precision(),
            T::BITS
        );
        let route = Route {
            from: (from.key_id(), from.dimension()),
            to: (to.key_id(), to.dimension()),
            gadget,
        };
        check_key_size(route.prepared_bytes::<T>())?;
        let mask_seed = random.seed();
        let mut bodies = vec![T::default(); route.rows()];
        random.add_noise(sigma, &mut bodies)?;
        let secret = from.coefficients();
        bodies.par_iter_mut().enumerate().for_each(|(row, body)| {
            let coefficient = T::truncate(secret[row % secret.len()] as u64);
            let weight = gadget.weight(row / secret.len()).rounded();
            *body =
                to.add_dot(body.add_product(coefficient, weight), &route.row_mask(&mask_seed, row));
        });
        Ok(Self { route, mask_seed, bodies })
    }

    /// Expands the masks, on rayon's current pool.
    pub fn prepare(&self) -> Result<KeySwitcher<T>> {
        let (kernel, route) = (Kernel::detect()?, self.route);
        let mut masks = Aligned::for_streaming(route.masks() * route.mask_len())?;
        masks.par_chunks_mut(route.mask_len()).enumerate().for_each(|(index, mask)| {
            self.mask_seed.stream(index).fill(&mut mask[..route.to.1.get()]);
        });
        Ok(KeySwitcher { route, masks, bodies: self.bodies.clone(), kernel })
    }

    /// The size of a key between these dimensions, once it is prepared.
    #[doc(hidden)]
    pub fn prepared_bytes(from: Dimension, to: Dimension, gadget: Gadget) -> f64 {
        let any = KeyId::from_bytes([0; 16]);
        Route { from: (any, from), to: (any, to), gadget }.prepared_bytes::<T>()
    }

    #[doc(hidden)]
    pub fn encode(&self, out: &mut Vec<u8>) {
        out.extend(self.mask_seed.bytes());
        put_words(out, &self.bodies);
    }

    #[doc(hidden)]
    pub fn decode(
        fields: &mut Fields,
        from: (KeyId, Dimension),
        to: (KeyId, Dimension),
        gadget: Gadget,
    ) -> Result<Self> {
        let route = Route { from, to, gadget };
        Ok(Self {
            route,
            mask_seed: Seed::from_bytes(fields.array()?),
            bodies: words(fields, route.rows())?,
        })
    }

    /// One row as a ciphertext, for measuring its noise.
    #[doc(hidden)]
    pub fn row(&self, index: usize) -> Result<Lwe<T>> {
        Lwe::from_parts(
            self.route.to.0,
            self.route.row_mask(&self.mask_seed, index),
            self.bodies[index],
        )
    }
}

/// A [`KeySwitchKey`], ready for use.
pub struct KeySwitcher<T> {
    route: Route,
    masks: Aligned<T>,
    bodies: Vec<T>,
    kernel: Kernel,
}

impl<T: Torus> KeySwitcher<T> {
    /// Switches one ciphertext.
    pub fn switch<U: Torus>(&self, input: &Lwe<U>) -> Result<Lwe<T>> {
        Ok(self.switch_batch(&[input])?.remove(0))
    }

    /// Switches many ciphertexts on this thread. They share the reading of a large key.
    pub fn switch_batch<U: Torus>(&self, inputs: &[&Lwe<U>]) -> Result<Vec<Lwe<T>>> {
        let Route { from, to, .. } = self.route;
        inputs.iter().try_for_each(|input| input.expect(from.0, from.1))?;
        let groups = inputs.chunks(MOST_SHIFTS / self.route.shifts());
        let switch = |inputs| {
            self.kernel.vectorize(
                #[inline(always)]
                || self.switch_together(inputs),
            )
        };
        groups.flat_map(switch).map(|(mask, body)| Lwe::from_parts(to.0, mask, body)).collect()
    }

    /// The rows under each shift are summed apart, so that only the sums need shifting.
    #[inline(always)]
    fn switch_together<U: Torus>(&self, inputs: &[&Lwe<U>]) -> Vec<(Vec<T>, T)> {
        let route = self.route;
        let (shifts, masks, len) = (route.shifts(), route.masks(), route.mask_len());
        let mut digits = vec![0; inputs.len() * shifts * masks];
        for (input, digits) in inputs.iter().zip(digits.chunks_mut(shifts * masks)) {
            route.gadget.decompose_all(input.mask(), &mut digits[..route.rows()]);
        }
        let mut sums = Aligned::zeroed(inputs.len() * shifts * len);
        for (index, block) in self.masks.chunks(BLOCK_MASKS * len).enumerate() {
            for (sum, digits) in sums.chunks_mut(len).zip(digits.chunks(masks)) {
                subtract_masks(sum, &digits[index * BLOCK_MASKS..][..block.len() / len], block);
            }
        }
        let mut outputs = Vec::with_capacity(inputs.len());
        let parts = sums.chunks(shifts * len).zip(digits.chunks(shifts * masks));
        for (input, (sums, digits)) in inputs.iter().zip(parts) {
            let (mut mask, mut body) =
                (vec![T::default(); route.to.1.get()], input.body().rounded::<T>());
            for (shift, sum) in sums.chunks(len).enumerate() {
                route.add_shifted(&mut mask, sum, shift);
            }
            for (&digit, &row) in digits.iter().zip(&self.bodies) {
                body = body.add_product(T::truncate(-digit as u64), row);
            }
            outputs.push((mask, body));
        }
        outputs
    }
}

/// `sum −= Σ digits[i] · masks[i]`. Masks with a zero digit, two thirds in base 2, are never read.
#[inline(always)]
fn subtract_masks<T: Torus>(sum: &mut [T], digits: &[i32], masks: &[T]) {
    // A count in a byte needs no check of bounds.
    let (mut used, mut count) = ([0u8; 256], 0u8);
    for (mask, &digit) in digits.iter().enumerate() {
        used[usize::from(count)] = mask as u8;
        count = count.wrapping_add(u8::from(digit != 0));
    }
    let (sum, masks) = (sum.as_chunks_mut::<VECTOR>().0, masks.as_chunks::<VECTOR>().0);
    let len = sum.len();
    for (first, used) in (0..count).step_by(FUSED_MASKS).zip(used.as_chunks::<FUSED_MASKS>().0) {
        let mut terms = [(T::default(), &masks[..len]); FUSED_MASKS];
        for (index, term) in terms.iter_mut().enumerate() {
            let mask = usize::from(used[index]);
            let digit = if first + (index as u8) < count { digits[mask] } else { 0 };
            *term = (T::truncate(-digit as u64), &masks[mask * len..][..len]);
        }
        for j in 0..len {
            let mut words = sum[j];
            for (factor, mask) in &terms {
                for (word, &term) in words.iter_mut().zip(&mask[j]) {
                    *word = word.add_product(*factor, term);
                }
            }
            sum[j] = words;
        }
    }
}

impl<T> fmt::Debug for KeySwitchKey<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("KeySwitchKey").field(&self.route).finish()
    }
}

impl<T> fmt::Debug for KeySwitcher<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("KeySwitcher").field(&self.route).finish()
    }
}
