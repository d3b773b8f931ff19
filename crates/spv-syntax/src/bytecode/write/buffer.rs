//! Bytes under construction, which refer to large data instead of copying it.

use std::io::{self, Write};

use spv_ir::Bytes;

use crate::bytecode::PADDING;
use crate::bytecode::codes::section;

#[derive(Default)]
pub struct Buffer {
    own: Vec<u8>,
    /// Each has its place in `own`, the data, and how many of its first bytes to leave out.
    shared: Vec<(usize, Bytes, usize)>,
    shared_length: usize,
}

impl Buffer {
    pub fn len(&self) -> usize {
        self.own.len() + self.shared_length
    }

    pub fn byte(&mut self, byte: u8) -> &mut Self {
        self.bytes(&[byte])
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.own.extend_from_slice(bytes);
        self
    }

    pub fn share(&mut self, data: Bytes, skipped: usize) -> &mut Self {
        self.shared_length += data.len() - skipped;
        self.shared.push((self.own.len(), data, skipped));
        self
    }

    /// Writes a varint: seven bits a byte, after one bit for each of its bytes.
    pub fn number(&mut self, number: u64) -> &mut Self {
        match (u64::BITS - number.leading_zeros()).div_ceil(7).max(1) {
            length @ ..=8 => {
                // A copy of a fixed size is a move instead of a call.
                let end = self.own.len() + length as usize;
                self.bytes(&((number << 1 | 1) << (length - 1)).to_le_bytes());
                self.own.truncate(end);
                self
            }
            _ => self.byte(0).bytes(&number.to_le_bytes()),
        }
    }

    pub fn count(&mut self, count: usize) -> &mut Self {
        self.number(count as u64)
    }

    pub fn flagged(&mut self, number: u64, flag: bool) -> &mut Self {
        self.number(number << 1 | u64::from(flag))
    }

    pub fn numbers(&mut self, numbers: &[u64]) -> &mut Self {
        for &number in numbers {
            self.number(number);
        }
        self
    }

    /// Writes how many numbers there are, and then each.
    pub fn list(&mut self, numbers: &[u64]) -> &mut Self {
        self.count(numbers.len()).numbers(numbers)
    }

    pub fn align(&mut self, alignment: usize) -> &mut Self {
        let gap = self.len().wrapping_neg() % alignment;
        self.own.resize(self.own.len() + gap, PADDING);
        self
    }

    pub fn append(&mut self, other: Self) -> &mut Self {
        let start = self.own.len();
        self.shared.extend(
            other
                .shared
                .into_iter()
                .map(|(at, data, skipped)| (start + at, data, skipped)),
        );
        self.shared_length += other.shared_length;
        self.bytes(&other.own)
    }

    pub fn section(&mut self, id: u8, content: Self) -> &mut Self {
        self.byte(id).count(content.len()).append(content)
    }

    /// The buffer must be the whole file, since the alignment counts from its start.
    pub fn aligned_section(&mut self, id: u8, content: Self, alignment: usize) -> &mut Self {
        self.byte(id | section::IS_ALIGNED).count(content.len());
        self.count(alignment).align(alignment).append(content)
    }

    /// The bytes, of which none may be shared.
    pub fn into_bytes(self) -> Vec<u8> {
        debug_assert!(self.shared.is_empty());
        self.own
    }

    pub fn write_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut start = 0;
        for (at, data, skipped) in &self.shared {
            out.write_all(&self.own[start..*at])?;
            out.write_all(&data[*skipped..])?;
            start = *at;
        }
        out.write_all(&self.own[start..])
    }
}
