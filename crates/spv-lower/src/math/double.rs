//! Transcendental functions of `f64` from basic arithmetic, for Shader targets.
//!
//! Each reduces its argument to a small range, where a Taylor series is quick.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E};

use spv_ir::Type;
use spv_spirv::{ConvertFToS, ConvertSToF, GlFrexpStruct, GlLdexp};

use super::floats::copy_sign;
use super::functions::{atan2, exp_m1, factorial, log_1p, log_of_ratio, series, small_exp_m1};
use crate::scalar::Val;

/// What `f64` leaves out of two constants.
const LN_2_TAIL: f64 = 2.319_046_813_846_299_6e-17;
const FRAC_PI_2_TAIL: f64 = 6.123_233_995_736_766e-17;

/// Beyond this, 2^x overflows or underflows.
const EXPONENT_RANGE: f64 = 1100.0;

/// Beyond this, x² + 1 rounds to x².
const LARGE: f64 = 1e8;

/// `x - count * (step + tail)`. The step is split so that its products with a count below 2^26 are exact.
fn reduce<'a>(x: Val<'a>, count: Val<'a>, step: f64, tail: f64) -> Val<'a> {
    let head = f64::from_bits(step.to_bits() >> 27 << 27);
    x - count * head - count * (step - head) - count * tail
}

fn clamp(x: Val, bound: f64) -> Val {
    x.unless(x.above(bound), bound)
        .unless(x.below(-bound), -bound)
}

/// `exp(rest) * 2^count`. `Ldexp` is undefined where it overflows, so it only makes two halves of the factor.
fn scaled_exp<'a>(rest: Val<'a>, count: Val<'a>) -> Val<'a> {
    let one = rest.float(1.0);
    let count = count.cast(ConvertFToS, Type::I32);
    let half = count / 2;
    (small_exp_m1(rest) + one).binary(GlLdexp, half) * one.binary(GlLdexp, count - half)
}

pub fn exp(x: Val) -> Val {
    let x = clamp(x, EXPONENT_RANGE * LN_2);
    let count = (x * LOG2_E).round_even();
    scaled_exp(reduce(x, count, LN_2, LN_2_TAIL), count)
}

pub fn exp2(x: Val) -> Val {
    let x = clamp(x, EXPONENT_RANGE);
    let count = x.round_even();
    scaled_exp((x - count) * LN_2, count)
}

pub fn log(x: Val) -> Val {
    // `FrexpStruct` may take a subnormal number for zero.
    let is_subnormal = x.below(f64::MIN_POSITIVE);
    let normal = x.unless(is_subnormal, x * 2f64.powi(64));
    let [fraction, exponent] = x.pair(GlFrexpStruct, &[normal.value], x.ty.with_element(Type::I32));
    let is_low = fraction.below(FRAC_1_SQRT_2);
    let exponent = exponent.unless(is_subnormal, exponent - 64);
    let exponent = exponent
        .unless(is_low, exponent - 1)
        .cast(ConvertSToF, Type::F64);
    let fraction = fraction.unless(is_low, fraction * 2.0);
    (exponent * LN_2 + log_of_ratio((fraction - 1.0) / (fraction + 1.0)))
        .unless(x.is_infinite(), x)
        .unless(x.equals(0.0), f64::NEG_INFINITY)
        .unless(x.below(0.0) | x.is_nan(), f64::NAN)
}

/// The sine of `x` plus each of several numbers of quarter turns.
fn sines<const N: usize>(x: Val, turns: [i64; N]) -> [Val; N] {
    let count = (x * FRAC_2_PI).round_even();
    let rest = reduce(x, count, FRAC_PI_2, FRAC_PI_2_TAIL).unless(count.equals(0.0), x);
    let square = -(rest * rest);
    let sine = rest * series(square, (9, 9), |n| factorial(2 * n + 1).recip());
    let cosine = series(square, (9, 9), |n| factorial(2 * n).recip());
    let quadrant = (count - (count * 0.25).floor() * 4.0).cast(ConvertFToS, Type::I32);
    turns.map(|turns| {
        let quadrant = quadrant + turns;
        let value = quadrant.is_odd().select(cosine, sine);
        value.unless((quadrant & 2).differs(0), -value)
    })
}

pub fn sin(x: Val) -> Val {
    sines(x, [0])[0]
}

pub fn cos(x: Val) -> Val {
    sines(x, [1])[0]
}

pub fn tan(x: Val) -> Val {
    let [sine, cosine] = sines(x, [0, 1]);
    sine / cosine
}

/// `atan(x)` for `|x| <= 1`, from half the angle. It suits `f32` too.
pub fn atan_up_to_one(x: Val) -> Val {
    let half = x / ((x * x + 1.0).sqrt() + 1.0);
    half * series(-(half * half), (9, 20), |n| 2.0 / f64::from(2 * n + 1))
}

pub fn atan(x: Val) -> Val {
    atan2(x, x.float(1.0))
}

/// `sqrt(1 - x²)`
fn other_leg(x: Val) -> Val {
    let one = x.float(1.0);
    ((one - x) * (one + x)).sqrt()
}

pub fn asin(x: Val) -> Val {
    atan2(x, other_leg(x))
}

pub fn acos(x: Val) -> Val {
    atan2(other_leg(x), x)
}

/// `exp(|x|) / 2` and `exp(-|x|) / 2`, of which the first is finite a little further than `exp(|x|)`.
fn half_exponentials(x: Val) -> [Val; 2] {
    let root = exp(x.abs() * 0.5);
    let large = root * 0.5 * root;
    [large, x.float(0.25) / large]
}

pub fn sinh(x: Val) -> Val {
    let [large, small] = half_exponentials(x);
    copy_sign(large - small, x).unless(
        x.abs().below(1.0),
        x * series(x * x, (9, 9), |n| factorial(2 * n + 1).recip()),
    )
}

pub fn cosh(x: Val) -> Val {
    let [large, small] = half_exponentials(x);
    large + small
}

pub fn tanh(x: Val) -> Val {
    let decay = exp_m1(x.abs() * -2.0);
    copy_sign(decay / (decay + 2.0), x)
}

/// `log(1 + excess)`, where `1 + excess` is about `2x` for a large `x`, and may have overflowed.
fn inverse_hyperbolic<'a>(x: Val<'a>, excess: Val<'a>) -> Val<'a> {
    let is_large = x.above(LARGE);
    let result = log_1p(is_large.select(x - 1.0, excess));
    result.unless(is_large, result + LN_2)
}

pub fn asinh(x: Val) -> Val {
    let magnitude = x.abs();
    let square = x * x;
    copy_sign(
        inverse_hyperbolic(
            magnitude,
            magnitude + square / ((square + 1.0).sqrt() + 1.0),
        ),
        x,
    )
}

pub fn acosh(x: Val) -> Val {
    let above_one = x - 1.0;
    inverse_hyperbolic(x, above_one + (above_one * (x + 1.0)).sqrt()).unless(x.below(1.0), f64::NAN)
}

pub fn atanh(x: Val) -> Val {
    let magnitude = x.abs();
    copy_sign(
        log_1p(magnitude * 2.0 / (x.float(1.0) - magnitude)) * 0.5,
        x,
    )
}
