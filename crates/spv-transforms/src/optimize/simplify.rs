//! `--spirv-simplify`: the folds of `--canonicalize`, and those that upstream lacks.

use spv_ir::{Ir, Op, OpKind, Rewrite};
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_spirv as spirv;

use super::{composites, numbers};

pub static PASS: PassDef = PassDef::new(
    "spirv-simplify",
    "Canonicalize, and fold floats, conversions, composites and copies too",
    |cx, module| {
        let greedy = Greedy {
            patterns: PATTERNS,
            simplify_regions: false,
            max_rounds: 2,
            ..Greedy::CANONICALIZE
        };
        let numbers = numbers::Folder::new(cx.ir.op(module));
        greedy.run_with(cx.ir, module, |ir, op| numbers.fold(ir, op));
        Ok(())
    },
)
.on(spirv::Module);

const PATTERNS: &[(OpKind, Rewrite)] = &[
    (spirv::CompositeExtract, composites::extract),
    (spirv::CompositeInsert, composites::insert),
    (spirv::CompositeConstruct, composites::rebuild),
    (spirv::VectorShuffle, composites::rebuild),
    (spirv::VectorExtractDynamic, composites::known_index),
    (spirv::VectorInsertDynamic, composites::known_index),
    (spirv::CopyObject, skip_copy),
    (spirv::Select, select),
    (spirv::BranchConditional, branch_on_negation),
];

/// copy(x) = x, unless the copy says more than its precision
fn skip_copy(ir: &mut Ir, id: Op) -> Option<()> {
    let op = ir.op(id);
    if !op
        .discardable_attrs()
        .iter()
        .all(|&(name, _)| name == "relaxed_precision" || name.contains('.'))
    {
        return None;
    }
    ir.replace_op(id, &[op.operand(0)]);
    Some(())
}

/// c ? x : undef = x, c ? true : false = c, c ? false : true = !c, c ? x : c = c && x, c ? c : x = c || x
fn select(ir: &mut Ir, id: Op) -> Option<()> {
    let op = spirv::SelectOp::new(ir.op(id));
    let condition = op.condition();
    let if_true = op.true_value();
    let if_false = op.false_value();
    let truth = |value| ir.constant(value)?.as_bool();
    let is_undefined = |value| ir.def_of_kind(value, spirv::Undef).is_some();
    match (truth(if_true), truth(if_false)) {
        _ if is_undefined(if_false) => ir.replace_op(id, &[if_true]),
        _ if is_undefined(if_true) => ir.replace_op(id, &[if_false]),
        (Some(true), Some(false)) => ir.replace_op(id, &[condition]),
        (Some(false), Some(true)) => {
            _ = ir.replace_with_new(id, spirv::LogicalNot, &[condition], &[])
        }
        _ if if_false == condition => {
            _ = ir.replace_with_new(id, spirv::LogicalAnd, &[condition, if_true], &[])
        }
        _ if if_true == condition => {
            _ = ir.replace_with_new(id, spirv::LogicalOr, &[condition, if_false], &[])
        }
        _ => return None,
    }
    Some(())
}

/// if !c then a else b = if c then b else a
fn branch_on_negation(ir: &mut Ir, id: Op) -> Option<()> {
    let op = spirv::ChoiceOp::new(ir.op(id));
    let condition = ir
        .def_of_kind(op.condition()?, spirv::LogicalNot)?
        .operand(0);
    if op.branch_weights().is_some() {
        return None;
    }
    let [yes, no] =
        [0, 1].map(|edge| (op.successors()[edge], op.successor_operands(edge).to_vec()));
    spirv::branch_conditional(ir, condition, (no.0, &no.1), (yes.0, &yes.1));
    ir.erase(id);
    Some(())
}
