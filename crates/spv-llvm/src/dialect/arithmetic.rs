//! Arithmetic, comparisons, casts and intrinsics.

use spv_ir::constraint::*;
use spv_ir::{OP, OpDef, OpRef, Result, Type, ensure, ops, verify};

use super::*;

const FAST: &[Prop] = &[FAST_MATH_FLAGS];
const TWO_INTEGERS: &[Slot] = &[one("lhs", INTEGERS), one("rhs", INTEGERS)];
const TWO_FLOATS: &[Slot] = &[one("lhs", FLOATS), one("rhs", FLOATS)];
const BINARY: &str = " {lhs}, {rhs}{attrs} : {type res}";
const INTRINSIC: &str = "({operands}){attrs} : {signature}";

pub(super) const COMPUTE: OpDef = OP.results(&[one("res", VALUE)]).pure();
const INT_BINARY: OpDef = uniform(TWO_INTEGERS).format(BINARY);
const WRAPPING: OpDef = INT_BINARY
    .props(&[OVERFLOW_FLAGS])
    .format(" {lhs}, {rhs}{? overflow<{overflowFlags}>}{attrs} : {type res}");
const FLOAT_BINARY: OpDef = uniform(TWO_FLOATS).props(FAST).format(BINARY);
const FLOAT_INTRINSIC_1: OpDef = uniform(&[one("in", FLOATS)]).props(FAST).format(INTRINSIC);
const FLOAT_INTRINSIC_2: OpDef = FLOAT_INTRINSIC_1.operands(TWO_FLOATS);
const FLOAT_INTRINSIC_3: OpDef =
    FLOAT_INTRINSIC_1.operands(&[one("a", FLOATS), one("b", FLOATS), one("c", FLOATS)]);
const INT_UNARY: OpDef = uniform(&[one("in", INTEGERS)]);
const INT_INTRINSIC_1: OpDef = INT_UNARY.format(INTRINSIC);
const INT_INTRINSIC_2: OpDef = INT_INTRINSIC_1.operands(TWO_INTEGERS);
const COUNT_ZEROS: OpDef = INT_UNARY.props(&[prop("is_zero_poison", BOOL_ATTR)]);
const CAST: OpDef = COMPUTE.format(" {arg}{attrs} : {type arg} to {type res}");

macro_rules! cast {
    ($from:ident, $to:ident) => {
        CAST.operands(&[one("arg", $from)])
            .results(&[one("res", $to)])
            .verify_signature(verify::same_shapes)
    };
}

const INT_CAST: OpDef = cast!(INTEGERS, INTEGERS);

const fn uniform(operands: &'static [Slot]) -> OpDef {
    COMPUTE.operands(operands).same_types()
}

const fn comparison(operands: &'static [Slot]) -> OpDef {
    COMPUTE
        .operands(operands)
        .same_operand_types()
        .derive_type(
            "res",
            "lhs",
            bools_like,
            "result type has i1 element type and same shape as operands",
        )
        .format(" {quoted predicate} {lhs}, {rhs}{attrs} : {type lhs}")
}

