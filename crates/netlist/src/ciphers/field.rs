//! Inversion in AES's field, through the tower GF(2) ⊂ GF(4) ⊂ GF(16) ⊂ GF(256).
//!
//! Write x = a + b·Y with a and b in GF(16). Its conjugate x^16 is a + b·Y^16, and its norm x^17 lies in
//! GF(16). So 1/x = x^16/x^17 takes three products and one inverse, all of four bits. Everything between
//! them is linear, and its constants are worked out here on plain bytes.

use super::logic::{cell, join, linear, split};
use crate::Bus;

/// W² + W = 1, so W makes GF(4). Z² + Z = W, so Z makes GF(16). Y is any element outside that.
const W: u8 = 0xbc;
const Z: u8 = 0x5c;
const Y: u8 = 0x02;

/// The product modulo X⁸ + X⁴ + X³ + X + 1.
pub(super) fn multiply(a: u8, b: u8) -> u8 {
    let horner = |sum: u8, place: u8| (sum << 1) ^ ((sum >> 7) * 0x1b) ^ ((b >> place & 1) * a);
    (0..8).rev().fold(0, horner)
}

fn square(a: u8) -> u8 {
    multiply(a, a)
}

/// The basis 1, W, Z, WZ of GF(16), and then the same times Y.
fn basis(place: usize) -> u8 {
    (0..3)
        .filter(|factor| place >> factor & 1 == 1)
        .map(|factor| [W, Z, Y][factor])
        .fold(1, multiply)
}

/// Karatsuba's nine ANDs for a product in GF(16). The product is linear in them.
fn partial_products(a: &Bus, b: &Bus) -> Bus {
    let with_sum = |bus: &Bus| {
        let [low, high] = split(bus);
        [low.clone(), high.clone(), low ^ high]
    };
    let operands = |bus: &Bus| join(with_sum(bus).iter().flat_map(with_sum));
    operands(a) & operands(b)
}

/// What each of those adds to the product: (a + bG)(c + dG) = ac(1 + G) + bd(G² + G) + (a + b)(c + d)G.
fn weight(place: usize) -> u8 {
    let weights = |g: u8| [1 ^ g, square(g) ^ g, g];
    multiply(weights(W)[place % 3], weights(Z)[place / 3])
}

/// The inverse in GF(16). Four of the cells are operands of Karatsuba's method as they are.
fn invert_nibble(nibble: &Bus) -> Bus {
    let [x0, x1, x2, x3] = &split(nibble);
    let (u, v) = (&(x1 ^ x2), &(x1 ^ x3));
    let a = &cell(0x92, [x1, v, x0]);
    let b = &cell(0x4f24, [x1, u, a, x0]);
    let c = &cell(0xdbb0, [u, v, a, x0]);
    let d = &cell(0x6bd6, [u, a, c, x1]);
    let sum = &(b ^ d ^ c);
    let e = &cell(0x8ee6, [v, a, sum, u]);
    join([d.clone(), d ^ e, b.clone(), b ^ c ^ e])
}

pub(super) struct Tower {
    /// Each element in the tower's basis.
    coordinates: [u8; 256],
}

impl Tower {
    pub(super) fn new() -> Self {
        let mut coordinates = [0; 256];
        for bits in 0..=u8::MAX {
            let terms = (0..8).filter(|place| bits >> place & 1 == 1).map(basis);
            coordinates[usize::from(terms.fold(0, |sum, term| sum ^ term))] = bits;
        }
        Self { coordinates }
    }

    /// `after(1/before(byte))`, with 1/0 = 0. Both maps must be linear.
    pub(super) fn invert(&self, byte: &Bus, before: fn(u8) -> u8, after: fn(u8) -> u8) -> Bus {
        let in_tower = |element: u8| self.coordinates[usize::from(element)];
        let conjugate = (0..4).fold(Y, |power, _| square(power));
        let x = linear(byte, 8, |place| in_tower(before(1 << place)));
        let [a, b] = &split(&x);

        // x^17 = a² + b²·Y^17 + ab·(Y + Y^16), and squaring is linear.
        let squares = linear(&x, 4, |place| {
            in_tower(multiply(square(basis(place % 4)), [1, multiply(Y, conjugate)][place / 4]))
        });
        let mixed = linear(&partial_products(a, b), 4, |place| {
            in_tower(multiply(weight(place), Y ^ conjugate))
        });
        let scale = invert_nibble(&(squares ^ mixed));

        let products = join([a, b].map(|half| partial_products(half, &scale)));
        linear(&products, 8, |place| after(multiply(weight(place % 9), [1, conjugate][place / 9])))
    }
}
