//! The `gpu.subgroup_mma_*` ops. Each thread holds the whole matrix that its subgroup shares, and the first lane moves it.

use spv_ir::{Sign, Type, Value};
use spv_source::gpu::{MmaComputeOp, MmaLoadOp, MmaMatrix, MmaStoreOp};

use super::{Translator, cannot_run, case_name};
use crate::code::{Reg, Step};
use crate::collective::{Collective, Subgroup};
use crate::memory::Element;
use crate::scalar;
use crate::value::{Fallible, Format};

fn columns(matrix: Type) -> usize {
    matrix
        .get::<MmaMatrix>()
        .map_or(1, |matrix| matrix.columns as usize)
}

/// How a matrix lies in memory.
struct Rows {
    /// The elements from one row to the next.
    lead: i64,
    is_transposed: bool,
}

impl Translator<'_, '_> {
    pub(super) fn matrix(&mut self, name: &str, operands: &[Reg], results: &[Reg]) -> Fallible {
        let op = self.op;
        match name {
            "load_matrix" => {
                let load = MmaLoadOp::new(op);
                let rows = Rows { lead: load.lead_dimension(), is_transposed: load.is_transposed() };
                self.move_matrix(load.memref(), load.indices(), rows, None)?;
                let share = Collective::Subgroup(Subgroup::BroadcastFirst);
                self.push(Step::Meet(share, self.exchange(results, results)));
                Ok(())
            }
            "store_matrix" => {
                let store = MmaStoreOp::new(op);
                let rows = Rows { lead: store.lead_dimension(), is_transposed: store.is_transposed() };
                self.move_matrix(store.memref(), store.indices(), rows, Some(store.matrix()))
            }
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
            "compute" => self.multiply(results[0]),
            _ => {
                Err("depends on how a device spreads a matrix over its threads, so the CPU reference cannot run it"
                    .into())
            }
        }
    }

    /// Stores the matrix `stored`, or else loads the op's result.
    fn move_matrix(
        &mut self,
        memref: Value,
        indices: &[Value],
        rows: Rows,
        stored: Option<Value>,
    ) -> Fallible {
        let (matrix, ty) = self.moved(stored)?;
        let element = self.element_of(memref)?;
        let memref = self.operand(memref);
        let indices = self.operands(indices);
        let lead = rows.lead.saturating_mul(element.lanes as i64);
        let columns = columns(ty);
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
                let (major, minor) = if rows.is_transposed {
                    (column, row)
                } else {
                    (row, column)
                };
                let start = first
                    .saturating_mul(element.lanes as i64)
                    .saturating_add(major.saturating_mul(lead));
                cx.move_lanes(
                    stored.is_some(),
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

    /// A copy of the matrix `factor`, with elements of the format `to`.
    fn widened(&mut self, factor: Value, to: Format) -> Fallible<Reg> {
        let matrix = self.op.ir.ty(factor).get::<MmaMatrix>();
        let ty = matrix.map_or_else(cannot_run, Ok)?.element;
        let conversion =
            scalar::conversion(self.format(ty)?, to, ty.sign() != Some(Sign::Unsigned));
        let factor = self.operand(factor);
        let widened = self.temporary(factor.len);
        self.map(conversion, &[factor], widened)?;
        Ok(widened)
    }

    fn multiply(&mut self, result: Reg) -> Fallible {
        let op = self.op;
        let product = MmaComputeOp::new(op);
        let format = self.format(op.result_type(0))?;
        let a = self.widened(product.a(), format)?;
        let b = self.widened(product.b(), format)?;
        let depth = columns(op.ir.ty(product.a()));
        let columns = columns(op.result_type(0));
        let addend = self.operand(product.c());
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
