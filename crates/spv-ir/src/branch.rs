//! Which operands a branch passes to which successor. These are the functions for [`OpDef::successors`](crate::OpDef).
//!
//! Every dialect lays its branches out alike. A conditional branch and a switch have three groups of operands: what
//! decides, what the first successor gets, and what the others get.

use std::cell::Cell;
use std::ops::Range;

use crate::{Attr, Group, OpRef};

/// The property of a switch that says how many of its last group of operands go to each case.
pub const CASE_SIZES: &str = "case_operand_segments";

pub fn jump(op: OpRef, _successor: usize) -> Range<usize> {
    0..op.operands().len()
}

pub fn conditional(op: OpRef, successor: usize) -> Range<usize> {
    op.group_range(Group::Operands(successor as u8 + 1))
}

/// Successor 0 is the default.
pub fn switch(op: OpRef, successor: usize) -> Range<usize> {
    thread_local! {
        /// The latest sizes, case and offset. Cases are asked for in order, and summing afresh would be quadratic.
        static LATEST: Cell<Option<(Attr, usize, usize)>> = const { Cell::new(None) };
    }
    let Some(case) = successor.checked_sub(1) else {
        return op.group_range(Group::Operands(1));
    };
    let Some(sizes) = op.attr(CASE_SIZES) else {
        return 0..0;
    };
    let size = |case| sizes.element(case).and_then(Attr::as_u64).unwrap_or(0) as usize;
    let (_, known, offset) = LATEST
        .get()
        .filter(|latest| latest.0 == sizes && latest.1 <= case)
        .unwrap_or((sizes, 0, 0));
    let offset = offset + (known..case).map(size).sum::<usize>();
    LATEST.set(Some((sizes, case, offset)));
    let start = op.group_range(Group::Operands(2)).start + offset;
    start..start + size(case)
}
