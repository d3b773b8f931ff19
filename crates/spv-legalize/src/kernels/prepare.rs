//! `--gpu-prepare-kernels`: restates the ops of kernels that neither the later steps nor the target have.

use spv_grammar::Capability;
use spv_ir::{Op, OpKind, Result, Values};
use spv_pass::{PassContext, PassDef};
use spv_source::{cf, memref, vector};
use spv_spirv::TargetEnv;

use super::{kernels, matrices};
use crate::Code;
use crate::control::inline_region;

pub static PASS: PassDef = PassDef::new(
    "gpu-prepare-kernels",
    "Drop the hints and assertions of kernels, and emulate the matrices that the target lacks",
    run,
)
.module_by_module();

type Rule = fn(&Code, Op) -> Result;

const RULES: &[(OpKind, Rule)] = &[
    // A kernel cannot stop a launch. The CPU reference checks assertions.
    (cf::Assert, erase),
    (memref::Prefetch, erase),
    (memref::DistinctObjects, forward),
    (memref::AllocaScope, inline_scope),
    (vector::Mask, crate::vectors::unmask_access),
];

fn run(cx: &mut PassContext, root: Op) -> Result {
    for kernel in kernels(cx.ir.op(root)) {
        let rule_for = |kind| RULES.iter().find(|rule| rule.0 == kind).map(|rule| rule.1);
        for op in cx
            .ir
            .op(kernel)
            .find_all(|op| rule_for(op.kind()).is_some())
        {
            cx.ir.build_at(op);
            if let Some(rule) = rule_for(cx.ir.op(op).kind()) {
                rule(&Code::new(cx.ir), op)?;
            }
        }
        if !TargetEnv::lookup(cx.ir.op(kernel)).allows(Capability::CooperativeMatrixKHR) {
            matrices::emulate_matrices(cx.ir, kernel)?;
        }
    }
    Ok(())
}

fn erase(c: &Code, op: Op) -> Result {
    c.edit().erase(op);
    Ok(())
}

fn forward(c: &Code, op: Op) -> Result {
    let operands = Values::from_slice(c.ir().op(op).operands());
    c.edit().replace_op(op, &operands);
    Ok(())
}

/// All of a kernel's memory is set aside when it starts, so a scope frees nothing.
fn inline_scope(c: &Code, op: Op) -> Result {
    let results = inline_region(&mut c.edit(), op);
    c.edit().replace_op(op, &results);
    Ok(())
}
