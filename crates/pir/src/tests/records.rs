//! Honest clients and servers.

use std::collections::HashSet;

use blindgate_base::ErrorKind;
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

use super::database;
use crate::{Client, Server};

/// Fetches the records in one query, and returns the sizes of that and of its answer.
fn check(
    (records, server, client): &(Vec<Vec<u8>>, Server, Client),
    indices: &[usize],
) -> [usize; 2] {
    let query = client.query(indices).unwrap();
    let answer = server.answer(query.as_bytes()).unwrap();
    assert!(query.decode(&answer).unwrap().iter().eq(indices.iter().map(|&index| &records[index])));
    [query.as_bytes().len(), answer.len()]
}

#[test]
fn a_query_into_65_536_records_of_32_bytes_is_small() {
    let database = database([32; 65_536]);
    assert_eq!(database.2.records(), 65_536);
    let sizes = [0, 43_210, 65_535].map(|index| check(&database, &[index]));
    assert_eq!(sizes, [[225_748, 10_356]; 3]);
    assert!(sizes[0][0] <= 256_000 && sizes[0][1] <= 16_000);
}

#[test]
fn every_record_comes_back_at_the_edges_of_pages_and_rows() {
    let shapes: [&[usize]; 7] = [
        &[0],
        &[0, 0, 0],
        &[1024, 1000, 1000, 1024],
        &[1012, 1012, 1012, 1013, 1],
        &[1025, 2028, 2029, 0, 2048],
        &[3072, 1004, 3073, 0],
        &[5, 20_000, 0, 7, 9000, 300, 12_000],
    ];
    for lengths in shapes {
        let database = database(lengths.iter().copied());
        check(&database, &(0..lengths.len()).rev().chain([0]).collect::<Vec<_>>());
        let sizes: HashSet<_> =
            (0..lengths.len()).map(|index| check(&database, &[index])).collect();
        assert_eq!(sizes.len(), 1, "a size depends on the index");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(8), ..Default::default() })]

    #[test]
    fn any_records_come_back(
        lengths in vec(prop_oneof![40 => 0..60usize, 1 => 0..5000usize], 1..400),
        indices in vec(any::<prop::sample::Index>(), 1..4),
    ) {
        let indices: Vec<_> = indices.iter().map(|index| index.index(lengths.len())).collect();
        check(&database(lengths), &indices);
    }
}

/// Padded to the longest, these would take 10 GB.
#[test]
fn one_long_record_does_not_inflate_many_short_ones() {
    let database =
        database((0..100_000).map(|index| if index == 77 { 100_000 } else { index % 4 }));
    check(&database, &[77, 99_999]);
}

#[test]
fn queries_share_no_key_and_no_mask_and_show_no_index() {
    let (_, _, client) = database([1000; 6]);
    let queries = [(); 2].map(|()| client.query(&[5, 5]).unwrap());
    let ids = queries.iter().map(|query| &query.as_bytes()[24..40]);
    let blocks = queries.iter().flat_map(|query| query.as_bytes()[84..].chunks_exact(32 + 20_480));
    assert_eq!(ids.chain(blocks.map(|block| &block[..32])).collect::<HashSet<_>>().len(), 2 + 8);
    assert_eq!(format!("{:?}", queries[0]), "Query { bytes: 82164, .. }");
}

#[test]
fn an_answer_is_the_same_on_any_threads_with_small_stacks() {
    let (_, server, client) = database([900; 300]);
    let query = client.query(&[299, 4]).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(256 << 10);
        pool.build().unwrap().install(|| server.answer(query.as_bytes()).unwrap())
    });
    assert!(one == three);
}

#[test]
fn what_passes_a_limit_is_refused() {
    use ErrorKind::{InvalidArgument, TooLarge};
    let (short, long) = (database([1000; 6]).2, database([100_000]).2);
    let errors = [
        (
            short.query(&[0, 6]).unwrap_err(),
            InvalidArgument,
            "index 6 is out of range: the records are numbered 0 to 5",
        ),
        (short.query(&[usize::MAX]).unwrap_err(), InvalidArgument, "out of range"),
        (short.query(&[]).unwrap_err(), InvalidArgument, "at least one index"),
        (short.query(&[0; 8193]).unwrap_err(), TooLarge, "at most 8192 indices, not 8193"),
        (long.query(&[0; 1311]).unwrap_err(), TooLarge, "at most 1310 indices"),
        (Server::new(&[""; 0]).unwrap_err(), InvalidArgument, "no records"),
        (
            Server::new(&[vec![], vec![0; (1 << 24) + 1]]).unwrap_err(),
            TooLarge,
            "record 1 has 16777217 bytes",
        ),
    ];
    for (error, kind, text) in errors {
        assert!(error.kind() == kind && error.to_string().contains(text), "{error:?}");
    }
    assert!(Client::new(Server::new(&[vec![0; 1 << 24]]).unwrap().catalog()).is_ok());
}
