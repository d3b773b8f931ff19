//! Folds of integer arithmetic and comparisons. What is undefined, such as a division by zero, is left alone.

use spv_ir::{Fold, Folded, OpKind, OpRef, Type, Value, sign_extend};

use super::constants::{Number, evaluate, fits, fold_ints, fold_to_int, int, splat_int};
use super::{AddI, AndI, CmpIPredicate, ExtSI, ExtUI, MulI, MulSIExtended, Overflow, SubI, XOrI};
use crate::family::Family;

#[inline]
fn width(op: OpRef) -> u32 {
    op.lhs_type().element_or_self().constant_bits()
}

/// Whether the right operand is the constant `value`, wrapped to its width.
#[inline]
fn rhs_is(op: OpRef, value: i64) -> bool {
    splat_int(op.ir, op.rhs()).is_some_and(|rhs| rhs == sign_extend(value as u64, width(op)))
}

/// x op neutral = x
#[inline]
fn neutral(op: OpRef, value: i64) -> Option<Fold> {
    rhs_is(op, value).then(|| op.lhs().into())
}

/// x op absorbing = absorbing
#[inline]
fn absorbing(op: OpRef, value: i64) -> Option<Fold> {
    rhs_is(op, value).then(|| op.rhs().into())
}

/// x op x = x
#[inline]
fn idempotent(op: OpRef) -> Option<Fold> {
    (op.lhs() == op.rhs()).then(|| op.lhs().into())
}

/// x op x = 0
#[inline]
fn self_inverse(op: OpRef) -> Option<Fold> {
    if op.lhs() == op.rhs() {
        fold_to_int(op, 0)
    } else {
        None
    }
}

/// Tries `fold` on the operands in both orders.
#[inline]
fn either_order(op: OpRef, fold: impl Fn(Value, Value) -> Option<Fold>) -> Option<Fold> {
    fold(op.lhs(), op.rhs()).or_else(|| fold(op.rhs(), op.lhs()))
}

/// If `value` is a `kind` of `known` and something else, in either order: that.
#[inline]
fn partner(op: OpRef, value: Value, kind: OpKind, known: Value) -> Option<Value> {
    let &[lhs, rhs] = op.ir.def_of_kind(value, kind)?.operands() else {
        return None;
    };
    (rhs == known)
        .then_some(lhs)
        .or((lhs == known).then_some(rhs))
}

/// x op ~x = `result`
fn with_complement(op: OpRef, result: i64) -> Option<Fold> {
    either_order(op, |x, not| {
        let not = op.ir.def_of_kind(not, XOrI)?;
        if not.lhs() == x && rhs_is(not, -1) {
            fold_to_int(op, result)
        } else {
            None
        }
    })
}

/// x + 0 = x, and (a - b) + b = a
pub fn add(op: OpRef) -> Option<Fold> {
    let undone = |difference, b| {
        let difference = op.ir.def_of_kind(difference, SubI)?;
        (difference.rhs() == b).then(|| difference.lhs().into())
    };
    neutral(op, 0)
        .or_else(|| either_order(op, undone))
        .or_else(|| fold_ints(op, |[a, b]| Some(a.signed() + b.signed())))
}

/// x - x = 0, x - 0 = x, and (a + b) - b = a
pub fn sub(op: OpRef) -> Option<Fold> {
    self_inverse(op)
        .or_else(|| neutral(op, 0))
        .or_else(|| partner(op, op.lhs(), AddI, op.rhs()).map(Fold::from))
        .or_else(|| fold_ints(op, |[a, b]| Some(a.signed() - b.signed())))
}

/// x * 0 = 0, and x * 1 = x
pub fn mul(op: OpRef) -> Option<Fold> {
    absorbing(op, 0)
        .or_else(|| neutral(op, 1))
        .or_else(|| fold_ints(op, |[a, b]| Some(a.signed() * b.signed())))
}

/// `a / b`, rounded down.
pub fn floor_div(a: i128, b: i128) -> i128 {
    a / b - i128::from(a % b != 0 && (a < 0) != (b < 0))
}

/// `a / b`, rounded up.
pub fn ceil_div(a: i128, b: i128) -> i128 {
    -floor_div(-a, b)
}

