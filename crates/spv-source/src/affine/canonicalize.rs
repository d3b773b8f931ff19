//! The folds and the patterns of affine ops.

use spv_ir::{
    AffineExpr, AffineKind, AffineMap, Attr, Fold, Folded, IntegerSet, Ir, Op, OpRef, Owner,
    Position, Value, Values,
};

use super::application::Inputs;
use super::{Application, Apply, ForOp, IfOp, Min};
use crate::family::Family;
use crate::shared::with_operand;
use crate::{memref, ub};

/// The results of the map of `op`, with its constant operands filled in.
fn with_constants(op: OpRef, applied: &Application) -> Vec<AffineExpr> {
    let input = |(index, (value, is_symbol)): (usize, _)| match op.ir.constant_int(value) {
        Some(constant) => constant.into(),
        None if is_symbol => AffineExpr::symbol(index - applied.map.dims),
        None => AffineExpr::dim(index),
    };
    let inputs: Vec<_> = applied.inputs().enumerate().map(input).collect();
    applied.map.replace(&inputs)
}

/// The least or the greatest result, if all are constant.
fn extremum(op: OpRef, applied: &Application, wants_least: bool) -> Option<i64> {
    let values = with_constants(op, applied)
        .into_iter()
        .map(AffineExpr::as_constant)
        .collect::<Option<Vec<_>>>()?
        .into_iter();
    if wants_least {
        values.min()
    } else {
        values.max()
    }
}

pub(super) fn fold_apply(op: OpRef) -> Option<Fold> {
    let applied = Application::of(op);
    let result = with_constants(op, &applied)[0];
    let divides_by_zero = matches!(result.kind(), AffineKind::Binary(_, left, right)
        if left.as_constant().is_some() && right.as_constant() == Some(0));
    match applied.operand(applied.map.results[0].kind()) {
        Some(value) => Some(value.into()),
        None if divides_by_zero => Some(ub::poison().into()),
        None => Some(Attr::index(result.as_constant()?).into()),
    }
}

pub(super) fn fold_extremum(op: OpRef) -> Option<Fold> {
    let old = Application::of(op);
    let id = op.id;
    if old.map.results.len() == 1 {
        return fold_apply(op);
    }
    if let Some(value) = extremum(op, &old, op.is(Min)) {
        return Some(Attr::index(value).into());
    }
    let mut new = old.clone();
    for (result, folded) in new.map.results.iter_mut().zip(with_constants(op, &old)) {
        *result = folded.as_constant().map_or(*result, Into::into);
    }
    (new != old).then(|| Fold::in_place(move |ir| _ = update(ir, id, new)))
}

/// load(cast(m)) = load(m)
pub(super) fn fold_memref_cast(op: OpRef) -> Option<Fold> {
    let index = op.operand_range("memref").start;
    let source = op.ir.def_of_kind(op.operand(index), memref::Cast)?.source();
    op.ir.ty(source).rank()?;
    Some(with_operand(op, index, source))
}

/// Gives `op` the map and the operands of `new`, if they differ from its own.
pub(super) fn update(ir: &mut Ir, op: Op, new: Application) -> Option<()> {
    let old = Application::of(ir.op(op));
    if new == old {
        return None;
    }
    let kept = ir.op(op).operands().len() - old.operands.len();
    let operands: Values = ir.op(op).operands()[..kept]
        .iter()
        .copied()
        .chain(new.operands)
        .collect();
    ir.set_operands(op, &operands);
    match IfOp::of(ir.op(op)).map(IfOp::condition) {
        Some(set) => ir.set_attr(
            op,
            "condition",
            Attr::of(IntegerSet {
                sides: new.map,
                ..set.clone()
            }),
        ),
        None => ir.set_attr(op, "map", new.map.attr()),
    }
    Some(())
}

pub(super) fn simplify_map(ir: &mut Ir, op: Op) -> Option<()> {
    update(ir, op, Application::of(ir.op(op)).canonical(ir.op(op)))
}

pub(super) fn fold_condition(op: OpRef) -> Option<Fold> {
    let old = Application::of(op);
    let id = op.id;
    let new = Some(old.canonical(op)).filter(|new| *new != old)?;
    Some(Fold::in_place(move |ir| _ = update(ir, id, new)))
}

/// min(x) = x
pub(super) fn extremum_of_one(ir: &mut Ir, op: Op) -> Option<()> {
    let Application { map, operands } = Application::of(ir.op(op));
    (map.results.len() == 1)
        .then(|| _ = ir.replace_with_new(op, Apply, &operands, &[("map", map.attr())]))
}

fn remove_repeats(map: &mut AffineMap) {
    let mut seen = rustc_hash::FxHashSet::default();
    map.results.retain(|&result| seen.insert(result));
}

