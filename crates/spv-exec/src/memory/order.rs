//! Which accesses of a launch happen before which.
//!
//! Each access gets a [`Stamp`] with its thread and a *round*. Rounds only grow: each
//! block starts a new one, and so does each barrier. So an earlier access is ordered before the present one if it is the
//! same thread's, or if its round lies between the start of the block and the last barrier.
//!
//! Atomics order too. Each has a *tick*, and *releases* what its thread has done and what its block did before the last
//! barrier. A thread's *horizon* is the latest tick whose value it has read, itself or through a barrier, and all that
//! was released up to there is ordered before it. That forgets which location a release was on, so it never reports a
//! race that is none, but may miss one between threads that also use atomics on different locations.

use std::ops::Range;

use rustc_hash::FxHashMap;
use spv_ir::Op;

use crate::code::Place;
use crate::grid::coordinates_of;

const SITE_BITS: u32 = 22;
const KIND_BITS: u32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Load,
    Store,
    Atomic,
}

impl Kind {
    pub fn verb(self) -> &'static str {
        match self {
            Kind::Load => "reads",
            Kind::Store => "writes",
            Kind::Atomic => "atomically updates",
        }
    }
}

/// One access: from the top, its round, its thread's rank, its step and its [`Kind`].
#[derive(Clone, Copy, Default)]
pub struct Stamp(u64);

impl Stamp {
    /// The round and the rank.
    fn time(self) -> u64 {
        self.0 >> (SITE_BITS + KIND_BITS)
    }

    pub fn kind(self) -> Kind {
        match self.0 % (1 << KIND_BITS) {
            0 => Kind::Load,
            1 => Kind::Store,
            _ => Kind::Atomic,
        }
    }
}

/// What one thread knows of the order.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    /// Its rank, and its round shifted above that.
    time: u64,
    horizon: u64,
    /// What its subgroup did before this time is ordered before it.
    subgroup_start: u64,
    /// Whether it has made an access in this round, which an atomic would release.
    has_accessed: bool,
}

/// The order of one launch. Times are rounds, shifted to leave room for a rank.
#[derive(Default)]
pub struct Order {
    /// The op of each step of all translated functions.
    pub sites: Vec<Op>,
    /// The step that is running.
    pub site: usize,
    /// Whether that step is part of an atomic op.
    pub is_atomic: bool,
    /// The thread that is running.
    pub clock: Clock,
    launch: Timeline,
}

#[derive(Default)]
struct Timeline {
    /// The sizes of the launch.
    place: Place,
    subgroup_size: u64,
    /// The distance between rounds: a power of two above every rank.
    round: u64,
    /// The start of the latest round that any thread has reached.
    latest: u64,
    block_start: u64,
    /// The start of the round that followed the last barrier.
    phase_start: u64,
    /// The start of each block so far, and its id.
    blocks: Vec<(u64, [u32; 3])>,
    ticks: u64,
    /// The highest horizon in the block, now and at its last barrier.
    block_horizon: u64,
    phase_horizon: u64,
    /// The tick that released a thread's round.
    released_rounds: FxHashMap<u64, u64>,
    /// The tick that released all threads' rounds in a range of times, in order.
    released_phases: Vec<(Range<u64>, u64)>,
}

impl Order {
    /// Forgets all that has happened. `place` has the sizes of the coming launch.
    pub fn start_launch(&mut self, place: Place, subgroup_size: u32) {
        let threads: u64 = place.block_size.into_iter().map(u64::from).product();
        self.launch = Timeline {
            place,
            subgroup_size: subgroup_size.into(),
            round: threads.next_power_of_two(),
            ..Timeline::default()
        };
    }

    pub fn start_block(&mut self, id: [u32; 3]) {
        self.launch.block_horizon = 0;
        self.pass_barrier();
        let launch = &mut self.launch;
        launch.block_start = launch.phase_start;
        launch.blocks.push((launch.block_start, id));
    }

    pub fn pass_barrier(&mut self) {
        let launch = &mut self.launch;
        launch.latest += launch.round;
        launch.phase_start = launch.latest;
        launch.phase_horizon = launch.block_horizon;
    }

