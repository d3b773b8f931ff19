//! Refuses what the dialect allows and a binary does not: SPIR-V's universal limits, undeclared capabilities and
//! extensions, and the rules for shaders.

use std::fmt::Display;

use spv_grammar::{
    BuiltIn, Capability, Decoration, Enumerant, Extension, Op, Requirement, Scope, StorageClass,
};
use spv_ir::{Block, OpRef, Result, Type};
use spv_spirv::{
    self as spirv, EnumAttr, MatrixType, Member, PointerType, StructType, array_parts,
};

use super::Serializer;
use crate::words::MAX_INSTRUCTION_WORDS;

/// No limit on a list of operands is below this, so shorter instructions need no check.
pub const SHORTEST_LIST_LIMIT: usize = 255;
const MAX_MEMBERS: usize = 16_383;
const MAX_CASES: usize = 16_383;
pub const MAX_GLOBAL_VARIABLES: usize = 65_535;
pub const MAX_LOCAL_VARIABLES: usize = 524_287;

const DEDUCE: &str = "correct the module's 'requires' clause, or let --spirv-update-vce deduce it";
const STRUCTURE: &str = "put it in a spirv.mlir.selection or a spirv.mlir.loop, or run --lift-cf-to-scf before lowering";

impl Serializer<'_> {
    fn is_shader(&self) -> bool {
        self.capabilities.contains(Capability::Shader)
    }

    /// An error, unless invalid binaries are allowed.
    #[cold]
    fn invalid(&self, problem: impl Display, remedy: Option<&str>) -> Result {
        if self.options.allow_invalid {
            return Ok(());
        }
        let error = remedy
            .into_iter()
            .fold(self.error(problem), |error, remedy| error.help(remedy));
        Err(error.help("--spirv-allow-invalid writes the binary all the same"))
    }

    pub(super) fn check_count(&self, count: usize, limit: usize, what: &str) -> Result {
        if count > limit {
            return self.invalid(
                format_args!("{count} {what} exceed SPIR-V's limit of {limit}"),
                None,
            );
        }
        Ok(())
    }

    /// Checks an instruction of `length` words.
    #[cold]
    pub(super) fn check_length(&self, opcode: Op, length: usize) -> Result {
        if length > MAX_INSTRUCTION_WORDS {
            let limit = format_args!("an instruction may have {MAX_INSTRUCTION_WORDS}");
            return Err(self.error(format_args!(
                "{} would take {length} words, but {limit}",
                opcode.spelled()
            )));
        }
        let (before_list, limit, what) = match opcode {
            Op::TypeStruct => (2, MAX_MEMBERS, "struct members"),
            Op::TypeFunction => (3, SHORTEST_LIST_LIMIT, "function parameters"),
            Op::ExtInst => (5, SHORTEST_LIST_LIMIT, "arguments"),
            _ => return Ok(()),
        };
        self.check_count(length - before_list, limit, what)
    }

    /// Checks a branch. Outside a header, it may add one way on: its other targets must be known already, as the
    /// merge block, the continue block or a case of the construct.
    pub(super) fn check_branch(&mut self, op: OpRef, is_header: bool) -> Result {
        if op.is(spirv::Branch) {
            return Ok(());
        }
        self.check_count(op.successors().len() - 1, MAX_CASES, "switch cases")?;
        let is_new = |target: &&Block| !self.function.announced.set(**target, true);
        let new_targets = op.successors().iter().filter(is_new).count();
        if self.is_shader() && !is_header && (new_targets > 1 || !op.is(spirv::BranchConditional)) {
            let problem = format_args!(
                "'{}' op is unstructured, which a shader does not allow",
                op.kind()
            );
            return self.invalid(problem, Some(STRUCTURE));
        }
        Ok(())
    }

    /// Checks a branch back to `target`, which is not the header of a loop.
    pub(super) fn check_cycle(&mut self, target: Block) -> Result {
        self.loc = self.ir.ops(target).next().map_or(self.loc, |op| op.loc());
        if self.is_shader() {
            return self.invalid(
                "an unstructured loop starts here, which a shader does not allow",
                Some(STRUCTURE),
            );
        }
        Ok(())
    }

    /// Checks that the module's version and capabilities cover `needs`.
    #[inline]
    fn check_core(&self, user: impl Display, needs: Requirement) -> Result {
        if let Some(first) = needs
            .capabilities
            .first()
            .filter(|_| !self.capabilities.satisfies(needs.capabilities))
        {
            let problem = format_args!(
                "'{user}' needs a capability that the module lacks, such as {}",
                first.spelled()
            );
            return self.invalid(problem, Some(DEDUCE));
        }
        if needs.version > self.version {
            return self.invalid(
                format_args!("'{user}' needs SPIR-V {}", needs.version.spelled()),
                Some(DEDUCE),
            );
        }
        Ok(())
    }

    pub(super) fn check_capability(&self, capability: Capability) -> Result {
        use Capability::*;
        match capability {
            // mlir-opt deduces more for these than a binary needs.
            Groups => Ok(()),
            VulkanMemoryModel | VulkanMemoryModelDeviceScope
                if self
                    .extensions
                    .contains(Extension::SPV_KHR_vulkan_memory_model) =>
            {
                Ok(())
            }
            _ => self.check_enumerant(capability),
        }
    }

    pub(super) fn check_enumerant(&self, value: impl Enumerant) -> Result {
        let needs = value.requirement();
        self.check_core(value.spelled(), needs)?;
        match needs.extensions.first() {
            Some(first) if !self.extensions.satisfies(needs.extensions) => {
                let user = value.spelled();
                let first = first.spelled();
                self.invalid(
                    format_args!(
                        "'{user}' needs an extension that the module lacks, such as {first}"
                    ),
                    Some(DEDUCE),
                )
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_property<E: EnumAttr>(&self, op: OpRef, name: &str) -> Result {
        spirv::get_enum::<E>(op, name).map_or(Ok(()), |value| self.check_enumerant(value))
    }

    pub(super) fn check_decoration(&self, decoration: Decoration, operands: &[u32]) -> Result {
        let built_in = operands
            .first()
            .filter(|_| decoration == Decoration::BuiltIn);
        match built_in.and_then(|&word| BuiltIn::from_word(word)) {
            // Every block of vertex outputs declares these, so only their use needs a capability.
            Some(BuiltIn::PointSize | BuiltIn::ClipDistance | BuiltIn::CullDistance) => Ok(()),
            Some(built_in) => self.check_enumerant(built_in),
            None => self.check_enumerant(decoration),
        }
    }

    /// Checks what `ty` needs for itself. Its parts are checked when they are declared.
    pub(super) fn check_type(&self, ty: Type) -> Result {
        use Capability::*;
        if let Some(pointer) = ty.get::<PointerType>() {
            return self.check_enumerant(pointer.storage);
        }
        let alternatives: &[_] = match (ty.bits(), ty.is_int()) {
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
            _ if ty.is_vector() && matches!(ty.shape(), Some([8 | 16])) => &[Vector16],
            _ if ty.is::<MatrixType>() => &[Matrix],
            _ => &[],
        };
        self.check_core(ty, Requirement::NONE.any_capability(alternatives))
    }

    /// Checks a variable that an entry point reaches. A driver would have to guess a layout that it leaves open.
    pub(super) fn check_buffer(
        &mut self,
        &PointerType {
            mut pointee,
            storage,
            ..
        }: &PointerType,
    ) -> Result {
        if !self.is_shader() || !spirv::needs_explicit_layout(storage) {
            return Ok(());
        }
        // An array of descriptors lies in no memory.
        while let Some((element, _)) = array_parts(pointee) {
            pointee = element;
        }
        self.check_layout(pointee, storage)
    }

    fn check_layout(&mut self, ty: Type, storage: StorageClass) -> Result {
        let Some(fields) = ty.get::<StructType>().filter(|_| self.laid_out.insert(ty)) else {
            return Ok(());
        };
        let lacks = |this: &Self, ty: Type, what: &str| {
            this.invalid(
                format_args!(
                    "'{ty}' lies in {} memory, so it needs {what}",
                    storage.spelled()
                ),
                None,
            )
        };
        for &Member {
            ty: mut part,
            offset,
            ref decorations,
        } in fields.members()
        {
            if offset.is_none() {
                lacks(self, ty, "offsets")?;
            }
            while let Some((element, stride)) = array_parts(part) {
                if stride == 0 {
                    lacks(self, part, "a stride")?;
                }
                part = element;
            }
            let has = |wanted| {
                decorations
                    .iter()
                    .any(|&(decoration, _)| decoration == wanted)
            };
            let places_matrix = has(Decoration::MatrixStride)
                && (has(Decoration::RowMajor) || has(Decoration::ColMajor));
            if part.is::<MatrixType>() && !places_matrix {
                lacks(self, part, "a MatrixStride, and RowMajor or ColMajor")?;
            }
            if part.element_or_self() == Type::I1 {
                lacks(self, part, "a size, which a boolean lacks")?;
            }
            self.check_layout(part, storage)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check_instruction(&self, op: OpRef, opcode: Op) -> Result {
        // An instruction of an extension has a capability too, which was checked for that extension.
        self.check_core(op.kind(), opcode.requirement())?;
        let is_non_uniform = (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap)
            .contains(&opcode)
            || opcode == Op::GroupNonUniformRotateKHR;
        if is_non_uniform
            && self.is_shader()
            && spirv::get_enum(op, "execution_scope") == Some(Scope::Workgroup)
        {
            let problem = format_args!("'{}' op must have Subgroup scope in a shader", op.kind());
            return self.invalid(
                problem,
                Some("--target builds a reduction across the workgroup from gpu.all_reduce"),
            );
        }
        Ok(())
    }
}
