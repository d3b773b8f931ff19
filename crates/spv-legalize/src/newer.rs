//! `--expand-newer-ops`: the ops that came after LLVM 22, in terms of those that it has.

use spv_ir::expr::Val;
use spv_ir::{Ir, Op, OpRef, Result, Type};
use spv_pass::PassDef;
use spv_source::arith::{self, RoundingMode};
use spv_source::gpu::{self, BarrierScope, Reduction};
use spv_source::math;

use crate::Code;
use crate::floats::directed::Operation;

pub static PASS: PassDef = PassDef::new(
    "expand-newer-ops",
    "Rewrite the ops and the rounding modes that came after LLVM 22 with the ops that it has",
    |cx, root| {
        let tables = [arith::NEWER_OPS, gpu::NEWER_OPS, math::NEWER_OPS];
        let is_newer = |op: OpRef| tables.iter().any(|ops| ops.contains(&op.kind()));
        for op in cx.ir.op(root).find_all(is_newer) {
            expand(cx.ir, op)?;
        }
        Ok(())
    },
)
.function_by_function();

fn expand(ir: &mut Ir, op: Op) -> Result {
    ir.build_at(op);
    if ir.op(op).is(gpu::ScopedBarrier) {
        return widen_barrier(ir, op);
    }
    let kind = ir.op(op).kind();
    let mode = ir
        .op(op)
        .attr("roundingmode")
        .and_then(RoundingMode::from_attr);
    let mode = mode.unwrap_or(RoundingMode::ToNearestEven);
    let ty = ir.op(op).result_type(0);
    let operands = ir.op(op).operands().to_vec();
    let is_wide = ty.element_or_self().bits().is_some_and(|bits| bits > 64);
    if is_wide && ty.element_or_self().is_float() && mode != RoundingMode::ToNearestEven {
        return Err(ir
            .op(op)
            .error("has a rounding mode, which is supported for floats of at most 64 bits"));
    }

    let code = Code::new(ir);
    let operands = Vec::from_iter(operands.into_iter().map(|value| code.val(value)));
    let result = match operands[..] {
        [a, b] if kind == arith::SubUIExtended => {
            let results = [(a - b).value, a.below_unsigned(b).value];
            ir.replace_op(op, &results);
            return Ok(());
        }
        [a, b] if kind == arith::RoundedAddF => Operation::Add(a, b).rounded(mode),
        [a, b] if kind == arith::RoundedSubF => Operation::Add(a, -b).rounded(mode),
        [a, b] if kind == arith::RoundedMulF => Operation::Multiply(a, b).rounded(mode),
        [a, b] if kind == arith::RoundedDivF => Operation::Divide(a, b).rounded(mode),
        [a, b, c] => Operation::Fused(a, b, c).rounded(mode),
        [a, b] => Some(extremum(a, b, kind == arith::MaximumNumF)),
        [x] if kind == arith::ConvertF => {
            let narrowed = x
                .reformat(Type::F32)
                .cast(arith::TruncF, ty.element_or_self());
            Some(match mode {
                RoundingMode::ToNearestEven => narrowed,
                _ => narrowed.with_attr("roundingmode", mode.attr()),
            })
        }
        [x] if kind == arith::FlushDenormals => {
            let is_tiny = x.cast(math::IsFinite, Type::I1) & !x.cast(math::IsNormal, Type::I1);
            Some(x.unless(is_tiny, x.float(0.0).binary(math::CopySign, x)))
        }
        _ => Some(ballot(operands[0], ty)),
    };
    let Some(result) = result.map(|result| result.value) else {
        return Err(ir
            .op(op)
            .error("with 'to_nearest_away' is supported only for floats of less than 32 bits"));
    };
    ir.replace_op(op, &[result]);
    Ok(())
}

fn extremum<'a>(a: Val<'a>, b: Val<'a>, is_max: bool) -> Val<'a> {
    a.binary(
        if is_max {
            arith::MaximumF
        } else {
            arith::MinimumF
        },
        b,
    )
    .unless(a.cast(math::IsNaN, Type::I1), b)
    .unless(b.cast(math::IsNaN, Type::I1), a)
}

/// Each lane sets its own bit, and the subgroup joins those, a word at a time.
fn ballot(predicate: Val<'_>, ty: Type) -> Val<'_> {
    const MAX_LANES: u32 = 128;
    let builder = predicate.builder;
    let lane = builder
        .op(gpu::LaneId, &[], Type::INDEX)
        .resize(Type::I32, false);
    let bit = predicate.select(lane.int(1) << (lane & 31), 0);
    let word = |index: u32| {
        let own = (lane >> 5).equals(i64::from(index)).select(bit, 0);
        let joined = builder.op_with(
            gpu::SubgroupReduce,
            &[own.value],
            Type::I32,
            &[("op", Reduction::Or.attr())],
        );
        joined.resize(ty, false)
    };
    let words = ty.constant_bits().min(MAX_LANES).div_ceil(32);
    (1..words).fold(word(0), |mask, index| {
        mask | word(index) << i64::from(32 * index)
    })
}

/// A barrier of the block serves each of its subgroups, where all of them come to it.
fn widen_barrier(ir: &mut Ir, op: Op) -> Result {
    let barrier = ir.op(op);
    if barrier.attr("scope") == Some(BarrierScope::Cluster.attr()) {
        return Err(barrier.error("waits for a cluster, which SPIR-V lacks"));
    }
    if !is_reached_by_all(barrier) {
        return Err(barrier
            .error(
                "with a subgroup scope is supported only where all threads of the block come to it",
            )
            .help("put it directly in the kernel, or in loops there whose bounds are constants"));
    }
    ir.create_op(gpu::Barrier, &[], &[], &[]);
    ir.erase(op);
    Ok(())
}

fn is_reached_by_all(op: OpRef) -> bool {
    let Some(parent) = op.parent().filter(|parent| parent.entry(0) == op.block()) else {
        return false;
    };
    if parent.is(spv_source::scf::For) {
        return (0..3).all(|bound| parent.constant(bound).is_some()) && is_reached_by_all(parent);
    }
    parent.is(gpu::Launch) || parent.attr(gpu::KERNEL).is_some()
}
