//! Huge pages.

pub const HUGE_PAGE: usize = 2 << 20;

pub fn advise(start: *mut u8, size: usize) {
    // SAFETY: the advice changes no content. If it is refused, the range keeps small pages.
    unsafe { libc::madvise(start.cast(), size, libc::MADV_HUGEPAGE) };
}
