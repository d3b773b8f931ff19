//! Arithmetic on indices, which are never negative.

use spv_ir::{AffineExpr, AffineKind, AffineOp, Result, Value, Values};
use spv_legalize::Code;
use spv_source::affine;
use spv_source::mixed::Mixed;

use crate::sizes;

fn is_natural(expr: AffineExpr) -> bool {
    match expr.kind() {
        AffineKind::Constant(number) => number >= 0,
        AffineKind::Dim(_) | AffineKind::Symbol(_) => true,
        AffineKind::Binary(AffineOp::Add | AffineOp::Mul, left, right) => {
            is_natural(left) && is_natural(right)
        }
        AffineKind::Binary(AffineOp::CeilDiv, ..) => false,
        AffineKind::Binary(_, left, right) => is_natural(left) && right.as_constant() > Some(0),
    }
}

/// Builds `expr` of indices. Where nothing can be negative, it spares the corrections that signed division needs.
pub fn evaluate(c: &Code, expr: AffineExpr, dims: &[Value], symbols: &[Value]) -> Result<Value> {
    match expr.kind() {
        AffineKind::Binary(op, left, right) if is_natural(expr) => {
            let left = evaluate(c, left, dims, symbols)?;
            let right = evaluate(c, right, dims, symbols)?;
            Ok(match op {
                AffineOp::Add => c.add(left, right),
                AffineOp::Mul => c.mul(left, right),
                AffineOp::Mod => c.rem(left, right),
                AffineOp::FloorDiv | AffineOp::CeilDiv => c.div(left, right),
            })
        }
        _ => affine::expand(&mut c.edit(), expr, dims, symbols),
    }
}

/// The greatest value of `expr`, if that is known and the least is not negative. `ranges` bound the dimensions.
fn greatest(expr: AffineExpr, ranges: &[i64]) -> Option<i64> {
    match expr.kind() {
        AffineKind::Constant(number) => (number >= 0).then_some(number),
        AffineKind::Dim(at) => (ranges[at] > 0).then(|| ranges[at] - 1),
        AffineKind::Symbol(_) => None,
        AffineKind::Binary(AffineOp::Mod, _, modulus) => {
            Some(modulus.as_constant().filter(|&it| it > 0)? - 1)
        }
        AffineKind::Binary(AffineOp::FloorDiv | AffineOp::CeilDiv, _, divisor)
            if divisor.as_constant().is_none() =>
        {
            None
        }
        AffineKind::Binary(op, left, right) => {
            op.evaluate(greatest(left, ranges)?, greatest(right, ranges)?)
        }
    }
}

/// `expr` without the divisions that the `ranges` of its dimensions decide: x mod k = x and x / k = 0, if x < k.
pub fn simplify(expr: AffineExpr, ranges: &[i64]) -> AffineExpr {
    let AffineKind::Binary(op, left, right) = expr.kind() else {
        return expr;
    };
    let left = simplify(left, ranges);
    let right = simplify(right, ranges);
    let is_below = greatest(left, ranges).is_some_and(|most| Some(most) < right.as_constant());
    match op {
        AffineOp::Mod if is_below => left,
        AffineOp::FloorDiv if is_below => 0.into(),
        _ => left.combine(op, right),
    }
}

/// The counters of loops with these `ranges`. That of a single round is zero.
pub fn counters(ranges: &[i64]) -> Vec<AffineExpr> {
    let counter = |(at, &range)| match range {
        1 => AffineExpr::constant(0),
        _ => AffineExpr::dim(at),
    };
    ranges.iter().enumerate().map(counter).collect()
}

/// The position of `indices` among the elements of an array of these sizes.
pub fn linearize(c: &Code, indices: &[Value], sizes: &[Mixed]) -> Value {
    let step = |position, (&index, &size)| {
        sizes::add(c, sizes::multiply(c, position, size), Mixed::Dynamic(index))
    };
    sizes::value(c, indices.iter().zip(sizes).fold(Mixed::Static(0), step))
}

/// The inverse of [`linearize`].
pub fn delinearize(c: &Code, mut position: Value, sizes: &[Mixed]) -> Values {
    let mut indices = Values::new();
    for (at, &size) in sizes.iter().enumerate().rev() {
        if matches!(size, Mixed::Static(0 | 1)) {
            indices.push(c.index(0));
        } else if sizes[..at].iter().all(|&outer| outer == Mixed::Static(1)) {
            indices.push(position);
        } else {
            let size = sizes::value(c, size);
            indices.push(c.rem(position, size));
            position = c.div(position, size);
        }
    }
    indices.reverse();
    indices
}
