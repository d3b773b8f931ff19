//! The one op of the `tensor` dialect that lowers to SPIR-V.

use spv_ir::constraint::{ANY, INDEX, TypeConstraint, one, variadic};
use spv_ir::{Dialect, Fold, OP, OpRef, Result, Type, ensure, ops};

use crate::arith;

pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    materialize: arith::materialize,
    ..Dialect::named("tensor")
};

const RANKED_TENSOR: TypeConstraint =
    TypeConstraint::new("ranked tensor of any type values", |ty| {
        ty.is_tensor() && ty.rank().is_some()
    })
    .of_kind(("builtin.tensor", |ty| ty.is_tensor() && ty.rank().is_some()));

ops! { "tensor" in DIALECT;
    Extract "extract" = OP
        .operands(&[one("tensor", RANKED_TENSOR), variadic("indices", INDEX)])
        .results(&[one("result", ANY)])
        .pure()
        .derive_type("result", "tensor", Type::element, "result type matches element type of tensor")
        .verify(verify_extract)
        .name_results(|_, _, name| name.push_str("extracted"))
        .format(" {tensor}[{indices}]{attrs} : {type tensor}")
        .fold(fold_extract);
}

fn verify_extract(op: OpRef) -> Result {
    let matches_rank = op.operand_type(0).rank() == Some(op.group("indices").len());
    ensure!(
        op,
        matches_rank,
        "incorrect number of indices for extract_element"
    );
    Ok(())
}

/// An element of a constant, if it is a splat or the indices are constants within its bounds.
fn fold_extract(op: OpRef) -> Option<Fold> {
    let elements = op.constant(0).filter(|elements| elements.is_dense())?;
    let position = || {
        op.group("indices")
            .iter()
            .zip(op.operand_type(0).shape()?)
            .try_fold(0i64, |position, (&index, &size)| {
                let index = op
                    .ir
                    .constant_int(index)
                    .filter(|index| (0..size).contains(index))?;
                position.checked_mul(size)?.checked_add(index)
            })
    };
    elements
        .splat_value()
        .or_else(|| elements.element(position()? as usize))
        .map(Fold::from)
}
