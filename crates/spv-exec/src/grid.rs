//! Runs a launch: block after block, and within a block each thread in turn, as far as it gets alone.

use spv_ir::{OpRef, Result, ensure};

use crate::Launch;
use crate::code::{Place, Step};
use crate::reach::parameters;
use crate::thread::{Machine, Thread};
use crate::value::{Fault, Lane};

const MAX_BLOCK_THREADS: u128 = 1 << 16;

/// Every point within `size`, with x changing fastest.
fn coordinates([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..z).flat_map(move |z| (0..y).flat_map(move |y| (0..x).map(move |x| [x, y, z])))
}

/// The point that is number `number` among those.
pub fn coordinates_of(number: u64, size: [u32; 3]) -> [u32; 3] {
    let [x, y, _] = size.map(u64::from);
    [number % x, number / x % y, number / x / y].map(|coordinate| coordinate as u32)
}

/// The threads of a block, which are used again for each block of a launch.
pub struct Block {
    places: Vec<Place>,
    /// If none ever waits for another, one subgroup's threads stand for all in turn, and stay in the cache.
    threads: Vec<Thread>,
    may_wait: bool,
}

impl Block {
    pub fn new(machine: &mut Machine, launch: Launch, arguments: &[Lane]) -> Result<Self> {
        let place = |(thread, rank)| Place {
            thread,
            block: [0; 3],
            block_size: launch.block,
            grid_size: launch.grid,
            shared_bytes: launch.shared_bytes,
            rank,
        };
        let places = Vec::from_iter(coordinates(launch.block).zip(0..).map(place));
        let kernel = machine.function(launch.kernel.id)?;
        let may_wait = kernel.steps.iter().any(|(_, step)| step.may_wait());
        let count = if may_wait {
            places.len()
        } else {
            machine.options.subgroup_size as usize
        };
        let spawn = |&place: &Place| machine.spawn(launch.kernel, arguments, Some(place));
        Ok(Block {
            threads: places
                .iter()
                .take(count)
                .map(spawn)
                .collect::<Result<_>>()?,
            places,
            may_wait,
        })
    }

    /// Makes the search for races forget the order of all blocks so far.
    pub fn start_launch(&self, machine: &mut Machine) {
        let order = &mut machine.shared.heap.order;
        order.start_launch(self.places[0], machine.options.subgroup_size);
    }

    /// Runs the block `id` to its end.
    pub fn run(&mut self, machine: &mut Machine, id: [u32; 3]) -> Result {
        machine.shared.heap.order.start_block(id);
        let lanes = machine.options.subgroup_size as usize;
        for (number, places) in self.places.chunks(lanes).enumerate() {
            let first = if self.may_wait { number * lanes } else { 0 };
            let subgroup = &mut self.threads[first..][..places.len()];
            for (thread, place) in subgroup.iter_mut().zip(places) {
                thread.restart(place, id);
            }
            machine.run_subgroup(subgroup)?;
        }
        machine.pass_barriers(&mut self.threads)?;
        for (_, view) in machine.shared.workgroup.drain() {
            machine.shared.heap.free(view.memory);
        }
        Ok(())
    }
}

impl Machine<'_> {
    pub fn run_grid(&mut self, launch: Launch, arguments: &[Lane]) -> Result {
        let Launch {
            kernel,
            grid,
            block,
            ..
        } = launch;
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
        let most = grid
            .into_iter()
            .zip(block)
            .map(|(a, b)| u64::from(a) * u64::from(b))
            .max();
        let width = self.options.index_width;
        ensure!(
            kernel,
            most <= Some(1 << (width - 1)),
            "is launched with more threads along one axis than an index of {width} bits can count"
        );

        let mut threads = Block::new(self, launch, arguments)?;
        let reachable = self
            .reachable(kernel, arguments)
            .map_err(|fault| fault.at(kernel, ""))?;
        // A function value means something only to the machine that made it.
        let is_function = |value| self.ir.ty(value).signature().is_some();
        let passes_function = parameters(kernel).into_iter().any(is_function);
        if !passes_function && self.run_side_by_side(launch, arguments, &reachable) {
            return Ok(());
        }

        for memory in reachable.iter().filter(|memory| memory.may_be_written) {
            self.shared.heap.watch(memory.handle, memory.scalar_size);
        }
        threads.start_launch(self);
        for id in coordinates(grid) {
            threads.run(self, id)?;
        }
        let globals = self.shared.globals.values().map(|view| view.memory);
        for handle in reachable.iter().map(|memory| memory.handle).chain(globals) {
            self.shared.heap.unwatch(handle);
        }
        Ok(())
    }

    /// Runs a block whose threads have all ended or wait for each other, until they have all ended.
    fn pass_barriers(&mut self, threads: &mut [Thread]) -> Result {
        loop {
            let Some((first, waiting)) = threads
                .iter()
                .find_map(|thread| Some((thread, thread.waiting()?)))
            else {
                return Ok(());
            };
            let op = self.ir.op(waiting.op());
            let Step::Meet(collective, _) = waiting.step() else {
                return Err(first.error("cannot launch a kernel from within a kernel".into(), op));
            };
            if let Some(absent) = threads.iter().find(|thread| !thread.is_level_with(first)) {
                return Err(first.error(divergence(absent, op), op));
            }
            self.meet(op, collective, &mut Vec::from_iter(threads.iter_mut()))?;
            self.shared.heap.order.pass_barrier();
            for subgroup in threads.chunks_mut(self.options.subgroup_size as usize) {
                self.run_subgroup(subgroup)?;
            }
        }
    }

    /// Runs the threads until each has ended or waits for the whole block. At a subgroup op those that are least far
    /// go first, so that lanes which parted at a branch are together again after it.
    fn run_subgroup(&mut self, threads: &mut [Thread]) -> Result {
        loop {
            if !self.run(threads)? {
                return Ok(());
            }
            let earliest = threads
                .iter()
                .filter(|thread| thread.waits_for_subgroup())
                .map(Thread::progress)
                .min();
            let Some(earliest) = earliest else {
                return Ok(());
            };
            let mut active = Vec::from_iter(
                threads
                    .iter_mut()
                    .filter(|thread| thread.waits_for_subgroup() && thread.progress() == earliest),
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
