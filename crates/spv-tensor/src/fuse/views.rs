//! Following indices through the ops that only view the elements of a tensor.

use spv_ir::{AffineExpr, AffineOp, DYNAMIC, Op, OpRef, Result, Value};
use spv_source::memref::{Slice, reassociation};
use spv_source::mixed::{Mixed, MixedList};
use spv_source::tensor::{self, RegroupOp, RetypeOp, SliceOp, shape};

use super::rebuild::Fusion;
use crate::{indices, sizes};

/// The ranked tensor that `op` views, if it is a view.
pub fn source(op: OpRef) -> Option<Value> {
    let source = match op.kind() {
        kind if kind == tensor::Cast => RetypeOp::new(op).source(),
        kind if kind == tensor::ExtractSlice => SliceOp::new(op).source(),
        _ => RegroupOp::of(op)?.source(),
    };
    op.ir.ty(source).rank().map(|_| source)
}

/// The tensor that `op` reshapes, if it only adds or drops dimensions of size one.
pub fn unit_source(op: OpRef) -> Option<Value> {
    let source = RegroupOp::of(op)?.source();
    let [before, after] =
        [op.ir.ty(source), op.result_type(0)].map(|ty| shape(ty).iter().filter(|&&size| size != 1));
    before.eq(after).then_some(source)
}

impl Fusion<'_, '_> {
    pub(super) fn through_slice(
        &mut self,
        op: Op,
        indices: &[AffineExpr],
    ) -> Result<Vec<AffineExpr>> {
        let c = self.c;
        let slice = Slice::of(c.ir().op(op));
        let kept = SliceOp::new(c.ir().op(op))
            .kept_dimensions()
            .unwrap_or_default();
        let mut indices = indices.iter().copied();
        let mut outer = Vec::new();
        for ((&offset, &stride), is_kept) in slice.offsets.iter().zip(&slice.strides).zip(kept) {
            let index = if is_kept { indices.next() } else { None }.unwrap_or(0.into());
            let [offset, stride] = [offset, stride].map(|entry| entry.folded(&c.ir(), |_| true));
            outer.push(match (offset, stride) {
                (Mixed::Static(offset), Mixed::Static(stride)) => index * stride + offset,
                _ => {
                    let steps = sizes::multiply(c, Mixed::Dynamic(self.value(index)?), stride);
                    self.index(sizes::value(c, sizes::add(c, steps, offset)))
                }
            });
        }
        Ok(outer)
    }

    pub(super) fn through_expansion(
        &mut self,
        op: Op,
        result: Value,
        indices: &[AffineExpr],
    ) -> Result<Vec<AffineExpr>> {
        let c = self.c;
        let sizes = self.shapes.of(c, result);
        let runs = reassociation(c.ir().op(op));
        let mut joined = Vec::new();
        for run in runs {
            let run = run.into_iter().filter(|&at| sizes[at] != Mixed::Static(1));
            let (indices, sizes): (Vec<_>, Vec<_>) = run.map(|at| (indices[at], sizes[at])).unzip();
            joined.push(
                if sizes.iter().skip(1).all(|size| size.number() != DYNAMIC) {
                    let first = indices.first().copied().unwrap_or(0.into());
                    let inner = indices.iter().zip(&sizes).skip(1);
                    inner.fold(first, |position, (&index, size)| {
                        position * size.number() + index
                    })
                } else {
                    let values = self.values(&indices)?;
                    self.index(indices::linearize(c, &values, &sizes))
                },
            );
        }
        Ok(joined)
    }

    pub(super) fn through_collapse(
        &mut self,
        op: Op,
        source: Value,
        indices: &[AffineExpr],
    ) -> Result<Vec<AffineExpr>> {
        let c = self.c;
        let sizes = self.shapes.of(c, source);
        let runs = reassociation(c.ir().op(op));
        let mut split = vec![AffineExpr::from(0); sizes.len()];
        for (run, &index) in runs.iter().zip(indices) {
            let run = Vec::from_iter(
                run.iter()
                    .copied()
                    .filter(|&at| sizes[at] != Mixed::Static(1)),
            );
            let Some((&outermost, inner)) = run.split_first() else {
                continue;
            };
            if inner.iter().all(|&at| sizes[at].number() > 0) {
                let mut position = index;
                for &at in inner.iter().rev() {
                    split[at] = position.combine(AffineOp::Mod, sizes[at].number().into());
                    position = position.combine(AffineOp::FloorDiv, sizes[at].number().into());
                }
                split[outermost] = position;
            } else {
                let sizes = MixedList::from_iter(run.iter().map(|&at| sizes[at]));
                for (&at, value) in
                    run.iter()
                        .zip(indices::delinearize(c, self.value(index)?, &sizes))
                {
                    split[at] = self.index(value);
                }
            }
        }
        Ok(split)
    }
}
