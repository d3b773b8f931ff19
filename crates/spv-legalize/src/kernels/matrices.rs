//! `gpu.subgroup_mma_*` for targets without cooperative matrices.
//!
//! The lanes of a subgroup form a grid, which is laid over an accumulator again and again: each lane holds the
//! elements that fall on it. Of a left factor it holds the whole rows of those, and of a right one the whole columns.
//! So a product needs nothing from other lanes.

use smallvec::smallvec;
use spv_ir::{Ir, Op, OpKind, Result, Sign, Type, Value, Values, ensure};
use spv_source::arith::{self, FastMath};
use spv_source::gpu::{self, Dimension, Elementwise, MatrixRole, MmaElementwiseOp, MmaMatrix};

use crate::expander::expand;
use crate::expander::leading;
use crate::{Code, Expansion, MAX_LANES, Subgroups, Types, unsupported};

/// The lanes that share a matrix, unless the kernel's subgroups have another size.
const USUAL_LANES: i64 = 32;

/// Replaces the matrices of `kernel`.
pub fn emulate_matrices(ir: &mut Ir, kernel: Op) -> Result {
    let makers = ir
        .op(kernel)
        .find_all(|op| op.result_types().any(Type::is::<MmaMatrix>));
    if makers.is_empty() {
        return Ok(());
    }
    for op in makers.into_iter().map(|op| ir.op(op)) {
        let fits = |matrix: &MmaMatrix| {
            (1..=MAX_LANES as i64).contains(&matrix.rows.saturating_mul(matrix.columns))
        };
        ensure!(
            op,
            op.result_types().filter_map(Type::get).all(fits),
            "makes a matrix, which must have 1 to {MAX_LANES} elements on a target without CooperativeMatrixKHR"
        );
    }
    let start = ir.start_of(gpu::FuncOp::new(ir.op(kernel)).body());
    let mut grid = ir.at(start, |ir| Grid::new(&Code::new(ir), kernel));
    expand(ir, kernel, &mut grid)
}

/// One axis of the grid of lanes.
#[derive(Clone, Copy)]
struct Axis {
    lanes: i64,
    /// Where along it this lane is.
    own: Value,
}

struct Grid {
    rows: Axis,
    columns: Axis,
}

impl Grid {
    fn new(c: &Code, kernel: Op) -> Self {
        let block = gpu::FuncOp::new(c.ir().op(kernel))
            .block_size()
            .unwrap_or_default();
        let subgroups = c
            .attr(kernel, Subgroups::ATTR)
            .and_then(Subgroups::from_attr);
        let size = subgroups.map(|subgroups| i64::from(subgroups.size));
        let lanes = size
            .unwrap_or(USUAL_LANES)
            .min(block.iter().product())
            .max(1);
        let mut thread = c.index(0);
        for (axis, size) in [Dimension::X, Dimension::Y, Dimension::Z]
            .into_iter()
            .zip(block)
            .rev()
        {
            let id = gpu::coordinate(&mut c.edit(), gpu::ThreadId, axis);
            thread = c.add(c.mul(thread, size), id);
        }
        // As square as can be, since that shares the fewest elements of the factors.
        let rows = (1..=lanes.isqrt())
            .rfind(|rows| lanes % rows == 0)
            .unwrap_or(1);
        let columns = lanes / rows;
        Self {
            rows: Axis {
                lanes: rows,
                own: c.div(c.rem(thread, lanes), columns),
            },
            columns: Axis {
                lanes: columns,
                own: c.rem(thread, columns),
            },
        }
    }

    /// The axis that the rows of `matrix` are spread along, if any, and that of its columns.
    fn axes(&self, matrix: &MmaMatrix) -> [Option<Axis>; 2] {
        match matrix.role {
            MatrixRole::A => [Some(self.rows), None],
            MatrixRole::B => [None, Some(self.columns)],
            MatrixRole::C => [Some(self.rows), Some(self.columns)],
        }
    }

    /// How many rows and columns of `matrix` each lane holds.
    fn share(&self, matrix: &MmaMatrix) -> [usize; 2] {
        let [rows, columns] = self
            .axes(matrix)
            .map(|axis| axis.map_or(1, |axis| axis.lanes as usize));
        [
            (matrix.rows as usize).div_ceil(rows),
            (matrix.columns as usize).div_ceil(columns),
        ]
    }

