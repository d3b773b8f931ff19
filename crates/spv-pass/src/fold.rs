//! Folding one op, which both drivers try before any pattern.

use spv_ir::{Fold, Folded, Ir, Op, OpKind, OpRef, Traits, Type, Value, Values};

/// What [`try_fold`] did.
pub enum Outcome {
    /// Nothing.
    Unchanged,
    /// The op itself changed.
    Updated,
    /// These values can replace the op's results. The op is still there.
    Replacements(Values),
}

/// Folds `op`. The constants that this needs are created before it.
#[inline]
pub fn try_fold(ir: &mut Ir, op: Op) -> Outcome {
    let kind = ir.op(op).kind();
    if kind.has(Traits::CONSTANT) {
        return Outcome::Unchanged;
    }
    match kind.fold.and_then(|fold| fold(ir.op(op))) {
        Some(Fold::Results(results)) => {
            materialize(ir, op, &results).map_or(Outcome::Unchanged, Outcome::Replacements)
        }
        Some(Fold::InPlace(edit)) => {
            edit(ir);
            Outcome::Updated
        }
        None if kind.has(Traits::COMMUTATIVE) && has_constant_on_the_left(ir.op(op)) => {
            let left = ir.op(op).operand(0);
            let right = ir.op(op).operand(1);
            ir.set_operand(op, 0, right);
            ir.set_operand(op, 1, left);
            Outcome::Updated
        }
        None => Outcome::Unchanged,
    }
}

#[inline]
fn has_constant_on_the_left(op: OpRef) -> bool {
    op.operands().len() == 2 && op.constant(0).is_some() && op.constant(1).is_none()
}

fn materialize(ir: &mut Ir, op: Op, results: &[Folded]) -> Option<Values> {
    ir.build_at(op);
    let dialect = ir.op(op).kind().dialect();
    let first_new = ir.now();
    let own_results = ir.op(op).results();
    let value = |(&folded, result)| {
        let ty = ir.ty(result);
        match folded {
            // In a graph region or in unreachable code, an op may fold to its own result.
            Folded::Value(value) => (value != result && ir.ty(value) == ty).then_some(value),
            Folded::Attr(attr) => (dialect.materialize)(ir, attr, ty),
        }
    };
    let values: Option<Values> = results.iter().zip(own_results).map(value).collect();
    if values.is_none() {
        ir.erase_since(first_new);
    }
    values
}

/// Creates an op with one result, and returns that, or else what the op folds to.
pub fn create_or_fold(ir: &mut Ir, kind: OpKind, operands: &[Value], ty: Type) -> Value {
    let op = ir.create_op(kind, operands, &[ty], &[]);
    let position = ir.position();
    let mut outcome = try_fold(ir, op);
    while matches!(outcome, Outcome::Updated) {
        outcome = try_fold(ir, op);
    }
    ir.set_position(position);
    let Outcome::Replacements(values) = outcome else {
        return ir.op(op).result(0);
    };
    ir.erase(op);
    values[0]
}
