//! Reading later parts of a large module on other threads.
//!
//! Where an op starts is known only once the text before it is read, so each part starts at a guess. It counts only if
//! the reading before it ends exactly there, and if its ops read the same wherever they stand. The rest, and so every
//! error, is left to the one parser that goes through the text in order. Either way the IR is the same.

use std::ops::Range;

use spv_ir::{Ir, Loc, Op, Position, Result, parallel};

use super::Parser;
use super::definitions::Definitions;
use crate::Token;

/// Modules are looked for only so deep, and only so often, since each look may search the whole text.
const MAX_DEPTH: usize = 3;
pub(super) const MAX_LOOKS: u8 = 6;

/// A thread's share is at least this much text. Its first lines are all new to it, and so are slow.
const MIN_PART_BYTES: usize = 1 << 18;

/// The ops that were read ahead, from `start` to `end`.
struct Part {
    start: usize,
    end: usize,
    ir: Ir,
    ops: Vec<Op>,
    deferred_locs: Vec<(Range<usize>, Loc)>,
}

impl<'s> Parser<'s> {
    /// Fails while a later part of the text is being read ahead, which has that part read again in its turn. A hook
    /// calls this before it does something that the rest of the file can see, such as giving a named type its body.
    pub fn require_turn(&self) -> Result {
        self.require(!self.is_ahead, self.loc(), "this must be read in order")
    }

    /// At the first op of a block: reads as many of its ops as it is worth doing side by side.
    #[inline]
    pub(super) fn read_ahead(&mut self) -> Result {
        let may_be_module = self.depth <= MAX_DEPTH && self.looks_left > 0 && self.has_no_names();
        if may_be_module && self.text.len() - self.start >= 2 * MIN_PART_BYTES {
            self.read_parts()
        } else {
            Ok(())
        }
    }

    /// Whether no value and no block has a name that the next op could use.
    fn has_no_names(&self) -> bool {
        self.values.is_empty() && self.blocks.last().is_none_or(|scope| scope.is_empty())
    }

    fn is_at_op(&self) -> bool {
        matches!(
            self.token,
            Token::Identifier | Token::String | Token::ValueName
        )
    }

    #[inline(never)]
    fn read_parts(&mut self) -> Result {
        self.looks_left -= 1;
        let starts = self.guess_starts().unwrap_or_default();
        let Some(&first) = starts.first() else {
            return Ok(());
        };
        let ends = starts[1..].iter().copied().chain([self.text.len()]);
        let jobs = starts
            .iter()
            .zip(ends)
            .map(|(&start, end)| (start..end, self.ir.scratch(), self.definitions.aliases()));
        let Self {
            text,
            options,
            section_start,
            depth,
            default_dialect,
            ..
        } = *self;
        let read = |(range, mut ir, definitions): (Range<usize>, Ir, Definitions<'s>)| {
            ir.reserve(range.len() / super::file::BYTES_PER_OP);
            let mut p = Parser::new(&mut ir, text, range.start, options);
            (p.section_start, p.depth, p.default_dialect, p.definitions) =
                (section_start, depth, default_dialect, definitions);
            let ops = p.independent_ops(range.end)?;
            let end = p.start;
            let deferred_locs = p
                .definitions
                .deferred_locs
                .iter()
                .map(|&(name, loc)| (offsets(text, name), loc))
                .collect();
            Some(Part {
                start: range.start,
                end,
                ir,
                ops,
                deferred_locs,
            })
        };
        let (parts, own) = parallel::alongside(jobs.collect(), read, || self.ops_up_to(first));
        own?;
        parts
            .into_iter()
            .flatten()
            .try_for_each(|part| self.adopt(part))
    }

    /// One offset for each thread that can help: after a line that closes a region of an op as deep as the next.
    fn guess_starts(&self) -> Option<Vec<usize>> {
        let text = self.text.as_bytes();
        let length = self.text.len() - self.start;
        let indent =
            &text[memchr::memrchr(b'\n', &text[..self.start]).map_or(0, |at| at + 1)..self.start];
        // An old form may depend on the ops before it.
        if self.options.old_syntax.is_some() || !indent.iter().all(u8::is_ascii_whitespace) {
            return None;
        }
        let count =
            (parallel::readers(length / parallel::BYTES_PER_OP) + 1).min(length / MIN_PART_BYTES);
        let closer = [b"\n", indent, b"}"].concat();
        let share = length / count;
        let start_near = |offset: usize| {
            let closing =
                offset + memchr::memmem::find(&text[offset..offset + share], &closer)? + 1;
            let (token, start, _) =
                self.token_at(closing + memchr::memchr(b'\n', &text[closing..])?);
            matches!(token, Token::Identifier | Token::String).then_some(start)
        };
        let mut starts =
            Vec::from_iter((1..count).filter_map(|part| start_near(self.start + part * share)));
        starts.dedup_by(|later, earlier| later <= earlier);
        Some(starts)
    }

    fn ops_up_to(&mut self, offset: usize) -> Result {
        while self.start < offset && self.is_at_op() {
            self.any_operation()?;
        }
        Ok(())
    }

    /// Reads the ops up to `offset` into a block of their own, unless one is faulty or depends on where it stands.
    fn independent_ops(&mut self, offset: usize) -> Option<Vec<Op>> {
        let block = self.ir.new_block();
        self.ir.set_position(Position::End(block));
        self.blocks.push(Default::default());
        (self.is_ahead, self.looks_left) = (true, 0);
        while self.start < offset && self.is_at_op() {
            self.any_operation()
                .ok()
                .filter(|()| self.has_no_names() && !self.definitions.has_identities())?;
        }
        Some(self.ir.op_ids(block))
    }

    fn adopt(&mut self, part: Part) -> Result {
        self.ops_up_to(part.start)?;
        if self.start == part.start && self.has_no_names() {
            self.ir.append(part.ir, &part.ops);
            let deferred = part
                .deferred_locs
                .into_iter()
                .map(|(name, loc)| (&self.text[name], loc));
            self.definitions.deferred_locs.extend(deferred);
            self.seek(part.end);
        }
        Ok(())
    }
}

/// Where `part` lies in `text`. A parser's strings live no longer than its hold on its IR.
fn offsets(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
