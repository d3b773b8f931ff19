//! Remembering work on one op for all ops that look like it.
//!
//! An op's signature is its kind, its attributes and the types of its operands and results: all but the values that it uses
//! and where it stands. A file of a million ops has a few hundred signatures. Each gets a number, which an op keeps in its
//! record from the first time that it is asked until it changes.

use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;

use super::{Ir, NO_PROPS, OpRef};
use crate::{Attr, Id, Op, OpKind, Type, Value};

/// The addresses of the kind, the result's type, four operands' types, four properties and the discardable attributes.
/// Zero is an absent one.
type Parts = [u64; 11];

/// In a record, in place of a number.
pub(super) const NOT_ASKED: u16 = 0;
pub(super) const NO_SIGNATURE: u16 = u16::MAX;

/// Signatures with attributes get only so many numbers, so that a flood of constants leaves some for all other ops.
const MOST_WITH_ATTRS: usize = 3 << 14;

const RECENT_SLOTS: usize = 2048;
const FEWEST_CACHE_SLOTS: usize = 256;
const MOST_CACHE_SLOTS: usize = 4096;

/// Stands for a signature: the identity of its IR, and its number there.
#[derive(Clone, Copy)]
pub struct Signature(u64);

impl OpRef<'_> {
    /// The op's signature, unless the op has many parts, regions or successors, or its IR has tens of thousands of
    /// signatures.
    #[inline(always)]
    pub fn signature(self) -> Option<Signature> {
        let number = match self.record().signature.load(Relaxed) {
            NOT_ASKED => self.number_signature(),
            number => number,
        };
        debug_assert!(
            number == NO_SIGNATURE
                || Some(*self.ir.environment.signatures.parts(number)) == self.signature_parts()
        );
        (number != NO_SIGNATURE)
            .then(|| Signature(u64::from(self.ir.identity()) << 16 | u64::from(number)))
    }

    #[inline(never)]
    fn number_signature(self) -> u16 {
        let record = self.record();
        let number = self
            .ir
            .environment
            .signatures
            .number(self.signature_parts());
        record.signature.store(number, Relaxed);
        number
    }

    #[inline(always)]
    fn signature_parts(self) -> Option<Parts> {
        let extra = self.ir.extra(self.id);
        if extra.is_some_and(|extra| !extra.regions.is_empty() || !extra.successors.is_empty())
            || self.results().len() > 1
        {
            return None;
        }
        let props = if self.ir.first_prop(self.id) == NO_PROPS {
            &[]
        } else {
            self.props()
        };
        self.ir.signature_parts(
            self.kind(),
            self.result_types().next(),
            self.operands(),
            props,
            self.dictionary(),
        )
    }
}

impl Ir {
    #[inline(always)]
    fn signature_parts(
        &self,
        kind: OpKind,
        result: Option<Type>,
        operands: &[Value],
        props: &[Option<Attr>],
        dictionary: Option<Attr>,
    ) -> Option<Parts> {
        let [a, b, c, d] = addresses(operands, |operand| self.ty(operand).address())?;
        let [e, f, g, h] = addresses(props, |prop| prop.map_or(0, Attr::address))?;
        Some([
            kind.address(),
            result.map_or(0, Type::address),
            a,
            b,
            c,
            d,
            e,
            f,
            g,
            h,
            dictionary.map_or(0, Attr::address),
        ])
    }

    /// The number of the signature of an op that is about to be made, which is quicker to find while its parts are at hand.
    #[inline(always)]
    pub(super) fn number_for(
        &self,
        kind: OpKind,
        result: Type,
        operands: &[Value],
        props: &[Option<Attr>],
    ) -> u16 {
        self.environment.signatures.number(self.signature_parts(
            kind,
            Some(result),
            operands,
            props,
            None,
        ))
    }

