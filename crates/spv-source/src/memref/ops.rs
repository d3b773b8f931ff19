//! The table of `memref` ops.

use spv_ir::constraint::*;
use spv_ir::{Attr, Effects, OP, OpDef, Prop, Traits, Type, enums, ops, strides_and_offset};
use spv_syntax::Syntax;

use super::{DIALECT, fold, reshapes, syntax, verify, views};
use crate::family::Family;
use crate::interfaces::memory;
use crate::shared::is_number;

enums! {
    pub AtomicKind, ATOMIC_KIND = "arith" "" Integer(64), "::mlir::arith::AtomicRMWKind" "" {
        AddF "addf", AddI "addi", AndI "andi", Assign "assign", MaximumF "maximumf", MaxNumF "maxnumf", MaxS "maxs",
        MaxU "maxu", MinimumF "minimumf", MinNumF "minnumf", MinS "mins", MinU "minu", MulF "mulf", MulI "muli",
        OrI "ori", XOrI "xori",
    }
}

impl AtomicKind {
    /// Whether it applies to floats alone.
    pub fn is_for_floats(self) -> bool {
        use AtomicKind::*;
        matches!(self, AddF | MulF | MaximumF | MinimumF | MaxNumF | MinNumF)
    }

    /// The op that computes the new value from the old one and the operand. An assignment has none.
    pub fn arith_op(self) -> Option<spv_ir::OpKind> {
        use crate::arith;
        Some(match self {
            Self::Assign => return None,
            Self::AddF => arith::AddF,
            Self::AddI => arith::AddI,
            Self::AndI => arith::AndI,
            Self::MaximumF => arith::MaximumF,
            Self::MaxNumF => arith::MaxNumF,
            Self::MinimumF => arith::MinimumF,
            Self::MinNumF => arith::MinNumF,
            Self::MulF => arith::MulF,
            Self::MulI => arith::MulI,
            Self::OrI => arith::OrI,
            Self::XOrI => arith::XOrI,
            Self::MaxS => arith::MaxSI,
            Self::MaxU => arith::MaxUI,
            Self::MinS => arith::MinSI,
            Self::MinU => arith::MinUI,
        })
    }
}

fn is_ranked(ty: Type) -> bool {
    ty.is_memref() && ty.rank().is_some()
}

const fn ranked(phrase: &'static str, accepts: fn(Type) -> bool) -> TypeConstraint {
    TypeConstraint::new(phrase, accepts).of_kind(("builtin.memref", is_ranked))
}

pub(crate) const MEMREF: TypeConstraint = ranked("memref of any type values", is_ranked);
pub(super) const ANY_MEMREF: TypeConstraint = TypeConstraint::new(
    "ranked or unranked memref of any type values",
    Type::is_memref,
)
.of_kind(("", Type::is_memref));
pub(super) const STRIDED: TypeConstraint = ranked("strided memref of any type values", |ty| {
    strides_and_offset(ty).is_some()
});
const STRIDED_SCALAR: TypeConstraint =
    ranked("strided memref of any type values of rank 0", |ty| {
        strides_and_offset(ty).is_some_and(|(strides, _)| strides.is_empty())
    });
pub(crate) const STATIC: TypeConstraint = ranked(
    "statically shaped memref of any type values",
    verify::is_static,
);
pub(crate) const BYTES: TypeConstraint =
    ranked("1D memref of 8-bit signless integer values", |ty| {
        is_ranked(ty) && ty.rank() == Some(1) && ty.element() == Some(Type::I8)
    });
const LINEAR: TypeConstraint = ranked("1D memref of any type values", |ty| {
    is_ranked(ty) && ty.rank() == Some(1)
});
const NUMBER: TypeConstraint = TypeConstraint::new("signless integer or floating-point", is_number);
const NUMBERS: TypeConstraint = ranked(
    "memref of signless integer or floating-point values",
    |ty| is_ranked(ty) && is_number(ty.element_or_self()),
);
const WITH_DIMENSIONS: TypeConstraint = TypeConstraint::new(
    "unranked.memref of any type values or non-0-ranked.memref of any type values",
    |ty| ty.is_memref() && ty.rank() != Some(0),
);

