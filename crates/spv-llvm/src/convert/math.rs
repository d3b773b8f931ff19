//! The extended instructions of GLSL and OpenCL that are an intrinsic or a short formula.

use super::arithmetic::multiply_high;
use super::*;

patterns! {
    GlAcos, ClAcos => direct(Acos);
    GlAsin, ClAsin => direct(Asin);
    GlAtan, ClAtan => direct(Atan);
    GlAtan2, ClAtan2 => direct(Atan2);
    GlCeil, ClCeil => direct(Ceil);
    ClCopysign => direct(CopySign);
    GlCos, ClCos, ClHalfCos, ClNativeCos => direct(Cos);
    GlCosh, ClCosh => direct(Cosh);
    GlExp, ClExp, ClHalfExp, ClNativeExp => direct(Exp);
    GlExp2, ClExp2, ClHalfExp2, ClNativeExp2 => direct(Exp2);
    ClExp10, ClHalfExp10, ClNativeExp10 => direct(Exp10);
    GlFAbs, ClFabs => direct(FAbs);
    GlFloor, ClFloor => direct(Floor);
    GlFma, ClFma => direct(Fma);
    ClMad => direct(FMulAdd);
    GlFMax, GlNMax, ClFmax, ClFmaxCommon => direct(MaxNum);
    GlFMin, GlNMin, ClFmin, ClFminCommon => direct(MinNum);
    ClFmod => direct(FRem);
    ClHalfDivide, ClNativeDivide => direct(FDiv);
    GlLog, ClLog, ClHalfLog, ClNativeLog => direct(Log);
    GlLog2, ClLog2, ClHalfLog2, ClNativeLog2 => direct(Log2);
    ClLog10, ClHalfLog10, ClNativeLog10 => direct(Log10);
    GlPow, ClPow, ClPowr, ClHalfPowr, ClNativePowr => direct(Pow);
    ClRint => direct(Rint);
    GlRound, ClRound => direct(Round);
    GlRoundEven => direct(RoundEven);
    GlSin, ClSin, ClHalfSin, ClNativeSin => direct(Sin);
    GlSinh, ClSinh => direct(Sinh);
    GlSqrt, ClSqrt, ClHalfSqrt, ClNativeSqrt => direct(Sqrt);
    GlTan, ClTan, ClHalfTan, ClNativeTan => direct(Tan);
    GlTanh, ClTanh => direct(Tanh);
    GlTrunc, ClTrunc => direct(FTrunc);
    GlInverseSqrt, ClRsqrt, ClHalfRsqrt, ClNativeRsqrt => formula(inverse_sqrt);
    GlFClamp, GlNClamp, ClFclamp => formula(|ir, x, _| clamp(ir, x, MaxNum, MinNum));
    GlFract => formula(fraction);
    GlFSign => formula(float_sign);
    GlFMix => formula(weigh);
    ClMix => formula(interpolate);
    GlStep, ClStep => formula(step);
    GlLdexp, ClLdexp => formula(scale_by_power_of_two);
    GlRadians, ClRadians => multiply_by(1f64.to_radians());
    GlDegrees, ClDegrees => multiply_by(1f64.to_degrees());
    Dot => formula(|ir, x, _| dot(ir, x));
    GlLength, ClFastLength => formula(|ir, x, _| length(ir, x[0]));
    GlDistance, ClFastDistance => formula(distance);
    GlNormalize => formula(normalize);

    GlSMax, ClSMax => direct(SMax);
    GlSMin, ClSMin => direct(SMin);
    GlUMax, ClUMax => direct(UMax);
    GlUMin, ClUMin => direct(UMin);
    ClSAddSat => direct(SAddSat);
    ClUAddSat => direct(UAddSat);
    ClSSubSat => direct(SSubSat);
    ClUSubSat => direct(USubSat);
    GlSAbs, ClSAbs => formula(|ir, x, ty| ir.create_with(Abs, x, ty, &[("is_int_min_poison", Attr::bool(false))]));
    ClUAbs => formula(|_, x, _| x[0]);
    GlSClamp, ClSClamp => formula(|ir, x, _| clamp(ir, x, SMax, SMin));
    GlUClamp, ClUClamp => formula(|ir, x, _| clamp(ir, x, UMax, UMin));
    GlSSign => formula(int_sign);
    ClSMulHi => formula(|ir, x, _| multiply_high(ir, x, SExt));
    ClUMulHi => formula(|ir, x, _| multiply_high(ir, x, ZExt));
}

fn inverse_sqrt(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let one = ir.float(ty, 1.0);
    let root = ir.apply(Sqrt, x);
    ir.apply(FDiv, &[one, root])
}

fn clamp(ir: &mut Ir, x: &[Value], max: OpKind, min: OpKind) -> Value {
    let raised = ir.apply(max, &x[..2]);
    ir.apply(min, &[raised, x[2]])
}

fn fraction(ir: &mut Ir, x: &[Value], _: Type) -> Value {
    let whole = ir.apply(Floor, x);
    ir.apply(FSub, &[x[0], whole])
}

fn int_sign(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let operands = [x[0], ir.int(ty, -1), ir.int(ty, 1)];
    clamp(ir, &operands, SMax, SMin)
}

fn float_sign(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let zero = ir.float(ty, 0.0);
    let one = ir.float(ty, 1.0);
    let has_sign = ir.fcmp(FloatPredicate::One, x[0], zero);
    let unit = ir.apply(CopySign, &[one, x[0]]);
    ir.select(has_sign, unit, zero)
}

/// x (1 - a) + y a
fn weigh(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let one = ir.float(ty, 1.0);
    let rest = ir.apply(FSub, &[one, x[2]]);
    let terms = [ir.apply(FMul, &[x[0], rest]), ir.apply(FMul, &x[1..])];
    ir.apply(FAdd, &terms)
}

/// x + (y - x) a
fn interpolate(ir: &mut Ir, x: &[Value], _: Type) -> Value {
    let span = ir.apply(FSub, &[x[1], x[0]]);
    let part = ir.apply(FMul, &[span, x[2]]);
    ir.apply(FAdd, &[x[0], part])
}

fn step(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let is_reached = ir.fcmp(FloatPredicate::Uge, x[1], x[0]);
    ir.create(UiToFp, &[is_reached], ty)
}

fn scale_by_power_of_two(ir: &mut Ir, x: &[Value], _: Type) -> Value {
    let power = ir.resize(x[1], ir.ty(x[1]).with_element(Type::I32), SExt);
    ir.apply(Ldexp, &[x[0], power])
}

fn multiply_by(cx: &mut Cx, op: Op, x: &[Value], factor: f64) -> Converted {
    let factor = cx.ir.float(cx.ir.ty(x[0]), factor);
    direct(cx, op, &[x[0], factor], FMul)
}

fn dot(ir: &mut Ir, x: &[Value]) -> Value {
    let products = ir.apply(FMul, x);
    ir.reduce(FAdd, products)
}

fn length(ir: &mut Ir, value: Value) -> Value {
    if !ir.ty(value).is_vector() {
        return ir.apply(FAbs, &[value]);
    }
    let square = dot(ir, &[value, value]);
    ir.apply(Sqrt, &[square])
}

fn distance(ir: &mut Ir, x: &[Value], _: Type) -> Value {
    let difference = ir.apply(FSub, x);
    length(ir, difference)
}

fn normalize(ir: &mut Ir, x: &[Value], ty: Type) -> Value {
    let size = length(ir, x[0]);
    let divisor = ir.broadcast(size, ty);
    ir.apply(FDiv, &[x[0], divisor])
}
