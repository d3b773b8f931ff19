//! MLIR's bytecode: versions 0 to 6 are read, and version 6 is written.
//!
//! A file is a list of sections. Ops refer by number to tables of strings, op names, attributes and types. No op has
//! code here: its properties are read by the [layouts](crate::Release::property_layouts) that its row gives.

mod codes;
mod read;
mod write;

pub use read::{producer, read};
pub use write::{WriteOptions, write};

const MAGIC: &[u8] = b"ML\xEFR";

/// The byte that fills the gap before aligned data.
const PADDING: u8 = 0xCB;

/// Whether `bytes` start with the magic number of bytecode.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// How one property lies in the record of an op's properties.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum PropertySlot {
    /// The number of an attribute.
    Required(&'static str),
    /// The same, or nothing.
    Optional(&'static str),
    /// A number, which the generic form shows as an `i32`.
    Integer(&'static str),
    /// A byte, which says whether a unit attribute is there.
    Flag(&'static str),
    /// The sizes of this many groups of operands.
    Segments(usize),
}

impl PropertySlot {
    /// The name of the property.
    pub fn name(self) -> &'static str {
        match self {
            Self::Required(name)
            | Self::Optional(name)
            | Self::Integer(name)
            | Self::Flag(name) => name,
            Self::Segments(_) => spv_ir::SEGMENT_SIZES,
        }
    }

    /// Whether it is a plain value and no attribute.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Integer(_) | Self::Flag(_))
    }
}
