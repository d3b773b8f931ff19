//! The names of values and blocks, chosen as upstream chooses them.
//!
//! A region names all its own values before those of the regions within it, and sibling regions start from the
//! same counters. In generic form nothing starts again, and later regions are named first.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use spv_ir::{Block, IdMap, Ir, OpRef, Region, Traits, Value, Writer};

#[derive(Clone, Copy, Default)]
enum Stem {
    #[default]
    Unknown,
    Number(u32),
    Argument(u32),
    /// Where its text starts in [`Names::hints`], and its length.
    Hint(u32, u16),
}

#[derive(Clone, Copy, Default)]
struct Name {
    stem: Stem,
    /// For one of several results that share a stem: which one, from 1.
    member: u32,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Counters {
    values: u32,
    arguments: u32,
    conflicts: u32,
}

#[derive(Default)]
pub(super) struct Names {
    values: IdMap<Value, Name>,
    blocks: IdMap<Block, Option<u32>>,
    is_generic: bool,
    /// Whether a region goes on from the counters that the last one left.
    keeps_counting: bool,
    counters: Counters,
    hints: String,
    /// The hinted names in scope, oldest first, and a set of their indices.
    in_scope: Vec<Range<usize>>,
    used: HashTable<usize>,
    hint: String,
}

impl Names {
    pub fn new(top: OpRef, options: &super::PrintOptions) -> Self {
        let is_generic = options.generic;
        let mut names = Self { is_generic, keeps_counting: options.unique_numbers, ..Self::default() };
        names.name_results(top);
        let mut pending = top.regions().to_vec();
        while let Some(region) = pending.pop() {
            if is_generic {
                names.name_own_values(top.ir, region);
                pending.extend(top.ir.blocks(region).flat_map(|block| top.ir.ops(block)).flat_map(OpRef::regions));
            } else {
                names.name_region(top.ir, region);
            }
        }
        names
    }

    /// Whether the text of `op` has no name that was chosen yet, so that any printer would write the same.
    pub fn is_independent(&self, op: OpRef) -> bool {
        let is_unnamed = |&region| op.ir.first_block(region).is_none_or(|entry| self.blocks.get(entry).is_none());
        let is_bare = op.results().len() == 0 && op.operands().is_empty() && op.successors().is_empty();
        !self.is_generic && is_bare && op.regions().iter().all(is_unnamed)
    }

    /// Names the values within `op`, if that was left until it is printed and they are in the cache anyway.
    pub fn enter(&mut self, op: OpRef) {
        for &region in op.regions() {
            if op.ir.first_block(region).is_some_and(|entry| self.blocks.get(entry).is_none()) {
                self.name_region(op.ir, region);
            }
        }
    }

    fn name_region(&mut self, ir: &Ir, region: Region) {
        let (counters, scope) = (self.counters, self.in_scope.len());
        let nested = self.name_own_values(ir, region);
        if self.keeps_counting {
            nested.into_iter().rev().for_each(|inner| self.name_region(ir, inner));
        } else if self.counters != Counters::default() || !self.used.is_empty() {
            // With no names around it, an op's values can be named at any time.
            nested.into_iter().for_each(|inner| self.name_region(ir, inner));
        }
        while self.in_scope.len() > scope {
            let index = self.in_scope.len() - 1;
            let hash = FxBuildHasher.hash_one(&self.hints[self.in_scope[index].clone()]);
            if let Ok(entry) = self.used.find_entry(hash, |&other| other == index) {
                entry.remove();
            }
            self.in_scope.pop();
        }
        if !self.keeps_counting {
            self.counters = counters;
        }
    }

    /// Returns the regions directly within.
    fn name_own_values(&mut self, ir: &Ir, region: Region) -> Vec<Region> {
        let mut nested = Vec::new();
        for (number, block) in ir.blocks(region).enumerate() {
            self.blocks.set(block, Some(number as u32));
            for &arg in ir.args(block) {
                let stem = match number {
                    0 => Stem::Argument(next(&mut self.counters.arguments)),
                    _ => Stem::Number(next(&mut self.counters.values)),
                };
                self.values.set(arg, Name { stem, member: 0 });
            }
            for op in ir.ops(block) {
                self.name_results(op);
                op.regions().iter().for_each(|&inner| nested.push(inner));
            }
        }
        nested
    }

