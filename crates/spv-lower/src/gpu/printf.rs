//! `gpu.printf`, which only OpenCL has.

use spv_grammar::StorageClass;
use spv_ir::{Attr, Ir, Op, Traits, Type, Value, Values};
use spv_legalize::{Code, promote_printf};
use spv_pass::conversion::{Converted, Pattern};
use spv_source::gpu;
use spv_spirv as spirv;

use crate::{Cx, Patterns};

pub(super) static PATTERNS: Patterns = &[Pattern::raw(gpu::Printf, lower_printf)];

/// A constant variable that holds `text` and a zero. Only specialization constants can initialize one.
fn string_variable(ir: &mut Ir, name: &str, text: &[u8]) -> Op {
    let symbol = |ir: &mut Ir, kind, suffix: String, attrs: &[_]| {
        let op = ir.create_op(kind, &[], &[], attrs);
        let name = Attr::string(&format!("{name}_{suffix}"));
        ir.set_attr(op, "sym_name", name);
        Attr::symbol_ref(name)
    };
    let bytes = Vec::from_iter(text.iter().chain(&[0]).enumerate().map(|(index, &byte)| {
        symbol(
            ir,
            spirv::SpecConstant,
            format!("sc{index}"),
            &[("default_value", Attr::int(Type::I8, byte.into()))],
        )
    }));
    let ty = spirv::array_type(Type::I8, bytes.len() as u32, 0);
    let all = symbol(
        ir,
        spirv::SpecConstantComposite,
        "scc".into(),
        &[
            ("type", Attr::from_type(ty)),
            ("constituents", Attr::array(&bytes)),
        ],
    );
    let pointer = spirv::pointer_type(ty, StorageClass::UniformConstant);
    spirv::global_variable(
        ir,
        name,
        pointer,
        &[("initializer", all), ("Constant", Attr::unit())],
    )
}

fn lower_printf(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    if let Some(unmet) = cx.target.env.unmet_by_kind(spirv::ClPrintf) {
        return Err(spv_ir::Reason::from(unmet).within("only an OpenCL kernel can print"));
    }
    let module = cx
        .ir
        .op(op)
        .enclosing(Traits::SYMBOL_TABLE)
        .ok_or("its text needs a module around the function")?;
    let name = cx.target.names.for_message(module);
    let start = cx
        .ir
        .start_of(module.entry(0).ok_or("the module is empty")?);
    let float = if cx.target.has_type(Type::F64) {
        Type::F64
    } else {
        Type::F32
    };
    let index_bits = cx.target.index_type().constant_bits();
    let (format, args) = promote_printf(&Code::new(cx.ir), op, float, index_bits)?;
    let variable = cx.ir.at(start, |ir| string_variable(ir, &name, &format));
    let address = spirv::address_of(cx.ir, variable);
    let mut operands = Values::from_elem(
        cx.ir.create(
            spirv::Bitcast,
            &[address],
            spirv::pointer_type(Type::I8, StorageClass::UniformConstant),
        ),
        1,
    );
    for arg in args {
        operands.push(cx.converted(arg)?);
    }
    cx.ir.create(spirv::ClPrintf, &operands, Type::I32);
    cx.erase(op)
}
