//! What only LLVM 11 to 15 have: the `spv.` prefix, the `std` dialect, and their own types, attributes and passes.

pub mod attrs;
mod detect;
pub mod generic;
pub mod llvm;
mod messages;
pub mod names;
pub mod passes;
pub mod typed_pointers;
pub mod types;
