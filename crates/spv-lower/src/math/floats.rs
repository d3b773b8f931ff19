//! Signs, rounding and classes of floats.

use spv_grammar::Capability;
use spv_ir::Type;
use spv_spirv::{Bitcast, ClRound, FOrdGreaterThanEqual, IsFinite};

use crate::scalar::Val;

pub fn copy_sign<'a>(x: Val<'a>, sign: Val<'a>) -> Val<'a> {
    let builder = x.builder;
    let bits = x.element().constant_bits();
    if bits != 32
        && !builder.env.allows(if bits == 16 {
            Capability::Int16
        } else {
            Capability::Int64
        })
    {
        let magnitude = x.abs();
        return sign.is_sign_negative().select(-magnitude, magnitude);
    }
    let int = Type::int(bits);
    let sign_bit = -1 << (bits - 1);
    let [sign_mask, value_mask] = [sign_bit, !sign_bit]
        .map(|mask| builder.int(int, mask))
        .map(|mask| mask.broadcast(x.ty));
    let x_bits = x.cast(Bitcast, int);
    let sign_bits = sign.cast(Bitcast, int);
    ((x_bits & value_mask) | (sign_bits & sign_mask)).cast(Bitcast, x.element())
}

/// Ties go away from zero, which GLSL's `Round` does not promise.
pub fn round(x: Val) -> Val {
    if x.builder.is_kernel() {
        return x.unary(ClRound);
    }
    let zero = x.float(0.0);
    let one = x.float(1.0);
    let half = x.float(0.5);
    let magnitude = x.abs();
    let whole = magnitude.floor();
    copy_sign(
        whole
            + (magnitude - whole)
                .compare(FOrdGreaterThanEqual, half)
                .select(one, zero),
        x,
    )
}

/// Only a Kernel has the instruction.
pub fn is_finite(x: Val) -> Val {
    if x.builder.is_shader() {
        !(x.is_nan() | x.is_infinite())
    } else {
        x.cast(IsFinite, Type::I1)
    }
}

pub fn is_normal(x: Val) -> Val {
    let smallest = x
        .source
        .float_kind()
        .map_or(0.0, |format| format.decode(1 << (format.precision() - 1)));
    is_finite(x) & x.abs().compare(FOrdGreaterThanEqual, smallest)
}
