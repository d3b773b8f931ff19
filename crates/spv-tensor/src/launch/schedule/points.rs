//! Computing the stages of a group at a few neighbouring points of its loops, with their elements in registers.

use spv_ir::{AffineExpr, Block, Value, Values};
use spv_legalize::Code;
use spv_source::mixed::{Mixed, MixedList};

use crate::launch::group::Group;
use crate::launch::stage::{Access, Stage};
use crate::{indices, sizes, structured};

/// How many neighbouring elements one access can move.
pub const WIDE: i64 = 4;

/// The number of points of `loops`, if their `ranges` are static.
pub fn count(loops: &[usize], ranges: &[i64]) -> Option<i64> {
    let times =
        |count: i64, &at: &usize| (ranges[at] >= 0).then(|| count.saturating_mul(ranges[at]));
    loops.iter().try_fold(1, times)
}

/// How many points of `loops` always lie side by side.
pub fn width(loops: &[usize], ranges: &[i64]) -> i64 {
    match loops.last().map(|&at| ranges[at]) {
        Some(range @ 1..) if range % WIDE == 0 => WIDE,
        _ => 1,
    }
}

pub fn index(c: &Code, index: AffineExpr, counters: &[Value]) -> Value {
    // Only a division by a number that is not positive fails, and its result is undefined.
    indices::evaluate(c, index, counters, &[]).unwrap_or_else(|_| c.index(0))
}

/// A group, and the ranges of its loops as the host has them.
pub struct Space<'a, 'ir> {
    pub c: &'a Code<'ir>,
    pub group: &'a Group,
    ranges: MixedList,
}

impl<'a, 'ir> Space<'a, 'ir> {
    pub fn new(c: &'a Code<'ir>, group: &'a Group) -> Self {
        let ranges = sizes::ranges(c, &group.anchor().form, |it, at| sizes::size(c, it, at));
        Self { c, group, ranges }
    }
}

/// Some loops that are counted as one, in steps of `width` points.
#[derive(Clone, Copy)]
pub struct Axis<'a, 'ir> {
    space: &'a Space<'a, 'ir>,
    loops: &'a [usize],
    pub width: i64,
}

impl<'a, 'ir> Axis<'a, 'ir> {
    pub fn new(space: &'a Space<'a, 'ir>, loops: &'a [usize]) -> Self {
        Self {
            space,
            loops,
            width: 1,
        }
    }

    /// With steps as wide as its sizes allow.
    pub fn widened(self) -> Self {
        let width = width(self.loops, &self.space.group.ranges);
        Self { width, ..self }
    }

    /// The number of steps along each loop.
    fn sizes(&self) -> MixedList {
        let mut sizes = MixedList::from_iter(self.loops.iter().map(|&at| self.space.ranges[at]));
        if let Some(Mixed::Static(innermost)) = sizes.last_mut() {
            *innermost /= self.width;
        }
        sizes
    }

    pub fn steps(&self) -> Mixed {
        sizes::product(self.space.c, &self.sizes())
    }
}

/// The elements of an access at each lane. A single one stands for all lanes.
type Elements = Values;

/// Some neighbouring points, called lanes, and the elements that a thread holds for them.
#[derive(Clone)]
pub struct Points<'a, 'ir> {
    space: &'a Space<'a, 'ir>,
    /// The counters of all loops, for each lane.
    lanes: Vec<Values>,
    /// The loop along which the lanes lie.
    along: usize,
    known: Vec<(&'a Access, Elements)>,
    /// What has been computed here, and is not in memory yet.
    written: Vec<&'a Access>,
}

impl<'a, 'ir> Points<'a, 'ir> {
    /// The one point where all counters are zero.
    pub fn origin(space: &'a Space<'a, 'ir>) -> Self {
        Self {
            space,
            lanes: vec![Values::from_elem(space.c.index(0), space.ranges.len())],
            along: 0,
            known: Vec::new(),
            written: Vec::new(),
        }
    }

    /// From one point, those at `step` of an axis along which nothing that is known changes.
    pub fn moved(&self, axis: &Axis, step: Value) -> Self {
        let c = self.space.c;
        let mut first = self.lanes[0].clone();
        for (&at, counter) in axis
            .loops
            .iter()
            .zip(indices::delinearize(c, step, &axis.sizes()))
        {
            first[at] = counter;
        }
        let along = axis.loops.last().copied().unwrap_or(0);
        if axis.width > 1 {
            first[along] = c.mul(first[along], axis.width);
        }
        let lane = |lane: i64| {
            let mut counters = first.clone();
            if lane > 0 {
                counters[along] = c.add(first[along], lane);
            }
            counters
        };
        Self {
            space: self.space,
            lanes: (0..axis.width).map(lane).collect(),
            along,
            known: self.known.clone(),
            written: Vec::new(),
        }
    }

