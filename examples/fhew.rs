//! The FHEW paper's scheme with its own parameters, beside the figures that it reports.
//!
//! It needs 2.5 GB of memory.

use std::{error::Error, time::Instant};

use blindgate::{
    bootstrap::fhew::{Params, SecretKey, hom_majority, hom_nand},
    lattice::{Random, Torus},
};

const GATES: usize = 1000;

fn main() -> Result<(), Box<dyn Error>> {
    let (params, random) = (Params::fhew_2015(), &mut Random::from_entropy()?);
    let q = f64::from(params.q().get());
    let secret = SecretKey::generate(&params, random)?;
    let server = secret.evaluator(random)?;

    // Each gate's output becomes an input of a later one. Every row of both truth tables comes up.
    let mut wires = [Vec::new(), Vec::new()];
    for bit in [false, true].repeat(3) {
        wires[usize::from(bit)].push(secret.encrypt(bit, random)?);
    }
    let (mut squares, start) = (0.0, Instant::now());
    for gate in 0..GATES {
        let [a, b, c] = [0, 1, 2].map(|place| gate >> place & 1);
        let (sum, expected) = if gate & 8 == 0 {
            (hom_nand(&wires[a][0], &wires[b][1])?, a & b == 0)
        } else {
            (hom_majority(&wires[a][0], &wires[b][1], &wires[c][2])?, a + b + c >= 2)
        };
        let output = server.refresh(&sum)?;
        if secret.decrypt(&output)? != expected {
            return Err(format!("gate {gate} gave a wrong bit").into());
        }
        let error = secret.s().phase(output.lwe())?.to_fraction() - f64::from(expected) / 4.0;
        squares += (error * q).powi(2);
        wires[usize::from(expected)].remove(0);
        wires[usize::from(expected)].push(output);
    }
    let seconds = start.elapsed().as_secs_f64() / GATES as f64;
    let beta = (squares / GATES as f64).sqrt();

    let mebibytes = |bytes: usize| format!("{:.0} MB", bytes as f64 / f64::from(1 << 20));
    let rows = [
        ("refreshing key", mebibytes(server.accumulator().bytes()), "1032 MB"),
        ("key-switching key", mebibytes(server.switch_key().bytes()), "314 MB"),
        ("time per gate", format!("{seconds:.3} s"), "0.69 s"),
        ("error β, measured", format!("{beta:.2}"), "6.94"),
        (
            "error β, predicted",
            format!("{:.2}", params.noise().refreshed().expected().sqrt() * q),
            "5.95",
        ),
    ];
    println!("fhew-2015: {GATES} NAND and majority gates, all right\n");
    println!("{:<20} {:>10} {:>10}", "", "here", "the paper");
    for (name, here, paper) in rows {
        println!("{name:<20} {here:>10} {paper:>10}");
    }
    println!(
        "\nThe formula of §6.2 gives 5.95, and the stated 6.94 if its q/2 is taken as q. The test vector\n\
         has q/2 entries, so q/2 is right. docs/noise.md accounts for the rest. An MB is 2^20 bytes."
    );
    Ok(())
}
