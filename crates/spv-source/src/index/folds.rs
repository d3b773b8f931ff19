//! Folds and patterns. A fold must be right whether `index` turns out to have 32 or 64 bits.

use std::cmp::Ordering;

use spv_ir::{Attr, Fold, Ir, Op, OpRef, Type};

use super::{MaxS, MaxU, MinS, MinU, Sub};
use crate::arith::CmpIPredicate;
use crate::arith::constants::Number;
use crate::arith::integers::{quotient, satisfies};
use crate::family::Family;

fn narrowed(number: Number) -> Number {
    Number {
        ty: Type::I32,
        bits: u64::from(number.bits as u32),
    }
}

/// What `compute` gives in 64 bits, if its low half is what it gives in 32.
pub fn fold(op: OpRef, compute: impl Fn([Number; 2]) -> Option<i128>) -> Option<Fold> {
    let operands = [Number::operand(op, 0)?, Number::operand(op, 1)?];
    let wide = compute(operands)?;
    let narrow = compute(operands.map(narrowed))?;
    (wide as u32 == narrow as u32).then(|| Attr::int(op.result_type(0), wide as i64).into())
}

/// x op neutral = x
fn neutral(op: OpRef, value: u64) -> Option<Fold> {
    (Number::operand(op, 1)?.bits == value).then(|| op.lhs().into())
}

pub fn add(op: OpRef) -> Option<Fold> {
    fold(op, |[a, b]| Some(a.signed() + b.signed())).or_else(|| neutral(op, 0))
}

pub fn sub(op: OpRef) -> Option<Fold> {
    fold(op, |[a, b]| Some(a.signed() - b.signed())).or_else(|| neutral(op, 0))
}

pub fn mul(op: OpRef) -> Option<Fold> {
    fold(op, |[a, b]| Some(a.signed() * b.signed()))
        .or_else(|| neutral(op, 1))
        .or_else(|| (Number::operand(op, 1)?.bits == 0).then(|| op.rhs().into()))
}

pub fn division(op: OpRef, signed: bool, divide: fn(i128, i128) -> i128) -> Option<Fold> {
    fold(op, |numbers| quotient(numbers, signed, divide))
}

pub fn shift(op: OpRef, compute: fn(Number, u64) -> i128) -> Option<Fold> {
    fold(op, |[a, b]| (b.bits < 32).then(|| compute(a, b.bits)))
}

pub fn cast(op: OpRef, signed: bool) -> Option<Fold> {
    let input = Number::operand(op, 0)?;
    let ty = op.result_type(0);
    let convert = |number: Number| Attr::int(ty, number.int(signed) as i64);
    let is_portable = ty == Type::INDEX || convert(input) == convert(narrowed(input));
    (is_portable && ty.constant_bits() <= 64).then(|| convert(input).into())
}

/// Compares constants, a value with itself, or a maximum or a minimum with a constant beyond its bound.
pub fn compare(op: OpRef) -> Option<Fold> {
    let predicate = CmpIPredicate::of(op);
    if op.lhs() == op.rhs() {
        return Some(Attr::bool(predicate.holds(Ordering::Equal)).into());
    }
    fold(op, |numbers| Some(satisfies(predicate, numbers).into())).or_else(|| {
        let inner = op.operand_def(0)?;
        let rhs = Number::operand(op, 1)?;
        let signed = inner.is(MaxS) || inner.is(MinS);
        let side = if inner.is(MaxS) || inner.is(MaxU) {
            Ordering::Greater
        } else {
            Ordering::Less
        };
        let is_equality = matches!(predicate, CmpIPredicate::Eq | CmpIPredicate::Ne);
        if !(signed || inner.is(MaxU) || inner.is(MinU))
            || !is_equality && predicate.is_signed() != signed
        {
            return None;
        }
        let is_settled = |[bound, rhs]: [Number; 2]| {
            let order = bound.int(signed).cmp(&rhs.int(signed));
            order != side.reverse() && predicate.holds(order) == predicate.holds(side)
        };
        let numbers = [Number::operand(inner, 1)?, rhs];
        (is_settled(numbers) && is_settled(numbers.map(narrowed)))
            .then(|| Attr::bool(predicate.holds(side)).into())
    })
}

/// (x op a) op b = x op (a op b), for constants a and b
pub fn merge_constants(ir: &mut Ir, op: Op) -> Option<()> {
    let outer = ir.op(op);
    let inner = ir
        .def_of_kind(outer.lhs(), outer.kind())
        .filter(|inner| inner.id != op)?;
    Number::operand(outer, 1).and(Number::operand(inner, 1))?;
    let kind = outer.kind();
    let x = inner.lhs();
    let constants = [inner.rhs(), outer.rhs()];
    let merged = ir.create(kind, &constants, Type::INDEX);
    ir.set_operands(op, &[x, merged]);
    Some(())
}

/// (a - b == 0) = (a == b), and so for `!=`. An ordering would not survive a difference that wraps.
pub fn compare_difference(ir: &mut Ir, op: Op) -> Option<()> {
    let test = ir.op(op);
    let side = [0, 1]
        .into_iter()
        .find(|&side| ir.constant_int(test.operand(1 - side)) == Some(0))?;
    let difference = ir.def_of_kind(test.operand(side), Sub)?;
    let operands = [difference.operand(side), difference.operand(1 - side)];
    matches!(
        CmpIPredicate::of(test),
        CmpIPredicate::Eq | CmpIPredicate::Ne
    )
    .then(|| ir.set_operands(op, &operands))
}
