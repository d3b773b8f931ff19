//! Constants, which keep their value in whatever type holds them.

use spv_ir::{Attr, AttrKind, Op, Reason, Remedy, Type, Value};
use spv_pass::conversion::{Converted, Decline};
use spv_pass::require;

use crate::Cx;

/// Lowers the constant of any dialect that has its value as the attribute `value`.
pub fn lower(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let source = cx.ir.op(op).result_type(0);
    let mut value = cx.ir.op(op).required("value");
    let is_single =
        source.is_scalar() || source.element_count() == Some(1) && !source.is_scalable();
    let ty = cx.convert_type(if is_single {
        source.element_or_self()
    } else {
        source
    })?;
    value = spv_legalize::dense_elements(value).map_err(|problem| {
        cx.emit(cx.ir.op(op).plain_error(problem));
        Decline::from("give the constant's elements in the file's dialect_resources, after four bytes of alignment")
    })?;
    if value.ty() != Some(ty) || !(ty.is_scalar() || value.is_dense()) {
        let element = cx.convert_type(source.element_or_self())?;
        value = convert(value, ty, element)?;
    }
    let new = spv_spirv::constant(cx.ir, value, ty);
    cx.replace(op, &[new])
}

/// `value` as a constant of type `ty`, whose scalars are of type `element`.
fn convert(value: Attr, ty: Type, element: Type) -> Converted<Attr> {
    let (AttrKind::Int(source, _) | AttrKind::Float(source, _) | AttrKind::Dense(source, _)) =
        *value.kind()
    else {
        return Err(
            "only numbers and dense elements become SPIR-V constants; write it as dense<...>"
                .into(),
        );
    };
    let from = source.element_or_self();
    require!(
        from.is_scalar(),
        "SPIR-V constants hold integers and floats, not {from}"
    );
    let held = |bits| held_bits(Attr::from_bits(from, bits), element);
    if ty.is_scalar()
        && let Some(bits) = value.splat_value().and_then(Attr::as_bits)
    {
        return Ok(Attr::from_bits(element, held(bits)?));
    }
    let count = value.element_bits().len();
    let elements = value
        .element_bits()
        .take(if value.is_splat() { 1 } else { count })
        .map(held);
    let shaped = if ty.is_vector() {
        ty
    } else {
        Type::tensor(&[count as i64], element)
    };
    Ok(Attr::dense_from_bits(
        shaped,
        elements.collect::<Converted<Vec<_>>>()?,
    ))
}

/// The bits with which type `to` holds `number`.
#[inline]
fn held_bits(number: Attr, to: Type) -> Converted<u64> {
    if let Some(int) = number.as_i64() {
        let bits = to.constant_bits();
        if bits < 64 && int >> bits != 0 && int >> (bits - 1) != -1 {
            let problem = format!("{int} does not fit the {bits} bits that index has here");
            return Err(Reason::with_remedy(
                problem,
                Remedy::WideIndex,
                "give the target Int64 and set use-64bit-index=true",
            ));
        }
        return Ok(int as u64);
    }
    Ok(match to.float_kind().zip(number.as_f64()) {
        Some((format, float)) if number.ty() != Some(to) => format.encode(float),
        _ => number.as_bits().unwrap_or(0),
    })
}
