//! Integer arithmetic and comparisons.

use spv_grammar::Extension;
use spv_ir::expr::Val;
use spv_ir::{Attr, OpKind, Type};
use spv_pass::conversion::Converted;
use spv_source::arith::{self, CmpIPredicate, Overflow};
use spv_spirv::*;

use crate::scalar::{Emulated, Site, pair};

/// An op whose low bits depend only on its operands' low bits. On booleans it is `logical`.
#[inline]
pub fn wrapping<'a>(site: &Site, a: Val<'a>, b: Val<'a>, kind: OpKind, logical: OpKind) -> Val<'a> {
    if a.source == Type::I1 {
        a.binary(logical, b)
    } else {
        with_promises(site, a.binary(kind, b))
    }
}

/// Passes on the op's promises not to wrap. They say nothing of the word that holds an emulated integer.
#[inline]
pub fn with_promises<'a>(site: &Site, result: Val<'a>) -> Val<'a> {
    if result.source == site.result_source
        && site
            .env
            .allows_extension(Extension::SPV_KHR_no_integer_wrap_decoration)
    {
        for (flag, name) in [
            (Overflow::NoSignedWrap, "no_signed_wrap"),
            (Overflow::NoUnsignedWrap, "no_unsigned_wrap"),
        ] {
            if site.inspect(result, |op| flag.is_set(op)) {
                result.with_attr(name, Attr::unit());
            }
        }
    }
    result
}

/// The remainder with the sign of `a`. Vulkan leaves `SRem` undefined for negative operands.
pub fn remainder<'a>(site: &Site, a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let may_be_least = !has_room(a);
    let a = a.signed();
    let b = b.signed();
    if !site.is_shader() {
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
        result.unless(a.equals(-1 << (a.width() - 1)), negated)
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

pub fn compare<'a>(site: &Site, a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let predicate = site.inspect(a, CmpIPredicate::of);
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

pub fn add_extended<'a>(site: &Site, [a, b]: [Val<'a>; 2]) -> Converted<[Val<'a>; 2]> {
    if has_room(a) {
        let sum = a.unsigned() + b.unsigned();
        return Ok([sum, sum.above((1 << a.width()) - 1)]);
    }
    // OpenCL drivers such as pocl cannot link the instructions that have two results.
    if site.is_kernel() {
        let sum = a + b;
        return Ok([sum, sum.compare(ULessThan, a)]);
    }
    let [sum, carry] = pair(IAddCarry, a, b);
    Ok([sum, carry.equals(1)])
}

pub fn mul_extended<'a>(site: &Site, [a, b]: [Val<'a>; 2]) -> Converted<[Val<'a>; 2]> {
    let signed = site.inspect(a, |op| op.is(arith::MulSIExtended));
    if has_room(a) {
        let product = a.extended(signed) * b.extended(signed);
        return Ok([product, product >> i64::from(a.width())]);
    }
    Ok(site.full_product(a, b, signed))
}
