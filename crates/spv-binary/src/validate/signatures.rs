//! The types that instructions take and give, for those that no row of the dialect has judged.

use spv_grammar::{Op, StorageClass};
use spv_ir::{Result, Type};
use spv_spirv::{self as spirv, HandleType, MatrixType, PointerType, StructType};

use super::operation::Operation;
use super::shapes::Class::{Bool, Float, Int};
use super::shapes::{Array, Class, Declared, Extent, Numbers, Tile, agree, member, member_count};
use super::{Validator, require};

/// What a result or an operand must be.
#[derive(Clone, Copy)]
struct Want {
    phrase: &'static str,
    accepts: fn(Type, &Operation) -> bool,
}

macro_rules! wants {
    ($($name:ident $phrase:literal = $accepts:expr;)*) => {
        $(const $name: Want = Want { phrase: $phrase, accepts: $accepts };)*
    };
}

wants! {
    ANY "a value" = |ty, _| ty != Type::NONE;
    VOID "nothing" = |ty, _| ty == Type::NONE;
    BOOL "a boolean" = |ty, _| ty == Type::I1;
    INT "an integer" = |ty, _| is_scalar(ty, Int);
    FLOAT "a float" = |ty, _| is_scalar(ty, Float);
    BOOLS "booleans" = |ty, _| is_of(ty, Bool);
    INTS "integers" = |ty, _| is_of(ty, Int);
    UINTS "unsigned integers" = |ty, _| is(ty, |found| found.class == Int && !found.is_signed());
    FLOATS "floats" = |ty, _| is_of(ty, Float);
    NUMBERS "a scalar or a vector" = |ty, _| is(ty, |found| found.tile().is_none());
    VECTOR "a vector" = |ty, _| is(ty, Numbers::is_vector);
    TILE "a cooperative matrix" = |ty, _| tile(ty).is_some();
    I32 "a 32-bit integer" = |ty, _| has_words(ty, Int, 1);
    I32X2 "two 32-bit integers" = |ty, _| has_words(ty, Int, 2);
    I32X4 "four 32-bit integers" = |ty, _| has_words(ty, Int, 4);
    F32 "a 32-bit float" = |ty, _| has_words(ty, Float, 1);
    F32X2 "two 32-bit floats" = |ty, _| has_words(ty, Float, 2);
    F32X3 "three 32-bit floats" = |ty, _| has_words(ty, Float, 3);
    F32X4 "four 32-bit floats" = |ty, _| has_words(ty, Float, 4);
    F64 "a 64-bit float" = |ty, _| ty == Type::F64;
    ADDRESS "64 bits" = |ty, _| ty.is_int() && ty.bits() == Some(64) || has_words(ty, Int, 2);
    PAIR "a struct of two equal types" = |ty, _| is_pair(ty) && member(ty, 0) == member(ty, 1);
    POINTER "a pointer" = |ty, _| ty.is::<PointerType>() || is_declared_by(ty, &[Op::TypePointer]);

    RESULT "the result's type" = |ty, op| ty == op.result;
    FIRST "the first operand's type" = |ty, op| ty == op.operand(0);
    RESULT_BITS "integers like the result" = |ty, op| differ_only_in_sign(ty, op.result);
    FIRST_BITS "integers like the first operand" = |ty, op| differ_only_in_sign(ty, op.operand(0));
    INT_EACH "an integer for each component" = |ty, op| is_of(ty, Int) && are_parallel(ty, op.result);
    FLOAT_EACH "a float for each component" = |ty, op| is_of(ty, Float) && are_parallel(ty, op.result);
    OTHER_INTS "integers of another width" = |ty, op| is_of(ty, Int) && converts(ty, op.result);
    OTHER_FLOATS "floats of another type" = |ty, op| is_of(ty, Float) && converts(ty, op.result);
    CONDITION "a boolean, or one for each component" =
        |ty, op| ty == Type::I1 || is_of(ty, Bool) && are_parallel(ty, op.result);
    COMPONENT "a component of the result" = |ty, op| Some(ty) == component(op.result);
    OF_RESULT "components of the result's type" = |ty, op| component(ty) == Some(op.result);
    SAME_COMPONENTS "components of the result's type" = |ty, op| component(ty) == component(op.result);
    MEMBER "the result's first member" = |ty, op| Some(ty) == member(op.result, 0);
    TO_RESULT "a pointer to the result's type" = |ty, op| points_to(ty, op.result);
    TO_INT_EACH "a pointer to a 32-bit integer for each component" =
        |ty, op| spirv::pointee(ty).is_none_or(|held| is_untyped(held) || are_exponents(held, op.result));
    POINTEE "what the pointer points to" = |ty, op| points_to(op.operand(0), ty);
    AS_MANY_BITS "as many bits as the result" = |ty, op| can_bitcast(ty, op.result);
    SPLIT "a struct of floats and 32-bit exponents" = |ty, _| {
        is_pair(ty) && member(ty, 0).zip(member(ty, 1)).is_some_and(|(x, n)| is_of(x, Float) && are_exponents(n, x))
    };
    SQUARE "a square matrix" = |ty, _| ty.get().is_some_and(|matrix: &MatrixType| matrix.columns == matrix.rows());
    SAME_SCOPE "a cooperative matrix of the result's scope" =
        |ty, op| tile(ty).zip(tile(op.result)).is_some_and(|(a, b)| agree(a.scope, b.scope));
    SAME_TILE "a cooperative matrix of the result's shape" =
        |ty, op| tile(ty).is_some() && are_parallel(ty, op.result);
    TO_NUMBERS "a pointer to numbers in a buffer or in Workgroup memory" = |ty, _| {
        use StorageClass::*;
        let is_data = |held| is_untyped(held) || Numbers::of(super::shapes::without_arrays(held)).is_some();
        matches!(spirv::storage_class(ty), Some(StorageBuffer | PhysicalStorageBuffer | Workgroup))
            && spirv::pointee(ty).is_some_and(is_data)
    };
    WORDS "an array of 32-bit numbers, or of halves" =
        |ty, _| Array::of(ty).is_some_and(|array| is(array.element, |found| matches!(found.bits, 16 | 32)));
    AS_MANY_WORDS "an array of as many bytes as the result" = |ty, op| {
        let bits = |ty| Some(member_count(ty)?.saturating_mul(Numbers::of(member(ty, 0)?)?.bits));
        (WORDS.accepts)(ty, op) && agree(bits(ty), bits(op.result))
    };

    SAME_WORDS "an array of the result's elements" = |ty, op| Array::of(ty).is_some() && member(ty, 0) == member(op.result, 0);
    TO_BUFFER "a pointer to a buffer" = |ty, _| lies_in(ty, [StorageClass::Uniform, StorageClass::StorageBuffer]);
    TICKS "64 unsigned bits" = |ty, op| (ADDRESS.accepts)(ty, op) && (UINTS.accepts)(ty, op);
    TENSOR "a tensor" = |ty, _| tensor_element(ty).is_some();
    COORDINATES "an array of integers" = |ty, _| Array::of(ty).is_some_and(|array| is_scalar(array.element, Int));
    ELEMENTS "the tensor's element, or an array of them" =
        |ty, op| Some(Array::of(ty).map_or(ty, |array| array.element)) == tensor_element(op.operand(0));

    SCENE "an acceleration structure" = |ty, _| is_handle(ty, Op::TypeAccelerationStructureKHR);
    QUERY "a pointer to a ray query" = |ty, _| spirv::pointee(ty).is_some_and(|held| is_handle(held, Op::TypeRayQueryKHR));
    HIT "a pointer to a hit object" =
        |ty, _| spirv::pointee(ty).is_some_and(|held| is_declared_by(held, &[Op::TypeHitObjectNV, Op::TypeHitObjectEXT]));
    PAYLOAD "a pointer to a ray's payload" =
        |ty, _| lies_in(ty, [StorageClass::RayPayloadKHR, StorageClass::IncomingRayPayloadKHR]);
    CALLABLE "a pointer to callable data" =
        |ty, _| lies_in(ty, [StorageClass::CallableDataKHR, StorageClass::IncomingCallableDataKHR]);
    ATTRIBUTES "a pointer to a hit object's attributes" =
        |ty, _| lies_in(ty, [StorageClass::HitObjectAttributeNV, StorageClass::HitObjectAttributeEXT]);
    TRANSFORM "four columns of three 32-bit floats" = |ty, _| ty.is::<MatrixType>() && repeats(ty, 4, 3);
    TRIANGLE "an array of three positions" = |ty, _| Array::of(ty).is_some() && repeats(ty, 3, 3);
    ENDS "an array of two positions" = |ty, _| Array::of(ty).is_some() && repeats(ty, 2, 3);
    RADII "an array of two 32-bit floats" = |ty, _| Array::of(ty).is_some() && repeats(ty, 2, 1);
}

