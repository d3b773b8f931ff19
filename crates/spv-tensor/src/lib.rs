//! Compiles programs on tensors: linalg in, kernels and a host function out.
//!
//! Each step is a pass of its own, under upstream's name where it has one. `--convert-tensors-to-gpu`, with which
//! `--target` starts, runs them in this order:
//!
//! 1. `checks` asserts what the program assumes about dynamic sizes.
//! 2. `decompose` leaves only structured ops, and views, to do work on tensors.
//! 3. `fuse` computes elements where they are read, instead of storing them.
//! 4. `bufferize` gives each tensor a buffer, and frees it after its last use.
//! 5. `launch` gathers structured ops into kernels and schedules those, and `loops` runs those that are in a kernel already.

#![warn(missing_docs)]

mod bufferize;
mod checks;
mod decompose;
mod fuse;
mod indices;
mod launch;
mod loops;
mod program;
mod sizes;
mod structured;

use spv_pass::PassDef;

pub use program::{is_program, source_signature};

/// The passes of this crate.
pub static PASSES: &[&PassDef] = &[
    &bufferize::conversions::TO_MEMREF,
    &bufferize::conversions::EMPTY_TO_ALLOC,
    &bufferize::PASS,
    &checks::PASS,
    &decompose::ELEMENTWISE,
    &decompose::TENSOR,
    &fuse::PASS,
    &launch::PASS,
    &launch::aliases::PASS,
    &launch::merge::PASS,
    &loops::PARALLEL,
    &loops::SEQUENTIAL,
    &program::PASS,
    &structured::GENERALIZE,
];
