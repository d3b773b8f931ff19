//! Reading builtin attributes.

use std::fmt::Display;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spv_ir::{
    Attr, AttrKind, DYNAMIC, Distinct, Error, Loc, NamedAttr, Part, Result, StridedLayout, Type,
};

use super::Parser;
use crate::Token;

/// Up to this many keys, comparing each with the others is faster than hashing them.
const MAX_SCANNED_KEYS: usize = 32;

impl Parser<'_> {
    /// Reads an attribute.
    pub fn attr(&mut self) -> Result<Attr> {
        self.required_attr(None)
    }

    /// Reads an attribute whose type is known, so that no `: type` follows.
    pub fn attr_of_type(&mut self, ty: Type) -> Result<Attr> {
        self.required_attr(Some(ty))
    }

    pub(crate) fn optional_attr(&mut self) -> Result<Option<Attr>> {
        self.any_attr(None)
    }

    fn required_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        self.any_attr(ty)?
            .ok_or_else(|| self.wrong_token("expected attribute value"))
    }

    fn any_attr(&mut self, ty: Option<Type>) -> Result<Option<Attr>> {
        if let Some(parse) = self
            .options
            .release
            .and_then(|release| release.attr_parser(self))
        {
            return self.composite(parse, Part::Attr).map(Some);
        }
        let parse: fn(&mut Self, Option<Type>) -> Result<Attr> =
            match (self.peek(), self.spelling()) {
                (Token::Integer | Token::Float | Token::Minus, _) => {
                    return self.number_attr(ty).map(Some);
                }
                (Token::String, _) => Self::string_attr,
                (Token::HashName, _) => Self::dialect_attr,
                (Token::SymbolName, _) => |p, _| p.symbol_ref(),
                (Token::LeftSquare, _) => |p, _| p.array_attr(),
                (Token::LeftBrace, _) => |p, _| {
                    let mut entries = Vec::new();
                    p.attr_dict(&mut entries)
                        .map(|()| Attr::dictionary(&entries))
                },
                (_, "true" | "false") => return Ok(Some(Attr::bool(self.bump() == "true"))),
                (_, "unit") => {
                    self.bump();
                    return Ok(Some(Attr::unit()));
                }
                (_, "dense") => Self::dense_attr,
                (_, "dense_resource") => Self::dense_resource_attr,
                (_, "sparse") => Self::sparse_attr,
                (_, "array") => |p, _| p.dense_array_attr(),
                (_, "affine_map" | "affine_set") => |p, _| p.affine_attr(),
                (_, "strided") => |p, _| p.strided_attr(),
                (_, "distinct") => Self::distinct_attr,
                (_, "loc") => |p, _| Ok(Attr::new(AttrKind::Location(p.inline_location()?))),
                _ => return Ok(self.optional_type()?.map(Attr::from_type)),
            };
        self.composite(|p| parse(p, ty), Part::Attr).map(Some)
    }

    /// Reads `{name = value, flag}`, and appends its entries.
    pub fn attr_dict(&mut self, attrs: &mut Vec<NamedAttr<'static>>) -> Result {
        let first = attrs.len();
        let mut later_names = FxHashSet::default();
        self.delimited(Token::LeftBrace, " in attribute dictionary", |p| {
            let name = match p.peek() {
                Token::Identifier => Attr::string(p.spelling()),
                Token::String => Attr::new(AttrKind::String(
                    &crate::lexer::unescape(p.raw_spelling()),
                    None,
                )),
                _ => return Err(p.wrong_token("expected attribute name")),
            };
            let name = name
                .as_str()
                .filter(|name| !name.is_empty())
                .ok_or_else(|| p.error("expected valid attribute name"))?;
            if attrs[first..]
                .iter()
                .take(MAX_SCANNED_KEYS)
                .any(|entry| entry.0 == name)
                || attrs.len() - first >= MAX_SCANNED_KEYS && !later_names.insert(name)
            {
                return Err(p.error(format_args!(
                    "duplicate key '{name}' in dictionary attribute"
                )));
            }
            p.bump();
            let entry = (
                name,
                if p.eat(Token::Equal) {
                    p.attr()?
                } else {
                    Attr::unit()
                },
            );
            attrs.push(p.modern_entry(entry));
            Ok(())
        })
    }

    /// `entry`, which may be spelled as in another release, in today's terms.
    #[inline]
    pub fn modern_entry(&self, entry: NamedAttr<'static>) -> NamedAttr<'static> {
        self.options
            .release
            .map_or(entry, |release| release.upgrade_entry(entry))
    }

    /// Fails with `message` at `loc` unless `condition` holds.
    #[inline]
    pub fn require(&self, condition: bool, loc: Loc, message: impl Display) -> Result {
        if condition {
            Ok(())
        } else {
            Err(self.error_at(loc, message))
        }
    }

    /// `cause`, followed by what the construct around it says. Deep nests would only repeat themselves.
    pub(super) fn consequence(&self, cause: Error, message: &str) -> Error {
        const MAX_DEPTH: usize = 16;
        if self.depth < MAX_DEPTH {
            cause.and(self.error(message))
        } else {
            cause
        }
    }

    /// Reads any number of items with commas between them, and then `close`.
    pub(super) fn list_until(
        &mut self,
        close: Token,
        item: impl FnMut(&mut Self) -> Result,
    ) -> Result {
        if !self.at(close) {
            self.comma_separated(item)?;
        }
        if self.eat(close) {
            Ok(())
        } else {
            Err(self.wrong_token(format_args!("expected ',' or '{}'", close.spelling())))
        }
    }

    /// `known`, or else the `: type` that may come next.
    pub(super) fn type_suffix(&mut self, known: Option<Type>) -> Result<Option<Type>> {
        if known.is_none() && self.eat(Token::Colon) {
            self.ty().map(Some)
        } else {
            Ok(known)
        }
    }

    fn string_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let bytes = self.string()?;
        Ok(Attr::new(AttrKind::String(
            &bytes,
            self.type_suffix(ty)?.filter(|&ty| ty != Type::NONE),
        )))
    }

    fn symbol_ref(&mut self) -> Result<Attr> {
        let mut path = SmallVec::<[Attr; 4]>::from_slice(&[self.symbol_name()?]);
        while self.at(Token::Colon) {
            // One colon alone starts a type.
            let colon = self.start;
            self.bump();
            if !self.eat(Token::Colon) {
                self.seek(colon);
                break;
            }
            path.push(
                self.optional_symbol_name()
                    .ok_or_else(|| self.error("expected nested symbol reference identifier"))?,
            );
        }
        Ok(Attr::new(AttrKind::SymbolRef(&path)))
    }

    fn array_attr(&mut self) -> Result<Attr> {
        self.bump();
        let mut items = SmallVec::<[Attr; 8]>::new();
        self.list_until(Token::RightSquare, |p| {
            p.attr().map(|item| items.push(item))
        })?;
        Ok(Attr::array(&items))
    }

    fn strided_attr(&mut self) -> Result<Attr> {
        self.bump();
        self.expect_or(Token::Less, "expected '<' after 'strided'")?;
        let mut layout = StridedLayout {
            strides: self.list(Token::LeftSquare, Self::stride)?,
            offset: 0,
        };
        if !self.at(Token::Greater) {
            self.expect(Token::Comma)?;
            if !self.eat_keyword("offset") {
                return Err(self.wrong_token("expected 'offset' after comma"));
            }
            self.expect_or(Token::Colon, "expected ':' after 'offset'")?;
            layout.offset = self.stride()?;
        }
        self.expect(Token::Greater)?;
        Ok(Attr::of(layout))
    }

    fn stride(&mut self) -> Result<i64> {
        let loc = self.loc();
        if self.eat(Token::Question) {
            return Ok(DYNAMIC);
        }
        let stride = self.integer().ok().filter(|&stride| stride != DYNAMIC);
        stride.ok_or_else(|| self.error_at(loc, "expected a 64-bit signed integer or '?'"))
    }

    fn distinct_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        let loc = self.loc();
        self.bump();
        self.expect_or(Token::LeftSquare, "expected '[' after 'distinct'")?;
        if !self.at(Token::Integer) {
            return Err(self.wrong_token("expected distinct ID"));
        }
        let id = self
            .integer()
            .map_err(|_| self.error("expected an unsigned 64-bit integer"))?;
        self.expect_or(Token::RightSquare, "expected ']' to close distinct ID")?;
        self.expect_or(Token::Less, "expected '<' after distinct ID")?;
        let referenced = match self.at(Token::Greater) {
            true => Attr::unit(),
            false => self
                .required_attr(ty)
                .map_err(|cause| self.consequence(cause, "expected attribute"))?,
        };
        self.expect_or(Token::Greater, "expected '>' to close distinct attribute")?;
        let distinct = self
            .definitions
            .distinct
            .entry(id)
            .or_insert_with(|| Distinct::new(referenced))
            .clone();
        let earlier = distinct.referenced;
        self.require(
            earlier == referenced,
            loc,
            format_args!("referenced attribute does not match previous definition: {earlier}"),
        )?;
        Ok(Attr::of(distinct))
    }
}
