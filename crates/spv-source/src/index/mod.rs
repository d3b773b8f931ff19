//! The `index` dialect: arithmetic on `index`, whose width only the target decides.

mod folds;

use std::fmt::Write;

use spv_ir::constraint::{
    AttrConstraint, BOOL_ATTR, I1, INDEX, INDEX_ATTR, TypeConstraint, one, prop,
};
use spv_ir::{Attr, Dialect, Ir, OP, OpDef, OpRef, Traits, Type, Value, enums, ops};

use crate::arith::integers::{ceil_div, floor_div};
use crate::arith::types::verify_cast;
use folds::{division, fold, shift};

/// The dialect, for a list of those that are read.
pub static DIALECT: Dialect = Dialect {
    ops: &[OPS],
    enums: &[&PREDICATE],
    materialize,
    ..Dialect::named("index")
};

enums! {
    /// Numbered as `arith::CmpIPredicate`, which reads it.
    Predicate, PREDICATE = "index" "cmp_predicate" Spaced, "::mlir::index::IndexCmpPredicate" "IndexCmpPredicateAttr" {
        Eq "eq", Ne "ne", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge",
    }
}

const INTEGER: TypeConstraint = TypeConstraint::new("integer or index", Type::is_int_or_index);

const NULLARY: OpDef = OP.results(&[one("result", INDEX)]).pure().format("{attrs}");
const BINARY: OpDef = NULLARY
    .operands(&[one("lhs", INDEX), one("rhs", INDEX)])
    .format(" {lhs}, {rhs}{attrs}");
const ASSOCIATIVE: OpDef = BINARY.commutative().canonicalize(&[folds::merge_constants]);
const CONSTANT: OpDef = NULLARY
    .traits(Traits::CONSTANT)
    .name_results(name_constant)
    .format("{attrs} {value}");
const CAST: OpDef = OP
    .operands(&[one("input", INTEGER)])
    .results(&[one("output", INTEGER)])
    .pure()
    .verify_signature(|op| verify_cast(op, |from, to| from.is_int() != to.is_int()))
    .format(" {input}{attrs} : {type input} to {type output}");

ops! { "index" in DIALECT;
    Constant "constant" = CONSTANT.props(&[prop("value", INDEX_ATTR)]);
    BoolConstant "bool.constant" = CONSTANT.results(&[one("result", I1)]).props(&[prop("value", AttrConstraint { value_type: Some(Type::I1), ..BOOL_ATTR })]);
    SizeOf "sizeof" = NULLARY;
    Add "add" = ASSOCIATIVE.fold(folds::add);
    Sub "sub" = BINARY.fold(folds::sub);
    Mul "mul" = ASSOCIATIVE.fold(folds::mul);
    DivS "divs" = BINARY.fold(|op| division(op, true, |a, b| a / b)).speculatable_if(|_| false);
    DivU "divu" = BINARY.fold(|op| division(op, false, |a, b| a / b)).speculatable_if(|_| false);
    CeilDivS "ceildivs" = BINARY.fold(|op| fold(op, |[a, b]| (b.bits != 0).then(|| ceil_div(a.signed(), b.signed())))).speculatable_if(|_| false);
    CeilDivU "ceildivu" = BINARY.fold(|op| division(op, false, ceil_div)).speculatable_if(|_| false);
    FloorDivS "floordivs" = BINARY.fold(|op| division(op, true, floor_div)).speculatable_if(|_| false);
    RemS "rems" = BINARY.fold(|op| division(op, true, |a, b| a % b)).speculatable_if(|_| false);
    RemU "remu" = BINARY.fold(|op| division(op, false, |a, b| a % b)).speculatable_if(|_| false);
    MaxS "maxs" = ASSOCIATIVE.fold(|op| fold(op, |[a, b]| Some(a.signed().max(b.signed()))));
    MaxU "maxu" = ASSOCIATIVE.fold(|op| fold(op, |[a, b]| Some(a.unsigned().max(b.unsigned()))));
    MinS "mins" = ASSOCIATIVE.fold(|op| fold(op, |[a, b]| Some(a.signed().min(b.signed()))));
    MinU "minu" = ASSOCIATIVE.fold(|op| fold(op, |[a, b]| Some(a.unsigned().min(b.unsigned()))));
    Shl "shl" = BINARY.fold(|op| shift(op, |a, count| a.signed() << count));
    ShrS "shrs" = BINARY.fold(|op| shift(op, |a, count| a.signed() >> count));
    ShrU "shru" = BINARY.fold(|op| shift(op, |a, count| a.unsigned() >> count));
    And "and" = ASSOCIATIVE.fold(|op| fold(op, |[a, b]| Some(a.signed() & b.signed())));
    Or "or" = ASSOCIATIVE.fold(|op| fold(op, |[a, b]| Some(a.signed() | b.signed())));
    XOr "xor" = ASSOCIATIVE.fold(|op| fold(op, |[a, b]| Some(a.signed() ^ b.signed())));
    CastS "casts" = CAST.fold(|op| folds::cast(op, true));
    CastU "castu" = CAST.fold(|op| folds::cast(op, false));
    Cmp "cmp" = BINARY
        .results(&[one("result", I1)])
        .props(&[prop("pred", AttrConstraint::of_enum("index comparison predicate kind", &PREDICATE))])
        .format(" {pred}({lhs}, {rhs}){attrs}")
        .fold(folds::compare)
        .canonicalize(&[folds::compare_difference]);
}

fn materialize(ir: &mut Ir, value: Attr, ty: Type) -> Option<Value> {
    let kind = if ty == Type::I1 {
        BoolConstant
    } else {
        Constant
    };
    let fits =
        value.as_u64().is_some() && value.ty() == Some(ty) && [Type::I1, Type::INDEX].contains(&ty);
    fits.then(|| ir.create_with(kind, &[], ty, &[("value", value)]))
}

fn name_constant(op: OpRef, _: usize, name: &mut String) {
    let value = op.required("value");
    // Writing to a string cannot fail.
    let _ = match value.as_bool() {
        Some(truth) => write!(name, "{truth}"),
        None => write!(name, "idx{}", value.as_i64().unwrap_or(0)),
    };
}
