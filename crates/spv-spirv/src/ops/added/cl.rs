//! The rest of OpenCL.std.

use spv_grammar::FPRoundingMode;
use spv_ir::constraint::{I32_ATTR, prop};
use spv_ir::{Effects, OpDef};

use crate::enum_prop;
use crate::ops::gl::{DISTANCE, LENGTH};
use crate::ops::shared::*;

const LOAD: OpDef = op!(offset: INTEGER, pointer: POINTER => NUMBER_LIKE)
    .effects(Effects::READ)
    .format(ALL_TYPES);
const VECTOR_LOAD: OpDef = LOAD.props(&[prop("n", I32_ATTR)]);
const STORE: OpDef =
    op!(data: NUMBER_LIKE, offset: INTEGER, pointer: POINTER).format(OPERAND_TYPES);
const ROUNDED_STORE: OpDef = STORE.props(&[enum_prop::<FPRoundingMode>("mode")]);

extended_instructions! { "spirv.CL.", opencl, OpenclStd100Op;
    FLOAT_UNARY =>
        ClAcospi acospi, ClAsinpi asinpi, ClAtanpi atanpi, ClCbrt cbrt, ClCospi cospi, ClErfc erfc, ClExp2 exp2,
        ClExp10 exp10, ClExpm1 expm1, ClLgamma lgamma, ClLog2 log2, ClLog10 log10, ClLog1p log1p, ClLogb logb,
        ClSinpi sinpi, ClTanpi tanpi, ClTgamma tgamma, ClTrunc trunc, ClDegrees degrees, ClRadians radians, ClSign sign,
        ClNormalize normalize, ClFastNormalize fast_normalize, ClHalfCos half_cos, ClHalfExp half_exp,
        ClHalfExp2 half_exp2, ClHalfExp10 half_exp10, ClHalfLog half_log, ClHalfLog2 half_log2, ClHalfLog10 half_log10,
        ClHalfRecip half_recip, ClHalfRsqrt half_rsqrt, ClHalfSin half_sin, ClHalfSqrt half_sqrt, ClHalfTan half_tan,
        ClNativeCos native_cos, ClNativeExp native_exp, ClNativeExp2 native_exp2, ClNativeExp10 native_exp10,
        ClNativeLog native_log, ClNativeLog2 native_log2, ClNativeLog10 native_log10, ClNativeRecip native_recip,
        ClNativeRsqrt native_rsqrt, ClNativeSin native_sin, ClNativeSqrt native_sqrt, ClNativeTan native_tan;
    FLOAT_BINARY =>
        ClAtan2pi atan2pi, ClCopysign copysign, ClFdim fdim, ClFmod fmod, ClHypot hypot, ClMaxmag maxmag,
        ClMinmag minmag, ClNextafter nextafter, ClPowr powr, ClRemainder remainder, ClHalfDivide half_divide,
        ClHalfPowr half_powr, ClNativeDivide native_divide, ClNativePowr native_powr, ClFmaxCommon fmax_common,
        ClFminCommon fmin_common, ClStep step, ClCross cross;
    FLOAT_TERNARY => ClMad mad, ClFclamp fclamp, ClSmoothstep smoothstep;
    INT_UNARY => ClUAbs u_abs, ClClz clz, ClCtz ctz, ClPopcount popcount;
    INT_BINARY =>
        ClSAbsDiff s_abs_diff, ClUAbsDiff u_abs_diff, ClSAddSat s_add_sat, ClUAddSat u_add_sat, ClSSubSat s_sub_sat,
        ClUSubSat u_sub_sat, ClSHadd s_hadd, ClUHadd u_hadd, ClSRhadd s_rhadd, ClURhadd u_rhadd, ClSMulHi s_mul_hi,
        ClUMulHi u_mul_hi, ClSMul24 s_mul24, ClUMul24 u_mul24, ClRotate rotate;
    INT_TERNARY =>
        ClSClamp s_clamp, ClUClamp u_clamp, ClSMadHi s_mad_hi, ClUMadHi u_mad_hi, ClSMadSat s_mad_sat,
        ClUMadSat u_mad_sat, ClSMad24 s_mad24, ClUMad24 u_mad24;
    LENGTH => ClLength length, ClFastLength fast_length;
    DISTANCE => ClDistance distance, ClFastDistance fast_distance;
    like_x(op!(x: FLOAT_LIKE, n: INT_LIKE => FLOAT_LIKE)).pure() => ClLdexp ldexp, ClPown pown, ClRootn rootn;
    like_x(op!(x: FLOAT_LIKE, out: POINTER => FLOAT_LIKE)) =>
        ClFract fract, ClFrexp frexp, ClLgammaR lgamma_r, ClModf modf, ClSincos sincos;
    like_x(op!(x: FLOAT_LIKE, y: FLOAT_LIKE, out: POINTER => FLOAT_LIKE)) => ClRemquo remquo;
    like_x(op!(x: NUMBER_LIKE, y: NUMBER_LIKE, choice: NUMBER_LIKE => NUMBER_LIKE)).pure() =>
        ClSelect select, ClBitselect bitselect;
    computed(op!(x: FLOAT_LIKE => INT_LIKE)) => ClIlogb ilogb;
    computed(op!(code: INT_LIKE => FLOAT_LIKE)) => ClNan nan;
    computed(op!(high: INT_LIKE, low: INT_LIKE => INT_LIKE)) => ClSUpsample s_upsample, ClUUpsample u_upsample;
    computed(op!(x: VECTOR, mask: INT_LIKE => VECTOR)) => ClShuffle shuffle;
    computed(op!(x: VECTOR, y: VECTOR, mask: INT_LIKE => VECTOR)) => ClShuffle2 shuffle2;
    LOAD => ClVloadHalf vload_half;
    VECTOR_LOAD => ClVloadn vloadn, ClVloadHalfn vload_halfn, ClVloadaHalfn vloada_halfn;
    STORE => ClVstoren vstoren, ClVstoreHalf vstore_half, ClVstoreHalfn vstore_halfn, ClVstoreaHalfn vstorea_halfn;
    ROUNDED_STORE => ClVstoreHalfR vstore_half_r, ClVstoreHalfnR vstore_halfn_r, ClVstoreaHalfnR vstorea_halfn_r;
    op!(pointer: POINTER, count: INTEGER).format(OPERAND_TYPES) => ClPrefetch prefetch;
}
