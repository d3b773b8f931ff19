//! Exponentials, logarithms, powers, roots and the hyperbolic functions, of `f32` and `f64`.
//!
//! Each reduces its argument to a small range, where a Taylor series is quick. A NaN operand gives any result: the
//! callers see to that.

use std::f64::consts::{LN_2, LOG2_E, LOG10_2, LOG10_E, SQRT_2};

use spv_ir::Type;
use spv_ir::expr::{Val, Word};

use super::bits::{
    Format, Parts, by_width, copy_sign, is_finite, is_infinite, is_nan, is_negative, is_zero,
    negate, scale, two_to,
};
use super::exact::is_odd;

/// What `f64` leaves out of ln 2.
const LN_2_TAIL: f64 = 2.319_046_813_846_299_6e-17;

/// Beyond this, x² + 1 rounds to x².
const LARGE: f64 = 1e8;

/// The sum of `coefficient(n) * x^n`, with as many terms as `terms` gives for `f32` and for `f64`.
pub(super) fn series(x: Val, terms: [i32; 2], coefficient: impl Fn(i32) -> f64) -> Val {
    let last = by_width(x, terms[0], terms[1]) - 1;
    (0..last).rev().fold(x.float(coefficient(last)), |sum, n| {
        sum * x + coefficient(n)
    })
}

pub(super) fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// A whole number within a half of `x`.
pub(super) fn nearest(x: Val) -> Val {
    (x + 0.5).floor()
}

fn clamp(x: Val, bound: f64) -> Val {
    x.unless(x.above(bound), bound)
        .unless(x.below(-bound), -bound)
}

/// Beyond this, 2^x overflows or underflows.
fn exponent_range(x: Val) -> f64 {
    let format = Format::of(x);
    (format.bias + format.precision + 2) as f64
}

/// `exp(x) - 1` for `|x| <= 1/2`.
pub fn small_exp_m1(x: Val) -> Val {
    x * series(x, [7, 14], |n| factorial(n + 1).recip())
}

/// `exp(rest) * 2^count`, for `|rest| <= 1/2`.
fn scaled_exp<'a>(rest: Val<'a>, count: Val<'a>) -> Val<'a> {
    let fraction = if rest.element() == Type::F32 {
        rest.apply(Word::Exp)
    } else {
        small_exp_m1(rest) + 1.0
    };
    scale(fraction, count.to_int(Type::I32))
}

pub(super) fn exp(x: Val) -> Val {
    let x = clamp(x, exponent_range(x) * LN_2);
    if x.element() == Type::F32 {
        // The root is a normal number, so overflow and subnormal results are left to a product, which gets them right.
        let root = (x * 0.5).apply(Word::Exp);
        return root * root;
    }
    // The count times a few leading bits of ln 2 is exact.
    let count = nearest(x * LOG2_E);
    let leading = f64::from_bits(LN_2.to_bits() >> 16 << 16);
    scaled_exp(
        x - count * leading - count * (LN_2 - leading + LN_2_TAIL),
        count,
    )
}

pub(super) fn exp2(x: Val) -> Val {
    let x = clamp(x, exponent_range(x));
    let count = nearest(x);
    scaled_exp((x - count) * LN_2, count)
}

/// Near 0 the subtraction would cancel every digit.
pub(super) fn exp_m1(x: Val) -> Val {
    (exp(x) - 1.0).unless(x.abs().below(0.5), small_exp_m1(x))
}

/// `log(1 + x)` for `1 + x` between `sqrt(1/2)` and `sqrt(2)`, as twice the `atanh` of `x / (x + 2)`.
pub fn small_log_1p(x: Val) -> Val {
    let inverse = (x + 2.0).recip();
    let ratio = x * inverse;
    x * (inverse * series(ratio * ratio, [4, 10], |n| 2.0 / f64::from(2 * n + 1)))
}

/// A positive number as `2^count * (1 + excess)`, with an excess that suits [`small_log_1p`].
struct Logarithm<'a> {
    of: Val<'a>,
    count: Val<'a>,
    excess: Val<'a>,
    is_zero: Val<'a>,
}

