//! Reads and writes SPIR-V binaries.
//!
//! [`serialize`] turns a verified `spirv.module` into words, and [`deserialize`] turns any bytes into a verified
//! `spirv.module` or an error. Most ops have no code of their own in either direction: the grammar says where their
//! operands and properties go. What is written is validated.

#![warn(missing_docs)]

mod carried;
mod decoration;
mod deserialize;
mod disassemble;
mod fields;
mod serialize;
mod validate;
mod words;

pub use deserialize::{DeserializeOptions, deserialize};
pub use disassemble::disassemble;
pub use serialize::{SerializeOptions, serialize};
pub use words::is_binary;

/// The passes of this crate.
pub static PASSES: &[&spv_pass::PassDef] = &[&validate::PASS];
