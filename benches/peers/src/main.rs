//! Measures blindgate beside other libraries, on one thread unless a case says otherwise.
//!
//! The peer runs in this process, built for the native CPU. Our side runs in a child, built with no
//! flags. The two take turns, and both check their results.

mod child;
mod circuits;
mod gates;
#[cfg(feature = "integers")]
mod integers;
mod poly;
mod products;
#[path = "../../../examples/ffnt_tables/redundant.rs"]
mod redundant;
mod workload;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use serde_json::json;

use crate::child::{Round, Side};

/// Measures blindgate beside other libraries.
#[derive(Parser)]
struct Arguments {
    suite: Suite,
    /// Print one JSON object a line, in place of a table.
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// Single gates, a batch and key generation, beside TFHE-rs.
    Gates,
    /// Polynomial products, beside tfhe-fft, rustfft, tfhe-ntt and NTL.
    Poly,
    /// Bristol circuits from the folder BLINDGATE_CORPUS, beside TFHE-rs.
    Circuits,
    /// 32-bit arithmetic on one thread and on two, beside TFHE-rs. Needs `--features integers`.
    Integers,
}

/// Median milliseconds for one operation.
struct Row {
    case: String,
    peer: String,
    ours_ms: f64,
    peer_ms: f64,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    ensure!(
        env!("PEER_RUSTFLAGS").contains("target-cpu=native"),
        "the peer was not built for this CPU: unset RUSTFLAGS, and run cargo in benches/peers"
    );
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let mut ours = Side::ours()?;
    let rows = match arguments.suite {
        Suite::Gates => gates::run(&mut ours)?,
        Suite::Circuits => circuits::run(&mut ours)?,
        #[cfg(feature = "integers")]
        Suite::Integers => integers::run(&mut ours)?,
        #[cfg(not(feature = "integers"))]
        Suite::Integers => anyhow::bail!("this suite needs `--features integers`"),
        Suite::Poly => poly::run(&mut ours)?,
    };
    if !arguments.json {
        println!("{:<22} {:>10} {:>10} {:>7}  peer", "case", "ours, ms", "peer, ms", "ratio");
    }
    for Row { case, peer, ours_ms, peer_ms } in rows {
        if arguments.json {
            println!(
                "{}",
                json!({"case": case, "peer": peer, "ours_ms": ours_ms, "peer_ms": peer_ms})
            );
        } else {
            println!(
                "{case:<22} {ours_ms:>10.4} {peer_ms:>10.4} {:>7.2}  {peer}",
                peer_ms / ours_ms
            );
        }
    }
    Ok(())
}

/// Times the two sides in turns, after one round to warm up.
fn compare(
    case: &str,
    peer: &str,
    rounds: usize,
    mut ours: impl FnMut() -> Round,
    mut theirs: impl FnMut() -> Round,
) -> Result<Row> {
    let mut turn = || {
        let ((ours_ms, our_digest), (peer_ms, peer_digest)) = (ours()?, theirs()?);
        ensure!(our_digest == peer_digest, "the two sides disagree in {case}");
        Ok((ours_ms, peer_ms))
    };
    let turns = (0..=rounds).map(|_| turn()).collect::<Result<Vec<_>>>()?;
    let (ours_ms, peer_ms) = turns.into_iter().skip(1).unzip();
    Ok(Row {
        case: case.into(),
        peer: peer.into(),
        ours_ms: median(ours_ms),
        peer_ms: median(peer_ms),
    })
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
