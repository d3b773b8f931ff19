//! `--spirv-simplify-control-flow`: removes the branches, blocks, block arguments and selections that decide nothing.
//!
//! The first and last blocks of a construct stay where they are, and so do a loop's header and continue block.

use rustc_hash::FxHashMap;
use spv_grammar::{SelectionControl, Version};
use spv_ir::{
    Block, Cfg, Effects, Ir, Op, OpRef, Position, Region, Result, Traits, Type, Value, Values,
};
use spv_pass::{PassContext, PassDef};
use spv_spirv::{self as spirv, get_enum};

use super::{chosen_by, functions, is_construct, merge_of};

pub static PASS: PassDef = PassDef::new(
    "spirv-simplify-control-flow",
    "Remove dead branches and empty blocks, and turn small selections into spirv.Select",
    run,
)
.on(spirv::Module);

/// Each round can only uncover more for the next, and little is left after the second.
const MAX_ROUNDS: usize = 4;
/// An arm with no more ops than a selection takes instructions is as well computed always.
const MAX_SPECULATED: usize = 4;

fn run(cx: &mut PassContext, module: Op) -> Result {
    for function in functions(cx.ir.op(module)) {
        simplify(cx.ir, function);
        set_selections_apart(cx.ir, function);
    }
    Ok(())
}

/// Simplifies a function or a construct, and the constructs within it first.
pub fn simplify(ir: &mut Ir, parent: Op) {
    let nested = Vec::from_iter(
        ir.op(parent)
            .children()
            .filter(|&op| is_construct(op))
            .map(|op| op.id),
    );
    for construct in nested {
        simplify(ir, construct);
        forward_results(ir, construct);
        if ir.op(construct).is(spirv::Selection) {
            dissolve(ir, construct);
        }
    }
    let region = ir.op(parent).region(0);
    for _ in 0..MAX_ROUNDS {
        if ir.first_block(region) == ir.last_block(region) {
            return;
        }
        let shape = Shape::of(ir.op(parent));
        let changed = decide_branches(ir, region)
            | shape.erase_unreachable(ir)
            | shape.drop_trivial_arguments(ir)
            | shape.join_blocks(ir)
            | shape.skip_empty_blocks(ir);
        if !changed {
            return;
        }
    }
}

/// The serializer writes a selection that starts its block without a block of its own.
fn set_selections_apart(ir: &mut Ir, function: Op) {
    for selection in ir.op(function).find_all(|op| op.is(spirv::Selection)) {
        let op = ir.op(selection);
        let (Some(block), Some(parent)) = (op.block(), op.parent()) else {
            continue;
        };
        let is_apart = op
            .prev()
            .map_or(ir.prev_block(block).is_some(), is_construct);
        if !is_apart && (parent.id == function || !Shape::of(parent).is_fixed(block)) {
            let rest = ir.split_block(selection);
            ir.at(Position::End(block), |ir| spirv::branch(ir, rest, &[]));
        }
    }
}

/// Turns the branches that have one way to go into jumps.
fn decide_branches(ir: &mut Ir, region: Region) -> bool {
    let mut changed = false;
    for block in Vec::from_iter(ir.blocks(region)) {
        let Some(branch) = ir.last_op(block).and_then(spirv::ChoiceOp::of) else {
            continue;
        };
        let edge = |index| (branch.successors()[index], branch.successor_operands(index));
        let taken = match chosen_by(branch).and_then(|choice| ir.constant(choice)?.as_u64()) {
            Some(condition) if branch.is(spirv::BranchConditional) => usize::from(condition == 0),
            Some(selector) => {
                let mut literals = branch
                    .literals()
                    .into_iter()
                    .flat_map(|literals| literals.element_bits());
                literals
                    .position(|literal| literal == selector)
                    .map_or(0, |case| case + 1)
            }
            None if (1..branch.successors().len()).all(|index| edge(index) == edge(0)) => 0,
            None => continue,
        };
        // A loop keeps its back edge.
        let header = branch
            .parent()
            .map(Shape::of)
            .and_then(|shape| shape.header);
        if header
            .is_some_and(|header| branch.successors().contains(&header) && edge(taken).0 != header)
        {
            continue;
        }
        let id = branch.id;
        let target = edge(taken).0;
        let passed = Values::from(edge(taken).1);
        ir.build_at(id);
        spirv::branch(ir, target, &passed);
        ir.erase(id);
        changed = true;
    }
    changed
}

