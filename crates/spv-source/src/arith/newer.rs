//! The ops that came after LLVM 22.

use spv_ir::constraint::{AttrConstraint, one, prop};
use spv_ir::{OP, OpDef, OpKind, Prop, Traits, ops};

use super::DIALECT;
use super::attrs::{FASTMATH_PROP, OPTIONAL_FASTMATH, ROUNDING_MODE};
use super::ops::{FLOAT_BINARY, FLOAT_UNARY};
use super::types::{BOOL_LIKE, FLOAT_LIKE, INT_LIKE, verify_cast};

pub(crate) const ROUNDING_PROP: Prop = prop(
    "roundingmode",
    AttrConstraint::of_enum("Floating point rounding mode", &ROUNDING_MODE),
)
.optional();

/// An op with a rounding mode has the name of the plain op, but is another, which no fold or lowering takes for that.
const ROUNDED: OpDef = FLOAT_BINARY
    .props(&[FASTMATH_PROP, ROUNDING_PROP])
    .format(" {lhs}, {rhs}{? {roundingmode}}{? fastmath{fastmath}}{attrs} : {type result}");

ops! { "arith" in DIALECT;
    /// `addf` with a rounding mode.
    RoundedAddF "addf" = ROUNDED;
    /// `subf` with a rounding mode.
    RoundedSubF "subf" = ROUNDED;
    /// `mulf` with a rounding mode.
    RoundedMulF "mulf" = ROUNDED;
    /// `divf` with a rounding mode.
    RoundedDivF "divf" = ROUNDED;
    /// IEEE 754's maximumNumber: a number wins over a NaN, and +0 over -0.
    MaximumNumF "maximumnumf" = FLOAT_BINARY.commutative();
    /// IEEE 754's minimumNumber.
    MinimumNumF "minimumnumf" = FLOAT_BINARY.commutative();
    /// A subnormal becomes the zero of its sign.
    FlushDenormals "flush_denormals" = FLOAT_UNARY;
    /// Converts between two float types of one width.
    ConvertF "convertf" = OP
        .operands(&[one("in", FLOAT_LIKE)])
        .results(&[one("out", FLOAT_LIKE)])
        .props(&[ROUNDING_PROP, OPTIONAL_FASTMATH])
        .pure()
        .verify_signature(|op| verify_cast(op, |from, to| from != to && from.bits() == to.bits()))
        .elementwise()
        .format(" {in}{? {roundingmode}}{? fastmath{fastmath}}{attrs} : {type in} to {type out}");
    /// The wrapped difference, and whether it wrapped.
    SubUIExtended "subui_extended" = OP
        .operands(&[one("lhs", INT_LIKE), one("rhs", INT_LIKE)])
        .results(&[one("diff", INT_LIKE), one("borrow", BOOL_LIKE)])
        .pure()
        .traits(Traits::NAMED_RESULTS)
        .elementwise()
        .match_types(&["lhs", "rhs", "diff"])
        .format(" {lhs}, {rhs}{attrs} : {type diff}, {type borrow}");
}

/// The ops of this dialect that came after LLVM 22.
pub const NEWER_OPS: &[OpKind] = OPS;
