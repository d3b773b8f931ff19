//! `--loop-invariant-code-motion`: moves what every trip computes alike in front of its loop.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use spv_ir::{Block, Effects, Ir, Op, OpRef, Position, Region, Result, Traits, Value, Walk};

use crate::{OptionDef, PassContext, PassDef};

pub static PASS: PassDef = PassDef::new(
    "loop-invariant-code-motion",
    "Move what does not change out of loops",
    run,
)
.function_by_function()
.options(&[OptionDef::flag(
    "loads",
    false,
    "Also move loads out of loops that certainly run and cannot change them",
)]);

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
            hoist_invariants(cx.ir, op, region, cx.options.flag("loads"));
        }
    }
    Ok(())
}

fn hoist_invariants(ir: &mut Ir, before: Op, region: Region, with_loads: bool) {
    let with_loads = with_loads && certainly_runs(ir.op(before), region);
    let mut is_written = FxHashMap::default();
    let ops = ir.blocks(region).flat_map(|block| ir.ops(block));
    let mut pending = VecDeque::from_iter(ops.map(|op| op.id));
    while let Some(op) = pending.pop_front() {
        let candidate = ir.op(op);
        if candidate.parent_region() != Some(region) || !is_invariant(candidate, before) {
            continue;
        }
        let mut stays_the_same = |&pointer: &Value| {
            let search = || ir.op(before).may_access(Effects::WRITE, pointer);
            !*is_written
                .entry(ir.underlying(pointer))
                .or_insert_with(search)
        };
        let is_steady_load = with_loads
            && candidate.own_effects() == Effects::READ
            && candidate
                .accessed(Effects::READ)
                .is_some_and(|read| read.iter().all(&mut stays_the_same));
        if !is_steady_load && !candidate.is_speculatable() {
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

/// Whether each op directly in `region` of the loop `op` runs at least once.
fn certainly_runs(op: OpRef, region: Region) -> bool {
    let counters = op.counters();
    let has_trips = counters
        .iter()
        .all(|counter| counter.trip_count(op.ir).is_some_and(|trips| trips > 0));
    !counters.is_empty() && has_trips && op.ir.only_block(region).is_some()
}

/// Whether `op`, and all within it, use only values that are the same in each trip of `enclosing`.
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
        && op.walk(&mut |inner| {
            if inner.operands().iter().any(varies) {
                Walk::Stop
            } else {
                Walk::Descend
            }
        })
}
