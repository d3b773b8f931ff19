//! Bitwise ops, shifts and bit fields.

use spv_ir::{OpDef, verify};

use super::shared::*;
use crate::fold::bit as fold;

const BITWISE: OpDef =
    uniform(op!(operand1: INT_LIKE, operand2: INT_LIKE => INT_LIKE)).commutative();
const SHIFT: OpDef = op!(operand1: INT_LIKE, operand2: INT_LIKE => INT_LIKE)
    .pure()
    .match_types(&["operand1", "result"])
    .verify_signature(verify::same_shapes)
    .format(" {operands}{attrs} : {type operand1}, {type operand2}");
const FIELD_TYPES: &str = " {operands}{attrs} : {type base}, {type offset}, {type count}";
const FIELD_EXTRACT: OpDef = op!(base: INT_LIKE, offset: INTEGER, count: INTEGER => INT_LIKE)
    .pure()
    .match_types(&["base", "result"])
    .format(FIELD_TYPES);

instructions! {
    BitwiseAnd = BITWISE.fold(fold::and);
    BitwiseOr = BITWISE.fold(fold::or);
    BitwiseXor = BITWISE.fold(fold::xor);
    Not = INT_UNARY.fold(fold::not);
    BitCount = INT_UNARY;
    BitReverse = INT_UNARY;
    ShiftLeftLogical = SHIFT.fold(fold::shift_left);
    ShiftRightLogical = SHIFT.fold(fold::shift_right_logical);
    ShiftRightArithmetic = SHIFT.fold(fold::shift_right_arithmetic);
    BitFieldSExtract = FIELD_EXTRACT;
    BitFieldUExtract = FIELD_EXTRACT;
    BitFieldInsert = op!(base: INT_LIKE, insert: INT_LIKE, offset: INTEGER, count: INTEGER => INT_LIKE)
        .pure()
        .match_types(&["base", "insert", "result"])
        .format(FIELD_TYPES);
}
