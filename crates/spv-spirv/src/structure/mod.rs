//! The ops that give a module its shape: symbols, constants, control flow and memory.

pub(crate) mod constants;
pub(crate) mod control_flow;
pub(crate) mod functions;
pub(crate) mod general;
pub(crate) mod memory;
pub(crate) mod module;
pub(crate) mod variables;

pub use constants::*;
pub use control_flow::*;
pub use functions::*;
pub use general::*;
pub use memory::*;
pub use module::*;
use spv_grammar::Op;
use spv_ir::constraint::ARRAY_ATTR;
use spv_ir::{Attr, AttrConstraint, OP, OpDef, OpRef, Result, Traits, Type, ensure};
use spv_syntax::{OpState, Parser, Printer, Token};
pub use variables::*;

use crate::{EnumAttr, Instruction};

/// An op that is no one instruction, and requires nothing.
const PSEUDO: OpDef = OP.data(&Instruction::NONE);
const IN_MODULE: OpDef = PSEUDO.verify(verify_in_module);
const IN_FUNCTION: OpDef = PSEUDO.verify(verify_in_function);
const SYMBOL: OpDef = IN_MODULE.traits(Traits::SYMBOL);

const SYMBOLS_ATTR: AttrConstraint = ARRAY_ATTR.such_that("symbol ref array attribute", |attr| {
    items(attr)
        .iter()
        .all(|item| item.as_symbol_path().is_some())
});

const fn core(op: Op) -> Instruction {
    Instruction::core(op)
}

/// Checks that `op` stands within a function.
pub fn verify_in_function(op: OpRef) -> Result {
    let scope = op.enclosing(Traits::FUNCTION.with(Traits::SYMBOL_TABLE));
    ensure!(
        op,
        scope.is_some_and(|scope| scope.has(Traits::FUNCTION)),
        "failed to verify that op must appear in a function-like op's block"
    );
    Ok(())
}

fn verify_in_module(op: OpRef) -> Result {
    let in_module = op
        .parent()
        .is_some_and(|parent| parent.has(Traits::SYMBOL_TABLE));
    ensure!(
        op,
        in_module,
        "failed to verify that op must appear in a module-like op's block"
    );
    Ok(())
}

/// References are checked late, once their table is known. But where one ends a function in place of a terminator,
/// mlir-opt reports the reference first.
fn verify_early(op: OpRef) -> Result {
    let ends_function = op.next().is_none() && op.parent().is_some_and(|parent| parent.is(Func));
    match op.kind().symbol_check {
        Some(check) if ends_function => check(op, &mut spv_ir::SymbolTables::default()),
        _ => Ok(()),
    }
}

fn items(array: Attr) -> &'static [Attr] {
    array.as_array().unwrap_or_default()
}

/// The name in a symbol reference, without its `@`.
fn referenced_name(reference: Attr) -> &'static str {
    reference
        .as_symbol_path()
        .and_then(|path| path.last()?.as_str())
        .unwrap_or_default()
}

/// The `type` property of a symbol.
fn declared_type(op: OpRef) -> Type {
    op.attr("type")
        .and_then(Attr::as_type)
        .unwrap_or(Type::NONE)
}

/// Reads an enum that is written as a string, such as `"Volatile|Aligned"`.
fn parse_quoted<E: EnumAttr>(p: &mut Parser, name: &str) -> Result<E> {
    let loc = p.loc();
    let literal = p.spelling();
    let Some(text) = p.optional_string() else {
        p.attr()?;
        return Err(p.op_error(
            loc,
            format_args!("expected {name} attribute specified as string"),
        ));
    };
    let value = str::from_utf8(&text)
        .ok()
        .and_then(|text| p.find_case(text, E::from_spelling));
    value.ok_or_else(|| {
        p.op_error(
            loc,
            format_args!("invalid {name} attribute specification: {literal}"),
        )
    })
}

fn parse_quoted_prop<E: EnumAttr>(
    p: &mut Parser,
    state: &mut OpState,
    name: &'static str,
) -> Result<E> {
    parse_quoted(p, name).inspect(|value: &E| state.set_attr(name, value.attr()))
}

/// Reads `keyword(...)`, if that comes next.
fn parse_clause<'s, T>(
    p: &mut Parser<'s>,
    keyword: &str,
    inside: impl FnOnce(&mut Parser<'s>) -> Result<T>,
) -> Result<Option<T>> {
    if !p.eat_keyword(keyword) {
        return Ok(None);
    }
    p.expect(Token::LeftParen)?;
    let value = inside(p)?;
    p.expect(Token::RightParen)?;
    Ok(Some(value))
}

/// Prints the bare case of the enum property `name`.
fn print_case<E: EnumAttr>(p: &mut Printer, op: OpRef, name: &str) {
    p.enum_case(E::DEF, op.attr(name).and_then(Attr::as_enum).unwrap_or(0));
}

fn print_quoted<E: EnumAttr>(p: &mut Printer, op: OpRef, name: &str) {
    print_case::<E>(p.str("\""), op, name);
    p.str("\"");
}
