//! Reductions across a subgroup or a workgroup.

use spv_grammar::{Capability, GroupOperation, Scope};
use spv_ir::{Diagnostic, Op, OpKind, Severity, Type, Value, Values};
use spv_pass::conversion::{Converted, Pattern};
use spv_pass::require;
use spv_source::gpu::{self, Reduction};
use spv_spirv::{self as spirv, EnumAttr};

use super::builtins::workgroup_size;
use crate::scalar::Emulated;
use crate::{Cx, Patterns, scalar};

pub(super) static PATTERNS: Patterns = &[
    Pattern::new(gpu::SubgroupReduce, |cx, op, operands| {
        reduce_natively(cx, op, operands, Scope::Subgroup)
    }),
    Pattern::new(gpu::AllReduce, reduce_workgroup_natively),
    Pattern::raw(gpu::AllReduce, reduce_through_memory),
];

/// The group ops that compute one reduction.
struct Ops {
    /// Of the active threads.
    non_uniform: OpKind,
    /// Of all threads.
    uniform: Option<OpKind>,
}

fn ops_for(kind: Reduction, element: Type) -> Ops {
    use spirv::*;
    let (non_uniform, uniform) = match (kind, element.is_float()) {
        (Reduction::Add, true) => (GroupNonUniformFAdd, Some(GroupFAdd)),
        (Reduction::Add, _) => (GroupNonUniformIAdd, Some(GroupIAdd)),
        (Reduction::Mul, true) => (GroupNonUniformFMul, Some(KhrGroupFMul)),
        (Reduction::Mul, _) => (GroupNonUniformIMul, Some(KhrGroupIMul)),
        (Reduction::MinUI, _) => (GroupNonUniformUMin, Some(GroupUMin)),
        (Reduction::MinSI, _) => (GroupNonUniformSMin, Some(GroupSMin)),
        (Reduction::MaxUI, _) => (GroupNonUniformUMax, Some(GroupUMax)),
        (Reduction::MaxSI, _) => (GroupNonUniformSMax, Some(GroupSMax)),
        (Reduction::MinNumF, _) => (GroupNonUniformFMin, Some(GroupFMin)),
        (Reduction::MaxNumF, _) => (GroupNonUniformFMax, Some(GroupFMax)),
        (Reduction::MinimumF, _) => (GroupNonUniformFMin, Some(GroupFMin)),
        (Reduction::MaximumF, _) => (GroupNonUniformFMax, Some(GroupFMax)),
        (Reduction::And, _) if element == Type::I1 => (GroupNonUniformLogicalAnd, None),
        (Reduction::Or, _) if element == Type::I1 => (GroupNonUniformLogicalOr, None),
        (Reduction::Xor, _) if element == Type::I1 => (GroupNonUniformLogicalXor, None),
        (Reduction::And, _) => (GroupNonUniformBitwiseAnd, None),
        (Reduction::Or, _) => (GroupNonUniformBitwiseOr, None),
        (Reduction::Xor, _) => (GroupNonUniformBitwiseXor, None),
    };
    Ops {
        non_uniform,
        uniform,
    }
}

/// Builds the group op that reduces `value` over the threads that `op` covers.
fn group_op(cx: &mut Cx, op: Op, kind: Reduction, value: Value, scope: Scope) -> Value {
    let ty = cx.ir.ty(value);
    let cluster = gpu::cluster_size(cx.ir.op(op));
    let ops = ops_for(kind, ty.element_or_self());
    let is_uniform = gpu::ReduceOp::new(cx.ir.op(op)).is_uniform();
    let uniform = ops
        .uniform
        .filter(|&uniform| is_uniform && cluster.is_none() && cx.target.has_op(uniform));
    let size = cluster.map(|size| spirv::constant_int(cx.ir, Type::I32, size as i64));
    let operation = if size.is_some() {
        GroupOperation::ClusteredReduce
    } else {
        GroupOperation::Reduce
    };
    let attrs = [
        ("execution_scope", scope.attr()),
        ("group_operation", operation.attr()),
    ];
    cx.ir.create_with(
        uniform.unwrap_or(ops.non_uniform),
        &Values::from_iter([value].into_iter().chain(size)),
        ty,
        &attrs,
    )
}

