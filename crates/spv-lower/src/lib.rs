//! Conversions from the source dialects to SPIR-V.
//!
//! Each dialect has a module with a table of patterns and a pass. All patterns share one [`Lowering`]: the target
//! environment, the options and the type converter.

mod lowering;
mod options;
mod types;

pub use lowering::{Cx, Lowering, Patterns};
pub use options::LowerOptions;
use spv_pass::PassDef;

pub static PASSES: &[&PassDef] = &[];
