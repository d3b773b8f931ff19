//! Turns other control flow into `scf.if`, `scf.for` and `scf.while`.

pub(crate) mod forall;
pub(crate) mod lift_branches;
mod linearize;
mod liveness;
pub(crate) mod lower_affine;
pub(crate) mod parallel_to_loops;
mod structure;
pub(crate) mod tiling;

use spv_ir::{Ir, Op, Position, Values};
use spv_source::scf;

/// Moves the ops of the one block of `op` before it, and returns what their terminator took.
pub(crate) fn inline_region(ir: &mut Ir, op: Op) -> Values {
    let end = scf::terminator(ir.op(op), 0).id;
    let results = Values::from_slice(ir.op(end).operands());
    ir.erase(end);
    ir.inline_block(scf::body(ir.op(op), 0), Position::Before(op), &[]);
    results
}
