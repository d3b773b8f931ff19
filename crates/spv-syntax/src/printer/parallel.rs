//! Printing the functions of a large module side by side.

use std::io;

use spv_ir::{Block, Op, Traits, parallel};

use super::Printer;

/// About how many ops one thread prints at a time, and how many such pieces are held before they are written.
const PIECE_OPS: usize = 2000;
const BATCH_PIECES: usize = 32;

impl Printer<'_> {
    /// Prints as many of the first ops of `block` as can be printed in parallel, and returns how many that was.
    pub(super) fn independent_ops(&mut self, block: Block) -> usize {
        let (ir, options, indent, default_dialect) = (self.ir, self.options, self.indent, self.default_dialect);
        let is_module = ir.block_parent(block).is_some_and(|parent| parent.has(Traits::SYMBOL_TABLE));
        if !is_module
            || self.flush_at == usize::MAX
            || ir.ops(block).nth(2 * BATCH_PIECES).is_none()
            || !parallel::is_worthwhile(ir.op_count())
        {
            return 0;
        }
        let ops = Vec::from_iter(ir.ops(block).take_while(|&op| self.names.is_independent(op)).map(|op| op.id));
        let pieces = Vec::from_iter(ops.chunks((ops.len() * PIECE_OPS / ir.op_count()).max(1)));
        let mut done = 0;
        for batch in pieces.chunks(BATCH_PIECES) {
            let writer = &self.w;
            let print = |names: &mut super::names::Names, piece: &&[Op]| {
                let (w, out) = (writer.fork()?, &mut io::sink());
                let names_so_far = std::mem::take(names);
                let mut p = Printer {
                    ir,
                    options,
                    w,
                    out,
                    flush_at: usize::MAX,
                    failure: None,
                    names: names_so_far,
                    indent,
                    default_dialect,
                };
                piece.iter().for_each(|&op| _ = p.newline().operation(ir.op(op)));
                *names = p.names;
                (!p.w.has_file_state()).then_some(p.w.bytes)
            };
            for (piece, text) in batch.iter().zip(parallel::map(batch, ir.op_count(), Default::default, print)) {
                let Some(text) = text else { return done };
                self.flush();
                self.w.bytes = text;
                done += piece.len();
            }
        }
        done
    }
}
