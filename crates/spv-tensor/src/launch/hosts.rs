//! What runs on the host, and which of its loops can run on a device instead.

use rustc_hash::FxHashSet;
use spv_ir::{Attr, Op, OpRef, SymbolTables, Traits, Walk};
use spv_source::{affine, arith, complex, func, gpu, index, linalg, math, memref, scf, ub, vector};

/// The functions of `root` that are neither in a `gpu.module` nor called from a kernel.
pub fn functions(root: OpRef) -> Vec<Op> {
    let mut functions = Vec::new();
    root.walk(&mut |op| {
        if op.is(func::Func) {
            functions.push(op.id);
        }
        if op.is(gpu::Module) || op.has(Traits::FUNCTION) {
            Walk::Skip
        } else {
            Walk::Descend
        }
    });
    let mut tables = SymbolTables::default();
    let mut called = FxHashSet::default();
    let mut callers = Vec::from_iter(
        functions
            .iter()
            .flat_map(|&host| root.ir.op(host).find_all(|op| op.is(gpu::Launch))),
    );
    while let Some(caller) = callers.pop() {
        root.ir.op(caller).symbol_uses(|user, name: Attr| {
            if let Some(callee) = tables.lookup(user, name)
                && called.insert(callee.id)
            {
                callers.push(callee.id);
            }
        });
    }
    functions.retain(|function| !called.contains(function));
    functions
}

/// Whether `op` is a parallel loop without results, all of whose body a kernel can run.
pub fn is_launchable_loop(op: OpRef) -> bool {
    let is_loop = (op.is(scf::Parallel) || op.is(scf::Forall)) && op.results().len() == 0;
    is_loop
        && !op.ancestors().any(|outer| outer.is(gpu::Launch))
        && op.find_all(|inner| !runs_on_device(op, inner)).is_empty()
}

fn runs_on_device(outer: OpRef, op: OpRef) -> bool {
    if op.is(memref::Alloc) || op.is(memref::Alloca) {
        return op.operands().is_empty();
    }
    if op.is(memref::Dealloc) {
        return op
            .operand_def(0)
            .is_some_and(|def| def.is(memref::Alloc) && outer.contains(def.id));
    }
    let dialects = [
        &affine::DIALECT,
        &arith::DIALECT,
        &complex::DIALECT,
        &index::DIALECT,
        &linalg::DIALECT,
        &math::DIALECT,
        &memref::DIALECT,
        &scf::DIALECT,
        &ub::DIALECT,
        &vector::DIALECT,
    ];
    // A kernel would get its own copy of a global.
    dialects
        .into_iter()
        .any(|dialect| op.kind().belongs_to(dialect))
        && !op.is(vector::Print)
        && !op.is(memref::GetGlobal)
}
