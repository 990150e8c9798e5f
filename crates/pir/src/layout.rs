//! How a database's records lie in rows and pages. Every size follows from this and a count of indices.

use std::ops::Range;

use blindgate_base::{
    Result, ensure,
    file::{Fields, put_counts},
};

use crate::{
    row::{self, Digest, LENGTH, TAG},
    scheme::{PAGE, VERSION},
};

pub(crate) const MOST_RECORDS: usize = u32::MAX as usize;
const MOST_RECORD_BYTES: usize = 1 << 24;
/// The most encrypted index bits in a query. The server holds each as 64 KiB of spectra.
const MOST_SELECTORS: usize = 1 << 14;
/// The most pages in an answer, which then takes 640 MiB.
pub(crate) const MOST_ANSWER_PAGES: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub records: usize,
    /// The records in each row but the last.
    pub per_row: usize,
    /// The pages that every row is padded to.
    pub pages: usize,
    pub digest: Digest,
}

impl Layout {
    pub(crate) fn of(records: &[&[u8]]) -> Result<Self> {
        ensure!(!records.is_empty(), InvalidArgument, "the database has no records");
        let count = records.len();
        ensure!(
            count <= MOST_RECORDS,
            TooLarge,
            "{count} records pass the limit of {MOST_RECORDS}"
        );
        let mut longest = 0;
        for (index, length) in records.iter().map(|record| record.len()).enumerate() {
            ensure!(
                length <= MOST_RECORD_BYTES,
                TooLarge,
                "record {index} has {length} bytes; the limit is {MOST_RECORD_BYTES}"
            );
            longest = longest.max(length);
        }
        let pages = pages_for(longest);
        let fits = |row: &[&[u8]]| {
            row.iter().map(|record| (LENGTH + record.len()) as u64).sum::<u64>()
                <= (pages * PAGE - TAG) as u64
        };
        // More records may fit where fewer do not, since the rows shift. Any number that fits will do.
        let (mut per_row, mut too_many) = (1, count.min(most_per_row(pages)) + 1);
        while too_many - per_row > 1 {
            let middle = per_row.midpoint(too_many);
            *(if records.chunks(middle).all(fits) { &mut per_row } else { &mut too_many }) = middle;
        }
        Ok(Self { records: count, per_row, pages, digest: row::digest(records) })
    }

    /// The bits in the number of a row. There is one at least, so that every answer is encrypted.
    pub(crate) fn levels(&self) -> usize {
        ((self.records - 1) / self.per_row).max(1).ilog2() as usize + 1
    }

    /// The row that holds a record, and all the records in that row.
    pub(crate) fn row_of(&self, index: usize) -> (usize, Range<usize>) {
        let first = index - index % self.per_row;
        (index / self.per_row, first..first + self.per_row.min(self.records - first))
    }

    /// Refuses more indices than one query can have.
    pub(crate) fn check_indices(&self, count: usize) -> Result<()> {
        let most = (MOST_SELECTORS / self.levels()).min(MOST_ANSWER_PAGES / self.pages);
        ensure!(count > 0, InvalidArgument, "a query needs at least one index");
        ensure!(
            count <= most,
            TooLarge,
            "a query to this database has at most {most} indices, not {count}; split it up"
        );
        Ok(())
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) {
        put_counts(out, &[VERSION as usize, self.records, self.per_row, self.pages]);
        out.extend(self.digest);
    }

    pub(crate) fn decode(fields: &mut Fields) -> Result<Self> {
        let version = fields.u32()?;
        ensure!(
            version == VERSION,
            ParamsMismatch,
            "the message has version {version} of the PIR parameters, and this release knows version {VERSION}"
        );
        let (records, per_row, pages) = (fields.count()?, fields.count()?, fields.count()?);
        ensure!(
            (1..=pages_for(MOST_RECORD_BYTES)).contains(&pages)
                && (1..=records.min(most_per_row(pages))).contains(&per_row),
            InvalidArgument,
            "no database has {records} records with {per_row} in each row of {pages} pages"
        );
        Ok(Self { records, per_row, pages, digest: *fields.array()? })
    }
}

/// Half a page is to spare, so that one long record does not force short ones into rows of their own.
fn pages_for(longest: usize) -> usize {
    (longest + PAGE / 2).div_ceil(PAGE)
}

fn most_per_row(pages: usize) -> usize {
    (pages * PAGE - TAG) / LENGTH
}
