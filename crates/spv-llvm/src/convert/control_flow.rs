//! Branches, returns, and the flattening of selections and loops.

use smallvec::SmallVec;
use spv_ir::branch::CASE_SIZES;
use spv_ir::{Block, Position, SEGMENT_SIZES, Traits, Values};

use super::*;

patterns! {
    Branch => branch(Br);
    BranchConditional => branch(CondBr);
    Switch => branch(Switch);
    Return, ReturnValue => branch(Return);
    Unreachable => branch(Unreachable);
}

/// Moves the blocks of a selection or a loop into the region around it, if that can hold them.
///
/// The entry block joins the construct's own block. The merge block branches to a new block, which takes the results
/// as arguments and holds the ops that followed.
pub(super) fn flatten(ir: &mut Ir, op: Op) {
    let construct = ir.op(op);
    let body = construct.region(0);
    let results = construct.results();
    let (Some(entry), Some(merge)) = (ir.first_block(body), ir.last_block(body)) else {
        return if construct.is_unused() {
            ir.erase(op)
        };
    };
    let only_leaves = |op: OpRef| op.is(spirv::Merge) || !op.successors().is_empty();
    if construct.is_unused()
        && ir.next_block(entry) == Some(merge)
        && construct.children().all(only_leaves)
    {
        return ir.erase(op);
    }
    let has_room = construct
        .parent()
        .is_some_and(|parent| !parent.has(Traits::SINGLE_BLOCK));
    let (Some(block), Some(region), Some(exit)) = (
        construct.block(),
        construct.parent_region(),
        ir.last_op(merge),
    ) else {
        return;
    };
    if !has_room || !ir.args(entry).is_empty() || !exit.operand_types().eq(construct.result_types())
    {
        return;
    }
    let (exit, yielded, loc) = (
        exit.id,
        Values::from_slice(exit.operands()),
        construct.loc(),
    );
    // mlir-opt drops the weights of a selection's header.
    if let Some(header) = ir
        .last_op(entry)
        .filter(|last| last.is(spirv::BranchConditional))
    {
        ir.remove_attr(header.id, "branch_weights");
    }
    let rest = ir.split_block(op);
    for result in results {
        let arg = ir.add_arg(rest, ir.ty(result), loc);
        ir.replace_uses(result, arg);
    }
    ir.build_at(exit);
    ir.create_branch(spirv::Branch, &[&yielded], &[rest]);
    ir.erase(exit);
    ir.inline_block(entry, Position::End(block), &[]);
    ir.move_blocks(body, region, Some(rest));
    ir.erase(op);
}

fn branch(cx: &mut Cx, op: Op, operands: &[Value], kind: OpKind) -> Converted {
    let old = cx.ir.op(op);
    let targets = SmallVec::<[Block; 2]>::from_slice(old.successors());
    let segments = old.attr(SEGMENT_SIZES);
    let sizes = old.attr(CASE_SIZES);
    let weights = old
        .attr("branch_weights")
        .map(|weights| Attr::dense_array(Type::I32, numbers(weights)));
    let literals = old
        .attr("literals")
        .filter(|_| kind == Switch && targets.len() > 1)
        .map(|literals| {
            let ty = Type::vector(&[targets.len() as i64 - 1], cx.ir.ty(operands[0]));
            Attr::dense_from_bits(ty, literals.element_bits())
        });
    // In a function of another dialect, nothing else converts the blocks' arguments.
    for &target in &targets {
        if !cx.ir.types(cx.ir.args(target)).all(is_value_type) {
            let types = cx.convert_types(Vec::from_iter(cx.ir.types(cx.ir.args(target))))?;
            cx.retype_args(target, &types);
        }
    }
    let new = cx.ir.create_bare(kind, operands, &[]);
    cx.ir.set_successors(new, &targets);
    let attrs = [
        (SEGMENT_SIZES, segments),
        (CASE_SIZES, sizes),
        ("branch_weights", weights),
        ("case_values", literals),
    ];
    for (name, value) in attrs {
        if let (Some(_), Some(index)) = (value, kind.find_prop(name)) {
            cx.ir.set_prop(new, index, value);
        }
    }
    cx.erase(op)
}
