//! Memrefs as variables, and the ops on shaped values that are not always safe to run.

use spv_ir::{OpRef, Type, Value, VariableUse, view};

use crate::{linalg, memref, ub};

view! {
    Tiling for linalg::Pack | linalg::Unpack { padding_value: Option<Value>, inner_tiles: [Value] }
    Access for memref::Load | memref::Store { memref: Value, value: Option<Value> }
}

/// An `alloca` of one element is a variable.
pub fn alloca(op: OpRef) -> Option<VariableUse> {
    let ty = op.result_type(0);
    let element = ty.element()?;
    let is_variable = ty.element_count() == Some(1)
        && (element.is_memref() || element.element_or_self().is_scalar());
    is_variable.then_some(VariableUse::Declare {
        ty: element,
        initial: None,
        undefined: ub::Poison,
    })
}

/// Any index that is in the bounds of a variable is zero.
pub fn access(op: OpRef) -> Option<VariableUse> {
    let access = Access::new(op);
    let pointer = access.memref();
    Some(match access.value() {
        Some(value) => VariableUse::Store { pointer, value },
        None => VariableUse::Load(pointer),
    })
}

/// Whether the second operand is a dimension that the first has.
pub fn dimension_exists(op: OpRef) -> bool {
    let dimension = op
        .ir
        .constant_int(op.operand(1))
        .and_then(|index| usize::try_from(index).ok());
    dimension
        .zip(Type::rank(op.operand_type(0)))
        .is_some_and(|(dimension, rank)| dimension < rank)
}

/// Without padding, tiles that do not divide their dimensions are undefined. The verifier rules that out if all is static.
pub fn tiles_fit(op: OpRef) -> bool {
    let tiling = Tiling::new(op);
    let is_static = tiling.inner_tiles().is_empty()
        && op.operand_types().all(|ty| ty.element_count().is_some());
    is_static || tiling.padding_value().is_some()
}
