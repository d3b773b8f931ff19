//! Copies of modules that hold only some of their ops.

use super::{Ir, Position};
use crate::{Id, Op, OpRef};

impl Ir {
    /// Starts an empty [scratch](Self::scratch) IR with copies of the modules around `module` and of itself, which it
    /// returns from the outside in. Each holds only the next, and the insertion point is in the last.
    pub fn partition(&mut self, module: OpRef) -> Vec<Op> {
        assert_eq!(self.op_count(), 0, "a partition comes first");
        let originals = Vec::from_iter([module].into_iter().chain(module.ancestors()));
        self.partitions = originals.len();
        let copy = |original: OpRef| {
            self.set_current_loc(original.loc());
            let copy = self.create_op(original.kind(), &[], &[], &original.attrs());
            let body = self.add_block_to(copy, 0, &[]);
            self.set_position(Position::End(body));
            copy
        };
        originals.into_iter().rev().map(copy).collect()
    }
}

impl OpRef<'_> {
    /// Whether it stands for a module that has more ops, and so more symbols. The verifier checks only what it holds.
    #[inline]
    pub fn is_partition(self) -> bool {
        self.id.index() < self.ir.partitions
    }
}
