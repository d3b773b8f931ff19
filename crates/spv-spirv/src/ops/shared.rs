//! Constraints, properties, templates and checks that several families use.

use spv_grammar::{GroupOperation, MemorySemantics, Scope};
use spv_ir::constraint::{ANY_ATTR, BUILTIN_INTEGER, TypeClass, prop};
use spv_ir::{OpDef, OpRef, Prop, Result, Sign, Type, TypeConstraint, ensure};

pub(super) use spv_ir::ensure_plain;

pub(super) use crate::constraints::*;
use crate::types::*;
use crate::{enum_prop, get_enum};

pub(super) const BUILTIN_VECTOR: TypeClass = ("builtin.vector", Type::is_vector);

pub(super) fn is_unsigned(ty: Type) -> bool {
    is_integer(ty) && ty.sign() != Some(Sign::Signed)
}

pub(super) fn is_int32(ty: Type) -> bool {
    ty.is_int() && ty.bits() == Some(32)
}

pub(super) fn has_lanes(ty: Type, lanes: i64, accepts: impl Fn(Type) -> bool) -> bool {
    is_vector_of(ty, accepts) && ty.shape() == Some(&[lanes])
}

/// How many components a vector has; 1 for a scalar.
pub(super) fn lanes(ty: Type) -> u64 {
    ty.element_count().unwrap_or(1)
}

/// The bits in a scalar or a vector; 0 for a pointer.
pub(super) fn bit_width(ty: Type) -> u64 {
    lanes(ty) * u64::from(ty.element_or_self().bits().unwrap_or(0))
}

pub(super) fn is_coop_matrix_of(ty: Type, accepts: fn(Type) -> bool) -> bool {
    ty.get::<CoopMatrixType>()
        .is_some_and(|matrix| accepts(matrix.element))
}

pub(super) fn is_like_or_coop(ty: Type, accepts: fn(Type) -> bool) -> bool {
    is_scalar_or_vector_of(ty, accepts) || is_coop_matrix_of(ty, accepts)
}

constraints! {
    UNSIGNED = is_unsigned => "8/16/32/64-bit signless/unsigned integer";
    INT_LIKE_OR_COOP = |ty| is_like_or_coop(ty, is_integer) =>
        phrase!(like phrase!(integer)), " or Cooperative Matrix of ", phrase!(integer), " values";
    FLOAT32_LIKE = |ty| is_scalar_or_vector_of(ty, |ty| ty == Type::F32) => phrase!(like "Float32");
    NUMBER_LIKE = |ty| is_scalar_or_vector_of(ty, |ty| is_float(ty) || is_integer(ty)) =>
        phrase!(like phrase!(float)), " or ", phrase!(like phrase!(integer));
    SCALAR_VECTOR_OR_POINTER = |ty| is_scalar_or_vector_of(ty, is_scalar) || ty.is::<PointerType>() =>
        phrase!(numerical), " or bool or ", phrase!(vector), " or any SPIR-V pointer type";
}

pub(super) const ANY_INT32: TypeConstraint =
    TypeConstraint::new("Int32", is_int32).of_kind(BUILTIN_INTEGER);
pub(super) const FLOAT_VECTOR: TypeConstraint = TypeConstraint::new(
    concat!(
        "fixed-length vector of ",
        phrase!(float),
        " values of length 2/3/4/8/16"
    ),
    |ty| is_vector_of(ty, is_float),
)
.of_kind(BUILTIN_VECTOR);

pub(super) const EXECUTION_SCOPE: Prop = enum_prop::<Scope>("execution_scope");
pub(super) const MEMORY_SCOPE: Prop = enum_prop::<Scope>("memory_scope");
pub(super) const GROUP_OPERATION: Prop = enum_prop::<GroupOperation>("group_operation");

/// Lets an op say that it must be computed as written: neither fused with another nor re-associated.
pub(super) const fn contractible(def: OpDef) -> OpDef {
    const PROPS: &[Prop] = &[prop(crate::NO_CONTRACTION, ANY_ATTR).discardable()];
    def.props(PROPS)
}

