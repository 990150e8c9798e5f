//! A word in a circuit, and the operations on it.

use std::{
    fmt,
    ops::{Bound, RangeBounds},
    rc::Rc,
};

use blindgate_base::{Error, ErrorKind, Result, ensure};

use super::{Builder, Operand, arithmetic::resize, check_gates, checked_width};
use crate::graph::{Graph, Literal, Logic};

/// A word of wires in a [`Builder`], with a width and a sign. Clones are cheap.
///
/// It has the operators `+ - * / % & | ^ ! << >>` and unary `-`, on buses, references and plain integers
/// on the right. Two operands need the same width and sign, and an integer must fit them.
///
/// - Sums, differences, products and negations **wrap**. The `overflowing_` forms also tell if they did.
/// - Division rounds towards zero. x/0 has all bits set, and x%0 is x. The least signed value over −1
///   wraps to itself.
/// - `>>` copies the sign of a signed bus. A shift by the width or more moves every bit out. An amount is
///   a number that is not negative, or an unsigned bus of any width.
///
/// A comparison gives an unsigned bus of one bit. There is no `==`.
#[must_use]
pub struct Bus {
    pub(super) builder: Builder,
    pub(super) bits: Rc<[Literal]>,
    pub(super) signed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Movement {
    ShiftLeft,
    ShiftRight,
    RotateLeft,
    RotateRight,
}

impl Bus {
    /// The number of bits.
    pub fn width(&self) -> usize {
        self.bits.len()
    }

    /// Whether it is in two's complement.
    pub fn is_signed(&self) -> bool {
        self.signed
    }

    /// The same bits, read in two's complement.
    pub fn as_signed(&self) -> Bus {
        Bus { signed: true, ..self.clone() }
    }

    /// The same bits, read as unsigned.
    pub fn as_unsigned(&self) -> Bus {
        Bus { signed: false, ..self.clone() }
    }

    /// One bit, counted from the lowest.
    pub fn bit(&self, index: usize) -> Bus {
        self.slice(index..=index)
    }

    /// Some of the bits, as an unsigned bus.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Bus {
        let bounds: (Bound<usize>, Bound<usize>) =
            (range.start_bound().cloned(), range.end_bound().cloned());
        let outside =
            || Error::new(ErrorKind::InvalidArgument, format!("{self:?} has no bits {bounds:?}"));
        self.builder.make(false, |_| self.bits.get(bounds).map(<[_]>::to_vec).ok_or_else(outside))
    }

    /// These bits with those of `high` above them. The result has the sign of `high`.
    pub fn join(&self, high: &Bus) -> Bus {
        let high = self.builder.own(high);
        self.builder.make(high.signed, |_| Ok([&*self.bits, &*high.bits].concat()))
    }

    /// The bits in unsigned pieces of `width`, lowest first. The last piece may be narrower.
    pub fn chunks(&self, width: usize) -> Vec<Bus> {
        let width = self.builder.attempt(|_| checked_width(width)).unwrap_or(1);
        self.bits
            .chunks(width)
            .map(|bits| self.builder.make(false, |_| Ok(bits.to_vec())))
            .collect()
    }

    /// The same bytes in the other order, for big-endian numbers. The width is a multiple of 8.
    pub fn swap_bytes(&self) -> Bus {
        self.builder.make(self.signed, |_| {
            ensure!(self.width().is_multiple_of(8), InvalidArgument, "{self:?} is not whole bytes");
            Ok(self.bits.rchunks(8).flatten().copied().collect())
        })
    }

    /// The same number on more bits. To drop bits, take a [`slice`](Bus::slice).
    pub fn extend(&self, width: usize) -> Bus {
        self.builder.make(self.signed, |_| {
            ensure!(
                checked_width(width)? >= self.width(),
                InvalidArgument,
                "{self:?} cannot extend to {width} bits"
            );
            Ok(resize(&self.bits, width, self.signed))
        })
    }

