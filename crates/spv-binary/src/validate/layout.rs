//! The offsets and strides of buffers. SPIR-V wants them stated and free of overlap, and Vulkan wants them aligned.

use spv_grammar::{Capability, Decoration, Enumerant, StorageClass};
use spv_ir::{Result, Type};
use spv_spirv::{self as spirv, MatrixType, Member, PointerType, StructType};

use super::shapes::{Array, Numbers, without_arrays};
use super::types::{has, is_block, is_buffer_block, number};
use super::{Validator, require};

/// The alignments that Vulkan's "Offset and Stride Assignment" defines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Rules {
    /// Nothing is aligned.
    Unaligned,
    Scalar,
    /// std430
    Base,
    /// std140
    Extended,
}

/// The alignment of a struct, an array or a matrix in a uniform buffer, and what a vector must not straddle.
const ROW: u64 = 16;

/// How the matrices of a member lie.
#[derive(Clone, Copy)]
struct Matrices {
    stride: u64,
    is_row_major: bool,
}

impl Matrices {
    /// For a type that is no member.
    const UNSTATED: Self = Self {
        stride: 0,
        is_row_major: false,
    };

    fn of(member: &Member) -> Self {
        Self {
            stride: number(&member.decorations, Decoration::MatrixStride)
                .unwrap_or(0)
                .into(),
            is_row_major: has(&member.decorations, Decoration::RowMajor),
        }
    }

    /// The vector that is contiguous in `matrix`, and how many of them it has.
    fn vectors(self, matrix: &MatrixType) -> (Type, u64) {
        match self.is_row_major {
            true => (
                Type::vector(&[matrix.columns.into()], matrix.element()),
                matrix.rows().into(),
            ),
            false => (matrix.column, matrix.columns.into()),
        }
    }
}

/// The bytes up to the end of the data in `ty`. An array of unknown length counts as empty.
fn size(ty: Type, matrices: Matrices) -> u64 {
    if let Some(fields) = ty.get::<StructType>() {
        let end = |member: &Member| {
            u64::from(member.offset.unwrap_or(0))
                .saturating_add(size(member.ty, Matrices::of(member)))
        };
        fields.members().iter().map(end).max().unwrap_or(0)
    } else if let Some(array) = Array::of(ty) {
        let (Some(count @ 1..), Some(stride)) = (array.count, array.stride) else {
            return 0;
        };
        (u64::from(stride) * u64::from(count - 1)).saturating_add(size(array.element, matrices))
    } else if let Some(matrix) = ty.get::<MatrixType>() {
        let (vector, count) = matrices.vectors(matrix);
        matrices.stride * (count - 1) + size(vector, matrices)
    } else if ty.is::<PointerType>() {
        8
    } else {
        let lanes = Numbers::of(ty).and_then(Numbers::lanes);
        scalar_size(ty) * u64::from(lanes.unwrap_or(0))
    }
}

/// The bytes of a pointer, or of one of the numbers in a scalar or a vector.
fn scalar_size(ty: Type) -> u64 {
    match Numbers::of(ty) {
        Some(numbers) => numbers.bits.div_ceil(8).max(1).into(),
        None if ty.is::<PointerType>() => 8,
        None => 1,
    }
}

fn alignment(ty: Type, matrices: Matrices, rules: Rules) -> u64 {
    let of_parts = if let Some(fields) = ty.get::<StructType>() {
        fields
            .members()
            .iter()
            .map(|member| alignment(member.ty, Matrices::of(member), rules))
            .max()
            .unwrap_or(1)
    } else if let Some(array) = Array::of(ty) {
        alignment(array.element, matrices, rules)
    } else if let Some(matrix) = ty.get::<MatrixType>() {
        alignment(matrices.vectors(matrix).0, matrices, rules)
    } else {
        return match rules {
            Rules::Unaligned => 1,
            Rules::Scalar => scalar_size(ty),
            Rules::Base | Rules::Extended => {
                let lanes = Numbers::of(ty).and_then(Numbers::lanes).unwrap_or(1);
                scalar_size(ty) * u64::from(lanes.min(4).next_power_of_two())
            }
        };
    };
    if rules == Rules::Extended {
        of_parts.max(ROW)
    } else {
        of_parts
    }
}

