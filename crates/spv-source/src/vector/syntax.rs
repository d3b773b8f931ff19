//! The custom forms that no template expresses.

use spv_ir::constraint::ANY;
use spv_ir::{Attr, OpRef, Result, Type, TypeConstraint};
use spv_syntax::{OpState, Parser, Printer, Token};

use super::{FIXED, FromElements, InsertOp, Numbers, VECTOR, lane_count, shape};
use crate::family::Family;
use crate::mixed;

/// The most elements that `vector.to_elements` and `vector.from_elements` list.
const MAX_ELEMENTS: usize = 1 << 20;

/// Reads `{attrs} : type`.
fn parse_first_type(
    p: &mut Parser,
    state: &mut OpState,
    constraint: TypeConstraint,
) -> Result<Type> {
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    p.constrained_type(&constraint)
}

/// Reads `{attrs} : type keyword vector`.
fn parse_types(
    p: &mut Parser,
    state: &mut OpState,
    first: TypeConstraint,
    keyword: &str,
) -> Result<(Type, Type)> {
    let first = parse_first_type(p, state, first)?;
    p.expect_keyword(keyword)?;
    Ok((first, p.constrained_type(&VECTOR)?))
}

/// Reads `[1, 2]` into the attribute `name`, and returns its length.
pub fn parse_numbers(p: &mut Parser, state: &mut OpState, name: &'static str) -> Result<usize> {
    let mut numbers = Numbers::new();
    p.delimited(Token::LeftSquare, "", |p| {
        p.integer().map(|number| numbers.push(number))
    })?;
    state.set_attr(name, Attr::dense_array(Type::I64, numbers.iter().copied()));
    Ok(numbers.len())
}

pub fn print_numbers<'p, 'a>(p: &'p mut Printer<'a>, op: OpRef, name: &str) -> &'p mut Printer<'a> {
    p.str("[")
        .list(op.required(name).ints(), |p, number| p.int(number))
        .str("]")
        .op_attrs(op, &[name])
        .str(" : ")
}

/// The type of each element of `vector`.
fn element_types(p: &Parser, state: &OpState, vector: Type) -> Result<Vec<Type>> {
    let count = lane_count(vector);
    let too_many = || {
        p.op_error(
            state.loc,
            format_args!("'{vector}' has more than {MAX_ELEMENTS} elements"),
        )
    };
    (count <= MAX_ELEMENTS)
        .then(|| vec![vector.element_or_self(); count])
        .ok_or_else(too_many)
}

pub fn parse_from_elements(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let elements = p.operands()?;
    let ty = parse_first_type(p, state, FIXED)?;
    if ty.is_scalable() {
        return Err(p.op_error(
            state.loc,
            format_args!("'dest' must be {}, but got '{ty}'", FIXED.phrase),
        ));
    }
    state.results.push(ty);
    p.resolve_each(
        &elements,
        &element_types(p, state, ty)?,
        loc,
        &mut state.operands,
    )
}

pub fn parse_to_elements(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    let ty = parse_first_type(p, state, VECTOR)?;
    state.results = element_types(p, state, ty)?.into();
    p.resolve_all(&[source], ty, &mut state.operands)
}

pub fn print_elements(p: &mut Printer, op: OpRef) {
    let ty = if op.is(FromElements) {
        op.result_type(0)
    } else {
        op.source_type()
    };
    p.str(" ")
        .values(op.operands())
        .op_attrs(op, &[])
        .str(" : ")
        .ty(ty);
}

pub fn parse_extract(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    let position = mixed::parse(p, state, "static_position")?;
    let (result, ty) = parse_types(p, state, ANY, "from")?;
    state.results.push(result);
    state.operands.push(p.resolve(source, ty)?);
    p.resolve_all(&position, Type::INDEX, &mut state.operands)
}

pub fn print_extract(p: &mut Printer, op: OpRef) {
    mixed::print(
        p.str(" ").value(op.source()),
        op,
        "static_position",
        &op.operands()[1..],
    );
    p.op_attrs(op, &["static_position"])
        .str(" : ")
        .ty(op.result_type(0))
        .str(" from ")
        .ty(op.source_type());
}

pub fn parse_insert(p: &mut Parser, state: &mut OpState) -> Result {
    let value = p.operand()?;
    p.expect(Token::Comma)?;
    let dest = p.operand()?;
    let position = mixed::parse(p, state, "static_position")?;
    let (value_type, ty) = parse_types(p, state, ANY, "into")?;
    state.results.push(ty);
    state
        .operands
        .extend([p.resolve(value, value_type)?, p.resolve(dest, ty)?]);
    p.resolve_all(&position, Type::INDEX, &mut state.operands)
}

pub fn print_insert(p: &mut Printer, op: OpRef) {
    mixed::print(
        p.str(" ").values(&op.operands()[..2]).str(" "),
        op,
        "static_position",
        &op.operands()[2..],
    );
    p.op_attrs(op, &["static_position"])
        .str(" : ")
        .ty(op.ir.ty(InsertOp::new(op).value()))
        .str(" into ")
        .ty(op.result_type(0));
}

pub fn parse_shuffle(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let operands = p.operands()?;
    let length = parse_numbers(p, state, "mask")?;
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let types = p.types()?;
    p.resolve_each(&operands, &types, loc, &mut state.operands)?;
    let first = types[0];
    // The verifier refuses an empty mask, and an operand that is no vector.
    let sizes = Numbers::from_iter(
        [length.max(1) as i64]
            .into_iter()
            .chain(shape(first).iter().copied().skip(1)),
    );
    state.results.push(if first.is_vector() {
        Type::vector(&sizes, first.element_or_self())
    } else {
        first
    });
    Ok(())
}

pub fn print_shuffle(p: &mut Printer, op: OpRef) {
    print_numbers(p.str(" ").values(op.operands()).str(" "), op, "mask").types(op.operand_types());
}

pub fn parse_transpose(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    p.expect(Token::Comma)?;
    parse_numbers(p, state, "permutation")?;
    let (ty, result) = parse_types(p, state, VECTOR, "to")?;
    state.results.push(result);
    p.resolve_all(&[source], ty, &mut state.operands)
}

pub fn print_transpose(p: &mut Printer, op: OpRef) {
    print_numbers(p.str(" ").value(op.source()).str(", "), op, "permutation");
    p.ty(op.source_type()).str(" to ").ty(op.result_type(0));
}

pub fn parse_deinterleave(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    let ty = parse_first_type(p, state, VECTOR)?;
    p.expect(Token::Arrow)?;
    let half = p.constrained_type(&VECTOR)?;
    state.results.extend([half, half]);
    p.resolve_all(&[source], ty, &mut state.operands)
}

pub fn print_deinterleave(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .value(op.source())
        .op_attrs(op, &[])
        .str(" : ")
        .ty(op.source_type())
        .str(" -> ")
        .ty(op.result_type(0));
}