/// The blocks of a region whose places have meaning.
#[derive(Clone, Copy)]
struct Shape {
    parent: Op,
    region: Region,
    entry: Option<Block>,
    header: Option<Block>,
    latch: Option<Block>,
    merge: Option<Block>,
}

impl Shape {
    fn of(parent: OpRef) -> Self {
        let ir = parent.ir;
        let region = parent.region(0);
        let mut shape = Self {
            parent: parent.id,
            region,
            entry: parent.entry(0),
            header: None,
            latch: None,
            merge: None,
        };
        if is_construct(parent) {
            shape.merge = ir.last_block(region);
        }
        if parent.is(spirv::Loop) {
            shape.header = shape.entry.and_then(|entry| ir.next_block(entry));
            shape.latch = shape.merge.and_then(|merge| ir.prev_block(merge));
        }
        shape
    }

    fn is_fixed(&self, block: Block) -> bool {
        [self.entry, self.header, self.latch, self.merge].contains(&Some(block))
    }

    fn erase_unreachable(&self, ir: &mut Ir) -> bool {
        let cfg = Cfg::new(ir, self.region);
        let mut is_reached = vec![false; cfg.blocks.len()];
        for number in cfg.post_order() {
            is_reached[number as usize] = true;
        }
        let unreached = Vec::from_iter(
            cfg.blocks
                .iter()
                .zip(is_reached)
                .filter(|pair| !pair.1)
                .map(|pair| *pair.0),
        );
        // The fixed blocks among them only give up what they use.
        for &block in &unreached {
            if Some(block) == self.latch
                && let Some(header) = self.header
            {
                for op in ir.op_ids(block).into_iter().rev() {
                    ir.erase(op);
                }
                let passed = Values::from(ir.args(header));
                ir.at(Position::End(block), |ir| {
                    spirv::branch(ir, header, &passed)
                });
            } else if Some(block) == self.merge
                && let Some(merge) = ir.last_op(block).map(|op| op.id)
            {
                let yielded = Values::from(ir.op(merge).operands());
                let undefined: Values = yielded
                    .iter()
                    .map(|&value| self.undefined_like(ir, value))
                    .collect();
                ir.set_operands(merge, &undefined);
            }
        }
        let erased = Vec::from_iter(unreached.into_iter().filter(|&block| !self.is_fixed(block)));
        for &block in &erased {
            ir.erase_block(block);
        }
        !erased.is_empty()
    }

    fn undefined_like(&self, ir: &mut Ir, value: Value) -> Value {
        if !ir.is_defined_within(value, self.parent) {
            return value;
        }
        ir.at(Position::Before(self.parent), |ir| {
            ir.create(spirv::Undef, &[], ir.ty(value))
        })
    }

    /// Replaces each block argument that is always passed one value.
    fn drop_trivial_arguments(&self, ir: &mut Ir) -> bool {
        let mut edges = FxHashMap::<Block, Vec<(Op, usize)>>::default();
        let branches = Vec::from_iter(
            ir.blocks(self.region)
                .filter_map(|block| Some(ir.last_op(block)?.id)),
        );
        for &branch in &branches {
            for (edge, &target) in ir.op(branch).successors().iter().enumerate() {
                if !ir.args(target).is_empty() {
                    edges.entry(target).or_default().push((branch, edge));
                }
            }
        }
        let mut dropped = FxHashMap::<Block, Vec<bool>>::default();
        for block in Vec::from_iter(ir.blocks(self.region)) {
            let Some(edges) = edges.get(&block) else {
                continue;
            };
            for (index, arg) in Values::from(ir.args(block)).into_iter().enumerate() {
                let passed = edges
                    .iter()
                    .map(|&(branch, edge)| ir.op(branch).successor_operands(edge)[index]);
                if let Some(value) = self.sole_value(ir, passed.filter(|&value| value != arg)) {
                    ir.replace_uses(arg, value);
                    dropped
                        .entry(block)
                        .or_insert_with(|| vec![false; ir.args(block).len()])[index] = true;
                }
            }
        }
        if dropped.is_empty() {
            return false;
        }
        for branch in branches {
            ir.edit_edges(branch, |_, _, target, passed| {
                let mut is_dropped = dropped.get(target).into_iter().flatten();
                passed.retain(|_| is_dropped.next() != Some(&true));
            });
        }
        for block in Vec::from_iter(ir.blocks(self.region)) {
            if let Some(is_dropped) = dropped.get(&block) {
                ir.retain_args(block, |index| !is_dropped[index]);
            }
        }
        true
    }

