//! What each type needs, and what it may hold.

use spv_grammar::{Capability, Decoration, Dim, ImageSamplerUseInfo, StorageClass};
use spv_ir::{Part, Result, Sign, Type};
use spv_spirv::{self as spirv, *};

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

/// What the arrays `ty` hold in the end.
pub fn without_arrays(mut ty: Type) -> Type {
    while let Some((element, _)) = array_parts(ty) {
        ty = element;
    }
    ty
}

/// The first that `wanted` accepts among `ty` and the parts of it that no pointer leads to.
pub fn find_part(ty: Type, wanted: &impl Fn(Type) -> bool) -> Option<Type> {
    match ty.get::<StructType>() {
        _ if wanted(ty) => Some(ty),
        Some(fields) => fields
            .members()
            .iter()
            .find_map(|member| find_part(member.ty, wanted)),
        None => find_part(member_type(ty, 0)?, wanted),
    }
}

pub fn holds(ty: Type, wanted: &impl Fn(Type) -> bool) -> bool {
    find_part(ty, wanted).is_some()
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
            spv_grammar::Enumerant::requirement(handle.opcode()).capabilities
        }
        _ if let Some(general) = ty.get::<GeneralType>() => {
            spv_grammar::Enumerant::requirement(general.opcode).capabilities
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
            self.check_image(ty, image)?;
        } else if let Some((element, stride)) = array_parts(ty)
            && self.is_shader()
        {
            require!(
                self,
                stride == 0 || !is_block(element),
                "'{ty}' is an array of blocks, so it cannot have a stride"
            );
            require!(
                self,
                self.vulkan.is_none() || !element.is::<RuntimeArrayType>(),
                "Vulkan has no arrays of runtime arrays, such as '{ty}'"
            );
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

    fn check_image(&self, ty: Type, image: &ImageType) -> Result {
        self.check_enumerant(image.format)?;
        if image.dim != Dim::Dim2D {
            self.check_enumerant(image.dim)?;
        }
        let is_subpass = image.dim == Dim::DimSubpassData;
        require!(
            self,
            !is_subpass || image.sampler_use == ImageSamplerUseInfo::NoSampler,
            "'{ty}' is subpass data, so it must be NoSampler"
        );
        if self.vulkan.is_some() {
            require!(
                self,
                image.sampler_use != ImageSamplerUseInfo::SamplerUnknown,
                "Vulkan needs to know whether '{ty}' is sampled"
            );
            let is_texel = image.element == Type::F32
                || image.element.is_int() && image.element.bits() >= Some(32);
            require!(
                self,
                is_texel || self.is_open || self.env.allows(Capability::Float16ImageAMD),
                "Vulkan has no images of '{}'",
                image.element
            );
        }
        Ok(())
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
                    is_last || !member.ty.is::<RuntimeArrayType>(),
                    "only the last member of '{ty}' may be a runtime array"
                );
                let has_handles = self.env.allows(Capability::BindlessTextureNV)
                    || self.env.allows(Capability::DescriptorHeapEXT);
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
