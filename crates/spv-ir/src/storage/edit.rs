//! Changing, replacing and erasing ops, and the record of changes that the rewrite drivers read.

use std::ops::Range;

use super::{Ir, Position, Run, Values};
use crate::id::Operand;
use crate::{
    Arity, Attr, Block, Group, Id, Loc, NamedAttr, Op, OpKind, SEGMENT_SIZES, Type, Use, Value,
};

/// Something that may let an op be simplified.
#[derive(Clone, Copy)]
pub enum Change {
    /// The op was created, moved or modified.
    Touched(Op),
    /// The value lost a use.
    Released(Value),
}

/// A moment after which the ops that were created can be listed and undone.
#[derive(Clone, Copy)]
pub struct Checkpoint(usize);

impl Ir {
    /// Starts or stops keeping the changes that [`Self::take_changes`] hands over.
    pub fn record_changes(&mut self, record: bool) {
        self.changes = record.then(Vec::new);
    }

    /// Moves the recorded changes into `changes`, oldest first, in place of what it held.
    pub fn take_changes(&mut self, changes: &mut Vec<Change>) {
        changes.clear();
        if let Some(recorded) = &mut self.changes {
            std::mem::swap(recorded, changes);
        }
    }

    #[inline]
    pub(super) fn touch(&mut self, op: Op) {
        self.touch_in(op, self.op(op).block());
    }

    #[inline(always)]
    pub(super) fn touch_in(&mut self, op: Op, block: Option<Block>) {
        self.unverify_block(block);
        self.edited_since_checkpoint |= op.index() < self.checkpoint;
        if let Some(changes) = &mut self.changes {
            changes.push(Change::Touched(op));
        }
    }

    /// The present moment, without starting to watch for edits.
    #[inline]
    pub fn now(&self) -> Checkpoint {
        Checkpoint(self.ops.len())
    }

    /// Erases the ops created since `checkpoint`.
    pub fn erase_since(&mut self, checkpoint: Checkpoint) {
        for op in self.created_since(checkpoint).rev() {
            self.erase(op);
        }
    }

