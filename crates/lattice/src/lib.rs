//! LWE, GLWE and RGSW encryption on the torus, for people who build schemes.
//!
//! A [`Torus`] word stands for a fraction of its range. A ciphertext is a random *mask* and a *body*;
//! its *phase* is the body minus the product of mask and key, which is the message plus noise. Every
//! ciphertext carries the [identity](KeyId) of its key, and mixing keys is an error.
//!
//! Nothing here checks that sizes and noise are secure. `Params`, in the bootstrap crate, does.
//!
//! ```
//! use blindgate_lattice::{Dimension, LweKey, MessageModulus, Random, Sigma};
//!
//! let random = &mut Random::from_entropy()?;
//! let key = LweKey::generate(Dimension::new(800)?, random);
//! let (t, sigma) = (MessageModulus::new(10)?, Sigma::new(1e-5)?);
//!
//! let mut sum = key.encrypt::<u32>(t.encode(3), sigma, random)?;
//! sum.add_multiple(2, &key.encrypt(t.encode(4), sigma, random)?)?;
//! assert_eq!(t.decode(key.phase(&sum)?), (3 + 2 * 4) % 10);
//! # Ok::<(), blindgate_base::Error>(())
//! ```

#![forbid(unsafe_code)]

mod files;
mod gadget;
mod gaussian;
mod glwe;
mod lwe;
mod random;
mod rgsw;
mod rows;
mod torus;

pub use blindgate_base::KeyId;
pub use gadget::{BaseLog, Gadget, Levels};
pub use gaussian::Sigma;
pub use glwe::{Glwe, GlweKey, Rank};
pub use lwe::{Dimension, Lwe, LweKey};
pub use random::Random;
pub use rgsw::{PreparedRgsw, Rgsw};
pub use torus::{MessageModulus, Torus};
#[doc(hidden)]
pub use {
    files::{put_top_bytes, put_words, top_bytes, words},
    lwe::check_key_size,
    random::{MaskSeed, Seed},
    rows::{GlwePublicKey, RowLayout},
};