fn reduce_natively(cx: &mut Cx, op: Op, operands: &[Value], scope: Scope) -> Converted {
    use Reduction::*;
    let value = gpu::ReduceOp::new(cx.ir.op(op))
        .with_operands(operands)
        .value();
    let source = cx.ir.op(op).result_type(0);
    let ty = cx.ir.ty(value);
    let kind = gpu::reduction(cx.ir.op(op)).ok_or("no SPIR-V op reduces with a region")?;
    require!(
        gpu::cluster_stride(cx.ir.op(op)) == 1,
        "a SPIR-V cluster is a run of neighbouring lanes; use gpu.shuffle for a stride"
    );
    require!(
        ty.element_or_self() != Type::I1 || matches!(kind, And | Or | Xor),
        "booleans reduce only with and, or and xor"
    );
    let value = match kind {
        MinSI | MaxSI | MinUI | MaxUI => {
            scalar::extend(cx, value, source, matches!(kind, MinSI | MaxSI))
        }
        _ => value,
    };
    let mut result = group_op(cx, op, kind, value, scope);
    if matches!(kind, MinimumF | MaximumF) {
        // The group op skips NaNs. A sum of the NaNs alone finds them.
        let is_nan = cx
            .ir
            .create(spirv::IsNan, &[value], ty.with_element(Type::I1));
        let zero = spirv::zero(cx.ir, ty);
        let only_nan = cx.ir.create(spirv::Select, &[is_nan, value, zero], ty);
        let sum = group_op(cx, op, Add, only_nan, scope);
        let any_nan = cx
            .ir
            .create(spirv::IsNan, &[sum], ty.with_element(Type::I1));
        result = cx.ir.create(spirv::Select, &[any_nan, sum, result], ty);
    } else if matches!(kind, Add | Mul)
        && ty.element_or_self().is_float()
        && ty.element_or_self() != source.element_or_self()
    {
        result = scalar::derive(cx, result, ty, |sum| {
            sum.rounded_to(source.element_or_self())
        });
    }
    cx.replace(op, &[result])
}

fn reduce_workgroup_natively(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    require!(
        cx.target.env.allows(Capability::Kernel),
        "Vulkan has group arithmetic only within a subgroup"
    );
    let old = cx.ir.op(op);
    let uniform = gpu::reduction(old).and_then(|kind| ops_for(kind, old.result_type(0)).uniform);
    let uniform = uniform.ok_or("SPIR-V has no op for this reduction across a workgroup")?;
    if gpu::ReduceOp::new(old).is_uniform() {
        cx.target
            .env
            .unmet_by_kind(uniform)
            .map_or(Ok(()), |unmet| Err(spv_ir::Reason::from(unmet)))?;
    } else if cx.target.has_op(spirv::GroupNonUniformIAdd) {
        // Upstream's GPUToSPIRV/reductions.mlir pins this op, for each kind of reduction.
        let advice = "this becomes a non-uniform op on a workgroup, which spirv-val rejects; mark it uniform, or compile with --target";
        cx.remark(Diagnostic::new(Severity::Help, old.loc(), advice));
    }
    reduce_natively(cx, op, operands, Scope::Workgroup)
}

fn reduce_through_memory(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let old = cx.ir.op(op);
    let region = old.region(0);
    require!(
        cx.ir.first_block(region) == cx.ir.last_block(region),
        "its region has branches; use arith.select or scf.if"
    );
    let sizes = workgroup_size(old)
        .ok_or("the workgroup size is unknown; set workgroup_size in spirv.entry_point_abi")?;
    let threads = sizes
        .iter()
        .try_fold(1i32, |count, &size| count.checked_mul(size));
    require!(
        threads.is_some() && sizes.iter().all(|&size| size > 0),
        "the workgroup size is not a valid count of threads"
    );
    let block = Vec::from_iter(sizes.iter().copied().map(i64::from));
    let total = spv_legalize::all_reduce_through_memory(cx.ir, op, &block);
    cx.replace(op, &[total])
}
