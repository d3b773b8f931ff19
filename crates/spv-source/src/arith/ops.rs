//! The table of ops, and the custom forms that need code.

use std::fmt::Write;

use spv_ir::constraint::{ANY, AttrConstraint, TYPED_ATTR, UNIT_ATTR, one, prop};
use spv_ir::{AttrKind, OP, OpDef, OpRef, Result, Traits, Type, ops};
use spv_syntax::{OpState, Parser, Printer, Syntax, Token};

use super::attrs::{
    CMPF_PREDICATE, CMPI_PREDICATE, FASTMATH_PROP, OPTIONAL_FASTMATH, OVERFLOW_PROP, ROUNDING_MODE,
};
use super::types::*;
use super::{DIALECT, casts, floats, integers, patterns, select};
use crate::interfaces::integers as facts;

const INT_OPERANDS: OpDef = OP
    .operands(&[one("lhs", INT_LIKE), one("rhs", INT_LIKE)])
    .pure();
const INT_BINARY: OpDef = INT_OPERANDS
    .results(&[one("result", INT_LIKE)])
    .same_types()
    .elementwise()
    .format(" {lhs}, {rhs}{attrs} : {type result}")
    .int_facts(facts::binary);
const WRAPPING: OpDef = INT_BINARY
    .props(&[OVERFLOW_PROP])
    .format(" {lhs}, {rhs}{? overflow{overflowFlags}}{attrs} : {type result}");
const DIVIDING: OpDef = INT_BINARY
    .props(&[prop("isExact", UNIT_ATTR).optional()])
    .format(" {lhs}, {rhs}{? exact{flag isExact}}{attrs} : {type result}");
const EXTENDED: OpDef = INT_OPERANDS
    .commutative()
    .traits(Traits::NAMED_RESULTS)
    .elementwise();
const MUL_EXTENDED: OpDef = EXTENDED
    .results(&[one("low", INT_LIKE), one("high", INT_LIKE)])
    .match_types(&["lhs", "rhs", "low", "high"])
    .format(" {lhs}, {rhs}{attrs} : {type lhs}");

const FLOAT: OpDef = OP
    .results(&[one("result", FLOAT_LIKE)])
    .props(&[FASTMATH_PROP])
    .pure()
    .same_types()
    .elementwise();
pub(crate) const FLOAT_UNARY: OpDef = FLOAT
    .operands(&[one("operand", FLOAT_LIKE)])
    .format(" {operand}{? fastmath{fastmath}}{attrs} : {type result}");
pub(crate) const FLOAT_BINARY: OpDef = FLOAT
    .operands(&[one("lhs", FLOAT_LIKE), one("rhs", FLOAT_LIKE)])
    .format(" {lhs}, {rhs}{? fastmath{fastmath}}{attrs} : {type result}");

macro_rules! cast {
    ($from:expr, $to:expr, $related:expr) => {
        OP.operands(&[one("in", $from)])
            .results(&[one("out", $to)])
            .pure()
            .verify_signature(|op| verify_cast(op, $related))
            .elementwise()
            .format(" {in}{attrs} : {type in} to {type out}")
    };
}

const EXTEND: OpDef = cast!(FIXED_INT_LIKE, FIXED_INT_LIKE, |from, to| from.bits()
    < to.bits())
.int_facts(facts::resize);
/// A conversion that also multiplies, or divides, by the power of two in its scale.
const SCALING: OpDef = OP
    .operands(&[one("in", FLOAT_LIKE), one("scale", FLOAT_LIKE)])
    .results(&[one("out", FLOAT_LIKE)])
    .pure()
    .elementwise();
const INT_TO_FLOAT: OpDef = cast!(FIXED_INT_LIKE, FLOAT_LIKE, |_, _| true);
const FLOAT_TO_INT: OpDef = cast!(FLOAT_LIKE, FIXED_INT_LIKE, |_, _| true);
const INDEX_CAST: OpDef = cast!(INDEX_CASTABLE, INDEX_CASTABLE, |from, to| from.is_int()
    != to.is_int())
