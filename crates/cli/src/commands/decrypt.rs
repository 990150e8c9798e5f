//! `blindgate decrypt`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use blindgate::{Bundle, SecretKey};
use clap::Args;

use crate::{
    results::{self, Format},
    stored::{self, Stored},
};

const EXAMPLES: &str = "\
Examples:
  blindgate decrypt out.ct --key me.key
  blindgate decrypt out.ct --key me.key --as-rows > results.csv";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A file from eval or encrypt
    file: PathBuf,
    /// The secret key
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    #[command(flatten)]
    format: Format,
    /// Print CSV, or a list in JSON, even for one row
    #[arg(long)]
    as_rows: bool,
}

pub fn run(Arguments { file, key, format, as_rows }: &Arguments) -> Result<()> {
    let secret: SecretKey = Stored::open(key)?.object(&stored::any_key())?;
    let bundle: Bundle =
        Stored::open(file)?.object(&stored::of_key(secret.params(), secret.key_id()))?;
    let columns =
        results::decrypt(&secret, bundle.groups()).with_context(|| format!("{file:?}"))?;
    format.print(&columns, *as_rows)
}
