//! Reads and writes SPIR-V binaries.
