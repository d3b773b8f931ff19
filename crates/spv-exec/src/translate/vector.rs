//! The ops of vector. Most only move lanes, and which ones is settled here.

use spv_ir::Type;
use spv_source::vector::{self, shape};

use super::{Translator, cannot_run};
use crate::code::{Context, Reg, slots};
use crate::memory::points;

use crate::value::{Fallible, Lane, require};

/// The row-major position of `point` in `shape`.
pub(super) fn linear(point: impl IntoIterator<Item = i64>, shape: &[i64]) -> usize {
    point
        .into_iter()
        .zip(shape)
        .fold(0, |position, (index, size)| position * size + index) as usize
}

/// Which of the equal parts of a value of this `shape` the registers select. `None` if they are poison or outside it.
fn part(cx: &Context, position: &[Reg], shape: &[i64]) -> Option<usize> {
    let point = cx.indices(position).ok()?;
    point
        .iter()
        .zip(shape)
        .all(|(index, &size)| (0..size).contains(index))
        .then(|| linear(point, shape))
}

impl Translator<'_, '_> {
    pub(super) fn vector(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        match name {
            "load" | "store" => {
                let access = vector::AccessOp::new(op);
                return self.access(
                    access.base(),
                    self.operands(access.indices()),
                    access.value(),
                );
            }
            "transfer_read" | "transfer_write" => {
                return self.transfer(self.operand(vector::TransferOp::new(op).base()));
            }
            "reduction" | "multi_reduction" | "outerproduct" | "contract" => {
                return self.combining(name, operands, results);
            }
            "scan" => return self.scan(results),
            "mask" => return self.masking(operands, results),
            "create_mask" | "constant_mask" => return self.create_mask(operands, results[0]),
            "maskedload" | "maskedstore" | "gather" | "scatter" | "expandload"
            | "compressstore" => return self.masked_access(results),
            "type_cast" => return self.reinterpret(name, operands, results),
            "step" => {
                for (slot, index) in results[0].slots().zip(0..) {
                    self.function.image[slot] = index.into();
                }
                return Ok(());
            }
            _ => {}
        }
        let (&[source, ..], &[result, ..]) = (operands, results) else {
            return cannot_run();
        };
        let from = shape(op.operand_type(0));
        let to = shape(op.result_type(0));
        match name {
            "from_elements" | "to_elements" | "shape_cast" => {
                self.copy(slots(results), slots(operands))
            }
            "broadcast" => self.gather(source, result, |point| {
                linear(
                    point[to.len() - from.len()..]
                        .iter()
                        .zip(from)
                        .map(|(index, size)| index % size),
                    from,
                )
            }),
            "transpose" => {
                let permutation = vector::TransposeOp::new(op).permutation();
                self.gather(source, result, |point| {
                    let mut original = vec![0; point.len()];
                    for (&axis, &index) in permutation.iter().zip(point) {
                        original[axis as usize] = index;
                    }
                    linear(original, from)
                })
            }
            "extract_strided_slice" => {
                let offsets = vector::ExtractSliceOp::new(op).offsets();
                let moved = |(axis, index): (usize, &i64)| index + offsets.get(axis).unwrap_or(&0);
                self.gather(source, result, |point| {
                    linear(point.iter().enumerate().map(moved), from)
                })
            }
            "insert_strided_slice" => {
                let insert = vector::InsertSliceOp::new(op);
                let offsets = insert.offsets();
                let outer = to.len() - from.len();
                let target = |point: Vec<i64>| {
                    let padded = std::iter::repeat_n(0, outer).chain(point);
                    result.start
                        + linear(
                            padded.zip(&offsets).map(|(index, offset)| index + offset),
                            to,
                        )
                };
                self.assign(results, &[self.operand(insert.dest())])?;
                self.copy(points(from).map(target), source.slots())
            }
            "shuffle" => {
                let mask = vector::ShuffleOp::new(op).mask();
                let both = slots(operands);
                let poison = self.constant(Lane::poison(op.id));
                let row = result.len / mask.len().max(1);
                let lane = |at: usize| {
                    usize::try_from(mask[at / row])
                        .map_or(poison.start, |chosen| both[chosen * row + at % row])
                };
                self.copy(result.slots(), (0..result.len).map(lane))
            }
            "interleave" => self.copy(
                result.slots(),
                (0..result.len).map(|at| operands[at % 2].start + at / 2),
            ),
            "deinterleave" => self.copy(
                (0..source.len).map(|at| results[at % 2].start + at / 2),
                source.slots(),
            ),
            "extract" => self.extract(source, from, result),
            "insert" => {
                let position = self.mixed(&vector::position(op))?;
                self.assign(results, &[self.operand(vector::InsertOp::new(op).dest())])?;
                let origin = op.id;
                self.act(move |cx| {
                    match part(cx, &position, to) {
                        Some(at) => cx
                            .frame
                            .copy_within(source.slots(), result.start + at * source.len),
                        None => cx.frame[result.slots()].fill(Lane::poison(origin)),
                    }
                    Ok(())
                })
            }
            "bitcast" => self.bitcast(source, result),
            _ => cannot_run(),
        }
    }

    /// Fills each point of the result from the lane of `source` that `lane` names.
    fn gather(&mut self, source: Reg, result: Reg, lane: impl Fn(&[i64]) -> usize) -> Fallible {
        self.copy(
            result.slots(),
            points(shape(self.op.result_type(0))).map(|point| source.start + lane(&point)),
        )
    }

    fn extract(&mut self, source: Reg, shape: &'static [i64], result: Reg) -> Fallible {
        let origin = self.op.id;
        let position = self.mixed(&vector::position(self.op))?;
        self.act(move |cx| {
            if let Some(start) = part(cx, &position, shape).map(|at| source.start + at * result.len)
            {
                cx.frame
                    .copy_within(start..start + result.len, result.start);
                return Ok(());
            }
            cx.frame[result.slots()].fill(Lane::poison(origin));
            Ok(())
        })
    }

    /// Regroups the bits, of which the first lane has the lowest.
    pub(super) fn bitcast(&mut self, source: Reg, result: Reg) -> Fallible {
        let width = |ty: Type| self.format(ty).map(|format| format.width as usize);
        let from = width(self.op.operand_type(0))?;
        let to = width(self.op.result_type(0))?;
        require!(
            from * source.len == to * result.len,
            "changes the number of bits at this index width"
        );
        self.act(move |cx| {
            for at in 0..result.len {
                cx[result.lane(at)] =
                    (at * to..(at + 1) * to).rfold(Lane::default(), |high, bit| {
                        let lane = cx[source.lane(bit / from)];
                        Lane {
                            bits: high.bits << 1 | lane.bits >> (bit % from) & 1,
                            poison: high.poison.or(lane.poison),
                        }
                    });
            }
            Ok(())
        })
    }
}
