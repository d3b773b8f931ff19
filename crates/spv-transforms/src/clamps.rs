//! `--spirv-canonicalize-gl`: forms clamps from comparisons and selections.

use spv_ir::{Ir, Op, OpKind, OpRef, Value};
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_spirv as spirv;

pub(crate) static CANONICALIZE_GL: PassDef = PassDef::new(
    "spirv-canonicalize-gl",
    "Form GLSL clamps from comparisons and selections",
    |cx, root| {
        Greedy::with(&[(spirv::Select, form_clamp)]).run(cx.ir, root);
        Ok(())
    },
)
.function_by_function();

/// Each "less than" with the clamp that orders values as it does.
const CLAMPS: [(OpKind, OpKind); 6] = [
    (spirv::FOrdLessThan, spirv::GlFClamp),
    (spirv::FOrdLessThanEqual, spirv::GlFClamp),
    (spirv::SLessThan, spirv::GlSClamp),
    (spirv::SLessThanEqual, spirv::GlSClamp),
    (spirv::ULessThan, spirv::GlUClamp),
    (spirv::ULessThanEqual, spirv::GlUClamp),
];

/// The comparison and the values of `a < b ? c : d`.
fn choice(select: OpRef) -> Option<(OpKind, [Value; 4])> {
    let comparison = select.operand_def(0)?;
    let &[a, b] = comparison.operands() else {
        return None;
    };
    Some((
        comparison.kind(),
        [a, b, select.operand(1), select.operand(2)],
    ))
}

/// The input, the lower and the upper bound of a clamp that ends in the selection `outer`.
fn match_clamp(outer: OpRef) -> Option<(OpKind, [Value; 3])> {
    let (less, [a, b, c, d]) = choice(outer)?;
    let (_, clamp) = CLAMPS
        .into_iter()
        .find(|&(comparison, _)| comparison == less)?;
    let inner = |value| {
        choice(outer.ir.def_of_kind(value, spirv::Select)?).filter(|(kind, _)| *kind == less)
    };
    match (inner(c), inner(d)) {
        // m < high ? m : high, where m = low < x ? x : low
        (Some((_, [low, x, then, other])), _) if [a, b, then, other] == [c, d, x, low] => {
            Some((clamp, [x, low, d]))
        }
        // high < x ? high : (x < low ? low : x)
        (_, Some((_, [x, low, then, other]))) if [a, b, then, other] == [c, x, low, x] => {
            Some((clamp, [x, low, c]))
        }
        _ => None,
    }
}

fn form_clamp(ir: &mut Ir, select: Op) -> Option<()> {
    let (clamp, operands) = match_clamp(ir.op(select))?;
    // A clamp may give either zero, and anything for a NaN.
    if clamp == spirv::GlFClamp && spirv::preserves_special_floats(ir.op(select)) {
        return None;
    }
    let ty = ir.op(select).result_type(0);
    let clamped = spirv::build_if_allowed(ir, select, |ir| ir.create(clamp, &operands, ty))?;
    ir.replace_op(select, &[clamped]);
    Some(())
}