ops! { "llvm" in DIALECT;
    ICmp "icmp" = comparison(&[one("lhs", COMPARABLE), one("rhs", COMPARABLE)])
        .props(&[enum_prop("predicate", "llvm.icmp comparison predicate", &INT_PREDICATE)]);
    FCmp "fcmp" = comparison(TWO_FLOATS)
        .props(&[enum_prop("predicate", "llvm.fcmp comparison predicate", &FLOAT_PREDICATE), FAST_MATH_FLAGS]);
    Select "select" = COMPUTE
        .operands(&[one("condition", BOOLS), one("trueValue", VALUE), one("falseValue", VALUE)])
        .props(FAST)
        .match_types(&["trueValue", "falseValue", "res"])
        .format(" {condition}, {trueValue}, {falseValue}{attrs} : {type condition}, {type res}");

    Add "add" = WRAPPING;
    Sub "sub" = WRAPPING;
    Mul "mul" = WRAPPING;
    Shl "shl" = WRAPPING;
    UDiv "udiv" = INT_BINARY;
    SDiv "sdiv" = INT_BINARY;
    URem "urem" = INT_BINARY;
    SRem "srem" = INT_BINARY;
    And "and" = INT_BINARY;
    Or "or" = INT_BINARY;
    Xor "xor" = INT_BINARY;
    LShr "lshr" = INT_BINARY;
    AShr "ashr" = INT_BINARY;
    FAdd "fadd" = FLOAT_BINARY;
    FSub "fsub" = FLOAT_BINARY;
    FMul "fmul" = FLOAT_BINARY;
    FDiv "fdiv" = FLOAT_BINARY;
    FRem "frem" = FLOAT_BINARY;
    FNeg "fneg" = uniform(&[one("operand", FLOATS)]).props(FAST).format(" {operand}{attrs} : {type res}");

    ZExt "zext" = INT_CAST.verify_signature(verify_wider);
    SExt "sext" = INT_CAST.verify_signature(verify_wider);
    Trunc "trunc" = INT_CAST
        .props(&[OVERFLOW_FLAGS])
        .verify_signature(verify_narrower)
        .format(" {arg}{? overflow<{overflowFlags}>}{attrs} : {type arg} to {type res}");
    FpExt "fpext" = cast!(FLOATS, FLOATS).verify_signature(verify_wider);
    FpTrunc "fptrunc" = cast!(FLOATS, FLOATS).verify_signature(verify_narrower);
    FpToSi "fptosi" = cast!(FLOATS, INTEGERS);
    FpToUi "fptoui" = cast!(FLOATS, INTEGERS);
    SiToFp "sitofp" = cast!(INTEGERS, FLOATS);
    UiToFp "uitofp" = cast!(INTEGERS, FLOATS);
    PtrToInt "ptrtoint" = cast!(POINTER, INTEGER);
    IntToPtr "inttoptr" = cast!(INTEGER, POINTER);
    AddrSpaceCast "addrspacecast" = cast!(POINTER, POINTER);
    Bitcast "bitcast" = CAST.operands(&[one("arg", VALUE)]).verify_signature(verify_bitcast);

    Acos "intr.acos" = FLOAT_INTRINSIC_1;
    Asin "intr.asin" = FLOAT_INTRINSIC_1;
    Atan "intr.atan" = FLOAT_INTRINSIC_1;
    Ceil "intr.ceil" = FLOAT_INTRINSIC_1;
    Cos "intr.cos" = FLOAT_INTRINSIC_1;
    Cosh "intr.cosh" = FLOAT_INTRINSIC_1;
    Exp "intr.exp" = FLOAT_INTRINSIC_1;
    Exp2 "intr.exp2" = FLOAT_INTRINSIC_1;
    Exp10 "intr.exp10" = FLOAT_INTRINSIC_1;
    FAbs "intr.fabs" = FLOAT_INTRINSIC_1;
    Floor "intr.floor" = FLOAT_INTRINSIC_1;
    FTrunc "intr.trunc" = FLOAT_INTRINSIC_1;
    Log "intr.log" = FLOAT_INTRINSIC_1;
    Log2 "intr.log2" = FLOAT_INTRINSIC_1;
    Log10 "intr.log10" = FLOAT_INTRINSIC_1;
    Rint "intr.rint" = FLOAT_INTRINSIC_1;
    Round "intr.round" = FLOAT_INTRINSIC_1;
    RoundEven "intr.roundeven" = FLOAT_INTRINSIC_1;
    Sin "intr.sin" = FLOAT_INTRINSIC_1;
    Sinh "intr.sinh" = FLOAT_INTRINSIC_1;
    Sqrt "intr.sqrt" = FLOAT_INTRINSIC_1;
    Tan "intr.tan" = FLOAT_INTRINSIC_1;
    Tanh "intr.tanh" = FLOAT_INTRINSIC_1;
    Atan2 "intr.atan2" = FLOAT_INTRINSIC_2;
    CopySign "intr.copysign" = FLOAT_INTRINSIC_2;
    MaxNum "intr.maxnum" = FLOAT_INTRINSIC_2;
    MinNum "intr.minnum" = FLOAT_INTRINSIC_2;
    Pow "intr.pow" = FLOAT_INTRINSIC_2;
    Fma "intr.fma" = FLOAT_INTRINSIC_3;
    FMulAdd "intr.fmuladd" = FLOAT_INTRINSIC_3;
    BitReverse "intr.bitreverse" = INT_INTRINSIC_1;
    CtPop "intr.ctpop" = INT_INTRINSIC_1;
    SMax "intr.smax" = INT_INTRINSIC_2;
    SMin "intr.smin" = INT_INTRINSIC_2;
    UMax "intr.umax" = INT_INTRINSIC_2;
    UMin "intr.umin" = INT_INTRINSIC_2;
    SAddSat "intr.sadd.sat" = INT_INTRINSIC_2;
    UAddSat "intr.uadd.sat" = INT_INTRINSIC_2;
    SSubSat "intr.ssub.sat" = INT_INTRINSIC_2;
    USubSat "intr.usub.sat" = INT_INTRINSIC_2;
    FunnelShiftLeft "intr.fshl" = INT_INTRINSIC_1.operands(&[one("a", INTEGERS), one("b", INTEGERS), one("c", INTEGERS)]);
    Ldexp "intr.ldexp" = COMPUTE.operands(&[one("val", FLOATS), one("power", INTEGERS)]).props(FAST).format(INTRINSIC);
    Abs "intr.abs" = INT_UNARY.props(&[prop("is_int_min_poison", BOOL_ATTR)]);
    CountLeadingZeros "intr.ctlz" = COUNT_ZEROS;
    CountTrailingZeros "intr.cttz" = COUNT_ZEROS;
}

fn bools_like(ty: Type) -> Option<Type> {
    Some(ty.with_element(Type::I1))
}

fn lane_widths(op: OpRef) -> [Option<u32>; 2] {
    [op.operand_type(0), op.result_type(0)].map(|ty| ty.element_or_self().bits())
}

fn verify_wider(op: OpRef) -> Result {
    let [from, to] = lane_widths(op);
    ensure!(
        op,
        from < to,
        "width of the output type is smaller or equal to the width of the input type"
    );
    Ok(())
}

fn verify_narrower(op: OpRef) -> Result {
    let [from, to] = lane_widths(op);
    ensure!(
        op,
        from > to,
        "width of the output type is larger or equal to the width of the input type"
    );
    Ok(())
}

fn verify_bitcast(op: OpRef) -> Result {
    let [from, to] =
        [op.operand_type(0), op.result_type(0)].map(|ty| is_pointer(ty.element_or_self()));
    ensure!(
        op,
        from == to,
        "can only cast pointers from and to pointers"
    );
    Ok(())
}
