//! The types that were read last, found by how their text starts, which spares even the search for their end.

use spv_ir::Type;

const SETS: usize = 64;

/// A type's whole text, up to its closing bracket.
type Entry<'s> = Option<(&'s [u8], Type)>;

pub(super) struct RecentTypes<'s>([[Entry<'s>; 2]; SETS]);

impl Default for RecentTypes<'_> {
    fn default() -> Self {
        Self([[None; 2]; SETS])
    }
}

fn set_of(text: &[u8]) -> Option<usize> {
    let (first, rest) = text.split_first_chunk()?;
    let mixed =
        u64::from_le_bytes(*first).rotate_left(29) ^ u64::from_le_bytes(*rest.first_chunk()?);
    Some((mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - SETS.ilog2())) as usize)
}

impl<'s> RecentTypes<'s> {
    /// The type that `text` starts with, and its length.
    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<(usize, Type)> {
        self.0[set_of(text)?]
            .iter()
            .flatten()
            .find(|entry| text.starts_with(entry.0))
            .map(|&(text, ty)| (text.len(), ty))
    }

    /// Notes that the first `length` bytes of `text` are `ty`.
    pub fn remember(&mut self, text: &'s [u8], length: usize, ty: Type) {
        if let Some(set) = set_of(text) {
            self.0[set] = [Some((&text[..length], ty)), self.0[set][0]];
        }
    }
}
