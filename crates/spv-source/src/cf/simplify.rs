//! The canonicalizations of branches.

use rustc_hash::FxHashSet;
use spv_ir::{Attr, Block, Ir, Op, OpRef, Owner, Position, Rewrite, Value, Values};

use super::{Branch, CondBranch, CondBranchOp, Edge, Switch, SwitchOp, case_values, edges, switch};
use crate::{arith, ub};

pub(super) const COND_BRANCH: &[Rewrite] = &[
    take_constant_edge,
    skip_forwarding_blocks,
    join_same_targets,
    reuse_earlier_decision,
    propagate_condition,
    avoid_unreachable,
];
pub(super) const SWITCH: &[Rewrite] = &[
    drop_needless_cases,
    take_constant_edge,
    skip_forwarding_blocks,
    reuse_earlier_switch,
];

pub(super) fn erase_true_assert(ir: &mut Ir, op: Op) -> Option<()> {
    ir.op(op).constant(0)?.as_bool()?.then(|| ir.erase(op))
}

/// Joins a block and the block that only it branches to.
pub(super) fn merge_only_successor(ir: &mut Ir, op: Op) -> Option<()> {
    let branch = ir.op(op);
    let target = ir.op(op).successors()[0];
    let block = branch.block().filter(|&block| block != target)?;
    let values = Values::from(branch.operands());
    if ir.edge_count(target) != 1
        || values
            .iter()
            .any(|&value| ir.owner(value) == Owner::Block(target))
    {
        return None;
    }
    // A chain is joined from its start, since from its end the same ops would move again and again.
    let earlier = ir.only_edge_into(block);
    if earlier.is_some_and(|(earlier, _)| earlier.is(Branch) && earlier.block() != Some(target)) {
        return None;
    }
    ir.erase(op);
    ir.inline_block(target, Position::End(block), &values);
    Some(())
}

/// The branch that is all there is to `block`.
fn lone_branch(ir: &Ir, block: Block) -> Option<OpRef<'_>> {
    ir.first_op(block).filter(|branch| branch.is(Branch))
}

/// The branch of a block that only passes values on.
fn forwarding_branch(ir: &Ir, block: Block) -> Option<OpRef<'_>> {
    let branch = lone_branch(ir, block)?;
    let is_only_passed = |&arg: &Value| ir.users(arg).all(|user| user.id == branch.id);
    ir.args(block).iter().all(is_only_passed).then_some(branch)
}

/// Has each block of the forwarding chain that starts at `block` branch straight to its end, so that other edges into
/// the chain need not walk it again.
fn shorten_chain(ir: &mut Ir, mut block: Block) {
    let mut chain = Vec::new();
    while let Some(branch) = forwarding_branch(ir, block) {
        chain.push(branch.id);
        block = branch.successors()[0];
    }
    for branch in chain.into_iter().rev() {
        if let Some(edge) = forwarded(ir, &edges(ir.op(branch))[0]) {
            ir.edit_edges(branch, |_, _, target, values| {
                *target = edge.target;
                values.clone_from(&edge.values);
            });
        }
    }
}

/// Where `edge` leads once it skips the blocks that only branch on. `None` if there are none, or they form a cycle.
fn forwarded(ir: &Ir, edge: &Edge) -> Option<Edge> {
    let mut edge = edge.clone();
    let mut seen = FxHashSet::default();
    while let Some(branch) = forwarding_branch(ir, edge.target) {
        if !seen.insert(edge.target) {
            return None;
        }
        let passed = |&value: &Value| match ir.owner(value) == Owner::Block(edge.target) {
            true => edge.values[ir.value_index(value)],
            false => value,
        };
        edge = Edge {
            target: branch.successors()[0],
            values: branch.operands().iter().map(passed).collect(),
        };
    }
    (!seen.is_empty()).then_some(edge)
}

pub(super) fn skip_forwarding_blocks(ir: &mut Ir, op: Op) -> Option<()> {
    let old = ir.op(op);
    old.successors()
        .iter()
        .find_map(|&target| lone_branch(ir, target))?;
    let before = edges(old);
    let mut after = before.clone();
    for edge in &mut after {
        if let Some(end) = forwarded(ir, edge) {
            shorten_chain(ir, edge.target);
            *edge = end;
        }
    }
    if before == after {
        return None;
    }
    let old = ir.op(op);
    if old.is(Branch) {
        return jump(ir, op, &after[0]);
    }
    let flag = old.operand(0);
    let weights = old.attr("branch_weights");
    if old.is(Switch) {
        let cases = case_values(old);
        switch(ir, flag, &cases, &after);
    } else {
        let new = ir.create_branch(
            CondBranch,
            &[&[flag], &after[0].values, &after[1].values],
            &[after[0].target, after[1].target],
        );
        ir.update_attr(new, "branch_weights", weights);
    }
    ir.erase(op);
    Some(())
}

/// If one way leads straight to `ub.unreachable`, the other is taken.
fn avoid_unreachable(ir: &mut Ir, op: Op) -> Option<()> {
    let is_dead_end = |&target: &Block| {
        ir.first_op(target)
            .is_some_and(|first| first.is(ub::Unreachable))
    };
    let avoided = ir.op(op).successors().iter().position(is_dead_end)?;
    jump(ir, op, &edges(ir.op(op))[1 - avoided])
}

