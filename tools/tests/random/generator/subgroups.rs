//! The ops that the threads of a subgroup or of a block do together, at every width.

use super::{Generator, REDUCTIONS};
use crate::types::{I1, I32, INDEX};
use crate::writer::Value;

/// The float reductions whose result does not depend on their order.
const FLOAT_REDUCTIONS: [&str; 2] = ["maximumf", "minimumf"];

impl Generator<'_> {
    pub(super) fn subgroup_operation(&mut self) -> Vec<Value> {
        let ty = self.any_scalar().lanes(0);
        let value = self.value(ty);
        let width = 1u64 << self.rng.u32(..=self.block_size.ilog2());
        let reduction = if ty.scalar.is_float() {
            self.pick(&FLOAT_REDUCTIONS)
        } else {
            self.pick(&REDUCTIONS)
        };
        let result = match self.rng.u8(..8) {
            0..3 => self.shuffle(value, width),
            3 => {
                let stride = 1 << self.rng.u32(..=width.ilog2());
                let cluster = format!("cluster(size = {}, stride = {stride})", width / stride);
                self.w.define(
                    ty,
                    format_args!(
                        "gpu.subgroup_reduce {reduction} {value} {cluster} : ({ty}) -> {ty}"
                    ),
                )
            }
            4 => self.w.define(
                ty,
                format_args!("gpu.subgroup_reduce {reduction} {value} : ({ty}) -> {ty}"),
            ),
            5 => self.w.define(
                ty,
                format_args!("gpu.all_reduce {reduction} {value} uniform {{}} : ({ty}) -> {ty}"),
            ),
            6 => self.w.define(
                ty,
                format_args!("gpu.subgroup_broadcast {value}, first_active_lane : {ty}"),
            ),
            _ => {
                let query = self.pick(&[
                    "lane_id",
                    "subgroup_id : index",
                    "subgroup_size : index",
                    "num_subgroups : index",
                ]);
                let answer = self.w.define(INDEX.lanes(0), format_args!("gpu.{query}"));
                self.w.cast("index_cast", answer, I32.lanes(0))
            }
        };
        vec![self.w.settle(result)]
    }

    /// A shuffle or a rotation, or `value` itself where that is not valid.
    fn shuffle(&mut self, value: Value, width: u64) -> Value {
        // The last subgroup of a block must have all the lanes that are read.
        let width = width.min(1 << self.block_size.trailing_zeros());
        let ty = value.ty;
        let op = match self.pick(&["xor", "up", "down", "idx", "rotate"]) {
            "rotate" => format!("rotate {value}, {}, {width}", self.rng.u64(..width)),
            mode => {
                let offset = if self.rng.bool() {
                    self.small(width as usize)
                } else {
                    self.w.constant(I32.lanes(0), self.rng.u64(..width))
                };
                let width = self.w.constant(I32.lanes(0), width);
                format!("shuffle {mode} {value}, {offset}, {width}")
            }
        };
        let moved = self.w.fresh(ty);
        let is_valid = self.w.fresh(I1.lanes(0));
        self.w
            .line(format_args!("{moved}, {is_valid} = gpu.{op} : {ty}"));
        self.w.define(
            ty,
            format_args!("arith.select {is_valid}, {moved}, {value} : {ty}"),
        )
    }
}
