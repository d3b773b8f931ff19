//! Creating ops at the insertion point.

use std::sync::atomic::Ordering::Relaxed;

use super::signature::NOT_ASKED;
use super::{BlockData, Ir, NO_PROPS, PackedOwner, RegionData, Run, UseLink, ValueData};
use crate::id::Operand;
use crate::{
    Attr, Block, Id, Loc, NamedAttr, Op, OpKind, Owner, Region, SEGMENT_SIZES, Type, Value,
};

/// Where ops are inserted. Ops inserted one after another at one position keep their order.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Position {
    /// In no block.
    Detached,
    /// Directly before an op.
    Before(Op),
    /// After all ops of a block.
    End(Block),
}

impl Ir {
    /// The insertion point.
    #[inline]
    pub fn position(&self) -> Position {
        self.position
    }

    /// Moves the insertion point, and returns where it was.
    #[inline]
    pub fn set_position(&mut self, position: Position) -> Position {
        std::mem::replace(&mut self.position, position)
    }

    /// The location that new ops and block arguments get.
    #[inline]
    pub fn current_loc(&self) -> Loc {
        self.loc
    }

    /// Sets the location that new ops and block arguments get.
    #[inline]
    pub fn set_current_loc(&mut self, loc: Loc) {
        self.loc = loc;
    }

    /// Prepares to build a replacement for `op`: before it, with its location.
    #[inline]
    pub fn build_at(&mut self, op: Op) {
        self.position = Position::Before(op);
        self.loc = self.op(op).loc();
    }

    /// Runs `build` at `position`, then restores the insertion point and the location.
    pub fn at<R>(&mut self, position: Position, build: impl FnOnce(&mut Self) -> R) -> R {
        let saved = (self.set_position(position), self.loc);
        let result = build(self);
        (self.position, self.loc) = saved;
        result
    }

    /// The position before all ops that `block` has now.
    pub fn start_of(&self, block: Block) -> Position {
        self.first_op(block)
            .map_or(Position::End(block), |first| Position::Before(first.id))
    }

    /// The position directly after `op`.
    pub fn after(&self, op: Op) -> Position {
        match (self.op(op).next(), self.op(op).block()) {
            (Some(next), _) => Position::Before(next.id),
            (None, block) => block.map_or(Position::Detached, Position::End),
        }
    }

    /// The first position at which `value` exists.
    pub fn after_value(&self, value: Value) -> Position {
        match self.owner(value) {
            Owner::Op(op) => self.after(op),
            Owner::Block(block) => self.start_of(block),
        }
    }

    /// The block that `position` lies in.
    #[inline]
    pub fn block_at(&self, position: Position) -> Option<Block> {
        match position {
            Position::Detached => None,
            Position::Before(op) => self.op(op).block(),
            Position::End(block) => Some(block),
        }
    }

    /// Creates an op with one result, and returns that.
    pub fn create(&mut self, kind: OpKind, operands: &[Value], ty: Type) -> Value {
        let signature = if kind.initial_props().is_empty() {
            self.number_for(kind, ty, operands, &[])
        } else {
            NOT_ASKED
        };
        let result = Value::new(self.values.len());
        let op = self.push_bare(kind, operands, &[ty], signature);
        for _ in kind.regions {
            self.add_region(op);
        }
        result
    }

    /// As [`Self::create`], with attributes.
    #[inline]
    pub fn create_with(
        &mut self,
        kind: OpKind,
        operands: &[Value],
        ty: Type,
        attrs: &[NamedAttr],
    ) -> Value {
        let op = self.create_op(kind, operands, &[ty], attrs);
        self.op(op).result(0)
    }

    /// Creates an op with no operands, one property and one result, such as a constant, and returns the result.
    #[inline]
    pub fn create_nullary(&mut self, kind: OpKind, prop: Attr, ty: Type) -> Value {
        assert!(
            kind.props.len() == 1 && kind.regions.is_empty(),
            "{kind} has more than one property"
        );
        let op = self.next_op();
        let signature = self.number_for(kind, ty, &[], &[Some(prop)]);
        let props = self.props_for(signature, |_| 1, |_, _| Some(prop));
        let operands = self.push_operands(op, &[]);
        let result = self.push_result(op, ty);
        self.push_op(kind, props, operands, 1, signature);
        result
    }

