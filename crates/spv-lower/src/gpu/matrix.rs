//! The matrices of a subgroup, as `SPV_KHR_cooperative_matrix`.

use spv_grammar::{
    CooperativeMatrixLayout, CooperativeMatrixOperands, CooperativeMatrixUse, Scope,
};
use spv_ir::{NamedAttr, Op, Sign, Type, Value, Values};
use spv_pass::conversion::{Converted, Pattern};
use spv_pass::require;
use spv_source::gpu::{self, Elementwise, MatrixRole, MmaMatrix};
use spv_source::gpu::{MmaAccessOp, MmaElementwiseOp, MmaStoreOp};
use spv_spirv::{self as spirv, CoopMatrixType, EnumAttr};

use crate::{Cx, Patterns, memref};

pub(super) static PATTERNS: Patterns = &[
    Pattern::raw(gpu::SubgroupMmaLoadMatrix, lower_load),
    Pattern::raw(gpu::SubgroupMmaStoreMatrix, lower_store),
    Pattern::new(gpu::SubgroupMmaCompute, lower_compute),
    Pattern::new(gpu::SubgroupMmaElementwise, lower_elementwise),
    Pattern::new(gpu::SubgroupMmaConstantMatrix, |cx, op, value| {
        cx.replace_with_new(op, spirv::CompositeConstruct, value, &[])
    }),
    Pattern::new(gpu::SubgroupMmaExtractThreadLocal, |cx, op, operands| {
        cx.replace_with_new(
            op,
            spirv::CompositeExtract,
            &operands[..1],
            &[constant_index(cx, &operands[1..])?],
        )
    }),
    Pattern::new(gpu::SubgroupMmaInsertThreadLocal, |cx, op, operands| {
        cx.replace_with_new(
            op,
            spirv::CompositeInsert,
            &operands[..2],
            &[constant_index(cx, &operands[2..])?],
        )
    }),
];

pub(crate) fn matrix_type(matrix: &MmaMatrix) -> Type {
    let usage = match matrix.role {
        MatrixRole::A => CooperativeMatrixUse::MatrixAKHR,
        MatrixRole::B => CooperativeMatrixUse::MatrixBKHR,
        MatrixRole::C => CooperativeMatrixUse::MatrixAccumulatorKHR,
    };
    Type::of(CoopMatrixType {
        element: matrix.element,
        shape: [matrix.rows, matrix.columns],
        scope: Scope::Subgroup,
        usage,
    })
}

fn constant_index(cx: &Cx, indices: &[Value]) -> Converted<NamedAttr<'static>> {
    let index = if let &[index] = indices {
        cx.ir
            .constant_int(index)
            .and_then(|index| i32::try_from(index).ok())
    } else {
        None
    };
    Ok(spirv::member_path(index.ok_or(
        "a thread's part of a matrix takes one constant index",
    )?))
}

/// The first element, the stride and the layout of an access.
fn access(cx: &mut Cx, op: Op) -> Converted<(Value, Value, NamedAttr<'static>)> {
    let old = MmaAccessOp::new(cx.ir.op(op));
    let memory = old.source().or(old.target()).ok_or("it has no memref")?;
    let indices = Values::from(old.indices());
    let stride = old.lead_dimension();
    let layout = if old.is_transposed() {
        CooperativeMatrixLayout::ColumnMajorKHR
    } else {
        CooperativeMatrixLayout::RowMajorKHR
    };
    require!(
        cx.ir.ty(memory).rank() == Some(indices.len()),
        "it needs one index for each dimension of the memref"
    );
    let (pointer, packing) = memref::unit_pointer(cx, memory, &indices)?;
    // The stride counts what the pointer points to, which may hold several elements.
    require!(
        stride % packing == 0,
        "the target stores {packing} such elements in a word, so leadDimension must be a multiple of that"
    );
    let stride =
        i32::try_from(stride / packing).map_err(|_| "leadDimension does not fit 32 bits")?;
    Ok((
        pointer,
        spirv::constant_int(cx.ir, Type::I32, stride.into()),
        ("matrix_layout", layout.attr()),
    ))
}

