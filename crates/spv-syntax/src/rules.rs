//! What builtin types and attributes must be like, whether they come from text or from bytecode.

use std::borrow::Cow;

use spv_ir::{Attr, AttrKind, DenseStrings, SparseElements, Type, TypeKind, Writer};

pub const MAX_INTEGER_BITS: u32 = (1 << 24) - 1;

pub fn is_complex_element(ty: Type) -> bool {
    ty.is_int() || ty.is_float()
}

pub fn is_vector_element(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Custom(custom) => custom.is_vector_element(),
        _ => ty.is_scalar(),
    }
}

pub fn is_tensor_element(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Complex(_) | TypeKind::Vector { .. } | TypeKind::Custom(_) => true,
        _ => ty.is_scalar(),
    }
}

pub fn is_memref_element(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Complex(_) | TypeKind::Vector { .. } | TypeKind::MemRef { .. } => true,
        TypeKind::Custom(custom) => custom.is_memref_element(),
        _ => ty.is_scalar(),
    }
}

pub fn is_memory_space(attr: Attr) -> bool {
    match attr.kind() {
        AttrKind::Int(..) | AttrKind::String(..) | AttrKind::Dictionary(_) | AttrKind::Enum(..) => {
            true
        }
        AttrKind::Custom(_) => !attr.is_builtin_custom(),
        _ => false,
    }
}

/// The type of the numbers in an element of type `element`.
pub fn number_type(element: Type) -> Type {
    match *element.kind() {
        TypeKind::Complex(part) => part,
        _ => element,
    }
}

/// `1, 2, 3`, as errors show shapes.
pub fn joined(numbers: &[i64]) -> String {
    Writer::text(|w| w.list(numbers, |w, &number| w.int(number)))
}

/// Numbers of type `number` with their spare bits cleared, since equal numbers must have equal bytes.
pub fn without_padding<'b>(number: Type, bytes: impl Into<Cow<'b, [u8]>>) -> Cow<'b, [u8]> {
    let size = number.dense_size();
    let top_mask = 0xFF_u8.unbounded_shr(8 * size as u32 - number.constant_bits());
    let mut bytes = bytes.into();
    if top_mask != 0xFF {
        for top in bytes.to_mut().iter_mut().skip(size - 1).step_by(size) {
            *top &= top_mask;
        }
    }
    bytes
}

/// The dense elements of type `ty` that `bytes` holds: one for a splat, or all. Booleans may be eight to a byte.
pub fn dense_from_raw(ty: Type, bytes: Cow<[u8]>) -> Option<Attr> {
    let element = ty.element_or_self();
    let number = number_type(element);
    let count = ty.element_count()?;
    let length = bytes.len() as u64;
    if element.bits() == Some(1) && !matches!(*bytes, [0 | 0xFF]) {
        if length != count.div_ceil(8) {
            return None;
        }
        let bit = |index: usize| bytes[index / 8] >> (index % 8) & 1;
        return Some(Attr::dense_from_bytes(
            ty,
            &Vec::from_iter((0..count as usize).map(bit)),
        ));
    }
    let size = element.dense_size() as u64;
    let fits = length == size || Some(length) == size.checked_mul(count);
    (number.is_scalar() && fits).then(|| Attr::dense_from_data(ty, without_padding(number, bytes)))
}

/// The attribute, which holds equal strings once.
pub fn dense_strings(mut dense: DenseStrings) -> Attr {
    if dense.strings.is_sorted_by(|left, right| left == right) {
        dense.strings.truncate(1);
    }
    Attr::of(dense)
}

pub fn check_sparse(
    &SparseElements {
        ty,
        indices,
        values,
    }: &SparseElements,
) -> Result<(), String> {
    let index_type = indices
        .ty()
        .filter(|ty| indices.is_dense() && ty.element() == Some(Type::I64));
    let index_shape = index_type
        .and_then(Type::shape)
        .ok_or("expected dense indices")?;
    let is_dense = values.is_dense() || values.is::<DenseStrings>();
    let value_type = values
        .ty()
        .filter(|values| is_dense && values.element() == ty.element());
    let Some(&[count]) = value_type.and_then(Type::shape) else {
        return Err("expected 1-d tensor for sparse element values".into());
    };
    let shape = ty.shape().unwrap_or_default();
    let rank = shape.len() as i64;
    if index_shape != [count, rank] && (rank != 1 || index_shape != [count]) {
        let [ty, indices] = [shape, index_shape].map(joined);
        return Err(format!(
            "expected shape ([{ty}]); inferred shape of indices literal ([{indices}]); \
             inferred shape of values literal ([{count}])"
        ));
    }
    // All rows of a splat are the same.
    let limit = if indices.is_splat() {
        shape.len()
    } else {
        usize::MAX
    };
    let coordinates = Vec::from_iter(indices.ints().take(limit));
    for (row, index) in coordinates.chunks(shape.len().max(1)).enumerate() {
        if !index
            .iter()
            .zip(shape)
            .all(|(coordinate, &size)| (0..size).contains(coordinate))
        {
            let index = joined(index);
            return Err(format!(
                "sparse index #{row} is not contained within the value shape, \
                 with index=[{index}], and type='{ty}'"
            ));
        }
    }
    Ok(())
}
