//! The canonicalizations of `scf.if`, `scf.index_switch` and `scf.execute_region`.

use std::iter::successors;

use rustc_hash::FxHashMap;
use spv_ir::{
    Attr, Block, Fold, Ir, Op, OpRef, Position, Region, Rewrite, Traits, Type, Use, Value, Values,
};

use super::rebuild::{forward, replace_by_block, retain_operands, retain_results, take_terminator};
use super::{ExecuteRegion, ExecuteRegionOp, If, IfOp, IndexSwitchOp, Yield, body, terminator};
use crate::family::Family;
use crate::{arith, cf};

pub(super) const EXECUTE_REGION: &[Rewrite] =
    &[inline_region, forward_results, drop_unused_results];
pub(super) const INDEX_SWITCH: &[Rewrite] =
    &[take_constant_case, forward_results, drop_unused_results];
pub(super) const IF: &[Rewrite] = &[
    join_with_previous,
    join_with_nested,
    propagate_condition,
    select_outer_values,
    drop_empty_else,
    take_constant_side,
    use_condition_as_result,
    forward_results,
    drop_unused_results,
];

fn yields(op: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    let blocks = op
        .regions()
        .iter()
        .flat_map(move |&region| op.ir.blocks(region));
    blocks
        .filter_map(move |block| op.ir.last_op(block))
        .filter(|last| last.is(Yield))
}

/// A result is the outer value that every region yields for it, or an earlier result with the same yields.
fn forward_results(ir: &mut Ir, op: Op) -> Option<()> {
    let old = ir.op(op);
    let mut first_with = FxHashMap::default();
    let pairs = Vec::from_iter(old.results().enumerate().map(|(index, result)| {
        let sources = Values::from_iter(yields(old).map(|last| last.operand(index)));
        match sources.first() {
            Some(&value)
                if sources.iter().all(|&other| other == value)
                    && !ir.is_defined_within(value, op) =>
            {
                (result, value)
            }
            Some(_) => (result, *first_with.entry(sources).or_insert(result)),
            None => (result, result),
        }
    }));
    forward(ir, pairs)
}

fn drop_unused_results(ir: &mut Ir, op: Op) -> Option<()> {
    let keep = Vec::from_iter(ir.op(op).results().map(|result| ir.is_used(result)));
    if !keep.contains(&false) {
        return None;
    }
    for last in Vec::from_iter(yields(ir.op(op)).map(|last| last.id)) {
        retain_operands(ir, last, 0, &keep);
    }
    retain_results(ir, op, &keep);
    Some(())
}

fn inline_region(ir: &mut Ir, op: Op) -> Option<()> {
    let old = ir.op(op);
    if ExecuteRegionOp::new(old).no_inline() {
        return None;
    }
    let region = old.region(0);
    let entry = body(old, 0);
    if ir.only_block(region).is_some() {
        if !terminator(old, 0).is(Yield) {
            return None;
        }
        return replace_by_block(ir, op, entry, &[]);
    }
    old.parent()
        .filter(|parent| parent.has(Traits::FUNCTION) || parent.is(ExecuteRegion))?;
    let before = old.block()?;
    let outer = old.parent_region()?;
    let loc = old.loc();
    let exits = Vec::from_iter(yields(old).map(|last| (last.id, Values::from(last.operands()))));
    let tail = ir.split_block(op);
    ir.at(Position::End(before), |ir| {
        ir.create_branch(cf::Branch, &[], &[entry])
    });
    for (last, values) in exits {
        ir.build_at(last);
        ir.create_branch(cf::Branch, &[&values], &[tail]);
        ir.erase(last);
    }
    ir.move_blocks(region, outer, Some(tail));
    let args = Values::from_iter(
        ir.op(op)
            .results()
            .map(|result| ir.add_arg(tail, ir.ty(result), loc)),
    );
    ir.replace_op(op, &args);
    Some(())
}

fn take_constant_case(ir: &mut Ir, op: Op) -> Option<()> {
    let old = ir.op(op);
    let value = ir.op(op).constant(0)?.as_i64()?;
    let region = IndexSwitchOp::new(old)
        .cases()
        .iter()
        .position(|&case| case == value)
        .map_or(0, |case| case + 1);
    replace_by_block(ir, op, body(old, region), &[])
}

