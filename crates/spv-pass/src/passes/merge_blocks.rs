//! Merging blocks that do the same, and dropping block arguments that always get the same value.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};
use spv_ir::{Block, Cfg, Ir, Op, Region, Traits, Value};

use super::equivalence::{hash_signature, same_signature};

/// Does both in every region of several blocks within `root`, and returns whether anything changed.
pub fn merge_blocks(ir: &mut Ir, root: Op) -> bool {
    let mut regions = Vec::new();
    ir.op(root).for_each_post_order(&mut |op| {
        let may_merge = |&&region: &&Region| op.ir.first_block(region) != op.ir.last_block(region);
        regions.extend(
            op.regions()
                .iter()
                .filter(may_merge)
                .filter(|_| !op.has(Traits::FIXED_BLOCKS)),
        );
    });
    regions.into_iter().fold(false, |changed, region| {
        changed | merge_equal(ir, region) | drop_constant_args(ir, region)
    })
}

/// A branch, and which of its successors is meant.
type Edge = (Op, usize);

/// The edges into `block`, unless one comes from a branch whose way of passing values is unknown.
fn edges_into(ir: &Ir, cfg: &Cfg, block: Block) -> Option<Vec<Edge>> {
    let mut branches = Vec::from_iter(
        cfg.predecessors_of(block)
            .filter_map(|from| ir.last_op(from)),
    );
    branches.dedup_by_key(|branch| branch.id);
    let mut edges = Vec::new();
    for branch in branches {
        branch.kind().successor_operands?;
        let indices =
            (0..branch.successors().len()).filter(|&index| branch.successors()[index] == block);
        edges.extend(indices.map(|index| (branch.id, index)));
    }
    Some(edges)
}

/// A hash of the ops of `block`, unless it cannot merge: it holds regions, or its values are used elsewhere.
fn shape(ir: &Ir, block: Block) -> Option<u64> {
    let stays_inside = |value| ir.users(value).all(|user| user.block() == Some(block));
    let mut hasher = FxHasher::default();
    for op in ir.ops(block) {
        (op.regions().is_empty() && op.results().all(stays_inside)).then_some(())?;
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

fn merge_equal(ir: &mut Ir, region: Region) -> bool {
    let cfg = Cfg::new(ir, region);
    let (mut groups, mut by_shape) = (
        Vec::<Vec<Block>>::new(),
        FxHashMap::<u64, Vec<usize>>::default(),
    );
    for &block in &cfg.blocks[1..] {
        let Some(shape) = shape(ir, block).filter(|_| edges_into(ir, &cfg, block).is_some()) else {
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
    // A merge changes the branches into its blocks, so the blocks that end in those wait for the next call.
    let mut is_stale = vec![false; cfg.blocks.len()];
    let mut changed = false;
    for group in groups.iter().filter(|group| group.len() > 1) {
        let nearby = || {
            group
                .iter()
                .flat_map(|&block| cfg.predecessors_of(block).chain([block]))
        };
        let loops = group
            .iter()
            .any(|&block| ir.block_successors(group[0]).contains(&block));
        let is_ready = group.iter().all(|&block| !is_stale[cfg.number(block)])
            && nearby().all(|block| ir.block_region(block).is_some());
        if is_ready && !loops {
            merge(ir, &cfg, group);
            nearby().for_each(|block| is_stale[cfg.number(block)] = true);
            changed = true;
        }
    }
    changed
}

/// Keeps the first of `group`, with a new argument wherever the blocks use different values.
fn merge(ir: &mut Ir, cfg: &Cfg, group: &[Block]) {
    let leader = group[0];
    let used = Vec::from_iter(group.iter().map(|&block| operands(ir, block)));
    let slots = Vec::from_iter(
        ir.ops(leader)
            .flat_map(|op| (0..op.operands().len()).map(move |index| (op.id, index))),
    );
    let mut columns = Vec::new();
    let mut args = FxHashMap::default();
    for (slot, (op, index)) in slots.into_iter().enumerate() {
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
    let edges = Vec::from_iter(
        group
            .iter()
            .map(|&block| edges_into(ir, cfg, block).unwrap_or_default()),
    );
    for (edges, values) in edges.into_iter().zip(&used) {
        for (branch, index) in edges {
            let passed = ir
                .op(branch)
                .successor_operands(index)
                .iter()
                .chain(columns.iter().map(|&slot| &values[slot]));
            ir.set_successor_operands(branch, index, &Vec::from_iter(passed.copied()));
            let mut successors = ir.op(branch).successors().to_vec();
            successors[index] = leader;
            ir.set_successors(branch, &successors);
        }
    }
    group[1..].iter().for_each(|&block| ir.erase_block(block));
}

fn drop_constant_args(ir: &mut Ir, region: Region) -> bool {
    let cfg = Cfg::new(ir, region);
    let mut changed = false;
    for &block in &cfg.blocks[1..] {
        let Some(edges) = edges_into(ir, &cfg, block).filter(|edges| !edges.is_empty()) else {
            continue;
        };
        let mut keep = Vec::new();
        for (position, arg) in ir.args(block).to_vec().into_iter().enumerate() {
            let passed = |&(branch, index): &Edge| {
                ir.op(branch)
                    .successor_operands(index)
                    .get(position)
                    .copied()
            };
            let only = passed(&edges[0]).filter(|&first| {
                first != arg && edges.iter().all(|edge| passed(edge) == Some(first))
            });
            keep.push(only.is_none());
            only.into_iter()
                .for_each(|value| ir.replace_uses(arg, value));
        }
        if keep.contains(&false) {
            for (branch, index) in edges {
                let kept = ir
                    .op(branch)
                    .successor_operands(index)
                    .iter()
                    .zip(&keep)
                    .filter(|pair| *pair.1);
                ir.set_successor_operands(branch, index, &Vec::from_iter(kept.map(|pair| *pair.0)));
            }
            ir.retain_args(block, |position| keep[position]);
            changed = true;
        }
    }
    changed
}
