//! Instructions of OpenCL.std.

use spv_ir::OpDef;
use spv_ir::constraint::{one, variadic};

use super::shared::*;

const PRINTF: OpDef = op!(=> INTEGER)
    .operands(&[one("format", POINTER), variadic("arguments", SPIRV_TYPE)])
    .format(
        " {format}{? {arguments}}{attrs} : {type format}{?, {type arguments}} -> {type result}",
    );

extended_instructions! { "spirv.CL.", opencl, OpenclStd100Op;
    FLOAT_UNARY =>
        ClAcos acos, ClAcosh acosh, ClAsin asin, ClAsinh asinh, ClAtan atan, ClAtanh atanh, ClCeil ceil, ClCos cos,
        ClCosh cosh, ClErf erf, ClExp exp, ClFabs fabs, ClFloor floor, ClLog log, ClRint rint, ClRound round,
        ClRsqrt rsqrt, ClSin sin, ClSinh sinh, ClSqrt sqrt, ClTan tan, ClTanh tanh;
    FLOAT_BINARY => ClAtan2 atan2, ClFmax fmax, ClFmin fmin, ClPow pow;
    FLOAT_TERNARY => ClFma fma, ClMix mix;
    INT_UNARY => ClSAbs s_abs;
    INT_BINARY => ClSMax s_max, ClSMin s_min, ClUMax u_max, ClUMin u_min;
    PRINTF => ClPrintf printf;
}
