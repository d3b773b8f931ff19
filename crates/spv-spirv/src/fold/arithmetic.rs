//! Folds and patterns of integer arithmetic.

use spv_ir::{Fold, Ir, Op, OpRef};

use super::lanes::{Lane, evaluate, filled, has_equal_operands, involution, is_uniform, zip};
use crate::{
    BinaryOp, CompositeConstruct, CompositeInsert, SNegate, UMod, Undef, constant, member_path,
    zero,
};

/// x + 0 = x
pub(crate) fn add(op: OpRef) -> Option<Fold> {
    if is_uniform(op, 1, 0) {
        return Some(BinaryOp::new(op).lhs().into());
    }
    evaluate(op, |a, b| Some(a.unsigned.wrapping_add(b.unsigned)))
}

/// x - x = 0
pub(crate) fn subtract(op: OpRef) -> Option<Fold> {
    if has_equal_operands(op) {
        return filled(op, 0);
    }
    evaluate(op, |a, b| Some(a.unsigned.wrapping_sub(b.unsigned)))
}

/// x * 0 = 0, x * 1 = x
pub(crate) fn multiply(op: OpRef) -> Option<Fold> {
    if is_uniform(op, 1, 0) {
        return Some(BinaryOp::new(op).rhs().into());
    }
    if is_uniform(op, 1, 1) {
        return Some(BinaryOp::new(op).lhs().into());
    }
    evaluate(op, |a, b| Some(a.unsigned.wrapping_mul(b.unsigned)))
}

/// -(-x) = x
pub(crate) fn negate(op: OpRef) -> Option<Fold> {
    involution(op, SNegate, u64::wrapping_neg)
}

/// The magnitude of a constant, which a lowered signed remainder needs in order to fold.
pub(crate) fn absolute(op: OpRef) -> Option<Fold> {
    evaluate(op, |a, _| Some(a.signed().unsigned_abs()))
}

/// The operands of a signed division, unless it is by zero or overflows.
fn signed_division(a: Lane, b: Lane) -> Option<(i64, i64)> {
    let overflows = a.unsigned == 1 << (a.width - 1) && b.is_all_ones();
    (b.unsigned != 0 && !overflows).then(|| (a.signed(), b.signed()))
}

/// x / 1 = x
fn quotient(op: OpRef, compute: fn(Lane, Lane) -> Option<u64>) -> Option<Fold> {
    if is_uniform(op, 1, 1) {
        Some(BinaryOp::new(op).lhs().into())
    } else {
        evaluate(op, compute)
    }
}

/// x % 1 = 0
fn remainder(op: OpRef, compute: fn(Lane, Lane) -> Option<u64>) -> Option<Fold> {
    if is_uniform(op, 1, 1) {
        filled(op, 0)
    } else {
        evaluate(op, compute)
    }
}

pub(crate) fn signed_quotient(op: OpRef) -> Option<Fold> {
    quotient(op, |a, b| {
        signed_division(a, b).map(|(a, b)| (a / b) as u64)
    })
}

pub(crate) fn unsigned_quotient(op: OpRef) -> Option<Fold> {
    quotient(op, |a, b| a.unsigned.checked_div(b.unsigned))
}

/// The remainder has the sign of the dividend.
pub(crate) fn signed_remainder(op: OpRef) -> Option<Fold> {
    remainder(op, |a, b| {
        signed_division(a, b).map(|(a, b)| (a % b) as u64)
    })
}

/// The remainder has the sign of the divisor.
pub(crate) fn signed_modulo(op: OpRef) -> Option<Fold> {
    remainder(op, |a, b| {
        let (a, b) = signed_division(a, b)?;
        let rest = a % b;
        Some(if rest != 0 && (rest < 0) != (b < 0) {
            rest + b
        } else {
            rest
        } as u64)
    })
}

pub(crate) fn unsigned_modulo(op: OpRef) -> Option<Fold> {
    remainder(op, |a, b| a.unsigned.checked_rem(b.unsigned))
}

/// (x % a) % b = x % b, if b divides a
pub(crate) fn shorten_modulo_chain(ir: &mut Ir, id: Op) -> Option<()> {
    let op = ir.op(id);
    let inner = ir.def_of_kind(BinaryOp::new(op).lhs(), UMod)?;
    let divides = |a: Lane, b: Lane| a.unsigned.checked_rem(b.unsigned).filter(|&rest| rest == 0);
    zip(
        op.result_type(0),
        inner.constant(1)?,
        op.constant(1)?,
        divides,
    )?;
    ir.replace_with_new(id, UMod, &[inner.operand(0), BinaryOp::new(op).rhs()], &[]);
    Some(())
}

/// Evaluates an op that gives the two halves of a result of twice its operands' width.
fn evaluate_wide(ir: &mut Ir, id: Op, compute: fn(Lane, Lane) -> u128) -> Option<()> {
    let op = ir.op(id);
    let ty = op.operand_type(0);
    let pair = op.result_type(0);
    let a = op.constant(0)?;
    let b = op.constant(1)?;
    let half = |index: u32| {
        zip(ty, a, b, |a, b| {
            Some((compute(a, b) >> (index * a.width)) as u64)
        })
    };
    let low = half(0)?;
    let high = half(1)?;
    let halves = [constant(ir, low, ty), constant(ir, high, ty)];
    let mut result = ir.create(Undef, &[], pair);
    for (index, half) in (0..).zip(halves) {
        result = ir.create_with(
            CompositeInsert,
            &[half, result],
            pair,
            &[member_path(index)],
        );
    }
    ir.replace_op(id, &[result]);
    Some(())
}

/// x + 0 = (x, 0)
pub(crate) fn add_with_carry(ir: &mut Ir, id: Op) -> Option<()> {
    let op = ir.op(id);
    if !is_uniform(op, 1, 0) {
        return evaluate_wide(ir, id, |a, b| {
            u128::from(a.unsigned) + u128::from(b.unsigned)
        });
    }
    ir.replace_with_new(
        id,
        CompositeConstruct,
        &[BinaryOp::new(op).lhs(), BinaryOp::new(op).rhs()],
        &[],
    );
    Some(())
}

/// x * 0 = (0, 0)
pub(crate) fn multiply_wide_by_zero(ir: &mut Ir, id: Op) -> Option<()> {
    let op = ir.op(id);
    let ty = is_uniform(op, 1, 0).then(|| op.operand_type(1))?;
    let zero = zero(ir, ty);
    ir.replace_with_new(id, CompositeConstruct, &[zero, zero], &[]);
    Some(())
}

pub(crate) fn signed_multiply_wide(ir: &mut Ir, id: Op) -> Option<()> {
    evaluate_wide(ir, id, |a, b| {
        (i128::from(a.signed()) * i128::from(b.signed())) as u128
    })
}

pub(crate) fn unsigned_multiply_wide(ir: &mut Ir, id: Op) -> Option<()> {
    evaluate_wide(ir, id, |a, b| {
        u128::from(a.unsigned) * u128::from(b.unsigned)
    })
}

/// x * 1 = (x, 0), for unsigned x
pub(crate) fn multiply_wide_by_one(ir: &mut Ir, id: Op) -> Option<()> {
    let op = ir.op(id);
    let low = is_uniform(op, 1, 1).then(|| BinaryOp::new(op).lhs())?;
    let zero = zero(ir, ir.ty(low));
    ir.replace_with_new(id, CompositeConstruct, &[low, zero], &[]);
    Some(())
}