    /// Calls `visit` with the indices of each element that this lane holds of the matrix in memory that `op` accesses,
    /// and with a condition if it may lie outside the matrix. `place` is the memref, and then the corner's indices.
    fn for_each_element(
        &self,
        c: &Code,
        op: Op,
        matrix: &MmaMatrix,
        place: &[Value],
        mut visit: impl FnMut(&[Value], Option<Value>),
    ) {
        let lead = gpu::MmaAccessOp::new(c.ir().op(op)).lead_dimension();
        let strides = if gpu::MmaAccessOp::new(c.ir().op(op)).is_transposed() {
            [1, lead]
        } else {
            [lead, 1]
        };
        let axes = self.axes(matrix);
        let sizes = [matrix.rows, matrix.columns];
        let [rows, columns] = [0, 1].map(|side| {
            let line = |index: usize| {
                let Some(axis) = axes[side] else {
                    return (c.index(index as i64 * strides[side]), None);
                };
                let first = index as i64 * axis.lanes;
                let line = c.add(axis.own, first);
                let is_inside =
                    (first + axis.lanes > sizes[side]).then(|| c.below(line, sizes[side]));
                let line = if is_inside.is_some() {
                    c.min(line, sizes[side] - 1)
                } else {
                    line
                };
                (c.mul(line, strides[side]), is_inside)
            };
            Vec::from_iter((0..self.share(matrix)[side]).map(line))
        });
        // The last stride is 1, and flattening lets the last index run on into the next rows.
        let last = place.len() - 2;
        for &(row, has_row) in &rows {
            for &(column, has_column) in &columns {
                let mut indices = Values::from_slice(&place[1..]);
                indices[last] = c.add(indices[last], c.add(row, column));
                visit(
                    &indices,
                    has_row
                        .into_iter()
                        .chain(has_column)
                        .reduce(|row, column| c.and(row, column)),
                );
            }
        }
    }

    fn multiply_add(&self, c: &Code, op: Op, operands: &[Values]) -> Option<Values> {
        let matrix = |index| c.operand_type(op, index).get::<MmaMatrix>();
        let element = scalar_type(matrix(2)?);
        let factors = |index| -> Option<Values> {
            let from = matrix(index)?.element;
            let signed = from.sign() != Some(Sign::Unsigned);
            let convert = |&factor: &Value| c.formula([factor], |[x]| x.resize(element, signed));
            (from.is_float() == element.is_float())
                .then(|| operands[index].iter().map(convert).collect())
        };
        let [left, right] = [factors(0)?, factors(1)?];
        let depth = matrix(0)?.columns as usize;
        let columns = self.share(matrix(2)?)[1];
        let step = |sum, a, b| {
            if !element.is_float() {
                return c.add(sum, c.mul(a, b));
            }
            let flags = [("fastmath", FastMath::Contract.attr())];
            let product = c.edit().create_with(arith::MulF, &[a, b], element, &flags);
            c.edit()
                .create_with(arith::AddF, &[sum, product], element, &flags)
        };
        let dot = |(at, &start): (usize, &Value)| {
            let row = at / columns;
            let column = at % columns;
            (0..depth).fold(start, |sum, k| {
                step(sum, left[row * depth + k], right[k * columns + column])
            })
        };
        let [_, _, accumulator] = leading(operands);
        Some(accumulator.iter().enumerate().map(dot).collect())
    }

    fn elementwise(&self, c: &Code, op: Op, operands: &[Values]) -> Option<Values> {
        let result = c.result_type(op).get::<MmaMatrix>()?;
        let element = scalar_type(result);
        let operation = MmaElementwiseOp::new(c.ir().op(op)).operation();
        let (kind, arity, takes_floats) = scalar_op(operation);
        let fits = |ty: Type| {
            ty.get::<MmaMatrix>().is_some_and(|operand| {
                let converts =
                    operand.element.is_float() && operand.element.bits() < element.bits();
                (operand.role, operand.rows, operand.columns)
                    == (result.role, result.rows, result.columns)
                    && if kind == arith::ExtF {
                        converts
                    } else {
                        operand.element == result.element
                    }
            })
        };
        if operands.len() != arity
            || element.is_float() != takes_floats
            || !c.ir().op(op).operand_types().all(fits)
        {
            return None;
        }
        let compute = |at: usize| {
            let mut scalars = Values::from_iter(operands.iter().map(|all| all[at]));
            if operation == Elementwise::NegateS {
                scalars.insert(0, c.int(element, 0));
            }
            c.create(kind, &scalars, element)
        };
        Some((0..operands[0].len()).map(compute).collect())
    }

