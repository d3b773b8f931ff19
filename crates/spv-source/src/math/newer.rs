//! The ops that came after LLVM 22.

use spv_ir::constraint::one;
use spv_ir::{OpKind, ops};

use super::DIALECT;
use crate::arith::types::FLOAT_LIKE;
use crate::arith::{FASTMATH_PROP, FLOAT_UNARY, ROUNDING_PROP};

ops! { "math" in DIALECT;
    /// `fma` with a rounding mode.
    RoundedFma "fma" = FLOAT_UNARY
        .operands(&[one("a", FLOAT_LIKE), one("b", FLOAT_LIKE), one("c", FLOAT_LIKE)])
        .props(&[FASTMATH_PROP, ROUNDING_PROP])
        .format(" {a}, {b}, {c}{? {roundingmode}}{? fastmath{fastmath}}{attrs} : {type result}");
}

/// The ops of this dialect that came after LLVM 22.
pub const NEWER_OPS: &[OpKind] = OPS;
