//! The table of `vector` ops.

use spv_ir::constraint::*;
use spv_ir::{AffineMap, Attr, Effects, OP, OpDef, Prop, Traits, Type, enums, ops};
use spv_syntax::Syntax;

use super::{DIALECT, canonicalize, fold, forwarding, mask, reshaping, syntax, transfer, verify};
use crate::arith::FASTMATH_PROP;
use crate::family::Family;
use crate::memref::{ACCESS_PROPS, MEMREF, fold_casts};

enums! {
    pub CombiningKind, COMBINING_KIND = "vector" "kind" Angled,
        "::mlir::vector::CombiningKind" "Vector_CombiningKindAttr" {
        Add "add", Mul "mul", MinUI "minui", MinSI "minsi", MinNumF "minnumf", MaxUI "maxui", MaxSI "maxsi",
        MaxNumF "maxnumf", And "and", Or "or", Xor "xor", MaximumF "maximumf", MinimumF "minimumf",
    }
    pub Punctuation, PUNCTUATION = "vector" "punctuation" Angled,
        "::mlir::vector::PrintPunctuation" "Vector_PrintPunctuation" {
        Nothing "no_punctuation", NewLine "newline", Comma "comma", Open "open", Close "close",
    }
}

pub(super) const fn vector(phrase: &'static str, accepts: fn(Type) -> bool) -> TypeConstraint {
    TypeConstraint::new(phrase, accepts).of_kind(("builtin.vector", Type::is_vector))
}

pub(crate) const VECTOR: TypeConstraint = vector("vector of any type values", Type::is_vector);
pub(super) const RANKED: TypeConstraint = vector("vector of any type values", |ty| {
    ty.is_vector() && ty.rank() != Some(0)
});
pub(super) const FIXED: TypeConstraint = vector("fixed-length vector of any type values", |ty| {
    ty.is_vector() && !ty.is_scalable()
});
const FLOATS: TypeConstraint = vector("vector of floating-point values", |ty| {
    ty.is_vector() && ty.element_or_self().is_float()
});
const INDICES: TypeConstraint = vector("vector of index values of ranks 1", |ty| {
    ty.is_vector() && ty.rank() == Some(1) && ty.element() == Some(Type::INDEX)
});
const PRINTABLE: TypeConstraint = TypeConstraint::new("", |ty| ty.is_vector() || ty.is_scalar());

pub(super) const KIND: AttrConstraint = AttrConstraint::of_enum(
    "Kind of combining function for contractions and reductions",
    &COMBINING_KIND,
);
const ENDING: AttrConstraint = AttrConstraint::of_enum(
    "Punctuation for separating vectors or vector elements",
    &PUNCTUATION,
);
const POSITION: &[Prop] = &[prop("static_position", DENSE_I64_ARRAY_ATTR)];

/// An op that rearranges the elements of its operands into one vector.
const REARRANGE: OpDef = OP
    .results(&[one("result", VECTOR)])
    .pure()
    .fold(fold::rearrangement);
const CAST: OpDef = REARRANGE
    .operands(&[one("source", VECTOR)])
    .format(" {source}{attrs} : {type source} to {type result}");

pub(super) const BOOL_VECTOR: TypeConstraint =
    vector("vector of 1-bit signless integer values", |ty| {
        ty.is_vector() && ty.element() == Some(Type::I1)
    });
/// A mask, which has at least one dimension.
pub(super) const MASK: TypeConstraint = TypeConstraint {
    accepts: |ty| (BOOL_VECTOR.accepts)(ty) && ty.rank() != Some(0),
    ..BOOL_VECTOR
};
const SHAPED: TypeConstraint =
    TypeConstraint::new("shaped of any type values", |ty| ty.element().is_some());
pub(super) const TENSOR_RESULT: Slot = optional(
    "result",
    TypeConstraint::new("ranked tensor of any type values", |ty| {
        ty.is_tensor() && ty.rank().is_some()
    }),
);
const BOOLS: AttrConstraint = ARRAY_ATTR.such_that("1-bit boolean array attribute", |attr| {
    attr.as_array()
        .is_some_and(|flags| flags.iter().all(|flag| flag.as_bool().is_some()))
});
const TRANSFER: OpDef = OP
    .props(&[
        prop(
            "permutation_map",
            AttrConstraint::new("AffineMap attribute", Attr::is::<AffineMap>),
        ),
        prop("in_bounds", BOOLS),
        SEGMENTS,
    ])
    .syntax(&Syntax::new(transfer::parse, transfer::print))
    .verify(transfer::verify)
    .fold(forwarding::fold);

