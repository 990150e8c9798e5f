//! Our side of the suite `circuits`.

use std::{env, path::PathBuf, time::Instant};

use anyhow::{Context, Result, ensure};
use blindgate::{
    Group, Params, Program, SecretKey,
    netlist::{Netlist, Simulator},
};

use crate::poly::Round;

pub fn corpus_file(name: &str) -> Result<PathBuf> {
    let corpus = env::var_os("BLINDGATE_CORPUS").context("BLINDGATE_CORPUS is not set")?;
    Ok(PathBuf::from(corpus).join(format!("bristol/{name}.txt")))
}

/// Times one run of a Bristol circuit of the corpus, and checks it against plain evaluation. In place of a
/// digest it gives the number of two-input gates, which the peer would evaluate one by one.
pub fn prepare(name: &str) -> Result<Round> {
    let netlist = Netlist::open(corpus_file(name)?)?;
    let secret = SecretKey::generate(&Params::default())?;
    let (server, program) =
        (secret.evaluation_key()?.prepare()?, Program::compile(&netlist, secret.params())?);
    Ok(Box::new(move || {
        let value = |(index, port): (usize, &blindgate::netlist::Port)| {
            (0..port.width()).map(|place| (place * place + index) % 7 < 3).collect()
        };
        let values: Vec<Vec<bool>> = netlist.inputs().iter().enumerate().map(value).collect();
        let plain: Vec<_> = netlist
            .inputs()
            .iter()
            .zip(&values)
            .map(|(port, bits)| (port.name(), &bits[..]))
            .collect();
        let encrypt = |&(name, bits): &(&str, &[bool])| {
            Group::new(name, bits.len(), secret.encrypt_bits(bits)?)
        };
        let inputs = plain.iter().map(encrypt).collect::<Result<Vec<_>, _>>()?;

        let start = Instant::now();
        let outputs = program.run(&server, &inputs)?;
        let ms = start.elapsed().as_secs_f64() * 1e3;
        let expected = Simulator::new(&netlist).step(&plain)?;
        for group in outputs {
            ensure!(
                secret.decrypt_bits(group.bits())? == expected[group.name()],
                "our result is wrong"
            );
        }
        Ok((ms, netlist.gates() as u64))
    }))
}
