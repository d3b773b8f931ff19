//! Global variables: what each storage class may hold, and how it may start.

use spv_grammar::{BuiltIn, Capability, Decoration, Enumerant, LinkageType, StorageClass};
use spv_ir::{Attr, OpRef, Result, Type};
use spv_spirv::{self as spirv, GeneralType, Linkage, StructType};

use super::shapes::{Array, holds, is_runtime_array, without_arrays};
use super::types::{has, is_block, is_buffer_block, is_opaque, number};
use super::{Validator, require};
use crate::serialize::is_zero;

/// The built-in that `global` is, or those of its block.
pub fn built_ins_of(global: OpRef) -> impl Iterator<Item = BuiltIn> {
    let fields = spirv::data_type(global).and_then(|ty| without_arrays(ty).get());
    let members = fields.map_or(&[][..], StructType::members).iter();
    let of_members = members
        .filter_map(|member| BuiltIn::from_word(number(&member.decorations, Decoration::BuiltIn)?));
    spirv::built_in_of(global).into_iter().chain(of_members)
}

pub fn is_built_in(global: OpRef) -> bool {
    built_ins_of(global).next().is_some()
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
        let is_external = match storage {
            Input | Output => !is_built_in(global),
            _ => spirv::needs_explicit_layout(storage) || storage == ShaderRecordBufferKHR,
        };
        require!(
            self,
            !is_external || !holds(held, &spirv::is_bool),
            "a boolean has no size, so {} memory cannot hold one",
            storage.spelled()
        );
        self.check_held(held, storage)?;
        self.check_initializer(global, storage)?;
        if self.vulkan.is_some() {
            self.check_vulkan_global(held, storage)?;
            self.check_members_storage(held, storage)?;
            for built_in in built_ins_of(global) {
                self.check_built_in_place(built_in, storage, None)?;
            }
        }
        if self.vulkan.is_some() || storage == TileAttachmentQCOM {
            self.check_resource(global)?;
        }
        Ok(())
    }

    /// Without arithmetic on 8 or 16 bits, each storage class needs a capability of its own to hold them.
    pub(super) fn check_narrow_storage(&self, held: Type, storage: StorageClass) -> Result {
        use {Capability::*, StorageClass as In};
        let is_buffer_block = is_buffer_block(held);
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
        let initializer = spirv::GlobalOp::new(global).initializer();
        if initial.or(initializer).is_none() {
            return Ok(());
        }
        if let Some(constant) = initializer.and_then(|name| self.symbol(name)) {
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
            Workgroup if initial.is_some_and(|value| value.is_unit() || is_zero(value)) => true,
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
        let element = Array::of(held).map_or(held, |array| array.element);
        let is_buffer_block = is_buffer_block(element);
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
                    element.is::<StructType>(),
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
                    element == held || is_block(element),
                    "the structs of an array of buffers need the decoration Block"
                );
            }
            _ => {}
        }
        if is_runtime_array(held) {
            self.check_capability(held, &[Capability::RuntimeDescriptorArray])?;
        }
        let may_be_unbounded = storage == StorageBuffer
            || storage == Uniform && (is_buffer_block || !holds(element, &is_runtime_array))
            || storage == UniformConstant;
        require!(
            self,
            may_be_unbounded || self.is_open || !holds(held, &is_runtime_array),
            "Vulkan allows no runtime array here in {name} memory"
        );
        Ok(())
    }

    /// Checks a variable that an entry point reaches, if it holds a struct.
    pub(super) fn check_reached_struct(&self, global: OpRef) -> Result {
        let Some(held) = spirv::data_type(global) else {
            return Ok(());
        };
        let members = held.get().map_or(&[][..], StructType::members);
        match spirv::storage_class(spirv::global_type(global)) {
            Some(storage @ (StorageClass::Input | StorageClass::Output)) => {
                let has_built_ins = members
                    .iter()
                    .any(|member| has(&member.decorations, Decoration::BuiltIn));
                require!(
                    self,
                    !has_built_ins || is_block(held) && !is_buffer_block(held),
                    "a struct of built-ins needs the decoration Block"
                );
                let has_offsets = members.iter().any(|member| {
                    member.offset.is_some() || has(&member.decorations, Decoration::Offset)
                });
                let is_captured = storage == StorageClass::Output
                    && self.env.allows(Capability::TransformFeedback);
                require!(
                    self,
                    !has_offsets || is_captured || self.env.allows(Capability::MeshShadingNV),
                    "only transform feedback and task memory give offsets to the members of an input or an output"
                );
                Ok(())
            }
            Some(StorageClass::Workgroup) if is_block(held) => {
                self.check_capability(held, &[Capability::WorkgroupMemoryExplicitLayoutKHR])
            }
            _ => Ok(()),
        }
    }

    /// Checks the layout and the binding of a variable. Only Vulkan minds those of one that no entry point reaches.
    pub(super) fn check_resource(&mut self, global: OpRef) -> Result {
        use StorageClass::*;
        let (Some(storage), Some(held)) = (
            spirv::storage_class(spirv::global_type(global)),
            spirv::data_type(global),
        ) else {
            return Ok(());
        };
        if spirv::needs_explicit_layout(storage) || storage == ShaderRecordBufferKHR {
            self.check_buffer(held, storage)?;
        }
        let is_bound = match storage {
            UniformConstant | Uniform | StorageBuffer => {
                self.vulkan.is_some() && !is_built_in(global)
            }
            _ => storage == TileAttachmentQCOM,
        };
        let variable = spirv::GlobalOp::new(global);
        require!(
            self,
            !is_bound || variable.binding().and(variable.descriptor_set()).is_some(),
            "Vulkan needs a descriptor set and a binding for each resource"
        );
        Ok(())
    }

    /// Checks the decorations of the members of what a variable holds, which Vulkan ties to storage classes.
    fn check_members_storage(&self, held: Type, storage: StorageClass) -> Result {
        let members = without_arrays(held)
            .get()
            .map_or(&[][..], StructType::members);
        for &(decoration, _) in members.iter().flat_map(|member| &member.decorations) {
            if decoration == Decoration::Invariant {
                self.check_storage_of(decoration, Some(storage))?;
            }
        }
        Ok(())
    }
}
