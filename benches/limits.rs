//! Where a gate's time goes under the default preset, and how far each stage is from the machine's limits.
//!
//! The limits and the stages are timed in turns, on one thread and on the kernel that is picked.

use std::{hint::black_box, time::Instant};

use blindgate::{
    Gate, Params, Result, SecretKey,
    bootstrap::Table,
    poly::{Aligned, Kernel},
};

const ROUNDS: usize = 101;
const BATCH: usize = 32;

/// The default preset: the steps of a rotation, the polynomials of an accumulator, and their degree.
const STEPS: f64 = 704.0;
const WIDTH: f64 = 4.0;
const DEGREE: f64 = 512.0;

/// The sums, products and fused products of one rotation. Shuffles, loads and stores do not count.
fn rotation_operations() -> f64 {
    let (points, levels) = (DEGREE / 2.0, DEGREE.log2() - 1.0);
    let (digits, forward, inverse, add) =
        (4.0 * DEGREE, 3.0 * points * levels, 3.5 * points * levels, DEGREE);
    STEPS * WIDTH * (digits + forward + 4.0 * WIDTH * points + inverse + add)
}

/// Runs this many fused products, in twelve independent chains of `VALUES` in all.
fn multiply_add<const VALUES: usize>(kernel: Kernel, operations: f64) -> Result<()> {
    kernel.vectorize(
        #[inline(always)]
        || {
            let (mut values, factor) = black_box(([1.0f64; VALUES], 0.5));
            for _ in 0..operations as usize / VALUES {
                values.iter_mut().for_each(|value| *value = value.mul_add(factor, factor));
            }
            black_box(values);
        },
    );
    Ok(())
}

/// Touches every cache line, in four places at once as a rotation does.
fn stream(words: &[u64]) -> Result<()> {
    let quarter = words.len() / 4;
    let line = |at: usize| (0..4).fold(0, |sum, stream| sum ^ words[stream * quarter + at]);
    black_box((0..quarter).step_by(8).fold(0, |sum, at| sum ^ line(at)));
    Ok(())
}

fn median_ms<const STAGES: usize>(
    stages: [(&dyn Fn() -> Result<()>, usize); STAGES],
) -> Result<[f64; STAGES]> {
    let mut times = [const { Vec::new() }; STAGES];
    for _ in 0..ROUNDS {
        for ((work, gates), times) in stages.iter().zip(&mut times) {
            let start = Instant::now();
            work()?;
            times.push(start.elapsed().as_secs_f64() * 1e3 / *gates as f64);
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let kernel = Kernel::detect()?;
    let (lanes, value_bytes, arithmetic): (_, _, fn(Kernel, f64) -> Result<()>) = match kernel
        .name()
    {
        "avx512" => (8.0, 6.0, multiply_add::<96>),
        "avx2" => (4.0, 8.0, multiply_add::<48>),
        name => return Err(format!("the kernel {name} has no fused products to measure").into()),
    };
    let (operations, key_bytes) =
        (rotation_operations(), STEPS * WIDTH * WIDTH * DEGREE * value_bytes);
    let mut key = Aligned::for_streaming(key_bytes as usize / 8)?;
    key.fill(1);

    let secret = SecretKey::generate(&Params::default())?;
    let server = secret.evaluation_key()?.prepare()?;
    let (engine, bits) = (server.bootstrapper(), secret.encrypt_bits(&[true; BATCH + 1])?);
    let gates: Vec<_> = bits.windows(2).map(|pair| Gate::nand(&pair[0], &pair[1])).collect();
    let large: Vec<_> = bits[..BATCH].iter().map(|bit| bit.lwe()).collect();
    let small = engine.switch_key(&large)?;
    let small: Vec<_> = small.iter().collect();
    let table = Table::new(secret.params().message_modulus(), |_| 1 << 29)?;

    let [arithmetic, memory, times @ ..] = median_ms([
        (&|| arithmetic(kernel, operations), 1),
        (&|| stream(&key), 1),
        (&|| engine.switch_key(&large[..1]).map(drop), 1),
        (&|| engine.run_rotations(&small[..1], &table).map(drop), 1),
        (&|| server.batch(&gates[..1]).map(drop), 1),
        (&|| engine.switch_key(&large).map(drop), BATCH),
        (&|| engine.run_rotations(&small, &table).map(drop), BATCH),
        (&|| server.batch(&gates).map(drop), BATCH),
    ])?;
    let (vectors, megabytes) = (operations / lanes / 1e6, key_bytes / 1e6);
    println!("kernel {kernel:?}");
    println!(
        "arithmetic: {vectors:.1} million vector operations at {:.2} a ns take {arithmetic:.2} ms",
        vectors / arithmetic
    );
    println!(
        "memory: {megabytes:.1} MB of rotation key at {:.1} GB/s take {memory:.2} ms",
        megabytes / memory
    );
    let cases = [("single", arithmetic.max(memory)), ("batch", arithmetic)];
    for ((case, limit), [switch, rotation, gate]) in cases.into_iter().zip(times.as_chunks().0) {
        println!(
            "{case}: key switch {switch:.2} ms, rotation {rotation:.2} ms ({:.0}% of the limit), whole gate {gate:.2} ms ({:.0}%)",
            100.0 * limit / rotation,
            100.0 * limit / gate
        );
    }
    Ok(())
}