fn is(ty: Type, accepts: impl Fn(Numbers) -> bool) -> bool {
    Numbers::of(ty).is_some_and(accepts)
}

fn is_of(ty: Type, class: Class) -> bool {
    is(ty, |found| found.class == class)
}

fn is_scalar(ty: Type, class: Class) -> bool {
    Numbers::scalar(ty).is_some_and(|found| found.class == class)
}

fn has_words(ty: Type, class: Class, lanes: u32) -> bool {
    is(ty, |found| {
        found.class == class && found.bits == 32 && found.lanes() == Some(lanes)
    })
}

/// Whether `ty` has `count` members, each of `lanes` 32-bit floats.
fn repeats(ty: Type, count: u32, lanes: u32) -> bool {
    member_count(ty) == Some(count)
        && member(ty, 0).is_some_and(|member| has_words(member, Float, lanes))
}

fn is_pair(ty: Type) -> bool {
    ty.is::<StructType>() && member_count(ty) == Some(2)
}

fn tile(ty: Type) -> Option<Tile> {
    Numbers::of(ty)?.tile()
}

fn tensor_element(ty: Type) -> Option<Type> {
    match ty.get::<spirv::TensorArmType>() {
        Some(tensor) => Some(tensor.element),
        None => member(ty, 0).filter(|_| is_declared_by(ty, &[Op::TypeTensorARM])),
    }
}

