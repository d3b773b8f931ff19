//! Old names of passes and their options, and how each era lowered.

use crate::Era::{self, *};

/// Each row has an option, a default and the last era that had it. The older of an option's defaults comes first.
const DEFAULTS: &[(&str, &str, Era)] = &[
    ("kernel-memref", "struct-with-offset", V12),
    ("kernel-memref", "struct-with-stride", V14),
    ("kernel-memref", "struct", V15),
    ("kernel-memref", "element", Late15),
    ("kernel-addressing", "physical64", Late15),
    ("name-module", "false", V11),
    ("nest-opencl-module", "false", Late15),
    ("memory-spaces", "common", V15),
    ("memref-access", "literal", Late15),
    ("inline-hints", "passthrough", Late15),
];

const RENAMED_PASSES: &[(&str, &str)] = &[
    ("legalize-std-for-spirv", "fold-memref-alias-ops"),
    ("fold-memref-subview-ops", "fold-memref-alias-ops"),
    ("test-spirv-glsl-canonicalization", "spirv-canonicalize-gl"),
    ("spirv-canonicalize-glsl", "spirv-canonicalize-gl"),
];

const RENAMED_ANCHORS: &[(&str, &str)] = &[
    ("func", "func.func"),
    ("builtin.func", "func.func"),
    ("module", "builtin.module"),
    ("spv.module", "spirv.module"),
    ("spv.func", "spirv.func"),
];

impl Era {
    /// The options of passes that make them work as in this era. Of two values for one option, the first holds.
    pub fn pass_defaults(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        DEFAULTS
            .iter()
            .filter(move |row| self <= row.2)
            .map(|row| (row.0, row.1))
    }
}

fn renamed<'a>(table: &[(&str, &'static str)], name: &'a str) -> &'a str {
    table
        .iter()
        .find(|row| row.0 == name)
        .map_or(name, |row| row.1)
}

/// Today's name for the pass `name`, or why it has none.
pub fn modern_pass(name: &str) -> Result<&str, String> {
    match name {
        "convert-linalg-to-spirv" => Err(format!(
            "'{name}' has no modern form; lower linalg to loops with mlir-opt first"
        )),
        _ => Ok(renamed(RENAMED_PASSES, name)),
    }
}

/// The options of a pass, under today's names.
pub fn modern_options(options: &str) -> String {
    options.replace(
        "emulate-non-32-bit-scalar-types",
        "emulate-lt-32-bit-scalar-types",
    )
}

/// An old `--pass-pipeline` under today's names, and within the anchor that it used to leave out.
pub fn modern_pipeline(pipeline: &str) -> Result<String, String> {
    let mut modern = String::new();
    for piece in modern_options(pipeline).split_inclusive([',', '(', ')', '{']) {
        let (name, end) = piece.split_at(piece.trim_end_matches([',', '(', ')', '{']).len());
        modern += if end == "(" {
            renamed(RENAMED_ANCHORS, name.trim())
        } else {
            modern_pass(name.trim())?
        };
        modern += end;
    }
    Ok(if modern.starts_with("builtin.module(") {
        modern
    } else {
        format!("builtin.module({modern})")
    })
}
