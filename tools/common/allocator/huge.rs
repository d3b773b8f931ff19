//! Huge pages, as long as they are cheap.
//!
//! One usually costs a tenth of the small pages that it replaces. It costs several times more than those if the kernel
//! has to compact memory for it, or the host of a virtual machine has taken the free ones back.

use std::ffi::c_ulong;
use std::time::{Duration, Instant};

pub const HUGE_PAGE: usize = 2 << 20;

/// About what that much memory costs in small pages.
const FAIR_PRICE: Duration = Duration::from_millis(1);

pub fn advise(start: *mut u8, size: usize) {
    // SAFETY: the advice changes no content. If it is refused, the range keeps small pages.
    unsafe { libc::madvise(start.cast(), size, libc::MADV_HUGEPAGE) };
}

/// Gets the page at `start`. If it is slow to come the cheap ones have run out, so the process takes no more, not even
/// where it has asked for them.
///
/// # Safety
/// The byte at `start` must be writable and not in use. It becomes 0.
pub unsafe fn check_price(start: *mut u8) {
    let before = Instant::now();
    unsafe { start.write_volatile(0) };
    if before.elapsed() > FAIR_PRICE {
        let yes: c_ulong = 1;
        let unused: c_ulong = 0;
        // SAFETY: this only sets the size of pages that are yet to be mapped.
        unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, yes, unused, unused, unused) };
    }
}
