//! The table of `tensor` ops.

use spv_ir::constraint::*;
use spv_ir::{Attr, Effects, OP, OpDef, Prop, Traits, Type, ops};
use spv_syntax::Syntax;

use super::{DIALECT, fold, syntax, verify};
use crate::memref::REASSOCIATION;
use crate::memref::syntax::{parse_expand, print_expand};

fn is_ranked(ty: Type) -> bool {
    ty.is_tensor() && ty.rank().is_some()
}

const fn ranked(phrase: &'static str, accepts: fn(Type) -> bool) -> TypeConstraint {
    TypeConstraint::new(phrase, accepts).of_kind(("builtin.tensor", is_ranked))
}

fn holds_indices(ty: Type) -> bool {
    is_ranked(ty) && (ty.element_or_self().is_signless_int() || ty.element() == Some(Type::INDEX))
}

pub(crate) const RANKED: TypeConstraint = ranked("ranked tensor of any type values", is_ranked);
pub(crate) const ANY_TENSOR: TypeConstraint =
    TypeConstraint::new("tensor of any type values", Type::is_tensor)
        .of_kind(("", Type::is_tensor));
const STATIC: TypeConstraint = ranked("statically shaped tensor of any type values", |ty| {
    is_ranked(ty) && !super::shape(ty).contains(&spv_ir::DYNAMIC)
});
const WITH_DIMENSIONS: TypeConstraint =
    TypeConstraint::new("non-0-ranked or unranked tensor", |ty| {
        ty.is_tensor() && ty.rank() != Some(0)
    });
const NUMBERS: TypeConstraint = TypeConstraint::new(
    "tensor of signless integer or unsigned integer or signed integer or floating-point values",
    |ty| ty.is_tensor() && ty.element_or_self().bits().is_some(),
);
const COORDINATES: TypeConstraint = ranked(
    "ranked tensor of signless integer or index values",
    holds_indices,
);
const SHAPE: TypeConstraint = ranked("1D tensor of signless integer or index values", |ty| {
    holds_indices(ty) && ty.rank() == Some(1)
});

const UNIQUE: Prop = prop("unique", UNIT_ATTR).optional();

/// An op whose result prints under the op's own name.
const SELF_NAMED: OpDef = OP
    .pure()
    .name_results(|op, _, name| name.push_str(&op.kind().name()["tensor.".len()..]));

const SLICE: OpDef = OP
    .props(&[
        prop("static_offsets", DENSE_I64_ARRAY_ATTR),
        prop("static_sizes", DENSE_I64_ARRAY_ATTR),
        prop("static_strides", DENSE_I64_ARRAY_ATTR),
        SEGMENTS,
    ])
    .pure()
    .syntax(&Syntax::new(syntax::parse_slice, syntax::print_slice))
    .verify(verify::slice);

const INSERTION: OpDef = SLICE.operands(&[
    one("source", RANKED),
    one("dest", RANKED),
    variadic("offsets", INDEX),
    variadic("sizes", INDEX),
    variadic("strides", INDEX),
]);

/// An op whose body computes an element from its indices.
const GENERATOR: OpDef = OP
    .results(&[one("result", RANKED)])
    .regions(&["body"])
    .implicit_terminator(Yield)
    .effects(Effects::NESTED);

