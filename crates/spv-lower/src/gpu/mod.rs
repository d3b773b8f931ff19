//! Kernels: `gpu.module` to `spirv.module`, with all that is in it.

mod builtins;
mod kernel;
mod matrix;
pub(crate) mod module;
mod printf;
mod reduce;
mod subgroup;

use spv_ir::{Attr, Ir, Op, Position, Result};
use spv_pass::conversion::Mode;
use spv_pass::{OptionDef, PassContext, PassDef};
use spv_source::{func, gpu};

pub(crate) use self::matrix::matrix_type;
use crate::Patterns;
use crate::options::{
    KERNEL_ADDRESSING, KERNEL_MEMREF, MEMORY_SPACES, MEMREF_ACCESS, NAME_MODULE, OPTIMIZED,
    STRICT_FLOATS, WIDE_INDEX,
};

const NEST: OptionDef = OptionDef::flag(
    "nest-opencl-module",
    true,
    "Put an OpenCL module in its gpu.module instead of before it",
);

pub static PASS: PassDef = PassDef::new(
    "convert-gpu-to-spirv",
    "Make a spirv.module from each gpu.module",
    run,
)
.on(spv_ir::builtin::Module)
.module_by_module()
.options(&[
    WIDE_INDEX,
    STRICT_FLOATS,
    OPTIMIZED,
    KERNEL_ADDRESSING,
    KERNEL_MEMREF,
    MEMORY_SPACES,
    MEMREF_ACCESS,
    NAME_MODULE,
    NEST,
]);

pub static TABLES: [Patterns; 6] = [
    kernel::PATTERNS,
    builtins::PATTERNS,
    subgroup::PATTERNS,
    reduce::PATTERNS,
    matrix::PATTERNS,
    printf::PATTERNS,
];

/// The `gpu.module` stays, since launches refer to it. A shader goes before it. An OpenCL module goes into it, where
/// the serializer of a GPU target looks, and leaves only the signatures of the kernels beside it.
fn run(pass: &mut PassContext, root: Op) -> Result {
    for lowered in module::lower_all(pass, root, Mode::Full)? {
        if lowered.is_opencl && pass.options.flag(NEST.name) {
            lowered.nest(pass.ir);
            let kernels = pass
                .ir
                .op(lowered.source)
                .children()
                .filter(|op| op.is(gpu::Func) && gpu::is_kernel(*op));
            for kernel in Vec::from_iter(kernels.map(|op| op.id)) {
                leave_signature(pass.ir, kernel);
            }
        } else {
            pass.ir
                .move_op(lowered.module, Position::Before(lowered.source));
        }
    }
    Ok(())
}

fn leave_signature(ir: &mut Ir, kernel: Op) {
    let old = ir.op(kernel);
    let inputs = func::signature(ir.op(kernel)).0;
    let attrs = [
        ("sym_name", old.required("sym_name")),
        ("function_type", old.required("function_type")),
        (gpu::KERNEL, Attr::unit()),
    ];
    ir.build_at(kernel);
    let empty = ir.create_op(func::Func, &[], &[], &attrs);
    let entry = ir.add_block_to(empty, 0, inputs);
    ir.at(Position::End(entry), |ir| {
        ir.create_op(func::Return, &[], &[], &[])
    });
    // Nothing outside it uses its values, so they need not be erased one by one.
    ir.move_op(kernel, Position::Detached);
}
