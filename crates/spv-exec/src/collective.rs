//! What threads compute together: barriers, reductions and exchanges between lanes.

use smallvec::{SmallVec, smallvec};
use spv_ir::{Op, OpRef, Result};
use spv_source::gpu::ShuffleMode;

use crate::scalar::Operation;
use crate::thread::{Machine, Thread};
use crate::value::{Fallible, Lane};

pub enum Collective {
    Barrier,
    /// Combines the whole block's values, by the op's region if there is no operation.
    AllReduce(Option<Operation>),
    /// Involves the lanes of one subgroup that reach it together.
    Subgroup(Subgroup),
}

pub enum Subgroup {
    /// Combines clusters of `size` lanes that lie `stride` apart.
    Reduce {
        operation: Operation,
        size: u64,
        stride: u64,
    },
    /// The inputs end with the offset and the width.
    Shuffle(ShuffleMode),
    Rotate {
        offset: i64,
        width: i64,
    },
    Barrier,
    /// Gives a bit for each lane whose input is true, as far as `mask` has bits.
    Ballot {
        mask: u64,
    },
    BroadcastFirst,
    /// The inputs end with the lane.
    Broadcast,
}

/// A lane's number in its subgroup, and its inputs.
type Member = (i64, Lanes);

type Lanes = SmallVec<[Lane; 4]>;

impl Subgroup {
    /// The first lane of those that get the same outputs as `lane`.
    fn leader(&self, lane: i64) -> usize {
        let lane = lane as u64;
        match *self {
            Self::Reduce { size, stride, .. } => (lane - lane / stride % size * stride) as usize,
            _ => lane as usize,
        }
    }

    /// The outputs of one of the active lanes. A value taken from any other lane is poison.
    fn outputs(&self, (own, inputs): &Member, active: &[Member], op: Op) -> Fallible<Lanes> {
        let fetch = |lane: Option<i64>, len: usize| -> Lanes {
            match active.binary_search_by_key(&lane, |member| Some(member.0)) {
                Ok(at) => active[at].1[..len].into(),
                Err(_) => smallvec![Lane::poison(op); len],
            }
        };
        let fetch_if = |valid: bool, lane, len| {
            let mut outputs = fetch(valid.then_some(lane), len);
            outputs.push(u64::from(valid).into());
            outputs
        };
        let number = |back: usize| {
            inputs[inputs.len() - back]
                .defined("chooses a lane by")
                .map(|bits| i64::from(bits as i32))
        };
        Ok(match *self {
            Self::Reduce { ref operation, .. } => {
                let members = active
                    .iter()
                    .filter(|member| self.leader(member.0) == self.leader(*own));
                let mut values = members.map(|member| &member.1);
                let mut sums = values.next().unwrap_or(inputs).clone();
                for value in values {
                    for (sum, &lane) in sums.iter_mut().zip(value) {
                        *sum = operation.combine(*sum, lane, op)?;
                    }
                }
                sums
            }
            Self::Shuffle(mode) => {
                let offset = number(2)?;
                let width = number(1)?;
                let source = match mode {
                    ShuffleMode::Xor => own ^ offset,
                    ShuffleMode::Up => own - offset,
                    ShuffleMode::Down => own + offset,
                    ShuffleMode::Idx => offset,
                };
                fetch_if(
                    *own < width && (0..width).contains(&source),
                    source,
                    inputs.len() - 2,
                )
            }
            Self::Rotate { offset, width } => {
                fetch_if(*own < width, (own + offset) % width.max(1), inputs.len())
            }
            Self::Barrier => SmallVec::new(),
            Self::Ballot { mask } => {
                let mut votes = 0;
                for (lane, inputs) in active {
                    votes |= inputs[0].defined("votes with")?.unbounded_shl(*lane as u32);
                }
                SmallVec::from_slice(&[(votes & mask).into()])
            }
            Self::BroadcastFirst => active[0].1.clone(),
            Self::Broadcast => fetch(Some(number(1)?), inputs.len() - 1),
        })
    }
}

impl Machine<'_> {
    /// Completes `op` for `threads`, which all wait at it.
    pub fn meet(
        &mut self,
        op: OpRef,
        collective: &Collective,
        threads: &mut [&mut Thread],
    ) -> Result {
        match collective {
            Collective::Barrier => {
                for thread in threads {
                    thread.resume(&[]);
                }
            }
            Collective::AllReduce(operation) => {
                let slot = threads[0].frame().exchange().inputs[0];
                let mut sum = threads[0].lane(slot);
                for thread in &threads[1..] {
                    let value = thread.lane(slot);
                    sum = match operation {
                        Some(operation) => operation
                            .combine(sum, value, op.id)
                            .map_err(|fault| thread.error(fault, op))?,
                        None => self.run_region(op, &[sum, value], thread)?,
                    };
                }
                for thread in threads {
                    thread.resume(&[sum]);
                }
            }
            Collective::Subgroup(subgroup) => {
                let lane = |thread: &Thread| {
                    thread.local.place.unwrap_or_default().rank % self.options.subgroup_size
                };
                let active = Vec::from_iter(
                    threads
                        .iter()
                        .map(|thread| (lane(thread).into(), thread.inputs())),
                );
                if matches!(subgroup, Subgroup::Barrier) {
                    let clocks = threads.iter_mut().map(|thread| &mut thread.clock);
                    self.shared.heap.order.pass_subgroup_barrier(clocks);
                }
                let last = active.last().map_or(0, |member: &Member| member.0 as usize);
                let mut by_leader = vec![None; last + 1];
                for (thread, member) in threads.iter_mut().zip(&active) {
                    let outputs = match &mut by_leader[subgroup.leader(member.0)] {
                        Some(known) => known,
                        unknown => {
                            let outputs = subgroup.outputs(member, &active, op.id);
                            unknown.insert(outputs.map_err(|fault| thread.error(fault, op))?)
                        }
                    };
                    thread.resume(outputs);
                }
            }
        }
        Ok(())
    }

    /// What the region of a reduction yields, when run on behalf of `owner`.
    fn run_region(&mut self, op: OpRef, arguments: &[Lane], owner: &Thread) -> Result<Lane> {
        let mut thread = self.spawn(op, arguments, owner.local.place)?;
        self.run(std::slice::from_mut(&mut thread))?;
        thread
            .results
            .first()
            .copied()
            .ok_or_else(|| op.error("has a region that waits for other threads"))
    }
}
