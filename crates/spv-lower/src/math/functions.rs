//! Transcendental functions that need more than one instruction.

use std::f64::consts::{FRAC_2_SQRT_PI, FRAC_PI_2, PI};

use spv_ir::{OpKind, Type};
use spv_spirv::*;

use super::double;
use super::floats::copy_sign;
use crate::scalar::Val;

fn is_double(x: Val) -> bool {
    x.element() == Type::F64
}

/// GLSL's transcendental instructions take at most 32 bits.
fn lacks_instructions(x: Val) -> bool {
    is_double(x) && !x.builder.is_kernel()
}

/// An extended instruction, or `formula` where there is none for this type.
#[inline]
pub fn native<'a>(x: Val<'a>, gl: OpKind, cl: OpKind, formula: fn(Val<'a>) -> Val<'a>) -> Val<'a> {
    if lacks_instructions(x) {
        formula(x)
    } else {
        x.call(gl, cl)
    }
}

/// Computes a formula in at least 32 bits, since `f16` has too little range and precision for its steps.
pub fn widened<'a, const N: usize>(
    operands: [Val<'a>; N],
    formula: impl FnOnce([Val<'a>; N]) -> Val<'a>,
) -> Val<'a> {
    let element = operands[0].element();
    let wide = if element == Type::F16 {
        Type::F32
    } else {
        element
    };
    formula(operands.map(|x| x.convert(FConvert, wide))).convert(FConvert, element)
}

/// The sum of `coefficient(n) * x^n`, with as many terms as `terms` gives for `f32` and for `f64`.
pub fn series(x: Val, terms: (i32, i32), coefficient: impl Fn(i32) -> f64) -> Val {
    let last = if is_double(x) { terms.1 } else { terms.0 } - 1;
    (0..last).rev().fold(x.float(coefficient(last)), |sum, n| {
        sum * x + coefficient(n)
    })
}

pub fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// `exp(x) - 1` for `|x| <= 1/2`.
pub fn small_exp_m1(x: Val) -> Val {
    x * series(x, (8, 14), |n| factorial(n + 1).recip())
}

/// `log((1 + s) / (1 - s))` for `|s| <= 1/3`.
pub fn log_of_ratio(s: Val) -> Val {
    s * series(s * s, (7, 16), |n| 2.0 / f64::from(2 * n + 1))
}

pub fn exp(x: Val) -> Val {
    native(x, GlExp, ClExp, double::exp)
}

pub fn exp2(x: Val) -> Val {
    match x.builder.is_kernel() {
        true => x.float(2.0).binary(ClPow, x),
        false if is_double(x) => double::exp2(x),
        false => x.unary(GlExp2),
    }
}

/// Near 0 the subtraction would cancel every digit.
pub fn exp_m1(x: Val) -> Val {
    (exp(x) - 1.0).unless(x.abs().below(0.5), small_exp_m1(x))
}

pub fn log(x: Val) -> Val {
    native(x, GlLog, ClLog, double::log)
}

pub fn scaled_log(x: Val, factor: f64) -> Val {
    let factor = x.float(factor);
    log(x) * factor
}

/// Near 0 the sum would lose every digit.
pub fn log_1p(x: Val) -> Val {
    let plain = log(x.float(1.0) + x);
    let s = x / (x + 2.0);
    plain.unless(s.abs().below(1.0 / 3.0), log_of_ratio(s))
}

/// An estimate by logarithms, and one step of Newton's method.
pub fn cbrt(x: Val) -> Val {
    let magnitude = x.abs();
    let root = exp(log(magnitude) * (1.0 / 3.0));
    let root = root + (magnitude / (root * root) - root) * (1.0 / 3.0);
    copy_sign(root, x).unless(x.equals(0.0) | x.is_infinite(), x)
}

pub fn pow<'a>(x: Val<'a>, y: Val<'a>) -> Val<'a> {
    if x.builder.is_kernel() {
        return x.binary(ClPow, y);
    }
    widened([x, y], |[x, y]| shader_pow(x, y))
}

/// GLSL's `Pow` is defined only for a positive base. The other cases are those of C's `pow`.
fn shader_pow<'a>(x: Val<'a>, y: Val<'a>) -> Val<'a> {
    let zero = x.float(0.0);
    let one = x.float(1.0);
    let base = x.abs();
    let usual = if is_double(x) {
        double::exp(double::log(base) * y)
    } else {
        base.binary(GlPow, y)
    };
    let limit = (base.above(one) ^ y.above(zero)).select(zero, f64::INFINITY);
    let is_unbounded = base.is_infinite();
    let magnitude = usual
        .unless(base.equals(zero) | is_unbounded | y.is_infinite(), limit)
        .unless(base.equals(one), one);
    let half = y * 0.5;
    let is_whole = y.floor().equals(y);
    magnitude
        .unless(
            x.is_sign_negative() & is_whole & half.floor().differs(half),
            -magnitude,
        )
        .unless(
            x.is_nan() | y.is_nan() | x.below(zero) & !(is_whole | is_unbounded),
            f64::NAN,
        )
        .unless(y.equals(zero) | x.equals(one), one)
}

pub fn atan2<'a>(y: Val<'a>, x: Val<'a>) -> Val<'a> {
    if x.builder.is_kernel() {
        return y.binary(ClAtan2, x);
    }
    widened([y, x], |[y, x]| {
        let rise = y.abs();
        let run = x.abs();
        let is_steep = rise.above(run);
        let slope = is_steep.select(run, rise) / is_steep.select(rise, run);
        // Neither 0 / 0 nor inf / inf has a value.
        let slope = slope.unless(rise.equals(run), rise.equals(0.0).select(rise, 1.0));
        let angle = double::atan_up_to_one(slope);
        let angle = angle.unless(is_steep, angle.float(FRAC_PI_2) - angle);
        copy_sign(
            angle.unless(x.is_sign_negative(), angle.float(PI) - angle),
            y,
        )
    })
}

/// `erf(x)` for `|x| <= 1/2`.
fn small_erf(x: Val) -> Val {
    x * series(x * x, (6, 12), |n| {
        FRAC_2_SQRT_PI * (-1f64).powi(n) / (factorial(n) * f64::from(2 * n + 1))
    })
}

/// `(1 + 2x) exp(x²) erfc(x)` in powers of `u = (x - 4) / (x + 4)`, interpolated at the Chebyshev nodes of
/// `-1 <= u <= 3/4`. The relative errors are below 1.2e-7 and 6e-17.
const SCALED_ERFC_SINGLE: [f64; 11] = [
    1.23299503,
    -0.13962108,
    0.0153871377,
    0.068095688,
    -0.101136579,
    0.0937339443,
    -0.0658741828,
    0.0372299006,
    -0.0171143829,
    0.0048060031,
    -1.26812115e-05,
];
const SCALED_ERFC_DOUBLE: [f64; 24] = [
    1.2329951186255526,
    -0.13962111684056253,
    0.015379652102619558,
    0.06809705425469323,
    -0.10103906603629459,
    0.09373283499833023,
    -0.0663303658124095,
    0.03716751553777026,
    -0.01619773405599449,
    0.005031969975753176,
    -0.0007577732973669146,
    -0.00019925668432389153,
    0.00015062169704678355,
    -2.439924428312988e-05,
    -1.1222046316669005e-05,
    5.709784760966506e-06,
    2.9377854943443786e-07,
    -8.254699744871162e-07,
    7.471952780500971e-08,
    1.1005996198640057e-07,
    -1.7999475459031424e-08,
    -1.4091982822555755e-08,
    1.8684873854735202e-09,
    1.2637828580421372e-09,
];

/// From here on `erfc` underflows, even in `f64`.
const ERFC_END: f64 = 28.0;

/// `erfc(x)` for `x >= 0`.
fn positive_erfc(x: Val) -> Val {
    let x = x.unless(x.above(ERFC_END), ERFC_END);
    let table: &[f64] = if is_double(x) {
        &SCALED_ERFC_DOUBLE
    } else {
        &SCALED_ERFC_SINGLE
    };
    let terms = table.len() as i32;
    let scaled =
        series((x - 4.0) / (x + 4.0), (terms, terms), |n| table[n as usize]) / (x * 2.0 + 1.0);
    // The square of a few leading bits is exact. Rounding x² itself would cost x² last places.
    let head = (x * 16.0).floor() * (1.0 / 16.0);
    scaled * exp((head - x) * (head + x)) * exp(-(head * head))
}

pub fn erf(x: Val) -> Val {
    if x.builder.is_kernel() {
        return x.unary(ClErf);
    }
    widened([x], |[x]| {
        let magnitude = x.abs();
        copy_sign(x.float(1.0) - positive_erfc(magnitude), x)
            .unless(magnitude.below(0.5), small_erf(x))
    })
}

pub fn erfc(x: Val) -> Val {
    let tail = positive_erfc(x.abs());
    tail.unless(x.below(0.0), x.float(2.0) - tail)
}
