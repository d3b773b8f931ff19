//! The module, and the declarations of its entry points.

use rustc_hash::FxHashSet;
use spv_grammar::{self as grammar, AddressingModel, ExecutionModel, LinkageType, MemoryModel};
use spv_ir::builtin::MODULE_TRAITS;
use spv_ir::constraint::*;
use spv_ir::{Attr, OpRef, Result, SymbolTables, ops};
use spv_syntax::{OpState, Parser, Printer, RegionStyle, Syntax, Token};

use super::*;
use crate::enums::parse_case;
use crate::views::{EntryOp, ModeOp};
use crate::{DIALECT, Linkage, Vce, enum_prop, parse_attr_of};

const VCE_ATTR: AttrConstraint = AttrConstraint::new(
    "SPIR-V version-capability-extension attribute",
    Attr::is::<Vce>,
);
/// On an entry point, or on its function: the name that a host knows it by, if that is not the function's symbol.
pub const ENTRY_POINT_NAME: &str = "entry_point_name";

const MODE_VALUE: AttrConstraint = AttrConstraint::new("symbol reference or type", |attr| {
    attr.as_symbol().is_some() || attr.as_type().is_some()
});
const FN: spv_ir::Prop = prop("fn", FLAT_SYMBOL_REF_ATTR);
const INTERFACE: spv_ir::Prop = prop("interface", SYMBOLS_ATTR);

ops! { "spirv" in DIALECT;
    Module "module" = PSEUDO
        .props(&[
            enum_prop::<AddressingModel>("addressing_model"), enum_prop::<MemoryModel>("memory_model"),
            prop("vce_triple", VCE_ATTR).optional(), SYM_NAME.optional(),
        ])
        .regions(&["body"])
        .traits(MODULE_TRAITS)
        .syntax(&Syntax::new(parse_module, print_module))
        .verify_regions(verify_module);
    EntryPoint = IN_MODULE
        .props(&[enum_prop::<ExecutionModel>("execution_model"), FN, INTERFACE])
        .syntax(&Syntax::new(parse_entry_point, print_entry_point));
    ArmGraphEntryPoint "ARM.GraphEntryPoint" = IN_MODULE
        .data(&GRAPH)
        .props(&[FN, INTERFACE])
        .syntax(&Syntax::new(parse_interface, print_interface));
    ExecutionMode = IN_MODULE
        .props(&[FN, enum_prop::<grammar::ExecutionMode>("execution_mode"), prop("values", I32_ARRAY_ATTR)])
        .syntax(&Syntax::new(|p, state| parse_execution_mode(p, state, &I32_ATTR), print_execution_mode));
    /// Its values are specialization constants or types. MLIR 22 lacks it.
    ExecutionModeId = IN_MODULE
        .props(&[FN, enum_prop::<grammar::ExecutionMode>("execution_mode"), prop("values", ARRAY_ATTR)])
        .syntax(&Syntax::new(|p, state| parse_execution_mode(p, state, &MODE_VALUE), print_execution_mode))
        .verify_symbols(verify_mode_values);
}

fn parse_model<E: EnumAttr>(p: &mut Parser, state: &mut OpState, name: &'static str) -> Result {
    let model: E = parse_case(p, |found| {
        format!("invalid {name} attribute specification: {found}")
    })?;
    state.set_attr(name, model.attr());
    Ok(())
}

fn parse_module(p: &mut Parser, state: &mut OpState) -> Result {
    if let Some(name) = p.optional_symbol_name() {
        state.set_attr("sym_name", name);
    }
    parse_model::<AddressingModel>(p, state, "addressing_model")?;
    parse_model::<MemoryModel>(p, state, "memory_model")?;
    if p.eat_keyword("requires") {
        state.set_attr("vce_triple", parse_attr_of::<Vce>(p)?.0);
    }
    p.op_attrs_with_keyword(state)?;
    let body = p.region(state, &[])?;
    p.ensure_block(body);
    Ok(())
}

fn print_module(p: &mut Printer, op: OpRef) {
    if let Some(name) = op.symbol_name() {
        p.str(" ").symbol(name);
    }
    print_case::<AddressingModel>(p.str(" "), op, "addressing_model");
    print_case::<MemoryModel>(p.str(" "), op, "memory_model");
    if let Some(vce) = op.attr("vce_triple") {
        p.str(" requires ").attr(vce);
    }
    p.op_attrs_with_keyword(
        op,
        &["addressing_model", "memory_model", "vce_triple", "sym_name"],
    );
    p.str(" ").region(op.region(0), RegionStyle::BODY);
}

