//! Conversions from the source dialects to SPIR-V.
//!
//! Each dialect has a module with a table of patterns and a pass. All patterns share one [`Lowering`]: the target
//! environment, the options and the type converter.

pub mod arith;
pub mod cf;
pub mod complex;
mod everything;
pub mod func;
pub mod gpu;
pub mod index;
mod lowering;
pub mod math;
pub mod memref;
mod options;
pub mod scalar;
pub mod scf;
pub mod tensor;
mod types;
pub mod ub;
pub mod vector;

pub use everything::all_patterns;
pub use lowering::{Cx, Lowering, Patterns};
pub use options::LowerOptions;
use spv_pass::PassDef;

pub static PASSES: &[&PassDef] = &[
    &arith::PASS,
    &cf::PASS, &complex::PASS, &everything::PASS, &func::PASS, &gpu::PASS,
    &index::PASS,
    &math::PASS,
    &memref::PASS,
    &memref::MAP_PASS,
    &scf::PASS, &tensor::PASS,
    &ub::PASS,
    &vector::PASS,
    &vector::DOT_PRODUCT_PASS,
    &vector::SATURATING_DOT_PRODUCT_PASS,
    &vector::SIGNATURE_PASS,
    &vector::UNROLL_PASS,
];
