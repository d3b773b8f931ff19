//! Large blocks: mappings of their own, which grow without being copied and leave no hole in the heap.

use super::huge::{self, HUGE_PAGE};

pub const LEAST_BYTES: usize = 512 << 10;
pub const PAGE: usize = 4096;

/// Linux aligns a mapping for huge pages only if its size is a multiple of theirs.
fn mapped_size(size: usize) -> usize {
    if size > HUGE_PAGE {
        size.next_multiple_of(HUGE_PAGE)
    } else {
        size
    }
}

/// Asks for huge pages under `block`, unless it is so small that too much of the last one would lie idle.
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    if size > HUGE_PAGE && !block.is_null() {
        huge::advise(block, mapped_size(size));
    }
    block
}

pub fn map(size: usize) -> *mut u8 {
    advised(super::map(mapped_size(size), 0), size)
}

/// # Safety
/// `block` must be a large block of `old` bytes, and is not used again unless the result is null.
pub unsafe fn remap(block: *mut u8, old: usize, new: usize) -> *mut u8 {
    let mapping = unsafe {
        libc::mremap(
            block.cast(),
            mapped_size(old),
            mapped_size(new),
            libc::MREMAP_MAYMOVE,
        )
    };
    advised(super::or_null(mapping), new)
}

/// # Safety
/// `block` must be a large block of `size` bytes, and is not used again.
pub unsafe fn unmap(block: *mut u8, size: usize) {
    unsafe { libc::munmap(block.cast(), mapped_size(size)) };
}
