//! What compiling and running circuits costs beyond their bootstraps, under the default preset.
//!
//! Circuit files that are named as arguments get their counts and compile times printed too.

use std::{env, fs, time::Instant};

use blindgate::{
    Gate, Program, Result,
    netlist::{Builder, Netlist},
    prelude::*,
};
use rayon::ThreadPoolBuilder;

const ROUNDS: usize = 7;
const BATCH: usize = 64;

type Work<'a, T> = &'a dyn Fn() -> Result<T>;

fn ms<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    work().map(|_| start.elapsed().as_secs_f64() * 1e3)
}

fn median(round: impl Fn() -> Result<f64>) -> Result<f64> {
    let mut values = (0..ROUNDS).map(|_| round()).collect::<Result<Vec<_>>>()?;
    Ok(*values.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1)
}

fn product(width: usize) -> Result<Netlist> {
    let builder = Builder::new();
    builder.output("product", &(builder.input("a", width) * builder.input("b", width)));
    builder.finish()
}

/// Runs first, while the peak is still its own.
fn million_gates(params: &Params) -> Result<()> {
    let netlist = product(584)?;
    let seconds = ms(|| Program::compile(&netlist, params))? / 1e3;
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown");
    println!("compiling {} gates: {seconds:.1} s, peak memory {}", netlist.gates(), peak.trim());
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let (params, two_threads) =
        (Params::default(), ThreadPoolBuilder::new().num_threads(2).build()?);
    million_gates(&params)?;
    let secret = SecretKey::generate(&params)?;
    let (server, bits) =
        (secret.evaluation_key()?.prepare()?, secret.encrypt_bits(&[true; BATCH + 1])?);
    let gates: Vec<_> = bits.windows(2).map(|pair| Gate::nand(&pair[0], &pair[1])).collect();
    let batch_ms = || Ok::<_, blindgate::Error>(ms(|| server.batch(&gates))? / BATCH as f64);

    // Eight rows of a 12-bit product make a wide circuit.
    let program = Program::compile(&product(12)?, &params)?;
    let column = |name| {
        let words = (0..8).map(|_| Word::from_bits(secret.encrypt_bits(&[true; 12])?, false));
        Word::to_group(name, &words.collect::<Result<Vec<_>>>()?)
    };
    let inputs = [column("a")?, column("b")?];
    let run_ms = || ms(|| program.run(&server, &inputs));
    let share = median(|| {
        let (before, run, after) = (batch_ms()?, run_ms()?, batch_ms()?);
        Ok((before + after) / 2.0 * (8 * program.bootstraps()) as f64 / run)
    })?;
    println!(
        "a wide circuit: {:.0}% of the time goes to bootstraps at the batch rate",
        100.0 * share
    );
    println!(
        "two threads: {:.2} times as fast",
        median(|| Ok(run_ms()? / two_threads.install(run_ms)?))?
    );

    let (a, b) = (secret.encrypt_word(40u32)?, secret.encrypt_word(2u32)?);
    let add = || {
        let builder = Builder::new();
        builder.output("sum", &(builder.input("a", 32) + builder.input("b", 32)));
        builder.finish()
    };
    let calls: [(_, Work<Netlist>, Work<Word>); 2] =
        [("add", &add, &|| server.add(&a, &b)), ("mul", &|| product(32), &|| server.mul(&a, &b))];
    for (name, netlist, call) in calls {
        let share = median(|| Ok(ms(|| Program::compile(&netlist()?, &params))? / ms(call)?))?;
        println!("a 32-bit {name}: {:.1}% of the call goes to compiling", 100.0 * share);
    }

    for path in env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        let (netlist, start) = (Netlist::open(&path)?, Instant::now());
        let program = Program::compile(&netlist, &params)?;
        let gate_times = start.elapsed().as_secs_f64() * 1e3 / median(batch_ms)?;
        let (gates, bootstraps, depth) = (netlist.gates(), program.bootstraps(), program.depth());
        println!(
            "{path}: {gates} gates, {bootstraps} bootstraps, depth {depth}, compiled in the time of {gate_times:.0} batched gates"
        );
    }
    Ok(())
}
