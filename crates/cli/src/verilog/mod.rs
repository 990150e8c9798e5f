//! From Verilog to a netlist, by calling Yosys.
//!
//! Yosys reads file names as patterns and module names as commands, so none of the user's reaches its
//! script. It gets copies under names of ours, and a wrapper module names the top and its parameters.

mod parameter;
mod workshop;

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use anyhow::{Result, anyhow, bail, ensure};
use blindgate::netlist::Netlist;
use serde::Deserialize;

pub use self::parameter::Parameter;
use self::workshop::Workshop;
use crate::terminal::{list, notice, quoted};

const SCRIPT: &str = include_str!("synthesise.ys");
const RIPPLE: &str = include_str!("ripple.v");
const MOST_WARNINGS: usize = 10;

#[derive(Deserialize)]
struct Design {
    modules: BTreeMap<String, Module>,
}

#[derive(Deserialize)]
struct Module {
    #[serde(default)]
    cells: BTreeMap<String, Cell>,
}

#[derive(Deserialize)]
struct Cell {
    r#type: String,
}

pub fn is_source(path: &Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("v") || end.eq_ignore_ascii_case("sv"))
}

/// The first file is the circuit's own.
pub fn synthesise(files: &[&Path], top: Option<&str>, parameters: &[Parameter]) -> Result<Netlist> {
    let workshop = Workshop::new(files)?;
    let top = find_top(&workshop, top)?;
    let wrapper = format!(
        "module blindgate$wrapper; \\{top} {} top (); endmodule\n",
        Parameter::overrides(parameters)?
    );
    let script = SCRIPT
        .replace("WRAPPER", &workshop.add("wrapper.v", &wrapper)?)
        .replace("RIPPLE", &workshop.add("ripple.v", RIPPLE)?);
    let (json, warnings) = workshop.yosys("-defer", &script)?;
    warnings.iter().take(MOST_WARNINGS).for_each(|warning| notice(&format!("Yosys: {warning}")));
    Netlist::parse("", &json).map_err(|error| {
        // A line of Yosys's output means nothing to the user.
        let error = error.to_string();
        anyhow!("{:?}: {}", files[0], error.split_once(": ").map_or(&*error, |(_, cause)| cause))
    })
}

fn find_top(workshop: &Workshop, given: Option<&str>) -> Result<String> {
    // Only the search for a top needs the modules built, with their default parameters.
    let (json, _) =
        if given.is_some() { workshop.yosys("-defer", "") } else { workshop.yosys("", "proc") }?;
    let design: Design = serde_json::from_slice(&json)?;
    let names =
        workshop.users_modules(design.modules.keys().map(|name| source_name(name)).collect())?;
    let circuit = workshop.circuit();
    if let Some(given) = given {
        let Some(&top) =
            names.iter().find(|&&name| name == given || Some(name) == given.strip_prefix('\\'))
        else {
            bail!(
                "{circuit:?} has no module {}; the modules are {}",
                quoted(given),
                list(names.into_iter().map(quoted))
            );
        };
        return Ok(top.to_owned());
    }
    ensure!(!names.is_empty(), "{circuit:?} has no module");
    let used: HashSet<_> = design
        .modules
        .iter()
        .flat_map(|(name, module)| {
            module.cells.values().map(|cell| &cell.r#type).filter(move |used| *used != name)
        })
        .map(|name| source_name(name))
        .collect();
    let roots: Vec<_> = names.iter().copied().filter(|name| !used.contains(name)).collect();
    match roots[..] {
        [top] => Ok(top.to_owned()),
        _ => bail!(
            "{circuit:?}: several modules could be the top one, so choose with --top among {}",
            list(if roots.is_empty() { names } else { roots }.into_iter().map(quoted))
        ),
    }
}

/// A module's name without the marks that Yosys puts before it.
fn source_name(name: &str) -> &str {
    let name = name.strip_prefix("$abstract").unwrap_or(name);
    name.strip_prefix('\\').unwrap_or(name)
}
