//! Bounds on input, so that no file can exhaust the stack or the memory.

/// How deep regions, types, attributes and locations may nest. Recursion over any of them relies on this.
pub const MAX_NESTING: usize = 256;

/// How many parts an attribute or a location may have once its aliases are expanded. A few lines of aliases could
/// otherwise double its size a hundred times over.
pub const MAX_EXPANDED_PARTS: u32 = 1 << 24;

/// The same for a type. It is lower, since passes walk a type at each use.
pub const MAX_TYPE_PARTS: u32 = 1 << 18;

/// How wide the type of an integer constant may be. Each element takes that room however short its text, and
/// writing it in decimal takes quadratic time.
pub const MAX_CONSTANT_BITS: u32 = 4096;

/// A location keeps a source offset in 31 bits.
pub const MAX_SOURCE_BYTES: usize = (1 << 31) - 2;
