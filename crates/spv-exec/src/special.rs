//! The functions of math that the standard library lacks, or gets wrong at the ends of their range.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2};

/// Where the error function changes from its power series to the continued fraction of its complement.
const ERF_SPLIT: f64 = 1.5;

pub fn erf(x: f64) -> f64 {
    if x.abs() >= ERF_SPLIT {
        return (1.0 - erfc(x.abs())).copysign(x);
    }
    let series = (1..40).rev().fold(1.0, |rest, n| {
        1.0 + rest * 2.0 * x * x / f64::from(2 * n + 1)
    });
    FRAC_2_SQRT_PI * (-x * x).exp() * series * x
}

pub fn erfc(x: f64) -> f64 {
    if x < ERF_SPLIT {
        return 1.0 - erf(x);
    }
    let fraction = (1..160)
        .rev()
        .fold(x, |rest, n| x + f64::from(n) / 2.0 / rest);
    FRAC_2_SQRT_PI / 2.0 * (-x * x).exp() / fraction
}

/// From here on, `asinh` and `acosh` are both `ln(2x)`. The standard library's overflow on the largest numbers.
const LARGE: f64 = 1e100;

pub fn asinh(x: f64) -> f64 {
    if x.abs() > LARGE {
        (x.abs().ln() + LN_2).copysign(x)
    } else {
        x.asinh()
    }
}

/// The standard library's loses digits near 1.
pub fn acosh(x: f64) -> f64 {
    match x {
        LARGE.. => x.ln() + LN_2,
        1.0.. => (x - 1.0 + ((x - 1.0) * (x + 1.0)).sqrt()).ln_1p(),
        _ => f64::NAN,
    }
}

/// The standard library's loses digits near -1.
pub fn atanh(x: f64) -> f64 {
    x.abs().atanh().copysign(x)
}
