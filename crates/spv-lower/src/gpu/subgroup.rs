//! Moving values between the lanes of a subgroup.

use spv_grammar::{BuiltIn, Scope, Version};
use spv_ir::{Op, OpKind, Type, Value};
use spv_pass::conversion::{Converted, Pattern};
use spv_pass::require;
use spv_source::gpu::{self, ShuffleMode};
use spv_spirv::{self as spirv, EnumAttr};

use super::builtins;
use crate::{Cx, Patterns};

pub(super) static PATTERNS: Patterns = &[
    Pattern::new(gpu::Shuffle, lower_shuffle),
    Pattern::new(gpu::Rotate, lower_rotate),
    Pattern::new(gpu::SubgroupBroadcast, lower_broadcast),
];

fn exchange(cx: &mut Cx, kind: OpKind, operands: &[Value]) -> Value {
    cx.ir.create_with(
        kind,
        operands,
        cx.ir.ty(operands[0]),
        &[("execution_scope", Scope::Subgroup.attr())],
    )
}

fn lane(cx: &mut Cx, user: Op) -> Converted<Value> {
    builtins::load(cx, user, BuiltIn::SubgroupLocalInvocationId, Type::I32)
}

fn subgroup_size(cx: &Cx) -> i64 {
    cx.target.env.limits().subgroup_size.into()
}

fn lower_shuffle(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let shuffle = gpu::ShuffleOp::new(cx.ir.op(op)).with_operands(operands);
    let mode = shuffle.mode();
    let value = shuffle.value();
    let offset = shuffle.offset();
    let width = shuffle.width();
    let size = subgroup_size(cx);
    require!(
        cx.ir.constant_int(width) == Some(size),
        "SPIR-V shuffles across a whole subgroup, so the width must be the constant {size}; \
         or set subgroup_size in the target's #spirv.resource_limits"
    );
    let kind = match mode {
        ShuffleMode::Xor => spirv::GroupNonUniformShuffleXor,
        ShuffleMode::Idx => spirv::GroupNonUniformShuffle,
        ShuffleMode::Up => spirv::GroupNonUniformShuffleUp,
        ShuffleMode::Down => spirv::GroupNonUniformShuffleDown,
    };
    let result = exchange(cx, kind, &[value, offset]);
    let valid = match mode {
        ShuffleMode::Xor | ShuffleMode::Idx
            if cx
                .ir
                .constant_int(offset)
                .is_some_and(|offset| (0..size).contains(&offset)) =>
        {
            spirv::one(cx.ir, Type::I1)
        }
        // The size of a subgroup is a power of two, so a smaller mask stays within it.
        ShuffleMode::Xor | ShuffleMode::Idx => {
            cx.ir.create(spirv::ULessThan, &[offset, width], Type::I1)
        }
        ShuffleMode::Down => {
            let lane = lane(cx, op)?;
            let source = cx.ir.create(spirv::IAdd, &[lane, offset], Type::I32);
            cx.ir.create(spirv::ULessThan, &[source, width], Type::I1)
        }
        ShuffleMode::Up => {
            let lane = lane(cx, op)?;
            let source = cx.ir.create(spirv::ISub, &[lane, offset], Type::I32);
            let zero = spirv::zero(cx.ir, Type::I32);
            cx.ir
                .create(spirv::SGreaterThanEqual, &[source, zero], Type::I1)
        }
    };
    cx.replace(op, &[result, valid])
}

fn lower_rotate(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let rotate = gpu::RotateOp::new(cx.ir.op(op)).with_operands(operands);
    let value = rotate.value();
    let offset = rotate.offset() as i64;
    let width = rotate.width() as i64;
    let size = subgroup_size(cx);
    require!(
        width <= size,
        "the width {width} is above the target's subgroup size of {size}; lower it, or raise subgroup_size"
    );
    let [delta, cluster] =
        [offset, width].map(|value| spirv::constant_int(cx.ir, Type::I32, value));
    let result = exchange(
        cx,
        spirv::GroupNonUniformRotateKHR,
        &[value, delta, cluster],
    );
    let valid = if width == size {
        spirv::one(cx.ir, Type::I1)
    } else {
        let lane = lane(cx, op)?;
        cx.ir.create(spirv::ULessThan, &[lane, cluster], Type::I1)
    };
    cx.replace(op, &[result, valid])
}

fn lower_broadcast(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let broadcast = gpu::BroadcastOp::new(cx.ir.op(op)).with_operands(operands);
    let ty = cx.ir.ty(broadcast.source());
    require!(
        spirv::is_scalar_or_vector_of(ty, spirv::is_scalar),
        "only scalars and vectors can be broadcast, not {ty}"
    );
    let kind = match broadcast.lane() {
        None => spirv::GroupNonUniformBroadcastFirst,
        // Before SPIR-V 1.5, a broadcast needs a constant lane.
        Some(lane) if cx.ir.constant(lane).is_none() && cx.target.env.version() < Version::V1_5 => {
            spirv::GroupNonUniformShuffle
        }
        Some(_) => spirv::GroupNonUniformBroadcast,
    };
    let result = exchange(cx, kind, operands);
    cx.replace(op, &[result])
}