.int_facts(facts::resize);

const fn comparison(operands: OpDef) -> OpDef {
    const RESULT: &[spv_ir::Slot] = &[one("result", BOOL_LIKE)];
    operands
        .results(RESULT)
        .derive_type(
            "result",
            "lhs",
            bools_like,
            "result type has i1 element type and same shape as operands",
        )
        .same_operand_types()
        .elementwise()
}

const INT_PREDICATE: AttrConstraint = AttrConstraint::of_enum(
    "allowed 64-bit signless integer cases: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9",
    &CMPI_PREDICATE,
);
const FLOAT_PREDICATE: AttrConstraint = AttrConstraint::of_enum(
    "allowed 64-bit signless integer cases: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
    &CMPF_PREDICATE,
);
const ROUNDING: AttrConstraint =
    AttrConstraint::of_enum("Floating point rounding mode", &ROUNDING_MODE);

ops! { "arith" in DIALECT;
    Constant "constant" = OP
        .results(&[one("result", ANY)])
        .props(&[prop("value", TYPED_ATTR)])
        .pure()
        .traits(Traits::CONSTANT)
        .verify_signature(verify_constant)
        .name_results(name_constant)
        .syntax(&Syntax::new(parse_constant, print_constant));

    AddI "addi" = WRAPPING.commutative().fold(integers::add).canonicalize(patterns::ADD);
    SubI "subi" = WRAPPING.fold(integers::sub).canonicalize(patterns::SUB);
    MulI "muli" = WRAPPING.commutative().fold(integers::mul).canonicalize(patterns::MUL);
    DivUI "divui" = DIVIDING.fold(integers::div_unsigned).speculatable_if(facts::divides_unsigned_safely);
    DivSI "divsi" = DIVIDING.fold(integers::div_signed).speculatable_if(facts::divides_signed_safely);
    CeilDivUI "ceildivui" = INT_BINARY.fold(integers::ceil_div_unsigned).speculatable_if(facts::divides_unsigned_safely);
    CeilDivSI "ceildivsi" = INT_BINARY.fold(integers::ceil_div_signed).speculatable_if(facts::divides_signed_safely);
    FloorDivSI "floordivsi" = INT_BINARY.fold(integers::floor_div_signed).speculatable_if(facts::divides_signed_safely);
    RemUI "remui" = INT_BINARY.fold(integers::rem_unsigned).speculatable_if(facts::divides_unsigned_safely);
    RemSI "remsi" = INT_BINARY.fold(integers::rem_signed).speculatable_if(facts::divides_signed_safely);
    AndI "andi" = INT_BINARY.commutative().fold(integers::and).canonicalize(patterns::BITWISE);
    OrI "ori" = INT_BINARY.commutative().fold(integers::or).canonicalize(patterns::BITWISE);
    XOrI "xori" = INT_BINARY.commutative().fold(integers::xor).canonicalize(patterns::XOR);
    ShLI "shli" = WRAPPING.fold(integers::shift_left);
    ShRUI "shrui" = DIVIDING.fold(integers::shift_right_unsigned);
    ShRSI "shrsi" = DIVIDING.fold(integers::shift_right_signed);
    MaxSI "maxsi" = INT_BINARY.commutative().fold(integers::max_signed);
    MaxUI "maxui" = INT_BINARY.commutative().fold(integers::max_unsigned);
    MinSI "minsi" = INT_BINARY.commutative().fold(integers::min_signed);
    MinUI "minui" = INT_BINARY.commutative().fold(integers::min_unsigned);
    AddUIExtended "addui_extended" = EXTENDED
        .results(&[one("sum", INT_LIKE), one("overflow", BOOL_LIKE)])
        .match_types(&["lhs", "rhs", "sum"])
        .format(" {lhs}, {rhs}{attrs} : {type sum}, {type overflow}")
        .fold(integers::add_extended).canonicalize(patterns::EXTENDED);
    MulSIExtended "mulsi_extended" = MUL_EXTENDED.fold(integers::mul_extended).canonicalize(patterns::EXTENDED);
    MulUIExtended "mului_extended" = MUL_EXTENDED.fold(integers::mul_extended).canonicalize(patterns::EXTENDED);

    NegF "negf" = FLOAT_UNARY.fold(floats::negate);
    AddF "addf" = FLOAT_BINARY.commutative().fold(floats::add).canonicalize(patterns::FLOAT_ADD);
    SubF "subf" = FLOAT_BINARY.fold(floats::sub);
    MulF "mulf" = FLOAT_BINARY.commutative().fold(floats::mul).canonicalize(patterns::FLOAT_PRODUCT);
    DivF "divf" = FLOAT_BINARY.fold(floats::div).canonicalize(patterns::FLOAT_PRODUCT);
    RemF "remf" = FLOAT_BINARY.fold(floats::rem);
    MaximumF "maximumf" = FLOAT_BINARY.commutative().fold(floats::extremum);
    MinimumF "minimumf" = FLOAT_BINARY.commutative().fold(floats::extremum);
    MaxNumF "maxnumf" = FLOAT_BINARY.commutative().fold(floats::extremum);
    MinNumF "minnumf" = FLOAT_BINARY.commutative().fold(floats::extremum);

    ExtUI "extui" = EXTEND.fold(casts::extend);
    ExtSI "extsi" = EXTEND.fold(casts::extend).canonicalize(patterns::EXTEND_SIGNED);
    TruncI "trunci" = cast!(FIXED_INT_LIKE, FIXED_INT_LIKE, |from, to| from.bits() > to.bits())
        .props(&[OVERFLOW_PROP])
        .format(" {in}{? overflow{overflowFlags}}{attrs} : {type in} to {type out}")
        .fold(casts::truncate).canonicalize(patterns::TRUNCATE)
        .int_facts(facts::resize);
    ExtF "extf" = cast!(FLOAT_LIKE, FLOAT_LIKE, |from, to| from.bits() < to.bits())
        .props(&[OPTIONAL_FASTMATH])
        .format(" {in}{? fastmath{fastmath}}{attrs} : {type in} to {type out}")
        .fold(casts::extend_float);
    TruncF "truncf" = cast!(FLOAT_LIKE, FLOAT_LIKE, |from, to| from.bits() > to.bits())
        .props(&[prop("roundingmode", ROUNDING).optional(), OPTIONAL_FASTMATH])
        .format(" {in}{? {roundingmode}}{? fastmath{fastmath}}{attrs} : {type in} to {type out}")
        .fold(casts::truncate_float).canonicalize(patterns::TRUNCATE_FLOAT);
    ScalingExtF "scaling_extf" = SCALING
        .props(&[OPTIONAL_FASTMATH])
        .verify_signature(|op| verify_cast(op, |from, to| from.bits() < to.bits()))
        .format(" {in}, {scale}{? fastmath{fastmath}}{attrs} : {type in}, {type scale} to {type out}");
    ScalingTruncF "scaling_truncf" = SCALING
        .props(&[prop("roundingmode", ROUNDING).optional(), OPTIONAL_FASTMATH])
        .verify_signature(|op| verify_cast(op, |from, to| from.bits() > to.bits()))
        .format(" {in}, {scale}{? {roundingmode}}{? fastmath{fastmath}}{attrs} : {type in}, {type scale} to {type out}");
    UIToFP "uitofp" = INT_TO_FLOAT.fold(casts::int_to_float);
    SIToFP "sitofp" = INT_TO_FLOAT.fold(casts::int_to_float);
    FPToUI "fptoui" = FLOAT_TO_INT.fold(casts::float_to_int);
    FPToSI "fptosi" = FLOAT_TO_INT.fold(casts::float_to_int);
    IndexCast "index_cast" = INDEX_CAST.fold(casts::resize).canonicalize(patterns::INDEX_CAST);
    IndexCastUI "index_castui" = INDEX_CAST.fold(casts::resize).canonicalize(patterns::INDEX_CAST);
    Bitcast "bitcast" = cast!(BITCASTABLE, BITCASTABLE, |from, to| from.bits() == to.bits())
        .fold(casts::bitcast).canonicalize(patterns::BITCAST);

    CmpI "cmpi" = comparison(INT_OPERANDS)
        .props(&[prop("predicate", INT_PREDICATE)])
        .format(" {predicate}, {lhs}, {rhs}{attrs} : {type lhs}")
        .fold(integers::compare).canonicalize(patterns::COMPARE)
        .int_facts(facts::compare);
    CmpF "cmpf" = comparison(OP.operands(&[one("lhs", FLOAT_LIKE), one("rhs", FLOAT_LIKE)]).pure())
        .props(&[prop("predicate", FLOAT_PREDICATE), FASTMATH_PROP])
        .format(" {predicate}, {lhs}, {rhs}{? fastmath{fastmath}}{attrs} : {type lhs}")
        .fold(floats::compare).canonicalize(patterns::COMPARE_FLOATS);
    Select "select" = OP
        .operands(&[one("condition", BOOL_LIKE), one("true_value", ANY), one("false_value", ANY)])
        .results(&[one("result", ANY)])
        .pure()
        .traits(Traits::ELEMENTWISE)
        .match_types(&["true_value", "false_value", "result"])
        .verify_signature(verify_select)
        .syntax(&Syntax::new(parse_select, print_select))
        .fold(select::fold).canonicalize(select::PATTERNS)
        .int_facts(facts::select);
}