impl<'a> Logarithm<'a> {
    fn of(x: Val<'a>) -> Self {
        let parts = Parts::of(x);
        let is_high = parts.fraction.above(SQRT_2);
        let count = parts.exponent.unless(is_high, parts.exponent + 1);
        Self {
            of: x,
            count: count.to_float(x.element(), true),
            excess: parts.fraction.unless(is_high, parts.fraction * 0.5) - 1.0,
            is_zero: parts.is_zero,
        }
    }

    /// The logarithm to the base in which those of 2 and of e are as given.
    fn in_base(&self, of_two: f64, of_e: f64) -> Val<'a> {
        self.count * of_two + small_log_1p(self.excess) * of_e
    }

    /// `usual`, but C's values at the ends of the domain and outside it.
    fn within_domain(&self, usual: Val<'a>) -> Val<'a> {
        is_finite(self.of)
            .select(usual, self.of)
            .unless(is_negative(self.of), f64::NAN)
            .unless(self.is_zero, f64::NEG_INFINITY)
    }
}

pub(super) fn log(x: Val) -> Val {
    let log = Logarithm::of(x);
    log.within_domain(log.in_base(LN_2, 1.0))
}

pub(super) fn log2(x: Val) -> Val {
    let log = Logarithm::of(x);
    log.within_domain(log.in_base(1.0, LOG2_E))
}

pub(super) fn log10(x: Val) -> Val {
    let log = Logarithm::of(x);
    log.within_domain(log.in_base(LOG10_2, LOG10_E))
}

/// Near 0 the sum would lose every digit.
pub(super) fn log_1p(x: Val) -> Val {
    let log = Logarithm::of(x + 1.0);
    let is_small = log.count.equals(0.0);
    let rest = small_log_1p(is_small.select(x, log.excess));
    log.within_domain(is_small.select(rest, log.count * LN_2 + rest))
}

/// The device's square root, also of subnormal and negative numbers.
pub(super) fn sqrt(x: Val) -> Val {
    const LIFT: i64 = 32;
    let is_tiny = x.below(two_to(1 - Format::of(x).bias));
    let root = x.unless(is_tiny, x * two_to(2 * LIFT)).apply(Word::Sqrt);
    root.unless(is_tiny, root * two_to(-LIFT))
        .unless(x.below(0.0), f64::NAN)
}

pub(super) fn rsqrt(x: Val) -> Val {
    sqrt(x).recip()
}

/// An estimate by logarithms, and one step of Newton's method.
pub(super) fn cbrt(x: Val) -> Val {
    let magnitude = x.abs();
    let log = Logarithm::of(magnitude);
    let root = exp2(log.in_base(1.0 / 3.0, LOG2_E / 3.0));
    let root = root + (magnitude * (root * root).recip() - root) * (1.0 / 3.0);
    copy_sign(root, x).unless(log.is_zero | !is_finite(x), x)
}

/// `base^y` for a positive and finite base. A whole power of a whole number is one too, and programs rely on that.
pub(super) fn positive_pow<'a>(base: Val<'a>, y: Val<'a>) -> Val<'a> {
    let power = exp2(Logarithm::of(base).in_base(1.0, LOG2_E) * y);
    let is_whole = base.floor().equals(base) & y.floor().equals(y) & y.above(0.0);
    power.unless(is_whole, nearest(power))
}

/// C's `pow`, from `positive`, which gives the finite powers of positive and finite bases.
pub fn pow<'a>(
    x: Val<'a>,
    y: Val<'a>,
    positive: impl FnOnce(Val<'a>, Val<'a>) -> Val<'a>,
) -> Val<'a> {
    let zero = x.float(0.0);
    let one = x.float(1.0);
    let base = x.abs();
    let limit = (base.above(one) ^ y.above(zero)).select(zero, f64::INFINITY);
    let is_unbounded = is_infinite(x);
    let magnitude = positive(base, y)
        .unless(base.equals(zero) | is_unbounded | is_infinite(y), limit)
        .unless(base.equals(one), one);
    let is_whole = y.floor().equals(y);
    let has_no_value = x.below(zero) & !(is_whole | is_unbounded);
    magnitude
        .unless(is_negative(x) & is_whole & is_odd(y), negate(magnitude))
        .unless(is_nan(x) | is_nan(y) | has_no_value, f64::NAN)
        .unless(is_zero(y) | (x.equals(one) & !is_nan(x)), one)
}

