//! The ops that must give the reference's bits, where a device's instruction does not promise them.

use spv_ir::Type;
use spv_ir::expr::Val;
use spv_source::arith::{self, CmpFPredicate};

use super::bits::{Format, Parts, copy_sign, is_finite, is_nan, scale, two_to};
use super::narrow::Narrow;
use crate::Code;

/// The larger or the smaller of two floats, where -0 is less than +0. If one is NaN, it is either.
pub(super) fn extremum<'a>(a: Val<'a>, b: Val<'a>, is_max: bool) -> Val<'a> {
    // The bits order positive floats as integers, and negative ones the other way round.
    let [a_bits, b_bits] = [a, b].map(|x| x.bitcast(Type::int(x.width())));
    let is_greater = a_bits.above(b_bits) ^ (a_bits & b_bits).below(0);
    if is_max {
        is_greater.select(a, b)
    } else {
        is_greater.select(b, a)
    }
}

/// An [`extremum`] that is NaN if either operand is.
pub(super) fn keeping_nan<'a>(a: Val<'a>, b: Val<'a>, is_max: bool) -> Val<'a> {
    extremum(a, b, is_max)
        .unless(is_nan(a), a)
        .unless(is_nan(b), b)
}

/// An [`extremum`] that is NaN only if both operands are.
pub(super) fn ignoring_nan<'a>(a: Val<'a>, b: Val<'a>, is_max: bool) -> Val<'a> {
    extremum(a, b, is_max)
        .unless(is_nan(a), b)
        .unless(is_nan(b), a)
}

pub(super) fn compare<'a>(a: Val<'a>, b: Val<'a>, predicate: CmpFPredicate) -> Val<'a> {
    let is_unordered = is_nan(a) | is_nan(b);
    let attrs = [("predicate", predicate.attr())];
    let of_numbers = || {
        a.builder
            .op_with(arith::CmpF, &[a.value, b.value], Type::I1, &attrs)
    };
    match predicate {
        CmpFPredicate::Uno => is_unordered,
        CmpFPredicate::Ord => !is_unordered,
        _ if predicate.holds(None) => of_numbers() | is_unordered,
        _ => of_numbers() & !is_unordered,
    }
}

/// Rounds to a whole number, away from zero where `goes_out` says so of the magnitude's whole part and of the rest.
pub(super) fn whole<'a>(x: Val<'a>, goes_out: impl FnOnce(Val<'a>, Val<'a>) -> Val<'a>) -> Val<'a> {
    let magnitude = x.abs();
    let floor = magnitude.floor();
    let rounded = floor.unless(goes_out(floor, magnitude - floor), floor + 1.0);
    is_finite(x).select(copy_sign(rounded, x), x)
}

/// Whether the whole number `x` is odd.
pub(super) fn is_odd(x: Val) -> Val {
    let half = x * 0.5;
    half.floor().differs(half)
}

/// C's `fmod`: long division of the significands, as many bits at a time as an integer of the float's width has spare.
pub(super) fn remainder<'a>(c: &'a Code<'a>, a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let precision = Format::of(a).precision;
    let int = Type::int(a.width());
    let spare = i64::from(a.width()) - precision;
    let [dividend, divisor] = [a, b].map(Parts::of);
    let [start, modulus] = [dividend, divisor].map(|parts| {
        parts.fraction.bitcast(int).low_bits(precision as u32 - 1) | (1 << (precision - 1))
    });

    let distance = dividend.exponent - divisor.exponent;
    let is_smaller = distance.below(0);
    let distance = distance.unless(is_smaller, 0);
    let steps = distance / spare;
    let first =
        (start << (distance - steps * spare).resize(int, false)).binary(arith::RemUI, modulus);
    let last = c.repeat(steps.value, &[first.value], |_, rest| {
        [(c.val(rest[0]) << spare)
            .binary(arith::RemUI, modulus)
            .value][..]
            .into()
    });

    let fraction = c.val(last[0]).to_float(a.element(), false) * two_to(1 - precision);
    copy_sign(scale(fraction, divisor.exponent), a)
        .unless(is_smaller | dividend.is_zero | !is_finite(b), a)
        .unless(!is_finite(a) | is_nan(b) | divisor.is_zero, f64::NAN)
}

/// An `f32` that rounds to a narrow format as an exact value does, from an `estimate` that is a few places off.
///
/// The estimate is rounded to 12 bits, which puts it on every tie of such a format, and makes its product with an
/// operand exact. `shortfall` gives a number with the sign of what that lacks in magnitude.
fn settle<'a>(estimate: Val<'a>, shortfall: impl FnOnce(Val<'a>) -> Val<'a>) -> Val<'a> {
    let coarse = (estimate.bitcast(Type::I32) + (1 << 11)) & (-1 << 12);
    let lack = shortfall(coarse.bitcast(Type::F32).abs());
    let settled = coarse
        .unless(lack.above(0.0), coarse + 1)
        .unless(lack.below(0.0), coarse - 1);
    (is_finite(estimate) & estimate.differs(0.0)).select(settled.bitcast(Type::F32), estimate)
}

/// The quotient of two `f32` that hold values of `format`, to be rounded to that.
pub(super) fn narrow_quotient<'a>(a: Val<'a>, b: Val<'a>, format: Narrow) -> Val<'a> {
    if !format.has_full_range() {
        return settle(a / b, |quotient| a.abs() - quotient * b.abs());
    }
    // No quotient of so few bits lies near a tie, but a device need not divide by the largest or the least floats.
    let factor = moderation(b);
    (a * factor) / (b * factor)
}

/// A power of two that brings `divisor` within the range for which Vulkan bounds the error of a quotient.
pub(super) fn moderation(divisor: Val) -> Val {
    let format = Format::of(divisor);
    let magnitude = divisor.abs();
    divisor
        .float(1.0)
        .unless(magnitude.above(two_to(format.bias - 1)), 0.25)
        .unless(
            magnitude.below(two_to(1 - format.bias)),
            two_to(format.precision),
        )
}

/// The square root of an `f32` that holds a value of `format`, to be rounded to that.
pub(super) fn narrow_root(x: Val, format: Narrow) -> Val {
    let root = super::exponential::sqrt(x);
    if format.has_full_range() {
        root
    } else {
        settle(root, |root| x - root * root)
    }
}
