//! Our side of the suite `poly`.

use std::hint::black_box;

use anyhow::{Result, bail};
use blindgate::poly::{Degree, IntegerMultiplier, ModRing, Poly};

#[path = "../../src/products.rs"]
mod products;
use products::{digest, integers, residues, time, words};

/// Times one round, and gives the digest of the product.
pub type Round = Box<dyn FnMut() -> Result<(f64, u64)>>;

/// Takes `ffnt N`, `ntt N PRIME` or `big N BITS`.
pub fn prepare(kind: &str, numbers: &[u64]) -> Result<Round> {
    match (kind, numbers) {
        ("ffnt", &[degree]) => ffnt(degree as usize),
        ("ntt", &[degree, prime]) => {
            let ring = ModRing::prime(Degree::new(degree as usize)?, prime)?;
            modular(ring, [1, 2].map(|seed| residues(degree as usize, prime, seed)))
        }
        ("big", &[degree, bits]) => {
            // q = 2^bits − 1 has no transform of its own, and neither side makes use of its form.
            let q: Vec<_> =
                (0..bits).step_by(64).map(|low| u64::MAX >> (64 - (bits - low).min(64))).collect();
            let below_q = |(index, word): (usize, u64)| {
                word & q[index % q.len()] & !u64::from(index % q.len() == 0)
            };
            let operand = |seed| {
                words(seed).take(degree as usize * q.len()).enumerate().map(below_q).collect()
            };
            modular(ModRing::new(Degree::new(degree as usize)?, &q)?, [1, 2].map(operand))
        }
        _ => bail!("there is no case {kind} {numbers:?}"),
    }
}

fn ffnt(degree: usize) -> Result<Round> {
    let (a, b) = (Poly::new(integers(degree, 1))?, Poly::new(integers(degree, 2))?);
    let (mut multiplier, mut product) =
        (IntegerMultiplier::new(a.degree())?, Poly::zero(a.degree()));
    Ok(Box::new(move || {
        let ms = time(|| drop(multiplier.multiply_rounded(black_box(&a), &b, &mut product)));
        Ok((ms, digest(product.coefficients().iter().map(|&c| c as u64))))
    }))
}

fn modular(ring: ModRing, [a, b]: [Vec<u64>; 2]) -> Result<Round> {
    let (a, b) = (ring.poly(&a)?, ring.poly(&b)?);
    Ok(Box::new(move || {
        let mut product = Ok(a.clone());
        let ms = time(|| product = ring.multiply(black_box(&a), &b));
        Ok((ms, digest(product?.words().iter().copied())))
    }))
}
