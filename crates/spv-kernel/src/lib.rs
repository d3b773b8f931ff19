//! Passes on the source dialects, and the pipeline that compiles a kernel for a [`Target`].

mod attach_target;
mod flatten;
mod fold_memref_aliases;
mod lift_branches;
mod lower_affine;
mod outline;
mod parallel_to_loops;
mod sink;
mod target;

use spv_pass::PassDef;
pub use target::reflect::{argument_type, reflect};
pub use target::{Target, advise_flags};

pub static PASSES: &[&PassDef] = &[
    &fold_memref_aliases::PASS,
    &attach_target::ATTACH_TARGET,
    &lift_branches::PASS,
    &lower_affine::LOWER_AFFINE,
    &outline::OUTLINE,
    &sink::SINK,
    &parallel_to_loops::PASS,
    &target::abi::PASS,
    &target::calls::PASS,
    &target::collectives::PASS,
    &target::emulate::EMULATE_TYPES,
    &target::emulate::SCALARIZE,
    &target::finish::PASS,
    &target::select::PASS,
];
