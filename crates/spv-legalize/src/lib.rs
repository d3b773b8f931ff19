//! Rewrites what a target lacks into what it has, within the source dialects.
//!
//! Each job has one home here, which both `--target` and upstream's conversions call. The results are exact, and are
//! left for `--canonicalize` to tidy.

mod code;
mod collectives;
mod control;
mod expander;
pub mod floats;
mod kernels;
mod types;
mod vectors;
mod views;

pub use code::{Code, Operand};
pub use expander::{Expander, Expansion, Types, unsupported};
pub use kernels::kernels;
use spv_pass::PassDef;
pub use types::pairs::{emulate_i64, uses_i64};
pub use vectors::{MAX_LANES, scalarize_vectors};
pub use views::flatten::{Flattener, local_storage};

/// The passes of this crate.
pub static PASSES: &[&PassDef] = &[
    &collectives::PASS,
    &control::lift_branches::PASS,
    &control::lower_affine::LOWER_AFFINE,
    &control::parallel_to_loops::PASS,
    &kernels::attach_target::ATTACH_TARGET,
    &kernels::calls::PASS,
    &kernels::outline::OUTLINE,
    &kernels::sink::SINK,
    &types::EMULATE_TYPES,
    &vectors::SCALARIZE,
    &views::fold_memref_aliases::PASS,
];
