//! `--convert-tensors-to-gpu`: all the steps from a tensor program to kernels and a host function.

use spv_ir::{Attr, Op, OpRef, Result, Type, Walk, builtin};
use spv_pass::{PassContext, PassDef, Pipeline, Registry, Runner};
use spv_source::{func, gpu, linalg};

use crate::launch::{Limits, hosts};

pub static PASS: PassDef = PassDef::new(
    "convert-tensors-to-gpu",
    "Compile the functions on tensors, and the host's linalg ops and parallel loops, to kernels and launches",
    run,
)
.on(builtin::Module)
.options(Limits::OPTIONS);

const TO_BUFFERS: &str = "
    inline, linalg-assert-sizes, convert-elementwise-to-linalg, convert-tensor-to-linalg, canonicalize,
    linalg-fuse-elementwise-ops,
    one-shot-bufferize{
        bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map deallocate copy-with-linalg
    },
    convert-bufferization-to-memref, canonicalize,";

const TO_KERNELS: &str = "
    convert-linalg-to-loops, lower-affine, canonicalize,
    gpu-launch-sink-index-computations, gpu-kernel-outlining,";

/// Whether `function` computes with tensors anywhere but in its kernels, which can index constant ones as they are.
fn uses_tensors(function: OpRef) -> bool {
    let (inputs, results) = func::signature(function);
    let mut found = inputs.iter().chain(results).any(|ty| ty.is_tensor());
    function.walk(&mut |op| {
        found |= op.operand_types().any(Type::is_tensor);
        if op.is(gpu::Launch) {
            Walk::Skip
        } else {
            Walk::Descend
        }
    });
    found
}

/// The attribute that holds the type which a function had before this pass took its work to kernels.
const SOURCE_TYPE: &str = "spv_opt.source_type";

/// Whether `--convert-tensors-to-gpu` has made the host function `op` out of a tensor program.
pub fn is_program(op: OpRef) -> bool {
    op.is(func::Func) && op.attr(SOURCE_TYPE).is_some()
}

/// What such a function took and returned before.
pub fn source_signature(function: OpRef) -> (&'static [Type], &'static [Type]) {
    let now = func::signature(function);
    let before = function
        .attr(SOURCE_TYPE)
        .and_then(Attr::as_type)
        .and_then(Type::signature);
    before
        .filter(|before| [before.0.len(), before.1.len()] == [now.0.len(), now.1.len()])
        .unwrap_or(now)
}

fn run(cx: &mut PassContext, root: Op) -> Result {
    let module = cx.ir.op(root);
    let hosts = hosts::functions(module);
    let is_linalg = |op: OpRef| op.kind().belongs_to(&linalg::DIALECT);
    let has_tensors = hosts.iter().any(|&host| uses_tensors(cx.ir.op(host)));
    let has_linalg = !module.find_all(is_linalg).is_empty();

    // Beside kernels that are written out, a host's parallel loops only prepare and check their data.
    let has_loops = |host: Op| {
        !cx.ir
            .op(host)
            .find_all(hosts::is_launchable_loop)
            .is_empty()
    };
    let is_kernel = |op: OpRef| op.is(gpu::Launch) || op.is(gpu::Func);
    let has_kernels = !module.find_all(is_kernel).is_empty();
    if !has_tensors && !has_linalg && (!hosts.iter().any(|&host| has_loops(host)) || has_kernels) {
        return Ok(());
    }
    let is_program = |&host: &Op| {
        let function = cx.ir.op(host);
        let has_work =
            uses_tensors(function) || has_loops(host) || !function.find_all(is_linalg).is_empty();
        has_work && function.is_public() && function.entry(0).is_some()
    };
    for program in Vec::from_iter(hosts.iter().copied().filter(is_program)) {
        cx.ir.set_attr(
            program,
            SOURCE_TYPE,
            cx.ir.op(program).required("function_type"),
        );
    }

    let steps = [
        if has_tensors {
            TO_BUFFERS
        } else {
            "convert-tensor-to-linalg,"
        },
        &format!("convert-linalg-to-gpu{{{}}},", Limits::of(cx, root)?),
        TO_KERNELS,
        // A kernel that was written out may have launches elsewhere.
        if has_kernels { "" } else { "gpu-mark-noalias," },
        "gpu-merge-kernels",
    ]
    .concat();
    let steps = Vec::from_iter(steps.split_whitespace()).join(" ");
    let registry = Registry(&[spv_pass::PASSES, spv_legalize::PASSES, crate::PASSES]);
    let pipeline =
        Pipeline::parse_steps(&steps, registry).expect("the steps are passes of these crates");
    let mut runner = Runner {
        skip_verification: !cfg!(debug_assertions),
        ..Runner::default()
    };
    let outcome = runner.run(&pipeline, cx.ir, root);
    cx.diagnostics.extend(runner.diagnostics);
    outcome
}