/// What `divide` makes of two numbers, unless the divisor is zero or the result overflows.
pub fn quotient([a, b]: [Number; 2], signed: bool, divide: fn(i128, i128) -> i128) -> Option<i128> {
    (b.bits != 0)
        .then(|| divide(a.int(signed), b.int(signed)))
        .filter(|&result| fits(result, a.width(), signed))
}

/// x / 1 = x
fn division(op: OpRef, signed: bool, divide: fn(i128, i128) -> i128) -> Option<Fold> {
    neutral(op, 1).or_else(|| fold_ints(op, |numbers| quotient(numbers, signed, divide)))
}

/// (a * b) / b = a, if the product does not wrap
fn undo_product(op: OpRef, flag: Overflow) -> Option<Fold> {
    let factor = partner(op, op.lhs(), MulI, op.rhs())?;
    flag.is_set(op.operand_def(0)?).then(|| factor.into())
}

pub fn div_unsigned(op: OpRef) -> Option<Fold> {
    division(op, false, |a, b| a / b).or_else(|| undo_product(op, Overflow::NoUnsignedWrap))
}

pub fn div_signed(op: OpRef) -> Option<Fold> {
    division(op, true, |a, b| a / b).or_else(|| undo_product(op, Overflow::NoSignedWrap))
}

pub fn ceil_div_unsigned(op: OpRef) -> Option<Fold> {
    division(op, false, ceil_div)
}

pub fn ceil_div_signed(op: OpRef) -> Option<Fold> {
    division(op, true, ceil_div)
}

pub fn floor_div_signed(op: OpRef) -> Option<Fold> {
    division(op, true, floor_div)
}

/// x % 1 = 0
fn remainder(op: OpRef, signed: bool) -> Option<Fold> {
    if rhs_is(op, 1) {
        fold_to_int(op, 0)
    } else {
        fold_ints(op, |numbers| quotient(numbers, signed, |a, b| a % b))
    }
}

pub fn rem_unsigned(op: OpRef) -> Option<Fold> {
    remainder(op, false)
}

pub fn rem_signed(op: OpRef) -> Option<Fold> {
    remainder(op, true)
}

/// x & 0 = 0, x & -1 = x, x & ~x = 0, x & (x & y) = x & y, and x & x = x
pub fn and(op: OpRef) -> Option<Fold> {
    absorbing(op, 0)
        .or_else(|| neutral(op, -1))
        .or_else(|| with_complement(op, 0))
        .or_else(|| {
            either_order(op, |inner, x| {
                partner(op, inner, AndI, x).map(|_| inner.into())
            })
        })
        .or_else(|| fold_ints(op, |[a, b]| Some(a.signed() & b.signed())))
        .or_else(|| idempotent(op))
}

/// x | 0 = x, x | -1 = -1, x | ~x = -1, and x | x = x
pub fn or(op: OpRef) -> Option<Fold> {
    neutral(op, 0)
        .or_else(|| absorbing(op, -1))
        .or_else(|| with_complement(op, -1))
        .or_else(|| fold_ints(op, |[a, b]| Some(a.signed() | b.signed())))
        .or_else(|| idempotent(op))
}

/// x ^ 0 = x, x ^ x = 0, and (x ^ a) ^ a = x
pub fn xor(op: OpRef) -> Option<Fold> {
    neutral(op, 0)
        .or_else(|| self_inverse(op))
        .or_else(|| either_order(op, |inner, a| partner(op, inner, XOrI, a).map(Fold::from)))
        .or_else(|| fold_ints(op, |[a, b]| Some(a.signed() ^ b.signed())))
}

/// A shift by 0 changes nothing.
fn shift(op: OpRef, compute: fn(Number, u64) -> i128) -> Option<Fold> {
    neutral(op, 0).or_else(|| {
        fold_ints(op, |[a, b]| {
            (b.bits < a.width().into()).then(|| compute(a, b.bits))
        })
    })
}

pub fn shift_left(op: OpRef) -> Option<Fold> {
    shift(op, |a, count| a.signed() << count)
}

pub fn shift_right_unsigned(op: OpRef) -> Option<Fold> {
    shift(op, |a, count| a.unsigned() >> count)
}