ops! { "vector" in DIALECT;
    Broadcast "broadcast" = CAST
        .operands(&[one("source", ANY)])
        .verify_signature(verify::broadcast)
        .canonicalize(&[canonicalize::merge_broadcasts, reshaping::broadcast_uncast]);
    FromElements "from_elements" = REARRANGE
        .operands(&[variadic("elements", ANY)])
        .results(&[one("dest", FIXED)])
        .syntax(&Syntax::new(syntax::parse_from_elements, syntax::print_elements))
        .verify(|op| verify::elements(op, "dest", op.result_type(0), op.operand_types()))
        .canonicalize(&[canonicalize::to_broadcast, canonicalize::to_shape_cast]);
    ToElements "to_elements" = OP
        .operands(&[one("source", VECTOR)])
        .results(&[variadic("elements", ANY)])
        .pure()
        .syntax(&Syntax::new(syntax::parse_to_elements, syntax::print_elements))
        .verify(|op| verify::elements(op, "source", op.source_type(), op.result_types()))
        .fold(fold::to_elements)
        .canonicalize(&[reshaping::elements_of_broadcast]);
    Step "step" = OP.results(&[one("result", INDICES)]).pure().format("{attrs} : {type result}").canonicalize(&[mask::settle_comparisons]);

    Extract "extract" = OP
        .operands(&[one("source", VECTOR), variadic("dynamic_position", INDEX)])
        .results(&[one("result", ANY)])
        .props(POSITION)
        .pure()
        .syntax(&Syntax::new(syntax::parse_extract, syntax::print_extract))
        .verify_signature(verify::extract)
        .fold(fold::extract)
        .canonicalize(&[reshaping::extract_from_broadcast, mask::rearrange_mask, reshaping::extract_all_of_cast, canonicalize::regroup_elements]);
    Insert "insert" = REARRANGE
        .operands(&[one("valueToStore", ANY), one("dest", VECTOR), variadic("dynamic_position", INDEX)])
        .props(POSITION)
        .match_types(&["dest", "result"])
        .syntax(&Syntax::new(syntax::parse_insert, syntax::print_insert))
        .verify_signature(verify::insert)
        .fold(fold::insert)
        .canonicalize(&[canonicalize::insert_everything, canonicalize::to_broadcast, canonicalize::gather_inserts]);
    ExtractStridedSlice "extract_strided_slice" = CAST
        .operands(&[one("source", RANKED)])
        .results(&[one("result", TypeConstraint { kind: None, ..RANKED })])
        .props(&[prop("offsets", I64_ARRAY_ATTR), prop("sizes", I64_ARRAY_ATTR), prop("strides", I64_ARRAY_ATTR)])
        .verify(verify::extract_slice)
        .fold(fold::extract_slice)
        .canonicalize(&[
            mask::rearrange_mask, canonicalize::to_broadcast, reshaping::slice_of_insert, reshaping::slice_of_slice,
            reshaping::slice_of_broadcast, reshaping::slice_to_extract,
        ]);
    InsertStridedSlice "insert_strided_slice" = REARRANGE
        .operands(&[one("valueToStore", RANKED), one("dest", RANKED)])
        .results(&[one("result", RANKED)])
        .props(&[prop("offsets", I64_ARRAY_ATTR), prop("strides", I64_ARRAY_ATTR)])
        .match_types(&["dest", "result"])
        .format(" {valueToStore}, {dest}{attrs} : {type valueToStore} into {type dest}")
        .verify(verify::insert_slice)
        .fold(fold::unchanged)
        .canonicalize(&[canonicalize::to_broadcast, canonicalize::to_constant, canonicalize::reinsert_slice]);

    Shuffle "shuffle" = REARRANGE
        .operands(&[one("v1", FIXED), one("v2", FIXED)])
        .results(&[one("vector", RANKED)])
        .props(&[prop("mask", DENSE_I64_ARRAY_ATTR)])
        .syntax(&Syntax::new(syntax::parse_shuffle, syntax::print_shuffle))
        .verify_signature(verify::shuffle)
        .canonicalize(&[canonicalize::to_broadcast, canonicalize::to_interleave]);
    Interleave "interleave" = OP
        .operands(&[one("lhs", VECTOR), one("rhs", VECTOR)])
        .results(&[one("result", RANKED)])
        .pure()
        .match_types(&["lhs", "rhs"])
        .derive_type("result", "lhs", verify::doubled, "type of 'result' is double the width of the inputs")
        .format(" {lhs}, {rhs}{attrs} : {type lhs} -> {type result}")
        .canonicalize(&[canonicalize::to_constant]);
    Deinterleave "deinterleave" = OP
        .operands(&[one("source", RANKED)])
        .results(&[one("res1", RANKED), one("res2", RANKED)])
        .pure()
        .traits(Traits::NAMED_RESULTS)
        .syntax(&Syntax::new(syntax::parse_deinterleave, syntax::print_deinterleave))
        .verify(verify::deinterleave);
    Transpose "transpose" = REARRANGE
        .operands(&[one("vector", VECTOR)])
        .props(&[prop("permutation", DENSE_I64_ARRAY_ATTR)])
        .syntax(&Syntax::new(syntax::parse_transpose, syntax::print_transpose))
        .verify(verify::transpose)
        .canonicalize(&[
            mask::rearrange_mask, canonicalize::merge_transposes, canonicalize::to_broadcast, canonicalize::regroup_elements,
            reshaping::transpose_of_broadcast, reshaping::transpose_of_cast,
        ]);
    ShapeCast "shape_cast" =
        CAST.verify(verify::shape_cast)
        .fold(fold::shape_cast)
        .canonicalize(&[mask::rearrange_mask, canonicalize::to_broadcast, reshaping::cast_of_broadcast]);
    BitCast "bitcast" = CAST.verify(verify::bitcast).fold(fold::bitcast);

    Fma "fma" = OP
        .operands(&[one("lhs", FLOATS), one("rhs", FLOATS), one("acc", FLOATS)])
        .results(&[one("result", FLOATS)])
        .pure()
        .match_types(&["lhs", "rhs", "acc", "result"])
        .elementwise()
        .format(" {lhs}, {rhs}, {acc}{attrs} : {type lhs}");
    Reduction "reduction" = OP
        .operands(&[one("vector", VECTOR), optional("acc", ANY)])
        .results(&[one("dest", ANY)])
        .props(&[prop("kind", KIND), FASTMATH_PROP])
        .pure()
        .derive_type("acc", "dest", Some, "dest and acc have the same type")
        .format(" {kind}, {vector}{?, {acc}}{? fastmath{fastmath}}{attrs} : {type vector} into {type dest}")
        .verify_signature(verify::reduction)
        .canonicalize(&[canonicalize::reduce_one_element]);

    Load "load" = OP
        .operands(&[one("base", MEMREF), variadic("indices", INDEX)])
        .results(&[one("result", VECTOR)])
        .props(ACCESS_PROPS)
        .format(" {base}[{indices}]{attrs} : {type base}, {type result}")
        .verify_signature(verify::access)
        .fold(fold_casts)
        .reads("base");
    Store "store" = OP
        .operands(&[one("valueToStore", VECTOR), one("base", MEMREF), variadic("indices", INDEX)])
        .props(ACCESS_PROPS)
        .format(" {valueToStore}, {base}[{indices}]{attrs} : {type base}, {type valueToStore}")
        .verify_signature(verify::access)
        .fold(fold_casts)
        .writes("base");
    TransferRead "transfer_read" = TRANSFER
        .operands(&[one("base", SHAPED), variadic("indices", INDEX), one("padding", ANY), optional("mask", MASK)])
        .results(&[one("vector", VECTOR)])
        .effects(Effects::NOT_ON_TENSORS)
        .reads("base")
        .canonicalize(&[forwarding::read_written_vector]);
    TransferWrite "transfer_write" = TRANSFER
        .operands(&[one("valueToStore", VECTOR), one("base", SHAPED), variadic("indices", INDEX), optional("mask", MASK)])
        .results(&[TENSOR_RESULT])
        .effects(Effects::NOT_ON_TENSORS)
        .writes("base")
        .canonicalize(&[forwarding::write_what_was_read, forwarding::skip_overwritten]);
    TypeCast "type_cast" = OP
        .operands(&[one("memref", crate::memref::STATIC)])
        .results(&[one("result", MEMREF)])
        .pure()
        .format(" {memref}{attrs} : {type memref} to {type result}")
        .verify_signature(verify::type_cast)
        .view_of("memref");
    Print "print" = OP
        .operands(&[optional("source", PRINTABLE)])
        .props(&[
            prop("punctuation", ENDING).with_default(|| Punctuation::NewLine.attr()),
            prop("stringLiteral", STRING_ATTR).optional(),
        ])
        .effects(Effects::WRITE)
        .format("{? {source} : {type source}}{? str {stringLiteral}}{? punctuation {punctuation}}{attrs}")
        .verify(verify::print);
}
