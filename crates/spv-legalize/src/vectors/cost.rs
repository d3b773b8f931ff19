//! What splitting vectors costs, so that a job that would fill the memory is refused before it starts.

use rustc_hash::FxHashMap;
use spv_ir::{Ir, Op, OpRef, Result, Traits, Type, ensure};
use spv_source::vector::lane_count;
use spv_source::{arith, math, vector};

use super::loops::is_rolled;
use crate::types::dense_elements;

/// The most lanes of a vector that is split.
pub const MAX_LANES: usize = 4096;

/// The ops that splitting may add to a function, besides [`ALLOWANCE`] for each op that it has.
const MAX_ADDED_OPS: usize = 1 << 22;
const ALLOWANCE: usize = 256;

/// The most products of one contraction.
pub const MAX_POINTS: usize = 1 << 18;

/// How many products `op` has, if it is a contraction.
pub fn points(op: OpRef) -> usize {
    if !op.is(vector::Contract) {
        return 0;
    }
    let sizes = vector::Contraction::of(op).sizes.into_iter();
    sizes.fold(1, |count, size| count.saturating_mul(size as usize))
}

/// About how many ops one lane of `op` becomes, on a target that emulates all that it can.
pub fn weight(op: OpRef) -> usize {
    let is_emulated = |ty: Type| {
        let element = ty.element_or_self();
        element.is_float() && element.bits() < Some(32)
    };
    let is_cheap_math = [math::Fma, math::AbsF, math::AbsI].contains(&op.kind());
    if op.kind().belongs_to(&math::DIALECT) && !is_cheap_math || op.is(arith::RemF) {
        64
    } else if op.operand_types().any(Type::is_memref) {
        8
    } else if op.has(Traits::ELEMENTWISE) && op.result_types().any(is_emulated) {
        16
    } else {
        1
    }
}

/// Fails unless the vectors of `ops` can be split.
pub fn check_cost(ir: &Ir, ops: &[Op]) -> Result {
    let mut added = FxHashMap::<Option<Op>, usize>::default();
    for op in ops.iter().map(|&op| ir.op(op)) {
        let args = op.entry(0).map_or(&[][..], |entry| ir.args(entry));
        let types = op
            .operand_types()
            .chain(op.result_types())
            .chain(ir.types(args));
        let mut lanes = 0;
        for ty in types.filter(|ty| ty.is_vector()) {
            if ty.is_scalable() || lane_count(ty) > MAX_LANES {
                return Err(op.error(format_args!(
                    "has a {ty}, but a vector must have a fixed size of at most {MAX_LANES} elements"
                )));
            }
            lanes = lanes.max(lane_count(ty));
        }
        ensure!(
            op,
            points(op) <= MAX_POINTS,
            "has more than {MAX_POINTS} products; tile it"
        );
        if lanes > 0
            && let Some(constant) = arith::ConstantOp::of(op)
        {
            dense_elements(constant.value()).map_err(|fault| op.plain_error(fault))?;
        }
        // In a loop, a lane costs no more than its load and its store.
        let cost = 2 * points(op) + lanes * if is_rolled(op) { 4 } else { weight(op) };
        if cost <= ALLOWANCE {
            continue;
        }
        let function = op.enclosing(Traits::FUNCTION).map(|function| function.id);
        let total = added.entry(function).or_default();
        *total += cost - ALLOWANCE;
        if *total > MAX_ADDED_OPS {
            let message = format_args!(
                "takes its function beyond the {MAX_ADDED_OPS} ops that splitting vectors may add"
            );
            return Err(op.error(message).help("work on shorter vectors in a loop"));
        }
    }
    Ok(())
}
