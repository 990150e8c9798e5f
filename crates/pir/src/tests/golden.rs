//! Messages of format version 1, which every release must understand. Never rewrite them.

use blindgate_lattice::{Random, Seed};

use crate::{Client, Server};

const CATALOG: &[u8] = include_bytes!("../../golden/v1/catalog.pir");
const QUERY: &[u8] = include_bytes!("../../golden/v1/query.pir");
const ANSWER: &[u8] = include_bytes!("../../golden/v1/answer.pir");

/// They lie two to a row, in three rows of two pages.
fn records() -> Vec<String> {
    vec!["zero".into(), "öne".repeat(600), "2".repeat(2000), String::new(), "four".repeat(500)]
}

const INDICES: [usize; 2] = [4, 1];
const SEED: [u8; 32] = [8; 32];

#[test]
fn old_clients_and_old_servers_work_with_new_ones() {
    let server = Server::new(&records()).unwrap();
    assert_eq!(server.catalog(), CATALOG);
    let query =
        Client::new(CATALOG).unwrap().query_with(&INDICES, &mut Random::from_seed(&SEED)).unwrap();
    let expected = INDICES.map(|index| records()[index].clone().into_bytes());
    assert!(query.decode(ANSWER).unwrap() == expected);
    assert!(query.decode(&server.answer(QUERY).unwrap()).unwrap() == expected);
}

/// Another reader, written from docs/format.md, with schoolbook products.
#[test]
fn the_specification_is_enough_to_read_the_messages() {
    let mut stream = [0u16; 1024];
    Random::from_seed(&SEED).fill(&mut stream);
    let key: Vec<_> =
        stream.iter().flat_map(|word| word.to_le_bytes()).map(|byte| u64::from(byte & 1)).collect();
    let words = |bytes: &[u8], size: usize| -> Vec<u64> {
        let word = |top: &[u8]| {
            top.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)) << (64 - 8 * size)
        };
        bytes.chunks(size).map(word).collect()
    };
    // The top `bits` bits of coefficient `at` of the phase.
    let decrypt = |mask: &[u64], body: &[u64], at: usize, bits: u32| {
        let term =
            |j: usize| if j <= at { mask[at - j] } else { mask[2048 + at - j].wrapping_neg() };
        let phase = (0..2048).fold(body[at], |phase, j| phase.wrapping_sub(term(j) * key[j]));
        phase.wrapping_add(1 << (63 - bits)) >> (64 - bits)
    };
    let listed = |records: &[String]| -> Vec<u8> {
        records
            .iter()
            .flat_map(|text| [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat())
            .collect()
    };

    let digest = &blake3::derive_key("blindgate pir database", &listed(&records()))[..16];
    let params = [&[1u32, 5, 2, 2].map(u32::to_le_bytes).concat(), digest].concat();
    for (kind, message) in (32..).zip([CATALOG, QUERY, ANSWER]) {
        assert_eq!((message[10], &message[48..80]), (kind, &params[..]));
    }
    let [query, answer] = [QUERY, ANSWER].map(|message| {
        assert_eq!((&message[24..40], &message[80..84]), (&QUERY[24..40], &[2, 0, 0, 0][..]));
        &message[84..message.len() - 32]
    });

    let bit = |block: &[u8]| {
        let mut mask = [0; 2048];
        Seed::from_bytes(block[..32].try_into().unwrap()).stream(1).fill(&mut mask);
        decrypt(&mask, &words(&block[32 + 10_240..], 5), 0, 20)
    };
    assert!(query.chunks(32 + 20_480).map(bit).eq([0, 1, 0, 0]));

    for (place, row) in INDICES.map(|index| index / 2).into_iter().enumerate() {
        let mut found = Vec::new();
        for page in answer.chunks(10_240).skip(place).step_by(2) {
            let (mask, body) = (words(&page[..6144], 3), words(&page[6144..], 2));
            found.extend((0..2048).map(|at| decrypt(&mask, &body, at, 8) as u8));
        }
        let contents = listed(records().chunks(2).nth(row).unwrap());
        let tag = blake3::derive_key(
            "blindgate pir row",
            &[digest, &(row as u32).to_le_bytes(), &contents].concat(),
        );
        let mut expected = [&tag[..16], &contents].concat();
        expected.resize(4096, 0);
        assert!(found == expected);
    }
}
