//! The ops on matrices that a subgroup holds together.

use spv_ir::constraint::*;
use spv_ir::{Effects, OP, OpRef, Result, Type, ops, strides_and_offset};

use super::device::NUMBER;
use super::types::{ELEMENTWISE, is_signed_or_unsigned_byte};
use super::{DIALECT, MatrixRole, MmaMatrix};

fn element_type(matrix: Type) -> Option<Type> {
    Some(matrix.get::<MmaMatrix>()?.element)
}

fn is_accumulator_element(ty: Type) -> bool {
    [Type::I32, Type::F16, Type::F32, Type::F64].contains(&ty)
}

fn is_element(ty: Type) -> bool {
    is_signed_or_unsigned_byte(ty) || is_accumulator_element(ty)
}

fn is_matrix_memory(ty: Type) -> bool {
    let item = ty.element_or_self();
    let scalar = if item.is_vector() && item.rank() == Some(1) {
        item.element_or_self()
    } else {
        item
    };
    ty.is_memref() && ty.shape().is_some() && (scalar == Type::I8 || is_accumulator_element(scalar))
}

const fn matrix(phrase: &'static str, accepts: fn(Type) -> bool) -> TypeConstraint {
    TypeConstraint::new(phrase, accepts).of_kind(("gpu.mma_matrix", Type::is::<MmaMatrix>))
}

const MATRIX: TypeConstraint = matrix("MMAMatrix type", Type::is::<MmaMatrix>);
const STORABLE: TypeConstraint = matrix(
    "gpu.mma_matrix of 8-bit signed integer or 8-bit unsigned integer or 32-bit signless integer or 16-bit float or \
     32-bit float or 64-bit float values",
    |ty| element_type(ty).is_some_and(is_element),
);
const FACTOR: TypeConstraint = matrix(
    "gpu.mma_matrix of 8-bit signed integer or 8-bit unsigned integer or 16-bit float or 32-bit float or 64-bit float values",
    |ty| {
        element_type(ty)
            .is_some_and(|element| element.is_float() || is_signed_or_unsigned_byte(element))
    },
);
const ACCUMULATOR: TypeConstraint = matrix(
    "gpu.mma_matrix of 32-bit signless integer or 16-bit float or 32-bit float or 64-bit float values",
    |ty| element_type(ty).is_some_and(is_accumulator_element),
);
const FILLER: TypeConstraint = TypeConstraint::new(
    "8-bit signed integer or 8-bit unsigned integer or 32-bit signless integer or 16-bit float or 32-bit float",
    |ty| is_element(ty) && ty != Type::F64,
);
const MEMORY: TypeConstraint = TypeConstraint::new(
    "memref of 8-bit signless integer or 32-bit signless integer or 16-bit float or 32-bit float or 64-bit float or vector \
     of 8-bit signless integer or 32-bit signless integer or 16-bit float or 32-bit float or 64-bit float values of ranks 1 values",
    is_matrix_memory,
);

const INDICES: Slot = variadic("indices", INDEX);
const LAYOUT: &[Prop] = &[
    prop("leadDimension", INDEX_ATTR),
    prop("transpose", UNIT_ATTR).optional(),
];
const HOLDS_VALUE: &str = "value type matches element type of mma_matrix";

ops! { "gpu" in DIALECT;
    SubgroupMmaLoadMatrix "subgroup_mma_load_matrix" = OP
        .operands(&[one("srcMemref", MEMORY), INDICES])
        .results(&[one("res", MATRIX)])
        .props(LAYOUT)
        .effects(Effects::READ)
        .format(" {srcMemref}[{indices}]{attrs} : {type srcMemref} -> {type res}")
        .verify(|op| verify_unit_stride(op, 0, "source"));
    SubgroupMmaStoreMatrix "subgroup_mma_store_matrix" = OP
        .operands(&[one("src", STORABLE), one("dstMemref", MEMORY), INDICES])
        .props(LAYOUT)
        .effects(Effects::WRITE)
        .format(" {src}, {dstMemref}[{indices}]{attrs} : {type src}, {type dstMemref}")
        .verify(verify_store);
    SubgroupMmaCompute "subgroup_mma_compute" = OP
        .operands(&[one("opA", FACTOR), one("opB", FACTOR), one("opC", ACCUMULATOR)])
        .results(&[one("res", MATRIX)])
        .props(&[prop("a_transpose", UNIT_ATTR).optional(), prop("b_transpose", UNIT_ATTR).optional()])
        .match_types(&["opC", "res"])
        .pure()
        .format(" {opA}, {opB}, {opC}{attrs} : {type opA}, {type opB} -> {type res}")
        .verify(verify_compute);
    SubgroupMmaConstantMatrix "subgroup_mma_constant_matrix" = OP
        .operands(&[one("value", FILLER)])
        .results(&[one("res", MATRIX)])
        .derive_type("value", "res", element_type, HOLDS_VALUE)
        .pure()
        .format(" {value}{attrs} : {type res}");
    SubgroupMmaElementwise "subgroup_mma_elementwise" = OP
        .operands(&[variadic("args", MATRIX)])
        .results(&[one("res", MATRIX)])
        .props(&[prop("opType", AttrConstraint::of_enum("elementwise operation to apply to mma matrix", &ELEMENTWISE))])
        .pure()
        .format("  {opType} {args}{attrs} : {signature}");
    SubgroupMmaExtractThreadLocal "subgroup_mma_extract_thread_local" = OP
        .operands(&[one("matrix", MATRIX), INDICES])
        .results(&[one("res", NUMBER)])
        .derive_type("res", "matrix", element_type, HOLDS_VALUE)
        .pure()
        .format(" {matrix}[{indices}]{attrs} : {type matrix} -> {type res}");
    SubgroupMmaInsertThreadLocal "subgroup_mma_insert_thread_local" = OP
        .operands(&[one("value", NUMBER), one("matrix", MATRIX), INDICES])
        .results(&[one("res", MATRIX)])
        .derive_type("value", "matrix", element_type, HOLDS_VALUE)
        .pure()
        .format(" {value}, {matrix}[{indices}]{attrs} : {type value}, {type matrix} -> {type res}");
}

fn verify_unit_stride(op: OpRef, memory: usize, what: &str) -> Result {
    if strides_and_offset(op.operand_type(memory))
        .is_some_and(|(strides, _)| strides.last().is_none_or(|&last| last == 1))
    {
        return Ok(());
    }
    Err(op.plain_error(format!(
        "expected {what} memref most minor dim must have unit stride"
    )))
}

fn verify_store(op: OpRef) -> Result {
    verify_unit_stride(op, 1, "destination")?;
    match op
        .operand_type(0)
        .get::<MmaMatrix>()
        .map(|matrix| matrix.role)
    {
        Some(MatrixRole::C) => Ok(()),
        _ => {
            Err(op
                .plain_error("expected the operand matrix being stored to have 'COp' operand type"))
        }
    }
}

fn verify_compute(op: OpRef) -> Result {
    let [Some(a), Some(b), Some(c)] =
        [0, 1, 2].map(|index| op.operand_type(index).get::<MmaMatrix>())
    else {
        return Ok(());
    };
    if [a.role, b.role, c.role] != [MatrixRole::A, MatrixRole::B, MatrixRole::C] {
        return Err(op.plain_error("operands must be in the order AOp, BOp, COp"));
    }
    if a.columns != b.rows || a.rows != c.rows || b.columns != c.columns {
        return Err(op.plain_error("operand shapes do not satisfy matmul constraints"));
    }
    Ok(())
}
