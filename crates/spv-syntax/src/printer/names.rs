//! The names of values and blocks, chosen as upstream chooses them.
//!
//! A region names all its own values before those of the regions within it, and sibling regions start from the
//! same counters. In generic form nothing starts again, and later regions are named first.

use spv_ir::{Block, IdMap, Ir, OpRef, Region, SignatureCache, Traits, Value, Writer};

use super::hints::{Hint, Hints};
use super::room::Room;
use super::spelling::{Name, Spellings};

/// Longer hints are ignored.
const MAX_HINT_BYTES: usize = 1 << 14;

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
    /// One of several results that share a stem ends in `#` and its index.
    spellings: Spellings,
    hints: Hints,
    /// The hints of ops with one result.
    known_hints: SignatureCache<Option<Hint>>,
}

impl Names {
    pub fn new(top: OpRef, options: &super::PrintOptions) -> Self {
        let is_generic = options.generic;
        let mut names = Self {
            is_generic,
            keeps_counting: options.unique_numbers,
            ..Self::default()
        };
        names.name_results(top);
        let mut pending = top.regions().to_vec();
        while let Some(region) = pending.pop() {
            if is_generic {
                names.name_own_values(top.ir, region);
                pending.extend(
                    top.ir
                        .blocks(region)
                        .flat_map(|block| top.ir.ops(block))
                        .flat_map(OpRef::regions),
                );
            } else {
                names.name_region(top.ir, region);
            }
        }
        names
    }

    /// Whether the text of `op` has no name that was chosen yet, so that any printer would write the same.
    pub fn is_independent(&self, op: OpRef) -> bool {
        let is_unnamed = |&region| {
            op.ir
                .first_block(region)
                .is_none_or(|entry| self.blocks.get(entry).is_none())
        };
        let is_bare =
            op.results().len() == 0 && op.operands().is_empty() && op.successors().is_empty();
        !self.is_generic && is_bare && op.regions().iter().all(is_unnamed)
    }

    /// Names the values within `op`, if that was left until it is printed and they are in the cache anyway.
    pub fn enter(&mut self, op: OpRef) {
        for &region in op.regions() {
            if op
                .ir
                .first_block(region)
                .is_some_and(|entry| self.blocks.get(entry).is_none())
            {
                self.name_region(op.ir, region);
            }
        }
    }

    /// Frees the names of the independent ops that were printed.
    pub fn forget(&mut self) {
        (self.values, self.blocks) = Default::default();
        self.spellings.clear();
    }

    fn name_region(&mut self, ir: &Ir, region: Region) {
        let counters = self.counters;
        let scope = self.hints.scope();
        let nested = self.name_own_values(ir, region);
        if self.keeps_counting {
            for inner in nested.into_iter().rev() {
                self.name_region(ir, inner);
            }
        } else if self.counters != Counters::default() || self.hints.scope() > 0 {
            // With no names around it, an op's values can be named at any time.
            for inner in nested {
                self.name_region(ir, inner);
            }
        }
        self.hints.leave(scope);
        if !self.keeps_counting {
            self.counters = counters;
        }
    }

    /// Returns the regions directly within.
    fn name_own_values(&mut self, ir: &Ir, region: Region) -> Vec<Region> {
        let mut nested = Vec::new();
        for (number, block) in ir.blocks(region).enumerate() {
            self.blocks.set(block, Some(number as u32));
            let parent = ir.region_parent(region);
            let hinted = parent.and_then(|op| Some((op, op.kind().argument_name?)));
            for (index, &arg) in ir.args(block).iter().enumerate() {
                let name = match number {
                    0 if let Some((op, hint)) = hinted
                        && !self.is_generic =>
                    {
                        let hint = self.hints.intern(hint(op, index));
                        self.new_name(Some(hint))
                    }
                    0 => self.spellings.numbered(
                        Name::ARGUMENT,
                        None,
                        next(&mut self.counters.arguments),
                    ),
                    _ => self.new_name(None),
                };
                self.values.set(arg, name);
            }
            for op in ir.ops(block) {
                self.name_results(op);
                nested.extend_from_slice(op.regions());
            }
        }
        nested
    }

