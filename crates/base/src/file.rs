//! The frame around every stored object. docs/format.md specifies it.

use std::io::{self, Read, Write};

use zeroize::Zeroizing;

use crate::{Error, ErrorKind, KeyId, ReadOptions, Result, ensure};

/// The first byte and the line ends show a transfer that took the file for text.
const MAGIC: [u8; 8] = *b"\x89BLG\r\n\x1a\n";
const VERSION: u16 = 1;
/// Every version has the same header, so that damage can be told from a later version.
const HEADER_FIELDS: usize = 40;
const HEADER_CHECKSUM: usize = 8;
const CHECKSUM: usize = 32;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    SecretKey = 1,
    EvaluationKey,
    PublicKey,
    Bit,
    Bundle,
    Lwe,
    Glwe,
    Rgsw,
    Checkpoint,
    State,
    PirCatalog = 32,
    PirQuery,
    PirAnswer,
}

const KINDS: &[(Kind, &str)] = &[
    (Kind::SecretKey, "a secret key"),
    (Kind::EvaluationKey, "an evaluation key"),
    (Kind::PublicKey, "a public key"),
    (Kind::Bit, "a single bit"),
    (Kind::Bundle, "a bundle of bits"),
    (Kind::Lwe, "an LWE ciphertext"),
    (Kind::Glwe, "a GLWE ciphertext"),
    (Kind::Rgsw, "an RGSW ciphertext"),
    (Kind::Checkpoint, "a checkpoint"),
    (Kind::State, "a state of registers"),
    (Kind::PirCatalog, "a PIR catalog"),
    (Kind::PirQuery, "a PIR query"),
    (Kind::PirAnswer, "a PIR answer"),
];

fn known(kind: u16) -> Option<(Kind, &'static str)> {
    KINDS.iter().copied().find(|&(known, _)| known as u16 == kind)
}

fn describe(kind: u16) -> &'static str {
    known(kind).map_or("a kind of object that this release does not know", |(_, name)| name)
}

/// How a type is stored. [`stored!`](crate::stored) gives it its public methods.
pub trait Codec: Sized {
    const KIND: Kind;

    /// Appends the parameters and the payload, and returns the key's identity.
    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId;

    /// Must check the expanded size against `options` before it expands anything.
    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self>;
}

/// A file whose checksums are right. That says nothing of its contents: anyone can compute them.
#[derive(Debug)]
pub struct Contents<'a> {
    key: KeyId,
    pub params: Fields<'a>,
    pub payload: Fields<'a>,
}

impl Contents<'_> {
    /// The key's identity, if it is the one that `options` expect.
    pub fn key(&self, options: &ReadOptions) -> Result<KeyId> {
        let (found, expected) = (self.key, options.key.unwrap_or(self.key));
        ensure!(
            found == expected,
            KeyMismatch,
            "the file belongs to key {found}, not to key {expected}"
        );
        Ok(found)
    }
}

/// Writes one object, and flushes.
pub fn write<T: Codec>(object: &T, mut writer: impl Write) -> Result<()> {
    // A secret key fits this capacity, so no copy of it is left behind by growth.
    let (mut params, mut payload) = (Vec::new(), Zeroizing::new(Vec::with_capacity(256)));
    let key = object.encode(&mut params, &mut payload);
    let mut header = MAGIC.to_vec();
    header.extend(VERSION.to_le_bytes());
    header.extend((T::KIND as u16).to_le_bytes());
    header.extend((params.len() as u32).to_le_bytes());
    header.extend((payload.len() as u64).to_le_bytes());
    header.extend(key.to_bytes());
    header.extend(&checksum(&[&header])[..HEADER_CHECKSUM]);

    let parts = [&header[..], &params, &payload];
    let written =
        parts.iter().chain([&&checksum(&parts)[..]]).try_for_each(|part| writer.write_all(part));
    written.and_then(|()| writer.flush()).map_err(|cause| io_error("write", &cause))
}

