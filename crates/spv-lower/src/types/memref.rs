//! The pointer types of memrefs.

use spv_grammar::{
    Capability, Dim, ImageArrayedInfo, ImageDepthInfo, ImageFormat, ImageSamplerUseInfo,
    ImageSamplingInfo, StorageClass,
};
use spv_ir::{DYNAMIC, Sign, Type, TypeKind, strides_and_offset};
use spv_pass::conversion::Converted;
use spv_pass::require;
use spv_spirv::{self as spirv, EnumAttr, Member, StructType};

use super::array_length;
use crate::Lowering;
use crate::options::KernelMemref;

impl Lowering {
    /// A Shader's memref points to a struct around an array, and a Kernel's to the array or to its first element.
    /// Elements that the target cannot store are packed into 32-bit words.
    pub(super) fn lower_memref(&self, ty: Type) -> Converted<Type> {
        let shape = ty
            .shape()
            .ok_or_else(|| format!("{ty} has no rank; cast it to a ranked memref"))?;
        let storage = ty.memory_space().and_then(StorageClass::from_attr).ok_or_else(|| {
            format!("{ty} has no #spirv.storage_class as its memory space; run --map-memref-spirv-storage-class first")
        })?;
        let mut element = ty.element_or_self();
        if storage == StorageClass::Image {
            return image_pointer(ty, shape.len(), element);
        }
        if element == Type::I1 {
            require!(
                self.options.bool_bits == 8,
                "a boolean can only be stored in 8 bits; set bool-num-bits=8"
            );
            element = Type::I8;
        }
        if self.has_vector_rows(ty) {
            let row = Type::vector(&shape[1..], element);
            return self.lower_memref(Type::memref(&shape[..1], row, None, ty.memory_space()));
        }
        let mut unit = self.lower_element(element, Some(storage))?;
        if self.word_buffers.contains(&ty) {
            unit = Type::int(unit.element_or_self().constant_bits().max(32));
        }
        require!(
            unit.element_or_self() != Type::I1,
            "{ty} holds vectors of booleans, which have no size in SPIR-V; use i8"
        );
        let element_bits = self.stored_bits(element);
        let unit_bits = self.stored_bits(unit);
        let form = if self.env.allows(Capability::Kernel) {
            self.options.kernel_memref
        } else {
            KernelMemref::Struct
        };
        let has_offset =
            spirv::needs_explicit_layout(storage) || form == KernelMemref::StructWithOffset;
        let stride = match unit.shape() {
            _ if !has_offset && form != KernelMemref::StructWithStride => 0,
            // Vulkan aligns three lanes as it does four.
            Some([3]) => unit_bits / 6,
            _ => unit_bits / 8,
        };
        let is_bare = form < KernelMemref::Struct;
        // Only a Shader has arrays of unknown length.
        let lacks_open_arrays =
            is_bare || !self.env.allows(Capability::Shader) && self.env.allows(Capability::Kernel);
        let array = match span(ty, shape)? {
            span if span.is_none() && lacks_open_arrays || form == KernelMemref::Element => {
                return Ok(spirv::pointer_type(unit, storage));
            }
            None => spirv::runtime_array_type(unit, stride),
            Some(span) => {
                let units = span
                    .saturating_mul(element_bits.into())
                    .div_ceil(unit_bits.into());
                spirv::array_type(unit, array_length(ty, units)?, stride)
            }
        };
        let wrapped = || {
            StructType::literal(
                vec![Member::new(array, has_offset.then_some(0))],
                Vec::new(),
            )
        };
        Ok(spirv::pointer_type(
            if is_bare { array } else { wrapped() },
            storage,
        ))
    }

    /// Whether each row of the memref `ty` is held as one vector. A Shader's workgroup memory has only one type, and
    /// this one allows accesses to whole rows and to single elements.
    #[inline]
    pub(crate) fn has_vector_rows(&self, ty: Type) -> bool {
        self.options.optimized
            && matches!(ty.shape(), Some([_, 2 | 4]))
            && matches!(ty.element_or_self().bits(), Some(32 | 64))
            && ty.element_or_self().is_scalar()
            && ty.layout().is_none()
            && ty.memory_space() == Some(StorageClass::Workgroup.attr())
            && self.env.allows(Capability::Shader)
    }

    /// The bits that one element of a type that [`Self::lower_element`] accepts takes in memory.
    fn stored_bits(&self, ty: Type) -> u32 {
        match *ty.kind() {
            TypeKind::Index => self.index_type().constant_bits(),
            TypeKind::Complex(part) => 2 * self.stored_bits(part),
            TypeKind::Vector { shape, element, .. } => {
                shape.iter().product::<i64>() as u32 * self.stored_bits(element)
            }
            _ => ty.constant_bits(),
        }
    }
}

/// How many elements lie between the start of a memref's buffer and its end, if that is static.
fn span(ty: Type, shape: &[i64]) -> Converted<Option<u128>> {
    if shape.contains(&DYNAMIC) {
        return Ok(None);
    }
    if ty.layout().is_none() {
        return Ok(Some(
            shape
                .iter()
                .fold(1, |count: u128, &size| count.saturating_mul(size as u128)),
        ));
    }
    let (strides, offset) =
        strides_and_offset(ty).ok_or_else(|| format!("the layout of {ty} is not strided"))?;
    if offset == DYNAMIC || strides.contains(&DYNAMIC) {
        return Ok(None);
    }
    let dimensions = || {
        shape
            .iter()
            .zip(&strides)
            .map(|(&size, &stride)| (size as u128, stride.max(0) as u128))
    };
    // The padding after the last row counts, as it does upstream.
    let padded = dimensions()
        .map(|(size, stride)| size * stride)
        .max()
        .unwrap_or(0);
    let last = dimensions().fold(0, |last: u128, (size, stride)| {
        last.saturating_add(size.saturating_sub(1) * stride)
    });
    Ok(Some(if shape.contains(&0) {
        0
    } else {
        padded
            .max(last.saturating_add(1))
            .saturating_add(offset.max(0) as u128)
    }))
}

fn image_pointer(ty: Type, rank: usize, element: Type) -> Converted<Type> {
    let dim = rank
        .checked_sub(1)
        .and_then(|index| [Dim::Dim1D, Dim::Dim2D, Dim::Dim3D].get(index).copied());
    let format = match (element.bits(), element.sign()) {
        _ if element == Type::F32 => ImageFormat::R32f,
        _ if element == Type::F16 => ImageFormat::R16f,
        (Some(32), Some(Sign::Unsigned)) => ImageFormat::R32ui,
        (Some(32), Some(_)) => ImageFormat::R32i,
        (Some(16), Some(Sign::Unsigned)) => ImageFormat::R16ui,
        (Some(16), Some(_)) => ImageFormat::R16i,
        _ => {
            return Err(format!(
                "{ty} is an image, whose elements must be integers or floats of 16 or 32 bits"
            )
            .into());
        }
    };
    let image = Type::of(spirv::ImageType {
        element,
        dim: dim
            .ok_or_else(|| format!("{ty} is an image, which must have 1, 2 or 3 dimensions"))?,
        depth: ImageDepthInfo::DepthUnknown,
        arrayed: ImageArrayedInfo::NonArrayed,
        sampling: ImageSamplingInfo::SingleSampled,
        sampler_use: ImageSamplerUseInfo::NeedSampler,
        format,
        access: None,
    });
    Ok(spirv::pointer_type(
        Type::of(spirv::SampledImageType { image }),
        StorageClass::UniformConstant,
    ))
}
