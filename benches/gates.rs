//! The stages of a gate under the default preset, on one thread.

use std::hint::black_box;

use blindgate::{
    EvaluationKey, Gate, Params, PrepareOptions, Result, SecretKey,
    bootstrap::{RotationKey, Table, refresh},
    lattice::*,
    poly::{Degree, Ffnt, Kernel, Multiplier, Ntt, Poly, ReferenceFfnt},
    switch::{Modulus, Rounded},
};
use criterion::{Criterion, Throughput};

const BATCH: usize = 64;

/// The primitives, in the default preset's sizes, on every kernel.
fn primitives(criterion: &mut Criterion) -> Result<()> {
    let random = &mut Random::from_entropy()?;
    let (degree, sigma) = (Degree::new(512)?, Sigma::new(1e-11)?);
    let gadget = Gadget::new(BaseLog::new(18), Levels::new(1))?;
    let ring = GlweKey::generate(Rank::new(3)?, degree, random)?;
    let small = LweKey::generate(Dimension::new(704)?, random);
    let glwe = ring.encrypt(&Poly::zero(degree), sigma, random)?;
    let rgsw = Rgsw::encrypt(&ring, &Poly::zero(degree), gadget, sigma, random)?;
    let rotation_key = RotationKey::generate(&small, &ring, gadget, sigma, random)?;
    let input =
        Rounded::centered(&small.encrypt(0u16, Sigma::new(2e-5)?, random)?, Modulus::new(1024)?);
    let table = Table::new(MessageModulus::new(6)?, |_| 1 << 29)?;

    for kernel in Kernel::available() {
        let (backend, name) = (Ffnt::with_kernel(kernel), kernel.name());
        let multiplier = Multiplier::new(&backend, &rgsw.shape()?)?;
        let (prepared, rotation) = (rgsw.prepare(&multiplier)?, rotation_key.prepare(&backend)?);
        criterion
            .bench_function(&format!("transform/{name}"), |b| {
                b.iter(|| multiplier.torus_spectrum(glwe.body()))
            })
            .bench_function(&format!("external-product/{name}"), |b| {
                b.iter(|| prepared.external_product(&glwe))
            })
            .bench_function(&format!("rotation/{name}"), |b| {
                b.iter(|| refresh(&rotation, &[(&input, &table)]))
            });
    }
    Ok(())
}

fn gates(criterion: &mut Criterion) -> Result<()> {
    let secret = SecretKey::generate(&Params::default())?;
    let key = secret.evaluation_key()?;
    let server = key.prepare()?;
    let bits = (0..=BATCH).map(|i| secret.encrypt(i % 3 == 0)).collect::<Result<Vec<_>>>()?;
    let batch: Vec<_> = bits.windows(2).map(|pair| Gate::nand(&pair[0], &pair[1])).collect();

    let mut file = Vec::new();
    key.write_to(&mut file)?;

    criterion
        .bench_function("gate/default", |b| b.iter(|| server.nand(black_box(&bits[0]), &bits[1])))
        .bench_function("keygen/evaluation-key", |b| b.iter(|| secret.evaluation_key()))
        .bench_function("keygen/prepare", |b| b.iter(|| key.prepare()))
        .bench_function("load-and-prepare", |b| {
            b.iter(|| EvaluationKey::read_from(&file[..])?.prepare())
        });
    let backends = [
        (
            "portable",
            PrepareOptions::default().backend(Ffnt::with_kernel(Kernel::named("portable")?)),
        ),
        ("reference", PrepareOptions::default().backend(ReferenceFfnt::new())),
        ("ntt", PrepareOptions::default().backend(Ntt::new()?)),
    ];
    for (name, options) in backends {
        let server = key.prepare_with(options)?;
        criterion.bench_function(&format!("gate/{name}"), |b| {
            b.iter(|| server.nand(&bits[0], &bits[1]))
        });
    }
    let wide = SecretKey::generate(&Params::wide128_v1())?;
    let (wide_server, bit) = (wide.evaluation_key()?.prepare()?, wide.encrypt(true)?);
    criterion.bench_function("gate/wide128-v1", |b| b.iter(|| wide_server.nand(&bit, &bit)));
    let mut group = criterion.benchmark_group("batch");
    group.throughput(Throughput::Elements(BATCH as u64));
    group.bench_function(BATCH.to_string(), |b| b.iter(|| server.batch(&batch)));
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    primitives(&mut criterion)?;
    gates(&mut criterion)?;
    criterion.final_summary();
    Ok(())
}
