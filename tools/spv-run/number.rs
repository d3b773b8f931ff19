//! Scalars on the host. Each is held as its zero-extended bits in a `u64`, and an `index` has all 64.

use anyhow::{Context, Result, ensure};
use rustc_apfloat::ieee::{BFloat, Double, Half};
use rustc_apfloat::{Float, FloatConvert};
use spv_ir::{sign_extend, truncate};
use spv_reflect::ScalarType;

pub const HOST_INDEX_WIDTH: u32 = 64;

/// Whether `value` is a signed or an unsigned integer of `width` bits.
fn fits(value: i128, width: u32) -> bool {
    (-(1 << (width - 1))..1 << width).contains(&value)
}

/// The number that little-endian `bytes` spell.
pub fn from_bytes(bytes: &[u8]) -> u64 {
    let mut word = [0; 8];
    word[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(word)
}

fn convert<From: FloatConvert<To>, To: Float>(bits: u64) -> u64 {
    From::from_bits(bits.into())
        .convert(&mut false)
        .value
        .to_bits() as u64
}

/// Rounds to a float type, and wraps to an integer type.
pub fn from_f64(ty: ScalarType, value: f64) -> u64 {
    match ty {
        ScalarType::F16 => convert::<Double, Half>(value.to_bits()),
        ScalarType::Bf16 => convert::<Double, BFloat>(value.to_bits()),
        ScalarType::F32 => (value as f32).to_bits().into(),
        ScalarType::F64 => value.to_bits(),
        _ => truncate(value as i64 as u64, ty.bits(HOST_INDEX_WIDTH)),
    }
}

/// The value of a float, or `None` for an integer type.
pub fn to_f64(ty: ScalarType, bits: u64) -> Option<f64> {
    match ty {
        ScalarType::F16 => Some(f64::from_bits(convert::<Half, Double>(bits))),
        ScalarType::Bf16 => Some(f64::from_bits(convert::<BFloat, Double>(bits))),
        ScalarType::F32 => Some(f32::from_bits(bits as u32).into()),
        ScalarType::F64 => Some(f64::from_bits(bits)),
        _ => None,
    }
}

pub fn parse(ty: ScalarType, text: &str) -> Result<u64> {
    let malformed = || format!("'{text}' is not a literal of type {ty}");
    if ty.is_float() {
        // An f32 is read directly, since a detour through f64 would round twice.
        let value = if ty == ScalarType::F32 {
            text.parse::<f32>().map(f64::from)
        } else {
            text.parse()
        };
        let bits = from_f64(ty, value.ok().with_context(malformed)?);
        let overflows = to_f64(ty, bits).is_some_and(f64::is_infinite)
            && text.contains(|c: char| c.is_ascii_digit());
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

pub fn show(ty: ScalarType, unsigned: bool, bits: u64) -> String {
    match to_f64(ty, bits) {
        Some(value) if ty == ScalarType::F64 => format!("{value:?}"),
        Some(value) => format!("{:?}", value as f32),
        None if ty == ScalarType::I1 => (bits != 0).to_string(),
        None if unsigned => bits.to_string(),
        None => sign_extend(bits, ty.bits(HOST_INDEX_WIDTH)).to_string(),
    }
}
