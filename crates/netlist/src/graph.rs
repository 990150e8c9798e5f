//! A graph of AND and XOR gates with free negation. It folds constants and merges equal gates as it grows.

use std::{collections::HashMap, ops::Not};

use crate::{MOST_GATES, MOST_PORT_BITS};

/// A node or its negation. Node 0 is the constant 0.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(u32);

impl Literal {
    pub(crate) const FALSE: Self = Self(0);
    pub(crate) const TRUE: Self = Self(1);

    pub(crate) fn of(node: usize) -> Self {
        Self(2 * node as u32)
    }

    pub(crate) fn constant(value: bool) -> Self {
        Self(value.into())
    }

    pub fn node(self) -> usize {
        self.0 as usize / 2
    }

    pub fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub(crate) fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u32::from(negate))
    }

    /// The same edge in a graph where node i has become `image[i]`.
    pub(crate) fn under(self, image: &[Literal]) -> Self {
        image[self.node()].negated_if(self.is_negated())
    }
}

impl Not for Literal {
    type Output = Self;
    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// A gate's operands come before it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The constant, an input bit or a register.
    Source,
    And(Literal, Literal),
    Xor(Literal, Literal),
}

/// Whatever gates can be added to.
pub(crate) trait Logic {
    fn and(&mut self, a: Literal, b: Literal) -> Literal;
    fn xor(&mut self, a: Literal, b: Literal) -> Literal;

    fn or(&mut self, a: Literal, b: Literal) -> Literal {
        !self.and(!a, !b)
    }

    fn mux(&mut self, select: Literal, if_true: Literal, if_false: Literal) -> Literal {
        match (if_true, if_false) {
            _ if select.node() == 0 => [if_false, if_true][usize::from(select.is_negated())],
            (Literal::TRUE, _) => self.or(select, if_false),
            (Literal::FALSE, _) => self.and(!select, if_false),
            (_, Literal::TRUE) => self.or(!select, if_true),
            _ => {
                let difference = self.xor(if_true, if_false);
                let change = self.and(select, difference);
                self.xor(if_false, change)
            }
        }
    }

    /// A balanced tree, so that the depth stays small.
    fn all(&mut self, mut terms: Vec<Literal>) -> Literal {
        while terms.len() > 1 {
            terms = terms
                .chunks(2)
                .map(|pair| if let &[a, b] = pair { self.and(a, b) } else { pair[0] })
                .collect();
        }
        terms.pop().unwrap_or(Literal::TRUE)
    }

    fn any(&mut self, terms: impl IntoIterator<Item = Literal>) -> Literal {
        !self.all(terms.into_iter().map(Not::not).collect())
    }

    /// The option that `index` picks, lowest bit first. Past the last option it is 0.
    fn choose(&mut self, index: &[Literal], mut options: Vec<Literal>) -> Literal {
        for &bit in index {
            let pick =
                |pair: &[Literal]| self.mux(bit, *pair.get(1).unwrap_or(&Literal::FALSE), pair[0]);
            options = options.chunks(2).map(pick).collect();
        }
        options.first().copied().unwrap_or(Literal::FALSE)
    }
}

#[derive(Debug)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
    known: HashMap<Node, Literal>,
}

impl Default for Graph {
    fn default() -> Self {
        Self { nodes: vec![Node::Source], known: HashMap::new() }
    }
}

impl Graph {
    /// A full graph takes no more nodes, and its results mean nothing.
    pub(crate) fn is_full(&self) -> bool {
        self.nodes.len() > MOST_GATES + 2 * MOST_PORT_BITS
    }

    pub(crate) fn source(&mut self) -> Literal {
        if !self.is_full() {
            self.nodes.push(Node::Source);
        }
        Literal::of(self.nodes.len() - 1)
    }

    fn gate(&mut self, node: Node) -> Literal {
        if self.is_full() {
            return Literal::FALSE;
        }
        *self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            Literal::of(self.nodes.len() - 1)
        })
    }
}

impl Logic for Graph {
    fn and(&mut self, a: Literal, b: Literal) -> Literal {
        match (a.min(b), a.max(b)) {
            (a, b) if a == Literal::FALSE || a == !b => Literal::FALSE,
            (a, b) if a == Literal::TRUE || a == b => b,
            (a, b) => self.gate(Node::And(a, b)),
        }
    }

    fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        let plain = match (a.min(b).node(), a.max(b).node()) {
            (a, b) if a == b => Literal::FALSE,
            (0, b) => Literal::of(b),
            (a, b) => self.gate(Node::Xor(Literal::of(a), Literal::of(b))),
        };
        plain.negated_if(a.is_negated() != b.is_negated())
    }
}
