//! Modules, functions, calls, globals and execution modes.

use rustc_hash::FxHashMap;
use spv_grammar::{FunctionControl, StorageClass};
use spv_ir::Position;

use super::composites::with_member;
use super::*;

patterns! {
    Module => module();
    Func => function();
    FunctionCall => call();
    GlobalVariable => global();
    AddressOf => address_of();
    EntryPoint => drop_op();
    ExecutionMode => execution_mode();
}

/// Renames each bound global of a `spirv.module` after its binding, which is how a host finds it.
pub(super) fn name_after_bindings(ir: &mut Ir, module: Op) {
    let prefix = ir
        .op(module)
        .symbol_name()
        .and_then(Attr::as_str)
        .map(|name| format!("{name}_"))
        .unwrap_or_default();
    let bound_name = |global: OpRef| {
        let set = global.attr("descriptor_set")?.as_i64()?;
        let binding = global.attr("binding")?.as_i64()?;
        let old = global.symbol_name()?;
        let new = format!(
            "{prefix}{}_descriptor_set{set}_binding{binding}",
            old.as_str()?
        );
        Some((old, (global.id, Attr::string(&new))))
    };
    let globals = ir
        .op(module)
        .children()
        .filter(|op| op.is(spirv::GlobalVariable));
    let names = FxHashMap::from_iter(globals.filter_map(bound_name));
    for &(global, name) in names.values() {
        ir.set_attr(global, "sym_name", name);
    }
    if !names.is_empty() {
        ir.rename_symbol_uses(module, |old| Some(names.get(&old)?.1));
    }
}

/// Replaces `old` by `new`, which takes over its body.
fn hand_over_body(cx: &mut Cx, old: Op, new: Op) -> Converted {
    cx.ir
        .move_blocks(cx.ir.op(old).region(0), cx.ir.op(new).region(0), None);
    cx.erase(old)
}

fn module(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let new = cx.ir.create_op(builtin::Module, &[], &[], &[]);
    cx.ir
        .update_attr(new, "sym_name", cx.ir.op(op).symbol_name());
    hand_over_body(cx, op, new)
}

fn function(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let old = cx.ir.op(op);
    let (inputs, results) = old
        .function_type()
        .and_then(Type::signature)
        .ok_or("it has no function type")?;
    let name = old.required("sym_name");
    let body = old.region(0);
    let control = spirv::get_enum(old, "function_control");
    let result = results.first().map(|&ty| cx.convert_type(ty)).transpose()?;
    let ty = function_type(cx.convert_types(inputs.iter().copied())?, result, false);
    cx.convert_region_args(body)?;
    let new = cx
        .ir
        .create_op(Func, &[], &[], &[("sym_name", name), ("function_type", ty)]);
    let (attribute, passthrough) = match control {
        Some(FunctionControl::INLINE) => (Some("always_inline"), "alwaysinline"),
        Some(FunctionControl::DONT_INLINE) => (Some("no_inline"), "noinline"),
        Some(FunctionControl::PURE) if cx.target.keeps_effect_hints => (None, "readonly"),
        Some(FunctionControl::CONST) if cx.target.keeps_effect_hints => (None, "readnone"),
        _ => return hand_over_body(cx, op, new),
    };
    match attribute.filter(|_| !cx.target.passes_inline_hints_through) {
        Some(name) => cx.ir.set_attr(new, name, Attr::unit()),
        None => cx.ir.set_attr(
            new,
            "passthrough",
            Attr::array(&[Attr::string(passthrough)]),
        ),
    }
    hand_over_body(cx, op, new)
}

/// Replaces `op` by a call with these attributes, which name the callee.
pub(super) fn replace_by_call(
    cx: &mut Cx,
    op: Op,
    arguments: &[Value],
    attrs: &[spv_ir::NamedAttr],
) -> Converted {
    let result = cx.ir.op(op).result_types().next();
    let result = result.map(|ty| cx.convert_type(ty)).transpose()?;
    let new = cx
        .ir
        .create_grouped(Call, &[arguments, &[]], result.as_slice(), attrs);
    cx.replace(op, cx.ir.op(new).results().next().as_slice())
}

