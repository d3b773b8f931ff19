//! Vulkan's rules for the offsets and strides of data in a buffer (std430).

use spv_grammar::StorageClass;
use spv_ir::Type;

use crate::types::*;

/// A type with its offsets and strides filled in.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The type, laid out.
    pub ty: Type,
    /// `None` if it ends in a runtime array.
    pub size: Option<u32>,
    /// In bytes.
    pub alignment: u32,
}

/// Whether data in `storage` must state its layout.
pub fn needs_explicit_layout(storage: StorageClass) -> bool {
    use StorageClass::*;
    matches!(
        storage,
        Uniform | StorageBuffer | PushConstant | PhysicalStorageBuffer
    )
}

/// Whether `ty` points to a struct that must have offsets, and has none.
pub fn lacks_layout(ty: Type) -> bool {
    let fields = ty
        .get::<PointerType>()
        .filter(|pointer| needs_explicit_layout(pointer.storage));
    let fields = fields.and_then(|pointer| pointer.pointee.get::<StructType>());
    fields.is_some_and(|fields| !fields.has_offsets() && !fields.members().is_empty())
}

/// Lays `ty` out afresh. `None` if it holds a pointer, an image or an identified struct, has something after a
/// runtime array, or exceeds 4 GiB.
pub fn vulkan_layout(ty: Type) -> Option<Layout> {
    if is_scalar(ty) {
        let size = ty.bits()?.div_ceil(8);
        return Some(Layout {
            ty,
            size: Some(size),
            alignment: size,
        });
    }
    if let Some(fields) = ty.get::<StructType>() {
        return struct_layout(fields);
    }
    let element = vulkan_layout(member_type(ty, 0)?)?;
    let stride = element.size?.checked_next_multiple_of(element.alignment)?;
    let alignment = element.alignment;
    if ty.is::<RuntimeArrayType>() {
        return Some(Layout {
            ty: runtime_array_type(element.ty, stride),
            size: None,
            alignment,
        });
    }
    let count = member_count(ty)?;
    let size = Some(stride.checked_mul(count)?);
    match ty {
        _ if ty.is_vector() => Some(Layout {
            ty,
            size,
            alignment: alignment.checked_mul(count.clamp(1, 4).next_power_of_two())?,
        }),
        _ if ty.is::<ArrayType>() => Some(Layout {
            ty: array_type(element.ty, count, stride),
            size,
            alignment,
        }),
        _ => ty.is::<MatrixType>().then_some(Layout {
            ty,
            size,
            alignment,
        }),
    }
}

fn struct_layout(fields: &StructType) -> Option<Layout> {
    if fields.name().is_some() {
        return None;
    }
    let mut members = fields.members().to_vec();
    let mut end = Some(0u32);
    let mut alignment = 1;
    for member in &mut members {
        let layout = vulkan_layout(member.ty)?;
        let offset = end?.checked_next_multiple_of(layout.alignment)?;
        (member.ty, member.offset) = (layout.ty, Some(offset));
        end = match layout.size {
            Some(size) => Some(offset.checked_add(size)?),
            None => None,
        };
        alignment = alignment.max(layout.alignment);
    }
    let size = end.and_then(|end| end.checked_next_multiple_of(alignment));
    Some(Layout {
        ty: StructType::literal(members, fields.decorations().to_vec()),
        size,
        alignment,
    })
}
