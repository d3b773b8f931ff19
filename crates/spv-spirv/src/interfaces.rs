//! What SPIR-V ops tell the general passes, through the [interfaces](spv_ir::OpDef::region_flow) of their rows.

use spv_grammar::{MemoryAccess, StorageClass};
use spv_ir::{Known, OpRef, RegionEdge, RegionEdges, Type, VariableUse};

use crate::{AccessOp, ArrayType, CoopMatrixType, MatrixType, Merge, StructType, Undef};

/// A selection or a loop starts at its first block, and ends at its merge unless the function returns.
pub(crate) fn construct_flow(op: OpRef, from: OpRef, _: Known) -> RegionEdges {
    let mut edges = RegionEdges::new();
    if from.id == op.id {
        edges.push(RegionEdge {
            region: op.entry(0).map(|_| 0),
            operands: 0..0,
        });
    } else if from.is(Merge) {
        edges.push(RegionEdge::leave(0..from.operands().len()));
    }
    edges
}

/// Whether `OpPhi` may merge values of this type in any module, which it may not for logical pointers and handles.
fn is_plain_data(ty: Type) -> bool {
    if let Some(array) = ty.get::<ArrayType>() {
        return is_plain_data(array.element);
    }
    if let Some(structure) = ty.get::<StructType>() {
        return structure
            .members()
            .iter()
            .all(|member| is_plain_data(member.ty));
    }
    let is_physical = matches!(
        crate::storage_class(ty),
        Some(
            StorageClass::PhysicalStorageBuffer
                | StorageClass::CrossWorkgroup
                | StorageClass::Generic
        )
    );
    is_physical
        || ty.is::<MatrixType>()
        || ty.is::<CoopMatrixType>()
        || ty.element_or_self().is_scalar()
}

pub(crate) fn variable(op: OpRef) -> Option<VariableUse> {
    let pointer = op.result_type(0);
    let ty = crate::pointee(pointer)?;
    let is_variable = crate::storage_class(pointer)? == StorageClass::Function
        && is_plain_data(ty)
        && !is_pinned(op);
    // An initializer that is a global variable has another type.
    let initial = op.operands().first().copied();
    let starts_plain = initial.is_none_or(|value| op.ir.ty(value) == ty);
    (is_variable && starts_plain).then_some(VariableUse::Declare {
        ty,
        initial,
        undefined: Undef,
    })
}

pub(crate) fn access(op: OpRef) -> Option<VariableUse> {
    let access = AccessOp::new(op);
    if access.flags().contains(MemoryAccess::VOLATILE) || is_pinned(op) {
        return None;
    }
    Some(match *op.operands() {
        [pointer, value] => VariableUse::Store { pointer, value },
        _ => VariableUse::Load(access.pointer()),
    })
}

/// Whether `op` has a decoration that would be missed if it went.
fn is_pinned(op: OpRef) -> bool {
    op.attr("volatile").is_some() || op.attr("non_uniform").is_some()
}
