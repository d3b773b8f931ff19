//! Instructions: their accesses to memory, their uses of pointers and of narrow types, and the stages that have them.

use spv_grammar::{
    AddressingModel, BuiltIn, Capability, Encoding, Enumerant, ExecutionModel, MemoryAccess, Op,
    OperandKind, OperandQuantifier, Scope, StorageClass, Version,
};
use spv_ir::{Attr, OpRef, Result, Type};
use spv_spirv::{self as spirv, Argument, GeneralOp, Instruction, Opcode, PointerType, get_enum};

use super::entry_points::{BARRIER_STAGES, COMPUTE_STAGES};
use super::operation::{Operation, operand_kinds};
use super::scopes::{Scopes, is_atomic};
use super::shapes::{Array, Numbers, find_part, holds, is_runtime_array, member, member_count};
use super::types::MAX_LIST;
use super::{Validator, require};
use crate::carried;
use crate::fields::ACCESS_SCOPES;

/// What the check of an instruction leaves to its caller.
#[derive(Default)]
pub struct Findings {
    /// The stages that may run it, unless all may.
    pub stages: Option<&'static [ExecutionModel]>,
    /// Another op of the same signature may be invalid.
    pub depends_on_values: bool,
}

/// The core instruction that `op` is.
pub fn encoding_of(op: OpRef) -> Option<Encoding> {
    match Instruction::of(op.kind())?.opcode {
        Opcode::Core(opcode) => Some(opcode.into()),
        Opcode::Glsl(_) | Opcode::OpenCl(_) => Some(Op::ExtInst.into()),
        Opcode::None => GeneralOp::of(op)?.encoding(),
    }
}

fn match_logically(a: Type, b: Type) -> bool {
    let members = match (a.get::<spirv::StructType>(), Array::of(a)) {
        _ if a == b => return true,
        (Some(fields), _) if b.is::<spirv::StructType>() => fields.members().len(),
        (_, Some(_)) if Array::of(b).is_some() => 1,
        _ => return false,
    };
    let member_matches = |index| {
        let both = member(a, index).zip(member(b, index));
        both.is_some_and(|(a, b)| match_logically(a, b))
    };
    member_count(a) == member_count(b) && (0..members).all(member_matches)
}

/// The bytes of the widest number in `ty`.
fn widest_number(ty: Type) -> u32 {
    let is_as_wide = |bytes: u32| {
        let is_wide = |part| Numbers::scalar(part).is_some_and(|found| found.bits == 8 * bytes);
        holds(ty, &|part| {
            is_wide(part) || bytes == 8 && part.is::<PointerType>()
        })
    };
    [8, 4, 2]
        .into_iter()
        .find(|&bytes| is_as_wide(bytes))
        .unwrap_or(1)
}

/// A use of a pointer, with what its instruction says about it.
struct Access {
    pointer: Type,
    is_write: bool,
    flags: MemoryAccess,
    alignment: Option<u32>,
}

