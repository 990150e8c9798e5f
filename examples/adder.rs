//! Adds two encrypted numbers, with one bootstrap for each bit.

use std::{process::ExitCode, time::Instant};

use blindgate::{Bit, Evaluator, Params, Result, SecretKey};
use clap::{CommandFactory, Parser, error::ErrorKind};

/// Encrypts two numbers, adds them under encryption, and prints the sum last.
#[derive(Parser)]
#[command(name = "adder")]
struct Arguments {
    /// An unsigned number
    a: u128,
    /// Another
    b: u128,
    /// The width of the numbers. The sum has one bit more, so it never wraps
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=127))]
    bits: u32,
}

/// The server's part: a ripple adder, lowest bit first.
fn add(server: &Evaluator, a: &[Bit], b: &[Bit]) -> Result<Vec<Bit>> {
    let mut sum = Vec::new();
    let mut carry = server.public_constant(false);
    for (a, b) in a.iter().zip(b) {
        let (bit, next) = server.full_adder(a, b, &carry)?;
        sum.push(bit);
        carry = next;
    }
    sum.push(carry);
    Ok(sum)
}

fn run(Arguments { a, b, bits }: Arguments) -> Result<u128> {
    let start = Instant::now();
    let secret = SecretKey::generate(&Params::default())?;
    let server = secret.evaluation_key()?.prepare()?;
    eprintln!("made the keys of {} in {:.0?}", secret.params().name(), start.elapsed());

    let encrypt = |value: u128| {
        (0..bits).map(|i| secret.encrypt(value >> i & 1 == 1)).collect::<Result<Vec<_>>>()
    };
    let (a, b) = (encrypt(a)?, encrypt(b)?);
    let start = Instant::now();
    let sum = add(&server, &a, &b)?;
    eprintln!("added {bits} encrypted bits in {:.0?}", start.elapsed());

    sum.iter().rev().try_fold(0, |value, bit| Ok(value << 1 | u128::from(secret.decrypt(bit)?)))
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let (largest, bits) = (arguments.a.max(arguments.b), arguments.bits);
    if largest >> bits != 0 {
        let message = format!("{largest} does not fit {bits} bits; raise --bits");
        Arguments::command().error(ErrorKind::ValueValidation, message).exit();
    }
    match run(arguments) {
        Ok(sum) => {
            println!("{sum}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
