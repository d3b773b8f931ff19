//! `--spirv-promote-to-replicated-constants`: a composite constant that repeats one value names it once.

use spv_ir::{Attr, Ir, Op, Type};
use spv_pass::PassDef;
use spv_spirv as spirv;

pub(crate) static PROMOTE_TO_REPLICATED: PassDef = PassDef::new(
    "spirv-promote-to-replicated-constants",
    "Write composite constants that repeat one value with SPV_EXT_replicated_composites",
    |cx, module| {
        for op in cx
            .ir
            .op(module)
            .find_all(|op| op.is(spirv::Constant) || op.is(spirv::SpecConstantComposite))
        {
            cx.ir.build_at(op);
            if cx.ir.op(op).is(spirv::Constant) {
                promote_constant(cx.ir, op)
            } else {
                promote_spec_constant(cx.ir, op)
            };
        }
        Ok(())
    },
)
.on(spirv::Module);

fn sole_item(array: Attr) -> Option<(Attr, usize)> {
    let items = array.as_array()?;
    let first = *items.first()?;
    items
        .iter()
        .all(|&item| item == first)
        .then_some((first, items.len()))
}

/// The innermost value that a composite consists of, and whether it holds that more than once.
fn repeated_value(value: Attr, ty: Type) -> Option<(Attr, bool)> {
    if !spirv::is_composite(ty) {
        return None;
    }
    if value.is_splat() {
        return Some((value.splat_value()?, value.element_bits().len() > 1));
    }
    let (item, count) = sole_item(value)?;
    let member = spirv::member_type(ty, 0)?;
    if (1..count).any(|index| spirv::member_type(ty, index) != Some(member)) {
        return None;
    }
    let (innermost, repeats) = repeated_value(item, member).unwrap_or((item, false));
    Some((innermost, repeats || count > 1))
}

fn promote_constant(ir: &mut Ir, id: Op) -> Option<()> {
    let op = ir.op(id);
    let (value, _) =
        repeated_value(op.required("value"), op.result_type(0)).filter(|&(_, repeats)| repeats)?;
    let ty = op.result_type(0);
    let replicated = spirv::build_if_allowed(ir, id, |ir| {
        ir.create_nullary(spirv::ExtConstantCompositeReplicate, value, ty)
    })?;
    ir.replace_op(id, &[replicated]);
    Some(())
}

fn promote_spec_constant(ir: &mut Ir, id: Op) -> Option<()> {
    let op = ir.op(id);
    let (constituent, _) = sole_item(spirv::SpecCompositeOp::new(op).constituents())
        .filter(|&(_, count)| count > 1)?;
    let attrs = [
        ("type", op.required("type")),
        ("sym_name", op.required("sym_name")),
        ("constituent", constituent),
    ];
    spirv::build_if_allowed(ir, id, |ir| {
        ir.create_op(spirv::ExtSpecConstantCompositeReplicate, &[], &[], &attrs)
    })?;
    ir.erase(id);
    Some(())
}
