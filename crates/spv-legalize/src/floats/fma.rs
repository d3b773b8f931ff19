//! `a * b + c` with one rounding, from sums and products that each round to nearest.
//!
//! The product is split into two floats that hold it exactly, and the three terms are added with a rounding to odd in
//! the middle, as Boldo and Melquiond describe. The operands are scaled first, so that no step overflows or underflows.

use spv_ir::Type;
use spv_ir::expr::Val;

use super::bits::{Format, Parts, is_finite, power_of_two, scale, sign_word, to_odd, two_to};

/// A sum, and what its rounding lost.
fn exact_sum<'a>(a: Val<'a>, b: Val<'a>) -> [Val<'a>; 2] {
    let sum = a + b;
    let from_b = sum - a;
    [sum, (a - (sum - from_b)) + (b - from_b)]
}

/// A product, and what its rounding lost.
fn exact_product<'a>(a: Val<'a>, b: Val<'a>) -> [Val<'a>; 2] {
    // The halves have so few bits that their products are exact.
    let [[a_high, a_low], [b_high, b_low]] = [a, b].map(|x| {
        let stretched = x * (two_to((Format::of(x).precision + 1) / 2) + 1.0);
        let high = stretched - (stretched - x);
        [high, x - high]
    });
    let product = a * b;
    let lost = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
    [product, lost]
}

fn have_other_signs<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    (sign_word(a) ^ sign_word(b)).below(0)
}

fn odd_sum<'a>(a: Val<'a>, b: Val<'a>) -> Val<'a> {
    let [sum, lost] = exact_sum(a, b);
    let bits = sum.bitcast(Type::int(sum.width()));
    to_odd(bits, lost.differs(0.0), have_other_signs(sum, lost)).bitcast(sum.element())
}

/// `a * b + c`, rounded to nearest.
pub(super) fn fused<'a>(a: Val<'a>, b: Val<'a>, c: Val<'a>) -> Val<'a> {
    scaled([a, b, c], |[a, b, c], exponent| {
        let [product, product_lost] = exact_product(a, b);
        let [partial, partial_lost] = exact_sum(c, product);
        let [sum, lost] = exact_sum(partial, odd_sum(partial_lost, product_lost));
        let format = Format::of(a);
        let may_be_subnormal = exponent.below(2 * format.precision + 2 - format.bias);
        may_be_subnormal.rarely(|| [off_the_tie(sum, lost, exponent)], [sum])[0]
    })
}

/// `a * b + c` for `f32` that hold values of a narrow format, to be rounded to that. Their product is exact.
pub(super) fn narrow_fused<'a>(a: Val<'a>, b: Val<'a>, c: Val<'a>) -> Val<'a> {
    scaled([a, b, c], |[a, b, c], _| odd_sum(a * b, c))
}

/// Runs `add` on operands that are scaled to lie near 1. It also gets the exponent that scales its result back.
fn scaled<'a>(
    [a, b, c]: [Val<'a>; 3],
    add: impl FnOnce([Val<'a>; 3], Val<'a>) -> Val<'a>,
) -> Val<'a> {
    let precision = Format::of(a).precision;
    let [first, second, third] = [a, b, c].map(Parts::of);
    let exponent = first.exponent + second.exponent;

    // Far below the product only the addend's sign counts. Far above it, the product does not count at all.
    let lead = third.exponent - exponent;
    let farthest = -2 * precision - 4;
    let is_product_lost = lead.above(precision + 3) & !third.is_zero;
    let lead = lead.unless(lead.below(farthest) | is_product_lost, farthest);
    let addend = (third.fraction * power_of_two(c, lead)).unless(third.is_zero, 0.0);

    let sum = add([first.fraction, second.fraction, addend], exponent);
    let is_product_special = first.is_zero | second.is_zero | !is_finite(a) | !is_finite(b);
    scale(sum, exponent)
        .unless(is_product_lost | !is_finite(c), c)
        .unless(is_product_special, a * b + c)
}

/// A subnormal result is rounded again as it is scaled. If `sum` lies on a tie there, what it `lost` must decide.
fn off_the_tie<'a>(sum: Val<'a>, lost: Val<'a>, exponent: Val<'a>) -> Val<'a> {
    let format = Format::of(sum);
    let half_place = scale(
        sum.float(1.0),
        -exponent + (1 - format.bias - format.precision),
    );
    let dropped = sum - scale(scale(sum, exponent), -exponent);
    let goes_on = lost.differs(0.0) & !have_other_signs(lost, dropped);
    sum.unless(dropped.abs().equals(half_place) & goes_on, sum + dropped)
}
