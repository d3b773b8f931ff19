//! `--convert-math-to-spirv`.
//!
//! An op becomes an extended instruction where the dialect has one, and a formula otherwise.

mod double;
mod floats;
mod functions;
mod integers;

use std::f64::consts::{LOG2_E, LOG10_E};

use spv_pass::PassDef;
use spv_pass::conversion::Pattern;
use spv_source::math;
use spv_spirv::*;

use crate::scalar::{expand, rule};
use crate::{Lowering, Patterns};
use functions::{native, widened};

pub static PASS: PassDef = PassDef::new(
    "convert-math-to-spirv",
    "Lower the math dialect to SPIR-V",
    |pass, root| Lowering::for_pass(pass, root).run_partial(pass, root, &[PATTERNS]),
)
.function_by_function();

pub static PATTERNS: Patterns = &[
    rule!(math::AbsF, |x| x.abs().exact()),
    rule!(math::CopySign, |x, sign| floats::copy_sign(x, sign).exact()),
    rule!(math::Floor, |x| x.floor().exact()),
    rule!(math::Ceil, |x| x.ceil().exact()),
    rule!(math::Trunc, |x| x
        .below(0.0)
        .select(x.ceil(), x.floor())
        .exact()),
    rule!(math::Round, |x| floats::round(x).exact()),
    rule!(math::RoundEven, |x| x.round_even().exact()),
    rule!(math::ClampF, |x, low, high| x
        .unless(x.above(high), high)
        .unless(x.below(low), low)
        .exact()),
    rule!(math::IsNaN, |x| x.is_nan()),
    rule!(math::IsInf, |x| x.is_infinite()),
    rule!(math::IsFinite, |x| floats::is_finite(x)),
    rule!(math::IsNormal, |x| floats::is_normal(x)),
    rule!(math::Fma, |a, b, c| a.builder.create(
        a.builder.pick(GlFma, ClFma),
        &[a.value, b.value, c.value],
        a.ty
    )),
    rule!(math::Sqrt, |x| x.sqrt()),
    rule!(math::Rsqrt, |x| x.call(GlInverseSqrt, ClRsqrt)),
    rule!(math::Cbrt, |x| widened([x], |[x]| functions::cbrt(x))),
    rule!(math::Exp, |x| functions::exp(x)),
    rule!(math::Exp2, |x| functions::exp2(x)),
    rule!(math::ExpM1, |x| widened([x], |[x]| functions::exp_m1(x))),
    rule!(math::Log, |x| functions::log(x)),
    rule!(math::Log2, |x| functions::scaled_log(x, LOG2_E)),
    rule!(math::Log10, |x| functions::scaled_log(x, LOG10_E)),
    rule!(math::Log1p, |x| widened([x], |[x]| functions::log_1p(x))),
    rule!(math::PowF, |x, y| functions::pow(x, y)),
    rule!(math::FPowI, |x, n| integers::float_power(x, n)),
    rule!(math::Sin, |x| native(x, GlSin, ClSin, double::sin)),
    rule!(math::Cos, |x| native(x, GlCos, ClCos, double::cos)),
    Pattern::new(math::Sincos, |cx, op, operands| {
        expand(cx, op, operands, |[x]| {
            Ok([
                native(x, GlSin, ClSin, double::sin),
                native(x, GlCos, ClCos, double::cos),
            ])
        })
    }),
    rule!(math::Tan, |x| native(x, GlTan, ClTan, double::tan)),
    rule!(math::Asin, |x| native(x, GlAsin, ClAsin, double::asin)),
    rule!(math::Acos, |x| native(x, GlAcos, ClAcos, double::acos)),
    rule!(math::Atan, |x| native(x, GlAtan, ClAtan, double::atan)),
    rule!(math::Atan2, |y, x| functions::atan2(y, x)),
    rule!(math::Sinh, |x| native(x, GlSinh, ClSinh, double::sinh)),
    rule!(math::Cosh, |x| native(x, GlCosh, ClCosh, double::cosh)),
    rule!(math::Tanh, |x| native(x, GlTanh, ClTanh, double::tanh)),
    rule!(math::Asinh, |x| native(x, GlAsinh, ClAsinh, double::asinh)),
    rule!(math::Acosh, |x| native(x, GlAcosh, ClAcosh, double::acosh)),
    rule!(math::Atanh, |x| native(x, GlAtanh, ClAtanh, double::atanh)),
    rule!(math::Erf, |x| functions::erf(x)),
    rule!(math::Erfc, |x| widened([x], |[x]| functions::erfc(x))),
    rule!(math::AbsI, |n| n.signed().abs()),
    rule!(math::CtPop, |n| integers::count_ones(n.unsigned())),
    rule!(math::CountLeadingZeros, |n| integers::leading_zeros(n)),
    rule!(math::CountTrailingZeros, |n| integers::trailing_zeros(n)),
    rule!(math::IPowI, |base, n| integers::power(base, n)),
];
