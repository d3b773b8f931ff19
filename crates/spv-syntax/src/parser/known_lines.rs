//! Reading an op by comparing its line with an earlier one.
//!
//! Without the names of its values, nearly every line of a large file has occurred before. The op that such a line
//! gave is the model for the next, which spares the tokens, the types, the attributes and the op's form.

use std::ops::Range;

use hashbrown::HashTable;
use spv_ir::{Loc, LocKind, Op, Value};
use wide::{bytemuck, u8x16};

use super::Parser;
use crate::Token;

/// Text is looked at in chunks of this many bytes, each in one step.
const CHUNK: usize = size_of::<u8x16>();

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
}

/// A line, from after the name of its result.
pub(super) struct Line {
    start: usize,
    end: usize,
    hash: u64,
    chunks: usize,
    values: [Value; MAX_OPERANDS],
    value_count: usize,
}

impl Line {
    pub const EMPTY: Self = Self {
        start: 0,
        end: 0,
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

impl Parser<'_> {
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
            let chunk = u8x16::from(*rest.first_chunk()?);
            let found = |byte| chunk.simd_eq(u8x16::splat(byte));
            let before_stop =
                ((found(b'%') | found(b'\n')).to_bitmask() | 1 << CHUNK).trailing_zeros() as usize;
            let chunk = truncated(chunk, before_stop + 1);
            self.known_lines.key[chunks - 1] = chunk;
            let [low, high]: [u64; 2] = bytemuck::cast(chunk);
            let product = u128::from(low ^ hash) * u128::from(high ^ 0x9E37_79B9_7F4A_7C15);
            hash = product as u64 ^ (product >> 64) as u64;
            rest = &rest[before_stop..];
            if before_stop == CHUNK {
                continue;
            }
            if let [b'\n', ..] = rest {
                line.start = start;
                line.end = text.len() - rest.len();
                line.hash = hash;
                line.chunks = chunks;
                line.value_count = value_count;
                return Some(());
            }
            let (definition, length) = self.values.at_start_of(rest)?;
            *line.values.get_mut(value_count)? = definition.first;
            rest = &rest[length..];
            value_count += 1;
        }
        None
    }

    /// Creates the op of `line` and moves past it, if the line is known.
    #[inline(always)]
    pub(super) fn repeat_line(&mut self, line: &Line) -> Option<Op> {
        let KnownLines { lines, keys, key } = &self.known_lines;
        let has_key = |known: &Known| {
            let chunks = &keys[known.key.start as usize..known.key.end as usize];
            chunks.len() == line.chunks && chunks.iter().zip(key).all(|(a, b)| a == b)
        };
        let follower = self.token_at(line.end);
        let known = lines.find(line.hash, |known| {
            known.follower == follower.0 && has_key(known)
        })?;
        if known.has_result != self.at(Token::ValueName) || !self.ends_any_op(follower) {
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

    /// Whether a token ends an op as surely as any other of its kind. A keyword may not, but it has no dot.
    #[inline(always)]
    fn ends_any_op(&self, (token, start, end): (Token, usize, usize)) -> bool {
        token != Token::Identifier || self.text[start..end].bytes().any(|byte| byte == b'.')
    }

    /// Makes `op`, which was just read and is all that was created since the scan, the model for `line`, if it can be.
    #[inline(never)]
    pub(super) fn learn_line(&mut self, line: &Line, op: Op) -> Option<()> {
        let op = self.ir.op(op);
        let values = &line.values[..line.value_count];
        let LocKind::Offset(offset) = op.loc().kind() else {
            return None;
        };
        // A name without its dialect depends on the op around it.
        let is_plain = op.signature().is_some()
            && op.results().len() <= 1
            && self
                .text
                .get(offset..line.end)?
                .trim_start_matches('"')
                .starts_with(op.kind().name())
            && matches!(
                self.token,
                Token::ValueName | Token::Identifier | Token::String | Token::RightBrace
            )
            && self.token_at(line.end).1 == self.start
            && self.ends_any_op((self.token, self.start, self.end))
            && op.operands().len() == values.len();
        if !is_plain {
            return None;
        }
        let name_offset = u8::try_from(offset.checked_sub(line.start)?).ok()?;
        // A value that is named twice hides which operand is which.
        let mut order = [0; MAX_OPERANDS];
        for (index, operand) in op.operands().iter().enumerate() {
            let position = values.iter().position(|value| value == operand)? as u8;
            order[index] = (!order[..index].contains(&position)).then_some(position)?;
        }
        let order = (op.operands() != values).then_some(order);
        let has_result = op.results().len() == 1;
        let KnownLines { lines, keys, key } = &mut self.known_lines;
        if keys.len() >= MAX_KEY_CHUNKS {
            lines.clear();
            keys.clear();
        }
        let hash = line.hash;
        let follower = self.token;
        let start = keys.len() as u32;
        keys.extend_from_slice(&key[..line.chunks]);
        let known = Known {
            hash,
            key: start..keys.len() as u32,
            model: op.id,
            order,
            has_result,
            needs_distinct_values: op.kind().format.is_none(),
            name_offset,
            follower,
        };
        lines
            .entry(
                hash,
                |other| (other.hash, other.follower) == (hash, follower),
                |other| other.hash,
            )
            .insert(known);
        Some(())
    }
}
