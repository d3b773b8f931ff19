//! Small blocks. Each thread cuts them from a chunk, and keeps those that it frees in a list for each size class.
//! They never go back to the system.

use std::cell::Cell;
use std::ptr::null_mut;

/// A block of class `n` has `n` times this many bytes, and this alignment.
pub const STEP: usize = 16;
pub const MOST_BYTES: usize = 2048;
const CHUNK_BYTES: usize = 128 << 10;

struct Store {
    /// The first free block of each class. Each starts with the address of the next.
    free: [Cell<*mut u8>; MOST_BYTES / STEP + 1],
    /// The start and the length of what is left of the chunk.
    rest: Cell<(*mut u8, usize)>,
}

thread_local! {
    static STORE: Store = const { Store { free: [const { Cell::new(null_mut()) }; _], rest: Cell::new((null_mut(), 0)) } };
}

#[inline(always)]
pub fn take(class: usize) -> *mut u8 {
    STORE.with(|store| {
        let block = store.free[class].get();
        if block.is_null() {
            return store.cut(class * STEP);
        }
        // SAFETY: `give_back` wrote an address there, and nothing has used the block since.
        store.free[class].set(unsafe { block.cast::<*mut u8>().read() });
        block
    })
}

/// # Safety
/// `block` must have come from [`take`] with this class, on any thread, and is not used again.
#[inline(always)]
pub unsafe fn give_back(block: *mut u8, class: usize) {
    STORE.with(|store| unsafe {
        block
            .cast::<*mut u8>()
            .write(store.free[class].replace(block))
    });
}

fn new_chunk() -> *mut u8 {
    let early = super::early::take(CHUNK_BYTES, usize::MAX);
    if early.is_null() {
        super::map(CHUNK_BYTES, libc::MAP_POPULATE)
    } else {
        early
    }
}

impl Store {
    #[inline(never)]
    fn cut(&self, size: usize) -> *mut u8 {
        let (block, length) = match self.rest.get() {
            (block, length) if length >= size => (block, length),
            _ => (new_chunk(), CHUNK_BYTES),
        };
        if !block.is_null() {
            self.rest.set((block.wrapping_add(size), length - size));
        }
        block
    }
}
