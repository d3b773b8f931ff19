//! Splitting the wide vectors that functions take and return.

use rustc_hash::FxHashSet;
use spv_ir::{Ir, Op, OpRef, SymbolTables, Type};
use spv_pass::PassDef;
use spv_pass::greedy::Greedy;
use spv_source::func;

use super::unroll::pieces::{is_wide, split_type};
use super::unroll::{split_args, split_operands, split_results};

pub static SIGNATURE_PASS: PassDef = PassDef::new(
    "spirv-unroll-signatures",
    "Split the vectors that functions take and return into SPIR-V's sizes",
    |pass, root| {
        Greedy::with(&[]).run(pass.ir, root);
        spv_pass::merge_blocks(pass.ir, root);
        unroll_signatures(pass.ir, root);
        Ok(())
    },
)
.aliases(&["test-spirv-func-signature-conversion"]);

/// Has each `func.func` within `root` that has a body take and return pieces, and updates its calls.
pub fn unroll_signatures(ir: &mut Ir, root: Op) {
    let is_wanted = |op: OpRef| {
        let has_wide = |(inputs, results): (&[Type], &[Type])| {
            inputs.iter().chain(results).copied().any(is_wide)
        };
        op.is(func::Func) && op.entry(0).is_some() && has_wide(func::signature(op))
    };
    let functions = ir.op(root).find_all(is_wanted);
    if functions.is_empty() {
        return;
    }
    let changed = FxHashSet::from_iter(functions.iter().copied());
    let mut symbols = SymbolTables::default();
    let users = ir.op(root).find_all(|op| {
        let function = if op.is(func::Call) {
            symbols.lookup(op, op.required("callee"))
        } else {
            op.parent().filter(|_| op.is(func::Return))
        };
        function.is_some_and(|function| changed.contains(&function.id))
    });
    functions
        .into_iter()
        .for_each(|function| split_signature(ir, function));
    for user in users {
        ir.build_at(user);
        split_operands(ir, user);
        split_results(ir, user);
    }
}

fn split_signature(ir: &mut Ir, function: Op) {
    func::expand_signature(ir, function, split_type);
    ir.set_current_loc(ir.op(function).loc());
    if let Some(entry) = ir.op(function).entry(0) {
        split_args(ir, entry);
    }
}
