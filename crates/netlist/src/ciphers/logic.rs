//! The few shapes of logic that the ciphers are made of.

use crate::Bus;

/// One or more buses in a row, lowest first.
pub(super) fn join(parts: impl IntoIterator<Item = Bus>) -> Bus {
    let parts: Vec<_> = parts.into_iter().collect();
    parts[0].builder().concat(&parts)
}

/// `N` pieces of equal width, lowest first.
pub(super) fn split<const N: usize>(bus: &Bus) -> [Bus; N] {
    let width = bus.width() / N;
    std::array::from_fn(|piece| bus.slice(piece * width..(piece + 1) * width))
}

/// The XOR of one or more buses.
pub(super) fn xor(terms: impl IntoIterator<Item = Bus>) -> Bus {
    terms.into_iter().reduce(|sum, term| sum ^ term).expect("there is a term")
}

/// The linear map to `width` bits that takes the bit at each place to `image(place)`. It takes only XORs,
/// which cost no bootstraps.
pub(super) fn linear(bus: &Bus, width: usize, image: impl Fn(usize) -> u8) -> Bus {
    xor(bus.chunks(1).iter().enumerate().map(|(place, bit)| bit.lookup(width, &[0, image(place)])))
}

/// Bit r of `truth`, where the operands are the bits of r, lowest first.
///
/// The S-boxes use only functions of a small weighted sum, which take one bootstrap each. A search over such
/// functions, and over XORs as their operands, found the circuits.
pub(super) fn cell<const N: usize>(truth: u16, operands: [&Bus; N]) -> Bus {
    let table: Vec<_> = (0..1 << N).map(|row| truth >> row & 1).collect();
    join(operands.map(Bus::clone)).lookup(1, &table)
}
