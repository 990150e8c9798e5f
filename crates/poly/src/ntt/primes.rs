//! The search for primes and roots of unity.

use blindgate_base::{Result, ensure};

use crate::Degree;

/// The primes of exactly `bits` bits that have an NTT of this degree, largest first. Those of up to 50
/// bits run on the vector kernels.
///
/// ```
/// use blindgate_poly::{Degree, ntt_primes};
///
/// let primes: Vec<u64> = ntt_primes(Degree::new(1024)?, 14)?.collect();
/// assert_eq!(primes, [12289]);
/// # Ok::<(), blindgate_base::Error>(())
/// ```
pub fn ntt_primes(degree: Degree, bits: u32) -> Result<impl Iterator<Item = u64>> {
    ensure!((2..=64).contains(&bits), InvalidArgument, "a prime has 2 to 64 bits here, not {bits}");
    let step = 2 * degree.get() as u64;
    let multiples = (1u64 << (bits - 1)).div_ceil(step)..=(u64::MAX >> (64 - bits)) / step;
    Ok(multiples
        .rev()
        .map(move |multiple| multiple * step + 1)
        .filter(|&candidate| is_prime(candidate)))
}

/// Miller and Rabin's test. These twelve bases decide every 64-bit number.
pub(super) fn is_prime(n: u64) -> bool {
    const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if n < 2 || BASES.iter().any(|&base| n.is_multiple_of(base)) {
        return BASES.contains(&n);
    }
    let twos = (n - 1).trailing_zeros();
    BASES.iter().all(|&base| {
        let first = power(base, (n - 1) >> twos, n);
        let mut squares =
            std::iter::successors(Some(first), |&x| Some(product(x, x, n))).take(twos as usize);
        first == 1 || squares.any(|x| x == n - 1)
    })
}

/// A primitive 2N-th root of unity modulo `p`, or the reason that there is none to use.
pub(super) fn find_root(degree: Degree, p: u64) -> Result<u64> {
    let order = 2 * degree.get() as u64;
    ensure!(is_prime(p), InvalidArgument, "the modulus {p} is not prime");
    ensure!(
        p % order == 1,
        InvalidArgument,
        "the prime {p} has no root of unity of order {order}, because it is not 1 modulo {order}"
    );
    // Half of all numbers are not squares, and any of those gives a root whose N-th power is −1.
    let mut roots = (2..p).map(|x| power(x, (p - 1) / order, p));
    Ok(roots
        .find(|&root| power(root, order / 2, p) == p - 1)
        .expect("an odd prime has a non-square"))
}

pub(super) fn product(a: u64, b: u64, p: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(p)) as u64
}

pub(super) fn power(base: u64, exponent: u64, p: u64) -> u64 {
    let bits = (0..u64::BITS - exponent.leading_zeros()).rev();
    bits.fold(1, |x, bit| {
        product(product(x, x, p), if exponent >> bit & 1 == 1 { base } else { 1 }, p)
    })
}

pub(super) fn inverse(a: u64, p: u64) -> u64 {
    power(a, p - 2, p)
}
