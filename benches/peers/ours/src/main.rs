//! Reads a case from each line of standard input, and runs one round of it. It answers with the
//! milliseconds of one operation, and a digest of the result.

mod circuits;
mod command;
mod gates;
mod integers;
mod poly;
#[path = "../../src/workload.rs"]
mod workload;

use std::io;

use anyhow::Result;

fn prepare(case: &str) -> Result<poly::Round> {
    let Some((kind, rest)) = case.split_once(' ') else {
        // Gates check their own results, so they need no digest.
        let (mut gates, case) = (gates::Gates::new()?, case.to_owned());
        return Ok(Box::new(move || Ok((gates.run(&case)?, 0))));
    };
    match kind {
        "circuit" => circuits::prepare(rest),
        "command" => command::prepare(rest),
        "integer" => integers::prepare(rest),
        _ => poly::prepare(kind, &rest.split(' ').map(str::parse).collect::<Result<Vec<_>, _>>()?),
    }
}

fn main() -> Result<()> {
    let mut current = None;
    for case in io::stdin().lines() {
        let case = case?;
        let mut round = match current.take() {
            Some((prepared, round)) if prepared == case => round,
            _ => prepare(&case)?,
        };
        let (ms, digest) = round()?;
        println!("{ms} {digest}");
        current = Some((case, round));
    }
    Ok(())
}
