//! Fetching the next step's key while this step computes, so that memory never idles.

use crate::{tree::Background, vector::Vector};

const CACHE_LINE: usize = 64;

/// A key is read in this many places at once, which gets a quarter more from memory than one does.
const STREAMS: usize = 4;

/// Asks for a line of each stream at every tick.
pub(super) struct Prefetch {
    address: *const u8,
    stream_bytes: usize,
    stride: usize,
}

impl Prefetch {
    /// Covers the first `words` of `key` in this many ticks.
    #[inline(always)]
    pub(super) fn new(key: &[f64], words: usize, ticks: usize) -> Self {
        let stream_bytes = (words * size_of::<f64>()).div_ceil(STREAMS);
        Self { address: key.as_ptr().cast(), stream_bytes, stride: stream_bytes.div_ceil(ticks) }
    }

    /// Gives the work of one tick to as many as it takes to miss no line.
    #[inline(always)]
    pub(super) fn burst<V: Vector>(&mut self) {
        let (end, stride) = (self.address.wrapping_add(self.stride), self.stride);
        self.stride = CACHE_LINE;
        while self.address < end {
            self.tick::<V>();
        }
        (self.address, self.stride) = (end, stride);
    }
}

impl Background for Prefetch {
    #[inline(always)]
    fn tick<V: Vector>(&mut self) {
        for stream in 0..STREAMS {
            V::prefetch(self.address.wrapping_add(stream * self.stream_bytes));
        }
        self.address = self.address.wrapping_add(self.stride);
    }
}

/// Prefetches once a leaf, and so costs the butterflies nothing.
pub(super) struct ByLeaf<'a>(pub &'a mut Prefetch);

impl Background for ByLeaf<'_> {
    #[inline(always)]
    fn tick<V: Vector>(&mut self) {}

    #[inline(always)]
    fn leaf<V: Vector>(&mut self) {
        self.0.burst::<V>();
    }
}
