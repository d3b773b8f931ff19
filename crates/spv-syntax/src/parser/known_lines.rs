//! Reading an op by comparing its line with an earlier one.
//!
//! Without the names of its values, its location and its comment, nearly every line of a large file has occurred before. The op that such a line
//! gave is the model for the next, which spares the tokens, the types, the attributes and the op's form.

use std::ops::Range;

use hashbrown::HashTable;
use spv_ir::{Loc, Op, Result, Value};
use wide::{bytemuck, u8x16};

use super::Parser;
use crate::Token;
use crate::lexer::small_number;

/// Text is looked at in chunks of this many bytes, each in one step.
const CHUNK: usize = size_of::<u8x16>();

/// What starts the location of an op, up to its parenthesis.
const LOCATION: &[u8; 4] = b" loc";

/// Longer lines, and ops with more operands, are always read in full.
const MAX_CHUNKS: usize = 24;
const MAX_OPERANDS: usize = 6;

/// When the keys take so many chunks, all lines are forgotten, so that the table stays in the processor's cache.
const MAX_KEY_CHUNKS: usize = 1 << 14;

#[derive(Default)]
pub(super) struct KnownLines {
    lines: HashTable<Known>,
    /// The keys of all known lines, one after another.
    keys: Vec<u8x16>,
    /// The key of the latest line: its text without the names, in chunks that end early at each name.
    key: [u8x16; MAX_CHUNKS],
    /// Where the latest op that was read in full ends, without its location.
    pub form_end: usize,
    /// Whether its form has looked at more than its text and its operands' types.
    has_looked_further: bool,
}

struct Known {
    hash: u64,
    key: Range<u32>,
    model: Op,
    /// For each operand, which of the line's values it is, unless they stand in that order.
    order: Option<[u8; MAX_OPERANDS]>,
    has_result: bool,
    /// A form that is code may tell whether two names are the same, as `[%i - %i]` does. A template cannot.
    needs_distinct_values: bool,
    /// How far into the line the op's name stands.
    name_offset: u8,
    /// An op may have optional parts at its end, which only the next token rules out.
    follower: Token,
    /// The default dialect, if the op's name may have left that out.
    dialect: Option<&'static str>,
}

/// A line, from after the name of its result and up to any location or comment.
pub(super) struct Line {
    start: usize,
    end: usize,
    is_located: bool,
    hash: u64,
    chunks: usize,
    values: [Value; MAX_OPERANDS],
    value_count: usize,
}

impl Line {
    pub const EMPTY: Self = Self {
        start: 0,
        end: 0,
        is_located: false,
        hash: 0,
        chunks: 0,
        values: [Value::FILLER; _],
        value_count: 0,
    };
}

/// The first `length` bytes of `chunk`, then zeros.
#[inline(always)]
fn truncated(chunk: u8x16, length: usize) -> u8x16 {
    const MASKS: [[u8; CHUNK]; 3] = [[u8::MAX; CHUNK], [u8::MAX; CHUNK], [0; CHUNK]];
    chunk
        & bytemuck::pod_read_unaligned::<u8x16>(
            &MASKS.as_flattened()[2 * CHUNK - length..][..CHUNK],
        )
}

/// A bit for each byte of the first chunk of `window` at which a name, a location or a comment starts, or the line ends.
#[inline(always)]
fn stops(window: &[u8; CHUNK + LOCATION.len()]) -> u32 {
    let found = |ahead: usize, byte| {
        bytemuck::pod_read_unaligned::<u8x16>(&window[ahead..][..CHUNK]).simd_eq(u8x16::splat(byte))
    };
    let location = found(0, b' ') & found(1, b'l') & found(3, b'c') & found(4, b'(');
    let comment = found(0, b'/') & found(1, b'/');
    (found(0, b'%') | found(0, b'\n') | location | comment).to_bitmask()
}

