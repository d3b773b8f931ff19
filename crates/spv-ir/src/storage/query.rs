//! Reading values, blocks and regions, and walking the tree.

use std::iter::successors;

use super::Ir;
use crate::{Attr, Block, Id, Loc, Op, OpKind, OpRef, Region, Traits, Type, Value};

/// What defines a value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Owner {
    /// It is a result of this op.
    Op(Op),
    /// It is an argument of this block.
    Block(Block),
}

/// Operand `index` of `op`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Use {
    /// The user.
    pub op: Op,
    /// Which of its operands it is.
    pub index: usize,
}

/// How a walk goes on from an op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Walk {
    /// Into its regions, and then to the next op.
    Descend,
    /// To the next op.
    Skip,
    /// Not at all.
    Stop,
}

impl Ir {
    /// The type of `value`.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }

    /// The type of each of `values`.
    #[inline]
    pub fn types<'a>(
        &'a self,
        values: &'a [Value],
    ) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator + Clone {
        values.iter().map(|&value| self.ty(value))
    }

    /// What defines `value`.
    #[inline]
    pub fn owner(&self, value: Value) -> Owner {
        self.values[value.index()].owner.unpack()
    }

    /// The op that defines `value`, unless it is a block's argument.
    #[inline]
    pub fn def(&self, value: Value) -> Option<OpRef<'_>> {
        let Owner::Op(op) = self.owner(value) else {
            return None;
        };
        Some(self.op(op))
    }

    /// The op that defines `value`, if it is a `kind`.
    #[inline]
    pub fn def_of_kind(&self, value: Value, kind: OpKind) -> Option<OpRef<'_>> {
        self.def(value).filter(|op| op.is(kind))
    }

    /// The value of `value`, if a constant op defines it.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<Attr> {
        *self
            .def(value)
            .filter(|op| op.has(Traits::CONSTANT))?
            .props()
            .first()?
    }

    /// The value of an integer or an index constant, as [`Attr::as_i64`] reads it.
    #[inline]
    pub fn constant_int(&self, value: Value) -> Option<i64> {
        self.constant(value)?.as_i64()
    }

    /// Which result of its op, or which argument of its block, `value` is.
    pub fn value_index(&self, value: Value) -> usize {
        match self.owner(value) {
            Owner::Op(op) => value.index() - self.ops[op.index()].first_result as usize,
            Owner::Block(block) => {
                // Arguments are nearly always made in order, which spares a scan of a long list.
                let args = self.args(block);
                args.binary_search(&value)
                    .ok()
                    .or_else(|| args.iter().position(|&arg| arg == value))
                    .unwrap_or(0)
            }
        }
    }

    /// The location of a result's op, or of an argument.
    pub fn value_loc(&self, value: Value) -> Loc {
        match self.owner(value) {
            Owner::Op(op) => self.op(op).loc(),
            Owner::Block(block) => self.blocks[block.index()]
                .arg_locs
                .get(self.value_index(value))
                .copied()
                .unwrap_or(Loc::UNKNOWN),
        }
    }

    /// The block in which `value` is defined.
    #[inline]
    pub fn value_block(&self, value: Value) -> Option<Block> {
        match self.owner(value) {
            Owner::Op(op) => self.op(op).block(),
            Owner::Block(block) => Some(block),
        }
    }

    /// Whether `value` is defined in the regions of `op`, at any depth.
    pub fn is_defined_within(&self, value: Value, op: Op) -> bool {
        let parent = self
            .value_block(value)
            .and_then(|block| self.block_parent(block));
        parent.is_some_and(|parent| self.op(op).contains(parent.id))
    }

    /// The uses of `value`, the newest first.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        successors(self.values[value.index()].first_use, |operand| {
            self.links[operand.index()].next
        })
        .map(|operand| {
            let op = self.links[operand.index()].user;
            Use {
                op,
                index: operand.index() - self.ops[op.index()].first_operand as usize,
            }
        })
    }

    /// The op of each use of `value`.
    pub fn users(&self, value: Value) -> impl Iterator<Item = OpRef<'_>> {
        self.uses(value).map(|used| self.op(used.op))
    }

    /// Whether any op uses `value`.
    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        self.values[value.index()].first_use.is_some()
    }

    /// Whether exactly one operand is `value`.
    #[inline]
    pub fn has_one_use(&self, value: Value) -> bool {
        self.values[value.index()]
            .first_use
            .is_some_and(|first| self.links[first.index()].next.is_none())
    }

    /// The arguments of `block`.
    #[inline]
    pub fn args(&self, block: Block) -> &[Value] {
        &self.blocks[block.index()].args
    }

    /// The ops directly in `block`, in order.
    #[inline]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = OpRef<'_>> + Clone {
        successors(self.first_op(block), |op| op.next())
    }

    /// The ops of `block` as they stand now, for a loop that changes it.
    pub fn op_ids(&self, block: Block) -> Vec<Op> {
        self.ops(block).map(|op| op.id).collect()
    }

    /// The op that `block` starts with.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<OpRef<'_>> {
        self.blocks[block.index()].first.map(|op| self.op(op))
    }

    /// The last op of `block`: in verified IR, its terminator if it needs one.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<OpRef<'_>> {
        self.blocks[block.index()].last.map(|op| self.op(op))
    }

    /// How many edges lead to `block`.
    pub fn edge_count(&self, block: Block) -> usize {
        self.blocks[block.index()].incoming.count as usize
    }

    /// The branch and the successor index of the edge into `block`, if there is exactly one.
    pub fn only_edge_into(&self, block: Block) -> Option<(OpRef<'_>, usize)> {
        let incoming = self.blocks[block.index()].incoming;
        (incoming.count == 1).then(|| {
            let branch = self.op(Op::new(incoming.branches as usize));
            (branch, incoming.successor_indices as usize)
        })
    }

    /// The blocks that `block` branches to.
    pub fn block_successors(&self, block: Block) -> &[Block] {
        self.last_op(block).map_or(&[], OpRef::successors)
    }

    /// The region that `block` lies in.
    #[inline]
    pub fn block_region(&self, block: Block) -> Option<Region> {
        self.blocks[block.index()].parent
    }

    /// The op whose region `block` lies in.
    #[inline]
    pub fn block_parent(&self, block: Block) -> Option<OpRef<'_>> {
        self.region_parent(self.block_region(block)?)
    }

    /// The block after `block` in its region.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block.index()].next
    }

    /// The block before `block` in its region.
    #[inline]
    pub fn prev_block(&self, block: Block) -> Option<Block> {
        self.blocks[block.index()].prev
    }

    /// The blocks of `region`, in order.
    #[inline]
    pub fn blocks(&self, region: Region) -> impl Iterator<Item = Block> + Clone {
        successors(self.first_block(region), |&block| self.next_block(block))
    }

    /// The entry of `region`.
    #[inline]
    pub fn first_block(&self, region: Region) -> Option<Block> {
        self.regions[region.index()].first
    }

    /// The block that `region` ends with.
    #[inline]
    pub fn last_block(&self, region: Region) -> Option<Block> {
        self.regions[region.index()].last
    }

    /// The block of a region that has exactly one.
    #[inline]
    pub fn only_block(&self, region: Region) -> Option<Block> {
        self.first_block(region)
            .filter(|&first| self.next_block(first).is_none())
    }

    /// The op that `region` belongs to.
    #[inline]
    pub fn region_parent(&self, region: Region) -> Option<OpRef<'_>> {
        self.regions[region.index()].parent.map(|op| self.op(op))
    }
}