/// Replaces `op` by a plain branch.
fn jump(ir: &mut Ir, op: Op, edge: &Edge) -> Option<()> {
    ir.create_branch(Branch, &[&edge.values], &[edge.target]);
    ir.erase(op);
    Some(())
}

/// Replaces a conditional branch or a switch by the edge that it takes for `flag`.
fn take_edge_for(ir: &mut Ir, op: Op, flag: Attr) -> Option<()> {
    let old = ir.op(op);
    flag.as_u64()?;
    let index = if old.is(Switch) {
        case_values(old)
            .iter()
            .position(|&case| case == flag)
            .map_or(0, |case| case + 1)
    } else {
        usize::from(!flag.as_bool()?)
    };
    let edge = edges(old).swap_remove(index);
    jump(ir, op, &edge)
}

fn take_constant_edge(ir: &mut Ir, op: Op) -> Option<()> {
    take_edge_for(ir, op, ir.op(op).constant(0)?)
}

/// cond_br c, ^b(x), ^b(y) = br ^b(select(c, x, y))
fn join_same_targets(ir: &mut Ir, op: Op) -> Option<()> {
    let old = ir.op(op);
    if old.successors()[0] != old.successors()[1] {
        return None;
    }
    let condition = CondBranchOp::new(old).condition();
    let both = edges(old);
    let target = old.successors()[0];
    // Selects pay off only if the blocks can then be joined.
    if both[0] != both[1] && ir.edge_count(target) != 2 {
        return None;
    }
    let choose = |(&a, &b): (&Value, &Value)| {
        if a == b {
            a
        } else {
            ir.create(arith::Select, &[condition, a, b], ir.ty(a))
        }
    };
    let values = both[0]
        .values
        .iter()
        .zip(&both[1].values)
        .map(choose)
        .collect();
    jump(ir, op, &Edge { target, values })
}

/// The one edge into the block of `op`, if it leaves a branch of the same kind on the same value.
fn earlier_test(op: OpRef<'_>) -> Option<(OpRef<'_>, usize)> {
    let is_twin = |other: OpRef| {
        other.id != op.id && other.is(op.kind()) && other.operand(0) == op.operand(0)
    };
    op.ir
        .only_edge_into(op.block()?)
        .filter(|&(branch, _)| is_twin(branch))
}

fn reuse_earlier_decision(ir: &mut Ir, op: Op) -> Option<()> {
    let taken = earlier_test(ir.op(op))?.1;
    take_edge_for(ir, op, Attr::bool(taken == 0))
}

/// In a block that only one side of the branch reaches, the condition is a constant.
fn propagate_condition(ir: &mut Ir, op: Op) -> Option<()> {
    let condition = CondBranchOp::new(ir.op(op)).condition();
    let mut changed = false;
    for (index, truth) in [true, false].into_iter().enumerate() {
        let target = ir.op(op).successors()[index];
        if Some(target) == ir.op(op).block() || ir.edge_count(target) != 1 {
            continue;
        }
        let users = Vec::from_iter(
            ir.ops(target)
                .filter(|user| user.operands().contains(&condition))
                .map(|user| user.id),
        );
        if users.is_empty() {
            continue;
        }
        let known = arith::constant(ir, Attr::bool(truth));
        for user in users {
            let operands = ir
                .op(user)
                .operands()
                .iter()
                .map(|&operand| if operand == condition { known } else { operand });
            ir.set_operands(user, &Values::from_iter(operands));
        }
        changed = true;
    }
    changed.then_some(())
}

/// Replaces a switch by one without the cases that `is_needless` picks, if there are any.
fn drop_cases(ir: &mut Ir, op: Op, is_needless: impl Fn(Attr, &Edge) -> bool) -> Option<()> {
    let flag = SwitchOp::new(ir.op(op)).flag();
    let cases = case_values(ir.op(op));
    let mut edges = edges(ir.op(op));
    let count = cases.len();
    let (cases, kept): (Vec<_>, Vec<_>) = cases
        .into_iter()
        .zip(edges.split_off(1))
        .filter(|(case, edge)| !is_needless(*case, edge))
        .unzip();
    if cases.is_empty() {
        return jump(ir, op, &edges[0]);
    }
    if cases.len() == count {
        return None;
    }
    edges.extend(kept);
    switch(ir, flag, &cases, &edges);
    ir.erase(op);
    Some(())
}

/// A case that does what the default does is needless, unless it hides a later case of the same value.
fn drop_needless_cases(ir: &mut Ir, op: Op) -> Option<()> {
    let default = edges(ir.op(op)).swap_remove(0);
    let cases = case_values(ir.op(op));
    let are_distinct = FxHashSet::from_iter(&cases).len() == cases.len();
    drop_cases(ir, op, |_, edge| are_distinct && *edge == default)
}

/// After a case of a switch its flag is known, and after its default the flag is none of its cases.
fn reuse_earlier_switch(ir: &mut Ir, op: Op) -> Option<()> {
    let (earlier, taken) = earlier_test(ir.op(op))?;
    let cases = case_values(earlier);
    if taken > 0 {
        return take_edge_for(ir, op, cases[taken - 1]);
    }
    let excluded = FxHashSet::from_iter(cases);
    drop_cases(ir, op, |case, _| excluded.contains(&case))
}
