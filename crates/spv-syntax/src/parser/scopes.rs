//! Which names of values are in scope, and what they stand for.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use spv_ir::{Error, Loc, Result, Value};

use crate::lexer;

/// What a name stands for: an argument, or `count` consecutive results.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub first: Value,
    pub count: u32,
    pub loc: Loc,
}

struct Named<'s> {
    name: &'s [u8],
    hash: u32,
    definition: Definition,
}

#[derive(Default)]
pub(super) struct ValueScopes<'s> {
    /// Most names are small numbers, which need no hashing.
    numbered: Vec<Option<Definition>>,
    /// The numbers and the other names in scope, oldest first.
    numbers: Vec<u32>,
    names: Vec<Named<'s>>,
    /// The hash and the index of each of `names`. Small entries keep a million of them near the processor.
    by_name: HashTable<(u32, u32)>,
    /// Placeholders for values that were used before their definition, with their first use.
    pub forward: FxHashMap<(&'s str, u32), (Value, Loc)>,
}

/// The number and the length of the name that `text` starts with, if that is a small number without leading zeros.
#[inline(always)]
fn small_number(text: &[u8]) -> Option<(usize, usize)> {
    const MAX_DIGITS: usize = 6;
    let (number, digits) = lexer::small_number(text.get(1..)?)?;
    (digits <= MAX_DIGITS).then_some((number as usize, 1 + digits))
}

/// Names that differ only in their last byte get neighbouring slots, so a million numbered ones seldom miss the cache.
fn hash_name(name: &[u8]) -> u32 {
    // The low bits choose the slot, and the top seven tell neighbours apart.
    const STEP: u32 = 1 | 1 << 25;
    let (&last, stem) = name.split_last().unwrap_or((&0, name));
    (FxBuildHasher.hash_one(stem) as u32).wrapping_add(u32::from(last).wrapping_mul(STEP))
}

/// The table takes bits from both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl<'s> ValueScopes<'s> {
    #[inline(always)]
    pub fn get(&self, name: &[u8]) -> Option<&Definition> {
        match small_number(name) {
            Some((number, _)) => self.numbered.get(number)?.as_ref(),
            None => self.get_named(name),
        }
    }

    /// What the name that `text` starts with stands for, and its length.
    #[inline(always)]
    pub fn at_start_of(&self, text: &[u8]) -> Option<(&Definition, usize)> {
        if let Some((number, length)) = small_number(text) {
            return Some((self.numbered.get(number)?.as_ref()?, length));
        }
        let (_, length) = lexer::common_token(text)?;
        Some((self.get_named(&text[..length])?, length))
    }

    #[inline(never)]
    fn get_named(&self, name: &[u8]) -> Option<&Definition> {
        let hash = hash_name(name);
        let found = self.by_name.find(widened(hash), |&(other, index)| {
            other == hash && self.names[index as usize].name == name
        })?;
        Some(&self.names[found.1 as usize].definition)
    }

    /// Defines the name that `text` starts with, and returns true, if it is a number that needs nothing but a place.
    #[inline(always)]
    pub fn define_new_number(&mut self, text: &[u8], definition: Definition) -> bool {
        if !self.forward.is_empty() {
            return false;
        }
        let Some((number, _)) = small_number(text) else {
            return false;
        };
        let Some(place @ None) = self.numbered.get_mut(number) else {
            return false;
        };
        *place = Some(definition);
        self.numbers.push(number as u32);
        true
    }

    /// Returns the definition that the name has already, if it has one.
    pub fn define(&mut self, name: &'s [u8], definition: Definition) -> Option<Definition> {
        let Some((number, _)) = small_number(name) else {
            return self.define_named(name, definition);
        };
        if number >= self.numbered.len() {
            self.numbered.resize(2 * number + 1, None);
        }
        self.numbers.push(number as u32);
        self.numbered[number].replace(definition)
    }

    fn define_named(&mut self, name: &'s [u8], definition: Definition) -> Option<Definition> {
        let hash = hash_name(name);
        let next = self.names.len() as u32;
        let is_same =
            |&(other, index): &(u32, u32)| other == hash && self.names[index as usize].name == name;
        let entry = self
            .by_name
            .entry(widened(hash), is_same, |entry| widened(entry.0));
        let earlier = self
            .names
            .get(entry.or_insert((hash, next)).get().1 as usize)
            .map(|named| named.definition);
        self.names.extend(earlier.is_none().then_some(Named {
            name,
            hash,
            definition,
        }));
        earlier
    }

    pub fn open_scope(&self) -> (usize, usize) {
        (self.numbers.len(), self.names.len())
    }

    pub fn close_scope(&mut self, (numbers, names): (usize, usize)) {
        for number in self.numbers.drain(numbers..) {
            self.numbered[number as usize] = None;
        }
        if names == 0 && self.names.len() > self.by_name.capacity() / 16 {
            self.by_name.clear();
            self.names.clear();
        }
        for (Named { hash, .. }, index) in self.names.drain(names..).zip(names as u32..) {
            _ = self
                .by_name
                .find_entry(widened(hash), |entry| entry.1 == index)
                .map(|entry| entry.remove());
        }
    }

    pub fn check_all_defined(&self) -> Result {
        let mut uses: Vec<_> = self.forward.values().map(|&(_, loc)| loc).collect();
        uses.sort_by_key(|loc| {
            if let spv_ir::LocKind::Offset(offset) = loc.kind() {
                offset
            } else {
                0
            }
        });
        Error::collect(
            uses.into_iter()
                .map(|loc| Err(Error::new(loc, "use of undeclared SSA value name"))),
        )
    }
}
