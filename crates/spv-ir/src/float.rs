//! Floating-point formats, and conversion between them.
//!
//! Every conversion goes through `f128`, which holds all values of all formats. `rustc_apfloat` does it for the formats
//! that it has. The others are rows of a table.

use rustc_apfloat::ieee::{
    BFloat, Double, Float8E4M3FN, Float8E5M2, Half, Quad, Single, X87DoubleExtended,
};
use rustc_apfloat::{Float, FloatConvert};

/// What a format does with the encodings that IEEE 754 keeps for infinities and NaNs.
#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// `rustc_apfloat` knows.
    Library,
    Ieee,
    /// No infinity and no negative zero, whose encoding is NaN.
    NanNegativeZero,
    /// Every encoding is a number.
    Finite,
    /// Only powers of two, without sign or zero; all ones is NaN.
    Scale,
}

struct Format {
    name: &'static str,
    exponent_bits: u32,
    /// The stored bits of the significand.
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

macro_rules! float_kinds {
    ($($kind:ident $name:literal $exponent:literal $fraction:literal $bias:literal $specials:ident,)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum FloatKind {
            $(#[doc = concat!("`", $name, "`")] $kind,)*
        }

        const FORMATS: &[Format] = &[$(Format {
            name: $name,
            exponent_bits: $exponent,
            fraction_bits: $fraction,
            bias: $bias,
            specials: Specials::$specials,
        },)*];

        impl FloatKind {
            /// Every format, narrowest first.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// The format of a type's name, such as `bf16`.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$kind),)*
                    _ => None,
                }
            }
        }
    };
}

float_kinds! {
    F4E2M1FN "f4E2M1FN" 2 1 1 Finite,
    F6E2M3FN "f6E2M3FN" 2 3 1 Finite,
    F6E3M2FN "f6E3M2FN" 3 2 3 Finite,
    F8E3M4 "f8E3M4" 3 4 3 Ieee,
    F8E4M3 "f8E4M3" 4 3 7 Ieee,
    F8E4M3FN "f8E4M3FN" 4 3 7 Library,
    F8E4M3FNUZ "f8E4M3FNUZ" 4 3 8 NanNegativeZero,
    F8E4M3B11FNUZ "f8E4M3B11FNUZ" 4 3 11 NanNegativeZero,
    F8E5M2 "f8E5M2" 5 2 15 Library,
    F8E5M2FNUZ "f8E5M2FNUZ" 5 2 16 NanNegativeZero,
    F8E8M0FNU "f8E8M0FNU" 8 0 127 Scale,
    F16 "f16" 5 10 15 Library,
    BF16 "bf16" 8 7 127 Library,
    TF32 "tf32" 8 10 127 Ieee,
    F32 "f32" 8 23 127 Library,
    F64 "f64" 11 52 1023 Library,
    F80 "f80" 15 64 16383 Library,
    F128 "f128" 15 112 16383 Ieee,
}

/// A float without its sign.
#[derive(Clone, Copy)]
pub(crate) enum Magnitude {
    /// `significand * 2^exponent`
    Finite {
        significand: u128,
        exponent: i32,
    },
    Infinite,
    /// The payload starts at the top bit.
    Nan(u128),
}

/// From the bits of one of the library's formats to those of an `f128`, and back.
struct Conversions {
    widen: fn(u128) -> u128,
    narrow: fn(u128) -> u128,
}

impl Conversions {
    fn of<F: FloatConvert<Quad>>() -> Self
    where
        Quad: FloatConvert<F>,
    {
        fn convert<From: FloatConvert<To>, To: Float>(bits: u128) -> u128 {
            From::from_bits(bits).convert(&mut false).value.to_bits()
        }
        Self {
            widen: convert::<F, Quad>,
            narrow: convert::<Quad, F>,
        }
    }
}

const fn ones(count: u32) -> u128 {
    (1 << count) - 1
}

/// `value / 2^shift`, with ties going to the even neighbour.
fn round_shift(value: u128, shift: i32) -> u128 {
    if shift <= 0 {
        return value << -shift;
    }
    let shift = shift.min(127) as u32;
    let kept = value >> shift;
    let dropped = value & ones(shift);
    let half = 1 << (shift - 1);
    kept + u128::from(dropped > half || dropped == half && kept & 1 == 1)
}

