//! Printing an op by filling in the text of an earlier one that has the same head.

use smallvec::SmallVec;
use spv_ir::{OpRef, Value};

use super::Printer;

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
    /// Prints `op` and returns true if there is a stencil for its head.
    #[inline(always)]
    pub(super) fn fill_stencil(&mut self, op: OpRef) -> bool {
        let Some(Stencil(pieces)) = op.head().and_then(|head| self.memory.stencils.get(&head)) else { return false };
        let operands = op.operands();
        for piece in pieces {
            self.w.padded(&piece.text, piece.length.into());
            if let Some(&operand) = operands.get(usize::from(piece.operand)) {
                self.memory.names.write_use(&mut self.w, operand);
            }
        }
        true
    }

    /// Prints `op` by its form, and keeps the text as the stencil for its head.
    #[inline(never)]
    pub(super) fn cut_stencil(&mut self, op: OpRef) {
        let Some(head) = op.head() else { return self.form(op) };
        let start = self.w.bytes.len();
        self.holes = Some(Holes::new());
        self.form(op);
        // A value that is used twice hides which operand is which.
        let is_repeated = |index| op.operands()[..index].contains(&op.operand(index));
        if let Some(holes) = self.holes.take()
            && self.w.bytes.len() - start <= MAX_BYTES
            && !self.w.has_file_state()
            && !(1..op.operands().len()).any(is_repeated)
            && let Some(stencil) = Stencil::new(&self.w.bytes, start, &holes, op.operands())
        {
            self.memory.stencils.insert(head, stencil);
        }
    }
}

impl Stencil {
    fn new(text: &[u8], mut start: usize, holes: &Holes, operands: &[Value]) -> Option<Self> {
        let mut stencil = Self::default();
        for (hole, value) in holes {
            stencil.push(&text[start..hole.start], operands.iter().position(|operand| operand == value)? as u8);
            start = hole.end;
        }
        if start < text.len() {
            stencil.push(&text[start..], NO_OPERAND);
        }
        Some(stencil)
    }

    fn push(&mut self, text: &[u8], operand: u8) {
        let (step, rest) = text.split_at(text.len().min(STEP));
        let mut piece = Piece { text: [0; STEP], length: step.len() as u8, operand };
        piece.text[..step.len()].copy_from_slice(step);
        if rest.is_empty() {
            self.0.push(piece);
        } else {
            self.0.push(Piece { operand: NO_OPERAND, ..piece });
            self.push(rest, operand);
        }
    }
}
