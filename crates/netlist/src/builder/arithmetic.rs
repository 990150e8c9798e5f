//! Arithmetic on rows of literals, lowest bit first.
//!
//! Everything is in ripple form. A full adder costs one bootstrap, so nothing has fewer.

use crate::graph::{Graph, Literal, Logic};

type Bits = Vec<Literal>;

impl Graph {
    fn majority(&mut self, a: Literal, b: Literal, c: Literal) -> Literal {
        let differ = self.xor(a, b);
        self.mux(differ, c, a)
    }

    /// The sum of two equally long rows and a carry, and the carry out.
    pub(super) fn add(
        &mut self,
        a: &[Literal],
        b: &[Literal],
        mut carry: Literal,
    ) -> (Bits, Literal) {
        let mut sum = Vec::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let differ = self.xor(a, b);
            sum.push(self.xor(differ, carry));
            carry = self.majority(a, b, carry);
        }
        (sum, carry)
    }

    /// a + b or a − b, followed by whether the true result is out of range.
    pub(super) fn overflowing_add(
        &mut self,
        a: &[Literal],
        b: &[Literal],
        subtract: bool,
        signed: bool,
    ) -> Bits {
        let b: Bits = b.iter().map(|bit| bit.negated_if(subtract)).collect();
        let (mut sum, carry) = self.add(a, &b, Literal::constant(subtract));
        let top = a.len() - 1;
        let overflow = if signed {
            let (same_signs, changed) = (!self.xor(a[top], b[top]), self.xor(a[top], sum[top]));
            self.and(same_signs, changed)
        } else {
            carry.negated_if(subtract)
        };
        sum.push(overflow);
        sum
    }

    pub(super) fn less(&mut self, a: &[Literal], b: &[Literal], signed: bool) -> Literal {
        let flipped = |place: usize| signed && place == a.len() - 1;
        let step = |less, (place, (a, b)): (usize, (&Literal, &Literal))| {
            self.majority(!a.negated_if(flipped(place)), b.negated_if(flipped(place)), less)
        };
        a.iter().zip(b).enumerate().fold(Literal::FALSE, step)
    }

    pub(super) fn equal(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        let same = a.iter().zip(b).map(|(&a, &b)| !self.xor(a, b)).collect();
        self.all(same)
    }

    pub(super) fn select(
        &mut self,
        select: Literal,
        if_true: &[Literal],
        if_false: &[Literal],
    ) -> Bits {
        if_true.iter().zip(if_false).map(|(&a, &b)| self.mux(select, a, b)).collect()
    }

    /// The low half of the product.
    pub(super) fn multiply(&mut self, a: &[Literal], b: &[Literal]) -> Bits {
        let mut product = vec![Literal::FALSE; a.len()];
        for (shift, &factor) in b.iter().enumerate() {
            let row: Bits = a[..a.len() - shift].iter().map(|&bit| self.and(bit, factor)).collect();
            let sum = self.add(&product[shift..], &row, Literal::FALSE).0;
            product[shift..].copy_from_slice(&sum);
        }
        product
    }

    /// The low half of the product, followed by whether the high half is more than its extension.
    pub(super) fn overflowing_multiply(
        &mut self,
        a: &[Literal],
        b: &[Literal],
        signed: bool,
    ) -> Bits {
        let width = a.len();
        let mut product =
            self.multiply(&resize(a, 2 * width, signed), &resize(b, 2 * width, signed));
        let fits = self.equal(&product, &resize(&product[..width], 2 * width, signed));
        product.truncate(width);
        product.push(!fits);
        product
    }

    /// The quotient, rounded towards zero, and the remainder.
    pub(super) fn divide(&mut self, a: &[Literal], b: &[Literal], signed: bool) -> [Bits; 2] {
        if !signed {
            return self.divide_magnitudes(a, b);
        }
        let (a_negative, b_negative) = (a[a.len() - 1], b[b.len() - 1]);
        let (magnitude_a, magnitude_b) =
            (self.negate_if(a_negative, a), self.negate_if(b_negative, b));
        let [quotient, remainder] = self.divide_magnitudes(&magnitude_a, &magnitude_b);
        // A division by zero keeps its quotient of all ones.
        let (differ, nonzero) = (self.xor(a_negative, b_negative), self.any(b.iter().copied()));
        let negative = self.and(differ, nonzero);
        [self.negate_if(negative, &quotient), self.negate_if(a_negative, &remainder)]
    }

    /// Restoring division. The remainder has only as many bits as have been brought down.
    fn divide_magnitudes(&mut self, a: &[Literal], b: &[Literal]) -> [Bits; 2] {
        let mut zero_from = vec![Literal::TRUE; b.len() + 1];
        for place in (0..b.len()).rev() {
            zero_from[place] = self.and(zero_from[place + 1], !b[place]);
        }
        let complement: Bits = b.iter().map(|&bit| !bit).collect();
        let (mut quotient, mut remainder) = (vec![Literal::FALSE; a.len()], Vec::new());
        for (place, &bit) in a.iter().enumerate().rev() {
            remainder.insert(0, bit);
            let (difference, no_borrow) =
                self.add(&remainder, &complement[..remainder.len()], Literal::TRUE);
            quotient[place] = self.and(no_borrow, zero_from[remainder.len()]);
            remainder = self.select(quotient[place], &difference, &remainder);
        }
        [quotient, remainder]
    }

    pub(super) fn negate_if(&mut self, negate: Literal, a: &[Literal]) -> Bits {
        let flipped: Bits = a.iter().map(|&bit| self.xor(bit, negate)).collect();
        self.add(&flipped, &vec![Literal::FALSE; a.len()], negate).0
    }

    /// Each full adder takes three bits of one weight, and leaves one of that weight and one of the next.
    pub(super) fn count_ones(&mut self, bits: &[Literal]) -> Bits {
        let (mut count, mut column) = (Vec::new(), std::collections::VecDeque::from(bits.to_vec()));
        while !column.is_empty() {
            let mut carries = Vec::new();
            while column.len() > 1 {
                let [a, b, c] = [(); 3].map(|_| column.pop_front().unwrap_or(Literal::FALSE));
                let (sum, carry) = self.add(&[a], &[b], c);
                column.extend(sum);
                carries.push(carry);
            }
            count.push(column[0]);
            column = carries.into();
        }
        count
    }
}

/// Cuts bits off the top, or adds zeros or copies of the sign.
pub(super) fn resize(bits: &[Literal], width: usize, signed: bool) -> Bits {
    let mut resized = bits.to_vec();
    resized.resize(width, if signed { bits[bits.len() - 1] } else { Literal::FALSE });
    resized
}
