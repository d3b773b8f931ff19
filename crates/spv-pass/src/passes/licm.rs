//! `--loop-invariant-code-motion`: moves what every trip computes alike in front of its loop.

use std::collections::VecDeque;

use spv_ir::{Block, Ir, Op, OpRef, Position, Region, Result, Traits, Value, Walk};

use crate::{PassContext, PassDef};

pub static PASS: PassDef = PassDef::new(
    "loop-invariant-code-motion",
    "Move what does not change out of loops",
    run,
)
.function_by_function();

fn run(cx: &mut PassContext, root: Op) -> Result {
    // Inner loops come first, so that what leaves one may leave the next too.
    let mut loops = Vec::new();
    cx.ir.op(root).for_each_post_order(&mut |op| {
        if op.is_loop() {
            loops.push(op.id);
        }
    });
    for op in loops {
        for region in cx.ir.op(op).regions().to_vec() {
            hoist_invariants(cx.ir, op, region);
        }
    }
    Ok(())
}

fn hoist_invariants(ir: &mut Ir, before: Op, region: Region) {
    let ops = ir.blocks(region).flat_map(|block| ir.ops(block));
    let mut pending = VecDeque::from_iter(ops.map(|op| op.id));
    while let Some(op) = pending.pop_front() {
        let candidate = ir.op(op);
        if candidate.parent_region() != Some(region) || !is_invariant(candidate, before) {
            continue;
        }
        let users = candidate.results().flat_map(|result| ir.users(result));
        pending.extend(
            users
                .filter(|user| user.parent_region() == Some(region))
                .map(|user| user.id),
        );
        ir.move_op(op, Position::Before(before));
    }
}

/// Whether `op` may run once before `enclosing`, in place of any number of times within it.
fn is_invariant(op: OpRef, enclosing: Op) -> bool {
    let ir = op.ir;
    let is_within = |block: Block, outer: Op| {
        ir.block_parent(block)
            .is_some_and(|parent| ir.op(outer).contains(parent.id))
    };
    let varies = |&value: &Value| {
        ir.value_block(value)
            .is_some_and(|block| is_within(block, enclosing) && !is_within(block, op.id))
    };
    !op.has(Traits::TERMINATOR)
        && op.is_speculatable()
        && op.walk(&mut |inner| {
            if inner.operands().iter().any(varies) {
                Walk::Stop
            } else {
                Walk::Descend
            }
        })
}
