//! The files that go beside the binary of a tensor program: its reflection, which has the plans, and its weights.

use std::io::{self, Write};
use std::path::Path;

use crate::{Output, weights_path};
use spv_driver::WriteError;
use spv_driver::{Module, Reflection};

/// Writes them, if `module` has plans and `binary` is a file.
pub fn write(module: &Module, binary: &Path) -> Result<(), WriteError> {
    let is_stream = binary == "-" || binary.metadata().is_ok_and(|metadata| !metadata.is_file());
    if is_stream || !module.has_plans() {
        return Ok(());
    }
    let json = binary.with_extension("json");
    let weights = weights_path(binary);
    let at =
        |path: &Path, error: io::Error| io::Error::other(format!("{}: {error}", path.display()));

    // Nobody named this file, and `model.json` may well be something else.
    let is_reflection = |bytes: Vec<u8>| {
        String::from_utf8(bytes).is_ok_and(|text| Reflection::from_json(&text).is_ok())
    };
    if json == binary || std::fs::read(&json).is_ok_and(|bytes| !is_reflection(bytes)) {
        return Err(at(
            &json,
            io::Error::other("the reflection goes there, and would replace a file that is not one"),
        )
        .into());
    }
    let mut reflection = Output::new(&json);
    reflection
        .write_all(module.reflection()?.to_json().as_bytes())
        .map_err(|error| at(&json, error))?;
    let mut constants = Output::new(&weights);
    module
        .write_weights(&mut constants)
        .map_err(|error| at(&weights, error))?;
    constants
        .finish(true)
        .map_err(|error| at(&weights, error))?;
    Ok(reflection.finish(true).map_err(|error| at(&json, error))?)
}
