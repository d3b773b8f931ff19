//! `memref.alloca_scope`: a region at whose end the stack allocations in it are freed.

use spv_ir::constraint::*;
use spv_ir::{Effects, Ir, OP, Op, OpRef, Position, Result, Traits, Walk, ops};
use spv_syntax::{OpState, Parser, Printer, RegionStyle, Syntax};

use super::{Alloca, DIALECT};
use crate::scf;
use crate::shared::{RETURN, parse_optional_results, print_results_in_parens};

ops! { "memref" in DIALECT;
    AllocaScope "alloca_scope" = OP
        .results(&[variadic("results", ANY)])
        .regions(&["bodyRegion"])
        .implicit_terminator(AllocaScopeReturn)
        .traits(Traits::ALLOCATION_SCOPE.with(Traits::NO_REGION_ARGUMENTS))
        .effects(Effects::NESTED)
        .syntax(&Syntax::new(parse, print))
        .verify(scf::verify::single_blocks)
        .verify_regions(scf::verify::yields_to_parent)
        .canonicalize(&[inline_scope, hoist_allocas]);
    AllocaScopeReturn "alloca_scope.return" = RETURN.operands(&[variadic("results", ANY)]).parents(&[AllocaScope]);
}

fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    parse_optional_results(p, state)?;
    let region = p.region(state, &[])?;
    p.ensure_terminator(region, AllocaScopeReturn, state.loc);
    p.op_attrs(state)
}

fn print(p: &mut Printer, op: OpRef) {
    print_results_in_parens(p.str(" "), op);
    p.str(" ").region(
        op.region(0),
        RegionStyle::BODY.with_terminator(op.results().len() > 0),
    );
    p.op_attrs(op, &[]);
}

/// Whether only a terminator follows `op` in its region.
fn is_last(op: OpRef) -> bool {
    let is_alone = op
        .parent_region()
        .and_then(|region| op.ir.only_block(region))
        .is_some();
    is_alone && op.next().is_some_and(|next| next.has(Traits::TERMINATOR))
}

/// The ops that `wanted` accepts among those whose stack allocations `scope` would free.
fn scoped_ops(scope: OpRef, wanted: impl Fn(OpRef) -> bool) -> Vec<Op> {
    let mut found = Vec::new();
    scope.walk_within(&mut |op| {
        if wanted(op) {
            found.push(op.id);
        }
        if op.has(Traits::ALLOCATION_SCOPE) {
            Walk::Skip
        } else {
            Walk::Descend
        }
    });
    found
}

/// A scope is needless if nothing in it can allocate, or if the scope around it ends with it.
fn inline_scope(ir: &mut Ir, op: Op) -> Option<()> {
    let scope = ir.op(op);
    let may_allocate = |op: OpRef| op.is(Alloca) || op.kind().effects.has_any(Effects::UNKNOWN);
    let ends_outer_scope = scope.parent()?.has(Traits::ALLOCATION_SCOPE) && is_last(scope);
    if !ends_outer_scope && !scoped_ops(scope, may_allocate).is_empty() {
        return None;
    }
    scf::rebuild::replace_by_block(ir, op, scf::body(scope, 0), &[])
}

/// Allocations move out to the next scope, if that ends when this one does.
fn hoist_allocas(ir: &mut Ir, op: Op) -> Option<()> {
    let scope = ir.op(op);
    let between = || {
        scope
            .ancestors()
            .take_while(|outer| !outer.has(Traits::ALLOCATION_SCOPE))
    };
    let outermost = between().last()?;

    if !is_last(scope) || !between().all(is_last) || outermost.parent().is_none() {
        return None;
    }
    let outermost = outermost.id;
    let is_movable = |op: OpRef| {
        op.is(Alloca)
            && op
                .operands()
                .iter()
                .all(|&size| !op.ir.is_defined_within(size, outermost))
    };
    let allocas = scoped_ops(scope, is_movable);
    allocas.first()?;
    for alloca in allocas {
        ir.move_op(alloca, Position::Before(outermost));
    }
    Some(())
}
