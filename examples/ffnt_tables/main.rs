//! Table 1 and §5.3 of Klemsa's *Fast and Error-Free Negacyclic Integer Convolution using Extended
//! Fourier Transform*, measured on this library.

mod redundant;

use std::{error::Error, time::Instant};

use blindgate::poly::{Degree, IntegerMultiplier, Poly};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::redundant::Redundant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The paper's speed-up, and its average and largest error in thousandths, for N = 2^10 to 2^14.
const TABLE_1: [[f64; 3]; 5] = [
    [3.35, 0.06, 0.37],
    [3.33, 0.08, 0.55],
    [3.82, 0.12, 0.98],
    [4.04, 0.18, 1.47],
    [4.21, 0.27, 1.95],
];

fn uniform(degree: Degree, bits: u32, rng: &mut StdRng) -> Poly<i32> {
    Poly::from_fn(degree, |_| rng.random_range(-(1 << bits)..=1 << bits))
}

/// The distance of each coefficient from the exact one.
fn errors(multiplier: &mut IntegerMultiplier, a: &Poly<i32>, b: &Poly<i32>) -> Result<Vec<f64>> {
    let wide = |poly: &Poly<i32>| Poly::from_fn(poly.degree(), |j| poly.coefficients()[j].into());
    let (exact, mut found) = (multiplier.multiply(&wide(a), &wide(b))?, Poly::zero(a.degree()));
    multiplier.multiply_unrounded(a, b, &mut found)?;
    let error =
        |(found, exact): (&f64, &i128)| ((*found as i128 - exact) as f64 + found.fract()).abs();
    Ok(found.coefficients().iter().zip(exact.coefficients()).map(error).collect())
}

fn median(values: &mut [f64]) -> f64 {
    *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
}

fn largest(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max)
}

fn table_1(rng: &mut StdRng) -> Result<()> {
    println!(
        "Table 1: 1,000 products of uniform coefficients up to 2^17, with the paper's figures in brackets\n"
    );
    println!(
        "{:>6} {:>10} {:>10} {:>14} {:>16} {:>16}",
        "N", "FFT 2N, ms", "FFNT, ms", "speed-up", "avg. error, ‰", "max. error, ‰"
    );
    for (log, [speed_up, average, maximum]) in (10..).zip(TABLE_1) {
        let degree = Degree::new(1 << log)?;
        let (mut ours, mut theirs) =
            (IntegerMultiplier::new(degree)?, Redundant::new(degree.get()));
        let (mut fast, mut slow, mut all_errors) = (Vec::new(), Vec::new(), Vec::new());
        let (mut product, mut check) = (Poly::zero(degree), vec![0; degree.get()]);
        for _ in 0..1000 {
            let (a, b) = (uniform(degree, 17, rng), uniform(degree, 17, rng));
            let start = Instant::now();
            ours.multiply_rounded(&a, &b, &mut product)?;
            let middle = Instant::now();
            theirs.multiply(a.coefficients(), b.coefficients(), &mut check);
            slow.push(middle.elapsed().as_secs_f64() * 1e3);
            fast.push((middle - start).as_secs_f64() * 1e3);
            if product.coefficients() != check {
                return Err("the two methods disagree".into());
            }
            all_errors.extend(errors(&mut ours, &a, &b)?);
        }
        let (fast, slow) = (median(&mut fast), median(&mut slow));
        let (mean, most) = (
            1e3 * all_errors.iter().sum::<f64>() / all_errors.len() as f64,
            1e3 * largest(&all_errors),
        );
        println!(
            "{:>6} {slow:>10.4} {fast:>10.4} {:>7.2} ({speed_up:.2}) {mean:>9.2} ({average:.2}) {most:>9.2} ({maximum:.2})",
            degree.get(),
            slow / fast,
        );
    }
    Ok(())
}

fn error_growth(
    title: &str,
    runs: usize,
    mut operand: impl FnMut(Degree, u32) -> Poly<i32>,
) -> Result<()> {
    println!(
        "\n§5.3, {title}: log₂ of the median and the largest error; ! marks a wrong product\n"
    );
    println!(
        "{:>6} {}",
        "N",
        (17..=20).map(|bits| format!("{:>15} ", format!("bound 2^{bits}"))).collect::<String>()
    );
    for log in 14..=18 {
        let degree = Degree::new(1 << log)?;
        let mut multiplier = IntegerMultiplier::new(degree)?;
        print!("{:>6} ", degree.get());
        for bits in 17..=20 {
            let mut all = Vec::new();
            for _ in 0..runs {
                all.extend(errors(
                    &mut multiplier,
                    &operand(degree, bits),
                    &operand(degree, bits),
                )?);
            }
            let most = largest(&all);
            print!(
                "{:>8.1} {:>6.1}{}",
                median(&mut all).log2(),
                most.log2(),
                if most < 0.5 { ' ' } else { '!' }
            );
        }
        println!();
    }
    Ok(())
}

fn main() -> Result<()> {
    let rng = &mut StdRng::seed_from_u64(1);
    table_1(rng)?;
    error_growth("uniform coefficients", 10, |degree, bits| uniform(degree, bits, rng))?;
    error_growth("every coefficient at the bound less one", 1, |degree, bits| {
        Poly::from_fn(degree, |_| (1 << bits) - 1)
    })
}
