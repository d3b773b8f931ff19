//! The custom forms that no template expresses.

use spv_ir::constraint::ARRAY_ATTR;
use spv_ir::{Attr, OpRef, Result, SEGMENT_SIZES, Type};
use spv_syntax::{OpState, Operands, Parser, Printer, Token};

use super::views::SLICE_LISTS;
use super::{AccessOp, GlobalOp, ReinterpretCast, verify};
use crate::family::Family;
use crate::mixed;

pub fn parse_global(p: &mut Parser, state: &mut OpState) -> Result {
    if p.at(Token::String) {
        state.set_attr("sym_visibility", p.attr_of_type(Type::NONE)?);
    }
    if p.eat_keyword("constant") {
        state.set_attr("constant", Attr::unit());
    }
    state.set_attr("sym_name", p.symbol_name()?);
    p.expect(Token::Colon)?;
    let ty = p.ty()?;
    if !verify::is_static(ty) {
        return Err(p.op_error(
            state.loc,
            format_args!("type should be static shaped memref, but got '{ty}'"),
        ));
    }
    state.set_attr("type", Attr::from_type(ty));
    if p.eat(Token::Equal) {
        let tensor = Type::tensor(ty.shape().unwrap_or_default(), ty.element_or_self());
        let value = if p.eat_keyword("uninitialized") {
            Attr::unit()
        } else {
            p.attr_of_type(tensor)?
        };
        if !verify::is_initial_value(value) {
            return Err(p.op_error(
                state.loc,
                "initial value should be a unit or elements attribute",
            ));
        }
        state.set_attr("initial_value", value);
    }
    p.checked_op_attrs(state)
}

pub fn print_global(p: &mut Printer, op: OpRef) {
    if let Some(visibility) = op.attr("sym_visibility") {
        p.str(" ").attr_without_type(visibility);
    }
    p.str(if GlobalOp::new(op).is_constant() {
        " constant "
    } else {
        " "
    });
    p.symbol(GlobalOp::new(op).name())
        .str(" : ")
        .attr(op.required("type"));
    match GlobalOp::new(op).initial_value() {
        Some(value) if value.is_unit() => p.str(" = uninitialized"),
        Some(value) => p.str(" = ").attr_without_type(value),
        None => p,
    }
    .op_attrs(
        op,
        &[
            "sym_visibility",
            "constant",
            "sym_name",
            "type",
            "initial_value",
        ],
    );
}

/// Reads `{attrs} : source keyword result`, and returns the source's type.
pub fn parse_types(p: &mut Parser, state: &mut OpState, keyword: &str) -> Result<Type> {
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let source = p.constrained_type(&state.kind.operands[0].constraint)?;
    p.expect_keyword(keyword)?;
    state
        .results
        .push(p.constrained_type(&state.kind.results[0].constraint)?);
    Ok(source)
}

/// Reads `memref.subview` or `memref.reinterpret_cast`, which labels its lists.
pub fn parse_slice(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    let mut lists: [Operands; 3] = Default::default();
    for (index, label) in ["offset", "sizes", "strides"].into_iter().enumerate() {
        if state.kind == ReinterpretCast {
            if index == 0 {
                p.expect_keyword("to")
            } else {
                p.expect(Token::Comma)
            }?;
            p.expect_keyword(label)?;
            p.expect(Token::Colon)?;
        }
        lists[index] = mixed::parse(p, state, SLICE_LISTS[index].0)?;
    }
    let ty = parse_types(p, state, "to")?;
    state.set_segments([1, lists[0].len(), lists[1].len(), lists[2].len()]);
    state.operands.push(p.resolve(source, ty)?);
    lists
        .iter()
        .try_for_each(|list| p.resolve_all(list, Type::INDEX, &mut state.operands))
}

pub fn print_slice(p: &mut Printer, op: OpRef) {
    let labels = if op.is(ReinterpretCast) {
        [" to offset: ", ", sizes: ", ", strides: "]
    } else {
        ["", " ", " "]
    };
    p.str(" ").value(op.source());
    for (label, (numbers, operands)) in labels.into_iter().zip(SLICE_LISTS) {
        mixed::print(p.str(label), op, numbers, op.group(operands));
    }
    p.op_attrs(
        op,
        &[
            "static_offsets",
            "static_sizes",
            "static_strides",
            SEGMENT_SIZES,
        ],
    );
    p.str(" : ")
        .ty(op.source_type())
        .str(" to ")
        .ty(op.result_type(0));
}

