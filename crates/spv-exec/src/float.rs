//! Binary float formats. Arithmetic is done in `f64` and rounded: that has more than twice the precision of each
//! narrower format, so sums, products, quotients and square roots come out as if rounded once.

use std::ops::RangeInclusive;

use spv_ir::FloatKind;
use spv_source::arith::RoundingMode;

/// Which codes of a format are no numbers.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// Those with the highest exponent are infinite or NaN.
    Ieee,
    /// The last of each sign is NaN.
    LastIsNan,
    /// What would be -0 is NaN.
    NegativeZeroIsNan,
    None,
    /// The last is NaN, and the others are powers of two. There is no sign, and no zero.
    Scale,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Float {
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

const fn format(exponent_bits: u32, fraction_bits: u32, bias: i32, specials: Specials) -> Float {
    Float {
        exponent_bits,
        fraction_bits,
        bias,
        specials,
    }
}

impl Float {
    pub const HALF: Self = format(5, 10, 15, Specials::Ieee);
    pub const SINGLE: Self = format(8, 23, 127, Specials::Ieee);
    const DOUBLE: Self = format(11, 52, 1023, Specials::Ieee);
    pub const SCALE: Self = format(8, 0, 127, Specials::Scale);

    pub fn of(kind: FloatKind) -> Option<Self> {
        Some(match kind {
            FloatKind::F4E2M1FN => format(2, 1, 1, Specials::None),
            FloatKind::F6E2M3FN => format(2, 3, 1, Specials::None),
            FloatKind::F6E3M2FN => format(3, 2, 3, Specials::None),
            FloatKind::F8E3M4 => format(3, 4, 3, Specials::Ieee),
            FloatKind::F8E4M3 => format(4, 3, 7, Specials::Ieee),
            FloatKind::F8E4M3FN => format(4, 3, 7, Specials::LastIsNan),
            FloatKind::F8E4M3FNUZ => format(4, 3, 8, Specials::NegativeZeroIsNan),
            FloatKind::F8E4M3B11FNUZ => format(4, 3, 11, Specials::NegativeZeroIsNan),
            FloatKind::F8E5M2 => format(5, 2, 15, Specials::Ieee),
            FloatKind::F8E5M2FNUZ => format(5, 2, 16, Specials::NegativeZeroIsNan),
            FloatKind::F8E8M0FNU => Self::SCALE,
            FloatKind::F16 => Self::HALF,
            FloatKind::BF16 => format(8, 7, 127, Specials::Ieee),
            FloatKind::F32 => Self::SINGLE,
            FloatKind::F64 => Self::DOUBLE,
            _ => return None,
        })
    }

    pub fn width(self) -> u32 {
        u32::from(self != Self::SCALE) + self.exponent_bits + self.fraction_bits
    }

    /// The code after those of all magnitudes. It is the sign bit, if there is one.
    fn sign_bit(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.sign_bit() - (1 << self.fraction_bits) - 1,
            Specials::LastIsNan | Specials::Scale => self.sign_bit() - 2,
            Specials::NegativeZeroIsNan | Specials::None => self.sign_bit() - 1,
        }
    }

    /// What a number that is too large becomes: infinity, or else NaN, or else the largest number.
    fn overflow(self) -> u64 {
        self.largest() + u64::from(self.specials != Specials::None)
    }

    /// The power of two that the smallest subnormal number is.
    fn least_power(self) -> i32 {
        1 - self.bias - self.fraction_bits as i32
    }

    pub fn is_normal(self, bits: u64) -> bool {
        let least = u64::from(self != Self::SCALE) << self.fraction_bits;
        (least..=self.largest()).contains(&(bits & !self.sign_bit()))
    }

    /// A finite number's magnitude, as an integer and the power of two that scales it.
    fn split(self, bits: u64) -> (u64, i32) {
        if self == Self::SCALE {
            return (1, bits as i32 - self.bias);
        }
        let magnitude = bits & !self.sign_bit();
        let scale = (magnitude >> self.fraction_bits).saturating_sub(1);
        (
            magnitude - (scale << self.fraction_bits),
            self.least_power() + scale as i32,
        )
    }

    /// The codes of the positive normal numbers, and what an `f64` of such a number has beyond its shifted code.
    #[inline(always)]
    fn normals(self) -> (RangeInclusive<u64>, u64) {
        (
            1 << self.fraction_bits..=self.largest(),
            ((1023 - self.bias) as u64) << 52,
        )
    }

    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::SINGLE => f32::from_bits(bits as u32).into(),
            Self::DOUBLE => f64::from_bits(bits),
            _ => {
                let (normals, excess) = self.normals();
                let code = bits & !self.sign_bit();
                if !normals.contains(&code) {
                    return self.decode_any(bits);
                }
                let sign = u64::from(code != bits) << 63;
                f64::from_bits(sign | ((code << (52 - self.fraction_bits)) + excess))
            }
        }
    }

    fn decode_any(self, bits: u64) -> f64 {
        let code = bits & !self.sign_bit();
        let magnitude = match self.specials {
            Specials::NegativeZeroIsNan if bits == self.sign_bit() => f64::NAN,
            Specials::Ieee if code == self.overflow() => f64::INFINITY,
            _ if code > self.largest() => f64::NAN,
            _ => {
                let (digits, power) = self.split(bits);
                digits as f64 * f64::from_bits(((1023 + power) as u64) << 52)
            }
        };
        if code == bits { magnitude } else { -magnitude }
    }

    #[inline(always)]
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::DOUBLE => value.to_bits(),
            Self::SINGLE => (value as f32).to_bits().into(),
            _ => {
                // Where the result is normal, rounding is a carry into the bits that are kept.
                let (normals, excess) = self.normals();
                let dropped = 52 - self.fraction_bits;
                let wide = value.abs().to_bits().saturating_sub(excess);
                let code = (wide + (1 << (dropped - 1)) - 1 + (wide >> dropped) % 2) >> dropped;
                if self.fraction_bits > 0 && wide >> 52 > 0 && normals.contains(&code) {
                    code | (u64::from(value.is_sign_negative()) * self.sign_bit())
                } else {
                    self.round(value, RoundingMode::ToNearestEven)
                }
            }
        }
    }

    /// The code `magnitude` with a sign, where the format has that.
    fn signed(self, negative: bool, magnitude: u64) -> u64 {
        let has_sign = match self.specials {
            Specials::Scale => false,
            Specials::NegativeZeroIsNan => magnitude != 0,
            _ => true,
        };
        magnitude | (u64::from(negative && has_sign) * self.sign_bit())
    }

    /// The number with the code `bits`, but with the sign that `is_negative` makes of its own.
    pub fn with_sign(self, bits: u64, is_negative: impl FnOnce(bool) -> bool) -> u64 {
        if self.specials == Specials::NegativeZeroIsNan && bits == self.sign_bit() {
            return bits;
        }
        self.signed(is_negative(self.is_negative(bits)), bits & !self.sign_bit())
    }

    pub fn is_negative(self, bits: u64) -> bool {
        bits & self.sign_bit() != 0
    }

    pub fn round(self, value: f64, mode: RoundingMode) -> u64 {
        if value.is_finite() {
            let (digits, power) = Self::DOUBLE.split(value.to_bits());
            return self.compose(value.is_sign_negative(), digits, power, mode);
        }
        let is_quiet = value.is_nan() && self.specials == Specials::Ieee;
        let quiet = (u64::from(is_quiet) << self.fraction_bits) >> 1;
        self.signed(value.is_sign_negative(), self.overflow() | quiet)
    }

    pub fn encode_integer(self, number: i128) -> u64 {
        self.compose(
            number < 0,
            number.unsigned_abs() as u64,
            0,
            RoundingMode::ToNearestEven,
        )
    }

    /// Rounds `digits * 2^power`.
    fn compose(self, negative: bool, digits: u64, power: i32, mode: RoundingMode) -> u64 {
        let Some(top) = digits.checked_ilog2() else {
            return self.signed(negative, 0);
        };
        // A scale's codes start where another format's subnormals would.
        let is_scale = self == Self::SCALE;
        let least_power = self.least_power() - i32::from(is_scale);
        let unit = (power + top as i32 - self.fraction_bits as i32).max(least_power);
        // In units of the last place, with 64 bits after the point. What falls off is far below a half.
        let scaled = match 64 + power - unit {
            shift @ 0.. => u128::from(digits) << shift,
            _ => 1,
        };
        let kept = (scaled >> 64) as u64;
        let rest = scaled as u64;
        let half = 1 << 63;
        let inward = match mode {
            RoundingMode::TowardZero => true,
            RoundingMode::Downward => !negative,
            RoundingMode::Upward => negative,
            RoundingMode::ToNearestEven | RoundingMode::ToNearestAway => false,
        };
        let carry = match mode {
            RoundingMode::ToNearestEven => rest > half || rest == half && kept % 2 == 1,
            RoundingMode::ToNearestAway => rest >= half,
            _ => rest > 0 && !inward,
        };
        let code = (((unit - least_power) as u64) << self.fraction_bits) + kept + u64::from(carry);
        let limit = if inward {
            self.largest()
        } else {
            self.overflow()
        };
        self.signed(negative, code.saturating_sub(is_scale.into()).min(limit))
    }

    /// The power of two that a scaling conversion takes from `scale`.
    pub fn scale(self, scale: u64) -> f64 {
        Self::SCALE.decode(Self::SCALE.round(self.decode(scale), RoundingMode::TowardZero))
    }

    /// `a * b + c`, rounded once.
    #[inline(always)]
    pub fn fused(self, a: u64, b: u64, c: u64) -> u64 {
        let [a, b, c] = [self.decode(a), self.decode(b), self.decode(c)];
        if self == Self::DOUBLE {
            return a.mul_add(b, c).to_bits();
        }
        // The product is exact. An inexact sum moves to its odd neighbour, which no later rounding takes for a tie.
        let product = a * b;
        let sum = product + c;
        let lost = (product - (sum - (sum - product))) + (c - (sum - product));
        let is_inexact = u64::from(lost.abs() > 0.0);
        let is_too_large = u64::from((lost < 0.0) != (sum < 0.0));
        self.encode(f64::from_bits(
            (sum.to_bits() - (is_inexact & is_too_large)) | is_inexact,
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrow_formats_round_trip() {
        let formats = FloatKind::ALL.iter().filter_map(|&kind| Float::of(kind));
        for format in formats.filter(|format| format.width() <= 16) {
            for bits in (0..1 << format.width()).filter(|&bits| !format.decode(bits).is_nan()) {
                assert_eq!(format.encode(format.decode(bits)), bits);
            }
        }
    }

    #[test]
    fn shortcuts_agree_with_the_general_way() {
        let formats = FloatKind::ALL.iter().filter_map(|&kind| Float::of(kind));
        for format in formats.filter(|format| format.width() <= 16) {
            for bits in 1..1 << format.width() {
                assert_eq!(
                    format.decode(bits).to_bits(),
                    format.decode_any(bits).to_bits()
                );
                let tie = (format.decode(bits - 1) + format.decode(bits)) / 2.0;
                for value in [tie.next_down(), tie, tie.next_up(), tie * 3.0] {
                    assert_eq!(
                        format.encode(value),
                        format.round(value, RoundingMode::ToNearestEven)
                    );
                }
            }
        }
    }

    #[test]
    fn fused_agrees_with_the_processor() {
        for seed in 0..100_000u32 {
            // Short fractions make ties, and near exponents cancellation.
            let float =
                |factor: u32| f32::from_bits(seed.wrapping_mul(factor) & 0x8FFF_F801 | 0x3000_0000);
            let [a, b, c] = [0x9e37_79b9, 0x85eb_ca6b, 0xc2b2_ae35].map(float);
            let c = c * 2f32.powi(-(seed as i32 % 90));
            let fused =
                Float::SINGLE.fused(a.to_bits().into(), b.to_bits().into(), c.to_bits().into());
            assert_eq!(fused, u64::from(a.mul_add(b, c).to_bits()));
        }
    }

    #[test]
    fn rounding_agrees_with_the_processor() {
        for seed in 0..100_000u64 {
            let noise = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let value = (noise as i64 >> (seed % 64)) as f64 * 2f64.powi((seed % 340) as i32 - 220);
            assert_eq!(
                Float::SINGLE.round(value, RoundingMode::ToNearestEven),
                Float::SINGLE.encode(value)
            );
            assert_eq!(
                Float::SINGLE.encode_integer(noise.into()),
                u64::from((noise as f32).to_bits())
            );
            assert_eq!(
                Float::DOUBLE.encode_integer(noise.into()),
                (noise as f64).to_bits()
            );
        }
    }
}