/// The scalar type of a scalar, a vector or any matrix.
fn component(ty: Type) -> Option<Type> {
    Some(
        Numbers::of(ty)
            .or_else(|| Numbers::of(member(ty, 0)?))?
            .element,
    )
}

fn both(a: Type, b: Type, accepts: impl Fn(Numbers, Numbers) -> bool) -> bool {
    is(a, |a| is(b, |b| accepts(a, b)))
}

fn are_parallel(a: Type, b: Type) -> bool {
    both(a, b, |a, b| a.extent.matches(b.extent))
}

fn differ_only_in_sign(a: Type, b: Type) -> bool {
    are_parallel(a, b) && both(a, b, |a, b| a.class == b.class && a.bits == b.bits)
}

fn are_exponents(ty: Type, of: Type) -> bool {
    are_parallel(ty, of) && is(ty, |found| found.class == Int && found.bits <= 32)
}

/// A cooperative matrix may be converted in order to change only its use.
fn converts(from: Type, to: Type) -> bool {
    let changes = |a: Numbers, b: Numbers| match a.class {
        _ if a.tile().is_some() => from != to,
        Int => a.bits != b.bits,
        _ => a.element != b.element,
    };
    are_parallel(from, to) && both(from, to, changes)
}

fn can_bitcast(from: Type, to: Type) -> bool {
    let is_pointer = |ty: Type| ty.is::<PointerType>() || is_declared_by(ty, &[Op::TypePointer]);
    let can_be_address = |ty| is_pointer(ty) || is_scalar(ty, Int) || has_words(ty, Int, 2);
    if is_pointer(from) || is_pointer(to) {
        return can_be_address(from) && can_be_address(to);
    }
    let total = |found: Numbers| found.lanes().map(|lanes| lanes.saturating_mul(found.bits));
    both(from, to, |a, b| match (a.extent, b.extent) {
        _ if a.class == Bool || b.class == Bool => false,
        (Extent::Matrix(_), _) | (_, Extent::Matrix(_)) => {
            a.extent.matches(b.extent) && a.bits == b.bits
        }
        _ => agree(total(a), total(b)),
    })
}

