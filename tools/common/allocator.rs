//! Asks Linux for huge pages under large tables.
//!
//! Each first touch of a page traps into the kernel. With pages of 4 KiB that is a fifth of the time on a large file.

use std::alloc::{GlobalAlloc, Layout, System};

/// The system's allocator, but for large blocks, which are mappings of their own.
pub struct Allocator;

const HUGE_PAGE: usize = 2 << 20;

/// From this size on a block is a mapping, which grows without being copied and leaves no hole in the heap.
const LARGE: usize = 512 << 10;

fn is_large(size: usize, layout: Layout) -> bool {
    size >= LARGE && layout.align() <= 4096
}

/// Linux aligns a mapping for huge pages only if its size is a multiple of theirs.
fn mapped_size(size: usize) -> usize {
    if size > HUGE_PAGE { size.next_multiple_of(HUGE_PAGE) } else { size }
}

/// What a call that maps `size` bytes returned, as a block.
fn advised(mapping: *mut libc::c_void, size: usize) -> *mut u8 {
    if mapping == libc::MAP_FAILED {
        return std::ptr::null_mut();
    }
    // In a smaller block, too much of the last huge page would lie idle.
    if size > HUGE_PAGE {
        // SAFETY: the advice changes no content. If it is refused, the mapping keeps small pages.
        unsafe { libc::madvise(mapping, mapped_size(size), libc::MADV_HUGEPAGE) };
    }
    mapping.cast()
}

fn map(size: usize) -> *mut u8 {
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    // SAFETY: a new anonymous mapping overlaps nothing.
    advised(unsafe { libc::mmap(std::ptr::null_mut(), mapped_size(size), access, flags, -1, 0) }, size)
}

// SAFETY: a block's layout says whether it is a mapping, so each block goes back to where it came from. Mappings are
// aligned to pages, and start as zeros.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_large(layout.size(), layout) { map(layout.size()) } else { unsafe { System.alloc(layout) } }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if is_large(layout.size(), layout) { map(layout.size()) } else { unsafe { System.alloc_zeroed(layout) } }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match is_large(layout.size(), layout) {
            true => _ = unsafe { libc::munmap(block.cast(), mapped_size(layout.size())) },
            false => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (is_large(layout.size(), layout), is_large(size, layout)) {
            (false, false) => unsafe { System.realloc(block, layout, size) },
            (true, true) => {
                let (old, new) = (mapped_size(layout.size()), mapped_size(size));
                advised(unsafe { libc::mremap(block.cast(), old, new, libc::MREMAP_MAYMOVE) }, size)
            }
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    block.copy_to_nonoverlapping(moved, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