    #[inline(always)]
    fn name_results(&mut self, op: OpRef) {
        if op.results().len() == 1 {
            let may_have_hint = op.kind().result_name.is_some() || op.has(Traits::NAMED_RESULTS);
            let hint = if may_have_hint {
                self.only_hint(op)
            } else {
                None
            };
            let name = self.new_name(hint);
            self.values.set(op.result(0), name);
        } else if op.results().len() > 1 {
            self.name_groups(op);
        }
    }

    /// A result with a hint starts a new group; the others join the group before them.
    #[inline(never)]
    fn name_groups(&mut self, op: OpRef) {
        let hints = Vec::from_iter((0..op.results().len()).map(|index| self.hint(op, index)));
        let mut results = op.results();
        for group in hints.chunk_by(|_, later| later.is_none()) {
            let stem = self.new_name(group[0]);
            for (member, result) in results.by_ref().take(group.len()).enumerate() {
                let name = (group.len() > 1)
                    .then(|| self.spellings.numbered(stem, Some(b'#'), member as u32));
                self.values.set(result, name.unwrap_or(stem));
            }
        }
    }

    #[inline(always)]
    fn only_hint(&mut self, op: OpRef) -> Option<Hint> {
        let Some(signature) = op.signature() else {
            return self.hint(op, 0);
        };
        self.known_hints
            .get(&signature)
            .copied()
            .unwrap_or_else(|| {
                let hint = self.hint(op, 0);
                self.known_hints.insert(signature, hint);
                hint
            })
    }

    #[inline(never)]
    fn hint(&mut self, op: OpRef, result: usize) -> Option<Hint> {
        let mut text = String::new();
        match op.kind().result_name {
            _ if self.is_generic => {}
            Some(name) => name(op, result, &mut text),
            None if op.has(Traits::NAMED_RESULTS) => {
                text.extend(op.kind().results.get(result).map(|slot| slot.name))
            }
            None => {}
        }
        (1..MAX_HINT_BYTES)
            .contains(&text.len())
            .then(|| self.hints.intern(&text))
    }

    /// A name that is not in scope yet, and now is: the hint, made unique, or else a number.
    #[inline(always)]
    fn new_name(&mut self, hint: Option<Hint>) -> Name {
        let Some(hint) = hint else {
            return self
                .spellings
                .numbered(Name::PERCENT, None, next(&mut self.counters.values));
        };
        let stem = self
            .hints
            .short_name(hint)
            .unwrap_or_else(|| self.spellings.long(self.hints.text(hint).as_bytes()));
        if self.hints.take(hint) {
            stem
        } else {
            self.spellings
                .numbered(stem, Some(b'_'), next(&mut self.counters.conflicts))
        }
    }

    #[inline]
    pub fn write_use(&self, w: &mut Writer, value: Value) {
        self.spellings.write(w, self.values.get(value));
    }

    #[inline(always)]
    pub fn put_use(&self, room: &mut Room, value: Value) -> Option<()> {
        self.spellings.put(room, self.values.slot(value)?)
    }

    /// Writes `%a, %b:2 = `, or nothing for an op without results.
    pub fn write_definitions(&self, w: &mut Writer, op: OpRef) {
        if op.results().len() == 1 {
            self.write_use(w, op.result(0));
            w.str(" = ");
        } else if op.results().len() > 1 {
            self.write_groups(w, op);
        }
    }

    #[inline(never)]
    fn write_groups(&self, w: &mut Writer, op: OpRef) {
        let names = Vec::from_iter(op.results().map(|result| self.values.get(result)));
        let stem = |name| {
            self.spellings
                .text(name)
                .split(|&byte| byte == b'#')
                .next()
                .unwrap_or_default()
        };
        let stems = Vec::from_iter(names.iter().map(stem));
        w.list(stems.chunk_by(|a, b| a == b), |w, group| {
            w.bytes.extend_from_slice(group[0]);
            if group.len() > 1 {
                w.str(":").int(group.len())
            } else {
                w
            }
        });
        w.str(" = ");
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
