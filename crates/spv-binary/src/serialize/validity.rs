//! Refuses what the dialect allows and a binary does not: SPIR-V's universal limits, undeclared capabilities, and the
//! rules for shaders.

use std::fmt::Display;

use spv_grammar::{Capability, Enumerant, Op, Scope};
use spv_ir::{Block, OpRef, Result, Type};
use spv_spirv as spirv;

use super::Serializer;
use crate::words::MAX_INSTRUCTION_WORDS;

/// No limit on a list of operands is below this, so shorter instructions need no check.
pub const SHORTEST_LIST_LIMIT: usize = 255;
const MAX_MEMBERS: usize = 16_383;
const MAX_CASES: usize = 16_383;
pub const MAX_GLOBAL_VARIABLES: usize = 65_535;
pub const MAX_LOCAL_VARIABLES: usize = 524_287;

const DEDUCE: &str = "correct the module's 'requires' clause, or let --spirv-update-vce deduce it";
const STRUCTURE: &str =
    "put it in a spirv.mlir.selection or a spirv.mlir.loop, or run --lift-cf-to-scf before lowering";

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
        let error = remedy.into_iter().fold(self.error(problem), |error, remedy| error.help(remedy));
        Err(error.help("--spirv-allow-invalid writes the binary all the same"))
    }

    pub(super) fn check_count(&self, count: usize, limit: usize, what: &str) -> Result {
        if count > limit {
            return self.invalid(format_args!("{count} {what} exceed SPIR-V's limit of {limit}"), None);
        }
        Ok(())
    }

    /// Checks an instruction of `length` words.
    #[cold]
    pub(super) fn check_length(&self, opcode: Op, length: usize) -> Result {
        if length > MAX_INSTRUCTION_WORDS {
            let limit = format_args!("an instruction may have {MAX_INSTRUCTION_WORDS}");
            return Err(self.error(format_args!("{} would take {length} words, but {limit}", opcode.spelled())));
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
            let problem = format_args!("'{}' op is unstructured, which a shader does not allow", op.kind());
            return self.invalid(problem, Some(STRUCTURE));
        }
        Ok(())
    }

    /// Checks a branch back to `target`, which is not the header of a loop.
    pub(super) fn check_cycle(&mut self, target: Block) -> Result {
        self.loc = self.ir.ops(target).next().map_or(self.loc, |op| op.loc());
        if self.is_shader() {
            return self.invalid("an unstructured loop starts here, which a shader does not allow", Some(STRUCTURE));
        }
        Ok(())
    }

    /// Checks that the module has one of `alternatives`, unless there are none.
    #[inline]
    pub(super) fn check_capability(&self, user: impl Display, alternatives: &[Capability]) -> Result {
        match alternatives.first() {
            Some(first) if !self.capabilities.satisfies(alternatives) => {
                let problem =
                    format_args!("'{user}' needs a capability that the module lacks, such as {}", first.spelled());
                self.invalid(problem, Some(DEDUCE))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_number_type(&self, ty: Type) -> Result {
        use Capability::*;
        let alternatives: &[_] = match (ty.bits(), ty.is_int()) {
            (Some(8), true) => {
                &[Int8, StorageBuffer8BitAccess, StoragePushConstant8, WorkgroupMemoryExplicitLayout8BitAccessKHR]
            }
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
            _ => &[],
        };
        self.check_capability(ty, alternatives)
    }

    #[inline]
    pub(super) fn check_instruction(&self, op: OpRef, opcode: Op) -> Result {
        let needs = opcode.requirement();
        self.check_capability(op.kind(), needs.capabilities)?;
        if needs.version > self.version {
            self.invalid(format_args!("'{}' needs SPIR-V {}", op.kind(), needs.version.spelled()), Some(DEDUCE))?;
        }
        let is_non_uniform = (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&opcode)
            || opcode == Op::GroupNonUniformRotateKHR;
        if is_non_uniform && self.is_shader() && spirv::get_enum(op, "execution_scope") == Some(Scope::Workgroup) {
            let problem = format_args!("'{}' op must have Subgroup scope in a shader", op.kind());
            return self.invalid(problem, Some("--target builds a reduction across the workgroup from gpu.all_reduce"));
        }
        Ok(())
    }
}
