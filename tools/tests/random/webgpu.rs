//! What wgpu does to a binary, with the same library.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use spv_driver::{Diagnostics, Module, Target, words_to_bytes};

pub fn target() -> Target {
    Target {
        name: "webgpu".into(),
        ..Target::default()
    }
}

/// Whether a kernel was refused for a load after an atomic. The compiler cannot always see that one thread does both.
pub fn lacks_order(refusal: &Diagnostics) -> bool {
    refusal
        .to_string()
        .contains("WebGPU's atomics order nothing")
}

/// Validates `words` for a device without optional features, and writes them as a Vulkan driver then gets them.
pub fn through_naga(words: &[u32]) -> Result<Vec<u32>> {
    let module = naga::front::spv::parse_u8_slice(&words_to_bytes(words), &Default::default())?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    let info = validator.validate(&module);
    let info = info.map_err(|error| anyhow!("{error:?}"))?;
    Ok(naga::back::spv::write_vec(
        &module,
        &info,
        &Default::default(),
        None,
    )?)
}

/// naga must accept each example of the docs.
pub fn check_examples() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/examples");
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path
            .extension()
            .is_some_and(|extension| extension == "mlir")
        {
            let mut module = Module::parse(&path.to_string_lossy(), std::fs::read(&path)?)?;
            module.compile(&target())?;
            through_naga(&module.to_words()?).with_context(|| path.display().to_string())?;
        }
    }
    Ok(())
}
