//! The suite `poly`: whole negacyclic products, from coefficients to coefficients.

use std::{f64::consts::PI, hint::black_box, time::Duration};

use aligned_vec::avec;
use anyhow::{Context, Result};
use dyn_stack::{PodBuffer, PodStack};
use tfhe_fft::{c64, unordered};

use crate::{
    Row,
    child::{Round, Side},
    compare,
    products::{digest, integers, residues, time},
    redundant::{Redundant, round},
};

/// `(N, log₂ q)`: Table I of Millar, Łukowiak and Radziszowski, and the two of Doröz's dissertation.
const BIG: [(usize, &[u32]); 6] = [
    (1024, &[19, 22, 31]),
    (2048, &[33, 42, 58]),
    (4096, &[62, 80, 113]),
    (8192, &[123, 157, 223]),
    (16384, &[243, 310, 443, 500]),
    (32768, &[481, 616, 886, 1271]),
];

pub fn run(ours: &mut Side) -> Result<Vec<Row>> {
    let mut ntl = Side::ntl()?;
    // Our side answers once it is built, and nothing may be timed before that.
    ours.round("ffnt 2")?;
    let mut rows = Vec::new();
    for degree in (9..=14).map(|log| 1 << log) {
        let ours = || ours.round(&format!("ffnt {degree}"));
        rows.push(compare(&format!("ffnt-{degree}"), "tfhe-fft", 21, ours, tfhe_fft(degree))?);
    }
    for degree in (10..=14).map(|log| 1 << log) {
        let mut redundant = Redundant::new(degree);
        let peer = integer_round(degree, move |a, b, product| redundant.multiply(a, b, product));
        let ours = || ours.round(&format!("ffnt {degree}"));
        rows.push(compare(&format!("ffnt-redundant-{degree}"), "rustfft", 21, ours, peer)?);
    }
    for (bits, degree) in
        [30, 50].into_iter().flat_map(|bits| (10..=15).map(move |log| (bits, 1 << log)))
    {
        let prime = tfhe_ntt::prime::largest_prime_in_arithmetic_progression64(
            2 * degree as u64,
            1,
            0,
            1 << bits,
        );
        let prime = prime.context("no prime")?;
        let ours = || ours.round(&format!("ntt {degree} {prime}"));
        rows.push(compare(
            &format!("ntt-{degree}-{bits}"),
            "tfhe-ntt",
            21,
            ours,
            tfhe_ntt(degree, prime)?,
        )?);
    }
    for (degree, bits) in
        BIG.iter().flat_map(|&(degree, all)| all.iter().map(move |bits| (degree, bits)))
    {
        let case = format!("big {degree} {bits}");
        rows.push(compare(
            &case.replace(' ', "-"),
            "NTL",
            7,
            || ours.round(&case),
            || ntl.round(&case),
        )?);
    }
    Ok(rows)
}

fn integer_round(
    degree: usize,
    mut multiply: impl FnMut(&[i32], &[i32], &mut [i64]),
) -> impl FnMut() -> Round {
    let (a, b, mut product) = (integers(degree, 1), integers(degree, 2), vec![0; degree]);
    move || {
        Ok((
            time(|| multiply(black_box(&a), &b, &mut product)),
            digest(product.iter().map(|&c| c as u64)),
        ))
    }
}

fn tfhe_fft(degree: usize) -> impl FnMut() -> Round {
    let half = degree / 2;
    let plan = unordered::Plan::new(half, unordered::Method::Measure(Duration::from_millis(10)));
    let mut memory = PodBuffer::new(plan.fft_scratch());
    let twist: Vec<_> =
        (0..half).map(|j| c64::from_polar(1.0, PI * j as f64 / degree as f64)).collect();
    let untwist: Vec<_> = twist.iter().map(|w| w.conj() / half as f64).collect();
    let mut spectra = [(); 2].map(|_| avec![c64::ZERO; half]);
    integer_round(degree, move |a, b, product| {
        let stack = PodStack::new(&mut memory);
        for (poly, spectrum) in [a, b].into_iter().zip(&mut spectra) {
            for ((value, w), (&re, &im)) in
                spectrum.iter_mut().zip(&twist).zip(poly.iter().zip(&poly[half..]))
            {
                *value = c64::new(re.into(), im.into()) * w;
            }
            plan.fwd(spectrum, stack);
        }
        let [left, right] = &mut spectra;
        left.iter_mut().zip(right.iter()).for_each(|(left, right)| *left *= right);
        plan.inv(left, stack);
        let (low, high) = product.split_at_mut(half);
        for ((low, high), (value, w)) in low.iter_mut().zip(high).zip(left.iter().zip(&untwist)) {
            let value = value * w;
            (*low, *high) = (round(value.re), round(value.im));
        }
    })
}

/// The peer has a plan for 32-bit words and one for 64-bit words, with the same methods.
fn tfhe_ntt(degree: usize, prime: u64) -> Result<Box<dyn FnMut() -> Round>> {
    macro_rules! round {
        ($module:ident, $word:ty) => {{
            let plan = tfhe_ntt::$module::Plan::try_new(degree, prime as $word).context("no plan")?;
            let [a, b] = [1, 2].map(|seed| residues(degree, prime, seed).iter().map(|&c| c as $word).collect::<Vec<_>>());
            let (mut left, mut right) = (avec![0; degree], avec![0; degree]);
            Box::new(move || {
                let ms = time(|| {
                    for (spectrum, poly) in [(&mut left, &a), (&mut right, &b)] {
                        spectrum.copy_from_slice(black_box(poly));
                        plan.fwd(spectrum);
                    }
                    plan.mul_assign_normalize(&mut left, &right);
                    plan.inv(&mut left);
                });
                Ok((ms, digest(left.iter().map(|&c| c.into()))))
            })
        }};
    }
    Ok(if prime >> 32 == 0 { round!(prime32, u32) } else { round!(prime64, u64) })
}
