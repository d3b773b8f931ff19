//! Reading builtin types.

use smallvec::SmallVec;
use spv_ir::{
    AffineMap, Attr, DYNAMIC, FloatKind, Loc, Part, Result, Sign, StridedLayout, Type, TypeKind,
};

use super::Parser;
use super::dialect_symbols::body_end;
use crate::Token;
use crate::rules::{self, MAX_INTEGER_BITS, is_memory_space, joined};

/// A list of types, which is usually short.
pub type Types = SmallVec<[Type; 4]>;
pub(super) type Shape = SmallVec<[i64; 4]>;

#[inline]
fn common_scalar(name: &str) -> Option<Type> {
    Some(match name {
        "f32" => Type::F32,
        "i32" => Type::I32,
        "index" => Type::INDEX,
        "i1" => Type::I1,
        "i64" => Type::I64,
        "f16" => Type::F16,
        "f64" => Type::F64,
        "i8" => Type::I8,
        "i16" => Type::I16,
        "none" => Type::NONE,
        _ => return None,
    })
}

/// The sign and the digits of a name such as `si32`.
pub(super) fn integer_name(name: &str) -> Option<(Sign, &str)> {
    let (sign, digits) = match name.as_bytes() {
        [b'i', ..] => (Sign::Signless, &name[1..]),
        [b's', b'i', ..] => (Sign::Signed, &name[2..]),
        [b'u', b'i', ..] => (Sign::Unsigned, &name[2..]),
        _ => return None,
    };
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then_some((sign, digits))
}

