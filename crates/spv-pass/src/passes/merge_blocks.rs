//! Merging blocks that do the same, and dropping block arguments that always get the same value.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use spv_ir::{Block, Cfg, Ir, Op, Region, Traits, Value};

use super::equivalence::{hash_signature, same_signature};
use crate::edges::{self, Edge};

/// Does both in every region of several blocks within `root`, and returns whether anything changed.
pub fn merge_blocks(ir: &mut Ir, root: Op) -> bool {
    let mut changed = false;
    for region in edges::branching_regions(ir.op(root)) {
        if !ir
            .region_parent(region)
            .is_some_and(|op| op.has(Traits::FIXED_BLOCKS))
        {
            changed |= merge_equal(ir, region);
            changed |= drop_constant_args(ir, region);
        }
    }
    changed
}

/// Whether each of `edges` comes from a branch that says how it passes values.
fn are_known(ir: &Ir, edges: &[Edge]) -> bool {
    edges
        .iter()
        .all(|edge| ir.op(edge.branch).kind().successor_operands.is_some())
}

/// A hash of the ops of `block`, unless it cannot merge: it holds regions, or its values are used elsewhere.
fn shape(ir: &Ir, block: Block) -> Option<u64> {
    let stays_inside = |value| ir.users(value).all(|user| user.block() == Some(block));
    let mut hasher = FxHasher::default();
    for op in ir.ops(block) {
        if !op.regions().is_empty() || !op.results().all(stays_inside) {
            return None;
        }
        hash_signature(op, &mut hasher);
        op.successors().hash(&mut hasher);
    }
    ir.args(block)
        .iter()
        .copied()
        .all(stays_inside)
        .then(|| hasher.finish())
}

fn operands(ir: &Ir, block: Block) -> Vec<Value> {
    ir.ops(block)
        .flat_map(|op| op.operands())
        .copied()
        .collect()
}

/// Whether two blocks differ only in the values that they use from outside.
fn is_alike(ir: &Ir, a: Block, b: Block) -> bool {
    let defined = |block| {
        ir.args(block)
            .iter()
            .copied()
            .chain(ir.ops(block).flat_map(|op| op.results()))
    };
    let counterparts: FxHashMap<_, _> = defined(a).zip(defined(b)).collect();
    // A branch cannot pass on its own result.
    let can_pass = |value| ir.def(value).is_none_or(|def| def.successors().is_empty());
    let corresponds = |(left, right): (Value, Value)| match counterparts.get(&left) {
        Some(&counterpart) => counterpart == right,
        None => {
            ir.value_block(right) != Some(b) && (left == right || can_pass(left) && can_pass(right))
        }
    };
    ir.types(ir.args(a)).eq(ir.types(ir.args(b)))
        && ir.ops(a).count() == ir.ops(b).count()
        && ir
            .ops(a)
            .zip(ir.ops(b))
            .all(|(left, right)| same_signature(left, right))
        && operands(ir, a)
            .into_iter()
            .zip(operands(ir, b))
            .all(corresponds)
}

/// The sets of two or more blocks that are alike, and that do not branch to one of their own.
fn alike_groups(ir: &Ir, cfg: &Cfg) -> Vec<Vec<Block>> {
    let mut groups = Vec::<Vec<Block>>::new();
    let mut by_shape = FxHashMap::<u64, Vec<usize>>::default();
    for (&block, edges) in cfg.blocks.iter().zip(edges::incoming(ir, cfg)).skip(1) {
        if !are_known(ir, &edges) {
            continue;
        }
        let Some(shape) = shape(ir, block) else {
            continue;
        };
        let candidates = by_shape.entry(shape).or_default();
        match candidates
            .iter()
            .find(|&&group| is_alike(ir, groups[group][0], block))
        {
            Some(&group) => groups[group].push(block),
            None => {
                candidates.push(groups.len());
                groups.push(vec![block]);
            }
        }
    }
    groups.retain(|group| {
        group.len() > 1
            && !ir
                .block_successors(group[0])
                .iter()
                .any(|next| group.contains(next))
    });
    groups
}

/// The block that takes the place of another, and what is now passed to it besides.
type Redirects = FxHashMap<Block, (Block, Vec<Value>)>;

fn merge_equal(ir: &mut Ir, region: Region) -> bool {
    let groups = alike_groups(ir, &Cfg::new(ir, region));
    if groups.is_empty() {
        return false;
    }
    let mut redirects = Redirects::default();
    for group in &groups {
        merge(ir, group, &mut redirects);
    }
    let branches = ir.blocks(region).filter_map(|block| ir.last_op(block));
    for branch in Vec::from_iter(branches.map(|branch| branch.id)) {
        ir.edit_edges(branch, |_, _, target, passed| {
            if let Some((leader, added)) = redirects.get(target) {
                *target = *leader;
                passed.extend_from_slice(added);
            }
        });
    }
    true
}

/// Keeps the first of `group`, with a new argument wherever the blocks use different values.
fn merge(ir: &mut Ir, group: &[Block], redirects: &mut Redirects) {
    let leader = group[0];
    let used = Vec::from_iter(group.iter().map(|&block| operands(ir, block)));
    let slots = ir
        .ops(leader)
        .flat_map(|op| (0..op.operands().len()).map(move |index| (op.id, index)));
    let mut columns = Vec::new();
    let mut args = FxHashMap::default();
    for (slot, (op, index)) in Vec::from_iter(slots).into_iter().enumerate() {
        let column = Vec::from_iter(used.iter().map(|values| values[slot]));
        let own = column[0];
        if ir.value_block(own) != Some(leader) && column.iter().any(|&value| value != own) {
            let arg = *args.entry(column).or_insert_with(|| {
                columns.push(slot);
                ir.add_arg(leader, ir.ty(own), ir.value_loc(own))
            });
            ir.set_operand(op, index, arg);
        }
    }
    for (&block, values) in group.iter().zip(&used) {
        redirects.insert(
            block,
            (leader, columns.iter().map(|&slot| values[slot]).collect()),
        );
        if block != leader {
            ir.erase_block(block);
        }
    }
}

fn drop_constant_args(ir: &mut Ir, region: Region) -> bool {
    let cfg = Cfg::new(ir, region);
    let mut dropped = FxHashSet::default();
    for (&block, edges) in cfg.blocks.iter().zip(edges::incoming(ir, &cfg)) {
        if edges.is_empty() || !are_known(ir, &edges) {
            continue;
        }
        for (position, arg) in ir.args(block).to_vec().into_iter().enumerate() {
            if let Some(first) = edges[0].passed(ir, position)
                && first != arg
                && edges
                    .iter()
                    .all(|edge| edge.passed(ir, position) == Some(first))
            {
                ir.replace_uses(arg, first);
                dropped.insert(arg);
            }
        }
    }
    edges::retain_arguments(ir, region, |arg| !dropped.contains(&arg))
}