fn lower_load(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let (pointer, stride, layout) = access(cx, op)?;
    cx.replace_with_new(
        op,
        spirv::KhrCooperativeMatrixLoad,
        &[pointer, stride],
        &[layout],
    )
}

fn lower_store(cx: &mut Cx, op: Op, _: &[Value]) -> Converted {
    let (pointer, stride, layout) = access(cx, op)?;
    let matrix = cx.converted(MmaStoreOp::new(cx.ir.op(op)).matrix())?;
    cx.ir.create_op(
        spirv::KhrCooperativeMatrixStore,
        &[pointer, matrix, stride],
        &[],
        &[layout],
    );
    cx.erase(op)
}

/// SPIR-V reads integers as unsigned unless the op says otherwise.
fn lower_compute(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    use CooperativeMatrixOperands as Flags;
    let sum = Flags::MATRIX_C_SIGNED_COMPONENTS_KHR | Flags::MATRIX_RESULT_SIGNED_COMPONENTS_KHR;
    let factors = cx.ir.types(operands).zip([
        Flags::MATRIX_A_SIGNED_COMPONENTS_KHR,
        Flags::MATRIX_B_SIGNED_COMPONENTS_KHR,
    ]);
    let signed = factors
        .filter(|(ty, _)| ty.element_or_self().sign() == Some(Sign::Signed))
        .map(|(_, flag)| flag | sum);
    let attrs = signed
        .reduce(Flags::union)
        .map(|flags| ("matrix_operands", flags.attr()));
    cx.replace_with_new(
        op,
        spirv::KhrCooperativeMatrixMulAdd,
        operands,
        attrs.as_slice(),
    )
}

fn lower_elementwise(cx: &mut Cx, op: Op, operands: &[Value]) -> Converted {
    let operation = MmaElementwiseOp::new(cx.ir.op(op)).operation();
    let (kind, arity, takes_floats) = match operation {
        Elementwise::AddF => (spirv::FAdd, 2, true),
        Elementwise::SubF => (spirv::FSub, 2, true),
        Elementwise::MulF => (spirv::FMul, 2, true),
        Elementwise::DivF => (spirv::FDiv, 2, true),
        Elementwise::NegateF => (spirv::FNegate, 1, true),
        Elementwise::ExtF => (spirv::FConvert, 1, true),
        Elementwise::AddI => (spirv::IAdd, 2, false),
        Elementwise::SubI => (spirv::ISub, 2, false),
        Elementwise::MulI => (spirv::IMul, 2, false),
        Elementwise::DivS => (spirv::SDiv, 2, false),
        Elementwise::DivU => (spirv::UDiv, 2, false),
        Elementwise::NegateS => (spirv::SNegate, 1, false),
        Elementwise::MaxF | Elementwise::MinF => {
            return Err(
                "SPIR-V has no minimum or maximum of matrices; work on each thread's elements"
                    .into(),
            );
        }
    };
    let ty = cx.result_type(op)?;
    let fits = |operand: Type| {
        operand.element_or_self().is_float() == takes_floats
            && (operand == ty) != (kind == spirv::FConvert)
    };
    require!(
        operands.len() == arity && cx.ir.types(operands).all(fits),
        "these operands do not suit {}",
        operation.name()
    );
    let splat = |value| {
        Some(
            cx.ir
                .def_of_kind(value, spirv::CompositeConstruct)?
                .operand(0),
        )
    };
    let scaled =
        |(matrix, other): (usize, usize)| Some([operands[matrix], splat(operands[other])?]);
    match (kind == spirv::FMul)
        .then(|| scaled((1, 0)).or_else(|| scaled((0, 1))))
        .flatten()
    {
        Some(factors) => cx.replace_with_new(op, spirv::MatrixTimesScalar, &factors, &[]),
        None => cx.replace_with_new(op, kind, operands, &[]),
    }
}
