//! The side that holds the records.

use std::fmt;

use blindgate_base::{Result, ensure};
use blindgate_lattice::Rgsw;
use blindgate_poly::{Ffnt, Multiplier};
use rayon::prelude::*;

use crate::{
    layout::Layout,
    messages::{self, Answer, Catalog, Selectors},
    row,
    scheme::{PAGE, SCHEME},
    tree::{Leaf, Tree},
};

/// Holds records, and answers queries for them. It has no key, and serves any number of clients and threads.
pub struct Server {
    layout: Layout,
    catalog: Vec<u8>,
    /// For each page of a row, the rows that reach into it.
    columns: Vec<Vec<Leaf>>,
    pub(crate) multiplier: Multiplier,
}

impl Server {
    /// Takes a copy of 1 to 2^32 − 1 records, each of 0 bytes to 16 MiB.
    pub fn new(records: &[impl AsRef<[u8]>]) -> Result<Self> {
        let records: Vec<_> = records.iter().map(AsRef::as_ref).collect();
        let layout = Layout::of(&records)?;
        let mut columns: Vec<_> = (0..layout.pages).map(|_| Vec::new()).collect();
        for (row, records) in records.chunks(layout.per_row).enumerate() {
            let bytes = row::encode(&layout.digest, row, records);
            for (column, page) in columns.iter_mut().zip(bytes.chunks(PAGE)) {
                column.push(Leaf { row, bytes: page.into() });
            }
        }
        Self::from_columns(layout, columns)
    }

    pub(crate) fn from_columns(layout: Layout, columns: Vec<Vec<Leaf>>) -> Result<Self> {
        let shape = SCHEME.gadget.product_shape(SCHEME.rank, SCHEME.degree)?;
        let multiplier = Multiplier::new(&Ffnt::new()?, &shape)?;
        Ok(Self { layout, catalog: messages::write(&Catalog(layout))?, columns, multiplier })
    }

    /// What a [`Client`](crate::Client) needs to know: the sizes of the database, and a hash of it. The same
    /// records always give the same catalog.
    pub fn catalog(&self) -> &[u8] {
        &self.catalog
    }

    /// Answers all the indices of a query in one pass over the records, on rayon's current pool.
    ///
    /// A query that was made from another catalog gives the error kind `ParamsMismatch`.
    pub fn answer(&self, query: &[u8]) -> Result<Vec<u8>> {
        let Selectors { layout, key, bits } = messages::read("query", query)?;
        ensure!(
            layout == self.layout,
            ParamsMismatch,
            "the query is for another database, or another version of it; fetch the catalog again"
        );
        let prepare =
            |bits: Vec<Rgsw>| bits.iter().map(|bit| bit.prepare(&self.multiplier)).collect();
        let selectors: Vec<_> = bits.into_par_iter().map(prepare).collect::<Result<_>>()?;
        let tree = Tree { key, multiplier: &self.multiplier, selectors: &selectors };
        let select = |leaves: &Vec<Leaf>| {
            let mut bytes = Vec::new();
            tree.select(leaves, layout.levels())?
                .iter()
                .for_each(|page| Answer::put_page(&mut bytes, page));
            Ok(bytes)
        };
        let pages = self.columns.par_iter().map(select).collect::<Result<Vec<_>>>()?.concat();
        messages::write(&Answer { layout, key, indices: selectors.len(), pages })
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("records", &self.layout.records).finish_non_exhaustive()
    }
}
