//! Whether the module's version, capabilities and extensions cover what it uses.

use std::fmt::Display;

use spv_grammar::{
    AddressingModel, Capability, Enumerant, Extension, MemoryModel, Requirement, Version,
};
use spv_ir::{OpRef, Result};
use spv_spirv::{self as spirv, EnumAttr, Instruction, Opcode, get_enum};

use super::{VULKANS, Validator, require};

const DEDUCE: &str = "correct the module's 'requires' clause, or let --spirv-update-vce deduce it";

impl Validator<'_> {
    /// Checks that the module's version and capabilities cover `needs`.
    pub(super) fn check_core(&self, user: impl Display, needs: Requirement) -> Result {
        let problem = if !self.env.capabilities().satisfies(needs.capabilities) {
            format!(
                "'{user}' needs a capability that the module lacks, such as {}",
                needs.capabilities[0].spelled()
            )
        } else if needs.version > self.env.version() {
            format!("'{user}' needs SPIR-V {}", needs.version.spelled())
        } else {
            return Ok(());
        };
        Err(self.error(problem).help(DEDUCE))
    }

    pub(super) fn check_capability(
        &self,
        user: impl Display,
        alternatives: &'static [Capability],
    ) -> Result {
        self.check_core(user, Requirement::NONE.any_capability(alternatives))
    }

    pub(super) fn check_enumerant(&self, value: impl Enumerant) -> Result {
        let needs = value.requirement();
        self.check_core(value.spelled(), needs)?;
        if self.env.extensions().satisfies(needs.extensions) || self.is_open {
            return Ok(());
        }
        let problem = format!(
            "'{}' needs an extension that the module lacks, such as {}",
            value.spelled(),
            needs.extensions[0].spelled()
        );
        Err(self.error(problem).help(DEDUCE))
    }

    fn check_property<E: EnumAttr>(&self, op: OpRef, name: &str) -> Result {
        get_enum::<E>(op, name).map_or(Ok(()), |value| self.check_enumerant(value))
    }

    /// Checks an op that stands directly in the module.
    pub(super) fn check_enum_properties(&self, op: OpRef) -> Result {
        self.check_property::<spv_grammar::ExecutionModel>(op, "execution_model")?;
        self.check_property::<spv_grammar::ExecutionMode>(op, "execution_mode")?;
        self.check_mask::<spv_grammar::FunctionControl>(op, "function_control")
    }

    pub(super) fn check_module_requirements(&self) -> Result {
        use Capability::*;
        for &capability in &self.vce.capabilities {
            match capability {
                // mlir-opt deduces more for these than a binary needs.
                Groups => {}
                VulkanMemoryModel | VulkanMemoryModelDeviceScope
                    if self
                        .env
                        .allows_extension(Extension::SPV_KHR_vulkan_memory_model) => {}
                _ => self.check_enumerant(capability)?,
            }
        }
        for extension in [
            Extension::SPV_KHR_workgroup_memory_explicit_layout,
            Extension::SPV_EXT_mesh_shader,
            Extension::SPV_NV_shader_invocation_reorder,
        ] {
            if self.env.allows_extension(extension) {
                self.check_core(extension.spelled(), Requirement::NONE.since(Version::V1_4))?;
            }
        }
        self.check_property::<AddressingModel>(self.module, "addressing_model")?;
        self.check_property::<MemoryModel>(self.module, "memory_model")?;
        require!(
            self,
            self.has_vulkan_memory() || !self.env.allows(VulkanMemoryModel),
            "the capability VulkanMemoryModel needs the Vulkan memory model"
        );
        let Some(vulkan) = self.vulkan else {
            return Ok(());
        };
        let (name, newest) = VULKANS[vulkan.minor];
        require!(
            self,
            self.env.version() <= newest,
            "{name} takes SPIR-V up to {}",
            newest.spelled()
        );
        for capability in [Kernel, Addresses, Linkage] {
            require!(
                self,
                !self.env.allows(capability),
                "Vulkan does not allow the capability {}",
                capability.spelled()
            );
        }
        Ok(())
    }

    pub(super) fn check_opencl_module(&self) -> Result {
        let is_physical = matches!(
            get_enum(self.module, "addressing_model"),
            Some(AddressingModel::Physical32 | AddressingModel::Physical64)
        );
        require!(
            self,
            is_physical,
            "OpenCL needs the addressing model Physical32 or Physical64"
        );
        require!(
            self,
            get_enum(self.module, "memory_model") == Some(MemoryModel::OpenCL),
            "OpenCL needs the memory model OpenCL"
        );
        require!(
            self,
            !self.is_shader(),
            "OpenCL does not allow the capability Shader"
        );
        Ok(())
    }

    pub(super) fn has_vulkan_memory(&self) -> bool {
        get_enum(self.module, "memory_model") == Some(MemoryModel::Vulkan)
    }

    fn check_mask<E: EnumAttr>(&self, op: OpRef, name: &str) -> Result {
        let mut parts = get_enum::<E>(op, name).into_iter().flat_map(E::parts);
        parts.try_for_each(|part| self.check_core(part.spelled(), part.requirement()))
    }

    /// An instruction of an extension has a capability too, which was checked for that extension.
    pub(super) fn check_op_requirements(&self, op: OpRef) -> Result {
        if let Some(instruction) = Instruction::of(op.kind()) {
            if let Opcode::Core(opcode) = instruction.opcode {
                self.check_core(op.kind(), opcode.requirement())?;
            }
            let last = instruction.max_version;
            require!(
                self,
                self.env.version() <= last,
                "'{}' was removed after SPIR-V {}",
                op.kind(),
                last.spelled()
            );
        }
        let mut outcome = Ok(());
        spirv::requirements_of_types(op, &mut |needs| {
            if outcome.is_ok() {
                outcome = self.check_core(op.kind(), needs);
            }
        });
        outcome?;
        if op.kind().props.is_empty() {
            return Ok(());
        }
        self.check_mask::<spv_grammar::MemoryAccess>(op, "memory_access")?;
        self.check_mask::<spv_grammar::ImageOperands>(op, "image_operands")?;
        if !self.env.allows_extension(Extension::SPV_AMD_shader_ballot) {
            self.check_mask::<spv_grammar::GroupOperation>(op, "group_operation")?;
        }
        // Without their numbers, some hints are left out.
        if op.attr(spirv::CONTROL_NUMBERS).is_some() {
            self.check_mask::<spv_grammar::LoopControl>(op, "loop_control")?;
        }
        Ok(())
    }
}
