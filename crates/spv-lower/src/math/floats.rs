//! The float functions whose ops tests written for mlir-opt look for.
//!
//! `--target` has replaced those without fastmath flags by then, so these serve the plain pass and the ops that waive
//! accuracy. What has no instruction comes from the shared formulas.

use spv_grammar::Capability;
use spv_ir::expr::Val;
use spv_ir::{OpKind, Type};
use spv_legalize::floats::{self, Narrow, math_function};
use spv_source::math;
use spv_spirv::*;

use crate::scalar::{Site, broadcast};

/// GLSL's transcendental instructions take at most 32 bits.
fn lacks_instructions(site: &Site, x: Val) -> bool {
    x.element() == Type::F64 && !site.is_kernel()
}

/// The shared formula for the op at `site`.
pub fn formula<'a, const N: usize>(site: &Site, operands: [Val<'a>; N]) -> Val<'a> {
    let kind = site.inspect(operands[0], |op| op.kind());
    site.strictly(operands, |operands| math_function(kind, &operands))
}

/// An extended instruction, or the shared formula where there is none for this type.
#[inline]
pub fn native<'a>(site: &Site, x: Val<'a>, gl: OpKind, cl: OpKind) -> Val<'a> {
    if lacks_instructions(site, x) {
        formula(site, [x])
    } else {
        x.unary(site.pick(gl, cl))
    }
}

/// OpenCL's instruction, or the shared formula.
pub fn kernel_only<'a, const N: usize>(site: &Site, operands: [Val<'a>; N], cl: OpKind) -> Val<'a> {
    if site.is_kernel() {
        operands[0].builder.op_on(cl, &operands, operands[0].ty)
    } else {
        formula(site, operands)
    }
}

pub fn sin_cos<'a>(site: &Site, x: Val<'a>) -> [Val<'a>; 2] {
    [(math::Sin, GlSin, ClSin), (math::Cos, GlCos, ClCos)].map(|(kind, gl, cl)| {
        if lacks_instructions(site, x) {
            site.strictly([x], |x| math_function(kind, &x))
        } else {
            x.unary(site.pick(gl, cl))
        }
    })
}

pub fn exp2<'a>(site: &Site, x: Val<'a>) -> Val<'a> {
    if site.is_kernel() {
        x.float(2.0).binary(ClPow, x)
    } else {
        native(site, x, GlExp2, ClPow)
    }
}

/// `plain` of an `f32` that is far from 0, and `small` of one near it, where that would lose every digit.
fn with_series<'a>(
    site: &Site,
    x: Val<'a>,
    plain: impl FnOnce(Val<'a>) -> Val<'a>,
    small: fn(Val) -> Val,
) -> Val<'a> {
    if lacks_instructions(site, x) {
        return formula(site, [x]);
    }
    let wide = if x.element() == Type::F16 {
        x.reformat(Type::F32)
    } else {
        x
    };
    let far = plain(wide);
    far.unless(wide.abs().below(0.25), small(wide))
        .reformat(x.element())
}

pub fn exp_m1<'a>(site: &Site, x: Val<'a>) -> Val<'a> {
    let plain = |x: Val<'a>| x.unary(site.pick(GlExp, ClExp)) - 1.0;
    with_series(site, x, plain, floats::small_exp_m1)
}

pub fn log_1p<'a>(site: &Site, x: Val<'a>) -> Val<'a> {
    let plain = |x: Val<'a>| (x.float(1.0) + x).unary(site.pick(GlLog, ClLog));
    with_series(site, x, plain, floats::small_log_1p)
}

pub fn scaled_log<'a>(site: &Site, x: Val<'a>, factor: f64) -> Val<'a> {
    if lacks_instructions(site, x) {
        return formula(site, [x]);
    }
    let factor = x.float(factor);
    x.unary(site.pick(GlLog, ClLog)) * factor
}

/// GLSL's `Pow` is defined only for a positive base.
pub fn pow<'a>(site: &Site, x: Val<'a>, y: Val<'a>) -> Val<'a> {
    if site.is_kernel() || lacks_instructions(site, x) {
        return kernel_only(site, [x, y], ClPow);
    }
    site.strictly([x, y], |[x, y]| {
        floats::pow(x, y, |base, y| base.binary(GlPow, y))
    })
}

/// GLSL's `Fma` may round twice.
pub fn fma<'a>(site: &Site, operands: [Val<'a>; 3]) -> Val<'a> {
    let kind = if site.is_strict() && site.env.allows(Capability::FMAKHR) {
        KhrFma
    } else {
        site.pick(GlFma, ClFma)
    };
    operands[0].builder.op_on(kind, &operands, operands[0].ty)
}

pub fn trunc<'a>(site: &Site, x: Val<'a>) -> Val<'a> {
    x.below(0.0)
        .select(x.unary(site.pick(GlCeil, ClCeil)), x.floor())
}

pub fn copy_sign<'a>(site: &Site, x: Val<'a>, sign: Val<'a>) -> Val<'a> {
    let width = x.element().constant_bits();
    let has_integer = match width {
        16 => site.env.allows(Capability::Int16),
        64 => site.env.allows(Capability::Int64),
        _ => true,
    };
    if !has_integer {
        let magnitude = x.abs();
        let sign = if width == 16 {
            sign.reformat(Type::F32)
        } else {
            sign
        };
        return floats::is_negative(sign).select(-magnitude, magnitude);
    }
    let int = Type::int(width);
    let sign_bit = -1 << (width - 1);
    let masks = [sign_bit, !sign_bit].map(|mask| x.builder.int(int, mask));
    let [sign_mask, value_mask] = masks.map(|mask| broadcast(mask, x.ty));
    let x_bits = x.bitcast(int);
    let sign_bits = sign.bitcast(int);
    ((x_bits & value_mask) | (sign_bits & sign_mask)).bitcast(x.element())
}

/// Ties go away from zero, which GLSL's `Round` does not promise.
pub fn round<'a>(site: &Site, x: Val<'a>) -> Val<'a> {
    if site.is_kernel() {
        return x.unary(ClRound);
    }
    let zero = x.float(0.0);
    let one = x.float(1.0);
    let half = x.float(0.5);
    let magnitude = x.abs();
    let whole = magnitude.floor();
    let goes_up = (magnitude - whole).compare(FOrdGreaterThanEqual, half);
    copy_sign(site, whole + goes_up.select(one, zero), x)
}

pub fn clamp<'a>(x: Val<'a>, low: Val<'a>, high: Val<'a>) -> Val<'a> {
    x.unless(x.above(high), high).unless(x.below(low), low)
}

/// Only a Kernel has the instruction.
pub fn is_finite<'a>(site: &Site, x: Val<'a>) -> Val<'a> {
    if site.is_shader() {
        !(x.cast(IsNan, Type::I1) | x.cast(IsInf, Type::I1))
    } else {
        x.cast(IsFinite, Type::I1)
    }
}

pub fn is_normal<'a>(site: &Site, x: Val<'a>) -> Val<'a> {
    let least = match Narrow::of(x.source) {
        Some(format) => format.least_normal(),
        None if x.source == Type::F32 => f32::MIN_POSITIVE.into(),
        None => f64::MIN_POSITIVE,
    };
    is_finite(site, x) & x.abs().compare(FOrdGreaterThanEqual, least)
}
