//! Branches: which operands go to which successor, and which successor a constant selects.
//!
//! Every dialect lays its branches out alike. A conditional branch and a switch have three groups of operands: what
//! decides, what the first successor gets, and what the others get. A switch's first property lists its cases.

use std::cell::RefCell;
use std::ops::Range;

use crate::{Attr, Block, Group, Ir, Op, OpRef, Type, Values};

/// The property of a switch that says how many of its last group of operands go to each case.
pub const CASE_SIZES: &str = "case_operand_segments";

/// For [`OpDef::successors`](crate::OpDef::successors): all operands go to the one successor.
pub fn jump(op: OpRef, _successor: usize) -> Range<usize> {
    0..op.operands().len()
}

/// For [`OpDef::successors`](crate::OpDef::successors): each successor has a group of operands.
pub fn conditional(op: OpRef, successor: usize) -> Range<usize> {
    op.group_range(Group::Operands(successor as u8 + 1))
}

/// For [`OpDef::successors`](crate::OpDef::successors): successor 0 is the default, and the cases share a group.
pub fn switch(op: OpRef, successor: usize) -> Range<usize> {
    thread_local! {
        /// The latest sizes, and where each case starts. Summing afresh for each case would be quadratic.
        static STARTS: RefCell<(Option<Attr>, Vec<usize>)> = const { RefCell::new((None, Vec::new())) };
    }
    let Some(case) = successor.checked_sub(1) else {
        return op.group_range(Group::Operands(1));
    };
    let Some(sizes) = op.attr(CASE_SIZES) else {
        return 0..0;
    };
    let first = op.group_range(Group::Operands(2)).start;
    STARTS.with_borrow_mut(|(latest, starts)| {
        if latest.replace(sizes) != Some(sizes) {
            starts.clear();
            starts.push(0);
            for size in sizes.element_bits() {
                starts.push(starts[starts.len() - 1] + size as usize);
            }
        }
        match starts.get(case..case + 2) {
            Some(&[start, end]) => first + start..first + end,
            _ => 0..0,
        }
    })
}

/// The successor that a conditional branch or a switch takes if its first operand is the constant `selector`.
pub fn taken(op: OpRef, selector: Attr) -> Option<usize> {
    op.kind().successor_operands?;
    let bits = selector.as_u64()?;
    if op.kind().find_prop(CASE_SIZES).is_none() {
        return (op.successors().len() == 2).then_some(usize::from(bits == 0));
    }
    let case = op.props()[0].and_then(|cases| cases.element_bits().position(|case| case == bits));
    Some(case.map_or(0, |case| case + 1))
}

impl Ir {
    /// Lets `edit` change each edge of a branch: it gets the index, the successor and the values passed.
    /// The branch is rebuilt once, so this is the way to change many edges of a switch.
    pub fn edit_edges(
        &mut self,
        op: Op,
        mut edit: impl FnMut(&Ir, usize, &mut Block, &mut Values),
    ) {
        let branch = self.op(op);
        let Some(passed_to) = branch.kind().successor_operands else {
            return;
        };
        let own_count = passed_to(branch, 0).start;
        let mut operands = Values::from(&branch.operands()[..own_count]);
        let mut successors = branch.successors().to_vec();
        let mut sizes = Vec::with_capacity(successors.len());
        let mut is_changed = false;
        for (index, successor) in successors.iter_mut().enumerate() {
            let old = branch.successor_operands(index);
            let mut passed = Values::from(old);
            edit(self, index, successor, &mut passed);
            is_changed |= *passed != *old;
            sizes.push(passed.len());
            operands.extend(passed);
        }
        if successors != branch.successors() {
            self.set_successors(op, &successors);
        }
        if !is_changed {
            return;
        }
        self.set_operands(op, &operands);
        self.set_segments(op, [own_count, sizes[0], sizes[1..].iter().sum()]);
        if self.op(op).attr(CASE_SIZES).is_some() {
            let sizes = sizes[1..].iter().map(|&size| size as i64);
            self.set_attr(op, CASE_SIZES, Attr::dense_array(Type::I32, sizes));
        }
    }
}
