//! The suite `circuits`: whole circuits, beside TFHE-rs evaluating them gate by gate.

use anyhow::{Result, ensure};

use crate::{Row, child::Side, gates::fastest_set, median};

pub fn run(ours: &mut Side) -> Result<Vec<Row>> {
    ensure!(
        std::env::var_os("BLINDGATE_CORPUS")
            .is_some_and(|folder| std::path::Path::new(&folder).is_absolute()),
        "set BLINDGATE_CORPUS to the absolute path of a folder with bristol/adder64.txt, mult64.txt and aes_128.txt"
    );
    // Our side answers once it is built, and nothing may be timed before that.
    ours.round("nand")?;
    let (name, _, peer) = fastest_set()?;
    let mut rows = Vec::new();
    let cases = [
        ("adder64", "circuit adder64", 9),
        ("mult64", "circuit mult64", 3),
        ("mult64-command", "command mult64", 3),
        ("aes_128", "circuit aes_128", 3),
    ];
    for (case, request, rounds) in cases {
        // The peer's gate is timed before and after each of our runs.
        let peer_gates = || (0..9 / rounds).map(|_| peer.chain()).collect::<Result<Vec<_>>>();
        let (mut gate_ms, mut ours_ms, mut gates) = (peer_gates()?, Vec::new(), 0);
        for _ in 0..rounds {
            let ms;
            (ms, gates) = ours.round(request)?;
            ours_ms.push(ms);
            gate_ms.extend(peer_gates()?);
        }
        let peer = format!("{name}, as {gates} gates × its measured gate time");
        rows.push(Row {
            case: case.into(),
            peer,
            ours_ms: median(ours_ms),
            peer_ms: gates as f64 * median(gate_ms),
        });
    }
    Ok(rows)
}