fn is_untyped(pointee: Type) -> bool {
    pointee == HandleType::untyped()
}

fn points_to(pointer: Type, ty: Type) -> bool {
    spirv::pointee(pointer).is_some_and(|held| held == ty || is_untyped(held))
}

fn lies_in(pointer: Type, storages: [StorageClass; 2]) -> bool {
    spirv::storage_class(pointer).is_some_and(|storage| storages.contains(&storage))
}

fn is_handle(ty: Type, opcode: Op) -> bool {
    ty.get::<HandleType>()
        .is_some_and(|handle| handle.opcode() == opcode)
}

fn is_declared_by(ty: Type, opcodes: &[Op]) -> bool {
    Declared::of(ty).is_some_and(|declared| opcodes.contains(&declared.opcode))
}

/// The result of an instruction, and its first operands.
type Signature = (Want, &'static [Want]);

/// A `match` on names, which may have the suffix of any vendor.
macro_rules! signatures {
    ($name:expr; $($($names:ident)+: ($($operand:ident),*) -> $result:ident;)*) => {
        match $name {
            $($(stringify!($names))|+ => Some(($result, &[$($operand),*][..])),)*
            _ => None,
        }
    };
}

fn core_signature(name: &str) -> Option<Signature> {
    signatures! { name;
        FNegate FAdd FSub FMul FDiv FRem FMod Fma DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse
        FwidthCoarse: (RESULT, RESULT, RESULT) -> FLOATS;
        SNegate IAdd ISub IMul SDiv SRem SMod Not BitwiseOr BitwiseXor BitwiseAnd: (RESULT_BITS, RESULT_BITS) -> INTS;
        UDiv UMod: (RESULT, RESULT) -> UINTS;
        ShiftRightLogical ShiftRightArithmetic ShiftLeftLogical: (RESULT_BITS, INT_EACH) -> INTS;
        BitReverse BitFieldSExtract BitFieldUExtract: (RESULT, INT, INT) -> INTS;
        BitFieldInsert: (RESULT, RESULT, INT, INT) -> INTS;
        BitCount: (INT_EACH) -> INTS;
        IAddCarry ISubBorrow UMulExtended SMulExtended: (MEMBER, MEMBER) -> PAIR;
        Dot: (OF_RESULT, FIRST) -> FLOAT;
        SDot UDot SUDot: (INTS, FIRST_BITS) -> INT;
        SDotAccSat UDotAccSat SUDotAccSat: (INTS, FIRST_BITS, RESULT) -> INT;
        VectorTimesScalar MatrixTimesScalar: (RESULT, COMPONENT) -> ANY;

        IEqual INotEqual UGreaterThan SGreaterThan UGreaterThanEqual SGreaterThanEqual ULessThan SLessThan
        ULessThanEqual SLessThanEqual: (INT_EACH, FIRST_BITS) -> BOOLS;
        FOrdEqual FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan FUnordGreaterThan
        FOrdLessThanEqual FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual IsNan IsInf IsFinite IsNormal
        SignBitSet Ordered Unordered: (FLOAT_EACH, FIRST) -> BOOLS;
        LogicalEqual LogicalNotEqual LogicalOr LogicalAnd LogicalNot: (RESULT, RESULT) -> BOOLS;
        Any All: (BOOLS) -> BOOL;
        Select: (CONDITION, RESULT, RESULT) -> ANY;

        ConvertFToU: (FLOAT_EACH) -> UINTS;
        ConvertFToS: (FLOAT_EACH) -> INTS;
        ConvertSToF ConvertUToF: (INT_EACH) -> FLOATS;
        UConvert: (OTHER_INTS) -> UINTS;
        SConvert: (OTHER_INTS) -> INTS;
        FConvert: (OTHER_FLOATS) -> FLOATS;
        Bitcast: (AS_MANY_BITS) -> ANY;
        BitcastExtract: (INT_EACH, INT) -> FLOATS;
        ConvertPtrToU: (POINTER) -> INT;
        ConvertUToPtr: (INT) -> POINTER;
        CopyObject Freeze: (RESULT) -> ANY;

        VectorExtractDynamic: (OF_RESULT, INT) -> NUMBERS;
        VectorInsertDynamic: (RESULT, COMPONENT, INT) -> VECTOR;
        VectorShuffle: (SAME_COMPONENTS, SAME_COMPONENTS) -> VECTOR;

        Load AtomicLoad AtomicExchange: (TO_RESULT, RESULT) -> ANY;
        Store AtomicStore: (POINTER, POINTEE) -> VOID;
        AtomicIIncrement AtomicIDecrement AtomicIAdd AtomicISub AtomicSMin AtomicUMin AtomicSMax AtomicUMax AtomicAnd
        AtomicOr AtomicXor AtomicCompareExchange: (TO_RESULT, RESULT, RESULT) -> INT;
        AtomicFAdd AtomicFMin AtomicFMax: (TO_RESULT, RESULT) -> FLOATS;
        ArrayLength UntypedArrayLength: (POINTER) -> UINTS;
        BufferPointer: (POINTER) -> TO_BUFFER;
        UntypedImageTexelPointer: (POINTER) -> POINTER;
        ConstantSizeOf CooperativeMatrixLength: () -> INT;

        GroupNonUniformIAdd GroupNonUniformIMul GroupNonUniformSMin GroupNonUniformSMax GroupNonUniformBitwiseAnd
        GroupNonUniformBitwiseOr GroupNonUniformBitwiseXor GroupIAddNonUniform GroupSMinNonUniform GroupUMinNonUniform
        GroupSMaxNonUniform GroupUMaxNonUniform: (RESULT, INTS) -> INTS;
        GroupNonUniformUMin GroupNonUniformUMax: (RESULT, INTS) -> UINTS;
        GroupNonUniformFAdd GroupNonUniformFMul GroupNonUniformFMin GroupNonUniformFMax GroupFAddNonUniform
        GroupFMinNonUniform GroupFMaxNonUniform: (RESULT, INTS) -> FLOATS;
        GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor: (RESULT, INTS) -> BOOLS;
        GroupNonUniformBroadcast GroupNonUniformBroadcastFirst GroupNonUniformShuffle GroupNonUniformShuffleXor
        GroupNonUniformShuffleUp GroupNonUniformShuffleDown GroupNonUniformRotate GroupNonUniformQuadBroadcast
        GroupNonUniformQuadSwap SubgroupFirstInvocation SubgroupReadInvocation: (RESULT, INT, INT) -> NUMBERS;
        GroupNonUniformAll GroupNonUniformAny GroupNonUniformQuadAll GroupNonUniformQuadAny: (BOOL) -> BOOL;
        GroupNonUniformAllEqual: (NUMBERS) -> BOOL;
        GroupNonUniformBallot SubgroupBallot: (BOOL) -> I32X4;
        GroupNonUniformPartition: (NUMBERS) -> I32X4;

        CooperativeMatrixLoad: (TO_NUMBERS) -> TILE;
        CooperativeMatrixLoadTensor: (POINTER) -> TILE;
        CooperativeMatrixStore: (TO_NUMBERS, TILE) -> VOID;
        CooperativeMatrixStoreTensor: (POINTER, TILE) -> VOID;
        CooperativeMatrixMulAdd: (SAME_SCOPE, SAME_SCOPE, SAME_TILE) -> TILE;
        CooperativeMatrixConvert CooperativeMatrixPerElementOp: (SAME_TILE) -> TILE;
        CooperativeMatrixTranspose CooperativeMatrixReduce: (SAME_SCOPE) -> TILE;
        CooperativeVectorLoad: (TO_NUMBERS, INT) -> VECTOR;
        CooperativeVectorStore CooperativeVectorReduceSumAccumulate: (TO_NUMBERS, INT, VECTOR) -> VOID;
        CooperativeVectorOuterProductAccumulate: (TO_NUMBERS, INT, VECTOR, VECTOR) -> VOID;
        CooperativeVectorMatrixMul CooperativeVectorMatrixMulAdd: (VECTOR, I32, TO_NUMBERS, INT, I32) -> VECTOR;
        BitCastArray: (AS_MANY_WORDS) -> WORDS;
        ExtractSubArray: (SAME_WORDS, INT) -> WORDS;
        TensorQuerySize: (ANY, INT) -> INT;
        TensorRead: (TENSOR, COORDINATES) -> ELEMENTS;
        TensorWrite: (TENSOR, COORDINATES, ELEMENTS) -> VOID;
        ReadClock: () -> TICKS;
        ImageSparseTexelsResident: (INT) -> BOOL;
        DepthAttachmentRead: (I32) -> F32;
        StencilAttachmentRead: (I32) -> I32;
    }
}

fn glsl_signature(name: &str) -> Option<Signature> {
    signatures! { name;
        Round RoundEven Trunc FAbs FSign Floor Ceil Fract Radians Degrees Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh
        Asinh Acosh Atanh Atan2 Pow Exp Log Exp2 Log2 Sqrt InverseSqrt FMin FMax FClamp FMix Step SmoothStep NMin NMax
        NClamp Cross Normalize FaceForward Reflect: (RESULT, RESULT, RESULT) -> FLOATS;
        SAbs SSign UMin SMin UMax SMax UClamp SClamp FindILsb FindSMsb FindUMsb:
            (RESULT_BITS, RESULT_BITS, RESULT_BITS) -> INTS;
        Length Distance: (OF_RESULT, FIRST) -> FLOAT;
        Refract: (RESULT, RESULT, FLOAT) -> FLOATS;
        Ldexp: (RESULT, INT_EACH) -> FLOATS;
        Modf: (RESULT, TO_RESULT) -> FLOATS;
        Frexp: (RESULT, TO_INT_EACH) -> FLOATS;
        ModfStruct: (MEMBER) -> PAIR;
        FrexpStruct: (MEMBER) -> SPLIT;
        Determinant: (OF_RESULT) -> FLOAT;
        MatrixInverse: (RESULT) -> SQUARE;
        PackSnorm4x8 PackUnorm4x8: (F32X4) -> I32;
        PackSnorm2x16 PackUnorm2x16 PackHalf2x16: (F32X2) -> I32;
        UnpackSnorm4x8 UnpackUnorm4x8: (I32) -> F32X4;
        UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16: (I32) -> F32X2;
        PackDouble2x32: (I32X2) -> F64;
        UnpackDouble2x32: (F64) -> I32X2;
        InterpolateAtCentroid InterpolateAtSample: (TO_RESULT, I32) -> FLOATS;
        InterpolateAtOffset: (TO_RESULT, F32X2) -> FLOATS;
    }
}

fn ray_signature(name: &str) -> Option<Signature> {
    // NVIDIA's and Khronos's forms of these differ.
    let own = signatures! { name;
        HitObjectRecordMissNV HitObjectRecordMissMotionNV: (HIT, I32, F32X3, F32, F32X3, F32, F32) -> VOID;
        ExecuteCallableNV: (I32, I32) -> VOID;
    };
    own.or_else(|| signatures! { without_vendor(name);
        TraceRay: (SCENE, I32, I32, I32, I32, I32, F32X3, F32, F32X3, F32, PAYLOAD) -> VOID;
        TraceRayMotion: (SCENE, I32, I32, I32, I32, I32, F32X3, F32, F32X3, F32, F32, PAYLOAD) -> VOID;
        Trace TraceMotion: (SCENE, I32, I32, I32, I32, I32, F32X3, F32, F32X3, F32) -> VOID;
        ExecuteCallable: (I32, CALLABLE) -> VOID;
        ReportIntersection: (F32, I32) -> BOOL;
        ConvertUToAccelerationStructure: (ADDRESS) -> SCENE;
        FetchMicroTriangleVertexPosition: (SCENE, I32, I32, I32, I32X2) -> F32X3;
        FetchMicroTriangleVertexBarycentric: (SCENE, I32, I32, I32, I32X2) -> F32X2;
        RayQueryInitialize: (QUERY, SCENE, I32, I32, F32X3, F32, F32X3, F32) -> VOID;
        RayQueryTerminate RayQueryConfirmIntersection RayQueryGenerateIntersection: (QUERY, F32) -> VOID;
        HitObjectTraceRay HitObjectTraceReorderExecute:
            (HIT, SCENE, I32, I32, I32, I32, I32, F32X3, F32, F32X3, F32, PAYLOAD, I32, I32) -> VOID;
        HitObjectTraceRayMotion HitObjectTraceMotionReorderExecute:
            (HIT, SCENE, I32, I32, I32, I32, I32, F32X3, F32, F32X3, F32, F32, PAYLOAD, I32, I32) -> VOID;
        HitObjectRecordHit HitObjectRecordHitMotion:
            (HIT, SCENE, I32, I32, I32, I32, I32, I32, F32X3, F32, F32X3, F32) -> VOID;
        HitObjectRecordHitWithIndex HitObjectRecordHitWithIndexMotion:
            (HIT, SCENE, I32, I32, I32, I32, I32, F32X3, F32, F32X3, F32) -> VOID;
        HitObjectRecordMiss HitObjectRecordMissMotion: (HIT, I32, I32, F32X3, F32, F32X3, F32, F32) -> VOID;
        HitObjectRecordFromQuery: (HIT, QUERY, I32, ATTRIBUTES, I32) -> VOID;
        HitObjectRecordEmpty HitObjectSetShaderBindingTableRecordIndex ReorderThreadWithHitObject:
            (HIT, I32, I32) -> VOID;
        HitObjectExecuteShader HitObjectReorderExecuteShader: (HIT, PAYLOAD, I32, I32) -> VOID;
        HitObjectGetAttributes: (HIT, ATTRIBUTES) -> VOID;
        ReorderThreadWithHint: (I32, I32) -> VOID;
    })
    .or_else(|| ray_property(without_vendor(name)))
}

/// Ray queries and hit objects are asked for the same things.
fn ray_property(name: &str) -> Option<Signature> {
    let (property, operands): (_, &[_]) = match name.strip_prefix("RayQuery") {
        Some(property) => (property, &[QUERY, I32]),
        None => (name.strip_prefix("HitObject")?, &[HIT]),
    };
    let property = property.trim_start_matches("Get");
    let result = match property.trim_start_matches("Intersection") {
        "Proceed" | "FrontFace" | "CandidateAABBOpaque" => BOOL,
        test if test.starts_with("Is") => BOOL,
        "T" | "RayTMin" | "RayTMax" | "CurrentTime" | "SphereRadius" | "LSSHitValue" => F32,
        "Barycentrics" => F32X2,
        "ObjectRayOrigin" | "ObjectRayDirection" | "WorldRayOrigin" | "WorldRayDirection" => F32X3,
        "SpherePosition" => F32X3,
        "ObjectToWorld" | "WorldToObject" => TRANSFORM,
        "TriangleVertexPositions" => TRIANGLE,
        "LSSPositions" => ENDS,
        "LSSRadii" => RADII,
        "ShaderRecordBufferHandle" => I32X2,
        _ => I32,
    };
    Some((result, operands))
}

fn without_vendor(name: &str) -> &str {
    ["KHR", "EXT", "NV", "AMD", "ARM", "QCOM"]
        .iter()
        .find_map(|vendor| name.strip_suffix(vendor))
        .unwrap_or(name)
}

impl Validator<'_> {
    pub(super) fn check_signature(&self, op: &Operation) -> Result {
        let name = op.name;
        let signature = core_signature(without_vendor(name))
            .or_else(|| glsl_signature(name))
            .or_else(|| ray_signature(name));
        let Some((result, operands)) = signature else {
            return self.check_composite(op);
        };
        require!(
            self,
            (result.accepts)(op.result, op),
            "{name} must give {}, not '{}'",
            result.phrase,
            op.result
        );
        for (index, (want, &ty)) in operands.iter().zip(&op.operands).enumerate() {
            require!(
                self,
                (want.accepts)(ty, op),
                "{name} needs {} as value {index}, not '{ty}'",
                want.phrase
            );
        }
        if without_vendor(name) == "CooperativeMatrixMulAdd" {
            let [a, b, c] = [0, 1, 2].map(|index| tile(op.operand(index)));
            let fits = a.zip(b).zip(c).is_some_and(|((a, b), c)| {
                agree(a.rows, c.rows) && agree(a.columns, b.rows) && agree(b.columns, c.columns)
            });
            require!(self, fits, "{name} needs matrices of MxK, KxN and MxN");
        }
        Ok(())
    }

    /// Checks an instruction that builds a composite, or that finds a part of one.
    fn check_composite(&self, op: &Operation) -> Result {
        let name = op.name;
        let literals = op.literals.iter().map(|&index| Some(index.into()));
        let fits = match name {
            "CompositeConstruct" | "ConstantComposite" | "SpecConstantComposite" => constructs(op),
            "CompositeConstructReplicateEXT"
            | "ConstantCompositeReplicateEXT"
            | "SpecConstantCompositeReplicateEXT" => member(op.result, 0) == Some(op.operand(0)),
            "CompositeExtract" => part(op.operand(0), literals) == Some(op.result),
            "CompositeInsert" => {
                op.operand(1) == op.result && part(op.result, literals) == Some(op.operand(0))
            }
            "AccessChain"
            | "InBoundsAccessChain"
            | "UntypedAccessChainKHR"
            | "UntypedInBoundsAccessChainKHR" => is_chain(op, 1),
            "PtrAccessChain"
            | "InBoundsPtrAccessChain"
            | "UntypedPtrAccessChainKHR"
            | "UntypedInBoundsPtrAccessChainKHR" => is_chain(op, 2),
            "Constant" | "SpecConstant" => Numbers::scalar(op.result)
                .is_some_and(|found| found.bits.div_ceil(32) as usize == op.literals.len()),
            "ConstantTrue" | "ConstantFalse" | "SpecConstantTrue" | "SpecConstantFalse" => {
                op.result == Type::I1
            }
            "ConstantDataKHR" | "SpecConstantDataKHR" => {
                Array::of(op.result).is_some_and(|array| is_scalar(array.element, Int))
            }
            _ => true,
        };
        require!(
            self,
            fits,
            "{name} cannot give a '{}' from these operands",
            op.result
        );
        Ok(())
    }
}

