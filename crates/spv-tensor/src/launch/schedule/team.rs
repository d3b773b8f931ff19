//! The threads that share a row: how many there are, and how they join what each has found.

use spv_ir::{Attr, Ir, Type, Value, Values};
use spv_source::gpu::{self, Reduction};

use super::points::{count, width};
use crate::launch::Limits;
use crate::launch::combiner::Combiner;
use crate::launch::kernel::Thread;
use crate::launch::stage::{Dependence, LoopSet, Loops, Stage, set_of};

/// A row of up to this many columns is left to one thread.
const SHORT: i64 = 32;
/// How many columns each member would like, so that joining their results costs little beside reading them.
const COLUMNS_EACH: i64 = 32;
/// This many threads keep a device busy.
const BUSY: i64 = 1 << 14;
/// What a range that is not known is taken to be.
const GUESS: i64 = 1 << 10;
/// A row is split among blocks if each member would have this many steps, and the device would be idle.
const MANY_STEPS: i64 = 64;
/// It is split in any case beyond this many. Lavapipe 22.3 ends a thread's loops after 65,535 rounds in all.
const MAX_STEPS: i64 = 1 << 13;
/// The most blocks that share a row only to keep the device busy.
const MAX_PARTS: i64 = 256;
/// A team of this size is worth a block of its own, whose subgroups then join its results.
const WHOLE_BLOCK: i64 = 32;
/// How many results a member reads between two barriers.
const RADIX: i64 = 8;

#[derive(Clone, Copy)]
pub struct Team {
    /// The threads of a block that share a row: a power of two.
    pub members: i64,
    /// The threads of a block.
    pub threads: i64,
    /// Whether its members are neighbouring threads, as the columns are in memory. Otherwise the rows get those.
    pub is_adjacent: bool,
    /// How many neighbouring columns a member takes at once.
    pub width: i64,
    /// How many blocks share a row. If several do, a second kernel joins their results.
    pub parts: i64,
    is_associative: bool,
}

fn power_of_two_for(count: i64) -> i64 {
    (count.clamp(1, 1 << 32) as u64).next_power_of_two() as i64
}

impl Team {
    pub fn choose(
        ir: &Ir,
        anchor: &Stage,
        combiner: &Combiner,
        loops: &Loops,
        ranges: &[i64],
        limits: Limits,
    ) -> Self {
        let threads = limits.usual_threads();
        let known_rows = count(&loops.rows, ranges);
        let known_columns = count(&loops.columns, ranges);
        let rows = known_rows.unwrap_or(GUESS).max(1);
        let columns = known_columns.unwrap_or(GUESS);
        let innermost = Dependence::of(ir, anchor).innermost(LoopSet::MAX);
        let is_adjacent = rows == 1 || innermost & set_of(&loops.columns) != 0;
        let is_associative = matches!(combiner, Combiner::Associative(_));
        let mut team = Self {
            members: 1,
            threads,
            is_adjacent,
            width: 1,
            parts: 1,
            is_associative,
        };
        if is_adjacent && is_associative && columns > SHORT {
            team.width = width(&loops.columns, ranges);
        }
        let is_too_long = known_columns.is_none_or(|columns| columns > MAX_STEPS);
        let members = match combiner {
            _ if columns <= SHORT => 1,
            Combiner::Ordered => 1,
            _ if (rows >= BUSY) && !is_too_long && !(is_adjacent && is_associative) => 1,
            // Each member's winners are looked at again, one after the other.
            Combiner::Selection if known_columns.is_none() => threads,
            Combiner::Selection => power_of_two_for(columns.isqrt() / 2),
            // Neighbouring threads should cover 32 bytes at least.
            Combiner::Associative(_) if !is_adjacent => {
                let together = if is_too_long || rows < GUESS { 8 } else { 32 };
                (threads / power_of_two_for(rows).min(together)).min(power_of_two_for(columns / 8))
            }
            Combiner::Associative(_) if known_columns.is_none() => threads,
            Combiner::Associative(_) => {
                let to_be_busy = (BUSY / rows).min(columns / team.width / 2);
                power_of_two_for((columns / COLUMNS_EACH).max(to_be_busy))
            }
        };
        team.members = members.min(threads);
        if is_adjacent && team.members >= WHOLE_BLOCK {
            team.threads = team.members;
        }

        // A dynamic row that might be read again, as in a softmax, is not split.
        if is_associative && known_rows.is_some() {
            let idle = (4 * BUSY / rows.saturating_mul(team.members)).min(MAX_PARTS);
            let wanted = match known_columns.map(|it| it / team.width / team.members) {
                Some(steps) if steps >= MANY_STEPS => {
                    idle.min(steps / 8).max(steps / MAX_STEPS + 1)
                }
                None if rows == 1 || !is_adjacent => idle,
                _ => 1,
            };
            let is_needed = known_columns.is_some_and(|it| it / team.members > MAX_STEPS);
            if wanted >= RADIX || is_needed {
                team.parts = wanted.max(1);
            }
        }
        team
    }

