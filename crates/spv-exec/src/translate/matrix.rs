//! The `gpu.subgroup_mma_*` ops. Each thread holds the whole matrix that its subgroup shares, and the first lane moves it.

use spv_ir::{Attr, Sign, Type};
use spv_source::gpu::MmaMatrix;

use super::{Translator, cannot_run, case_name};
use crate::code::{Reg, Step};
use crate::collective::{Collective, Subgroup};
use crate::memory::Element;
use crate::scalar;
use crate::value::Fallible;

fn columns(matrix: Type) -> usize {
    matrix
        .get::<MmaMatrix>()
        .map_or(1, |matrix| matrix.columns as usize)
}

impl Translator<'_, '_> {
    pub(super) fn matrix(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        match name {
            "load_matrix" => {
                self.move_matrix(0, operands, results[0], op.result_type(0))?;
                let share = Collective::Subgroup(Subgroup::BroadcastFirst);
                self.push(Step::Meet(share, self.exchange(results, results)));
                Ok(())
            }
            "store_matrix" => self.move_matrix(1, operands, operands[0], op.operand_type(0)),
            "constant_matrix" => self.copy(results[0].slots(), std::iter::repeat(operands[0].start)),
            "elementwise" if operands.iter().any(|operand| operand.len != results[0].len) || operands.is_empty() => {
                cannot_run()
            }
            "elementwise" => {
                let from = self.format(op.operand_type(0))?;
                let to = self.format(op.result_type(0))?;
                let operation = match case_name(op.required("opType")).unwrap_or_default() {
                    "extf" => scalar::conversion(from, to, true),
                    name => scalar::named(name, from)?,
                };
                self.map(operation, operands, results[0])
            }
            "compute" => self.multiply(operands, results[0]),
            _ => {
                Err("depends on how a device spreads a matrix over its threads, so the CPU reference cannot run it"
                    .into())
            }
        }
    }

    /// Loads or stores `matrix`, by whether the memref is operand 0 or 1.
    fn move_matrix(&mut self, at: usize, operands: &[Reg], matrix: Reg, ty: Type) -> Fallible {
        let memref = operands[at];
        let indices = operands[at + 1..].to_vec();
        let element = self.element(self.op.operand_type(at))?;
        let lead = self
            .op
            .attr("leadDimension")
            .and_then(Attr::as_i64)
            .unwrap_or(0)
            .saturating_mul(element.lanes as i64);
        let columns = columns(ty);
        let is_transposed = self.op.attr("transpose").is_some();
        let subgroup_size = self.options.subgroup_size;
        self.act(move |cx| {
            if cx
                .local
                .place
                .is_some_and(|place| place.rank % subgroup_size != 0)
            {
                return Ok(());
            }
            let (memory, first) = cx.memref(memref).locate(&cx.indices(&indices)?)?;
            for lane in 0..matrix.len {
                let row = (lane / columns) as i64;
                let column = (lane % columns) as i64;
                let (major, minor) = if is_transposed {
                    (column, row)
                } else {
                    (row, column)
                };
                let start = first
                    .saturating_mul(element.lanes as i64)
                    .saturating_add(major.saturating_mul(lead));
                cx.move_lanes(
                    at == 1,
                    (memory, start.saturating_add(minor)),
                    Element {
                        lanes: 1,
                        ..element
                    },
                    matrix.lane(lane),
                )?;
            }
            Ok(())
        })
    }

    fn multiply(&mut self, operands: &[Reg], result: Reg) -> Fallible {
        let op = self.op;
        let format = self.format(self.op.result_type(0))?;
        let a = self.temporary(operands[0].len);
        let b = self.temporary(operands[1].len);
        for (at, widened) in [a, b].into_iter().enumerate() {
            let ty = op
                .operand_type(at)
                .get::<MmaMatrix>()
                .map_or_else(cannot_run, Ok)?
                .element;
            self.map(
                scalar::conversion(self.format(ty)?, format, ty.sign() != Some(Sign::Unsigned)),
                &operands[at..=at],
                widened,
            )?;
        }
        let depth = columns(op.operand_type(0));
        let columns = columns(op.result_type(0));
        let addend = operands[2];
        let origin = op.id;
        let times = scalar::named("mul", format)?;
        let plus = scalar::named("add", format)?;
        self.act(move |cx| {
            for at in 0..result.len {
                cx[result.lane(at)] = (0..depth).try_fold(cx[addend.lane(at)], |sum, k| {
                    let left = cx[a.lane(at / columns * depth + k)];
                    let right = cx[b.lane(k * columns + at % columns)];
                    plus.combine(sum, times.combine(left, right, origin)?, origin)
                })?;
            }
            Ok(())
        })
    }
}
