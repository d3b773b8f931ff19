//! The local simplifications made whenever an expression is built. They show in printed maps, so they are MLIR's.

use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineKind, AffineOp};

impl AffineExpr {
    /// `self op right`, simplified.
    pub fn combine(self, op: AffineOp, right: Self) -> Self {
        simplify(op, self, right).unwrap_or_else(|| {
            let is_out_of_order = match (self.kind(), right.kind()) {
                (AffineKind::Dim(a), AffineKind::Dim(b))
                | (AffineKind::Symbol(a), AffineKind::Symbol(b)) => a > b,
                _ => false,
            };
            let (left, right) = if is_out_of_order && matches!(op, Add | Mul) {
                (right, self)
            } else {
                (self, right)
            };
            Self::unsimplified(AffineKind::Binary(op, left, right))
        })
    }
}

fn simplify(op: AffineOp, left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
    if let (Some(left), Some(right)) = (left.as_constant(), right.as_constant()) {
        return op.evaluate(left, right).map(AffineExpr::constant);
    }
    // Constants go last, and symbols after dimensions.
    if matches!(op, Add | Mul)
        && (left.as_constant().is_some() || left.is_symbolic() && !right.is_symbolic())
    {
        return Some(right.combine(op, left));
    }
    match op {
        Add => sum(left, right),
        Mul => product(left, right),
        Mod => remainder(left, right.as_constant().filter(|&modulus| modulus > 0)?),
        FloorDiv | CeilDiv => quotient(
            op,
            left,
            right.as_constant().filter(|&divisor| divisor != 0)?,
        ),
    }
}

/// (x op a) op b = x op (a op b), and (x op a) op y = (x op y) op a
fn move_constant_out(op: AffineOp, left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
    let (inner, constant) = left.with_constant(op)?;
    Some(match right.as_constant() {
        Some(other) => inner.combine(op, op.evaluate(constant, other)?.into()),
        None => inner.combine(op, right).combine(op, constant.into()),
    })
}

fn sum(left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
    if right.as_constant() == Some(0) {
        return Some(left);
    }
    // x * a + x * b = x * (a + b)
    let [(first, a), (second, b)] =
        [left, right].map(|term| term.with_constant(Mul).unwrap_or((term, 1)));
    if first == second {
        return Some(first * a.checked_add(b)?);
    }
    move_constant_out(Add, left, right).or_else(|| sum_as_remainder(left, right))
}

/// x - (x floordiv q) * q = x mod q
fn sum_as_remainder(left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
    let (scaled, factor) = right.operands_of(Mul)?;
    if let (Some((quotient, divisor)), Some(-1)) = (scaled.operands_of(Mul), factor.as_constant()) {
        return (quotient.operands_of(FloorDiv)? == (left, divisor))
            .then(|| left.combine(Mod, divisor));
    }
    let (dividend, divisor) = scaled.operands_of(FloorDiv)?;
    if dividend == left
        && divisor.as_constant().is_some_and(|divisor| divisor > 0)
        && divisor == -factor
    {
        return Some(left.combine(Mod, divisor));
    }
    let (others, last) = left.operands_of(Add)?;
    Some(others + simplify(Add, last, right)?)
}

fn product(left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
    match right.as_constant() {
        Some(0) => Some(right),
        Some(1) => Some(left),
        _ if right.is_symbolic() => move_constant_out(Mul, left, right),
        _ => None,
    }
}

fn quotient(op: AffineOp, left: AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(left);
    }
    // (x * (a * b)) / b = x * a
    if let Some((inner, factor)) = left.with_constant(Mul) {
        return (factor.checked_rem(divisor)? == 0).then(|| inner * (factor / divisor));
    }
    // (x + y) floordiv b = x floordiv b + y floordiv b, if b divides either
    if op != FloorDiv {
        return None;
    }
    let (first, second) = left.operands_of(Add)?;
    (first.is_multiple_of(divisor) || second.is_multiple_of(divisor))
        .then(|| first.combine(op, divisor.into()) + second.combine(op, divisor.into()))
}

fn remainder(left: AffineExpr, modulus: i64) -> Option<AffineExpr> {
    let rest = match left.kind() {
        _ if left.is_multiple_of(modulus) => return Some(0.into()),
        AffineKind::Binary(Add, multiple, rest) | AffineKind::Binary(Add, rest, multiple)
            if multiple.is_multiple_of(modulus) =>
        {
            rest
        }
        // (x mod (a * b)) mod b = x mod b
        _ => {
            left.with_constant(Mod)
                .filter(|&(_, inner)| inner > 0 && inner % modulus == 0)?
                .0
        }
    };
    Some(rest.combine(Mod, modulus.into()))
}
