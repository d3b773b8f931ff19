//! Allocations, which become variables: of the module for a workgroup, and of the function for one invocation.

use spv_grammar::StorageClass;
use spv_ir::{Op, OpRef, Traits, Type, Value};
use spv_pass::conversion::Converted;
use spv_pass::require;
use spv_spirv::{self as spirv, EnumAttr};

use super::storage_class;
use crate::Cx;

fn require_variable(op: OpRef, ty: Type, storage: StorageClass) -> Converted {
    require!(
        storage_class(ty) == Some(storage),
        "{} needs the {storage:?} storage class, which {ty} does not have; use memref.alloc for Workgroup memory, \
         memref.alloca for Function memory, and kernel arguments for the rest",
        op.kind()
    );
    require!(
        ty.element_count().is_some(),
        "a SPIR-V variable has a fixed size; give {ty} a static shape"
    );
    Ok(())
}

pub fn alloc(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let old = cx.ir.op(op);
    require_variable(old, old.result_type(0), StorageClass::Workgroup)?;
    let ty = cx.result_type(op)?;
    let module = cx
        .ir
        .op(op)
        .enclosing(Traits::SYMBOL_TABLE)
        .ok_or("the allocation lies in no module")?;
    let name = cx.target.names.for_allocation(module);
    let start = cx
        .ir
        .start_of(module.entry(0).ok_or("the module has no body")?);
    let global = cx
        .ir
        .at(start, |ir| spirv::global_variable(ir, &name, ty, &[]));
    let pointer = spirv::address_of(cx.ir, global);
    cx.replace(op, &[pointer])
}

pub fn alloca(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let old = cx.ir.op(op);
    require_variable(old, old.result_type(0), StorageClass::Function)?;
    cx.replace_with_new(
        op,
        spirv::Variable,
        &[],
        &[("storage_class", StorageClass::Function.attr())],
    )
}

pub fn dealloc(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let old = cx.ir.op(op);
    require_variable(old, old.operand_type(0), StorageClass::Workgroup)?;
    cx.erase(op)
}