    /// The wrapped sum, and whether it wrapped.
    pub fn overflowing_add(&self, other: impl Operand) -> (Bus, Bus) {
        self.overflowing("add", other, |graph, a, b| {
            Ok(graph.overflowing_add(a, b, false, self.signed))
        })
    }

    /// The wrapped difference, and whether it wrapped.
    pub fn overflowing_sub(&self, other: impl Operand) -> (Bus, Bus) {
        self.overflowing("subtract", other, |graph, a, b| {
            Ok(graph.overflowing_add(a, b, true, self.signed))
        })
    }

    /// The wrapped product, and whether it wrapped.
    pub fn overflowing_mul(&self, other: impl Operand) -> (Bus, Bus) {
        self.overflowing("multiply", other, |graph, a, b| {
            check_gates(a.len(), b.len()).map(|()| graph.overflowing_multiply(a, b, self.signed))
        })
    }

    /// Whether the two are equal.
    pub fn eq(&self, other: impl Operand) -> Bus {
        self.with("compare", other, |graph, a, b| Ok(vec![graph.equal(a, b)])).as_unsigned()
    }

    /// Whether the two differ.
    pub fn ne(&self, other: impl Operand) -> Bus {
        !self.eq(other)
    }

    /// Whether this is less.
    pub fn lt(&self, other: impl Operand) -> Bus {
        self.with("compare", other, |graph, a, b| Ok(vec![graph.less(a, b, self.signed)]))
            .as_unsigned()
    }

    /// Whether this is greater.
    pub fn gt(&self, other: impl Operand) -> Bus {
        self.with("compare", other, |graph, a, b| Ok(vec![graph.less(b, a, self.signed)]))
            .as_unsigned()
    }

    /// Whether this is less or equal.
    pub fn le(&self, other: impl Operand) -> Bus {
        !self.gt(other)
    }

    /// Whether this is greater or equal.
    pub fn ge(&self, other: impl Operand) -> Bus {
        !self.lt(other)
    }

    /// The lesser of the two.
    pub fn min(&self, other: impl Operand) -> Bus {
        let other = other.like(self);
        self.lt(&other).select(self, &other)
    }

    /// The greater of the two.
    pub fn max(&self, other: impl Operand) -> Bus {
        let other = other.like(self);
        self.lt(&other).select(&other, self)
    }

    /// `if_true` if this bus of one bit is 1, and `if_false` otherwise.
    pub fn select(&self, if_true: &Bus, if_false: impl Operand) -> Bus {
        self.builder.own(if_true).with("select between", if_false, |graph, a, b| {
            ensure!(
                self.width() == 1,
                InvalidArgument,
                "a selector has one bit, not {}",
                self.width()
            );
            Ok(graph.select(self.bits[0], a, b))
        })
    }

    /// Rotates towards the top bit, by an amount taken modulo the width.
    pub fn rotate_left(&self, amount: impl Operand) -> Bus {
        self.moved(Movement::RotateLeft, amount)
    }

    /// Rotates towards the lowest bit, by an amount taken modulo the width.
    pub fn rotate_right(&self, amount: impl Operand) -> Bus {
        self.moved(Movement::RotateRight, amount)
    }

    /// The number of bits that are 1, on as few bits as hold the width.
    pub fn count_ones(&self) -> Bus {
        self.builder.make(false, |graph| Ok(graph.count_ones(&self.bits)))
    }

    /// `options[self]`, or 0 past the last. This bus is unsigned, and the options are all alike.
    pub fn pick(&self, options: &[Bus]) -> Bus {
        let options: Vec<_> = options.iter().map(|option| self.builder.own(option)).collect();
        self.builder.make(options.first().is_some_and(Bus::is_signed), |graph| {
            ensure!(!self.signed, InvalidArgument, "an index is unsigned");
            ensure!(!options.is_empty(), InvalidArgument, "there is nothing to pick from");
            options.iter().try_for_each(|option| options[0].check_alike("pick from", option))?;
            check_gates(options.len() + self.width(), options[0].width())?;
            let column = |place: usize| options.iter().map(|option| option.bits[place]).collect();
            Ok((0..options[0].width())
                .map(|place| graph.choose(&self.bits, column(place)))
                .collect())
        })
    }

