//! What each type needs, and what it may hold.

use spv_grammar::{Capability, Decoration, Enumerant, FPEncoding, Op, Scope, StorageClass};
use spv_ir::{Part, Result, Sign, Type};
use spv_spirv::{self as spirv, *};

use super::shapes::{
    Array, Class, Declared, Numbers, Tile, holds, is_runtime_array, without_arrays,
};
use super::{Validator, require};

/// SPIR-V's limit on parameters, on indices and on the nesting of structs.
pub const MAX_LIST: usize = 255;
const MAX_MEMBERS: usize = 16_383;

pub fn has(decorations: &[Decorated], wanted: Decoration) -> bool {
    decorations.iter().any(|found| found.0 == wanted)
}

pub fn number(decorations: &[Decorated], wanted: Decoration) -> Option<u32> {
    decorations
        .iter()
        .find(|found| found.0 == wanted)?
        .1?
        .as_enum()
}

pub fn is_block(ty: Type) -> bool {
    ty.get::<StructType>().is_some_and(|fields| {
        has(fields.decorations(), Decoration::Block)
            || has(fields.decorations(), Decoration::BufferBlock)
    })
}

/// Whether `ty` is a storage buffer as SPIR-V 1.0 spells it, or an array of them.
pub fn is_buffer_block(ty: Type) -> bool {
    without_arrays(ty)
        .get::<StructType>()
        .is_some_and(|fields| has(fields.decorations(), Decoration::BufferBlock))
}

pub fn is_opaque(ty: Type) -> bool {
    ty.is::<ImageType>() || ty.is::<SampledImageType>() || ty.is::<HandleType>()
}

fn capabilities_for(ty: Type) -> &'static [Capability] {
    use Capability::*;
    match (ty.bits(), ty.is_int()) {
        (Some(8), true) => &[
            Int8,
            StorageBuffer8BitAccess,
            StoragePushConstant8,
            WorkgroupMemoryExplicitLayout8BitAccessKHR,
        ],
        (Some(16), true) => &[
            Int16,
            StorageBuffer16BitAccess,
            StoragePushConstant16,
            StorageInputOutput16,
            WorkgroupMemoryExplicitLayout16BitAccessKHR,
        ],
        (Some(64), true) => &[Int64],
        (Some(64), false) => &[Float64],
        _ if ty == Type::F16 => &[
            Float16,
            Float16Buffer,
            StorageBuffer16BitAccess,
            StoragePushConstant16,
            StorageInputOutput16,
            WorkgroupMemoryExplicitLayout16BitAccessKHR,
        ],
        _ if ty == Type::BF16 => &[BFloat16TypeKHR],
        _ if ty.is_vector() && matches!(ty.shape(), Some([8 | 16])) => &[Vector16, LongVectorEXT],
        _ if ty.is::<MatrixType>() => &[Matrix],
        _ if ty.is::<RuntimeArrayType>() => &[Shader],
        _ if ty.is::<CoopMatrixType>() => &[CooperativeMatrixKHR],
        _ if ty.is::<TensorArmType>() => &[TensorsARM],
        _ if let Some(handle) = ty.get::<HandleType>() => {
            handle.opcode().requirement().capabilities
        }
        _ if let Some(general) = ty.get::<GeneralType>() => {
            general.opcode.requirement().capabilities
        }
        _ => &[],
    }
}