    /// The one value among `passed`. An undefined one may be taken for a value from outside the construct.
    fn sole_value(&self, ir: &Ir, passed: impl Iterator<Item = Value> + Clone) -> Option<Value> {
        let first = passed.clone().next()?;
        if passed.clone().all(|value| value == first) {
            return Some(first);
        }
        let mut defined = passed.filter(|&value| ir.def_of_kind(value, spirv::Undef).is_none());
        let value = defined.next()?;
        let is_everywhere = self.merge.is_some() && !ir.is_defined_within(value, self.parent);
        (is_everywhere && defined.all(|other| other == value)).then_some(value)
    }

    /// Appends to each block the one that it alone jumps to.
    fn join_blocks(&self, ir: &mut Ir) -> bool {
        let mut changed = false;
        let mut next = if self.merge.is_some() {
            self.entry.and_then(|entry| ir.next_block(entry))
        } else {
            self.entry
        };
        while let Some(block) = next {
            next = ir.next_block(block);
            let Some(jump) = ir.last_op(block).filter(|op| op.is(spirv::Branch)) else {
                continue;
            };
            let target = jump.successors()[0];
            let has_construct = |block| ir.ops(block).any(is_construct);
            if target == block || ir.edge_count(target) != 1 || Some(block) == self.latch {
                continue;
            }
            let is_header = Some(block) == self.header;
            let becomes_latch = Some(target) == self.latch && !is_header && !has_construct(block);
            // A loop's merge instruction needs a plain header that ends in a branch.
            let spoils_header = is_header
                && (has_construct(target)
                    || ir
                        .last_op(target)
                        .is_some_and(|op| op.successors().is_empty()));
            if self.is_fixed(target) && !becomes_latch || spoils_header {
                continue;
            }
            let passed = Values::from(jump.operands());
            ir.erase(jump.id);
            if becomes_latch {
                ir.move_block(block, self.region, Some(target));
            }
            ir.inline_block(target, Position::End(block), &passed);
            if becomes_latch {
                // The shape has changed.
                Self::of(ir.op(self.parent)).join_blocks(ir);
                return true;
            }
            next = Some(block);
            changed = true;
        }
        changed
    }

    /// Sends each edge to a block that only jumps on to where that leads.
    fn skip_empty_blocks(&self, ir: &mut Ir) -> bool {
        // Joining may have made another block the continue block.
        let shape = Self::of(ir.op(self.parent));
        let mut changed = false;
        for block in Vec::from_iter(ir.blocks(self.region)) {
            let Some(branch) = ir.last_op(block).filter(|op| op.successors().len() > 1) else {
                continue;
            };
            let is_switch = branch.is(spirv::Switch);
            let heads_selection = Some(block) == shape.entry && shape.merge.is_some();
            let mut targets = Vec::from(branch.successors());
            ir.edit_edges(branch.id, |ir, edge, target, passed| {
                let Some(jump) = ir
                    .first_op(*target)
                    .filter(|op| op.is(spirv::Branch) && ir.args(*target).is_empty())
                else {
                    return;
                };
                let onward = jump.successors()[0];
                let is_exit = shape.merge.is_none()
                    || Some(onward) == shape.merge
                    || Some(onward) == shape.latch;
                // Two edges to one block cannot pass it different values without a block between.
                let would_clash = !jump.operands().is_empty()
                    && (is_switch || !heads_selection && targets.contains(&onward));
                if is_exit && !would_clash && !shape.is_fixed(*target) && onward != *target {
                    *target = onward;
                    *passed = jump.operands().into();
                    targets[edge] = onward;
                    changed = true;
                }
            });
        }
        changed
    }
}

/// Replaces the results of a construct that come from outside it.
fn forward_results(ir: &mut Ir, construct: Op) {
    let yielded = Values::from(merge_of(ir.op(construct)).map_or(&[][..], OpRef::operands));
    for (result, value) in ir.op(construct).results().zip(yielded) {
        if !ir.is_defined_within(value, construct) {
            ir.replace_uses(result, value);
        }
    }
}

