//! From the `--in` files to a circuit's inputs.

use std::{collections::HashMap, path::Path};

use anyhow::{Result, ensure};
use blindgate::{Bundle, Group, ReadOptions};
use clap::ArgMatches;

use super::Arguments;
use crate::{
    inputs::Pair,
    ports::{Port, Sockets},
    stored::Stored,
    terminal::{list, notice, quoted},
    usage_error,
};

/// An `--in`, with the `--rename`s after it.
pub struct Source<'a> {
    path: &'a Path,
    renames: Vec<&'a Pair>,
}

pub fn sources<'a>(arguments: &'a Arguments, matches: &ArgMatches) -> Result<Vec<Source<'a>>> {
    let places =
        |id| matches.subcommand().and_then(|(_, eval)| eval.indices_of(id)).into_iter().flatten();
    let file_places: Vec<_> = places("files").collect();
    let mut sources: Vec<_> =
        arguments.files.iter().map(|path| Source { path, renames: Vec::new() }).collect();
    for (rename, place) in arguments.renames.iter().zip(places("renames")) {
        let source = sources[..file_places.partition_point(|&file| file < place)].last_mut();
        let misplaced = || usage_error("--rename comes after the --in that it applies to");
        source.ok_or_else(misplaced)?.renames.push(rename);
    }
    Ok(sources)
}

impl<'a> Source<'a> {
    /// Renames happen at once, so two ports can swap, and one can get several names.
    pub fn read(&self, options: &ReadOptions) -> Result<(&'a Path, Vec<Group>)> {
        let (path, mut new_names) = (self.path, HashMap::<&str, Vec<&str>>::new());
        let bundle: Bundle = Stored::open(path)?.on_server()?.object(options)?;
        for (old, new) in &self.renames {
            ensure!(
                bundle.group(old).is_ok(),
                "{path:?} has no port {} to rename; its ports are {}",
                quoted(old),
                list(bundle.groups().iter().map(|group| Port::of(group).to_string()))
            );
            new_names.entry(old).or_default().push(new);
        }
        let mut groups = Vec::new();
        for group in bundle.groups() {
            for name in new_names.remove(group.name()).unwrap_or_else(|| vec![group.name()]) {
                groups.push(
                    Port { name: name.to_owned(), ..Port::of(group) }
                        .group(group.bits().to_vec())?,
                );
            }
        }
        Ok((path, groups))
    }
}

/// A group for each input that is not public, in the circuit's order.
pub fn join(files: Vec<(&Path, Vec<Group>)>, sockets: &mut Sockets) -> Result<Vec<Group>> {
    let (mut inputs, mut notes, mut first_table) = (Vec::new(), Vec::new(), None);
    for (path, groups) in files {
        let (used, unused): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|group| sockets.place(group.name()).is_some());
        for group in &used {
            let (port, rows) =
                (sockets.take(group.name(), &format!("in {path:?}"))?, group.rows().len());
            ensure!(
                port.width == group.width(),
                sockets.error(format!("{path:?} has {} at another width", Port::of(group)))
            );
            if rows > 1 {
                let (first, expected) = *first_table.get_or_insert((path, rows));
                ensure!(
                    rows == expected,
                    "{path:?} has {rows} rows, and {first:?} has {expected}; files join by row, and only one of one row serves all"
                );
            }
        }
        if !unused.is_empty() {
            let names = list(unused.iter().map(|group| quoted(group.name())));
            notes.push(format!("{path:?}: ignoring the unused ports {names}"));
        }
        inputs.extend(used);
    }
    // They come first, because a port under another name explains a missing one.
    notes.iter().for_each(|note| notice(note));
    sockets.require_all()?;
    inputs.sort_by_cached_key(|group| sockets.place(group.name()));
    Ok(inputs)
}
