//! What the examples `aes` and `prince` share.

use std::{process::ExitCode, time::Instant};

use blindgate::{
    Program, Result,
    netlist::{Builder, Bus},
    prelude::*,
};
use clap::{CommandFactory, FromArgMatches, Parser};

#[derive(Parser)]
struct Arguments<const BLOCK: usize> {
    /// The cipher's key, in hex
    #[arg(value_parser = from_hex::<16>)]
    key: [u8; 16],
    /// The block to encrypt, in hex
    #[arg(value_parser = from_hex::<BLOCK>)]
    block: [u8; BLOCK],
    /// The parameters of the homomorphic encryption
    #[arg(long, default_value = Params::default().name(), value_parser = Params::preset)]
    preset: Params,
}

fn from_hex<const BYTES: usize>(text: &str) -> Result<[u8; BYTES], String> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    if let Some(other) = digits.chars().find(|digit| !digit.is_ascii_hexdigit()) {
        return Err(format!("{other:?} is not a hex digit"));
    }
    let mut bytes = [0; BYTES];
    hex::decode_to_slice(digits, &mut bytes)
        .map_err(|_| format!("it needs {} hex digits, and has {}", 2 * BYTES, digits.len()))?;
    Ok(bytes)
}

fn run<const BLOCK: usize>(
    Arguments { key, block, preset }: Arguments<BLOCK>,
    cipher: fn(&Bus, &Bus) -> Bus,
) -> Result<Vec<u8>> {
    let builder = Builder::new();
    builder
        .output("result", &cipher(&builder.input("key", 128), &builder.input("block", 8 * BLOCK)));
    let program = Program::compile(&builder.finish()?, &preset)?;
    println!("{} bootstraps, at a depth of {}", program.bootstraps(), program.depth());

    let secret = SecretKey::generate(&preset)?;
    let server = secret.evaluation_key()?.prepare()?;
    let encrypt = |name, bytes: &[u8]| Word::to_group(name, &[secret.encrypt_bytes(bytes)?]);
    let inputs = [encrypt("key", &key)?, encrypt("block", &block)?];

    let start = Instant::now();
    let outputs = program.run(&server, &inputs)?;
    println!("time: {:.2?}, with threads: {}", start.elapsed(), rayon::current_num_threads());
    secret.decrypt_bytes(&Word::from_group(&outputs[0])?[0])
}

/// Runs `cipher(key, block)` on the command line's values.
pub fn main<const BLOCK: usize>(name: &'static str, cipher: fn(&Bus, &Bus) -> Bus) -> ExitCode {
    let about =
        "Encrypts a key and a block, runs the cipher under encryption, and prints the result last";
    let matches = Arguments::<BLOCK>::command().name(name).about(about).get_matches();
    let arguments =
        Arguments::<BLOCK>::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match run(arguments, cipher) {
        Ok(result) => {
            println!("{}", hex::encode(result));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
