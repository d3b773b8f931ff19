//! How the points of a group are dealt out to threads. Neighbouring threads get neighbouring addresses.

mod matrices;
mod points;
mod rows;
mod team;
mod tiles;
mod tiling;

use spv_ir::{Ir, Op, Value};
use spv_legalize::Code;
use spv_source::linalg::{self, Structured};
use spv_source::mixed::MixedList;

use super::Limits;
use super::combiner::{Combiner, SumOfProducts};
use super::group::Group;
use super::kernel::launch_threads;
use super::stage::{Loops, Role, Stage};
use crate::indices::delinearize;
use crate::loops::{self, Point, is_independent};
use crate::sizes;
use points::{Axis, Points, Space};
use team::Team;
use tiling::Tiling;

/// Fewer points than this are not worth the longer code of wide accesses.
const MIN_WIDE_POINTS: i64 = 1 << 10;

pub enum Schedule {
    /// Nothing is reduced. A thread takes a few neighbouring points.
    Map,
    /// A team of threads takes each row.
    Rows(Team),
    /// A block takes a tile of a contraction's output.
    Tiles(Tiling),
}

impl Schedule {
    /// The best one for a kernel with these loops, which is built around `anchor`.
    pub fn choose(ir: &Ir, anchor: &Stage, loops: &Loops, ranges: &[i64], limits: Limits) -> Self {
        let Role::Reduction(combiner) = &anchor.role else {
            return Self::Map;
        };
        if matches!(combiner, Combiner::Associative(_))
            && let Some(tiling) = Tiling::choose(ir, anchor, loops, ranges, limits)
        {
            return Self::Tiles(tiling);
        }
        Self::Rows(Team::choose(ir, anchor, combiner, loops, ranges, limits))
    }

    /// Whether stages other than the anchor may go over the columns too.
    pub fn takes_wide_stages(&self) -> bool {
        matches!(self, Self::Rows(team) if team.can_return())
    }
}

/// The name of the kernel that is built around `form`.
fn name(c: &Code, form: &Structured, generic: &'static str) -> &'static str {
    match c.ir().op(form.op).kind() {
        kind if kind == linalg::Generic => generic,
        kind => kind.name().trim_start_matches("linalg."),
    }
}

/// Builds the launches that do the work of `group`.
pub fn launch(c: &Code, group: &Group, limits: Limits) -> Vec<Op> {
    for stage in &group.stages {
        let ir = &mut *c.edit();
        if matches!(stage.role, Role::Reduction(Combiner::Associative(_)))
            && let Some(ops) = SumOfProducts::of(ir, &stage.form)
        {
            ops.allow_contraction(ir);
        }
    }
    let space = &Space::new(c, group);
    let name = |generic| name(c, &group.anchor().form, generic);
    match &group.schedule {
        Schedule::Map => Vec::from_iter(map(space, name("map"), limits)),
        Schedule::Rows(team) => rows::launch(space, name("reduce"), *team),
        Schedule::Tiles(tiling) => Vec::from_iter(tiles::launch(space, name("contract"), tiling)),
    }
}

fn map(space: &Space, name: &str, limits: Limits) -> Option<Op> {
    let group = space.group;
    let mut axis = Axis::new(space, &group.loops.rows);
    if points::count(&group.loops.rows, &group.ranges).is_none_or(|it| it >= MIN_WIDE_POINTS) {
        axis = axis.widened();
    }
    launch_threads(
        space.c,
        name,
        axis.steps(),
        limits.usual_threads(),
        |step| {
            let mut points = Points::origin(space).moved(&axis, step);
            group.stages.iter().for_each(|stage| points.run(stage));
            points.store();
        },
    )
}

/// Builds a launch for an op that fits no group. A thread takes a point of the independent loops, and runs the others.
pub fn launch_as_written(c: &Code, form: &Structured, limits: Limits) -> Option<Op> {
    let ranges = sizes::ranges(c, form, |operand, at| sizes::size(c, operand, at));
    let (shared, serial): (Vec<_>, Vec<_>) =
        (0..ranges.len()).partition(|&at| is_independent(form, at));
    let sizes = MixedList::from_iter(shared.iter().map(|&at| ranges[at]));
    let count = sizes::product(c, &sizes);
    launch_threads(
        c,
        name(c, form, "loops"),
        count,
        limits.usual_threads(),
        |number| {
            let nest = Vec::from_iter(
                serial
                    .iter()
                    .map(|&at| (sizes::value(c, ranges[at]), false)),
            );
            loops::nest(c, &nest, &delinearize(c, number, &sizes), &mut |nested| {
                let mut counters: Vec<Value> = nested.to_vec();
                for (&at, &counter) in shared.iter().chain(&serial).zip(nested) {
                    counters[at] = counter;
                }
                let point = Point {
                    c,
                    form,
                    counters: &counters,
                    index: points::index,
                };
                point.run();
            });
        },
    )
}
