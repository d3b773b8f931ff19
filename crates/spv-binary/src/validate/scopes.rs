//! Scopes and memory semantics.

use spv_grammar::{Capability, Encoding, Enumerant, MemorySemantics, Op, OperandKind, Scope};
use spv_ir::{Attr, OpRef, Result};
use spv_spirv::{self as spirv, EnumAttr};

use super::operation::operand_kinds;
use super::{Validator, require};

const ORDERINGS: MemorySemantics = MemorySemantics::ACQUIRE
    .union(MemorySemantics::RELEASE)
    .union(MemorySemantics::ACQUIRE_RELEASE)
    .union(MemorySemantics::SEQUENTIALLY_CONSISTENT);
const VULKAN_STORAGE: MemorySemantics = MemorySemantics::UNIFORM_MEMORY
    .union(MemorySemantics::WORKGROUP_MEMORY)
    .union(MemorySemantics::IMAGE_MEMORY)
    .union(MemorySemantics::OUTPUT_MEMORY);
const VULKAN_MODEL: MemorySemantics = MemorySemantics::OUTPUT_MEMORY
    .union(MemorySemantics::MAKE_AVAILABLE)
    .union(MemorySemantics::MAKE_VISIBLE)
    .union(MemorySemantics::VOLATILE);

/// The scopes and the semantics of an instruction, where they are constants.
#[derive(Default)]
pub struct Scopes {
    pub execution: Option<Scope>,
    pub memory: Option<Scope>,
    clock: Option<Scope>,
    semantics: Option<MemorySemantics>,
    /// Those of a compare-exchange that fails.
    unequal: Option<MemorySemantics>,
}

pub fn is_atomic(encoding: Encoding) -> bool {
    encoding.name.starts_with("Atomic")
}

fn acquires(semantics: MemorySemantics) -> bool {
    semantics.intersects(MemorySemantics::ACQUIRE | MemorySemantics::ACQUIRE_RELEASE)
}

fn releases(semantics: MemorySemantics) -> bool {
    semantics.intersects(MemorySemantics::RELEASE | MemorySemantics::ACQUIRE_RELEASE)
}

