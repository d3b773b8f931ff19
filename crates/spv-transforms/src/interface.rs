//! The global variables that an entry point must list.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use spv_grammar::{StorageClass, Version};
use spv_ir::{Attr, Ir, Op, OpRef, SymbolTables, Walk};
use spv_spirv as spirv;

/// Finds the interfaces of the entry points of one module.
pub struct Interfaces {
    /// The variables that belong to the interface of whatever uses them. Before 1.4 those are only inputs and outputs.
    members: FxHashSet<Attr>,
    pub symbols: SymbolTables,
}

impl Interfaces {
    pub fn new(module: OpRef, version: Version) -> Self {
        let belongs = |&op: &OpRef| {
            let storage = spirv::storage_class(spirv::global_type(op));
            version >= Version::V1_4
                || matches!(storage, Some(StorageClass::Input | StorageClass::Output))
        };
        let variables = module
            .children()
            .filter(|op| op.is(spirv::GlobalVariable))
            .filter(belongs);
        Self {
            members: variables.map(|op| op.required("sym_name")).collect(),
            symbols: SymbolTables::default(),
        }
    }

    /// The interface of `function`: `listed`, then the other variables that it or its callees use, in the order of use.
    pub fn of(&mut self, function: OpRef, listed: &[Attr]) -> Attr {
        let mut variables = Vec::new();
        let mut seen = FxHashSet::default();
        // Returns whether any variable is still missing, without which the search can end.
        let mut add = |variable: Attr| {
            if variable
                .as_symbol()
                .is_some_and(|name| self.members.contains(&name))
                && seen.insert(variable)
            {
                variables.push(variable);
            }
            variables.len() < self.members.len()
        };
        let mut goes_on = listed
            .iter()
            .fold(!self.members.is_empty(), |_, &variable| add(variable));
        let mut functions = VecDeque::from([function]);
        let mut callees = FxHashSet::default();
        while goes_on && let Some(caller) = functions.pop_front() {
            goes_on = caller.walk(&mut |op| {
                if op.is(spirv::FunctionCall) && callees.insert(spirv::CallOp::new(op).callee()) {
                    functions.extend(
                        self.symbols
                            .lookup(function, spirv::CallOp::new(op).callee()),
                    );
                }
                if !op.is(spirv::AddressOf) || add(spirv::AddressOfOp::new(op).variable()) {
                    Walk::Descend
                } else {
                    Walk::Stop
                }
            });
        }
        Attr::array(&variables)
    }
}

/// Makes the uses of each name in `replaced` refer to its replacement, which an entry point then lists only once.
pub fn redirect_symbols(ir: &mut Ir, module: Op, replaced: &FxHashMap<Attr, Attr>) {
    ir.rename_symbol_uses(module, |name| replaced.get(&name).copied());
    for entry_point in ir.op(module).find_all(|op| op.is(spirv::EntryPoint)) {
        let mut listed = ir
            .op(entry_point)
            .required("interface")
            .as_array()
            .unwrap_or_default()
            .to_vec();
        let mut seen = FxHashSet::default();
        listed.retain(|&variable| seen.insert(variable));
        ir.set_attr(entry_point, "interface", Attr::array(&listed));
    }
}
