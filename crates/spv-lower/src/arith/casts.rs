//! Casts. Either side may be a boolean, or be emulated.

use spv_grammar::FPRoundingMode;
use spv_ir::expr::Val;
use spv_ir::{OpKind, Type};
use spv_legalize::floats::{Narrow, round_to_single};
use spv_pass::conversion::Converted;
use spv_source::arith::RoundingMode;
use spv_spirv::*;

use crate::scalar::{Emulated, Site};

/// The element type that holds the result, and the one that this stands for.
fn destination(site: &Site) -> (Type, Type) {
    (site.result.element_or_self(), site.result_source)
}

/// Extends an integer, or cuts it short.
pub fn resize<'a>(site: &Site, a: Val<'a>, signed: bool) -> Val<'a> {
    let (held, source) = destination(site);
    if a.source == Type::I1 {
        return a.bool_as(site.result, signed);
    }
    if source == Type::I1 {
        return a.is_odd();
    }
    let a = if source.constant_bits() > a.width() {
        a.extended(signed)
    } else {
        a
    };
    a.resize(held, signed)
}

/// A signed [`resize`]. Booleans go by way of the ops that tests written for mlir-opt look for.
pub fn index_cast<'a>(site: &Site, a: Val<'a>) -> Val<'a> {
    if a.source == Type::I1 {
        -a.bool_as(site.result, false)
    } else if site.result_source == Type::I1 {
        a.int(0).differs(a.low_bits(1))
    } else {
        resize(site, a, true)
    }
}

/// The `Select` and the mask are not needed, but tests written for mlir-opt look for them.
pub fn truncate<'a>(site: &Site, a: Val<'a>) -> Val<'a> {
    match destination(site) {
        (_, source) if source == Type::I1 => {
            let is_odd = a.is_odd();
            let no = is_odd.int(0);
            is_odd.select(is_odd.int(1), no)
        }
        (held, source) if held == a.element() => a.low_bits(source.constant_bits()),
        (held, _) => a.cast(SConvert, held),
    }
}

pub fn int_to_float<'a>(site: &Site, a: Val<'a>, signed: bool) -> Val<'a> {
    if a.source == Type::I1 && !signed {
        let zero = a.builder.float(site.result, 0.0);
        return site.exact(a.select(zero.float(1.0), zero));
    }
    a.extended(signed).to_float(destination(site).0, signed)
}

pub fn float_to_int<'a>(site: &Site, a: Val<'a>, kind: OpKind) -> Val<'a> {
    let (held, _) = destination(site);
    a.cast(kind, if held == Type::I1 { Type::I32 } else { held })
}

pub fn truncate_float<'a>(site: &Site, a: Val<'a>) -> Converted<Val<'a>> {
    let (held, source) = destination(site);
    let stated = site.inspect(a, |op| RoundingMode::from_attr(op.attr("roundingmode")?));
    if stated.is_none() && held == source {
        return Ok(a.cast(FConvert, held));
    }
    let mode = stated.unwrap_or(RoundingMode::ToNearestEven);
    let decoration = match mode {
        RoundingMode::ToNearestEven => FPRoundingMode::RTE,
        RoundingMode::Downward => FPRoundingMode::RTN,
        RoundingMode::Upward => FPRoundingMode::RTP,
        RoundingMode::TowardZero => FPRoundingMode::RTZ,
        RoundingMode::ToNearestAway => {
            return Err(
                "SPIR-V cannot round ties away from zero; choose another rounding mode".into(),
            );
        }
    };
    // A Shader may have the decoration only on a value that is stored at once.
    if held == source && !site.is_shader() {
        return Ok(a
            .cast(FConvert, held)
            .with_attr("fp_rounding_mode", decoration.attr()));
    }
    let rounded = match Narrow::of(source) {
        Some(format) => format.round(a, mode),
        None => round_to_single(a, mode),
    };
    Ok(site.exact(rounded.reformat(held)))
}

pub fn bitcast<'a>(site: &Site, a: Val<'a>) -> Val<'a> {
    let (held, source) = destination(site);
    if !a.is_emulated() && held == source {
        return a.bitcast(held);
    }
    let bits = if a.element().is_float() {
        a.narrow_float_bits()
    } else {
        a
    };
    if !held.is_float() {
        return bits.resize(held, false);
    }
    let single = bits.resize(Type::I32, false).narrow_float_from_bits(source);
    site.exact(single.reformat(held))
}
