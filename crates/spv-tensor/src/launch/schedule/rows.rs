//! Reductions, with what comes before and after them on the same rows, as in a softmax or a layer norm.
//!
//! A team goes over the columns of its row once for each reduction, in a *sweep*. A member has the same columns in every
//! sweep, so it keeps their elements to itself. Every member computes the row's own values, and the first stores them.

use spv_ir::{Op, Type, Value, Values};
use spv_legalize::Code;
use spv_source::gpu::Reduction;
use spv_source::mixed::Mixed;
use spv_source::{arith, memref, ub};

use super::points::{Axis, Points, Space};
use super::team::{Member, Team};
use crate::launch::combiner::{Combiner, neutral};
use crate::launch::kernel::{Grid, Guard, both, guarded, repeat, when};
use crate::launch::stage::{Access, Role, Stage, set_of};
use crate::{bufferize, sizes, structured};

/// The most elements of one row that a member keeps from sweep to sweep. Longer rows go through their buffers.
const MAX_KEPT: i64 = 32;

/// Which kernel of a group is being built. If blocks share rows, there are two, and buffers with each block's results.
#[derive(Clone, Copy)]
enum Phase<'a> {
    Whole,
    Parts(&'a [Value]),
    Join(&'a [Value]),
}

pub fn launch(space: &Space, name: &str, team: Team) -> Vec<Op> {
    let c = space.c;
    if team.parts == 1 {
        return Vec::from_iter(kernel(space, name, team, Phase::Whole));
    }
    let rows = Axis::new(space, &space.group.loops.rows).steps();
    let shape = [rows, Mixed::Static(team.parts)];
    let allocate = |&output: &Value| {
        let ty = sizes::tensor_type(&shape, structured::element_type(c, output));
        bufferize::allocate(c, ty, &shape)
    };
    let partials = Values::from_iter(space.group.anchor().form.outputs.iter().map(allocate));
    let joiners = team.for_parts();
    let launches = [
        kernel(space, name, team, Phase::Parts(&partials)),
        kernel(space, "join", joiners, Phase::Join(&partials)),
    ];
    for partial in partials {
        c.edit().create_op(memref::Dealloc, &[partial], &[], &[]);
    }
    launches.into_iter().flatten().collect()
}

fn kernel(space: &Space, name: &str, team: Team, phase: Phase) -> Option<Op> {
    let c = space.c;
    let loops = &space.group.loops;
    let rows = Axis::new(space, &loops.rows);
    let count = rows.steps();
    let sets = sizes::groups(c, count, Mixed::Static(team.rows()));
    let grid = Grid {
        blocks: sizes::multiply(c, sets, Mixed::Static(team.parts)),
        threads: team.threads,
    };
    grid.launch(c, name, |thread| {
        let member = Member::new(thread, team);
        let number = c.add(
            c.mul(c.div(thread.block, team.parts), team.rows()),
            member.row,
        );
        let is_exact = !thread.has_spare_blocks && sizes::is_multiple(count, team.rows());
        let exists = (!is_exact).then(|| c.below(number, sizes::value(c, count)));

        // Threads that have no row must still come to the barriers of a team.
        let [outer, inner] = if team.members == 1 {
            [exists, None]
        } else {
            [None, exists]
        };
        let mut columns = Axis::new(space, &loops.columns);
        if team.width > 1 {
            columns = columns.widened();
        }
        when(c, outer, || {
            let mut row = Row {
                space,
                member,
                number,
                exists: inner,
                columns,
                values: Points::origin(space).moved(&rows, number),
                kept: Vec::new(),
            };
            row.run(phase);
        });
    })
}

/// A thread's work on one row.
struct Row<'a, 'ir> {
    space: &'a Space<'a, 'ir>,
    member: Member<'a, 'ir>,
    number: Value,
    /// Whether this thread has a row, and is still to compute it.
    exists: Guard,
    columns: Axis<'a, 'ir>,
    /// The row's own elements.
    values: Points<'a, 'ir>,
    /// The private arrays in which earlier sweeps have left elements.
    kept: Vec<(&'a Access, Value)>,
}

impl<'a, 'ir> Row<'a, 'ir> {
    fn c(&self) -> &'a Code<'ir> {
        self.space.c
    }

    fn run(&mut self, phase: Phase) {
        let c = self.c();
        let stages = &self.space.group.stages;
        // The wide stages from here on wait for the next sweep.
        let mut waiting = 0;
        for (at, stage) in stages.iter().enumerate() {
            match &stage.role {
                Role::Wide => continue,
                // They must not see what it overwrites.
                Role::Row
                    if stages[waiting..at]
                        .iter()
                        .any(|it| !it.is_row() && it.reads_any(&stage.writes)) =>
                {
                    self.sweep(waiting..at, None, &[]);
                    waiting = at;
                    self.compute(stage);
                }
                Role::Row => self.compute(stage),
                Role::Reduction(combiner) => {
                    let totals = match (combiner, phase) {
                        (Combiner::Associative(reductions), Phase::Parts(partials)) => {
                            return self.leave_part(at, reductions, partials);
                        }
                        (Combiner::Associative(reductions), Phase::Join(partials)) => {
                            self.join_parts(stage, reductions, partials)
                        }
                        _ if self.member.team.members == 1 => {
                            let initial = self.initial(stage);
                            self.sweep(waiting..at, Some(stage), &initial)
                        }
                        (Combiner::Associative(reductions), Phase::Whole) => {
                            let start = self.neutrals(stage, reductions);
                            let own = self.sweep(waiting..at, Some(stage), &start);
                            self.finish(stage, reductions, &own)
                        }
                        _ => self.select(stage),
                    };
                    self.write(stage, &totals);
                    waiting = at + 1;
                }
            }
        }
        if !stages[waiting..].iter().all(Stage::is_row) {
            self.sweep(waiting..stages.len(), None, &[]);
        }

        // The other members may still be reading what the first overwrites.
        if self.member.team.members > 1 && self.updates_rows_in_place() {
            self.member.thread.barrier();
        }
        when(c, self.leads(), || self.values.store());
    }

    /// Whether this is the first member of a team that has a row.
    fn leads(&self) -> Guard {
        let c = self.c();
        let is_first = (self.member.team.members > 1).then(|| c.eq(self.member.rank, 0));
        both(c, self.exists, is_first)
    }

    /// Whether a row's element is loaded from memory, and later stored there.
    fn updates_rows_in_place(&self) -> bool {
        let stages = &self.space.group.stages;
        let mut written = Vec::new();
        let mut loaded = Vec::new();
        for stage in stages {
            loaded.extend(
                stage
                    .reads
                    .iter()
                    .flatten()
                    .filter(|it| !written.contains(it)),
            );
            if !matches!(stage.role, Role::Wide) {
                written.extend(&stage.writes);
            }
        }
        loaded.iter().any(|access| written.contains(access))
    }

    /// What `then` builds for the outputs of `stage`, in the threads that have a row.
    fn if_exists(
        &self,
        stage: &Stage,
        mut then: impl FnMut(&mut Points<'a, 'ir>) -> Values,
    ) -> Values {
        let c = self.c();
        let unused =
            |access: &Access| c.create(ub::Poison, &[], structured::element_type(c, access.memory));
        let otherwise = Values::from_iter(stage.writes.iter().map(unused));
        guarded(c, self.exists, &otherwise, || {
            then(&mut self.values.clone())
        })
    }

    fn compute(&mut self, stage: &'a Stage) {
        let results = self.if_exists(stage, |values| values.compute(stage, 0, &[]));
        self.write(stage, &results);
    }

    fn write(&mut self, stage: &'a Stage, results: &[Value]) {
        for (access, &result) in stage.writes.iter().zip(results) {
            self.values.write(access, &[result]);
        }
    }

    /// What the outputs of a reduction hold before it.
    fn initial(&self, stage: &'a Stage) -> Values {
        self.if_exists(stage, |values| {
            stage.writes.iter().map(|it| values.read(it, 0)).collect()
        })
    }

    fn neutrals(&self, stage: &Stage, reductions: &[Reduction]) -> Values {
        let c = self.c();
        let each = stage.form.outputs.iter().zip(reductions);
        each.map(|(&output, &it)| c.constant(neutral(it, structured::element_type(c, output))))
            .collect()
    }

    /// The results of a reduction, from this member's `own`.
    fn finish(&mut self, stage: &'a Stage, reductions: &[Reduction], own: &[Value]) -> Values {
        let totals = self.member.join(own, reductions);
        combine(self.c(), reductions, &self.initial(stage), &totals)
    }

    /// Has `body` fold the steps below `count` that fall to this thread, which is number `rank` of `sharers`.
    /// It gets the step and the thread's own count of it.
    fn deal(
        &self,
        count: Mixed,
        [rank, sharers]: [Mixed; 2],
        start: &[Value],
        body: impl Fn([Value; 2], &[Value]) -> Values,
    ) -> Values {
        let c = self.c();
        let rounds = sizes::groups(c, count, sharers);
        let is_exact = sizes::is_multiple(count, sharers.number());
        guarded(c, self.exists, start, || {
            repeat(c, rounds, start, |round, carried| {
                let first = sizes::multiply(c, Mixed::Dynamic(round), sharers);
                let step = sizes::value(c, sizes::add(c, first, rank));
                let is_within = (!is_exact).then(|| c.below(step, sizes::value(c, count)));
                guarded(c, is_within, carried, || body([step, round], carried))
            })
        })
    }

    /// Goes over this member's columns for the wide ones among `stages`, and folds them into `start` by `reduction`.
    fn sweep(
        &mut self,
        stages: std::ops::Range<usize>,
        reduction: Option<&'a Stage>,
        start: &[Value],
    ) -> Values {
        let c = self.c();
        let group = self.space.group;
        let team = self.member.team;
        let width = self.columns.width;
        let later = &group.stages[stages.end + usize::from(reduction.is_some())..];
        let wide = Vec::from_iter(group.stages[stages].iter().filter(|it| !it.is_row()));
        let is_read_later = |access: &Access| {
            let mut reads = later.iter().flat_map(|stage| stage.reads.iter().flatten());
            reads.any(|read| read == access)
        };

        // Short rows keep in private arrays what later sweeps read.
        let steps = self.columns.steps();
        let old = self.kept.len();
        if let Mixed::Static(rounds) = sizes::groups(c, steps, Mixed::Static(team.members))
            && (1..=MAX_KEPT / width).contains(&rounds)
        {
            let touched = wide
                .iter()
                .copied()
                .chain(reduction)
                .flat_map(Stage::accesses);
            let columns = set_of(&group.loops.columns);
            for access in touched.filter(|it| it.loops() & columns != 0 && is_read_later(it)) {
                if self.kept.iter().all(|&(kept, _)| kept != access) {
                    let element = structured::element_type(c, access.memory);
                    let array = self.member.thread.private_array(rounds * width, element);
                    self.kept.push((access, array));
                }
            }
        }

        let part = c.rem(self.member.thread.block, team.parts);
        let rank = Mixed::Dynamic(c.add(c.mul(part, team.members), self.member.rank));
        let sharers = Mixed::Static(team.members * team.parts);
        self.deal(steps, [rank, sharers], start, |[step, round], carried| {
            let mut points = self.values.moved(&self.columns, step);
            let slots = Values::from_iter((0..width).map(|lane| c.add(c.mul(round, width), lane)));
            for &(access, array) in &self.kept[..old] {
                let elements = Values::from_iter(slots.iter().map(|&it| c.load(array, &[it])));
                points.hold(access, &elements);
            }
            wide.iter().for_each(|stage| points.run(stage));
            let mut carried = Values::from(carried);
            if let Some(stage) = reduction {
                for lane in 0..width as usize {
                    carried = points.compute(stage, lane, &carried);
                }
            }
            for (at, &(access, array)) in self.kept.iter().enumerate() {
                let is_new = at >= old || wide.iter().any(|it| it.writes.contains(access));
                if is_new && is_read_later(access) {
                    for (lane, &slot) in slots.iter().enumerate() {
                        c.store(points.read(access, lane), array, &[slot]);
                    }
                }
            }
            points.store_if(|access| {
                let is_kept = self.kept.iter().any(|&(kept, _)| kept == access);
                !group.owns(&c.ir(), access.memory) || !is_kept && is_read_later(access)
            });
            carried
        })
    }

    /// Reduces this block's part of the row by the stage at `at`, and leaves the results in `partials`.
    fn leave_part(&mut self, at: usize, reductions: &[Reduction], partials: &[Value]) {
        let c = self.c();
        let stage = &self.space.group.stages[at];
        let start = self.neutrals(stage, reductions);
        let own = self.sweep(at..at, Some(stage), &start);
        let totals = self.member.join(&own, reductions);
        when(c, self.leads(), || {
            let part = c.rem(self.member.thread.block, self.member.team.parts);
            for (&total, &partial) in totals.iter().zip(partials) {
                c.store(total, partial, &[self.number, part]);
            }
        });
    }

    fn join_parts(
        &mut self,
        stage: &'a Stage,
        reductions: &[Reduction],
        partials: &[Value],
    ) -> Values {
        let c = self.c();
        let parts = sizes::size(c, partials[0], 1);
        let place = [
            Mixed::Dynamic(self.member.rank),
            Mixed::Static(self.member.team.members),
        ];
        let own = self.deal(
            parts,
            place,
            &self.neutrals(stage, reductions),
            |[part, _], carried| {
                let found = partials.iter().map(|&it| c.load(it, &[self.number, part]));
                combine(c, reductions, carried, &Values::from_iter(found))
            },
        );
        self.finish(stage, reductions, &own)
    }

    /// A selection. Each member takes a stretch of the row, and notes where each output changed last. No other column can
    /// be a winner, so the first member runs the body on just those, in order. That keeps ties and NaNs as they are.
    fn select(&mut self, stage: &'a Stage) -> Values {
        let c = self.c();
        let thread = self.member.thread;
        let team = self.member.team;
        let count = self.columns.steps();
        let stretch = sizes::groups(c, count, Mixed::Static(team.members));
        let [count, stretch] = [count, stretch].map(|size| sizes::value(c, size));
        let step = |column, state: &[Value]| {
            self.values
                .moved(&self.columns, column)
                .compute(stage, 0, state)
        };
        let initial = self.initial(stage);

        let notes = thread.shared_array(2 * team.threads, Type::INDEX);
        when(c, self.exists, || {
            let first = c.min(c.mul(self.member.rank, stretch), count);
            let start = [&initial[..], &[first; 2]].concat();
            let end = c.repeat(
                c.min(stretch, c.sub(count, first)),
                &start,
                |round, carried| {
                    let (state, changes) = carried.split_at(2);
                    let column = c.add(first, round);
                    let next = step(column, state);
                    let change =
                        |at: usize| c.select(differ(c, state[at], next[at]), column, changes[at]);
                    [next[0], next[1], change(0), change(1)][..].into()
                },
            );
            let slot = c.mul(thread.id, 2);
            c.store(c.min(end[2], end[3]), notes, &[slot]);
            c.store(
                c.binary(arith::MaxUI, end[2], end[3]),
                notes,
                &[c.add(slot, 1)],
            );
        });
        thread.barrier();

        let leads = self.leads();
        let winners = guarded(c, leads, &initial, || {
            c.repeat(c.index(2 * team.members), &initial, |note, state| {
                let slot = c.add(c.mul(self.member.peer(c.div(note, 2)), 2), c.rem(note, 2));
                let column = c.load(notes, &[slot]);
                guarded(c, Some(c.below(column, count)), state, || {
                    step(column, state)
                })
            })
        });
        self.exists = leads;
        winners
    }
}

fn combine(c: &Code, reductions: &[Reduction], left: &[Value], right: &[Value]) -> Values {
    let each = reductions.iter().zip(left).zip(right);
    each.map(|((it, &a), &b)| c.binary(it.arith_op(c.ty(a)), a, b))
        .collect()
}

/// Whether two numbers have different bits.
fn differ(c: &Code, a: Value, b: Value) -> Value {
    let ty = c.ty(a);
    let word = if ty.is_float() {
        Type::int(ty.constant_bits())
    } else {
        ty
    };
    c.ne(c.bitcast(a, word), c.bitcast(b, word))
}
