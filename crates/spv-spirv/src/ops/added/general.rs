//! Memory, atomic, derivative, relational and other core instructions.

use spv_grammar::{MemoryAccess, Scope, Version};
use spv_ir::constraint::{I32_ATTR, one, prop, variadic};
use spv_ir::{Effects, OP, OpDef, OpRef, Result, ensure};

use crate::enum_prop;
use crate::ops::atomic::{
    FLOAT_UPDATE, atomic, float_min_max_requirement, result_is_pointee, value_is_pointee,
    wide_requirement,
};
use crate::ops::cast::INT_TO_INT;
use crate::ops::logical::{FLOAT_COMPARE, FLOAT_TEST};
use crate::ops::shared::*;
use crate::types::*;

/// It depends on neighbouring invocations, so on where it stands.
const DERIVATIVE: OpDef = FLOAT_UNARY.effects(Effects::READ);
const REDUCE_BOOLS: OpDef = op!(vector: BOOL_LIKE => BOOL).pure().format(OPERAND_TYPES);
const POINTER_COMPARE: OpDef = op!(operand1: POINTER, operand2: POINTER => BOOL)
    .pure()
    .format(OPERAND_TYPES);
const LIFETIME: OpDef = op!(pointer: POINTER)
    .props(&[prop("size", I32_ATTR)])
    .format(" {pointer}, {size}{attrs} : {type pointer}");

instructions! {
    ArrayLength = op!(structure: POINTER => INTEGER)
        .props(&[prop("array_member", I32_ATTR)])
        .pure()
        .verify(verify_array_length)
        .format(" {structure}[{array_member}]{attrs} : {type structure} -> {type result}");
    InBoundsAccessChain = op!(=> POINTER)
        .operands(&[one("base_ptr", POINTER), variadic("indices", INTEGER)])
        .pure()
        .verify(crate::structure::memory::verify_chain)
        .format(" {base_ptr}[{indices}]{attrs} : {type operands} -> {type result}");
    CopyMemorySized = op!(target: POINTER, source: POINTER, size: INTEGER)
        .props(&[
            enum_prop::<MemoryAccess>("memory_access").optional(),
            prop("alignment", I32_ATTR).optional(),
            enum_prop::<MemoryAccess>("source_memory_access").optional(),
            prop("source_alignment", I32_ATTR).optional(),
        ])
        .format(OPERAND_TYPES);
    LifetimeStart = LIFETIME;
    LifetimeStop = LIFETIME;
    PtrEqual = POINTER_COMPARE;
    PtrNotEqual = POINTER_COMPARE;
    PtrDiff = computed(op!(operand1: POINTER, operand2: POINTER => INTEGER));
    GenericPtrMemSemantics = computed(op!(pointer: POINTER => INTEGER));
    CopyObject = uniform(op!(operand: SPIRV_TYPE => SPIRV_TYPE));
    CopyLogical = op!(operand: COMPOSITE => COMPOSITE).pure().format(CONVERSION);

    AtomicLoad [also(wide_requirement)] = atomic(result_is_pointee(op!(pointer: POINTER => NUMERICAL)));
    AtomicStore [also(wide_requirement)] = atomic(value_is_pointee(op!(pointer: POINTER, value: NUMERICAL)));
    AtomicFlagTestAndSet = atomic(op!(pointer: POINTER => BOOL));
    AtomicFlagClear = atomic(op!(pointer: POINTER));
    ExtAtomicFMin "EXT.AtomicFMin" as AtomicFMinEXT [capabilities(&[]).also(float_min_max_requirement)] = FLOAT_UPDATE;
    ExtAtomicFMax "EXT.AtomicFMax" as AtomicFMaxEXT [capabilities(&[]).also(float_min_max_requirement)] = FLOAT_UPDATE;

    DPdx = DERIVATIVE;
    DPdy = DERIVATIVE;
    Fwidth = DERIVATIVE;
    DPdxFine = DERIVATIVE;
    DPdyFine = DERIVATIVE;
    FwidthFine = DERIVATIVE;
    DPdxCoarse = DERIVATIVE;
    DPdyCoarse = DERIVATIVE;
    FwidthCoarse = DERIVATIVE;

    Any = REDUCE_BOOLS;
    All = REDUCE_BOOLS;
    IsNormal = FLOAT_TEST;
    SignBitSet = FLOAT_TEST;
    LessOrGreater [until(Version::V1_5)] = FLOAT_COMPARE;
    QuantizeToF16 = uniform(op!(operand: FLOAT32_LIKE => FLOAT32_LIKE));
    SatConvertSToU = INT_TO_INT;
    SatConvertUToS = INT_TO_INT;
    OuterProduct = computed(op!(vector1: FLOAT_VECTOR, vector2: FLOAT_VECTOR => MATRIX)).verify(verify_outer_product);
    KhrExpect "KHR.Expect" as ExpectKHR = uniform(op!(value: SPIRV_TYPE, expected: SPIRV_TYPE => SPIRV_TYPE));

    DemoteToHelperInvocation = OP.format("{attrs}");
    TerminateInvocation = OP.terminator().format("{attrs}");
    ExtIsHelperInvocation "EXT.IsHelperInvocation" as IsHelperInvocationEXT = op!(=> BOOL).format("{attrs}");
    ExtBeginInvocationInterlock "EXT.BeginInvocationInterlock" as BeginInvocationInterlockEXT = OP.format("{attrs}");
    ExtEndInvocationInterlock "EXT.EndInvocationInterlock" as EndInvocationInterlockEXT = OP.format("{attrs}");
    KhrReadClock "KHR.ReadClock" as ReadClockKHR =
        op!(=> INT_LIKE).props(&[enum_prop::<Scope>("scope")]).format(" {scope}{attrs} : {type result}");
    EmitStreamVertex = op!(stream: INTEGER).format(OPERAND_TYPES);
    EndStreamPrimitive = op!(stream: INTEGER).format(OPERAND_TYPES);
}

fn verify_array_length(op: OpRef) -> Result {
    let member = op.required("array_member").as_u64().unwrap_or(0) as usize;
    let structure = pointee(op.operand_type(0)).filter(|ty| ty.is::<StructType>());
    let is_array = structure
        .and_then(|ty| member_type(ty, member))
        .is_some_and(|ty| ty.is::<RuntimeArrayType>());
    ensure!(
        op,
        is_array,
        "expected a pointer to a struct whose member {member} is a runtime array"
    );
    Ok(())
}

fn verify_outer_product(op: OpRef) -> Result {
    let column = op.operand_type(0);
    let row = op.operand_type(1);
    let product = spv_ir::Type::of(MatrixType {
        column,
        columns: lanes(row) as u32,
    });
    ensure!(
        op,
        column.element() == row.element(),
        "expected vectors of one component type"
    );
    ensure!(
        op,
        op.result_type(0) == product,
        "expected the result type '{product}'"
    );
    Ok(())
}