impl Validator<'_> {
    pub(super) fn check_instruction(&mut self, op: OpRef) -> Result<Findings> {
        let Some(encoding) = encoding_of(op) else {
            if !op.is(spirv::Merge) {
                self.check_count(op.operands().len(), MAX_LIST, "arguments")?;
            }
            return Ok(Findings::default());
        };
        let general = GeneralOp::of(op);
        let user = general.map_or(op.kind().name(), |_| encoding.name);
        let scopes = self.scopes_of(op, encoding)?;
        self.check_scopes(user, encoding, &scopes)?;
        let uses_image = encoding.name.starts_with("Image") || encoding.name == "SampledImage";
        if let Some(general) = general {
            self.check_general(general, encoding)?;
        } else {
            self.check_own(op, encoding, uses_image)?;
        }
        if is_atomic(encoding) && !op.operands().is_empty() {
            self.check_atomic(user, op.operand_type(0))?;
        }
        Ok(Findings {
            stages: self.stages_of(encoding, &scopes),
            depends_on_values: general.is_some() || uses_image,
        })
    }

    /// Checks what a symbol for a constant is made of.
    pub(super) fn check_constant(&mut self, op: OpRef) -> Result {
        if op.is(spirv::Declaration) {
            self.check_instruction(op)?;
        } else if op.is(spirv::SpecConstantExpression)
            && let Some(opcode) = spirv::expression_opcode(op)
        {
            let operation = self.expression_operation(op, opcode.into());
            // The reader stands for the address of a variable by a cast that changes nothing.
            if opcode != Op::Bitcast || operation.operand(0) != operation.result {
                self.check_signature(&operation)?;
            }
        }
        Ok(())
    }

    /// Checks an op whose row has judged its types.
    fn check_own(&mut self, op: OpRef, encoding: Encoding, uses_image: bool) -> Result {
        let kind = op.kind();
        for (_, name) in ACCESS_SCOPES {
            if let Some(scope) = get_enum(op, name) {
                self.check_memory_scope(kind.name(), scope)?;
            }
        }
        match encoding.opcode() {
            Some(Op::Load | Op::Store) => {
                let own = spirv::AccessOp::new(op);
                let access = Access {
                    pointer: op.ir.ty(own.pointer()),
                    is_write: op.is(spirv::Store),
                    flags: own.flags(),
                    alignment: own.alignment(),
                };
                self.check_access(kind.name(), &access, op.ir.ty(own.value()))
            }
            Some(Op::AccessChain | Op::InBoundsAccessChain) => {
                let indices = spirv::ChainOp::new(op).indices();
                self.check_count(indices.len(), MAX_LIST, "indices")
            }
            Some(Op::PtrAccessChain) => self.check_stepped(op.operand_type(0)),
            Some(Op::Variable) => self.check_held(
                spirv::pointee(op.result_type(0)).unwrap_or(Type::NONE),
                StorageClass::Function,
            ),
            Some(Op::FunctionCall) => self.check_call(op),
            Some(Op::Select) if op.result_type(0).is::<PointerType>() => {
                self.check_variable_pointer(op.result_type(0))
            }
            Some(
                Op::IAddCarry
                | Op::ISubBorrow
                | Op::UMulExtended
                | Op::UDiv
                | Op::UMod
                | Op::ConvertFToU,
            ) => {
                let ty = spirv::member_type(op.result_type(0), 0).unwrap_or(op.result_type(0));
                require!(
                    self,
                    !Numbers::of(ty).is_some_and(Numbers::is_signed),
                    "'{kind}' op cannot give a signed integer"
                );
                Ok(())
            }
            Some(Op::CopyLogical) => self.check_logical_copy(op.operand_type(0), op.result_type(0)),
            Some(Op::CopyObject | Op::FConvert | Op::SConvert | Op::UConvert) => Ok(()),
            _ if is_atomic(encoding) => Ok(()),
            opcode => {
                let is_judged_loosely = uses_image
                    || matches!(
                        opcode,
                        Some(Op::ExtInst | Op::CooperativeMatrixMulAddKHR | Op::ReadClockKHR)
                    );
                if is_judged_loosely && let Some(operation) = Operation::of_own(op) {
                    self.check_signature(&operation)?;
                    self.check_image_use(&operation)?;
                }
                self.check_computable(kind.name(), op.operand_types())
            }
        }
    }

    fn check_computable(&self, user: &str, mut types: impl Iterator<Item = Type>) -> Result {
        let is_narrow = |ty| self.holds_storage_only(ty, 8) || self.holds_storage_only(ty, 16);
        match types.find(|&ty| is_narrow(ty)) {
            Some(ty) => Err(self.error(format_args!(
                "'{user}' op computes with '{ty}', which the module's capabilities only let it load, store and convert"
            ))),
            None => Ok(()),
        }
    }

    fn check_logical_copy(&self, from: Type, to: Type) -> Result {
        require!(
            self,
            match_logically(from, to),
            "a logical copy needs types that differ only in their decorations"
        );
        Ok(())
    }

    /// Checks an instruction that no row has judged.
    fn check_general(&mut self, op: GeneralOp, encoding: Encoding) -> Result {
        let name = encoding.name;
        self.check_encoding(op, encoding)?;
        self.check_arguments_types(op.arguments().unwrap_or_default())?;
        let operation = self.general_operation(op, encoding);
        require!(
            self,
            op.attr(spirv::DEBUG_ONLY).is_none() || operation.result == Type::NONE,
            "debug information cannot have a type"
        );
        self.check_signature(&operation)?;
        self.check_image_use(&operation)?;
        let first = operation.operand(0);
        match encoding.opcode() {
            Some(opcode @ (Op::Load | Op::Store)) => {
                let is_write = opcode == Op::Store;
                let flags = operation.literals.first().copied().unwrap_or(0);
                let access = Access {
                    pointer: first,
                    is_write,
                    flags: MemoryAccess::from_bits_truncate(flags),
                    alignment: operation.literals.get(1).copied(),
                };
                let moved = if is_write {
                    operation.operand(1)
                } else {
                    operation.result
                };
                self.check_access(name, &access, moved)?;
                self.check_untyped(first, moved)
            }
            Some(Op::PtrAccessChain) => self.check_stepped(first),
            Some(Op::CopyLogical) => self.check_logical_copy(first, operation.result),
            Some(Op::Select) if operation.result.is::<PointerType>() => {
                self.check_variable_pointer(operation.result)
            }
            Some(Op::Select) if Numbers::of(operation.result).is_none() => {
                self.check_core(name, spv_grammar::Requirement::NONE.since(Version::V1_4))
            }
            Some(Op::BufferPointerEXT) => self.check_heap(*op),
            _ if name.starts_with("Untyped")
                && let Some(&held) = operation.types.first() =>
            {
                self.check_untyped(first, held)
            }
            _ => Ok(()),
        }
    }

    /// Checks a general instruction against the grammar.
    fn check_encoding(&self, op: GeneralOp, encoding: Encoding) -> Result {
        let name = encoding.name;
        match encoding.opcode() {
            Some(opcode) => self.check_core(name, opcode.requirement())?,
            None => {
                let carried = self.module.attr(carried::CAPABILITIES);
                let mut declared = carried.into_iter().flat_map(Attr::element_bits);
                require!(
                    self,
                    declared.any(|number| encoding.recent_capabilities.contains(&(number as u32))),
                    "'{name}' needs the capability {} in '{}'",
                    encoding.recent_capabilities[0],
                    carried::CAPABILITIES
                );
            }
        }
        if op.set().is_some() {
            return Ok(());
        }
        let listed = operand_kinds(encoding).count();
        let operands = &encoding.operands[encoding.operands.len() - listed..];
        let count = |wanted| {
            operands
                .iter()
                .filter(|operand| operand.quantifier == wanted)
                .count()
        };
        // A mask or an enumerant may bring operands of its own.
        let is_bounded = count(OperandQuantifier::ZeroOrMore) == 0
            && operand_kinds(encoding).all(|kind| {
                matches!(
                    kind,
                    OperandKind::IdRef | OperandKind::IdScope | OperandKind::IdMemorySemantics
                )
            });
        let given = op.arguments().map_or(op.operands().len(), <[_]>::len);
        require!(
            self,
            given >= count(OperandQuantifier::One) && (given <= listed || !is_bounded),
            "{name} cannot have {given} operands"
        );
        Ok(())
    }

    /// Checks the types that the arguments of an instruction or of a type bring into the module.
    pub(super) fn check_arguments_types(&mut self, arguments: &[Attr]) -> Result {
        for &argument in arguments {
            if let Some(Argument::Type(ty) | Argument::Constant(_, ty) | Argument::Undef(ty)) =
                Argument::from_attr(argument)
            {
                self.check_type(ty)?;
            }
        }
        Ok(())
    }

    /// An untyped pointer gets the layout of what it points to from each use.
    fn check_untyped(&mut self, pointer: Type, held: Type) -> Result {
        match pointer.get::<PointerType>() {
            Some(pointer) if pointer.pointee == spirv::HandleType::untyped() => {
                self.check_untyped_layout(held, pointer.storage)
            }
            _ => Ok(()),
        }
    }

    /// The descriptor of a buffer comes from the heap of resources.
    fn check_heap(&self, op: OpRef) -> Result {
        let mut bases = std::iter::successors(Some(op), |op| op.ir.def(*op.operands().first()?));
        let address = bases.find_map(spirv::AddressOfOp::of);
        let variable = address.and_then(|address| self.symbol(address.variable()));
        require!(
            self,
            variable.is_none_or(
                |variable| spirv::built_in_of(variable) == Some(BuiltIn::ResourceHeapEXT)
            ),
            "BufferPointerEXT needs a pointer into the built-in ResourceHeapEXT"
        );
        Ok(())
    }

    /// Checks the base of an `OpPtrAccessChain`, which steps over whole elements.
    fn check_stepped(&self, base: Type) -> Result {
        let Some(pointer) = base.get::<PointerType>() else {
            return Ok(());
        };
        self.check_variable_pointer(base)?;
        require!(
            self,
            pointer.stride > 0
                || !self.is_shader()
                || !spirv::needs_explicit_layout(pointer.storage),
            "'{base}' needs a stride to be stepped"
        );
        Ok(())
    }

    /// Checks what a variable holds.
    pub(super) fn check_held(&self, held: Type, storage: StorageClass) -> Result {
        self.check_narrow_storage(held, storage)?;
        let is_private = matches!(storage, StorageClass::Function | StorageClass::Private);
        require!(
            self,
            held != spirv::HandleType::untyped()
                || !is_private && storage != StorageClass::Workgroup,
            "a variable in {} memory needs a data type",
            storage.spelled()
        );
        let is_tile = |ty| Numbers::of(ty).and_then(Numbers::tile).is_some();
        require!(
            self,
            is_private || !holds(held, &is_tile),
            "only a Function or Private variable can hold a cooperative matrix"
        );
        let is_logical =
            |ty| spirv::storage_class(ty).is_some_and(|storage| self.is_logical(storage));
        let Some(pointer) = find_part(held, &is_logical) else {
            return Ok(());
        };
        require!(
            self,
            is_private,
            "only a Function or Private variable can hold a '{pointer}'"
        );
        self.check_variable_pointer(pointer)
    }

    /// Checks a load or a store of a `moved`.
    fn check_access(&self, user: &str, access: &Access, moved: Type) -> Result {
        use StorageClass::*;
        let Some(storage) = spirv::storage_class(access.pointer) else {
            return Ok(());
        };
        let name = storage.spelled();
        let (own, foreign) = match access.is_write {
            true => (
                MemoryAccess::MAKE_POINTER_AVAILABLE,
                MemoryAccess::MAKE_POINTER_VISIBLE,
            ),
            false => (
                MemoryAccess::MAKE_POINTER_VISIBLE,
                MemoryAccess::MAKE_POINTER_AVAILABLE,
            ),
        };
        require!(
            self,
            !access.flags.contains(foreign),
            "'{user}' op cannot have the access {}",
            foreign.spelled()
        );
        let is_shared = access.flags.contains(MemoryAccess::NON_PRIVATE_POINTER);
        require!(
            self,
            is_shared || !access.flags.contains(own),
            "'{user}' op needs NonPrivatePointer to make its pointer available or visible"
        );
        let is_read_only = matches!(storage, Input | UniformConstant | PushConstant);
        require!(
            self,
            !is_shared || !is_read_only && !matches!(storage, Function | Private | Output),
            "'{user}' op cannot have NonPrivatePointer in {name} memory"
        );
        if storage == PhysicalStorageBuffer {
            let least = widest_number(moved);
            require!(
                self,
                access.flags.contains(MemoryAccess::ALIGNED) && access.alignment >= Some(least),
                "'{user}' op needs an alignment in {name} memory, of at least {least}"
            );
        }
        require!(
            self,
            !access.is_write || !is_read_only && storage != ShaderRecordBufferKHR,
            "{name} memory cannot be written"
        );
        require!(
            self,
            !holds(moved, &is_runtime_array),
            "'{user}' op cannot move a whole runtime array"
        );
        Ok(())
    }

    fn check_atomic(&self, user: &str, pointer: Type) -> Result {
        use StorageClass::*;
        let Some(&PointerType {
            storage, pointee, ..
        }) = pointer.get()
        else {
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
            "'{user}' op cannot work on {} memory",
            storage.spelled()
        );
        require!(
            self,
            self.vulkan.is_none() || !pointee.is_int() || pointee.bits() >= Some(32),
            "Vulkan has no atomics on '{pointee}'"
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
        for &argument in call.operands() {
            let ty = call.ir.ty(argument);
            match spirv::storage_class(ty) {
                Some(StorageBuffer) => self.check_variable_pointer(ty)?,
                Some(Workgroup) if self.env.allows(Capability::VariablePointers) => {}
                Some(Function | Private | Workgroup) => require!(
                    self,
                    call.ir.def(argument).and_then(spirv::ChainOp::of).is_none(),
                    "a function can be passed a whole variable, but no pointer into one"
                ),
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

    /// The stages that may run an instruction, unless all may.
    fn stages_of(&self, encoding: Encoding, scopes: &Scopes) -> Option<&'static [ExecutionModel]> {
        use {ExecutionModel::*, Op::*};
        let has_quads = self.vulkan.is_none()
            || self.allows_any(&[
                spv_grammar::Capability::ComputeDerivativeGroupQuadsKHR,
                spv_grammar::Capability::ComputeDerivativeGroupLinearKHR,
            ]);
        let orders_workgroup = self.vulkan.is_some() && scopes.memory == Some(Scope::Workgroup);
        let joins_workgroup = self.vulkan.is_some() && scopes.execution == Some(Scope::Workgroup);
        match encoding.opcode()? {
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
            ControlBarrier if self.env.version() < Version::V1_3 => Some(BARRIER_STAGES),
            _ if orders_workgroup && !self.has_vulkan_memory() => Some(COMPUTE_STAGES),
            _ if orders_workgroup || joins_workgroup => Some(BARRIER_STAGES),
            _ => None,
        }
    }
}
