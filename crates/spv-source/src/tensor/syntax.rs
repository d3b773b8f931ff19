//! The custom forms that no template expresses.

use spv_ir::{Attr, OpRef, Result, Type, Value};
use spv_syntax::{OpState, Parser, Printer, RegionStyle, Token};

use super::{ExtractSlice, Gather, IndexedOp, PadOp, ParallelInsertSlice, RANKED, SliceOp};
use crate::memref::views::SLICE_LISTS;
use crate::mixed;

pub fn parse_from_elements(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let elements = p.operands()?;
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let ty = p.constrained_type(&RANKED)?;
    let given = elements.len();
    if let Some(count) = ty.element_count()
        && count != given as u64
    {
        let message = format_args!(
            "number of operands and types do not match: got {given} operands and {count} types"
        );
        return Err(p.op_error(loc, message));
    }
    state.results.push(ty);
    p.resolve_all(&elements, ty.element_or_self(), &mut state.operands)
}

pub fn print_from_elements(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .values(op.operands())
        .op_attrs(op, &[])
        .str(" : ")
        .ty(op.result_type(0));
}

/// Reads an extraction or an insertion of a slice.
pub fn parse_slice(p: &mut Parser, state: &mut OpState) -> Result {
    let inserts = state.kind != ExtractSlice;
    let mut tensors = vec![p.operand()?];
    if inserts {
        p.expect_keyword("into")?;
        tensors.push(p.operand()?);
    }
    let mut lists = Vec::new();
    for (numbers, _) in SLICE_LISTS {
        lists.push(mixed::parse(p, state, numbers)?);
    }
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let first = p.constrained_type(&RANKED)?;
    p.expect_keyword(if inserts { "into" } else { "to" })?;
    let second = p.constrained_type(&RANKED)?;
    if state.kind != ParallelInsertSlice {
        state.results.push(second);
    }
    state.set_segments(
        tensors
            .iter()
            .map(|_| 1)
            .chain(lists.iter().map(|list| list.len())),
    );
    for (tensor, ty) in tensors.into_iter().zip([first, second]) {
        state.operands.push(p.resolve(tensor, ty)?);
    }
    lists
        .iter()
        .try_for_each(|list| p.resolve_all(list, Type::INDEX, &mut state.operands))
}

fn print_source_and_dest(p: &mut Printer, source: Value, dest: Option<Value>) {
    p.str(" ").value(source);
    if let Some(dest) = dest {
        p.str(" into ").value(dest);
    }
}

pub fn print_slice(p: &mut Printer, op: OpRef) {
    let slice = SliceOp::new(op);
    print_source_and_dest(p, slice.source(), slice.dest());
    for (space, (numbers, operands)) in ["", " ", " "].into_iter().zip(SLICE_LISTS) {
        mixed::print(p.str(space), op, numbers, op.group(operands));
    }
    p.op_attrs(op, &SLICE_LISTS.map(|(numbers, _)| numbers))
        .str(" : ")
        .ty(op.ir.ty(slice.source()));
    match slice.dest() {
        Some(dest) => p.str(" into ").ty(op.ir.ty(dest)),
        None => p.str(" to ").ty(op.result_type(0)),
    };
}

pub fn parse_pad(p: &mut Parser, state: &mut OpState) -> Result {
    let source = p.operand()?;
    if p.eat_keyword("nofold") {
        state.set_attr("nofold", Attr::unit());
    }
    p.expect_keyword("low")?;
    let low = mixed::parse(p, state, "static_low")?;
    p.expect_keyword("high")?;
    let high = mixed::parse(p, state, "static_high")?;
    p.region(state, &[])?;
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    let ty = p.constrained_type(&RANKED)?;
    p.expect_keyword("to")?;
    state.results.push(p.constrained_type(&RANKED)?);
    state.set_segments([1, low.len(), high.len()]);
    state.operands.push(p.resolve(source, ty)?);
    p.resolve_all(&low, Type::INDEX, &mut state.operands)?;
    p.resolve_all(&high, Type::INDEX, &mut state.operands)
}

pub fn print_pad(p: &mut Printer, op: OpRef) {
    let pad = PadOp::new(op);
    p.str(" ").value(pad.source());
    if pad.nofold() {
        p.str(" nofold");
    }
    mixed::print(p.str(" low"), op, "static_low", pad.low());
    mixed::print(p.str(" high"), op, "static_high", pad.high());
    p.str(" ").region(op.region(0), RegionStyle::FULL);
    p.op_attrs(op, &["nofold", "static_low", "static_high"]);
    p.str(" : ")
        .ty(pad.source_type())
        .str(" to ")
        .ty(op.result_type(0));
}

/// Reads `tensor.gather` or `tensor.scatter`.
pub fn parse_indexed(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let mut operands = vec![p.operand()?];
    if state.kind != Gather {
        p.expect_keyword("into")?;
        operands.push(p.operand()?);
    }
    p.expect(Token::LeftSquare)?;
    operands.push(p.operand()?);
    p.expect(Token::RightSquare)?;
    let name = state.kind.def().props[0].name;
    p.expect_keyword(name)?;
    p.expect(Token::LeftParen)?;
    let dimensions = p.list(Token::LeftSquare, |p| p.integer::<i64>())?;
    state.set_attr(name, Attr::dense_array(Type::I64, dimensions));
    p.expect(Token::RightParen)?;
    if p.eat_keyword("unique") {
        state.set_attr("unique", Attr::unit());
    }
    p.op_attrs(state)?;
    let ty = p.colon_type()?;
    let (inputs, results) = ty
        .signature()
        .ok_or_else(|| p.op_error(loc, "invalid kind of type specified"))?;
    state.results.extend_from_slice(results);
    p.resolve_each(&operands, inputs, loc, &mut state.operands)
}

pub fn print_indexed(p: &mut Printer, op: OpRef) {
    let name = op.kind().def().props[0].name;
    let indexed = IndexedOp::new(op);
    print_source_and_dest(p, indexed.source(), indexed.dest());
    p.str("[").value(indexed.indices()).str("] ").str(name);
    p.str("([")
        .list(op.required(name).ints(), Printer::int)
        .str("])");
    if indexed.unique() {
        p.str(" unique");
    }
    p.op_attrs(op, &[name, "unique"])
        .str(" : ")
        .signature(op.operand_types(), op.result_types());
}