pub(crate) const ALIGNMENT: Prop = prop(
    "alignment",
    I64_ATTR.such_that(
        "64-bit signless integer attribute whose value is positive and whose value is a power of two > 0",
        |attr| attr.as_i64().is_some_and(|bytes| bytes > 0 && bytes.count_ones() == 1),
    ),
)
.optional();
const POSITIVE: AttrConstraint = I32_ATTR.such_that(
    "32-bit signless integer attribute whose value is positive",
    |attr| attr.as_i64().is_some_and(|number| number > 0),
);
pub(crate) const REASSOCIATION: Prop = prop(
    "reassociation",
    ARRAY_ATTR.such_that("Array of 64-bit integer array attributes", |attr| {
        attr.as_array()
            .is_some_and(|groups| groups.iter().all(|&group| I64_ARRAY_ATTR.accepts(group)))
    }),
);
const KIND: AttrConstraint = AttrConstraint::of_enum(
    "allowed 64-bit signless integer cases: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
    &ATOMIC_KIND,
);

/// The properties of a prefetch.
pub(crate) const PREFETCH_PROPS: [Prop; 3] = [
    prop("isWrite", BOOL_ATTR),
    prop(
        "localityHint",
        I32_ATTR.such_that(
            "32-bit signless integer attribute whose minimum value is 0 whose maximum value is 3",
            |attr| attr.as_u64() <= Some(3),
        ),
    ),
    prop("isDataCache", BOOL_ATTR),
];
/// The properties of every load and store.
pub(crate) const ACCESS_PROPS: &[Prop] = &[
    prop("nontemporal", BOOL_ATTR).optional_with_default(|| Attr::bool(false)),
    ALIGNMENT,
];

/// An op whose result prints under the op's own name.
pub(super) const SELF_NAMED: OpDef =
    OP.name_results(|op, _, name| name.push_str(&op.kind().name()["memref.".len()..]));

const ALLOCATION: OpDef = SELF_NAMED
    .operands(&[
        variadic("dynamicSizes", INDEX),
        variadic("symbolOperands", INDEX),
    ])
    .results(&[one("memref", MEMREF)])
    .props(&[ALIGNMENT, SEGMENTS])
    .effects(Effects::ALLOCATE)
    .format("({dynamicSizes}){?[{symbolOperands}]}{attrs} : {type memref}")
    .canonicalize(&[fold::use_constant_sizes, fold::erase_unread_allocation]);

const CAST: OpDef = OP
    .operands(&[one("source", ANY_MEMREF)])
    .results(&[one("dest", ANY_MEMREF)])
    .pure()
    .format(" {source}{attrs} : {type source} to {type dest}")
    .view_of("source");

const SLICE: OpDef = SELF_NAMED
    .props(&[
        prop("static_offsets", DENSE_I64_ARRAY_ATTR),
        prop("static_sizes", DENSE_I64_ARRAY_ATTR),
        prop("static_strides", DENSE_I64_ARRAY_ATTR),
        SEGMENTS,
    ])
    .pure()
    .verify(views::verify_slice_lists);

const fn slice_operands(source: TypeConstraint) -> [Slot; 4] {
    [
        one("source", source),
        variadic("offsets", INDEX),
        variadic("sizes", INDEX),
        variadic("strides", INDEX),
    ]
}

