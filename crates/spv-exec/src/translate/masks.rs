//! Masks, and the loads and stores that take one as an operand.

use spv_source::vector::{self, MaskedAccess, shape};

use super::Translator;
use crate::code::{Context, Indices, Reg};
use crate::memory::points;
use crate::scalar;
use crate::value::Fallible;

/// Whether the lane of a mask is on, or there is no mask.
pub(super) fn is_on(cx: &Context, mask: Option<Reg>) -> Fallible<bool> {
    mask.map_or(Ok(true), |mask| {
        Ok(cx[mask].defined("has a mask that is")? != 0)
    })
}

/// Moves `point` on by `distance` elements of a memref of this `shape`, in row-major order.
fn advance(point: &mut [i64], distance: i64, shape: &[i64]) {
    let mut carry = distance;
    for (axis, (index, &size)) in point.iter_mut().zip(shape).enumerate().rev() {
        *index = index.saturating_add(carry);
        if axis == 0 || size == 0 {
            break;
        }
        carry = index.div_euclid(size);
        *index = index.rem_euclid(size);
    }
}

impl Translator<'_, '_> {
    /// The mask of the `vector.mask` around the op.
    pub(super) fn outer_mask(&mut self) -> Fallible<Option<Reg>> {
        vector::masking_op(self.op)
            .map(|masking| self.reg(vector::MaskOp::new(masking).mask()))
            .transpose()
    }

    /// What the lanes get that the `vector.mask` around the op turns off.
    pub(super) fn outer_passthru(&mut self) -> Fallible<Option<Reg>> {
        let passthru =
            vector::masking_op(self.op).and_then(|masking| vector::MaskOp::new(masking).passthru());
        passthru.map(|value| self.reg(value)).transpose()
    }

    /// The lanes that both `own` and the `vector.mask` around the op turn on.
    pub(super) fn with_outer_mask(&mut self, own: Option<Reg>) -> Fallible<Option<Reg>> {
        let outer = self.outer_mask()?;
        let Some((own, outer)) = own.zip(outer) else {
            return Ok(own.or(outer));
        };
        let both = self.temporary(own.len);
        self.map(
            scalar::named("and", crate::value::Format::int(1))?,
            &[own, outer],
            both,
        )?;
        Ok(Some(both))
    }

    /// `vector.mask`. The op in its region finds the mask itself.
    pub(super) fn masking(&mut self, operands: &[Reg], results: &[Reg]) -> Fallible {
        self.yielding(self.op.region(0), results)?;
        match (vector::masked_op(self.op), operands) {
            (None, &[mask, passthru]) => self.select(mask, [passthru, results[0]], results[0]),
            _ => Ok(()),
        }
    }

    pub(super) fn create_mask(&mut self, operands: &[Reg], result: Reg) -> Fallible {
        let bounds = match self.op.attr("mask_dim_sizes") {
            Some(bounds) => bounds
                .ints()
                .map(|bound| self.index_constant(bound))
                .collect(),
            None => operands.to_vec(),
        };
        let sizes = shape(self.op.result_type(0));
        let points = Vec::from_iter(points(if sizes.is_empty() { &[1] } else { sizes }));
        self.act(move |cx| {
            let bounds = cx.indices(&bounds)?;
            for (at, point) in points.iter().enumerate() {
                let is_inside = point
                    .iter()
                    .zip(&bounds)
                    .all(|(index, bound)| index < bound);
                cx[result.lane(at)] = u64::from(is_inside).into();
            }
            Ok(())
        })
    }

    pub(super) fn masked_access(&mut self, results: &[Reg]) -> Fallible {
        let op = self.op;
        let access = MaskedAccess::of(op);
        let stores = access.stores;

        let element = self.element(op.ir.ty(access.base))?;
        let mut base = self.reg(access.base)?;
        if stores && let &[updated] = results {
            self.copy_tensor(base, updated, op.result_type(0))?;
            base = updated;
        }
        let start = self.regs(access.start)?;
        let mut value = self.reg(access.value)?;
        let mask = self.reg(access.mask)?;
        let mask = self.with_outer_mask(Some(mask))?.unwrap_or(mask);
        if !stores {
            self.assign(results, &[value])?;
            value = results[0];
        }
        let distances = match access.distances {
            Some(distances) => Some((self.reg(distances)?, self.format(op.ir.ty(distances))?)),
            None => None,
        };
        let is_packed = op.is(vector::ExpandLoad) || op.is(vector::CompressStore);
        let lanes = Vec::from_iter(points(shape(op.ir.ty(access.value))));

        self.act(move |cx| {
            let start = cx.indices(&start)?;
            let sizes = cx.memref(base).view()?.shape;
            let mut moved = 0;
            for (at, position) in lanes.iter().enumerate() {
                if !is_on(cx, Some(mask.lane(at)))? {
                    continue;
                }
                let mut point = Indices::clone(&start);
                if let Some((distances, format)) = distances {
                    let distance = cx[distances.lane(at)].defined("takes an index that is")?;
                    advance(&mut point, format.signed(distance), &sizes);
                } else if is_packed {
                    advance(&mut point, moved, &sizes);
                } else {
                    for (index, &offset) in point.iter_mut().rev().zip(position.iter().rev()) {
                        *index = index.saturating_add(offset);
                    }
                }
                cx.move_lanes(
                    stores,
                    cx.memref(base).locate(&point)?,
                    element,
                    value.lane(at),
                )?;
                moved += 1;
            }
            Ok(())
        })?;
        match self.outer_mask()?.zip(self.outer_passthru()?) {
            Some((mask, passthru)) => self.select(mask, [passthru, value], value),
            None => Ok(()),
        }
    }
}
