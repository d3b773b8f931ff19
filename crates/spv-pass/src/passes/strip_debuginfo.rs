//! `--strip-debuginfo`: makes every location unknown.

use spv_ir::{Loc, Op, Result};

use crate::{PassContext, PassDef};

pub static PASS: PassDef = PassDef::new("strip-debuginfo", "Make every location unknown", run);

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    for op in ir.op(root).find_all(|_| true) {
        ir.set_loc(op, Loc::UNKNOWN);
        for block in Vec::from_iter(
            ir.op(op)
                .regions()
                .iter()
                .flat_map(|&region| ir.blocks(region)),
        ) {
            (0..ir.args(block).len()).for_each(|index| ir.set_arg_loc(block, index, Loc::UNKNOWN));
        }
    }
    Ok(())
}