fn name_constant(op: OpRef, _: usize, name: &mut String) {
    let value = super::ConstantOp::new(op).value();
    // Writing to a string cannot fail.
    let _ = match (*value.kind(), value.as_i64()) {
        (AttrKind::Int(ty, bits), _) if ty == Type::I1 => write!(name, "{}", bits != 0),
        (AttrKind::Int(ty, _), Some(number)) if ty == Type::INDEX => write!(name, "c{number}"),
        (AttrKind::Int(ty, _), Some(number)) => write!(name, "c{number}_i{}", ty.constant_bits()),
        (AttrKind::Wide(ty, _), _) if ty.is_int() => {
            write!(name, "c{}", value.to_string().replace(" : ", "_"))
        }
        _ => write!(name, "cst"),
    };
}

fn parse_constant(p: &mut Parser, state: &mut OpState) -> Result {
    p.op_attrs(state)?;
    let loc = p.loc();
    let value = p.attr()?;
    state.results.push(
        value
            .ty()
            .ok_or_else(|| p.op_error(loc, "invalid kind of attribute specified"))?,
    );
    state.set_attr("value", value);
    Ok(())
}

fn print_constant(p: &mut Printer, op: OpRef) {
    p.op_attrs(op, &["value"])
        .str(" ")
        .attr(super::ConstantOp::new(op).value());
}

fn parse_select(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let operands = p.operands()?;
    if operands.len() != 3 {
        return Err(p.op_error(loc, "expected 3 operands"));
    }
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let first = p.ty()?;
    let (condition, result) = if p.eat(Token::Comma) {
        (first, p.ty()?)
    } else {
        (Type::I1, first)
    };
    state.results.push(result);
    p.resolve_each(
        &operands,
        &[condition, result, result],
        loc,
        &mut state.operands,
    )
}

fn print_select(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .values(op.operands())
        .op_attrs(op, &[])
        .str(" : ");
    if op.operand_type(0) != Type::I1 {
        p.ty(op.operand_type(0)).str(", ");
    }
    p.ty(op.result_type(0));
}
