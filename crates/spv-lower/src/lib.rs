//! Conversions from the source dialects to SPIR-V.

use spv_pass::PassDef;

pub static PASSES: &[&PassDef] = &[];
