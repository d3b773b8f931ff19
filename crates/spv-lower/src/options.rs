//! The options that several conversions take.

use spv_pass::{OptionDef, Options};

pub const WIDE_INDEX: OptionDef = OptionDef::flag(
    "use-64bit-index",
    false,
    "Give index values 64 bits instead of 32",
);
pub const EMULATE_NARROW: OptionDef = OptionDef::flag(
    "emulate-lt-32-bit-scalar-types",
    true,
    "Hold narrow scalars that the target lacks in 32 bits",
);
pub const EMULATE_FLOATS: OptionDef = OptionDef::flag(
    "emulate-unsupported-float-types",
    true,
    "Hold 8-bit floats in integers of the same width",
);
pub const BOOL_BITS: OptionDef = OptionDef::int(
    "bool-num-bits",
    "8",
    "The bits that a boolean takes in memory",
);
pub const KERNEL_MEMREF: OptionDef = OptionDef::choice(
    "kernel-memref",
    &[
        "array",
        "element",
        "struct",
        "struct-with-stride",
        "struct-with-offset",
    ],
    "What the pointer for a memref points to, on a Kernel target",
);
pub const KERNEL_ADDRESSING: OptionDef = OptionDef::choice(
    "kernel-addressing",
    &["index", "physical64"],
    "How wide a Kernel target's addresses are: as an index, or 64 bits",
);
pub const MEMORY_SPACES: OptionDef = OptionDef::choice(
    "memory-spaces",
    &["api", "common"],
    "Number memory spaces by the client API, or by the one table of LLVM 15, which needs no pass before this one",
);
pub const MEMREF_ACCESS: OptionDef = OptionDef::choice(
    "memref-access",
    &["folded", "literal"],
    "Fold the arithmetic of a load or a store, or write each step out",
);
pub const STRICT_FLOATS: OptionDef = OptionDef::flag(
    "strict-floats",
    false,
    "Forbid the driver to fuse or reorder float arithmetic that has neither the contract nor the reassoc flag",
);
pub const OPTIMIZED: OptionDef = OptionDef::flag(
    "optimized",
    false,
    "Load each built-in once, yield results without variables, and hold short rows of workgroup memory as vectors",
);
pub const NAME_MODULE: OptionDef = OptionDef::flag(
    "name-module",
    true,
    "Name each spirv.module after its gpu.module",
);

/// The choices of [`KERNEL_MEMREF`], in its order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum KernelMemref {
    Array,
    Element,
    Struct,
    StructWithStride,
    StructWithOffset,
}

#[derive(Clone, Copy)]
pub struct LowerOptions {
    pub wide_index: bool,
    pub emulate_narrow: bool,
    pub emulate_floats: bool,
    pub bool_bits: i64,
    pub kernel_memref: KernelMemref,
    pub wide_addresses: bool,
    pub common_spaces: bool,
    pub literal_access: bool,
    pub name_module: bool,
    pub strict_floats: bool,
    pub optimized: bool,
}

impl LowerOptions {
    /// Reads a pass's options. One that the pass does not take has its default.
    pub fn of(options: &Options) -> Self {
        let text = |def: OptionDef| options.get(def.name).unwrap_or(def.default);
        Self {
            wide_index: text(WIDE_INDEX) == "true",
            emulate_narrow: text(EMULATE_NARROW) == "true",
            emulate_floats: text(EMULATE_FLOATS) == "true",
            bool_bits: text(BOOL_BITS).parse().unwrap_or(0),
            kernel_memref: match text(KERNEL_MEMREF) {
                "element" => KernelMemref::Element,
                "struct" => KernelMemref::Struct,
                "struct-with-stride" => KernelMemref::StructWithStride,
                "struct-with-offset" => KernelMemref::StructWithOffset,
                _ => KernelMemref::Array,
            },
            wide_addresses: text(WIDE_INDEX) == "true" || text(KERNEL_ADDRESSING) == "physical64",
            common_spaces: text(MEMORY_SPACES) == "common",
            literal_access: text(MEMREF_ACCESS) == "literal",
            name_module: text(NAME_MODULE) == "true",
            strict_floats: text(STRICT_FLOATS) == "true",
            optimized: text(OPTIMIZED) == "true",
        }
    }
}