impl FloatKind {
    #[inline]
    fn format(self) -> &'static Format {
        &FORMATS[self as usize]
    }

    /// The name of its type.
    pub fn name(self) -> &'static str {
        self.format().name
    }

    /// The width of a value.
    #[inline]
    pub fn bits(self) -> u32 {
        let format = self.format();
        format.exponent_bits + format.fraction_bits + u32::from(format.specials != Specials::Scale)
    }

    /// The bits of the significand, the leading one included.
    pub fn precision(self) -> u32 {
        self.format().fraction_bits + u32::from(self != Self::F80)
    }

    /// The bits of the value nearest to `value`, for a format of at most 64 bits.
    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        self.encode_wide(value) as u64
    }

    /// The bits of the value nearest to `value`.
    #[inline]
    pub fn encode_wide(self, value: f64) -> u128 {
        match self {
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits().into(),
            _ => Self::F64.convert(value.to_bits().into(), self),
        }
    }

    /// The value of `bits`, for a format of at most 64 bits.
    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            _ => f64::from_bits(self.convert(bits.into(), Self::F64) as u64),
        }
    }

    /// The value of format `to` that is nearest to `bits` of this format.
    pub fn convert(self, bits: u128, to: Self) -> u128 {
        let wide = self.widen(bits);
        match to.library() {
            Some(conversions) => (conversions.narrow)(wide),
            None => {
                let (negative, magnitude) = Self::F128.split(wide);
                to.join(negative, magnitude)
            }
        }
    }

    fn library(self) -> Option<Conversions> {
        Some(match self {
            Self::F8E4M3FN => Conversions::of::<Float8E4M3FN>(),
            Self::F8E5M2 => Conversions::of::<Float8E5M2>(),
            Self::F16 => Conversions::of::<Half>(),
            Self::BF16 => Conversions::of::<BFloat>(),
            Self::F32 => Conversions::of::<Single>(),
            Self::F64 => Conversions::of::<Double>(),
            Self::F80 => Conversions::of::<X87DoubleExtended>(),
            _ => return None,
        })
    }

    /// The same value as an `f128`.
    fn widen(self, bits: u128) -> u128 {
        if let Some(conversions) = self.library() {
            return (conversions.widen)(bits);
        }
        let (negative, magnitude) = self.split(bits);
        Self::F128.join(negative, magnitude)
    }

    /// Whether `bits` is negative, and its magnitude.
    pub(crate) fn split(self, bits: u128) -> (bool, Magnitude) {
        let &Format {
            exponent_bits,
            fraction_bits,
            bias,
            specials,
            ..
        } = self.format();
        let negative = bits >> (exponent_bits + fraction_bits) & 1 == 1;
        let field = bits >> fraction_bits & ones(exponent_bits);
        let fraction = bits & ones(fraction_bits);
        let is_top = field == ones(exponent_bits);
        let magnitude = match specials {
            Specials::Library => return Self::F128.split(self.widen(bits)),
            Specials::Ieee if is_top && fraction == 0 => Magnitude::Infinite,
            Specials::Ieee if is_top => Magnitude::Nan(fraction << (128 - fraction_bits)),
            Specials::Scale if is_top => Magnitude::Nan(0),
            Specials::NanNegativeZero if negative && field == 0 && fraction == 0 => {
                Magnitude::Nan(0)
            }
            Specials::Scale => Magnitude::Finite {
                significand: 1,
                exponent: field as i32 - bias,
            },
            _ => Magnitude::Finite {
                significand: fraction | u128::from(field != 0) << fraction_bits,
                exponent: field.max(1) as i32 - bias - fraction_bits as i32,
            },
        };
        (negative, magnitude)
    }

    /// The nearest value of a format that the library lacks.
    fn join(self, negative: bool, magnitude: Magnitude) -> u128 {
        let &Format {
            exponent_bits,
            fraction_bits,
            bias,
            specials,
            ..
        } = self.format();
        let point = fraction_bits;
        let infinity = ones(exponent_bits) << point;
        let all_ones = ones(exponent_bits + point);
        let (largest, overflow) = match specials {
            Specials::Ieee | Specials::Library => (infinity - 1, infinity),
            Specials::Scale => (all_ones - 1, all_ones),
            Specials::NanNegativeZero => (all_ones, all_ones + 1),
            Specials::Finite => (all_ones, all_ones),
        };
        let bits = match magnitude {
            Magnitude::Nan(payload) if specials == Specials::Ieee => {
                infinity | (payload | 1 << 127) >> (128 - point)
            }
            Magnitude::Nan(_) | Magnitude::Infinite => overflow,
            Magnitude::Finite { significand: 0, .. } => 0,
            Magnitude::Finite {
                significand,
                exponent,
            } => {
                let lowest_field = i32::from(specials != Specials::Scale);
                let field = (exponent + significand.ilog2() as i32 + bias).max(lowest_field);
                let rounded = round_shift(significand, field - bias - point as i32 - exponent);
                // The leading bit adds one to the exponent field, and so does a carry out of the rounding.
                let bits = (((field as u128) << point) + rounded).saturating_sub(1 << point);
                if bits > largest { overflow } else { bits }
            }
        };
        let sign = u128::from(negative) << (exponent_bits + fraction_bits);
        match specials {
            Specials::Scale if negative && bits != 0 => all_ones,
            Specials::Scale => bits,
            Specials::NanNegativeZero if bits == 0 => 0,
            _ => sign | bits,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_narrow_number_survives_wider_formats() {
        for &kind in FloatKind::ALL.iter().filter(|kind| kind.bits() <= 16) {
            for bits in (0..1 << kind.bits()).filter(|&bits| !kind.decode(bits).is_nan()) {
                assert_eq!(kind.encode(kind.decode(bits)), bits, "{kind:?}");
                assert_eq!(
                    FloatKind::F80.convert(kind.convert(bits.into(), FloatKind::F80), kind),
                    bits.into()
                );
            }
        }
    }

    #[test]
    fn the_table_rounds_as_the_library_does() {
        // tf32 has the precision of f16, and the range of f32.
        for step in 0..20_000u32 {
            let value = f64::from(step) * 0.3 + 1.0;
            let rounded = |kind: FloatKind| kind.decode(kind.encode(value));
            assert_eq!(rounded(FloatKind::TF32), rounded(FloatKind::F16), "{value}");
        }
    }
}
