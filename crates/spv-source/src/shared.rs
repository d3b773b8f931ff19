//! What several dialects declare, ask or rewrite in the same way.

use crate::family::Family;
use spv_ir::constraint::{ANY, variadic};
use spv_ir::{
    DYNAMIC, Fold, Ir, OP, Op, OpDef, OpKind, OpRef, Result, Traits, Type, TypeKind, Value,
};
use spv_syntax::{OpState, Parser, Printer, Token};

/// A terminator that hands its operands back to the op around it.
pub const RETURN: OpDef = OP
    .operands(&[variadic("operands", ANY)])
    .terminator()
    .traits(Traits::RETURN)
    .pure()
    .format("{attrs}{? {operands} : {type operands}}");

pub fn is_number(ty: Type) -> bool {
    ty.is_signless_int() || ty.is_float()
}

/// Whether each dimension of a vector is scalable. It is empty if none is.
pub fn scalable_flags(ty: Type) -> &'static [bool] {
    if let TypeKind::Vector { scalable, .. } = *ty.kind() {
        scalable
    } else {
        &[]
    }
}

pub fn count_dynamic(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// The fold that has `op` take `value` as operand `index`.
pub fn with_operand(op: OpRef, index: usize, value: Value) -> Fold {
    let op = op.id;
    Fold::in_place(move |ir| ir.set_operand(op, index, value))
}

/// Ends a pattern by replacing `op` with a `kind` of the same result type.
pub fn replace(ir: &mut Ir, op: Op, kind: OpKind, operands: &[Value]) -> Option<()> {
    ir.replace_with_new(op, kind, operands, &[]);
    Some(())
}

/// Reads `-> types` as the result types, if it is there.
pub fn parse_optional_results(p: &mut Parser, state: &mut OpState) -> Result {
    if p.eat(Token::Arrow) {
        state.results.extend(p.result_types()?);
    }
    Ok(())
}

/// Prints ` -> (types)`, if `op` has results.
pub fn print_results_in_parens(p: &mut Printer, op: OpRef) {
    if op.results().len() > 0 {
        p.str(" -> (").types(op.result_types()).str(")");
    }
}

/// The source of the `tensor.cast` that gives `value`, if the cast only forgets sizes.
pub fn before_forgetful_cast(ir: &Ir, value: Value) -> Option<Value> {
    let source = ir.def_of_kind(value, crate::tensor::Cast)?.source();
    let mut sizes = ir.ty(source).shape()?.iter().zip(ir.ty(value).shape()?);
    let only_forgets = sizes.all(|(&known, &stated)| stated == known || stated == DYNAMIC);
    (only_forgets && ir.ty(source) != ir.ty(value)).then_some(source)
}
