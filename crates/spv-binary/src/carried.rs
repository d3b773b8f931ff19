//! The attributes that carry what a binary says and the dialect has no place for. mlir-opt passes them on.
//!
//! `--strip-debuginfo` removes those that start with `debug.`.

/// On a symbol: its name in the binary, where that differs.
pub const NAME: &str = "binary.name";
/// On a module: for each struct that needs it, its name in the binary and then the names of its members.
pub const STRUCT_NAMES: &str = "binary.struct_names";
/// On a module: the numbers of its capabilities that are newer than the grammar.
pub const CAPABILITIES: &str = "binary.capabilities";
/// On a module: the names of its extensions that are newer than the grammar.
pub const EXTENSIONS: &str = "binary.extensions";
/// On a `spirv.CopyObject` that stands for the decorations of a phi, since a block's argument can have none.
pub const PHI: &str = "binary.phi";
/// On a `spirv.Bitcast` that the reader adds, where the dialect minds a signedness and SPIR-V does not.
pub const IMPLICIT: &str = "binary.implicit";
/// On an op or a function's argument: the name of its value.
pub const LOCAL_NAME: &str = "debug.name";
/// On a module: each instruction that describes its source, as its name followed by its arguments.
pub const SOURCE: &str = "debug.source";
/// On a module whose locations are written as `OpLine`s.
pub const LINES: &str = "debug.lines";

/// The stem of the symbols that the reader makes for plain constants. They are written as plain constants again.
pub const FIXED: &str = "spirv_const";

/// Whether the reader makes up such names, for what has none.
pub fn is_invented(name: &str) -> bool {
    const STEMS: [&str; 7] = [
        "spirv_fn",
        "spirv_graph",
        "spirv_var",
        "spirv_spec_const",
        "spirv_struct",
        "spirv_id",
        FIXED,
    ];
    name == FIXED
        || name
            .rsplit_once('_')
            .is_some_and(|(stem, number)| STEMS.contains(&stem) && number.parse::<u32>().is_ok())
}
