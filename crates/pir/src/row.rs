//! A *row* is what one index fetches: a tag, and then some consecutive records, each after its length.

use blindgate_base::{Error, ErrorKind, Result};

/// Names a database's contents.
pub(crate) type Digest = [u8; 16];

/// The tag ties a row to its database and its place, so that nothing else can pass for it.
pub(crate) const TAG: usize = 16;
pub(crate) const LENGTH: usize = size_of::<u32>();

pub(crate) fn digest(records: &[&[u8]]) -> Digest {
    let mut hasher = blake3::Hasher::new_derive_key("blindgate pir database");
    for record in records {
        hasher.update(&length(record)).update(record);
    }
    short_hash(&hasher)
}

/// Row `number`, without its padding.
pub(crate) fn encode(digest: &Digest, number: usize, records: &[&[u8]]) -> Vec<u8> {
    let mut row = vec![0; TAG];
    for record in records {
        row.extend(length(record));
        row.extend(*record);
    }
    let tag = tag(digest, number, &row[TAG..]);
    row[..TAG].copy_from_slice(&tag);
    row
}

/// The `count` records of row `number`, from at least a page of bytes.
pub(crate) fn decode<'a>(
    digest: &Digest,
    number: usize,
    count: usize,
    row: &'a [u8],
) -> Result<Vec<&'a [u8]>> {
    let (found, contents) = row.split_at(TAG);
    let mut rest = contents;
    let next = |_| {
        let length = u32::from_le_bytes(rest.split_off(..LENGTH)?.try_into().ok()?);
        rest.split_off(..length as usize)
    };
    let records: Option<Vec<_>> = (0..count).map(next).collect();
    let used = &contents[..contents.len() - rest.len()];
    records.filter(|_| tag(digest, number, used) == found).ok_or_else(|| {
        Error::new(
            ErrorKind::Corrupt,
            "the answer does not hold the record that was asked for: it or the query was altered",
        )
    })
}

fn length(record: &[u8]) -> [u8; LENGTH] {
    (record.len() as u32).to_le_bytes()
}

fn tag(digest: &Digest, number: usize, contents: &[u8]) -> [u8; TAG] {
    let mut hasher = blake3::Hasher::new_derive_key("blindgate pir row");
    short_hash(hasher.update(digest).update(&(number as u32).to_le_bytes()).update(contents))
}

fn short_hash(hasher: &blake3::Hasher) -> [u8; 16] {
    let mut hash = [0; 16];
    hasher.finalize_xof().fill(&mut hash);
    hash
}
