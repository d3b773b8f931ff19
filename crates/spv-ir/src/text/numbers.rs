//! The text of integers and floats. Floats get the very digits that LLVM gives them, which `std` would not.

use num_bigint::{BigInt, BigUint};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Quad, X87DoubleExtended};
use smallvec::SmallVec;

use crate::float::Magnitude;
use crate::{FloatKind, Sign, Type, TypeKind, Writer, sign_extend};

/// `digits * 10^exponent`, where `digits` is ASCII and has no zero at its end unless that is all of it.
struct Decimal {
    digits: SmallVec<[u8; 128]>,
    exponent: i32,
    /// How many binary digits the unrounded `digits` take.
    bits: usize,
}

/// How many decimal digits `bits` binary ones are worth, at least.
fn decimal_digits(bits: usize) -> usize {
    bits * 59 / 196
}

impl Decimal {
    fn exact(significand: u128, exponent: i32) -> Self {
        let zeros = significand.trailing_zeros() % 128;
        let exponent = if significand == 0 {
            0
        } else {
            exponent + zeros as i32
        };
        // s * 2^-e = s * 5^e * 10^-e
        let significand = significand >> zeros;
        let base: u128 = if exponent < 0 { 5 } else { 2 };
        let power = exponent.unsigned_abs();
        let (bits, digits) = match base
            .checked_pow(power)
            .and_then(|scale| scale.checked_mul(significand))
        {
            Some(small) => (
                (128 - small.leading_zeros()) as usize,
                itoa::Buffer::new().format(small).as_bytes().into(),
            ),
            None => {
                let large = BigUint::from(base).pow(power) * significand;
                (large.bits() as usize, large.to_string().into_bytes().into())
            }
        };
        Self {
            bits,
            digits,
            exponent: exponent.min(0),
        }
    }

    /// LLVM first cuts off the digits that an estimate finds spare, and only then rounds half up. When the estimate
    /// is tight nothing is left to round by, so the last digit can be one too low.
    fn rounded(&self, precision: usize) -> Self {
        let uncut = self.digits.len()
            - decimal_digits(self.bits.saturating_sub((precision * 196).div_ceil(59)));
        let mut digits = SmallVec::from_slice(&self.digits[..uncut.min(precision)]);
        let mut exponent = self.exponent + (self.digits.len() - digits.len()) as i32;
        let rounds_up = uncut > precision && self.digits[precision] >= b'5';
        while digits.last() == Some(if rounds_up { &b'9' } else { &b'0' }) && self.bits > 0 {
            digits.pop();
            exponent += 1;
        }
        match digits.last_mut() {
            Some(last) => *last += u8::from(rounds_up),
            None => digits.push(b'1'),
        }
        Self {
            digits,
            exponent,
            bits: self.bits,
        }
    }

    /// The power of ten of the first digit.
    fn order(&self) -> i32 {
        self.exponent + self.digits.len() as i32 - 1
    }
}

fn reads_back(text: &[u8], kind: FloatKind, bits: u128) -> bool {
    let text = str::from_utf8(text).unwrap_or_default();
    Some(bits)
        == match kind {
            FloatKind::F32 => text.parse().ok().map(|value: f32| value.to_bits().into()),
            FloatKind::F80 => text.parse().ok().map(X87DoubleExtended::to_bits),
            FloatKind::F128 => text.parse().ok().map(Quad::to_bits),
            _ => text.parse().ok().map(|value| kind.encode_wide(value)),
        }
}

fn from_le_bytes(bytes: &[u8]) -> u128 {
    bytes
        .iter()
        .rev()
        .fold(0, |value, &byte| value << 8 | u128::from(byte))
}

impl Writer {
    /// Writes the float that has these bits. Returns whether that took hexadecimal.
    pub fn float(&mut self, kind: FloatKind, bits: u128) -> bool {
        let start = self.bytes.len();
        if let (
            negative,
            Magnitude::Finite {
                significand,
                exponent,
            },
        ) = kind.split(bits)
        {
            let exact = Decimal::exact(significand, exponent);
            self.str(if negative { "-" } else { "" });
            let after_sign = self.bytes.len();
            self.scientific(&exact.rounded(6), 6, 'e', 2);
            if reads_back(&self.bytes[start..], kind, bits) {
                return false;
            }
            self.bytes.truncate(after_sign);
            if self.full_precision(&exact, 2 + decimal_digits(kind.precision() as usize)) {
                return false;
            }
        }
        self.bytes.truncate(start);
        self.display(format_args!("0x{bits:X}"));
        true
    }

    fn zeros(&mut self, count: usize) -> &mut Self {
        self.bytes.resize(self.bytes.len() + count, b'0');
        self
    }

    fn scientific(
        &mut self,
        number: &Decimal,
        min_decimals: usize,
        marker: char,
        min_exponent_digits: usize,
    ) {
        self.bytes.extend_from_slice(&number.digits);
        self.bytes
            .insert(self.bytes.len() - number.digits.len() + 1, b'.');
        self.zeros(min_decimals.saturating_sub(number.digits.len() - 1));
        let order = number.order();
        self.bytes
            .extend([marker as u8, if order < 0 { b'-' } else { b'+' }]);
        self.zeros(if order.abs() < 10 {
            min_exponent_digits - 1
        } else {
            0
        })
        .int(order.abs());
    }

    /// Returns false for a whole number, whose text would lack the dot that makes it a float.
    fn full_precision(&mut self, exact: &Decimal, precision: usize) -> bool {
        const MAX_PADDING: i32 = 3;
        let number = exact.rounded(precision);
        let order = number.order();
        if number.exponent > MAX_PADDING || order >= precision as i32 || order < -MAX_PADDING {
            self.scientific(&number, 1, 'E', 1);
        } else if number.exponent >= 0 {
            return false;
        } else {
            let (whole, fraction) = number.digits.split_at((order + 1).max(0) as usize);
            self.bytes
                .extend_from_slice(if whole.is_empty() { b"0" } else { whole });
            self.str(".")
                .zeros((-order - 1).max(0) as usize)
                .bytes
                .extend_from_slice(fraction);
        }
        true
    }

    /// Writes the number of type `ty` that has these little-endian bytes. Returns whether that took hexadecimal.
    pub(super) fn number(&mut self, ty: Type, bytes: &[u8]) -> bool {
        let bits = ty.constant_bits();
        let is_signed = ty.sign() != Some(Sign::Unsigned);
        if let TypeKind::Float(kind) = *ty.kind() {
            return self.float(kind, from_le_bytes(bytes));
        } else if bits <= 64 {
            let value = from_le_bytes(bytes) as u64;
            if is_signed {
                self.int(sign_extend(value, bits))
            } else {
                self.int(value)
            };
        } else {
            let unsigned = BigInt::from(BigUint::from_bytes_le(bytes));
            let is_negative = is_signed && unsigned.bit(u64::from(bits) - 1);
            self.display(if is_negative {
                unsigned - (BigInt::from(1) << bits)
            } else {
                unsigned
            });
        }
        false
    }
}
