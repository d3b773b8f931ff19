//! Handing out numbered pieces of work, and handing their results on in order.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// Keeps the other threads from waiting for one that has panicked.
pub(super) struct Member<'a, R>(pub &'a Queue<R>);

impl<R> Drop for Member<'_, R> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.stop();
        }
    }
}

pub(super) enum Task<R> {
    /// Work on the piece with this number.
    Work(usize),
    Take(R),
}

pub(super) struct Queue<R> {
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
    pub fn new(total: usize, window: usize) -> Self {
        let progress = Progress {
            taken: 0,
            started: VecDeque::new(),
            total,
            sleepers: 0,
        };
        Self {
            progress: Mutex::new(progress),
            changed: Condvar::new(),
            window,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Progress<R>> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for something to do, unless nothing will come.
    pub fn next(&self, may_take: bool) -> Option<Task<R>> {
        let mut progress = self.lock();
        while progress.taken < progress.total {
            if may_take
                && let Some(result) = progress
                    .started
                    .pop_front_if(|result| result.is_some())
                    .flatten()
            {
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
            progress = self
                .changed
                .wait(progress)
                .unwrap_or_else(PoisonError::into_inner);
            progress.sleepers -= 1;
        }
        None
    }

    pub fn finish(&self, number: usize, result: R) {
        let mut progress = self.lock();
        let index = number - progress.taken;
        progress.started[index] = Some(result);
        self.wake(&progress);
    }

    pub fn stop(&self) {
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
