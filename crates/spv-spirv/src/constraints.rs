//! The type constraints that many ops share.

use spv_ir::constraint::BUILTIN_INTEGER;
use spv_ir::{Type, TypeConstraint};

use crate::types::*;

/// Declares constraints, one to a row: a name, a test, and the phrase in pieces.
macro_rules! constraints {
    ($($name:ident = $accepts:expr => $($phrase:expr),+;)*) => {
        $(#[doc = concat!($($phrase),+)] pub const $name: TypeConstraint = TypeConstraint::new(concat!($($phrase),+), $accepts);)*
    };
}

macro_rules! phrase {
    (integer) => {
        "8/16/32/64-bit integer"
    };
    (float) => {
        "16/32/64-bit float"
    };
    (numerical) => {
        concat!(phrase!(integer), " or ", phrase!(float), " or BFloat16")
    };
    (vector) => {
        concat!(
            "vector of bool or ",
            phrase!(numerical),
            " values of length 2/3/4/8/16"
        )
    };
    (aggregates) => {
        "any SPIR-V array type or any SPIR-V runtime array type or any SPIR-V struct type or \
         any SPIR-V cooperative matrix type or any SPIR-V matrix type"
    };
    (like $element:expr) => {
        concat!(
            $element,
            " or fixed-length vector of ",
            $element,
            " values of length 2/3/4/8/16"
        )
    };
}

pub(crate) use {constraints, phrase};

/// `i1`.
pub const BOOL: TypeConstraint = TypeConstraint::new("bool", is_bool)
    .exactly(|| Type::I1)
    .of_kind(BUILTIN_INTEGER);
/// An integer that SPIR-V has.
pub const INTEGER: TypeConstraint =
    TypeConstraint::new(phrase!(integer), is_integer).of_kind(BUILTIN_INTEGER);

constraints! {
    INT32 = |ty| ty == Type::I32 => "Int32";
    FLOAT = is_float => phrase!(float);
    FLOAT32 = |ty| ty == Type::F32 => "Float32";
    NUMERICAL = |ty| is_integer(ty) || is_any_float(ty) => phrase!(numerical);
    SCALAR = is_scalar => phrase!(numerical), " or bool";
    VECTOR = is_vector => phrase!(vector);
    BOOL_LIKE = |ty| is_scalar_or_vector_of(ty, is_bool) => phrase!(like "bool");
    INT_LIKE = |ty| is_scalar_or_vector_of(ty, is_integer) => phrase!(like phrase!(integer));
    FLOAT_LIKE = |ty| is_scalar_or_vector_of(ty, is_float) => phrase!(like phrase!(float));
    POINTER = Type::is::<PointerType> => "any SPIR-V pointer type";
    ARRAY = Type::is::<ArrayType> => "any SPIR-V array type";
    STRUCT = Type::is::<StructType> => "any SPIR-V struct type";
    MATRIX = Type::is::<MatrixType> => "any SPIR-V matrix type";
    COOP_MATRIX = Type::is::<CoopMatrixType> => "any SPIR-V cooperative matrix type";
    IMAGE = Type::is::<ImageType> => "any SPIR-V image type";
    SAMPLED_IMAGE = Type::is::<SampledImageType> => "any SPIR-V sampled image type";
    TENSOR_ARM = Type::is::<TensorArmType> => "any SPIR-V tensorArm type";
    COMPOSITE = is_composite => phrase!(vector), " or ", phrase!(aggregates), " or any SPIR-V tensorArm type";
    SPIRV_TYPE = |ty| is_spirv_type(ty) || ty == Type::NONE =>
        "void or bool or ", phrase!(numerical), " or ", phrase!(vector), " or any SPIR-V pointer type or ",
        phrase!(aggregates), " or any SPIR-V sampled image type or any SPIR-V image type or any SPIR-V tensorArm type";
}
