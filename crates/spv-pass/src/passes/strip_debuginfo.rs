//! `--strip-debuginfo`: makes every location unknown. It also removes the attributes whose names start with
//! `debug.`, and the ops that have `debug.only`.

use spv_ir::{Attr, Ir, Loc, NamedAttr, Op, Result};

use crate::{PassContext, PassDef};

pub static PASS: PassDef = PassDef::new("strip-debuginfo", "Make every location unknown", run);

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    for op in ir.op(root).find_all(|_| true) {
        if ir.op(op).attr("debug.only").is_some() && ir.op(op).is_unused() && op != root {
            ir.erase(op);
        }
        if ir.op(op).is_erased() {
            continue;
        }
        strip_attrs(ir, op);
        ir.set_loc(op, Loc::UNKNOWN);
        for block in Vec::from_iter(
            ir.op(op)
                .regions()
                .iter()
                .flat_map(|&region| ir.blocks(region)),
        ) {
            for index in 0..ir.args(block).len() {
                ir.set_arg_loc(block, index, Loc::UNKNOWN);
            }
        }
    }
    Ok(())
}

fn without_debug_info(attrs: &[NamedAttr<'static>]) -> Vec<NamedAttr<'static>> {
    attrs
        .iter()
        .copied()
        .filter(|(name, _)| !name.starts_with("debug."))
        .collect()
}

fn strip_attrs(ir: &mut Ir, op: Op) {
    let attrs = ir.op(op).discardable_attrs();
    let kept = without_debug_info(attrs);
    if kept.len() < attrs.len() {
        ir.set_discardable_attrs(op, &kept);
    }
    let Some(arguments) = ir.op(op).attr("arg_attrs").and_then(Attr::as_array) else {
        return;
    };
    let strip = |&attrs: &Attr| {
        attrs
            .as_dictionary()
            .map_or(attrs, |attrs| Attr::dictionary(&without_debug_info(attrs)))
    };
    let kept = Vec::from_iter(arguments.iter().map(strip));
    if kept != arguments {
        ir.set_attr(op, "arg_attrs", Attr::array(&kept));
    }
}
