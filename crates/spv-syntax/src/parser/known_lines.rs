//! Reading an op by comparing its line with an earlier one.
//!
//! Without the names of its values, nearly every line of a large file has occurred before. The op that such a line
//! gave is the model for the next, which spares the tokens, the types, the attributes and the op's form.

use std::ops::Range;

use hashbrown::HashTable;
use spv_ir::{Loc, LocKind, Op, Value};

use super::Parser;
use crate::Token;

/// Longer lines, and ops with more operands, are always read in full.
const MAX_WORDS: usize = 40;
const MAX_OPERANDS: usize = 6;

/// When the keys take so many words, all lines are forgotten, so that the table stays in the processor's cache.
const MAX_KEY_WORDS: usize = 1 << 15;

pub(super) struct KnownLines {
    lines: HashTable<Known>,
    /// The keys of all known lines, one after another.
    keys: Vec<u64>,
    /// The key of the latest line: its text without the names, in words that end early at each name.
    key: [u64; MAX_WORDS],
}

impl Default for KnownLines {
    fn default() -> Self {
        Self { lines: HashTable::new(), keys: Vec::new(), key: [0; MAX_WORDS] }
    }
}

struct Known {
    hash: u64,
    key: Range<u32>,
    model: Op,
    /// For each operand, which of the line's values it is.
    order: [u8; MAX_OPERANDS],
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
    words: usize,
    values: [Value; MAX_OPERANDS],
    value_count: usize,
}

impl Line {
    pub const EMPTY: Self = Self { start: 0, end: 0, hash: 0, words: 0, values: [Value::FILLER; _], value_count: 0 };
}

/// Has the top bit of the first byte of `word` that is `byte` set, and none below it.
#[inline(always)]
fn first_match(word: u64, byte: u8) -> u64 {
    const ONES: u64 = u64::MAX / 0xFF;
    let zeros = word ^ (ONES * u64::from(byte));
    zeros.wrapping_sub(ONES) & !zeros & ONES << 7
}

impl Parser<'_> {
    /// Looks over the line that the next op starts. It fails on anything unusual, such as a name that is not defined.
    #[inline(always)]
    pub(super) fn scan_line(&mut self, line: &mut Line) -> Option<()> {
        let (text, start) = (self.text.as_bytes(), if self.at(Token::ValueName) { self.end } else { self.start });
        let (mut rest, mut hash, mut value_count) = (text.get(start..)?, 0u64, 0);
        for words in 1..=MAX_WORDS {
            let word = u64::from_le_bytes(*rest.first_chunk()?);
            let stops = first_match(word, b'%') | first_match(word, b'\n');
            let word = word & (stops ^ stops.wrapping_sub(1));
            self.known_lines.key[words - 1] = word;
            hash = (hash ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26);
            if stops == 0 {
                rest = &rest[8..];
                continue;
            }
            rest = &rest[stops.trailing_zeros() as usize / 8..];
            if let [b'\n', ..] = rest {
                (line.start, line.end) = (start, text.len() - rest.len());
                (line.hash, line.words, line.value_count) = (hash, words, value_count);
                return Some(());
            }
            let (definition, length) = self.values.at_start_of(rest)?;
            *line.values.get_mut(value_count)? = definition.first;
            (rest, value_count) = (&rest[length..], value_count + 1);
        }
        None
    }

    /// Creates the op of `line` and moves past it, if the line is known.
    #[inline(always)]
    pub(super) fn repeat_line(&mut self, line: &Line) -> Option<Op> {
        let KnownLines { lines, keys, key } = &self.known_lines;
        let has_key = |known: &Known| {
            let words = &keys[known.key.start as usize..known.key.end as usize];
            known.hash == line.hash && words.len() == line.words && words.iter().zip(key).all(|(a, b)| a == b)
        };
        let before = (self.token, self.start, self.end);
        let is_named = self.at(Token::ValueName);
        let follower = self.token_at(line.end);
        let Known { model, order, name_offset, .. } =
            *lines.find(line.hash, |known| known.follower == follower.0 && has_key(known))?;
        let (mut operands, old) = (Line::EMPTY.values, self.ir.op(model));
        for ((operand, &position), ty) in operands.iter_mut().zip(&order).zip(old.operand_types()) {
            *operand = *line.values.get(usize::from(position)).filter(|&&value| self.ir.ty(value) == ty)?;
        }
        (self.token, self.start, self.end) = follower;
        if is_named != (old.results().len() == 1) || !self.ends_any_op() {
            (self.token, self.start, self.end) = before;
            return None;
        }
        self.ir.set_current_loc(Loc::at(line.start + usize::from(name_offset)));
        Some(self.ir.repeat(model, &operands[..line.value_count]))
    }

    /// Whether the next token ends an op as surely as any other of its kind. A keyword may not, but it has no dot.
    #[inline(always)]
    fn ends_any_op(&self) -> bool {
        !self.at(Token::Identifier) || self.spelling().bytes().any(|byte| byte == b'.')
    }

    /// Makes `op`, which was just read and is all that was created since the scan, the model for `line`, if it can be.
    pub(super) fn learn_line(&mut self, line: &Line, op: Op) -> Option<()> {
        let (op, values) = (self.ir.op(op), &line.values[..line.value_count]);
        let LocKind::Offset(offset) = op.loc().kind() else { return None };
        // A name without its dialect depends on the op around it.
        let is_plain = op.head().is_some()
            && op.results().len() <= 1
            && self.text.get(offset..line.end)?.trim_start_matches('"').starts_with(op.kind().name())
            && matches!(self.token, Token::ValueName | Token::Identifier | Token::String | Token::RightBrace)
            && self.token_at(line.end).1 == self.start
            && self.ends_any_op()
            && op.operands().len() == values.len();
        let name_offset = u8::try_from(offset.checked_sub(line.start)?).ok().filter(|_| is_plain)?;
        // A value that is named twice hides which operand is which.
        let mut order = [0; MAX_OPERANDS];
        for (index, operand) in op.operands().iter().enumerate() {
            let position = values.iter().position(|value| value == operand)? as u8;
            order[index] = (!order[..index].contains(&position)).then_some(position)?;
        }
        let KnownLines { lines, keys, key } = &mut self.known_lines;
        if keys.len() >= MAX_KEY_WORDS {
            lines.clear();
            keys.clear();
        }
        let (hash, follower, start) = (line.hash, self.token, keys.len() as u32);
        keys.extend_from_slice(&key[..line.words]);
        let known = Known { hash, key: start..keys.len() as u32, model: op.id, order, name_offset, follower };
        lines.entry(hash, |other| (other.hash, other.follower) == (hash, follower), |other| other.hash).insert(known);
        Some(())
    }
}
