//! Named groups of bits, which travel as one file.

use std::collections::BTreeSet;

use blindgate_base::{
    Error, ErrorKind, KeyId, ReadOptions, Result, ensure,
    file::{Codec, Contents, Fields, Kind, put_counts},
    serde_as_file, stored,
};
use blindgate_bootstrap::Params;

use crate::{Bit, bit_list};

const MOST_NAME_BYTES: usize = 1024;
const MOST_GROUPS: usize = 1 << 20;

/// Encrypted numbers of one name and width, such as a circuit's port: one number for each row.
#[derive(Clone, Debug)]
pub struct Group {
    name: String,
    width: usize,
    signed: bool,
    bits: Vec<Bit>,
}

impl Group {
    /// Unsigned numbers of `width` bits. `bits` holds one row after another, each lowest bit first.
    ///
    /// The name has 1 to 1,024 bytes. There is at least one row, and all bits belong to one key.
    pub fn new(name: impl Into<String>, width: usize, bits: Vec<Bit>) -> Result<Self> {
        let name = name.into();
        check_shape(&name, width, bits.len())?;
        bits.iter().try_for_each(|bit| bit.expect(bits[0].params(), bits[0].key_id()))?;
        Ok(Self { name, width, signed: false, bits })
    }

    /// Sets whether the numbers are in two's complement.
    #[must_use]
    pub fn signed(self, signed: bool) -> Self {
        Self { signed, ..self }
    }

    /// The name. It is not encrypted, and neither are the width, the sign and the number of rows.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The bits in one number.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether the numbers are in two's complement.
    pub fn is_signed(&self) -> bool {
        self.signed
    }

    /// Each row's number, lowest bit first.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[Bit]> {
        self.bits.chunks_exact(self.width)
    }

    /// The bits of all rows.
    pub fn bits(&self) -> &[Bit] {
        &self.bits
    }
}

fn check_shape(name: &str, width: usize, bits: usize) -> Result<()> {
    let len = name.len();
    ensure!(
        (1..=MOST_NAME_BYTES).contains(&len),
        InvalidArgument,
        "a name has 1 to {MOST_NAME_BYTES} bytes, not {len}"
    );
    ensure!(
        bits > 0 && bits.is_multiple_of(width),
        InvalidArgument,
        "the group {name:?} has {bits} bits, which do not make one or more whole rows of {width}"
    );
    Ok(())
}

/// [Groups](Group) of one key with distinct names: the inputs or the results of a computation.
///
/// ```
/// use blindgate_bootstrap::Params;
/// use blindgate_gates::{Bundle, Group, SecretKey};
///
/// let secret = SecretKey::generate(&Params::default())?;
/// let age = Group::new("age", 3, secret.encrypt_bits(&[true, false, true])?)?;
/// let mut file = Vec::new();
/// Bundle::new(vec![age])?.write_to(&mut file)?;
/// assert!(file.len() < 256);
///
/// let bundle = Bundle::read_with(&file[..], &secret.read_options())?;
/// assert_eq!(secret.decrypt_bits(bundle.group("age")?.bits())?, [true, false, true]);
/// # Ok::<(), blindgate_base::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bundle(Vec<Group>);

impl Bundle {
    /// Takes 1 to 2^20 groups, with fewer than 2^32 bits in all, and keeps their order.
    pub fn new(groups: Vec<Group>) -> Result<Self> {
        check_counts(groups.len(), groups.iter().map(|group| group.bits.len() as u64).sum())?;
        let (first, mut names) = (&groups[0].bits[0], BTreeSet::new());
        for group in &groups {
            group.bits[0].expect(first.params(), first.key_id())?;
            ensure!(
                names.insert(&group.name),
                InvalidArgument,
                "two groups are named {:?}",
                group.name
            );
        }
        Ok(Self(groups))
    }

    /// The groups, in order.
    pub fn groups(&self) -> &[Group] {
        &self.0
    }

    /// The group of this name. The error for a missing one lists the first names there are.
    pub fn group(&self, name: &str) -> Result<&Group> {
        self.0.iter().find(|group| group.name == name).ok_or_else(|| {
            let names: Vec<_> = self.0.iter().take(20).map(Group::name).collect();
            let message =
                format!("there is no group {name:?} among the {}: {names:?}", self.0.len());
            Error::new(ErrorKind::InvalidArgument, message)
        })
    }

    /// The parameters of its key.
    pub fn params(&self) -> &Params {
        self.0[0].bits[0].params()
    }

    /// The identity of its key.
    pub fn key_id(&self) -> KeyId {
        self.0[0].bits[0].key_id()
    }
}

fn check_counts(groups: usize, bits: u64) -> Result<()> {
    ensure!(
        (1..=MOST_GROUPS).contains(&groups),
        InvalidArgument,
        "a bundle has 1 to 2^20 groups, not {groups}"
    );
    ensure!(
        u32::try_from(bits).is_ok(),
        InvalidArgument,
        "a bundle has fewer than 2^32 bits, not {bits}"
    );
    Ok(())
}

/// A group without its bits, and their number.
fn decode_heading(fields: &mut Fields) -> Result<(Group, usize)> {
    let len = fields.u16()?.into();
    let name = str::from_utf8(fields.take(len, 1)?);
    let name = name.map_err(|_| Error::new(ErrorKind::InvalidArgument, "a name is not UTF-8"))?;
    let (signed, width, rows) = (fields.flag()?, fields.count()?, fields.count()?);
    let bits = width.saturating_mul(rows);
    check_shape(name, width, bits)?;
    Ok((Group { name: name.to_owned(), width, signed, bits: Vec::new() }, bits))
}

#[doc(hidden)]
impl Codec for Bundle {
    const KIND: Kind = Kind::Bundle;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        params.extend(self.params().to_bytes());
        put_counts(payload, &[self.0.len()]);
        for group in &self.0 {
            payload.extend((group.name.len() as u16).to_le_bytes());
            payload.extend(group.name.as_bytes());
            payload.push(group.signed.into());
            put_counts(payload, &[group.width, group.rows().len()]);
        }
        bit_list::encode(&self.0.iter().flat_map(Group::bits).collect::<Vec<_>>(), payload);
        self.key_id()
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let (params, key) = Params::of_file(file, options)?;
        let (count, fields) = (file.payload.count()?, &mut file.payload);
        check_counts(count, 0)?;
        // Each group has a bit at least, so this refuses nothing that would pass later.
        options.check_size(count as u64, size_of::<Group>() as u64)?;
        let headings = (0..count).map(|_| decode_heading(fields)).collect::<Result<Vec<_>>>()?;
        let total =
            headings.iter().fold(0, |total: u64, &(_, bits)| total.saturating_add(bits as u64));
        check_counts(count, total)?;
        let mut bits = bit_list::decode(fields, &params, key, total, options)?.into_iter();
        Self::new(
            headings
                .into_iter()
                .map(|(group, len)| Group { bits: bits.by_ref().take(len).collect(), ..group })
                .collect(),
        )
    }
}

stored!(Bundle);
serde_as_file!(Bundle);
