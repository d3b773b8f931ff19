//! Which neighbouring structured ops become one kernel.
//!
//! A group grows from an *anchor*, whose loops are the kernel's: rows, and columns if it reduces. Another op joins if
//! its loops are those rows, or all of those loops, and it shares each written element with the others at one point
//! only. Then a thread can hand the element on in a register.

use spv_ir::{AffineExpr, DYNAMIC, Ir, Op, OpRef, Value};
use spv_source::linalg::Structured;
use spv_source::memref;
use spv_source::mixed::Mixed;

use super::Limits;
use super::combiner::Combiner;
use super::schedule::Schedule;
use super::stage::{Access, Loops, Role, Stage, set_of};
use crate::{indices, sizes};

/// The most ops in a kernel.
const MAX_STAGES: usize = 16;
/// How many buffers a kernel may come to bind.
const MAX_BUFFERS: usize = 8;

/// A name for the range of a loop. Loops that have a name in common are equally long.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    Size(Mixed),
    Dimension(Value, usize),
}

impl Extent {
    fn of(ir: &Ir, memory: Value, at: usize) -> Self {
        let ty = ir.ty(memory);
        let size = match ir.def_of_kind(memory, memref::Alloc) {
            Some(alloc) => sizes::with_operands(ty, alloc.operands())[at],
            None => match spv_source::tensor::shape(ty)[at] {
                DYNAMIC => return Self::Dimension(memory, at),
                size => Mixed::Static(size),
            },
        };
        let Mixed::Dynamic(value) = size else {
            return Self::Size(size);
        };
        let question = ir.def(value).and_then(memref::DimOp::of);
        let asked = question.and_then(|dim| Some((dim.source(), ir.constant_int(dim.index())?)));
        asked.map_or(Self::Size(size), |(source, at)| {
            Self::Dimension(source, at as usize)
        })
    }

    fn of_loop(ir: &Ir, form: &Structured, at: usize) -> Vec<Self> {
        let dimensions = form.dimensions_of_loop(at);
        dimensions
            .map(|(memory, at)| Self::of(ir, memory, at))
            .collect()
    }
}

pub struct Group {
    /// In the order of the program.
    pub stages: Vec<Stage>,
    anchor: usize,
    pub loops: Loops,
    /// The static range of each loop.
    pub ranges: Vec<i64>,
    extents: Vec<Vec<Extent>>,
    pub schedule: Schedule,
    limits: Limits,
}

impl Group {
    /// The groups of a run of structured ops, and the ops that can be in none.
    pub fn partition(ir: &Ir, run: &[Op], limits: Limits) -> (Vec<Self>, Vec<Op>) {
        let mut groups = Vec::new();
        let mut is_taken = vec![false; run.len()];
        // Reductions choose first, since they gain most.
        for wants_reductions in [true, false] {
            for at in 0..run.len() {
                if !is_taken[at]
                    && let Some(mut group) = Self::around(ir, run[at], limits, wants_reductions)
                {
                    let is_free = |at: &usize| !is_taken[*at];
                    let before = (0..at).rev().take_while(is_free).map(|at| run[at]);
                    let after = (at + 1..run.len()).take_while(is_free).map(|at| run[at]);
                    group.grow(ir, before, after);
                    let first = at - group.anchor;
                    is_taken[first..][..group.stages.len()].fill(true);
                    groups.push(group);
                }
            }
        }
        let others = run.iter().zip(is_taken).filter(|(_, is_taken)| !is_taken);
        (groups, others.map(|(&op, _)| op).collect())
    }

    pub fn anchor(&self) -> &Stage {
        &self.stages[self.anchor]
    }

    /// The stages on either side of the anchor.
    pub fn sides(&self) -> [&[Stage]; 2] {
        [&self.stages[..self.anchor], &self.stages[self.anchor + 1..]]
    }

    /// Whether only the stages see `memory`, so that it need not be written.
    pub fn owns(&self, ir: &Ir, memory: Value) -> bool {
        let block = ir.op(self.anchor().form.op).block();
        let is_inside = |user: OpRef| {
            user.is(memref::Dealloc)
                || user.is(memref::Dim)
                || self.stages.iter().any(|stage| stage.form.op == user.id)
        };
        let alloc = ir.def_of_kind(memory, memref::Alloc);
        alloc.is_some_and(|alloc| alloc.block() == block) && ir.users(memory).all(is_inside)
    }

    /// The group of just `op`, if that can be an anchor and `reduces` says what it does.
    fn around(ir: &Ir, op: Op, limits: Limits, reduces: bool) -> Option<Self> {
        let form = Structured::of(ir.op(op))?;
        let loops = Loops::of(ir, &form)?;
        if loops.columns.is_empty() == reduces {
            return None;
        }
        let ranges = form.static_ranges(ir);
        let extents = (0..ranges.len())
            .map(|at| Extent::of_loop(ir, &form, at))
            .collect();
        let role = if reduces {
            Role::Reduction(Combiner::of(ir, &form))
        } else {
            Role::Row
        };
        let anchor = Stage::new(ir, form, role, indices::counters(&ranges), &ranges);
        Some(Self {
            schedule: Schedule::choose(ir, &anchor, &loops, &ranges, limits),
            stages: vec![anchor],
            anchor: 0,
            loops,
            ranges,
            extents,
            limits,
        })
    }