    /// Orders the lanes of one subgroup, which have these `clocks`.
    pub fn pass_subgroup_barrier<'c>(&mut self, clocks: impl Iterator<Item = &'c mut Clock>) {
        let launch = &mut self.launch;
        launch.latest += launch.round;
        for clock in clocks {
            clock.time = launch.latest + clock.time % launch.round;
            clock.subgroup_start = launch.latest;
            clock.horizon = launch.block_horizon;
        }
    }

    /// Tells the `clock` of the thread with this `rank` about the last barrier.
    #[inline]
    pub fn catch_up(&self, clock: &mut Clock, rank: u32) {
        clock.time = clock.time.max(self.launch.phase_start + u64::from(rank));
        clock.horizon = clock.horizon.max(self.launch.phase_horizon);
    }

    /// Updates the running thread's own `clock` after a load or a store. Only an atomic one changes much.
    #[inline(always)]
    pub fn hand_back(&self, clock: &mut Clock) {
        if self.is_atomic {
            *clock = self.clock;
        } else {
            clock.has_accessed = self.clock.has_accessed;
        }
    }

    /// Tells the times between two barriers from all others.
    #[inline]
    pub fn phase(&self) -> u64 {
        self.launch.phase_start
    }

    /// The stamp of the access that is being made.
    #[inline]
    pub fn stamp(&mut self, kind: Kind) -> Stamp {
        self.clock.has_accessed |= kind != Kind::Atomic;
        let site = self.site as u64 % (1 << SITE_BITS);
        Stamp((self.clock.time << SITE_BITS | site) << KIND_BITS | kind as u64)
    }

    /// Whether `earlier` is ordered before every thread of the block.
    #[inline]
    pub fn is_before_barrier(&self, earlier: Stamp) -> bool {
        (self.launch.block_start..self.launch.phase_start).contains(&earlier.time())
    }

    /// Whether `earlier` is ordered before the running thread. If it was atomic, `tick` gives its tick.
    #[inline]
    pub fn is_ordered(&self, earlier: Stamp, tick: impl FnOnce() -> u64) -> bool {
        let launch = &self.launch;
        let time = earlier.time();
        let is_same_thread = (time ^ self.clock.time) & (launch.round - 1) == 0;
        if time >= launch.block_start && (is_same_thread || time < launch.phase_start) {
            return true;
        }
        if time >= launch.block_start && time < self.clock.subgroup_start {
            let subgroup = |time| time % launch.round / launch.subgroup_size;
            if subgroup(time) == subgroup(self.clock.time) {
                return true;
            }
        }
        self.clock.horizon > 0
            && (self.is_released(time)
                || earlier.kind() == Kind::Atomic && tick() <= self.clock.horizon)
    }

    fn is_released(&self, time: u64) -> bool {
        let phases = &self.launch.released_phases;
        let phase = phases.get(phases.partition_point(|(times, _)| times.end <= time));
        let with_block = phase.and_then(|(times, tick)| times.contains(&time).then_some(tick));
        let alone = self.launch.released_rounds.get(&time);
        with_block
            .into_iter()
            .chain(alone)
            .any(|&tick| tick <= self.clock.horizon)
    }

    /// Takes in what was released up to the atomic with this `tick`, whose value the running thread has read.
    pub fn acquire(&mut self, tick: u64) {
        self.clock.horizon = self.clock.horizon.max(tick);
        self.launch.block_horizon = self.launch.block_horizon.max(tick);
    }

    /// Ends an atomic of the running thread, and returns its tick.
    pub fn release(&mut self) -> u64 {
        let launch = &mut self.launch;
        launch.ticks += 1;
        let released = launch
            .released_phases
            .last()
            .map_or(0, |(times, _)| times.end);
        let phases = released.max(launch.block_start)..launch.phase_start;
        if !phases.is_empty() {
            launch.released_phases.push((phases, launch.ticks));
        }
        // What the thread does from now on is not released, so it needs a round of its own.
        if std::mem::take(&mut self.clock.has_accessed) {
            launch.released_rounds.insert(self.clock.time, launch.ticks);
            self.clock.time += launch.round;
            launch.latest = launch
                .latest
                .max(self.clock.time - self.clock.time % launch.round);
        }
        launch.ticks
    }

    /// The op that made an access, and where its thread stands.
    pub fn origin(&self, access: Stamp) -> (Op, Place) {
        let launch = &self.launch;
        let site = (access.0 >> KIND_BITS) % (1 << SITE_BITS);
        let later = launch
            .blocks
            .partition_point(|&(start, _)| start <= access.time());
        let place = Place {
            thread: coordinates_of(access.time() % launch.round, launch.place.block_size),
            block: launch.blocks[later.saturating_sub(1)].1,
            ..launch.place
        };
        (self.sites[site as usize], place)
    }
}
