//! Gathering each function's constants, one of each, at its start.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use spv_ir::{Attr, Block, Ir, Op, OpKind, OpRef, Traits, Type};

type Constants = FxHashMap<(OpKind, Option<Attr>, Type), Op>;

#[derive(Default)]
pub(super) struct ConstantPool {
    /// The constants of `home`, the block that the latest constant belonged in.
    known: Constants,
    home: Option<Block>,
    /// The block that it stood in.
    latest_block: Option<Block>,
    /// The pools of other blocks, in case a walk returns to one.
    parked: FxHashMap<Block, Constants>,
    /// The last of the constants that open the block and have kept their place.
    settled: Option<Op>,
}

impl ConstantPool {
    pub fn with_capacity(constants: usize) -> Self {
        let known = FxHashMap::with_capacity_and_hasher(constants.min(1024), Default::default());
        Self {
            known,
            ..Self::default()
        }
    }

    /// Turns to the pool of the block that `constant` belongs in, if there is one.
    fn move_home(&mut self, constant: OpRef) -> Option<()> {
        let is_scope = |inner: &OpRef| {
            inner
                .parent()
                .is_none_or(|up| up.has(Traits::ISOLATED.with(Traits::UNREGISTERED)))
        };
        let outermost = std::iter::once(constant)
            .chain(constant.ancestors())
            .find(is_scope)?;
        let home = constant.ir.first_block(outermost.parent_region()?)?;
        if let Some(left) = self.home.replace(home).filter(|&left| left != home) {
            let resumed = self.parked.remove(&home).unwrap_or_default();
            self.parked
                .insert(left, std::mem::replace(&mut self.known, resumed));
        }
        self.latest_block = constant.block();
        Some(())
    }

    /// Replaces `constant` by an equal one, or else makes sure that it stands at the start of its function.
    pub fn adopt(&mut self, ir: &mut Ir, constant: Op) {
        let op = ir.op(constant);
        // Neighbours have one home, so the search for it is rare.
        if op.block() != self.latest_block && self.move_home(op).is_none() {
            return;
        }
        let Some(home) = self.home else { return };
        match self
            .known
            .entry((op.kind(), op.props()[0], op.result_type(0)))
        {
            Entry::Occupied(equal) => ir.replace_op(constant, &[ir.op(*equal.get()).result(0)]),
            Entry::Vacant(vacant) => {
                vacant.insert(constant);
                if op.block() == Some(home)
                    && op.prev().is_none_or(|prev| Some(prev.id) == self.settled)
                {
                    self.settled = Some(constant);
                } else {
                    ir.move_op(constant, ir.start_of(home));
                }
            }
        }
    }
}
