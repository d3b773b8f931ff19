//! The sign, the class and the exponent of an `f32` or an `f64`, read from its bits.
//!
//! A driver may assume that no float is NaN, infinite or -0, and drop a float comparison that asks. It cannot drop these.

use spv_ir::Type;
use spv_ir::expr::Val;

const SIGN: i64 = i32::MIN as i64;

/// The facts of `f32` or of `f64`.
#[derive(Clone, Copy)]
pub(super) struct Format {
    /// The bits of the significand, the leading one included.
    pub precision: i64,
    pub bias: i64,
    /// Where the exponent starts in the high word.
    shift: i64,
}

impl Format {
    pub fn of(x: Val) -> Self {
        let (precision, bias, shift) = by_width(x, (24, 127, 23), (53, 1023, 20));
        Self {
            precision,
            bias,
            shift,
        }
    }

    /// The high word of infinity.
    fn infinity(self) -> i64 {
        (2 * self.bias + 1) << self.shift
    }
}

/// `single` if `x` is an `f32`, and `double` if it is an `f64`.
pub(super) fn by_width<T>(x: Val, single: T, double: T) -> T {
    if x.element() == Type::F64 {
        double
    } else {
        single
    }
}

/// `2^exponent`
pub(super) fn two_to(exponent: i64) -> f64 {
    2f64.powi(exponent as i32)
}

/// The 32 bits that hold the sign and the exponent, and the 32 below them if there are any.
fn words(x: Val) -> (Val, Option<Val>) {
    if x.element() != Type::F64 {
        return (x.bitcast(Type::I32), None);
    }
    let [low, high] = x.split_double();
    (high, Some(low))
}

fn from_words<'a>(high: Val<'a>, low: Option<Val<'a>>) -> Val<'a> {
    match low {
        Some(low) => Val::join_double([low, high]),
        None => high.bitcast(Type::F32),
    }
}

/// An `i32` that is negative where `x` has its sign bit set.
pub(super) fn sign_word(x: Val) -> Val {
    words(x).0
}

/// An `i32` that compares with the high word of zero or of infinity as `|x|` does with those.
fn magnitude_word(x: Val) -> Val {
    let (high, low) = words(x);
    let magnitude = high & !SIGN;
    low.map_or(magnitude, |low| {
        magnitude.unless(low.differs(0), magnitude | 1)
    })
}

/// Whether the sign bit is set, as it is in -0.
pub fn is_negative(x: Val) -> Val {
    sign_word(x).below(0)
}

pub(super) fn is_zero(x: Val) -> Val {
    magnitude_word(x).equals(0)
}

pub(super) fn is_nan(x: Val) -> Val {
    magnitude_word(x).above(Format::of(x).infinity())
}

pub(super) fn is_infinite(x: Val) -> Val {
    magnitude_word(x).equals(Format::of(x).infinity())
}

pub(super) fn is_finite(x: Val) -> Val {
    (sign_word(x) & !SIGN).below(Format::of(x).infinity())
}

/// Whether `x` is finite, and at least the power of two `least` in magnitude.
pub(crate) fn is_normal(x: Val, least: f64) -> Val {
    let format = Format::of(x);
    let least = (least.log2() as i64 + format.bias) << format.shift;
    ((sign_word(x) & !SIGN) - least).below_unsigned(format.infinity() - least)
}

/// `x`, negated where the `i32` `sign` is negative.
pub(super) fn flip_sign<'a>(x: Val<'a>, sign: Val<'a>) -> Val<'a> {
    let (high, low) = words(x);
    from_words(high ^ (sign & SIGN), low)
}

pub(super) fn negate(x: Val) -> Val {
    let (high, low) = words(x);
    from_words(high ^ SIGN, low)
}

pub(super) fn copy_sign<'a>(x: Val<'a>, sign: Val<'a>) -> Val<'a> {
    let (high, low) = words(x);
    from_words((high & !SIGN) | (sign_word(sign) & SIGN), low)
}

/// A finite float as `fraction * 2^exponent`.
#[derive(Clone, Copy)]
pub(super) struct Parts<'a> {
    /// Of the float's sign, with `1 <= |fraction| < 2`.
    pub fraction: Val<'a>,
    pub exponent: Val<'a>,
    /// Whether the float is zero, or a subnormal that the device takes for zero. Then the rest means nothing.
    pub is_zero: Val<'a>,
}

impl<'a> Parts<'a> {
    pub fn of(x: Val<'a>) -> Self {
        /// More than any subnormal number has leading zeros.
        const LIFT: i64 = 64;
        let format = Format::of(x);
        let is_subnormal = (sign_word(x) & format.infinity()).equals(0);
        let (high, low) = words(x.unless(is_subnormal, x * two_to(LIFT)));
        let field = (high & format.infinity()) >> format.shift;
        let one = format.bias << format.shift;
        Self {
            fraction: from_words((high & !format.infinity()) | one, low),
            exponent: field - is_subnormal.select(field.int(format.bias + LIFT), format.bias),
            is_zero: field.equals(0),
        }
    }

    /// The significand as an integer, in words of 32 bits from the lowest.
    pub fn significand(self) -> Vec<Val<'a>> {
        let leading = 1 << Format::of(self.fraction).shift;
        let (high, low) = words(self.fraction);
        low.into_iter()
            .chain([(high & (leading - 1)) | leading])
            .collect()
    }
}

/// `2^exponent` in the type of `like`, which must be a normal number there.
pub(super) fn power_of_two<'a>(like: Val<'a>, exponent: Val<'a>) -> Val<'a> {
    let format = Format::of(like);
    let low = (like.element() == Type::F64).then(|| exponent.int(0));
    from_words((exponent + format.bias) << format.shift, low)
}

/// `x * 2^exponent`, rounded once, for an `x` that is not far from 1.
pub(super) fn scale<'a>(x: Val<'a>, exponent: Val<'a>) -> Val<'a> {
    // Two normal factors reach from zero to infinity.
    let limit = 2 * Format::of(x).bias - 2;
    let exponent = exponent
        .unless(exponent.above(limit), limit)
        .unless(exponent.below(-limit), -limit);
    let half = exponent.sar(1);
    x * power_of_two(x, half) * power_of_two(x, exponent - half)
}

/// Turns the bits of a rounded float into those of the odd one of the two floats around the exact value. Rounding that
/// to at least two bits fewer gives what rounding the exact value would.
pub(super) fn to_odd<'a>(bits: Val<'a>, is_inexact: Val<'a>, is_too_large: Val<'a>) -> Val<'a> {
    bits.unless(is_inexact, bits.unless(is_too_large, bits - 1) | 1)
}
