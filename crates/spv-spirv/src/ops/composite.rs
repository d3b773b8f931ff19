//! Building composites and taking them apart.

use spv_ir::constraint::{I32_ARRAY_ATTR, prop, variadic};
use spv_ir::{Attr, OpRef, Prop, Result, Type, TypeConstraint, ensure};
use spv_syntax::{OpState, Parser, Printer, Syntax, Token};

use super::shared::*;
use crate::fold;
use crate::types::*;
use crate::views::{PartOp, ShuffleOp};

const INDICES: &[Prop] = &[prop("indices", I32_ARRAY_ATTR)];
const LANES: TypeConstraint = VECTOR.of_kind(BUILTIN_VECTOR);
/// The selector of a component whose value is undefined.
const UNDEFINED_COMPONENT: u64 = 0xffff_ffff;

instructions! {
    CompositeConstruct = op!(=> COMPOSITE)
        .operands(&[variadic("constituents", SPIRV_TYPE)])
        .pure()
        .verify_signature(verify_construct)
        .format("{? {constituents}}{attrs} : ({type constituents}) -> {type result}");
    CompositeExtract = op!(composite: COMPOSITE => SPIRV_TYPE)
        .props(INDICES)
        .pure()
        .verify_signature(verify_extract)
        .fold(fold::composite::extract)
        .syntax(&Syntax::new(parse_extract, print_access));
    CompositeInsert = op!(object: SPIRV_TYPE, composite: COMPOSITE => COMPOSITE)
        .props(INDICES)
        .pure()
        .verify_signature(verify_insert)
        .syntax(&Syntax::new(parse_insert, print_access));
    VectorExtractDynamic = op!(vector: LANES, index: INTEGER => SCALAR)
        .pure()
        .derive_type("result", "vector", Type::element, "type of 'result' matches element type of 'vector'")
        .format(" {vector}[{index}]{attrs} : {type vector}, {type index}");
    VectorInsertDynamic = op!(vector: LANES, component: SCALAR, index: INTEGER => LANES)
        .pure()
        .derive_type("component", "vector", Type::element, "type of 'component' matches element type of 'vector'")
        .match_types(&["vector", "result"])
        .format(" {component}, {vector}[{index}]{attrs} : {type vector}, {type index}");
    VectorShuffle = op!(vector1: LANES, vector2: LANES => LANES)
        .props(&[prop("components", I32_ARRAY_ATTR)])
        .pure()
        .verify_signature(verify_shuffle)
        .format("{attrs} {components} {vector1}, {vector2} : {type vector1}, {type vector2} -> {type result}");
}

/// The path of a `CompositeExtract` or a `CompositeInsert`.
pub(crate) fn indices(op: OpRef) -> impl Iterator<Item = i64> + use<> {
    PartOp::new(op)
        .indices()
        .as_array()
        .unwrap_or_default()
        .iter()
        .filter_map(|index| index.as_i64())
}

/// The type of the part of `ty` that `path` leads to.
fn part_type(ty: Type, path: Attr) -> std::result::Result<Type, String> {
    let path = path
        .as_array()
        .ok_or("expected a 32-bit integer array attribute for 'indices'")?;
    if path.is_empty() {
        return Err("expected at least one index for spirv.CompositeExtract".into());
    }
    path.iter().try_fold(ty, |ty, index| {
        let index = index
            .as_i64()
            .ok_or_else(|| format!("expected an 32-bit integer for index, but found '{index}'"))?;
        if !is_composite(ty) {
            return Err(format!(
                "cannot extract from non-composite type '{ty}' with index {index}"
            ));
        }
        let within = u32::try_from(index)
            .ok()
            .filter(|&index| member_count(ty).is_none_or(|count| index < count));
        within
            .and_then(|index| member_type(ty, index as usize))
            .ok_or_else(|| format!("index {index} out of bounds for '{ty}'"))
    })
}

/// Reads `[indices] {attrs} : type`.
fn parse_path(p: &mut Parser, state: &mut OpState) -> Result<(Attr, Type)> {
    let path = p.attr()?;
    state.set_attr("indices", path);
    p.op_attrs(state)?;
    p.expect(Token::Colon)?;
    Ok((path, p.ty()?))
}

