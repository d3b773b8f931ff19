//! Work spread over threads, with results in input order so that output never depends on scheduling.

mod queue;
mod scratch;
mod threads;

use std::ops::ControlFlow;

use rayon::prelude::*;

use self::queue::{Member, Queue, Task};
pub use self::scratch::in_scratch;
pub use self::threads::{
    BYTES_PER_OP, MIN_OPS, expect_work, is_large, is_worth_reading, is_worthwhile, readers,
    set_threads,
};
use self::threads::{Busy, helpers, ops_if_worth_reading};

/// About how many ops a thread takes on at a time.
const PIECE_OPS: usize = 600;

/// How many pieces each thread may be ahead of the one that is handed on next, which bounds the memory of results.
const LEAD: usize = 3;

/// Does `own` on this thread, and meanwhile maps `items` on the [`readers`].
pub fn alongside<T: Send, R: Send, O>(
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
    own: impl FnOnce() -> O,
) -> (Vec<R>, O) {
    let Some(pool) = threads::running() else {
        return (items.into_iter().map(work).collect(), own());
    };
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
    let work =
        |state: &mut S, piece: &[T]| Vec::from_iter(piece.iter().map(|item| work(state, item)));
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
    stream_pieces(
        &Vec::from_iter(pieces(items, ops)),
        ops_if_worth_reading(ops),
        state,
        work,
        take,
    )
}

fn stream_pieces<P: Copy + Sync, S, R: Send, B>(
    pieces: &[P],
    ops: usize,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, P) -> R + Sync,
    mut take: impl FnMut(R) -> ControlFlow<B>,
) -> Option<B> {
    let mut own_state = state();
    let Some(pool) = (pieces.len() > 1).then(|| helpers(ops)).flatten() else {
        return pieces
            .iter()
            .try_for_each(|&piece| take(work(&mut own_state, piece)))
            .break_value();
    };
    let queue = Queue::new(pieces.len(), LEAD * (pool.current_num_threads() + 1));
    let work_on = |state: &mut S, number: usize| {
        let _busy = Busy::start();
        queue.finish(number, work(state, pieces[number]));
    };
    pool.in_place_scope(|scope| {
        for _ in 0..pool.current_num_threads().min(pieces.len() - 1) {
            scope.spawn(|_| {
                let mut state = state();
                let _member = Member(&queue);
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
