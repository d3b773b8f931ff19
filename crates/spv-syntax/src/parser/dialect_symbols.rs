//! Reading what starts with `!` or `#`: aliases, and the types and attributes of dialects.

use smallvec::SmallVec;
use spv_ir::{Attr, Dialect, Error, Loc, OpaqueAttr, OpaqueType, Result, Type};

use super::{DialectSyntax, Parser};
use crate::lexer;

/// `!dialect.body` or `!dialect<body>`, and the same with `#`.
struct Symbol<'s> {
    loc: Loc,
    dialect: &'s str,
    body: &'s str,
    body_start: usize,
    end: usize,
}

/// Why brackets do not close.
pub(super) enum Unclosed {
    Bracket(u8),
    /// The offset of a malformed string.
    String(usize),
}

/// Where the bracket that opens at `start` has closed.
pub(super) fn body_end(text: &str, start: usize) -> std::result::Result<usize, Unclosed> {
    let text = text.as_bytes();
    let mut at = start + 1;
    let mut innermost = b'<';
    let mut outer = SmallVec::<[u8; 32]>::new();
    while let Some(&byte) = text.get(at) {
        at += 1;
        match byte {
            b'<' | b'[' | b'(' | b'{' => outer.push(std::mem::replace(&mut innermost, byte)),
            b'>' if text[at - 2] == b'-' => {}
            b'>' | b']' | b')' | b'}' => {
                match (
                    matches!(&[innermost, byte], b"<>" | b"[]" | b"()" | b"{}"),
                    outer.pop(),
                ) {
                    (false, _) => break,
                    (true, None) => return Ok(at),
                    (true, Some(bracket)) => innermost = bracket,
                }
            }
            b'"' => at += lexer::string_rest(&text[at..]).map_err(|_| Unclosed::String(at - 1))?,
            _ => {}
        }
    }
    Err(Unclosed::Bracket(innermost))
}

impl<'s> Parser<'s> {
    pub(super) fn dialect_type(&mut self) -> Result<Type> {
        let Some(symbol) = self.symbol()? else {
            return self.alias(|p, name| p.definitions.types.get(name).copied());
        };
        let Some(dialect) = self
            .ir
            .dialect(symbol.dialect)
            .filter(|dialect| !dialect.is_open)
        else {
            self.check_opaque(&symbol, || {
                format!("`!{}<\"{}\">` type", symbol.dialect, symbol.body)
            })?;
            self.seek(symbol.end);
            return Ok(Type::of(OpaqueType {
                dialect: symbol.dialect.into(),
                body: self.verbatim(symbol.body_start..symbol.body_start + symbol.body.len()),
            }));
        };
        let Some(syntax) = syntax(dialect) else {
            return Err(Error::new(
                symbol.loc,
                format!("dialect '{}' provides no type parsing hook", dialect.name),
            ));
        };
        self.symbol_body(&symbol, " type", syntax.parse_type)
    }

    pub(super) fn dialect_attr(&mut self, expected: Option<Type>) -> Result<Attr> {
        let Some(symbol) = self.symbol()? else {
            return self.alias(|p, name| p.definitions.attr(name));
        };
        let Some(dialect) = self
            .ir
            .dialect(symbol.dialect)
            .filter(|dialect| !dialect.is_open)
        else {
            self.seek(symbol.end);
            let ty = self.type_suffix(expected)?.unwrap_or(Type::NONE);
            self.check_opaque(&symbol, || {
                format!(
                    "#{}<\"{}\"> : '{ty}' attribute",
                    symbol.dialect, symbol.body
                )
            })?;
            return Ok(Attr::of(OpaqueAttr {
                dialect: symbol.dialect.into(),
                body: self.verbatim(symbol.body_start..symbol.body_start + symbol.body.len()),
                ty,
            }));
        };
        if dialect.enums.is_empty() && dialect.syntax.is_none() {
            return Err(Error::new(
                symbol.loc,
                format!(
                    "dialect '{}' provides no attribute parsing hook",
                    dialect.name
                ),
            ));
        }
        let attr = self.symbol_body(&symbol, "attribute", |p, mnemonic| {
            match dialect.enums.iter().find(|def| def.mnemonic == mnemonic) {
                Some(def) => p.enum_attr_body(def).map(Some),
                None => syntax(dialect).map_or(Ok(None), |syntax| (syntax.parse_attr)(p, mnemonic)),
            }
        })?;
        self.type_suffix(expected)?;
        Ok(attr)
    }

    fn alias<T>(&mut self, find: impl FnOnce(&Self, &str) -> Option<T>) -> Result<T> {
        let name = &self.bump()[1..];
        find(self, name)
            .ok_or_else(|| self.wrong_token(format_args!("undefined symbol alias id '{name}'")))
    }

    /// The parts of the symbol that comes next, unless it is an alias. It consumes nothing.
    fn symbol(&mut self) -> Result<Option<Symbol<'s>>> {
        let name = &self.spelling()[1..];
        let has_brackets = self.bytes.get(self.end) == Some(&b'<');
        let end = match has_brackets.then(|| body_end(self.text, self.end)) {
            None => self.end,
            Some(Ok(end)) => end,
            Some(Err(Unclosed::Bracket(bracket))) => {
                let message = format!(
                    "unbalanced '{}' character in pretty dialect name",
                    char::from(bracket)
                );
                return Err(Error::new(Loc::at(self.end), message));
            }
            Some(Err(Unclosed::String(offset))) => {
                self.seek(offset);
                return Err(self.error("malformed string"));
            }
        };
        let (loc, dialect, body) = match name.split_once('.') {
            Some((dialect, rest)) => (
                Loc::at(self.end - rest.len()),
                dialect,
                self.end - rest.len()..end,
            ),
            None if has_brackets => (self.loc(), name, self.end + 1..end - 1),
            None => return Ok(None),
        };
        Ok(Some(Symbol {
            loc,
            dialect,
            body_start: body.start,
            body: &self.text[body],
            end,
        }))
    }

    fn symbol_body<T>(
        &mut self,
        symbol: &Symbol,
        what: &str,
        parse: impl FnOnce(&mut Self, &str) -> Result<Option<T>>,
    ) -> Result<T> {
        self.seek(symbol.body_start);
        let loc = self.loc();
        let mnemonic = self.keyword()?;
        let unknown = || {
            Error::new(
                loc,
                format!(
                    "unknown {what} `{mnemonic}` in dialect `{}`",
                    symbol.dialect
                ),
            )
        };
        let value = parse(self, mnemonic)?.ok_or_else(unknown)?;
        if self.start < symbol.end {
            self.seek(symbol.end);
        }
        Ok(value)
    }

    fn check_opaque(&self, symbol: &Symbol, describe: impl FnOnce() -> String) -> Result {
        let name = symbol.dialect;
        if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') || name.contains('-') {
            return Err(Error::new(
                symbol.loc,
                format!("invalid dialect namespace '\"{name}\"'"),
            ));
        }
        if self.options.allow_unregistered {
            return Ok(());
        }
        let message = format!(
            "{} created with unregistered dialect. If this is intended, please call allowUnregisteredDialects() on \
             the MLIRContext, or use -allow-unregistered-dialect with the MLIR opt tool used",
            describe()
        );
        Err(Error::new(symbol.loc, message))
    }
}

fn syntax(dialect: &Dialect) -> Option<&'static DialectSyntax> {
    (dialect.syntax? as &dyn std::any::Any).downcast_ref()
}
