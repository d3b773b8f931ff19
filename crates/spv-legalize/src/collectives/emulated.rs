//! Subgroup ops on runs of consecutive threads, through workgroup memory.

use spv_ir::{Attr, Op, Type, Value, Values};
use spv_source::gpu::{self, Reduction};

use super::divergence::converge;
use super::workgroup::Workgroup;
use super::{contribution, is_query, source_lane};
use crate::Code;

/// Replaces every subgroup op of `kernel`, for subgroups of `size` lanes.
pub(super) fn rewrite(group: &mut Workgroup, kernel: Op, size: i64) {
    let c = group.c;
    let lane = c.rem(group.thread, size);
    for (op, is_active) in converge(group, kernel) {
        c.edit().build_at(op);
        let mut subgroup = Subgroup { group, size, lane };
        let results = subgroup.exchange(op, is_active);
        c.edit().replace_op(op, &results);
    }
    let queries = c.ir().op(kernel).find_all(is_query);
    for op in queries {
        c.edit().build_at(op);
        let kind = c.ir().op(op).kind();
        let answer = match kind {
            _ if kind == gpu::LaneId => lane,
            _ if kind == gpu::SubgroupId => c.div(group.thread, size),
            _ if kind == gpu::SubgroupSize => c.index(size),
            _ => c.index((group.threads + size - 1) / size),
        };
        c.edit().replace_op(op, &[answer]);
    }
}

struct Subgroup<'g, 'a, 'ir> {
    group: &'g mut Workgroup<'a, 'ir>,
    size: i64,
    lane: Value,
}

impl Subgroup<'_, '_, '_> {
    /// The results of `op`. With `is_active`, only the threads in which that holds take part.
    fn exchange(&mut self, op: Op, is_active: Option<Value>) -> Values {
        let c = self.group.c;
        let kind = c.ir().op(op).kind();
        let value = contribution(c, op);
        let results: &[Value] = if kind == gpu::SubgroupReduce {
            &[self.reduce(op, value, is_active)]
        } else if kind == gpu::SubgroupBroadcast {
            let named = gpu::BroadcastOp::new(c.ir().op(op)).lane();
            let source = named.unwrap_or_else(|| self.first_lane(is_active));
            &[self.fetch(value, source)]
        } else {
            let (source, is_valid) = source_lane(c, op, self.lane);
            &[self.fetch(value, source), is_valid]
        };
        results.into()
    }

    /// The `value` of the thread at `lane` of this subgroup, or this thread's own if there is none.
    fn fetch(&mut self, value: Value, lane: Value) -> Value {
        let Workgroup {
            c, thread, threads, ..
        } = *self.group;
        let lane = c.resize(lane, Type::INDEX);
        let source = c.add(c.sub(thread, self.lane), lane);
        let exists = c.and(c.below(lane, self.size), c.below(source, threads));
        self.group.fetch(value, c.select(exists, source, thread))
    }

    fn first_lane(&mut self, is_active: Option<Value>) -> Value {
        let c = self.group.c;
        let Some(is_active) = is_active else {
            return c.index(0);
        };
        let none = c.int(Type::I32, self.size);
        let candidate = c.select(is_active, c.resize(self.lane, Type::I32), none);
        self.group
            .reduce(candidate, self.size, 1, |[a, b]| c.min(a, b))
    }

    fn reduce(&mut self, op: Op, mut value: Value, is_active: Option<Value>) -> Value {
        let c = self.group.c;
        let kind = gpu::reduction(c.ir().op(op));
        if let Some(is_active) = is_active
            && let Some(kind) = kind
        {
            value = c.select(is_active, value, identity(c, kind, c.ty(value)));
        }
        // Beyond the block there is no thread, and the numbers might not fit an index.
        let span = self.group.span();
        let size = gpu::cluster_size(c.ir().op(op))
            .map_or(self.size, |size| size as i64)
            .min(span);
        let stride = (gpu::cluster_stride(c.ir().op(op)) as i64).min(span);
        self.group.reduce(value, size, stride, |pair| {
            gpu::combine(&mut c.edit(), op, pair)
        })
    }
}

/// The value of type `ty` that a reduction of this `kind` ignores.
fn identity(c: &Code, kind: Reduction, ty: Type) -> Value {
    let element = ty.element_or_self();
    let scalar = crate::types::identity(kind.arith_op(element), element);
    splat(c, scalar, ty)
}

/// A constant of type `ty` with `scalar` in every lane.
pub(super) fn splat(c: &Code, scalar: Attr, ty: Type) -> Value {
    c.constant(if ty.is_vector() {
        Attr::splat(ty, scalar)
    } else {
        scalar
    })
}
