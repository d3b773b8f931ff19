//! The patterns that merge broadcasts, casts, slices and transpositions by their shapes alone.

use spv_ir::{Op, Values};

use super::*;
use crate::family::Family;
use crate::shared::replace;

/// The dimensions of `ty` from the first that is not 1.
fn significant(ty: Type) -> &'static [i64] {
    let shape = shape(ty);
    &shape[shape.iter().take_while(|&&size| size == 1).count()..]
}

/// The op of `kind` that gives the first operand of `op`, where no vector is scalable.
fn fixed_source(op: OpRef<'_>, kind: OpKind) -> Option<OpRef<'_>> {
    let source = op
        .ir
        .def_of_kind(op.source(), kind)
        .filter(|source| source.id != op.id)?;
    (!op.source_type().is_scalable()).then_some(source)
}

/// Whether a `vector.shape_cast` only adds or removes leading dimensions of size 1.
fn only_pads(cast: OpRef) -> bool {
    significant(cast.source_type()) == significant(cast.result_type(0))
}

pub fn to_elements(ir: &mut Ir, vector: Value) -> Values {
    let ty = ir.ty(vector);
    let op = ir.create_op(
        ToElements,
        &[vector],
        &vec![ty.element_or_self(); lane_count(ty)],
        &[],
    );
    ir.op(op).results().collect()
}

/// broadcast(shape_cast(v)) = broadcast(v), if the cast only pads
pub fn broadcast_uncast(ir: &mut Ir, op: Op) -> Option<()> {
    let cast = fixed_source(ir.op(op), ShapeCast).filter(|&cast| only_pads(cast))?;
    if shape(cast.source_type()).len() > shape(ir.op(op).result_type(0)).len() {
        return None;
    }
    replace(ir, op, Broadcast, &[cast.source()])
}

/// shape_cast(broadcast(v)) is shape_cast(v) if nothing is repeated, and broadcast(v) if only whole copies are
pub fn cast_of_broadcast(ir: &mut Ir, op: Op) -> Option<()> {
    let cast = ir.op(op);
    let source = fixed_source(cast, Broadcast)?.source();
    let from = Some(ir.ty(source)).filter(|ty| ty.is_vector())?;
    let to = cast.result_type(0);
    if lane_count(from) == lane_count(to) {
        return replace(ir, op, ShapeCast, &[source]);
    }
    let repeats_whole = [cast.source_type(), to]
        .iter()
        .all(|&ty| shape(ty).ends_with(significant(from)));
    if !repeats_whole || shape(from).len() > shape(to).len() {
        return None;
    }
    replace(ir, op, Broadcast, &[source])
}

/// extract(broadcast(v)) is a broadcast of v, or a part of v
pub fn extract_from_broadcast(ir: &mut Ir, op: Op) -> Option<()> {
    let this = ir.op(op);
    let pads = |cast: &OpRef| {
        only_pads(*cast) && shape(cast.source_type()).len() <= shape(cast.result_type(0)).len()
    };
    let source = ir
        .def_of_kind(this.source(), Broadcast)
        .or_else(|| fixed_source(this, ShapeCast).filter(pads))?
        .source();
    let from = shape(ir.ty(source));
    let ty = this.result_type(0);
    let position = position(this);
    if ty != verify::extracted_type(this.source_type(), position.len()) {
        return None;
    }
    if ty.is_vector() && from.len() <= shape(ty).len() {
        return replace(ir, op, Broadcast, &[source]);
    }
    if !ir.ty(source).is_vector() || !from.ends_with(shape(ty)) {
        return None;
    }
    let added = shape(this.source_type()).len() - from.len();
    let within = |(&index, &size): (&Mixed, &i64)| if size == 1 { Mixed::Static(0) } else { index };
    let (numbers, mut operands) = Mixed::split(&MixedList::from_iter(
        position[added..].iter().zip(from).map(within),
    ));
    operands.insert(0, source);
    ir.replace_with_new(op, Extract, &operands, &[("static_position", numbers)]);
    Some(())
}

/// extract(shape_cast(v)) = shape_cast(v), if it takes all elements
pub fn extract_all_of_cast(ir: &mut Ir, op: Op) -> Option<()> {
    let source = fixed_source(ir.op(op), ShapeCast)?.source();
    let ty = ir.op(op).result_type(0);
    if !ty.is_vector() || lane_count(ty) != lane_count(ir.ty(source)) {
        return None;
    }
    replace(ir, op, ShapeCast, &[source])
}

/// The elements of a broadcast are those of its source, repeated.
pub fn elements_of_broadcast(ir: &mut Ir, op: Op) -> Option<()> {
    let broadcast =
        fixed_source(ir.op(op), Broadcast).filter(|source| source.source_type().is_vector())?;
    let source = broadcast.source();
    let lanes = Vec::from_iter(LaneMap::of(ir, broadcast.result(0))?.lanes());
    let elements = to_elements(ir, source);
    let element = |lane| {
        if let Lane::Of(_, lane) = lane {
            Some(elements[lane])
        } else {
            None
        }
    };
    ir.replace_op(
        op,
        &Values::from_iter(lanes.into_iter().filter_map(element)),
    );
    Some(())
}

/// The offset of a `vector.extract_strided_slice` along every dimension.
fn all_offsets(slice: OpRef) -> Numbers {
    let mut offsets = numbers(slice, "offsets");
    offsets.resize(shape(slice.result_type(0)).len(), 0);
    offsets
}

fn replace_with_slice(ir: &mut Ir, op: Op, source: Value, offsets: &[i64]) -> Option<()> {
    let slice = extract_slice(ir, source, offsets, shape(ir.op(op).result_type(0)));
    ir.replace_op(op, &[slice]);
    Some(())
}

/// A slice that lies within an inserted vector is a slice of that.
pub fn slice_of_insert(ir: &mut Ir, op: Op) -> Option<()> {
    let slice = ir.op(op);
    let mut insert = fixed_source(slice, InsertStridedSlice)?;
    let offsets = all_offsets(slice);
    let sizes = shape(slice.result_type(0));
    for _ in 0..fold::MAX_STEPS {
        let inserted = Some(shape(ir.ty(InsertSliceOp::new(insert).value())))
            .filter(|inserted| inserted.len() == sizes.len())?;
        let within = Numbers::from_iter(
            offsets
                .iter()
                .zip(numbers(insert, "offsets"))
                .map(|(at, start)| at - start),
        );
        let mut axes = 0..sizes.len();
        if axes
            .clone()
            .all(|at| within[at] >= 0 && within[at] + sizes[at] <= inserted[at])
        {
            return replace_with_slice(ir, op, InsertSliceOp::new(insert).value(), &within);
        }
        axes.find(|&at| within[at] + sizes[at] <= 0 || within[at] >= inserted[at])?;
        insert = ir.def_of_kind(InsertSliceOp::new(insert).dest(), InsertStridedSlice)?;
    }
    None
}

/// slice(slice(v)) = slice(v)
pub fn slice_of_slice(ir: &mut Ir, op: Op) -> Option<()> {
    let inner = fixed_source(ir.op(op), ExtractStridedSlice)?;
    let offsets = Numbers::from_iter(
        all_offsets(inner)
            .iter()
            .zip(all_offsets(ir.op(op)))
            .map(|(a, b)| a + b),
    );
    replace_with_slice(ir, op, inner.source(), &offsets)
}

/// slice(broadcast(v)) = broadcast(slice(v))
pub fn slice_of_broadcast(ir: &mut Ir, op: Op) -> Option<()> {
    let slice = ir.op(op);
    let mut source = fixed_source(slice, Broadcast)?.source();
    let from = shape(ir.ty(source));
    let to = shape(slice.result_type(0));
    let wanted = all_offsets(slice)
        .into_iter()
        .zip(to.iter().copied())
        .skip(to.len() - from.len());
    let (offsets, sizes): (Numbers, Numbers) = wanted
        .zip(from)
        .map(|(range, &size)| if size == 1 { (0, 1) } else { range })
        .unzip();
    if sizes[..] != *from {
        source = extract_slice(ir, source, &offsets, &sizes);
    }
    replace(ir, op, Broadcast, &[source])
}

/// A slice that is one whole row, plane or the like is a `vector.extract` in another shape.
pub fn slice_to_extract(ir: &mut Ir, op: Op) -> Option<()> {
    let slice = ir.op(op);
    let from = shape(slice.source_type());
    let to = shape(slice.result_type(0));
    let listed = numbers(slice, "offsets").len();
    let mut depth = (0..listed).rfind(|&at| from[at] != to[at])? + 1;
    if slice.source_type().is_scalable()
        || depth == from.len()
        || to[..depth].iter().any(|&size| size != 1)
    {
        return None;
    }
    while depth + 1 < listed && to[depth] == 1 {
        depth += 1;
    }
    let row = extract(ir, slice.source(), &all_offsets(slice)[..depth]);
    replace(ir, op, ShapeCast, &[row])
}

/// transpose(broadcast(v)) = broadcast(v), if only repeated dimensions move, and none past one of v
pub fn transpose_of_broadcast(ir: &mut Ir, op: Op) -> Option<()> {
    let source = fixed_source(ir.op(op), Broadcast)?.source();
    let order = TransposeOp::new(ir.op(op)).permutation();
    let sizes = shape(ir.ty(source));
    let added = order.len() - sizes.len();
    let is_fixed =
        |at: usize| order[at] == at as i64 && order[..at].iter().all(|&from| from < at as i64);
    if !(0..sizes.len()).all(|at| sizes[at] == 1 || is_fixed(added + at)) {
        return None;
    }
    replace(ir, op, Broadcast, &[source])
}

/// transpose(shape_cast(v)) = shape_cast(v), if only dimensions of size 1 move
pub fn transpose_of_cast(ir: &mut Ir, op: Op) -> Option<()> {
    let transpose = ir.op(op);
    let source = fixed_source(transpose, ShapeCast)?.source();
    let sizes = shape(transpose.source_type());
    if !TransposeOp::new(transpose)
        .permutation()
        .into_iter()
        .filter(|&from| sizes[from as usize] != 1)
        .is_sorted()
    {
        return None;
    }
    replace(ir, op, ShapeCast, &[source])
}
