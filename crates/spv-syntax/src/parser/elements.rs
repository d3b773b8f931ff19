//! Reading `dense<...>`, `sparse<...>` and `array<...>`.
//!
//! The type comes after the elements, so they are read twice: for their shape, and then for their values.

use spv_ir::{Attr, AttrKind, DenseStrings, Loc, Result, Sign, SparseElements, Type};

use super::Parser;
use super::numbers::Literal;
use super::types::Shape;
use crate::Token;
use crate::lexer::unescape;
use crate::rules::{self, joined, number_type};

/// What the first reading found.
#[derive(Default)]
struct Elements {
    start: usize,
    /// Empty for a single element without brackets.
    shape: Shape,
    /// A complex number counts twice.
    literals: usize,
    may_be_hex: bool,
}

/// The bytes that a string literal of the form `"0x..."` spells.
pub(crate) fn hex_bytes(literal: &str) -> Option<Vec<u8>> {
    let (pairs, []) = literal
        .strip_prefix("\"0x")?
        .strip_suffix('"')?
        .as_bytes()
        .as_chunks::<2>()
    else {
        return None;
    };
    let decode = |&pair: &[u8; 2]| {
        let pair = u16::from_le_bytes(pair);
        let nibbles = (pair & 0x0F0F) + (pair >> 6 & 0x0101) * 9;
        (nibbles << 4 | nibbles >> 8) as u8
    };
    let mut bytes = Vec::with_capacity(pairs.len());
    // Without an early exit, the loops are vectorized. The second finds the piece in the cache.
    for piece in pairs.chunks(4096) {
        let digits = piece.as_flattened().iter();
        if !digits.fold(true, |all, byte| all & byte.is_ascii_hexdigit()) {
            return None;
        }
        bytes.extend(piece.iter().map(decode));
    }
    Some(bytes)
}

/// Appends the bytes of `literal` as a number of type `ty`.
#[inline]
fn append_number(literal: Literal, ty: Type, bytes: &mut Vec<u8>, out_of_range: &str) -> Result {
    if let Some(kind) = ty.float_kind() {
        bytes.extend_from_slice(&literal.float(kind)?.to_le_bytes()[..ty.dense_size()]);
        return Ok(());
    }
    let fault = match (literal.token, literal.text) {
        (Token::Integer, _) => {
            return literal
                .append_integer(ty, bytes)
                .ok_or_else(|| literal.error(out_of_range));
        }
        (Token::Float, _) => "expected integer elements, but parsed floating-point",
        (_, "true" | "false") if ty.bits() == Some(1) => {
            bytes.push((literal.text == "true").into());
            return Ok(());
        }
        (_, "true" | "false") => "expected i1 type for 'true' or 'false' values",
        _ => "expected integer literal",
    };
    Err(literal.error(fault))
}