pub fn parse_expand(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    state.set_attr("reassociation", p.attr_of_kind(&ARRAY_ATTR)?);
    p.expect_keyword("output_shape")?;
    let sizes = mixed::parse(p, state, "static_output_shape")?;
    let ty = parse_types(p, state, "into")?;
    state.operands.push(p.resolve(source, ty)?);
    p.resolve_all(&sizes, Type::INDEX, &mut state.operands)
}

pub fn print_expand(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .value(op.source())
        .str(" ")
        .attr(op.required("reassociation"))
        .str(" output_shape ");
    mixed::print(p, op, "static_output_shape", &op.operands()[1..]);
    p.op_attrs(op, &["reassociation", "static_output_shape"]);
    p.str(" : ")
        .ty(op.source_type())
        .str(" into ")
        .ty(op.result_type(0));
}

/// Names the first result of each group of `memref.extract_strided_metadata`.
pub fn name_metadata(op: OpRef, index: usize, name: &mut String) {
    name.push_str(match index {
        0 => "base_buffer",
        1 => "offset",
        2 => "sizes",
        _ if index == 1 + op.results().len() / 2 => "strides",
        _ => "",
    });
}

/// Reads `, read, locality<3>, data`.
pub fn parse_prefetch_hints(p: &mut Parser, state: &mut OpState) -> Result {
    let choose = |p: &mut Parser, [no, yes]: [&str; 2], complaint: &str| {
        p.expect(Token::Comma)?;
        match p.keyword()? {
            word if word == no || word == yes => Ok(Attr::bool(word == yes)),
            _ => Err(p.op_error(state.loc, complaint)),
        }
    };
    let is_write = choose(
        p,
        ["read", "write"],
        "rw specifier has to be 'read' or 'write'",
    )?;
    p.expect(Token::Comma)?;
    p.expect_keyword("locality")?;
    p.expect(Token::Less)?;
    let locality = p.attr_of_type(Type::I32)?;
    p.expect(Token::Greater)?;
    let is_data = choose(
        p,
        ["instr", "data"],
        "cache type has to be 'data' or 'instr'",
    )?;
    state.set_attr("isWrite", is_write);
    state.set_attr("localityHint", locality);
    state.set_attr("isDataCache", is_data);
    Ok(())
}

/// Prints all of a prefetch that follows its indices.
pub fn print_prefetch_hints(p: &mut Printer, op: OpRef) {
    let is_set = |name| op.required(name) == Attr::bool(true);
    p.str(if is_set("isWrite") {
        ", write"
    } else {
        ", read"
    });
    p.str(", locality<")
        .attr_without_type(op.required("localityHint"));
    p.str(if is_set("isDataCache") {
        ">, data"
    } else {
        ">, instr"
    });
    p.op_attrs(op, &["map", "isWrite", "localityHint", "isDataCache"])
        .str(" : ")
        .ty(op.source_type());
}

pub fn parse_prefetch(p: &mut Parser, state: &mut OpState) -> Result {
    let memref = p.operand()?;
    let indices = p.operands_in(Token::LeftSquare)?;
    parse_prefetch_hints(p, state)?;
    p.op_attrs(state)?;
    let ty = p.colon_type()?;
    state.operands.push(p.resolve(memref, ty)?);
    p.resolve_all(&indices, Type::INDEX, &mut state.operands)
}

pub fn print_prefetch(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .value(op.source())
        .str("[")
        .values(AccessOp::new(op).indices())
        .str("]");
    print_prefetch_hints(p, op);
}

pub fn parse_distinct_objects(p: &mut Parser, state: &mut OpState) -> Result {
    let operands = p.operands()?;
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    state.results.extend(p.types()?);
    p.resolve_each(&operands, &state.results, state.loc, &mut state.operands)
}

pub fn print_distinct_objects(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .values(op.operands())
        .op_attrs(op, &[])
        .str(" : ")
        .types(op.operand_types());
}
