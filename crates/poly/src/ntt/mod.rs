//! The negative-wrapped number-theoretic transform (NTT), and what is built on it.
//!
//! Modulo a prime p ≡ 1 (mod 2N), X^N + 1 splits into linear factors. The transform follows that
//! splitting, so it needs no zero padding, no weighting pass and no bit reversal.

mod arithmetic;
mod backend;
mod barrett;
mod matrix;
mod primes;
mod ring;
mod rns;
mod transform;

pub use self::{
    backend::Ntt,
    primes::ntt_primes,
    ring::{ModPoly, ModRing},
};
