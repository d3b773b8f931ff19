//! Global variables: what each storage class may hold, and how it may start.

use spv_grammar::{BuiltIn, Capability, Decoration, Enumerant, LinkageType, StorageClass};
use spv_ir::{Attr, OpRef, Result, Type};
use spv_spirv::{self as spirv, GeneralType, Linkage, RuntimeArrayType, StructType, array_parts};

use super::types::{has, holds, is_opaque, without_arrays};
use super::{Validator, require};

/// Whether `global` is a built-in, or a block of them.
pub fn is_built_in(global: OpRef) -> bool {
    let fields = spirv::data_type(global).and_then(|ty| without_arrays(ty).get::<StructType>());
    global.attr("built_in").is_some()
        || fields.is_some_and(|fields| {
            fields
                .members()
                .iter()
                .any(|member| has(&member.decorations, Decoration::BuiltIn))
        })
}

impl Validator<'_> {
    pub(super) fn check_global(&mut self, global: OpRef) -> Result {
        use StorageClass::*;
        let pointer = spirv::global_type(global);
        let (Some(storage), Some(held)) = (spirv::storage_class(pointer), spirv::data_type(global))
        else {
            return Ok(());
        };
        self.check_type(pointer)?;
        self.check_type(held)?;
        self.check_decorations(global)?;
        require!(
            self,
            storage != PhysicalStorageBuffer,
            "a variable cannot lie in PhysicalStorageBuffer memory"
        );
        if matches!(storage, Input | Output) && !is_built_in(global) {
            require!(
                self,
                !holds(held, &spirv::is_bool),
                "an input or an output cannot hold a boolean"
            );
        }
        self.check_held(held, storage)?;
        self.check_initializer(global, storage)?;
        if self.vulkan.is_some() {
            self.check_vulkan_global(held, storage)?;
        }
        Ok(())
    }

    /// Without arithmetic on 8 or 16 bits, each storage class needs a capability of its own to hold them.
    pub(super) fn check_narrow_storage(&self, held: Type, storage: StorageClass) -> Result {
        use {Capability::*, StorageClass as In};
        let is_buffer_block = without_arrays(held)
            .get::<StructType>()
            .is_some_and(|fields| has(fields.decorations(), Decoration::BufferBlock));
        for bits in [8, 16]
            .into_iter()
            .filter(|&bits| self.holds_storage_only(held, bits))
        {
            let alternatives: &[_] = match (bits, storage) {
                (8, In::StorageBuffer) => &[StorageBuffer8BitAccess],
                (8, In::Uniform) if is_buffer_block => &[StorageBuffer8BitAccess],
                (8, In::Uniform) => &[UniformAndStorageBuffer8BitAccess],
                (8, In::PushConstant) => &[StoragePushConstant8],
                (8, In::Workgroup) => &[Int8, WorkgroupMemoryExplicitLayout8BitAccessKHR],
                (8, _) => &[Int8],
                (_, In::StorageBuffer) => &[StorageBuffer16BitAccess],
                (_, In::Uniform) if is_buffer_block => &[StorageBuffer16BitAccess],
                (_, In::Uniform) => &[UniformAndStorageBuffer16BitAccess],
                (_, In::PushConstant) => &[StoragePushConstant16],
                (_, In::Input | In::Output) => &[StorageInputOutput16],
                (_, In::Workgroup) => &[WorkgroupMemoryExplicitLayout16BitAccessKHR],
                _ if holds(held, &|ty| ty == Type::F16) && !self.env.allows(Float16) => &[Float16],
                _ => &[Int16],
            };
            self.check_capability(held, alternatives)?;
        }
        Ok(())
    }

    fn check_initializer(&self, global: OpRef, storage: StorageClass) -> Result {
        use StorageClass::*;
        let initial = global.attr(spirv::INITIAL_VALUE);
        if initial.or(global.attr("initializer")).is_none() {
            return Ok(());
        }
        if let Some(constant) = global
            .attr("initializer")
            .and_then(|name| self.symbol(name))
        {
            require!(
                self,
                spirv::spec_constant_type(constant) == spirv::data_type(global),
                "the initializer does not have the variable's type"
            );
        }
        let linkage = global
            .attr("linkage_attributes")
            .and_then(Attr::get::<Linkage>);
        require!(
            self,
            linkage.is_none_or(|linkage| linkage.linkage_type != LinkageType::Import),
            "an imported variable cannot have an initializer"
        );
        let may_start = match storage {
            Input | PushConstant | TaskPayloadWorkgroupEXT => false,
            Output | Private => true,
            Workgroup
                if initial.is_some_and(|value| {
                    value.is_unit() || value.splat_value().and_then(Attr::as_bits) == Some(0)
                }) =>
            {
                true
            }
            _ => self.vulkan.is_none(),
        };
        require!(
            self,
            may_start,
            "a variable in {} memory cannot have this initializer",
            storage.spelled()
        );
        Ok(())
    }

    fn check_vulkan_global(&self, held: Type, storage: StorageClass) -> Result {
        use StorageClass::*;
        let name = storage.spelled();
        let element = array_parts(held).map_or(held, |(element, _)| element);
        let decorations = element.get::<StructType>().map(StructType::decorations);
        let is_buffer_block =
            decorations.is_some_and(|decorations| has(decorations, Decoration::BufferBlock));
        match storage {
            _ if held.is::<GeneralType>() || held == spirv::HandleType::untyped() => {}
            UniformConstant => require!(
                self,
                is_opaque(element)
                    || element.is::<GeneralType>()
                    || element.is::<spirv::TensorArmType>(),
                "Vulkan keeps only images, samplers and the like in {name} memory"
            ),
            Uniform | StorageBuffer | PushConstant => {
                require!(
                    self,
                    decorations.is_some(),
                    "Vulkan needs a struct, or an array of them, in {name} memory"
                );
                require!(
                    self,
                    storage != PushConstant || element == held,
                    "Vulkan has no arrays of push constants"
                );
                require!(
                    self,
                    storage == Uniform || !is_buffer_block,
                    "a BufferBlock lies in Uniform memory"
                );
                // The serializer adds Block only to a struct that is the whole buffer.
                require!(
                    self,
                    element == held || super::types::is_block(element),
                    "the structs of an array of buffers need the decoration Block"
                );
            }
            _ => {}
        }
        let is_unbounded = |ty: Type| ty.is::<RuntimeArrayType>();
        if is_unbounded(held) {
            self.check_capability(held, &[Capability::RuntimeDescriptorArray])?;
        }
        let may_be_unbounded = storage == StorageBuffer
            || storage == Uniform && (is_buffer_block || !holds(element, &is_unbounded))
            || storage == UniformConstant;
        require!(
            self,
            may_be_unbounded || self.is_open || !holds(held, &is_unbounded),
            "Vulkan allows no runtime array here in {name} memory"
        );
        Ok(())
    }

    /// Checks a variable that an entry point reaches.
    pub(super) fn check_resource(&mut self, global: OpRef) -> Result {
        use StorageClass::*;
        let (Some(storage), Some(held)) = (
            spirv::storage_class(spirv::global_type(global)),
            spirv::data_type(global),
        ) else {
            return Ok(());
        };
        if spirv::needs_explicit_layout(storage) {
            self.check_buffer(held, storage)?;
        }
        if self.vulkan.is_some()
            && matches!(storage, UniformConstant | Uniform | StorageBuffer)
            && !is_built_in(global)
        {
            require!(
                self,
                global
                    .attr("binding")
                    .and(global.attr("descriptor_set"))
                    .is_some(),
                "Vulkan needs a descriptor set and a binding for each resource"
            );
        }
        Ok(())
    }

    /// The types that Vulkan gives the built-ins. One of a tessellation, geometry or mesh stage may be an array of such.
    pub(super) fn check_built_in_type(&self, built_in: BuiltIn, held: Type) -> Result {
        use BuiltIn::*;
        let (kind, lanes) = match built_in {
            NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId | LaunchIdKHR
            | LaunchSizeKHR => (Type::I32, 3),
            SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
                (Type::I32, 4)
            }
            LocalInvocationIndex
            | NumSubgroups
            | SubgroupId
            | SubgroupSize
            | SubgroupLocalInvocationId
            | VertexIndex
            | InstanceIndex
            | BaseVertex
            | BaseInstance
            | DrawIndex
            | ViewIndex
            | DeviceIndex
            | InvocationId
            | PatchVertices
            | PrimitiveId
            | Layer
            | ViewportIndex
            | SampleId
            | SampleMask => (Type::I32, 1),
            Position | FragCoord => (Type::F32, 4),
            TessCoord => (Type::F32, 3),
            PointCoord | SamplePosition => (Type::F32, 2),
            PointSize | FragDepth | ClipDistance | CullDistance | TessLevelOuter
            | TessLevelInner => (Type::F32, 1),
            FrontFacing | HelperInvocation => (Type::I1, 1),
            VertexId => return Err(self.error("Vulkan has no built-in VertexId")),
            _ => return Ok(()),
        };
        let found = without_arrays(held);
        let element = found.element_or_self();
        let fits = element.is_int() == kind.is_int()
            && element.bits() == kind.bits()
            && found.element_count().unwrap_or(1) == lanes;
        let wanted = if lanes == 1 {
            kind
        } else {
            Type::vector(&[lanes as i64], kind)
        };
        require!(
            self,
            fits,
            "Vulkan gives the built-in {} the type '{wanted}', not '{held}'",
            built_in.spelled()
        );
        Ok(())
    }
}
