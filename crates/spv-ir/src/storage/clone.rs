//! Copying ops, within one IR or from another.

use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::signature::NOT_ASKED;
use super::{Ir, Position, Run};
use crate::{Block, Id, IdMap, Op, Region, Value};

/// What the values and blocks of an original became in its copy.
///
/// Within one IR, a value without an entry stands for itself. Set entries beforehand to substitute values.
#[derive(Default)]
pub struct CloneMap {
    values: IdMap<Value, Option<Value>>,
    blocks: IdMap<Block, Option<Block>>,
}

impl CloneMap {
    /// Has copies use `copy` where the originals use `original`.
    #[inline]
    pub fn set(&mut self, original: Value, copy: Value) {
        self.values.set(original, Some(copy));
    }

    /// What `original` became.
    pub fn get(&self, original: Value) -> Value {
        self.values.get(original).unwrap_or(original)
    }

    /// What the block `original` became.
    pub fn block(&self, original: Block) -> Block {
        self.blocks.get(original).unwrap_or(original)
    }
}

struct Cloner<'a> {
    into: &'a mut Ir,
    /// Where the originals are, unless they are in `into`.
    other: Option<&'a Ir>,
    map: &'a mut CloneMap,
    /// Operands that had no copy when their op was copied: the copy, the operand's index and the original.
    unresolved: Vec<(Op, usize, Value)>,
}

impl Cloner<'_> {
    #[inline(always)]
    fn from(&self) -> &Ir {
        self.other.unwrap_or(self.into)
    }

    #[inline(always)]
    fn op(&mut self, original: Op, position: Position) -> Op {
        let from = self.from();
        let copy = self.into.next_op();
        let other = self.other;
        let data = &from.ops[original.index()];
        let props = from.own_prop_run(original);
        let kind = data.kind;
        let loc = data.loc;
        let has_extra = data.has_extra();
        let mut signature = if from.identity() == self.into.identity() {
            data.signature.load(Relaxed)
        } else {
            NOT_ASKED
        };
        let old_operands = from.operand_run(original);
        let results = from.result_run(original);
        let prop = |into: &Ir, index| other.unwrap_or(into).props[props.start as usize + index];
        let props = self.into.push_props(props.len as usize, prop);
        let operands = Run {
            start: self.into.operands.len() as u32,
            ..old_operands
        };
        for (index, operand) in old_operands.range().enumerate() {
            let old = self.from().operands[operand];
            let value = self
                .map
                .values
                .get(old)
                .unwrap_or_else(|| self.stand_in(copy, index, old));
            // Only within one IR can a value have a substitute.
            if other.is_none() && self.into.ty(value) != self.into.ty(old) {
                signature = NOT_ASKED;
            }
            self.into.push_operand(copy, value);
        }
        for result in results.range() {
            let new = self.into.push_result(copy, self.from().values[result].ty);
            self.map.set(Value::new(result), new);
        }
        self.into.position = position;
        self.into.loc = loc;
        self.into
            .push_op(kind, props, operands, results.len, signature);
        if has_extra {
            self.extra(original, copy);
        }
        copy
    }

    /// What operand `index` of `copy` is until `original` has a copy.
    #[inline(never)]
    fn stand_in(&mut self, copy: Op, index: usize, original: Value) -> Value {
        self.unresolved.push((copy, index, original));
        self.other
            .map_or(original, |other| self.into.placeholder(other.ty(original)))
    }

    #[inline(never)]
    fn extra(&mut self, original: Op, copy: Op) {
        let op = self.from().op(original);
        let attrs = op.dictionary();
        let regions = op.regions().len();
        let successors: SmallVec<[Block; 2]> = op
            .successors()
            .iter()
            .map(|&block| self.map.block(block))
            .collect();
        self.into.extra_mut(copy).attrs = attrs;
        self.into.set_successors(copy, &successors);
        for index in 0..regions {
            let old = self.from().op(original).region(index);
            let new = self.into.add_region(copy);
            self.region(old, new, None);
            if let Some(other) = self.other.filter(|other| other.is_verified(old)) {
                self.into.mark_imported(new, other, old);
            }
        }
    }

    fn region(&mut self, original: Region, into: Region, before: Option<Block>) {
        let blocks: SmallVec<[Block; 8]> = self.from().blocks(original).collect();
        for &block in &blocks {
            let copy = self.into.new_block();
            self.into.link_block(copy, into, before);
            self.map.blocks.set(block, Some(copy));
            for index in 0..self.from().args(block).len() {
                let data = &self.from().blocks[block.index()];
                let arg = data.args[index];
                let loc = data.arg_locs[index];
                let new = self.into.add_arg(copy, self.from().ty(arg), loc);
                self.map.set(arg, new);
            }
        }
        for &block in &blocks {
            let mut next = self.from().blocks[block.index()].first;
            while let Some(op) = next {
                next = self.from().ops[op.index()].next;
                self.op(op, Position::End(self.map.block(block)));
            }
        }
    }
}

impl Ir {
    fn clone_with<R>(
        &mut self,
        other: Option<&Ir>,
        map: &mut CloneMap,
        work: impl FnOnce(&mut Cloner) -> R,
    ) -> R {
        self.at(self.position, |into| {
            let mut cloner = Cloner {
                into,
                other,
                map,
                unresolved: Vec::new(),
            };
            let result = work(&mut cloner);
            for (op, index, original) in cloner.unresolved {
                if let Some(copy) = cloner.map.values.get(original) {
                    cloner.into.set_operand(op, index, copy);
                }
            }
            result
        })
    }

    /// Copies `op`, with all within it, to the insertion point.
    pub fn clone_op(&mut self, op: Op, map: &mut CloneMap) -> Op {
        let position = self.position;
        self.clone_with(None, map, |cloner| cloner.op(op, position))
    }

    /// Copies the blocks of `region` into another region: before the block `before`, or to the end.
    pub fn clone_region(
        &mut self,
        region: Region,
        into: Region,
        before: Option<Block>,
        map: &mut CloneMap,
    ) {
        self.clone_with(None, map, |cloner| cloner.region(region, into, before));
    }

    /// Copies `op` of `other`, which must use no value from outside itself, to the insertion point.
    pub fn import(&mut self, other: &Ir, op: Op) -> Op {
        self.environment.blobs.share(&other.environment.blobs);
        let position = self.position;
        self.clone_with(Some(other), &mut CloneMap::default(), |cloner| {
            cloner.op(op, position)
        })
    }
}
