//! Removing what branches make dead: unreachable blocks, and values that only feed each other.

use spv_ir::{Block, Cfg, IdMap, Ir, Op, OpRef, Owner, Region, Traits, Value};

/// Simplifies every region of several blocks within `root`, and returns whether anything changed.
pub fn simplify_regions(ir: &mut Ir, root: Op) -> bool {
    let mut regions = Vec::new();
    ir.op(root).for_each_post_order(&mut |op| {
        regions.extend(
            op.regions()
                .iter()
                .filter(|&&region| op.ir.first_block(region) != op.ir.last_block(region)),
        );
    });
    regions.into_iter().fold(false, |changed, region| {
        changed | erase_unreachable(ir, region) | erase_dead_values(ir, region)
    })
}

fn erase_unreachable(ir: &mut Ir, region: Region) -> bool {
    let cfg = Cfg::new(ir, region);
    let mut reached = vec![false; cfg.blocks.len()];
    cfg.post_order()
        .into_iter()
        .for_each(|number| reached[number as usize] = true);
    if !reached.contains(&false)
        || ir
            .region_parent(region)
            .is_some_and(|op| op.has(Traits::FIXED_BLOCKS))
    {
        return false;
    }
    cfg.blocks
        .iter()
        .zip(reached)
        .filter(|&(_, reached)| !reached)
        .for_each(|(&block, _)| ir.erase_block(block));
    true
}

/// Finds which of a region's values are needed, starting from its ops with effects.
struct Liveness<'a> {
    ir: &'a Ir,
    region: Region,
    cfg: Cfg,
    values: IdMap<Value, bool>,
    ops: IdMap<Op, bool>,
    pending: Vec<Value>,
}

impl Liveness<'_> {
    fn need(&mut self, value: Value) {
        let is_local = self
            .ir
            .value_block(value)
            .and_then(|block| self.ir.block_region(block))
            == Some(self.region);
        if is_local && !self.values.set(value, true) {
            self.pending.push(value);
        }
    }

    fn need_op(&mut self, op: OpRef) {
        if self.ops.set(op.id, true) {
            return;
        }
        let Some(forwarded) = op.kind().successor_operands else {
            op.for_each(|inner| {
                inner
                    .operands()
                    .iter()
                    .for_each(|&operand| self.need(operand))
            });
            // Nothing says how an unknown branch passes its operands.
            return op
                .successors()
                .iter()
                .flat_map(|&next| op.ir.args(next))
                .for_each(|&arg| self.need(arg));
        };
        let mut is_own = vec![true; op.operands().len()];
        (0..op.successors().len()).for_each(|index| is_own[forwarded(op, index)].fill(false));
        op.operands()
            .iter()
            .zip(is_own)
            .filter(|&(_, own)| own)
            .for_each(|(&operand, _)| self.need(operand));
    }

    fn need_incoming(&mut self, block: Block, index: usize) {
        let ir = self.ir;
        for branch in Vec::from_iter(
            self.cfg
                .predecessors_of(block)
                .filter_map(|from| ir.last_op(from)),
        ) {
            let edges =
                (0..branch.successors().len()).filter(|&edge| branch.successors()[edge] == block);
            edges
                .filter_map(|edge| branch.successor_operands(edge).get(index))
                .for_each(|&passed| self.need(passed));
        }
    }
}

fn erase_dead_values(ir: &mut Ir, region: Region) -> bool {
    let cfg = Cfg::new(ir, region);
    let mut live = Liveness {
        ir,
        region,
        cfg,
        values: IdMap::default(),
        ops: IdMap::default(),
        pending: Vec::new(),
    };
    let all_ops = || ir.blocks(region).flat_map(|block| ir.ops(block));
    all_ops()
        .filter(|op| !op.is_removable())
        .for_each(|op| live.need_op(op));
    while let Some(value) = live.pending.pop() {
        match ir.owner(value) {
            Owner::Op(op) => live.need_op(ir.op(op)),
            Owner::Block(block) => live.need_incoming(block, ir.value_index(value)),
        }
    }
    let dead_ops = Vec::from_iter(all_ops().map(|op| op.id).filter(|&op| !live.ops.get(op)));
    let Liveness { cfg, values, .. } = live;
    let has_dead_args = |ir: &Ir, block: Block| ir.args(block).iter().any(|&arg| !values.get(arg));

    for &block in &cfg.blocks {
        let Some(branch) = ir.last_op(block).map(|op| op.id) else {
            continue;
        };
        for edge in 0..ir.op(branch).successors().len() {
            let op = ir.op(branch);
            let target = ir.op(branch).successors()[edge];
            if has_dead_args(ir, target) {
                let kept = op
                    .successor_operands(edge)
                    .iter()
                    .zip(ir.args(target))
                    .filter(|&(_, &arg)| values.get(arg));
                ir.set_successor_operands(
                    branch,
                    edge,
                    &Vec::from_iter(kept.map(|(&passed, _)| passed)),
                );
            }
        }
    }
    let mut changed = !dead_ops.is_empty();
    dead_ops.into_iter().for_each(|op| ir.erase(op));
    for &block in &cfg.blocks[1..] {
        let keep = Vec::from_iter(ir.args(block).iter().map(|&arg| values.get(arg)));
        changed |= keep.contains(&false);
        ir.retain_args(block, |index| keep[index]);
    }
    changed
}
