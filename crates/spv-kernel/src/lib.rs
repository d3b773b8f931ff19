//! Passes on the source dialects, and the pipeline that compiles a kernel for a target.

use spv_pass::PassDef;

pub static PASSES: &[&PassDef] = &[];
