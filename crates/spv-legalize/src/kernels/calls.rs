//! `--gpu-inline-calls`: inlines every call in a kernel, or says why it cannot.
//!
//! Unlike `--inline` it has no choice: Vulkan cannot pass a buffer to a function.

use spv_ir::limits::MAX_NESTING;
use spv_ir::{Ir, Op, OpRef, Result, SymbolTables, Traits, Values};
use spv_pass::{PassContext, PassDef, inline_call};
use spv_source::{func, gpu, ub};

use crate::kernels;

pub static PASS: PassDef = PassDef::new(
    "gpu-inline-calls",
    "Inline every call in a kernel, and drop the other functions",
    run,
)
.module_by_module();

/// A chain of functions that each call the next twice would otherwise fill the memory.
const MAX_INLINED_OPS: usize = 4_000_000;

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let mut symbols = SymbolTables::default();
    for kernel in kernels(ir.op(root)) {
        let budget = ir.op_count() + MAX_INLINED_OPS;
        // Each call still to inline, with the number of functions that it lies in.
        let mut calls = Vec::from_iter(
            ir.op(kernel)
                .find_all(is_call)
                .into_iter()
                .map(|call| (call, 1)),
        );
        let mut open = vec![kernel];
        while let Some((call, depth)) = calls.pop() {
            open.truncate(depth);
            let callee = callee(ir.op(call), &open, &mut symbols)?;
            if ir.op_count() > budget {
                return Err(ir.op(kernel).error(format_args!(
                    "grows by more than {MAX_INLINED_OPS} ops when its calls are inlined"
                )));
            }
            open.push(callee);
            make_returning(ir, callee);
            let new_calls = inline_call(ir, call, callee).filter(|&op| is_call(ir.op(op)));
            calls.extend(new_calls.map(|call| (call, depth + 1)));
        }
    }
    let is_helper = |op: OpRef| {
        op.has(Traits::FUNCTION)
            && !gpu::is_kernel(op)
            && op.parent().is_some_and(|up| up.is(gpu::Module))
    };
    for helper in ir.op(root).find_all(is_helper) {
        ir.erase(helper);
    }
    Ok(())
}

fn is_call(op: OpRef) -> bool {
    op.is(func::Call) || op.is(func::CallIndirect)
}

/// The function that `call` calls, if it can be inlined within the functions `open`.
fn callee(call: OpRef, open: &[Op], symbols: &mut SymbolTables) -> Result<Op> {
    let reference = call.attr("callee").or_else(|| call.constant(0));
    let callee = reference.and_then(|reference| symbols.lookup(call, reference));
    let callee = callee.ok_or_else(|| {
        call.error("calls a function that is only known at run time, which a kernel cannot do")
    })?;
    let mut depth = 0;
    callee.for_each(|op| depth = depth.max(op.ancestors().count()));
    let fault = match callee.entry(0) {
        None => "has no body",
        Some(_) if open.contains(&callee.id) => "is recursive, which a kernel cannot be",
        Some(entry) if call.ir.next_block(entry).is_some() => {
            "has branches; run --lift-cf-to-scf first"
        }
        Some(_) if depth + call.ancestors().count() > MAX_NESTING => {
            "nests too deeply to be inlined here"
        }
        Some(_) => return Ok(callee.id),
    };
    Err(call
        .error(format_args!("calls a function that {fault}"))
        .note(callee.loc(), "the function is declared here"))
}

/// Has a function of one block that never returns return poison, since a kernel's blocks cannot end early.
fn make_returning(ir: &mut Ir, function: Op) {
    let last = ir.op(function).entry(0).and_then(|body| ir.last_op(body));
    let Some(last) = last
        .filter(|last| !last.has(Traits::RETURN))
        .map(|last| last.id)
    else {
        return;
    };
    let (_, types) = func::signature(ir.op(function));
    ir.build_at(last);
    let results = Values::from_iter(types.iter().map(|&ty| ir.create(ub::Poison, &[], ty)));
    ir.create_op(func::Return, &results, &[], &[]);
    ir.erase(last);
}
