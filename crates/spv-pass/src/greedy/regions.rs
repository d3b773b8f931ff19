//! Removing what branches make dead: unreachable blocks, and values that only feed each other.

use spv_ir::{Cfg, IdMap, Ir, Op, OpRef, Owner, Region, Traits, Value};

use crate::edges;

/// Simplifies every region of several blocks within `root`, and returns whether anything changed.
pub fn simplify_regions(ir: &mut Ir, root: Op) -> bool {
    let mut changed = false;
    for region in edges::branching_regions(ir.op(root)) {
        changed |= erase_unreachable(ir, region);
        changed |= erase_dead_values(ir, region);
    }
    changed
}

fn erase_unreachable(ir: &mut Ir, region: Region) -> bool {
    if ir
        .region_parent(region)
        .is_some_and(|op| op.has(Traits::FIXED_BLOCKS))
    {
        return false;
    }
    let cfg = Cfg::new(ir, region);
    let mut is_reached = vec![false; cfg.blocks.len()];
    for number in cfg.post_order() {
        is_reached[number as usize] = true;
    }
    for (&block, &is_reached) in cfg.blocks.iter().zip(&is_reached) {
        if !is_reached {
            ir.erase_block(block);
        }
    }
    is_reached.contains(&false)
}

/// Finds which of a region's values are needed, starting from its ops with effects.
struct Liveness<'a> {
    ir: &'a Ir,
    region: Region,
    values: IdMap<Value, bool>,
    ops: IdMap<Op, bool>,
    pending: Vec<Value>,
}

impl Liveness<'_> {
    fn need(&mut self, value: Value) {
        let region = self
            .ir
            .value_block(value)
            .and_then(|block| self.ir.block_region(block));
        if region == Some(self.region) && !self.values.set(value, true) {
            self.pending.push(value);
        }
    }

    fn need_op(&mut self, op: OpRef) {
        if self.ops.set(op.id, true) {
            return;
        }
        op.for_each(|inner| {
            let used = if inner.id == op.id {
                edges::own_operands(op)
            } else {
                inner.operands()
            };
            for &operand in used {
                self.need(operand);
            }
        });
        for arg in edges::opaque_receivers(op) {
            self.need(arg);
        }
    }
}

fn erase_dead_values(ir: &mut Ir, region: Region) -> bool {
    let cfg = Cfg::new(ir, region);
    let incoming = edges::incoming(ir, &cfg);
    let mut live = Liveness {
        ir,
        region,
        values: IdMap::default(),
        ops: IdMap::default(),
        pending: Vec::new(),
    };
    let all_ops = || ir.blocks(region).flat_map(|block| ir.ops(block));
    for op in all_ops().filter(|op| !op.is_removable()) {
        live.need_op(op);
    }
    while let Some(value) = live.pending.pop() {
        match ir.owner(value) {
            Owner::Op(op) => live.need_op(ir.op(op)),
            Owner::Block(block) => {
                let position = ir.value_index(value);
                for passed in incoming[cfg.number(block)]
                    .iter()
                    .filter_map(|edge| edge.passed(ir, position))
                {
                    live.need(passed);
                }
            }
        }
    }

    let dead_ops = Vec::from_iter(all_ops().map(|op| op.id).filter(|&op| !live.ops.get(op)));
    let live_values = live.values;
    let had_dead_arguments = edges::retain_arguments(ir, region, |arg| live_values.get(arg));
    for &op in &dead_ops {
        ir.erase(op);
    }
    had_dead_arguments || !dead_ops.is_empty()
}
