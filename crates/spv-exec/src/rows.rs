//! Loads and stores of dense rows, for a whole gang at once: what its threads have in common is looked up once.

use crate::code::Reg;
use crate::gang::Gang;
use crate::memory::{Descriptor, Element, by_size};
use crate::thread::Thread;
use crate::value::Fallible;

/// A load or a store of `count` elements that lie side by side.
pub struct Row {
    pub stores: bool,
    pub memref: Reg,
    pub indices: Vec<Reg>,
    pub element: Element,
    pub count: usize,
    pub value: Reg,
}

impl Row {
    /// Its memory and its position, unless it is strided or out of bounds, or takes poison.
    #[inline(always)]
    fn locate(&self, thread: &Thread, base: usize) -> Option<(usize, i64)> {
        let frame = &thread.stack[base..];
        let indices = self.indices.iter().map(|reg| frame[reg.start]);
        Descriptor(&frame[self.memref.slots()]).locate_row(indices, self.count as i64)
    }

    /// Its position, if it lies in the memory `handle`.
    #[inline(always)]
    fn position(&self, thread: &Thread, base: usize, handle: usize) -> Option<i64> {
        let (own, position) = self.locate(thread, base)?;
        (own == handle).then_some(position)
    }

    /// Moves the rows of the first threads of `gang`, as far as they are in order and in one memory. Returns how many.
    pub fn transfer(&self, gang: &mut Gang) -> Fallible<usize> {
        by_size!(self.element.format, transfer(self, gang))
    }
}

fn transfer<const N: usize>(row: &Row, gang: &mut Gang) -> Fallible<usize> {
    let base = gang.base;
    let Some((handle, _)) = row.locate(&gang.threads[0], base) else {
        return Ok(0);
    };
    let (memory, start, order) = gang.shared.heap.open(handle)?;
    let slots = base + row.value.start..base + row.value.start + row.value.len;
    let count = gang.threads.len();
    let threads = gang.threads.iter_mut().enumerate();

    if let Some(source) = memory.unwatched().filter(|_| !row.stores) {
        for (done, thread) in threads {
            let Some(position) = row.position(thread, base, handle) else {
                return Ok(done);
            };
            source.fetch::<N>(
                position.saturating_add(start),
                row.element,
                &mut thread.stack[slots.clone()],
            )?;
        }
        return Ok(count);
    }
    for (done, thread) in threads {
        let Some(position) = row.position(thread, base, handle) else {
            return Ok(done);
        };
        let lanes = &mut thread.stack[slots.clone()];
        order.clock = thread.clock;
        match row.stores {
            true => memory.write::<N>(position.saturating_add(start), row.element, lanes, order)?,
            false => memory.read::<N>(position.saturating_add(start), row.element, lanes, order)?,
        }
        order.hand_back(&mut thread.clock);
    }
    Ok(count)
}