    /// `table[self]` from a public table of unsigned `width`-bit entries, or 0 past its end.
    pub fn lookup<T: Operand + Copy>(&self, width: usize, table: &[T]) -> Bus {
        self.pick(
            &table.iter().map(|&entry| self.builder.constant(width, entry)).collect::<Vec<_>>(),
        )
    }

    /// For circuits of this crate that need constants, or to [join](Builder::concat) buses.
    pub(crate) fn builder(&self) -> &Builder {
        &self.builder
    }

    /// The same bits as an unsigned bus, if `rule` accepts their number.
    pub(crate) fn checked(&self, rule: impl FnOnce(usize) -> Result<()>) -> Bus {
        self.builder.make(false, |_| rule(self.width()).map(|()| self.bits.to_vec()))
    }

    /// An operation on two operands that must be alike. The result has their sign.
    pub(super) fn with(
        &self,
        verb: &str,
        other: impl Operand,
        work: impl FnOnce(&mut Graph, &[Literal], &[Literal]) -> Result<Vec<Literal>>,
    ) -> Bus {
        let other = other.like(self);
        self.builder.make(self.signed, |graph| {
            self.check_alike(verb, &other)?;
            work(graph, &self.bits, &other.bits)
        })
    }

    /// `work` gives the result, and after it the overflow bit.
    fn overflowing(
        &self,
        verb: &str,
        other: impl Operand,
        work: impl FnOnce(&mut Graph, &[Literal], &[Literal]) -> Result<Vec<Literal>>,
    ) -> (Bus, Bus) {
        let mut overflow = None;
        let result = self.with(verb, other, |graph, a, b| {
            work(graph, a, b).map(|mut bits| {
                overflow = bits.pop();
                bits
            })
        });
        (result, self.builder.make(false, |_| Ok(overflow.into_iter().collect())))
    }

    fn check_alike(&self, verb: &str, other: &Bus) -> Result<()> {
        ensure!(
            (self.width(), self.signed) == (other.width(), other.signed),
            InvalidArgument,
            "cannot {verb} {self:?} and {other:?}; make them alike with `extend`, `as_signed` or `as_unsigned`"
        );
        Ok(())
    }

    /// A barrel shifter. The stages of a plain amount fold away.
    pub(super) fn moved(&self, movement: Movement, amount: impl Operand) -> Bus {
        let (amount, width) = (amount.amount(&self.builder), self.width());
        self.builder.make(self.signed, |graph| {
            ensure!(!amount.signed, InvalidArgument, "an amount to shift or rotate by is unsigned");
            let stages = amount.bits.iter().filter(|&&bit| bit != Literal::FALSE).count();
            check_gates(width, stages)?;
            let rotates = matches!(movement, Movement::RotateLeft | Movement::RotateRight);
            let fill = if self.signed && movement == Movement::ShiftRight {
                self.bits[width - 1]
            } else {
                Literal::FALSE
            };
            let (mut bits, mut distance) = (self.bits.to_vec(), 1);
            for &active in &*amount.bits {
                if active != Literal::FALSE {
                    let source = |place: usize| match movement {
                        Movement::ShiftLeft => place.checked_sub(distance),
                        Movement::ShiftRight => {
                            Some(place + distance).filter(|&source| source < width)
                        }
                        Movement::RotateLeft => Some((place + width - distance) % width),
                        Movement::RotateRight => Some((place + distance) % width),
                    };
                    let moved: Vec<_> = (0..width)
                        .map(|place| source(place).map_or(fill, |source| bits[source]))
                        .collect();
                    bits = graph.select(active, &moved, &bits);
                }
                distance = if rotates { 2 * distance % width } else { width.min(2 * distance) };
            }
            Ok(bits)
        })
    }
}

impl Clone for Bus {
    fn clone(&self) -> Self {
        Self { builder: self.builder.handle(), bits: self.bits.clone(), signed: self.signed }
    }
}

impl fmt::Debug for Bus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.signed { 'i' } else { 'u' }, self.width())
    }
}