/// min(x, x) = min(x), and min(x, min(y, z)) = min(x, y, z)
pub(super) fn merge_extrema(ir: &mut Ir, op: Op) -> Option<()> {
    /// A chain of ops that each use the one before twice would otherwise double at each step.
    const MAX_MERGED_OPERANDS: usize = 64;
    let applied = Application::of(ir.op(op));
    let kind = ir.op(op).kind();
    let mut inputs = Inputs::default();
    let mut results = Vec::new();
    let mut inner_results = Vec::new();
    for result in inputs.append(&applied) {
        match applied
            .operand(result.kind())
            .and_then(|value| ir.def_of_kind(value, kind))
            .filter(|inner| inner.id != op)
        {
            Some(inner) => inner_results.extend(inputs.append(&Application::of(inner))),
            None => results.push(result),
        }
    }
    let mut merged = inputs.apply([results, inner_results].concat());
    remove_repeats(&mut merged.map);
    if merged.operands.len() > MAX_MERGED_OPERANDS {
        return None;
    }
    update(ir, op, merged)
}

/// Orders linear results by their coefficients, so that equal ops look alike.
pub(super) fn sort_results(ir: &mut Ir, op: Op) -> Option<()> {
    let mut applied = Application::of(ir.op(op));
    let AffineMap {
        dims,
        symbols,
        results,
    } = &mut applied.map;
    let mut keyed = results
        .iter()
        .map(|&result| Some((result.coefficients(*dims, *symbols)?, result)))
        .collect::<Option<Vec<_>>>()?;
    keyed.sort_by(|left, right| left.0.cmp(&right.0));
    *results = keyed.into_iter().map(|(_, result)| result).collect();
    update(ir, op, applied)
}

fn fold_bounds(user: OpRef) -> Option<Fold> {
    let old = Application::bounds(user);
    let op = user.id;
    let new = [(&old[0], false), (&old[1], true)].map(|(bound, is_upper)| {
        if let Some(value) = extremum(user, bound, is_upper) {
            return Application {
                map: AffineMap::constant(value),
                operands: Values::new(),
            };
        }
        let mut bound = bound.canonical(user);
        remove_repeats(&mut bound.map);
        bound
    });
    if new == old {
        return None;
    }
    let [lower, upper] = new;
    let groups = [
        &lower.operands[..],
        &upper.operands,
        ForOp::new(user).inits(),
    ];
    let operands = groups.concat();
    let sizes = groups.map(<[_]>::len);
    Some(Fold::in_place(move |ir| {
        ir.set_operands(op, &operands);
        ir.set_segments(op, sizes);
        ir.set_attr(op, "lowerBoundMap", lower.map.attr());
        ir.set_attr(op, "upperBoundMap", upper.map.attr());
    }))
}

pub(super) fn fold_loop(op: OpRef) -> Option<Fold> {
    let results = idle_loop_results(op).filter(|results| !results.is_empty());
    results
        .map(|results| Fold::results(results.into_iter().map(Folded::Value)))
        .or_else(|| fold_bounds(op))
}

/// The results of a loop that never runs, or whose body only yields values that the trips do not change.
fn idle_loop_results(op: OpRef) -> Option<Values> {
    let ir = op.ir;
    let inits = ForOp::new(op).inits();
    let body = op.entry(0)?;
    let [lower, upper] = Application::bounds(op).map(|bound| bound.map.as_constant());
    let runs = lower.zip(upper).map(|(lower, upper)| lower < upper);
    if runs == Some(false) {
        return Some(inits.into());
    }
    let step = ForOp::new(op).step();
    let runs_once = runs == Some(true) && upper?.saturating_sub(lower?) <= step;
    let is_carried =
        |value: Value| ir.owner(value) == Owner::Block(body) && ir.value_index(value) > 0;
    let outcome = |(index, &value)| match ir.args(body)[1..].get(index) {
        _ if runs_once && is_carried(value) => inits.get(ir.value_index(value) - 1).copied(),
        Some(&arg) if arg == value => inits.get(index).copied(),
        _ => (runs == Some(true) && !ir.is_defined_within(value, op.id)).then_some(value),
    };
    ir.first_op(body)
        .filter(|only| only.next().is_none())?
        .operands()
        .iter()
        .enumerate()
        .map(outcome)
        .collect()
}

pub(super) fn remove_empty_else(ir: &mut Ir, op: Op) -> Option<()> {
    let this = ir.op(op);
    let region = this.region(1);
    let first = ir.first_op(this.entry(1)?)?;
    (this.results().len() == 0 && first.next().is_none()).then(|| ir.clear_region(region))
}

/// Replaces a condition that is just `0 == 0` or `1 == 0` by the branch taken.
pub(super) fn inline_known_branch(ir: &mut Ir, op: Op) -> Option<()> {
    let set = IfOp::new(ir.op(op)).condition();
    let is_taken = set
        .sides
        .as_constant()
        .filter(|value| set.is_equality == [true] && matches!(value, 0 | 1))?
        == 0;
    let Some(block) = ir.op(op).entry(usize::from(!is_taken)) else {
        ir.erase(op);
        return Some(());
    };
    let terminator = ir.last_op(block)?;
    let results = Values::from(terminator.operands());
    let terminator = terminator.id;
    ir.erase(terminator);
    ir.inline_block(block, Position::Before(op), &[]);
    ir.replace_op(op, &results);
    Some(())
}