    fn split(&self, c: &Code, op: Op, operands: &[Values]) -> Option<Values> {
        let kind = c.ir().op(op).kind();
        let matrix = {
            let ir = c.ir();
            ir.op(op)
                .result_types()
                .chain(ir.op(op).operand_types())
                .find_map(Type::get::<MmaMatrix>)?
        };
        let element = scalar_type(matrix);
        let is_memory = |place: &[Value]| {
            let ty = c.ty(place[0]);
            ty.element() == Some(element) && ty.rank() == Some(place.len() - 1) && place.len() > 1
        };
        let (first, others) = operands.split_first()?;
        let mut results = Values::new();
        match kind {
            _ if kind == gpu::SubgroupMmaLoadMatrix && is_memory(&operands.concat()) => {
                let place = operands.concat();
                self.for_each_element(c, op, matrix, &place, |indices, _| {
                    results.push(c.load(place[0], indices))
                });
            }
            _ if kind == gpu::SubgroupMmaStoreMatrix && is_memory(&others.concat()) => {
                let place = others.concat();
                let mut rest = &first[..];
                self.for_each_element(c, op, matrix, &place, |indices, is_inside| {
                    let store = || c.store(rest[0], place[0], indices);
                    match is_inside {
                        Some(is_inside) => c.when(is_inside, store),
                        None => store(),
                    }
                    rest = &rest[1..];
                });
            }
            _ if kind == gpu::SubgroupMmaCompute => return self.multiply_add(c, op, operands),
            _ if kind == gpu::SubgroupMmaElementwise => return self.elementwise(c, op, operands),
            _ if kind == gpu::SubgroupMmaConstantMatrix && c.ty(first[0]) == element => {
                results.resize(self.share(matrix).iter().product(), first[0]);
            }
            // Only an accumulator's elements belong to one lane each.
            _ if matrix.role != MatrixRole::C => return None,
            _ if kind == gpu::SubgroupMmaExtractThreadLocal
                && let [index] = others =>
            {
                results.push(c.pick(index[0], first));
            }
            _ if kind == gpu::SubgroupMmaInsertThreadLocal
                && let [elements, index] = others =>
            {
                let replace =
                    |(at, &old): (i64, &Value)| c.select(c.eq(index[0], at), first[0], old);
                results.extend((0..).zip(elements).map(replace));
            }
            _ => return None,
        }
        Some(results)
    }
}

/// A matrix may have signed or unsigned elements, which `arith` has not.
fn scalar_type(matrix: &MmaMatrix) -> Type {
    match matrix.element {
        element if element.is_int() => Type::int(element.constant_bits()),
        element => element,
    }
}

/// The op on scalars, how many matrices go into it, and whether it gives floats.
fn scalar_op(operation: Elementwise) -> (OpKind, usize, bool) {
    match operation {
        Elementwise::AddF => (arith::AddF, 2, true),
        Elementwise::SubF => (arith::SubF, 2, true),
        Elementwise::MulF => (arith::MulF, 2, true),
        Elementwise::DivF => (arith::DivF, 2, true),
        Elementwise::MaxF => (arith::MaximumF, 2, true),
        Elementwise::MinF => (arith::MinimumF, 2, true),
        Elementwise::NegateF => (arith::NegF, 1, true),
        Elementwise::ExtF => (arith::ExtF, 1, true),
        Elementwise::AddI => (arith::AddI, 2, false),
        Elementwise::SubI => (arith::SubI, 2, false),
        Elementwise::MulI => (arith::MulI, 2, false),
        Elementwise::DivS => (arith::DivSI, 2, false),
        Elementwise::DivU => (arith::DivUI, 2, false),
        Elementwise::NegateS => (arith::SubI, 1, false),
    }
}

impl Expansion for Grid {
    fn parts(&self, ty: Type) -> Option<Types> {
        let matrix = ty.get::<MmaMatrix>()?;
        Some(smallvec![scalar_type(matrix); self.share(matrix).iter().product()])
    }

    fn rewrite(&mut self, c: &Code, op: Op, operands: &[Values]) -> Result<Values> {
        self.split(c, op, operands).ok_or_else(|| {
            unsupported(
                c,
                op,
                "emulate a matrix of this type for a target without CooperativeMatrixKHR",
            )
        })
    }
}
