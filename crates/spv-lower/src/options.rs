//! The options that several conversions take.

use spv_pass::{OptionDef, Options};

pub const WIDE_INDEX: OptionDef = OptionDef::flag("use-64bit-index", false, "Give index values 64 bits instead of 32");
pub const EMULATE_NARROW: OptionDef =
    OptionDef::flag("emulate-lt-32-bit-scalar-types", true, "Hold narrow scalars that the target lacks in 32 bits");
pub const EMULATE_FLOATS: OptionDef =
    OptionDef::flag("emulate-unsupported-float-types", true, "Hold 8-bit floats in integers of the same width");
pub const BOOL_BITS: OptionDef = OptionDef::int("bool-num-bits", "8", "The bits that a boolean takes in memory");

#[derive(Clone, Copy)]
pub struct LowerOptions {
    pub wide_index: bool,
    pub emulate_narrow: bool,
    pub emulate_floats: bool,
    pub bool_bits: i64,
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
        }
    }
}