fn take_constant_side(ir: &mut Ir, op: Op) -> Option<()> {
    match ir
        .op(op)
        .entry(usize::from(!ir.op(op).constant(0)?.as_bool()?))
    {
        Some(block) => replace_by_block(ir, op, block, &[]),
        None => {
            ir.erase(op);
            Some(())
        }
    }
}

/// The `x` of `x xor true`.
fn negated(ir: &Ir, value: Value) -> Option<Value> {
    let xor = ir.def_of_kind(value, arith::XOrI)?;
    xor.constant(1)?.as_bool()?.then(|| xor.lhs())
}

/// if !c { a } else { b } = if c { b } else { a }
pub(super) fn fold_negated_condition(op: OpRef) -> Option<Fold> {
    let otherwise = op.entry(1)?;
    let condition = negated(op.ir, IfOp::new(op).condition())?;
    let id = op.id;
    let then = body(op, 0);
    let regions = [op.region(0), op.region(1)];
    Some(Fold::in_place(move |ir| {
        ir.set_operand(id, 0, condition);
        ir.move_block(otherwise, regions[0], None);
        ir.move_block(then, regions[1], None);
    }))
}

/// Whether `block` holds nothing but its terminator.
fn is_bare(ir: &Ir, block: Block) -> bool {
    ir.first_op(block)
        .is_some_and(|first| first.next().is_none())
}

fn drop_empty_else(ir: &mut Ir, op: Op) -> Option<()> {
    let otherwise = ir
        .op(op)
        .entry(1)
        .filter(|&block| ir.op(op).results().len() == 0 && is_bare(ir, block))?;
    ir.erase_block(otherwise);
    Some(())
}

/// The uses of `value` within `region`. If it has very many elsewhere too, only those among the region's first ops.
fn uses_within(ir: &Ir, value: Value, region: Region) -> Vec<Use> {
    /// Each of many ops on one condition must not look at all its uses, nor again at all of a growing region.
    const MAX_USES: usize = 256;
    const MAX_OPS: usize = 32;
    if ir.uses(value).nth(MAX_USES).is_some() {
        let ops = ir
            .blocks(region)
            .flat_map(|block| ir.ops(block))
            .take(MAX_OPS);
        return uses_in(ops, |operand| operand == value);
    }
    let is_within = |used: &Use| {
        successors(Some(ir.op(used.op)), |op| op.parent())
            .any(|op| op.parent_region() == Some(region))
    };
    ir.uses(value).filter(is_within).collect()
}

/// The operands that `wanted` accepts, of `ops` and of all within them.
fn uses_in<'a>(ops: impl Iterator<Item = OpRef<'a>>, wanted: impl Fn(Value) -> bool) -> Vec<Use> {
    let mut uses = Vec::new();
    for child in ops {
        child.for_each(|op| {
            let indices = (0..op.operands().len()).filter(|&index| wanted(op.operand(index)));
            uses.extend(indices.map(|index| Use { op: op.id, index }));
        });
    }
    uses
}

/// Within each side the condition is a constant.
fn propagate_condition(ir: &mut Ir, op: Op) -> Option<()> {
    let condition = IfOp::new(ir.op(op)).condition();
    if ir.constant(condition).is_some() || ir.has_one_use(condition) {
        return None;
    }
    let mut changed = None;
    for (side, truth) in [true, false].into_iter().enumerate() {
        let uses = uses_within(ir, condition, ir.op(op).region(side));
        if uses.is_empty() {
            continue;
        }
        let known = arith::constant(ir, Attr::bool(truth));
        for used in uses {
            ir.set_operand(used.op, used.index, known);
        }
        changed = Some(());
    }
    changed
}

/// Each used result, with the values that the two sides yield for it.
fn alternatives(op: OpRef) -> Vec<(Value, Value, Value)> {
    let sides = |(index, result)| {
        (
            result,
            terminator(op, 0).operand(index),
            terminator(op, 1).operand(index),
        )
    };
    op.results()
        .enumerate()
        .filter(|&(_, result)| op.ir.is_used(result))
        .map(sides)
        .collect()
}

/// A choice between two values from outside is a select.
fn select_outer_values(ir: &mut Ir, op: Op) -> Option<()> {
    let condition = IfOp::new(ir.op(op)).condition();
    let mut changed = None;
    for (result, a, b) in alternatives(ir.op(op)) {
        if !ir.is_defined_within(a, op) && !ir.is_defined_within(b, op) {
            let chosen = if a == b {
                a
            } else {
                ir.create(arith::Select, &[condition, a, b], ir.ty(a))
            };
            ir.replace_uses(result, chosen);
            changed = Some(());
        }
    }
    changed
}