    /// Creates any op. Its declared regions start empty, and its properties at their defaults.
    #[inline]
    pub fn create_op(
        &mut self,
        kind: OpKind,
        operands: &[Value],
        results: &[Type],
        attrs: &[NamedAttr],
    ) -> Op {
        let op = self.create_bare(kind, operands, results);
        for _ in kind.regions {
            self.add_region(op);
        }
        for &(name, value) in attrs {
            self.set_attr(op, name, value);
        }
        op
    }

    /// Creates an op from one list of operands for each declared group, and records their sizes if it needs them.
    pub fn create_grouped(
        &mut self,
        kind: OpKind,
        groups: &[&[Value]],
        results: &[Type],
        attrs: &[NamedAttr],
    ) -> Op {
        let operands: super::Values = groups.iter().copied().flatten().copied().collect();
        let op = self.create_op(kind, &operands, results, attrs);
        self.set_segments(op, groups.iter().map(|group| group.len()));
        op
    }

    /// Creates a branch. `groups` is as in [`Self::create_grouped`].
    pub fn create_branch(&mut self, kind: OpKind, groups: &[&[Value]], successors: &[Block]) -> Op {
        let op = self.create_grouped(kind, groups, &[], &[]);
        self.set_successors(op, successors);
        op
    }

    /// Creates an op with the kind and the attributes of `op`, which hands it the blocks of its regions.
    pub fn create_like(&mut self, op: Op, operands: &[Value], results: &[Type]) -> Op {
        let new = self.create_bare(self.op(op).kind(), operands, results);
        for (name, value) in self.op(op).attrs() {
            self.set_attr(new, name, value);
        }
        for index in 0..self.op(op).regions().len() {
            let into = self.add_region(new);
            self.move_blocks(self.op(op).region(index), into, None);
        }
        new
    }

    /// Records the size of each group of operands, if the op keeps them.
    pub fn set_segments(&mut self, op: Op, sizes: impl IntoIterator<Item = usize>) {
        if let Some(index) = self.op(op).kind().find_prop(SEGMENT_SIZES) {
            self.set_prop(
                op,
                index,
                Some(Attr::dense_array(
                    Type::I32,
                    sizes.into_iter().map(|size| size as i64),
                )),
            );
        }
    }

    /// Creates an op without regions, whatever it declares.
    pub fn create_bare(&mut self, kind: OpKind, operands: &[Value], results: &[Type]) -> Op {
        self.push_bare(kind, operands, results, NOT_ASKED)
    }

    #[inline(always)]
    fn push_bare(
        &mut self,
        kind: OpKind,
        operands: &[Value],
        results: &[Type],
        signature: u16,
    ) -> Op {
        let op = self.next_op();
        let initial = kind.initial_props();
        let props = self.push_props(initial.len(), |_, index| initial[index]);
        let operands = self.push_operands(op, operands);
        for &ty in results {
            self.push_result(op, ty);
        }
        self.push_op(kind, props, operands, results.len() as u32, signature)
    }

    /// Creates an op that has the [signature](crate::Signature) of `model`, which must have one, and other operands.
    /// It makes none unless `operands` have the types of those of `model`.
    #[inline(always)]
    pub fn repeat_if_alike(&mut self, model: Op, operands: &[Value]) -> Option<Op> {
        let old = self.op(model).operands();
        let signature = self.op(model).record().signature.load(Relaxed);
        let is_alike = old.len() == operands.len()
            && old
                .iter()
                .zip(operands)
                .all(|(&a, &b)| self.ty(a) == self.ty(b));
        is_alike.then(|| self.push_repetition(model, operands, signature))
    }