    /// The present moment, from which [`Self::edited_since_checkpoint`] watches.
    #[inline]
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.checkpoint = self.ops.len();
        self.edited_since_checkpoint = false;
        Checkpoint(self.checkpoint)
    }

    /// Whether an op older than the latest checkpoint was changed, moved or erased since.
    #[inline]
    pub fn edited_since_checkpoint(&self) -> bool {
        self.edited_since_checkpoint
    }

    /// The ops created since `checkpoint` and up to now, erased ones included.
    #[inline]
    pub fn created_since(
        &self,
        checkpoint: Checkpoint,
    ) -> impl DoubleEndedIterator<Item = Op> + Clone + use<> {
        (checkpoint.0..self.ops.len()).map(Op::new)
    }

    #[inline]
    fn link_use(&mut self, operand: Operand, value: Value) {
        let next = self.values[value.index()].first_use.replace(operand);
        if let Some(next) = next {
            self.links[next.index()].prev = Some(operand);
        }
        let old = std::mem::replace(&mut self.operands[operand.index()], value);
        let link = &mut self.links[operand.index()];
        link.prev = None;
        link.next = next;
        if self.ty(old) != self.ty(value) {
            self.forget_signature(self.links[operand.index()].user);
        }
    }

    #[inline]
    fn unlink_use(&mut self, operand: Operand) {
        let link = self.links[operand.index()];
        let value = self.operands[operand.index()];
        match link.prev {
            Some(prev) => self.links[prev.index()].next = link.next,
            None => self.values[value.index()].first_use = link.next,
        }
        if let Some(next) = link.next {
            self.links[next.index()].prev = link.prev;
        }
        if let Some(changes) = &mut self.changes {
            changes.push(Change::Released(value));
        }
    }

    #[inline]
    fn drop_operands(&mut self, op: Op) {
        let run = self.operand_run(op);
        self.set_operand_run(op, Run { len: 0, ..run });
        for index in run.range() {
            self.unlink_use(Operand::new(index));
        }
    }

    /// Has operand `index` of `op` be `value`.
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        let operand = self
            .operand_run(op)
            .range()
            .nth(index)
            .expect("the op has this operand");
        self.unlink_use(Operand::new(operand));
        self.link_use(Operand::new(operand), value);
        self.touch(op);
    }

    /// Replaces all operands. An op with several groups of varying size needs [`Self::set_segments`] too.
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        self.drop_operands(op);
        let run = self.push_operands(op, values);
        self.set_operand_run(op, run);
        self.touch(op);
    }

    /// Replaces the operands in `range`, which lies within one declared group, and updates that group's size.
    pub fn splice_operands(&mut self, op: Op, range: Range<usize>, values: &[Value]) {
        let old = self.op(op);
        let holds_range = |&group: &usize| {
            old.kind().operands[group].arity != Arity::One
                && old.group_range(Group::Operands(group as u8)).end >= range.end
        };
        let group = (0..old.kind().operands.len()).find(holds_range);
        if let Some(group) = group
            && let Some(sizes) = old.attr(SEGMENT_SIZES)
        {
            let mut sizes = Vec::from_iter(sizes.ints().map(|size| size as usize));
            sizes[group] = sizes[group] + values.len() - range.len();
            self.set_segments(op, sizes);
        }
        let mut operands = self.op(op).operands().to_vec();
        operands.splice(range, values.iter().copied());
        self.set_operands(op, &operands);
    }

    /// Has every user of `old` use `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        while let Some(operand) = self.values[old.index()].first_use {
            self.unlink_use(operand);
            self.link_use(operand, new);
            self.touch(self.links[operand.index()].user);
        }
    }

    /// As [`Self::replace_uses`], for the uses that `wanted` accepts.
    pub fn replace_uses_if(
        &mut self,
        old: Value,
        new: Value,
        mut wanted: impl FnMut(&Ir, Use) -> bool,
    ) {
        let uses: Vec<_> = self.uses(old).filter(|&used| wanted(self, used)).collect();
        for used in uses {
            self.set_operand(used.op, used.index, new);
        }
    }

    /// Replaces the results of `op` by `values`, and erases it.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        debug_assert_eq!(self.op(op).results().len(), values.len());
        for (old, &new) in self.op(op).results().zip(values) {
            self.replace_uses(old, new);
        }
        self.erase(op);
    }

    /// Replaces `op`, which has one result, by a new op of the same result type, and returns the new result.
    pub fn replace_with_new(
        &mut self,
        op: Op,
        kind: OpKind,
        operands: &[Value],
        attrs: &[NamedAttr],
    ) -> Value {
        let value = self.create_with(kind, operands, self.op(op).result_type(0), attrs);
        self.replace_op(op, &[value]);
        value
    }

    /// Erases `op` and all within it. Whatever still uses its results must be erased too.
    pub fn erase(&mut self, op: Op) {
        if self.op(op).is_erased() {
            return;
        }
        if self.position == Position::Before(op) {
            self.position = self.after(op);
        }
        for index in 0..self.op(op).regions().len() {
            self.clear_region(self.op(op).region(index));
        }
        self.edited_since_checkpoint |= op.index() < self.checkpoint;
        self.count_edges(op, -1);
        self.drop_operands(op);
        self.unlink_op(op);
        self.ops[op.index()].mark_erased();
    }

    /// Sets the attribute `name`, declared or not.
    #[inline(always)]
    pub fn set_attr(&mut self, op: Op, name: &str, value: Attr) {
        self.update_attr(op, name, Some(value));
    }

    /// Removes the attribute `name`, declared or not.
    pub fn remove_attr(&mut self, op: Op, name: &str) {
        self.update_attr(op, name, None);
    }

    /// Sets or removes the attribute `name`, declared or not.
    #[inline(always)]
    pub fn update_attr(&mut self, op: Op, name: &str, value: Option<Attr>) {
        match self.op(op).kind().find_prop(name) {
            Some(index) => self.set_prop(op, index, value),
            None => self.update_discardable(op, name, value),
        }
    }

    fn update_discardable(&mut self, op: Op, name: &str, value: Option<Attr>) {
        let others = self
            .op(op)
            .discardable_attrs()
            .iter()
            .copied()
            .filter(|entry| entry.0 != name);
        let entries: Vec<_> = others.chain(value.map(|value| (name, value))).collect();
        self.set_discardable_attrs(op, &entries);
    }

    /// Sets the declared attribute with this index.
    #[inline]
    pub fn set_prop(&mut self, op: Op, index: usize, value: Option<Attr>) {
        let start = self.unshare_props(op);
        self.props[start + index] = value;
        self.forget_signature(op);
        self.touch(op);
    }

    /// Replaces all attributes that the op does not declare.
    pub fn set_discardable_attrs(&mut self, op: Op, entries: &[NamedAttr]) {
        if !entries.is_empty() || self.op(op).dictionary().is_some() {
            self.extra_mut(op).attrs = (!entries.is_empty()).then(|| Attr::dictionary(entries));
            self.touch(op);
        }
    }

    /// Replaces all successors of `op`. What it passes to them stays.
    pub fn set_successors(&mut self, op: Op, successors: &[Block]) {
        self.count_edges(op, -1);
        self.extra_mut(op).successors = smallvec::SmallVec::from_slice(successors);
        self.count_edges(op, 1);
        self.touch(op);
    }

    /// Adds the edges of `op` to their targets' counts, or takes them off.
    #[inline]
    pub(super) fn count_edges(&mut self, op: Op, change: i32) {
        for index in 0..self.op(op).successors().len() {
            let target = self.op(op).successors()[index];
            let incoming = &mut self.blocks[target.index()].incoming;
            incoming.count = incoming.count.wrapping_add_signed(change);
            incoming.branches ^= op.index() as u32;
            incoming.successor_indices ^= index as u32;
        }
    }

    /// Changes the type of `value` in place.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value.index()].ty = ty;
        self.unverify_block(self.value_block(value));
        let mut next = self.values[value.index()].first_use;
        while let Some(link) = next.map(|operand| self.links[operand.index()]) {
            self.forget_signature(link.user);
            next = link.next;
        }
        match self.def(value).map(|op| op.id) {
            Some(op) => {
                self.forget_signature(op);
                self.touch(op);
            }
            None => self.edited_since_checkpoint = true,
        }
    }

    /// Changes the location of `op`.
    #[inline]
    pub fn set_loc(&mut self, op: Op, loc: Loc) {
        self.unverify_block(self.op(op).block());
        self.ops[op.index()].loc = loc;
    }

    /// Changes the location of every op and every argument to what `map` makes of it.
    pub fn map_locations(&mut self, mut map: impl FnMut(Loc) -> Loc) {
        let ops = self.ops.iter_mut().map(|op| &mut op.loc);
        let args = self.blocks.iter_mut().flat_map(|block| &mut block.arg_locs);
        ops.chain(args).for_each(|loc| *loc = map(*loc));
    }

    /// Changes the location of argument `index` of `block`.
    pub fn set_arg_loc(&mut self, block: Block, index: usize, loc: Loc) {
        self.unverify_block(Some(block));
        self.blocks[block.index()].arg_locs[index] = loc;
    }

    /// Removes the arguments whose index `keep` refuses. Their uses must go too.
    pub fn retain_args(&mut self, block: Block, mut keep: impl FnMut(usize) -> bool) {
        self.unverify_block(Some(block));
        let data = &mut self.blocks[block.index()];
        let kept = data
            .args
            .iter()
            .zip(&data.arg_locs)
            .enumerate()
            .filter(|&(index, _)| keep(index));
        (data.args, data.arg_locs) = kept.map(|(_, (&arg, &loc))| (arg, loc)).unzip();
        self.edited_since_checkpoint = true;
    }

    /// Removes and returns all arguments. They stay usable until their uses are replaced.
    pub fn take_args(&mut self, block: Block) -> Values {
        let args = self.args(block).into();
        self.retain_args(block, |_| false);
        args
    }
}
