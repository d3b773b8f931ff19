//! Passes on the source dialects, and the pipeline that compiles a kernel for a [`Target`].

mod flatten;
mod lift_branches;
mod lower_affine;
mod target;

use spv_pass::PassDef;
pub use target::Target;
pub use target::reflect::{argument_type, reflect};

pub static PASSES: &[&PassDef] = &[
    &lift_branches::PASS,
    &lower_affine::LOWER_AFFINE,
    &target::abi::PASS,
    &target::calls::PASS,
    &target::collectives::PASS,
    &target::emulate::EMULATE_TYPES,
    &target::emulate::SCALARIZE,
    &target::finish::PASS,
    &target::select::PASS,
];
