//! Bounds on input, so that no file can exhaust the stack or the memory.

/// How deep regions, types, attributes and locations may nest. Recursion over any of them relies on this.
pub const MAX_NESTING: usize = 256;

/// How many parts a type or an attribute may have once its aliases are expanded. A few lines of aliases could
/// otherwise double its size a hundred times over.
pub const MAX_EXPANDED_PARTS: u32 = 1 << 24;

/// A location keeps a source offset in 31 bits.
pub const MAX_SOURCE_BYTES: usize = (1 << 31) - 2;
