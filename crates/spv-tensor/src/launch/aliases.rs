//! Which buffers of the host are apart, and `--gpu-mark-noalias`, which tells that to the kernels.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, Ir, Op, OpRef, Result, SymbolTables, Value, builtin};
use spv_pass::{PassContext, PassDef};
use spv_source::{gpu, memref};

pub static PASS: PassDef = PassDef::new(
    "gpu-mark-noalias",
    "Mark the memrefs of a kernel as llvm.noalias, if no launch in the module lets a written one overlap another",
    run,
)
.on(builtin::Module);

/// Whether `a` and `b` are memrefs that may have an element in common.
pub fn may_overlap(ir: &Ir, a: Value, b: Value) -> bool {
    let is_from = |value, kind| ir.def_of_kind(ir.underlying(value), kind).is_some();
    let is_apart = |new, old| is_from(new, memref::Alloc) && is_from(old, memref::GetGlobal);
    ir.ty(a).is_memref()
        && ir.ty(b).is_memref()
        && ir.may_alias(a, b)
        && !is_apart(a, b)
        && !is_apart(b, a)
}

/// Whether nothing that `launch` has `kernel` write can be reached through another argument.
fn writes_apart(launch: OpRef, kernel: OpRef) -> bool {
    let ir = launch.ir;
    let passed = gpu::LaunchOp::new(launch).kernel_operands();
    let parameters = ir.args(gpu::FuncOp::new(kernel).body());
    let is_read = |user: OpRef| user.is(memref::Load) || user.is(memref::Dim);
    let mut written = (0..passed.len()).filter(|&at| !ir.users(parameters[at]).all(is_read));
    written.all(|at| {
        let mut others = (0..passed.len()).filter(|&other| other != at);
        others.all(|other| !may_overlap(ir, passed[at], passed[other]))
    })
}

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let mut symbols = SymbolTables::default();
    let mut is_apart = FxHashMap::<Op, bool>::default();
    ir.op(root).for_each(|launch| {
        if launch.is(gpu::LaunchFunc)
            && let Some(name) = gpu::LaunchOp::new(launch).kernel()
            && let Some(kernel) = symbols.lookup(launch, name).filter(|it| it.is(gpu::Func))
        {
            *is_apart.entry(kernel.id).or_insert(true) &= writes_apart(launch, kernel);
        }
    });
    for (kernel, is_apart) in is_apart {
        if !is_apart || ir.op(kernel).attr("arg_attrs").is_some() {
            continue;
        }
        let marks = [&[][..], &[("llvm.noalias", Attr::unit())]].map(Attr::dictionary);
        let (inputs, _) = spv_source::func::signature(ir.op(kernel));
        let marks = Vec::from_iter(inputs.iter().map(|ty| marks[usize::from(ty.is_memref())]));
        ir.set_attr(kernel, "arg_attrs", Attr::array(&marks));
    }
    Ok(())
}
