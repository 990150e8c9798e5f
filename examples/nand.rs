//! The truth table of NAND, computed on encrypted bits.

use blindgate::{Params, SecretKey};

fn main() -> blindgate::Result<()> {
    // The client keeps `secret`. The server gets the evaluation key, and cannot decrypt.
    let secret = SecretKey::generate(&Params::default())?;
    let server = secret.evaluation_key()?.prepare()?;

    for (a, b) in [(false, false), (false, true), (true, false), (true, true)] {
        let encrypted = server.nand(&secret.encrypt(a)?, &secret.encrypt(b)?)?;
        println!("{a:<5} NAND {b:<5} = {}", secret.decrypt(&encrypted)?);
    }
    Ok(())
}
