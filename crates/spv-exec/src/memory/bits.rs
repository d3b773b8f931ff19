//! A bit for each byte of a memory.

use std::ops::Range;

pub struct Bits(Vec<u64>);

/// The words that `range` touches, each with the mask of its bits.
#[inline]
fn masks(range: &Range<usize>) -> impl Iterator<Item = (usize, u64)> + use<> {
    let Range { mut start, end } = *range;
    std::iter::from_fn(move || {
        if start >= end {
            return None;
        }
        let first = start;
        start = end.min((first | 63) + 1);
        Some((
            first / 64,
            u64::MAX >> (64 - (start - first)) << (first % 64),
        ))
    })
}

impl Bits {
    pub fn new(len: usize, value: bool) -> Self {
        Bits(vec![if value { u64::MAX } else { 0 }; len.div_ceil(64)])
    }

    #[inline]
    pub fn all(&self, range: &Range<usize>) -> bool {
        masks(range).all(|(word, mask)| self.0[word] & mask == mask)
    }

    #[inline]
    pub fn any(&self, range: &Range<usize>) -> bool {
        masks(range).any(|(word, mask)| self.0[word] & mask != 0)
    }

    #[inline]
    pub fn set(&mut self, range: &Range<usize>) {
        for (word, mask) in masks(range) {
            self.0[word] |= mask;
        }
    }

    pub fn clear(&mut self, at: usize) {
        self.0[at / 64] &= !(1 << (at % 64));
    }

    /// The longest runs of set bits, in order.
    pub fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let mut pieces = self.runs_within_words().peekable();
        std::iter::from_fn(move || {
            let mut run = pieces.next()?;
            while let Some(next) = pieces.next_if(|next| next.start == run.end) {
                run.end = next.end;
            }
            Some(run)
        })
    }

    fn runs_within_words(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().enumerate().flat_map(|(word, &bits)| {
            let mut rest = bits;
            std::iter::from_fn(move || {
                let skipped = rest.trailing_zeros();
                let end = skipped + rest.checked_shr(skipped)?.trailing_ones();
                rest &= u64::MAX.unbounded_shl(end);
                Some(64 * word + skipped as usize..64 * word + end as usize)
            })
        })
    }
}
