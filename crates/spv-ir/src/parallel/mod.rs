//! Work spread over threads, with results in input order so that output never depends on scheduling.

mod queue;

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError, RwLock};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::queue::{Member, Queue, Task};
use crate::Ir;

/// Below this many ops, starting threads costs more than it saves.
const MIN_OPS: usize = 20_000;

/// The same for work that only reads each op once. Handing the ops to another core costs nearly as much as that.
const MIN_OPS_TO_READ: usize = 500_000;

/// About how many ops a thread takes on at a time.
const PIECE_OPS: usize = 600;

/// How many pieces each thread may be ahead of the one that is handed on next, which bounds the memory of results.
const LEAD: usize = 3;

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
fn helpers(ops: usize) -> Option<&'static ThreadPool> {
    let start = || {
        let count = match THREADS.load(Ordering::Relaxed) {
            0 => std::thread::available_parallelism().ok()?.get(),
            threads => threads,
        } - 1;
        (count > 0).then(|| ThreadPoolBuilder::new().num_threads(count).stack_size(STACK_BYTES).build().ok())?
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
    let is_wanted = POOL.get().is_some() || THREADS.load(Ordering::Relaxed) > 1 || EXPECTS_WORK.load(Ordering::Relaxed);
    (ops >= MIN_OPS_TO_READ || is_wanted) && is_worthwhile(ops)
}

/// Says that the input will be transformed, and not only read and written.
pub fn expect_work() {
    EXPECTS_WORK.store(true, Ordering::Relaxed);
}

/// How many threads can help the calling one with light work on about `ops` ops.
pub fn readers(ops: usize) -> usize {
    helpers(ops_if_worth_reading(ops)).map_or(0, ThreadPool::current_num_threads)
}

fn ops_if_worth_reading(ops: usize) -> usize {
    if is_worth_reading(ops) { ops } else { 0 }
}

/// Does `own` on this thread, and meanwhile maps `items` on the [`readers`].
pub fn alongside<T: Send, R: Send, O>(
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
    own: impl FnOnce() -> O,
) -> (Vec<R>, O) {
    let Some(pool) = POOL.get().and_then(Option::as_ref) else { return (items.into_iter().map(work).collect(), own()) };
    let mut results = Vec::new();
    let work = |item| {
        let _busy = Busy::start();
        work(item)
    };
    let own = pool.in_place_scope(|scope| {
        scope.spawn(|_| results.par_extend(items.into_par_iter().with_max_len(1).map(work)));
        let _busy = Busy::start();
        own()
    });
    (results, own)
}

/// Maps `items`, which hold about `ops` ops in all. Each thread works with a `state` of its own.
pub fn map<T: Sync, S, R: Send>(
    items: &[T],
    ops: usize,
    state: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, &T) -> R + Sync + Send,
) -> Vec<R> {
    let mut results = Vec::with_capacity(items.len());
    let work = |state: &mut S, piece: &[T]| Vec::from_iter(piece.iter().map(|item| work(state, item)));
    stream(items, ops, state, work, |piece| {
        results.extend(piece);
        ControlFlow::<()>::Continue(())
    });
    results
}

/// `items`, which hold about `ops` ops in all, in pieces that stay in the processor's cache.
pub fn pieces<T>(items: &[T], ops: usize) -> impl Iterator<Item = &[T]> {
    items.chunks((items.len().saturating_mul(PIECE_OPS) / ops.max(1)).max(1))
}

/// Does `work` on pieces of `items`, and meanwhile hands the results to `take`, in order and on this thread.
/// Returns what that breaks with. `ops` and `state` are as for [`map`].
pub fn stream<T: Sync, S, R: Send, B>(
    items: &[T],
    ops: usize,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &[T]) -> R + Sync,
    take: impl FnMut(R) -> ControlFlow<B>,
) -> Option<B> {
    stream_pieces(&Vec::from_iter(pieces(items, ops)), ops, state, work, take)
}

/// As [`stream`], but on several threads only if that [is worth it](is_worth_reading) for light work.
pub fn stream_reading<T: Sync, S, R: Send, B>(
    items: &[T],
    ops: usize,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &[T]) -> R + Sync,
    take: impl FnMut(R) -> ControlFlow<B>,
) -> Option<B> {
    stream_pieces(&Vec::from_iter(pieces(items, ops)), ops_if_worth_reading(ops), state, work, take)
}

/// Changes copies of parts of `ir` side by side. For each of `pieces`, `copy` fills a [scratch](Ir::scratch) IR and `work`
/// changes that. Meanwhile `take` brings the results back, as in [`stream`].
pub fn in_scratch<T: Sync, S, C, R: Send, B>(
    ir: &mut Ir,
    pieces: &[&[T]],
    state: impl Fn() -> S + Sync,
    copy: impl Fn(&Ir, &mut Ir, &[T]) -> C + Sync,
    work: impl Fn(&mut S, &mut Ir, C) -> R + Sync,
    mut take: impl FnMut(&mut Ir, &Ir, R) -> ControlFlow<B>,
) -> Option<B> {
    let (ops, shared) = (ir.op_count(), RwLock::new(ir));
    // The system would take back the memory of each scratch IR, only to hand it out again page by page.
    let spare = Mutex::new(Vec::new());
    let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |state: &mut S, piece: &[T]| {
        let ir = shared.read().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = spare().pop().unwrap_or_else(|| ir.scratch());
        let copied = copy(&ir, &mut scratch, piece);
        drop(ir);
        (work(state, &mut scratch, copied), scratch)
    };
    let take = |(result, mut scratch): (R, Ir)| {
        take(&mut shared.write().unwrap_or_else(PoisonError::into_inner), &scratch, result)?;
        scratch.recycle();
        spare().push(scratch);
        ControlFlow::Continue(())
    };
    stream_pieces(pieces, ops, state, work, take)
}

fn stream_pieces<T: Sync, S, R: Send, B>(
    pieces: &[&[T]],
    ops: usize,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &[T]) -> R + Sync,
    mut take: impl FnMut(R) -> ControlFlow<B>,
) -> Option<B> {
    let mut own_state = state();
    let Some(pool) = (pieces.len() > 1).then(|| helpers(ops)).flatten() else {
        return pieces.iter().try_for_each(|piece| take(work(&mut own_state, piece))).break_value();
    };
    let queue = Queue::new(pieces.len(), LEAD * (pool.current_num_threads() + 1));
    let work_on = |state: &mut S, number: usize| {
        let _busy = Busy::start();
        queue.finish(number, work(state, pieces[number]));
    };
    pool.in_place_scope(|scope| {
        for _ in 0..pool.current_num_threads().min(pieces.len() - 1) {
            scope.spawn(|_| {
                let (mut state, _member) = (state(), Member(&queue));
                while let Some(Task::Work(number)) = queue.next(false) {
                    work_on(&mut state, number);
                }
            });
        }
        let _member = Member(&queue);
        while let Some(task) = queue.next(true) {
            match task {
                Task::Work(number) => work_on(&mut own_state, number),
                Task::Take(result) => {
                    if let ControlFlow::Break(reason) = take(result) {
                        queue.stop();
                        return Some(reason);
                    }
                }
            }
        }
        None
    })
}

struct Busy;

impl Busy {
    fn start() -> Self {
        IS_BUSY.set(true);
        Self
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        IS_BUSY.set(false);
    }
}