/// Reads exactly one object, and no byte after it.
pub fn read<T: Codec>(mut reader: impl Read, options: &ReadOptions) -> Result<T> {
    Header::read(&mut reader)?.object(reader, options)
}

/// The start of a frame, which tells what the rest holds.
#[derive(Debug)]
pub struct Header {
    bytes: Vec<u8>,
    kind: u16,
    params_len: u32,
    payload_len: u64,
    key: KeyId,
}

impl Header {
    /// Reads a header, and no byte after it.
    pub fn read(reader: impl Read) -> Result<Self> {
        let bytes = read_up_to(reader, (HEADER_FIELDS + HEADER_CHECKSUM) as u64)?;
        let mut fields = check_header(&bytes)?;
        let (version, kind) = (fields.u16()?, fields.u16()?);
        ensure!(version != 0, Corrupt, "the file is damaged: there is no format version 0");
        ensure!(
            version <= VERSION,
            LaterVersion,
            "the file has the later format version {version}, and this release reads up to {VERSION}; upgrade blindgate"
        );
        let (params_len, payload_len) = (fields.u32()?, fields.u64()?);
        let key = KeyId::from_bytes(*fields.array()?);
        Ok(Self { bytes: bytes.to_vec(), kind, params_len, payload_len, key })
    }

    /// The kind, if this release knows it.
    pub fn kind(&self) -> Option<Kind> {
        known(self.kind).map(|(kind, _)| kind)
    }

    /// The kind in words, with its article.
    pub fn description(&self) -> &'static str {
        describe(self.kind)
    }

    pub fn key_id(&self) -> KeyId {
        self.key
    }

    /// Reads the rest of the frame, and gives its parameters and payload if the checksum is right.
    pub fn body(&self, reader: impl Read, options: &ReadOptions) -> Result<Zeroizing<Vec<u8>>> {
        let rest = self.payload_len.saturating_add(u64::from(self.params_len) + CHECKSUM as u64);
        let total = rest.saturating_add(self.bytes.len() as u64);
        options.check_size(1, total)?;
        let mut body = read_up_to(reader, rest)?;
        let found = self.bytes.len() + body.len();
        ensure!(
            found as u64 == total,
            Truncated,
            "the file is truncated: it ends after {found} of {total} bytes"
        );
        let len = body.len() - CHECKSUM;
        ensure!(
            checksum(&[&self.bytes, &body[..len]]) == body[len..],
            Corrupt,
            "the file is damaged: its checksum is wrong"
        );
        body.truncate(len);
        Ok(body)
    }

    /// Reads the rest of the frame as a `T`.
    pub fn object<T: Codec>(&self, reader: impl Read, options: &ReadOptions) -> Result<T> {
        ensure!(
            self.kind() == Some(T::KIND),
            WrongKind,
            "the file holds {}, not {}",
            self.description(),
            describe(T::KIND as u16)
        );
        let body = self.body(reader, options)?;
        let (params, payload) = body.split_at(self.params_len as usize);
        let mut contents =
            Contents { key: self.key, params: Fields(params), payload: Fields(payload) };
        let object = T::decode(&mut contents, options).map_err(|error| match error.kind() {
            ErrorKind::InvalidArgument => {
                Error::new(ErrorKind::Corrupt, format!("the file is malformed: {error}"))
            }
            _ => error,
        })?;
        let unread = contents.params.0.len() + contents.payload.0.len();
        ensure!(
            unread == 0,
            Corrupt,
            "the file is malformed: {unread} bytes inside it belong to nothing"
        );
        Ok(object)
    }
}

/// The BLAKE3 hash of an object's whole file.
pub fn hash(object: &impl Codec) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new();
    write(object, &mut hasher).expect("a hasher takes any bytes");
    hasher.finalize().into()
}

