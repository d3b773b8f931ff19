//! Scopes, memory semantics, and the uses of pointers and of narrow types.

use spv_grammar::{
    AddressingModel, Capability, Enumerant, ExecutionModel, MemoryAccess, MemorySemantics, Op,
    OperandKind, Scope, StorageClass,
};
use spv_ir::{Attr, OpRef, Result, Type};
use spv_spirv::{self as spirv, EnumAttr, GeneralOp, Instruction, Opcode, get_enum};

use super::entry_points::{BARRIER_STAGES, COMPUTE_STAGES};
use super::types::{MAX_LIST, find_part, holds};
use super::{Validator, require};

const ORDERINGS: MemorySemantics = MemorySemantics::ACQUIRE
    .union(MemorySemantics::RELEASE)
    .union(MemorySemantics::ACQUIRE_RELEASE)
    .union(MemorySemantics::SEQUENTIALLY_CONSISTENT);
const VULKAN_STORAGE: MemorySemantics = MemorySemantics::UNIFORM_MEMORY
    .union(MemorySemantics::WORKGROUP_MEMORY)
    .union(MemorySemantics::IMAGE_MEMORY)
    .union(MemorySemantics::OUTPUT_MEMORY);

/// The core instruction that `op` is.
pub fn core_opcode(op: OpRef) -> Option<Op> {
    match Instruction::of(op.kind())?.opcode {
        Opcode::Core(opcode) => Some(opcode),
        _ => GeneralOp::of(op)?.core_opcode(),
    }
}

fn is_atomic(opcode: Op) -> bool {
    spv_grammar::instruction(opcode)
        .opname
        .starts_with("Atomic")
}

fn match_logically(a: Type, b: Type) -> bool {
    let is_aggregate = |ty: Type| ty.is::<spirv::StructType>() || spirv::array_parts(ty).is_some();
    let members = if a.is::<spirv::StructType>() {
        spirv::member_count(a).unwrap_or(0)
    } else {
        1
    };
    let member_matches = |index| {
        spirv::member_type(a, index)
            .zip(spirv::member_type(b, index))
            .is_some_and(|(a, b)| match_logically(a, b))
    };
    a == b
        || is_aggregate(a)
            && is_aggregate(b)
            && a.is::<spirv::StructType>() == b.is::<spirv::StructType>()
            && spirv::member_count(a) == spirv::member_count(b)
            && (0..members as usize).all(member_matches)
        || a.is::<spirv::GeneralType>()
        || b.is::<spirv::GeneralType>()
}