impl Parser<'_> {
    /// Reads a type.
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        self.optional_type()?
            .ok_or_else(|| self.wrong_token("expected non-function type"))
    }

    pub(crate) fn optional_type(&mut self) -> Result<Option<Type>> {
        let name = self.spelling();
        let scalar = match self.peek() {
            Token::Identifier if let Some(ty) = common_scalar(name) => ty,
            Token::Identifier
                if matches!(name, "vector" | "memref" | "tensor" | "complex" | "tuple") =>
            {
                return self.remembered_type().map(Some);
            }
            Token::Identifier if let Some(kind) = FloatKind::from_name(name) => {
                Type::new(TypeKind::Float(kind))
            }
            Token::Identifier if let Some((sign, digits)) = integer_name(name) => {
                let bits = digits
                    .parse()
                    .map_err(|_| self.error("invalid integer width"))?;
                if bits > MAX_INTEGER_BITS {
                    return Err(self.error(format_args!(
                        "integer bitwidth is limited to {MAX_INTEGER_BITS} bits"
                    )));
                }
                Type::new(TypeKind::Int { bits, sign })
            }
            Token::BangName => return self.remembered_type().map(Some),
            Token::LeftParen => {
                return self
                    .composite(Self::bare_function_type, Part::Type)
                    .map(Some);
            }
            _ => return Ok(None),
        };
        self.bump();
        Ok(Some(scalar))
    }

    /// Reads `: type`.
    pub fn colon_type(&mut self) -> Result<Type> {
        self.expect(Token::Colon)?;
        self.ty()
    }

    /// Reads one or more types with commas between them.
    pub fn types(&mut self) -> Result<Types> {
        let mut types = Types::new();
        self.comma_separated(|p| p.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// Reads any number of types within parentheses.
    pub fn type_list_in_parens(&mut self) -> Result<Types> {
        let mut types = Types::new();
        self.delimited(Token::LeftParen, "", |p| p.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// Reads what follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Types> {
        if self.at(Token::LeftParen) {
            self.type_list_in_parens()
        } else {
            Ok(Types::from_slice(&[self.ty()?]))
        }
    }

    /// Reads `4x?x`, up to the element type.
    pub fn dimension_list(&mut self, allow_dynamic: bool) -> Result<Shape> {
        let mut shape = Shape::new();
        loop {
            shape.push(match self.peek() {
                Token::Integer => self.dimension()?,
                Token::Question if !allow_dynamic => {
                    return Err(self.error("expected static shape"));
                }
                Token::Question => {
                    self.bump();
                    DYNAMIC
                }
                _ => return Ok(shape),
            });
            self.dimension_separator()?;
        }
    }

    fn dimension(&mut self) -> Result<i64> {
        // `0xf32` is no hexadecimal number here.
        let digits = if self.spelling().starts_with("0x") {
            "0"
        } else {
            self.spelling()
        };
        let size = digits
            .parse()
            .map_err(|_| self.error("invalid dimension"))?;
        self.seek(self.start + digits.len());
        Ok(size)
    }

    /// Reads the `x` after a dimension.
    pub fn dimension_separator(&mut self) -> Result {
        if !self.spelling().starts_with('x') {
            return Err(self.wrong_token("expected 'x' in dimension list"));
        }
        self.seek(self.start + 1);
        Ok(())
    }

    /// Reads a type or an attribute that may hold others, within the limits.
    pub(super) fn composite<T: Copy>(
        &mut self,
        parse: impl FnOnce(&mut Self) -> Result<T>,
        part: fn(T) -> Part,
    ) -> Result<T> {
        let loc = self.loc();
        let custom_op = self.custom_op.take();
        let result = self.nested(parse);
        self.custom_op = custom_op;
        match part(*result.as_ref().map_err(Clone::clone)?).exceeded_limit() {
            Some(message) => Err(self.error_at(loc, message)),
            None => result,
        }
    }

    /// Files repeat a few types endlessly, so each outermost `name<...>` is read once and then found by its text.
    fn remembered_type(&mut self) -> Result<Type> {
        if self.definitions.is_within_type {
            return self.composite(Self::named_type, Part::Type);
        }
        let rest = &self.bytes[self.start..];
        if let Some((length, ty)) = self.recent_types.find(rest) {
            self.seek(self.start + length);
            return Ok(ty);
        }
        let end = if self.bytes.get(self.end) == Some(&b'<') {
            body_end(self.text, self.end).ok()
        } else {
            None
        };
        let text = end.map(|end| (&self.bytes[self.start..end], end));
        if let Some((text, end)) = text
            && let Some(&ty) = self.definitions.types_by_text.get(text)
        {
            self.recent_types.remember(rest, text.len(), ty);
            self.seek(end);
            return Ok(ty);
        }
        self.definitions.is_within_type = true;
        let result = self.composite(Self::named_type, Part::Type);
        self.definitions.is_within_type = false;
        // A bracket in a comment can mislead the scan. Then the type did not end where the scan did.
        if let (Ok(ty), Some((text, end))) = (&result, text)
            && self
                .text
                .get(end..self.start)
                .is_some_and(|gap| gap.trim_ascii().is_empty())
        {
            self.definitions.types_by_text.insert(text, *ty);
        }
        result
    }

    fn named_type(&mut self) -> Result<Type> {
        match self.options.release {
            Some(release) => release.parse_type(self, Self::modern_type),
            None => self.modern_type(),
        }
    }

    fn modern_type(&mut self) -> Result<Type> {
        if self.at(Token::BangName) {
            return self.dialect_type();
        }
        let loc = self.loc();
        let name = self.bump();
        self.type_bracket(Token::Less, name)?;
        match name {
            "vector" => self.vector_type(loc),
            "memref" => self.memref_type(loc),
            "tensor" => self.tensor_type(),
            "complex" => self.complex_type(),
            _ => {
                let types = if self.at(Token::Greater) {
                    Types::new()
                } else {
                    self.types()?
                };
                self.type_bracket(Token::Greater, name)?;
                Ok(Type::new(TypeKind::Tuple(&types)))
            }
        }
    }

    fn type_bracket(&mut self, bracket: Token, name: &str) -> Result {
        if self.eat(bracket) {
            Ok(())
        } else {
            Err(self.wrong_token(format_args!(
                "expected '{}' in {name} type",
                bracket.spelling()
            )))
        }
    }

    fn bare_function_type(&mut self) -> Result<Type> {
        let inputs = self.type_list_in_parens()?;
        self.expect_or(Token::Arrow, "expected '->' in function type")?;
        Ok(Type::function(&inputs, &self.result_types()?))
    }

    fn complex_type(&mut self) -> Result<Type> {
        let loc = self.loc();
        let element = self.ty()?;
        self.type_bracket(Token::Greater, "complex")?;
        self.require(
            rules::is_complex_element(element),
            loc,
            "invalid element type for complex",
        )?;
        Ok(Type::new(TypeKind::Complex(element)))
    }

    fn vector_type(&mut self, loc: Loc) -> Result<Type> {
        let mut shape = Shape::new();
        let mut scalable = SmallVec::<[bool; 8]>::new();
        while matches!(self.peek(), Token::Integer | Token::LeftSquare) {
            let is_scalable = self.eat(Token::LeftSquare);
            shape.push(self.dimension()?);
            scalable.push(is_scalable);
            if is_scalable {
                self.expect_or(Token::RightSquare, "missing ']' closing scalable dimension")?;
            }
            self.dimension_separator()?;
        }
        let element = self.ty()?;
        self.type_bracket(Token::Greater, "vector")?;
        self.require(
            rules::is_vector_element(element),
            loc,
            "failed to verify 'elementType': VectorElementTypeInterface instance",
        )?;
        if shape.contains(&0) {
            return Err(self.error_at(
                loc,
                format_args!(
                    "vector types must have positive constant sizes but got {}",
                    joined(&shape)
                ),
            ));
        }
        let scalable = if scalable.contains(&true) {
            &scalable[..]
        } else {
            &[]
        };
        Ok(Type::new(TypeKind::Vector {
            shape: &shape,
            scalable,
            element,
        }))
    }

    /// Reads dimensions, or the `*x` of an unranked type.
    fn optional_shape(&mut self) -> Result<Option<Shape>> {
        if self.eat(Token::Star) {
            self.dimension_separator().map(|()| None)
        } else {
            self.dimension_list(true).map(Some)
        }
    }

    fn tensor_type(&mut self) -> Result<Type> {
        let shape = self.optional_shape()?;
        let loc = self.loc();
        let element = self.ty()?;
        let encoding = if self.eat(Token::Comma) {
            self.optional_attr()?
        } else {
            None
        };
        self.type_bracket(Token::Greater, "tensor")?;
        self.require(
            rules::is_tensor_element(element),
            loc,
            "invalid tensor element type",
        )?;
        self.require(
            shape.is_some() || encoding.is_none(),
            self.loc(),
            "cannot apply encoding to unranked tensor",
        )?;
        Ok(Type::new(TypeKind::Tensor {
            shape: shape.as_deref(),
            element,
            encoding,
        }))
    }

    fn memref_type(&mut self, loc: Loc) -> Result<Type> {
        let shape = self.optional_shape()?;
        let element_loc = self.loc();
        let element = self.ty()?;
        self.require(
            rules::is_memref_element(element),
            element_loc,
            "invalid memref element type",
        )?;
        let mut layout = None;
        let mut space = None;
        if !self.eat(Token::Greater) {
            self.expect_or(Token::Comma, "expected ',' or '>' in memref type")?;
            if self.at(Token::Greater) {
                return Err(self.wrong_token("expected list element"));
            }
            self.list_until(Token::Greater, |p| {
                let attr = p.attr()?;
                if !attr.is::<AffineMap>() && !attr.is::<StridedLayout>() {
                    return p.require(
                        space.replace(attr).is_none(),
                        p.loc(),
                        "multiple memory spaces specified in memref type",
                    );
                }
                layout = Some(attr);
                p.require(
                    shape.is_some(),
                    p.loc(),
                    "cannot have affine map for unranked memref type",
                )?;
                p.require(
                    space.is_none(),
                    p.loc(),
                    "expected memory space to be last in memref type",
                )
            })?;
        }
        let rank = shape.as_ref().map_or(0, Shape::len);
        if let Some(map) = layout.and_then(Attr::get::<AffineMap>) {
            self.require(
                map.dims == rank,
                loc,
                format_args!(
                    "memref layout mismatch between rank and affine map: {rank} != {}",
                    map.dims
                ),
            )?;
            if map.is_identity() {
                layout = None;
            }
        } else if let Some(strided) = layout.and_then(Attr::get::<StridedLayout>) {
            self.require(
                strided.strides.len() == rank,
                loc,
                "expected the number of strides to match the rank",
            )?;
        }
        self.require(
            space.is_none_or(is_memory_space),
            loc,
            "unsupported memory space Attribute",
        )?;
        let space = space.filter(|space| space.as_u64() != Some(0));
        Ok(Type::new(TypeKind::MemRef {
            shape: shape.as_deref(),
            element,
            layout,
            space,
        }))
    }
}
