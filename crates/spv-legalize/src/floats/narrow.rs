//! Rounding to the float formats that are narrower than `f32`, and reading them back.
//!
//! It takes integer ops alone: a device's own conversion may round towards zero, or flush subnormals.

use spv_ir::expr::Val;
use spv_ir::{FloatKind, Type};
use spv_source::arith::RoundingMode;

use super::bits::to_odd;

/// The parts of an `f32`'s bits.
const FRACTION_BITS: i64 = 23;
const LEADING_ONE: i64 = 1 << FRACTION_BITS;
const INFINITY: i64 = 0xFF << FRACTION_BITS;
const BIAS: i64 = 127;

/// A format whose every value is an `f32`.
#[derive(Clone, Copy)]
pub struct Narrow(FloatKind);

impl Narrow {
    /// The format of `ty`, or of its elements, if that is narrower than `f32`.
    pub fn of(ty: Type) -> Option<Self> {
        let kind = ty.element_or_self().float_kind()?;
        (kind.bits() < 32).then_some(Self(kind))
    }

    fn code(self, value: f64) -> i64 {
        self.0.encode(value) as i64
    }

    fn fraction_bits(self) -> i64 {
        i64::from(self.0.precision()) - 1
    }

    /// How many bits of an `f32`'s fraction it lacks.
    fn dropped_bits(self) -> i64 {
        FRACTION_BITS - self.fraction_bits()
    }

    /// What to add to its exponent field for that of an `f32`.
    fn rebias(self) -> i64 {
        BIAS - (self.code(1.0) >> self.fraction_bits())
    }

    /// Whether its exponents reach as far as those of an `f32`.
    pub(super) fn has_full_range(self) -> bool {
        self.rebias() == 0
    }

    /// Its least positive normal number.
    pub fn least_normal(self) -> f64 {
        self.0
            .decode(u64::from(self.has_sign()) << self.fraction_bits())
    }

    /// The one format without a sign has no zero either: it holds only powers of two.
    fn has_sign(self) -> bool {
        self.0 != FloatKind::F8E8M0FNU
    }

    fn sign_bit(self) -> i64 {
        1 << (self.0.bits() - 1)
    }

    /// The code of its largest finite number.
    fn largest(self) -> i64 {
        let overflow = self.code(f64::INFINITY);
        overflow - i64::from(!self.0.decode(overflow as u64).is_finite())
    }

    /// The `f32` that has the value of the code in the low bits of the `i32` `bits`.
    pub fn decode(self, bits: Val) -> Val {
        if !self.has_sign() {
            return decode_scale(bits.low_bits(8));
        }
        if self.has_full_range() {
            return (bits << self.dropped_bits()).bitcast(Type::F32);
        }
        let magnitude = bits & (self.sign_bit() - 1);
        let shifted = magnitude << self.dropped_bits();
        let subnormal = magnitude.to_float(Type::F32, false) * self.0.decode(1);
        let mut single = (shifted + (self.rebias() << FRACTION_BITS)).unless(
            magnitude.below(1 << self.fraction_bits()),
            subnormal.bitcast(Type::I32),
        );
        let nan = self.code(f64::NAN);
        if nan == self.sign_bit() {
            single = single.unless(bits.low_bits(self.0.bits()).equals(nan), INFINITY | 1 << 22);
        } else if self.0.decode(nan as u64).is_nan() {
            single = single.unless(magnitude.above(self.largest()), shifted | INFINITY);
        }
        let sign = (bits & self.sign_bit()) << i64::from(32 - self.0.bits());
        (single | sign).bitcast(Type::F32)
    }

    /// The code of the `f32` or `f64` `x`, rounded by `mode`, as an `i32`.
    pub fn encode(self, x: Val, mode: RoundingMode) -> Val {
        let bits = odd_single(x).bitcast(Type::I32);
        if !self.has_sign() {
            return encode_scale(bits, mode);
        }
        let magnitude = bits.low_bits(31);
        let (digits, count) = self.aligned(magnitude);
        let is_inward = is_inward(bits, mode);
        let rounded = shift_rounding(digits, count, mode, is_inward);

        let overflow = bits.int(self.code(f64::INFINITY));
        let overflow = is_inward.map_or(overflow, |is_inward| {
            overflow.unless(is_inward & magnitude.below(INFINITY), self.largest())
        });
        let code = rounded
            .unless(rounded.above(self.largest()), overflow)
            .unless(magnitude.above(INFINITY), self.code(f64::NAN));
        let signed = code | ((bits >> i64::from(32 - self.0.bits())) & self.sign_bit());
        if self.code(-0.0) == 0 {
            signed.unless(code.equals(0), code)
        } else {
            signed
        }
    }

    /// An integer, and how many of its bits lie below the last place of the code, for the `f32` with these bits.
    fn aligned(self, magnitude: Val) -> (Val, Val) {
        let dropped = magnitude.int(self.dropped_bits());
        if self.has_full_range() {
            return (magnitude, dropped);
        }
        let is_subnormal = magnitude.below((self.rebias() + 1) << FRACTION_BITS);
        let significand = magnitude.unless(
            magnitude.above(LEADING_ONE),
            (magnitude & (LEADING_ONE - 1)) | LEADING_ONE,
        );
        // Beyond this, all is less than half a place.
        let most = FRACTION_BITS + 2;
        let lost =
            magnitude.int(self.dropped_bits() + self.rebias() + 1) - (magnitude >> FRACTION_BITS);
        (
            is_subnormal.select(significand, magnitude - (self.rebias() << FRACTION_BITS)),
            is_subnormal.select(lost.unless(lost.above(most), most), dropped),
        )
    }