    /// The team that joins the parts of a row.
    pub fn for_parts(self) -> Self {
        Self {
            members: WHOLE_BLOCK,
            threads: WHOLE_BLOCK,
            is_adjacent: true,
            width: 1,
            parts: 1,
            ..self
        }
    }

    /// Whether all members learn the row's result, and so can go over its columns again.
    pub fn can_return(self) -> bool {
        self.is_associative && self.parts == 1
    }

    /// How many rows a block takes.
    pub fn rows(self) -> i64 {
        self.threads / self.members
    }

    /// The distance in threads from one member to the next.
    fn stride(self) -> i64 {
        if self.is_adjacent { 1 } else { self.rows() }
    }
}

/// A thread's place in its team.
pub struct Member<'a, 'ir> {
    pub thread: &'a Thread<'a, 'ir>,
    pub team: Team,
    /// Which member it is.
    pub rank: Value,
    /// Which of the block's rows it works on.
    pub row: Value,
    /// An element for each thread, by type.
    slots: Vec<(Type, Value)>,
}

impl<'a, 'ir> Member<'a, 'ir> {
    pub fn new(thread: &'a Thread<'a, 'ir>, team: Team) -> Self {
        let c = thread.c;
        let id = thread.id;
        let [row, rank] = match team.rows() {
            1 => [c.index(0), id],
            _ if team.is_adjacent => [c.div(id, team.members), c.rem(id, team.members)],
            rows => [c.rem(id, rows), c.div(id, rows)],
        };
        Self {
            thread,
            team,
            rank,
            row,
            slots: Vec::new(),
        }
    }

    /// The number in the block of the member `rank` of this team.
    pub fn peer(&self, rank: Value) -> Value {
        let c = self.thread.c;
        let first = c.sub(self.thread.id, c.mul(self.rank, self.team.stride()));
        c.add(first, c.mul(rank, self.team.stride()))
    }

    /// Joins each of `values` with those of the other members. All threads must come here, and all get the same totals.
    pub fn join(&mut self, values: &[Value], reductions: &[Reduction]) -> Values {
        let each = values.iter().zip(reductions);
        each.map(|(&value, &reduction)| match self.team.rows() {
            1 => self.join_in_block(value, reduction),
            _ => self.join_through_memory(value, reduction),
        })
        .collect()
    }

    fn join_in_block(&self, value: Value, reduction: Reduction) -> Value {
        let c = self.thread.c;
        let ty = c.ty(value);
        let attrs = [("op", reduction.attr()), ("uniform", Attr::unit())];
        c.edit().create_with(gpu::AllReduce, &[value], ty, &attrs)
    }

    /// Each step joins the members whose ranks differ in one digit.
    fn join_through_memory(&mut self, mut value: Value, reduction: Reduction) -> Value {
        let thread = self.thread;
        let c = thread.c;
        let kind = reduction.arith_op(c.ty(value));
        let mut joined = 1;
        while joined < self.team.members {
            let slots = self.slots(c.ty(value));
            let radix = RADIX.min(self.team.members / joined);
            let distance = joined * self.team.stride();
            c.store(value, slots, &[thread.id]);
            thread.barrier();
            let first = c.and(thread.id, !((radix - 1) * distance));
            let each = (0..radix).map(|digit| c.load(slots, &[c.add(first, digit * distance)]));
            let found = Values::from_iter(each);
            value = found[1..]
                .iter()
                .fold(found[0], |a, &b| c.binary(kind, a, b));
            thread.barrier();
            joined *= radix;
        }
        value
    }

    fn slots(&mut self, ty: Type) -> Value {
        if let Some(&(_, slots)) = self.slots.iter().find(|known| known.0 == ty) {
            return slots;
        }
        let slots = self.thread.shared_array(self.team.threads, ty);
        self.slots.push((ty, slots));
        slots
    }
}
