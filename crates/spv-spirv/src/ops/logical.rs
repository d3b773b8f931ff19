//! Comparisons, boolean ops and selection.

use std::cmp::Ordering;

use spv_grammar::{Requirement, Version};
use spv_ir::{OpDef, OpRef, Result, Type, ensure};

use super::shared::*;
use crate::fold::logical::{self as fold, compare_signed, compare_unsigned};

/// The result has a boolean for each component of the operand `first`.
const fn predicate(def: OpDef, first: &str) -> OpDef {
    let phrase = "type of result to correspond to the `i1` equivalent of the operand";
    def.pure().derive_type(
        "result",
        first,
        |ty| Some(ty.with_element(Type::I1)),
        phrase,
    )
}

const fn test(def: OpDef) -> OpDef {
    predicate(def, "operand").format(" {operand} : {type operand}{attrs}")
}

const fn comparison(def: OpDef) -> OpDef {
    predicate(def, "operand1")
        .same_operand_types()
        .format(" {operand1}, {operand2} : {type operand1}{attrs}")
}

pub(super) const FLOAT_TEST: OpDef = test(op!(operand: FLOAT_LIKE => BOOL_LIKE));
pub(super) const FLOAT_COMPARE: OpDef =
    comparison(op!(operand1: FLOAT_LIKE, operand2: FLOAT_LIKE => BOOL_LIKE));
const INT_COMPARE: OpDef = comparison(op!(operand1: INT_LIKE, operand2: INT_LIKE => BOOL_LIKE));
const CONNECTIVE: OpDef =
    comparison(op!(operand1: BOOL_LIKE, operand2: BOOL_LIKE => BOOL_LIKE)).commutative();
const SELECTABLE: spv_ir::TypeConstraint = SCALAR_VECTOR_OR_POINTER;

instructions! {
    IEqual = INT_COMPARE.commutative().fold(|op| compare_unsigned(op, Ordering::is_eq));
    INotEqual = INT_COMPARE.commutative().fold(|op| compare_unsigned(op, Ordering::is_ne));
    SGreaterThan = INT_COMPARE.fold(|op| compare_signed(op, Ordering::is_gt));
    SGreaterThanEqual = INT_COMPARE.fold(|op| compare_signed(op, Ordering::is_ge));
    SLessThan = INT_COMPARE.fold(|op| compare_signed(op, Ordering::is_lt));
    SLessThanEqual = INT_COMPARE.fold(|op| compare_signed(op, Ordering::is_le));
    UGreaterThan = INT_COMPARE.fold(|op| compare_unsigned(op, Ordering::is_gt));
    UGreaterThanEqual = INT_COMPARE.fold(|op| compare_unsigned(op, Ordering::is_ge));
    ULessThan = INT_COMPARE.fold(|op| compare_unsigned(op, Ordering::is_lt));
    ULessThanEqual = INT_COMPARE.fold(|op| compare_unsigned(op, Ordering::is_le));
    FOrdEqual = FLOAT_COMPARE.commutative();
    FOrdNotEqual = FLOAT_COMPARE.commutative();
    FOrdGreaterThan = FLOAT_COMPARE;
    FOrdGreaterThanEqual = FLOAT_COMPARE;
    FOrdLessThan = FLOAT_COMPARE;
    FOrdLessThanEqual = FLOAT_COMPARE;
    FUnordEqual = FLOAT_COMPARE.commutative();
    FUnordNotEqual = FLOAT_COMPARE.commutative();
    FUnordGreaterThan = FLOAT_COMPARE;
    FUnordGreaterThanEqual = FLOAT_COMPARE;
    FUnordLessThan = FLOAT_COMPARE;
    FUnordLessThanEqual = FLOAT_COMPARE;
    Ordered = FLOAT_COMPARE.commutative();
    Unordered = FLOAT_COMPARE.commutative();
    IsFinite [capabilities(&[])] = FLOAT_TEST;
    IsInf = FLOAT_TEST;
    IsNan = FLOAT_TEST;
    LogicalAnd = CONNECTIVE.fold(fold::and);
    LogicalOr = CONNECTIVE.fold(fold::or);
    LogicalEqual = CONNECTIVE.fold(|op| compare_unsigned(op, Ordering::is_eq));
    LogicalNotEqual = CONNECTIVE.fold(fold::not_equal);
    LogicalNot = test(op!(operand: BOOL_LIKE => BOOL_LIKE)).fold(fold::not).canonicalize(&[fold::invert_comparison]);
    Select [also(select_requirement)] =
        op!(condition: BOOL_LIKE, true_value: SELECTABLE, false_value: SELECTABLE => SELECTABLE)
        .pure()
        .match_types(&["true_value", "false_value", "result"])
        .verify_signature(verify_select)
        .fold(fold::select)
        .format(" {operands}{attrs} : {type condition}, {type result}");
    KhrAssumeTrue "KHR.AssumeTrue" as AssumeTrueKHR = op!(condition: BOOL).format(" {condition}{attrs}");
}

/// Before 1.4 each component needs a condition of its own.
fn select_requirement(op: OpRef, visit: &mut dyn FnMut(Requirement)) {
    if !op.operand_type(0).is_vector() && crate::is_composite(op.result_type(0)) {
        visit(Requirement::NONE.since(Version::V1_4));
    }
}

fn verify_select(op: OpRef) -> Result {
    let condition = op.operand_type(0);
    let ty = op.result_type(0);
    if condition.is_vector() {
        ensure!(
            op,
            ty.is_vector(),
            "result expected to be of vector type when condition is of vector type"
        );
        ensure!(
            op,
            ty.shape() == condition.shape(),
            "result should have the same number of elements as the condition when condition is of vector type"
        );
    }
    Ok(())
}
