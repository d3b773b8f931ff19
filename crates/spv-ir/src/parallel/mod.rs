//! Work spread over threads, with results in input order so that output never depends on scheduling.

mod queue;
mod scratch;
mod threads;

use std::ops::ControlFlow;

use self::queue::{Member, Queue, Task};
pub use self::scratch::in_scratch;
pub(crate) use self::threads::is_worth_reading;
pub use self::threads::{BYTES_PER_OP, is_large, min_ops, set_min_ops, set_threads};
use self::threads::{Busy, helpers};

/// About how many ops a thread takes on at a time.
const PIECE_OPS: usize = 600;

/// How many pieces each thread may be ahead of the one that is handed on next, which bounds the memory of results.
const LEAD: usize = 3;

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
    stream_pieces(&pieces(items, ops), ops, state, work, |piece| {
        results.extend(piece);
        ControlFlow::<()>::Continue(())
    });
    results
}

/// `items`, which hold about `ops` ops in all, in pieces that stay in the processor's cache.
fn pieces<T>(items: &[T], ops: usize) -> Vec<&[T]> {
    items
        .chunks((items.len().saturating_mul(PIECE_OPS) / ops.max(1)).max(1))
        .collect()
}

/// Does light `work` on pieces of `items`, on several threads if that is worth it, and meanwhile
/// hands the results to `take`, in order and on this thread. Returns what that breaks with. `ops` and `state` are as
/// for [`map`].
pub fn stream_reading<T: Sync, S, R: Send, B>(
    items: &[T],
    ops: usize,
    state: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &[T]) -> R + Sync,
    take: impl FnMut(R) -> ControlFlow<B>,
) -> Option<B> {
    let spread_ops = if is_worth_reading(ops) { ops } else { 0 };
    stream_pieces(&pieces(items, ops), spread_ops, state, work, take)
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
