//! Moving ops between blocks, and blocks between regions.

use super::{Ir, Position};
use crate::{Block, Id, Op, Region, Value};

impl Ir {
    /// Makes the ops around `position` point to `op`, and returns its block and its neighbours.
    #[inline(always)]
    pub(super) fn make_room(
        &mut self,
        op: Op,
        position: Position,
    ) -> (Option<Block>, Option<Op>, Option<Op>) {
        let (block, prev, next) = match position {
            Position::End(block) => (block, self.blocks[block.index()].last.replace(op), None),
            Position::Before(next) if let Some(block) = self.ops[next.index()].parent => {
                (block, self.ops[next.index()].prev.replace(op), Some(next))
            }
            _ => return (None, None, None),
        };
        match prev {
            Some(prev) => self.ops[prev.index()].next = Some(op),
            None => self.blocks[block.index()].first = Some(op),
        }
        (Some(block), prev, next)
    }

    #[inline]
    pub(super) fn unlink_op(&mut self, op: Op) {
        self.unverify_block(self.op(op).block());
        let data = &mut self.ops[op.index()];
        let Some(block) = data.parent.take() else {
            return;
        };
        let prev = data.prev.take();
        let next = data.next.take();
        match prev {
            Some(prev) => self.ops[prev.index()].next = next,
            None => self.blocks[block.index()].first = next,
        }
        match next {
            Some(next) => self.ops[next.index()].prev = prev,
            None => self.blocks[block.index()].last = prev,
        }
    }

    /// Moves `op`, with all within it, to `position`.
    pub fn move_op(&mut self, op: Op, position: Position) {
        if position != Position::Before(op) {
            self.unlink_op(op);
            let (block, prev, next) = self.make_room(op, position);
            let data = &mut self.ops[op.index()];
            data.parent = block;
            data.prev = prev;
            data.next = next;
            if block.is_some() {
                self.touch_in(op, block);
            }
        }
    }

    pub(super) fn link_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        self.unverify(Some(region));
        let prev = match next {
            Some(next) => self.blocks[next.index()].prev.replace(block),
            None => self.regions[region.index()].last.replace(block),
        };
        match prev {
            Some(prev) => self.blocks[prev.index()].next = Some(block),
            None => self.regions[region.index()].first = Some(block),
        }
        let data = &mut self.blocks[block.index()];
        data.parent = Some(region);
        data.prev = prev;
        data.next = next;
    }

    fn unlink_block(&mut self, block: Block) {
        self.unverify_block(Some(block));
        if let Some(parent) = self.block_parent(block) {
            self.edited_since_checkpoint |= parent.id.index() < self.checkpoint;
        }
        let data = &mut self.blocks[block.index()];
        let Some(region) = data.parent.take() else {
            return;
        };
        let prev = data.prev.take();
        let next = data.next.take();
        match prev {
            Some(prev) => self.blocks[prev.index()].next = next,
            None => self.regions[region.index()].first = next,
        }
        match next {
            Some(next) => self.blocks[next.index()].prev = prev,
            None => self.regions[region.index()].last = prev,
        }
    }

    /// Moves `block` into `region`: before the block `before`, or to the end.
    pub fn move_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        if before != Some(block) {
            self.unlink_block(block);
            self.link_block(block, region, before);
        }
    }

    /// Moves all blocks of `from` into another region: before the block `before`, or to the end.
    pub fn move_blocks(&mut self, from: Region, into: Region, before: Option<Block>) {
        while let Some(block) = self.first_block(from) {
            self.move_block(block, into, before);
        }
    }

    /// Moves `op` and the ops after it into a new block after theirs, and returns that.
    pub fn split_block(&mut self, op: Op) -> Block {
        let tail = self.new_block();
        if let (Some(block), Some(region)) = (self.op(op).block(), self.op(op).parent_region()) {
            self.link_block(tail, region, self.next_block(block));
        }
        let mut next = Some(op);
        while let Some(op) = next {
            next = self.ops[op.index()].next;
            self.move_op(op, Position::End(tail));
        }
        tail
    }

    /// Moves the ops of `block` to `position`, with `args` in place of its arguments, and erases it.
    pub fn inline_block(&mut self, block: Block, position: Position, args: &[Value]) {
        for (old, &new) in self.take_args(block).into_iter().zip(args) {
            self.replace_uses(old, new);
        }
        self.move_all_ops(block, position);
        self.unlink_block(block);
    }

    fn move_all_ops(&mut self, from: Block, position: Position) {
        let data = &self.blocks[from.index()];
        let Some((first, last)) = data.first.zip(data.last) else {
            return;
        };
        let Some(into) = self.block_at(position) else {
            while let Some(op) = self.blocks[from.index()].first {
                self.move_op(op, position);
            }
            return;
        };
        self.unverify_block(Some(from));
        self.blocks[from.index()].first = None;
        self.blocks[from.index()].last = None;
        let mut moved = Some(first);
        while let Some(op) = moved {
            self.ops[op.index()].parent = Some(into);
            self.touch_in(op, Some(into));
            moved = self.ops[op.index()].next;
        }
        let (_, prev, next) = self.make_room(first, position);
        self.ops[first.index()].prev = prev;
        self.ops[last.index()].next = next;
        match next {
            Some(next) => self.ops[next.index()].prev = Some(last),
            None => self.blocks[into.index()].last = Some(last),
        }
    }

    /// Erases `block` and its ops. Nothing may still branch to it.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(op) = self.blocks[block.index()].last {
            self.erase(op);
        }
        self.unlink_block(block);
    }

    /// Erases all blocks of `region`.
    pub fn clear_region(&mut self, region: Region) {
        while let Some(block) = self.last_block(region) {
            self.erase_block(block);
        }
    }
}
