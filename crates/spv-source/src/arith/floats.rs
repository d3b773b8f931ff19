//! Folds of float arithmetic and comparisons.

use spv_ir::{Attr, Fold, OpRef};

use super::constants::{evaluate, fold_floats, splat_float};
use super::{CmpFPredicate, FastMath, MaxNumF, MaximumF, MinimumF, NegF};
use crate::family::Family;

/// x op neutral = x, where the sign of a zero counts
#[inline]
fn neutral(op: OpRef, value: f64) -> Option<Fold> {
    (splat_float(op.ir, op.rhs())?.to_bits() == value.to_bits()).then(|| op.lhs().into())
}

/// -(-x) = x
pub fn negate(op: OpRef) -> Option<Fold> {
    match op.ir.def_of_kind(op.source(), NegF) {
        Some(inner) => Some(inner.source().into()),
        None => evaluate(op, op.result_type(0), |[a]| {
            Some(a.ty.float_kind()?.encode(-a.float()))
        })
        .map(Fold::from),
    }
}

/// x + -0 = x
pub fn add(op: OpRef) -> Option<Fold> {
    neutral(op, -0.0).or_else(|| fold_floats(op, |[a, b]| Some(a + b)))
}

/// x - 0 = x
pub fn sub(op: OpRef) -> Option<Fold> {
    neutral(op, 0.0).or_else(|| fold_floats(op, |[a, b]| Some(a - b)))
}

/// x * 1 = x, and x * 0 = 0 if neither NaN nor the sign of a zero matters
pub fn mul(op: OpRef) -> Option<Fold> {
    if splat_float(op.ir, op.rhs()) == Some(0.0)
        && FastMath::NoNan.is_set(op)
        && FastMath::NoSignedZero.is_set(op)
    {
        return Some(op.rhs().into());
    }
    neutral(op, 1.0).or_else(|| fold_floats(op, |[a, b]| Some(a * b)))
}

/// x / 1 = x
pub fn div(op: OpRef) -> Option<Fold> {
    neutral(op, 1.0).or_else(|| fold_floats(op, |[a, b]| Some(a / b)))
}

pub fn rem(op: OpRef) -> Option<Fold> {
    fold_floats(op, |[a, b]| Some(a % b))
}

/// max(x, x) = x, maximum(x, -inf) = x, maxnum(x, NaN) = x, and the same for min
pub fn extremum(op: OpRef) -> Option<Fold> {
    let is_max = op.is(MaximumF) || op.is(MaxNumF);
    let keeps_nan = op.is(MaximumF) || op.is(MinimumF);
    let loser = if is_max {
        f64::NEG_INFINITY
    } else {
        f64::INFINITY
    };
    let is_neutral = |rhs: f64| {
        if keeps_nan {
            rhs == loser
        } else {
            rhs.is_nan()
        }
    };
    if op.lhs() == op.rhs() || splat_float(op.ir, op.rhs()).is_some_and(is_neutral) {
        return Some(op.lhs().into());
    }
    fold_floats(op, |[a, b]| {
        let takes_a = if a.is_nan() || b.is_nan() {
            a.is_nan() == keeps_nan
        } else {
            a.total_cmp(&b).is_gt() == is_max
        };
        Some(if takes_a { a } else { b })
    })
}

/// Compares scalar constants. One NaN settles the matter.
pub fn compare(op: OpRef) -> Option<Fold> {
    let [lhs, rhs] = [0, 1].map(|index| op.constant(index).and_then(Attr::as_f64));
    let order = if [lhs, rhs].into_iter().flatten().any(f64::is_nan) {
        None
    } else {
        lhs?.partial_cmp(&rhs?)
    };
    Some(Attr::bool(CmpFPredicate::of(op).holds(order)).into())
}