fn call(cx: &mut Cx, op: Op, arguments: &[Value]) -> Converted {
    replace_by_call(
        cx,
        op,
        arguments,
        &[("callee", spirv::CallOp::new(cx.ir.op(op)).callee())],
    )
}

fn create_global(ir: &mut Ir, name: Attr, ty: Type, space: u32) -> Op {
    let attrs = [
        ("sym_name", name),
        ("global_type", Attr::from_type(ty)),
        ("addr_space", Attr::i32(space as i32)),
    ];
    ir.create_op(Global, &[], &[], &attrs)
}

fn global(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let old = cx.ir.op(op);
    require!(
        old.attr("initializer").is_none(),
        "its initializer is a symbol; store the value in a function instead"
    );
    let name = old.required("sym_name");
    let location = old.attr("location");
    let initial = old.attr(spirv::INITIAL_VALUE);
    let pointer = old.required("type").as_type().unwrap_or(Type::NONE);
    let storage = spirv::storage_class(pointer).ok_or("its type is not a pointer")?;
    let ty = memory::pointee(cx, pointer)?;
    require!(
        initial.is_none_or(|value| value.ty() == Some(ty)),
        "its initial value is no signless number or vector; store the value in a function instead"
    );
    let new = create_global(cx.ir, name, ty, cx.target.types.address_space(storage));
    cx.ir.update_attr(new, "value", initial);
    match storage {
        StorageClass::Private | StorageClass::Workgroup => {
            cx.ir.set_attr(new, "linkage", Linkage::Private.attr())
        }
        StorageClass::Input | StorageClass::UniformConstant => {
            cx.ir.set_attr(new, "constant", Attr::unit())
        }
        _ => {}
    }
    cx.ir.update_attr(new, "location", location);
    cx.erase(op)
}

fn address_of(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    cx.replace_with_new(
        op,
        AddressOf,
        &[],
        &[(
            "global_name",
            spirv::AddressOfOp::new(cx.ir.op(op)).variable(),
        )],
    )
}

fn drop_op(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    cx.erase(op)
}

/// A mode becomes a constant global at the start of its module: its number, then an array of its values.
fn execution_mode(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let ir = &*cx.ir;
    let old = cx.ir.op(op);
    let mode = enum_word(old, "execution_mode");
    let values = numbers(spirv::ModeOp::new(old).values());
    let module = old
        .parent()
        .and_then(|module| module.symbol_name()?.as_str());
    let module = module.map(|name| format!("_{name}")).unwrap_or_default();
    let function = spirv::EntryOp::new(old)
        .function()
        .as_symbol()
        .and_then(Attr::as_str)
        .unwrap_or_default();
    let name = Attr::string(&format!(
        "__spv_{module}_{function}_execution_mode_info_{mode}"
    ));
    let count = values.clone().count() as u64;
    let mut members = vec![Type::I32];
    members.extend((count > 0).then(|| {
        LlvmType::Array {
            count,
            element: Type::I32,
        }
        .intern()
    }));
    let ty = LlvmType::Struct {
        members,
        packed: false,
    }
    .intern();
    let start = ir.start_of(old.block().ok_or("it is in no module")?);
    cx.ir.at(start, |ir| {
        let global = create_global(ir, name, ty, 0);
        ir.set_attr(global, "constant", Attr::unit());
        let body = ir.add_block_to(global, 0, &[]);
        ir.set_position(Position::End(body));
        let builder = Builder::new(ir, &Llvm);
        let blank = builder.op(Poison, &[], ty);
        let mut info = with_member(blank, &[0], builder.int(Type::I32, mode.into()));
        for (index, value) in (0..).zip(values) {
            info = with_member(info, &[1, index], builder.int(Type::I32, value));
        }
        builder.edit().create_op(Return, &[info.value], &[], &[]);
    });
    cx.erase(op)
}
