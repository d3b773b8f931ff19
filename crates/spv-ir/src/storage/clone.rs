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

/// Where the originals are. The cloner is compiled for each case.
trait Origin: Copy {
    /// Their IR, unless it is the one that takes the copies.
    fn other(&self) -> Option<&Ir>;

    #[inline(always)]
    fn ir<'a>(&'a self, into: &'a Ir) -> &'a Ir {
        self.other().unwrap_or(into)
    }
}

#[derive(Clone, Copy)]
struct SameIr;

impl Origin for SameIr {
    #[inline(always)]
    fn other(&self) -> Option<&Ir> {
        None
    }
}

impl Origin for &Ir {
    #[inline(always)]
    fn other(&self) -> Option<&Ir> {
        Some(self)
    }
}

/// The IRs are arguments and not fields, which tells the compiler that a write to the one leaves the other as it is.
struct Cloner<'a> {
    map: &'a mut CloneMap,
    /// Whether both IRs number their signatures alike.
    keeps_signatures: bool,
    /// Operands that had no copy when their op was copied: the copy, the operand's index and the original.
    unresolved: Vec<(Op, usize, Value)>,
}

impl Cloner<'_> {
    /// Copies `original` to the insertion point.
    #[inline(always)]
    fn op(&mut self, into: &mut Ir, from: impl Origin, original: Op) -> Op {
        let copy = into.next_op();
        let source = from.ir(into);
        let data = &source.ops[original.index()];
        let kind = data.kind;
        let loc = data.loc;
        let has_extra = data.has_extra();
        let mut signature = if self.keeps_signatures {
            data.signature.load(Relaxed)
        } else {
            NOT_ASKED
        };
        let old_operands = source.operand_run(original);
        let results = source.result_run(original);

        let props = into.props_for(
            signature,
            |into| from.ir(into).prop_run(original).len as usize,
            |into, index| from.ir(into).op(original).props()[index],
        );
        let operands = Run {
            start: into.operands.len() as u32,
            ..old_operands
        };
        for (index, operand) in old_operands.range().enumerate() {
            let old = from.ir(into).operands[operand];
            let value = match self.map.values.get(old) {
                Some(value) => value,
                None => self.stand_in(into, from, (copy, index, old)),
            };
            // Only within one IR can a value have a substitute.
            if from.other().is_none() && into.ty(value) != into.ty(old) {
                signature = NOT_ASKED;
            }
            into.push_operand(copy, value);
        }
        for result in results.range() {
            let new = into.push_result(copy, from.ir(into).values[result].ty);
            self.map.set(Value::new(result), new);
        }
        into.loc = loc;
        into.push_op(kind, props, operands, results.len, signature);
        if has_extra {
            self.extra(into, from, original, copy);
        }
        copy
    }

    /// What an operand is until its original has a copy.
    #[inline(never)]
    fn stand_in(&mut self, into: &mut Ir, from: impl Origin, operand: (Op, usize, Value)) -> Value {
        self.unresolved.push(operand);
        let (.., original) = operand;
        from.other()
            .map_or(original, |other| into.placeholder(other.ty(original)))
    }

    #[inline(never)]
    fn extra(&mut self, into: &mut Ir, from: impl Origin, original: Op, copy: Op) {
        let op = from.ir(into).op(original);
        let attrs = op.dictionary();
        let regions = op.regions().len();
        let successors = op.successors().iter().map(|&block| self.map.block(block));
        let successors = SmallVec::<[Block; 2]>::from_iter(successors);
        if let Some(attrs) = attrs {
            into.complete_dictionary(copy, attrs);
        }
        if !successors.is_empty() {
            into.set_successors(copy, &successors);
        }
        for index in 0..regions {
            let old = from.ir(into).op(original).region(index);
            let new = into.add_region(copy);
            self.region(into, from, old, new, None);
            if let Some(other) = from.other().filter(|other| other.is_verified(old)) {
                into.mark_imported(new, other, old);
            }
        }
    }

    #[inline(never)]
    fn region(
        &mut self,
        into: &mut Ir,
        from: impl Origin,
        original: Region,
        target: Region,
        before: Option<Block>,
    ) {
        let blocks: SmallVec<[Block; 8]> = from.ir(into).blocks(original).collect();
        for &block in &blocks {
            let copy = into.new_block();
            into.link_block(copy, target, before);
            self.map.blocks.set(block, Some(copy));
            for index in 0..from.ir(into).args(block).len() {
                let data = &from.ir(into).blocks[block.index()];
                let arg = data.args[index];
                let new = into.add_arg(copy, from.ir(into).ty(arg), data.arg_locs[index]);
                self.map.set(arg, new);
            }
        }
        for &block in &blocks {
            let end = Position::End(self.map.block(block));
            let mut next = from.ir(into).blocks[block.index()].first;
            while let Some(op) = next {
                next = from.ir(into).ops[op.index()].next;
                into.position = end;
                self.op(into, from, op);
            }
        }
    }
}

impl Ir {
    fn clone_with<R>(
        &mut self,
        from: impl Origin,
        map: &mut CloneMap,
        work: impl FnOnce(&mut Cloner, &mut Ir) -> R,
    ) -> R {
        self.at(self.position, |into| {
            let mut cloner = Cloner {
                map,
                keeps_signatures: from.ir(into).identity() == into.identity(),
                unresolved: Vec::new(),
            };
            let result = work(&mut cloner, into);
            for (op, index, original) in cloner.unresolved {
                if let Some(copy) = cloner.map.values.get(original) {
                    into.set_operand(op, index, copy);
                }
            }
            result
        })
    }

    /// Copies `op`, with all within it, to the insertion point.
    pub fn clone_op(&mut self, op: Op, map: &mut CloneMap) -> Op {
        self.clone_with(SameIr, map, |cloner, ir| cloner.op(ir, SameIr, op))
    }

    /// Copies the blocks of `region` into another region: before the block `before`, or to the end.
    pub fn clone_region(
        &mut self,
        region: Region,
        into: Region,
        before: Option<Block>,
        map: &mut CloneMap,
    ) {
        self.clone_with(SameIr, map, |cloner, ir| {
            cloner.region(ir, SameIr, region, into, before)
        });
    }

    /// Copies `op` of `other`, which must use no value from outside itself, to the insertion point.
    pub fn import(&mut self, other: &Ir, op: Op) -> Op {
        self.environment.blobs.share(&other.environment.blobs);
        self.clone_with(other, &mut CloneMap::default(), |cloner, ir| {
            cloner.op(ir, other, op)
        })
    }
}
