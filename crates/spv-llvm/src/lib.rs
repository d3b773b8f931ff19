//! A subset of the LLVM dialect, and the conversion from SPIR-V to it.

#![warn(missing_docs)]

mod convert;
mod dialect;

pub use dialect::{DIALECT, DYNAMIC_INDEX, LlvmType, Store, addressed_type, is_value_type};
use spv_pass::PassDef;

/// The passes of this crate.
pub static PASSES: &[&PassDef] = &[&convert::CONVERT_SPIRV_TO_LLVM];
