//! Scalars on the host. Each is held as its zero-extended bits in a `u64`, and an `index` has all 64.

use anyhow::{Context, Result, ensure};
use spv_ir::{FloatKind, Type, TypeKind, sign_extend, truncate};
use spv_reflect::ScalarType;

/// The bits of an `index` on the host.
pub const HOST_INDEX_WIDTH: u32 = 64;

/// Whether `value` is a signed or an unsigned integer of `width` bits.
fn fits(value: i128, width: u32) -> bool {
    (-(1 << (width - 1))..1 << width).contains(&value)
}

/// The number that little-endian `bytes` spell.
pub(crate) fn from_bytes(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

/// The format of a float type.
pub fn float_kind(ty: ScalarType) -> Option<FloatKind> {
    match ty {
        ScalarType::F16 => Some(FloatKind::F16),
        ScalarType::Bf16 => Some(FloatKind::BF16),
        ScalarType::F32 => Some(FloatKind::F32),
        ScalarType::F64 => Some(FloatKind::F64),
        ScalarType::SmallFloat(small) => FloatKind::from_name(small.name()),
        _ => None,
    }
}

/// The IR's type for `ty`. An `index` counts as an integer.
pub(crate) fn ir_type(ty: ScalarType) -> Type {
    float_kind(ty).map_or(Type::int(ty.bits(HOST_INDEX_WIDTH)), |kind| {
        Type::new(TypeKind::Float(kind))
    })
}

/// Rounds to a float type, and wraps to an integer type.
pub fn from_f64(ty: ScalarType, value: f64) -> u64 {
    match float_kind(ty) {
        Some(kind) => kind.encode(value),
        None => truncate(value as i64 as u64, ty.bits(HOST_INDEX_WIDTH)),
    }
}

/// The value of a float, or `None` for an integer type.
pub(crate) fn to_f64(ty: ScalarType, bits: u64) -> Option<f64> {
    Some(float_kind(ty)?.decode(bits))
}

/// Reads `1,2,3`, in brackets or not.
pub fn parse_list(ty: ScalarType, text: &str) -> Result<Vec<u64>> {
    text.trim_start_matches('[')
        .trim_end_matches(']')
        .split(',')
        .map(|part| parse(ty, part.trim()))
        .collect()
}

fn parse(ty: ScalarType, text: &str) -> Result<u64> {
    let malformed = || format!("'{text}' is not a literal of type {ty}");
    if ty.is_float() {
        // An f32 is read directly, since a detour through f64 would round twice.
        let value = if ty == ScalarType::F32 {
            text.parse::<f32>().map(f64::from)
        } else {
            text.parse()
        };
        let value = value.ok().with_context(malformed)?;
        let bits = from_f64(ty, value);
        // A small format may have no infinity, and give NaN or its greatest number instead.
        let rounded = to_f64(ty, bits).unwrap_or(value);
        let overflows = if text.contains(|c: char| c.is_ascii_digit()) {
            !rounded.is_finite() || value.abs() > 1.0 && value.abs() > 1.5 * rounded.abs()
        } else {
            rounded.is_finite()
        };
        ensure!(!overflows, "{text} does not fit in {ty}");
        return Ok(bits);
    }
    let value = match (ty, text) {
        (ScalarType::I1, "true" | "True") => Ok(1),
        (ScalarType::I1, "false" | "False") => Ok(0),
        _ => text
            .strip_prefix("0x")
            .map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16)),
    };
    let value = value.ok().with_context(malformed)?;
    let width = ty.bits(HOST_INDEX_WIDTH);
    let is_too_large = ty == ScalarType::Index && value > i64::MAX.into();
    ensure!(
        fits(value, width) && !is_too_large,
        "{text} does not fit in {ty}"
    );
    Ok(truncate(value as u64, width))
}

pub(crate) fn show(ty: ScalarType, unsigned: bool, bits: u64) -> String {
    match to_f64(ty, bits) {
        Some(value) if ty == ScalarType::F64 => format!("{value:?}"),
        Some(value) => format!("{:?}", value as f32),
        None if ty == ScalarType::I1 => (bits != 0).to_string(),
        None if unsigned => bits.to_string(),
        None => sign_extend(bits, ty.bits(HOST_INDEX_WIDTH)).to_string(),
    }
}
