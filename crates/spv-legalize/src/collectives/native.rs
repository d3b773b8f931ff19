//! Subgroup ops on the device's own subgroups.

use spv_grammar::{Capability, Version};
use spv_ir::{Op, OpRef, Type, Value};
use spv_source::gpu::{self, Dimension, Reduction, ShuffleMode};
use spv_spirv::TargetEnv;

use super::workgroup::Workgroup;
use super::{contribution, source_lane};
use crate::Code;

/// Whether `env` has an instruction that gives exactly what the exchange `op` means.
/// For a `gpu.all_reduce`, that is its reduction within one subgroup.
pub(super) fn can_run(op: OpRef, env: TargetEnv) -> bool {
    // OpenCL promises neither a size of subgroups nor that they are full.
    let has_subgroups = env.allows(Capability::Shader) && env.version() >= Version::V1_3;
    has_subgroups
        && capability(op, env).is_some_and(|needed| env.allows(needed))
        && can_move(op.result_type(0).element_or_self(), env)
}

fn capability(op: OpRef, env: TargetEnv) -> Option<Capability> {
    use Capability::*;
    if op.is(gpu::Shuffle) || op.is(gpu::Rotate) {
        return Some(GroupNonUniformShuffle);
    }
    if op.is(gpu::SubgroupBroadcast) {
        let lane = gpu::BroadcastOp::new(op).lane();
        let is_dynamic = lane.is_some_and(|lane| op.ir.constant(lane).is_none());
        let needs_shuffle = is_dynamic && env.version() < Version::V1_5;
        return Some(if needs_shuffle {
            GroupNonUniformShuffle
        } else {
            GroupNonUniformBallot
        });
    }
    let is_boolean = op.result_type(0).element_or_self() == Type::I1;
    match gpu::reduction(op)? {
        // The device's minimum and maximum drop NaNs, and do not order zeros.
        Reduction::MinimumF | Reduction::MaximumF => return None,
        Reduction::And | Reduction::Or | Reduction::Xor => {}
        _ if is_boolean => return None,
        _ => {}
    }
    match gpu::cluster_size(op) {
        None => Some(GroupNonUniformArithmetic),
        Some(_) if gpu::cluster_stride(op) == 1 => Some(GroupNonUniformClustered),
        Some(_) => None,
    }
}

/// Widths other than 32 need `shaderSubgroupExtendedTypes`, which every device has from Vulkan 1.2 on.
fn can_move(ty: Type, env: TargetEnv) -> bool {
    let extended = [
        (Type::I64, Capability::Int64),
        (Type::F64, Capability::Float64),
        (Type::I8, Capability::Int8),
        (Type::I16, Capability::Int16),
        (Type::F16, Capability::Float16),
    ];
    let is_offered = |&(other, needed): &(Type, Capability)| other == ty && env.allows(needed);
    [Type::I1, Type::I32, Type::F32, Type::INDEX].contains(&ty)
        || env.version() >= Version::V1_5 && extended.iter().any(is_offered)
}

/// Fits `kernel` to full subgroups of `size` lanes. `c` must stand at its start.
///
/// Vulkan does not say which threads share a subgroup. So the threads are numbered by their subgroups and lanes, which
/// makes each subgroup a run of consecutive threads on every device.
pub(super) fn rewrite<'a, 'ir>(
    c: &'a Code<'ir>,
    kernel: Op,
    block: &[i64],
    size: i64,
) -> Workgroup<'a, 'ir> {
    let ops = c
        .ir()
        .op(kernel)
        .find_all(|op| op.kind().belongs_to(&gpu::DIALECT));
    let lane = c.create(gpu::LaneId, &[], Type::INDEX);
    let subgroup = c.create(gpu::SubgroupId, &[], Type::INDEX);
    let thread = c.add(c.mul(subgroup, size), lane);
    let group = Workgroup::numbered(c, block, thread);
    let thread_id = |axis: Dimension| {
        let stride: i64 = block[..axis as usize].iter().product();
        c.rem(c.div(thread, stride), block[axis as usize])
    };
    for op in ops {
        let kind = c.ir().op(op).kind();
        let axis = || gpu::dimension(c.ir().op(op));
        if op != kernel {
            c.edit().build_at(op);
        }
        let results: &[Value] = match kind {
            _ if kind == gpu::SubgroupSize => &[c.index(size)],
            _ if kind == gpu::NumSubgroups => &[c.index(group.threads / size)],
            _ if kind == gpu::ThreadId => &[thread_id(axis())],
            _ if kind == gpu::GlobalId => {
                let axis = axis();
                let block_id = gpu::coordinate(&mut c.edit(), gpu::BlockId, axis);
                &[c.add(c.mul(block_id, block[axis as usize]), thread_id(axis))]
            }
            _ if kind == gpu::Shuffle || kind == gpu::Rotate => &shuffle_by_lane(c, op, lane),
            _ => continue,
        };
        c.edit().replace_op(op, results);
    }
    group
}

/// SPIR-V's shuffles have no width, so each thread works out which lane it reads.
fn shuffle_by_lane(c: &Code, op: Op, lane: Value) -> [Value; 2] {
    let (source, is_valid) = source_lane(c, op, lane);
    let value = contribution(c, op);
    // The lowering takes this width to mean the whole subgroup.
    let whole = TargetEnv::lookup(c.ir().op(op)).limits().subgroup_size;
    let operands = [value, source, c.int(Type::I32, whole.into())];
    let types = [c.ty(value), Type::I1];
    let mode = ("mode", ShuffleMode::Idx.attr());
    let shuffle = c.edit().create_op(gpu::Shuffle, &operands, &types, &[mode]);
    [c.results(shuffle)[0], is_valid]
}
