//! Folds of `tensor` ops.

use spv_ir::{Attr, DYNAMIC, Fold, OpRef, Type};

use super::{Cast, DimOp, ExtractOp, FilledOp, FromElements, RegroupOp, RetypeOp, SliceOp, shape};
use crate::memref::Slice;
use crate::mixed::Mixed;
use crate::shared::{count_dynamic, with_operand};

fn is_static(ty: Type) -> bool {
    ty.shape().is_some_and(|sizes| !sizes.contains(&DYNAMIC))
}

/// op(x) = x, if nothing changes.
pub fn same_type(op: OpRef) -> Option<Fold> {
    (op.operand_type(0) == op.result_type(0)).then(|| op.operand(0).into())
}

/// cast(cast(x)) = x, if that comes back to the type of x.
pub fn round_trip(op: OpRef) -> Option<Fold> {
    let cast = RetypeOp::new(op);
    match op
        .ir
        .def_of_kind(cast.source(), op.kind())
        .map(RetypeOp::new)
    {
        Some(inner) if inner.from() == cast.to() => Some(inner.source().into()),
        _ => same_type(op),
    }
}

/// A reshape that changes nothing, or that undoes another between static shapes.
pub fn regroup(op: OpRef) -> Option<Fold> {
    let result = op.result_type(0);
    if let Some(inner) = op
        .ir
        .def(RegroupOp::new(op).source())
        .and_then(RegroupOp::of)
        && inner.from() == result
        && is_static(result)
    {
        return Some(inner.source().into());
    }
    same_type(op)
}

/// A slice that is the whole tensor.
pub fn whole_slice(op: OpRef) -> Option<Fold> {
    let (part, whole) = SliceOp::new(op).types();
    let slice = Slice::of(op);
    let is_whole = part == whole
        && is_static(whole)
        && slice
            .offsets
            .iter()
            .all(|&offset| offset == Mixed::Static(0))
        && slice
            .strides
            .iter()
            .all(|&stride| stride == Mixed::Static(1));
    is_whole.then(|| SliceOp::new(op).source().into())
}

pub fn splat(op: OpRef) -> Option<Fold> {
    let scalar = op.constant(0).filter(|scalar| scalar.as_bits().is_some())?;
    let ty = op.result_type(0);
    is_static(ty).then(|| Attr::splat(ty, scalar).into())
}

pub fn from_elements(op: OpRef) -> Option<Fold> {
    let elements = (0..op.operands().len())
        .map(|at| op.constant(at))
        .collect::<Option<Vec<_>>>()?;
    Attr::dense(op.result_type(0), &elements).map(Fold::from)
}

/// A static size, or the operand that gave a dynamic one.
pub fn dim(op: OpRef) -> Option<Fold> {
    let dimension = usize::try_from(op.ir.constant_int(DimOp::new(op).index())?).ok()?;
    let sizes = DimOp::new(op).source_type().shape()?;
    if *sizes.get(dimension)? != DYNAMIC {
        return Some(Attr::index(sizes[dimension]).into());
    }
    let source = op.operand_def(0)?;
    if let Some(filled) = FilledOp::of(source) {
        return Some(filled.dynamic_sizes()[count_dynamic(&sizes[..dimension])].into());
    }
    source
        .is(Cast)
        .then(|| with_operand(op, 0, RetypeOp::new(source).source()))
}

/// An element of a splat, or of a constant or a list at constant indices within its bounds.
pub fn extract(op: OpRef) -> Option<Fold> {
    let position = || {
        let mut axes = ExtractOp::new(op)
            .indices()
            .iter()
            .zip(shape(ExtractOp::new(op).tensor_type()));
        axes.try_fold(0i64, |position, (&index, &size)| {
            let index = op
                .ir
                .constant_int(index)
                .filter(|index| (0..size).contains(index))?;
            position.checked_mul(size)?.checked_add(index)
        })
    };
    let source = op.operand_def(0)?;
    if let Some(filled) = FilledOp::of(source) {
        return filled.input().map(Fold::from);
    }
    if source.is(FromElements) {
        return Some(source.operand(position()? as usize).into());
    }
    let elements = op.constant(0).filter(|elements| elements.is_dense())?;
    elements
        .splat_value()
        .or_else(|| elements.element(position()? as usize))
        .map(Fold::from)
}
