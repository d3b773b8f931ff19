//! Computing an affine expression with arith ops.

use spv_ir::{AffineExpr, AffineKind, AffineOp, Error, Ir, OpKind, Result, Type, Value};

use super::Application;
use crate::arith::{self, AddI, CmpIPredicate, DivSI, MulI, Overflow, RemSI, Select, SubI};

impl Application {
    /// Builds the value of each result.
    pub fn expand(&self, ir: &mut Ir) -> Result<spv_ir::Values> {
        self.map
            .results
            .iter()
            .map(|&result| expand(ir, result, self.dims(), self.symbols()))
            .collect()
    }
}

/// Builds the value of `expr`. Divisors must be positive, which is checked for those that are constants.
pub fn expand(ir: &mut Ir, expr: AffineExpr, dims: &[Value], symbols: &[Value]) -> Result<Value> {
    let (op, left, right) = match expr.kind() {
        AffineKind::Constant(value) => return Ok(arith::index_constant(ir, value)),
        AffineKind::Dim(position) => return Ok(dims[position]),
        AffineKind::Symbol(position) => return Ok(symbols[position]),
        AffineKind::Binary(op, left, right) => (op, left, right),
    };
    if !matches!(op, AffineOp::Add | AffineOp::Mul)
        && right.as_constant().is_some_and(|divisor| divisor <= 0)
    {
        let what = if op == AffineOp::Mod {
            "modulo"
        } else {
            "division"
        };
        return Err(Error::new(
            ir.current_loc(),
            format!("{what} by non-positive value is not supported"),
        ));
    }
    let a = expand(ir, left, dims, symbols)?;
    let b = expand(ir, right, dims, symbols)?;
    Ok(match op {
        AffineOp::Add => index_op(ir, AddI, [a, b]),
        AffineOp::Mul => ir.create_with(
            MulI,
            &[a, b],
            Type::INDEX,
            &[("overflowFlags", Overflow::NoSignedWrap.attr())],
        ),
        AffineOp::Mod => modulo(ir, a, b),
        AffineOp::FloorDiv => floor_divide(ir, a, b),
        AffineOp::CeilDiv => ceil_divide(ir, a, b),
    })
}

fn index_op<const N: usize>(ir: &mut Ir, kind: OpKind, operands: [Value; N]) -> Value {
    ir.create(kind, &operands, Type::INDEX)
}

/// a mod b = a % b < 0 ? a % b + b : a % b
fn modulo(ir: &mut Ir, a: Value, b: Value) -> Value {
    let remainder = index_op(ir, RemSI, [a, b]);
    let zero = arith::index_constant(ir, 0);
    let is_negative = arith::compare(ir, CmpIPredicate::Slt, remainder, zero);
    let corrected = index_op(ir, AddI, [remainder, b]);
    index_op(ir, Select, [is_negative, corrected, remainder])
}

/// a floordiv b = a < 0 ? -1 - (-1 - a) / b : a / b
fn floor_divide(ir: &mut Ir, a: Value, b: Value) -> Value {
    let [zero, minus_one] = [0, -1].map(|value| arith::index_constant(ir, value));
    let is_negative = arith::compare(ir, CmpIPredicate::Slt, a, zero);
    let mirrored = index_op(ir, SubI, [minus_one, a]);
    let dividend = index_op(ir, Select, [is_negative, mirrored, a]);
    let quotient = index_op(ir, DivSI, [dividend, b]);
    let corrected = index_op(ir, SubI, [minus_one, quotient]);
    index_op(ir, Select, [is_negative, corrected, quotient])
}

/// a ceildiv b = a <= 0 ? -(-a / b) : (a - 1) / b + 1
fn ceil_divide(ir: &mut Ir, a: Value, b: Value) -> Value {
    let [zero, one] = [0, 1].map(|value| arith::index_constant(ir, value));
    let is_not_positive = arith::compare(ir, CmpIPredicate::Sle, a, zero);
    let negated = index_op(ir, SubI, [zero, a]);
    let decremented = index_op(ir, SubI, [a, one]);
    let dividend = index_op(ir, Select, [is_not_positive, negated, decremented]);
    let quotient = index_op(ir, DivSI, [dividend, b]);
    let negated = index_op(ir, SubI, [zero, quotient]);
    let incremented = index_op(ir, AddI, [quotient, one]);
    index_op(ir, Select, [is_not_positive, negated, incremented])
}
