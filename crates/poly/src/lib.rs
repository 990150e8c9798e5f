//! Products of polynomials modulo X^N + 1.
//!
//! | Coefficients | Use | Exact |
//! | --- | --- | --- |
//! | Integers | [`IntegerMultiplier`] | yes, or faster within [`Exactness`]'s bounds |
//! | Modulo a word-sized prime, or any number of up to 4,096 bits | [`ModRing`] | yes |
//! | Small integers times the torus | [`Multiplier`] | on the [`Ntt`] backend |
//!
//! N is any power of two from 2 to 2^18. Vector [kernels](Kernel) are picked at run time.
//!
//! On the *torus*, a `u64` stands for a fraction of 2^64, and arithmetic wraps. That is what
//! bootstrapping multiplies, on a [`Backend`]: [`Ffnt`] is the fast one, [`Ntt`] the exact one, and
//! [`ReferenceFfnt`] the one to read.
//!
//! ```
//! use blindgate_poly::{Degree, Ffnt, Multiplier, Poly, Shape};
//!
//! let shape = Shape::new(Degree::new(4)?, 3, 1)?;
//! let multiplier = Multiplier::new(&Ffnt::new()?, &shape)?;
//!
//! // 3X · (1/16 + X³/8) = −3/8 + 3X/16, because X⁴ = −1.
//! let small = Poly::new(vec![0, 3, 0, 0])?;
//! let torus = Poly::new(vec![1 << 60, 0, 0, 1 << 61])?;
//! let product = multiplier.multiply(&small, &torus)?;
//!
//! let sixteenths = product.coefficients().iter().map(|c| c.wrapping_add(1 << 59) as i64 >> 60);
//! assert!(sixteenths.eq([-6, 3, 0, 0]));
//! # Ok::<(), blindgate_base::Error>(())
//! ```

mod aligned;
mod backend;
mod ffnt;
mod kernel;
mod multiplier;
mod ntt;
mod reference;
mod ring;
mod tree;
mod vector;

pub use backend::{Backend, Plan, Shape};
pub use ffnt::{Exactness, Ffnt, IntegerMultiplier};
pub use kernel::Kernel;
pub use multiplier::{Multiplier, SmallSpectrum, TorusSpectrum};
pub use ntt::{ModPoly, ModRing, Ntt, ntt_primes};
pub use reference::ReferenceFfnt;
pub use ring::{Degree, Poly};

#[doc(hidden)]
pub use {
    aligned::Aligned,
    ffnt::{
        FusedAccumulators, FusedRotation, SecretMultiplier, error_variance as ffnt_error_variance,
    },
};

#[cfg(test)]
mod tests;
