//! The edges between the blocks of a region, for the passes that drop or change what is passed along them.

use smallvec::SmallVec;
use spv_ir::{Block, Cfg, Ir, Op, OpRef, Region, Value};

/// A branch, and which of its successors is meant.
#[derive(Clone, Copy)]
pub struct Edge {
    pub branch: Op,
    pub index: usize,
}

impl Edge {
    /// What it passes to the argument at `position`, unless the branch does not say.
    pub fn passed(self, ir: &Ir, position: usize) -> Option<Value> {
        ir.op(self.branch)
            .successor_operands(self.index)
            .get(position)
            .copied()
    }
}

/// The edges into each block of `cfg`, by its number.
pub fn incoming(ir: &Ir, cfg: &Cfg) -> Vec<SmallVec<[Edge; 2]>> {
    let mut incoming = vec![SmallVec::new(); cfg.blocks.len()];
    for (&block, successors) in cfg.blocks.iter().zip(&cfg.successors) {
        let Some(branch) = ir.last_op(block) else {
            continue;
        };
        for (index, &target) in successors.iter().enumerate() {
            incoming[target as usize].push(Edge {
                branch: branch.id,
                index,
            });
        }
    }
    incoming
}

/// The regions of several blocks within `root`, inner ones first.
pub fn branching_regions(root: OpRef) -> Vec<Region> {
    let mut regions = Vec::new();
    root.for_each_post_order(&mut |op| {
        regions.extend(
            op.regions()
                .iter()
                .filter(|&&region| has_several_blocks(op.ir, region)),
        );
    });
    regions
}

pub fn has_several_blocks(ir: &Ir, region: Region) -> bool {
    ir.first_block(region) != ir.last_block(region)
}

/// The operands of `op` that it uses itself, and does not pass to a successor.
pub fn own_operands(op: OpRef<'_>) -> &[Value] {
    match op.kind().successor_operands {
        Some(passed_to) => &op.operands()[..passed_to(op, 0).start],
        None => op.operands(),
    }
}

/// The arguments that `op` gives values to without saying which, as an unknown branch does.
pub fn opaque_receivers(op: OpRef<'_>) -> impl Iterator<Item = Value> {
    let successors = if op.kind().successor_operands.is_some() {
        &[]
    } else {
        op.successors()
    };
    successors
        .iter()
        .flat_map(move |&next| op.ir.args(next))
        .copied()
}

/// Removes the arguments that `keep` refuses from the blocks after the entry, with what the branches pass to them.
/// Returns whether there were any.
pub fn retain_arguments(ir: &mut Ir, region: Region, keep: impl Fn(Value) -> bool) -> bool {
    let blocks = Vec::from_iter(ir.blocks(region));
    let shrinks = |&block: &Block| !ir.args(block).iter().all(|&arg| keep(arg));
    let shrinking = Vec::from_iter(blocks.iter().copied().skip(1).filter(shrinks));
    if shrinking.is_empty() {
        return false;
    }
    for &block in &blocks {
        let Some(branch) = ir.last_op(block) else {
            continue;
        };
        ir.edit_edges(branch.id, |ir, _, target, passed| {
            let mut args = ir.args(*target).iter();
            passed.retain(|_| args.next().is_some_and(|&arg| keep(arg)));
        });
    }
    for block in shrinking {
        let args = ir.args(block).to_vec();
        ir.retain_args(block, |index| keep(args[index]));
    }
    true
}
