//! Links SPIR-V modules into one: clashing symbols are renamed, and equal resources and constants are shared.

use std::collections::hash_map::Entry;
use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};
use spv_ir::{Attr, Ir, Op, OpRef, Position, Result};
use spv_pass::{PassContext, PassDef};
use spv_spirv as spirv;

pub static COMBINE_MODULES: PassDef = PassDef::new(
    "spirv-combine-modules",
    "Link the SPIR-V modules of a module into one",
    |cx, root| combine(cx.ir, root, &mut String::new()),
);

pub static COMBINE_AND_REPORT: PassDef = PassDef::new(
    "test-spirv-module-combiner",
    "As spirv-combine-modules, and print each renaming",
    run_and_report,
);

const SHARED_PROPS: [&str; 3] = ["addressing_model", "memory_model", "vce_triple"];

fn run_and_report(cx: &mut PassContext, root: Op) -> Result {
    combine(cx.ir, root, cx.report)
}

fn modules_in(root: OpRef) -> Vec<Op> {
    let modules = root.children().filter(|op| op.is(spirv::Module));
    modules.map(|op| op.id).collect()
}

/// Moves all that the SPIR-V modules of `root` hold into the first. One lowering must have made them, so that they agree
/// in their models, and in the variables of their built-ins.
pub fn append_modules(ir: &mut Ir, root: Op) {
    let modules = modules_in(ir.op(root));
    let Some(body) = modules.first().and_then(|&first| ir.op(first).entry(0)) else {
        return;
    };
    let mut declared = FxHashSet::default();
    let symbols = modules.iter().flat_map(|&module| ir.op(module).children());
    let repeated = symbols
        .filter(|&op| spirv::built_in_of(op).is_some() && !declared.insert(op.symbol_name()));
    for variable in Vec::from_iter(repeated.map(|op| op.id)) {
        ir.erase(variable);
    }
    rename_clashes(ir, &modules, &mut String::new());
    for &module in &modules[1..] {
        if let Some(block) = ir.op(module).entry(0) {
            ir.inline_block(block, Position::End(body), &[]);
        }
        ir.erase(module);
    }
}

fn combine(ir: &mut Ir, root: Op, report: &mut String) -> Result {
    let modules = modules_in(ir.op(root));
    let (Some(&first), Some(block)) = (modules.first(), ir.op(root).entry(0)) else {
        return Ok(());
    };
    let header = |module| SHARED_PROPS.map(|name| ir.op(module).attr(name));
    let shared = header(first);
    if let Some(&other) = modules.iter().find(|&&module| header(module) != shared) {
        return Err(ir.op(other).plain_error(
            "input modules differ in addressing model, memory model, and/or VCE triple",
        ));
    }
    rename_clashes(ir, &modules, report);

    ir.build_at(first);
    ir.set_position(ir.start_of(block));
    let combined = ir.create_op(spirv::Module, &[], &[], &[]);
    for (name, value) in SHARED_PROPS.into_iter().zip(shared) {
        ir.update_attr(combined, name, value);
    }
    let end = Position::End(ir.add_block_to(combined, 0, &[]));
    for module in modules {
        if let Some(body) = ir.op(module).entry(0) {
            ir.inline_block(body, end, &[]);
        }
        ir.erase(module);
    }
    while share_duplicates(ir, combined) {}
    Ok(())
}

fn text(name: Option<Attr>) -> &'static str {
    name.and_then(Attr::as_str).unwrap_or("None")
}

/// Of two symbols with one name, the earlier keeps it if it is a function, and the later does otherwise.
fn rename_clashes(ir: &mut Ir, modules: &[Op], report: &mut String) {
    let symbols = |module| {
        ir.op(module)
            .children()
            .filter_map(|op| Some((op.symbol_name()?, op)))
    };
    let mut taken = FxHashSet::from_iter(
        modules
            .iter()
            .flat_map(|&module| symbols(module))
            .map(|(name, _)| name),
    );
    let (mut owners, mut losers) = (FxHashMap::<Attr, (usize, OpRef)>::default(), Vec::new());
    let rounds = modules
        .iter()
        .enumerate()
        .flat_map(|(round, &module)| symbols(module).map(move |symbol| (round, symbol)));
    for (position, (round, (name, op))) in rounds.enumerate() {
        match owners.entry(name) {
            Entry::Vacant(free) => _ = free.insert((position, op)),
            Entry::Occupied(owner) if owner.get().1.is(spirv::Func) => {
                losers.push((round, (position, op)))
            }
            Entry::Occupied(mut owner) => losers.push((round, owner.insert((position, op)))),
        }
    }
    losers.sort_by_key(|&(round, (position, _))| (round, position));

    let (mut suffixes, mut renamed) = (1u64.., FxHashMap::<Op, FxHashMap<Attr, Attr>>::default());
    for symbol in Vec::from_iter(losers.into_iter().map(|(_, (_, op))| op.id)) {
        let (old, Some(module)) = (ir.op(symbol).required("sym_name"), ir.op(symbol).parent())
        else {
            continue;
        };
        let mut candidates = suffixes
            .by_ref()
            .map(|suffix| Attr::string(&format!("{}_{suffix}", text(Some(old)))));
        let new = candidates.find(|&name| taken.insert(name)).unwrap_or(old);
        _ = writeln!(
            report,
            "[{}] {} -> {}",
            text(module.symbol_name()),
            text(Some(old)),
            text(Some(new))
        );
        renamed.entry(module.id).or_default().insert(old, new);
        ir.set_attr(symbol, "sym_name", new);
    }
    for (module, names) in renamed {
        ir.rename_symbol_uses(module, |name| names.get(&name).copied());
    }
}

/// A variable that is bound to nothing outside has storage of its own, however like another it is.
fn is_shareable(op: OpRef) -> bool {
    let is_external = || {
        ["binding", "built_in", "location", "linkage_attributes"]
            .iter()
            .any(|name| op.attr(name).is_some())
    };
    spirv::spec_constant_type(op).is_some() || op.is(spirv::GlobalVariable) && is_external()
}

/// Replaces each symbol by the first that differs from it only in name. That may make composites equal in turn.
fn share_duplicates(ir: &mut Ir, module: Op) -> bool {
    let mut originals = FxHashMap::default();
    let mut replaced = FxHashMap::default();
    for symbol in Vec::from_iter(
        ir.op(module)
            .children()
            .filter(|&op| is_shareable(op))
            .map(|op| op.id),
    ) {
        let op = ir.op(symbol);
        let name = op.required("sym_name");
        let mut attrs = op.attrs();
        attrs.retain(|attr| attr.0 != "sym_name");
        let original = *originals.entry((op.kind(), attrs)).or_insert(name);
        if original != name {
            replaced.insert(name, original);
            ir.erase(symbol);
        }
    }
    crate::interface::redirect_symbols(ir, module, &replaced);
    !replaced.is_empty()
}
