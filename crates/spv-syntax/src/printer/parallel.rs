//! Printing the functions of a large module a few at a time, and side by side.

use std::io;
use std::ops::ControlFlow;

use spv_ir::{Block, Op, OpRef, Traits, Writer, parallel};

use super::{Memory, Printer};

/// A module with fewer ops is one of many, or its ops are modules that are printed side by side themselves.
const MIN_CHILDREN: usize = 64;

impl Printer<'_> {
    /// Prints as many of the first ops of `block` as can be printed on their own, and returns the op after them.
    pub(super) fn independent_ops(&mut self, block: Block) -> Option<Op> {
        let ir = self.ir;
        let options = self.options;
        let indent = self.indent;
        let default_dialect = self.default_dialect;
        let first = ir.first_op(block)?.id;
        let is_module = ir
            .block_parent(block)
            .is_some_and(|parent| parent.has(Traits::SYMBOL_TABLE));
        let is_large =
            is_module && self.flush_at != usize::MAX && ir.ops(block).nth(MIN_CHILDREN).is_some();
        let Some(writer) = is_large.then(|| self.w.fork()).flatten() else {
            return Some(first);
        };
        // A terminator may have to be left out.
        let is_independent =
            |&op: &OpRef| self.memory.names.is_independent(op) && !op.has(Traits::TERMINATOR);
        let ops = Vec::from_iter(ir.ops(block).take_while(is_independent).map(|op| op.id));
        let print = |memory: &mut Memory, piece: &[Op]| {
            let out = &mut io::sink();
            let mut p = writer
                .fork()
                .map(|w| Printer::new(ir, options, w, out, memory))?;
            p.flush_at = usize::MAX;
            p.indent = indent;
            p.default_dialect = default_dialect;
            p.w.bytes.reserve(Writer::PIECE_BYTES);
            for &op in piece.iter() {
                p.newline().operation(ir.op(op));
            }
            let text = (!p.w.has_file_state()).then_some(p.w.bytes)?;
            memory.names.forget();
            Some((text, ir.op(*piece.last()?).next().map(|after| after.id)))
        };
        let mut next = Some(first);
        let take = |printed| {
            let Some((text, after)) = printed else {
                return ControlFlow::Break(());
            };
            self.flush();
            self.w.bytes = text;
            next = after;
            ControlFlow::Continue(())
        };
        parallel::stream_reading(&ops, ir.op_count(), Memory::default, print, take);
        next
    }
}
