//! Branches. They stay unstructured, which only a Kernel target accepts in a binary.

use rustc_hash::FxHashSet;
use spv_ir::{Attr, Op, OpKind, Type, Value};
use spv_pass::conversion::{Converted, Pattern};
use spv_pass::{PassDef, require};
use spv_source::cf;
use spv_spirv as spirv;

use crate::lowering::needs_legalization;
use crate::options::{EMULATE_FLOATS, EMULATE_NARROW};
use crate::{Cx, Lowering, Patterns, scalar};

pub static PASS: PassDef = PassDef::new(
    "convert-cf-to-spirv",
    "Lower branches to SPIR-V",
    |pass, root| Lowering::for_pass(pass, root).run_partial(pass, root, &[PATTERNS]),
)
.function_by_function()
.options(&[EMULATE_NARROW, EMULATE_FLOATS]);

pub static PATTERNS: Patterns = &[
    Pattern::new(cf::Branch, lower_branch),
    Pattern::new(cf::CondBranch, lower_cond_branch),
    Pattern::new(cf::Switch, lower_switch),
    Pattern::raw(cf::Assert, |_, _, _| {
        Err("SPIR-V has no assertions; remove it, or report through a buffer".into())
    }),
];

/// In place of [`PATTERNS`] where the result must be a valid shader.
pub(crate) static REFUSALS: Patterns = &[
    refusal(cf::Branch),
    refusal(cf::CondBranch),
    refusal(cf::Switch),
];

const fn refusal(kind: OpKind) -> Pattern<Lowering> {
    Pattern::raw(kind, |_, _, _| {
        Err(needs_legalization(
            "a shader needs structured control flow",
            "use scf ops",
        ))
    })
}

/// Converts the arguments of the blocks that `op` branches to, and has it go.
fn finish(cx: &mut Cx, op: Op) -> Converted {
    for index in 0..cx.ir.op(op).successors().len() {
        let target = cx.ir.op(op).successors()[index];
        let types = cx.convert_types(Vec::from_iter(cx.ir.types(cx.ir.args(target))))?;
        cx.retype_args(target, &types);
    }
    cx.erase(op)
}

fn lower_branch(cx: &mut Cx, op: Op, values: &[Value]) -> Converted {
    spirv::branch(cx.ir, cx.ir.op(op).successors()[0], values);
    finish(cx, op)
}

fn lower_cond_branch(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let old = cf::CondBranchOp::new(cx.ir.op(op)).with_operands(operands);
    let condition = old.condition();
    let yes = (old.true_dest(), old.true_operands());
    let no = (old.false_dest(), old.false_operands());
    spirv::branch_conditional(cx.ir, condition, yes, no);
    finish(cx, op)
}

fn lower_switch(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let switch = cf::SwitchOp::new(cx.ir.op(op));
    let ty = cx.ir.ty(switch.flag());
    let flag = switch.with_operands(operands).flag();
    let edges = cf::edges(cx.ir.op(op));
    let cases = cf::case_values(cx.ir.op(op));
    require!(
        ty != Type::I1,
        "SPIR-V cannot switch on a boolean; use cf.cond_br"
    );
    let flag = scalar::extend(cx, flag, ty, false);
    let mut rest = &operands[1..];
    let mut targets = edges.iter().map(|edge| {
        (
            edge.target,
            rest.split_off(..edge.values.len()).unwrap_or_default(),
        )
    });
    let default = targets.next().ok_or("the switch has no default")?;
    // SPIR-V allows a value once, and the first case with it is the one taken.
    let mut seen = FxHashSet::default();
    let cases = cases
        .into_iter()
        .filter_map(Attr::as_u64)
        .zip(targets)
        .filter(|&(value, _)| seen.insert(value));
    spirv::switch(
        cx.ir,
        flag,
        default,
        &Vec::from_iter(cases.map(|(value, (target, passed))| (value, target, passed))),
    );
    finish(cx, op)
}
