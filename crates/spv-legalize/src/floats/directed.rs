//! Arithmetic with a rounding mode, from arithmetic that rounds to nearest.
//!
//! The result that is rounded to nearest is at most one step from the wanted one. Which way to step follows from the
//! sign of what the rounding lost, which a sum or an `fma` gives exactly.

use spv_ir::Type;
use spv_ir::expr::Val;
use spv_source::arith::{self, RoundingMode};
use spv_source::math;

use super::bits::{Format, is_finite, is_negative, is_zero, two_to};

/// An operation and its operands.
#[derive(Clone, Copy)]
pub(crate) enum Operation<'a> {
    Add(Val<'a>, Val<'a>),
    Multiply(Val<'a>, Val<'a>),
    Divide(Val<'a>, Val<'a>),
    Fused(Val<'a>, Val<'a>, Val<'a>),
}

/// On which side of a float an exact value lies. Neither holds if they are equal.
#[derive(Clone, Copy)]
struct Side<'a> {
    above: Val<'a>,
    below: Val<'a>,
}

fn fma<'a>(a: Val<'a>, b: Val<'a>, c: Val<'a>) -> Val<'a> {
    a.builder.op_on(math::Fma, &[a, b, c], a.ty)
}

/// The side of 0 that `a * b + c` is on. A sum that underflows keeps its sign, and one that cancels is +0.
fn sign_of_fma<'a>(a: Val<'a>, b: Val<'a>, c: Val<'a>) -> Side<'a> {
    let is_nothing = (is_zero(a) | is_zero(b)) & is_zero(c);
    Side {
        above: is_negative(fma(-a, b, -c)) & !is_nothing,
        below: is_negative(fma(a, b, c)) & !is_nothing,
    }
}

/// What the rounded `sum` of `a` and `b` has lost. With the larger first, no step overflows.
fn lost<'a>(a: Val<'a>, b: Val<'a>, sum: Val<'a>) -> Val<'a> {
    let is_ordered = a.abs().above(b.abs());
    is_ordered.select(b, a) - (sum - is_ordered.select(a, b))
}

/// `x`, moved by `steps` floats away from zero.
fn step<'a>(x: Val<'a>, steps: Val<'a>) -> Val<'a> {
    (x.bitcast(steps.element()) + steps).bitcast(x.element())
}

/// The steps of floats like `x`: `count` where `condition` holds, and none elsewhere.
fn steps<'a>(x: Val<'a>, condition: Val<'a>, count: i64) -> Val<'a> {
    let ty = x.ty.with_element(Type::int(x.width()));
    condition.select(x.builder.int(ty, count), 0)
}

/// A power of two by which values no larger than `x` and `y` can be multiplied, so that the last bits of a product
/// of their size do not underflow, and their difference does not overflow.
fn safe_scale<'a>(x: Val<'a>, y: Val<'a>) -> Val<'a> {
    let Format {
        precision, bias, ..
    } = Format::of(x);
    let [x, y] = [x.abs(), y.abs()];
    let tiny = two_to(3 * precision - bias);
    let huge = two_to(bias - 2 * precision);
    x.float(1.0)
        .unless(x.below(tiny) & y.below(tiny), two_to(3 * precision))
        .unless(x.above(huge) & y.above(huge), 0.25)
}

/// Two factors whose product is that of `a`, `b` and a [`safe_scale`].
fn scale_product<'a>(a: Val<'a>, b: Val<'a>, scale: Val<'a>) -> [Val<'a>; 2] {
    let scales_first = a.abs().below(b.abs()) ^ scale.below(1.0);
    [
        a.unless(scales_first, a * scale),
        (b * scale).unless(scales_first, b),
    ]
}

impl<'a> Operation<'a> {
    fn map(self, change: impl Fn(Val<'a>) -> Val<'a>) -> Self {
        match self {
            Self::Add(a, b) => Self::Add(change(a), change(b)),
            Self::Multiply(a, b) => Self::Multiply(change(a), change(b)),
            Self::Divide(a, b) => Self::Divide(change(a), change(b)),
            Self::Fused(a, b, c) => Self::Fused(change(a), change(b), change(c)),
        }
    }

    fn first(self) -> Val<'a> {
        let (Self::Add(a, _) | Self::Multiply(a, _) | Self::Divide(a, _) | Self::Fused(a, ..)) =
            self;
        a
    }

