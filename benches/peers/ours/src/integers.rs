//! Our side of the suite `integers`.

use anyhow::{Context, Result, bail};
use blindgate::prelude::*;

use crate::{
    poly::Round,
    workload::{OPERANDS, timed},
};

/// `request` is an operation and a number of threads. The time includes compiling, and the digest is the
/// decrypted result.
pub fn prepare(request: &str) -> Result<Round> {
    let (operation, threads) = request.split_once(' ').context("no number of threads")?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.parse()?).build()?;
    let (operation, secret) = (operation.to_owned(), SecretKey::generate(&Params::default())?);
    let server = secret.evaluation_key()?.prepare()?;
    Ok(Box::new(move || {
        let (a, b) = (secret.encrypt_word(OPERANDS[0])?, secret.encrypt_word(OPERANDS[1])?);
        let (word, ms) = match operation.as_str() {
            "add" => pool.install(|| timed(1, || server.add(&a, &b))),
            "mul" => pool.install(|| timed(1, || server.mul(&a, &b))),
            "lt" => {
                let (less, ms) = pool.install(|| timed(1, || server.lt(&a, &b)));
                return Ok((ms, secret.decrypt(&less?)?.into()));
            }
            _ => bail!("there is no operation {operation:?}"),
        };
        Ok((ms, secret.decrypt_word(&word?)?))
    }))
}
