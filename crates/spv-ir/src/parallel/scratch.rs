//! Changing copies of parts of an IR side by side.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError, RwLock};

use crate::Ir;

/// The results that wait for those of earlier pieces.
struct Line<R, F> {
    /// The number of the piece that is taken next. After a break it stays at the one that broke.
    next: usize,
    waiting: BTreeMap<usize, (R, Ir)>,
    take: F,
}

/// For each of `pieces`, `copy` fills a [scratch](Ir::scratch) IR and `work` changes that. Meanwhile `take` brings the
/// results back, in order. Returns what that breaks with.
pub fn in_scratch<T: Sync, C, R: Send, B: Send>(
    ir: &mut Ir,
    pieces: &[&[T]],
    copy: impl Fn(&Ir, &mut Ir, &[T]) -> C + Sync,
    work: impl Fn(&mut Ir, C) -> R + Sync,
    take: impl FnMut(&mut Ir, &Ir, R) -> ControlFlow<B> + Send,
) -> Option<B> {
    let ops = ir.op_count();
    let shared = RwLock::new(ir);
    let line = Mutex::new(Line {
        next: 0,
        waiting: BTreeMap::new(),
        take,
    });
    // The system would take back the memory of each scratch IR, only to hand it out again page by page.
    let spare = Mutex::new(Vec::new());
    let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    let work = |(): &mut (), (number, piece): (usize, &[T])| {
        let ir = shared.read().unwrap_or_else(PoisonError::into_inner);
        let mut scratch = spare().pop().unwrap_or_else(|| ir.scratch());
        let copied = copy(&ir, &mut scratch, piece);
        drop(ir);
        let result = work(&mut scratch, copied);

        // It is mostly this piece's turn by now, and no other core has its ops in the cache.
        let line = &mut *line.lock().unwrap_or_else(PoisonError::into_inner);
        line.waiting.insert(number, (result, scratch));
        while let Some((result, mut scratch)) = line.waiting.remove(&line.next) {
            (line.take)(
                &mut shared.write().unwrap_or_else(PoisonError::into_inner),
                &scratch,
                result,
            )?;
            line.next += 1;
            scratch.recycle();
            spare().push(scratch);
        }
        ControlFlow::Continue(())
    };
    super::stream_pieces(
        &Vec::from_iter(pieces.iter().copied().enumerate()),
        ops,
        || (),
        work,
        |flow| flow,
    )
}
