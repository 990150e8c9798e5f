//! Buffers that start on a cache line.

use std::{
    fmt,
    ops::{Deref, DerefMut, Range},
};

use blindgate_base::{Error, ErrorKind, Result};
use bytemuck::Pod;
use memmap2::MmapMut;

const CACHE_LINE: usize = 64;

/// Zeroed words that start on a cache line, so that no vector straddles two.
pub struct Aligned<T>(Storage<T>);

enum Storage<T> {
    Heap(Vec<T>, Range<usize>),
    Pages(MmapMut),
}

impl<T: Pod> Aligned<T> {
    /// A buffer on the heap.
    pub fn zeroed(len: usize) -> Self {
        let words = vec![T::zeroed(); len + CACHE_LINE / size_of::<T>()];
        let start = words.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<T>();
        Self(Storage::Heap(words, start..start + len))
    }

    /// A buffer for a key that every gate streams. Huge pages spare it most TLB misses.
    pub fn for_streaming(len: usize) -> Result<Self> {
        let bytes = len.saturating_mul(size_of::<T>());
        let pages = MmapMut::map_anon(bytes).map_err(|cause| {
            Error::new(ErrorKind::OutOfMemory, format!("cannot allocate {bytes} bytes: {cause}"))
        })?;
        // Only a hint: without huge pages, gates are a little slower.
        #[cfg(target_os = "linux")]
        let _ = pages.advise(memmap2::Advice::HugePage);
        Ok(Self(Storage::Pages(pages)))
    }
}

impl<T: Pod> Deref for Aligned<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Heap(words, range) => &words[range.clone()],
            Storage::Pages(pages) => bytemuck::cast_slice(pages),
        }
    }
}

impl<T: Pod> DerefMut for Aligned<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Storage::Heap(words, range) => &mut words[range.clone()],
            Storage::Pages(pages) => bytemuck::cast_slice_mut(pages),
        }
    }
}

impl<T: Pod> fmt::Debug for Aligned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Aligned({} words)", self.len())
    }
}
