//! Makes and changes the three kinds of branch in one way.

use smallvec::SmallVec;
use spv_ir::{Attr, Block, Ir, Op, OpKind, OpRef, Type, Value, Values};
use spv_spirv as spirv;

/// A successor and the values passed to it.
pub type Edge = (Block, Values);

pub fn edges(branch: OpRef) -> SmallVec<[Edge; 2]> {
    let successors = branch.successors().iter().enumerate();
    successors
        .map(|(index, &block)| (block, branch.successor_operands(index).into()))
        .collect()
}

/// `choice` is the condition or the selector.
pub fn create_branch(ir: &mut Ir, kind: OpKind, choice: Option<Value>, edges: &[Edge]) -> Op {
    let branch = ir.create_bare(kind, &operands(choice, edges), &[]);
    set_targets(ir, branch, edges);
    branch
}

pub fn set_edges(ir: &mut Ir, branch: Op, edges: &[Edge]) {
    let choice = (!ir.op(branch).is(spirv::Branch)).then(|| ir.op(branch).operand(0));
    ir.set_operands(branch, &operands(choice, edges));
    set_targets(ir, branch, edges);
}

fn operands(choice: Option<Value>, edges: &[Edge]) -> Values {
    let mut operands = Values::from_slice(choice.as_slice());
    for &passed in edges.iter().flat_map(|edge| &edge.1) {
        operands.push(passed);
    }
    operands
}

fn set_targets(ir: &mut Ir, branch: Op, edges: &[Edge]) {
    let kind = ir.op(branch).kind();
    let operands = ir.op(branch).operands().len();
    ir.set_successors(
        branch,
        &edges
            .iter()
            .map(|edge| edge.0)
            .collect::<SmallVec<[Block; 2]>>(),
    );
    if kind != spirv::Branch {
        let first = edges[0].1.len();
        ir.set_segments(branch, [1, first, operands - 1 - first]);
    }
    if kind == spirv::Switch {
        let sizes = edges[1..].iter().map(|edge| edge.1.len() as i64);
        ir.set_attr(
            branch,
            spv_ir::branch::CASE_SIZES,
            Attr::dense_array(Type::I32, sizes),
        );
    }
}
