//! Barriers and group reductions, which become calls of the `__spirv_` functions that a SPIR runtime provides.

use spv_ir::{Traits, Values};

use super::composites::lanes;
use super::vocabulary::width;
use super::*;

patterns! {
    ControlBarrier => barrier("ControlBarrier");
    IntelControlBarrierArrive => barrier("ControlBarrierArriveINTEL");
    IntelControlBarrierWait => barrier("ControlBarrierWaitINTEL");
    GroupIAdd, GroupFAdd, GroupSMin, GroupUMin, GroupFMin, GroupSMax, GroupUMax, GroupFMax,
    GroupNonUniformIAdd, GroupNonUniformFAdd, GroupNonUniformIMul, GroupNonUniformFMul,
    GroupNonUniformSMin, GroupNonUniformUMin, GroupNonUniformFMin,
    GroupNonUniformSMax, GroupNonUniformUMax, GroupNonUniformFMax,
    GroupNonUniformBitwiseAnd, GroupNonUniformBitwiseOr, GroupNonUniformBitwiseXor,
    GroupNonUniformLogicalAnd, GroupNonUniformLogicalOr, GroupNonUniformLogicalXor => reduction();
}

fn barrier(cx: &mut Cx, op: Op, _: &[Value], name: &str) -> Converted {
    let arguments = enum_arguments(
        cx,
        op,
        &["execution_scope", "memory_scope", "memory_semantics"],
    );
    call_builtin(cx, op, name, "iii", &arguments)
}

fn reduction(cx: &mut Cx, op: Op, x: &[Value]) -> Converted {
    let mut parameters = format!("ii{}", mangled(cx.ir.ty(x[0]))?);
    let mut arguments = enum_arguments(cx, op, &["execution_scope", "group_operation"]);
    arguments.push(x[0]);
    if let Some(&cluster_size) = x.get(1) {
        let builder = Builder::new(cx.ir, &Llvm);
        arguments.push(builder.val(cluster_size).resize(Type::I32, false).value);
        parameters.push('j');
    }
    call_builtin(
        cx,
        op,
        cx.ir.op(op).kind().name().trim_start_matches("spirv."),
        &parameters,
        &arguments,
    )
}

fn enum_arguments(cx: &mut Cx, op: Op, names: &[&str]) -> Values {
    names
        .iter()
        .map(|name| word(cx.ir, enum_word(cx.ir.op(op), name).into()))
        .collect()
}

/// A parameter's type in the Itanium C++ mangling. Integers count as unsigned.
fn mangled(ty: Type) -> Converted<String> {
    let code = match (ty.element_or_self().is_int(), width(ty)) {
        (true, 1) => "b",
        (true, 8) => "h",
        (true, 16) => "t",
        (true, 32) => "j",
        (true, 64) => "m",
        (false, 16) if ty.element_or_self() == Type::F16 => "Dh",
        (false, 32) => "f",
        (false, 64) => "d",
        _ => return Err(format!("no __spirv_ function takes '{ty}'").into()),
    };
    Ok(if ty.is_vector() {
        format!("Dv{}_{code}", lanes(ty))
    } else {
        code.into()
    })
}

/// Replaces `op` by a call of `__spirv_<name>`, which it declares at the start of the module on first use.
fn call_builtin(
    cx: &mut Cx,
    op: Op,
    name: &str,
    parameters: &str,
    arguments: &[Value],
) -> Converted {
    let name = Attr::string(&format!(
        "_Z{}__spirv_{name}{parameters}",
        "__spirv_".len() + name.len()
    ));
    let unit = Attr::unit();
    let convention = CallingConvention::SpirFunction.attr();
    let shared = [
        ("CConv", convention),
        ("convergent", unit),
        ("no_unwind", unit),
        ("will_return", unit),
    ];
    let module = cx
        .ir
        .op(op)
        .enclosing(Traits::SYMBOL_TABLE)
        .ok_or("it is in no module")?;
    let start = cx.ir.start_of(module.entry(0).ok_or("it is in no module")?);
    let module = module.id;
    if cx.target.symbols.of(cx.ir.op(module)).get(name).is_none() {
        let result = cx.ir.op(op).result_types().next();
        let result = result.map(|ty| cx.convert_type(ty)).transpose()?;
        let ty = function_type(cx.ir.types(arguments).collect(), result, false);
        let attrs = [&shared[..], &[("sym_name", name), ("function_type", ty)]].concat();
        let declaration = cx.ir.at(start, |ir| ir.create_op(Func, &[], &[], &attrs));
        cx.target
            .symbols
            .of(cx.ir.op(module))
            .insert(name, declaration);
    }
    symbols::replace_by_call(
        cx,
        op,
        arguments,
        &[&shared[..], &[("callee", Attr::symbol_ref(name))]].concat(),
    )
}