    /// Whether the exact result is a real number.
    fn is_real(self) -> Val<'a> {
        match self {
            Self::Add(a, b) | Self::Multiply(a, b) => is_finite(a) & is_finite(b),
            Self::Divide(a, b) => is_finite(a) & is_finite(b) & !is_zero(b),
            Self::Fused(a, b, c) => is_finite(a) & is_finite(b) & is_finite(c),
        }
    }

    /// The result rounded to nearest, but with the zero that a sum cancels to in `mode`.
    fn nearest(self, mode: RoundingMode) -> Val<'a> {
        match self {
            Self::Add(a, b) if mode == RoundingMode::Downward => -(-a + -b),
            Self::Fused(a, b, c) if mode == RoundingMode::Downward => -fma(-a, b, -c),
            Self::Add(a, b) => a + b,
            Self::Multiply(a, b) => a * b,
            Self::Divide(a, b) => a / b,
            Self::Fused(a, b, c) => fma(a, b, c),
        }
    }

    /// As [`Self::nearest`], but it may be the other neighbour, and is one even if the device divides loosely.
    fn neighbour(self, mode: RoundingMode) -> Val<'a> {
        let result = self.nearest(mode);
        let Self::Divide(a, b) = self else {
            return result;
        };
        let correction = fma(-result, b, a) / b;
        let refined = result + correction;
        result.unless(
            is_finite(refined) & !is_zero(correction) & !is_zero(refined),
            refined,
        )
    }

    /// The side of `result` that the exact one is on.
    fn side(self, result: Val<'a>) -> Side<'a> {
        let side = match self {
            Self::Add(a, b) => {
                let lost = lost(a, b, result);
                let is_inexact = !is_zero(lost);
                Side {
                    above: is_inexact & !is_negative(lost),
                    below: is_inexact & is_negative(lost),
                }
            }
            Self::Multiply(a, b) => sign_of_fma(a, b, -result),
            Self::Divide(a, b) => sign_of_fma(-result, b.abs(), a.unless(is_negative(b), -a)),
            Self::Fused(a, b, c) => {
                // The exact error is a * b + gap + rest. Unless `rest` is 0, the first sum is exact or far from it.
                let scale = safe_scale(c, result);
                let [a, b] = scale_product(a, b, scale);
                let [c, opposite] = [c * scale, -result * scale];
                let gap = c + opposite;
                let rest = lost(c, opposite, gap);
                let alone = sign_of_fma(a, b, gap);
                let partial = fma(a, b, gap);
                let has_rest = !is_zero(rest) & is_finite(gap);
                Side {
                    above: alone.above.unless(has_rest, partial.above(-rest)),
                    below: alone.below.unless(has_rest, partial.below(-rest)),
                }
            }
        };
        let is_real = self.is_real();
        Side {
            above: side.above & is_real,
            below: side.below & is_real,
        }
    }

    /// Whether the exact result lies midway between `result` and the next float away from zero.
    fn is_inward_tie(self, result: Val<'a>) -> Option<Val<'a>> {
        let one = result
            .builder
            .int(result.ty.with_element(Type::int(result.width())), 1);
        let gap = step(result, one) - result;
        let scale = safe_scale(result, result);
        let half = gap * scale * 0.5;
        let is_tie = match self {
            Self::Add(a, b) => (lost(a, b, result) * 2.0).equals(gap),
            Self::Multiply(a, b) => {
                let [a, b] = scale_product(a, b, scale);
                fma(a, b, -result * scale).equals(half)
            }
            // Only a subnormal quotient can be a tie.
            Self::Divide(a, b) => {
                let Side { above, below } = sign_of_fma(result * scale + half, b, -a * scale);
                result.abs().below(two_to(1 - Format::of(result).bias))
                    & !above
                    & !below
                    & !is_zero(a)
            }
            Self::Fused(..) => return None,
        };
        Some(is_tie & self.is_real() & is_finite(gap))
    }

    /// The result of an operation on `f32` or `f64` cut towards zero, and whether that is inexact.
    fn truncated(self, mode: RoundingMode) -> [Val<'a>; 2] {
        let result = self.neighbour(mode);
        let Side { above, below } = self.side(result);
        let is_too_large = is_negative(result).select(above, below);
        [step(result, steps(result, is_too_large, -1)), above | below]
    }

    /// The result rounded by `mode`. There is no formula for an `fma` of `f32` or `f64` with ties away from zero.
    pub fn rounded(self, mode: RoundingMode) -> Option<Val<'a>> {
        let first = self.first();
        if mode == RoundingMode::ToNearestEven {
            return Some(self.nearest(mode));
        }
        if first.width() < 32 {
            // The odd `f32` beside an inexact result rounds to a narrow format as that does.
            let [cut, is_inexact] = self.map(|x| x.reformat(Type::F32)).truncated(mode);
            let odd = (cut.bitcast(Type::I32) | steps(cut, is_inexact, 1)).bitcast(Type::F32);
            return Some(
                odd.cast(arith::TruncF, first.element())
                    .with_attr("roundingmode", mode.attr()),
            );
        }
        if mode == RoundingMode::ToNearestAway {
            let result = self.nearest(mode);
            return Some(step(result, steps(result, self.is_inward_tie(result)?, 1)));
        }
        let [cut, is_inexact] = self.truncated(mode);
        Some(match mode {
            RoundingMode::Upward => step(cut, steps(cut, is_inexact & !is_negative(cut), 1)),
            RoundingMode::Downward => step(cut, steps(cut, is_inexact & is_negative(cut), 1)),
            _ => cut,
        })
    }
}
