//! Kernels: their interface, their attributed memory and their barriers.

use spv_grammar::{MemorySemantics, Scope, StorageClass};
use spv_ir::{Attr, Diagnostic, Effects, Ir, Op, OpRef, Severity, Traits, Type, Value, Values};
use spv_pass::conversion::{Converted, Decline, Pattern};
use spv_pass::require;
use spv_source::{func, gpu};
use spv_spirv::{
    self as spirv, ENTRY_POINT_ABI, EnumAttr, Flavour, INTERFACE_VAR_ABI, InterfaceVarAbi,
};

use crate::func::{converted_signature, lower_return, replace_function};
use crate::{Cx, Patterns};

pub(super) static PATTERNS: Patterns = &[
    Pattern::new(gpu::Func, lower_function),
    Pattern::new(gpu::Return, lower_return),
    Pattern::new(gpu::Barrier, lower_barrier),
];

/// Declines with `advice`, after the remark that upstream gives.
fn mismatch(cx: &mut Cx, op: Op, remark: String, advice: &'static str) -> Decline {
    cx.remark(Diagnostic::new(
        Severity::Remark,
        cx.ir.op(op).loc(),
        format!("match failure: {remark}"),
    ));
    advice.into()
}

fn lower_function(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let mut attrs = cx.ir.op(op).attrs();
    attrs.retain(|&(name, _)| name != gpu::KERNEL && !name.ends_with("_attrib_attrs"));
    if gpu::is_kernel(cx.ir.op(op)) {
        if cx.target.env.flavour() == Some(Flavour::Shader) {
            attrs.extend(default_bindings(cx, op)?.map(|bindings| ("arg_attrs", bindings)));
        }
        if cx.ir.op(op).attr(ENTRY_POINT_ABI).is_none() {
            let advice = "a kernel needs its workgroup size; run --spirv-set-entry-point-abi, or compile with --target";
            return Err(mismatch(
                cx,
                op,
                format!("missing '{ENTRY_POINT_ABI}' attribute"),
                advice,
            ));
        }
    }
    let ty = converted_signature(cx, op)?;
    if define_attributions(cx, op)? {
        attrs.push((gpu::WORKGROUP_ATTRIBUTIONS, Attr::i64(0)));
    }
    if shares_buffer(cx.ir.op(op)) {
        for barrier in cx.ir.op(op).find_all(|op| op.is(gpu::Barrier)) {
            cx.ir.build_at(barrier);
            create_barrier(cx, true);
            cx.erase(barrier)?;
        }
    }
    cx.ir.build_at(op);
    replace_function(cx, op, ty, &attrs)
}

/// The `arg_attrs` that bind argument N to binding N of set 0, unless the kernel binds its arguments itself.
fn default_bindings(cx: &mut Cx, op: Op) -> Converted<Option<Attr>> {
    let kernel = cx.ir.op(op);
    let inputs = func::signature(cx.ir.op(op)).0;
    let is_bound = |index: &usize| {
        kernel
            .arg_attrs(*index)
            .iter()
            .any(|attr| attr.0 == INTERFACE_VAR_ABI)
    };
    let Some(unbound) = (0..inputs.len()).find(|index| !is_bound(index)) else {
        return Ok(None);
    };
    if (0..inputs.len()).any(|index| is_bound(&index)) {
        let remark = format!("missing '{INTERFACE_VAR_ABI}' attribute at argument {unbound}");
        return Err(mismatch(
            cx,
            op,
            remark,
            "give spirv.interface_var_abi to all arguments or to none",
        ));
    }
    let bound = inputs.iter().enumerate().map(|(index, ty)| {
        let storage = ty.is_scalar().then_some(StorageClass::StorageBuffer);
        let abi = Attr::of(InterfaceVarAbi {
            descriptor_set: 0,
            binding: index as u32,
            storage,
        });
        Attr::dictionary(&[kernel.arg_attrs(index), &[(INTERFACE_VAR_ABI, abi)]].concat())
    });
    Ok(Some(Attr::array(&Vec::from_iter(bound))))
}

