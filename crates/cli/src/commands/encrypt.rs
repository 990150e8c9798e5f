//! `blindgate encrypt`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use blindgate::{Bit, Bundle, PublicKey, SecretKey};
use blindgate_base::file::Kind;
use clap::Args;

use crate::{
    circuit::Circuit,
    destination::{Destination, Replace},
    inputs::{self, Inputs},
    ports::{Sockets, check_bits},
    stored::{self, Stored},
    usage_error,
};

const EXAMPLES: &str = "\
Examples:
  blindgate encrypt adder.v --key me.key --out in.ct a=40 b=0x2
  blindgate encrypt ports.json --key me.pub --out b.ct b=-7      # from `stats --json`
  blindgate encrypt adder.v --key me.key --out in.ct --rows table.csv --column a=Price";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    circuit: Circuit,
    /// The secret key, or the public key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// Write the encrypted inputs here
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    inputs: Inputs,
}

type Encrypt = Box<dyn FnOnce(&[bool]) -> blindgate::Result<Vec<Bit>>>;

pub fn run(Arguments { circuit, key, out, inputs }: &Arguments) -> Result<()> {
    let file = Stored::open(key)?;
    let is_public = file.holds(Kind::PublicKey);
    ensure!(
        is_public || file.holds(Kind::SecretKey),
        "{key:?} holds {}, not a secret key or a public key",
        file.header.description()
    );
    let (params, encrypt): (_, Encrypt) = if is_public {
        let key: PublicKey = file.object(&stored::any_key())?;
        (key.params().clone(), Box::new(move |bits| key.encrypt_bits(bits)))
    } else {
        let key: SecretKey = file.object(&stored::any_key())?;
        (key.params().clone(), Box::new(move |bits| key.encrypt_bits(bits)))
    };
    stored::check_security(key, &params)?;
    let out = Destination::new(out, Replace::AllButKeysAndStates)?;
    circuit.check_apart(&out)?;
    inputs.rows.iter().try_for_each(|table| out.check_apart(table, "the table of rows"))?;

    let mut sockets = Sockets::new(circuit.inputs()?);
    let columns = inputs.read(&mut sockets)?;
    if columns.is_empty() {
        return Err(usage_error(&sockets.error("give a PORT=VALUE or --rows").to_string()));
    }
    check_bits("the inputs", 1, columns.iter().map(|column| column.bits.len()).sum())?;
    out.write(&Bundle::new(inputs::encrypt(&columns, encrypt)?)?)?;
    // The owner heard this from `keygen`, and a sender has not.
    if is_public {
        stored::warn_if_insecure(&params);
    }
    Ok(())
}
