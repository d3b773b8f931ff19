//! What threads compute together: barriers, reductions and exchanges between lanes.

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
    BroadcastFirst,
    /// The inputs end with the lane.
    Broadcast,
}

/// A lane's number in its subgroup, and its inputs.
type Member = (i64, Vec<Lane>);

impl Subgroup {
    /// The outputs of one of the active lanes. A value taken from any other lane is poison.
    fn outputs(&self, (own, inputs): &Member, active: &[Member], op: Op) -> Fallible<Vec<Lane>> {
        let fetch = |lane: Option<i64>, len: usize| match active
            .iter()
            .find(|member| Some(member.0) == lane)
        {
            Some((_, inputs)) => inputs[..len].to_vec(),
            None => vec![Lane::poison(op); len],
        };
        let fetch_if = |valid: bool, lane, len| {
            [
                fetch(valid.then_some(lane), len),
                vec![u64::from(valid).into()],
            ]
            .concat()
        };
        let number = |back: usize| {
            inputs[inputs.len() - back]
                .defined("chooses a lane by")
                .map(|bits| i64::from(bits as i32))
        };
        Ok(match *self {
            Self::Reduce {
                ref operation,
                size,
                stride,
            } => {
                let cluster = |lane: i64| (lane as u64 % stride, lane as u64 / stride / size);
                let mut values = active
                    .iter()
                    .filter(|member| cluster(member.0) == cluster(*own))
                    .map(|member| &member.1);
                let first = values.next().unwrap_or(inputs).clone();
                values.try_fold(first, |sum, value| {
                    sum.iter()
                        .zip(value)
                        .map(|(&a, &b)| operation.combine(a, b, op))
                        .collect::<Fallible<_>>()
                })?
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
            Collective::Barrier => threads.iter_mut().for_each(|thread| thread.resume(&[])),
            Collective::AllReduce(operation) => {
                let mut sum = threads[0].inputs()[0];
                for thread in &threads[1..] {
                    let value = thread.inputs()[0];
                    sum = match operation {
                        Some(operation) => operation
                            .combine(sum, value, op.id)
                            .map_err(|fault| thread.error(fault, op))?,
                        None => self.run_region(op, &[sum, value], thread)?,
                    };
                }
                threads.iter_mut().for_each(|thread| thread.resume(&[sum]));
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
                for (thread, member) in threads.iter_mut().zip(&active) {
                    let outputs = subgroup
                        .outputs(member, &active, op.id)
                        .map_err(|fault| thread.error(fault, op))?;
                    thread.resume(&outputs);
                }
            }
        }
        Ok(())
    }

    /// What the region of a reduction yields, when run on behalf of `owner`.
    fn run_region(&mut self, op: OpRef, arguments: &[Lane], owner: &Thread) -> Result<Lane> {
        let mut thread = self.spawn(op, arguments, owner.local.place)?;
        self.run(&mut thread)?;
        thread
            .results
            .first()
            .copied()
            .ok_or_else(|| op.error("has a region that waits for other threads"))
    }
}
