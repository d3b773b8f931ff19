//! Folds and canonicalizations.

use spv_ir::{Attr, DYNAMIC, Fold, Ir, Op, OpRef, Type, Value, Values, strides_and_offset};

use super::verify::{is_castable, is_static};

use super::*;
use crate::family::Family;
use crate::mixed::{Mixed, MixedList};
use crate::shared::{count_dynamic, with_operand};

/// op(cast(m)) = op(m) if m is ranked
#[inline]
pub fn fold_casts(op: OpRef) -> Option<Fold> {
    // A memref that is stored keeps its type.
    (usize::from(op.is(Store))..op.operands().len())
        .take(2)
        .find_map(|index| {
            let source = op.ir.def_of_kind(op.operand(index), Cast)?.source();
            let ty = op.ir.ty(source);
            let stays_valid = match op.kind() {
                kind if kind == Cast => is_castable(ty, op.result_type(0)),
                kind if kind == Copy => {
                    spv_ir::verify::compatible_shapes(ty, op.operand_type(1 - index))
                }
                kind if kind == Dim => ty.rank() != Some(0),

                kind if kind == Load
                    || kind == Store
                    || kind == AtomicRmw
                    || kind == Dealloc
                    || kind == Prefetch =>
                {
                    true
                }
                _ => strides_and_offset(ty)
                    .is_some_and(|(strides, _)| strides.last() != Some(&DYNAMIC)),
            };
            (ty.rank().is_some() && stays_valid).then(|| with_operand(op, index, source))
        })
}

pub fn same_type(op: OpRef) -> Option<Fold> {
    (op.source_type() == op.result_type(0)).then(|| op.source().into())
}

/// A static size is a constant, and a dynamic one is the operand that set it.
pub fn dim(op: OpRef) -> Option<Fold> {
    let dimension = usize::try_from(op.constant(1)?.as_i64()?).ok()?;
    let shape = op.source_type().shape()?;
    if *shape.get(dimension)? != DYNAMIC {
        return Some(Attr::index(shape[dimension]).into());
    }
    let source = op.operand_def(0)?;
    let earlier = count_dynamic(&shape[..dimension]);
    match source.kind() {
        kind if kind == Alloc || kind == Alloca => Some(source.operand(earlier).into()),
        kind if kind == crate::gpu::Alloc => {
            Some(crate::gpu::AllocOp::new(source).dynamic_sizes()[earlier].into())
        }
        kind if kind == SubView || kind == View => {
            Some((*source.group("sizes").get(earlier)?).into())
        }
        _ => fold_casts(op),
    }
}

/// Assuming the same alignment twice adds nothing.
pub fn assume_alignment(op: OpRef) -> Option<Fold> {
    let inner = op.ir.def_of_kind(op.source(), AssumeAlignment)?;
    (inner.props() == op.props()).then(|| op.source().into())
}

/// cast(cast(m)) = cast(m)
pub fn memory_space_cast(op: OpRef) -> Option<Fold> {
    match op.ir.def_of_kind(op.source(), MemorySpaceCast) {
        Some(inner) => Some(with_operand(op, 0, inner.source())),
        None => same_type(op),
    }
}

/// Only the buffer of the source matters, so views of it are skipped.
pub fn reinterpret_cast(op: OpRef) -> Option<Fold> {
    let starts_alike = |view: &OpRef| {
        let is_zero = |offset: &Mixed| offset.folded(op.ir, |_| true) == Mixed::Static(0);
        view.is(ReinterpretCast)
            || view.is(Cast)
            || view.is(SubView) && Slice::of(*view).offsets.iter().all(is_zero)
    };
    if let Some(view) = op.operand_def(0).filter(starts_alike) {
        return Some(with_operand(op, 0, view.source()));
    }
    let (strides, offset) = strides_and_offset(op.result_type(0))?;
    if !is_static(op.result_type(0)) || offset != 0 || strides.contains(&DYNAMIC) {
        return None;
    }
    same_type(op)
}

/// Whether `subview` takes every element of its source.
fn is_whole(subview: OpRef) -> bool {
    let slice = Slice::of(subview);
    let ir = subview.ir;
    let number = |entry: &Mixed| entry.folded(ir, |_| true).number();
    let shape = subview.source_type().shape().unwrap_or_default();
    let has_all = match ir.def_of_kind(subview.source(), SubView) {
        Some(inner) if Slice::of(inner).sizes == slice.sizes => true,
        _ => !shape.contains(&DYNAMIC) && slice.sizes.iter().map(number).eq(shape.iter().copied()),
    };
    has_all
        && slice.offsets.iter().all(|at| number(at) == 0)
        && slice.strides.iter().all(|step| number(step) == 1)
}

