//! Searches for the fastest parameters with t = 6, a margin above 128 bits of security, and a failure
//! bound of 2^-128.
//!
//! The noise model says which sets are good enough. Times are modelled from measurements of a rotation
//! step of each shape and of a key switch, and the best few sets are then measured whole.

use std::time::Instant;

use blindgate::{
    Gate, Params, Result, SecretKey,
    bootstrap::ParamsBuilder,
    lattice::{BaseLog, Dimension, Gadget, Levels, LweKey, Random, Rank, Sigma},
    poly::Degree,
    switch::KeySwitchKey,
};

/// What `security_bits` must give for each key. The margin is for attacks that use a ring's structure.
/// For the default preset's large key, it gives about half a bit less than the estimator does.
const LARGE_KEY_BITS: f64 = 129.3;
const SMALL_KEY_BITS: f64 = 130.0;
/// A sum must have room for this many variances of one result, or circuits need more bootstraps.
const LEAST_BUDGET: f64 = 14.0;
/// The ranks k and degrees N to try.
const RINGS: [(usize, usize); 7] =
    [(5, 256), (2, 512), (3, 512), (4, 512), (1, 1024), (2, 1024), (1, 2048)];
const BATCH: usize = 32;
const FINALISTS: usize = 6;

struct Candidate {
    label: String,
    params: Params,
    modelled_ms: f64,
}

fn gadget(base_log: u32, levels: usize) -> Result<Gadget> {
    Gadget::new(BaseLog::new(base_log), Levels::new(levels))
}

/// Builds a set whatever its figures, to read them.
fn unchecked(builder: ParamsBuilder) -> Result<Params> {
    builder.allow_insecure().allow_frequent_failures().build()
}

fn budget(params: &Params) -> f64 {
    params.noise().budget() / params.noise().rotation().bound()
}

/// The least noise, in steps of 2^0.05, with which `with_noise` has these bits.
fn least_noise(bits: f64, with_noise: impl Fn(Sigma) -> ParamsBuilder) -> Option<Sigma> {
    let sigmas =
        (240..1020).rev().filter_map(|step| Sigma::new((-0.05 * f64::from(step)).exp2()).ok());
    sigmas
        .into_iter()
        .find(|&sigma| unchecked(with_noise(sigma)).is_ok_and(|set| set.security_bits() >= bits))
}

/// The fastest of some runs, in milliseconds.
fn time<T>(runs: usize, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
    (0..runs).try_fold(f64::INFINITY, |least, _| {
        let start = Instant::now();
        work()?;
        Ok(least.min(start.elapsed().as_secs_f64() * 1e3))
    })
}

/// Something that times one gate of a batch under these parameters.
fn gate_timer(params: &Params) -> Result<impl Fn() -> Result<f64> + use<>> {
    let secret = SecretKey::generate(params)?;
    let (server, bits) =
        (secret.evaluation_key()?.prepare()?, secret.encrypt_bits(&[true; BATCH + 1])?);
    Ok(move || {
        let gates: Vec<_> = bits.windows(2).map(|pair| Gate::nand(&pair[0], &pair[1])).collect();
        Ok(time(1, || server.batch(&gates))? / BATCH as f64)
    })
}

/// The milliseconds of a key switch for each byte of the rows that it adds.
fn switch_ms_per_byte() -> Result<f64> {
    let (random, sigma) = (&mut Random::from_entropy()?, Sigma::new(1e-4)?);
    let [from, to] = [1536, 704].map(Dimension::new);
    let (from, to) = (LweKey::generate(from?, random), LweKey::generate(to?, random));
    let switcher =
        KeySwitchKey::<u16>::generate(&from, &to, gadget(2, 7)?, sigma, random)?.prepare()?;
    let input = from.encrypt(0u32, sigma, random)?;
    Ok(time(200, || switcher.switch(&input))? / (1536.0 * rows_added(gadget(2, 7)?) * 704.0 * 2.0))
}

/// The digits of one word that are not zero, on average.
fn rows_added(gadget: Gadget) -> f64 {
    let digits =
        (0..=u16::MAX).step_by(7).flat_map(|word| gadget.decompose(u32::from(word) * 0x1_0001));
    digits.filter(|&digit| digit != 0).count() as f64 * 7.0 / 65536.0
}

