//! Key switching by gadget digits.

use std::fmt;

use blindgate_base::{Result, ensure, file::Fields};
use blindgate_lattice::{
    Dimension, Gadget, KeyId, Lwe, LweKey, Random, Seed, Sigma, Torus, check_key_size, put_words,
    words,
};
use blindgate_poly::{Aligned, Kernel};
use rayon::prelude::*;

/// Rows applied to every ciphertext of a batch before the next are read. They stay in L2.
const BLOCK_ROWS: usize = 128;
/// Rows added to a sum in one pass over it.
const FUSED_ROWS: usize = 8;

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

    /// A row is its mask, its body, and zeros up to a whole number of the widest vectors.
    fn row_len(&self) -> usize {
        (self.to.1.get() + 1).next_multiple_of(32)
    }
}

/// What lets anyone turn ciphertexts of one key into ciphertexts of another, in words of type `T`.
///
/// It is an encryption, under the second key, of every coefficient of the first times every gadget
/// weight. The masks are kept as one public seed.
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
        let route =
            Route { from: (from.id(), from.dimension()), to: (to.id(), to.dimension()), gadget };
        check_key_size(route.rows() as f64 * (route.row_len() * size_of::<T>()) as f64)?;
        let mask_seed = random.seed();
        let mut bodies = vec![T::default(); route.rows()];
        random.add_noise(sigma, &mut bodies)?;
        let secret = from.coefficients();
        let new_mask = || vec![T::default(); to.dimension().get()];
        bodies.par_iter_mut().enumerate().for_each_init(new_mask, |mask, (row, body)| {
            mask_seed.stream(row).fill(mask);
            let coefficient = T::truncate(secret[row % secret.len()] as u64);
            let weight = gadget.weight(row / secret.len()).rounded();
            *body = to.add_dot(body.add_product(coefficient, weight), mask);
        });
        Ok(Self { route, mask_seed, bodies })
    }

    /// Expands the masks, on rayon's current pool.
    pub fn prepare(&self) -> Result<KeySwitcher<T>> {
        let (kernel, route) = (Kernel::detect()?, self.route);
        let mut rows = Aligned::for_streaming(route.rows() * route.row_len())?;
        let n = route.to.1.get();
        rows.par_chunks_mut(route.row_len()).enumerate().for_each(|(index, row)| {
            self.mask_seed.stream(index).fill(&mut row[..n]);
            row[n] = self.bodies[index];
        });
        Ok(KeySwitcher { route, rows, kernel })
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
        let mut mask = vec![T::default(); self.route.to.1.get()];
        self.mask_seed.stream(index).fill(&mut mask);
        Lwe::from_parts(self.route.to.0, mask, self.bodies[index])
    }
}

/// A [`KeySwitchKey`], ready for use.
pub struct KeySwitcher<T> {
    route: Route,
    rows: Aligned<T>,
    kernel: Kernel,
}

impl<T: Torus> KeySwitcher<T> {
    /// Switches one ciphertext.
    pub fn switch<U: Torus>(&self, input: &Lwe<U>) -> Result<Lwe<T>> {
        Ok(self.switch_batch(&[input])?.remove(0))
    }

    /// Switches many ciphertexts on this thread, reading the key once for all of them.
    pub fn switch_batch<U: Torus>(&self, inputs: &[&Lwe<U>]) -> Result<Vec<Lwe<T>>> {
        let Route { from, to, gadget } = self.route;
        inputs.iter().try_for_each(|input| input.expect(from.0, from.1))?;
        let (rows, row_len, key) = (self.route.rows(), self.route.row_len(), &*self.rows);
        let mut digits = vec![0; inputs.len() * rows];
        let mut sums = Aligned::zeroed(inputs.len() * row_len);
        self.kernel.vectorize(
            #[inline(always)]
            || {
                for (input, digits) in inputs.iter().zip(digits.chunks_mut(rows)) {
                    gadget.decompose_all(input.mask(), digits);
                }
                for (index, block) in key.chunks(BLOCK_ROWS * row_len).enumerate() {
                    for (sum, digits) in sums.chunks_mut(row_len).zip(digits.chunks(rows)) {
                        let digits = &digits[index * BLOCK_ROWS..][..block.len() / row_len];
                        subtract_rows(sum, digits, block);
                    }
                }
            },
        );
        let finish = |(sum, input): (&[T], &&Lwe<U>)| {
            let mut output = Lwe::from_parts(to.0, sum[..to.1.get()].to_vec(), sum[to.1.get()])?;
            output.add_public(input.body().rounded());
            Ok(output)
        };
        sums.chunks(row_len).zip(inputs).map(finish).collect()
    }
}

/// `sum −= Σ digits[i] · rows[i]`. Rows with a zero digit, nearly a third, are never read.
#[inline(always)]
fn subtract_rows<T: Torus>(sum: &mut [T], digits: &[i32], rows: &[T]) {
    let len = sum.len();
    let mut terms = [(T::default(), 0); BLOCK_ROWS + FUSED_ROWS];
    let mut count = 0;
    for (row, &digit) in digits.iter().enumerate() {
        terms[count] = (T::truncate(-digit as u64), row * len);
        count += usize::from(digit != 0);
    }
    for terms in terms[..count.next_multiple_of(FUSED_ROWS)].as_chunks::<FUSED_ROWS>().0 {
        let terms: [_; FUSED_ROWS] =
            std::array::from_fn(|i| (terms[i].0, &rows[terms[i].1..][..len]));
        for (j, word) in sum.iter_mut().enumerate() {
            *word =
                terms.iter().fold(*word, |word, (factor, row)| word.add_product(*factor, row[j]));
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
