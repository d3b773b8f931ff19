//! Turns other control flow into `scf.if`, `scf.for` and `scf.while`.

pub(crate) mod forall;
pub(crate) mod lift_branches;
pub(crate) mod lower_affine;
pub(crate) mod parallel_to_loops;
mod structure;
pub(crate) mod tiling;
