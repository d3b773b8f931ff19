//! Folds and patterns of comparisons, boolean ops and selection.

use std::cmp::Ordering;

use spv_ir::{Attr, Fold, Ir, Op, OpKind, OpRef};

use super::lanes::{evaluate, filled, has_equal_operands, involution, is_uniform, uniform};
use crate::{BinaryOp, IEqual, INotEqual, LogicalEqual, LogicalNot, LogicalNotEqual};

/// x compares equal to itself.
pub(crate) fn compare_unsigned(op: OpRef, holds: fn(Ordering) -> bool) -> Option<Fold> {
    if has_equal_operands(op) {
        return filled(op, holds(Ordering::Equal).into());
    }
    evaluate(op, |a, b| Some(holds(a.unsigned.cmp(&b.unsigned)).into()))
}

/// x compares equal to itself.
pub(crate) fn compare_signed(op: OpRef, holds: fn(Ordering) -> bool) -> Option<Fold> {
    if has_equal_operands(op) {
        return filled(op, holds(Ordering::Equal).into());
    }
    evaluate(op, |a, b| Some(holds(a.signed().cmp(&b.signed())).into()))
}

/// (x != false) = x
pub(crate) fn not_equal(op: OpRef) -> Option<Fold> {
    if is_uniform(op, 1, 0) {
        Some(BinaryOp::new(op).lhs().into())
    } else {
        compare_unsigned(op, Ordering::is_ne)
    }
}

/// x && true = x, x && false = false
pub(crate) fn and(op: OpRef) -> Option<Fold> {
    Some(
        op.operand(usize::from(uniform(op, 1)?.unsigned == 0))
            .into(),
    )
}

/// x || false = x, x || true = true
pub(crate) fn or(op: OpRef) -> Option<Fold> {
    Some(
        op.operand(usize::from(uniform(op, 1)?.unsigned != 0))
            .into(),
    )
}

/// !!x = x
pub(crate) fn not(op: OpRef) -> Option<Fold> {
    involution(op, LogicalNot, |bit| bit ^ 1)
}

/// !(a == b) = (a != b), !(a != b) = (a == b)
pub(crate) fn invert_comparison(ir: &mut Ir, id: Op) -> Option<()> {
    const OPPOSITES: [(OpKind, OpKind); 4] = [
        (IEqual, INotEqual),
        (INotEqual, IEqual),
        (LogicalEqual, LogicalNotEqual),
        (LogicalNotEqual, LogicalEqual),
    ];
    let comparison = ir.op(id).operand_def(0)?;
    let (_, opposite) = OPPOSITES
        .into_iter()
        .find(|&(kind, _)| comparison.is(kind))?;
    ir.replace_with_new(
        id,
        opposite,
        &[comparison.operand(0), comparison.operand(1)],
        &[],
    );
    Some(())
}

/// (c ? x : x) = x, (true ? x : y) = x, (false ? x : y) = y
pub(crate) fn select(op: OpRef) -> Option<Fold> {
    if op.operand(1) == op.operand(2) {
        return Some(op.operand(1).into());
    }
    if let Some(condition) = uniform(op, 0) {
        return Some(
            op.operand(if condition.unsigned != 0 { 1 } else { 2 })
                .into(),
        );
    }
    let dense = |index| {
        Some(
            op.constant(index)
                .filter(|value| value.is_dense())?
                .element_bits(),
        )
    };
    let lanes = dense(0)?
        .zip(dense(1)?.zip(dense(2)?))
        .map(|(condition, (a, b))| if condition != 0 { a } else { b });
    Some(Attr::dense_from_bits(op.result_type(0), lanes).into())
}
