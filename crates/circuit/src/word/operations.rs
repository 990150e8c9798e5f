//! The builder's operations as direct calls. Each builds a small circuit, compiles it and runs it.

use blindgate_base::{Result, ensure};
use blindgate_gates::{Bit, Evaluator, Group};
use blindgate_netlist::{Builder, Bus, Operand};

use super::Word;
use crate::Program;

/// A [`Word`], or a slice, array or vector of them that runs as one batch. An operation on one word
/// gives one result, and on the others a vector of results.
pub trait Words: sealed::Words {
    /// `T` for one word, and `Vec<T>` for many.
    type Each<T>;

    #[doc(hidden)]
    fn each<T>(results: Vec<T>) -> Self::Each<T>;
}

/// A second operand: a reference to [`Words`], or a plain integer, which is public and must fit. One word
/// or integer serves a whole batch.
pub trait WordOperand: sealed::Operand {}

mod sealed {
    use super::*;

    pub trait Words {
        fn words(&self) -> &[Word];
    }

    pub trait Operand {
        /// An integer takes the width and the sign of `like`, or else is an amount to shift by.
        fn bus(self, call: &mut Call, like: Option<&Bus>) -> Result<Bus>;
    }

    pub trait Server {
        fn server(&self) -> &Evaluator;
    }

    /// A circuit and its inputs.
    #[derive(Debug)]
    pub struct Call {
        pub builder: Builder,
        pub inputs: Vec<Group>,
        pub rows: usize,
    }
}
use sealed::Call;

impl sealed::Words for Word {
    fn words(&self) -> &[Word] {
        std::slice::from_ref(self)
    }
}

impl Words for Word {
    type Each<T> = T;

    fn each<T>(mut results: Vec<T>) -> T {
        results.remove(0)
    }
}

macro_rules! batches {
    ($([$($generics:tt)*] $batch:ty),*) => {$(
        impl<$($generics)*> sealed::Words for $batch {
            fn words(&self) -> &[Word] {
                &self[..]
            }
        }

        impl<$($generics)*> Words for $batch {
            type Each<T> = Vec<T>;

            fn each<T>(results: Vec<T>) -> Vec<T> {
                results
            }
        }
    )*};
}
batches!([] [Word], [] Vec<Word>, [const N: usize] [Word; N]);

impl<W: Words + ?Sized> WordOperand for &W {}

impl<W: Words + ?Sized> sealed::Operand for &W {
    fn bus(self, call: &mut Call, _: Option<&Bus>) -> Result<Bus> {
        let (name, count, rows) = (call.inputs.len().to_string(), self.words().len(), call.rows);
        ensure!(
            count == 1 || count == rows,
            InvalidArgument,
            "the first operand has {rows} words, and another has {count}"
        );
        let group = Word::to_group(&name, self.words())?;
        let bus = call.builder.input(&name, group.width());
        let bus = if group.is_signed() { bus.as_signed() } else { bus };
        call.inputs.push(group);
        Ok(bus)
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl WordOperand for $integer {}

        impl sealed::Operand for $integer {
            fn bus(self, call: &mut Call, like: Option<&Bus>) -> Result<Bus> {
                Ok(like.map_or_else(|| self.amount(&call.builder), |like| self.like(like)))
            }
        }
    )*};
}
integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

/// Runs `circuit` on each of the words, and makes each row of its outputs into a result.
fn call<W: Words + ?Sized, T, const N: usize>(
    server: &Evaluator,
    words: &W,
    circuit: impl FnOnce(&mut Call, Bus) -> Result<[Bus; N]>,
    result: impl Fn([Word; N]) -> T,
) -> Result<W::Each<T>> {
    let mut call = Call { builder: Builder::new(), inputs: Vec::new(), rows: words.words().len() };
    if call.rows == 0 {
        return Ok(W::each(Vec::new()));
    }
    let first = sealed::Operand::bus(words, &mut call, None)?;
    for (index, bus) in circuit(&mut call, first)?.iter().enumerate() {
        call.builder.output(&index.to_string(), bus);
    }
    let groups =
        Program::compile(&call.builder.finish()?, server.params())?.run(server, &call.inputs)?;
    let outputs = groups.iter().map(Word::from_group).collect::<Result<Vec<_>>>()?;
    Ok(W::each(
        (0..call.rows)
            .map(|row| result(std::array::from_fn(|output| outputs[output][row].clone())))
            .collect(),
    ))
}

fn word([word]: [Word; 1]) -> Word {
    word
}

fn bit([word]: [Word; 1]) -> Bit {
    word.bits()[0].clone()
}

fn word_and_bit([word, flag]: [Word; 2]) -> (Word, Bit) {
    (word, bit([flag]))
}

