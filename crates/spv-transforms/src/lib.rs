//! Passes within the SPIR-V dialect.