    /// A result with a hint starts a new group; the others join the group before them.
    #[inline]
    fn name_results(&mut self, op: OpRef) {
        let (kind, mut group) = (op.kind(), Name::default());
        if op.results().len() == 1 && kind.result_name.is_none() && !kind.has(Traits::NAMED_RESULTS) {
            self.values.set(op.result(0), Name { stem: Stem::Number(next(&mut self.counters.values)), member: 0 });
            return;
        }
        for (index, result) in op.results().enumerate() {
            self.hint.clear();
            match op.kind().result_name {
                _ if self.is_generic => {}
                Some(name) => name(op, index, &mut self.hint),
                None if op.has(Traits::NAMED_RESULTS) => {
                    self.hint.push_str(op.kind().results.get(index).map_or("", |slot| slot.name));
                }
                None => {}
            }
            if index == 0 || !self.hint.is_empty() {
                group = Name { stem: self.take_stem(), member: 0 };
            } else {
                group.member = group.member.max(1);
                self.values.set(op.result(index - 1), group);
                group.member += 1;
            }
            self.values.set(result, group);
        }
    }

    /// The stem for the current hint: a number if it is empty, else its text, made valid and unique.
    #[inline]
    fn take_stem(&mut self) -> Stem {
        if self.hint.is_empty() || self.hint.len() > usize::from(u16::MAX) / 4 {
            return Stem::Number(next(&mut self.counters.values));
        }
        let start = self.hints.len();
        push_identifier(&mut self.hints, &self.hint);
        let base = self.hints.len();
        loop {
            let (hints, in_scope) = (&self.hints, &self.in_scope);
            let text = |&index: &usize| &hints[in_scope[index].clone()];
            let hash = FxBuildHasher.hash_one(&hints[start..]);
            if self.used.find(hash, |index| *text(index) == hints[start..]).is_none() {
                self.used.insert_unique(hash, in_scope.len(), |index| FxBuildHasher.hash_one(text(index)));
                self.in_scope.push(start..self.hints.len());
                return Stem::Hint(start as u32, (self.hints.len() - start) as u16);
            }
            self.hints.truncate(base);
            self.hints.push('_');
            self.hints.push_str(itoa::Buffer::new().format(next(&mut self.counters.conflicts)));
        }
    }

    #[inline]
    fn write_stem(&self, w: &mut Writer, stem: Stem) {
        match stem {
            Stem::Number(number) => w.str("%").count(number),
            Stem::Argument(number) => w.str("%arg").count(number),
            Stem::Hint(start, length) => w.str("%").str(&self.hints[start as usize..][..length.into()]),
            Stem::Unknown => w.str("<<UNKNOWN SSA VALUE>>"),
        };
    }

    #[inline]
    pub fn write_use(&self, w: &mut Writer, value: Value) {
        let name = self.values.get(value);
        self.write_stem(w, name.stem);
        if name.member > 0 {
            w.str("#").int(name.member - 1);
        }
    }

    /// Writes `%a, %b:2 = `, or nothing for an op without results.
    #[inline]
    pub fn write_definitions(&self, w: &mut Writer, op: OpRef) {
        if op.results().len() == 1 {
            self.write_stem(w, self.values.get(op.result(0)).stem);
            w.str(" = ");
            return;
        }
        let mut names = op.results().map(|result| self.values.get(result)).peekable();
        while let Some(mut name) = names.next() {
            while let Some(later) = names.next_if(|later| later.member > 1) {
                name = later;
            }
            self.write_stem(w, name.stem);
            if name.member > 0 {
                w.str(":").int(name.member);
            }
            w.str(if names.peek().is_some() { ", " } else { " = " });
        }
    }

    pub fn write_block(&self, w: &mut Writer, block: Block) {
        match self.blocks.get(block) {
            Some(number) => w.str("^bb").int(number),
            None => w.str("^INVALIDBLOCK"),
        };
    }
}

fn next(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}

/// Appends `hint`, changed so that it reads back as a name and cannot be taken for a number.
fn push_identifier(text: &mut String, hint: &str) {
    let start = text.len();
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'$' | b'.' | b'_' | b'-');
    if hint.bytes().all(is_plain) {
        text.push_str(hint);
    } else {
        hint.bytes().for_each(|byte| match byte {
            b' ' => text.push('_'),
            _ if is_plain(byte) => text.push(byte.into()),
            _ => text.push_str(&format!("{byte:X}")),
        });
    }
    if text[start..].starts_with(|first: char| first.is_ascii_digit()) {
        text.insert(start, '_');
    }
}
