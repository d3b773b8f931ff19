//! The `bufferization` dialect: the ops that stand between tensors and memrefs.

use spv_ir::constraint::*;
use spv_ir::{
    Attr, DYNAMIC, Dialect, Effects, Fold, NamedAttr, OP, OpRef, Prop, Result, Traits, Type, Value,
    ensure, ensure_plain, ops, view,
};
use spv_syntax::{OpState, Parser, Printer, Syntax, Token};

use crate::tensor::{ANY_TENSOR, RANKED, shape, verify_dynamic_sizes};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    verify_op_attr,
    verify_arg_attr,
    ..Dialect::named("bufferization")
};

/// The attribute of a function's argument that says whether its buffer may be written.
const WRITABLE_ARGUMENT: &str = "bufferization.writable";

const BUFFER: TypeConstraint = TypeConstraint::new(
    "ranked or unranked memref of any type values",
    Type::is_memref,
);
const RESTRICT: Prop = prop("restrict", UNIT_ATTR).optional();
const WRITABLE: Prop = prop("writable", UNIT_ATTR).optional();

ops! { "bufferization" in DIALECT;
    AllocTensor "alloc_tensor" = OP
        .operands(&[variadic("dynamicSizes", INDEX), optional("copy", RANKED), optional("size_hint", INDEX)])
        .results(&[one("result", RANKED)])
        .props(&[prop("memory_space", ANY_ATTR).optional(), SEGMENTS])
        .effects(Effects::ALLOCATE)
        .syntax(&Syntax::new(parse_alloc, print_alloc))
        .verify_signature(verify_alloc);
    Clone "clone" = OP
        .operands(&[one("input", BUFFER)])
        .results(&[one("output", BUFFER)])
        .effects(Effects::READ.with(Effects::ALLOCATE))
        .format(" {input}{attrs} : {type input} to {type output}");
    ToTensor "to_tensor" = OP
        .operands(&[one("buffer", BUFFER)])
        .results(&[one("result", ANY_TENSOR)])
        .props(&[RESTRICT, WRITABLE])
        .effects(Effects::READ)
        .format(" {buffer}{? restrict{flag restrict}}{? writable{flag writable}}{attrs} : {type buffer} to {type result}")
        .verify_signature(verify_conversion);
    ToBuffer "to_buffer" = OP
        .operands(&[one("tensor", ANY_TENSOR)])
        .results(&[one("buffer", BUFFER)])
        .props(&[prop("read_only", UNIT_ATTR).optional()])
        .pure()
        .format(" {tensor}{? read_only{flag read_only}}{attrs} : {type tensor} to {type buffer}")
        .verify_signature(verify_conversion)
        .fold(fold_to_buffer);
    MaterializeInDestination "materialize_in_destination" = OP
        .operands(&[one("source", ANY_TENSOR), one("dest", ANY)])
        .results(&[optional("result", ANY_TENSOR)])
        .props(&[RESTRICT, WRITABLE])
        .effects(Effects::ON_MEMREFS)
        .format(" {source} in{? restrict{flag restrict}}{? writable{flag writable}} {dest}{attrs} : {signature}")
        .verify_signature(verify_materialize);
}

view! {
    /// A new tensor, which is a copy or is undefined.
    pub AllocTensorOp for AllocTensor {
        dynamic_sizes: [Value], copy: Option<Value>, size_hint: Option<Value>, memory_space: Option<Attr>,
    }
    /// A copy of a memref.
    pub CloneOp for Clone { input: Value }
    /// The contents of a memref.
    pub ToTensorOp for ToTensor { buffer: Value, restrict: bool, writable: bool }
    /// A memref that holds a tensor.
    pub ToBufferOp for ToBuffer { tensor: Value, read_only: bool }
    /// The placing of a tensor in a given tensor or memref.
    pub MaterializeOp for MaterializeInDestination { source: Value, dest: Value, restrict: bool, writable: bool }
}

fn parse_alloc(p: &mut Parser, state: &mut OpState) -> Result {
    let sizes = p.operands_in(Token::LeftParen)?;
    let mut copy = None;
    if p.eat_keyword("copy") {
        p.expect(Token::LeftParen)?;
        copy = Some(p.operand()?);
        p.expect(Token::RightParen)?;
    }
    let mut hint = None;
    if p.eat_keyword("size_hint") {
        p.expect(Token::Equal)?;
        hint = Some(p.operand()?);
    }
    p.op_attrs(state)?;
    let ty = p.colon_type()?;
    state.results.push(ty);
    state.set_segments([sizes.len(), copy.iter().len(), hint.iter().len()]);
    p.resolve_all(&sizes, Type::INDEX, &mut state.operands)?;
    p.resolve_all(copy.as_slice(), ty, &mut state.operands)?;
    p.resolve_all(hint.as_slice(), Type::INDEX, &mut state.operands)
}

