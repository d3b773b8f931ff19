//! The pipelines of `-O` and `--spec-constant`.

use spv_pass::{Pass, Pipeline};

use crate::PASSES;

/// The pipeline of `-O`, which optimizes each `spirv.module`.
pub fn optimizer() -> Pipeline {
    Pipeline::parse_steps(spv_transforms::OPTIMIZE, PASSES)
        .expect("its passes are registered")
        .verified_at_end()
}

/// The pipeline that gives specialization constants their values for good. Each of `settings` is `ID=VALUE`.
pub fn freezing(settings: &[String]) -> Result<Pipeline, String> {
    let def = PASSES
        .find("spirv-freeze-constants")
        .expect("it is registered");
    let mut pipeline = Pipeline::default();
    pipeline.push(Pass::new(def, &format!("values={}", settings.join(",")))?);
    Ok(pipeline)
}
