//! Runs a launch: block after block, and within a block each thread in turn, as far as it gets alone.

use spv_ir::{OpRef, Result, ensure};

use crate::Launch;
use crate::code::{Place, Step};
use crate::collective::Collective;
use crate::thread::{Machine, Thread};
use crate::value::{Fault, Lane};

const MAX_BLOCK_THREADS: u128 = 1 << 16;

/// Every point within `size`, with x changing fastest.
fn coordinates([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..z).flat_map(move |z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z])))
}

fn waits_for_subgroup(thread: &Thread) -> bool {
    thread
        .waiting()
        .is_some_and(|waiting| matches!(waiting.step(), Step::Meet(Collective::Subgroup(_), _)))
}

impl Machine<'_> {
    pub fn run_grid(
        &mut self,
        Launch {
            kernel,
            grid,
            block,
        }: Launch,
        arguments: &[Lane],
    ) -> Result {
        let count: u128 = block.map(u128::from).iter().product();
        ensure!(
            kernel,
            count <= MAX_BLOCK_THREADS,
            "is given {count} threads in a block; the limit is {MAX_BLOCK_THREADS}"
        );
        for (name, given) in [("known_block_size", block), ("known_grid_size", grid)] {
            if let Some(known) = kernel.attr(name).map(|sizes| Vec::from_iter(sizes.ints())) {
                ensure!(
                    kernel,
                    known == given.map(i64::from),
                    "has the {name} {known:?}, but is launched with {given:?}"
                );
            }
        }
        if count == 0 || grid.contains(&0) {
            return Ok(());
        }
        for block_id in coordinates(grid) {
            let mut threads = Vec::new();
            for (thread, rank) in coordinates(block).zip(0..) {
                let place = Place {
                    thread,
                    block: block_id,
                    block_size: block,
                    grid_size: grid,
                    rank,
                };
                threads.push(self.spawn(kernel, arguments, Some(place))?);
            }
            self.run_block(&mut threads)?;
            self.shared
                .workgroup
                .drain()
                .for_each(|(_, view)| self.shared.heap.free(view.memory));
        }
        Ok(())
    }

    fn run_block(&mut self, threads: &mut [Thread]) -> Result {
        loop {
            threads
                .chunks_mut(self.options.subgroup_size as usize)
                .try_for_each(|subgroup| self.run_subgroup(subgroup))?;
            let Some((first, waiting)) = threads
                .iter()
                .find_map(|thread| Some((thread, thread.waiting()?)))
            else {
                return Ok(());
            };
            let op = self.ir.op(waiting.op());
            let progress = first.progress();
            let Step::Meet(collective, _) = waiting.step() else {
                return Err(first.error("cannot launch a kernel from within a kernel".into(), op));
            };
            if let Some(absent) = threads.iter().find(|thread| thread.progress() != progress) {
                return Err(first.error(divergence(absent, op), op));
            }
            self.meet(op, collective, &mut Vec::from_iter(threads.iter_mut()))?;
        }
    }

    /// Runs the threads until each has ended or waits for the whole block. At a subgroup op those that are least far
    /// go first, so that lanes which parted at a branch are together again after it.
    fn run_subgroup(&mut self, threads: &mut [Thread]) -> Result {
        loop {
            threads.iter_mut().try_for_each(|thread| self.run(thread))?;
            let earliest = threads
                .iter()
                .filter(|thread| waits_for_subgroup(thread))
                .map(Thread::progress)
                .min();
            let Some(earliest) = earliest else {
                return Ok(());
            };
            let mut active = Vec::from_iter(
                threads
                    .iter_mut()
                    .filter(|thread| thread.progress() == earliest),
            );
            if let Some(waiting) = active[0].waiting()
                && let Step::Meet(collective, _) = waiting.step()
            {
                self.meet(self.ir.op(waiting.op()), collective, &mut active)?;
            }
        }
    }
}

/// The fault of `op`, which needs all threads of the block but which `absent` does not come to.
fn divergence(absent: &Thread, op: OpRef) -> Fault {
    let thread = absent.local.place.unwrap_or_default().thread;
    let fault = |what| {
        Fault::from(format!(
            "is divergent: it waits for thread {thread:?}, which {what}"
        ))
    };
    match absent.waiting().map(|waiting| waiting.op()) {
        None => fault("has returned"),
        Some(other) if other == op.id => fault("is in another call or iteration"),
        Some(other) => fault("waits elsewhere").note(other, "the other thread waits here"),
    }
}
