//! Passes on the source dialects, and the pipeline that compiles a kernel for a target.

mod lower_affine;

use spv_pass::PassDef;

pub static PASSES: &[&PassDef] = &[&lower_affine::LOWER_AFFINE];
