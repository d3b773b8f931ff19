//! A map from words to values that are computed at their first use.

use std::sync::OnceLock;

/// Every opcode, and every enumerant that is not a mask, is below this.
pub(crate) const WORD_LIMIT: u32 = 8192;

const PAGE: usize = 32;
const PAGES: usize = WORD_LIMIT as usize / PAGE;

/// Paged, because Khronos hands out words in small blocks that lie far apart.
pub(crate) struct Memo<T>([OnceLock<Box<[OnceLock<T>; PAGE]>>; PAGES]);

impl<T> Memo<T> {
    pub(crate) const fn new() -> Self {
        Self([const { OnceLock::new() }; PAGES])
    }

    /// `word` must be below [`WORD_LIMIT`].
    pub(crate) fn get(&self, word: u32, compute: impl FnOnce() -> T) -> &T {
        let page = self.0[word as usize / PAGE].get_or_init(|| Box::new([const { OnceLock::new() }; PAGE]));
        page[word as usize % PAGE].get_or_init(compute)
    }
}
