//! Reads a SPIR-V binary with its reflection.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use spv_reflect::Reflection;

const MAGIC: u32 = 0x0723_0203;

pub struct Binary {
    pub words: Vec<u32>,
    pub reflection: Reflection,
}

/// Whether a file is meant as a binary rather than as text.
pub fn is_binary(path: &Path, bytes: &[u8]) -> bool {
    let has_magic = [MAGIC.to_le_bytes(), MAGIC.to_be_bytes()]
        .iter()
        .any(|magic| bytes.starts_with(magic));
    has_magic || path.extension().is_some_and(|extension| extension == "spv")
}

impl Binary {
    /// Without `reflection_path`, the reflection is the `.json` file beside the binary.
    pub fn read(path: &Path, bytes: &[u8], reflection_path: Option<&Path>) -> Result<Self> {
        let (chunks, rest) = bytes.as_chunks::<4>();
        let to_word = match chunks.first() {
            Some(&first) if first == MAGIC.to_le_bytes() => u32::from_le_bytes,
            Some(&first) if first == MAGIC.to_be_bytes() => u32::from_be_bytes,
            _ => bail!("{} is not a SPIR-V binary", path.display()),
        };
        ensure!(rest.is_empty(), "{} ends within a word", path.display());

        let json_path = reflection_path.map_or_else(|| path.with_extension("json"), Into::into);
        let json = std::fs::read_to_string(&json_path).with_context(|| {
            format!(
                "cannot read the reflection {} (spv-opt --emit=reflect writes it)",
                json_path.display()
            )
        })?;
        let reflection =
            Reflection::from_json(&json).with_context(|| json_path.display().to_string())?;
        let words = Vec::from_iter(chunks.iter().copied().map(to_word));
        Ok(Binary { words, reflection })
    }
}