pub fn subview(op: OpRef) -> Option<Fold> {
    let source = same_type(op)?;
    is_whole(op).then_some(source)
}

/// Replaces `op` by `value`, cast to the type that its users expect.
pub fn replace_with_cast(ir: &mut Ir, op: Op, value: Value) {
    if ir.ty(value) == ir.op(op).result_type(0) {
        ir.replace_op(op, &[value]);
    } else {
        ir.replace_with_new(op, Cast, &[value], &[]);
    }
}

/// The type `ty` with those of its dynamic `sizes` that are constants, and the other sizes. `None` if none is.
pub fn with_constant_sizes(ir: &Ir, ty: Type, sizes: &[Value]) -> Option<(Type, Values)> {
    sizes.first()?;
    let sizes = Mixed::list(
        Attr::dense_array(Type::I64, ty.shape()?.iter().copied()),
        sizes,
    );
    let sizes = MixedList::from_iter(sizes.iter().map(|size| size.folded(ir, |size| size >= 0)));
    let (shape, operands) = Mixed::split(&sizes);
    let known = Type::memref(
        &Vec::from_iter(shape.ints()),
        ty.element()?,
        ty.layout(),
        ty.memory_space(),
    );
    (known != ty).then_some((known, operands))
}

/// alloc(%c4) : memref<?xt> = cast(alloc() : memref<4xt>)
pub fn use_constant_sizes(ir: &mut Ir, op: Op) -> Option<()> {
    let old = ir.op(op);
    let (known, operands) =
        with_constant_sizes(ir, old.result_type(0), AllocOp::new(old).dynamic_sizes())?;
    let symbols = Values::from_slice(AllocOp::new(old).symbols());
    let alignment = old.attr("alignment");
    let new = ir.create_grouped(old.kind(), &[&operands, &symbols], &[known], &[]);
    ir.update_attr(new, "alignment", alignment);
    replace_with_cast(ir, op, ir.op(new).result(0));
    Some(())
}

/// A buffer that is only written and freed is not needed.
pub fn erase_unread_allocation(ir: &mut Ir, op: Op) -> Option<()> {
    let buffer = ir.op(op).result(0);
    let is_blind = |user: OpRef| user.is(Dealloc) || user.is(Store) && user.operand(0) != buffer;
    let users: Vec<Op> = ir
        .users(buffer)
        .map(|user| is_blind(user).then_some(user.id))
        .collect::<Option<_>>()?;
    for user in users {
        ir.erase(user);
    }
    ir.erase(op);
    Some(())
}

/// Copying a buffer to itself, or no elements, does nothing.
pub fn erase_idle_copy(ir: &mut Ir, op: Op) -> Option<()> {
    let copy = ir.op(op);
    let is_empty = copy
        .operand_types()
        .any(|ty| ty.shape().is_some_and(|shape| shape.contains(&0)));
    (is_empty || CopyOp::new(copy).source() == CopyOp::new(copy).target()).then(|| ir.erase(op))
}

/// The offset, sizes and strides that the source's type states are constants.
pub fn use_static_metadata(ir: &mut Ir, op: Op) -> Option<()> {
    let source = ir.op(op).source_type();
    let (strides, offset) = strides_and_offset(source)?;
    let numbers = [offset]
        .into_iter()
        .chain(source.shape()?.iter().copied())
        .chain(strides);
    let mut changed = None;
    for (result, number) in ir.op(op).results().skip(1).zip(numbers) {
        if number != DYNAMIC && ir.is_used(result) {
            let constant = arith::index_constant(ir, number);
            ir.replace_uses(result, constant);
            changed = Some(());
        }
    }
    changed
}

/// Writes constant operands in place, and slices the source of a cast that only forgot sizes or strides.
pub fn use_constant_slice(ir: &mut Ir, op: Op) -> Option<()> {
    let old = ir.op(op);
    let kind = old.kind();
    let slice = Slice::of(old);
    let fold = |list: &[Mixed], least: i64| {
        list.iter()
            .map(|entry| entry.folded(ir, |number| number >= least))
            .collect()
    };
    let known = Slice {
        offsets: fold(&slice.offsets, 0),
        sizes: fold(&slice.sizes, 0),
        strides: fold(&slice.strides, DYNAMIC),
    };
    let cast = ir
        .def_of_kind(old.source(), Cast)
        .filter(|&cast| only_forgets(cast));
    let source = cast.unwrap_or(old).source();
    if known == slice && cast.is_none() {
        return None;
    }
    let ty = if kind == SubView {
        if known.bounds_problem(ir.ty(source).shape()?).is_some() {
            return None;
        }
        let kept = slice.kept_dimensions(old)?;
        known.subview_type(ir.ty(source), |dimension| kept[dimension])?
    } else {
        known.reinterpreted_type(ir.ty(source))
    };
    if !is_castable(ty, old.result_type(0)) {
        return None;
    }
    let new = known.create(ir, kind, source, ty);
    replace_with_cast(ir, op, new);
    Some(())
}

