//! Printing an op by filling in the text of an earlier one that has the same signature.

use smallvec::SmallVec;
use spv_ir::{Aliases, Op, OpRef, Value, decimal_digits};

use super::ops::is_of_dialect;
use super::room::{self, Room};
use super::{LINE_START, Memory, Printer};

/// Longer text is rarely repeated.
const MAX_BYTES: usize = 400;

/// Text is copied in steps of this size, which takes a move or two instead of a call.
const STEP: usize = 32;

/// An op's text, from its name on.
#[derive(Default)]
pub(super) struct Stencil(Vec<Piece>);

struct Piece {
    text: [u8; STEP],
    length: u8,
    /// The index of the operand whose name follows, or [`NO_OPERAND`].
    operand: u8,
}

const NO_OPERAND: u8 = u8::MAX;

/// Where in the text of the op being printed the names of values stand.
pub(super) type Holes = SmallVec<[(std::ops::Range<usize>, Value); 4]>;

impl Printer<'_> {
    /// Prints `op` and the ops after it, each on a new line, for as long as there are stencils for their signatures and room
    /// in the text. Returns the first that is left, which is the block's last op if no other.
    #[inline(always)]
    pub(super) fn fill_stencils(&mut self, op: OpRef) -> Op {
        // A debug build takes the ops one by one, to check each.
        if cfg!(debug_assertions) || self.indent >= LINE_START.len() {
            return op.id;
        }
        let locations = match &self.w.aliases {
            _ if !self.options.debug_info => None,
            Some(aliases) if !self.options.pretty_locations => Some(aliases),
            _ => return op.id,
        };
        let memory = &*self.memory;
        let indent = self.indent;
        let dialect = self.default_dialect;
        room::append(&mut self.w.bytes, 2 * MAX_BYTES, |room| {
            fill_lines(room, op, memory, indent, dialect, locations)
        })
    }

    /// Prints `op` with the name of its result, if there is a stencil for its signature.
    pub(super) fn fill_stencil(&mut self, op: OpRef) -> Option<()> {
        let start = self.w.bytes.len();
        let memory = &*self.memory;
        room::append(&mut self.w.bytes, 2 * MAX_BYTES, |room| {
            room.attempt(|room| fill(room, op, memory))
        })?;
        if cfg!(debug_assertions) {
            let filled = self.w.bytes.split_off(start);
            self.memory.names.write_definitions(&mut self.w, op);
            self.form(op);
            assert!(
                self.w.bytes[start..] == filled,
                "{} does not print by its signature alone",
                op.kind()
            );
        }
        Some(())
    }

    /// Prints `op` by its form, and keeps the text as the stencil for its signature.
    pub(super) fn cut_stencil(&mut self, op: OpRef) {
        let Some(signature) = op.signature() else {
            return self.form(op);
        };
        let start = self.w.bytes.len();
        self.holes = Some(Holes::new());
        self.form(op);
        // A value that is used twice hides which operand is which.
        let is_repeated = |index| op.operands()[..index].contains(&op.operand(index));
        if let Some(holes) = self.holes.take()
            && self.w.bytes.len() - start <= MAX_BYTES
            && self.w.is_complete_from(start)
            && !(1..op.operands().len()).any(is_repeated)
            && let Some(stencil) = Stencil::new(&self.w.bytes, start, &holes, op.operands())
        {
            self.memory.stencils.insert(signature, stencil);
        }
    }
}

#[inline(never)]
fn fill_lines(
    outer: &mut Room,
    mut op: OpRef,
    memory: &Memory,
    indent: usize,
    dialect: &str,
    locations: Option<&Aliases>,
) -> Op {
    // A room that is a local stays in registers.
    let mut room = std::mem::take(outer);
    while let Some(next) = op.next()
        && (dialect.is_empty() || !is_of_dialect(op.kind().name(), dialect))
        && let Some(()) = room.attempt(
            #[inline(always)]
            |room| {
                room.padded(LINE_START, 1 + indent)?;
                fill(room, op, memory)?;
                locations.map_or(Some(()), |aliases| fill_location(room, op, aliases))
            },
        )
    {
        op = next;
    }
    *outer = room;
    op.id
}

#[inline(always)]
fn fill_location(room: &mut Room, op: OpRef, aliases: &Aliases) -> Option<()> {
    let number = aliases.loc_number(op.loc())?;
    let (digits, count) = decimal_digits(number)?;
    room.padded(b" loc(#loc", usize::MAX)?;
    room.padded(&digits, if number == 0 { 0 } else { count })?;
    room.padded(b")", usize::MAX)
}

#[inline(always)]
fn fill(
    room: &mut Room,
    op: OpRef,
    Memory {
        names, stencils, ..
    }: &Memory,
) -> Option<()> {
    let result = op.results().next();
    let operands = op.operands();
    let Stencil(pieces) = stencils.get(&op.signature()?)?;
    if let Some(result) = result {
        names.put_use(room, result)?;
        room.padded(b" =  ", 3)?;
    }
    for piece in pieces {
        room.padded(&piece.text, piece.length.into())?;
        if let Some(&operand) = operands.get(usize::from(piece.operand)) {
            names.put_use(room, operand)?;
        }
    }
    Some(())
}

impl Stencil {
    fn new(text: &[u8], mut start: usize, holes: &Holes, operands: &[Value]) -> Option<Self> {
        let mut stencil = Self::default();
        for (hole, value) in holes {
            stencil.push(
                &text[start..hole.start],
                operands.iter().position(|operand| operand == value)? as u8,
            );
            start = hole.end;
        }
        if start < text.len() {
            stencil.push(&text[start..], NO_OPERAND);
        }
        Some(stencil)
    }

    fn push(&mut self, text: &[u8], operand: u8) {
        let (step, rest) = text.split_at(text.len().min(STEP));
        let mut piece = Piece {
            text: [0; STEP],
            length: step.len() as u8,
            operand,
        };
        piece.text[..step.len()].copy_from_slice(step);
        if rest.is_empty() {
            self.0.push(piece);
        } else {
            self.0.push(Piece {
                operand: NO_OPERAND,
                ..piece
            });
            self.push(rest, operand);
        }
    }
}