/// `%a, %b : t, u`
pub(super) const OPERAND_TYPES: &str = " {operands}{attrs} : {type operands}";
/// `%a, %b : t, u -> r`
pub(super) const ALL_TYPES: &str = " {operands}{attrs} : {type operands} -> {type result}";
/// `%a, %b : r`
pub(super) const RESULT_TYPE: &str = " {operands}{attrs} : {type result}";
/// `%a : t to r`
pub(super) const CONVERSION: &str = " {operand}{attrs} : {type operand} to {type result}";

/// A pure op whose operands and result have one type.
pub(super) const fn uniform(def: OpDef) -> OpDef {
    let template = match def.operands.len() {
        1 => " {operand} : {type operand}{attrs}",
        _ => RESULT_TYPE,
    };
    def.pure().same_types().format(template)
}

pub(super) const FLOAT_UNARY: OpDef = uniform(op!(operand: FLOAT_LIKE => FLOAT_LIKE));
pub(super) const FLOAT_BINARY: OpDef = uniform(op!(lhs: FLOAT_LIKE, rhs: FLOAT_LIKE => FLOAT_LIKE));
pub(super) const FLOAT_TERNARY: OpDef =
    uniform(op!(x: FLOAT_LIKE, y: FLOAT_LIKE, z: FLOAT_LIKE => FLOAT_LIKE));
pub(super) const INT_UNARY: OpDef = uniform(op!(operand: INT_LIKE => INT_LIKE));
pub(super) const INT_BINARY: OpDef = uniform(op!(lhs: INT_LIKE, rhs: INT_LIKE => INT_LIKE));
pub(super) const INT_TERNARY: OpDef =
    uniform(op!(x: INT_LIKE, y: INT_LIKE, z: INT_LIKE => INT_LIKE));

/// Checks that `types` have the element type of the result. `names` lists them for the error.
pub(super) fn check_element_types(op: OpRef, types: &[Type], names: &str) -> Result {
    let element = op.result_type(0).element_or_self();
    let same = types.iter().all(|ty| ty.element_or_self() == element);
    ensure!(
        op,
        same,
        "failed to verify that all of {{{names}, result}} have same element type"
    );
    Ok(())
}

pub(super) fn check_group_scope(op: OpRef) -> Result {
    let is_group = matches!(
        get_enum(op, "execution_scope"),
        Some(Scope::Workgroup | Scope::Subgroup)
    );
    ensure!(
        op,
        is_group,
        "execution scope must be 'Workgroup' or 'Subgroup'"
    );
    Ok(())
}

/// Checks that the memory semantics `name` ask for at most one ordering.
pub(super) fn check_semantics(op: OpRef, name: &str) -> Result {
    use MemorySemantics as S;
    let orderings = S::ACQUIRE | S::RELEASE | S::ACQUIRE_RELEASE | S::SEQUENTIALLY_CONSISTENT;
    ensure_plain!(
        op,
        get_enum::<S>(op, name)
            .is_none_or(|semantics| (semantics & orderings).bits().count_ones() <= 1),
        "expected at most one of these four memory constraints to be set: `Acquire`, `Release`,`AcquireRelease` or \
         `SequentiallyConsistent`"
    );
    Ok(())
}

/// The two members of a struct that has two.
pub(super) fn pair(ty: Type) -> Option<[Type; 2]> {
    let [first, second] = ty.get::<StructType>()?.members() else {
        return None;
    };
    Some([first.ty, second.ty])
}

/// An op whose result has the type of its operand `x`.
pub(super) const fn like_x(def: OpDef) -> OpDef {
    def.match_types(&["x", "result"]).format(ALL_TYPES)
}

/// A pure op that shows all its types.
pub(super) const fn computed(def: OpDef) -> OpDef {
    def.pure().format(ALL_TYPES)
}