/// Whether the result type of `cast` states nothing that its source type does not.
pub fn only_forgets(cast: OpRef) -> bool {
    let numbers = |ty: Type| {
        let (strides, offset) = strides_and_offset(ty)?;
        Some([ty.shape()?, &strides, &[offset]].concat())
    };
    let pair = numbers(cast.source_type()).zip(numbers(cast.result_type(0)));
    pair.is_some_and(|(from, to)| {
        from.into_iter()
            .zip(to)
            .all(|(from, to)| from == to || to == DYNAMIC)
    })
}

pub fn erase_whole_subview(ir: &mut Ir, op: Op) -> Option<()> {
    let subview = ir.op(op);
    let source = subview.source();
    (is_whole(subview) && is_castable(ir.ty(source), subview.result_type(0)))
        .then(|| replace_with_cast(ir, op, source))
}

/// The memref that a `memref.reinterpret_cast` puts together again from its metadata.
fn rebuilt_source(cast: OpRef) -> Option<Value> {
    let ir = cast.ir;
    let metadata = ir.def_of_kind(cast.source(), ExtractStridedMetadata)?;
    let source = metadata.source_type();
    let (strides, offset) = strides_and_offset(source)?;
    let stated = [&[offset], source.shape()?, &strides].concat();
    let slice = Slice::of(cast);
    let given = [slice.offsets, slice.sizes, slice.strides].concat();
    let is_same = |((given, &stated), result): ((&Mixed, &i64), Value)| {
        *given == Mixed::Dynamic(result) || given.folded(ir, |_| true) == Mixed::Static(stated)
    };
    let agrees = given.len() == stated.len()
        && given
            .iter()
            .zip(&stated)
            .zip(metadata.results().skip(1))
            .all(is_same);
    (agrees && is_castable(source, cast.result_type(0))).then(|| metadata.source())
}

/// A reinterpretation of a base buffer is one of the memref that it came from, or just that memref.
pub fn undo_metadata(ir: &mut Ir, op: Op) -> Option<()> {
    let source = ir
        .def_of_kind(ir.op(op).source(), ExtractStridedMetadata)?
        .source();
    match rebuilt_source(ir.op(op)) {
        Some(source) => replace_with_cast(ir, op, source),
        None => ir.set_operand(op, 0, source),
    }
    Some(())
}

/// The metadata of a cast are those of its source, once what the cast's type states has been used.
pub fn skip_cast_of_metadata(ir: &mut Ir, op: Op) -> Option<()> {
    let source = ir.def_of_kind(ir.op(op).source(), Cast)?.source();
    strides_and_offset(ir.ty(source))?;
    ir.set_operand(op, 0, source);
    Some(())
}

/// A size of a `memref.reshape` is the element of its shape that it read.
pub fn load_reshaped_size(ir: &mut Ir, op: Op) -> Option<()> {
    let reshape = ir.def_of_kind(DimOp::new(ir.op(op)).source(), Reshape)?;
    let index = DimOp::new(ir.op(op)).index();
    // The shape may change later, so the load goes right after the reshape, where the index must exist.
    let constant = ir.constant_int(index);
    let home = ir.value_block(index);
    let is_in_scope =
        std::iter::successors(Some(reshape), |op| op.parent()).any(|op| op.block() == home);
    if constant.is_none() && (ir.def(index).is_some() || !is_in_scope) {
        return None;
    }
    let shape = reshape.operand(1);
    let element = ir.ty(shape).element()?;
    let size = ir.at(ir.after(reshape.id), |ir| {
        let index = constant.map_or(index, |index| arith::index_constant(ir, index));
        let size = ir.create(Load, &[shape, index], element);
        if element == Type::INDEX {
            size
        } else {
            ir.create(arith::IndexCast, &[size], Type::INDEX)
        }
    });
    ir.replace_op(op, &[size]);
    Some(())
}
