//! Writes `FOLDER/NAME.txt` for each rustdoc file `NAME.json`: the public items, one to a line.

use std::{env, fs, path::PathBuf};

use anyhow::{Context, Result};

/// Traits that the compiler implements, and that stable Rust cannot name.
const UNSTABLE: [&str; 3] =
    ["marker::Freeze", "marker::UnsafeUnpin", "marker::StructuralPartialEq"];

fn main() -> Result<()> {
    let mut paths = env::args_os().skip(1).map(PathBuf::from);
    let folder = paths.next().context("usage: blindgate-api FOLDER NAME.json...")?;
    for json in paths {
        let api = public_api::Builder::from_rustdoc_json(&json).omit_blanket_impls(true).build();
        let api = api.with_context(|| format!("cannot read {}", json.display()))?;
        let name = json.with_extension("txt");
        let lines = api.items().map(|item| format!("{item}\n"));
        let lines = lines.filter(|line| !UNSTABLE.iter().any(|marker| line.contains(marker)));
        let path = folder.join(name.file_name().context("a file has no name")?);
        fs::write(path, lines.collect::<String>())?;
    }
    Ok(())
}
