//! Encrypted integers, for single operations that need no builder.

mod keys;
mod operations;

use blindgate_base::{
    KeyId, ReadOptions, Result, ensure,
    file::{Codec, Contents, Kind},
    serde_as_file, stored,
};
use blindgate_gates::{Bit, Bundle, Group};

pub use self::{
    keys::{DecryptWords, EncryptWords, Integer},
    operations::{WordOperand, WordOperations, Words},
};

/// An encrypted integer: ordinary [`Bit`]s, lowest first, with a width and a sign that are public.
///
/// It is stored as a [`Bundle`] of one group with one row. There is no `==`.
#[derive(Clone, Debug)]
pub struct Word(Bundle);

impl Word {
    /// A word of one or more bits of one key, lowest first. If `signed`, it is in two's complement.
    pub fn from_bits(bits: Vec<Bit>, signed: bool) -> Result<Self> {
        Bundle::new(vec![Group::new("word", bits.len(), bits)?.signed(signed)]).map(Self)
    }

    /// The bits, lowest first. Slice and join these to cut or join words.
    pub fn bits(&self) -> &[Bit] {
        self.0.groups()[0].bits()
    }

    /// The number of bits.
    pub fn width(&self) -> usize {
        self.bits().len()
    }

    /// Whether it is in two's complement.
    pub fn is_signed(&self) -> bool {
        self.0.groups()[0].is_signed()
    }

    /// A word for each row of a group, such as a circuit's output.
    pub fn from_group(group: &Group) -> Result<Vec<Self>> {
        group.rows().map(|row| Self::from_bits(row.to_vec(), group.is_signed())).collect()
    }

    /// A group with a row for each word, such as a circuit's input. The words must be alike.
    pub fn to_group(name: &str, words: &[Word]) -> Result<Group> {
        let kind =
            |word: &Word| format!("{}{}", if word.is_signed() { 'i' } else { 'u' }, word.width());
        for pair in words.windows(2) {
            let (a, b) = (kind(&pair[0]), kind(&pair[1]));
            ensure!(
                a == b,
                InvalidArgument,
                "the words of one group or batch must be alike, not {a} and {b}"
            );
        }
        let (width, signed) =
            words.first().map_or((0, false), |word| (word.width(), word.is_signed()));
        Ok(Group::new(name, width, words.iter().flat_map(Word::bits).cloned().collect())?
            .signed(signed))
    }
}

impl From<Bit> for Word {
    fn from(bit: Bit) -> Self {
        Self::from_bits(vec![bit], false).expect("one bit is a word")
    }
}

#[doc(hidden)]
impl Codec for Word {
    const KIND: Kind = Bundle::KIND;

    fn encode(&self, params: &mut Vec<u8>, payload: &mut Vec<u8>) -> KeyId {
        self.0.encode(params, payload)
    }

    fn decode(file: &mut Contents, options: &ReadOptions) -> Result<Self> {
        let bundle = Bundle::decode(file, options)?;
        let words: usize = bundle.groups().iter().map(|group| group.rows().len()).sum();
        ensure!(words == 1, WrongKind, "the file holds a bundle of {words} words, not one word");
        Ok(Self(bundle))
    }
}

stored!(Word);
serde_as_file!(Word);
