//! Functions, calls and returns.

use spv_grammar::FunctionControl;
use spv_ir::{Attr, NamedAttr, Op, Type, Value};
use spv_pass::conversion::{Converted, Pattern};
use spv_pass::{PassDef, require};
use spv_source::func;
use spv_spirv::{self as spirv, EnumAttr};

use crate::options::{EMULATE_FLOATS, EMULATE_NARROW, KERNEL_MEMREF, MEMORY_SPACES, WIDE_INDEX};
use crate::{Cx, Lowering, Patterns};

pub static PASS: PassDef = PassDef::new(
    "convert-func-to-spirv",
    "Lower functions, calls and returns to SPIR-V",
    |pass, root| Lowering::for_memrefs(pass, root)?.run_partial(pass, root, &[PATTERNS]),
)
.options(&[
    EMULATE_NARROW,
    EMULATE_FLOATS,
    WIDE_INDEX,
    KERNEL_MEMREF,
    MEMORY_SPACES,
]);

pub static PATTERNS: Patterns = &[
    Pattern::new(func::Func, lower_func),
    Pattern::new(func::Call, lower_call),
    Pattern::new(func::Return, lower_return),
    Pattern::raw(func::CallIndirect, |_, _, _| Err(NO_POINTERS.into())),
    Pattern::raw(func::Constant, |_, _, _| Err(NO_POINTERS.into())),
];

const NO_POINTERS: &str = "SPIR-V has no pointers to functions; call the function by its name";
const ONE_RESULT: &str =
    "a SPIR-V function returns at most one value; inline this one with --inline";

/// The type of `function` with its inputs and its result converted.
pub(crate) fn converted_signature(cx: &mut Cx, function: Op) -> Converted<Type> {
    let (inputs, results) = func::signature(cx.ir.op(function));
    require!(results.len() <= 1, "{ONE_RESULT}");
    Ok(Type::function(
        &cx.convert_types(inputs.iter().copied())?,
        &cx.convert_types(results.iter().copied())?,
    ))
}

/// Replaces `function` by a `spirv.func` of type `ty` that has its body and `attrs`. This is an edit.
pub(crate) fn replace_function(
    cx: &mut Cx,
    function: Op,
    ty: Type,
    attrs: &[NamedAttr],
) -> Converted {
    let new = cx.ir.create_op(spirv::Func, &[], &[], attrs);
    cx.ir.set_attr(new, "function_type", Attr::from_type(ty));
    cx.ir
        .set_attr(new, "function_control", FunctionControl::NONE.attr());
    cx.ir
        .move_blocks(cx.ir.op(function).region(0), cx.ir.op(new).region(0), None);
    if let Some(entry) = cx.ir.op(new).entry(0) {
        cx.retype_args(entry, ty.signature().unwrap_or_default().0);
    }
    cx.erase(function)
}

fn lower_func(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let ty = converted_signature(cx, op)?;
    let attrs = cx.ir.op(op).attrs();
    replace_function(cx, op, ty, &attrs)
}

fn lower_call(cx: &mut Cx, op: Op, args: &[Value]) -> Converted {
    let results = Vec::from_iter(cx.ir.op(op).result_types());
    let attrs = cx.ir.op(op).attrs();
    require!(results.len() <= 1, "{ONE_RESULT}");
    let results = cx.convert_types(results)?;
    let call = cx.ir.create_op(spirv::FunctionCall, args, &results, &attrs);
    cx.replace(op, cx.ir.op(call).results().next().as_slice())
}

pub(crate) fn lower_return(cx: &mut Cx, op: Op, values: &[Value]) -> Converted {
    require!(values.len() <= 1, "{ONE_RESULT}");
    let results = cx
        .ir
        .op(op)
        .parent()
        .map(func::signature)
        .unwrap_or_default()
        .1;
    require!(
        cx.ir.types(values).eq(results.iter().copied()),
        "the function around it was not converted"
    );
    cx.ir.create_op(
        if values.is_empty() {
            spirv::Return
        } else {
            spirv::ReturnValue
        },
        values,
        &[],
        &[],
    );
    cx.erase(op)
}
