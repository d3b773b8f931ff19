//! Reading tokens, and reporting what is wrong with them.

use std::borrow::Cow;
use std::fmt::Display;
use std::ops::Range;

use spv_ir::limits::MAX_NESTING;
use spv_ir::{Attr, AttrKind, Error, Loc, Result};

use super::Parser;
use crate::lexer::{self, Token};

impl<'s> Parser<'s> {
    /// The token that comes next.
    #[inline]
    pub fn peek(&self) -> Token {
        self.token
    }

    /// Whether `token` comes next.
    #[inline]
    pub fn at(&self, token: Token) -> bool {
        self.token == token
    }

    /// The text of the token that comes next.
    #[inline]
    pub fn spelling(&self) -> &'s str {
        self.text.get(self.start..self.end).unwrap_or_default()
    }

    /// The bytes of the token that comes next. Only a string literal may hold some that are not UTF-8.
    #[inline]
    pub(super) fn raw_spelling(&self) -> &'s [u8] {
        &self.bytes[self.start..self.end]
    }

    /// A part of the source that is kept as text, with an escape for each byte that is not UTF-8.
    pub(super) fn verbatim(&self, range: Range<usize>) -> String {
        let mut text = String::new();
        for chunk in self.bytes[range].utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|byte| format!("\\{byte:02X}")));
        }
        text
    }

    /// The offset at which the next token starts.
    #[inline]
    pub fn offset(&self) -> usize {
        self.start
    }

    /// Where the next token starts.
    #[inline]
    pub fn loc(&self) -> Loc {
        Loc::at(self.start)
    }

    /// Consumes the next token, and returns its text.
    #[inline]
    pub fn bump(&mut self) -> &'s str {
        let spelling = self.spelling();
        self.seek(self.end);
        spelling
    }

    /// Goes on reading from `offset`, which may lie inside a token, as in `4xf32`.
    pub fn seek(&mut self, offset: usize) {
        self.consumed = offset;
        (self.token, self.start, self.end) = self.token_at(offset);
    }

    /// The first token from `offset` on, with its start and its end.
    #[inline(always)]
    pub(super) fn token_at(&self, mut offset: usize) -> (Token, usize, usize) {
        let text = self.bytes;
        while let Some(b' ' | b'\n') = text.get(offset) {
            offset += 1;
            if let Some(&word) = text[offset..].first_chunk() {
                offset += (u64::from_le_bytes(word) ^ u64::from_le_bytes([b' '; 8]))
                    .trailing_zeros() as usize
                    / 8;
            }
        }
        match lexer::common_token(&text[offset..]) {
            Some((token, length)) => (token, offset, offset + length),
            None => lexer::any_token(text, offset),
        }
    }

    /// Consumes `token` if it comes next, and says whether it did.
    #[inline]
    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.at(token);
        if found {
            self.seek(self.end);
        }
        found
    }

    /// Consumes a punctuation token, or fails with "expected 'x'".
    #[inline]
    pub fn expect(&mut self, token: Token) -> Result {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.wrong_token(format_args!("expected '{}'", token.spelling())))
        }
    }

    #[inline]
    pub(crate) fn expect_or(&mut self, token: Token, message: &str) -> Result {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.wrong_token(message))
        }
    }

    /// Whether `keyword` comes next.
    #[inline]
    pub fn at_keyword(&self, keyword: &str) -> bool {
        self.at(Token::Identifier) && self.bytes[self.start..self.end] == *keyword.as_bytes()
    }

    /// Consumes `keyword` if it comes next, and says whether it did.
    #[inline]
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.at_keyword(keyword) && self.eat(Token::Identifier)
    }

    /// Consumes `keyword`, or fails.
    pub fn expect_keyword(&mut self, keyword: &str) -> Result {
        if self.eat_keyword(keyword) {
            Ok(())
        } else {
            Err(self.op_error(self.loc(), format_args!("expected '{keyword}'")))
        }
    }

    /// Reads an identifier, if one comes next.
    pub fn optional_keyword(&mut self) -> Option<&'s str> {
        self.at(Token::Identifier).then(|| self.bump())
    }

    /// Reads an identifier.
    pub fn keyword(&mut self) -> Result<&'s str> {
        self.optional_keyword()
            .ok_or_else(|| self.op_error(self.loc(), "expected valid keyword"))
    }

    /// Reads a string literal, with its escapes resolved.
    pub fn optional_string(&mut self) -> Option<Cow<'s, [u8]>> {
        let literal = self.raw_spelling();
        self.eat(Token::String).then(|| lexer::unescape(literal))
    }

    /// Reads a string literal, which must come next.
    pub fn string(&mut self) -> Result<Cow<'s, [u8]>> {
        self.optional_string()
            .ok_or_else(|| self.op_error(self.loc(), "expected string"))
    }

    /// Reads `@name`, as a string attribute.
    pub fn optional_symbol_name(&mut self) -> Option<Attr> {
        let spelling = self.raw_spelling();
        if !self.eat(Token::SymbolName) {
            return None;
        }
        let bytes = match &spelling[1..] {
            quoted @ [b'"', ..] => lexer::unescape(quoted),
            bare => bare.into(),
        };
        Some(Attr::new(AttrKind::String(&bytes, None)))
    }

    /// Reads `@name`, which must come next.
    pub fn symbol_name(&mut self) -> Result<Attr> {
        self.optional_symbol_name().ok_or_else(|| {
            self.op_error(self.loc(), "expected valid '@'-identifier for symbol name")
        })
    }

    /// Reads an integer, with its sign, that fits `T`.
    pub fn optional_integer<T: TryFrom<i128>>(&mut self) -> Result<Option<T>> {
        let loc = self.loc();
        let negative = self.eat(Token::Minus);
        if !self.at(Token::Integer) {
            return if negative {
                Err(self.wrong_token("expected integer value"))
            } else {
                Ok(None)
            };
        }
        let digits = self.bump();
        let magnitude = digits
            .strip_prefix("0x")
            .map_or_else(|| digits.parse(), |hex| i128::from_str_radix(hex, 16));
        let value = magnitude
            .ok()
            .and_then(|value| T::try_from(if negative { -value } else { value }).ok());
        value
            .map(Some)
            .ok_or_else(|| self.op_error(loc, "integer value too large"))
    }

    /// Reads an integer that fits `T`, which must come next.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        self.optional_integer()?
            .ok_or_else(|| self.op_error(self.loc(), "expected integer value"))
    }

    /// Reads one or more items with commas between them.
    #[inline]
    pub fn comma_separated(&mut self, mut item: impl FnMut(&mut Self) -> Result) -> Result {
        item(self)?;
        while self.eat(Token::Comma) {
            item(self)?;
        }
        Ok(())
    }

    /// Reads any number of items with commas between them, within `open` and its closing bracket.
    /// `context`, such as `" in attribute list"`, ends the error for a missing bracket.
    pub fn delimited(
        &mut self,
        open: Token,
        context: &str,
        item: impl FnMut(&mut Self) -> Result,
    ) -> Result {
        let close = match open {
            Token::LeftParen => Token::RightParen,
            Token::LeftSquare => Token::RightSquare,
            Token::LeftBrace => Token::RightBrace,
            _ => Token::Greater,
        };
        let expect = |p: &mut Self, token: Token| match p.eat(token) {
            true => Ok(()),
            false => Err(p.wrong_token(format_args!("expected '{}'{context}", token.spelling()))),
        };
        expect(self, open)?;
        if !self.at(close) {
            self.comma_separated(item)?;
        }
        expect(self, close)
    }

    /// As [`Self::delimited`], and collects the items.
    pub fn list<T>(
        &mut self,
        open: Token,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.delimited(open, "", |p| item(p).map(|item| items.push(item)))?;
        Ok(items)
    }

    /// Runs `parse` one level deeper. Every recursive part of the grammar goes through here.
    #[inline]
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return Err(self.error(format_args!(
                "input nests deeper than the limit of {MAX_NESTING} levels"
            )));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// An error at `loc`. If the next token is malformed, that is the real cause and is reported instead.
    #[cold]
    pub fn error_at(&self, loc: Loc, message: impl Display) -> Error {
        if self.at(Token::Invalid) {
            let (offset, fault) = lexer::fault(&self.bytes[self.start..]);
            return Error::new(Loc::at(self.start + offset), fault);
        }
        Error::new(loc, message.to_string())
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Display) -> Error {
        self.error_at(
            if self.at(Token::End) {
                Loc::at(self.start.saturating_sub(1))
            } else {
                self.loc()
            },
            message,
        )
    }

    /// An error for a missing token. It points at the end of what came before, where the token belongs.
    #[cold]
    pub fn wrong_token(&self, message: impl Display) -> Error {
        let mut before = self.text[self.section_start..self.start].trim_end_matches([' ', '\t']);
        while let Some(rest) = before.strip_suffix(['\n', '\r']) {
            let line_start = rest.rfind(['\n', '\r']).map_or(0, |end| end + 1);
            let code_end = rest[line_start..]
                .find("//")
                .map_or(rest.len(), |comment| line_start + comment);
            before = rest[..code_end].trim_end_matches([' ', '\t']);
        }
        match before.len() {
            0 => self.error(message),
            length => self.error_at(Loc::at(self.section_start + length), message),
        }
    }

    /// An error of a custom form. Directly within an op it starts with `custom op 'name'`.
    #[cold]
    pub fn op_error(&self, loc: Loc, message: impl Display) -> Error {
        match self.custom_op {
            Some(name) => self.error_at(loc, format_args!("custom op '{name}' {message}")),
            None => self.error_at(loc, message),
        }
    }
}
