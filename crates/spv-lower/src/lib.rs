//! Conversions from the source dialects to SPIR-V.