/// Returns the fields after the magic.
fn check_header(header: &[u8]) -> Result<Fields<'_>> {
    let len = header.len();
    ensure!(len > 0, Empty, "the file is empty");
    let has_magic = header.iter().zip(MAGIC).all(|(&found, expected)| found == expected);
    let whole = len == HEADER_FIELDS + HEADER_CHECKSUM;
    let rest_is_intact = whole
        && checksum(&[&MAGIC, &header[MAGIC.len()..HEADER_FIELDS]])
            .starts_with(&header[HEADER_FIELDS..]);
    ensure!(has_magic || rest_is_intact, WrongKind, "the file is not a blindgate file");
    ensure!(
        whole,
        Truncated,
        "the file is truncated: it ends after {len} bytes, inside its header"
    );
    ensure!(
        has_magic && rest_is_intact,
        Corrupt,
        "the file is damaged: its header's checksum is wrong"
    );
    Ok(Fields(&header[MAGIC.len()..]))
}

/// Allocates only as bytes arrive, past a start that holds a secret key without growing.
fn read_up_to(reader: impl Read, len: u64) -> Result<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(256));
    reader.take(len).read_to_end(&mut bytes).map_err(|cause| io_error("read", &cause))?;
    Ok(bytes)
}

fn checksum(parts: &[&[u8]]) -> [u8; CHECKSUM] {
    let mut hasher = Zeroizing::new(blake3::Hasher::new());
    for part in parts {
        hasher.update(part);
    }
    hasher.finalize().into()
}

fn io_error(verb: &str, cause: &io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot {verb} the file: {cause}"))
}

/// The little-endian fields that are still to be read.
pub struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.0
    }

    /// The bytes of `count` things of `size` bytes each.
    pub fn take(&mut self, count: usize, size: usize) -> Result<&'a [u8]> {
        let parts = count.checked_mul(size).and_then(|len| self.0.split_at_checked(len));
        let short = || {
            Error::new(
                ErrorKind::Corrupt,
                "the file is malformed: its sizes promise more than it holds",
            )
        };
        let (taken, rest) = parts.ok_or_else(short)?;
        self.0 = rest;
        Ok(taken)
    }

    pub fn array<const N: usize>(&mut self) -> Result<&'a [u8; N]> {
        Ok(&self.take(1, N)?.as_chunks().0[0])
    }

    pub fn u8(&mut self) -> Result<u8> {
        Ok(self.array::<1>()?[0])
    }

    pub fn flag(&mut self) -> Result<bool> {
        let byte = self.u8()?;
        ensure!(byte <= 1, InvalidArgument, "a flag is {byte}");
        Ok(byte == 1)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().copied().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().copied().map(u32::from_le_bytes)
    }

    /// A `u32` that counts something.
    pub fn count(&mut self) -> Result<usize> {
        Ok(self.u32()? as usize)
    }

    pub fn u64(&mut self) -> Result<u64> {
        self.array().copied().map(u64::from_le_bytes)
    }

    pub fn f64(&mut self) -> Result<f64> {
        self.u64().map(f64::from_bits)
    }
}

impl std::fmt::Debug for Fields<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Fields({} bytes)", self.0.len())
    }
}

/// Appends counts as [`Fields::count`] reads them. Their types keep them below 2^32.
pub fn put_counts(out: &mut Vec<u8>, counts: &[usize]) {
    out.extend(counts.iter().flat_map(|&count| (count as u32).to_le_bytes()));
}

/// Gives a [`Codec`] its public methods.
#[doc(hidden)]
#[macro_export]
macro_rules! stored {
    ($name:ident $(<$word:ident: $bound:path>)?) => {
        impl $(<$word: $bound>)? $name $(<$word>)? {
            /// Writes this as one object of blindgate's file format, and flushes the writer.
            pub fn write_to(&self, writer: impl std::io::Write) -> $crate::Result<()> {
                $crate::file::write(self, writer)
            }

            /// Reads one object under the default, strict options. Whatever follows it stays unread.
            pub fn read_from(reader: impl std::io::Read) -> $crate::Result<Self> {
                Self::read_with(reader, &$crate::ReadOptions::default())
            }

            /// Reads one object as `options` say. Whatever follows it stays unread.
            pub fn read_with(reader: impl std::io::Read, options: &$crate::ReadOptions) -> $crate::Result<Self> {
                $crate::file::read(reader, options)
            }
        }
    };
}
