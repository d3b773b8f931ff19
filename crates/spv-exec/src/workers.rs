//! Runs the blocks of a large launch on all cores.
//!
//! This is only ever a shortcut. It succeeds if no block has a fault, prints, or depends on another, and then the order of
//! blocks cannot matter. Otherwise it changes nothing, and the blocks run one after another. So results and reports are
//! the same for any number of threads.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use spv_ir::{Ir, Op};

use crate::code::Statics;
use crate::grid::{Block, coordinates_of};
use crate::memory::{Draft, Heap, Loan, Reachable};
use crate::thread::Machine;
use crate::value::Lane;
use crate::{Launch, Options};

/// A launch of fewer threads does not repay the start of workers.
const MIN_THREADS: u128 = 1024;

/// A worker gives up on a block that takes more branches, since that may be waiting for another block's write.
const MAX_BLOCK_BRANCHES: u64 = 1 << 26;

/// Translation recurses as deeply as regions nest.
const STACK_BYTES: usize = 32 << 20;

/// Each worker takes about this many batches of blocks, so that all end at about the same time.
const BATCHES: u64 = 16;

struct Job<'a> {
    ir: &'a Ir,
    kernel: Op,
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    arguments: &'a [Lane],
    options: Options,
    globals: &'a Statics,
    loan: &'a Loan,
    blocks: u64,
    batch: u64,
    next_block: AtomicU64,
    branches: AtomicU64,
    has_failed: AtomicBool,
}

impl Job<'_> {
    /// Runs batches of blocks until there are none. Returns `None` if the shortcut fails.
    fn work(&self) -> Option<(Heap, Draft)> {
        let launch = Launch {
            kernel: self.ir.op(self.kernel),
            grid: self.grid,
            block: self.block,
            shared_bytes: self.shared_bytes,
        };
        // There is no room in this, so printing is a fault.
        let mut out: &mut [u8] = &mut [];
        let mut machine = Machine::new(launch.kernel, self.options, &mut out).ok()?;
        let (heap, mut draft) = self.loan.borrow();
        machine.shared.heap = heap;
        machine.shared.globals = self.globals.clone();
        machine.shared.is_worker = true;
        let mut block = Block::new(&mut machine, launch, self.arguments).ok()?;
        loop {
            let first = self.next_block.fetch_add(self.batch, Relaxed);
            if first >= self.blocks {
                return Some((machine.shared.heap, draft));
            }
            for number in first..self.blocks.min(first + self.batch) {
                machine.branches_left = MAX_BLOCK_BRANCHES.min(self.options.max_branches);
                let allowed = machine.branches_left;
                block.start_launch(&mut machine);
                block
                    .run(&mut machine, coordinates_of(number, self.grid))
                    .ok()?;
                let taken = allowed - machine.branches_left;
                let is_allowed =
                    self.branches.fetch_add(taken, Relaxed) + taken <= self.options.max_branches;
                let is_independent = draft.retire_block(&mut machine.shared.heap);
                if !is_allowed || !is_independent || self.has_failed.load(Relaxed) {
                    return None;
                }
            }
        }
    }

    fn work_or_stop_all(&self) -> Option<(Heap, Draft)> {
        let done = self.work();
        self.has_failed.fetch_or(done.is_none(), Relaxed);
        done
    }

    /// The heaps of `count` workers, if all blocks have run and are independent.
    fn run(&self, count: u64) -> Option<Vec<Heap>> {
        let results = std::thread::scope(|scope| {
            let builder = || std::thread::Builder::new().stack_size(STACK_BYTES);
            let spawn = |_| {
                builder()
                    .spawn_scoped(scope, || self.work_or_stop_all())
                    .ok()
            };
            let helpers = Vec::from_iter((1..count).map_while(spawn));
            let mut results = vec![self.work_or_stop_all()];
            for helper in helpers {
                results.push(
                    helper
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                );
            }
            results
        });
        let (heaps, mut drafts): (Vec<_>, Vec<_>) = results.into_iter().collect::<Option<_>>()?;
        let mut all = drafts.pop()?;
        drafts.iter().all(|draft| all.merge(draft)).then_some(heaps)
    }
}

impl Machine<'_> {
    /// Tries the shortcut, and says whether the launch is done.
    pub fn run_side_by_side(
        &mut self,
        launch: Launch,
        arguments: &[Lane],
        reachable: &[Reachable],
    ) -> bool {
        let blocks: u128 = launch.grid.into_iter().map(u128::from).product();
        let threads: u128 = launch.block.into_iter().map(u128::from).product();
        if blocks < 2 || blocks > u32::MAX.into() || blocks * threads < MIN_THREADS {
            return false;
        }
        let blocks = blocks as u64;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let count = blocks.min(
            self.options
                .threads
                .map_or(cores, |most| cores.min(most.get())) as u64,
        );

        let loan = Loan::new(&mut self.shared.heap, reachable);
        let job = Job {
            ir: self.ir,
            kernel: launch.kernel.id,
            grid: launch.grid,
            block: launch.block,
            shared_bytes: launch.shared_bytes,
            arguments,
            options: Options {
                max_branches: self.branches_left,
                ..self.options
            },
            globals: &self.shared.globals,
            loan: &loan,
            blocks,
            batch: blocks.div_ceil(count * BATCHES),
            next_block: AtomicU64::new(0),
            branches: AtomicU64::new(0),
            has_failed: AtomicBool::new(false),
        };
        let heaps = job.run(count);
        let is_done = heaps.is_some();
        if is_done {
            self.branches_left -= job.branches.into_inner();
        }
        loan.give_back(&mut self.shared.heap, heaps.unwrap_or_default());
        is_done
    }
}
