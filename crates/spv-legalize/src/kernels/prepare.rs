//! `--gpu-prepare-kernels`: restates the ops of kernels that neither the later steps nor the target have.

use spv_grammar::Capability;
use spv_ir::{Attr, AttrKind, Op, OpKind, Result, Type, Value, Values};
use spv_pass::{PassContext, PassDef};
use spv_source::arith::CmpIOp;
use spv_source::{arith, cf, func, gpu, memref, vector};
use spv_spirv::TargetEnv;

use super::printf::promote_printf;
use super::{kernels, matrices};
use crate::control::inline_region;
use crate::{Code, NO_ALIAS};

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
    (arith::CmpI, compare_narrowly),
    (gpu::Printf, promote),
    (memref::Prefetch, erase),
    (memref::Realloc, reallocate),
    (memref::DistinctObjects, restrict_arguments),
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

/// cmpi(extsi(x), constant) = cmpi(x, constant), if that fits. It is quicker, and lavapipe 22 gets the wide one wrong.
fn compare_narrowly(c: &Code, op: Op) -> Result {
    let mut ir = c.edit();
    let comparison = CmpIOp::new(ir.op(op));
    let extension = ir
        .def_of_kind(comparison.lhs(), arith::ExtSI)
        .map(arith::CastOp::new);
    if let Some(extension) = extension
        && let Some(constant) = ir.constant_int(comparison.rhs())
        && extension.to() == Type::I64
        && spv_ir::sign_extend(constant as u64, extension.from().constant_bits()) == constant
    {
        let narrow = extension.input();
        let ty = extension.from();
        let constant = arith::int_constant(&mut ir, ty, constant);
        ir.set_operands(op, &[narrow, constant]);
    }
    Ok(())
}

/// Narrow arguments are promoted before their types are emulated, which would forget whether they are signed.
fn promote(c: &Code, op: Op) -> Result {
    let promoted = promote_printf(c, op, Type::F32, 32);
    let (format, args) =
        promoted.map_err(|fault| c.ir().op(op).error(format_args!("cannot print: {fault}")))?;
    c.edit().set_operands(op, &args);
    c.edit()
        .set_attr(op, "format", Attr::new(AttrKind::String(&format, None)));
    Ok(())
}

/// realloc(old) = new memory, with as many elements of the old as fit
fn reallocate(c: &Code, op: Op) -> Result {
    let operands = Values::from_slice(c.ir().op(op).operands());
    let (old, size) = operands.split_at(1);
    let ty = c.result_type(op);
    let allocation = c
        .edit()
        .create_grouped(memref::Alloc, &[size, &[]], &[ty], &[]);
    let new = c.results(allocation);
    let [before, after] =
        [old[0], new[0]].map(|memory| c.create(memref::Dim, &[memory, c.index(0)], Type::INDEX));
    c.repeat(c.min(before, after), &[], |index, _| {
        c.store(c.load(old[0], &[index]), new[0], &[index]);
        Values::new()
    });
    c.edit().replace_op(op, &new);
    Ok(())
}

/// If all buffers of a kernel are distinct, each argument can say so. A promise about fewer is dropped.
fn restrict_arguments(c: &Code, op: Op) -> Result {
    let mut ir = c.edit();
    let operands = Values::from_slice(ir.op(op).operands());
    if let Some(kernel) = ir.op(op).parent().and_then(gpu::FuncOp::of) {
        let arguments = &ir.args(kernel.body())[..func::signature(*kernel).0.len()];
        let is_covered =
            |argument: &Value| !ir.ty(*argument).is_memref() || operands.contains(argument);
        if arguments.iter().all(is_covered) {
            let promise = Attr::dictionary(&[(NO_ALIAS, Attr::unit())]);
            let attrs = Attr::array(&vec![promise; arguments.len()]);
            let kernel = kernel.id;
            ir.set_attr(kernel, "arg_attrs", attrs);
        }
    }
    ir.replace_op(op, &operands);
    Ok(())
}

/// All of a kernel's memory is set aside when it starts, so a scope frees nothing.
fn inline_scope(c: &Code, op: Op) -> Result {
    let results = inline_region(&mut c.edit(), op);
    c.edit().replace_op(op, &results);
    Ok(())
}
