//! Folds and canonicalization patterns of `arith.select`.

use spv_ir::{Attr, Fold, Ir, Op, OpRef, Rewrite, Type, Value};

use super::constants::{evaluate, splat_int};
use super::{CmpI, CmpIPredicate, ExtUI, Select, SelectOp, XOrI, int_constant};
use crate::family::Family;
use crate::ub;

pub const PATTERNS: &[Rewrite] = &[drop_nested, drop_negation, to_extension];

fn operands(op: OpRef) -> [Value; 3] {
    let select = super::SelectOp::new(op);
    [
        select.condition(),
        select.true_value(),
        select.false_value(),
    ]
}

pub fn fold(op: OpRef) -> Option<Fold> {
    let [condition, yes, no] = operands(op);
    let is_poison = |value| op.ir.constant(value).is_some_and(ub::is_poison);
    let is_bool = |value, wanted| op.ir.constant(value).and_then(Attr::as_bool) == Some(wanted);
    let chosen = match splat_int(op.ir, condition) {
        _ if yes == no => yes,
        Some(0) => no,
        Some(_) => yes,
        None if is_poison(yes) => no,
        None if is_poison(no) => yes,
        None if is_bool(yes, true) && is_bool(no, false) => condition,
        None => return fold_equality(op).or_else(|| fold_elements(op)),
    };
    Some(chosen.into())
}

/// (a == b ? a : b) = b, and (a != b ? a : b) = a
fn fold_equality(op: OpRef) -> Option<Fold> {
    let [condition, yes, no] = operands(op);
    let test = op
        .ir
        .def_of_kind(condition, CmpI)
        .filter(|test| test.operands() == [yes, no] || test.operands() == [no, yes])?;
    match CmpIPredicate::of(test) {
        CmpIPredicate::Eq => Some(no.into()),
        CmpIPredicate::Ne => Some(yes.into()),
        _ => None,
    }
}

fn fold_elements(op: OpRef) -> Option<Fold> {
    op.constant(0).filter(|condition| condition.is_dense())?;
    let choose = |[condition, yes, no]: [super::constants::Number; 3]| {
        Some(if condition.bits == 0 {
            no.bits
        } else {
            yes.bits
        })
    };
    evaluate(op, op.result_type(0), choose).map(Fold::from)
}

/// c ? (c ? a : b) : d = c ? a : d, and the same on the other side
fn drop_nested(ir: &mut Ir, op: Op) -> Option<()> {
    let select = ir.op(op);
    let (side, value) = [2, 1].into_iter().find_map(|side| {
        let inner = ir.def_of_kind(select.operand(side), Select)?;
        (SelectOp::new(inner).condition() == SelectOp::new(select).condition() && inner.id != op)
            .then(|| (side, inner.operand(side)))
    })?;
    ir.set_operand(op, side, value);
    Some(())
}

/// !c ? a : b = c ? b : a
fn drop_negation(ir: &mut Ir, op: Op) -> Option<()> {
    let [condition, yes, no] = operands(ir.op(op));
    let not = ir
        .def_of_kind(condition, XOrI)
        .filter(|not| ir.constant_int(not.rhs()) == Some(-1))?;
    ir.set_operands(op, &[not.lhs(), no, yes]);
    Some(())
}

/// c ? 1 : 0 = ext(c), and c ? 0 : 1 = ext(!c)
fn to_extension(ir: &mut Ir, op: Op) -> Option<()> {
    let [mut condition, yes, no] = operands(ir.op(op));
    let ty = ir.op(op).result_type(0);
    match (ir.constant(yes)?.as_u64()?, ir.constant(no)?.as_u64()?) {
        _ if !ty.is_signless_int() => return None,
        (1, 0) => {}
        (0, 1) => {
            let always = int_constant(ir, Type::I1, 1);
            condition = ir.create(XOrI, &[condition, always], Type::I1);
        }
        _ => return None,
    }
    let value = if ty == Type::I1 {
        condition
    } else {
        ir.create(ExtUI, &[condition], ty)
    };
    ir.replace_op(op, &[value]);
    Some(())
}