ops! { "memref" in DIALECT;
    Alloc "alloc" = ALLOCATION.verify(verify::allocation);
    Alloca "alloca" = ALLOCATION.verify(verify::allocation_scope).verify(verify::allocation).promotable(memory::alloca);
    Realloc "realloc" = OP
        .operands(&[one("source", LINEAR), optional("dynamicResultSize", INDEX)])
        .results(&[one("result", LINEAR)])
        .props(&[ALIGNMENT])
        .effects(Effects::ALLOCATE.with(Effects::FREE).with(Effects::READ))
        .format(" {source}{?({dynamicResultSize})}{attrs} : {type source} to {type result}")
        .verify_signature(verify::realloc)
        .canonicalize(&[fold::erase_unread_allocation]);
    Prefetch "prefetch" = OP
        .operands(&[one("memref", MEMREF), variadic("indices", INDEX)])
        .props(&PREFETCH_PROPS)
        .syntax(&Syntax::new(syntax::parse_prefetch, syntax::print_prefetch))
        .verify_signature(verify::prefetch)
        .fold(fold::fold_casts);
    /// It gives its operands back, with the promise that they do not overlap.
    DistinctObjects "distinct_objects" = OP
        .operands(&[variadic("operands", MEMREF)])
        .results(&[variadic("results", MEMREF)])
        .pure()
        .syntax(&Syntax::new(syntax::parse_distinct_objects, syntax::print_distinct_objects))
        .verify_signature(verify::distinct_objects);
    Dealloc "dealloc" = OP
        .operands(&[one("memref", ANY_MEMREF)])
        .effects(Effects::FREE)
        .format(" {memref}{attrs} : {type memref}")
        .fold(fold::fold_casts);
    Global "global" = OP
        .props(&[
            SYM_NAME,
            SYM_VISIBILITY,
            prop("type", TYPE_ATTR.such_that("memref type attribute", |attr| attr.as_type().is_some_and(is_ranked))),
            prop("initial_value", ANY_ATTR).optional(),
            prop("constant", UNIT_ATTR).optional(),
            ALIGNMENT,
        ])
        .traits(Traits::SYMBOL)
        .syntax(&Syntax::new(syntax::parse_global, syntax::print_global))
        .verify(verify::global);
    GetGlobal "get_global" = OP
        .results(&[one("result", STATIC)])
        .props(&[prop("name", FLAT_SYMBOL_REF_ATTR)])
        .pure()
        .format(" {name} : {type result}{attrs}")
        .verify_symbols(verify::get_global);

    Load "load" = OP
        .operands(&[one("memref", MEMREF), variadic("indices", INDEX)])
        .results(&[one("result", ANY)])
        .props(ACCESS_PROPS)
        .derive_type("result", "memref", Type::element, "result type matches element type of 'memref'")
        .format(" {memref}[{indices}]{attrs} : {type memref}")
        .verify_signature(verify::load)
        .fold(fold::fold_casts)
        .reads("memref")
        .promotable(memory::access);
    Store "store" = OP
        .operands(&[one("value", ANY), one("memref", MEMREF), variadic("indices", INDEX)])
        .props(ACCESS_PROPS)
        .derive_type("value", "memref", Type::element, "type of 'value' matches element type of 'memref'")
        .format(" {value}, {memref}[{indices}]{attrs} : {type memref}")
        .verify_signature(verify::store)
        .fold(fold::fold_casts)
        .writes("memref")
        .promotable(memory::access);
    AtomicRmw "atomic_rmw" = OP
        .operands(&[one("value", NUMBER), one("memref", NUMBERS), variadic("indices", INDEX)])
        .results(&[one("result", NUMBER)])
        .props(&[prop("kind", KIND)])
        .match_types(&["value", "result"])
        .derive_type("value", "memref", Type::element, "value type matches element type of memref")
        .format(" {kind} {value}, {memref}[{indices}]{attrs} : ({type value}, {type memref}) -> {type result}")
        .verify_signature(verify::atomic_rmw)
        .fold(fold::fold_casts)
        .reads("memref")
        .writes("memref");
    GenericAtomicRmw "generic_atomic_rmw" = OP
        .operands(&[one("memref", NUMBERS), variadic("indices", INDEX)])
        .results(&[one("result", NUMBER)])
        .regions(&["atomic_body"])
        .implicit_terminator(AtomicYield)
        .derive_type("result", "memref", Type::element, "result type matches element type of memref")
        .format(" {memref}[{indices}] : {type memref} {atomic_body}{attrs}")
        .verify(verify::generic_atomic_rmw)
        .reads("memref")
        .writes("memref");
    AtomicYield "atomic_yield" = OP
        .operands(&[one("result", ANY)])
        .parents(&[GenericAtomicRmw])
        .pure()
        .terminator()
        .format(" {result}{attrs} : {type result}")
        .verify(verify::atomic_yield);
    Copy "copy" = OP
        .operands(&[one("source", ANY_MEMREF), one("target", ANY_MEMREF)])
        .format(" {source}, {target}{attrs} : {type source} to {type target}")
        .verify(verify::copy)
        .fold(fold::fold_casts)
        .canonicalize(&[fold::erase_idle_copy])
        .reads("source")
        .writes("target");

    Dim "dim" = SELF_NAMED
        .operands(&[one("source", WITH_DIMENSIONS), one("index", INDEX)])
        .results(&[one("result", INDEX)])
        .pure()
        .format("{attrs} {source}, {index} : {type source}")
        .fold(fold::dim)
        .canonicalize(&[fold::load_reshaped_size])
        .speculatable_if(memory::dimension_exists);
    Rank "rank" = OP
        .operands(&[one("memref", ANY_MEMREF)])
        .results(&[one("result", INDEX)])
        .pure()
        .format(" {memref}{attrs} : {type memref}")
        .fold(|op| Some(Attr::index(op.source_type().rank()? as i64).into()));
    ExtractAlignedPointerAsIndex "extract_aligned_pointer_as_index" = OP
        .operands(&[one("source", ANY_MEMREF)])
        .results(&[one("aligned_pointer", INDEX)])
        .pure()
        .name_results(|_, _, name| name.push_str("intptr"))
        .format(" {source} : {type source} -> {type aligned_pointer}{attrs}");
    ExtractStridedMetadata "extract_strided_metadata" = OP
        .operands(&[one("source", STRIDED)])
        .results(&[
            one("base_buffer", STRIDED_SCALAR),
            one("offset", INDEX),
            variadic("sizes", INDEX),
            variadic("strides", INDEX),
        ])
        .pure()
        .name_results(syntax::name_metadata)
        .format(" {source} : {type source} -> {type results}{attrs}")
        .verify(verify::strided_metadata)
        .canonicalize(&[fold::use_static_metadata, fold::skip_cast_of_metadata])
        .view_of("source");

    AssumeAlignment "assume_alignment" = OP
        .operands(&[one("memref", MEMREF)])
        .results(&[one("result", MEMREF)])
        .props(&[prop("alignment", POSITIVE)])
        .pure()
        .same_types()
        .name_results(|_, _, name| name.push_str("assume_align"))
        .format(" {memref}, {alignment}{attrs} : {type memref}")
        .verify(verify::assume_alignment)
        .fold(fold::assume_alignment)
        .view_of("memref");
    Cast "cast" = CAST
        .name_results(|_, _, name| name.push_str("cast"))
        .verify(verify::cast)
        .fold(|op| fold::fold_casts(op).or_else(|| fold::same_type(op)));
    MemorySpaceCast "memory_space_cast" = CAST
        .name_results(|_, _, name| name.push_str("memspacecast"))
        .verify(verify::memory_space_cast)
        .fold(fold::memory_space_cast);
    ReinterpretCast "reinterpret_cast" = SLICE
        .operands(&slice_operands(ANY_MEMREF))
        .results(&[one("result", STRIDED)])
        .syntax(&Syntax::new(syntax::parse_slice, syntax::print_slice))
        .verify(views::verify_reinterpret_cast)
        .fold(fold::reinterpret_cast)
        .canonicalize(&[fold::undo_metadata, fold::use_constant_slice])
        .view_of("source");
    SubView "subview" = SLICE
        .operands(&slice_operands(MEMREF))
        .results(&[one("result", MEMREF)])
        .syntax(&Syntax::new(syntax::parse_slice, syntax::print_slice))
        .verify(views::verify_subview)
        .fold(fold::subview)
        .canonicalize(&[fold::use_constant_slice, fold::erase_whole_subview])
        .view_of("source");
    CollapseShape "collapse_shape" = SELF_NAMED
        .operands(&[one("src", STRIDED)])
        .results(&[one("result", STRIDED)])
        .props(&[REASSOCIATION])
        .pure()
        .format(" {src} {reassociation}{attrs} : {type src} into {type result}")
        .verify(views::verify_collapse)
        .fold(reshapes::reshape)
        .canonicalize(&[reshapes::merge_alike, reshapes::merge_opposite, reshapes::skip_cast])
        .view_of("src");
    ExpandShape "expand_shape" = SELF_NAMED
        .operands(&[one("src", STRIDED), variadic("output_shape", INDEX)])
        .results(&[one("result", STRIDED)])
        .props(&[REASSOCIATION, prop("static_output_shape", DENSE_I64_ARRAY_ATTR)])
        .pure()
        .syntax(&Syntax::new(syntax::parse_expand, syntax::print_expand))
        .verify(views::verify_expand)
        .fold(reshapes::reshape)
        .canonicalize(&[reshapes::merge_alike, reshapes::merge_opposite, reshapes::skip_cast])
        .view_of("src");
}
