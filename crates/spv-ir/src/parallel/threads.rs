//! The threads, and which work is worth them.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Ir;

/// About how much text an op takes, for judging whether threads are worth starting.
pub const BYTES_PER_OP: usize = 50;

/// Below this many ops, starting threads costs more than it saves.
pub const MIN_OPS: usize = 20_000;

/// The same for work that only reads each op once. Handing the ops to another core costs nearly as much as that.
const MIN_OPS_TO_READ: usize = 500_000;

/// As much as a main thread usually has, twice over, so that the nesting limit holds on every thread.
const STACK_BYTES: usize = 16 << 20;

static THREADS: AtomicUsize = AtomicUsize::new(0);
static EXPECTS_WORK: AtomicBool = AtomicBool::new(false);
static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();

thread_local! {
    /// Whether this thread works on an item. The others are busy too, so work within an item is not spread again.
    static IS_BUSY: Cell<bool> = const { Cell::new(false) };
}

/// Limits the number of threads; 0 means one for each core. It takes effect only before the first parallel work.
pub fn set_threads(count: usize) {
    THREADS.store(count, Ordering::Relaxed);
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
    (ops >= MIN_OPS && !IS_BUSY.get()).then(|| POOL.get_or_init(start).as_ref())?
}

/// Whether `ir` is large enough for threads, even if there are none. What shows in the output may depend only on this.
pub fn is_large(ir: &Ir) -> bool {
    ir.op_count() >= MIN_OPS
}

/// Whether work on about `ops` ops would run on several threads.
pub fn is_worthwhile(ops: usize) -> bool {
    helpers(ops).is_some()
}

/// As [`is_worthwhile`], for work as light as parsing, verifying or printing. That starts threads of its own accord
/// only on a very large input, but uses those that are running, were asked for, or [will be needed](expect_work).
pub fn is_worth_reading(ops: usize) -> bool {
    let is_wanted = POOL.get().is_some()
        || THREADS.load(Ordering::Relaxed) > 1
        || EXPECTS_WORK.load(Ordering::Relaxed);
    (ops >= MIN_OPS_TO_READ || is_wanted) && is_worthwhile(ops)
}

/// Says that passes will start the threads anyway.
pub fn expect_work() {
    EXPECTS_WORK.store(true, Ordering::Relaxed);
}

/// How many threads can help the calling one with light work on about `ops` ops.
pub fn readers(ops: usize) -> usize {
    helpers(ops_if_worth_reading(ops)).map_or(0, ThreadPool::current_num_threads)
}

pub(super) fn ops_if_worth_reading(ops: usize) -> usize {
    if is_worth_reading(ops) { ops } else { 0 }
}

/// The helpers, if they were started.
pub(super) fn running() -> Option<&'static ThreadPool> {
    POOL.get()?.as_ref()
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
