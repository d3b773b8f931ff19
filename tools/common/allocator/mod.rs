//! The allocator of the compilers on Linux.
//!
//! Each first touch of a page traps into the kernel, which with the system's allocator is a fifth of the time on a
//! large file. So small blocks come from chunks that are mapped in one step, and large ones lie in huge pages.

mod early;
mod huge;
mod large;
mod small;

use std::alloc::{GlobalAlloc, Layout, System};

/// The global allocator of a tool.
pub struct Allocator;

/// Blocks that are neither small nor large may be early ones only so far, since none of them is used twice.
const EARLY_BYTES: usize = 768 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Source {
    /// The size class.
    Small(usize),
    /// An early block, or one of the system's allocator.
    Other,
    Large,
}

#[inline(always)]
fn source(size: usize, align: usize) -> Source {
    match size {
        ..=small::MOST_BYTES if align <= small::STEP => Source::Small(size.div_ceil(small::STEP)),
        large::LEAST_BYTES.. if align <= large::PAGE => Source::Large,
        _ => Source::Other,
    }
}

// SAFETY: a block's layout says where it came from, or else its address does, so it goes back there. Each source has the
// size and the alignment that is asked of it, and a large block starts as zeros.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match source(layout.size(), layout.align()) {
            Source::Small(class) => small::take(class),
            Source::Other => unsafe { other(layout) },
            Source::Large => large::map(layout.size()),
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let block = unsafe { self.alloc(layout) };
        if !block.is_null() && source(layout.size(), layout.align()) != Source::Large {
            unsafe { block.write_bytes(0, layout.size()) };
        }
        block
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match source(layout.size(), layout.align()) {
            Source::Small(class) => unsafe { small::give_back(block, class) },
            Source::Other if early::holds(block) => {}
            Source::Other => unsafe { System.dealloc(block, layout) },
            Source::Large => unsafe { large::unmap(block, layout.size()) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (
            source(layout.size(), layout.align()),
            source(size, layout.align()),
        ) {
            (Source::Small(old), Source::Small(new)) if old == new => block,
            (Source::Other, Source::Other) if !early::holds(block) => unsafe {
                System.realloc(block, layout, size)
            },
            (Source::Large, Source::Large) => unsafe { large::remap(block, layout.size(), size) },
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

/// # Safety
/// The size must not be 0.
#[inline(never)]
unsafe fn other(layout: Layout) -> *mut u8 {
    let early = (layout.align() <= small::STEP).then(|| early::take(layout.size(), EARLY_BYTES));
    early
        .filter(|block| !block.is_null())
        .unwrap_or_else(|| unsafe { System.alloc(layout) })
}

/// `size` bytes of zeros, or null.
fn map(size: usize, flags: libc::c_int) -> *mut u8 {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | flags;
    // SAFETY: a new anonymous mapping overlaps nothing.
    or_null(unsafe { libc::mmap(std::ptr::null_mut(), size, access, flags, -1, 0) })
}

fn or_null(mapping: *mut libc::c_void) -> *mut u8 {
    if mapping == libc::MAP_FAILED {
        std::ptr::null_mut()
    } else {
        mapping.cast()
    }
}
