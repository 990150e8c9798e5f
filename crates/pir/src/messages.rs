//! The three messages, as frames. docs/format.md specifies them.

use blindgate_base::{
    Error, KeyId, ReadOptions, Result, ensure,
    file::{self, Codec, Contents, Fields, Kind, put_counts},
};
use blindgate_lattice::{Glwe, Rgsw, Torus, put_top_bytes, top_bytes};
use blindgate_poly::Poly;

use crate::{
    layout::Layout,
    scheme::{BODY_BYTES, MASK_BYTES, PAGE, SCHEME},
};

const ANSWER_PAGE_BYTES: usize = PAGE * (MASK_BYTES + BODY_BYTES);

pub(crate) struct Catalog(pub Layout);

/// For each index, the bits of its row's number, lowest first.
pub(crate) struct Selectors {
    pub layout: Layout,
    pub key: KeyId,
    pub bits: Vec<Vec<Rgsw>>,
}

/// For each page of a row, that page of every index's row. They stay as small as they travel.
pub(crate) struct Answer {
    pub layout: Layout,
    pub key: KeyId,
    pub indices: usize,
    pub pages: Vec<u8>,
}

pub(crate) fn write(message: &impl Codec) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file::write(message, &mut bytes).map(|()| bytes)
}

/// Reads a message that is exactly one frame.
pub(crate) fn read<T: Codec>(name: &str, mut bytes: &[u8]) -> Result<T> {
    // The bytes are in memory already, and `Layout` limits what they expand to.
    let message = file::read(&mut bytes, &ReadOptions::default().max_bytes(u64::MAX))
        .map_err(|error| Error::new(error.kind(), format!("cannot read the {name}: {error}")))?;
    ensure!(bytes.is_empty(), Corrupt, "{} stray bytes follow the {name}", bytes.len());
    Ok(message)
}

impl Codec for Catalog {
    const KIND: Kind = Kind::PirCatalog;

    fn encode(&self, params: &mut Vec<u8>, _: &mut Vec<u8>) -> KeyId {
        self.0.encode(params);
        KeyId::from_bytes([0; 16])
    }

    fn decode(file: &mut Contents, _: &ReadOptions) -> Result<Self> {
        Layout::decode(&mut file.params).map(Self)
    }
}

impl Codec for Selectors {
    const KIND: Kind = Kind::PirQuery;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        self.layout.encode(params);
        put_counts(payload, &[self.bits.len()]);
        self.bits.iter().flatten().for_each(|bit| bit.encode_rows(payload));
        self.key
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (key, (layout, indices)) = (file.key(options)?, heading(file)?);
        let mut bit =
            |_| Rgsw::decode_rows(&mut file.payload, SCHEME.query_rows(key), SCHEME.gadget);
        let bits = (0..indices).map(|_| (0..layout.levels()).map(&mut bit).collect());
        Ok(Self { layout, key, bits: bits.collect::<Result<_>>()? })
    }
}

impl Codec for Answer {
    const KIND: Kind = Kind::PirAnswer;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        self.layout.encode(params);
        put_counts(payload, &[self.indices]);
        payload.extend(&self.pages);
        self.key
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (key, (layout, indices)) = (file.key(options)?, heading(file)?);
        let pages = file.payload.take(indices * layout.pages, ANSWER_PAGE_BYTES)?.to_vec();
        Ok(Self { layout, key, indices, pages })
    }
}

fn heading(file: &mut Contents) -> Result<(Layout, usize)> {
    let (layout, indices) = (Layout::decode(&mut file.params)?, file.payload.count()?);
    layout.check_indices(indices).map(|()| (layout, indices))
}

impl Answer {
    /// Appends a page, rounded to the bytes that travel.
    pub(crate) fn put_page(out: &mut Vec<u8>, page: &Glwe) {
        for (poly, bytes) in [(&page.mask()[0], MASK_BYTES), (page.body(), BODY_BYTES)] {
            let bits = 8 * bytes as u32;
            let rounded = poly.coefficients().iter().map(|word| word.top_bits(bits) << (64 - bits));
            put_top_bytes(out, &rounded.collect::<Vec<_>>(), bytes);
        }
    }

    /// A page of the row for the index at `place` in the query.
    pub(crate) fn page(&self, place: usize, page: usize) -> Result<Glwe> {
        let start = (page * self.indices + place) * ANSWER_PAGE_BYTES;
        let fields = &mut Fields::new(&self.pages[start..]);
        let mut poly = |bytes| Poly::new(top_bytes(fields, PAGE, bytes)?);
        Glwe::from_parts(self.key, vec![poly(MASK_BYTES)?], poly(BODY_BYTES)?)
    }
}
