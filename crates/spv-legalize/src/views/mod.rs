//! Resolves views of memrefs into positions in the memory below them.

pub(crate) mod flatten;
pub(crate) mod fold_memref_aliases;
pub(crate) mod layout;

pub(crate) mod strided_metadata;
