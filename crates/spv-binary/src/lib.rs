//! Reads and writes SPIR-V binaries.
//!
//! [`serialize`] turns a verified `spirv.module` into words, and [`deserialize`] turns any bytes into a verified
//! `spirv.module` or an error. Most ops have no code of their own in either direction: the grammar says where their
//! operands and properties go.

mod decoration;
mod deserialize;
mod fields;
mod serialize;
mod words;

pub use deserialize::{DeserializeOptions, deserialize};
use rspirv::binary::Disassemble;
pub use serialize::{SerializeOptions, serialize};
use spv_ir::{Error, Loc, Result};
pub use words::is_binary;

/// The assembly text of `words`, which must come from [`serialize`]: rspirv may panic on others.
pub fn disassemble(words: &[u32]) -> Result<String> {
    match rspirv::dr::load_words(words) {
        Ok(module) => Ok(module.disassemble() + "\n"),
        Err(error) => Err(Error::new(Loc::UNKNOWN, format!("cannot write the module as assembly: {error}"))
            .help("write a binary, and give it to spirv-dis")),
    }
}
