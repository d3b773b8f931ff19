//! Scalars that the target lacks, held in 32 bits.
//!
//! - An integer lies in the low bits, and **the high bits are unspecified**. So sums, products and bitwise ops cost
//!   nothing extra, and whatever reads the high bits extends its operands first.
//! - An `f16` or a `bf16` is held as the `f32` of **the same value**, so a result is rounded to the narrow format.
//!   An op with the `contract` flag may keep the extra precision.

use spv_ir::{Type, sign_extend, truncate};
use spv_source::arith::FastMath;
use spv_spirv::{Bitcast, ConvertUToF, FConvert, ShiftRightArithmetic};

use super::Val;

/// The parts of an `f32`'s bits.
const FRACTION_BITS: i64 = 23;
const EXPONENT_MASK: i64 = 0xFF << FRACTION_BITS;
const BIAS: i64 = 127;
const QUIET_NAN: i64 = EXPONENT_MASK | 1 << (FRACTION_BITS - 1);

/// The facts of `f16`.
const HALF_FRACTION_BITS: i64 = 10;
const HALF_BIAS: i64 = 15;
const HALF_MIN: f64 = 1.0 / (1 << (HALF_BIAS - 1 + HALF_FRACTION_BITS)) as f64;
const HALF_SIGN: i64 = 0x8000;
const HALF_INFINITY: i64 = 0x7C00;
const DROPPED_BITS: i64 = FRACTION_BITS - HALF_FRACTION_BITS;

/// The range of normal `f16` values, as the bits of an `f32`.
const HALF_MIN_NORMAL: i64 = power_of_two(1 - HALF_BIAS);
const HALF_END: i64 = power_of_two(1 + HALF_BIAS);

const fn power_of_two(exponent: i64) -> i64 {
    (BIAS + exponent) << FRACTION_BITS
}

