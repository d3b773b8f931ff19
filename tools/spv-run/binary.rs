//! Reads a SPIR-V binary, and the files beside it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use spv_reflect::Reflection;
use spv_reflect::plan::Contents;
use spv_runner::Binary;

use super::options::Options;

const MAGIC: u32 = 0x0723_0203;

/// Whether a file is meant as a binary rather than as text.
pub fn is_binary(path: &Path, bytes: &[u8]) -> bool {
    let has_magic = [MAGIC.to_le_bytes(), MAGIC.to_be_bytes()]
        .iter()
        .any(|magic| bytes.starts_with(magic));
    has_magic || path.extension().is_some_and(|extension| extension == "spv")
}

/// The binary at `path`, which holds `bytes`, with its reflection and the weights that the run needs.
pub fn read(path: &Path, bytes: &[u8], options: &Options) -> Result<Binary> {
    let (chunks, rest) = bytes.as_chunks::<4>();
    let to_word = match chunks.first() {
        Some(&first) if first == MAGIC.to_le_bytes() => u32::from_le_bytes,
        Some(&first) if first == MAGIC.to_be_bytes() => u32::from_be_bytes,
        _ => bail!("{} is not a SPIR-V binary", path.display()),
    };
    ensure!(rest.is_empty(), "{} ends within a word", path.display());

    let beside = path.with_extension("json");
    let json_path = options.reflect.as_ref().unwrap_or(&beside);
    let json = std::fs::read_to_string(json_path).with_context(|| {
        format!(
            "cannot read the reflection {} (spv-opt --emit=reflect writes it)",
            json_path.display()
        )
    })?;
    let reflection =
        Reflection::from_json(&json).with_context(|| json_path.display().to_string())?;

    let mut weights = Vec::new();
    let mut buffers = reflection.plans.iter().flat_map(|plan| &plan.buffers);
    if options.grid.is_none()
        && buffers.any(|buffer| matches!(buffer.contents, Contents::Weights { .. }))
    {
        let path = crate::weights_path(path);
        weights = std::fs::read(&path)
            .with_context(|| format!("cannot read the weights {}", path.display()))?;
    }
    Ok(Binary {
        words: chunks.iter().copied().map(to_word).collect(),
        reflection,
        weights,
    })
}
