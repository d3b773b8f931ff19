//! `--convert-math-to-spirv`.
//!
//! An op becomes an extended instruction where the dialect has one, and a formula otherwise.

mod floats;
mod integers;

use std::f64::consts::{LOG2_E, LOG10_E};

use spv_ir::Type;
use spv_pass::PassDef;
use spv_pass::conversion::Pattern;
use spv_source::math;
use spv_spirv::*;

use crate::scalar::{Emulated, expand, rule};
use crate::{Lowering, Patterns};
use floats::{formula, kernel_only, native};

pub static PASS: PassDef = PassDef::new(
    "convert-math-to-spirv",
    "Lower the math dialect to SPIR-V",
    |pass, root| Lowering::for_pass(pass, root).run_partial(pass, root, &[PATTERNS]),
)
.function_by_function();

#[rustfmt::skip]
pub static PATTERNS: Patterns = &[
    rule!(math::AbsF, site, |x| site.exact(x.abs())),
    rule!(math::CopySign, site, |x, sign| site.exact(floats::copy_sign(site, x, sign))),
    rule!(math::Floor, site, |x| site.exact(x.floor())),
    rule!(math::Ceil, site, |x| site.exact(x.unary(site.pick(GlCeil, ClCeil)))),
    rule!(math::Trunc, site, |x| site.exact(floats::trunc(site, x))),
    rule!(math::Round, site, |x| site.exact(floats::round(site, x))),
    rule!(math::RoundEven, site, |x| site.exact(x.unary(site.pick(GlRoundEven, ClRint)))),
    rule!(math::ClampF, site, |x, low, high| site.exact(floats::clamp(x, low, high))),
    rule!(math::IsNaN, |x| x.cast(IsNan, Type::I1)),
    rule!(math::IsInf, |x| x.cast(IsInf, Type::I1)),
    rule!(math::IsFinite, site, |x| floats::is_finite(site, x)),
    rule!(math::IsNormal, site, |x| floats::is_normal(site, x)),
    rule!(math::Fma, site, |a, b, c| floats::fma(site, [a, b, c])),
    rule!(math::Sqrt, site, |x| x.unary(site.pick(GlSqrt, ClSqrt))),
    rule!(math::Rsqrt, site, |x| x.unary(site.pick(GlInverseSqrt, ClRsqrt))),
    rule!(math::Cbrt, site, |x| formula(site, [x])),
    rule!(math::Exp, site, |x| native(site, x, GlExp, ClExp)),
    rule!(math::Exp2, site, |x| floats::exp2(site, x)),
    rule!(math::ExpM1, site, |x| floats::exp_m1(site, x)),
    rule!(math::Log, site, |x| native(site, x, GlLog, ClLog)),
    rule!(math::Log2, site, |x| floats::scaled_log(site, x, LOG2_E)),
    rule!(math::Log10, site, |x| floats::scaled_log(site, x, LOG10_E)),
    rule!(math::Log1p, site, |x| floats::log_1p(site, x)),
    rule!(math::PowF, site, |x, y| floats::pow(site, x, y)),
    rule!(math::FPowI, site, |x, n| formula(site, [x, n.signed()])),
    rule!(math::Sin, site, |x| native(site, x, GlSin, ClSin)),
    rule!(math::Cos, site, |x| native(site, x, GlCos, ClCos)),
    Pattern::new(math::Sincos, |cx, op, operands| {
        expand(cx, op, operands, |site, [x]| Ok(floats::sin_cos(site, x)))
    }),
    rule!(math::Tan, site, |x| native(site, x, GlTan, ClTan)),
    rule!(math::Asin, site, |x| native(site, x, GlAsin, ClAsin)),
    rule!(math::Acos, site, |x| native(site, x, GlAcos, ClAcos)),
    rule!(math::Atan, site, |x| native(site, x, GlAtan, ClAtan)),
    rule!(math::Atan2, site, |y, x| kernel_only(site, [y, x], ClAtan2)),
    rule!(math::Sinh, site, |x| native(site, x, GlSinh, ClSinh)),
    rule!(math::Cosh, site, |x| native(site, x, GlCosh, ClCosh)),
    rule!(math::Tanh, site, |x| native(site, x, GlTanh, ClTanh)),
    rule!(math::Asinh, site, |x| native(site, x, GlAsinh, ClAsinh)),
    rule!(math::Acosh, site, |x| native(site, x, GlAcosh, ClAcosh)),
    rule!(math::Atanh, site, |x| native(site, x, GlAtanh, ClAtanh)),
    rule!(math::Erf, site, |x| kernel_only(site, [x], ClErf)),
    rule!(math::Erfc, site, |x| formula(site, [x])),
    rule!(math::AbsI, |n| n.signed().abs()),
    rule!(math::CtPop, |n| integers::count_ones(n.unsigned())),
    rule!(math::CountLeadingZeros, site, |n| integers::leading_zeros(site, n)),
    rule!(math::CountTrailingZeros, |n| integers::trailing_zeros(n)),
    rule!(math::IPowI, |base, n| integers::power(base, n)),
];
