//! Huge pages, if they are cheap.
//!
//! One usually costs a tenth of the small pages that it replaces. It costs several times more than those if the kernel
//! has to compact memory for it, or the host of a virtual machine has taken the free ones back.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub const HUGE_PAGE: usize = 2 << 20;

/// About what that much memory costs in small pages.
const FAIR_PRICE: Duration = Duration::from_millis(1);

static ARE_DEAR: AtomicBool = AtomicBool::new(false);

pub fn advise(start: *mut u8, size: usize) {
    if !ARE_DEAR.load(Relaxed) {
        // SAFETY: the advice changes no content. If it is refused, the range keeps small pages.
        unsafe { libc::madvise(start.cast(), size, libc::MADV_HUGEPAGE) };
    }
}

/// Gets the process's first huge page, whose price tells that of the next ones.
///
/// # Safety
/// The first byte of `page` must be writable and not in use.
pub unsafe fn try_first(page: *mut u8) {
    advise(page, HUGE_PAGE);
    let start = Instant::now();
    unsafe { page.write_volatile(0) };
    ARE_DEAR.store(start.elapsed() > FAIR_PRICE, Relaxed);
}
