//! The views that give a whole buffer other elements, another order of dimensions, or a shape that is data.

use spv_ir::constraint::*;
use spv_ir::{
    AffineExpr, AffineMap, Attr, DYNAMIC, Effects, Fold, Ir, Op, OpRef, Result, StridedLayout,
    Type, ensure, ensure_plain, ops, strides_and_offset,
};
use spv_syntax::{OpState, Parser, Printer, Syntax};

use super::ops::{ANY_MEMREF, BYTES, MEMREF, SELF_NAMED, STRIDED};
use super::views::view_of;
use super::{Cast, DIALECT, TransposeOp, ViewOp, fold, syntax};
use crate::affine::MAP_ATTR;
use crate::family::Family;
use crate::shared::{count_dynamic, with_operand};

const SHAPE: TypeConstraint =
    TypeConstraint::new("1D memref of signless integer or index values", |ty| {
        let element = ty.element_or_self();
        ty.is_memref()
            && ty.rank() == Some(1)
            && (element.is_signless_int() || element == Type::INDEX)
    });

ops! { "memref" in DIALECT;
    View "view" = SELF_NAMED
        .operands(&[one("source", BYTES), one("byte_shift", INDEX), variadic("sizes", INDEX)])
        .results(&[one("result", MEMREF)])
        .pure()
        .format(" {source}[{byte_shift}][{sizes}]{attrs} : {type source} to {type result}")
        .verify_signature(verify_view)
        .fold(fold_view)
        .canonicalize(&[use_constant_view_sizes])
        .view_of("source");
    Transpose "transpose" = SELF_NAMED
        .operands(&[one("in", STRIDED)])
        .results(&[one("result", STRIDED)])
        .props(&[prop("permutation", MAP_ATTR)])
        .pure()
        .syntax(&Syntax::new(parse_transpose, print_transpose))
        .verify_signature(verify_transpose)
        .fold(fold_transpose)
        .view_of("in");
    Reshape "reshape" = SELF_NAMED
        .operands(&[one("source", ANY_MEMREF), one("shape", SHAPE)])
        .results(&[one("result", ANY_MEMREF)])
        .effects(Effects::READ)
        .format(" {source}({shape}){attrs} : {signature}")
        .verify_signature(verify_reshape)
        .view_of("source");
}

fn verify_view(op: OpRef) -> Result {
    let source = op.source_type();
    let result = op.result_type(0);
    ensure_plain!(
        op,
        source.layout().is_none(),
        "unsupported map for base memref type '{source}'"
    );
    ensure_plain!(
        op,
        result.layout().is_none(),
        "unsupported map for result memref type '{result}'"
    );
    ensure_plain!(
        op,
        source.memory_space() == result.memory_space(),
        "different memory spaces specified for base memref type '{source}' and view memref type '{result}'"
    );
    let given = ViewOp::new(op).sizes().len();
    let needed = count_dynamic(result.shape().unwrap_or_default());
    ensure!(
        op,
        given == needed,
        "incorrect number of dynamic sizes, has {given}, expected {needed}"
    );
    Ok(())
}

/// A view of all bytes as they are is its source, and a view of a cast views the source of that.
fn fold_view(op: OpRef) -> Option<Fold> {
    let is_whole = ViewOp::new(op).sizes().is_empty()
        && op.ir.constant_int(ViewOp::new(op).byte_shift()) == Some(0);
    if is_whole && let Some(source) = fold::same_type(op) {
        return Some(source);
    }
    let cast = op.ir.def_of_kind(op.source(), Cast)?;
    let ty = cast.source_type();
    (ty.rank().is_some() && ty.layout().is_none()).then(|| with_operand(op, 0, cast.source()))
}

fn use_constant_view_sizes(ir: &mut Ir, op: Op) -> Option<()> {
    let view = ir.op(op);
    let (ty, sizes) =
        fold::with_constant_sizes(ir, view.result_type(0), ViewOp::new(view).sizes())?;
    let operands = [&view.operands()[..2], &sizes].concat();
    let known = ir.create(View, &operands, ty);
    fold::replace_with_cast(ir, op, known);
    Some(())
}

/// For each dimension of the result of a `memref.transpose`, the dimension of its source.
pub fn permutation(op: OpRef) -> Vec<usize> {
    TransposeOp::new(op)
        .permutation()
        .results
        .iter()
        .filter_map(|result| result.as_dim())
        .collect()
}

fn parse_transpose(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    state.set_attr("permutation", p.map_or_set()?);
    let ty = syntax::parse_types(p, state, "to")?;
    p.resolve_all(&[source], ty, &mut state.operands)
}

