//! A map from words to values that are computed at their first use.

use once_cell::race::OnceBox;

/// Every opcode, and every enumerant that is not a mask, is below this.
pub(crate) const WORD_LIMIT: u32 = 8192;

const PAGE: usize = 64;
const PAGES: usize = WORD_LIMIT as usize / PAGE;

/// Paged, because Khronos hands out words in small blocks that lie far apart. An empty one is a single null pointer,
/// so that all the program's lie in one page of memory.
pub(crate) struct Memo<T>(Slots<Slots<OnceBox<T>, PAGE>, PAGES>);

type Slots<T, const N: usize> = OnceBox<[T; N]>;

impl<T> Memo<T> {
    pub(crate) const fn new() -> Self {
        Self(OnceBox::new())
    }

    /// `word` must be below [`WORD_LIMIT`].
    pub(crate) fn get(&self, word: u32, compute: impl FnOnce() -> T) -> &T {
        slot(slot(&self.0, word as usize / PAGE), word as usize % PAGE)
            .get_or_init(|| Box::new(compute()))
    }
}

fn slot<T, const N: usize>(slots: &Slots<OnceBox<T>, N>, index: usize) -> &OnceBox<T> {
    &slots.get_or_init(|| Box::new([const { OnceBox::new() }; N]))[index]
}
