//! Folds of casts.

use spv_ir::{FloatKind, Fold, OpRef, Type, Value};

use super::constants::{evaluate, fits, fold_ints};
use super::{ExtF, ExtSI, ExtUI, FPToSI, FastMath, IndexCast, Overflow, SIToFP, TruncF, TruncI};
use crate::family::Family;

pub fn element_bits(ty: Type) -> u32 {
    ty.element_or_self().constant_bits()
}

/// Makes `op` a cast of `source`, or gives `source` if that has the right type already.
fn cast_instead(op: OpRef, source: Value) -> Fold {
    let id = op.id;
    if op.ir.ty(source) == op.result_type(0) {
        return source.into();
    }
    Fold::in_place(move |ir| {
        ir.set_operand(id, 0, source);
        // A promise about the value in between says nothing of the source.
        if ir.op(id).is(TruncI) {
            ir.set_attr(id, "overflowFlags", Overflow::Empty.attr());
        }
    })
}

/// Extends or truncates a constant.
pub fn resize(op: OpRef) -> Option<Fold> {
    fold_ints(op, |[a]| Some(a.int(op.is(ExtSI) || op.is(IndexCast))))
}

/// ext(ext(x)) = ext(x)
pub fn extend(op: OpRef) -> Option<Fold> {
    match op.ir.def_of_kind(op.source(), op.kind()) {
        // The main branch's `nneg` holds of the extended value, and need not hold of x.
        Some(inner) if op.attr("nonNeg").is_some() => {
            let id = op.id;
            let source = inner.source();
            Some(Fold::in_place(move |ir| {
                ir.set_operand(id, 0, source);
                ir.remove_attr(id, "nonNeg");
            }))
        }
        Some(inner) => Some(cast_instead(op, inner.source())),
        None => resize(op),
    }
}

/// trunc(ext(x)) and trunc(trunc(x)) are trunc(x), or x
pub fn truncate(op: OpRef) -> Option<Fold> {
    let inner = op
        .operand_def(0)
        .filter(|inner| [ExtSI, ExtUI, TruncI].contains(&inner.kind()));
    match inner.filter(|inner| element_bits(inner.source_type()) >= element_bits(op.result_type(0)))
    {
        Some(inner) => Some(cast_instead(op, inner.source())),
        None => resize(op),
    }
}

/// Converts a constant to another float format, if that loses nothing.
fn convert_exactly(op: OpRef) -> Option<Fold> {
    let to = op.result_type(0).element_or_self().float_kind()?;
    let converted = evaluate(op, op.result_type(0), |[a]| {
        let bits = to.encode(a.float());
        (to.decode(bits).to_bits() == a.float().to_bits()).then_some(bits)
    });
    converted.map(Fold::from)
}

/// ext(trunc(x)) = x, if both may be contracted
pub fn extend_float(op: OpRef) -> Option<Fold> {
    if let Some(inner) = op.ir.def_of_kind(op.source(), TruncF)
        && inner.source_type() == op.result_type(0)
        && [op, inner]
            .into_iter()
            .all(|cast| FastMath::Contract.is_set(cast))
    {
        return Some(inner.source().into());
    }
    convert_exactly(op)
}

/// trunc(ext(x)) is trunc(x), or x, if the extension is to a format that holds all narrower ones
pub fn truncate_float(op: OpRef) -> Option<Fold> {
    if let Some(inner) = op.ir.def_of_kind(op.source(), ExtF)
        && element_bits(op.source_type()) >= 32
        && let from = inner.source_type()
        && let to = op.result_type(0)
        && (from == to || element_bits(from) > element_bits(to))
    {
        return Some(cast_instead(op, inner.source()));
    }
    convert_exactly(op)
}

pub fn int_to_float(op: OpRef) -> Option<Fold> {
    let to = op.result_type(0).element_or_self().float_kind()?;
    let converted = evaluate(op, op.result_type(0), |[a]| {
        let value = a.int(op.is(SIToFP));
        // Bits that f64 cannot hold become one sticky bit, so that the value is rounded only once.
        let high = value.abs() & !0x7FF;
        let low = value.abs() & 0x7FF;
        let is_exact = to == FloatKind::F64 || high >> f64::MANTISSA_DIGITS == 0;
        let sticky = if is_exact {
            value
        } else {
            value.signum() * (high | i128::from(low != 0) << 11)
        };
        Some(to.encode(sticky as f64))
    });
    converted.map(Fold::from)
}

pub fn float_to_int(op: OpRef) -> Option<Fold> {
    fold_ints(op, |[a]| {
        let value = Some(a.float()).filter(|value| value.abs() < 2f64.powi(65))? as i128;
        fits(value, element_bits(op.result_type(0)), op.is(FPToSI)).then_some(value)
    })
}

pub fn bitcast(op: OpRef) -> Option<Fold> {
    crate::memref::same_type(op)
        .or_else(|| evaluate(op, op.result_type(0), |[a]| Some(a.bits)).map(Fold::from))
}
