//! Our side of the case that times a whole `blindgate eval`.

use std::{path::Path, process::Command};

use anyhow::{Result, ensure};
use blindgate::netlist::Netlist;

use crate::{circuits::corpus_file, poly::Round, workload::timed};

const FACTORS: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xb7e1_5162_8aed_2a6b];

fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// `name` is a 64-bit multiplier. In place of a digest, a round gives its number of two-input gates.
pub fn prepare(name: &str) -> Result<Round> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let target = package.join("target/command");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package", "blindgate-cli", "--target-dir"]).arg(&target);
    output(cargo.current_dir(package.join("../../..")))?;

    let (folder, circuit) = (tempfile::tempdir()?, corpus_file(name)?);
    let netlist = Netlist::open(&circuit)?;
    let blindgate = move |subcommand: &str, arguments: &str| {
        let mut command = Command::new(target.join("release/blindgate"));
        command.arg(subcommand).args(["encrypt", "eval"].contains(&subcommand).then_some(&circuit));
        output(command.args(arguments.split(' ')).current_dir(&folder))
    };
    let values = netlist
        .inputs()
        .iter()
        .zip(FACTORS)
        .map(|(port, value)| format!(" {}={value}", port.name()));
    blindgate("keygen", "--secret me.key --eval server.key")?;
    blindgate("encrypt", &format!("--key me.key --out in.ct{}", values.collect::<String>()))?;
    Ok(Box::new(move || {
        let (ran, ms) =
            timed(1, || blindgate("eval", "--key server.key --in in.ct --out out.ct --threads 1"));
        ran?;
        let expected =
            format!("{} = {}\n", netlist.outputs()[0].name(), FACTORS[0].wrapping_mul(FACTORS[1]));
        ensure!(blindgate("decrypt", "out.ct --key me.key")? == expected, "our result is wrong");
        Ok((ms, netlist.gates() as u64))
    }))
}
