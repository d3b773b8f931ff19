//! Simplifying quotients and remainders by what loops say about their counters.

use spv_ir::{AffineExpr, AffineKind, AffineOp, Ir};

use super::{Application, For, ForOp};

/// The values of a loop's counter: `first`, `first + step` and so on, below `end` if that is known.
struct Counter {
    first: i64,
    step: i64,
    end: Option<i64>,
}

impl Application {
    fn counter(&self, ir: &Ir, input: AffineKind) -> Option<Counter> {
        let value = self
            .operand(input)
            .filter(|&value| ir.def(value).is_none() && ir.value_index(value) == 0)?;
        let op = ir
            .block_parent(ir.value_block(value)?)
            .filter(|op| op.is(For))?;
        let [first, end] = Self::bounds(op).map(|bound| bound.map.as_constant());
        Some(Counter {
            first: first?,
            step: Some(ForOp::new(op).step()).filter(|&step| step > 0)?,
            end,
        })
    }

    /// The least and the greatest value that `expr` can have.
    fn range(&self, ir: &Ir, expr: AffineExpr) -> Option<[i64; 2]> {
        let mut ends = match expr.kind() {
            AffineKind::Constant(value) => [value; 2],
            AffineKind::Binary(AffineOp::Mod, _, modulus) => {
                [0, modulus.as_constant().filter(|&it| it > 0)? - 1]
            }
            AffineKind::Binary(op, left, right) => {
                let right = if op == AffineOp::Add {
                    self.range(ir, right)?
                } else {
                    [right.as_constant()?; 2]
                };
                let left = self.range(ir, left)?;
                [
                    op.evaluate(left[0], right[0])?,
                    op.evaluate(left[1], right[1])?,
                ]
            }
            input => {
                let Counter { first, step, end } = self.counter(ir, input)?;
                let span = end.filter(|&end| end > first)?.checked_sub(first)? - 1;
                [first, first + span / step * step]
            }
        };
        ends.sort_unstable();
        Some(ends)
    }

    pub(super) fn simplify_by_ranges(&self, ir: &Ir, expr: AffineExpr) -> AffineExpr {
        let AffineKind::Binary(op, left, right) = expr.kind() else {
            return expr;
        };
        let [left, right] = [left, right].map(|side| self.simplify_by_ranges(ir, side));
        let simpler =
            right
                .as_constant()
                .filter(|&divisor| divisor > 0)
                .and_then(|divisor| match op {
                    AffineOp::Add | AffineOp::Mul => None,
                    AffineOp::Mod
                        if self.counter(ir, left.kind()).is_some_and(|it| {
                            it.first % divisor == 0 && it.step % divisor == 0
                        }) =>
                    {
                        Some(0.into())
                    }
                    AffineOp::Mod => self
                        .range(ir, left)
                        .filter(|&[least, most]| least >= 0 && most < divisor)
                        .map(|_| left),
                    AffineOp::FloorDiv | AffineOp::CeilDiv => {
                        let [least, most] =
                            self.range(ir, left)?.map(|end| op.evaluate(end, divisor));
                        if least == most {
                            least.map(AffineExpr::constant)
                        } else {
                            None
                        }
                    }
                });
        simpler.unwrap_or_else(|| left.combine(op, right))
    }
}
