//! The transform modulo one prime, on slices of words.

use blindgate_base::Result;
use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    arithmetic::{Float, Modular, Montgomery64, Residues, VECTOR_PRIME_BITS},
    primes::{find_root, inverse, power, product},
};
use crate::{
    Degree, Kernel,
    tree::Roots,
    vector::{IfmaTask, Task, Vector},
};

#[derive(Clone, Copy, Debug)]
enum Form {
    Float(Kernel),
    Montgomery52(Kernel),
    Montgomery64,
}

/// A number modulo the prime, in the form that multiplies a residue by it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Constant(f64);

/// One pass over a polynomial, in place. Between `Import` or `Combine` and `Inverse`, the words are in
/// the arithmetic's own form, in which all zeros are zero.
pub(super) enum Step<'a> {
    /// Takes integers below the prime.
    Import,
    /// Takes `low · factors[0] + high · factors[1]`, for integers below 2^52. The words hold `low`.
    Combine {
        high: &'a [u64],
        factors: [Constant; 2],
    },
    Forward,
    /// Multiplies by a spectrum, and by a [`scale`](Transform::scale).
    Multiply(&'a [u64], Constant),
    /// Multiplies by a constant.
    Scale(Constant),
    /// Adds the product of a spectrum and a scaled one.
    MultiplyAdd(&'a [u64], &'a [u64]),
    /// Leaves integers below the prime.
    Inverse,
}

#[derive(Debug)]
pub(super) struct Transform {
    pub prime: u64,
    pub root: u64,
    degree: usize,
    form: Form,
    forward: Roots,
    inverse: Roots,
}

impl Transform {
    pub(super) fn new(degree: Degree, prime: u64, kernel: Kernel) -> Result<Self> {
        let (root, degree) = (find_root(degree, prime)?, degree.get());
        let fits = prime >> VECTOR_PRIME_BITS == 0 && degree >= 4 * kernel.lanes();
        let (form, lanes) = match kernel {
            _ if fits && kernel.has_ifma() => (Form::Montgomery52(kernel), kernel.lanes()),
            _ if fits && kernel.is_fused() => (Form::Float(kernel), kernel.lanes()),
            _ => (Form::Montgomery64, 1),
        };
        let roots = |root: u64| {
            let radix = form.radix(prime);
            let powers = std::iter::successors(Some(radix), |&x| Some(product(x, root, prime)));
            let powers: Vec<_> = powers.take(degree).map(|x| form.word(x, prime)).collect();
            // A node's root is ψ to the power of its number, with the bits reversed.
            let of_node =
                |node: usize| powers[node.reverse_bits() >> (usize::BITS - degree.ilog2())];
            Roots::new(degree / lanes, lanes, |node, i| {
                [of_node([2 * node, node, 2 * node + 1][i])]
            })
        };
        Ok(Self {
            prime,
            root,
            degree,
            form,
            forward: roots(root),
            inverse: roots(inverse(root, prime)),
        })
    }

    pub(super) fn constant(&self, value: u64) -> Constant {
        Constant(
            self.form.word(product(value, self.form.radix(self.prime), self.prime), self.prime),
        )
    }

    /// What one factor of a product must be multiplied by, for the result to be `factor` times the
    /// true one. It folds in the inverse transform's 1/N, and makes up for the product's 1/R.
    pub(super) fn scale(&self, factor: u64) -> Constant {
        let p = self.prime;
        self.constant(product(
            product(factor, inverse(self.degree as u64, p), p),
            self.form.radix(p),
            p,
        ))
    }

    pub(super) fn run(&self, words: &mut [u64], steps: &[Step]) {
        let job = Job { transform: self, words, steps };
        match self.form {
            Form::Float(kernel) => kernel.run(job),
            Form::Montgomery52(kernel) => kernel.run_ifma(job),
            Form::Montgomery64 => job.on(Montgomery64::new(self.prime)),
        }
    }
}

impl Form {
    /// R modulo p.
    fn radix(self, p: u64) -> u64 {
        match self {
            Self::Float(_) => 1,
            Self::Montgomery52(_) => power(2, 52, p),
            Self::Montgomery64 => power(2, 64, p),
        }
    }

    fn word(self, value: u64, p: u64) -> f64 {
        match self {
            Self::Float(_) if value > p / 2 => -((p - value) as f64),
            Self::Float(_) => value as f64,
            _ => f64::from_bits(value),
        }
    }
}

struct Job<'a> {
    transform: &'a Transform,
    words: &'a mut [u64],
    steps: &'a [Step<'a>],
}

impl Task for Job<'_> {
    type Output = ();
    #[inline(always)]
    fn run<V: Vector>(self) {
        if V::FUSED {
            let p = self.transform.prime;
            self.on(Float::<V>::new(p));
        }
    }
}

impl IfmaTask for Job<'_> {
    #[cfg(any(target_arch = "x86_64", test))]
    #[inline(always)]
    fn run_ifma<V: crate::vector::Ifma>(self) {
        let p = self.transform.prime;
        self.on(super::arithmetic::Montgomery52::<V>::new(p));
    }
}

impl Job<'_> {
    #[inline(always)]
    fn on<V: Vector, M: Modular<V = V>>(self, m: M) {
        let Transform { degree, forward, inverse, .. } = self.transform;
        let data: &mut [V::Lanes] = cast_slice_mut(self.words);
        for step in self.steps {
            match *step {
                Step::Import => {
                    for x in data.iter_mut() {
                        *x = m.import(V::load(x)).lanes();
                    }
                }
                Step::Combine { high, factors: [Constant(f), Constant(g)] } => {
                    for (x, high) in data.iter_mut().zip(cast_slice(high)) {
                        let low = m.mul(m.import(V::load(x)), V::splat(f));
                        *x = m.add(low, m.mul(m.import(V::load(high)), V::splat(g))).lanes();
                    }
                }
                Step::Forward => forward.tree(Residues(m), *degree).forward(data),
                Step::Multiply(spectrum, Constant(scale)) => {
                    for (x, y) in data.iter_mut().zip(cast_slice(spectrum)) {
                        *x = m.mul(V::load(x), m.mul(V::load(y), V::splat(scale))).lanes();
                    }
                }
                Step::Scale(Constant(scale)) => {
                    for x in data.iter_mut() {
                        *x = m.mul(V::load(x), V::splat(scale)).lanes();
                    }
                }
                Step::MultiplyAdd(a, b) => {
                    for (x, (a, b)) in data.iter_mut().zip(cast_slice(a).iter().zip(cast_slice(b)))
                    {
                        *x = m.reduce(m.add(V::load(x), m.mul(V::load(a), V::load(b)))).lanes();
                    }
                }
                Step::Inverse => {
                    inverse.tree(Residues(m), *degree).inverse(data);
                    for x in data.iter_mut() {
                        *x = m.export(V::load(x)).lanes();
                    }
                }
            }
        }
    }
}
