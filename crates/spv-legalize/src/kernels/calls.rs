//! `--gpu-inline-calls`: inlines every call in a kernel, or says why it cannot.
//!
//! Unlike `--inline` it has no choice: Vulkan cannot pass a buffer to a function.

use spv_ir::limits::MAX_NESTING;
use spv_ir::{CloneMap, Ir, Op, OpRef, Result, SymbolTables, Traits, Values};
use spv_pass::{PassContext, PassDef};
use spv_source::{func, gpu};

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
        let mut calls = Vec::from_iter(calls_in(ir.op(kernel)).map(|call| (call, 1)));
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
            calls.extend(
                inline(ir, call, callee)
                    .into_iter()
                    .map(|call| (call, depth + 1)),
            );
        }
    }
    let is_helper = |op: OpRef| {
        op.has(Traits::FUNCTION)
            && !gpu::is_kernel(op)
            && op.parent().is_some_and(|up| up.is(gpu::Module))
    };
    ir.op(root)
        .find_all(is_helper)
        .into_iter()
        .for_each(|helper| ir.erase(helper));
    Ok(())
}

fn calls_in(op: OpRef) -> impl Iterator<Item = Op> + use<> {
    op.find_all(|op| op.is(func::Call) || op.is(func::CallIndirect))
        .into_iter()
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

/// Returns the calls among the new ops.
fn inline(ir: &mut Ir, call: Op, callee: Op) -> Vec<Op> {
    let Some(body) = ir.op(callee).entry(0) else {
        return Vec::new();
    };
    let mut map = CloneMap::default();
    let mut calls = Vec::new();
    let passed = &ir.op(call).operands()[usize::from(ir.op(call).is(func::CallIndirect))..];
    ir.args(body)
        .iter()
        .zip(passed)
        .for_each(|(&arg, &value)| map.set(arg, value));
    ir.build_at(call);
    let mut results = Values::new();
    for op in ir.op_ids(body) {
        if ir.op(op).next().is_none() {
            results.extend(ir.op(op).operands().iter().map(|&result| map.get(result)));
        } else {
            let copy = ir.clone_op(op, &mut map);
            calls.extend(calls_in(ir.op(copy)));
        }
    }
    // A function that never returns gives no results.
    for ty in Vec::from_iter(ir.op(call).result_types().skip(results.len())) {
        results.push(ir.create(spv_source::ub::Poison, &[], ty));
    }
    ir.replace_op(call, &results);
    calls
}
