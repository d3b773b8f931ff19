//! Binary float formats. Arithmetic is done in `f64` and rounded: that has more than twice the precision of each
//! narrower format, so sums, products, quotients and square roots come out as if rounded once.

use spv_source::arith::RoundingMode;

#[derive(Clone, Copy, PartialEq)]
pub struct Float {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Float {
    pub const HALF: Self = Float {
        exponent_bits: 5,
        fraction_bits: 10,
    };
    pub const BRAIN: Self = Float {
        exponent_bits: 8,
        fraction_bits: 7,
    };
    pub const SINGLE: Self = Float {
        exponent_bits: 8,
        fraction_bits: 23,
    };
    pub const DOUBLE: Self = Float {
        exponent_bits: 11,
        fraction_bits: 52,
    };

    pub fn width(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    pub fn sign_bit(self) -> u64 {
        1 << (self.width() - 1)
    }

    fn infinity(self) -> u64 {
        self.sign_bit() - (1 << self.fraction_bits)
    }

    /// The power of two that the smallest subnormal number is.
    fn least_power(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - self.fraction_bits as i32
    }

    pub fn is_normal(self, bits: u64) -> bool {
        (1 << self.fraction_bits..self.infinity()).contains(&(bits & !self.sign_bit()))
    }

    /// A finite number's magnitude, as an integer and the power of two that scales it.
    fn split(self, bits: u64) -> (u64, i32) {
        let magnitude = bits & !self.sign_bit();
        let scale = (magnitude >> self.fraction_bits).saturating_sub(1);
        (
            magnitude - (scale << self.fraction_bits),
            self.least_power() + scale as i32,
        )
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::DOUBLE => return f64::from_bits(bits),
            Self::SINGLE => return f32::from_bits(bits as u32).into(),
            _ => {}
        }
        let (digits, power) = self.split(bits);
        let magnitude = match (bits & !self.sign_bit()).cmp(&self.infinity()) {
            std::cmp::Ordering::Less => {
                digits as f64 * f64::from_bits(((1023 + power) as u64) << 52)
            }
            std::cmp::Ordering::Equal => f64::INFINITY,
            std::cmp::Ordering::Greater => f64::NAN,
        };
        if bits & self.sign_bit() == 0 {
            magnitude
        } else {
            -magnitude
        }
    }

    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::DOUBLE => value.to_bits(),
            Self::SINGLE => (value as f32).to_bits().into(),
            _ => self.round(value, RoundingMode::ToNearestEven),
        }
    }

    pub fn round(self, value: f64, mode: RoundingMode) -> u64 {
        if value.is_finite() {
            let (digits, power) = Self::DOUBLE.split(value.to_bits());
            return self.compose(value.is_sign_negative(), digits, power, mode);
        }
        let quiet = u64::from(value.is_nan()) << (self.fraction_bits - 1);
        (u64::from(value.is_sign_negative()) * self.sign_bit()) | self.infinity() | quiet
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
        let sign = u64::from(negative) * self.sign_bit();
        let Some(top) = digits.checked_ilog2() else {
            return sign;
        };
        let unit = (power + top as i32 - self.fraction_bits as i32).max(self.least_power());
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
        let magnitude =
            (((unit - self.least_power()) as u64) << self.fraction_bits) + kept + u64::from(carry);
        sign | magnitude.min(self.infinity() - u64::from(inward))
    }

    /// `a * b + c`, rounded once.
    pub fn fused(self, [a, b, c]: [f64; 3]) -> u64 {
        if self == Self::DOUBLE {
            return a.mul_add(b, c).to_bits();
        }
        // The product is exact. An inexact sum moves to its odd neighbour, which no later rounding takes for a tie.
        let product = a * b;
        let sum = a * b + c;
        let lost = (product - (sum - (sum - product))) + (c - (sum - product));
        self.encode(match sum.to_bits() % 2 {
            0 if lost > 0.0 => sum.next_up(),
            0 if lost < 0.0 => sum.next_down(),
            _ => sum,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrow_formats_round_trip() {
        for format in [Float::HALF, Float::BRAIN] {
            for bits in (0..1 << 16).filter(|&bits| !format.decode(bits).is_nan()) {
                assert_eq!(format.encode(format.decode(bits)), bits);
            }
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