    /// Takes in the ops on either side, the nearest first, for as long as they fit and gain by it.
    fn grow(&mut self, ir: &Ir, before: impl Iterator<Item = Op>, after: impl Iterator<Item = Op>) {
        for op in before {
            let Some(stage) = self.fit(ir, op).filter(|stage| self.is_linked(stage)) else {
                break;
            };
            self.insert(ir, 0, stage);
            self.anchor += 1;
        }
        // A fill is linked only by the reduction that comes after it.
        let mut kept = self.stages.len();
        for op in after {
            let Some(stage) = self.fit(ir, op) else { break };
            if self.is_linked(&stage) {
                kept = self.stages.len() + 1;
            } else if !stage.is_row() {
                break;
            }
            self.insert(ir, self.stages.len(), stage);
        }
        self.stages.truncate(kept);
    }

    fn insert(&mut self, ir: &Ir, position: usize, stage: Stage) {
        for (own, counter) in stage.counters.iter().enumerate() {
            if let Some(at) = counter.as_dim() {
                self.extents[at].extend(Extent::of_loop(ir, &stage.form, own));
            }
        }
        self.stages.insert(position, stage);
    }

    fn accesses(&self) -> impl Iterator<Item = &Access> {
        self.stages.iter().flat_map(Stage::accesses)
    }

    /// Whether `stage` would find a whole row's or point's element in a register, or leave one there.
    fn is_linked(&self, stage: &Stage) -> bool {
        let rows = set_of(&self.loops.rows);
        let mut own = stage.accesses().filter(|it| it.loops() & rows == rows);
        own.any(|own| self.accesses().any(|other| other == own))
    }

    /// `op` as a stage, if it can be one.
    fn fit(&self, ir: &Ir, op: Op) -> Option<Stage> {
        let form = Structured::of(ir.op(op))?;
        let own = Loops::of(ir, &form)?;
        let counters = self.align(ir, &form, &own)?;
        let image = |loops: &[usize]| {
            set_of(&Vec::from_iter(
                loops.iter().filter_map(|&at| counters[at].as_dim()),
            ))
        };
        let rows = set_of(&self.loops.rows);
        let columns = set_of(&self.loops.columns);
        let role = match [image(&own.rows), image(&own.columns)] {
            spans if spans == [rows, 0] => Role::Row,
            _ if !self.schedule.takes_wide_stages() => return None,
            spans if spans == [rows | columns, 0] => Role::Wide,
            spans if spans == [rows, columns] => Role::Reduction(Combiner::of(ir, &form)),
            _ => return None,
        };
        let stage = Stage::new(ir, form, role, counters, &self.ranges);
        if matches!(stage.role, Role::Reduction(_)) {
            let alone = Schedule::choose(ir, &stage, &self.loops, &self.ranges, self.limits);
            if !alone.takes_wide_stages() {
                return None;
            }
        }
        let collides = |other: &Stage| other.disturbs(ir, &stage) || stage.disturbs(ir, other);
        let is_safe = !self.stages.iter().any(collides);
        (is_safe && self.has_room_for(ir, &stage)).then_some(stage)
    }

    /// For each loop of `form`, a different one of the group's that is as long. Shared buffers suggest which.
    fn align(&self, ir: &Ir, form: &Structured, own: &Loops) -> Option<Vec<AffineExpr>> {
        let suggested = |at: usize| {
            form.dimensions_of_loop(at).find_map(|(memory, dimension)| {
                let mut shared = self.accesses().filter(|it| it.memory == memory);
                shared.find_map(|access| access.indices[dimension].as_dim())
            })
        };
        let mut pending = [&own.rows[..], &own.columns].concat();
        pending.sort_by_key(|&at| suggested(at).is_none());
        let mut free = [&self.loops.rows[..], &self.loops.columns].concat();
        let mut counters = vec![AffineExpr::constant(0); form.iterators.len()];
        for at in pending {
            let extents = Extent::of_loop(ir, form, at);
            let wanted = suggested(at);
            let fits = |&other: &usize| {
                wanted.is_none_or(|wanted| wanted == other)
                    && self.extents[other].iter().any(|it| extents.contains(it))
            };
            counters[at] = AffineExpr::dim(free.remove(free.iter().position(fits)?));
        }
        Some(counters)
    }

    fn has_room_for(&self, ir: &Ir, stage: &Stage) -> bool {
        let mut buffers = Vec::new();
        for stage in self.stages.iter().chain([stage]) {
            let used = stage.accesses().map(|access| access.memory);
            for memory in used.chain(stage.gathered.iter().copied()) {
                if ir.ty(memory).is_memref() && !buffers.contains(&memory) {
                    buffers.push(memory);
                }
            }
        }
        // What a row passes from stage to stage is never bound. What a point passes may be.
        let is_of_rows = |memory: Value| {
            let mut stages = self.stages.iter();
            stages.any(|it| !matches!(it.role, Role::Wide) && it.form.outputs.contains(&memory))
        };
        buffers.retain(|&memory| !(is_of_rows(memory) && self.owns(ir, memory)));
        self.stages.len() < MAX_STAGES && buffers.len() <= MAX_BUFFERS
    }
}
