//! The affine dialect: loops, conditions and accesses whose indices are affine maps of their operands.

mod accessors;
mod application;
mod canonicalize;
mod digits;
mod expand;
mod linearize;
mod parallel;
mod ranges;
mod scope;
mod syntax;
mod verify;

pub use accessors::*;
pub use application::{Application, apply_folded};
pub use expand::expand;
pub use linearize::{DelinearizeIndex, LinearizeIndex, basis};
pub use parallel::{Parallel, ParallelDimension, parallel_dimensions, parallel_reductions};
use spv_ir::constraint::{ANY, INDEX, INDEX_ATTR, SEGMENTS, one, prop, variadic};
use spv_ir::{
    AffineMap, AttrConstraint, Dialect, Effects, IntegerSet, OP, OpDef, Prop, Slot, Traits,
    TypeConstraint, ops,
};
use spv_syntax::Syntax;

use crate::interfaces::flow;
use crate::shared::RETURN;
use crate::{arith, memref, vector};

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS, linearize::OPS, parallel::OPS],
    materialize: arith::materialize,
    ..Dialect::named("affine")
};

pub(crate) const MAP_ATTR: AttrConstraint =
    AttrConstraint::new("AffineMap attribute", |attr| attr.is::<AffineMap>());
const SET_ATTR: AttrConstraint =
    AttrConstraint::new("IntegerSet attribute", |attr| attr.is::<IntegerSet>());
const MAP: &[Prop] = &[prop("map", MAP_ATTR)];

const PREFETCH_PROPS: &[Prop] = &[
    memref::PREFETCH_PROPS[0],
    memref::PREFETCH_PROPS[1],
    memref::PREFETCH_PROPS[2],
    MAP[0],
];
const VECTOR: TypeConstraint = TypeConstraint {
    accepts: |ty| ty.is_vector() && ty.rank() != Some(0),
    ..vector::VECTOR
};
const MEMREF: Slot = one("memref", memref::MEMREF);
const INDICES: Slot = variadic("indices", INDEX);

/// An op that computes one index from a map of all its operands.
const COMPUTATION: OpDef = OP.results(&[one("result", INDEX)]).props(MAP).pure();

const EXTREMUM: OpDef = COMPUTATION
    .operands(&[variadic("operands", INDEX)])
    .syntax(&Syntax::new(
        syntax::parse_extremum,
        syntax::print_computation,
    ))
    .verify(verify::extremum)
    .fold(canonicalize::fold_extremum)
    .canonicalize(&[
        canonicalize::extremum_of_one,
        canonicalize::merge_extrema,
        canonicalize::simplify_map,
        canonicalize::sort_results,
    ]);

const ACCESS: OpDef = OP
    .props(MAP)
    .syntax(&Syntax::new(syntax::parse_access, syntax::print_access))
    .verify(verify::access)
    .canonicalize(&[canonicalize::simplify_map]);
const LOAD: OpDef = ACCESS.operands(&[MEMREF, INDICES]).reads("memref");

const CONTROL: OpDef = OP
    .results(&[variadic("results", ANY)])
    .effects(Effects::NESTED)
    .implicit_terminator(Yield);

ops! { "affine" in DIALECT;
    Apply "apply" = COMPUTATION
        .operands(&[variadic("mapOperands", INDEX)])
        .syntax(&Syntax::new(syntax::parse_apply, syntax::print_computation))
        .verify(verify::apply)
        .fold(canonicalize::fold_apply)
        .canonicalize(&[digits::undo_delinearize, canonicalize::simplify_map]);
    Min "min" = EXTREMUM;
    Max "max" = EXTREMUM;
    Load "load" = LOAD.results(&[one("result", ANY)]).fold(canonicalize::fold_memref_cast);
    VectorLoad "vector_load" = LOAD.results(&[one("result", VECTOR)]);
    Store "store" = ACCESS.operands(&[one("value", ANY), MEMREF, INDICES]).fold(canonicalize::fold_memref_cast).writes("memref");
    VectorStore "vector_store" = ACCESS.operands(&[one("value", VECTOR), MEMREF, INDICES]).writes("memref");
    Prefetch "prefetch" = ACCESS
        .operands(&[MEMREF, INDICES])
        .props(PREFETCH_PROPS)
        .fold(canonicalize::fold_memref_cast);
    For "for" = CONTROL
        .operands(&[variadic("lowerBoundOperands", INDEX), variadic("upperBoundOperands", INDEX), variadic("inits", ANY)])
        .props(&[prop("lowerBoundMap", MAP_ATTR), prop("upperBoundMap", MAP_ATTR), prop("step", INDEX_ATTR), SEGMENTS])
        .regions(&["region"])
        .traits(Traits::ALLOCATION_SCOPE)
        .syntax(&Syntax::new(syntax::parse_for, syntax::print_for))
        .verify_regions(verify::for_loop)
        .fold(canonicalize::fold_loop)
        .loop_like(flow::affine_counter)
        .region_flow(flow::counted_loop)
        .speculatable_if(flow::steps_by_one);
    If "if" = CONTROL
        .operands(&[variadic("operands", ANY)])
        .props(&[prop("condition", SET_ATTR)])
        .regions(&["thenRegion", "elseRegion"])
        .traits(Traits::NO_REGION_ARGUMENTS)
        .syntax(&Syntax::new(syntax::parse_if, syntax::print_if))
        .verify(verify::condition)
        .fold(canonicalize::fold_condition)
        .canonicalize(&[canonicalize::remove_empty_else, canonicalize::inline_known_branch])
        .region_flow(flow::any_region);
    Yield "yield" = RETURN.verify(verify::yielded);
}