    fn indices(&self, access: &Access, lane: usize) -> Values {
        let each = access.indices.iter();
        each.map(|&it| index(self.space.c, it, &self.lanes[lane]))
            .collect()
    }

    /// The elements of `access`, if they are in registers.
    pub fn held(&self, access: &Access) -> Option<&Elements> {
        let (_, elements) = self.known.iter().rfind(|(known, _)| *known == access)?;
        Some(elements)
    }

    /// Records what `access` holds.
    pub fn hold(&mut self, access: &'a Access, elements: &[Value]) {
        self.known.push((access, elements.into()));
    }

    /// Records what `access` is to hold.
    pub fn write(&mut self, access: &'a Access, elements: &[Value]) {
        self.hold(access, elements);
        if !self.written.contains(&access) {
            self.written.push(access);
        }
    }

    /// The element of `access` at one lane. Those of all lanes are loaded together, which makes one wide access.
    pub fn read(&mut self, access: &'a Access, lane: usize) -> Value {
        let c = self.space.c;
        if !c.ty(access.memory).is_memref() {
            return access.memory;
        }
        if let Some(elements) = self.held(access) {
            return elements[lane % elements.len()];
        }
        let differs = access.loops() & 1 << self.along != 0;
        let lanes = if differs { self.lanes.len() } else { 1 };
        let load = |lane| c.load(access.memory, &self.indices(access, lane));
        let elements = Values::from_iter((0..lanes).map(load));
        self.hold(access, &elements);
        elements[lane % lanes]
    }

    fn body(&self, stage: &Stage) -> Block {
        stage.form.body(&self.space.c.ir())
    }

    fn counters(&self, stage: &Stage, lane: usize) -> Values {
        let each = stage.counters.iter();
        each.map(|&it| index(self.space.c, it, &self.lanes[lane]))
            .collect()
    }

    /// What the body of `stage` yields at one lane. `current` has the elements of all outputs, or else they are read.
    pub fn compute(&mut self, stage: &'a Stage, lane: usize, current: &[Value]) -> Values {
        let reads = stage.reads[..stage.reads.len() - current.len()].iter();
        let read = reads.map(|read| read.as_ref().map(|access| self.read(access, lane)));
        let arguments = Vec::from_iter(read.chain(current.iter().copied().map(Some)));
        let counters = self.counters(stage, lane);
        structured::copy_body(self.space.c, self.body(stage), &arguments, &counters)
    }

    /// One value of the body of `stage` at each lane. Only what it needs is read and computed.
    pub fn evaluate(&mut self, stage: &'a Stage, wanted: Value) -> Values {
        let c = self.space.c;
        let body = self.body(stage);
        let slice = structured::Slice::of(&c.ir(), body, wanted);
        let lanes = 0..self.lanes.len();
        let at_lane = |lane| {
            let reads = stage.reads.iter().zip(&slice.uses_argument);
            let read = reads.map(|(read, &is_used)| match read {
                Some(access) if is_used => Some(self.read(access, lane)),
                _ => None,
            });
            let arguments = Vec::from_iter(read);
            let counters = self.counters(stage, lane);
            structured::copy_ops(c, body, &slice.ops, &arguments, &counters).get(wanted)
        };
        lanes.map(at_lane).collect()
    }

    /// Computes a stage that reduces nothing.
    pub fn run(&mut self, stage: &'a Stage) {
        let results = Vec::from_iter((0..self.lanes.len()).map(|it| self.compute(stage, it, &[])));
        for (at, access) in stage.writes.iter().enumerate() {
            self.write(
                access,
                &Values::from_iter(results.iter().map(|lane| lane[at])),
            );
        }
    }

    /// Stores those of the written elements that `is_wanted` accepts.
    pub fn store_if(&self, is_wanted: impl Fn(&Access) -> bool) {
        for &access in self.written.iter().filter(|access| is_wanted(access)) {
            for (lane, &element) in self.held(access).into_iter().flatten().enumerate() {
                self.space
                    .c
                    .store(element, access.memory, &self.indices(access, lane));
            }
        }
    }

    /// Stores the written elements that something outside of the group may read.
    pub fn store(&self) {
        self.store_if(|access| !self.space.group.owns(&self.space.c.ir(), access.memory));
    }
}