/// The type that `indices` lead to. Each is `None` unless it is a constant.
fn part(whole: Type, mut indices: impl Iterator<Item = Option<u64>>) -> Option<Type> {
    indices.try_fold(whole, |ty, index| match index {
        Some(index) => member(ty, index.try_into().ok()?),
        None if ty.is::<StructType>() => None,
        None => member(ty, 0),
    })
}

fn constructs(op: &Operation) -> bool {
    let found = op.operands.len() as u32;
    let are_members = |(index, &ty): (usize, &Type)| member(op.result, index) == Some(ty);
    match Numbers::of(op.result) {
        // The operands are laid end to end.
        Some(whole) if whole.is_vector() => {
            let parts = || op.operands.iter().map(|&ty| Numbers::of(ty));
            let lanes = parts().try_fold(0u32, |sum, part| sum.checked_add(part?.lanes()?));
            parts().all(|part| part.is_some_and(|part| part.element == whole.element))
                && agree(lanes, whole.lanes())
        }
        Some(whole) => whole.tile().is_some() && op.operands[..] == [whole.element],
        None if is_declared_by(op.result, &[Op::TypeTensorARM]) => true,
        None => {
            (found > 0 || op.result.is::<StructType>())
                && agree(Some(found), member_count(op.result))
                && op.operands.iter().enumerate().all(are_members)
        }
    }
}

/// Whether `op` is a valid access chain whose indices start at operand `first`.
fn is_chain(op: &Operation, first: usize) -> bool {
    let (Some(base), Some(result)) = (
        op.operand(0).get::<PointerType>(),
        op.result.get::<PointerType>(),
    ) else {
        return false;
    };
    let whole = op.types.first().copied().unwrap_or(base.pointee);
    let reached = part(whole, op.constants.iter().skip(first).copied());
    let wanted = if op.types.is_empty() {
        reached
    } else {
        reached.map(|_| HandleType::untyped())
    };
    base.storage == result.storage
        && wanted == Some(result.pointee)
        && op.operands[1..].iter().all(|&index| is_scalar(index, Int))
}
