//! Fixed-size bit sets of capabilities and of extensions.

use std::fmt;
use std::marker::PhantomData;

use crate::{Capability, Enumerant, Extension};

/// A set of capabilities.
pub type Capabilities = EnumSet<Capability, 48>;
/// A set of extensions.
pub type Extensions = EnumSet<Extension, 4>;

/// No capability or extension has a word in this range, so it gets no bits.
const GAP: std::ops::Range<u32> = 256..4096;

/// A bit set that iterates in the order of words. Use it as [`Capabilities`] or [`Extensions`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct EnumSet<E, const CHUNKS: usize>([u64; CHUNKS], PhantomData<E>);

impl<E: Enumerant, const CHUNKS: usize> EnumSet<E, CHUNKS> {
    /// The set without members.
    pub const EMPTY: Self = Self([0; CHUNKS], PhantomData);

    fn locate(value: E) -> (usize, u64) {
        let word = value.word();
        let bit = if word < GAP.start {
            word
        } else {
            word - GAP.end + GAP.start
        };
        (bit as usize / 64, 1 << (bit % 64))
    }

    fn value_at(bit: u32) -> Option<E> {
        E::from_word(if bit < GAP.start {
            bit
        } else {
            bit - GAP.start + GAP.end
        })
    }

    /// Whether `value` is a member.
    pub fn contains(&self, value: E) -> bool {
        let (chunk, mask) = Self::locate(value);
        self.0[chunk] & mask != 0
    }

    /// Returns whether `value` is new.
    pub fn insert(&mut self, value: E) -> bool {
        let (chunk, mask) = Self::locate(value);
        let is_new = self.0[chunk] & mask == 0;
        self.0[chunk] |= mask;
        is_new
    }

    /// Takes `value` out, if it is a member.
    pub fn remove(&mut self, value: E) {
        let (chunk, mask) = Self::locate(value);
        self.0[chunk] &= !mask;
    }

    /// Whether there is no member.
    pub fn is_empty(&self) -> bool {
        *self == Self::EMPTY
    }

    /// The members of either set.
    pub fn union(&self, other: &Self) -> Self {
        Self(
            std::array::from_fn(|chunk| self.0[chunk] | other.0[chunk]),
            PhantomData,
        )
    }

    /// The first of `alternatives` that is a member.
    pub fn first_of(&self, alternatives: &[E]) -> Option<E> {
        alternatives
            .iter()
            .copied()
            .find(|&value| self.contains(value))
    }

    /// Whether one of `alternatives` is a member, or none is asked for.
    pub fn satisfies(&self, alternatives: &[E]) -> bool {
        alternatives.is_empty() || self.first_of(alternatives).is_some()
    }

    /// The members, by ascending word.
    pub fn iter(&self) -> impl Iterator<Item = E> + use<E, CHUNKS> {
        (0u32..).step_by(64).zip(self.0).flat_map(|(base, chunk)| {
            std::iter::successors(Some(chunk), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .filter_map(move |rest| Self::value_at(base + rest.trailing_zeros()))
        })
    }
}

impl<E: Enumerant, const CHUNKS: usize> Default for EnumSet<E, CHUNKS> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<E: Enumerant, const CHUNKS: usize> Extend<E> for EnumSet<E, CHUNKS> {
    fn extend<I: IntoIterator<Item = E>>(&mut self, values: I) {
        for value in values {
            self.insert(value);
        }
    }
}

impl<E: Enumerant, const CHUNKS: usize> FromIterator<E> for EnumSet<E, CHUNKS> {
    fn from_iter<I: IntoIterator<Item = E>>(values: I) -> Self {
        let mut set = Self::EMPTY;
        set.extend(values);
        set
    }
}

impl<E: Enumerant, const CHUNKS: usize> fmt::Debug for EnumSet<E, CHUNKS> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_set()
            .entries(self.iter().filter_map(E::name))
            .finish()
    }
}