fn parse_extract(p: &mut Parser, state: &mut OpState) -> Result {
    let composite = p.operand()?;
    let loc = p.loc();
    let (path, ty) = parse_path(p, state)?;
    state.operands.push(p.resolve(composite, ty)?);
    state
        .results
        .push(part_type(ty, path).map_err(|message| p.op_error(loc, message))?);
    Ok(())
}

fn parse_insert(p: &mut Parser, state: &mut OpState) -> Result {
    let loc = p.loc();
    let operands = p.operand_array::<2>()?;
    let (_, object) = parse_path(p, state)?;
    p.expect_keyword("into")?;
    let composite = p.ty()?;
    state.results.push(composite);
    p.resolve_each(&operands, &[object, composite], loc, &mut state.operands)
}

fn print_access(p: &mut Printer, op: OpRef) {
    p.str(" ")
        .values(op.operands())
        .attr(PartOp::new(op).indices())
        .op_attrs(op, &["indices"]);
    p.str(" : ").ty(op.operand_type(0));
    if op.is(CompositeInsert) {
        p.str(" into ").ty(op.operand_type(1));
    }
}

fn verify_extract(op: OpRef) -> Result {
    let part = part_type(op.operand_type(0), PartOp::new(op).indices())
        .map_err(|message| op.error(message))?;
    let result = op.result_type(0);
    ensure!(
        op,
        part == result,
        "invalid result type: expected '{part}' but provided '{result}'"
    );
    Ok(())
}

fn verify_insert(op: OpRef) -> Result {
    let object = op.operand_type(0);
    let composite = op.operand_type(1);
    let result = op.result_type(0);
    let part =
        part_type(composite, PartOp::new(op).indices()).map_err(|message| op.error(message))?;
    ensure!(
        op,
        part == object,
        "object operand type should be '{part}', but found '{object}'"
    );
    ensure!(
        op,
        composite == result,
        "result type should be the same as the composite type, but found '{composite}' vs '{result}'"
    );
    Ok(())
}

fn verify_construct(op: OpRef) -> Result {
    let ty = op.result_type(0);
    let given = op.operands().len() as u64;
    let check_count = |wanted: u64, given: u64| {
        ensure!(
            op,
            wanted == given,
            "has incorrect number of operands: expected {wanted}, but provided {given}"
        );
        Ok(())
    };
    if ty.is::<CoopMatrixType>() {
        check_count(1, given)?;
    } else if member_count(ty).map(u64::from) != Some(given) {
        // A vector may be put together from shorter ones.
        ensure!(
            op,
            ty.is_vector(),
            "expected to return a vector or cooperative matrix when the number of constituents is less than what the \
             result needs"
        );
        for part in op.operand_types() {
            ensure!(
                op,
                part.is_vector() || part.is_scalar(),
                "operand type mismatch: expected operand to have a scalar or vector type, but provided '{part}'"
            );
            let wanted = ty.element_or_self();
            let found = part.element_or_self();
            ensure!(
                op,
                wanted == found,
                "operand element type mismatch: expected to be '{wanted}', but provided '{found}'"
            );
        }
        return check_count(lanes(ty), op.operand_types().map(lanes).sum());
    }
    for (index, found) in op.operand_types().enumerate() {
        let wanted = member_type(ty, index).unwrap_or(ty);
        ensure!(
            op,
            wanted == found,
            "operand type mismatch: expected operand type '{wanted}', but provided '{found}'"
        );
    }
    Ok(())
}

fn verify_shuffle(op: OpRef) -> Result {
    check_element_types(
        op,
        &[op.operand_type(0), op.operand_type(1)],
        "vector1, vector2",
    )?;
    let selectors = ShuffleOp::new(op)
        .components()
        .as_array()
        .unwrap_or_default();
    let count = lanes(op.result_type(0));
    let given = selectors.len() as u64;
    ensure!(
        op,
        count == given,
        "result type element count ({count}) mismatch with the number of component selectors ({given})"
    );
    let total: u64 = op.operand_types().map(lanes).sum();
    for selector in selectors.iter().filter_map(|selector| selector.as_u64()) {
        ensure!(
            op,
            selector < total || selector == UNDEFINED_COMPONENT,
            "component selector {selector} out of range: expected to be in [0, {total}) or 0xffffffff"
        );
    }
    Ok(())
}
