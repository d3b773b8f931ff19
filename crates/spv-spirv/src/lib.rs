//! The SPIR-V dialect.