impl Validator<'_> {
    #[inline]
    pub(super) fn check_type(&mut self, ty: Type) -> Result {
        if ty == Type::I32 || ty == Type::F32 || !self.valid_types.insert(ty) {
            return Ok(());
        }
        self.check_new_type(ty)
    }

    fn check_new_type(&mut self, ty: Type) -> Result {
        self.check_capability(ty, capabilities_for(ty))?;
        require!(
            self,
            ty.sign() != Some(Sign::Signed) || !self.env.allows(Capability::Kernel),
            "a kernel cannot have the signed type '{ty}'"
        );
        if let Some(fields) = ty.get::<StructType>() {
            return self.check_struct(ty, fields);
        }
        if let Some(pointer) = ty.get::<PointerType>() {
            self.check_pointer(pointer)?;
        } else if let Some(image) = ty.get::<ImageType>() {
            self.check_image_type(ty, image)?;
        } else if let Some(image) = ty
            .get()
            .and_then(|sampled: &SampledImageType| sampled.image.get())
        {
            self.check_sampled_image_type(ty, image)?;
        } else if let Some(tile) = Numbers::of(ty).and_then(Numbers::tile) {
            self.check_tile(ty, tile)?;
        } else if let Some(Array {
            element, stride, ..
        }) = Array::of(ty)
            && self.is_shader()
        {
            require!(
                self,
                stride == Some(0) || !is_block(element),
                "'{ty}' is an array of blocks, so it cannot have a stride"
            );
            require!(
                self,
                self.vulkan.is_none() || !is_runtime_array(element),
                "Vulkan has no arrays of runtime arrays, such as '{ty}'"
            );
        }
        if let Some(declared) = Declared::of(ty) {
            return self.check_declared(ty, declared);
        }
        let mut parts = Vec::new();
        ty.kind().parts(&mut |part| {
            if let Part::Type(inner) = part {
                parts.push(inner);
            }
        });
        parts.into_iter().try_for_each(|part| self.check_type(part))
    }

    fn check_pointer(&mut self, pointer: &PointerType) -> Result {
        use StorageClass::*;
        self.check_enumerant(pointer.storage)?;
        let is_foreign = matches!(pointer.storage, CrossWorkgroup | Generic | AtomicCounter);
        require!(
            self,
            self.vulkan.is_none() || !is_foreign,
            "Vulkan has no {:?} memory",
            pointer.storage
        );
        if pointer.storage == PhysicalStorageBuffer
            || pointer.storage == Workgroup && is_block(pointer.pointee)
        {
            self.check_buffer(pointer.pointee, pointer.storage)?;
        }
        Ok(())
    }

    fn check_tile(&self, ty: Type, tile: Tile) -> Result {
        let scope = tile.scope.map(|word| self.scope(word.into())).transpose()?;
        require!(
            self,
            matches!(scope, None | Some(Scope::Workgroup | Scope::Subgroup)),
            "'{ty}' must have Workgroup or Subgroup scope"
        );
        require!(
            self,
            Numbers::of(ty).is_some_and(|numbers| numbers.class != Class::Bool),
            "'{ty}' cannot hold booleans"
        );
        Ok(())
    }

    /// Checks a `!spirv.type`.
    fn check_declared(&mut self, ty: Type, declared: Declared) -> Result {
        use Capability::*;
        self.check_arguments_types(declared.arguments)?;
        self.check_type_decorations(ty)?;
        let element = declared.element().unwrap_or(Type::NONE);
        let has_scalars = Numbers::scalar(element).is_some();
        let (is_valid, needed): (_, &[_]) = match declared.opcode {
            Op::TypeInt => {
                let is_usual = matches!(declared.number(0), None | Some(8 | 16 | 32 | 64));
                (
                    !is_usual && matches!(declared.number(1), Some(0 | 1)),
                    &[Int4TypeINTEL, ArbitraryPrecisionIntegersALTERA],
                )
            }
            Op::TypeFloat => match declared.number(1).map(FPEncoding::from_word) {
                Some(Some(FPEncoding::BFloat16KHR)) | None => (false, &[]),
                Some(Some(_)) => (declared.number(0) == Some(8), &[Float8EXT]),
                Some(None) => (self.is_open && declared.number(0) <= Some(8), &[]),
            },
            Op::TypeVector => match declared.number(1) {
                Some(2..=4) => (has_scalars, &[]),
                Some(8 | 16) => (has_scalars, &[Vector16, LongVectorEXT]),
                lanes => (
                    has_scalars && lanes > Some(0),
                    &[LongVectorEXT, VectorAnyINTEL],
                ),
            },
            Op::TypeVectorIdEXT => (has_scalars && declared.number(1) != Some(0), &[]),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeTensorARM => {
                (has_scalars, &[])
            }
            Op::TypeMatrix => {
                let is_column =
                    |column: Numbers| column.is_vector() && column.class == Class::Float;
                let has_columns = matches!(declared.number(1), Some(2..=4));
                (
                    has_columns && Numbers::of(element).is_some_and(is_column),
                    &[],
                )
            }
            Op::TypeArray | Op::TypeRuntimeArray => {
                (is_spirv_type(element) && declared.number(1) != Some(0), &[])
            }
            // Any other pointer has a type of its own.
            Op::TypePointer => (true, &[FunctionPointersINTEL]),
            opcode => (
                !(Op::TypeVoid..=Op::TypeFunction).contains(&opcode) || opcode == Op::TypeOpaque,
                &[],
            ),
        };
        require!(self, is_valid, "'{ty}' is no valid type");
        self.check_capability(ty, needed)
    }

    fn check_struct(&mut self, ty: Type, fields: &StructType) -> Result {
        let members = fields.members();
        self.check_count(members.len(), MAX_MEMBERS, "struct members")?;
        self.check_struct_decorations(ty, fields)?;
        let built_ins = members
            .iter()
            .filter(|member| has(&member.decorations, Decoration::BuiltIn))
            .count();
        require!(
            self,
            built_ins == 0 || built_ins == members.len(),
            "either all members of '{ty}' are built-ins, or none is"
        );
        for (index, member) in members.iter().enumerate() {
            self.check_type(member.ty)?;
            let has_built_ins = |inner: &StructType| {
                inner
                    .members()
                    .iter()
                    .any(|member| has(&member.decorations, Decoration::BuiltIn))
            };
            require!(
                self,
                !member.ty.get().is_some_and(has_built_ins),
                "a struct of built-ins cannot be a member of '{ty}'"
            );
            require!(
                self,
                !is_block(ty) || !holds(member.ty, &is_block),
                "the block '{ty}' cannot hold another block"
            );
            if self.vulkan.is_some() {
                let is_last = index + 1 == members.len();
                require!(
                    self,
                    is_last || !is_runtime_array(member.ty),
                    "only the last member of '{ty}' may be a runtime array"
                );
                let has_handles = self
                    .allows_any(&[Capability::BindlessTextureNV, Capability::DescriptorHeapEXT]);
                require!(
                    self,
                    has_handles || !is_opaque(without_arrays(member.ty)),
                    "Vulkan does not let the struct '{ty}' hold an opaque type"
                );
            }
        }
        Ok(())
    }

    /// Whether `ty` holds a type of 8 or 16 bits that a shader may only load, store and convert.
    pub(super) fn holds_storage_only(&self, ty: Type, bits: u32) -> bool {
        let arithmetic = |part: Type| match (bits, part.is_int()) {
            (8, _) => Capability::Int8,
            (_, true) => Capability::Int16,
            _ => Capability::Float16,
        };
        self.is_shader()
            && !self.is_open
            && !self
                .env
                .allows_extension(spv_grammar::Extension::SPV_AMD_gpu_shader_half_float)
            && !self
                .env
                .allows_extension(spv_grammar::Extension::SPV_AMD_gpu_shader_int16)
            && holds(ty, &|part| {
                spirv::is_scalar(part)
                    && part != Type::BF16
                    && part.bits() == Some(bits)
                    && !self.env.allows(arithmetic(part))
            })
    }
}
