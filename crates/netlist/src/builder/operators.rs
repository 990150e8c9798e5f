//! Rust's operators on buses, and what may stand on their right.

use std::ops;

use blindgate_base::ensure;

use super::{Builder, Bus, bus::Movement, check_gates};
use crate::graph::{Graph, Literal, Logic};

/// A [`Bus`], a reference to one, or a plain integer. An integer that does not fit is an error, and is
/// never truncated.
pub trait Operand: sealed::Sealed {
    /// The operand beside `other`, whose width and sign an integer takes.
    #[doc(hidden)]
    fn like(self, other: &Bus) -> Bus;

    /// The operand as an amount to shift by.
    #[doc(hidden)]
    fn amount(self, builder: &Builder) -> Bus;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! buses {
    ($($bus:ty),*) => {$(
        impl sealed::Sealed for $bus {}

        impl Operand for $bus {
            fn like(self, other: &Bus) -> Bus {
                self.amount(&other.builder)
            }

            fn amount(self, builder: &Builder) -> Bus {
                builder.own(&self)
            }
        }
    )*};
}
buses!(Bus, &Bus);

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl sealed::Sealed for $integer {}

        impl Operand for $integer {
            fn like(self, other: &Bus) -> Bus {
                constant(u128::try_from(self).map_err(|_| self as i128), other)
            }

            fn amount(self, builder: &Builder) -> Bus {
                builder.constant(128, self)
            }
        }
    )*};
}
integers!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

/// `value` is `Err` if it is negative.
fn constant(value: Result<u128, i128>, like: &Bus) -> Bus {
    like.builder.make(like.signed, |_| {
        let (bits, negative) = (value.unwrap_or_else(|negative| negative as u128), value.is_err());
        let magnitude_bits = 128 - (if negative { !bits } else { bits }).leading_zeros() as usize;
        ensure!(
            (like.signed || !negative) && magnitude_bits + usize::from(like.signed) <= like.width(),
            InvalidArgument,
            "the number {} does not fit {like:?}",
            value.map_or_else(|negative| negative.to_string(), |value| value.to_string())
        );
        let bit = |place: usize| if place < 128 { bits >> place & 1 == 1 } else { negative };
        Ok((0..like.width()).map(bit).map(Literal::constant).collect())
    })
}

impl Bus {
    fn bitwise(
        &self,
        other: impl Operand,
        gate: fn(&mut Graph, Literal, Literal) -> Literal,
    ) -> Bus {
        self.with("combine the bits of", other, |graph, a, b| {
            Ok(a.iter().zip(b).map(|(&a, &b)| gate(graph, a, b)).collect())
        })
    }

    fn multiply(&self, other: impl Operand) -> Bus {
        self.with("multiply", other, |graph, a, b| {
            check_gates(a.len(), b.len()).map(|()| graph.multiply(a, b))
        })
    }

    /// The quotient and the remainder share their gates, since equal gates are merged.
    fn divide(&self, other: impl Operand, part: usize) -> Bus {
        self.with("divide", other, |graph, a, b| {
            check_gates(a.len(), b.len()).map(|()| graph.divide(a, b, self.signed)[part].clone())
        })
    }
}

macro_rules! operators {
    ($bus:ty) => {
        operators!($bus: Add add |a, b| a.overflowing_add(b).0);
        operators!($bus: Sub sub |a, b| a.overflowing_sub(b).0);
        operators!($bus: Mul mul |a, b| a.multiply(b));
        operators!($bus: Div div |a, b| a.divide(b, 0));
        operators!($bus: Rem rem |a, b| a.divide(b, 1));
        operators!($bus: BitAnd bitand |a, b| a.bitwise(b, Graph::and));
        operators!($bus: BitOr bitor |a, b| a.bitwise(b, Graph::or));
        operators!($bus: BitXor bitxor |a, b| a.bitwise(b, Graph::xor));
        operators!($bus: Shl shl |a, b| a.moved(Movement::ShiftLeft, b));
        operators!($bus: Shr shr |a, b| a.moved(Movement::ShiftRight, b));

        impl ops::Not for $bus {
            type Output = Bus;
            fn not(self) -> Bus {
                self.builder.make(self.signed, |_| Ok(self.bits.iter().map(|&bit| !bit).collect()))
            }
        }

        impl ops::Neg for $bus {
            type Output = Bus;
            fn neg(self) -> Bus {
                self.builder.make(self.signed, |graph| Ok(graph.negate_if(Literal::TRUE, &self.bits)))
            }
        }
    };
    ($bus:ty: $operator:ident $method:ident |$a:ident, $b:ident| $body:expr) => {
        impl<T: Operand> ops::$operator<T> for $bus {
            type Output = Bus;
            fn $method(self, $b: T) -> Bus {
                let $a = self;
                $body
            }
        }
    };
}
operators!(Bus);
operators!(&Bus);
