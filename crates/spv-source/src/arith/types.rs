//! The types that arithmetic accepts, and the checks of constants and casts.

use spv_ir::constraint::TypeConstraint;
use spv_ir::{Attr, AttrKind, OpRef, Result, Type, TypeKind, ensure};

use crate::family::Family;
use crate::shared::scalable_flags;

/// The element type of a vector or a tensor; any other type itself.
#[inline]
fn lane(ty: Type) -> Type {
    match *ty.kind() {
        TypeKind::Vector { element, .. } | TypeKind::Tensor { element, .. } => element,
        _ => ty,
    }
}

#[inline]
fn is_signless_or_index(ty: Type) -> bool {
    ty.is_signless_int() || ty == Type::INDEX
}

pub const INT_LIKE: TypeConstraint =
    TypeConstraint::new("signless-integer-like", |ty| is_signless_or_index(lane(ty)));
pub const FLOAT_LIKE: TypeConstraint =
    TypeConstraint::new("floating-point-like", |ty| lane(ty).is_float());
pub const BOOL_LIKE: TypeConstraint = TypeConstraint::new("bool-like", |ty| lane(ty) == Type::I1);
pub const FIXED_INT_LIKE: TypeConstraint =
    TypeConstraint::new("signless-fixed-width-integer-like", |ty| {
        lane(ty).is_signless_int()
    });
pub const INDEX_CASTABLE: TypeConstraint = TypeConstraint::new(
    "signless-integer-like or memref of signless-integer",
    |ty| is_signless_or_index(ty.element_or_self()),
);
pub const BITCASTABLE: TypeConstraint = TypeConstraint::new(
    "signless-integer-or-float-like or memref of signless-integer or float",
    |ty| ty.element_or_self().is_signless_int() || ty.element_or_self().is_float(),
);

/// The type of a test on each element of `ty`.
pub fn bools_like(ty: Type) -> Option<Type> {
    Some(ty.with_element(Type::I1))
}

pub fn is_signless(ty: Type) -> bool {
    let element = ty.element_or_self();
    !element.is_int() || element.is_signless_int()
}

pub fn is_number_or_elements(value: Attr) -> bool {
    match value.kind() {
        AttrKind::Int(..) | AttrKind::Float(..) | AttrKind::Wide(..) | AttrKind::Dense(..) => true,
        AttrKind::Custom(_) => {
            !value.is::<spv_ir::OpaqueAttr>() && value.ty().and_then(Type::element).is_some()
        }
        _ => false,
    }
}

pub fn verify_constant(op: OpRef) -> Result {
    let value = super::ConstantOp::new(op).value();
    let ty = op.result_type(0);
    ensure!(
        op,
        value.ty() == Some(ty),
        "failed to verify that all of {{value, result}} have same type"
    );
    ensure!(
        op,
        !ty.is_int() || ty.is_signless_int(),
        "integer return type must be signless"
    );
    ensure!(
        op,
        is_number_or_elements(value),
        "value must be an integer, float, or elements attribute"
    );
    ensure!(
        op,
        !ty.is_scalable() || value.is_splat(),
        "intializing scalable vectors with elements attribute is not supported unless it's a vector splat"
    );
    Ok(())
}

/// Checks a cast, whose element types must be `related`.
#[inline]
pub fn verify_cast(op: OpRef, related: fn(Type, Type) -> bool) -> Result {
    let from = op.source_type();
    let to = op.result_type(0);
    if !(from.is_scalar() && to.is_scalar()) {
        let dimensions = |ty: Type| if ty.is_tensor() { ty.shape() } else { None };
        let same_dimensions = dimensions(from) == dimensions(to);
        ensure!(
            op,
            same_dimensions,
            "failed to verify that input and output have the same tensor dimensions"
        );
        spv_ir::verify::same_shapes(op)?;
        ensure!(
            op,
            scalable_flags(from) == scalable_flags(to),
            "requires the same shape for all operands and results"
        );
    }
    let compatible =
        related(from.element_or_self(), to.element_or_self()) && encoding(from) == encoding(to);
    ensure!(
        op,
        compatible,
        "operand type '{from}' and result type '{to}' are cast incompatible"
    );
    Ok(())
}

pub fn verify_select(op: OpRef) -> Result {
    let condition = op.operand_type(0);
    let result = op.result_type(0);
    if condition == Type::I1 {
        return Ok(());
    }
    let same_shape = result.element().is_some() && condition.shape() == result.shape();
    ensure!(
        op,
        same_shape,
        "failed to verify that condition is signless i1 or has matching shape"
    );
    spv_ir::verify::elementwise(op)?;
    let expected = result.with_element(Type::I1);
    ensure!(
        op,
        condition == expected,
        "expected condition type to have the same shape as the result type, expected '{expected}', but got '{condition}'"
    );
    Ok(())
}

fn encoding(ty: Type) -> Option<spv_ir::Attr> {
    if let TypeKind::Tensor { encoding, .. } = *ty.kind() {
        encoding
    } else {
        None
    }
}
