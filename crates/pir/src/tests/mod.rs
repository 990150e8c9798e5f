//! They lie inside the crate, since noise and golden files need the key, and a key from a fixed seed.

mod faults;
mod golden;
mod noise;
mod records;

use blindgate_lattice::Random;

use crate::{Client, Server};

fn seeded(number: usize) -> Random {
    Random::from_seed(blake3::hash(&number.to_le_bytes()).as_bytes())
}

fn random_bytes(len: usize, random: &mut Random) -> Vec<u8> {
    let mut words = vec![0u16; len];
    random.fill(&mut words);
    words.into_iter().map(|word| word as u8).collect()
}

/// Random records of these lengths.
fn database(lengths: impl IntoIterator<Item = usize>) -> (Vec<Vec<u8>>, Server, Client) {
    let random = &mut seeded(0);
    let records: Vec<_> = lengths.into_iter().map(|len| random_bytes(len, random)).collect();
    let server = Server::new(&records).unwrap();
    let client = Client::new(server.catalog()).unwrap();
    (records, server, client)
}
