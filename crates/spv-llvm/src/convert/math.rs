//! The extended instructions of GLSL and OpenCL that are an intrinsic or a short formula.

use super::composites::{broadcast, reduce};
use super::vocabulary::compare_floats;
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
    GlInverseSqrt, ClRsqrt, ClHalfRsqrt, ClNativeRsqrt => formula(|x, _| x[0].float(1.0) / x[0].unary(Sqrt));
    GlFClamp, GlNClamp, ClFclamp => formula(|x, _| clamp(x, MaxNum, MinNum));
    GlFract => formula(|x, _| x[0] - x[0].floor());
    GlFSign => formula(|x, _| float_sign(x[0]));
    GlFMix => formula(weigh);
    ClMix => formula(|x, _| x[0] + (x[1] - x[0]) * x[2]);
    GlStep, ClStep => formula(|x, _| compare_floats(FloatPredicate::Uge, x[1], x[0]).to_float(x[0].element(), false));
    GlLdexp, ClLdexp => formula(|x, _| x[0].binary(Ldexp, x[1].resize(Type::I32, true)));
    GlRadians, ClRadians => formula(|x, _| x[0] * 1f64.to_radians());
    GlDegrees, ClDegrees => formula(|x, _| x[0] * 1f64.to_degrees());
    Dot => formula(|x, _| reduce(FAdd, x[0] * x[1]));
    GlLength, ClFastLength => formula(|x, _| length(x[0]));
    GlDistance, ClFastDistance => formula(|x, _| length(x[0] - x[1]));
    GlNormalize => formula(|x, ty| x[0] / broadcast(length(x[0]), ty));

    GlSMax, ClSMax => direct(SMax);
    GlSMin, ClSMin => direct(SMin);
    GlUMax, ClUMax => direct(UMax);
    GlUMin, ClUMin => direct(UMin);
    ClSAddSat => direct(SAddSat);
    ClUAddSat => direct(UAddSat);
    ClSSubSat => direct(SSubSat);
    ClUSubSat => direct(USubSat);
    GlSAbs, ClSAbs => formula(|x, _| x[0].abs());
    ClUAbs => formula(|x, _| x[0]);
    GlSClamp, ClSClamp => formula(|x, _| clamp(x, SMax, SMin));
    GlUClamp, ClUClamp => formula(|x, _| clamp(x, UMax, UMin));
    GlSSign => formula(|x, _| clamp(&[x[0], x[0].int(-1), x[0].int(1)], SMax, SMin));
    ClSMulHi => formula(|x, _| x[0].mul_high(x[1], true));
    ClUMulHi => formula(|x, _| x[0].mul_high(x[1], false));
}

fn clamp<'a>(x: &[Val<'a>], max: OpKind, min: OpKind) -> Val<'a> {
    x[0].binary(max, x[1]).binary(min, x[2])
}

fn float_sign(x: Val) -> Val {
    let zero = x.float(0.0);
    let one = x.float(1.0);
    x.differs(zero).select(one.binary(CopySign, x), zero)
}

/// x (1 - a) + y a
fn weigh<'a>(x: &[Val<'a>], _: Type) -> Val<'a> {
    x[0] * (x[2].float(1.0) - x[2]) + x[1] * x[2]
}

fn length(x: Val) -> Val {
    if x.ty.is_vector() {
        reduce(FAdd, x * x).unary(Sqrt)
    } else {
        x.abs()
    }
}