/// Defines operations on two operands, from the bus's operation of the same meaning.
macro_rules! binary {
    ($result:ident -> $type:ty, alike: $alike:literal; $($(#[$doc:meta])* $name:ident |$a:ident, $b:ident| $buses:expr;)*) => {$(
        $(#[$doc])*
        fn $name<W: Words + ?Sized>(&self, a: &W, b: impl WordOperand) -> Result<W::Each<$type>> {
            let circuit = |call: &mut Call, $a: Bus| {
                let $b = b.bus(call, $alike.then_some(&$a))?;
                Ok($buses)
            };
            call(self.server(), a, circuit, $result)
        }
    )*};
}

/// Arithmetic on [`Word`]s, for an [`Evaluator`]. Each operation means what it does on a [`Bus`]: sums and
/// products wrap, and operands need the same width and sign.
///
/// A chain of operations takes fewer bootstraps, and fills batches better, as one [`Program`].
pub trait WordOperations: sealed::Server {
    binary! { word -> Word, alike: true;
        /// a + b, wrapped.
        add |a, b| [a + b];
        /// a − b, wrapped.
        sub |a, b| [a - b];
        /// a · b, wrapped.
        mul |a, b| [a * b];
        /// a / b, rounded towards zero. Division by zero gives all ones.
        div |a, b| [a / b];
        /// The remainder, with the sign of a. Division by zero leaves a.
        rem |a, b| [a % b];
        /// The lesser.
        min |a, b| [a.min(b)];
        /// The greater.
        max |a, b| [a.max(b)];
        /// a AND b, bit by bit.
        bitand |a, b| [a & b];
        /// a OR b, bit by bit.
        bitor |a, b| [a | b];
        /// a XOR b, bit by bit.
        bitxor |a, b| [a ^ b];
    }

    binary! { word -> Word, alike: false;
        /// a shifted left by an unsigned amount of any width.
        shl |a, b| [a << b];
        /// a shifted right. A signed word keeps its sign.
        shr |a, b| [a >> b];
        /// a rotated towards its top bit.
        rotate_left |a, b| [a.rotate_left(b)];
        /// a rotated towards its lowest bit.
        rotate_right |a, b| [a.rotate_right(b)];
    }

    binary! { bit -> Bit, alike: true;
        /// Whether a = b.
        eq |a, b| [a.eq(b)];
        /// Whether a ≠ b.
        ne |a, b| [a.ne(b)];
        /// Whether a < b.
        lt |a, b| [a.lt(b)];
        /// Whether a ≤ b.
        le |a, b| [a.le(b)];
        /// Whether a > b.
        gt |a, b| [a.gt(b)];
        /// Whether a ≥ b.
        ge |a, b| [a.ge(b)];
    }

    binary! { word_and_bit -> (Word, Bit), alike: true;
        /// The wrapped sum, and whether it wrapped.
        overflowing_add |a, b| a.overflowing_add(b).into();
        /// The wrapped difference, and whether it wrapped.
        overflowing_sub |a, b| a.overflowing_sub(b).into();
        /// The wrapped product, and whether it wrapped.
        overflowing_mul |a, b| a.overflowing_mul(b).into();
    }

    /// −a, wrapped.
    fn neg<W: Words + ?Sized>(&self, a: &W) -> Result<W::Each<Word>> {
        call(self.server(), a, |_, a| Ok([-a]), word)
    }

    /// Every bit negated, for free.
    fn bitnot<W: Words + ?Sized>(&self, a: &W) -> Result<W::Each<Word>> {
        call(self.server(), a, |_, a| Ok([!a]), word)
    }

    /// The number of bits that are 1, on as few bits as hold the width.
    fn count_ones<W: Words + ?Sized>(&self, a: &W) -> Result<W::Each<Word>> {
        call(self.server(), a, |_, a| Ok([a.count_ones()]), word)
    }

    /// The same number on more bits, for free.
    fn extend<W: Words + ?Sized>(&self, a: &W, width: usize) -> Result<W::Each<Word>> {
        call(self.server(), a, |_, a| Ok([a.extend(width)]), word)
    }

    /// `if_true` where the condition is 1, and `if_false` elsewhere. There is one condition, or one for each
    /// word: pass `&bit` or `&bits`.
    fn select<W: Words + ?Sized>(
        &self,
        conditions: impl AsRef<[Bit]>,
        if_true: &W,
        if_false: impl WordOperand,
    ) -> Result<W::Each<Word>> {
        let conditions: Vec<_> = conditions.as_ref().iter().cloned().map(Word::from).collect();
        let circuit = |call: &mut Call, if_true: Bus| {
            let if_false = if_false.bus(call, Some(&if_true))?;
            Ok([sealed::Operand::bus(&conditions, call, None)?.select(&if_true, if_false)])
        };
        call(self.server(), if_true, circuit, word)
    }

    /// `options[index]` for an unsigned index, or 0 past the last.
    fn pick<W: Words + ?Sized>(&self, index: &W, options: &[Word]) -> Result<W::Each<Word>> {
        let circuit = |call: &mut Call, index: Bus| {
            Ok([index.pick(
                &options
                    .iter()
                    .map(|option| sealed::Operand::bus(option, call, None))
                    .collect::<Result<Vec<_>>>()?,
            )])
        };
        call(self.server(), index, circuit, word)
    }

    /// `table[index]` from a public table of unsigned `width`-bit entries, or 0 past its end.
    fn lookup<W: Words + ?Sized, T: super::Integer + Operand>(
        &self,
        index: &W,
        width: usize,
        table: &[T],
    ) -> Result<W::Each<Word>> {
        call(self.server(), index, |_, index| Ok([index.lookup(width, table)]), word)
    }
}

impl sealed::Server for Evaluator {
    fn server(&self) -> &Evaluator {
        self
    }
}

impl WordOperations for Evaluator {}
