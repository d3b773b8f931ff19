//! The trigonometric functions of `f32` and `f64`, and their inverses. A NaN operand gives any result.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI, TAU};

use spv_ir::Type;
use spv_ir::expr::{Val, Word};

use super::bits::{
    Format, Parts, by_width, copy_sign, flip_sign, is_finite, is_negative, sign_word, two_to,
};
use super::exact::moderation;
use super::exponential::{factorial, nearest, series};

/// π/2, with 127 bits after the point.
const QUARTER_TURN: u128 = 0xC90F_DAA2_2168_C234_C4C6_628B_80DC_1CD1;

/// 1/2π, with one word before the point, and as many after it as the largest `f64` needs.
const TURNS_PER_RADIAN: [u32; 38] = [
    0x00000000, 0x28BE60DB, 0x9391054A, 0x7F09D5F4, 0x7D4D3770, 0x36D8A566, 0x4F10E410, 0x7F9458EA,
    0xF7AEF158, 0x6DC91B8E, 0x909374B8, 0x01924BBA, 0x82746487, 0x3F877AC7, 0x2C4A69CF, 0xBA208D7D,
    0x4BAED121, 0x3A671C09, 0xAD17DF90, 0x4E64758E, 0x60D4CE7D, 0x272117E2, 0xEF7E4A0E, 0xC7FE25FF,
    0xF7816603, 0xFBCBC462, 0xD6829B47, 0xDB4D9FB3, 0xC9F2C26D, 0xD3D18FD9, 0xA797FA8B, 0x5D49EEB1,
    0xFAF97C5E, 0xCF41CE7D, 0xE294A4BA, 0x9AFED7EC, 0x47E35742, 0x1580CC11,
];

/// A positive angle as a number of quarter turns, of which two bits are right, and a rest of at most an eighth of a turn.
///
/// The rest keeps its relative accuracy however near the angle lies to a multiple of π/2.
fn reduce(angle: Val) -> [Val; 2] {
    // π/2 is taken off in pieces so short that their products with the count are exact (Cody and Waite).
    let count_bits = by_width(angle, 12, 20);
    let piece_bits = Format::of(angle).precision - count_bits;
    let count = nearest(angle * FRAC_2_PI);
    let mut rest = angle;
    let mut left = QUARTER_TURN;
    for unit in [
        128 - piece_bits,
        128 - 2 * piece_bits,
        128 - 3 * piece_bits,
        0,
    ] {
        let piece = left >> unit << unit;
        rest = rest - count * (piece as f64 * two_to(-127));
        left -= piece;
    }
    let is_large = angle.above(two_to(count_bits));
    is_large.rarely(|| reduce_large(angle), [count.to_int(Type::I32), rest])
}

/// Multiplies the significand by those bits of 1/2π that, at its exponent, give no whole turns (Payne and Hanek).
fn reduce_large(angle: Val) -> [Val; 2] {
    let format = Format::of(angle);
    let parts = Parts::of(angle);
    let first_bit = parts.exponent + (32 + 1 - format.precision);
    let factor = turns_from(first_bit, by_width(angle, 3, 6), by_width(angle, 3, 5));
    let mut turns = multiply(&factor, &parts.significand());

    let top = turns.last_mut().expect("the product has words");
    let quarters = (*top + (1 << 29)) >> 30;
    *top = *top - (quarters << 30);
    // The words of a negative rest are inverted, since their sum as floats would cancel.
    let sign = top.sar(31);
    let magnitude = turns
        .iter()
        .map(|&word| (word ^ sign).to_float(angle.element(), false))
        .reduce(|lower, word| lower * two_to(-32) + word)
        .expect("the product has words");
    [quarters, flip_sign(magnitude * (TAU * two_to(-32)), sign)]
}