/// For each dimension of the small key, the cheapest key switch that leaves enough budget.
fn with_small_keys(
    ring: &ParamsBuilder,
    large: usize,
    switch_ms: f64,
) -> Result<Vec<(usize, Candidate)>> {
    let mut switches = Vec::new();
    for (base_log, levels) in (1..=4)
        .flat_map(|base_log| (10 / base_log..=16 / base_log).map(move |levels| (base_log, levels)))
    {
        let gadget = gadget(base_log, levels as usize)?;
        switches.push((rows_added(gadget), gadget));
    }
    switches.sort_by(|a, b| a.0.total_cmp(&b.0));
    // With a noisy large key, a set has the security of its small one.
    let noisy = Params::default().to_builder().large_key(
        Rank::new(3)?,
        Degree::new(512)?,
        Sigma::new(1e-9)?,
    );
    let mut found = Vec::new();
    for n in (656..=784).step_by(16) {
        let small = Dimension::new(n)?;
        let Some(sigma) =
            least_noise(SMALL_KEY_BITS, |sigma| noisy.clone().small_key(small, sigma))
        else {
            continue;
        };
        found.extend(switches.iter().find_map(|&(rows, gadget)| {
            let params =
                ring.clone().small_key(small, sigma).key_switch::<u16>(gadget).build().ok()?;
            let (log, base, levels) = (sigma.get().log2(), 1 << gadget.base_log(), gadget.levels());
            (budget(&params) >= LEAST_BUDGET).then(|| {
                (
                    n,
                    Candidate {
                        label: format!("n = {n}, σ = 2^{log:.2}, {levels} levels of base {base}"),
                        params,
                        modelled_ms: switch_ms * rows * (2 * large * n) as f64,
                    },
                )
            })
        }));
    }
    Ok(found)
}

fn candidates() -> Result<Vec<Candidate>> {
    let (start, switch_ms, mut all) =
        (Params::default().to_builder(), switch_ms_per_byte()?, Vec::new());
    for (k, degree) in RINGS {
        let (rank, ring_degree) = (Rank::new(k)?, Degree::new(degree)?);
        let noisy = start.clone().fresh_noise(Sigma::new(1e-6)?);
        let Some(sigma) =
            least_noise(LARGE_KEY_BITS, |sigma| noisy.clone().large_key(rank, ring_degree, sigma))
        else {
            continue;
        };
        let fresh = Sigma::new(sigma.get().max(f64::exp2(-30.0)))?;
        let ring = start.clone().large_key(rank, ring_degree, sigma).fresh_noise(fresh);
        // More levels cost more, so the first count that works is the best.
        for levels in 1..=3 {
            let noise = |base_log: &u32| {
                let params = gadget(*base_log, levels)
                    .and_then(|gadget| unchecked(ring.clone().rotation_gadget(gadget)));
                params.map_or(f64::INFINITY, |params| params.noise().rotation().bound())
            };
            let base_log =
                (2..=48 / levels as u32).min_by(|a, b| noise(a).total_cmp(&noise(b))).unwrap_or(2);
            let ring = ring.clone().rotation_gadget(gadget(base_log, levels)?);
            let found = with_small_keys(&ring, k * degree, switch_ms)?;
            if found.is_empty() {
                continue;
            }
            // The difference of two short rotations leaves the time of their steps alone.
            let [short, long] = [32, 96].map(|n| {
                let small = ring.clone().small_key(Dimension::new(n)?, Sigma::new(2e-5)?);
                let timer = gate_timer(&unchecked(small)?)?;
                (0..9).try_fold(f64::INFINITY, |least, _| timer().map(|ms| least.min(ms)))
            });
            let step_ms = (long? - short?) / 64.0;
            all.extend(found.into_iter().map(|(n, candidate)| Candidate {
                label: format!(
                    "k = {k}, N = {degree}, σ = 2^{:.2}, {levels} of 2^{base_log}; {}",
                    sigma.get().log2(),
                    candidate.label
                ),
                modelled_ms: candidate.modelled_ms + step_ms * n as f64,
                ..candidate
            }));
            break;
        }
    }
    all.sort_by(|a, b| a.modelled_ms.total_cmp(&b.modelled_ms));
    Ok(all)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let candidates = candidates()?;
    let timers = candidates.iter().take(FINALISTS).map(|candidate| gate_timer(&candidate.params));
    let timers = timers.collect::<Result<Vec<_>>>()?;
    let mut measured = vec![f64::INFINITY; timers.len()];
    for _ in 0..15 {
        for (least, timer) in measured.iter_mut().zip(&timers) {
            *least = least.min(timer()?);
        }
    }
    println!("modelled, ms  measured  budget  rotation; key switch");
    for (place, Candidate { label, params, modelled_ms }) in candidates.iter().enumerate() {
        let measured = measured.get(place).map_or(String::new(), |ms| format!("{ms:.2}"));
        println!("{modelled_ms:12.2}  {measured:>8}  {:6.1}  {label}", budget(params));
    }
    Ok(())
}