impl<'a> OpRef<'a> {
    /// Visits this op and those within it, each before the ops in its regions. Returns false if it was stopped.
    #[inline]
    pub fn walk(self, visit: &mut impl FnMut(OpRef<'a>) -> Walk) -> bool {
        match visit(self) {
            Walk::Descend => self.regions().is_empty() || self.walk_within(visit),
            other => other == Walk::Skip,
        }
    }

    /// As [`Self::walk`], without this op itself.
    #[inline(never)]
    pub fn walk_within(self, visit: &mut impl FnMut(OpRef<'a>) -> Walk) -> bool {
        let ir = self.ir;
        self.regions().iter().all(|&region| {
            ir.blocks(region)
                .all(|block| ir.ops(block).all(|op| op.walk(visit)))
        })
    }

    /// Visits this op and all within it, each before the ops in its regions.
    pub fn for_each(self, mut visit: impl FnMut(OpRef<'a>)) {
        self.walk(&mut |op| {
            visit(op);
            Walk::Descend
        });
    }

    /// Visits this op and all within it, each after the ops in its regions.
    #[inline]
    pub fn for_each_post_order(self, visit: &mut impl FnMut(OpRef<'a>)) {
        if !self.regions().is_empty() {
            self.post_order_within(visit);
        }
        visit(self);
    }

    #[inline(never)]
    fn post_order_within(self, visit: &mut impl FnMut(OpRef<'a>)) {
        for &region in self.regions() {
            for block in self.ir.blocks(region) {
                for op in self.ir.ops(block) {
                    op.for_each_post_order(visit);
                }
            }
        }
    }

    /// The ops that `wanted` accepts among this op and all within it, in pre-order.
    pub fn find_all(self, mut wanted: impl FnMut(OpRef<'a>) -> bool) -> Vec<Op> {
        let mut found = Vec::new();
        self.for_each(|op| {
            if wanted(op) {
                found.push(op.id);
            }
        });
        found
    }
}
