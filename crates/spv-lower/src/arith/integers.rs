//! Integer arithmetic and comparisons.

use spv_grammar::Extension;
use spv_ir::{Attr, OpKind, Type};
use spv_pass::conversion::Converted;
use spv_source::arith::{self, CmpIPredicate, Overflow};
use spv_spirv::*;

use crate::scalar::Val;

/// An op whose low bits depend only on its operands' low bits. On booleans it is `logical`.
#[inline]
pub fn wrapping<'a>(a: Val<'a>, b: Val<'a>, kind: OpKind, logical: OpKind) -> Val<'a> {
    if a.source == Type::I1 {
        a.binary(logical, b)
    } else {
        with_promises(a.binary(kind, b))
    }
}

/// Passes on the op's promises not to wrap. They say nothing of the word that holds an emulated integer.
#[inline]
pub fn with_promises(result: Val) -> Val {
    let builder = result.builder;
    if result.source == builder.result_source
        && builder
            .env
            .allows_extension(Extension::SPV_KHR_no_integer_wrap_decoration)
    {
        for (flag, name) in [
            (Overflow::NoSignedWrap, "no_signed_wrap"),
            (Overflow::NoUnsignedWrap, "no_unsigned_wrap"),
        ] {
            if builder.inspect(|op| flag.is_set(op)) {
                result.with_attr(name, Attr::unit());
            }
        }
    }
    result
}

#[inline]
pub fn extremum<'a>(a: Val<'a>, b: Val<'a>, gl: OpKind, cl: OpKind) -> Val<'a> {
    a.binary(a.builder.pick(gl, cl), b)
}

/// The remainder with the sign of `a`. Vulkan leaves `SRem` undefined for negative operands.
pub fn remainder<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let may_be_least = !has_room(a);
    let a = a.signed();
    let b = b.signed();
    if !a.builder.is_shader() {
        return a.binary(SRem, b);
    }
    // Tests written for mlir-opt look for these ops. They take the least integer, which is its own magnitude, for a
    // positive one, so one more selection follows.
    let a_magnitude = a.abs();
    let magnitude = a_magnitude.binary(UMod, b.abs());
    let is_positive = a.equals(a_magnitude);
    let negated = -magnitude;
    let result = is_positive.select(magnitude, negated);
    if may_be_least {
        result.unless(a.equals(-1 << (a.bits() - 1)), negated)
    } else {
        result
    }
}

/// The quotient rounded toward zero, and moved by `step` if the true one lies on that side of it.
fn rounded_quotient<'a>(a: Val<'a>, b: Val<'a>, step: i64) -> Val<'a> {
    let quotient = a / b;
    let is_on_side = if step < 0 {
        (a ^ b).below(0)
    } else {
        (a ^ b).above(-1)
    };
    quotient.unless((quotient * b).differs(a) & is_on_side, quotient + step)
}

pub fn ceil_div<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    rounded_quotient(a, b, 1)
}

pub fn floor_div<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    rounded_quotient(a, b, -1)
}

pub fn ceil_div_unsigned<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let zero = a.int(0);
    let one = a.int(1);
    let quotient = (a - one).binary(UDiv, b) + one;
    quotient.unless(a.equals(zero), zero)
}

pub fn compare<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let predicate = a.builder.inspect(CmpIPredicate::of);
    let kind = match predicate {
        CmpIPredicate::Eq if a.source == Type::I1 => return a.binary(LogicalEqual, b),
        CmpIPredicate::Ne if a.source == Type::I1 => return a.binary(LogicalNotEqual, b),
        CmpIPredicate::Eq => IEqual,
        CmpIPredicate::Ne => INotEqual,
        CmpIPredicate::Slt => SLessThan,
        CmpIPredicate::Sle => SLessThanEqual,
        CmpIPredicate::Sgt => SGreaterThan,
        CmpIPredicate::Sge => SGreaterThanEqual,
        CmpIPredicate::Ult => ULessThan,
        CmpIPredicate::Ule => ULessThanEqual,
        CmpIPredicate::Ugt => UGreaterThan,
        CmpIPredicate::Uge => UGreaterThanEqual,
    };
    a.extended(predicate.is_signed())
        .compare(kind, b.extended(predicate.is_signed()))
}

/// Whether a whole sum or product of two such integers fits the word that they are extended to.
fn has_room(a: Val) -> bool {
    a.is_emulated() || a.source == Type::I1
}

pub fn add_extended([a, b]: [Val; 2]) -> Converted<[Val; 2]> {
    if has_room(a) {
        let sum = a.unsigned() + b.unsigned();
        return Ok([sum, sum.above((1 << a.bits()) - 1)]);
    }
    // OpenCL drivers such as pocl cannot link the instructions that have two results.
    if a.builder.is_kernel() {
        let sum = a + b;
        return Ok([sum, sum.compare(ULessThan, a)]);
    }
    let [sum, carry] = a.pair(IAddCarry, &[a.value, b.value], a.ty);
    Ok([sum, carry.equals(1)])
}

pub fn mul_extended([a, b]: [Val; 2]) -> Converted<[Val; 2]> {
    let signed = a.builder.inspect(|op| op.is(arith::MulSIExtended));
    if has_room(a) {
        let product = a.extended(signed) * b.extended(signed);
        return Ok([product, product >> i64::from(a.bits())]);
    }
    if a.builder.is_kernel() {
        return Ok([a * b, high_product(a, b, signed)]);
    }
    Ok(a.pair(
        if signed { SMulExtended } else { UMulExtended },
        &[a.value, b.value],
        a.ty,
    ))
}

/// The high half of a product, by long multiplication with two digits. Only the upper digits have a sign.
fn high_product<'a>(a: Val<'a>, b: Val<'a>, signed: bool) -> Val<'a> {
    let half = a.bits() / 2;
    let upper = |n: Val<'a>| {
        n.binary(
            if signed {
                ShiftRightArithmetic
            } else {
                ShiftRightLogical
            },
            i64::from(half),
        )
    };
    let [(a0, a1), (b0, b1)] = [a, b].map(|n| (n.low_bits(half), upper(n)));
    let first = a1 * b0 + ((a0 * b0) >> i64::from(half));
    let second = a0 * b1 + first.low_bits(half);
    a1 * b1 + upper(first) + upper(second)
}