fn verify_module(module: OpRef) -> Result {
    let mut symbols = SymbolTables::default();
    let mut entry_points = FxHashSet::default();
    for op in module.children() {
        if !op.kind().belongs_to(&DIALECT) {
            return Err(op.plain_error("'spirv.module' can only contain spirv.* ops"));
        } else if op.is(Func) {
            verify_function_in_module(op)?;
        } else if op.is(EntryPoint) {
            verify_entry_point(op, &mut symbols)?;
            if !entry_points.insert((
                EntryOp::new(op).function(),
                op.required("execution_model"),
                op.attr(ENTRY_POINT_NAME),
            )) {
                return Err(op.plain_error("duplicate of a previous EntryPointOp"));
            }
        }
    }
    Ok(())
}

fn verify_function_in_module(function: OpRef) -> Result {
    let linkage = function
        .attr("linkage_attributes")
        .and_then(Attr::get::<Linkage>);
    if function.entry(0).is_none()
        && linkage.is_none_or(|linkage| linkage.linkage_type != LinkageType::Import)
    {
        return Err(function.plain_error(
            "'spirv.module' cannot contain external functions without 'Import' linkage_attributes (LinkageAttributes)",
        ));
    }
    let foreign = function.foreign_child();
    foreign.map_or(Ok(()), |op| {
        Err(op.plain_error("functions in 'spirv.module' can only contain spirv.* ops"))
    })
}

fn verify_entry_point(op: OpRef, symbols: &mut SymbolTables) -> Result {
    let mut is = |reference, kind| {
        symbols
            .lookup(op, reference)
            .is_some_and(|symbol| symbol.is(kind))
    };
    let function = EntryOp::new(op).function();
    if !is(function, Func) {
        return Err(op.plain_error(format!(
            "function '{}' not found in 'spirv.module'",
            referenced_name(function)
        )));
    }
    match items(op.required("interface"))
        .iter()
        .find(|&&variable| !is(variable, GlobalVariable))
    {
        Some(other) => Err(op.plain_error(format!(
            "expected spirv.GlobalVariable symbol reference instead of'{other}'"
        ))),
        None => Ok(()),
    }
}

/// Reads any number of `, item`, as an array.
fn parse_trailing(p: &mut Parser, constraint: &AttrConstraint) -> Result<Attr> {
    let mut list = Vec::new();
    while p.eat(Token::Comma) {
        list.push(p.attr_of_kind(constraint)?);
    }
    Ok(Attr::array(&list))
}

fn print_trailing(p: &mut Printer, list: Attr) {
    for &item in items(list) {
        p.str(", ").attr_without_type(item);
    }
}

fn parse_interface(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("fn", p.attr_of_kind(&FLAT_SYMBOL_REF_ATTR)?);
    state.set_attr("interface", parse_trailing(p, &FLAT_SYMBOL_REF_ATTR)?);
    Ok(())
}

fn print_interface(p: &mut Printer, op: OpRef) {
    print_trailing(
        p.str(" ").attr(EntryOp::new(op).function()),
        op.required("interface"),
    );
}

fn parse_entry_point(p: &mut Parser, state: &mut OpState) -> Result {
    parse_quoted_prop::<ExecutionModel>(p, state, "execution_model")?;
    parse_interface(p, state)?;
    p.op_attrs(state)
}

fn print_entry_point(p: &mut Printer, op: OpRef) {
    print_quoted::<ExecutionModel>(p.str(" "), op, "execution_model");
    print_interface(p, op);
    p.op_attrs(op, &["execution_model", "fn", "interface"]);
}

fn verify_mode_values(op: OpRef, symbols: &mut SymbolTables) -> Result {
    for &value in items(ModeOp::new(op).values()) {
        ensure!(
            op,
            value.as_type().is_some()
                || symbols
                    .lookup(op, value)
                    .and_then(spec_constant_type)
                    .is_some(),
            "{value} is not a spec constant"
        );
    }
    Ok(())
}

fn parse_execution_mode(p: &mut Parser, state: &mut OpState, values: &AttrConstraint) -> Result {
    state.set_attr("fn", p.attr()?);
    parse_quoted_prop::<grammar::ExecutionMode>(p, state, "execution_mode")?;
    state.set_attr("values", parse_trailing(p, values)?);
    Ok(())
}

fn print_execution_mode(p: &mut Printer, op: OpRef) {
    print_quoted::<grammar::ExecutionMode>(
        p.str(" ").attr(EntryOp::new(op).function()).str(" "),
        op,
        "execution_mode",
    );
    print_trailing(p, ModeOp::new(op).values());
}
