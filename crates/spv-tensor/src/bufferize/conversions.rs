//! The two small passes that go before and after `--one-shot-bufferize`.

use spv_ir::{Op, Result, Values};
use spv_legalize::Code;
use spv_pass::{PassContext, PassDef};
use spv_source::{bufferization, memref, tensor};

use super::allocate;
use crate::sizes::sizes;

pub static EMPTY_TO_ALLOC: PassDef = PassDef::new(
    "empty-tensor-to-alloc-tensor",
    "Turn each tensor.empty into a bufferization.alloc_tensor",
    empty_to_alloc,
);

pub static TO_MEMREF: PassDef = PassDef::new(
    "convert-bufferization-to-memref",
    "Turn each bufferization.clone into an allocation and a copy",
    clone_to_copy,
);

fn empty_to_alloc(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    for empty in ir.op(root).find_all(|op| op.is(tensor::Empty)) {
        ir.build_at(empty);
        let sizes = Values::from(ir.op(empty).operands());
        let alloc = ir.create_grouped(
            bufferization::AllocTensor,
            &[&sizes, &[], &[]],
            &[ir.op(empty).result_type(0)],
            &[],
        );
        ir.replace_op(empty, &[ir.op(alloc).result(0)]);
    }
    Ok(())
}

fn clone_to_copy(cx: &mut PassContext, root: Op) -> Result {
    let clones = cx.ir.op(root).find_all(|op| op.is(bufferization::Clone));
    let c = &Code::new(cx.ir);
    for clone in clones {
        c.edit().build_at(clone);
        let source = bufferization::CloneOp::new(c.ir().op(clone)).input();
        let ty = c.result_type(clone);
        let is_possible =
            c.ty(source).rank().is_some() && super::is_castable(super::buffer_type(ty), ty);
        spv_ir::ensure!(
            c.ir().op(clone),
            is_possible,
            "needs a ranked memref whose layout a new buffer has"
        );
        let copy = c.cast(memref::Cast, allocate(c, ty, &sizes(c, source)), ty);
        c.edit().create_op(memref::Copy, &[source, copy], &[], &[]);
        c.edit().replace_op(clone, &[copy]);
    }
    Ok(())
}
