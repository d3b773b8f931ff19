//! The global variables that an entry point must list.

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::{StorageClass, Version};
use spv_ir::{Attr, Ir, Op, OpRef, SymbolTables};
use spv_spirv as spirv;

/// The interface of `function` in a module of `version`: `listed`, then the other variables that it or its callees
/// use, in the order of use. Before 1.4 only inputs and outputs belong to it.
pub fn interface_of(function: OpRef, listed: &[Attr], version: Version, symbols: &mut SymbolTables) -> Attr {
    let (mut variables, mut seen) = (listed.to_vec(), FxHashSet::default());
    let (mut functions, mut next) = (vec![function], 0);
    while let Some(&caller) = functions.get(next) {
        next += 1;
        caller.for_each(|op| {
            if op.is(spirv::AddressOf) {
                variables.push(op.required("variable"));
            } else if op.is(spirv::FunctionCall) && seen.insert(op.required("callee")) {
                functions.extend(symbols.lookup(function, op.required("callee")));
            }
        });
    }
    variables.retain(|&variable| {
        let mut storage = || spirv::storage_class(spirv::global_type(symbols.lookup(function, variable)?));
        seen.insert(variable)
            && (version >= Version::V1_4 || matches!(storage(), Some(StorageClass::Input | StorageClass::Output)))
    });
    Attr::array(&variables)
}

/// Makes the uses of each name in `replaced` refer to its replacement, which an entry point then lists only once.
pub fn redirect_symbols(ir: &mut Ir, module: Op, replaced: &FxHashMap<Attr, Attr>) {
    ir.rename_symbol_uses(module, |name| replaced.get(&name).copied());
    for entry_point in ir.op(module).find_all(|op| op.is(spirv::EntryPoint)) {
        let mut listed = ir.op(entry_point).required("interface").as_array().unwrap_or_default().to_vec();
        let mut seen = FxHashSet::default();
        listed.retain(|&variable| seen.insert(variable));
        ir.set_attr(entry_point, "interface", Attr::array(&listed));
    }
}
