//! The products of a tile by the matrix instructions of subgroups.
//!
//! The tile is cut into *parts* of two by two matrices, and each subgroup takes one. A block with too few subgroups
//! goes over the terms again, so any subgroup size gives the same sums.

use spv_ir::{Attr, Type, Value, Values};
use spv_legalize::Code;
use spv_source::gpu::{self, MatrixRole, MmaMatrix, Reduction};

use super::tiling::{DEPTH, Edge};
use crate::launch::combiner::neutral;
use crate::launch::kernel::{Thread, guarded};

/// The matrices of a part, by their row and column within it.
const QUARTERS: [[i64; 2]; 4] = [[0, 0], [0, 1], [1, 0], [1, 1]];

pub struct Matrices<'a, 'ir> {
    pub thread: &'a Thread<'a, 'ir>,
    /// The rows and the columns of each matrix.
    pub size: i64,
    pub edges: [Edge; 2],
    /// The terms of each factor, line by line.
    pub slabs: [Value; 2],
}

impl Matrices<'_, '_> {
    /// The whole tile, row by row in workgroup memory. `over_slabs` folds its last argument over all slabs.
    pub fn tile(
        &self,
        over_slabs: impl Fn(&[Value], &dyn Fn(&[Value]) -> Values) -> Values,
    ) -> Value {
        let c = self.thread.c;
        let [height, width] = self.edges.map(Edge::length);
        let tile = self.thread.shared_array(height * width, Type::F32);
        let across = width / (2 * self.size);
        let parts = height / (2 * self.size) * across;
        let subgroups = c.create(gpu::NumSubgroups, &[], Type::INDEX);
        let own = c.create(gpu::SubgroupId, &[], Type::INDEX);
        let rounds = c.div(c.add(subgroups, parts - 1), subgroups);
        c.repeat(rounds, &[], |round, _| {
            let part = c.add(c.mul(round, subgroups), own);
            let exists = c.below(part, parts);
            let corner =
                [c.div(part, across), c.rem(part, across)].map(|it| c.mul(it, 2 * self.size));
            let zero = c.constant(neutral(Reduction::Add, Type::F32));
            let zero = c.create(
                gpu::SubgroupMmaConstantMatrix,
                &[zero],
                self.ty(MatrixRole::C),
            );
            let sums = over_slabs(&[zero; 4], &|sums| {
                guarded(c, Some(exists), sums, || self.add_slab(corner, sums))
            });
            c.when(exists, || {
                for (&sum, [down, right]) in sums.iter().zip(QUARTERS) {
                    let row = c.add(corner[0], down * self.size);
                    let first = c.add(c.mul(row, width), c.add(corner[1], right * self.size));
                    let attrs = [("leadDimension", Attr::index(width))];
                    c.edit().create_op(
                        gpu::SubgroupMmaStoreMatrix,
                        &[sum, tile, first],
                        &[],
                        &attrs,
                    );
                }
            });
            Values::new()
        });
        self.thread.barrier();
        tile
    }

    fn ty(&self, role: MatrixRole) -> Type {
        Type::of(MmaMatrix {
            rows: self.size,
            columns: self.size,
            element: if role == MatrixRole::C {
                Type::F32
            } else {
                Type::F16
            },
            role,
        })
    }

    /// Adds the products of the slabs to the `sums` of the part that starts at `corner`.
    fn add_slab(&self, corner: [Value; 2], sums: &[Value]) -> Values {
        let c = self.thread.c;
        let terms = (0..DEPTH).step_by(self.size as usize);
        terms.fold(sums.into(), |sums: Values, term| {
            let [left, right] = [0, 1].map(|side| {
                [0, 1].map(|half| self.load(c, side, term, c.add(corner[side], half * self.size)))
            });
            let add = |(&sum, [down, across]): (&Value, [i64; 2])| {
                let operands = [left[down as usize], right[across as usize], sum];
                c.create(gpu::SubgroupMmaCompute, &operands, self.ty(MatrixRole::C))
            };
            sums.iter().zip(QUARTERS).map(add).collect()
        })
    }

    /// A matrix of a slab, from `term` and `line` on. The lines of the first factor are its rows.
    fn load(&self, c: &Code, side: usize, term: i64, line: Value) -> Value {
        let pitch = self.edges[side].pitch();
        let mut attrs = vec![("leadDimension", Attr::index(pitch))];
        attrs.extend((side == 0).then(|| ("transpose", Attr::unit())));
        let place = [self.slabs[side], c.add(line, term * pitch)];
        let ty = self.ty([MatrixRole::A, MatrixRole::B][side]);
        c.edit()
            .create_with(gpu::SubgroupMmaLoadMatrix, &place, ty, &attrs)
    }
}
