//! Work spread over threads, with results in input order so that output never depends on scheduling.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Below this many ops, starting threads costs more than it saves.
const MIN_OPS: usize = 20_000;

/// The same for work that only reads each op once. Handing the ops to another core costs nearly as much as that.
const MIN_OPS_TO_READ: usize = 500_000;

/// About how many ops a thread takes on at a time.
const PIECE_OPS: usize = 600;

/// How many pieces each thread may be ahead of the one that is handed on next, which bounds the memory of results.
const LEAD: usize = 4;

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

/// Whether work on about `ops` ops would run on several threads.
pub fn is_worthwhile(ops: usize) -> bool {
    helpers(ops).is_some()
}

/// As [`is_worthwhile`], for work as light as verifying or printing. That starts threads of its own accord only on a
/// very large input, but uses those that are running or were asked for.
pub fn is_worth_reading(ops: usize) -> bool {
    (ops >= MIN_OPS_TO_READ || POOL.get().is_some() || THREADS.load(Ordering::Relaxed) > 1) && is_worthwhile(ops)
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
    mut take: impl FnMut(R) -> ControlFlow<B>,
) -> Option<B> {
    let pieces = Vec::from_iter(pieces(items, ops));
    let mut own_state = state();
    let Some(pool) = (pieces.len() > 1).then(|| helpers(ops)).flatten() else {
        return pieces.into_iter().try_for_each(|piece| take(work(&mut own_state, piece))).break_value();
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

/// Keeps the other threads from waiting for one that has panicked.
struct Member<'a, R>(&'a Queue<R>);

impl<R> Drop for Member<'_, R> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop();
        }
    }
}

enum Task<R> {
    /// Work on the piece with this number.
    Work(usize),
    Take(R),
}

struct Queue<R> {
    progress: Mutex<Progress<R>>,
    changed: Condvar,
    /// How many pieces may be started and not yet taken.
    window: usize,
}

struct Progress<R> {
    taken: usize,
    /// The results of the pieces that were started after the `taken` ones.
    started: VecDeque<Option<R>>,
    total: usize,
    sleepers: usize,
}

impl<R> Queue<R> {
    fn new(total: usize, window: usize) -> Self {
        let progress = Progress { taken: 0, started: VecDeque::new(), total, sleepers: 0 };
        Self { progress: Mutex::new(progress), changed: Condvar::new(), window }
    }

    fn lock(&self) -> MutexGuard<'_, Progress<R>> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for something to do, unless nothing will come.
    fn next(&self, may_take: bool) -> Option<Task<R>> {
        let mut progress = self.lock();
        while progress.taken < progress.total {
            if may_take && let Some(result) = progress.started.pop_front_if(|result| result.is_some()).flatten() {
                progress.taken += 1;
                self.wake(&progress);
                return Some(Task::Take(result));
            }
            let number = progress.taken + progress.started.len();
            if number < progress.total && progress.started.len() < self.window {
                progress.started.push_back(None);
                return Some(Task::Work(number));
            }
            if number == progress.total && !may_take {
                break;
            }
            progress.sleepers += 1;
            progress = self.changed.wait(progress).unwrap_or_else(PoisonError::into_inner);
            progress.sleepers -= 1;
        }
        None
    }

    fn finish(&self, number: usize, result: R) {
        let mut progress = self.lock();
        let index = number - progress.taken;
        progress.started[index] = Some(result);
        self.wake(&progress);
    }

    fn stop(&self) {
        let mut progress = self.lock();
        progress.total = 0;
        self.wake(&progress);
    }

    /// Waking costs a system call even when nobody sleeps.
    fn wake(&self, progress: &Progress<R>) {
        if progress.sleepers > 0 {
            self.changed.notify_all();
        }
    }
}
