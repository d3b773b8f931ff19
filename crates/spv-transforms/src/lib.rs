//! Passes within the SPIR-V dialect.

use spv_pass::PassDef;

pub static PASSES: &[&PassDef] = &[];
