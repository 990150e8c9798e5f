//! The suite `gates`, beside TFHE-rs's boolean API.

use anyhow::{Result, ensure};
use tfhe::boolean::{parameters, prelude::*};

use crate::{
    Row,
    child::Side,
    compare, median,
    workload::{self, BATCH, CHAIN, input, timed},
};

/// The peer's sets that state 128 bits of security.
const SETS: [(&str, BooleanParameters); 4] = [
    ("DEFAULT_PARAMETERS", parameters::DEFAULT_PARAMETERS),
    ("DEFAULT_PARAMETERS_KS_PBS", parameters::DEFAULT_PARAMETERS_KS_PBS),
    ("PARAMETERS_ERROR_PROB_2_POW_MINUS_165", parameters::PARAMETERS_ERROR_PROB_2_POW_MINUS_165),
    (
        "PARAMETERS_ERROR_PROB_2_POW_MINUS_165_KS_PBS",
        parameters::PARAMETERS_ERROR_PROB_2_POW_MINUS_165_KS_PBS,
    ),
];

pub struct Peer {
    client: ClientKey,
    server: ServerKey,
}

impl Peer {
    fn new(set: &BooleanParameters) -> Self {
        let client = ClientKey::new(set);
        Self { server: ServerKey::new(&client), client }
    }

    fn inputs(&self, count: usize) -> Vec<Ciphertext> {
        (0..count).map(|index| self.client.encrypt(input(index))).collect()
    }

    pub fn chain(&self) -> Result<f64> {
        let bits = self.inputs(CHAIN + 1);
        let (last, ms) =
            timed(CHAIN, || bits[1..].iter().fold(bits[0].clone(), |a, b| self.server.nand(&a, b)));
        ensure!(
            self.client.decrypt(&last) == workload::chain_result(),
            "the peer's chain is wrong"
        );
        Ok(ms)
    }

    /// The peer has no batch call.
    fn batch(&self) -> Result<f64> {
        let bits = self.inputs(2 * BATCH);
        let (outputs, ms) = timed(BATCH, || {
            bits.chunks(2).map(|x| self.server.nand(&x[0], &x[1])).collect::<Vec<_>>()
        });
        let plain: Vec<_> = outputs.iter().map(|bit| self.client.decrypt(bit)).collect();
        ensure!(plain == workload::batch_result(), "the peer's batch is wrong");
        Ok(ms)
    }
}

/// The set whose gates are fastest on this machine: its name, its numbers and its keys.
pub fn fastest_set() -> Result<(String, BooleanParameters, Peer)> {
    let mut peers: Vec<_> = SETS.iter().map(|(_, set)| Peer::new(set)).collect();
    let mut times = vec![Vec::new(); peers.len()];
    for _ in 0..9 {
        for (peer, times) in peers.iter().zip(&mut times) {
            times.push(peer.chain()?);
        }
    }
    let medians = times.into_iter().map(median).enumerate();
    let index = medians.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
    Ok((format!("tfhe {}", SETS[index].0), SETS[index].1, peers.swap_remove(index)))
}

pub fn run(ours: &mut Side) -> Result<Vec<Row>> {
    // Our side answers once it is built, and nothing may be timed before that.
    ours.round("nand")?;
    let (name, set, peer) = fastest_set()?;
    let keygen = || {
        let (keys, ms) = timed(1, || Peer::new(&set));
        keys.chain().map(|_| ms)
    };
    // Each side checks its own results, so there is no digest.
    let mut row = |case: &str, rounds, peer: &dyn Fn() -> Result<f64>| {
        compare(case, &name, rounds, || ours.round(case), || Ok((peer()?, 0)))
    };
    Ok(vec![
        row("nand", 31, &|| peer.chain())?,
        row("nand-batch", 15, &|| peer.batch())?,
        row("keygen", 9, &keygen)?,
    ])
}
