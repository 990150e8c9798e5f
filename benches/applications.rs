//! The times of PIR and of the ciphers under the default preset, on one thread. It prints Markdown tables.
//!
//! `cargo bench --bench applications -- pir` or `-- ciphers` runs one of the two.

use std::{env, time::Instant};

use blindgate::{
    Program, Result,
    netlist::{
        Builder, Bus,
        ciphers::{Aes128, Prince},
    },
    pir::{Client, Server},
    prelude::*,
};

const RECORDS: usize = 65_536;
const ROUNDS: usize = 15;
const GATES: usize = 20;
const BUNDLE: usize = 8;
/// The blocks that run together for the time a block.
const BLOCKS: usize = 2;

/// The seconds that `work` takes, and its result.
fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<(f64, T)> {
    let start = Instant::now();
    work().map(|result| (start.elapsed().as_secs_f64(), result))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Gates and answers take turns, so that a change in the machine's speed meets both.
fn pir(secret: &SecretKey, evaluator: &Evaluator) -> Result<()> {
    let records: Vec<_> =
        (0..10 * RECORDS).map(|index| *blake3::hash(&index.to_le_bytes()).as_bytes()).collect();
    let (small, large) = (Server::new(&records[..RECORDS])?, Server::new(&records)?);
    let cases = [(&small, 1), (&large, 1), (&small, BUNDLE)];
    let one = secret.encrypt(true)?;
    let (mut rounds, mut sizes) = (Vec::new(), [(0, 0, 0); 3]);
    for round in 0..ROUNDS {
        let chain = || (0..GATES).try_fold(one.clone(), |bit, _| evaluator.nand(&bit, &one));
        let mut seconds = vec![timed(chain)?.0 / GATES as f64];
        for ((server, count), sizes) in cases.into_iter().zip(&mut sizes) {
            let client = Client::new(server.catalog())?;
            let indices: Vec<_> =
                (1..=count).map(|place| (round + 1) * place * 7919 % client.records()).collect();
            let query = client.query(&indices)?;
            let (time, answer) = timed(|| server.answer(query.as_bytes()))?;
            assert!(query.decode(&answer)?.iter().eq(indices.iter().map(|&index| &records[index])));
            seconds.push(time);
            *sizes = (client.records(), query.as_bytes().len(), answer.len());
        }
        rounds.push(seconds);
    }
    let ms = |case: usize| 1e3 * median(rounds.iter().map(|round| round[case]));
    let ratio = |case: usize, to: usize| median(rounds.iter().map(|round| round[case] / round[to]));
    println!("One gate takes {:.2} ms.\n", ms(0));
    println!(
        "| Records | Indices | Query, bytes | Answer, bytes | Server, ms | In gates | Over the first row |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for (case, ((_, count), (records, query, answer))) in (1..).zip(cases.into_iter().zip(sizes)) {
        let (ms, gates, growth) = (ms(case), ratio(case, 0), ratio(case, 1));
        println!(
            "| {records} | {count} | {query} | {answer} | {ms:.1} | {gates:.1} | {growth:.1} |"
        );
    }
    println!();
    Ok(())
}

fn ciphers(secret: &SecretKey, evaluator: &Evaluator) -> Result<()> {
    type Circuit = fn(&Bus, &Bus) -> Bus;
    let cases: [(&str, [usize; 2], usize, Circuit); 3] = [
        ("AES-128 with its key schedule", [16, 16], 1, |key, block| {
            Aes128::new(key).encrypt(block)
        }),
        ("AES-128, round keys ready", [176, 16], BLOCKS, |keys, block| {
            Aes128::from_round_keys(keys).encrypt(block)
        }),
        ("PRINCE", [16, 8], BLOCKS, |key, block| Prince::new(key).encrypt(block)),
    ];
    println!("| Cipher | Bootstraps | Depth | Latency, s | Each of {BLOCKS} blocks, s |");
    println!("| --- | --- | --- | --- | --- |");
    for (name, [key, block], rows, circuit) in cases {
        let builder = Builder::new();
        builder.output(
            "result",
            &circuit(&builder.input("key", 8 * key), &builder.input("block", 8 * block)),
        );
        let program = Program::compile(&builder.finish()?, secret.params())?;
        let group = |name, bytes: usize, rows: usize| {
            let words = (0..rows).map(|row| secret.encrypt_bytes(&vec![row as u8; bytes]));
            Word::to_group(name, &words.collect::<Result<Vec<_>>>()?)
        };
        let per_block = |rows: usize| -> Result<String> {
            let inputs = [group("key", key, 1)?, group("block", block, rows)?];
            Ok(format!("{:.1}", timed(|| program.run(evaluator, &inputs))?.0 / rows as f64))
        };
        let (latency, each) =
            (per_block(1)?, if rows > 1 { per_block(rows)? } else { String::new() });
        println!(
            "| {name} | {} | {} | {latency} | {each} |",
            program.bootstraps(),
            program.depth()
        );
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let filter =
        env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let secret = SecretKey::generate(&Params::default())?;
    let evaluator = secret.evaluation_key()?.prepare()?;
    if "pir".contains(&filter) {
        pir(&secret, &evaluator)?;
    }
    if "ciphers".contains(&filter) {
        ciphers(&secret, &evaluator)?;
    }
    Ok(())
}
