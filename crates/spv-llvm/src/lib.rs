//! A subset of the LLVM dialect, and the conversion from SPIR-V to it.

mod convert;
mod dialect;

pub use dialect::*;
use spv_pass::PassDef;

pub static PASSES: &[&PassDef] = &[&convert::CONVERT_SPIRV_TO_LLVM];