impl Val<'_> {
    #[inline]
    pub fn is_emulated(self) -> bool {
        self.source != self.element()
    }

    #[inline]
    pub fn signed(self) -> Self {
        self.extended(true)
    }

    #[inline]
    pub fn unsigned(self) -> Self {
        self.extended(false)
    }

    /// This integer with all its bits specified. A boolean becomes an `i32`.
    #[inline]
    pub fn extended(self, signed: bool) -> Self {
        if self.source == Type::I1 {
            return self.bool_as(self.ty.with_element(Type::I32), signed);
        }
        if self.is_emulated() {
            self.fill_high_bits(signed)
        } else {
            self
        }
    }

    /// This integer in a type that has arithmetic, where the high bits do not matter.
    #[inline]
    pub fn numeric(self) -> Self {
        if self.source == Type::I1 {
            self.unsigned()
        } else {
            self
        }
    }

    /// This boolean as an integer of type `ty`.
    pub fn bool_as(self, ty: Type, signed: bool) -> Self {
        if signed {
            return self.select(self.builder.int(ty, -1), 0);
        }
        let zero = self.builder.int(ty, 0);
        self.select(zero.int(1), zero)
    }

    fn fill_high_bits(self, signed: bool) -> Self {
        let bits = self.bits();
        if let Some(known) = self.known_int() {
            let filled = if signed {
                sign_extend(known as u64, bits)
            } else {
                truncate(known as u64, bits) as i64
            };
            return if filled == known {
                Self {
                    source: self.element(),
                    ..self
                }
            } else {
                self.int(filled)
            };
        }
        if !signed {
            return self.low_bits(bits);
        }
        let spare = self.int((self.element().constant_bits() - bits).into());
        (self << spare).binary(ShiftRightArithmetic, spare)
    }

    pub fn low_bits(self, bits: u32) -> Self {
        self & truncate(u64::MAX, bits) as i64
    }

    pub fn is_odd(self) -> Self {
        let one = self.int(1);
        (self & one).equals(one)
    }

    /// Marks a float result as needing no rounding.
    #[inline]
    pub fn exact(self) -> Self {
        Self {
            source: self.builder.result_source,
            ..self
        }
    }

    /// This result of a rule, made to keep the invariants of the op's result type.
    #[inline]
    pub(super) fn fitted(self) -> Self {
        let source = self.builder.result_source;
        match self.source {
            own if own == source => self,
            _ if source == Type::I1 => self.is_odd(),
            own if own.is_float() && !self.builder.inspect(|op| FastMath::Contract.is_set(op)) => {
                self.rounded_to(source)
            }
            _ => self,
        }
    }

    /// The nearest value that `format`, which has 16 bits, has. Ties go to even.
    ///
    /// `PackHalf2x16` would be shorter, but only a Shader has it, and drivers may round it either way.
    pub fn rounded_to(self, format: Type) -> Self {
        let bits = self.single_bits();
        let magnitude = bits.low_bits(31);
        let rounded = if format == Type::F16 {
            magnitude.rounded_to_half()
        } else {
            magnitude.without_last(16)
        };
        let rounded =
            rounded.unless(magnitude.above(EXPONENT_MASK), QUIET_NAN) | (bits ^ magnitude);
        Self {
            source: format,
            ..rounded.cast(Bitcast, Type::F32)
        }
    }

    /// The bits of this float as an `f32`. An `f64` is rounded to odd, so that rounding again makes no second error.
    fn single_bits(self) -> Self {
        let single = self.convert(FConvert, Type::F32);
        let bits = single.cast(Bitcast, Type::I32);
        if self.element() != Type::F64 {
            return bits;
        }
        let back = single.cast(FConvert, Type::F64);
        let toward_zero = bits.unless(back.above(self) ^ bits.below(0), bits - 1);
        bits.unless(back.differs(self), toward_zero | 1)
    }

    /// Rounds away the last `count` of these bits.
    fn without_last(self, count: i64) -> Self {
        (self + ((self >> count) & 1) + ((1 << (count - 1)) - 1)) & (-1 << count)
    }

    /// How many of the least `f16` make the small positive `f32` with these bits. Such is the last place of 1/2.
    fn half_subnormal(self) -> Self {
        (self.cast(Bitcast, Type::F32) + 0.5).cast(Bitcast, Type::I32) - power_of_two(-1)
    }

    /// The bits of the `f32` that is this many of the least `f16`.
    fn times_least_half(self) -> Self {
        (self.cast(ConvertUToF, Type::F32) * HALF_MIN).cast(Bitcast, Type::I32)
    }

    fn rounded_to_half(self) -> Self {
        let normal = self.without_last(DROPPED_BITS);
        normal
            .unless(
                self.below(HALF_MIN_NORMAL),
                self.half_subnormal().times_least_half(),
            )
            .unless(normal.above(HALF_END - 1), EXPONENT_MASK)
    }

    /// The bits of this 16-bit float, in the low half of an `i32`.
    pub fn narrow_float_bits(self) -> Self {
        let bits = self.single_bits();
        if self.source == Type::BF16 {
            return bits >> 16;
        }
        let magnitude = bits.low_bits(31);
        let shifted = magnitude >> DROPPED_BITS;
        let encoded = (shifted - ((BIAS - HALF_BIAS) << HALF_FRACTION_BITS))
            .unless(magnitude.below(HALF_MIN_NORMAL), magnitude.half_subnormal())
            .unless(
                magnitude.above(HALF_END - 1),
                shifted.low_bits(15) | HALF_INFINITY,
            );
        encoded | ((bits >> 16) & HALF_SIGN)
    }

    /// The `f32` with the value of the 16-bit float of `format` that lies in the low half of this `i32`.
    pub fn narrow_float_from_bits(self, format: Type) -> Self {
        if format == Type::BF16 {
            return (self << 16).cast(Bitcast, Type::F32);
        }
        let magnitude = self.low_bits(15);
        let shifted = magnitude << DROPPED_BITS;
        let decoded = (shifted + ((BIAS - HALF_BIAS) << FRACTION_BITS))
            .unless(
                magnitude.below(1 << HALF_FRACTION_BITS),
                magnitude.times_least_half(),
            )
            .unless(magnitude.above(HALF_INFINITY - 1), shifted | EXPONENT_MASK);
        (decoded | ((self & HALF_SIGN) << 16)).cast(Bitcast, Type::F32)
    }
}
