//! Remembering work on one op for all ops that look like it.
//!
//! An op's head is its kind, its properties and the types of its operands and results: all but the values that it uses
//! and where it stands. A file of a million ops has a few hundred heads.

use super::{NO_PROPS, OpRef};
use crate::{Attr, Type};

/// The kind, the result, four operands and four properties.
const WORDS: usize = 10;

const FEWEST_SLOTS: usize = 64;
const MOST_SLOTS: usize = 4096;

/// An op's head, as the addresses of its parts. Zero stands for an absent one.
#[derive(Clone, Copy)]
pub struct Head {
    words: [u64; WORDS],
    hash: u64,
}

impl OpRef<'_> {
    /// The op's head, unless the op has many parts, or regions, successors or discardable attributes.
    #[inline(always)]
    pub fn head(self) -> Option<Head> {
        let record = self.record();
        if record.has_extra || self.results().len() > 1 {
            return None;
        }
        let result = self.result_types().next().map_or(0, Type::address);
        let [a, b, c, d] = addresses(self.operands(), |operand| self.ir.ty(operand).address())?;
        let [e, f, g, h] = match self.ir.first_prop(self.id) {
            NO_PROPS => [0; 4],
            _ => addresses(self.props(), |prop| prop.map_or(0, Attr::address))?,
        };
        let words = [record.kind.address(), result, a, b, c, d, e, f, g, h];
        let sum = words.iter().fold(0, |sum: u64, &word| sum.wrapping_mul(9).wrapping_add(word));
        Some(Head { words, hash: sum.wrapping_mul(0x9E37_79B9_7F4A_7C15) })
    }
}

/// Without a loop, the words stay in registers.
#[inline(always)]
fn addresses<T: Copy>(items: &[T], address: impl Fn(T) -> u64) -> Option<[u64; 4]> {
    Some(match *items {
        [] => [0; 4],
        [a] => [address(a), 0, 0, 0],
        [a, b] => [address(a), address(b), 0, 0],
        [a, b, c] => [address(a), address(b), address(c), 0],
        [a, b, c, d] => [address(a), address(b), address(c), address(d)],
        _ => return None,
    })
}

/// A value for each of the heads met lately. It forgets one when another needs its slot, and grows if that is often.
pub struct HeadCache<V> {
    slots: Vec<([u64; WORDS], V)>,
    insertions: usize,
}

impl<V> Default for HeadCache<V> {
    fn default() -> Self {
        Self { slots: Vec::new(), insertions: 0 }
    }
}

impl<V: Default> HeadCache<V> {
    #[inline(always)]
    fn index(&self, head: &Head) -> usize {
        (head.hash >> 48) as usize & self.slots.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub fn get(&self, head: &Head) -> Option<&V> {
        let (words, value) = self.slots.get(self.index(head))?;
        // `==` on the arrays would be a call.
        (0..WORDS).all(|index| words[index] == head.words[index]).then_some(value)
    }

    pub fn insert(&mut self, head: Head, value: V) {
        self.insertions += 1;
        if self.insertions > 2 * self.slots.len() && self.slots.len() < MOST_SLOTS {
            let length = (4 * self.slots.len()).max(FEWEST_SLOTS);
            self.slots = std::iter::repeat_with(Default::default).take(length).collect();
        }
        let index = self.index(&head);
        self.slots[index] = (head.words, value);
    }
}