/// Replaces the attributions of `op` by variables, and says whether it had any. Unless it declines, this is an edit.
fn define_attributions(cx: &mut Cx, op: Op) -> Converted<bool> {
    let [shared, private] = gpu::attributions(cx.ir.op(op)).map(Values::from);
    if shared.is_empty() && private.is_empty() {
        return Ok(false);
    }
    let entry = gpu::FuncOp::new(cx.ir.op(op)).body();
    let start = cx.ir.start_of(entry);
    let name = cx
        .ir
        .op(op)
        .required("sym_name")
        .as_str()
        .unwrap_or_default();
    let mut pointers = Vec::new();
    for (index, &arg) in shared.iter().chain(&private).enumerate() {
        let source = cx.ir.ty(arg);
        let is_shared = index < shared.len();
        require!(
            source.element_count().is_some(),
            "the attribution {source} needs a static shape"
        );
        let ty = cx.convert_type(source)?;
        let pointer = match (spirv::storage_class(ty), is_shared) {
            (Some(storage @ StorageClass::Function), false) => cx.ir.at(start, |ir| {
                ir.create_with(
                    spirv::Variable,
                    &[],
                    ty,
                    &[("storage_class", storage.attr())],
                )
            }),
            (Some(StorageClass::Workgroup), true) | (Some(StorageClass::Private), false) => {
                let global = spirv::global_variable(
                    cx.ir,
                    &format!("__{name}_attribution_{index}__"),
                    ty,
                    &[],
                );
                cx.target.names.note(cx.ir.op(global));
                cx.ir.at(start, |ir| spirv::address_of(ir, global))
            }
            _ => {
                let space = if is_shared { "workgroup" } else { "private" };
                return Err(format!(
                    "the attribution {source} must be in #gpu.address_space<{space}>"
                )
                .into());
            }
        };
        pointers.push((arg, pointer));
    }
    let count = cx.ir.args(entry).len() - pointers.len();
    for (arg, pointer) in pointers {
        cx.replace_value(arg, pointer);
    }
    cx.ir.retain_args(entry, |index| index < count);
    Ok(true)
}

/// Whether threads of `function` may see each other's writes to a buffer: it is written, and used in another way too.
fn shares_buffer(function: OpRef) -> bool {
    let is_shared = |ir: &Ir, buffer: Value| {
        let may = |user: OpRef, effect: Effects| {
            user.kind().effects.has_any(effect.with(Effects::UNKNOWN))
                || user.has(Traits::TERMINATOR)
                || user.result_types().any(Type::is_memref)
        };
        ir.users(buffer).any(|user| may(user, Effects::WRITE))
            && ir.users(buffer).any(|user| may(user, Effects::READ))
    };
    let args = function
        .entry(0)
        .map(|entry| function.ir.args(entry))
        .unwrap_or_default();
    args.iter()
        .any(|&arg| function.ir.ty(arg).is_memref() && is_shared(function.ir, arg))
}

/// A barrier always orders workgroup memory. Ordering buffers too can be slow, so it is asked for only where needed.
pub(super) fn create_barrier(cx: &mut Cx, orders_buffers: bool) {
    let buffers = if orders_buffers {
        cx.target.buffer_memory()
    } else {
        MemorySemantics::empty()
    };
    let scope = Scope::Workgroup.attr();
    let semantics = MemorySemantics::ACQUIRE_RELEASE | MemorySemantics::WORKGROUP_MEMORY | buffers;
    let attrs = [
        ("execution_scope", scope),
        ("memory_scope", scope),
        ("memory_semantics", semantics.attr()),
    ];
    cx.ir.create_op(spirv::ControlBarrier, &[], &[], &attrs);
}

/// A helper does not know which buffers its callers share.
fn lower_barrier(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let is_in_helper = cx
        .ir
        .op(op)
        .enclosing(Traits::FUNCTION)
        .is_some_and(|function| function.attr(ENTRY_POINT_ABI).is_none());
    create_barrier(cx, is_in_helper);
    cx.erase(op)
}
