//! Patterns that simplify addressing and conditional stores.

use spv_ir::{Block, Ir, Op, OpRef, Values};

use crate::{AccessChain, Branch, BranchConditional, Select, Store, build_if_allowed};

/// p[i...][j...] = p[i..., j...]
pub(crate) fn join_access_chains(ir: &mut Ir, id: Op) -> Option<()> {
    let op = ir.op(id);
    let base = ir.def_of_kind(op.operand(0), AccessChain)?;
    // A decoration such as NonUniform would be lost with the first chain.
    if base.dictionary().is_some() && base.dictionary() != op.dictionary() {
        return None;
    }
    let operands: Values = base
        .operands()
        .iter()
        .chain(&op.operands()[1..])
        .copied()
        .collect();
    ir.set_operands(id, &operands);
    Some(())
}

/// The store in a block that does nothing else on its way to `merge`.
fn lone_store(ir: &Ir, block: Block, merge: Block) -> Option<OpRef<'_>> {
    let store = ir
        .first_op(block)
        .filter(|op| op.is(Store) && ir.args(block).is_empty())?;
    store
        .next()
        .filter(|branch| branch.is(Branch) && branch.successors() == [merge])
        .and(Some(store))
}

/// (if c then *p = x else *p = y) = (*p = c ? x : y)
pub(crate) fn select_stored_value(ir: &mut Ir, id: Op) -> Option<()> {
    let op = ir.op(id);
    if op.results().len() != 0 || ir.blocks(op.region(0)).take(5).count() != 4 {
        return None;
    }
    let header = op.entry(0)?;
    let merge = ir.last_block(op.region(0))?;
    let branch = ir.first_op(header).filter(|op| op.is(BranchConditional))?;
    let on_true = lone_store(ir, branch.successors()[0], merge)?;
    let on_false = lone_store(ir, branch.successors()[1], merge)?;
    let pointer = on_true.operand(0);
    let ty = on_true.operand_type(1);
    let attrs = on_true.attrs();
    if pointer != on_false.operand(0)
        || attrs != on_false.attrs()
        || !ty.is_scalar() && !ty.is_vector()
    {
        return None;
    }
    let operands = [branch.operand(0), on_true.operand(1), on_false.operand(1)];
    let value = build_if_allowed(ir, id, |ir| ir.create(Select, &operands, ty))?;
    ir.create_op(Store, &[pointer, value], &[], &attrs);
    ir.erase(id);
    Some(())
}