    /// Notes that the signature of `op` may have changed.
    #[inline(always)]
    pub(super) fn forget_signature(&mut self, op: Op) {
        *self.ops[op.index()].signature.get_mut() = NOT_ASKED;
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

#[inline(always)]
fn hash(parts: &Parts) -> u64 {
    let sum = parts
        .iter()
        .fold(0, |sum: u64, &word| sum.wrapping_mul(9).wrapping_add(word));
    sum.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(24)
}

/// The signatures of an IR and of its scratch copies, numbered from 1.
pub(super) struct Signatures {
    all: boxcar::Vec<Parts>,
    by_parts: Mutex<HashTable<u16>>,
    /// For each hash, the two latest numbers that were looked up. They spare nearly every search the lock.
    recent: [[AtomicU16; 2]; RECENT_SLOTS],
}

impl Signatures {
    pub fn new() -> Self {
        let recent = [const { [const { AtomicU16::new(NOT_ASKED) }; 2] }; _];
        Self {
            all: boxcar::Vec::new(),
            by_parts: Mutex::default(),
            recent,
        }
    }

    #[inline(always)]
    fn parts(&self, number: u16) -> &Parts {
        &self.all[usize::from(number) - 1]
    }

    #[inline(always)]
    fn number(&self, parts: Option<Parts>) -> u16 {
        let Some(parts) = parts else {
            return NO_SIGNATURE;
        };
        let slot = &self.recent[hash(&parts) as usize % RECENT_SLOTS];
        let number = slot[0].load(Acquire);
        // `==` on the arrays would be a call.
        let is_same = |known: &Parts| (0..parts.len()).all(|index| known[index] == parts[index]);
        if number != NOT_ASKED && is_same(self.parts(number)) {
            number
        } else {
            self.search(parts, slot)
        }
    }

    #[cold]
    fn search(&self, parts: Parts, [latest, earlier]: &[AtomicU16; 2]) -> u16 {
        let number = match earlier.load(Acquire) {
            number if number != NOT_ASKED && *self.parts(number) == parts => number,
            _ if let Some(number) = self.find_or_add(parts) => number,
            _ => return NO_SIGNATURE,
        };
        earlier.store(latest.load(Acquire), Release);
        latest.store(number, Release);
        number
    }

    fn find_or_add(&self, parts: Parts) -> Option<u16> {
        let mut by_parts = self.by_parts.lock().unwrap_or_else(PoisonError::into_inner);
        let limit = if parts[6..] == [0; 5] {
            usize::from(NO_SIGNATURE) - 1
        } else {
            MOST_WITH_ATTRS
        };
        by_parts
            .find(hash(&parts), |&number| *self.parts(number) == parts)
            .copied()
            .or_else(|| {
                let number = (by_parts.len() < limit).then(|| self.all.push(parts) as u16 + 1)?;
                Some(
                    *by_parts
                        .insert_unique(hash(&parts), number, |&other| hash(self.parts(other)))
                        .get(),
                )
            })
    }
}

/// A value for each of the signatures met lately. It forgets one when another needs its slot, and grows if that is often.
pub struct SignatureCache<V> {
    slots: Vec<(u64, V)>,
    insertions: usize,
}

impl<V> Default for SignatureCache<V> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            insertions: 0,
        }
    }
}

impl<V: Default> SignatureCache<V> {
    #[inline(always)]
    fn index(&self, key: u64) -> usize {
        key as usize & self.slots.len().wrapping_sub(1)
    }

    /// What was stored for `signature`, unless it is forgotten.
    #[inline(always)]
    pub fn get(&self, signature: &Signature) -> Option<&V> {
        let (key, value) = self.slots.get(self.index(signature.0))?;
        (*key == signature.0).then_some(value)
    }

    /// Stores `value`, which must follow from the signature alone.
    pub fn insert(&mut self, signature: Signature, value: V) {
        self.insertions += 1;
        if self.insertions > self.slots.len() && self.slots.len() < MOST_CACHE_SLOTS {
            self.grow();
        }
        let index = self.index(signature.0);
        self.slots[index] = (signature.0, value);
    }

    #[cold]
    fn grow(&mut self) {
        let length = (2 * self.slots.len()).max(FEWEST_CACHE_SLOTS);
        let empty = std::iter::repeat_with(Default::default)
            .take(length)
            .collect();
        for (key, value) in std::mem::replace(&mut self.slots, empty)
            .into_iter()
            .filter(|slot| slot.0 != 0)
        {
            let index = self.index(key);
            self.slots[index] = (key, value);
        }
    }
}
