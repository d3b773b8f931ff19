//! Rewrites what a target lacks into what it has, within the source dialects.
//!
//! Each job has one home here, which both `--target` and upstream's conversions call. The results are exact, and are
//! left for `--canonicalize` to tidy.

#![warn(missing_docs)]

mod atomics;
mod code;
mod collectives;
mod control;
mod expander;
pub mod floats;
mod kernels;
mod newer;
mod optimize;
mod types;
mod vectors;
mod views;

pub use atomics::RELAXED;
pub use code::{Code, Operand};
pub use collectives::{Subgroups, all_reduce_through_memory, least_subgroup_size};
pub use expander::Types;
use expander::{Expander, Expansion, unsupported};
pub use kernels::kernels;
pub use kernels::launch_sizes::SHARED_MEMORY;
pub use kernels::printf::promote_printf;
pub use optimize::ranges::CounterPromise;
pub use optimize::{NO_ALIAS, RESTRICTED_BUFFERS, is_restricted};
use spv_pass::PassDef;
pub use types::pairs::{emulate_i64, uses_i64};
pub use types::{dense_elements, join_scalars, regroup_bits, scalars_of};
use vectors::scalarize_vectors;
pub use vectors::signatures::unroll_signatures;
pub use vectors::{MAX_LANES, unroll_vectors};
pub use views::flatten::{Flattener, local_storage};
pub use views::layout::{Layout, UNKNOWN};

/// The passes of this crate.
pub static PASSES: &[&PassDef] = &[
    &atomics::PASS,
    &collectives::PASS,
    &control::forall::TO_FOR,
    &control::forall::TO_PARALLEL,
    &control::lift_branches::PASS,
    &control::lower_affine::LOWER_AFFINE,
    &control::parallel_to_loops::PASS,
    &control::tiling::PASS,
    &kernels::attach_target::ATTACH_TARGET,
    &kernels::calls::PASS,
    &kernels::launch_loops::PASS,
    &kernels::map_loops::PASS,
    &kernels::launch_sizes::PASS,
    &kernels::outline::OUTLINE,
    &kernels::prepare::PASS,
    &kernels::sink::SINK,
    &newer::PASS,
    &optimize::ranges::PASS,
    &optimize::widen::PASS,
    &types::EMULATE_TYPES,
    &vectors::SCALARIZE,
    &vectors::UNROLL,
    &vectors::signatures::PASS,
    &views::fold_memref_aliases::PASS,
    &views::strided_metadata::PASS,
];
