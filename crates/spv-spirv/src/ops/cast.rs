//! Conversions between numbers, and between pointers.

use spv_grammar::{AddressingModel, StorageClass};
use spv_ir::{OpDef, OpRef, Result, Type, TypeConstraint, ensure, verify};

use super::shared::*;
use crate::types::*;
use crate::{fold, get_enum, is_physical_pointer};

const FLOATS: TypeConstraint = TypeConstraint::new(
    concat!(
        phrase!(like concat!(phrase!(float), " or BFloat16")),
        " or Cooperative Matrix of ",
        phrase!(float),
        " or BFloat16 values"
    ),
    |ty| is_like_or_coop(ty, is_any_float),
);
const INTS: TypeConstraint = INT_LIKE_OR_COOP;

/// Converts each component.
pub(super) const fn conversion(def: OpDef) -> OpDef {
    def.verify_signature(verify::same_shapes).format(CONVERSION)
}

pub(super) const INT_TO_INT: OpDef = conversion(op!(operand: INTS => INTS)).pure();
const FLOAT_TO_INT: OpDef = conversion(op!(operand: FLOATS => INTS)).pure();
const INT_TO_FLOAT: OpDef = conversion(op!(operand: INTS => FLOATS)).pure();
const POINTER_CAST: OpDef = op!(pointer: POINTER => POINTER)
    .pure()
    .format(" {pointer}{attrs} : {type pointer} to {type result}");

instructions! {
    ConvertFToS = FLOAT_TO_INT;
    ConvertFToU = FLOAT_TO_INT;
    ConvertSToF = INT_TO_FLOAT;
    ConvertUToF = INT_TO_FLOAT;
    FConvert = conversion(op!(operand: FLOATS => FLOATS)).pure().verify_signature(verify_resize);
    SConvert = INT_TO_INT.verify_signature(verify_resize);
    UConvert = INT_TO_INT.verify_signature(verify_resize);
    Bitcast = op!(operand: SCALAR_VECTOR_OR_POINTER => SCALAR_VECTOR_OR_POINTER)
        .pure()
        .verify_signature(verify_bitcast)
        .fold(fold::bit::bitcast)
        .format(CONVERSION);
    PtrCastToGeneric = POINTER_CAST.verify(verify_to_generic);
    GenericCastToPtr = POINTER_CAST.verify(verify_from_generic);
    GenericCastToPtrExplicit = POINTER_CAST.verify(verify_from_generic);
    ConvertPtrToU = op!(pointer: POINTER => INTEGER)
        .verify(|op| verify_address(op, op.operand_type(0), op.result_type(0), "operand"))
        .format(" {pointer}{attrs} : {type pointer} to {type result}");
    ConvertUToPtr = op!(operand: INTEGER => POINTER)
        .verify(|op| verify_address(op, op.result_type(0), op.operand_type(0), "result"))
        .format(CONVERSION);
}

fn verify_resize(op: OpRef) -> Result {
    let from = op.operand_type(0).element_or_self();
    let to = op.result_type(0).element_or_self();
    // f16 and bf16 have one width, and still differ.
    let differs = if from.is_float() {
        from != to
    } else {
        from.bits() != to.bits()
    };
    ensure!(
        op,
        differs,
        "expected the different bit widths for operand type and result type, but provided '{from}' and '{to}'"
    );
    Ok(())
}

fn verify_bitcast(op: OpRef) -> Result {
    let from = op.operand_type(0);
    let to = op.result_type(0);
    ensure_plain!(
        op,
        from != to,
        "result type must be different from operand type"
    );
    // MLIR refuses this, but it is how a shader makes a physical pointer from two words.
    let is_address = |pointer, number| {
        is_physical_pointer(pointer)
            && is_scalar_or_vector_of(number, is_integer)
            && bit_width(number) == 64
    };
    if is_address(from, to) || is_address(to, from) {
        return Ok(());
    }
    let from_pointer = from.is::<PointerType>();
    let to_pointer = to.is::<PointerType>();
    ensure_plain!(
        op,
        to_pointer || !from_pointer,
        "unhandled bit cast conversion from pointer type to non-pointer type"
    );
    ensure_plain!(
        op,
        from_pointer || !to_pointer,
        "unhandled bit cast conversion from non-pointer type to pointer type"
    );
    let [from, to] = [from, to].map(bit_width);
    ensure!(
        op,
        from == to,
        "mismatch in result type bitwidth {to} and operand type bitwidth {from}"
    );
    Ok(())
}

/// Whether a generic pointer can stand for one of type `ty`.
fn is_specific(ty: Type) -> bool {
    matches!(
        storage_class(ty),
        Some(StorageClass::Workgroup | StorageClass::CrossWorkgroup | StorageClass::Function)
    )
}

fn verify_to_generic(op: OpRef) -> Result {
    ensure_plain!(
        op,
        is_specific(op.operand_type(0)),
        "pointer must point to the Workgroup, CrossWorkgroup, or Function Storage Class"
    );
    let is_generic = storage_class(op.result_type(0)) == Some(StorageClass::Generic);
    ensure_plain!(
        op,
        is_generic,
        "result type must be of storage class Generic"
    );
    verify_same_pointee(op)
}

fn verify_from_generic(op: OpRef) -> Result {
    let is_generic = storage_class(op.operand_type(0)) == Some(StorageClass::Generic);
    ensure_plain!(
        op,
        is_generic,
        "pointer type must be of storage class Generic"
    );
    ensure_plain!(
        op,
        is_specific(op.result_type(0)),
        "result must point to the Workgroup, CrossWorkgroup, or Function Storage Class"
    );
    verify_same_pointee(op)
}

fn verify_same_pointee(op: OpRef) -> Result {
    let [from, to] = [op.operand_type(0), op.result_type(0)].map(|ty| pointee(ty).unwrap_or(ty));
    ensure!(
        op,
        from == to,
        "pointer operand's pointee type must have the same as the op result type, but found '{from}' vs '{to}'"
    );
    Ok(())
}

/// `role` says which side of the conversion the pointer is.
fn verify_address(op: OpRef, pointer: Type, integer: Type, role: &str) -> Result {
    ensure_plain!(
        op,
        is_unsigned(integer),
        "result must be a scalar type of unsigned integer"
    );
    let is_physical = match op
        .ancestors()
        .find_map(|module| get_enum(module, "addressing_model"))
    {
        Some(AddressingModel::Logical) => false,
        Some(AddressingModel::PhysicalStorageBuffer64) => is_physical_pointer(pointer),
        _ => true,
    };
    ensure_plain!(op, is_physical, "{role} must be a physical pointer");
    Ok(())
}