/// `count` words of [`TURNS_PER_RADIAN`], from the lowest, where the highest starts at `first_bit`.
/// The index of that word has `index_bits` bits.
fn turns_from(first_bit: Val, count: usize, index_bits: u32) -> Vec<Val> {
    let table = &TURNS_PER_RADIAN[..count + (1 << index_bits)];
    let mut words = Vec::from_iter(table.iter().map(|&word| first_bit.int(word.into())));
    // Each bit of the index moves the table, so that it need not lie in memory.
    for bit in (0..index_bits).rev() {
        let moves = (first_bit & (32 << bit)).differs(0);
        let pairs = words.iter().zip(&words[1 << bit..]);
        words = pairs.map(|(&near, &far)| moves.select(far, near)).collect();
    }
    let shift = first_bit & 31;
    let others = shift ^ 31;
    let joined = words.windows(2).rev();
    joined
        .map(|pair| (pair[0] << shift) | (pair[1] >> 1 >> others))
        .collect()
}

/// The product of two numbers given by their words from the lowest, cut to the length of the first.
fn multiply<'a>(long: &[Val<'a>], short: &[Val<'a>]) -> Vec<Val<'a>> {
    let zero = long[0].int(0);
    let mut product = vec![zero; long.len()];
    for (place, &factor) in short.iter().enumerate() {
        let mut carry = zero;
        for (sum, &word) in product[place..].iter_mut().zip(long) {
            let mut high = word.mul_high(factor, false);
            for term in [word * factor, carry] {
                *sum = *sum + term;
                high = high.unless(sum.below_unsigned(term), high + 1);
            }
            carry = high;
        }
    }
    product
}

/// The sine and the cosine.
pub fn sin_cos(x: Val) -> [Val; 2] {
    let [quarters, rest] = reduce(x.abs());
    let square = -(rest * rest);
    let sine = rest * series(square, [5, 9], |n| factorial(2 * n + 1).recip());
    let cosine = series(square, [5, 9], |n| factorial(2 * n).recip());
    let is_across = quarters.is_odd();
    [
        flip_sign(
            is_across.select(cosine, sine),
            (quarters << 30) ^ sign_word(x),
        ),
        flip_sign(is_across.select(sine, cosine), (quarters + 1) << 30),
    ]
    .map(|value| is_finite(x).select(value, f64::NAN))
}

pub(super) fn tan(x: Val) -> Val {
    let [sine, cosine] = sin_cos(x);
    sine * cosine.recip()
}

/// `atan(x)` for `|x| <= 1`, from half the angle.
fn small_atan(x: Val) -> Val {
    let shrink = ((x * x + 1.0).apply(Word::Sqrt) + 1.0).recip();
    let half = x * shrink;
    x * (shrink * series(-(half * half), [8, 20], |n| 2.0 / f64::from(2 * n + 1)))
}

pub(super) fn atan2<'a>(y: Val<'a>, x: Val<'a>) -> Val<'a> {
    let rise = y.abs();
    let run = x.abs();
    let is_steep = rise.above(run);
    let longer = is_steep.select(rise, run);
    let factor = moderation(longer);
    let slope = (is_steep.select(run, rise) * factor) * (longer * factor).recip();
    // Neither 0 / 0 nor inf / inf has a value.
    let slope = slope.unless(rise.equals(run), rise.equals(0.0).select(rise, 1.0));
    let angle = small_atan(slope);
    let angle = angle.unless(is_steep, angle.float(FRAC_PI_2) - angle);
    copy_sign(angle.unless(is_negative(x), angle.float(PI) - angle), y)
}

pub(super) fn atan(x: Val) -> Val {
    atan2(x, x.float(1.0))
}

/// An angle of the right triangle with the leg `x` and the hypotenuse 1. `angle` also gets the other leg.
fn of_triangle<'a>(x: Val<'a>, angle: impl FnOnce(Val<'a>) -> Val<'a>) -> Val<'a> {
    let one = x.float(1.0);
    angle(((one - x) * (one + x)).apply(Word::Sqrt)).unless(x.abs().above(one), f64::NAN)
}

pub(super) fn asin(x: Val) -> Val {
    of_triangle(x, |other| atan2(x, other))
}

pub(super) fn acos(x: Val) -> Val {
    of_triangle(x, |other| atan2(other, x))
}
