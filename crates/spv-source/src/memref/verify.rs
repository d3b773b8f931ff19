//! Checks of allocations, accesses and casts.

use spv_ir::verify::compatible_shapes;
use spv_ir::{
    AffineMap, Attr, DYNAMIC, Effects, OpRef, Result, StridedLayout, SymbolTables, Traits, Type,
    ensure, ensure_plain, strides_and_offset,
};

use super::views::verify_same_memory;
use super::{AtomicKind, AtomicRmwOp, CopyOp, GetGlobalOp, Global, GlobalOp};
use crate::arith::types::is_number_or_elements;
use crate::family::Family;
use crate::shared::count_dynamic;

pub fn is_static(ty: Type) -> bool {
    ty.is_memref() && ty.shape().is_some_and(|shape| !shape.contains(&DYNAMIC))
}

pub fn is_initial_value(value: Attr) -> bool {
    value.is_unit() || is_number_or_elements(value) && value.ty().and_then(Type::element).is_some()
}

pub fn allocation_scope(op: OpRef) -> Result {
    let in_scope = op.enclosing(Traits::ALLOCATION_SCOPE).is_some();
    ensure!(
        op,
        in_scope,
        "requires an ancestor op with AutomaticAllocationScope trait"
    );
    Ok(())
}

pub fn allocation(op: OpRef) -> Result {
    let ty = op.result_type(0);
    let given = op.group("dynamicSizes").len();
    let needed = count_dynamic(ty.shape().unwrap_or_default());
    ensure!(
        op,
        given == needed,
        "incorrect number of dynamic sizes, has {given}, expected {needed}"
    );
    let needed = ty
        .layout()
        .map_or(0, |layout| match layout.get::<StridedLayout>() {
            Some(strided) => count_dynamic(&strided.strides) + count_dynamic(&[strided.offset]),
            None => layout.get::<AffineMap>().map_or(0, |map| map.symbols),
        });
    let given = op.group("symbolOperands").len();
    ensure!(
        op,
        given == needed,
        "symbol operand count does not equal memref symbol count: expected {needed}, got {given}"
    );
    Ok(())
}

pub fn global(op: OpRef) -> Result {
    let ty = GlobalOp::new(op).ty();
    ensure!(
        op,
        is_static(ty),
        "type should be static shaped memref, but got '{ty}'"
    );
    let Some(value) = GlobalOp::new(op).initial_value() else {
        return Ok(());
    };
    ensure!(
        op,
        is_initial_value(value),
        "initial value should be a unit or elements attribute, but got {value}"
    );
    let Some(given) = value.ty() else {
        return Ok(());
    };
    let wanted = ty.element_or_self();
    let found = given.element_or_self();
    ensure!(
        op,
        wanted == found,
        "initial value element expected to be of type '{wanted}', but was of type '{found}'"
    );
    let text = |ty: Type| {
        Vec::from_iter(ty.shape().unwrap_or_default().iter().map(i64::to_string)).join(", ")
    };
    ensure!(
        op,
        ty.shape() == given.shape(),
        "initial value shape expected to be {} but was {}",
        text(ty),
        text(given)
    );
    Ok(())
}

pub fn get_global(op: OpRef, symbols: &mut SymbolTables) -> Result {
    let reference = GetGlobalOp::new(op).name();
    let Some(global) = symbols
        .lookup(op, reference)
        .filter(|global| global.is(Global))
    else {
        let name = reference
            .as_symbol()
            .and_then(Attr::as_str)
            .unwrap_or_default();
        return Err(op.error(format_args!(
            "'{name}' does not reference a valid global memref"
        )));
    };
    let ty = op.result_type(0);
    let declared = global
        .attr("type")
        .and_then(Attr::as_type)
        .unwrap_or(Type::NONE);
    ensure!(
        op,
        ty == declared,
        "result type '{ty}' does not match type '{declared}' of the global memref {reference}"
    );
    Ok(())
}

/// The rank of the memref that is operand `index`, and the number of operands after it.
#[inline]
fn rank_and_indices(op: OpRef, index: usize) -> (usize, usize) {
    (
        op.operand_type(index).rank().unwrap_or(0),
        op.operands().len() - index - 1,
    )
}

pub fn load(op: OpRef) -> Result {
    let (rank, given) = rank_and_indices(op, 0);
    ensure!(
        op,
        rank == given,
        "incorrect number of indices for load, expected {rank} but got {given}"
    );
    Ok(())
}

pub fn store(op: OpRef) -> Result {
    let (rank, given) = rank_and_indices(op, 1);
    ensure!(
        op,
        rank == given,
        "store index operand count not equal to memref rank"
    );
    Ok(())
}

pub fn atomic_rmw(op: OpRef) -> Result {
    use AtomicKind::*;
    let (rank, given) = rank_and_indices(op, 1);
    ensure!(
        op,
        rank == given,
        "expects the number of subscripts to be equal to memref rank"
    );
    let is_float = op.ir.ty(AtomicRmwOp::new(op).value()).is_float();
    match AtomicKind::from_attr(op.required("kind")) {
        Some(Assign) | None => {}
        Some(kind) if kind.is_for_floats() => {
            ensure!(
                op,
                is_float,
                "with kind '{}' expects a floating-point type",
                kind.name()
            );
        }
        Some(kind) => {
            ensure!(
                op,
                !is_float,
                "with kind '{}' expects an integer type",
                kind.name()
            );
        }
    }
    Ok(())
}

