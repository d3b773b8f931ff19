//! The folds and the patterns of transfers. Those between two transfers apply to tensors, which nothing else changes.

use spv_ir::{Fold, Op, Values};

use super::fold::MAX_STEPS;
use super::*;
use crate::memref::fold_casts;
use crate::shared::{before_forgetful_cast, with_operand};

fn vector_type(transfer: OpRef) -> Type {
    if transfer.is(TransferRead) {
        transfer.result_type(0)
    } else {
        transfer.operand_type(0)
    }
}

fn base(transfer: OpRef) -> Value {
    TransferOp::new(transfer).base()
}

fn in_bounds(transfer: OpRef) -> SmallVec<[bool; 4]> {
    let flags = TransferOp::new(transfer).in_bounds();
    flags
        .iter()
        .map(|flag| flag.as_bool() == Some(true))
        .collect()
}

pub fn fold(op: OpRef) -> Option<Fold> {
    mark_in_bounds(op)
        .or_else(|| drop_full_mask(op))
        .or_else(|| fold_casts(op))
        .or_else(|| read_before_cast(op))
}

fn read_before_cast(op: OpRef) -> Option<Fold> {
    if !op.is(TransferRead) {
        return None;
    }
    Some(with_operand(op, 0, before_forgetful_cast(op.ir, base(op))?))
}

/// Notes the dimensions that constant indices and static sizes keep in bounds.
fn mark_in_bounds(op: OpRef) -> Option<Fold> {
    let old = in_bounds(op);
    if !old.contains(&false) || vector_type(op).is_scalable() {
        return None;
    }
    let dimensions = transfer_dimensions(op);
    let limits = op.ir.ty(base(op)).shape()?;
    let fits = |at: usize, axis: usize| {
        let start = op
            .ir
            .constant_int(TransferOp::new(op).indices()[axis])
            .filter(|&start| start >= 0);
        start.is_some_and(|start| start.saturating_add(shape(vector_type(op))[at]) <= limits[axis])
    };
    let is_safe = |at: usize| old[at] || dimensions[at].is_some_and(|axis| fits(at, axis));
    let all_are_safe = (0..old.len()).all(|at| dimensions[at].is_none() || is_safe(at));
    let new =
        SmallVec::<[bool; 4]>::from_iter((0..old.len()).map(|at| all_are_safe || is_safe(at)));
    if new == old {
        return None;
    }
    let op = op.id;
    let flags = Attr::array(&Vec::from_iter(new.into_iter().map(Attr::bool)));
    Some(Fold::in_place(move |ir| {
        ir.set_attr(op, "in_bounds", flags)
    }))
}

fn drop_full_mask(op: OpRef) -> Option<Fold> {
    if !uniform_mask(op.ir, TransferOp::new(op).mask()?)? {
        return None;
    }
    let mut sizes = Vec::from_iter(
        op.required(spv_ir::SEGMENT_SIZES)
            .ints()
            .map(|size| size as usize),
    );
    sizes[3] = 0;
    let operands = Values::from(&op.operands()[..op.operand_range("mask").start]);
    let op = op.id;
    Some(Fold::in_place(move |ir| {
        ir.set_operands(op, &operands);
        ir.set_segments(op, sizes);
    }))
}

/// Whether a transfer moves all its lanes to or from a tensor of scalars, as far as they are in bounds.
fn is_plain(transfer: OpRef) -> bool {
    let ty = transfer.ir.ty(base(transfer));
    let is_masked = TransferOp::new(transfer).mask().is_some() || masking_op(transfer).is_some();
    ty.is_tensor()
        && ty.element() == vector_type(transfer).element()
        && !is_masked
        && !vector_type(transfer).is_scalable()
}

/// How many elements a transfer covers along each dimension of its tensor.
fn extents(transfer: OpRef) -> Numbers {
    let mut extents = Numbers::from_elem(1, TransferOp::new(transfer).indices().len());
    for (axis, &size) in transfer_dimensions(transfer)
        .into_iter()
        .zip(shape(vector_type(transfer)))
    {
        if let Some(axis) = axis {
            extents[axis] = size;
        }
    }
    extents
}