ops! { "tensor" in DIALECT;
    Empty "empty" = OP
        .operands(&[variadic("dynamicSizes", INDEX)])
        .results(&[one("result", RANKED)])
        .pure()
        .format("({dynamicSizes}){attrs} : {type result}")
        .verify_signature(verify::dynamic_sizes);
    Splat "splat" = SELF_NAMED
        .operands(&[one("input", ANY), variadic("dynamicSizes", INDEX)])
        .results(&[one("aggregate", RANKED)])
        .derive_type("input", "aggregate", Type::element, "operand type matches element type of result")
        .format(" {input}{?[{dynamicSizes}]}{attrs} : {type aggregate}")
        .verify_signature(verify::dynamic_sizes)
        .fold(fold::splat);
    FromElements "from_elements" = SELF_NAMED
        .operands(&[variadic("elements", ANY)])
        .results(&[one("result", STATIC)])
        .syntax(&Syntax::new(syntax::parse_from_elements, syntax::print_from_elements))
        .verify_signature(verify::from_elements)
        .fold(fold::from_elements);
    Generate "generate" = GENERATOR
        .operands(&[variadic("dynamicExtents", INDEX)])
        .name_results(|_, _, name| name.push_str("generated"))
        .format("{? {dynamicExtents}} {body}{attrs} : {type result}")
        .verify(verify::dynamic_sizes)
        .verify_regions(verify::generate_body);
    Pad "pad" = GENERATOR
        .operands(&[one("source", RANKED), variadic("low", INDEX), variadic("high", INDEX)])
        .props(&[
            prop("static_low", DENSE_I64_ARRAY_ATTR),
            prop("static_high", DENSE_I64_ARRAY_ATTR),
            prop("nofold", UNIT_ATTR).optional(),
            SEGMENTS,
        ])
        .name_results(|_, _, name| name.push_str("padded"))
        .syntax(&Syntax::new(syntax::parse_pad, syntax::print_pad))
        .verify(verify::pad)
        .verify_regions(verify::pad_body);
    Yield "yield" = OP
        .operands(&[one("value", ANY)])
        .parents(&[Generate, Pad])
        .terminator()
        .traits(Traits::RETURN)
        .pure()
        .format(" {value}{attrs} : {type value}");
    Concat "concat" = SELF_NAMED
        .operands(&[variadic("inputs", RANKED)])
        .results(&[one("result", RANKED)])
        .props(&[prop("dim", I64_ATTR)])
        .format(" dim({dim}) {inputs}{attrs} : {signature}")
        .verify_signature(verify::concat)
        .fold(|op| if op.operands().len() == 1 { fold::same_type(op) } else { None });

    Dim "dim" = SELF_NAMED
        .operands(&[one("source", WITH_DIMENSIONS), one("index", INDEX)])
        .results(&[one("result", INDEX)])
        .format("{attrs} {source}, {index} : {type source}")
        .speculatable_if(crate::interfaces::memory::dimension_exists)
        .fold(fold::dim);
    Rank "rank" = SELF_NAMED
        .operands(&[one("tensor", ANY_TENSOR)])
        .results(&[one("result", INDEX)])
        .format(" {tensor}{attrs} : {type tensor}")
        .fold(|op| Some(Attr::index(op.operand_type(0).rank()? as i64).into()));
    Extract "extract" = OP
        .operands(&[one("tensor", RANKED), variadic("indices", INDEX)])
        .results(&[one("result", ANY)])
        .pure()
        .derive_type("result", "tensor", Type::element, "result type matches element type of tensor")
        .name_results(|_, _, name| name.push_str("extracted"))
        .format(" {tensor}[{indices}]{attrs} : {type tensor}")
        .verify_signature(verify::extract)
        .fold(fold::extract);
    Insert "insert" = OP
        .operands(&[one("scalar", ANY), one("dest", RANKED), variadic("indices", INDEX)])
        .results(&[one("result", RANKED)])
        .pure()
        .derive_type("result", "dest", Some, "result type matches type of dest")
        .derive_type("scalar", "dest", Type::element, "scalar type matches element type of dest")
        .name_results(|_, _, name| name.push_str("inserted"))
        .format(" {scalar} into {dest}[{indices}]{attrs} : {type dest}")
        .verify_signature(verify::insert);
    Gather "gather" = SELF_NAMED
        .operands(&[one("source", RANKED), one("indices", COORDINATES)])
        .results(&[one("result", RANKED)])
        .props(&[prop("gather_dims", DENSE_I64_ARRAY_ATTR), UNIQUE])
        .syntax(&Syntax::new(syntax::parse_indexed, syntax::print_indexed))
        .verify_signature(verify::indexed);
    Scatter "scatter" = SELF_NAMED
        .operands(&[one("source", RANKED), one("dest", RANKED), one("indices", COORDINATES)])
        .results(&[one("result", RANKED)])
        .props(&[prop("scatter_dims", DENSE_I64_ARRAY_ATTR), UNIQUE])
        .syntax(&Syntax::new(syntax::parse_indexed, syntax::print_indexed))
        .verify_signature(verify::indexed);

    ExtractSlice "extract_slice" = SLICE
        .operands(&[one("source", RANKED), variadic("offsets", INDEX), variadic("sizes", INDEX), variadic("strides", INDEX)])
        .results(&[one("result", RANKED)])
        .name_results(|_, _, name| name.push_str("extracted_slice"))
        .fold(fold::whole_slice);
    InsertSlice "insert_slice" = INSERTION
        .results(&[one("result", RANKED)])
        .derive_type("result", "dest", Some, "expected result type to match dest type")
        .name_results(|_, _, name| name.push_str("inserted_slice"))
        .fold(fold::whole_slice);
    ParallelInsertSlice "parallel_insert_slice" = INSERTION.effects(Effects::UNKNOWN).verify(verify::in_parallel);

    Cast "cast" = SELF_NAMED
        .operands(&[one("source", ANY_TENSOR)])
        .results(&[one("dest", ANY_TENSOR)])
        .format(" {source}{attrs} : {type source} to {type dest}")
        .verify_signature(verify::cast)
        .fold(fold::round_trip);
    Bitcast "bitcast" = OP
        .operands(&[one("source", NUMBERS)])
        .results(&[one("dest", NUMBERS)])
        .pure()
        .format(" {source}{attrs} : {type source} to {type dest}")
        .verify_signature(verify::cast)
        .fold(fold::round_trip);
    Reshape "reshape" = SELF_NAMED
        .operands(&[one("source", ANY_TENSOR), one("shape", SHAPE)])
        .results(&[one("result", ANY_TENSOR)])
        .format(" {source}({shape}){attrs} : {signature}")
        .verify_signature(verify::reshape);
    CollapseShape "collapse_shape" = OP
        .operands(&[one("src", RANKED)])
        .results(&[one("result", RANKED)])
        .props(&[REASSOCIATION])
        .pure()
        .name_results(|_, _, name| name.push_str("collapsed"))
        .format(" {src} {reassociation}{attrs} : {type src} into {type result}")
        .verify_signature(verify::collapse)
        .fold(fold::regroup);
    ExpandShape "expand_shape" = OP
        .operands(&[one("src", RANKED), variadic("output_shape", INDEX)])
        .results(&[one("result", RANKED)])
        .props(&[REASSOCIATION, prop("static_output_shape", DENSE_I64_ARRAY_ATTR)])
        .pure()
        .name_results(|_, _, name| name.push_str("expanded"))
        .syntax(&Syntax::new(parse_expand, print_expand))
        .verify_signature(verify::expand)
        .fold(fold::regroup);
}
