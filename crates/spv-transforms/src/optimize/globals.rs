//! `--spirv-erase-unused` and `--spirv-drop-local-debug-info`.

use rustc_hash::FxHashSet;
use spv_grammar::StorageClass;
use spv_ir::{Attr, Ir, Op, OpRef, Result, SymbolTable};
use spv_pass::{PassContext, PassDef};
use spv_spirv as spirv;

use super::{functions, is_exported};

pub static ERASE_UNUSED: PassDef = PassDef::new(
    "spirv-erase-unused",
    "Erase the functions and Private variables that nothing outside can reach",
    erase_unused,
)
.on(spirv::Module);

pub static DROP_LOCAL_DEBUG_INFO: PassDef = PassDef::new(
    "spirv-drop-local-debug-info",
    "Drop the names and descriptions of values, which would keep them from being optimized",
    drop_local_debug_info,
)
.on(spirv::Module);

pub fn is_private_variable(op: OpRef) -> bool {
    op.is(spirv::GlobalVariable)
        && spirv::storage_class(spirv::global_type(op)) == Some(StorageClass::Private)
        && !is_exported(op)
}

/// Takes the variables `names` out of each entry point's interface.
pub fn unlist(ir: &mut Ir, module: Op, names: &FxHashSet<Attr>) {
    for entry_point in Vec::from_iter(
        ir.op(module)
            .children()
            .filter(|op| op.is(spirv::EntryPoint))
            .map(|op| op.id),
    ) {
        let mut listed = spirv::EntryPointOp::new(ir.op(entry_point))
            .interface()
            .to_vec();
        listed.retain(|variable| {
            variable
                .as_symbol()
                .is_none_or(|name| !names.contains(&name))
        });
        ir.set_attr(entry_point, "interface", Attr::array(&listed));
    }
}

fn erase_unused(cx: &mut PassContext, module: Op) -> Result {
    let ir = &mut *cx.ir;
    let symbols = SymbolTable::new(ir.op(module));
    // A module without entry points is a library that may not say what it exports yet.
    let has_entry_point = ir.op(module).children().any(|op| op.is(spirv::EntryPoint));
    let is_internal = |op: OpRef| {
        is_private_variable(op) || has_entry_point && op.is(spirv::Func) && !is_exported(op)
    };
    let mut pending = Vec::from_iter(ir.op(module).children().filter(|&op| !is_internal(op)));
    let mut used = FxHashSet::from_iter(pending.iter().map(|op| op.id));
    while let Some(op) = pending.pop() {
        let mut visit = |reference: Attr| {
            if let Some(symbol) = reference.as_symbol().and_then(|name| symbols.get(name))
                && used.insert(symbol)
            {
                pending.push(op.ir.op(symbol));
            }
        };
        if op.is(spirv::EntryPoint) {
            visit(spirv::EntryOp::new(op).function());
        } else {
            op.for_each(|inner| inner.symbol_references(&mut visit));
        }
    }
    let unused = Vec::from_iter(
        ir.op(module)
            .children()
            .filter(|op| !used.contains(&op.id))
            .map(|op| op.id),
    );
    let names = FxHashSet::from_iter(unused.iter().filter_map(|&op| ir.op(op).symbol_name()));
    unlist(ir, module, &names);
    for op in unused {
        ir.erase(op);
    }
    Ok(())
}

/// Lines and scopes stay. So does the tie between an entry point and its description.
fn drop_local_debug_info(cx: &mut PassContext, module: Op) -> Result {
    let ir = &mut *cx.ir;
    let entry_points = ir
        .op(module)
        .children()
        .filter(|op| op.is(spirv::EntryPoint));
    let entries =
        FxHashSet::from_iter(entry_points.map(|op| spirv::EntryOp::new(op).function().as_symbol()));
    for function in functions(ir.op(module)) {
        let is_entry = entries.contains(&ir.op(function).symbol_name());
        for id in ir.op(function).find_all(|op| op.dictionary().is_some()) {
            let op = ir.op(id);
            let name = spirv::GeneralOp::of(op).and_then(|general| general.opcode().as_str());
            let is_definition = name == Some("DebugFunctionDefinition");
            let is_tie = !op.operands().is_empty() || is_definition && !is_entry;
            if op.attr(spirv::DEBUG_ONLY).is_some() && is_tie {
                ir.erase(id);
            } else if !op.is(spirv::Variable) && op.attr("debug.name").is_some() {
                ir.remove_attr(id, "debug.name");
            }
        }
    }
    Ok(())
}
