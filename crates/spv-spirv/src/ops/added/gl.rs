//! The rest of GLSL.std.450.

use spv_ir::{Effects, OpDef};

use crate::ops::gl::{NARROW_BINARY, NARROW_UNARY, PACK_2, PACK_4, UNPACK_2, UNPACK_4, mapping};
use crate::ops::shared::*;
use crate::pointee;

const fn interpolation(def: OpDef) -> OpDef {
    let phrase = "`result` type matches pointee type of `interpolant`";
    def.effects(Effects::READ)
        .derive_type("result", "interpolant", pointee, phrase)
        .format(ALL_TYPES)
}

extended_instructions! { "spirv.GL.", glsl, GlslStd450Op;
    FLOAT_UNARY => GlTrunc Trunc;
    NARROW_UNARY => GlRadians Radians, GlDegrees Degrees;
    NARROW_BINARY => GlAtan2 Atan2;
    FLOAT_BINARY => GlStep Step, GlNMin NMin, GlNMax NMax;
    FLOAT_TERNARY => GlSmoothStep SmoothStep, GlFaceForward FaceForward, GlNClamp NClamp;
    INT_TERNARY => GlIMix IMix;
    PACK_2 => GlPackSnorm2x16 PackSnorm2x16, GlPackUnorm2x16 PackUnorm2x16;
    PACK_4 => GlPackUnorm4x8 PackUnorm4x8;
    UNPACK_2 => GlUnpackSnorm2x16 UnpackSnorm2x16, GlUnpackUnorm2x16 UnpackUnorm2x16;
    UNPACK_4 => GlUnpackUnorm4x8 UnpackUnorm4x8;
    mapping(op!(operand: INT_LIKE => FLOAT)) => GlPackDouble2x32 PackDouble2x32;
    mapping(op!(operand: FLOAT => INT_LIKE)) => GlUnpackDouble2x32 UnpackDouble2x32;
    mapping(op!(operand: MATRIX => FLOAT)) => GlDeterminant Determinant;
    uniform(op!(operand: MATRIX => MATRIX)) => GlMatrixInverse MatrixInverse;
    mapping(op!(operand: FLOAT_LIKE => STRUCT)) => GlModfStruct ModfStruct;
    like_x(op!(x: FLOAT_LIKE, out: POINTER => FLOAT_LIKE)) => GlModf Modf, GlFrexp Frexp;
    like_x(op!(x: FLOAT_LIKE, n: FLOAT_LIKE, eta: FLOAT => FLOAT_LIKE)).pure() => GlRefract Refract;
    interpolation(op!(interpolant: POINTER => FLOAT_LIKE)) => GlInterpolateAtCentroid InterpolateAtCentroid;
    interpolation(op!(interpolant: POINTER, sample: INTEGER => FLOAT_LIKE)) =>
        GlInterpolateAtSample InterpolateAtSample;
    interpolation(op!(interpolant: POINTER, offset: FLOAT_VECTOR => FLOAT_LIKE)) =>
        GlInterpolateAtOffset InterpolateAtOffset;
}