pub fn copy(op: OpRef) -> Result {
    let source = op.source_type();
    let target = op.ir.ty(CopyOp::new(op).target());
    ensure!(
        op,
        source.element() == target.element(),
        "requires the same element type for all operands"
    );
    ensure!(
        op,
        compatible_shapes(source, target),
        "requires the same shape for all operands"
    );
    Ok(())
}

pub fn strided_metadata(op: OpRef) -> Result {
    let source = op.source_type();
    let base = Type::memref(&[], source.element_or_self(), None, source.memory_space());
    let indices = std::iter::repeat_n(Type::INDEX, 1 + 2 * source.rank().unwrap_or(0));
    crate::inferred::verify_results(op, &Vec::from_iter([base].into_iter().chain(indices)))
}

pub fn assume_alignment(op: OpRef) -> Result {
    ensure!(
        op,
        op.required("alignment")
            .as_u64()
            .is_some_and(u64::is_power_of_two),
        "alignment must be power of 2"
    );
    Ok(())
}

fn may_be_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

fn compatible_layouts(a: Type, b: Type) -> Option<bool> {
    let (a_strides, a_offset) = strides_and_offset(a)?;
    let (b_strides, b_offset) = strides_and_offset(b)?;
    // Nothing steps along a dimension of size 1.
    let is_unit = a
        .shape()?
        .iter()
        .zip(b.shape()?)
        .map(|(&a, &b)| a == 1 || b == 1);
    let mut strides = a_strides.into_iter().zip(b_strides).zip(is_unit);
    Some(
        may_be_equal(a_offset, b_offset)
            && strides.all(|((a, b), is_unit)| is_unit || may_be_equal(a, b)),
    )
}

/// Whether `memref.cast` turns one type into the other.
pub fn is_castable(a: Type, b: Type) -> bool {
    let same_contents = a.element() == b.element() && a.memory_space() == b.memory_space();
    same_contents
        && match (a.rank(), b.rank()) {
            (None, None) => false,
            (None, _) | (_, None) => true,
            _ => {
                compatible_shapes(a, b)
                    && (a.layout() == b.layout() || compatible_layouts(a, b) == Some(true))
            }
        }
}

fn check_cast(op: OpRef, related: fn(Type, Type) -> bool) -> Result {
    let from = op.source_type();
    let to = op.result_type(0);
    ensure!(
        op,
        related(from, to),
        "operand type '{from}' and result type '{to}' are cast incompatible"
    );
    Ok(())
}

pub fn cast(op: OpRef) -> Result {
    check_cast(op, is_castable)
}

pub fn memory_space_cast(op: OpRef) -> Result {
    check_cast(op, |a, b| {
        (a.element(), a.shape(), a.layout()) == (b.element(), b.shape(), b.layout())
    })
}

pub fn generic_atomic_rmw(op: OpRef) -> Result {
    let (rank, given) = rank_and_indices(op, 0);
    ensure!(
        op,
        rank == given,
        "expects the number of subscripts to be equal to memref rank"
    );
    let args = op.entry(0).map_or(&[][..], |body| op.ir.args(body));
    ensure!(
        op,
        args.len() == 1,
        "expected single number of entry block arguments"
    );
    ensure!(
        op,
        op.ir.ty(args[0]) == op.result_type(0),
        "expected block argument of the same type result type"
    );
    let message =
        "body of 'memref.generic_atomic_rmw' should contain only operations with no side effects";
    op.children()
        .find(|nested| nested.effects() != Effects::NONE)
        .map_or(Ok(()), |nested| Err(nested.plain_error(message)))
}

pub fn atomic_yield(op: OpRef) -> Result {
    let given = op.operand_type(0);
    let wanted = op
        .parent()
        .map_or(Type::NONE, |parent| parent.result_type(0));
    ensure!(
        op,
        given == wanted,
        "types mismatch between yield op: '{given}' and its parent: '{wanted}'"
    );
    Ok(())
}

pub fn realloc(op: OpRef) -> Result {
    let source = op.source_type();
    let result = op.result_type(0);
    ensure_plain!(
        op,
        source.layout().is_none(),
        "unsupported layout for source memref type '{source}'"
    );
    ensure_plain!(
        op,
        result.layout().is_none(),
        "unsupported layout for result memref type '{result}'"
    );
    verify_same_memory(op, "source memref type")?;
    let is_sized = op.operands().len() == 2;
    ensure_plain!(
        op,
        is_sized || is_static(result),
        "missing dimension operand for result type '{result}'"
    );
    ensure_plain!(
        op,
        !is_sized || !is_static(result),
        "unnecessary dimension operand for result type '{result}'"
    );
    Ok(())
}

pub fn prefetch(op: OpRef) -> Result {
    let (rank, given) = rank_and_indices(op, 0);
    ensure!(op, rank == given, "too few indices");
    Ok(())
}

pub fn distinct_objects(op: OpRef) -> Result {
    ensure!(
        op,
        op.operand_types().eq(op.result_types()),
        "operand types and result types must match"
    );
    ensure!(
        op,
        !op.operands().is_empty(),
        "expected at least one operand"
    );
    Ok(())
}
