//! The functions of math that the standard library lacks, or gets wrong at the ends of their range.

/// Where the error function changes from its power series to the continued fraction of its complement.
const ERF_SPLIT: f64 = 1.5;

pub fn erf(x: f64) -> f64 {
    if x.abs() >= ERF_SPLIT {
        return (1.0 - erfc(x.abs())).copysign(x);
    }
    let series = (1..40).rev().fold(1.0, |rest, n| {
        1.0 + rest * 2.0 * x * x / f64::from(2 * n + 1)
    });
    std::f64::consts::FRAC_2_SQRT_PI * (-x * x).exp() * series * x
}

pub fn erfc(x: f64) -> f64 {
    if x < ERF_SPLIT {
        return 1.0 - erf(x);
    }
    let fraction = (1..160)
        .rev()
        .fold(x, |rest, n| x + f64::from(n) / 2.0 / rest);
    std::f64::consts::FRAC_2_SQRT_PI / 2.0 * (-x * x).exp() / fraction
}

/// The standard library's `asinh` and `acosh` overflow on the largest numbers, where both are `ln(2x)`.
pub fn inverse_hyperbolic(x: f64, function: fn(f64) -> f64) -> f64 {
    if x > 1e100 {
        x.ln() + std::f64::consts::LN_2
    } else {
        function(x)
    }
}
