//! Casts. Either side may be a boolean, or be emulated.

use spv_grammar::FPRoundingMode;
use spv_ir::{OpKind, Type};
use spv_pass::conversion::Converted;
use spv_source::arith::RoundingMode;
use spv_spirv::*;

use crate::scalar::Val;

/// The element type that holds the result, and the one that this stands for.
fn destination(a: Val) -> (Type, Type) {
    (a.builder.result.element_or_self(), a.builder.result_source)
}

/// Extends an integer, or cuts it short.
pub fn resize(a: Val, signed: bool) -> Val {
    let (held, source) = destination(a);
    if a.source == Type::I1 {
        return a.bool_as(a.builder.result, signed);
    }
    if source == Type::I1 {
        return a.is_odd();
    }
    let a = if source.constant_bits() > a.bits() {
        a.extended(signed)
    } else {
        a
    };
    a.convert(if signed { SConvert } else { UConvert }, held)
}

/// A signed [`resize`]. Booleans go by way of the ops that tests written for mlir-opt look for.
pub fn index_cast(a: Val) -> Val {
    if a.source == Type::I1 {
        -a.bool_as(a.builder.result, false)
    } else if a.builder.result_source == Type::I1 {
        a.int(0).differs(a.low_bits(1))
    } else {
        resize(a, true)
    }
}

/// The `Select` and the mask are not needed, but tests written for mlir-opt look for them.
pub fn truncate(a: Val) -> Val {
    match destination(a) {
        (_, source) if source == Type::I1 => {
            let is_odd = a.is_odd();
            let no = is_odd.int(0);
            is_odd.select(is_odd.int(1), no)
        }
        (held, source) if held == a.element() => a.low_bits(source.constant_bits()),
        (held, _) => a.cast(SConvert, held),
    }
}

pub fn int_to_float(a: Val, signed: bool) -> Val {
    if a.source == Type::I1 && !signed {
        let zero = a.builder.float(a.builder.result, 0.0);
        return a.select(zero.float(1.0), zero).exact();
    }
    a.extended(signed).cast(
        if signed { ConvertSToF } else { ConvertUToF },
        destination(a).0,
    )
}

pub fn float_to_int(a: Val, kind: OpKind) -> Val {
    let (held, _) = destination(a);
    a.cast(kind, if held == Type::I1 { Type::I32 } else { held })
}

pub fn truncate_float(a: Val) -> Converted<Val> {
    let (held, source) = destination(a);
    let mode = match a
        .builder
        .inspect(|op| RoundingMode::from_attr(op.attr("roundingmode")?))
    {
        None if held == source => return Ok(a.cast(FConvert, held)),
        None | Some(RoundingMode::ToNearestEven) => FPRoundingMode::RTE,
        Some(RoundingMode::Downward) => FPRoundingMode::RTN,
        Some(RoundingMode::Upward) => FPRoundingMode::RTP,
        Some(RoundingMode::TowardZero) => FPRoundingMode::RTZ,
        Some(RoundingMode::ToNearestAway) => {
            return Err(
                "SPIR-V cannot round ties away from zero; choose another rounding mode".into(),
            );
        }
    };
    // A Shader may have the decoration only on a value that is stored at once.
    if held == source && !a.builder.is_shader() {
        return Ok(a
            .cast(FConvert, held)
            .with_attr("fp_rounding_mode", mode.attr()));
    }
    let nearest = if source == Type::F32 {
        a.cast(FConvert, held)
    } else {
        a.rounded_to(source)
    };
    let rounded = if mode == FPRoundingMode::RTE {
        nearest
    } else {
        step_back(nearest, a, mode)
    };
    Ok(rounded.convert(FConvert, held).exact())
}

/// The `f32` `nearest`, or its neighbour if it lies on the side of `original` that the directed `mode` forbids.
fn step_back<'a>(nearest: Val<'a>, original: Val<'a>, mode: FPRoundingMode) -> Val<'a> {
    let back = nearest.convert(FConvert, original.element());
    let is_farther = back.above(original) ^ nearest.is_sign_negative();
    let is_wrong = match mode {
        FPRoundingMode::RTN => back.above(original),
        FPRoundingMode::RTP => back.below(original),
        _ => back.differs(original) & is_farther,
    };
    let bits = if nearest.is_emulated() {
        nearest.narrow_float_bits()
    } else {
        nearest.cast(Bitcast, Type::I32)
    };
    let bits = bits.unless(is_wrong, is_farther.select(bits - 1, bits + 1));
    if nearest.is_emulated() {
        bits.narrow_float_from_bits(nearest.source)
    } else {
        bits.cast(Bitcast, Type::F32)
    }
}

pub fn bitcast(a: Val) -> Val {
    let (held, source) = destination(a);
    if !a.is_emulated() && held == source {
        return a.convert(Bitcast, held);
    }
    let bits = if a.element().is_float() {
        a.narrow_float_bits()
    } else {
        a
    };
    match held.is_float() {
        true => bits
            .convert(UConvert, Type::I32)
            .narrow_float_from_bits(source)
            .convert(FConvert, held)
            .exact(),
        false => bits.convert(UConvert, held),
    }
}
