//! Conversions from the source dialects to SPIR-V.
//!
//! Each dialect has a module with a table of patterns and a pass. All patterns share one [`Lowering`]: the target
//! environment, the options and the type converter.

pub mod arith;
pub mod complex;
pub mod index;
mod lowering;
pub mod math;
mod options;
pub mod scalar;
pub mod tensor;
mod types;
pub mod ub;

pub use lowering::{Cx, Lowering, Patterns};
pub use options::LowerOptions;
use spv_pass::PassDef;

pub static PASSES: &[&PassDef] = &[&arith::PASS, &complex::PASS, &index::PASS, &math::PASS, &tensor::PASS, &ub::PASS];