/// if c { true } else { false } = c, and the reverse is !c.
fn use_condition_as_result(ir: &mut Ir, op: Op) -> Option<()> {
    let condition = IfOp::new(ir.op(op)).condition();
    let mut changed = None;
    for (result, a, b) in alternatives(ir.op(op)) {
        let value = match [a, b].map(|value| ir.constant(value).and_then(Attr::as_bool)) {
            [Some(true), Some(false)] => condition,
            [Some(false), Some(true)] => {
                let all_ones = arith::constant(ir, Attr::bool(true));
                ir.create(arith::XOrI, &[condition, all_ones], Type::I1)
            }
            _ => continue,
        };
        ir.replace_uses(result, value);
        changed = Some(());
    }
    changed
}

/// The value that an `scf.if` tests, and whether it tests for its opposite.
fn test_of(op: OpRef) -> (Value, bool) {
    let condition = IfOp::new(op).condition();
    negated(op.ir, condition).map_or((condition, false), |value| (value, true))
}

/// Neighbours that test the same condition, or opposite ones, become one. The whole row joins at once, so that no op
/// moves twice.
fn join_with_previous(ir: &mut Ir, op: Op) -> Option<()> {
    let tested = test_of(ir.op(op)).0;
    let is_alike = |other: &OpRef| other.is(If) && test_of(*other).0 == tested;
    let first = successors(ir.op(op).prev(), |op| op.prev())
        .take_while(is_alike)
        .last()?;
    let is_negated = test_of(first).1;
    let row = successors(Some(first), |op| op.next()).take_while(is_alike);
    let row = Vec::from_iter(row.map(|part| (part.id, test_of(part).1 != is_negated)));
    let results = Values::from_iter(row.iter().flat_map(|&(part, _)| ir.op(part).results()));
    let joined = ir.create_op(
        If,
        &[IfOp::new(first).condition()],
        &Vec::from_iter(ir.types(&results)),
        &[],
    );

    for side in 0..2 {
        let mut block = None;
        let mut yielded = Values::new();
        let mut known = FxHashMap::default();
        for &(part, is_opposite) in &row {
            let Some(next) = ir.op(part).entry(side ^ usize::from(is_opposite)) else {
                continue;
            };
            // A later part sees what the earlier ones yielded on this side.
            if !known.is_empty() {
                for used in uses_in(ir.ops(next), |operand| known.contains_key(&operand)) {
                    let value = known[&ir.op(used.op).operand(used.index)];
                    ir.set_operand(used.op, used.index, value);
                }
            }
            let values = take_terminator(ir, next);
            known.extend(ir.op(part).results().zip(values.iter().copied()));
            yielded.extend(values);
            match block {
                Some(block) => ir.inline_block(next, Position::End(block), &[]),
                None => {
                    ir.move_block(next, ir.op(joined).region(side), None);
                    block = Some(next);
                }
            }
        }
        if let Some(block) = block {
            ir.at(Position::End(block), |ir| {
                ir.create_op(Yield, &yielded, &[], &[])
            });
        }
    }

    for (new, old) in ir.op(joined).results().zip(results) {
        ir.replace_uses(old, new);
    }
    for (part, _) in row {
        ir.erase(part);
    }
    Some(())
}

/// if a { if b { x } } = if a && b { x }, when both yield the same otherwise.
fn join_with_nested(ir: &mut Ir, op: Op) -> Option<()> {
    let outer = ir.op(op);
    let inner = ir.first_op(body(outer, 0)).filter(|inner| inner.is(If))?;
    let passes_on =
        inner.next()?.is(Yield) && inner.results().eq(inner.next()?.operands().iter().copied());
    let otherwise = |op: OpRef| match op.entry(1) {
        Some(block) => is_bare(ir, block).then(|| Values::from(terminator(op, 1).operands())),
        None => Some(Values::new()),
    };
    if !passes_on || otherwise(outer)? != otherwise(inner)? {
        return None;
    }
    let conditions = [IfOp::new(outer).condition(), IfOp::new(inner).condition()];
    let region = outer.region(0);
    let old_block = body(outer, 0);
    let new_block = body(inner, 0);
    let both = ir.create(arith::AndI, &conditions, Type::I1);
    ir.set_operand(op, 0, both);
    ir.move_block(new_block, region, None);
    ir.erase_block(old_block);
    Some(())
}
