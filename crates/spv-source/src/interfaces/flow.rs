//! How control passes through the regions of `scf` and `affine` ops, and what their loops count.

use spv_ir::{Bound, Counter, Counters, Ints, Known, OpRef, RegionEdge, RegionEdges, Value, view};

use crate::affine::{self, Application};
use crate::scf;

view! {
    ForBounds for scf::For { lower_bound: Value, upper_bound: Value, step: Value, unsigned_cmp: bool }
    ParallelBounds for scf::Parallel { lower_bound: [Value], upper_bound: [Value], step: [Value] }
    AffineBounds for affine::For { step: i64 }
    Cases for scf::IndexSwitch { arg: Value, cases: Ints }
}

fn body_args(op: OpRef<'_>) -> &[Value] {
    op.entry(0).map_or(&[], |body| op.ir.args(body))
}

pub fn for_counter(op: OpRef) -> Counters {
    let bounds = ForBounds::new(op);
    Counters::from([Counter {
        value: body_args(op)[0],
        lower: Bound::Value(bounds.lower_bound()),
        upper: Bound::Value(bounds.upper_bound()),
        step: Bound::Value(bounds.step()),
        is_unsigned: bounds.unsigned_cmp(),
    }])
}

pub fn parallel_counters(op: OpRef) -> Counters {
    let bounds = ParallelBounds::new(op);
    let counter = |(index, &value)| {
        let bound = |values: &[Value]| Bound::Value(values[index]);
        Counter {
            value,
            lower: bound(bounds.lower_bound()),
            upper: bound(bounds.upper_bound()),
            step: bound(bounds.step()),
            is_unsigned: false,
        }
    };
    body_args(op).iter().enumerate().map(counter).collect()
}

pub fn affine_counter(op: OpRef) -> Counters {
    let [lower, upper] = Application::bounds(op).map(|bound| {
        bound
            .map
            .as_constant()
            .map_or(Bound::Unknown, Bound::Constant)
    });
    let step = Bound::Constant(AffineBounds::new(op).step());
    Counters::from([Counter {
        value: body_args(op)[0],
        lower,
        upper,
        step,
        is_unsigned: false,
    }])
}

/// For a loop without a counter that can be described.
pub fn no_counters(_: OpRef) -> Counters {
    Counters::new()
}

/// A loop that steps by more than one may step over its bound, and never end.
pub fn steps_by_one(op: OpRef) -> bool {
    op.counters()
        .iter()
        .all(|counter| counter.step.constant(op.ir) == Some(1))
}

/// A loop that starts from its last operands, and yields their next values.
pub fn counted_loop(op: OpRef, from: OpRef, _: Known) -> RegionEdges {
    let count = from.operands().len();
    let carried = count - op.results().len()..count;
    [
        RegionEdge::enter(0, carried.clone()),
        RegionEdge::leave(carried),
    ]
    .into()
}

pub fn while_loop(_: OpRef, from: OpRef, known: Known) -> RegionEdges {
    let count = from.operands().len();
    if !from.is(scf::Condition) {
        return [RegionEdge::enter(0, 0..count)].into_iter().collect();
    }
    let mut edges =
        RegionEdges::from([RegionEdge::enter(1, 1..count), RegionEdge::leave(1..count)]);
    if let Some(goes_on) = known(from.operand(0)).and_then(|condition| condition.as_bool()) {
        edges.remove(usize::from(goes_on));
    }
    edges
}

/// An op that runs the region `chosen`, or else any one of them, and has what that yields as its results.
fn choice(op: OpRef, from: OpRef, chosen: impl FnOnce() -> Option<usize>) -> RegionEdges {
    if from.id != op.id {
        let yields = from.is(scf::Yield) || from.is(affine::Yield);
        return yields
            .then(|| RegionEdge::leave(0..from.operands().len()))
            .into_iter()
            .collect();
    }
    let regions = chosen().map_or(0..op.regions().len(), |index| index..index + 1);
    let edge = |index| RegionEdge {
        region: op.entry(index).map(|_| index),
        operands: 0..0,
    };
    regions.map(edge).collect()
}

pub fn any_region(op: OpRef, from: OpRef, _: Known) -> RegionEdges {
    choice(op, from, || None)
}

pub fn conditional(op: OpRef, from: OpRef, known: Known) -> RegionEdges {
    choice(op, from, || {
        Some(usize::from(!known(op.operand(0))?.as_bool()?))
    })
}

pub fn index_switch(op: OpRef, from: OpRef, known: Known) -> RegionEdges {
    choice(op, from, || {
        let switch = Cases::new(op);
        let selector = known(switch.arg())?.as_i64()?;
        Some(
            switch
                .cases()
                .iter()
                .position(|&case| case == selector)
                .map_or(0, |case| case + 1),
        )
    })
}
