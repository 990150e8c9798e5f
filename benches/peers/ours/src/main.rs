//! Reads the name of a case from each line of standard input, runs it once, checks its result, and
//! prints the milliseconds that one operation took.

mod gates;

use std::io;

use anyhow::Result;

fn main() -> Result<()> {
    let mut gates = gates::Gates::new()?;
    for case in io::stdin().lines() {
        println!("{}", gates.run(&case?)?);
    }
    Ok(())
}
