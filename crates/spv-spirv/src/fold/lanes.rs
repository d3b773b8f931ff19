//! Computing with integer and boolean constants, one component at a time.

use spv_ir::{Attr, Fold, OpKind, OpRef, Type, Value, sign_extend, truncate};

/// One component of a constant.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    pub unsigned: u64,
    pub width: u32,
}

impl Lane {
    fn of(scalar: Attr) -> Option<Self> {
        Some(Self {
            unsigned: scalar.as_u64()?,
            width: scalar.ty()?.bits()?,
        })
    }

    pub fn signed(self) -> i64 {
        sign_extend(self.unsigned, self.width)
    }

    pub fn is_all_ones(self) -> bool {
        self.unsigned == truncate(u64::MAX, self.width)
    }
}

/// The value in every component of operand `index`, if it is such a constant.
pub(super) fn uniform(op: OpRef, index: usize) -> Option<Lane> {
    Lane::of(op.constant(index)?.splat_value()?)
}

pub(super) fn is_uniform(op: OpRef, index: usize, value: u64) -> bool {
    uniform(op, index).is_some_and(|lane| lane.unsigned == value)
}

/// The constant of type `ty` with `bits` in every component.
pub(super) fn splat(ty: Type, bits: u64) -> Option<Attr> {
    let element = ty.element_or_self();
    element
        .is_int()
        .then(|| Attr::splat(ty, Attr::from_bits(element, bits)))
}

/// Folds to `bits` in every component.
pub(super) fn filled(op: OpRef, bits: u64) -> Option<Fold> {
    splat(op.result_type(0), bits).map(Fold::from)
}

/// The constant of type `ty` whose components `compute` makes from those of `a` and `b`, if it makes them all.
pub(super) fn zip(
    ty: Type,
    a: Attr,
    b: Attr,
    compute: impl Fn(Lane, Lane) -> Option<u64>,
) -> Option<Attr> {
    if a.ty() != b.ty() {
        return None;
    }
    if let (Some(a), Some(b)) = (a.splat_value(), b.splat_value()) {
        return splat(ty, compute(Lane::of(a)?, Lane::of(b)?)?);
    }
    if !ty.is_vector() || !a.is_dense() || !b.is_dense() {
        return None;
    }
    let width = a.ty()?.element()?.bits()?;
    let result_width = ty.element()?.bits()?;
    let lane = |unsigned| Lane { unsigned, width };
    let lanes = a
        .element_bits()
        .zip(b.element_bits())
        .map(|(a, b)| compute(lane(a), lane(b)));
    let lanes: Vec<_> = lanes.collect::<Option<_>>()?;
    Some(Attr::dense_from_bits(
        ty,
        lanes.into_iter().map(|bits| truncate(bits, result_width)),
    ))
}

/// Evaluates an op on its first and last operands, if they are constants. Poison passes through.
pub(super) fn evaluate(op: OpRef, compute: impl Fn(Lane, Lane) -> Option<u64>) -> Option<Fold> {
    let ty = op.result_type(0);
    // By name, since this crate does not depend on the source dialects.
    let is_poison = |&&value: &&Value| {
        op.ir
            .def(value)
            .is_some_and(|def| def.kind().name() == "ub.poison")
            && op.ir.ty(value) == ty
    };
    if let Some(&poison) = op.operands().iter().find(is_poison) {
        return Some(poison.into());
    }
    zip(
        ty,
        op.constant(0)?,
        op.constant(op.operands().len() - 1)?,
        compute,
    )
    .map(Fold::from)
}

/// `f(f(x)) = x`, or else the value of `f` on a constant.
pub(super) fn involution(op: OpRef, kind: OpKind, compute: fn(u64) -> u64) -> Option<Fold> {
    match op.ir.def_of_kind(op.operand(0), kind) {
        Some(inner) => Some(inner.operand(0).into()),
        None => evaluate(op, |a, _| Some(compute(a.unsigned))),
    }
}

pub(super) fn has_equal_operands(op: OpRef) -> bool {
    op.operand(0) == op.operand(1)
}