    /// The `f32` with the value of `x` rounded by `mode` to this format.
    pub fn round(self, x: Val, mode: RoundingMode) -> Val {
        self.decode(self.encode(x, mode))
    }
}

/// Whether a directed `mode` takes the `f32` with these bits towards zero.
fn is_inward(bits: Val, mode: RoundingMode) -> Option<Val> {
    match mode {
        RoundingMode::ToNearestEven | RoundingMode::ToNearestAway => None,
        RoundingMode::TowardZero => Some(bits.builder.int(bits.ty.with_element(Type::I1), 1)),
        RoundingMode::Upward => Some(bits.below(0)),
        RoundingMode::Downward => Some(bits.above(-1)),
    }
}

/// `digits >> count`, rounded.
fn shift_rounding<'a>(
    digits: Val<'a>,
    count: Val<'a>,
    mode: RoundingMode,
    is_inward: Option<Val<'a>>,
) -> Val<'a> {
    let below_one = (digits.int(1) << count) - 1;
    let addend = match is_inward {
        Some(is_inward) => below_one.unless(is_inward, 0),
        None if mode == RoundingMode::ToNearestAway => (below_one >> 1) + 1,
        None => (below_one >> 1) + ((digits >> count) & 1),
    };
    (digits + addend) >> count
}

/// Code 0 of `f8E8M0FNU` is 2^-127, which is subnormal in an `f32`.
const LEAST_SCALE: i64 = LEADING_ONE / 2;

fn decode_scale(code: Val) -> Val {
    let bits = code << FRACTION_BITS;
    bits.unless(code.equals(0), LEAST_SCALE)
        .unless(code.equals(0xFF), INFINITY | LEAST_SCALE)
        .bitcast(Type::F32)
}

fn encode_scale(bits: Val, mode: RoundingMode) -> Val {
    let magnitude = bits.low_bits(31);
    // Between 2^-127 and 2^-126 the bits of an `f32` advance half as fast as its value.
    let stretched = ((magnitude - LEAST_SCALE) << 1).unless(magnitude.below(LEAST_SCALE), 0);
    let digits = magnitude.unless(magnitude.below(LEADING_ONE), stretched);
    // Every significand is 1, which is odd, so a tie goes up.
    let is_inward = is_inward(bits, mode);
    let count = bits.int(FRACTION_BITS);
    let code = shift_rounding(digits, count, RoundingMode::ToNearestAway, is_inward);
    code.unless(code.above(0xFF), 0xFF)
}

/// The `f32` power of two that a scaling conversion takes from `scale`, or its inverse.
pub(super) fn scale_factor(scale: Val, is_inverse: bool) -> Val {
    let code = odd_single(scale).bitcast(Type::I32).low_bits(31) >> FRACTION_BITS;
    // NaN's code stays what it is.
    decode_scale(if is_inverse {
        (code.int(2 * BIAS) - code).low_bits(8)
    } else {
        code
    })
}

/// An `f32` that rounds to any narrow format as the `f32` or `f64` `x` does.
pub(super) fn odd_single(x: Val) -> Val {
    let single = x.reformat(Type::F32);
    if x.element() != Type::F64 {
        return single;
    }
    let back = single.reformat(Type::F64);
    let bits = single.bitcast(Type::I32);
    to_odd(bits, back.differs(x), back.abs().above(x.abs())).bitcast(Type::F32)
}

/// The `f64` `x` as an `f32`, rounded by `mode`.
pub fn round_to_single(x: Val, mode: RoundingMode) -> Val {
    let nearest = x.reformat(Type::F32);
    if mode == RoundingMode::ToNearestEven {
        return nearest;
    }
    let bits = nearest.bitcast(Type::I32);
    let given = x.abs();
    let back = nearest.reformat(Type::F64).abs();
    let moved = match is_inward(bits, mode) {
        Some(is_inward) => bits
            .unless(is_inward & back.above(given), bits - 1)
            .unless(!is_inward & back.below(given), bits + 1),
        None => {
            let next = (bits + 1).bitcast(Type::F32).reformat(Type::F64).abs();
            bits.unless((back + next).equals(given + given), bits + 1)
        }
    };
    moved.bitcast(Type::F32)
}

/// An `f32` that rounds to any narrow format as the integer `n` does.
pub(crate) fn odd_single_of_int(n: Val, signed: bool) -> Val {
    // Each step rounds to odd at a place that leaves between 13 and 24 significant bits.
    let magnitude = if signed { n.abs() } else { n };
    let mut rounded = n;
    for size in (24..n.width()).step_by(12) {
        let unit = 1i64 << (size - 12);
        let odd = n.unless((n & (unit - 1)).differs(0), (n & -unit) | unit);
        rounded = odd.unless(magnitude.below_unsigned(1i64 << size), rounded);
    }
    rounded.to_float(Type::F32, signed)
}