/// `x^n` for any integer `n`. Multiplying out would make `n` rounding errors.
pub(super) fn integer_pow<'a>(x: Val<'a>, n: Val<'a>) -> Val<'a> {
    let magnitude = pow(x.abs(), n.to_float(x.element(), true), positive_pow);
    magnitude.unless(is_negative(x) & n.is_odd(), negate(magnitude))
}

/// `x^n` by squaring, if `n` is a constant small enough for that to be quick and accurate.
pub(super) fn multiply_out<'a>(x: Val<'a>, n: Val<'a>) -> Option<Val<'a>> {
    const MOST_FACTORS: f64 = 32.0;
    let n = n.known()?;
    let n = n.as_f64().or_else(|| Some(n.as_i64()? as f64))?;
    if n.fract() != 0.0 || n.abs() > MOST_FACTORS {
        return None;
    }
    let count = n.abs() as u32;
    let Some(top) = count.checked_ilog2() else {
        return Some(x.float(1.0));
    };
    let factor = if n < 0.0 {
        let moderation = super::exact::moderation(x);
        (x * moderation).recip() * moderation
    } else {
        x
    };
    Some((0..top).rev().fold(factor, |product, bit| {
        let square = product * product;
        if count >> bit & 1 == 1 {
            square * factor
        } else {
            square
        }
    }))
}

/// `exp(|x|) / 2` and `exp(-|x|) / 2`, of which the first is finite a little further than `exp(|x|)`.
fn half_exponentials(x: Val) -> [Val; 2] {
    let root = exp(x.abs() * 0.5);
    let large = root * 0.5 * root;
    [
        large,
        (x.float(0.25) / large).unless(large.above(LARGE * LARGE), 0.0),
    ]
}

pub(super) fn sinh(x: Val) -> Val {
    let [large, small] = half_exponentials(x);
    let near_zero = x * series(x * x, [5, 9], |n| factorial(2 * n + 1).recip());
    copy_sign(large - small, x).unless(x.abs().below(1.0), near_zero)
}

pub(super) fn cosh(x: Val) -> Val {
    let [large, small] = half_exponentials(x);
    large + small
}

pub(super) fn tanh(x: Val) -> Val {
    let decay = exp_m1(x.abs() * -2.0);
    // A product keeps subnormal numbers, which a quotient need not.
    copy_sign(decay * (decay + 2.0).recip(), x)
}

/// `log(1 + excess)`, where `1 + excess` is about `2x` for a large `x`, and may have overflowed.
fn inverse_hyperbolic<'a>(x: Val<'a>, excess: Val<'a>) -> Val<'a> {
    let is_large = x.above(LARGE);
    let result = log_1p(is_large.select(x - 1.0, excess));
    result.unless(is_large, result + LN_2)
}

pub(super) fn asinh(x: Val) -> Val {
    let magnitude = x.abs();
    let square = x * x;
    let excess = magnitude + square / ((square + 1.0).apply(Word::Sqrt) + 1.0);
    copy_sign(inverse_hyperbolic(magnitude, excess), x)
}

pub(super) fn acosh(x: Val) -> Val {
    let above_one = x - 1.0;
    let excess = above_one + (above_one * (x + 1.0)).apply(Word::Sqrt);
    inverse_hyperbolic(x, excess).unless(x.below(1.0), f64::NAN)
}

pub(super) fn atanh(x: Val) -> Val {
    let magnitude = x.abs();
    let excess = magnitude * (x.float(2.0) / (x.float(1.0) - magnitude));
    copy_sign(log_1p(excess) * 0.5, x).unless(magnitude.above(1.0), f64::NAN)
}
