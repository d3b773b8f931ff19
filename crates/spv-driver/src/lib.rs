//! Compile MLIR text to SPIR-V from Rust: the library behind spv-opt.
//!
//! A [`Module`] is read from text or from a binary, changed by passes, and written as text or as words. Whatever
//! goes wrong comes back as [`Diagnostics`]; nothing is printed, and no file is touched.
//!
//! ```
//! use spv_driver::{Module, Target};
//!
//! let text = "gpu.module @kernels { gpu.func @main() kernel { gpu.return } }";
//! let mut module = Module::parse("kernel.mlir", text)?;
//! module.run_passes("canonicalize, cse")?;
//! module.compile(&Target { name: "vulkan1.1".into(), block: Some([64, 1, 1]), ..Target::default() })?;
//! assert_eq!(module.reflection()?.target, "vulkan1.1");
//! assert_eq!(module.to_words()?[0], 0x0723_0203);
//!
//! let errors = Module::parse("bad.mlir", "func.func @f()").err().unwrap();
//! assert!(errors.to_string().starts_with("bad.mlir:1:1: error: "));
//! # Ok::<(), spv_driver::Diagnostics>(())
//! ```
//!
//! A pass of your own is a [`pass::PassDef`] in a [`pass::Pipeline`]: see `examples/own_pass.rs`.

#![deny(missing_docs)]

mod binary;
mod diagnostics;
mod expected;
mod input;
mod module;
mod optimize;
mod read;
mod registry;
mod target;
mod write;

pub use binary::{BinaryOptions, words_to_bytes, write_words};
pub use diagnostics::{Diagnostics, Result};
pub use input::{Input, SPLIT_MARKER, decode_text};
pub use module::{Module, with_defaults_of};
pub use optimize::{freezing, optimizer};
pub use read::ReadOptions;
pub use registry::{DIALECTS, PASSES};
pub use spv_binary::DeserializeOptions;
pub use spv_legalize::{SHARED_MEMORY, least_subgroup_size};
pub use spv_reflect::Reflection;
pub use spv_releases::Era;
pub use spv_syntax::{ParseOptions, PrintOptions, print};
pub use spv_tensor::is_program as is_tensor_program;
pub use target::{Target, argument_type};
pub use write::WriteError;
pub use {spv_ir as ir, spv_pass as pass, spv_source as source, spv_spirv as spirv};
