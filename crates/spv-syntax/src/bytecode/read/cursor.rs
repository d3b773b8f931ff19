//! Reading the primitives of the format, within bounds.

use std::fmt::Display;
use std::ops::Range;

use spv_ir::{Error, Loc, Result};

use crate::bytecode::PADDING;
use crate::bytecode::codes::section;

/// A part of the file that is yet to be read.
#[derive(Clone, Copy)]
pub struct Cursor<'b> {
    rest: &'b [u8],
    /// Where `rest` starts in the file.
    offset: usize,
    /// The file as a whole.
    loc: Loc,
}

impl<'b> Cursor<'b> {
    pub fn new(file: &'b [u8], loc: Loc) -> Self {
        Self {
            rest: file,
            offset: 0,
            loc,
        }
    }

    /// The same place, with nothing left to read.
    pub fn emptied(self) -> Self {
        Self { rest: &[], ..self }
    }

    /// Where it stands in the file.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The part of it between two offsets in the file.
    pub fn slice(&self, offsets: Range<usize>) -> Self {
        Self {
            rest: &self.rest[offsets.start - self.offset..offsets.end - self.offset],
            offset: offsets.start,
            ..*self
        }
    }

    pub fn rest(&self) -> &'b [u8] {
        self.rest
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        Error::new(
            self.loc,
            format!("bytecode at offset {}: {message}", self.offset),
        )
    }

    #[inline]
    pub fn require(&self, condition: bool, message: impl Display) -> Result {
        if condition {
            Ok(())
        } else {
            Err(self.error(message))
        }
    }

    pub fn expect_end(&self, what: &str) -> Result {
        self.require(self.is_empty(), format_args!("stray bytes after {what}"))
    }

    #[inline]
    pub fn bytes(&mut self, length: u64) -> Result<&'b [u8]> {
        let left = self.rest.len();
        self.require(
            length <= left as u64,
            format_args!("expected {length} bytes, but {left} are left"),
        )?;
        let (bytes, rest) = self.rest.split_at(length as usize);
        self.rest = rest;
        self.offset += bytes.len();
        Ok(bytes)
    }

    /// Splits off the next `length` bytes.
    pub fn part(&mut self, length: u64) -> Result<Self> {
        let start = *self;
        Ok(Self {
            rest: self.bytes(length)?,
            ..start
        })
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.bytes(1)?[0])
    }

    /// Reads a varint. The trailing zeros of its first byte say how many more it has.
    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let word = self
            .rest
            .first_chunk()
            .map_or(0, |&bytes| u64::from_le_bytes(bytes));
        let length = word.trailing_zeros() as usize + 1;
        if length > 8 {
            return self.any_number();
        }
        self.rest = &self.rest[length..];
        self.offset += length;
        Ok(word << (64 - 8 * length) >> (64 - 7 * length))
    }

    /// The same, also near the end and for the longest numbers.
    #[inline(never)]
    fn any_number(&mut self) -> Result<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        if more == 0 {
            return Ok(u64::from(first >> 1));
        }
        let mut high = [0; 8];
        high[..more as usize].copy_from_slice(self.bytes(more.into())?);
        let whole = u128::from(u64::from_le_bytes(high)) << 8 | u128::from(first);
        Ok((whole >> (more + 1).min(8)) as u64)
    }

    pub fn signed(&mut self) -> Result<i64> {
        let zigzag = self.number()?;
        Ok((zigzag >> 1 ^ (zigzag & 1).wrapping_neg()) as i64)
    }

    /// Reads a number whose lowest bit is a flag.
    #[inline]
    pub fn flagged(&mut self) -> Result<(u64, bool)> {
        let number = self.number()?;
        Ok((number >> 1, number & 1 == 1))
    }

    /// Reads a number, and the flag in its lowest bit if the format's version `has_flag`.
    pub fn flagged_if(&mut self, has_flag: bool) -> Result<(u64, Option<bool>)> {
        if has_flag {
            self.flagged().map(|(number, flag)| (number, Some(flag)))
        } else {
            Ok((self.number()?, None))
        }
    }

    #[inline]
    pub fn small(&mut self) -> Result<u32> {
        u32::try_from(self.number()?).map_err(|_| self.error("a number does not fit 32 bits"))
    }

    /// Reads how many items follow. Each takes a byte at least, which bounds the count.
    #[inline]
    pub fn count(&mut self) -> Result<usize> {
        let count = self.number()?;
        self.bounded(count)
    }

    #[inline]
    pub fn bounded(&self, count: u64) -> Result<usize> {
        let left = self.rest.len();
        self.require(
            count <= left as u64,
            format_args!("expected {count} items, but {left} bytes are left"),
        )?;
        Ok(count as usize)
    }

    /// Reads a count, and that many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    /// Reads a length, and that many bytes.
    pub fn blob(&mut self) -> Result<Self> {
        let length = self.number()?;
        self.part(length)
    }

    /// The item of `table` that has this number.
    #[inline]
    pub fn pick<'t, T>(&self, table: &'t [T], number: u64, what: &str) -> Result<&'t T> {
        let item = usize::try_from(number)
            .ok()
            .and_then(|index| table.get(index));
        item.ok_or_else(|| self.error(format_args!("there is no {what} number {number}")))
    }

    /// Reads a number, and returns that item of `table`.
    pub fn item<T: Copy>(&mut self, table: &[T], what: &str) -> Result<T> {
        let number = self.number()?;
        self.pick(table, number, what).copied()
    }

    pub fn text(&self, bytes: &'b [u8]) -> Result<&'b str> {
        str::from_utf8(bytes).map_err(|_| self.error("a name is not UTF-8"))
    }

    /// Reads up to and past a zero.
    pub fn terminated(&mut self) -> Result<&'b [u8]> {
        let length =
            memchr::memchr(0, self.rest).ok_or_else(|| self.error("a string has no end"))?;
        Ok(&self.bytes(length as u64 + 1)?[..length])
    }

    pub fn align(&mut self, alignment: u64) -> Result {
        self.require(
            alignment.is_power_of_two(),
            format_args!("the alignment {alignment} is no power of two"),
        )?;
        let gap = (self.offset as u64).wrapping_neg() % alignment;
        let is_padding = self.bytes(gap)?.iter().all(|&byte| byte == PADDING);
        self.require(is_padding, "expected padding")
    }

    /// Reads a section, and returns its id and its content.
    pub fn section(&mut self) -> Result<(u8, Self)> {
        let id = self.byte()?;
        let length = self.number()?;
        if id & section::IS_ALIGNED != 0 {
            let alignment = self.number()?;
            self.align(alignment)?;
        }
        Ok((id & !section::IS_ALIGNED, self.part(length)?))
    }
}
