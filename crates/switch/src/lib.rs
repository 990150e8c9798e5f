//! Key switching and modulus switching of LWE ciphertexts.
//!
//! Both keep the encrypted value, add a little noise, and make the ciphertext smaller.
//!
//! ```
//! use blindgate_lattice::{BaseLog, Dimension, Gadget, Levels, LweKey, MessageModulus, Random, Sigma};
//! use blindgate_switch::{KeySwitchKey, Modulus, Rounded};
//!
//! let random = &mut Random::from_entropy()?;
//! let large = LweKey::generate(Dimension::new(1536)?, random);
//! let small = LweKey::generate(Dimension::new(720)?, random);
//! let gadget = Gadget::new(BaseLog::new(2), Levels::new(7))?;
//! let key = KeySwitchKey::<u16>::generate(&large, &small, gadget, Sigma::new(2e-5)?, random)?;
//!
//! let t = MessageModulus::new(6)?;
//! let ciphertext = large.encrypt::<u32>(t.encode(4), Sigma::new(1e-9)?, random)?;
//! let switched = key.prepare()?.switch(&ciphertext)?;
//! let rounded = Rounded::centered(&switched, Modulus::new(1024)?);
//! assert_eq!(t.decode(small.phase(rounded.lwe())?), 4);
//! # Ok::<(), blindgate_base::Error>(())
//! ```

#![forbid(unsafe_code)]

mod key;
mod modulus;

pub use key::{KeySwitchKey, KeySwitcher};
pub use modulus::{Modulus, Rounded};
