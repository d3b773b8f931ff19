//! Integer and floating-point arithmetic.

use spv_grammar::{Capability, Extension, Requirement};
use spv_ir::{OpDef, OpRef, Result, Type, TypeConstraint, ensure};
use spv_syntax::{OpState, Parser, Printer, Syntax, Token};

use super::shared::*;
use crate::fold::arithmetic as fold;
use crate::types::*;

/// The unit attribute for the `NoContraction` decoration. Float arithmetic declares it as its only property.
pub const NO_CONTRACTION: &str = "no_contraction";

mod accepted {
    use super::*;

    constraints! {
        FLOAT_LIKE_OR_COOP = |ty| is_like_or_coop(ty, is_float) =>
            phrase!(like phrase!(float)), " or Cooperative Matrix of ", phrase!(float), " values";
        ANY_FLOAT = is_any_float => phrase!(float), " or BFloat16";
        ANY_FLOAT_VECTOR = |ty| is_vector_of(ty, is_any_float) =>
            "fixed-length vector of ", phrase!(float), " or BFloat16 values of length 2/3/4/8/16";
        SHORT_FLOAT_VECTOR = |ty| is_vector_of(ty, is_float) && lanes(ty) <= 4 =>
            "vector of ", phrase!(float), " values of length 2/3/4";
    }
}
use accepted::*;

macro_rules! binary {
    ($accepted:expr) => {
        op!(operand1: $accepted, operand2: $accepted => $accepted)
            .match_types(&["operand1", "operand2", "result"])
            .pure()
            .format(RESULT_TYPE)
    };
}

const fn negation(def: OpDef) -> OpDef {
    def.match_types(&["operand", "result"])
        .pure()
        .format(RESULT_TYPE)
}

const INT_OP: OpDef = binary!(INT_LIKE_OR_COOP);
const FLOAT_OP: OpDef = contractible(binary!(FLOAT_LIKE_OR_COOP));
const INT_REMAINDER: OpDef = binary!(INT_LIKE);
const FLOAT_REMAINDER: OpDef = contractible(binary!(FLOAT_LIKE));
/// The result is a struct of the low and the high half.
const WIDE: OpDef = op!(operand1: INT_LIKE, operand2: INT_LIKE => STRUCT)
    .pure()
    .verify_signature(verify_wide)
    .syntax(&Syntax::new(parse_wide, print_wide));
const SCALED: TypeConstraint = SHORT_FLOAT_VECTOR.of_kind(BUILTIN_VECTOR);
const DOT_OPERAND: TypeConstraint = ANY_FLOAT_VECTOR.of_kind(BUILTIN_VECTOR);

instructions! {
    IAdd = INT_OP.commutative().fold(fold::add);
    ISub = INT_OP.fold(fold::subtract);
    IMul = INT_OP.commutative().fold(fold::multiply);
    SDiv = INT_OP.fold(fold::signed_quotient);
    UDiv = INT_OP.fold(fold::unsigned_quotient);
    SMod = INT_REMAINDER.fold(fold::signed_modulo);
    SRem = INT_REMAINDER.fold(fold::signed_remainder);
    UMod = INT_REMAINDER.fold(fold::unsigned_modulo).canonicalize(&[fold::shorten_modulo_chain]);
    SNegate = negation(op!(operand: INT_LIKE_OR_COOP => INT_LIKE_OR_COOP)).fold(fold::negate);
    IAddCarry = WIDE.commutative().canonicalize(&[fold::add_with_carry]);
    ISubBorrow = WIDE;
    SMulExtended = WIDE.commutative().canonicalize(&[fold::multiply_wide_by_zero, fold::signed_multiply_wide]);
    UMulExtended = WIDE
        .commutative()
        .canonicalize(&[fold::multiply_wide_by_zero, fold::unsigned_multiply_wide, fold::multiply_wide_by_one]);
    FAdd = FLOAT_OP.commutative();
    FSub = FLOAT_OP;
    FMul = FLOAT_OP.commutative();
    FDiv = FLOAT_OP;
    FMod = FLOAT_REMAINDER;
    FRem = FLOAT_REMAINDER;
    FNegate = contractible(negation(op!(operand: FLOAT_LIKE_OR_COOP => FLOAT_LIKE_OR_COOP)));
    /// A product and a sum with one rounding. MLIR 22 lacks it.
    KhrFma "KHR.Fma" as FmaKHR = contractible(FLOAT_TERNARY);
    Dot [also(dot_requirements)] = contractible(op!(vector1: DOT_OPERAND, vector2: DOT_OPERAND => ANY_FLOAT))
        .pure()
        .match_types(&["vector1", "vector2"])
        .verify(|op| check_element_types(op, &[op.operand_type(0)], "vector1"))
        .format(" {vector1}, {vector2}{attrs} : {type vector1} -> {type result}");
    VectorTimesScalar = contractible(op!(vector: SCALED, scalar: FLOAT => SCALED))
        .pure()
        .verify_signature(verify_vector_times_scalar)
        .format(" {operands}{attrs} : ({type vector}, {type scalar}) -> {type result}");
}

fn parse_wide(p: &mut Parser, state: &mut OpState) -> Result {
    p.op_attrs(state)?;
    let operands = p.operands()?;
    p.expect(Token::Colon)?;
    let loc = p.loc();
    let ty = p.ty()?;
    let [half, _] =
        pair(ty).ok_or_else(|| p.op_error(loc, "expected spirv.struct type with two members"))?;
    state.results.push(ty);
    p.resolve_each(&operands, &[half, half], loc, &mut state.operands)
}

fn print_wide(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .op_attrs(op, &[])
        .values(op.operands())
        .str(" : ")
        .ty(op.result_type(0));
}

fn verify_wide(op: OpRef) -> Result {
    let halves = pair(op.result_type(0))
        .ok_or_else(|| op.error("expected result struct type containing two members"))?;
    let same = op.operand_types().chain(halves).all(|ty| ty == halves[0]);
    ensure!(
        op,
        same,
        "expected all operand types and struct member types are the same"
    );
    Ok(())
}

fn verify_vector_times_scalar(op: OpRef) -> Result {
    let ty = op.result_type(0);
    ensure!(
        op,
        op.operand_type(0) == ty,
        "vector operand and result type mismatch"
    );
    ensure!(
        op,
        ty.element() == Some(op.operand_type(1)),
        "scalar operand and result element type match"
    );
    Ok(())
}

fn dot_requirements(op: OpRef, visit: &mut dyn FnMut(Requirement)) {
    if op.result_type(0) == Type::BF16 {
        let needs = Requirement::NONE.any_capability(&[Capability::BFloat16DotProductKHR]);
        visit(needs.any_extension(&[Extension::SPV_KHR_bfloat16]));
    }
}
