//! The canonicalizations of `scf.forall`.

use spv_ir::{Ir, Op, OpRef, Rewrite, Values};

use super::rebuild::{forward, inline_before, kept, retain_results};
use super::{ForallBounds, ForallOp, body, parallel_inserts};
use crate::mixed::{Mixed, MixedList};
use crate::tensor;

pub(super) const FORALL: &[Rewrite] = &[
    super::tensors::measure_outputs,
    use_constant_bounds,
    drop_idle_outputs,
    drop_trivial_dimensions,
    super::tensors::carry_static_types,
];

fn outputs(op: OpRef) -> Values {
    ForallOp::new(op).outputs().into()
}

fn use_constant_bounds(ir: &mut Ir, op: Op) -> Option<()> {
    let old = ForallBounds::of(ir.op(op));
    let fold = |list: &MixedList| {
        list.iter()
            .map(|entry| entry.folded(ir, |_| true))
            .collect()
    };
    let new = ForallBounds {
        lower: fold(&old.lower),
        upper: fold(&old.upper),
        steps: fold(&old.steps),
    };
    (new != old).then(|| new.assign(ir, op, &outputs(ir.op(op))))
}

/// A tensor that nothing is inserted into, or whose result is unused, need not be shared.
fn drop_idle_outputs(ir: &mut Ir, op: Op) -> Option<()> {
    let forall = ir.op(op);
    let outputs = outputs(forall);
    let block = body(forall, 0);
    let rank = ir.args(block).len() - outputs.len();
    let inserts = Vec::from_iter(
        parallel_inserts(forall)
            .map(|insert| (insert.id, ir.value_index(insert.operand(1)) - rank)),
    );
    let mut keep = vec![false; outputs.len()];
    for &(_, index) in &inserts {
        keep[index] = ir.is_used(forall.result(index));
    }
    if !keep.contains(&false) {
        return None;
    }

    for (insert, index) in inserts {
        if !keep[index] {
            ir.erase(insert);
        }
    }
    for index in (0..outputs.len()).filter(|&index| !keep[index]) {
        ir.replace_uses(ir.args(block)[rank + index], outputs[index]);
        ir.replace_uses(ir.op(op).result(index), outputs[index]);
    }
    ir.retain_args(block, |index| index < rank || keep[index - rank]);
    ForallBounds::of(ir.op(op)).assign(ir, op, &kept(&outputs, &keep));
    retain_results(ir, op, &keep);
    Some(())
}

/// How many rounds a dimension has, if its bounds say so.
fn trip_count(bounds: &ForallBounds, at: usize) -> Option<i128> {
    match [&bounds.lower, &bounds.upper, &bounds.steps].map(|list| list[at]) {
        [lower, upper, step] if lower == upper || step == Mixed::Static(0) => Some(0),
        [
            Mixed::Static(lower),
            Mixed::Static(upper),
            Mixed::Static(step @ 1..),
        ] => Some(
            crate::arith::integers::ceil_div(i128::from(upper) - i128::from(lower), step.into())
                .max(0),
        ),
        _ => None,
    }
}

/// A counter that has one value is that value. Its dimension goes too, unless it is mapped to processors.
fn drop_trivial_dimensions(ir: &mut Ir, op: Op) -> Option<()> {
    let bounds = ForallBounds::of(ir.op(op));
    let outputs = outputs(ir.op(op));
    let block = body(ir.op(op), 0);
    let is_mapped = ForallOp::new(ir.op(op))
        .mapping()
        .is_some_and(|mapping| !mapping.is_empty());
    let trips = Vec::from_iter((0..bounds.steps.len()).map(|at| trip_count(&bounds, at)));
    if !is_mapped && trips.contains(&Some(0)) {
        ir.replace_op(op, &outputs);
        return Some(());
    }

    let keep = Vec::from_iter(trips.iter().map(|&trips| trips != Some(1)));
    let mut changed = None;
    for at in (0..keep.len()).filter(|&at| !keep[at]) {
        let counter = ir.args(block)[at];
        if ir.is_used(counter) {
            let only = bounds.lower[at].value(ir);
            changed = forward(ir, [(counter, only)]);
        }
    }
    if is_mapped || !keep.is_empty() && !keep.contains(&false) {
        return changed;
    }

    ir.retain_args(block, |index| keep.get(index).is_none_or(|&keep| keep));
    let rest = |list: &MixedList| {
        list.iter()
            .zip(&keep)
            .filter(|pair| *pair.1)
            .map(|pair| *pair.0)
            .collect()
    };
    ForallBounds {
        lower: rest(&bounds.lower),
        upper: rest(&bounds.upper),
        steps: rest(&bounds.steps),
    }
    .assign(ir, op, &outputs);
    if !keep.contains(&true) {
        run_once(ir, op);
    }
    Some(())
}

/// Replaces a loop without counters by its body, in which each insert makes a new tensor.
fn run_once(ir: &mut Ir, op: Op) {
    let block = body(ir.op(op), 0);
    let outputs = outputs(ir.op(op));
    let mut results = outputs.clone();
    let last = super::terminator(ir.op(op), 0).id;
    for insert in Vec::from_iter(parallel_inserts(ir.op(op)).map(|insert| insert.id)) {
        let index = ir.value_index(ir.op(insert).operand(1));
        let mut operands = Values::from(ir.op(insert).operands());
        operands[1] = results[index];
        ir.build_at(last);
        results[index] = ir.create_with(
            tensor::InsertSlice,
            &operands,
            ir.ty(operands[1]),
            &ir.op(insert).attrs(),
        );
    }
    inline_before(ir, block, op, &outputs);
    ir.replace_op(op, &results);
}
