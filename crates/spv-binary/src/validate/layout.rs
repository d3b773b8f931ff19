//! The offsets and strides of buffers. SPIR-V wants them stated and free of overlap, and Vulkan wants them aligned.

use spv_grammar::{Decoration, Enumerant, StorageClass};
use spv_ir::{Result, Type};
use spv_spirv::{
    self as spirv, ArrayType, MatrixType, Member, PointerType, StructType, array_parts,
};

use super::types::{has, is_block, number, without_arrays};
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
    } else if let Some(array) = ty.get::<ArrayType>() {
        (u64::from(array.stride) * u64::from(array.count - 1))
            .saturating_add(size(array.element, matrices))
    } else if let Some(matrix) = ty.get::<MatrixType>() {
        let (vector, count) = matrices.vectors(matrix);
        matrices.stride * (count - 1) + size(vector, matrices)
    } else if ty.is::<PointerType>() {
        8
    } else {
        spirv::size_in_bytes(ty).unwrap_or(0)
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
    } else if let Some((element, _)) = array_parts(ty) {
        alignment(element, matrices, rules)
    } else if let Some(matrix) = ty.get::<MatrixType>() {
        alignment(matrices.vectors(matrix).0, matrices, rules)
    } else {
        return match rules {
            Rules::Unaligned => 1,
            Rules::Scalar => size(ty.element_or_self(), matrices).max(1),
            Rules::Base | Rules::Extended => size(ty, matrices).next_power_of_two(),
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
        let is_buffer_block = ty
            .get::<StructType>()
            .is_some_and(|fields| has(fields.decorations(), Decoration::BufferBlock));
        let is_uniform = storage == StorageClass::Uniform && !is_buffer_block;
        let rules = match self.vulkan {
            None => Rules::Unaligned,
            Some(vulkan) if vulkan.has_scalar_layout => Rules::Scalar,
            Some(vulkan) if is_uniform && !vulkan.has_standard_uniforms => Rules::Extended,
            Some(_) => Rules::Base,
        };
        if !self.is_shader() || !self.valid_layouts.insert((ty, rules)) {
            return Ok(());
        }
        match array_parts(ty) {
            Some((_, 1..)) if !without_arrays(ty).is::<MatrixType>() => self.check_strides(
                ty,
                Matrices {
                    stride: 0,
                    is_row_major: false,
                },
                0,
                storage,
                rules,
            ),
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
            let is_relaxed = member.ty.is_vector()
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
                && (member.ty.is::<StructType>() || array_parts(member.ty).is_some())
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
        while let Some((element, stride)) = array_parts(part) {
            if stride == 0 {
                return lacks(part, "a stride");
            }
            part = element;
        }
        if part.is::<MatrixType>()
            && !(has(Decoration::MatrixStride)
                && (has(Decoration::RowMajor) || has(Decoration::ColMajor)))
        {
            return lacks(part, "a MatrixStride, and RowMajor or ColMajor");
        }
        if part.element_or_self() == Type::I1 {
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
        let (element, stride) = match (array_parts(ty), ty.get::<MatrixType>()) {
            (Some((element, stride)), _) => (element, stride.into()),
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