/// Whether `op` may run where it did not, at little cost.
fn is_cheap(op: OpRef) -> bool {
    let may_trap = [
        spirv::SDiv,
        spirv::UDiv,
        spirv::SRem,
        spirv::SMod,
        spirv::UMod,
        spirv::VectorExtractDynamic,
        spirv::VectorInsertDynamic,
    ];
    let is_number = |ty: Type| ty.element_or_self().is_scalar();
    op.kind().effects == Effects::NONE
        && op.regions().is_empty()
        && !may_trap.contains(&op.kind())
        && op
            .attr("no_signed_wrap")
            .or(op.attr("no_unsigned_wrap"))
            .is_none()
        && op.operand_types().chain(op.result_types()).all(is_number)
}

/// Replaces a selection that has one path, or two short ones, by straight code.
fn dissolve(ir: &mut Ir, selection: Op) -> Option<()> {
    let op = ir.op(selection);
    let header = op.entry(0)?;
    let merge = ir.last_block(op.region(0))?;
    let branch = ir.last_op(header)?;
    // The jump with which each edge comes to the merge block, straight or through one block.
    let way = |edge: usize| match branch.successors()[edge] {
        target if target == merge => Some((None, Values::from(branch.successor_operands(edge)))),
        target => {
            let jump = ir
                .last_op(target)
                .filter(|op| op.is(spirv::Branch) && op.successors() == [merge])?;
            (ir.args(target).is_empty() && ir.edge_count(target) == 1)
                .then(|| (Some(target), Values::from(jump.operands())))
        }
    };
    if branch.successors().is_empty() || branch.is(spirv::Switch) {
        return None;
    }
    let ways: Vec<(Option<Block>, Values)> = (0..branch.successors().len())
        .map(way)
        .collect::<Option<_>>()?;
    let arms = Vec::from_iter(ways.iter().filter_map(|way| way.0));
    let body = |block| ir.ops(block).filter(|op| !op.has(Traits::TERMINATOR));
    let moved = Vec::from_iter(
        [header]
            .iter()
            .chain(&arms)
            .flat_map(|&block| body(block))
            .map(|op| op.id),
    );
    if ir.blocks(op.region(0)).count() != arms.len() + 2 {
        return None;
    }
    if ways.len() == 2 {
        let mut speculated = arms
            .iter()
            .flat_map(|&arm| body(arm))
            .filter(|op| !op.has(Traits::CONSTANT))
            .enumerate();
        let must_branch = get_enum(op, "selection_control") == Some(SelectionControl::DONT_FLATTEN);
        if must_branch || !speculated.all(|(index, op)| index < MAX_SPECULATED && is_cheap(op)) {
            return None;
        }
    }
    let condition = branch.operands().first().copied();
    let before = op.prev().map(|before| before.id);
    let block = op.block()?;
    ir.build_at(selection);
    let merged = match &ways[..] {
        [(_, if_true), (_, if_false)] => select_each(ir, selection, condition?, if_true, if_false)?,
        _ => ways[0].1.clone(),
    };
    // What the selects choose from goes before them.
    let start = before.map_or(ir.start_of(block), |before| ir.after(before));
    for op in moved {
        ir.move_op(op, start);
    }
    for (arg, value) in Values::from(ir.args(merge)).into_iter().zip(merged) {
        ir.replace_uses(arg, value);
    }
    ir.replace_op(selection, &Values::from(ir.last_op(merge)?.operands()));
    Some(())
}

/// `condition ? if_true : if_false` for each pair, unless the module cannot select one of them.
fn select_each(
    ir: &mut Ir,
    selection: Op,
    condition: Value,
    if_true: &[Value],
    if_false: &[Value],
) -> Option<Values> {
    if !ir.types(if_true).all(|ty| ty.element_or_self().is_scalar()) {
        return None;
    }
    let selects_vectors =
        spirv::allowed_around(ir.op(selection)).is_none_or(|env| env.version() >= Version::V1_4);
    let select = |ir: &mut Ir, a: Value, b: Value| {
        let ty = ir.ty(a);
        let condition = match spirv::member_count(ty) {
            Some(lanes) if !selects_vectors => ir.create(
                spirv::CompositeConstruct,
                &vec![condition; lanes as usize],
                ty.with_element(Type::I1),
            ),
            _ => condition,
        };
        ir.create(spirv::Select, &[condition, a, b], ty)
    };
    spirv::build_if_allowed(ir, selection, |ir| {
        if_true
            .iter()
            .zip(if_false)
            .map(|(&a, &b)| select(ir, a, b))
            .collect()
    })
}