impl Validator<'_> {
    /// Checks what a variable or a physical pointer in `storage` holds. A driver would have to guess an open layout.
    pub(super) fn check_buffer(&mut self, ty: Type, storage: StorageClass) -> Result {
        // An array of descriptors lies in no memory.
        let ty = if storage == StorageClass::PhysicalStorageBuffer && !is_block(without_arrays(ty))
        {
            ty
        } else {
            without_arrays(ty)
        };
        self.check_laid_out(ty, storage)
    }

    /// Checks a type that an untyped pointer is used as. Only Vulkan says which of those are laid out.
    pub(super) fn check_untyped_layout(&mut self, ty: Type, storage: StorageClass) -> Result {
        let stride = Array::of(ty).map(|array| array.stride);
        let is_heap = storage == StorageClass::UniformConstant
            && self.env.allows(Capability::DescriptorHeapEXT);
        if self.vulkan.is_none() || !is_heap && !spirv::needs_explicit_layout(storage) {
            return Ok(());
        }
        if is_block(without_arrays(ty)) {
            return self.check_laid_out(without_arrays(ty), storage);
        }
        require!(
            self,
            stride != Some(Some(0)),
            "'{ty}' lies in {} memory, so it needs a stride",
            storage.spelled()
        );
        self.check_laid_out(ty, storage)
    }

    fn check_laid_out(&mut self, ty: Type, storage: StorageClass) -> Result {
        let is_uniform = storage == StorageClass::Uniform && !is_buffer_block(ty);
        let rules = match self.vulkan {
            None => Rules::Unaligned,
            Some(vulkan) if vulkan.has_scalar_layout => Rules::Scalar,
            Some(vulkan) if is_uniform && !vulkan.has_standard_uniforms => Rules::Extended,
            Some(_) => Rules::Base,
        };
        if !self.is_shader() || !self.valid_layouts.insert((ty, rules)) {
            return Ok(());
        }
        match Array::of(ty) {
            Some(array) if array.stride != Some(0) && !without_arrays(ty).is::<MatrixType>() => {
                self.check_strides(ty, Matrices::UNSTATED, 0, storage, rules)
            }
            _ => self.check_members(ty, 0, storage, rules),
        }
    }

    /// `start` is the offset of the struct `ty` in its buffer.
    fn check_members(&self, ty: Type, start: u64, storage: StorageClass, rules: Rules) -> Result {
        let Some(fields) = ty.get::<StructType>() else {
            return Ok(());
        };
        let mut members = Vec::from_iter(fields.members().iter().enumerate());
        members.sort_by_key(|(_, member)| member.offset);
        let mut end = 0;
        for (index, member) in members {
            self.check_stated(ty, member, storage)?;
            let Some(offset) = member.offset.map(u64::from) else {
                continue;
            };
            let matrices = Matrices::of(member);
            require!(
                self,
                offset >= end,
                "member {index} of '{ty}' starts at {offset}, within the one before it, which ends at {end}"
            );
            // From Vulkan 1.1, a vector need only keep within 16 bytes.
            let is_relaxed = Numbers::of(member.ty).is_some_and(Numbers::is_vector)
                && matches!(rules, Rules::Base | Rules::Extended)
                && self.vulkan.is_some_and(|vulkan| vulkan.minor > 0);
            let aligned = alignment(
                member.ty,
                matrices,
                if is_relaxed { Rules::Scalar } else { rules },
            );
            require!(
                self,
                offset % aligned == 0,
                "member {index} of '{ty}' starts at {offset}, which is not a multiple of {aligned}"
            );
            let length = size(member.ty, matrices);
            let within_row = (start + offset) % ROW;
            require!(
                self,
                !is_relaxed || within_row == 0 || within_row + length <= ROW,
                "member {index} of '{ty}' is a vector that straddles a multiple of {ROW} bytes"
            );
            self.check_strides(member.ty, matrices, start + offset, storage, rules)?;
            end = offset.saturating_add(length);
            if rules != Rules::Scalar
                && (member.ty.is::<StructType>() || Array::of(member.ty).is_some())
            {
                end = end.checked_next_multiple_of(aligned).unwrap_or(u64::MAX);
            }
        }
        Ok(())
    }

    fn check_stated(&self, holder: Type, member: &Member, storage: StorageClass) -> Result {
        let lacks = |ty: Type, what| {
            Err(self.error(format_args!(
                "'{ty}' lies in {} memory, so it needs {what}",
                storage.spelled()
            )))
        };
        let has = |wanted| has(&member.decorations, wanted);
        if member.offset.is_none() && !has(Decoration::OffsetIdEXT) && !has(Decoration::Offset) {
            return lacks(holder, "offsets");
        }
        let mut part = member.ty;
        while let Some(array) = Array::of(part) {
            if array.stride == Some(0) {
                return lacks(part, "a stride");
            }
            part = array.element;
        }
        if part.is::<MatrixType>()
            && !(has(Decoration::MatrixStride)
                && (has(Decoration::RowMajor) || has(Decoration::ColMajor)))
        {
            return lacks(part, "a MatrixStride, and RowMajor or ColMajor");
        }
        if Numbers::of(part).is_some_and(|numbers| numbers.element == Type::I1) {
            return lacks(part, "a size, which a boolean lacks");
        }
        Ok(())
    }

    fn check_strides(
        &self,
        ty: Type,
        matrices: Matrices,
        start: u64,
        storage: StorageClass,
        rules: Rules,
    ) -> Result {
        let (element, stride) = match (Array::of(ty), ty.get::<MatrixType>()) {
            (
                Some(Array {
                    element,
                    stride: Some(stride),
                    ..
                }),
                _,
            ) => (element, stride.into()),
            (Some(array), _) => {
                return self.check_strides(array.element, matrices, start, storage, rules);
            }
            (_, Some(matrix)) => (matrices.vectors(matrix).0, matrices.stride),
            _ => return self.check_members(ty, start, storage, rules),
        };
        let length = size(element, matrices);
        require!(
            self,
            stride >= length,
            "the stride of '{ty}' is {stride}, but each element takes {length} bytes"
        );
        let aligned = alignment(ty, matrices, rules);
        require!(
            self,
            stride % aligned == 0,
            "the stride of '{ty}' is {stride}, which is not a multiple of {aligned}"
        );
        self.check_strides(element, matrices, start, storage, rules)
    }
}
