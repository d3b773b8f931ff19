//! Matrix products and transposition.

use spv_ir::{OpRef, Result, Type, TypeConstraint, ensure};

use super::shared::*;
use crate::types::*;

const FLOAT_MATRIX: TypeConstraint =
    TypeConstraint::new(concat!("Matrix of ", phrase!(float), " values"), |ty| {
        ty.get::<MatrixType>()
            .is_some_and(|matrix| is_float(matrix.element()))
    });
const SCALABLE: TypeConstraint = TypeConstraint::new(
    concat!(
        "any SPIR-V matrix type or Cooperative Matrix of ",
        phrase!(float),
        " values"
    ),
    |ty| ty.is::<MatrixType>() || is_coop_matrix_of(ty, is_float),
);

instructions! {
    MatrixTimesScalar = op!(matrix: SCALABLE, scalar: FLOAT => SCALABLE)
        .pure()
        .match_types(&["matrix", "result"])
        .verify(verify_times_scalar)
        .format(OPERAND_TYPES);
    MatrixTimesVector =
        op!(matrix: FLOAT_MATRIX, vector: FLOAT_VECTOR => FLOAT_VECTOR)
            .pure()
            .verify(verify_times_vector)
            .format(ALL_TYPES);
    VectorTimesMatrix =
        op!(vector: FLOAT_VECTOR, matrix: FLOAT_MATRIX => FLOAT_VECTOR)
            .pure()
            .verify(verify_vector_times)
            .format(ALL_TYPES);
    MatrixTimesMatrix =
        op!(leftmatrix: MATRIX, rightmatrix: MATRIX => MATRIX).pure().verify(verify_times_matrix).format(ALL_TYPES);
    Transpose = op!(matrix: MATRIX => MATRIX).pure().verify(verify_transpose).format(ALL_TYPES);
}

/// The rows, the columns and the component type of a matrix.
fn dimensions(ty: Type) -> (u64, u64, Type) {
    let matrix = ty.get::<MatrixType>().expect("the constraint was checked");
    (
        matrix.rows().into(),
        matrix.columns.into(),
        matrix.element(),
    )
}

fn verify_times_scalar(op: OpRef) -> Result {
    let component = member_type(op.operand_type(0), 0).map(Type::element_or_self);
    ensure!(
        op,
        component == Some(op.operand_type(1)),
        "input matrix components' type and scaling value must have the same type"
    );
    Ok(())
}

fn verify_times_vector(op: OpRef) -> Result {
    check_element_types(op, &[op.operand_type(1)], "vector")?;
    let (rows, columns, element) = dimensions(op.operand_type(0));
    let given = lanes(op.operand_type(1));
    let result = lanes(op.result_type(0));
    ensure!(
        op,
        columns == given,
        "matrix columns ({columns}) must match vector operand size ({given})"
    );
    ensure!(
        op,
        rows == result,
        "result size ({result}) must match the matrix rows ({rows})"
    );
    ensure!(
        op,
        op.result_type(0).element() == Some(element),
        "matrix and result element types must match"
    );
    Ok(())
}

fn verify_vector_times(op: OpRef) -> Result {
    check_element_types(op, &[op.operand_type(0)], "vector")?;
    let (rows, columns, element) = dimensions(op.operand_type(1));
    let result = op.result_type(0);
    ensure!(
        op,
        rows == lanes(op.operand_type(0)),
        "number of components in vector must equal the number of components in each column in matrix"
    );
    ensure!(
        op,
        columns == lanes(result),
        "number of columns in matrix must equal the number of components in result"
    );
    ensure!(
        op,
        result.element() == Some(element),
        "matrix must be a matrix with the same component type as the component type in result"
    );
    Ok(())
}

fn verify_times_matrix(op: OpRef) -> Result {
    let (left_rows, left_columns, left) = dimensions(op.operand_type(0));
    let (right_rows, right_columns, right) = dimensions(op.operand_type(1));
    let (rows, columns, element) = dimensions(op.result_type(0));
    ensure_plain!(
        op,
        left_columns == right_rows,
        "left matrix columns' count must be equal to the right matrix rows' count"
    );
    ensure_plain!(
        op,
        right_columns == columns,
        "right and result matrices must have equal columns' count"
    );
    ensure_plain!(
        op,
        right == element,
        "right and result matrices' component type must be the same"
    );
    ensure_plain!(
        op,
        left == element,
        "left and result matrices' component type must be the same"
    );
    ensure_plain!(
        op,
        left_rows == rows,
        "left and result matrices must have equal rows' count"
    );
    Ok(())
}

fn verify_transpose(op: OpRef) -> Result {
    let (rows, columns, element) = dimensions(op.operand_type(0));
    let (result_rows, result_columns, result_element) = dimensions(op.result_type(0));
    ensure_plain!(
        op,
        rows == result_columns,
        "input matrix rows count must be equal to output matrix columns count"
    );
    ensure_plain!(
        op,
        columns == result_rows,
        "input matrix columns count must be equal to output matrix rows count"
    );
    ensure_plain!(
        op,
        element == result_element,
        "input and output matrices must have the same component type"
    );
    Ok(())
}
