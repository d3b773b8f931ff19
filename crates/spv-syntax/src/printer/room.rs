//! Appending short pieces of text to a vector, without asking it for room each time.

use std::mem::MaybeUninit;

/// A vector's spare capacity, of which the first `written` bytes are filled.
#[derive(Default)]
pub(super) struct Room<'a> {
    bytes: &'a mut [MaybeUninit<u8>],
    written: usize,
}

/// Appends what `write` puts into a room of at least `size` bytes.
#[inline(always)]
pub(super) fn append<R>(bytes: &mut Vec<u8>, size: usize, write: impl FnOnce(&mut Room) -> R) -> R {
    bytes.reserve(size);
    let mut room = Room {
        bytes: bytes.spare_capacity_mut(),
        written: 0,
    };
    let result = write(&mut room);
    let written = room.written;
    // SAFETY: a room counts only bytes that it has written, and `write` can put no other in its place but an empty one.
    // `extend_from_slice` would load and store the length for each piece, in the hottest loop of printing.
    unsafe { bytes.set_len(bytes.len() + written) };
    result
}

impl Room<'_> {
    /// Writes the first `length` bytes of `padded`. A copy of a fixed size is a move or two instead of a call.
    #[inline(always)]
    pub fn padded(&mut self, padded: &[u8], length: usize) -> Option<()> {
        self.bytes
            .get_mut(self.written..self.written + padded.len())?
            .write_copy_of_slice(padded);
        self.written += length.min(padded.len());
        Some(())
    }

    /// Takes back what `write` has written if it fails.
    #[inline(always)]
    pub fn attempt(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let before = self.written;
        write(self).or_else(|| {
            self.written = self.written.min(before);
            None
        })
    }
}
