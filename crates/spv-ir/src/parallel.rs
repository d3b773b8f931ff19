//! Work spread over threads, with results in input order so that output never depends on scheduling.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Below this many ops, starting threads costs more than it saves.
const MIN_OPS: usize = 20_000;

/// As much as a main thread usually has, twice over, so that the nesting limit holds on every thread.
const STACK_BYTES: usize = 16 << 20;

static THREADS: AtomicUsize = AtomicUsize::new(0);

/// Limits the number of threads; 0 means one for each core. It takes effect only before the first parallel work.
pub fn set_threads(count: usize) {
    THREADS.store(count, Ordering::Relaxed);
}

fn pool(ops: usize) -> Option<&'static ThreadPool> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let start = || {
        let threads = match THREADS.load(Ordering::Relaxed) {
            0 => std::thread::available_parallelism().ok()?.get(),
            count => count,
        };
        (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().ok())?
    };
    (ops >= MIN_OPS).then(|| POOL.get_or_init(start).as_ref())?
}

/// Whether work on about `ops` ops would run on several threads.
pub fn is_worthwhile(ops: usize) -> bool {
    pool(ops).is_some()
}

/// Maps `items`, which hold about `ops` ops in all. Each thread works with a `state` of its own.
pub fn map<T: Sync, S, R: Send>(
    items: &[T],
    ops: usize,
    state: impl Fn() -> S + Sync + Send,
    work: impl Fn(&mut S, &T) -> R + Sync + Send,
) -> Vec<R> {
    match (items.len() > 1).then(|| pool(ops)).flatten() {
        Some(pool) => pool.install(|| items.par_iter().map_init(state, work).collect()),
        None => {
            let mut state = state();
            items.iter().map(|item| work(&mut state, item)).collect()
        }
    }
}
