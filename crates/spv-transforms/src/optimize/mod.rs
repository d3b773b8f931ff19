//! The passes that `-O` adds to the general ones, and its pipeline.
//!
//! All work on selections and loops as regions, so control flow stays structured. None moves an op that depends on
//! other invocations, changes a float's bits, or touches what is `Volatile`.

mod composites;
mod control_flow;
mod dead_code;
mod freeze;
mod globals;
mod loads;
mod numbers;
mod pointers;
mod returns;
mod simplify;
mod variables;

pub use freeze::{take_default_values, unwrap_operation};
use spv_ir::{Ir, Op, OpRef, Type, Value, Values};
use spv_pass::PassDef;
use spv_spirv as spirv;

/// The passes, for a [`Registry`](spv_pass::Registry).
pub static OPTIMIZER_PASSES: &[&PassDef] = &[
    &freeze::PASS,
    &globals::DROP_LOCAL_DEBUG_INFO,
    &returns::PASS,
    &globals::ERASE_UNUSED,
    &variables::LOCALIZE,
    &variables::SPLIT,
    &simplify::PASS,
    &control_flow::PASS,
    &loads::PASS,
    &dead_code::PASS,
];

/// The steps of `-O`. The second round sees the indices and conditions that the first has made constant.
pub const OPTIMIZE: &str = "\
    spirv-drop-local-debug-info,spirv-erase-unused,spirv-merge-returns,inline{default-pipeline= max-iterations=1},\
    spirv-erase-unused,spirv-localize-variables,\
    spirv-split-variables,mem2reg,spirv-simplify,spirv-simplify-control-flow,sccp,spirv-simplify,cse,\
    spirv-forward-loads,spirv-dce,\
    spirv-split-variables,mem2reg,spirv-simplify,spirv-simplify-control-flow,cse,spirv-forward-loads,spirv-dce,\
    spirv-simplify-control-flow,spirv-simplify,cse,spirv-erase-unused";

fn is_construct(op: OpRef) -> bool {
    op.is(spirv::Selection) || op.is(spirv::Loop)
}

/// The condition or the selector of a branch.
fn chosen_by(branch: spirv::ChoiceOp) -> Option<Value> {
    branch.condition().or(branch.selector())
}

/// Whether something outside the module may refer to a symbol. An unknown decoration may say so.
fn is_exported(symbol: OpRef) -> bool {
    symbol.attr("linkage_attributes").is_some() || spirv::has_numbered_decoration(symbol)
}

/// The functions with a body among `root` and the ops within it.
fn functions(root: OpRef) -> Vec<Op> {
    let mut found = Vec::new();
    root.walk(&mut |op| {
        if !op.is(spirv::Func) {
            return spv_ir::Walk::Descend;
        }
        found.extend(op.entry(0).map(|_| op.id));
        spv_ir::Walk::Skip
    });
    found
}

/// The `spirv.mlir.merge` of a construct.
fn merge_of(construct: OpRef) -> Option<OpRef> {
    construct
        .ir
        .last_op(construct.ir.last_block(construct.region(0))?)
}

/// Makes a construct like `construct`, with its blocks, that yields `yielded`. The old op is left for the caller.
fn with_results(ir: &mut Ir, construct: Op, yielded: &Values) -> Op {
    let types: Vec<Type> = ir.types(yielded).collect();
    if let Some(merge) = merge_of(ir.op(construct)) {
        ir.set_operands(merge.id, yielded);
    }
    ir.build_at(construct);
    ir.create_like(construct, &[], &types)
}
