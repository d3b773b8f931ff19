//! Ops on matrices that a group of invocations holds together.

use spv_grammar::{
    CooperativeMatrixLayout, CooperativeMatrixOperands, CooperativeMatrixUse, Enumerant,
    MemoryAccess, Version,
};
use spv_ir::constraint::{TYPE_ATTR, prop};
use spv_ir::{AttrConstraint, OpRef, Prop, Result, Type, ensure};

use super::shared::*;
use crate::types::*;
use crate::{ALIGNMENT_ATTR, enum_prop, get_enum};

const MATRIX_TYPE: AttrConstraint = TYPE_ATTR.such_that(
    "type attribute of any SPIR-V cooperative matrix type",
    |attr| attr.as_type().is_some_and(Type::is::<CoopMatrixType>),
);
const ACCESS: &[Prop] = &[
    enum_prop::<CooperativeMatrixLayout>("matrix_layout"),
    enum_prop::<MemoryAccess>("memory_operand").optional(),
    prop("alignment", ALIGNMENT_ATTR).optional(),
];

instructions! {
    KhrCooperativeMatrixLength "KHR.CooperativeMatrixLength" as CooperativeMatrixLengthKHR [since(Version::V1_6)] =
        op!(=> INT32.exactly(|| Type::I32))
            .props(&[prop("cooperative_matrix_type", MATRIX_TYPE)])
            .pure()
            .format("{attrs} : {cooperative_matrix_type}");
    KhrCooperativeMatrixLoad "KHR.CooperativeMatrixLoad" as CooperativeMatrixLoadKHR [since(Version::V1_6)] =
        op!(pointer: POINTER, stride: INTEGER => COOP_MATRIX)
            .props(ACCESS)
            .verify(|op| verify_access(op, MemoryAccess::MAKE_POINTER_AVAILABLE))
            .format(concat!(
                " {pointer}, {stride}, {matrix_layout}{?, {memory_operand}}{?, {alignment}}{attrs}",
                " : {type operands} -> {type result}"
            ));
    KhrCooperativeMatrixStore "KHR.CooperativeMatrixStore" as CooperativeMatrixStoreKHR [since(Version::V1_6)] =
        op!(pointer: POINTER, object: COOP_MATRIX, stride: INTEGER)
            .props(ACCESS)
            .verify(|op| verify_access(op, MemoryAccess::MAKE_POINTER_VISIBLE))
            .format(concat!(
                " {pointer}, {object}, {stride}, {matrix_layout}{?, {memory_operand}}{?, {alignment}}{attrs}",
                " : {type operands}"
            ));
    KhrCooperativeMatrixMulAdd "KHR.CooperativeMatrixMulAdd" as CooperativeMatrixMulAddKHR [since(Version::V1_6)] =
        op!(a: COOP_MATRIX, b: COOP_MATRIX, c: COOP_MATRIX => COOP_MATRIX)
            .props(&[enum_prop::<CooperativeMatrixOperands>("matrix_operands").optional()])
            .pure()
            .match_types(&["c", "result"])
            .verify(verify_mul_add)
            .format(" {a}, {b}, {c}{?, {matrix_operands}}{attrs} : {type a}, {type b} -> {type c}");
}

/// `opposite` is the memory operand that suits only the other direction.
fn verify_access(op: OpRef, opposite: MemoryAccess) -> Result {
    let pointee = pointee(op.operand_type(0)).unwrap_or(Type::NONE);
    ensure!(
        op,
        is_scalar(pointee) || pointee.is_vector(),
        "Pointer must point to a scalar or vector type but provided '{pointee}'"
    );
    let access = get_enum(op, "memory_operand").unwrap_or(MemoryAccess::empty());
    ensure!(
        op,
        !access.contains(opposite),
        "not compatible with memory operand '{}'",
        opposite.spelled()
    );
    let is_aligned = access.contains(MemoryAccess::ALIGNED);
    let has_alignment = op.attr("alignment").is_some();
    ensure!(
        op,
        has_alignment || !is_aligned,
        "missing value for the 'Aligned' memory operand"
    );
    ensure!(
        op,
        is_aligned || !has_alignment,
        "found alignment attribute for non-'Aligned' memory operand"
    );
    Ok(())
}

fn verify_mul_add(op: OpRef) -> Result {
    use CooperativeMatrixUse::*;
    let matrices = [0, 1, 2].map(|index| {
        op.operand_type(index)
            .get::<CoopMatrixType>()
            .expect("the constraint was checked")
    });
    for (index, usage) in [MatrixAKHR, MatrixBKHR, MatrixAccumulatorKHR]
        .into_iter()
        .enumerate()
    {
        ensure!(
            op,
            matrices[index].usage == usage,
            "operand #{index} must be of use '{}'",
            usage.spelled()
        );
    }
    let [a, b, c] = matrices;
    ensure!(
        op,
        a.scope == b.scope && a.scope == c.scope,
        "matrix scope mismatch"
    );
    ensure!(
        op,
        a.rows() == c.rows(),
        "matrix size mismatch on dimension 'M'"
    );
    ensure!(
        op,
        b.columns() == c.columns(),
        "matrix size mismatch on dimension 'N'"
    );
    ensure!(
        op,
        a.columns() == b.rows(),
        "matrix size mismatch on dimension 'K'"
    );
    ensure!(
        op,
        op.attr("matrix_operands").is_none()
            || matrices.iter().all(|matrix| matrix.element.is_int()),
        "Matrix Operands require all matrix element types to be Integer Types"
    );
    Ok(())
}
