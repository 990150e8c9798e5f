//! Boolean circuits in the clear. Nothing here is encrypted.
//!
//! A [`Netlist`] comes from a [`Builder`], or from a Bristol, BLIF, AIGER or Yosys JSON
//! [file](Netlist::open). A [`Simulator`] runs it. [`ciphers`] has AES and PRINCE as parts.
//!
//! ```
//! use blindgate_netlist::{Builder, Simulator};
//!
//! let builder = Builder::new();
//! let (a, b) = (builder.input("a", 2), builder.input("b", 2));
//! builder.output("larger", &(&a + 1).max(&b));
//! let netlist = builder.finish()?;
//!
//! // Values are bits, lowest first: max(1 + 1, 1) = 2.
//! let outputs = Simulator::new(&netlist).step(&[("a", &[true, false]), ("b", &[true, false])])?;
//! assert_eq!(outputs["larger"], [false, true]);
//! # Ok::<(), blindgate_base::Error>(())
//! ```

#![forbid(unsafe_code)]

mod builder;
pub mod ciphers;
mod graph;
mod netlist;
mod read;
mod simulator;

pub use builder::{Builder, Bus, Operand};
pub use netlist::{Netlist, Port};
pub use simulator::Simulator;
#[doc(hidden)]
pub use {
    graph::{Literal, Node},
    netlist::Register,
};

/// The most two-input gates in a circuit, after flattening.
const MOST_GATES: usize = 1 << 26;
/// The most bits in one port or bus.
const MOST_WIDTH: usize = 1 << 20;
/// The most input bits, and the most output bits.
const MOST_PORT_BITS: usize = 1 << 22;
