//! Recomputing cheap values within a `gpu.launch`, so that its kernel need not take them as arguments.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::{CloneMap, Ir, Op, OpRef, Result, Traits, Value};
use spv_pass::{PassContext, PassDef};
use spv_source::{arith, gpu, memref};

use super::outline::{launches, substitute};

pub static SINK: PassDef = PassDef::new(
    "gpu-launch-sink-index-computations",
    "Copy constants and sizes into the gpu.launch that uses them",
    sink,
)
.function_by_function();

fn sink(pass: &mut PassContext, root: Op) -> Result {
    let ir = &mut *pass.ir;
    for launch in launches(ir.op(root)) {
        let ops = recomputable_ops(ir, &gpu::captured_values(ir.op(launch)));
        let mut map = CloneMap::default();
        if ops.is_empty() {
            continue;
        }
        let Some(entry) = ir.op(launch).entry(0) else {
            continue;
        };
        ir.at(ir.start_of(entry), |ir| {
            for op in ops {
                ir.clone_op(op, &mut map);
            }
        });
        substitute(ir, launch, &map);
    }
    Ok(())
}

/// The cheap ops that give some of `captured` and need no other value from outside, each after those that it uses.
fn recomputable_ops(ir: &Ir, captured: &[Value]) -> Vec<Op> {
    let is_cheap = |op: &OpRef| {
        op.has(Traits::CONSTANT) || [memref::Dim, arith::Select, arith::CmpI].contains(&op.kind())
    };
    let is_captured = FxHashSet::from_iter(captured.iter().copied());
    let mut is_recomputed = FxHashMap::default();
    let mut ops = Vec::new();
    let mut stack = Vec::from_iter(captured.iter().rev().map(|&value| (value, false)));
    while let Some((value, are_operands_done)) = stack.pop() {
        let Some(op) = ir.def(value).filter(is_cheap) else {
            continue;
        };
        if are_operands_done {
            if op.operands().iter().all(|operand| {
                is_captured.contains(operand) || is_recomputed.get(operand) == Some(&true)
            }) {
                is_recomputed.insert(value, true);
                ops.push(op.id);
            }
        } else if let std::collections::hash_map::Entry::Vacant(unseen) = is_recomputed.entry(value)
        {
            unseen.insert(false);
            stack.push((value, true));
            stack.extend(op.operands().iter().rev().map(|&operand| (operand, false)));
        }
    }
    // What only served an op that stays outside is not needed.
    let mut needed = is_captured;
    let mut is_needed = |op: OpRef| {
        needed
            .contains(&op.result(0))
            .then(|| needed.extend(op.operands()))
            .is_some()
    };
    ops.reverse();
    ops.retain(|&op| is_needed(ir.op(op)));
    ops.reverse();
    ops
}