fn print_transpose(p: &mut Printer, op: OpRef) {
    let order = permutation(op);
    p.str(" ")
        .value(op.source())
        .str(" (")
        .list(0..order.len(), |p, at| p.str("d").int(at));
    p.str(") -> (")
        .list(order, |p, at| p.str("d").int(at))
        .str(")");
    p.op_attrs(op, &["permutation"])
        .str(" : ")
        .ty(op.source_type())
        .str(" to ")
        .ty(op.result_type(0));
}

fn verify_transpose(op: OpRef) -> Result {
    let source = op.source_type();
    let result = op.result_type(0);
    let order = permutation(op);
    let mut sorted = order.clone();
    sorted.sort_unstable();
    let map = TransposeOp::new(op).permutation();
    let is_permutation =
        map.symbols == 0 && map.results.len() == map.dims && sorted.into_iter().eq(0..map.dims);
    ensure!(op, is_permutation, "expected a permutation map");
    ensure!(
        op,
        source.rank() == Some(order.len()),
        "expected a permutation map of same rank as the input"
    );

    let permute = |numbers: &[i64]| Vec::from_iter(order.iter().map(|&at| numbers[at]));
    let (strides, offset) = strides_and_offset(source).unwrap_or_default();
    let layout = StridedLayout {
        strides: permute(&strides),
        offset,
    };
    let expected = view_of(
        source,
        &permute(source.shape().unwrap_or_default()),
        Some(layout),
    );
    let meaning = |ty: Type| {
        (
            ty.element(),
            ty.shape(),
            ty.memory_space(),
            strides_and_offset(ty),
        )
    };
    ensure!(
        op,
        meaning(result) == meaning(expected),
        "result type '{result}' is not equivalent to the canonical transposed input type '{}'",
        with_address_map(expected)
    );
    Ok(())
}

/// A strided memref type with its layout as an affine map, in which symbols stand for the dynamic numbers.
fn with_address_map(ty: Type) -> Type {
    let (strides, offset) = strides_and_offset(ty).unwrap_or_default();
    let shape = ty.shape().unwrap_or_default();
    let mut symbols = 0;
    let mut term = |number: i64| {
        if number != DYNAMIC {
            return AffineExpr::constant(number);
        }
        symbols += 1;
        AffineExpr::symbol(symbols - 1)
    };
    let start = term(offset);
    let address = strides
        .iter()
        .enumerate()
        .fold(start, |sum, (at, &stride)| {
            sum + AffineExpr::dim(at) * term(stride)
        });
    let map = AffineMap {
        dims: shape.len(),
        symbols,
        results: vec![address],
    };
    Type::memref(
        shape,
        ty.element_or_self(),
        Some(Attr::of(map)),
        ty.memory_space(),
    )
}

/// transpose(m) = m for the identity, and transpose(transpose(m)) = transpose(m)
fn fold_transpose(op: OpRef) -> Option<Fold> {
    let order = permutation(op);
    if order.is_sorted()
        && let Some(source) = fold::same_type(op)
    {
        return Some(source);
    }
    let inner = op
        .ir
        .def_of_kind(op.source(), Transpose)
        .filter(|inner| inner.id != op.id)?;
    let first = permutation(inner);
    let results = Vec::from_iter(order.iter().map(|&at| AffineExpr::dim(first[at])));
    let both = AffineMap {
        dims: results.len(),
        symbols: 0,
        results,
    }
    .attr();
    let source = inner.source();
    let op = op.id;
    Some(Fold::in_place(move |ir| {
        ir.set_operand(op, 0, source);
        ir.set_attr(op, "permutation", both);
    }))
}

fn verify_reshape(op: OpRef) -> Result {
    let source = op.source_type();
    let result = op.result_type(0);
    ensure!(
        op,
        source.element() == result.element(),
        "element types of source and destination memref types should be the same"
    );
    ensure!(
        op,
        source.layout().is_none(),
        "source memref type should have identity affine map"
    );
    let Some(rank) = result.rank() else {
        return Ok(());
    };
    ensure!(
        op,
        result.layout().is_none(),
        "result memref type should have identity affine map"
    );
    let Some(length) = op.operand_type(1).element_count() else {
        return Err(op.error("cannot use shape operand with dynamic length to reshape to statically-ranked memref type"));
    };
    ensure!(
        op,
        length == rank as u64,
        "length of shape operand differs from the result's memref rank"
    );
    Ok(())
}
