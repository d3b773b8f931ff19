//! The table of the functions of `math` that need only be accurate.

use spv_ir::OpKind;
use spv_ir::expr::Val;
use spv_source::math;

use super::bits::is_nan;
use super::circular::{self, sin_cos};
use super::erf::{erf, erfc};
use super::exponential::{self, multiply_out};

type Formula = fn(Val) -> Val;

const UNARY: &[(OpKind, Formula)] = &[
    (math::Sqrt, exponential::sqrt),
    (math::Rsqrt, exponential::rsqrt),
    (math::Cbrt, exponential::cbrt),
    (math::Exp, exponential::exp),
    (math::Exp2, exponential::exp2),
    (math::ExpM1, exponential::exp_m1),
    (math::Log, exponential::log),
    (math::Log2, exponential::log2),
    (math::Log10, exponential::log10),
    (math::Log1p, exponential::log_1p),
    (math::Sinh, exponential::sinh),
    (math::Cosh, exponential::cosh),
    (math::Tanh, exponential::tanh),
    (math::Asinh, exponential::asinh),
    (math::Acosh, exponential::acosh),
    (math::Atanh, exponential::atanh),
    (math::Sin, |x| sin_cos(x)[0]),
    (math::Cos, |x| sin_cos(x)[1]),
    (math::Tan, circular::tan),
    (math::Asin, circular::asin),
    (math::Acos, circular::acos),
    (math::Atan, circular::atan),
    (math::Erf, erf),
    (math::Erfc, erfc),
];

/// Whether [`math_function`] has a formula for `kind`.
pub(super) fn is_math_function(kind: OpKind) -> bool {
    [math::Atan2, math::PowF, math::FPowI].contains(&kind) || UNARY.iter().any(|row| row.0 == kind)
}

/// The function `kind` of `operands`, whose floats are `f32` or `f64`: accurate over the whole range, and with C's
/// special values.
pub fn math_function<'a>(kind: OpKind, operands: &[Val<'a>]) -> Val<'a> {
    match *operands {
        [y, x] if kind == math::Atan2 => {
            circular::atan2(y, x).unless(is_nan(x) | is_nan(y), f64::NAN)
        }
        [x, y] if kind == math::PowF => {
            multiply_out(x, y).unwrap_or_else(|| exponential::pow(x, y, exponential::positive_pow))
        }
        [x, n] => multiply_out(x, n).unwrap_or_else(|| exponential::integer_pow(x, n)),
        _ => {
            let x = operands[0];
            let row = UNARY.iter().find(|row| row.0 == kind);
            let (_, formula) = row.expect("the op is a function of math");
            formula(x).unless(is_nan(x), x)
        }
    }
}
