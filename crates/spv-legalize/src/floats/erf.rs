//! The error function of `f32` and `f64`, and its complement. A NaN operand gives any result.

use std::f64::consts::FRAC_2_SQRT_PI;

use spv_ir::expr::Val;

use super::bits::{by_width, copy_sign};
use super::exponential::{exp, factorial, series};

/// `erf(x)` for `|x| <= 1/2`.
fn small_erf(x: Val) -> Val {
    x * series(x * x, [6, 12], |n| {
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

/// `exp(x²) erfc(x)` for `0 <= x <= ERFC_END`.
fn scaled_erfc(x: Val) -> Val {
    let table: &[f64] = by_width(x, &SCALED_ERFC_SINGLE, &SCALED_ERFC_DOUBLE);
    let terms = [table.len() as i32; 2];
    series((x - 4.0) / (x + 4.0), terms, |n| table[n as usize]) / (x * 2.0 + 1.0)
}

fn clamped_magnitude(x: Val) -> Val {
    let magnitude = x.abs();
    magnitude.unless(magnitude.above(ERFC_END), ERFC_END)
}

pub(super) fn erf(x: Val) -> Val {
    let magnitude = clamped_magnitude(x);
    let tail = scaled_erfc(magnitude) * exp(-(magnitude * magnitude));
    copy_sign(x.float(1.0) - tail, x).unless(magnitude.below(0.5), small_erf(x))
}

pub(super) fn erfc(x: Val) -> Val {
    let magnitude = clamped_magnitude(x);
    // The square of a few leading bits is exact. Rounding x² itself would cost x² last places.
    let leading = (magnitude * 16.0).floor() * (1.0 / 16.0);
    let tail = scaled_erfc(magnitude)
        * exp((leading - magnitude) * (leading + magnitude))
        * exp(-(leading * leading));
    tail.unless(x.below(0.0), x.float(2.0) - tail)
}