    #[inline(always)]
    fn push_repetition(&mut self, model: Op, operands: &[Value], signature: u16) -> Op {
        let op = self.next_op();
        let kind = self.op(model).kind();
        let results = self.result_run(model);
        let props = self.props_for(
            signature,
            |ir| ir.prop_run(model).len as usize,
            |ir, index| ir.op(model).props()[index],
        );
        let operands = self.push_operands(op, operands);
        for result in results.range() {
            self.push_result(op, self.values[result].ty);
        }
        self.push_op(kind, props, operands, results.len, signature);
        if let Some(attrs) = self.op(model).dictionary() {
            self.complete_dictionary(op, attrs);
        }
        op
    }

    #[inline(always)]
    pub(super) fn next_op(&self) -> Op {
        Op::new(self.ops.len())
    }

    /// Returns where the `count` properties start.
    #[inline(always)]
    pub(super) fn push_props(
        &mut self,
        count: usize,
        prop: impl Fn(&Self, usize) -> Option<Attr>,
    ) -> u32 {
        let start = if count == 0 {
            NO_PROPS
        } else {
            self.props.len() as u32
        };
        for index in 0..count {
            self.props.push(prop(self, index));
        }
        start
    }

    #[inline(always)]
    pub(super) fn push_result(&mut self, op: Op, ty: Type) -> Value {
        let value = Value::new(self.values.len());
        self.values.push(ValueData {
            ty,
            owner: PackedOwner::op(op),
            first_use: None,
        });
        value
    }

    #[inline(always)]
    pub(super) fn push_operands(&mut self, user: Op, values: &[Value]) -> Run {
        let start = self.operands.len() as u32;
        for &value in values {
            self.push_operand(user, value);
        }
        Run {
            start,
            len: values.len() as u32,
        }
    }

    #[inline(always)]
    pub(super) fn push_operand(&mut self, user: Op, value: Value) {
        let operand = Operand::new(self.operands.len());
        let next = self.values[value.index()].first_use.replace(operand);
        if let Some(next) = next {
            self.links[next.index()].prev = Some(operand);
        }
        self.operands.push(value);
        self.links.push(UseLink {
            user,
            prev: None,
            next,
        });
    }

    /// A region that belongs to no op yet.
    pub fn new_region(&mut self) -> Region {
        self.regions.push(RegionData::default());
        Region::new(self.regions.len() - 1)
    }

    /// Makes `region`, which belongs to no op, the last region of `op`.
    pub fn attach_region(&mut self, op: Op, region: Region) {
        self.regions[region.index()].parent = Some(op);
        self.extra_mut(op).regions.push(region);
        self.unverify_block(self.op(op).block());
    }

    /// Gives `op` one more region, which is empty.
    pub fn add_region(&mut self, op: Op) -> Region {
        let region = self.new_region();
        self.attach_region(op, region);
        region
    }

    /// A block that lies in no region yet.
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::new(self.blocks.len() - 1)
    }

    /// Creates a block at the end of `region`.
    pub fn add_block(&mut self, region: Region, args: &[Type]) -> Block {
        let block = self.new_block();
        self.link_block(block, region, None);
        for &ty in args {
            self.add_arg(block, ty, self.loc);
        }
        block
    }

    /// Creates a block at the end of region `index` of `op`.
    pub fn add_block_to(&mut self, op: Op, index: usize, args: &[Type]) -> Block {
        self.add_block(self.op(op).region(index), args)
    }

    /// Gives `block` one more argument.
    pub fn add_arg(&mut self, block: Block, ty: Type, loc: Loc) -> Value {
        self.unverify_block(Some(block));
        let value = Value::new(self.values.len());
        self.values.push(ValueData {
            ty,
            owner: PackedOwner::block(block),
            first_use: None,
        });
        let data = &mut self.blocks[block.index()];
        data.args.push(value);
        data.arg_locs.push(loc);
        value
    }

    /// A value that stands for one that is not defined yet, until its uses are replaced.
    pub fn placeholder(&mut self, ty: Type) -> Value {
        let block = self.new_block();
        self.add_arg(block, ty, self.loc)
    }
}
