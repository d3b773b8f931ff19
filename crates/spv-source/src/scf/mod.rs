//! The `scf` dialect: loops and choices with regions.

mod accessors;
mod choices;
mod forall;
mod forall_patterns;
mod loops;
pub(crate) mod rebuild;
mod syntax;
mod tensors;
pub(crate) mod verify;

use spv_ir::constraint::*;
use spv_ir::{Block, Dialect, Effects, OP, OpDef, OpRef, Traits, ops};

pub use accessors::*;
pub use forall::{Forall, ForallBounds, InParallel, parallel_inserts};

use crate::arith;
use crate::interfaces::flow;
use crate::shared::RETURN;

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS, forall::OPS],
    materialize: arith::materialize,
    ..Dialect::named("scf")
};

const COUNTER: TypeConstraint = TypeConstraint::new("signless integer or index", |ty| {
    ty.is_signless_int() || ty == spv_ir::Type::INDEX
});
const STRUCTURED: OpDef = OP
    .results(&[variadic("results", ANY)])
    .effects(Effects::NESTED);

ops! { "scf" in DIALECT;
    Condition "condition" = OP
        .operands(&[one("condition", I1), variadic("args", ANY)])
        .parents(&[While])
        .terminator()
        .pure()
        .format("({condition}){attrs}{? {args} : {type args}}");
    ExecuteRegion "execute_region" = STRUCTURED
        .props(&[prop("no_inline", UNIT_ATTR).optional()])
        .regions(&["region"])
        .syntax(&syntax::EXECUTE_REGION)
        .verify(verify::execute_region)
        .verify_regions(verify::yields_to_parent)
        .canonicalize(choices::EXECUTE_REGION)
        .region_flow(flow::any_region)
        .speculatable_if(|_| false);
    For "for" = STRUCTURED
        .operands(&[one("lowerBound", COUNTER), one("upperBound", COUNTER), one("step", COUNTER), variadic("initArgs", ANY)])
        .props(&[prop("unsignedCmp", UNIT_ATTR).optional()])
        .regions(&["region"])
        .implicit_terminator(Yield)
        .traits(Traits::ALLOCATION_SCOPE)
        .match_types(&["lowerBound", "upperBound", "step"])
        .syntax(&syntax::FOR)
        .verify(verify::for_op)
        .verify_regions(verify::for_body)
        .canonicalize(loops::FOR)
        .loop_like(flow::for_counter)
        .region_flow(flow::counted_loop)
        .speculatable_if(flow::steps_by_one);
    If "if" = STRUCTURED
        .operands(&[one("condition", I1)])
        .regions(&["thenRegion", "elseRegion"])
        .implicit_terminator(Yield)
        .traits(Traits::NO_REGION_ARGUMENTS)
        .syntax(&syntax::IF)
        .verify(verify::if_op)
        .verify_regions(verify::yields_to_parent)
        .fold(choices::fold_negated_condition)
        .canonicalize(choices::IF)
        .region_flow(flow::conditional);
    /// Its first region is the default, and the others are the cases.
    IndexSwitch "index_switch" = STRUCTURED
        .operands(&[one("arg", INDEX)])
        .props(&[prop("cases", DENSE_I64_ARRAY_ATTR)])
        .regions(&["defaultRegion"])
        .implicit_terminator(Yield)
        .traits(Traits::VARIADIC_REGIONS)
        .syntax(&syntax::INDEX_SWITCH)
        .verify(verify::index_switch)
        .canonicalize(choices::INDEX_SWITCH)
        .region_flow(flow::index_switch)
        .speculatable_if(|_| false);
    Parallel "parallel" = STRUCTURED
        .operands(&[variadic("lowerBound", INDEX), variadic("upperBound", INDEX), variadic("step", INDEX), variadic("initVals", ANY)])
        .props(&[SEGMENTS])
        .regions(&["region"])
        .implicit_terminator(Reduce)
        .traits(Traits::ALLOCATION_SCOPE)
        .syntax(&syntax::PARALLEL)
        .verify(verify::parallel)
        .canonicalize(loops::PARALLEL)
        .loop_like(flow::parallel_counters)
        .speculatable_if(|_| false);
    Reduce "reduce" = OP
        .operands(&[variadic("operands", ANY)])
        .parents(&[Parallel])
        .traits(Traits::VARIADIC_REGIONS)
        .terminator()
        .effects(Effects::NESTED)
        .syntax(&syntax::REDUCE)
        .verify(verify::reduce)
        .verify_regions(verify::reduce_regions);
    ReduceReturn "reduce.return" = OP
        .operands(&[one("result", ANY)])
        .parents(&[Reduce])
        .terminator()
        .pure()
        .format(" {result}{attrs} : {type result}")
        .verify(verify::reduce_return);
    While "while" = STRUCTURED
        .operands(&[variadic("inits", ANY)])
        .regions(&["before", "after"])
        .traits(Traits::SINGLE_BLOCK)
        .syntax(&syntax::WHILE)
        .verify(verify::while_op)
        .verify_regions(verify::while_edges)
        .canonicalize(loops::WHILE)
        .loop_like(flow::no_counters)
        .region_flow(flow::while_loop)
        .speculatable_if(|_| false);
    Yield "yield" = RETURN.operands(&[variadic("results", ANY)]).parents(&[ExecuteRegion, For, If, IndexSwitch, While]);
}

/// The block of region `index`, which a verified op has unless it is the `else` of an `scf.if`.
pub fn body(op: OpRef, index: usize) -> Block {
    op.entry(index)
        .expect("the verifier checks that the region has a block")
}

/// The last op of [`body`].
pub fn terminator(op: OpRef<'_>, index: usize) -> OpRef<'_> {
    op.ir
        .last_op(body(op, index))
        .expect("the verifier checks that the block has a terminator")
}

/// Whether an `scf.for` compares its counter as an unsigned number.
pub fn is_unsigned(op: OpRef) -> bool {
    ForOp::of(op).is_some_and(ForOp::is_unsigned)
}
