//! `--spirv-finish-kernels`: drops the source, and states what a device has to know about the kernels' buffers.

use spv_grammar::{Capability, Decoration, Extension, StorageClass, Version};
use spv_ir::{Attr, Ir, Op, Position, Result, Type, Walk, builtin};
use spv_pass::{PassContext, PassDef};
use spv_source::gpu;
use spv_spirv::{self as spirv, StructType, TargetEnv};

pub static PASS: PassDef = PassDef::new(
    "spirv-finish-kernels",
    "Keep only the SPIR-V, and say how buffers are used and what has to be ordered",
    run,
)
.on(builtin::Module)
.module_by_module();

pub static GATHER: PassDef = PassDef::new(
    "spirv-gather-kernels",
    "Make one spirv.module of the finished kernels, and list them for the reflection",
    |cx, root| {
        super::reflect::collect_records(cx.ir, root);
        spv_transforms::append_modules(cx.ir, root);
        Ok(())
    },
)
.on(builtin::Module);

const NO_WRAP: Extension = Extension::SPV_KHR_no_integer_wrap_decoration;

fn run(cx: &mut PassContext, root: Op) -> Result {
    let ir = &mut *cx.ir;
    let Some(body) = ir.op(root).entry(0) else {
        return Ok(());
    };
    let mut modules = Vec::new();
    ir.op(root).walk(&mut |op| {
        modules.extend(op.is(spirv::Module).then_some(op.id));
        let holds_modules = op.is(builtin::Module) || op.is(gpu::Module);
        if holds_modules {
            Walk::Descend
        } else {
            Walk::Skip
        }
    });
    // Nothing outside a source uses its values, so they need not be erased one by one.
    for child in ir.op_ids(body) {
        ir.move_op(child, Position::Detached);
    }
    for &module in &modules {
        ir.move_op(module, Position::End(body));
    }
    let target = ir.op(root).attr(super::reflect::TARGET);
    let target = target.and_then(Attr::as_str).unwrap_or_default();
    for module in modules {
        let env = TargetEnv::lookup(ir.op(module));
        super::ordering::order_memory(ir, module, target)?;
        if env.allows(Capability::Shader) && !env.declared().vce.extensions.contains(&NO_WRAP) {
            drop_promises_not_to_wrap(ir, module);
        }
        // The storage buffer class is an extension before SPIR-V 1.3, but narrow storage comes only with it.
        let narrow = [
            Capability::StorageBuffer8BitAccess,
            Capability::StorageBuffer16BitAccess,
        ];
        if env.version() < Version::V1_3
            && !narrow.into_iter().any(|capability| env.allows(capability))
        {
            use_buffer_blocks(ir, module);
        }
    }
    Ok(())
}

/// They are only hints, and would make a module that needs nothing else of SPIR-V 1.4 declare an extension that Vulkan
/// does not list.
fn drop_promises_not_to_wrap(ir: &mut Ir, module: Op) {
    for name in ["no_signed_wrap", "no_unsigned_wrap"] {
        for op in ir.op(module).find_all(|op| op.attr(name).is_some()) {
            ir.remove_attr(op, name);
        }
    }
}

/// Spells storage buffers as SPIR-V 1.0 does: `Uniform` variables whose structs are `BufferBlock`s.
fn use_buffer_blocks(ir: &mut Ir, module: Op) {
    let respelled = |ty: Type| {
        if spirv::storage_class(ty) != Some(StorageClass::StorageBuffer) {
            return None;
        }
        let pointee = spirv::pointee(ty)?;
        let block = |fields: &StructType| {
            StructType::literal(
                fields.members().to_vec(),
                vec![(Decoration::BufferBlock, None)],
            )
        };
        Some(spirv::pointer_type(
            pointee.get().map_or(pointee, block),
            StorageClass::Uniform,
        ))
    };
    for op in ir.op(module).find_all(|_| true) {
        if let Some(ty) = ir
            .op(op)
            .attr("type")
            .and_then(Attr::as_type)
            .and_then(respelled)
        {
            ir.set_attr(op, "type", Attr::from_type(ty));
        }
        for result in ir.op(op).results() {
            if let Some(ty) = respelled(ir.ty(result)) {
                ir.set_type(result, ty);
            }
        }
    }
}
