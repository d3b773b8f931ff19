//! The first blocks of the process. One kernel needs some 120 pages, and a single huge page costs half as much as those.
//! The blocks never go back.

use std::ptr::null_mut;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::huge::{self, HUGE_PAGE};
use super::small::STEP;

/// A huge page lies somewhere in this.
static mut SPACE: [u8; 2 * HUGE_PAGE] = [0; _];
static USED: AtomicUsize = AtomicUsize::new(0);

/// A block that ends within the first `limit` bytes and is aligned to [`STEP`], or null.
pub fn take(size: usize, limit: usize) -> *mut u8 {
    let fits = |used: usize| {
        Some(used + size.next_multiple_of(STEP)).filter(|&end| end <= limit.min(HUGE_PAGE))
    };
    let Ok(offset) = USED.fetch_update(Relaxed, Relaxed, fits) else {
        return null_mut();
    };
    let page = space().map_addr(|address| address.next_multiple_of(HUGE_PAGE));
    if offset == 0 {
        huge::advise(page, HUGE_PAGE);
    }
    page.wrapping_add(offset)
}

pub fn holds(block: *mut u8) -> bool {
    block.addr().wrapping_sub(space().addr()) < 2 * HUGE_PAGE
}

fn space() -> *mut u8 {
    (&raw mut SPACE).cast()
}
