//! A subset of the LLVM dialect, and the conversion from SPIR-V to it.

mod dialect;

pub use dialect::*;
use spv_pass::PassDef;

pub static PASSES: &[&PassDef] = &[];
