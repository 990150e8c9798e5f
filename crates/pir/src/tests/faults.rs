//! Damaged, foreign and mismatched messages give errors, and never a wrong record.

use blindgate_base::{ErrorKind, Result};

use super::{database, seeded};
use crate::{Client, Server};

fn kind<T>(result: Result<T>) -> ErrorKind {
    result.err().expect("it is refused").kind()
}

/// The message with some bits flipped, and checksums to match.
fn forged(message: &[u8], at: usize, flips: u8) -> Vec<u8> {
    let mut bytes = message[..message.len() - 32].to_vec();
    bytes[at] ^= flips;
    let header = blake3::hash(&bytes[..40]);
    bytes[40..48].copy_from_slice(&header.as_bytes()[..8]);
    bytes.extend(blake3::hash(&bytes).as_bytes());
    bytes
}

#[test]
fn damage_is_named() {
    let (_, server, client) = database([700; 5]);
    let query = client.query(&[4]).unwrap();
    let answer = server.answer(query.as_bytes()).unwrap();
    let messages = [server.catalog(), query.as_bytes(), &answer];
    let read = |reader: usize, bytes: &[u8]| match reader {
        0 => kind(Client::new(bytes)),
        1 => kind(server.answer(bytes)),
        _ => kind(query.decode(bytes)),
    };
    for (reader, message) in messages.into_iter().enumerate() {
        assert_eq!(read(reader, &[]), ErrorKind::Empty);
        assert_eq!(read(reader, &message[..message.len() - 1]), ErrorKind::Truncated);
        assert_eq!(read(reader, &[message, b"\n"].concat()), ErrorKind::Corrupt);
        assert_eq!(read(reader, messages[(reader + 1) % 3]), ErrorKind::WrongKind);
        assert_eq!(read(reader, &forged(message, 48, 3)), ErrorKind::ParamsMismatch);
        for at in (0..100).chain((100..message.len()).step_by(997)) {
            let mut damaged = message.to_vec();
            damaged[at] ^= 1;
            assert_eq!(read(reader, &damaged), ErrorKind::Corrupt, "byte {at}");
        }
    }
    let error = server.answer(&answer).unwrap_err().to_string();
    assert!(error.contains("the query") && error.contains("holds a PIR answer"), "{error}");
}

#[test]
fn a_message_of_another_database_or_query_is_refused() {
    let (mut records, server, client) = database([40; 200]);
    let [query, again] = [(); 2].map(|()| client.query(&[150]).unwrap());
    records[3][0] ^= 1;
    let changed = Server::new(&records).unwrap();
    assert_eq!(kind(changed.answer(query.as_bytes())), ErrorKind::ParamsMismatch);
    assert_eq!(
        kind(again.decode(&server.answer(query.as_bytes()).unwrap())),
        ErrorKind::KeyMismatch
    );

    // Even under the right key, neither another row nor another number of rows passes.
    let with_one_key = |indices: &[usize]| client.query_with(indices, &mut seeded(1)).unwrap();
    for other in [&[0][..], &[150, 150]] {
        let answer = server.answer(with_one_key(other).as_bytes()).unwrap();
        assert_eq!(kind(with_one_key(&[150]).decode(&answer)), ErrorKind::Corrupt);
    }
}

#[test]
fn a_forged_message_gives_an_error_or_the_right_record() {
    let (records, server, client) = database([500; 10]);
    let query = client.query_with(&[6], &mut seeded(2)).unwrap();
    let answer = server.answer(query.as_bytes()).unwrap();
    let mut refused = [0; 3];
    for (which, message) in [server.catalog(), query.as_bytes(), &answer].into_iter().enumerate() {
        let end = message.len() - 32;
        for at in (0..end.min(90)).chain((90..end).step_by(211)) {
            for flips in [0x01, 0x80] {
                let bytes = &forged(message, at, flips);
                let outcome = match which {
                    0 => Client::new(bytes)
                        .and_then(|client| client.query(&[6]))
                        .and_then(|query| query.decode(&server.answer(query.as_bytes())?)),
                    1 => server.answer(bytes).and_then(|answer| query.decode(&answer)),
                    _ => query.decode(bytes),
                };
                refused[which] += usize::from(outcome.is_err());
                assert!(
                    outcome.iter().all(|found| found[..] == records[6..7]),
                    "{which}: byte {at}"
                );
            }
        }
    }
    assert!(refused.iter().all(|&count| count > 100), "{refused:?}");
}
