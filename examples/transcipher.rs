//! A client sends readings under ordinary AES-128-CTR. The server finds their sum and their maximum, and
//! sees neither the readings nor the results.

use std::{process::ExitCode, time::Instant};

use aes::cipher::{KeyIvInit, StreamCipher};
use blindgate::{
    Group, Program, Result,
    lattice::Random,
    netlist::{Builder, ciphers::Aes128},
    prelude::*,
};
use clap::Parser;

/// Turns AES-128-CTR data into encrypted bits, computes on them, and prints the results last.
#[derive(Parser)]
#[command(name = "transcipher")]
struct Arguments {
    /// Readings from 0 to 65535. Eight of them fill an AES block
    #[arg(default_values_t = [1200, 980, 40_000, 15, 777, 31_000, 2, 65_535, 640, 12])]
    readings: Vec<u16>,
    /// The parameters of the homomorphic encryption
    #[arg(long, default_value = Params::default().name(), value_parser = Params::preset)]
    preset: Params,
}

fn evaluate(
    server: &Evaluator,
    what: &str,
    builder: Builder,
    input: &[Group],
) -> Result<Vec<Group>> {
    let program = Program::compile(&builder.finish()?, server.params())?;
    let start = Instant::now();
    let outputs = program.run(server, input)?;
    eprintln!(
        "server: {what} took {} bootstraps and {:.2?}",
        program.bootstraps(),
        start.elapsed()
    );
    Ok(outputs)
}

/// The server does this once for each key, however many messages follow.
fn expand_key(server: &Evaluator, key: Word) -> Result<Vec<Group>> {
    let builder = Builder::new();
    builder.output("round keys", &Aes128::new(&builder.input("key", 128)).round_keys());
    evaluate(server, "the key schedule", builder, &[Word::to_group("key", &[key])?])
}

/// The server's work on one message. The counter and the ciphertext are public, so they are constants.
fn sum_and_maximum(
    server: &Evaluator,
    round_keys: &[Group],
    counter: &[u8],
    ciphertext: &[u8],
) -> Result<Vec<Group>> {
    let builder = Builder::new();
    let cipher = Aes128::from_round_keys(&builder.input("round keys", round_keys[0].width()));
    let data = cipher.ctr(&builder.constant_bytes(counter), &builder.constant_bytes(ciphertext));

    let readings = data.chunks(16);
    let sum = readings.iter().fold(builder.constant(32, 0), |sum, next| sum + next.extend(32));
    builder.output("sum", &sum);
    builder.output("maximum", &readings.iter().fold(builder.constant(16, 0), |a, b| a.max(b)));
    evaluate(server, "the message", builder, round_keys)
}

/// Sixteen bytes from the operating system's entropy.
fn random_block() -> Result<[u8; 16]> {
    let mut words = [0u64; 2];
    Random::from_entropy()?.fill(&mut words);
    Ok((u128::from(words[0]) << 64 | u128::from(words[1])).to_le_bytes())
}

fn run(Arguments { readings, preset }: Arguments) -> Result<()> {
    let secret = SecretKey::generate(&preset)?;
    let server = secret.evaluation_key()?.prepare()?;
    let key = random_block()?;
    let (encrypted_key, mut sent) = (secret.encrypt_bytes(&key)?, Vec::new());
    encrypted_key.write_to(&mut sent)?;
    eprintln!("client: sends its encrypted AES key once, in {} bytes", sent.len());
    let round_keys = expand_key(&server, encrypted_key)?;

    let counter = random_block()?;
    let mut message: Vec<u8> = readings.iter().flat_map(|reading| reading.to_le_bytes()).collect();
    ctr::Ctr128BE::<aes::Aes128>::new(&key.into(), &counter.into()).apply_keystream(&mut message);
    eprintln!("client: sends a counter, and its readings in {} bytes", message.len());

    for result in sum_and_maximum(&server, &round_keys, &counter, &message)? {
        let value: u32 = secret.decrypt_word(&Word::from_group(&result)?[0])?;
        println!("{}: {value}", result.name());
    }
    Ok(())
}

fn main() -> ExitCode {
    if let Err(error) = run(Arguments::parse()) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