fn cover_the_same(a: OpRef, b: OpRef) -> bool {
    is_plain(a)
        && is_plain(b)
        && TransferOp::new(a).indices() == TransferOp::new(b).indices()
        && extents(a) == extents(b)
}

fn are_disjoint(a: OpRef, b: OpRef) -> bool {
    let ranges = |transfer: OpRef| {
        let range = |(&index, size): (&Value, i64)| {
            transfer
                .ir
                .constant_int(index)
                .map(|start| start..start.saturating_add(size))
        };
        Vec::from_iter(
            TransferOp::new(transfer)
                .indices()
                .iter()
                .zip(extents(transfer))
                .map(range),
        )
    };
    let mut pairs = ranges(a)
        .into_iter()
        .zip(ranges(b))
        .filter_map(|(a, b)| a.zip(b));
    is_plain(a) && is_plain(b) && pairs.any(|(a, b)| a.end <= b.start || b.end <= a.start)
}

/// The writes that lead up to `transfer`, latest first, as far as the first that may touch its elements.
fn earlier_writes(transfer: OpRef<'_>) -> Vec<OpRef<'_>> {
    let ir = transfer.ir;
    let earlier = |later: OpRef| ir.def_of_kind(base(later), TransferWrite);
    let next = |&write: &OpRef| {
        if are_disjoint(write, transfer) {
            earlier(write)
        } else {
            None
        }
    };
    std::iter::successors(earlier(transfer), next)
        .take(MAX_STEPS)
        .collect()
}

/// read(write(v)) is v, broadcast and transposed as the two maps say
pub fn read_written_vector(ir: &mut Ir, op: Op) -> Option<()> {
    let read = ir.op(op);
    let write = earlier_writes(read)
        .pop()
        .filter(|&write| cover_the_same(write, read))?;
    if in_bounds(read).contains(&false) || in_bounds(write).contains(&false) {
        return None;
    }
    let ty = read.result_type(0);
    let written = transfer_dimensions(write);
    let added = shape(ty).len().checked_sub(written.len())?;

    // The dimensions that the write lacks come first.
    let mut unused = 0..added;
    let origin = |axis| {
        written
            .iter()
            .position(|&other| other == axis)
            .map(|at| added + at)
            .or_else(|| unused.next())
    };
    let order: Vec<usize> = transfer_dimensions(read)
        .into_iter()
        .map(origin)
        .collect::<Option<_>>()?;
    let mut sizes = Numbers::from_slice(shape(ty));
    for (&from, &size) in order.iter().zip(shape(ty)) {
        sizes[from] = size;
    }
    let repeated = ir.create(
        Broadcast,
        &[TransferOp::new(write).value()?],
        Type::vector(&sizes, ty.element_or_self()),
    );
    let order = Attr::dense_array(Type::I64, order.into_iter().map(|from| from as i64));
    ir.replace_with_new(op, Transpose, &[repeated], &[("permutation", order)]);
    Some(())
}

/// write(read(t), t) = t, and a write of all of a tensor over all of another is the first
pub fn write_what_was_read(ir: &mut Ir, op: Op) -> Option<()> {
    let write = ir.op(op);
    let read = ir.def_of_kind(TransferOp::new(write).value()?, TransferRead)?;
    let ty = ir.ty(base(write));
    let is_alike =
        ir.ty(base(read)) == ty && transfer_dimensions(read) == transfer_dimensions(write);
    let is_zero = |&index: &Value| ir.constant_int(index) == Some(0);
    let is_whole = ty.shape() == Some(&extents(write)[..])
        && TransferOp::new(write).indices().iter().all(is_zero);
    if !is_alike || !cover_the_same(read, write) || base(read) != base(write) && !is_whole {
        return None;
    }
    ir.replace_op(op, &[base(read)]);
    Some(())
}

/// An earlier write of the same elements is needless, if nothing in between can see them.
pub fn skip_overwritten(ir: &mut Ir, op: Op) -> Option<()> {
    let write = ir.op(op);
    let mut between = earlier_writes(write);
    let hidden = between
        .pop()
        .filter(|&hidden| cover_the_same(hidden, write))?;
    if !between.iter().all(|other| ir.has_one_use(other.result(0))) {
        return None;
    }
    ir.set_operand(between.last().map_or(op, |next| next.id), 1, base(hidden));
    Some(())
}