fn print_alloc(p: &mut Printer, op: OpRef) {
    p.str("(")
        .values(AllocTensorOp::new(op).dynamic_sizes())
        .str(")");
    if let Some(copy) = AllocTensorOp::new(op).copy() {
        p.str(" copy(").value(copy).str(")");
    }
    if let Some(hint) = AllocTensorOp::new(op).size_hint() {
        p.str(" size_hint=").value(hint);
    }
    p.op_attrs(op, &[]).str(" : ").ty(op.result_type(0));
}

fn verify_alloc(op: OpRef) -> Result {
    let Some(copy) = AllocTensorOp::new(op).copy() else {
        return verify_dynamic_sizes(op);
    };
    ensure_plain!(
        op,
        AllocTensorOp::new(op).dynamic_sizes().is_empty(),
        "dynamic sizes not needed when copying a tensor"
    );
    ensure_plain!(
        op,
        op.ir.ty(copy) == op.result_type(0),
        "expected that `copy` and return type match"
    );
    Ok(())
}

fn verify_conversion(op: OpRef) -> Result {
    let source = op.operand_type(0);
    let result = op.result_type(0);
    let problem = if source.shape() != result.shape() {
        "shapes do not match"
    } else if source.element() != result.element() {
        "element types do not match"
    } else {
        return Ok(());
    };
    Err(op
        .plain_error(problem)
        .and(op.error("failed to verify that specified tensor and buffer types match")))
}

/// to_buffer(to_tensor(m)) = m
fn fold_to_buffer(op: OpRef) -> Option<Fold> {
    let buffer = ToTensorOp::of(op.ir.def(ToBufferOp::new(op).tensor())?)?.buffer();
    (op.ir.ty(buffer) == op.result_type(0)).then(|| buffer.into())
}

fn verify_materialize(op: OpRef) -> Result {
    let source = op.ir.ty(MaterializeOp::new(op).source());
    let dest = op.ir.ty(MaterializeOp::new(op).dest());
    ensure!(
        op,
        dest.is_tensor() || dest.is_memref(),
        "'dest' must be a tensor or a memref"
    );
    if dest.is_tensor() {
        ensure!(
            op,
            op.results().len() == 1,
            "tensor 'dest' implies exactly one tensor result"
        );
        ensure!(
            op,
            op.result_type(0) == dest,
            "result and 'dest' types must match"
        );
        ensure!(
            op,
            !MaterializeOp::new(op).restrict(),
            "'restrict' is valid only for memref destinations"
        );
    } else {
        ensure!(
            op,
            op.results().len() == 0,
            "memref 'dest' implies zero results"
        );
    }
    ensure!(
        op,
        MaterializeOp::new(op).writable() == dest.is_memref(),
        "'writable' must be specified if and only if the destination is of memref type"
    );
    ensure!(
        op,
        source.element() == dest.element(),
        "requires the same element type for source and destination"
    );
    ensure!(
        op,
        source.rank().is_some() == dest.rank().is_some(),
        "source/destination shapes are incompatible"
    );
    ensure!(
        op,
        source.rank() == dest.rank(),
        "rank mismatch between source and destination shape"
    );
    let agrees = |(&a, &b): (&i64, &i64)| a == b || a == DYNAMIC || b == DYNAMIC;
    ensure!(
        op,
        shape(source).iter().zip(shape(dest)).all(agrees),
        "source/destination shapes are incompatible"
    );
    Ok(())
}

fn verify_op_attr(op: OpRef, (name, _): NamedAttr) -> Result {
    ensure_plain!(
        op,
        name == "bufferization.manual_deallocation",
        "attribute '\"{name}\"' not supported as an op attribute by the bufferization dialect"
    );
    ensure!(
        op,
        op.effects().has_any(Effects::ALLOCATE.with(Effects::FREE)),
        "attribute '{name}' can be used only on ops that have an allocation and/or free side effect"
    );
    Ok(())
}

fn verify_arg_attr(op: OpRef, _: usize, (name, value): NamedAttr) -> Result {
    ensure_plain!(
        op,
        op.has(Traits::FUNCTION),
        "expected '{name}' to be used on function-like operations"
    );
    match name {
        WRITABLE_ARGUMENT => {
            ensure_plain!(
                op,
                value.as_bool().is_some(),
                "'{name}' is expected to be a boolean attribute"
            );
            ensure_plain!(
                op,
                op.entry(0).is_some(),
                "'{name}' is invalid on external functions"
            );
        }
        "bufferization.access" => {
            let is_known = |access: Attr| {
                matches!(
                    access.as_str(),
                    Some("none" | "read" | "write" | "read-write")
                )
            };
            ensure_plain!(op, is_known(value), "invalid value for '{name}'");
        }
        "bufferization.buffer_layout" => {}
        _ => {
            let message = format!(
                "attribute '\"{name}\"' not supported as a region arg attribute by the bufferization dialect"
            );
            return Err(op.plain_error(message));
        }
    }
    Ok(())
}
