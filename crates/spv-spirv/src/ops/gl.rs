//! Instructions of GLSL.std.450.

use spv_ir::{OpDef, OpRef, Result, Type, TypeConstraint, ensure};

use super::shared::*;
use crate::types::*;

const NARROW_FLOAT_LIKE: TypeConstraint =
    TypeConstraint::new(phrase!(like "16/32-bit float"), |ty| {
        is_scalar_or_vector_of(ty, |ty| ty == Type::F16 || ty == Type::F32)
    });
const INT32_LIKE: TypeConstraint = TypeConstraint::new(phrase!(like "Int32"), |ty| {
    is_scalar_or_vector_of(ty, is_int32)
});
const FLOAT32_X2: TypeConstraint =
    TypeConstraint::new("vector of Float32 values of length 2", |ty| {
        has_lanes(ty, 2, |ty| ty == Type::F32)
    })
    .of_kind(BUILTIN_VECTOR);
const FLOAT32_X4: TypeConstraint =
    TypeConstraint::new("vector of Float32 values of length 4", |ty| {
        has_lanes(ty, 4, |ty| ty == Type::F32)
    })
    .of_kind(BUILTIN_VECTOR);

/// A pure op from one type to another.
pub(super) const fn mapping(def: OpDef) -> OpDef {
    def.pure()
        .format("{attrs} {operand} : {type operand} -> {type result}")
}

/// A pure op that gives a scalar of the element type of the operand `source`.
const fn measure(def: OpDef, source: &str) -> OpDef {
    let phrase = "result type must match operand element type";
    def.pure()
        .derive_type("result", source, |ty| Some(ty.element_or_self()), phrase)
        .format(ALL_TYPES)
}

pub(super) const NARROW_UNARY: OpDef =
    uniform(op!(operand: NARROW_FLOAT_LIKE => NARROW_FLOAT_LIKE));
pub(super) const NARROW_BINARY: OpDef =
    uniform(op!(lhs: NARROW_FLOAT_LIKE, rhs: NARROW_FLOAT_LIKE => NARROW_FLOAT_LIKE));
pub(super) const PACK_2: OpDef = mapping(op!(operand: FLOAT32_X2 => ANY_INT32));
pub(super) const PACK_4: OpDef = mapping(op!(operand: FLOAT32_X4 => ANY_INT32));
pub(super) const UNPACK_2: OpDef = mapping(op!(operand: ANY_INT32 => FLOAT32_X2));
pub(super) const UNPACK_4: OpDef = mapping(op!(operand: ANY_INT32 => FLOAT32_X4));
pub(super) const LENGTH: OpDef = measure(op!(operand: FLOAT_LIKE => FLOAT), "operand");
pub(super) const DISTANCE: OpDef = measure(
    op!(p0: FLOAT_LIKE, p1: FLOAT_LIKE => FLOAT).match_types(&["p0", "p1"]),
    "p0",
);
const FIND_MSB: OpDef = uniform(op!(operand: INT32_LIKE => INT32_LIKE));
const MIX: OpDef = op!(x: FLOAT_LIKE, y: FLOAT_LIKE, a: FLOAT_LIKE => FLOAT_LIKE)
    .pure()
    .match_types(&["x", "y", "a", "result"])
    .format("{attrs} {x} : {type x}, {y} : {type y}, {a} : {type a} -> {type result}");
const FREXP: OpDef = mapping(op!(operand: FLOAT_LIKE => STRUCT)).verify(verify_frexp);
const LDEXP: OpDef = op!(x: FLOAT_LIKE, exp: INT_LIKE)
    .results(&[spv_ir::constraint::one("y", FLOAT_LIKE)])
    .pure()
    .match_types(&["x", "y"])
    .verify(verify_ldexp)
    .format("{attrs} {x} : {type x}, {exp} : {type exp} -> {type y}");

extended_instructions! { "spirv.GL.", glsl, GlslStd450Op;
    FLOAT_UNARY =>
        GlCeil Ceil, GlFAbs FAbs, GlFSign FSign, GlFloor Floor, GlFract Fract, GlInverseSqrt InverseSqrt,
        GlNormalize Normalize, GlRound Round, GlRoundEven RoundEven, GlSqrt Sqrt;
    NARROW_UNARY =>
        GlAcos Acos, GlAcosh Acosh, GlAsin Asin, GlAsinh Asinh, GlAtan Atan, GlAtanh Atanh, GlCos Cos, GlCosh Cosh,
        GlExp Exp, GlExp2 Exp2, GlLog Log, GlLog2 Log2, GlSin Sin, GlSinh Sinh, GlTan Tan, GlTanh Tanh;
    NARROW_BINARY => GlPow Pow;
    FLOAT_BINARY => GlCross Cross, GlFMax FMax, GlFMin FMin, GlReflect Reflect;
    FLOAT_TERNARY => GlFClamp FClamp;
    contractible(FLOAT_TERNARY) => GlFma Fma;
    INT_UNARY => GlFindILsb FindILsb, GlSSign SSign;
    INT_UNARY.fold(crate::fold::arithmetic::absolute) => GlSAbs SAbs;
    INT_BINARY => GlSMax SMax, GlSMin SMin, GlUMax UMax, GlUMin UMin;
    INT_TERNARY => GlSClamp SClamp, GlUClamp UClamp;
    FIND_MSB => GlFindSMsb FindSMsb, GlFindUMsb FindUMsb;
    MIX => GlFMix FMix;
    FREXP => GlFrexpStruct FrexpStruct;
    LDEXP => GlLdexp Ldexp;
    LENGTH => GlLength Length;
    DISTANCE => GlDistance Distance;
    PACK_2 => GlPackHalf2x16 PackHalf2x16;
    PACK_4 => GlPackSnorm4x8 PackSnorm4x8;
    UNPACK_2 => GlUnpackHalf2x16 UnpackHalf2x16;
    UNPACK_4 => GlUnpackSnorm4x8 UnpackSnorm4x8;
}

fn verify_frexp(op: OpRef) -> Result {
    // The misspelling is mlir-opt's, and tests may expect it.
    let [significand, exponent] = pair(op.result_type(0))
        .ok_or_else(|| op.plain_error("result type must be a struct type with two memebers"))?;
    let ty = op.operand_type(0);
    ensure_plain!(
        op,
        significand == ty,
        "member zero of the resulting struct type must be the same type as the operand"
    );
    ensure_plain!(
        op,
        is_scalar_or_vector_of(exponent, is_int32),
        "member one of the resulting struct type must be a scalar or vector of 32 bit integer type"
    );
    ensure_plain!(
        op,
        exponent.shape() == ty.shape(),
        "member one of the resulting struct type must have the same number of components as the operand type"
    );
    Ok(())
}

fn verify_ldexp(op: OpRef) -> Result {
    let significand = op.operand_type(0);
    let exponent = op.operand_type(1);
    ensure!(
        op,
        significand.is_vector() == exponent.is_vector(),
        "operands must both be scalars or vectors"
    );
    ensure!(
        op,
        significand.shape() == exponent.shape(),
        "operands must have the same number of elements"
    );
    Ok(())
}
