//! Block ciphers as parts of a circuit, for *transciphering*.
//!
//! A client sends its data under the ordinary cipher, at its own size, and the cipher's key as encrypted
//! bits. The server runs the cipher under encryption, and so gets the data as encrypted bits.
//!
//! Keys, blocks and data are strings of bytes, in the order in which the cipher's specification prints them.
//! **The first byte is the lowest of its bus**, as [`Builder::constant_bytes`](crate::Builder::constant_bytes)
//! and `encrypt_bytes` have it. [`Bus::swap_bytes`] turns a number that reads like that hex into such a bus.
//! A wrong width is an error, which the builder reports when it finishes.
//!
//! ```
//! use blindgate_netlist::{Builder, ciphers::Aes128};
//!
//! # let (counter, ciphertext) = ([0; 16], [0; 4]);
//! let builder = Builder::new();
//! let cipher = Aes128::new(&builder.input("key", 128));
//! let data = cipher.ctr(&builder.constant_bytes(&counter), &builder.constant_bytes(&ciphertext));
//! builder.output("large", &data.gt(1_000_000));
//! let netlist = builder.finish()?;
//! # Ok::<(), blindgate_base::Error>(())
//! ```

mod aes;
mod field;
mod logic;
mod prince;

use blindgate_base::ensure;

pub use self::{aes::Aes128, prince::Prince};
use crate::Bus;

/// The most blocks in one call. Many more AES blocks would pass the limit on gates, and only slowly.
const MOST_BLOCKS: usize = 1024;

/// The bus without its sign, if it has this width.
fn sized(name: &str, bus: &Bus, width: usize) -> Bus {
    bus.checked(|found| {
        ensure!(found == width, InvalidArgument, "{name} has {width} bits, not {found}");
        Ok(())
    })
}

/// XORs `data` with the encryptions of a big-endian counter, which is as wide as a block and wraps.
fn counter_mode(counter: &Bus, data: &Bus, encrypt: impl Fn(&Bus) -> Bus) -> Bus {
    let data = data.checked(|bits| {
        let blocks = bits.div_ceil(counter.width());
        ensure!(bits.is_multiple_of(8), InvalidArgument, "{bits} bits of data are not whole bytes");
        ensure!(
            blocks <= MOST_BLOCKS,
            TooLarge,
            "counter mode takes at most {MOST_BLOCKS} blocks at a time, not {blocks}"
        );
        Ok(())
    });
    let first = counter.swap_bytes();
    let block = |(number, block): (usize, &Bus)| {
        block ^ encrypt(&(&first + number).swap_bytes()).slice(..block.width())
    };
    logic::join(data.chunks(counter.width()).iter().enumerate().map(block))
}
