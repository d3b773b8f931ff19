//! Typed views of the `arith` ops.

use spv_ir::{Attr, Type, Value};

use super::*;

spv_ir::view! {
    /// A constant.
    pub ConstantOp for Constant { value: Attr, ty "result": Type }
    /// Any op with the operands `lhs` and `rhs` and one result.
    pub BinaryOp like AddI { lhs: Value, rhs: Value, ty "result": Type }
    /// Any cast.
    pub CastOp like ExtSI { input "in": Value, from "in": Type, to "out": Type }
    /// A conversion between floats.
    pub FloatCastOp for ExtF | TruncF | ScalingExtF | ScalingTruncF {
        input "in": Value,
        scale: Option<Value>,
        from "in": Type,
        to "out": Type,
        rounding_mode: Option<RoundingMode>,
    }
    /// A comparison of integers.
    pub CmpIOp for CmpI { predicate: CmpIPredicate, lhs: Value, rhs: Value }
    /// A comparison of floats.
    pub CmpFOp for CmpF { predicate: CmpFPredicate, lhs: Value, rhs: Value }
    /// A choice between two values.
    pub SelectOp for Select { condition: Value, true_value: Value, false_value: Value }
}
