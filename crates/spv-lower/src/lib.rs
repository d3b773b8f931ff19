//! Conversions from the source dialects to SPIR-V.
//!
//! Each dialect has a module with a table of patterns and a pass. All patterns share one `Lowering`: the target
//! environment, the options and the type converter.

#![warn(missing_docs)]

mod arith;
mod cf;
mod complex;
mod everything;
mod func;
mod gpu;
mod index;
mod lowering;
mod math;
mod memref;
mod names;
mod options;
mod scalar;
mod scf;
mod tensor;
mod types;
mod ub;
mod vector;

use everything::all_patterns;
use lowering::{Cx, Lowering, Patterns};
use options::LowerOptions;
use spv_pass::PassDef;

/// The passes of this crate.
pub static PASSES: &[&PassDef] = &[
    &arith::PASS,
    &cf::PASS,
    &complex::PASS,
    &everything::PASS,
    &everything::STD_PASS,
    &func::PASS,
    &gpu::PASS,
    &index::PASS,
    &math::PASS,
    &memref::PASS,
    &memref::MAP_PASS,
    &scf::PASS,
    &tensor::PASS,
    &ub::PASS,
    &vector::PASS,
    &vector::DOT_PRODUCT_PASS,
    &vector::SATURATING_DOT_PRODUCT_PASS,
];
