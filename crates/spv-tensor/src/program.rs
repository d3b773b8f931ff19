//! `--convert-tensors-to-gpu`: all the steps from a tensor program to kernels and a host function.

use spv_ir::{Op, OpRef, Result, Type, Walk, builtin};
use spv_pass::{PassContext, PassDef, Pipeline, Registry, Runner};
use spv_source::{func, gpu, linalg};

use crate::launch::hosts;

pub static PASS: PassDef = PassDef::new(
    "convert-tensors-to-gpu",
    "Compile the functions on tensors, and the host's linalg ops and parallel loops, to kernels and launches",
    run,
)
.on(builtin::Module);

const TO_BUFFERS: &str = "
    inline, linalg-assert-sizes, convert-elementwise-to-linalg, convert-tensor-to-linalg, canonicalize,
    linalg-fuse-elementwise-ops,
    one-shot-bufferize{
        bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map deallocate copy-with-linalg
    },
    convert-bufferization-to-memref, canonicalize,";

const TO_KERNELS: &str = "
    convert-linalg-to-gpu, convert-linalg-to-loops, canonicalize,
    gpu-launch-sink-index-computations, gpu-kernel-outlining, gpu-merge-kernels";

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

fn run(cx: &mut PassContext, root: Op) -> Result {
    let module = cx.ir.op(root);
    let hosts = Vec::from_iter(
        hosts::functions(module)
            .into_iter()
            .map(|host| cx.ir.op(host)),
    );
    let has_tensors = hosts.iter().any(|&host| uses_tensors(host));
    let has_loops = hosts
        .iter()
        .any(|&host| !host.find_all(hosts::is_launchable_loop).is_empty());
    let has_linalg = !module
        .find_all(|op| op.kind().belongs_to(&linalg::DIALECT))
        .is_empty();
    let steps = match has_tensors {
        true => [TO_BUFFERS, TO_KERNELS].concat(),
        false if has_loops || has_linalg => ["convert-tensor-to-linalg,", TO_KERNELS].concat(),
        false => return Ok(()),
    };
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
