//! Compile MLIR text to SPIR-V from Rust: the library behind spv-opt.

#![deny(missing_docs)]

mod diagnostics;
mod expected;
mod input;
mod module;
mod registry;

pub use diagnostics::{Diagnostics, Result};
pub use input::{Input, SPLIT_MARKER};
pub use module::{Module, ReadOptions};
pub use registry::{DIALECTS, PASSES};
pub use spv_ir as ir;
pub use spv_pass as pass;
pub use spv_syntax::{ParseOptions, PrintOptions, print};
