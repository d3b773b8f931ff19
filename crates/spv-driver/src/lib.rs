//! Compile MLIR text to SPIR-V from Rust: the library behind spv-opt.
