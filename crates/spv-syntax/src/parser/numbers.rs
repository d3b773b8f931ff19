//! Turning integer and float literals into the bits of a type.

use num_bigint::BigUint;
use spv_ir::limits::MAX_CONSTANT_BITS;
use spv_ir::{Attr, AttrKind, Error, FloatKind, Loc, Result, Sign, Type, truncate};

use super::Parser;
use crate::Token;

/// A token that stands for a value, whose type is often known only later.
#[derive(Clone, Copy)]
pub(super) struct Literal<'s> {
    pub is_negative: bool,
    pub token: Token,
    pub text: &'s str,
    pub bytes: &'s [u8],
    pub loc: Loc,
}

/// Whether the top bit makes a constant of type `ty` negative even when it is written without a minus.
fn is_signed(ty: Type) -> bool {
    ty == Type::INDEX || ty.sign() == Some(Sign::Signed)
}

impl Literal<'_> {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::new(self.loc, message)
    }

    /// The bits of an integer literal as a `ty` of at most 64 bits, if it fits.
    #[inline]
    fn narrow_integer(self, ty: Type) -> Option<u64> {
        let magnitude = self
            .text
            .strip_prefix("0x")
            .map_or_else(|| self.text.parse(), |hex| u64::from_str_radix(hex, 16))
            .ok()?;
        let bits = ty.constant_bits();
        let value = truncate(
            if self.is_negative {
                magnitude.wrapping_neg()
            } else {
                magnitude
            },
            bits,
        );
        let top_bit = value.unbounded_shr(bits.wrapping_sub(1)) == 1;
        let has_right_sign = if self.is_negative {
            top_bit || magnitude == 0
        } else {
            !(top_bit && is_signed(ty))
        };
        (truncate(magnitude, bits) == magnitude && has_right_sign).then_some(value)
    }

    /// Appends the little-endian bytes of an integer literal as a `ty`, if it fits.
    #[inline]
    pub fn append_integer(self, ty: Type, bytes: &mut Vec<u8>) -> Option<()> {
        let bits = ty.constant_bits();
        let size = ty.dense_size();
        let start = bytes.len();
        if bits <= 64 {
            bytes.extend_from_slice(&self.narrow_integer(ty)?.to_le_bytes()[..size]);
            return Some(());
        }
        let magnitude = self.magnitude(bits)?;
        let is_negated = self.is_negative && magnitude.bits() > 0;
        let value = if is_negated {
            (BigUint::from(1u8) << bits) - magnitude
        } else {
            magnitude
        };
        let top_bit = value.bit(u64::from(bits) - 1);
        let has_right_sign = if is_negated {
            top_bit
        } else {
            !(top_bit && is_signed(ty))
        };
        bytes.extend(value.to_bytes_le());
        bytes.resize(start + size, 0);
        has_right_sign.then_some(())
    }

    /// The value of an integer literal, if it fits `bits` bits.
    fn magnitude(self, bits: u32) -> Option<BigUint> {
        // Converting takes quadratic time, so what is plainly too long is refused first.
        if self.text.trim_start_matches(['0', 'x']).len() > bits as usize / 3 + 1 {
            return None;
        }
        let magnitude = match self.text.strip_prefix("0x") {
            Some(digits) => BigUint::parse_bytes(digits.as_bytes(), 16)?,
            None => BigUint::parse_bytes(self.text.as_bytes(), 10)?,
        };
        (magnitude.bits() <= bits.into()).then_some(magnitude)
    }

    /// The bits of a float literal, which is rounded to a double first, or of a hexadecimal one.
    #[inline]
    pub fn float(self, kind: FloatKind) -> Result<u128> {
        match self.token {
            Token::Float if let Ok(value) = self.text.parse::<f64>() => {
                Ok(kind.encode_wide(if self.is_negative { -value } else { value }))
            }
            Token::Integer if !self.text.starts_with("0x") => Err(self
                .error("unexpected decimal integer literal for a floating point value")
                .note(self.loc, "add a trailing dot to make the literal a float")),
            Token::Integer if self.is_negative => {
                Err(self.error("hexadecimal float literal should not have a leading minus"))
            }
            Token::Integer => u128::from_str_radix(&self.text[2..], 16)
                .ok()
                .filter(|bits| bits.unbounded_shr(kind.bits()) == 0)
                .ok_or_else(|| self.error("hexadecimal float constant out of range for type")),
            _ => Err(self.error("expected floating point literal")),
        }
    }
}

impl<'s> Parser<'s> {
    /// Reads any token, with the minus that may come before it.
    #[inline]
    pub(super) fn literal(&mut self) -> Literal<'s> {
        Literal {
            is_negative: self.eat(Token::Minus),
            token: self.peek(),
            loc: self.loc(),
            bytes: self.raw_spelling(),
            text: self.bump(),
        }
    }

    /// Reads a float literal, or the hexadecimal bits of a double.
    pub fn float(&mut self) -> Result<f64> {
        self.literal()
            .float(FloatKind::F64)
            .map(|bits| f64::from_bits(bits as u64))
    }

    /// Fails if numbers of type `ty` are too wide to work with.
    #[inline]
    pub(super) fn check_constant_width(&self, ty: Type, loc: Loc) -> Result {
        if ty.constant_bits() > MAX_CONSTANT_BITS {
            return Err(self.error_at(
                loc,
                format_args!("a constant may have {MAX_CONSTANT_BITS} bits, but is an '{ty}'"),
            ));
        }
        Ok(())
    }

    pub(super) fn number_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let start = self.start;
        let literal = self.literal();
        let default = match literal.token {
            Token::Integer => Type::I64,
            Token::Float => Type::F64,
            _ => {
                self.seek(start + 1);
                return Err(self.wrong_token("expected constant integer or floating point value"));
            }
        };
        let ty = self.type_suffix(ty)?.unwrap_or(default);
        if let Some(kind) = ty.float_kind() {
            let bits = literal.float(kind)?;
            return Ok(match kind.bits() {
                ..=64 => Attr::new(AttrKind::Float(ty, bits as u64)),
                _ => Attr::new(AttrKind::Wide(ty, &bits.to_le_bytes()[..ty.dense_size()])),
            });
        }
        self.require(
            literal.token == Token::Integer,
            self.loc(),
            "floating point value not valid for specified type",
        )?;
        self.require(
            ty.is_int_or_index(),
            literal.loc,
            "integer literal not valid for specified type",
        )?;
        if literal.is_negative && ty.sign() == Some(Sign::Unsigned) {
            return Err(
                literal.error("negative integer literal not valid for unsigned integer type")
            );
        }
        self.check_constant_width(ty, literal.loc)?;
        let mut bytes = Vec::new();
        match ty.constant_bits() {
            ..=64 => literal
                .narrow_integer(ty)
                .map(|bits| Attr::new(AttrKind::Int(ty, bits))),
            _ => literal
                .append_integer(ty, &mut bytes)
                .map(|()| Attr::new(AttrKind::Wide(ty, &bytes))),
        }
        .ok_or_else(|| literal.error("integer constant out of range for attribute"))
    }
}
