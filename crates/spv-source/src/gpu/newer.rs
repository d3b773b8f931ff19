//! The ops that came after LLVM 22.

use spv_ir::constraint::{ARRAY_ATTR, AttrConstraint, I1, TypeConstraint, one, prop};
use spv_ir::{OP, OpKind, Type, enums, ops};

use super::DIALECT;

enums! {
    /// The threads that wait for each other at a barrier.
    pub BarrierScope, BARRIER_SCOPE = "gpu" "barrier_scope" Angled, "::mlir::gpu::BarrierScope" "GPU_BarrierScopeAttr" {
        Subgroup "subgroup", Workgroup "workgroup", Cluster "cluster",
    }
}

ops! { "gpu" in DIALECT;
    /// A bit for each lane of the subgroup whose predicate holds, as far as the result has bits.
    Ballot "ballot" = OP
        .operands(&[one("predicate", I1)])
        .results(&[one("result", TypeConstraint::new("signless integer", Type::is_signless_int))])
        .format(" {predicate}{attrs} : {type result}");
    /// `barrier` for other threads than those of the block.
    ScopedBarrier "barrier" = OP
        .props(&[
            prop("address_spaces", ARRAY_ATTR).optional(),
            prop("scope", AttrConstraint::of_enum("barrier execution scope", &BARRIER_SCOPE)).optional(),
        ])
        .format("{? memfence {address_spaces}}{? scope {scope}}{attrs}");
}

/// The ops of this dialect that came after LLVM 22.
pub const NEWER_OPS: &[OpKind] = OPS;
