//! The threads, and which work is worth them.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Ir;

/// About how much text an op takes, for judging whether threads are worth starting.
pub const BYTES_PER_OP: usize = 50;

/// Below this many ops, starting threads costs more than it saves.
static MIN_OPS: AtomicUsize = AtomicUsize::new(20_000);

/// The same for work that only reads each op once. Handing the ops to another core costs nearly as much as that.
const MIN_OPS_TO_READ: usize = 500_000;

/// As much as a main thread usually has, twice over, so that the nesting limit holds on every thread.
const STACK_BYTES: usize = 16 << 20;

static THREADS: AtomicUsize = AtomicUsize::new(0);
static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();

thread_local! {
    /// Whether this thread works on an item. The others are busy too, so work within an item is not spread again.
    static IS_BUSY: Cell<bool> = const { Cell::new(false) };
}

/// Limits the number of threads; 0 means one for each core. It takes effect only before the first parallel work.
pub fn set_threads(count: usize) {
    THREADS.store(count, Ordering::Relaxed);
}

/// How many ops an input must have for its work to be split.
pub fn min_ops() -> usize {
    MIN_OPS.load(Ordering::Relaxed)
}

/// Changes [`min_ops`], so that a test can split a small input.
pub fn set_min_ops(ops: usize) {
    MIN_OPS.store(ops.max(1), Ordering::Relaxed);
}

/// The threads that help the calling one.
pub(super) fn helpers(ops: usize) -> Option<&'static ThreadPool> {
    let start = || {
        let count = match THREADS.load(Ordering::Relaxed) {
            0 => std::thread::available_parallelism().ok()?.get(),
            threads => threads,
        } - 1;
        (count > 0).then(|| {
            ThreadPoolBuilder::new()
                .num_threads(count)
                .stack_size(STACK_BYTES)
                .build()
                .ok()
        })?
    };
    (ops >= min_ops() && !IS_BUSY.get()).then(|| POOL.get_or_init(start).as_ref())?
}

/// Whether `ir` is large enough for threads, even if there are none. What shows in the output may depend only on this.
pub fn is_large(ir: &Ir) -> bool {
    ir.op_count() >= min_ops()
}

/// Whether light work, such as verifying or printing, on about `ops` ops runs on several threads.
///
/// That starts threads of its own accord only on a
/// very large input, but uses those that are running or were asked for.
pub fn is_worth_reading(ops: usize) -> bool {
    let is_wanted = POOL.get().is_some() || THREADS.load(Ordering::Relaxed) > 1;
    (ops >= MIN_OPS_TO_READ || is_wanted) && helpers(ops).is_some()
}

/// While it lives, this thread counts as working on an item.
pub(super) struct Busy;

impl Busy {
    pub fn start() -> Self {
        IS_BUSY.set(true);
        Self
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        IS_BUSY.set(false);
    }
}
