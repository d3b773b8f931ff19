//! The `spv.` syntax of LLVM 11 to 15.
