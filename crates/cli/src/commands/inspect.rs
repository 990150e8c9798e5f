//! `blindgate inspect`.

use std::path::PathBuf;

use anyhow::Result;
use blindgate::{
    Bit, Bundle, Checkpoint, EvaluationKey, KeyId, Params, PublicKey, SecretKey, State,
};
use blindgate_base::file::Kind;
use clap::Args;

use crate::{
    ports::Port,
    stored::{self, Stored},
    terminal::print_facts,
};

#[derive(Args)]
#[command(
    after_help = "Example:\n  blindgate inspect me.pub      # compare the hash with the key's owner"
)]
pub struct Arguments {
    /// A key, encrypted inputs or results, a state or a checkpoint
    file: PathBuf,
}

type Fact = (&'static str, String);

pub fn key_facts(params: &Params, key: KeyId) -> Vec<Fact> {
    vec![("preset", params.name().to_owned()), ("key identity", key.to_string())]
}

pub fn fingerprint_fact(key: &PublicKey) -> Fact {
    ("public key hash", key.fingerprint().iter().map(|byte| format!("{byte:02x}")).collect())
}

pub fn run(Arguments { file }: &Arguments) -> Result<()> {
    let file = Stored::open(file)?;
    // Ciphertexts are not expanded here, so the limit of the widest preset will do for all.
    let keys = stored::any_key().allow_frequent_failures();
    let ciphertexts = keys
        .clone()
        .max_bytes(Params::presets().map(|preset| stored::most_bytes(&preset)).fold(0, u64::max));
    let (params, details) = match file.header.kind() {
        Some(Kind::SecretKey) => {
            let key: SecretKey = file.object(&keys)?;
            (Some(key.params().clone()), vec![fingerprint_fact(&key.public_key()?)])
        }
        Some(Kind::PublicKey) => {
            let key: PublicKey = file.object(&keys)?;
            (Some(key.params().clone()), vec![fingerprint_fact(&key)])
        }
        Some(Kind::EvaluationKey) => {
            (Some(file.object::<EvaluationKey>(&keys)?.params().clone()), Vec::new())
        }
        Some(Kind::Bit) => (Some(file.object::<Bit>(&keys)?.params().clone()), Vec::new()),
        Some(Kind::Checkpoint) => {
            (Some(file.object::<Checkpoint>(&ciphertexts)?.params().clone()), Vec::new())
        }
        Some(Kind::Bundle) => {
            let bundle: Bundle = file.object(&ciphertexts)?;
            let ports = bundle.groups().iter().map(|group| {
                let rows = group.rows().len();
                let compact =
                    if group.bits().iter().all(Bit::is_compact) { ", compact" } else { "" };
                (
                    "port",
                    format!(
                        "{}, {rows} row{}{compact}",
                        Port::of(group).entry(),
                        if rows == 1 { "" } else { "s" }
                    ),
                )
            });
            (Some(bundle.params().clone()), ports.collect())
        }
        Some(Kind::State) => {
            let state: State = file.object(&ciphertexts)?;
            let registers = state.registers();
            let mut details = vec![
                ("registers", registers.width().to_string()),
                ("rows", registers.rows().len().to_string()),
                ("cycles", state.cycles().to_string()),
            ];
            if !state.is_confirmed() {
                details.push(("last call", "unfinished; the same call takes its place".to_owned()));
            }
            (Some(registers.bits()[0].params().clone()), details)
        }
        _ => file.verify().map(|()| (None, Vec::new()))?,
    };
    let (description, key) = (file.header.description(), file.header.key_id());
    let kind = description.split_once(' ').map_or(description, |(_article, kind)| kind);
    let key =
        params.map_or(vec![("key identity", key.to_string())], |params| key_facts(&params, key));
    print_facts(&[vec![("kind", kind.to_owned())], key, details].concat())
}