impl Validator<'_> {
    pub(super) fn scope(&self, word: u64) -> Result<Scope> {
        let scope = word.try_into().ok().and_then(Scope::from_word);
        scope.ok_or_else(|| self.error(format_args!("{word} is no scope")))
    }

    /// An op of its own has them as properties, in the order of its instruction. A general one has them as operands.
    pub(super) fn scopes_of(&self, op: OpRef, encoding: Encoding) -> Result<Scopes> {
        let mut props = op.props().iter().flatten().filter(|&&prop| {
            Scope::from_attr(prop).is_some() || MemorySemantics::from_attr(prop).is_some()
        });
        let mut scopes = Scopes::default();
        let mut is_execution_next = ["Group", "ControlBarrier"]
            .iter()
            .any(|start| encoding.name.starts_with(start));
        let mut is_unequal_next = false;
        for (index, kind) in operand_kinds(encoding).enumerate() {
            if !matches!(kind, OperandKind::IdScope | OperandKind::IdMemorySemantics) {
                continue;
            }
            let given = match op.operands().get(index) {
                Some(&operand) if op.is(spirv::General) => op.ir.constant(operand),
                _ => props.next().copied(),
            };
            let word = given.and_then(Attr::as_enum);
            if kind == OperandKind::IdMemorySemantics {
                let is_unequal = std::mem::replace(&mut is_unequal_next, true);
                let place = if is_unequal {
                    &mut scopes.unequal
                } else {
                    &mut scopes.semantics
                };
                *place = word.map(MemorySemantics::from_bits_truncate);
                continue;
            }
            let place = match encoding.opcode() {
                Some(Op::ReadClockKHR) => &mut scopes.clock,
                _ if std::mem::take(&mut is_execution_next) => &mut scopes.execution,
                _ => &mut scopes.memory,
            };
            *place = word.map(|word| self.scope(word.into())).transpose()?;
        }
        Ok(scopes)
    }

    /// `user` is what a message calls the instruction.
    pub(super) fn check_scopes(&self, user: &str, encoding: Encoding, scopes: &Scopes) -> Result {
        if let Some(scope) = scopes.execution {
            self.check_execution_scope(user, encoding, scope)?;
        }
        if let Some(scope) = scopes.memory {
            self.check_memory_scope(user, scope)?;
        }
        if let Some(scope) = scopes.clock {
            require!(
                self,
                !self.is_shader() || matches!(scope, Scope::Subgroup | Scope::Device),
                "a shader has no clock of {} scope",
                scope.spelled()
            );
        }
        for semantics in scopes.semantics.into_iter().chain(scopes.unequal) {
            self.check_semantics(user, encoding, semantics)?;
            if self.vulkan.is_some() || self.has_vulkan_memory() {
                self.check_vulkan_semantics(user, encoding, semantics, scopes.memory)?;
            }
        }
        match scopes.semantics.zip(scopes.unequal) {
            Some((equal, unequal)) => self.check_unequal(user, equal, unequal),
            None => Ok(()),
        }
    }

    fn check_execution_scope(&self, user: &str, encoding: Encoding, scope: Scope) -> Result {
        if encoding.name.starts_with("GroupNonUniform")
            && self.is_shader()
            && scope != Scope::Subgroup
        {
            return Err(self
                .error(format_args!(
                    "'{user}' op must have Subgroup scope in a shader"
                ))
                .help("--target builds a reduction across the workgroup from gpu.all_reduce"));
        }
        if scope == Scope::QueueFamily {
            self.check_capability(scope.spelled(), &[Capability::VulkanMemoryModel])?;
        }
        self.check_core(
            scope.spelled(),
            scope.requirement().since(self.env.version()),
        )?;
        require!(
            self,
            self.vulkan.is_none() || matches!(scope, Scope::Workgroup | Scope::Subgroup),
            "Vulkan does not allow {} as the execution_scope of '{user}'",
            scope.spelled()
        );
        Ok(())
    }

    pub(super) fn check_memory_scope(&self, user: &str, scope: Scope) -> Result {
        use Capability::*;
        let needed: &[_] = match scope {
            Scope::QueueFamily => &[VulkanMemoryModel],
            Scope::Device if self.has_vulkan_memory() => &[VulkanMemoryModelDeviceScope],
            Scope::ShaderCallKHR => &[RayTracingKHR],
            _ => &[],
        };
        self.check_capability(scope.spelled(), needed)?;
        let is_allowed = self.vulkan.is_none_or(|vulkan| match scope {
            Scope::Subgroup if vulkan.minor == 0 => {
                self.env.allows(SubgroupBallotKHR) || self.env.allows(SubgroupVoteKHR)
            }
            _ => scope != Scope::CrossDevice,
        });
        require!(
            self,
            is_allowed,
            "Vulkan does not allow {} as the memory_scope of '{user}'",
            scope.spelled()
        );
        Ok(())
    }

    fn check_semantics(
        &self,
        user: &str,
        encoding: Encoding,
        semantics: MemorySemantics,
    ) -> Result {
        use MemorySemantics as S;
        let ordering = semantics & ORDERINGS;
        let is_sequential = ordering == S::SEQUENTIALLY_CONSISTENT;
        require!(
            self,
            ordering.bits().count_ones() <= 1,
            "'{user}' op has more than one ordering in its semantics"
        );
        require!(
            self,
            !is_sequential || !self.has_vulkan_memory(),
            "the Vulkan memory model has no SequentiallyConsistent ordering"
        );
        for part in (semantics & VULKAN_MODEL).parts() {
            self.check_capability(part.spelled(), &[Capability::VulkanMemoryModel])?;
        }
        if semantics.contains(S::UNIFORM_MEMORY) {
            self.check_capability("UniformMemory", &[Capability::Shader])?;
        }
        require!(
            self,
            is_atomic(encoding) || !semantics.contains(S::VOLATILE),
            "only an atomic can have Volatile semantics"
        );
        require!(
            self,
            releases(semantics) || !semantics.contains(S::MAKE_AVAILABLE),
            "'{user}' op needs to release in order to MakeAvailable"
        );
        require!(
            self,
            acquires(semantics) || !semantics.contains(S::MAKE_VISIBLE),
            "'{user}' op needs to acquire in order to MakeVisible"
        );
        let (may_acquire, may_release) = match encoding.opcode() {
            Some(Op::AtomicLoad) => (true, false),
            Some(Op::AtomicStore | Op::AtomicFlagClear) => (false, true),
            _ if !self.orders_as_vulkan() => (true, true),
            Some(Op::ControlBarrierWaitINTEL) => (!is_sequential, false),
            Some(Op::ControlBarrierArriveINTEL) => (false, !is_sequential),
            _ => (true, true),
        };
        require!(
            self,
            may_release || !releases(semantics),
            "'{user}' op cannot release where it does not write"
        );
        require!(
            self,
            may_acquire || !acquires(semantics),
            "'{user}' op cannot acquire, since it does not read"
        );
        require!(
            self,
            may_acquire || may_release,
            "half of a barrier cannot be SequentiallyConsistent"
        );
        Ok(())
    }

    /// Vulkan and its memory model allow fewer semantics than SPIR-V does.
    fn orders_as_vulkan(&self) -> bool {
        self.vulkan.is_some() || self.has_vulkan_memory()
    }

    fn check_vulkan_semantics(
        &self,
        user: &str,
        encoding: Encoding,
        semantics: MemorySemantics,
        scope: Option<Scope>,
    ) -> Result {
        let is_ordered = semantics.intersects(ORDERINGS);
        require!(
            self,
            !semantics.contains(MemorySemantics::SEQUENTIALLY_CONSISTENT),
            "Vulkan has no SequentiallyConsistent ordering"
        );
        require!(
            self,
            is_ordered == semantics.intersects(VULKAN_STORAGE),
            "Vulkan needs the semantics of '{user}' to have both an ordering and a kind of memory, or neither"
        );
        require!(
            self,
            is_ordered || encoding.opcode() != Some(Op::MemoryBarrier),
            "Vulkan needs a memory barrier to have an ordering"
        );
        require!(
            self,
            !is_ordered || scope != Some(Scope::Invocation),
            "Vulkan allows no ordering at Invocation scope"
        );
        Ok(())
    }

    fn check_unequal(
        &self,
        user: &str,
        equal: MemorySemantics,
        unequal: MemorySemantics,
    ) -> Result {
        use MemorySemantics as S;
        require!(
            self,
            !releases(unequal),
            "'{user}' op cannot release where it does not write"
        );
        let is_no_stronger = !unequal.intersects(ORDERINGS)
            || equal.contains(S::SEQUENTIALLY_CONSISTENT)
            || acquires(equal)
            || releases(equal) && !self.orders_as_vulkan();
        require!(
            self,
            is_no_stronger && equal.contains(S::VOLATILE) == unequal.contains(S::VOLATILE),
            "'{user}' op cannot order more when it fails than when it succeeds"
        );
        require!(
            self,
            equal.contains(unequal - ORDERINGS) || !self.orders_as_vulkan(),
            "'{user}' op cannot order more memory when it fails than when it succeeds"
        );
        Ok(())
    }
}