pub fn shift_right_signed(op: OpRef) -> Option<Fold> {
    shift(op, |a, count| a.signed() >> count)
}

/// max(x, x) = x, max(x, greatest) = greatest, max(x, least) = x, and the same for min
fn extremum(op: OpRef, signed: bool, is_max: bool) -> Option<Fold> {
    let least = if signed {
        -1 << (width(op).clamp(1, 64) - 1)
    } else {
        0
    };
    let (winner, loser) = if is_max {
        (!least, least)
    } else {
        (least, !least)
    };
    let choose = if is_max { i128::max } else { i128::min };
    idempotent(op)
        .or_else(|| absorbing(op, winner))
        .or_else(|| neutral(op, loser))
        .or_else(|| fold_ints(op, |[a, b]| Some(choose(a.int(signed), b.int(signed)))))
}

pub fn max_signed(op: OpRef) -> Option<Fold> {
    extremum(op, true, true)
}

pub fn max_unsigned(op: OpRef) -> Option<Fold> {
    extremum(op, false, true)
}

pub fn min_signed(op: OpRef) -> Option<Fold> {
    extremum(op, true, false)
}

pub fn min_unsigned(op: OpRef) -> Option<Fold> {
    extremum(op, false, false)
}

/// The left operand, and zero for the second result.
fn without_excess(op: OpRef) -> Fold {
    Fold::results([
        Folded::Value(op.lhs()),
        Folded::Attr(int(op.result_type(1), 0)),
    ])
}

/// The low and the high half of what `compute` makes of constant operands.
fn halves(op: OpRef, compute: impl Fn(Number, Number) -> i128) -> Option<Fold> {
    let low = evaluate(op, op.result_type(0), |[a, b]| Some(compute(a, b) as u64))?;
    let high = evaluate(op, op.result_type(1), |[a, b]| {
        Some((compute(a, b) >> a.width()) as u64)
    })?;
    Some(Fold::results([low, high].map(Folded::Attr)))
}

/// x + 0 = x, without a carry
pub fn add_extended(op: OpRef) -> Option<Fold> {
    if rhs_is(op, 0) {
        Some(without_excess(op))
    } else {
        halves(op, |a, b| a.unsigned() + b.unsigned())
    }
}

/// x * 0 = 0, and without signs x * 1 = x
pub fn mul_extended(op: OpRef) -> Option<Fold> {
    let signed = op.is(MulSIExtended);
    if rhs_is(op, 0) {
        return Some(Fold::results([Folded::Attr(op.constant(1)?); 2]));
    }
    if !signed && rhs_is(op, 1) {
        return Some(without_excess(op));
    }
    halves(op, |a, b| a.int(signed).wrapping_mul(b.int(signed)))
}

/// Whether `predicate` holds of two numbers.
pub fn satisfies(predicate: CmpIPredicate, [a, b]: [Number; 2]) -> bool {
    predicate.holds(
        a.int(predicate.is_signed())
            .cmp(&b.int(predicate.is_signed())),
    )
}

/// x compares equal to itself, ext(b) != 0 is the boolean b, and a constant goes to the right.
pub fn compare(op: OpRef) -> Option<Fold> {
    let predicate = CmpIPredicate::of(op);
    let lhs = op.lhs();
    let rhs = op.rhs();
    let id = op.id;
    if lhs == rhs {
        return fold_to_int(op, predicate.holds(std::cmp::Ordering::Equal).into());
    }
    if predicate == CmpIPredicate::Ne
        && rhs_is(op, 0)
        && let Some(extension) = op
            .operand_def(0)
            .filter(|def| def.is(ExtSI) || def.is(ExtUI))
        && extension.source_type().element_or_self() == Type::I1
    {
        return Some(extension.source().into());
    }
    if op.constant(0).is_some() && op.constant(1).is_none() {
        return Some(Fold::in_place(move |ir| {
            ir.set_operands(id, &[rhs, lhs]);
            ir.set_attr(id, "predicate", predicate.swapped().attr());
        }));
    }
    fold_ints(op, |numbers| Some(satisfies(predicate, numbers).into()))
}