impl Parser<'_> {
    /// For a custom form that looks at the ops which define its operands: has the next such line read in full too.
    pub fn look_beyond_text(&mut self) {
        self.known_lines.has_looked_further = true;
    }

    /// Looks over the line that the next op starts. It fails on anything unusual, such as a name that is not defined.
    #[inline(always)]
    pub(super) fn scan_line(&mut self, line: &mut Line) -> Option<()> {
        let text = self.bytes;
        let start = if self.at(Token::ValueName) {
            self.end
        } else {
            self.start
        };
        let mut rest = text.get(start..)?;
        let mut hash = 0u64;
        let mut value_count = 0;
        for chunks in 1..MAX_CHUNKS + 1 {
            let window = rest.first_chunk()?;
            let before_stop = (stops(window) | 1 << CHUNK).trailing_zeros() as usize;
            let chunk = truncated(
                bytemuck::pod_read_unaligned(&window[..CHUNK]),
                before_stop + 1,
            );
            self.known_lines.key[chunks - 1] = chunk;
            let [low, high]: [u64; 2] = bytemuck::cast(chunk);
            let product = u128::from(low ^ hash) * u128::from(high ^ 0x9E37_79B9_7F4A_7C15);
            hash = product as u64 ^ (product >> 64) as u64;
            rest = &rest[before_stop..];
            if before_stop == CHUNK {
                continue;
            }
            if rest[0] != b'%' {
                line.is_located = rest[0] == b' ';
                if line.is_located && !rest.starts_with(LOCATION) {
                    return None;
                }
                line.start = start;
                line.end = text.len() - rest.len();
                line.hash = hash;
                line.chunks = chunks;
                line.value_count = value_count;
                return Some(());
            }
            let (definition, length) = self.values.at_start_of(rest)?;
            let mut value = definition.first;
            rest = &rest[length..];
            if let [b'#', digits @ ..] = rest {
                let (number, length) = small_number(digits)?;
                value = (number < definition.count).then(|| value.sibling(number as usize))?;
                rest = &digits[length..];
            }
            *line.values.get_mut(value_count)? = value;
            value_count += 1;
        }
        None
    }

    /// The token after `line`, with its start and its end.
    #[inline(always)]
    fn follower(&self, line: &Line) -> (Token, usize, usize) {
        if line.is_located {
            (Token::Identifier, line.end + 1, line.end + LOCATION.len())
        } else {
            self.token_at(line.end)
        }
    }

    /// Creates the op of `line` and moves past the line, if that is known. [`Self::finish_line`] comes next.
    #[inline(always)]
    pub(super) fn repeat_line(&mut self, line: &Line) -> Option<Op> {
        let KnownLines {
            lines, keys, key, ..
        } = &self.known_lines;
        let has_key = |known: &Known| {
            let chunks = &keys[known.key.start as usize..known.key.end as usize];
            chunks.len() == line.chunks && chunks.iter().zip(key).all(|(a, b)| a == b)
        };
        let follower = self.follower(line);
        let known = lines.find(line.hash, |known| {
            known.follower == follower.0
                && has_key(known)
                && known
                    .dialect
                    .is_none_or(|dialect| dialect == self.default_dialect)
        })?;
        if known.has_result != self.at(Token::ValueName) || !self.ends_any_op(line, follower) {
            return None;
        }
        let values = &line.values[..line.value_count];
        if known.needs_distinct_values
            && (1..values.len()).any(|at| values[..at].contains(&values[at]))
        {
            return None;
        }
        let reordered;
        let operands = match known.order {
            None => &line.values,
            Some(order) => {
                reordered = order.map(|position| line.values[usize::from(position)]);
                &reordered
            }
        };
        self.ir
            .set_current_loc(Loc::at(line.start + usize::from(known.name_offset)));
        let op = self
            .ir
            .repeat_if_alike(known.model, &operands[..line.value_count])?;
        (self.token, self.start, self.end) = follower;
        Some(op)
    }

    /// Gives `op`, which repeats `line`, the location that follows.
    #[inline(always)]
    pub(super) fn finish_line(&mut self, line: &Line, op: Op) -> Result {
        if line.is_located {
            let loc = self.trailing_loc(self.end)?;
            self.ir.set_current_loc(loc);
            self.ir.set_loc(op, loc);
        }
        Ok(())
    }

    /// Whether the follower of `line` ends an op as surely as any other of its kind. A keyword may not, but it has no dot.
    #[inline(always)]
    fn ends_any_op(&self, line: &Line, (token, start, end): (Token, usize, usize)) -> bool {
        token != Token::Identifier || line.is_located || self.bytes[start..end].contains(&b'.')
    }

    /// Makes `op`, which was just read and is all that was created since the scan, the model for `line`, if it can be.
    #[inline(never)]
    pub(super) fn learn_line(&mut self, line: &Line, op: Op) -> Option<()> {
        let op = self.ir.op(op);
        let values = &line.values[..line.value_count];
        let has_looked_further = std::mem::take(&mut self.known_lines.has_looked_further);
        if has_looked_further || op.signature().is_none() || op.operands().len() != values.len() {
            return None;
        }
        // The op must end where the line does. What looks like a location or a comment may lie within a string.
        let gap = self.bytes.get(self.known_lines.form_end..line.end)?;
        let follower = self.follower(line);
        let ends_plainly = gap.trim_ascii().is_empty()
            && (line.is_located || follower.1 == self.start)
            && matches!(
                follower.0,
                Token::ValueName | Token::Identifier | Token::String | Token::RightBrace
            )
            && self.ends_any_op(line, follower);
        if !ends_plainly {
            return None;
        }
        let (first, _, after_first) = self.token_at(line.start);
        let has_result = first == Token::Equal;
        let (_, offset, name_end) =
            self.token_at(if has_result { after_first } else { line.start });
        if op.results().len() != usize::from(has_result) {
            return None;
        }
        let dialect =
            (!self.bytes[offset..name_end].contains(&b'.')).then_some(self.default_dialect);
        let name_offset = u8::try_from(offset.checked_sub(line.start)?).ok()?;
        // A value that is named twice hides which operand is which.
        let mut order = [0; MAX_OPERANDS];
        for (index, operand) in op.operands().iter().enumerate() {
            let position = values.iter().position(|value| value == operand)? as u8;
            order[index] = (!order[..index].contains(&position)).then_some(position)?;
        }
        let order = (op.operands() != values).then_some(order);
        let KnownLines {
            lines, keys, key, ..
        } = &mut self.known_lines;
        if keys.len() >= MAX_KEY_CHUNKS {
            lines.clear();
            keys.clear();
        }
        let hash = line.hash;
        let follower = follower.0;
        let start = keys.len() as u32;
        keys.extend_from_slice(&key[..line.chunks]);
        let known = Known {
            hash,
            key: start..keys.len() as u32,
            model: op.id,
            order,
            has_result,
            needs_distinct_values: op.kind().format.is_none() || self.options.release.is_some(),
            name_offset,
            follower,
            dialect,
        };
        lines
            .entry(
                hash,
                |other| (other.hash, other.follower, other.dialect) == (hash, follower, dialect),
                |other| other.hash,
            )
            .insert(known);
        Some(())
    }
}
