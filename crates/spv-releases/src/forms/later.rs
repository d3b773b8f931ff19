//! The custom forms of the main branch that no template describes.

use spv_grammar::Scope;
use spv_ir::{Attr, OpRef, Result, Type};
use spv_spirv::EnumAttr;
use spv_syntax::{OpState, Operands, Parser, Printer, Token};

use super::earlier::parse_type_suffix;
use crate::spellings::{QUAD_SWAP, angled_case};

/// Reads the visibility that may come before the name of a symbol.
pub fn parse_visibility(p: &mut Parser, state: &mut OpState) {
    let visibility = p.spelling().trim_matches('"');
    if matches!(visibility, "public" | "private" | "nested") {
        state.set_attr("sym_visibility", Attr::string(visibility));
        p.bump();
    }
}

/// Today's form, with `alignment = 64` before the attributes.
pub fn parse_global(p: &mut Parser, state: &mut OpState) -> Result {
    p.custom_form(state)?;
    if p.eat_keyword("alignment") {
        p.expect(Token::Equal)?;
        state.set_attr("alignment", p.attr_of_type(Type::I64)?);
        p.op_attrs(state)?;
    }
    Ok(())
}

pub fn print_global(p: &mut Printer, op: OpRef) {
    if let Some(visibility) = op.attr("sym_visibility") {
        p.str(" ").attr(visibility);
    }
    if op.attr("constant").is_some() {
        p.str(" constant");
    }
    p.str(" ")
        .symbol(op.required("sym_name"))
        .str(" : ")
        .attr(op.required("type"));
    match op.attr("initial_value") {
        Some(value) if value.is_unit() => _ = p.str(" = uninitialized"),
        Some(value) => _ = p.str(" = ").attr_without_type(value),
        None => {}
    }
    if let Some(alignment) = op.attr("alignment") {
        p.str(" alignment = ").attr_without_type(alignment);
    }
    p.attr_dict(op.discardable_attrs());
}

/// `<Subgroup> <Vertical> %value : type`
pub fn parse_quad_swap(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("execution_scope", p.stripped_enum(Scope::DEF)?);
    state.set_attr("direction", QUAD_SWAP.attr(angled_case(p, &QUAD_SWAP)?));
    let value = p.operand()?;
    let ty = parse_type_suffix(p, state)?;
    state.results.push(ty);
    p.resolve_all(&[value], ty, &mut state.operands)
}

/// `<add>`, and then what follows the kind today.
pub fn parse_elementwise(p: &mut Parser, state: &mut OpState) -> Result {
    let kind = state
        .kind
        .find_prop("kind")
        .and_then(|index| state.kind.props[index].constraint.enumeration);
    if let Some(def) = kind {
        state.set_attr("kind", def.attr(angled_case(p, def)?));
    }
    p.custom_form(state)
}

/// `(%sizes) copy(%tensor) size_hint=%hint <{memory_space = 1}> : type`
pub fn parse_alloc_tensor(p: &mut Parser, state: &mut OpState) -> Result {
    let sizes = p.operands_in(Token::LeftParen)?;
    let copy = if p.eat_keyword("copy") {
        p.operands_in(Token::LeftParen)?
    } else {
        Operands::new()
    };
    let mut hint = None;
    if p.eat_keyword("size_hint") {
        p.expect(Token::Equal)?;
        hint = Some(p.operand()?);
    }
    if p.eat(Token::Less) {
        p.op_attrs(state)?;
        p.expect(Token::Greater)?;
    }
    let ty = parse_type_suffix(p, state)?;
    state.results.push(ty);
    state.set_segments([sizes.len(), copy.len(), hint.iter().len()]);
    p.resolve_all(&sizes, Type::INDEX, &mut state.operands)?;
    p.resolve_all(&copy, ty, &mut state.operands)?;
    p.resolve_all(hint.as_slice(), Type::INDEX, &mut state.operands)
}
