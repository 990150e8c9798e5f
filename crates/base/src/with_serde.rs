//! serde support: the bytes of the file, as base64 in human-readable formats.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
pub use serde;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::{
    ReadOptions,
    file::{self, Codec},
};

/// Deserializes a key or ciphertext **even if its parameters are insecure or fail often**.
///
/// Without it, serde refuses those, as [`ReadOptions`] does by default. It serializes like its content.
#[derive(Clone, Debug)]
pub struct AllowInsecure<T>(T);

impl<T> AllowInsecure<T> {
    /// Wraps a value.
    pub fn new(value: T) -> Self {
        Self(value)
    }

    /// Unwraps it.
    pub fn into_inner(self) -> T {
        self.0
    }
}

impl<T: Serialize> Serialize for AllowInsecure<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: Codec + Deserialize<'de>> Deserialize<'de> for AllowInsecure<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize(
            deserializer,
            &ReadOptions::default().allow_insecure().allow_frequent_failures(),
        )
        .map(Self)
    }
}

pub fn serialize<S: Serializer>(object: &impl Codec, serializer: S) -> Result<S::Ok, S::Error> {
    let mut bytes = Vec::new();
    file::write(object, &mut bytes).map_err(ser::Error::custom)?;
    if serializer.is_human_readable() {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    } else {
        serializer.serialize_bytes(&bytes)
    }
}

pub fn deserialize<'de, T: Codec, D: Deserializer<'de>>(
    deserializer: D,
    options: &ReadOptions,
) -> Result<T, D::Error> {
    let bytes = if deserializer.is_human_readable() {
        deserializer.deserialize_string(FileBytes)?
    } else {
        // Asked for a buffer, bincode would allocate whatever length the input claims.
        deserializer.deserialize_seq(FileBytes)?
    };
    let mut rest = &bytes[..];
    let object = file::read(&mut rest, options).map_err(de::Error::custom)?;
    match rest.len() {
        0 => Ok(object),
        extra => Err(de::Error::custom(format!("{extra} stray bytes follow the object"))),
    }
}

/// It takes every form, because formats that describe themselves give the one that they hold.
struct FileBytes;

impl<'de> de::Visitor<'de> for FileBytes {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a blindgate file, as bytes or in base64")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<u8>, E> {
        BASE64_STANDARD
            .decode(text)
            .map_err(|cause| E::custom(format!("the text is not base64: {cause}")))
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut bytes: A) -> Result<Vec<u8>, A::Error> {
        std::iter::from_fn(|| bytes.next_element().transpose()).collect()
    }
}

/// Implements serde's traits for a [`Codec`].
#[doc(hidden)]
#[macro_export]
macro_rules! serde_as_file {
    ($name:ident $(<$word:ident: $bound:path>)?) => {
        const _: () = {
            use $crate::with_serde::{self, serde::{Deserialize, Deserializer, Serialize, Serializer}};

            impl $(<$word: $bound>)? Serialize for $name $(<$word>)? {
                fn serialize<S: Serializer>(&self, serializer: S) -> $crate::Result<S::Ok, S::Error> {
                    with_serde::serialize(self, serializer)
                }
            }

            impl<'de $(, $word: $bound)?> Deserialize<'de> for $name $(<$word>)? {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> $crate::Result<Self, D::Error> {
                    with_serde::deserialize(deserializer, &$crate::ReadOptions::default())
                }
            }
        };
    };
}