impl<'s> Parser<'s> {
    pub(super) fn dense_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let loc = self.loc();
        self.bump();
        self.expect_or(Token::Less, "expected '<' after 'dense'")?;
        let elements = if self.at(Token::Greater) {
            Elements::default()
        } else {
            self.skim_elements(true)?
        };
        self.expect(Token::Greater)?;
        let ty = self.elements_type(loc, ty)?;
        self.build_elements(&elements, ty, loc)
    }

    pub(super) fn sparse_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let loc = self.loc();
        self.bump();
        self.expect_or(Token::Less, "Expected '<' after 'sparse'")?;
        let (mut indices, mut values) = Default::default();
        if !self.at(Token::Greater) {
            indices = self.skim_elements(false)?;
            self.expect(Token::Comma)?;
            values = self.skim_elements(true)?;
        }
        self.expect(Token::Greater)?;
        let ty = self.elements_type(loc, ty)?;
        let shape = ty.shape().unwrap_or_default();
        let rank = shape.len() as i64;
        let or_implied = |shape: &Shape, implied: &[i64]| {
            if shape.is_empty() {
                implied.into()
            } else {
                shape.clone()
            }
        };
        let index_shape: Shape =
            or_implied(&indices.shape, &[indices.literals.min(1) as i64, rank]);
        let value_shape: Shape = or_implied(&values.shape, &index_shape[..1]);
        let indices = self.build_elements(&indices, Type::tensor(&index_shape, Type::I64), loc)?;
        let values = self.build_elements(
            &values,
            Type::tensor(&value_shape, ty.element_or_self()),
            loc,
        )?;
        let sparse = SparseElements {
            ty,
            indices,
            values,
        };
        rules::check_sparse(&sparse).map_err(|problem| self.error_at(loc, problem))?;
        Ok(Attr::of(sparse))
    }

    pub(super) fn dense_array_attr(&mut self) -> Result<Attr> {
        self.bump();
        self.expect_or(Token::Less, "expected '<' after 'array'")?;
        let loc = self.loc();
        let ty = self.ty().map_err(|error| {
            error.and(self.error_at(loc, "expected an integer or floating point type"))
        })?;
        let bits = ty.bits().ok_or_else(|| {
            self.error_at(
                loc,
                format_args!("expected integer or float type, got: '{ty}'"),
            )
        })?;
        self.require(
            bits == 1 || bits.is_multiple_of(8),
            loc,
            "element type bitwidth must be a multiple of 8",
        )?;
        self.check_constant_width(ty, loc)?;
        let mut bytes = Vec::new();
        if !self.at(Token::Greater) {
            self.expect_or(Token::Colon, "expected ':' after dense array type")?;
            self.comma_separated(|p| match p.literal() {
                literal if literal.token == Token::Integer && bits == 1 => {
                    Err(literal.error("expected 'true' or 'false' values for i1 type"))
                }
                literal if literal.token == Token::Float && ty.is_int() => {
                    Err(literal.error("expected integer literal"))
                }
                literal => append_number(literal, ty, &mut bytes, "integer constant out of range"),
            })?;
        }
        self.expect_or(Token::Greater, "expected '>' to close an array attribute")?;
        Ok(Attr::new(AttrKind::DenseArray(ty, &bytes)))
    }

    fn elements_type(&mut self, loc: Loc, known: Option<Type>) -> Result<Type> {
        let ty = self
            .type_suffix(known)?
            .ok_or_else(|| self.wrong_token("expected ':'"))?;
        self.require(
            ty.element().is_some(),
            loc,
            "elements literal must be a shaped type",
        )?;
        let is_static = ty
            .shape()
            .is_some_and(|shape| shape.iter().all(|&size| size >= 0));
        self.require(
            is_static,
            loc,
            "elements literal type must have static shape",
        )?;
        self.require(
            ty.element_count().is_some(),
            loc,
            "elements literal type has too many elements",
        )?;
        self.check_constant_width(number_type(ty.element_or_self()), loc)?;
        Ok(ty)
    }

    fn skim_elements(&mut self, allow_hex: bool) -> Result<Elements> {
        let start = self.start;
        let may_be_hex = allow_hex && self.at(Token::String);
        let mut literals = 0;
        Ok(Elements {
            start,
            may_be_hex,
            shape: self.skim_item(&mut literals)?,
            literals,
        })
    }

    /// Passes over an element or a list, and returns its shape.
    fn skim_item(&mut self, literals: &mut usize) -> Result<Shape> {
        if !self.at(Token::LeftSquare) {
            return self.skim_element(literals).map(|()| Shape::new());
        }
        let mut shape = Shape::new();
        let mut length = 0;
        self.nested(|p| {
            p.delimited(Token::LeftSquare, "", |p| {
                let item = p.skim_item(literals)?;
                p.require(
                    length == 0 || item == shape,
                    p.loc(),
                    "tensor literal is invalid; ranks are not consistent between elements",
                )?;
                shape = item;
                length += 1;
                Ok(())
            })
        })?;
        shape.insert(0, length);
        Ok(shape)
    }

    fn skim_element(&mut self, literals: &mut usize) -> Result {
        if self.eat(Token::LeftParen) {
            self.nested(|p| p.skim_element(literals))?;
            self.expect_or(Token::Comma, "expected ',' between complex elements")?;
            self.nested(|p| p.skim_element(literals))?;
            return self.expect_or(Token::RightParen, "expected ')' after complex elements");
        }
        let is_negative = self.eat(Token::Minus);
        match self.peek() {
            Token::Integer | Token::Float => {}
            _ if is_negative => {
                return Err(self.error("expected integer or floating point literal"));
            }
            token if token == Token::String || matches!(self.spelling(), "true" | "false") => {}
            _ => return Err(self.error("expected element literal of primitive type")),
        }
        self.bump();
        *literals += 1;
        Ok(())
    }

    /// Reads the literals of `elements` again, and comes back.
    fn for_each_literal(
        &mut self,
        elements: &Elements,
        mut visit: impl FnMut(Literal<'s>) -> Result,
    ) -> Result {
        let resume = self.consumed;
        self.seek(elements.start);
        for _ in 0..elements.literals {
            while matches!(
                self.peek(),
                Token::Comma
                    | Token::LeftSquare
                    | Token::RightSquare
                    | Token::LeftParen
                    | Token::RightParen
            ) {
                self.bump();
            }
            visit(self.literal())?;
        }
        self.seek(resume);
        Ok(())
    }

    fn build_elements(&mut self, elements: &Elements, ty: Type, loc: Loc) -> Result<Attr> {
        let element = ty.element_or_self();
        let count = ty.element_count().unwrap_or(0);
        let number = number_type(element);
        if elements.may_be_hex && number.is_scalar() {
            return self.hex_elements(elements, ty, loc);
        }
        let shape = ty.shape().unwrap_or_default();
        let literals = elements.literals;
        if !elements.shape.is_empty() && elements.shape[..] != *shape {
            let found = joined(&elements.shape);
            let expected = joined(shape);
            return Err(self.error_at(
                loc,
                format_args!("inferred shape of elements literal ([{found}]) does not match type ([{expected}])"),
            ));
        }
        self.require(
            literals > 0 || count == 0,
            loc,
            format_args!("parsed zero elements, but type ('{ty}') expected at least 1"),
        )?;
        let (whole, stored) = if elements.shape.is_empty() {
            (element, literals.min(1))
        } else {
            (ty, count as usize)
        };
        let expected = if number == element {
            stored
        } else {
            2 * stored
        };
        self.require(
            literals == expected,
            loc,
            format_args!(
                "parsed {literals} elements, but type ('{whole}') expected {expected} elements"
            ),
        )?;
        if number.is_scalar() {
            let mut bytes = Vec::new();
            self.for_each_literal(elements, |literal| {
                if literal.is_negative && number.sign() == Some(Sign::Unsigned) {
                    return Err(literal
                        .error("expected unsigned integer elements, but parsed negative value"));
                }
                append_number(
                    literal,
                    number,
                    &mut bytes,
                    "integer constant out of range for type",
                )
            })?;
            return Ok(Attr::dense_from_bytes(ty, &bytes));
        }
        let mut strings = Vec::new();
        self.for_each_literal(elements, |literal| {
            if literal.token != Token::String {
                return Err(literal.error(format!("expected string token, got {}", literal.text)));
            }
            strings.push(unescape(literal.bytes).into_owned());
            Ok(())
        })?;
        Ok(rules::dense_strings(DenseStrings { ty, strings }))
    }

    fn hex_elements(&mut self, elements: &Elements, ty: Type, loc: Loc) -> Result<Attr> {
        let mut bytes = Vec::new();
        self.for_each_literal(elements, |literal| {
            bytes = hex_bytes(literal.text).ok_or_else(|| {
                literal.error("expected string containing hex digits starting with `0x`")
            })?;
            Ok(())
        })?;
        let element = ty.element_or_self();
        let has_boolean_bytes = self
            .options
            .release
            .is_some_and(|release| release.has_boolean_bytes());
        if has_boolean_bytes
            && element.bits() == Some(1)
            && ty.element_count() == Some(bytes.len() as u64)
        {
            return Ok(Attr::dense_from_bytes(
                ty,
                &rules::without_padding(element, &bytes),
            ));
        }
        rules::dense_from_raw(ty, bytes.into()).ok_or_else(|| {
            self.error_at(
                loc,
                format_args!("elements hex data size is invalid for provided type: '{ty}'"),
            )
        })
    }
}
