//! Unrolling vectors of any shape into vectors of at most four elements.
//!
//! First, control flow is made to carry pieces. Then one walk notes, for each wide value, which lanes of which
//! other values it consists of. Moving elements about only changes such notes; an op that computes is repeated for
//! each piece, and a piece is only built when such an op needs it.

mod lanes;
pub(super) mod pieces;

use rustc_hash::FxHashMap;
use spv_ir::{Block, Ir, Op, OpRef, Traits, Values, Walk};
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_source::{cf, scf};

use pieces::{is_wide, join, split, split_type, zeros};

pub static UNROLL_PASS: PassDef = PassDef::new(
    "spirv-unroll-vectors",
    "Split vectors, also in signatures, into SPIR-V's sizes",
    |pass, root| {
        super::unroll_signatures(pass.ir, root);
        unroll_vectors(pass.ir, root);
        Greedy::with(&[]).run(pass.ir, root);
        Ok(())
    },
)
.aliases(&["test-spirv-vector-unrolling"]);

#[inline]
fn touches_wide(op: OpRef) -> bool {
    op.operand_types().chain(op.result_types()).any(is_wide)
}

/// Unrolls the wide vectors within `root`. One stays whole only where an op that is not understood needs it so.
pub fn unroll_vectors(ir: &mut Ir, root: Op) {
    if ir.op(root).walk(&mut |op| {
        if touches_wide(op) {
            Walk::Stop
        } else {
            Walk::Descend
        }
    }) {
        return;
    }
    split_control_flow(ir, root);
    lanes::unroll(ir, &ir.op(root).find_all(touches_wide));
}

fn split_control_flow(ir: &mut Ir, root: Op) {
    let is_structured = |op: OpRef| {
        [
            scf::For,
            scf::If,
            scf::While,
            scf::IndexSwitch,
            scf::ExecuteRegion,
        ]
        .contains(&op.kind())
    };
    let is_branch = |op: OpRef| [cf::Branch, cf::CondBranch, cf::Switch].contains(&op.kind());
    for op in ir.op(root).find_all(|op| !op.regions().is_empty()) {
        let holder = ir.op(op);
        let blocks = Vec::from_iter(
            holder
                .regions()
                .iter()
                .flat_map(|&region| ir.blocks(region)),
        );
        let ends = Vec::from_iter(
            blocks
                .iter()
                .filter_map(|&block| ir.last_op(block))
                .map(|end| end.id),
        );
        if ends
            .iter()
            .any(|&end| !ir.op(end).successors().is_empty() && !is_branch(ir.op(end)))
        {
            continue;
        }
        let is_structured = is_structured(holder);
        for end in ends {
            ir.build_at(end);
            if is_branch(ir.op(end)) {
                for edge in 0..ir.op(end).successors().len() {
                    let passed =
                        split(ir, &Values::from_slice(ir.op(end).successor_operands(edge)));
                    ir.set_successor_operands(end, edge, &passed);
                }
            } else if is_structured && ir.op(end).has(Traits::TERMINATOR) {
                split_operands(ir, end);
            }
        }
        for block in blocks {
            if is_structured || ir.prev_block(block).is_some() {
                split_args(ir, block);
            }
        }
        if is_structured {
            ir.build_at(op);
            split_operands(ir, op);
            split_results(ir, op);
        }
    }
}

/// Has `op`, at which the insertion point is, take the pieces of its wide operands.
pub(super) fn split_operands(ir: &mut Ir, op: Op) {
    let operands = split(ir, &Values::from_slice(ir.op(op).operands()));
    ir.set_operands(op, &operands);
}

/// Has `block` take pieces, which are joined at its start.
pub(super) fn split_args(ir: &mut Ir, block: Block) {
    if !ir.types(ir.args(block)).any(is_wide) {
        return;
    }
    let start = ir.start_of(block);
    let locs = Vec::from_iter(ir.args(block).iter().map(|&arg| ir.value_loc(arg)));
    let mut empties = FxHashMap::default();
    for (old, loc) in ir.take_args(block).into_iter().zip(locs) {
        let ty = ir.ty(old);
        let pieces = Values::from_iter(split_type(ty).map(|piece| ir.add_arg(block, piece, loc)));
        let mut new = pieces[0];
        if is_wide(ty) {
            let empty = *empties
                .entry(ty)
                .or_insert_with(|| ir.at(ir.start_of(block), |ir| zeros(ir, ty)));
            new = ir.at(start, |ir| join(ir, empty, pieces.into_iter()));
        }
        ir.replace_uses(old, new);
    }
}

/// Replaces `op`, at which the insertion point is, by one that gives pieces, which are joined after it.
pub(super) fn split_results(ir: &mut Ir, op: Op) {
    let old = ir.op(op);
    if !old.result_types().any(is_wide) {
        return;
    }
    let operands = Values::from_slice(old.operands());
    let types = Vec::from_iter(old.result_types());
    let new = ir.create_like(
        op,
        &operands,
        &Vec::from_iter(types.iter().copied().flat_map(split_type)),
    );
    // Attributes of the results no longer line up with them.
    ["arg_attrs", "res_attrs"]
        .into_iter()
        .for_each(|name| ir.remove_attr(new, name));
    let mut pieces = ir.op(new).results();
    let results = Values::from_iter(types.into_iter().filter_map(|ty| {
        let empty = is_wide(ty).then(|| zeros(ir, ty));
        empty
            .map(|empty| join(ir, empty, pieces.by_ref()))
            .or_else(|| pieces.next())
    }));
    ir.replace_op(op, &results);
}
