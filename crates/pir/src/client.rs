//! The side that fetches records.

use std::fmt;

use blindgate_base::{Result, ensure};
use blindgate_lattice::{GlweKey, Random, Rgsw};
use blindgate_poly::Poly;
use zeroize::{Zeroize, Zeroizing};

use crate::{
    layout::Layout,
    messages::{self, Answer, Catalog, Selectors},
    row,
    scheme::{QUERY_BYTES, SCHEME, nearest_page},
};

/// Makes queries to one database. It holds no secret, since each query has a key of its own.
#[derive(Clone)]
pub struct Client {
    layout: Layout,
}

impl Client {
    /// A client for the database with this [catalog](crate::Server::catalog).
    pub fn new(catalog: &[u8]) -> Result<Self> {
        messages::read("catalog", catalog).map(|Catalog(layout)| Self { layout })
    }

    /// The number of records in the database.
    pub fn records(&self) -> usize {
        self.layout.records
    }

    /// Encrypts one or more indices, counted from 0, under a new key. They may repeat.
    pub fn query(&self, indices: &[usize]) -> Result<Query> {
        self.query_with(indices, &mut Random::from_entropy()?)
    }

    pub(crate) fn query_with(&self, indices: &[usize], random: &mut Random) -> Result<Query> {
        let layout = self.layout;
        layout.check_indices(indices.len())?;
        for &index in indices {
            ensure!(
                index < layout.records,
                InvalidArgument,
                "the index {index} is out of range: the records are numbered 0 to {}",
                layout.records - 1
            );
        }
        let key = GlweKey::generate(SCHEME.rank, SCHEME.degree, random)?;
        let mut encrypt_row_number = |&index: &usize| {
            let (row, _) = layout.row_of(index);
            let bit =
                |level| Ok(encrypt_bit(&key, row >> level & 1, random)?.shortened(QUERY_BYTES));
            (0..layout.levels()).map(bit).collect()
        };
        let bits = indices.iter().map(&mut encrypt_row_number).collect::<Result<_>>()?;
        let bytes = messages::write(&Selectors { layout, key: key.as_lwe_key().key_id(), bits })?;
        Ok(Query { layout, key, indices: Zeroizing::new(indices.to_vec()), bytes })
    }
}

pub(crate) fn encrypt_bit(key: &GlweKey, bit: usize, random: &mut Random) -> Result<Rgsw> {
    let mut message = Poly::zero(SCHEME.degree);
    message.coefficients_mut()[0] = bit as i32;
    let encrypted = Rgsw::encrypt(key, &message, SCHEME.gadget, SCHEME.sigma, random);
    message.coefficients_mut()[0].zeroize();
    encrypted
}

/// A query's bytes for the server, and the secrets that open its answer. Those stay with the client: they
/// are wiped when dropped, and `Debug` shows none of them.
pub struct Query {
    layout: Layout,
    pub(crate) key: GlweKey,
    indices: Zeroizing<Vec<usize>>,
    bytes: Vec<u8>,
}

impl Query {
    /// What to send to [`Server::answer`](crate::Server::answer).
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The records, in the order of the indices.
    ///
    /// The answer to another query gives the error kind `KeyMismatch`, and an altered one `Corrupt`. **A
    /// server can spoil some records on purpose, so do not let it see whether this succeeds.**
    pub fn decode(&self, answer: &[u8]) -> Result<Vec<Vec<u8>>> {
        let (layout, answer) = (self.layout, messages::read::<Answer>("answer", answer)?);
        ensure!(
            answer.key == self.key.as_lwe_key().key_id(),
            KeyMismatch,
            "the answer belongs to another query"
        );
        ensure!(
            (answer.layout, answer.indices) == (layout, self.indices.len()),
            Corrupt,
            "the answer is for another database or another number of indices than its query"
        );
        let record = |(place, &index): (usize, &usize)| {
            let mut bytes = Vec::new();
            for page in 0..layout.pages {
                let mut phase = self.key.phase(&answer.page(place, page)?)?;
                bytes.extend(nearest_page(&phase));
                phase.coefficients_mut().zeroize();
            }
            let (row, members) = layout.row_of(index);
            let records = row::decode(&layout.digest, row, members.len(), &bytes)?;
            Ok(records[index - members.start].to_vec())
        };
        self.indices.iter().enumerate().map(record).collect()
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("records", &self.records()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").field("bytes", &self.bytes.len()).finish_non_exhaustive()
    }
}
