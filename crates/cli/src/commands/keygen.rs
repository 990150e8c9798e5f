//! `blindgate keygen`.

use std::path::PathBuf;

use anyhow::Result;
use blindgate::{Params, SecretKey};
use clap::Args;

use super::inspect::{fingerprint_fact, key_facts};
use crate::{
    destination::{Destination, Replace},
    engine::preset_parser,
    stored::{self, Stored},
    terminal::print_facts,
    usage_error,
};

const EXAMPLES: &str = "\
Examples:
  blindgate keygen --secret me.key --eval server.key --public me.pub
  blindgate keygen --from me.key --eval server.key      # make a lost key again";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Write the secret key here. It opens everything, so keep it to yourself
    #[arg(long, value_name = "FILE", required_unless_present = "from")]
    secret: Option<PathBuf>,
    /// Write the evaluation key here, for the server
    #[arg(long, value_name = "FILE", required_unless_present = "from")]
    eval: Option<PathBuf>,
    /// Write the public key here, for others who send inputs
    #[arg(long, value_name = "FILE")]
    public: Option<PathBuf>,
    /// The parameters
    #[arg(long, value_name = "NAME", value_parser = preset_parser(), default_value = Params::default().name())]
    preset: Params,
    /// Make the other keys again from this secret key
    #[arg(long, value_name = "FILE", conflicts_with = "preset")]
    from: Option<PathBuf>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { secret, eval, public, preset, from, force } = arguments;
    // A secret key that is its own source is there already.
    let is_source = |path: &&PathBuf| {
        from.as_ref().is_some_and(|from| same_file::is_same_file(from, path).unwrap_or(false))
    };
    let paths = [secret.as_ref().filter(|path| !is_source(path)), eval.as_ref(), public.as_ref()];
    if paths.iter().all(Option::is_none) {
        return Err(usage_error("--from needs a key to make: give --eval or --public"));
    }
    let replace = if *force { Replace::Anything } else { Replace::Nothing };
    let mut outputs = [None, None, None];
    for (place, path) in
        paths.iter().enumerate().filter_map(|(place, path)| Some((place, (*path)?)))
    {
        let output = Destination::new(path, replace)?;
        let mut others = paths[..place].iter().flatten().copied().chain(from);
        others.try_for_each(|other| output.check_apart(other, "another of the keys"))?;
        outputs[place] = Some(output);
    }

    let key = match from {
        Some(path) => {
            let key: SecretKey = Stored::open(path)?.object(&stored::any_key())?;
            stored::check_security(path, key.params())?;
            key
        }
        None => SecretKey::generate(preset)?,
    };
    let (public_key, [secret, eval, public]) = (key.public_key()?, &outputs);
    // No file is replaced until all are on the disk.
    let staged = [
        secret.as_ref().map(|output| output.stage(&key)).transpose()?,
        eval.as_ref().map(|output| output.stage(&key.evaluation_key()?)).transpose()?,
        public.as_ref().map(|output| output.stage(&public_key)).transpose()?,
    ];
    staged.into_iter().flatten().try_for_each(|file| file.commit())?;
    stored::warn_if_insecure(key.params());
    print_facts(
        &[key_facts(key.params(), key.key_id()), vec![fingerprint_fact(&public_key)]].concat(),
    )
}
