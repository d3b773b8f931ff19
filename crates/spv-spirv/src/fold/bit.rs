//! Folds of bitwise ops, shifts and bit casts.

use spv_ir::{Fold, OpRef, truncate};

use super::lanes::{Lane, evaluate, filled, has_equal_operands, involution, is_uniform, uniform};
use crate::{BinaryOp, Bitcast, Not, PointerType, UConvert};

/// How many low bits of the first operand can be set.
fn live_bits(op: OpRef) -> Option<u32> {
    let width = op.operand_type(0).element_or_self().bits()?;
    let source = op
        .ir
        .def_of_kind(BinaryOp::new(op).lhs(), UConvert)
        .and_then(|cast| cast.operand_type(0).element_or_self().bits());
    Some(source.map_or(width, |source| source.min(width)))
}

/// x & x = x, x & 0 = 0, x & mask = x if the mask has every bit that x can have
pub(crate) fn and(op: OpRef) -> Option<Fold> {
    let keeps_all =
        |mask: Lane| live_bits(op).is_some_and(|bits| truncate(!mask.unsigned, bits) == 0);
    if has_equal_operands(op) || uniform(op, 1).is_some_and(keeps_all) {
        return Some(BinaryOp::new(op).lhs().into());
    }
    if is_uniform(op, 1, 0) {
        return Some(BinaryOp::new(op).rhs().into());
    }
    evaluate(op, |a, b| Some(a.unsigned & b.unsigned))
}

/// x | x = x, x | 0 = x, x | ~0 = ~0
pub(crate) fn or(op: OpRef) -> Option<Fold> {
    if has_equal_operands(op) || is_uniform(op, 1, 0) {
        return Some(BinaryOp::new(op).lhs().into());
    }
    if uniform(op, 1).is_some_and(Lane::is_all_ones) {
        return Some(BinaryOp::new(op).rhs().into());
    }
    evaluate(op, |a, b| Some(a.unsigned | b.unsigned))
}

/// x ^ 0 = x, x ^ x = 0
pub(crate) fn xor(op: OpRef) -> Option<Fold> {
    if is_uniform(op, 1, 0) {
        return Some(BinaryOp::new(op).lhs().into());
    }
    if has_equal_operands(op) {
        return filled(op, 0);
    }
    evaluate(op, |a, b| Some(a.unsigned ^ b.unsigned))
}

/// ~~x = x
pub(crate) fn not(op: OpRef) -> Option<Fold> {
    involution(op, Not, |bits| !bits)
}

/// x shifted by 0 = x
fn shift(op: OpRef, compute: fn(Lane, u64) -> u64) -> Option<Fold> {
    if is_uniform(op, 1, 0) {
        return Some(BinaryOp::new(op).lhs().into());
    }
    evaluate(op, |a, by| {
        (by.unsigned < a.width.into()).then(|| compute(a, by.unsigned))
    })
}

pub(crate) fn shift_left(op: OpRef) -> Option<Fold> {
    shift(op, |a, by| a.unsigned << by)
}

pub(crate) fn shift_right_logical(op: OpRef) -> Option<Fold> {
    shift(op, |a, by| a.unsigned >> by)
}

pub(crate) fn shift_right_arithmetic(op: OpRef) -> Option<Fold> {
    shift(op, |a, by| (a.signed() >> by) as u64)
}

/// bitcast(bitcast(x)) = bitcast(x), which is x if it has the result's type
pub(crate) fn bitcast(op: OpRef) -> Option<Fold> {
    let id = op.id;
    let ty = op.result_type(0);
    if op.operand_type(0) == ty {
        return Some(op.operand(0).into());
    }
    let source = op.ir.def_of_kind(op.operand(0), Bitcast)?.operand(0);
    if op.ir.ty(source) == ty {
        return Some(source.into());
    }
    // Which numbers a pointer may be cast to, and which pointers, depends on the module.
    let is_pointer = [op.ir.ty(source), op.operand_type(0), ty].map(|ty| ty.is::<PointerType>());
    if is_pointer.contains(&true) && is_pointer.contains(&false) {
        return None;
    }
    Some(Fold::in_place(move |ir| ir.set_operand(id, 0, source)))
}