impl Validator<'_> {
    pub(super) fn check_instruction(&self, op: OpRef) -> Result {
        let Some(opcode) = core_opcode(op) else {
            return self.check_count(
                if op.is(spirv::Merge) {
                    0
                } else {
                    op.operands().len()
                },
                MAX_LIST,
                "arguments",
            );
        };
        if op.is(spirv::General) {
            return self.check_general(op, opcode);
        }
        for (name, value) in op.named_props() {
            if let Some(scope) = Scope::from_attr(value) {
                self.check_scope(op, opcode, name, scope)?;
            } else if let Some(semantics) = MemorySemantics::from_attr(value) {
                self.check_semantics(op, opcode, name, semantics, get_enum(op, "memory_scope"))?;
            }
        }
        match opcode {
            Op::Load => self.check_access(op, MemoryAccess::MAKE_POINTER_AVAILABLE),
            Op::Store => self.check_access(op, MemoryAccess::MAKE_POINTER_VISIBLE),
            Op::AccessChain | Op::InBoundsAccessChain => {
                self.check_count(op.operands().len() - 1, MAX_LIST, "indices")
            }
            Op::Variable => self.check_held(
                spirv::pointee(op.result_type(0)).unwrap_or(Type::NONE),
                StorageClass::Function,
            ),
            Op::FunctionCall => self.check_call(op),
            Op::Select if op.result_type(0).is::<spirv::PointerType>() => {
                self.check_variable_pointer(op.result_type(0))
            }
            Op::IAddCarry
            | Op::ISubBorrow
            | Op::UMulExtended
            | Op::UDiv
            | Op::UMod
            | Op::ConvertFToU => {
                let ty = spirv::member_type(op.result_type(0), 0).unwrap_or(op.result_type(0));
                require!(
                    self,
                    ty.element_or_self().sign() != Some(spv_ir::Sign::Signed),
                    "'{}' op cannot give a signed integer",
                    op.kind()
                );
                Ok(())
            }
            Op::CopyLogical => {
                require!(
                    self,
                    match_logically(op.operand_type(0), op.result_type(0)),
                    "'{}' op needs types that differ only in their decorations",
                    op.kind()
                );
                Ok(())
            }
            Op::CopyObject | Op::FConvert | Op::SConvert | Op::UConvert => Ok(()),
            _ if is_atomic(opcode) => self.check_atomic(op),
            _ => {
                let is_narrow =
                    |ty| self.holds_storage_only(ty, 8) || self.holds_storage_only(ty, 16);
                match op.operand_types().find(|&ty| is_narrow(ty)) {
                    Some(ty) => Err(self.error(format_args!("'{}' op computes with '{ty}', which the module's capabilities only let it load, store and convert", op.kind()))),
                    None => Ok(()),
                }
            }
        }
    }

    /// Checks the scopes and the semantics among the operands of a `spirv.mlir.instruction`, where they are constants.
    fn check_general(&self, op: OpRef, opcode: Op) -> Result {
        let grammar = spv_grammar::instruction(opcode);
        let kinds = grammar
            .operands
            .iter()
            .map(|operand| operand.kind)
            .filter(|kind| !matches!(kind, OperandKind::IdResultType | OperandKind::IdResult));
        let leading_ids = kinds.take_while(|kind| {
            matches!(
                kind,
                OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics
            )
        });
        let mut starts_with_execution =
            grammar.opname.starts_with("Group") || grammar.opname.starts_with("ControlBarrier");
        let mut memory_scope = None;
        for (kind, &operand) in leading_ids.zip(op.operands()) {
            let word = op.ir.constant(operand).and_then(Attr::as_enum);
            let is_execution =
                kind == OperandKind::IdScope && std::mem::take(&mut starts_with_execution);
            match (kind, word) {
                (OperandKind::IdScope, Some(word)) if opcode != Op::ReadClockKHR => {
                    let scope = Scope::from_word(word)
                        .ok_or_else(|| self.error(format_args!("{word} is no scope")))?;
                    memory_scope = Some(scope);
                    self.check_scope(
                        op,
                        opcode,
                        if is_execution {
                            "execution_scope"
                        } else {
                            "memory_scope"
                        },
                        scope,
                    )?;
                }
                (OperandKind::IdMemorySemantics, Some(word)) => {
                    self.check_semantics(
                        op,
                        opcode,
                        "semantics",
                        MemorySemantics::from_bits_truncate(word),
                        memory_scope,
                    )?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Checks what a variable holds.
    pub(super) fn check_held(&self, held: Type, storage: StorageClass) -> Result {
        self.check_narrow_storage(held, storage)?;
        let is_logical =
            |ty| spirv::storage_class(ty).is_some_and(|storage| self.is_logical(storage));
        let Some(pointer) = find_part(held, &is_logical) else {
            return Ok(());
        };
        require!(
            self,
            matches!(storage, StorageClass::Function | StorageClass::Private),
            "only a Function or Private variable can hold a '{pointer}'"
        );
        self.check_variable_pointer(pointer)
    }

    fn check_scope(&self, op: OpRef, opcode: Op, name: &str, scope: Scope) -> Result {
        let kind = op.kind();
        if scope == Scope::QueueFamily {
            self.check_capability(scope.spelled(), &[Capability::VulkanMemoryModel])?;
        }
        let is_non_uniform = spv_grammar::instruction(opcode)
            .opname
            .starts_with("GroupNonUniform");
        if name == "execution_scope"
            && is_non_uniform
            && self.is_shader()
            && scope != Scope::Subgroup
        {
            let problem = self.error(format_args!(
                "'{kind}' op must have Subgroup scope in a shader"
            ));
            return Err(problem
                .help("--target builds a reduction across the workgroup from gpu.all_reduce"));
        }
        if name == "memory_scope" && scope == Scope::Device && self.has_vulkan_memory() {
            self.check_capability(scope.spelled(), &[Capability::VulkanMemoryModelDeviceScope])?;
        }
        let Some(vulkan) = self.vulkan else {
            return Ok(());
        };
        let is_allowed = match (name, scope) {
            ("execution_scope", _) => matches!(scope, Scope::Workgroup | Scope::Subgroup),
            ("memory_scope", Scope::Subgroup) => {
                vulkan.minor > 0
                    || self.env.allows(Capability::SubgroupBallotKHR)
                    || self.env.allows(Capability::SubgroupVoteKHR)
            }
            ("memory_scope", Scope::ShaderCallKHR) => self.env.allows(Capability::RayTracingKHR),
            ("memory_scope", _) => scope != Scope::CrossDevice,
            _ => matches!(scope, Scope::Subgroup | Scope::Device),
        };
        require!(
            self,
            is_allowed,
            "Vulkan does not allow {} as the {name} of '{kind}'",
            scope.spelled()
        );
        Ok(())
    }

    fn check_semantics(
        &self,
        op: OpRef,
        opcode: Op,
        name: &str,
        semantics: MemorySemantics,
        scope: Option<Scope>,
    ) -> Result {
        use MemorySemantics as S;
        let kind = op.kind();
        let ordering = semantics & ORDERINGS;
        let acquires = ordering.intersects(S::ACQUIRE | S::ACQUIRE_RELEASE);
        let releases = ordering.intersects(S::RELEASE | S::ACQUIRE_RELEASE);
        let is_sequential = ordering == S::SEQUENTIALLY_CONSISTENT;
        require!(
            self,
            ordering.bits().count_ones() <= 1,
            "'{kind}' op has more than one ordering in its {name}"
        );
        require!(
            self,
            !is_sequential || !self.has_vulkan_memory(),
            "the Vulkan memory model has no SequentiallyConsistent ordering"
        );
        for part in (semantics
            & (S::OUTPUT_MEMORY | S::MAKE_AVAILABLE | S::MAKE_VISIBLE | S::VOLATILE))
            .parts()
        {
            self.check_capability(part.spelled(), &[Capability::VulkanMemoryModel])?;
        }
        if semantics.contains(S::UNIFORM_MEMORY) {
            self.check_capability("UniformMemory", &[Capability::Shader])?;
        }
        require!(
            self,
            is_atomic(opcode) || !semantics.contains(S::VOLATILE),
            "only an atomic can have Volatile semantics"
        );
        require!(
            self,
            releases || !semantics.contains(S::MAKE_AVAILABLE),
            "'{kind}' op needs to release in order to MakeAvailable"
        );
        require!(
            self,
            acquires || !semantics.contains(S::MAKE_VISIBLE),
            "'{kind}' op needs to acquire in order to MakeVisible"
        );
        require!(
            self,
            !releases || opcode != Op::AtomicLoad && name != "unequal_semantics",
            "'{kind}' op cannot release where it does not write"
        );
        require!(
            self,
            !acquires || !matches!(opcode, Op::AtomicStore | Op::AtomicFlagClear),
            "'{kind}' op cannot acquire, since it does not read"
        );
        let has_vulkan_rules = self.vulkan.is_some() || self.has_vulkan_memory();
        if name == "unequal_semantics"
            && has_vulkan_rules
            && let Some(equal) = get_enum::<S>(op, "equal_semantics")
        {
            let is_no_stronger = ordering.is_empty()
                || equal.contains(S::SEQUENTIALLY_CONSISTENT)
                || acquires && equal.intersects(S::ACQUIRE | S::ACQUIRE_RELEASE);
            require!(
                self,
                is_no_stronger && equal.contains(S::VOLATILE) == semantics.contains(S::VOLATILE),
                "'{kind}' op cannot order more when it fails than when it succeeds"
            );
            require!(
                self,
                equal.contains(semantics - ORDERINGS),
                "'{kind}' op cannot order more memory when it fails than when it succeeds"
            );
        }
        if has_vulkan_rules {
            require!(
                self,
                !is_sequential,
                "Vulkan has no SequentiallyConsistent ordering"
            );
            require!(
                self,
                ordering.is_empty() != semantics.intersects(VULKAN_STORAGE),
                "Vulkan needs the {name} of '{kind}' to have both an ordering and a kind of memory, or neither"
            );
            require!(
                self,
                !ordering.is_empty() || opcode != Op::MemoryBarrier,
                "Vulkan needs a memory barrier to have an ordering"
            );
            require!(
                self,
                ordering.is_empty() || scope != Some(Scope::Invocation),
                "Vulkan allows no ordering at Invocation scope"
            );
        }
        Ok(())
    }

    /// Checks a load or a store, which cannot have the flag `foreign`.
    fn check_access(&self, op: OpRef, foreign: MemoryAccess) -> Result {
        use StorageClass::*;
        let kind = op.kind();
        let access = get_enum(op, "memory_access").unwrap_or(MemoryAccess::NONE);
        let Some(storage) = spirv::storage_class(op.operand_type(0)) else {
            return Ok(());
        };
        let name = storage.spelled();
        require!(
            self,
            !access.contains(foreign),
            "'{kind}' op cannot have the access {}",
            foreign.spelled()
        );
        let is_shared = access.contains(MemoryAccess::NON_PRIVATE_POINTER);
        require!(
            self,
            is_shared
                || !access.intersects(
                    MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE
                ),
            "'{kind}' op needs NonPrivatePointer to make its pointer available or visible"
        );
        require!(
            self,
            !is_shared
                || !matches!(
                    storage,
                    Function | Private | Input | Output | UniformConstant | PushConstant
                ),
            "'{kind}' op cannot have NonPrivatePointer in {name} memory"
        );
        require!(
            self,
            storage != PhysicalStorageBuffer || access.contains(MemoryAccess::ALIGNED),
            "'{kind}' op needs an alignment in {name} memory"
        );
        require!(
            self,
            op.is(spirv::Load)
                || !matches!(
                    storage,
                    Input | UniformConstant | PushConstant | ShaderRecordBufferKHR
                ),
            "{name} memory cannot be written"
        );
        let held = spirv::pointee(op.operand_type(0)).unwrap_or(Type::NONE);
        require!(
            self,
            !holds(held, &Type::is::<spirv::RuntimeArrayType>),
            "'{kind}' op cannot move a whole runtime array"
        );
        Ok(())
    }

    fn check_atomic(&self, op: OpRef) -> Result {
        use StorageClass::*;
        let Some(storage) = spirv::storage_class(op.operand_type(0)) else {
            return Ok(());
        };
        let is_allowed = match storage {
            Uniform
            | StorageBuffer
            | Workgroup
            | Image
            | PhysicalStorageBuffer
            | TaskPayloadWorkgroupEXT => true,
            CrossWorkgroup | Generic | AtomicCounter => self.vulkan.is_none(),
            Function => !self.is_shader(),
            _ => false,
        };
        require!(
            self,
            is_allowed,
            "'{}' op cannot work on {} memory",
            op.kind(),
            storage.spelled()
        );
        let held = spirv::pointee(op.operand_type(0)).unwrap_or(Type::NONE);
        require!(
            self,
            self.vulkan.is_none() || !held.is_int() || held.bits() >= Some(32),
            "Vulkan has no atomics on '{held}'"
        );
        Ok(())
    }

    fn is_logical(&self, storage: StorageClass) -> bool {
        let model = get_enum(self.module, "addressing_model");
        matches!(
            model,
            Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
        ) && storage != StorageClass::PhysicalStorageBuffer
    }

    /// Checks a value that a selection or a phi makes.
    pub(super) fn check_variable_pointer(&self, ty: Type) -> Result {
        match spirv::storage_class(ty).filter(|&storage| self.is_logical(storage)) {
            None => Ok(()),
            Some(StorageClass::StorageBuffer) => {
                self.check_capability(ty, &[Capability::VariablePointersStorageBuffer])
            }
            Some(StorageClass::Workgroup) => {
                self.check_capability(ty, &[Capability::VariablePointers])
            }
            Some(_) => Err(self.error(format_args!(
                "logical addressing cannot choose between values of '{ty}'"
            ))),
        }
    }

    fn check_call(&self, call: OpRef) -> Result {
        use StorageClass::*;
        if get_enum(self.module, "addressing_model") != Some(AddressingModel::Logical) {
            return Ok(());
        }
        for ty in call.operand_types() {
            match spirv::storage_class(ty) {
                Some(StorageBuffer) => self.check_variable_pointer(ty)?,
                Some(storage @ (Input | Output | Uniform | PushConstant)) => {
                    return Err(self.error(format_args!(
                        "a function cannot be passed a pointer to {} memory",
                        storage.spelled()
                    )));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The stages that may run `op`, unless all may.
    pub(super) fn stages_of(&self, op: OpRef) -> Option<&'static [ExecutionModel]> {
        use {ExecutionModel::*, Op::*};
        let has_quads = self.vulkan.is_none()
            || self.env.capabilities().satisfies(&[
                spv_grammar::Capability::ComputeDerivativeGroupQuadsKHR,
                spv_grammar::Capability::ComputeDerivativeGroupLinearKHR,
            ]);
        let has_workgroup_scope = |name| get_enum(op, name) == Some(Scope::Workgroup);
        match core_opcode(op)? {
            Kill
            | TerminateInvocation
            | DemoteToHelperInvocation
            | IsHelperInvocationEXT
            | BeginInvocationInterlockEXT
            | EndInvocationInterlockEXT => Some(&[Fragment]),
            EmitVertex | EndPrimitive | EmitStreamVertex | EndStreamPrimitive => Some(&[Geometry]),
            IgnoreIntersectionKHR | TerminateRayKHR => Some(&[AnyHitKHR]),
            ImageSampleImplicitLod
            | ImageSampleDrefImplicitLod
            | ImageSampleProjImplicitLod
            | ImageSampleProjDrefImplicitLod
            | ImageQueryLod
            | DPdx
            | DPdy
            | Fwidth
            | DPdxFine
            | DPdyFine
            | FwidthFine
            | DPdxCoarse
            | DPdyCoarse
            | FwidthCoarse => Some(if has_quads {
                &[Fragment, GLCompute, MeshEXT, TaskEXT]
            } else {
                &[Fragment]
            }),
            ControlBarrier if self.env.version() < spv_grammar::Version::V1_3 => {
                Some(BARRIER_STAGES)
            }
            _ if self.vulkan.is_some()
                && has_workgroup_scope("memory_scope")
                && !self.has_vulkan_memory() =>
            {
                Some(COMPUTE_STAGES)
            }
            _ if self.vulkan.is_some()
                && (has_workgroup_scope("execution_scope")
                    || has_workgroup_scope("memory_scope")) =>
            {
                Some(BARRIER_STAGES)
            }
            _ => None,
        }
    }
}
