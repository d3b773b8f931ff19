//! Sends a `break` or a `continue` straight to its target.
//!
//! A branch cannot leave a region, so in the dialect such an edge goes to the merge block of each selection around it,
//! with a flag that a branch after the selection tests. A binary needs neither the flag nor the test.

use smallvec::SmallVec;
use spv_ir::{Block, OpRef, Result, Type, Value};
use spv_spirv as spirv;

use super::Serializer;
use crate::words::Words;

/// The ids that the results of selections have on one edge.
type Bindings = SmallVec<[(Value, u32); 8]>;

/// Whether `selection` is written with an `OpSwitch`, which a `break` may leave.
fn is_switch(selection: OpRef) -> bool {
    let branch = selection
        .entry(0)
        .and_then(|header| selection.ir.last_op(header));
    branch.is_some_and(|branch| !branch.is(spirv::BranchConditional))
}

/// The conditional branch that follows `first` and nothing but constants, and that is neither a header's nor a back edge.
fn test_from(first: Option<OpRef>) -> Option<OpRef> {
    let is_constant = |op: &OpRef| op.is(spirv::Constant) || op.is(spirv::Undef);
    let test = std::iter::successors(first, |op| op.next()).find(|op| !is_constant(op))?;
    let construct = test.parent()?;
    let is_fixed = if construct.is(spirv::Loop) {
        continue_block(construct)
    } else {
        construct.entry(0)
    } == test.block();
    (test.is(spirv::BranchConditional) && !is_fixed).then_some(test)
}

fn continue_block(construct: OpRef) -> Option<Block> {
    construct
        .ir
        .prev_block(construct.ir.last_block(construct.region(0))?)
}

/// Whether control may go to `target` without passing the definitions of `bound`.
fn is_independent(construct: OpRef, target: Block, bound: &Bindings) -> bool {
    let merge = construct.ir.last_block(construct.region(0));
    let is_behind = |user: OpRef| {
        let outermost = std::iter::once(user)
            .chain(user.ancestors())
            .find(|op| op.parent_region() == Some(construct.region(0)));
        outermost.is_some_and(|op| op.block() == Some(target) || op.block() == merge)
    };
    !bound
        .iter()
        .any(|&(value, _)| construct.ir.users(value).any(is_behind))
}

impl Serializer<'_> {
    /// Where an edge that passes `ids` to `target` may go instead, and what it passes there.
    pub(super) fn shortcut(&mut self, mut target: Block, ids: Words) -> Result<(Block, Words)> {
        let ir = self.ir;
        let mut furthest = (target, ids.clone());
        let mut passed = ids;
        let mut bound = Bindings::new();
        let mut bypassed = SmallVec::<[Block; 4]>::new();
        let mut has_left_switch = false;
        while let Some(merge) = ir.first_op(target).filter(|op| op.is(spirv::Merge))
            && let Some(selection) = merge.parent().filter(|op| op.is(spirv::Selection))
            && let Some(test) = test_from(selection.next())
        {
            bound.extend(ir.args(target).iter().copied().zip(passed));
            for (result, &yielded) in selection.results().zip(merge.operands()) {
                bound.push((result, self.id_on_edge(yielded, &bound)?));
            }
            bypassed.push(target);
            has_left_switch |= is_switch(selection);
            let Some((test, edge)) = self.follow_tests(test, &bound) else {
                break;
            };
            target = test.successors()[edge];
            passed = test
                .successor_operands(edge)
                .iter()
                .map(|&value| self.id_on_edge(value, &bound))
                .collect::<Result<_>>()?;
            let Some(construct) = test.parent() else {
                break;
            };
            let may_break = construct.is(spirv::Loop) || is_switch(construct) && !has_left_switch;
            if may_break && is_independent(construct, target, &bound) {
                furthest = (target, passed.clone());
                for block in bypassed.drain(..) {
                    self.function.is_bypassed.set(block, true);
                }
            }
        }
        Ok(furthest)
    }

    /// Follows tests of known flags as far as an edge to a merge block or a continue block.
    fn follow_tests<'a>(
        &self,
        mut test: OpRef<'a>,
        bound: &Bindings,
    ) -> Option<(OpRef<'a>, usize)> {
        loop {
            let &(_, flag) = bound.iter().find(|&&(value, _)| value == test.operand(0))?;
            let edge = usize::from(!self.truth_of(flag)?);
            let next = test.successors()[edge];
            let construct = test
                .parent()
                .filter(|op| op.is(spirv::Loop) || op.is(spirv::Selection))?;
            let is_continue = construct.is(spirv::Loop) && continue_block(construct) == Some(next);
            if is_continue || test.ir.next_block(next).is_none() {
                return Some((test, edge));
            }
            if test.ir.edge_count(next) != 1 || !test.ir.args(next).is_empty() {
                return None;
            }
            test = test_from(test.ir.first_op(next))?;
        }
    }

    /// The value of `id`, if it is that of a boolean constant.
    pub(super) fn truth_of(&self, id: u32) -> Option<bool> {
        self.booleans
            .iter()
            .position(|&known| known == id)
            .map(|value| value == 1)
    }

    fn id_on_edge(&mut self, value: Value, bound: &Bindings) -> Result<u32> {
        if let Some(&(_, id)) = bound.iter().find(|binding| binding.0 == value) {
            return Ok(id);
        }
        // The walk has not come to the constants that follow the selection.
        if let Some(def) = self.ir.def(value).filter(|def| def.is(spirv::Constant)) {
            self.global_value(def)?;
        }
        self.value(value)
    }

    /// The id of a phi whose `incoming` ids are all that shortcuts have left, if it needs no instruction.
    pub(super) fn sole_incoming(&mut self, ty: Type, incoming: &[u32]) -> Result<Option<u32>> {
        Ok(match incoming {
            [] if ty == Type::I1 => Some(self.constant(ty, spv_ir::Attr::bool(false))?),
            [] => Some(self.undef(ty)?),
            [first, rest @ ..] => rest.iter().all(|id| id == first).then_some(*first),
        })
    }
}
