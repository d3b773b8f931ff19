//! Reading `loc(...)`.
//!
//! A file may have a location for each op, so the two forms that printers write most are read from the bytes, without
//! tokens: `loc(#loc12)`, and `loc("file":1:2)` with the file of the one before.

use spv_ir::{Attr, AttrKind, Error, Loc, LocKind, Result};

use super::Parser;
use crate::Token;
use crate::lexer::{any_token, small_number};

impl Parser<'_> {
    /// Reads the `loc(...)` that may follow an op or an argument. An alias that is defined later gives a stand-in.
    #[inline]
    pub fn optional_trailing_loc(&mut self) -> Result<Option<Loc>> {
        if self.at_keyword("loc") {
            self.trailing_loc(self.end).map(Some)
        } else {
            Ok(None)
        }
    }

    /// The same, from `offset` on, where the keyword ends.
    #[inline(always)]
    pub(super) fn trailing_loc(&mut self, offset: usize) -> Result<Loc> {
        let text = &self.bytes[offset..];
        let aliases = &mut self.definitions.locations;
        let (loc, rest) = if let Some(name) = text.strip_prefix(b"(#")
            && let Some((number, [b')', rest @ ..])) = aliases.number(name)
        {
            (aliases.refer_numbered(number, offset + 1), rest)
        } else if let Some(found) = self.place_in_latest_file(text) {
            found
        } else {
            self.seek(offset);
            return self.any_trailing_loc();
        };
        self.seek(self.bytes.len() - rest.len());
        Ok(loc)
    }

    #[inline(never)]
    fn any_trailing_loc(&mut self) -> Result<Loc> {
        self.expect_or(Token::LeftParen, "expected '(' in location")?;
        let loc = if self.at(Token::HashName) && !self.spelling().contains('.') {
            let offset = self.start;
            let name = &self.bump()[1..];
            if self.definitions.attrs.contains_key(name) {
                return Err(self.unusable_alias(offset));
            }
            self.definitions.locations.refer(name, offset)
        } else {
            self.location()?
        };
        self.expect_or(Token::RightParen, "expected ')' in location")?;
        Ok(loc)
    }

    /// The location `("file":1:2)` that `text` starts with, and what follows it.
    #[inline]
    fn place_in_latest_file<'t>(&self, text: &'t [u8]) -> Option<(Loc, &'t [u8])> {
        let number = |text: &'t [u8]| {
            let digits = text.strip_prefix(b":")?;
            small_number(digits).map(|(number, length)| (number, &digits[length..]))
        };
        let (literal, name) = self.definitions.latest_file?;
        let (line, rest) = number(text.strip_prefix(b"(")?.strip_prefix(literal)?)?;
        let (column, rest) = number(rest)?;
        let rest = rest.strip_prefix(b")")?;
        let kind = LocKind::File {
            name,
            line,
            column,
            end: None,
        };
        Some((Loc::new(kind), rest))
    }

    /// Reads the lines such as `#loc12 = loc("file":1:2)` that come next, and says whether there were any.
    pub(super) fn file_location_aliases(&mut self) -> bool {
        if self.definitions.has_attr_named_as_location {
            return false;
        }
        let mut rest = &self.bytes[self.start..];
        while let Some(name) = rest.strip_prefix(b"#")
            && let Some((number, after_name)) = self.definitions.locations.number(name)
            && self.definitions.locations.get_numbered(number).is_none()
            && let Some(place) = after_name.strip_prefix(b" = loc")
            && let Some((loc, after_place)) = self.place_in_latest_file(place)
        {
            self.definitions.locations.define_numbered(number, loc);
            rest = after_place.strip_prefix(b"\n").unwrap_or(after_place);
        }
        let end = self.bytes.len() - rest.len();
        let has_read = end > self.start;
        if has_read {
            self.seek(end);
        }
        has_read
    }

    /// The error for the alias at `offset`, which stands for no location.
    #[cold]
    fn unusable_alias(&self, offset: usize) -> Error {
        let (_, start, end) = self.token_at(offset);
        let message = match self.definitions.attrs.get(&self.text[start + 1..end]) {
            Some(attr) => format!("expected location, but found '{attr}'"),
            None => "operation location alias was never defined".into(),
        };
        Error::new(Loc::at(offset), message)
    }

    /// At the end of the file: replaces the stand-ins, which are the only locations that point at a `#`.
    pub(super) fn resolve_awaited_locations(&mut self) -> Result {
        let aliases = &self.definitions.locations;
        if !aliases.were_awaited {
            return Ok(());
        }
        if let Some(offset) = aliases.first_undefined() {
            return Err(self.unusable_alias(offset));
        }
        let resolve = |loc: Loc| {
            let LocKind::Offset(offset) = loc.kind() else {
                return None;
            };
            match aliases.number(self.bytes.get(offset..)?.strip_prefix(b"#")?) {
                Some((number, [b')', ..])) => aliases.get_numbered(number),
                _ => aliases.get(&self.text[offset + 1..any_token(self.bytes, offset).2]),
            }
        };
        self.ir.map_locations(|loc| resolve(loc).unwrap_or(loc));
        Ok(())
    }

    /// Reads `loc(...)` as the value of an attribute or an alias.
    pub(super) fn inline_location(&mut self) -> Result<Loc> {
        self.bump();
        self.expect_or(Token::LeftParen, "expected '(' in inline location")?;
        let loc = self.location()?;
        self.expect_or(Token::RightParen, "expected ')' in inline location")?;
        Ok(loc)
    }

    fn location(&mut self) -> Result<Loc> {
        let start = self.loc();
        let loc = self.nested(|p| match p.peek() {
            Token::HashName
                if p.bytes.get(p.end) != Some(&b'<')
                    && let Some(loc) = p.definitions.locations.get(&p.spelling()[1..]) =>
            {
                p.bump();
                Ok(loc)
            }
            Token::HashName => match p.attr()? {
                attr if let AttrKind::Location(loc) = *attr.kind() => Ok(loc),
                attr => Err(p.error(format_args!("expected location attribute, but got{attr}"))),
            },
            Token::String => p.named_location(),
            _ if p.eat_keyword("unknown") => Ok(Loc::UNKNOWN),
            _ if p.eat_keyword("callsite") => p.call_site(),
            _ if p.eat_keyword("fused") => p.fused_location(),
            _ => Err(p.wrong_token("expected location instance")),
        })?;
        loc.exceeded_limit()
            .map_or(Ok(loc), |message| Err(self.error_at(start, message)))
    }

    fn call_site(&mut self) -> Result<Loc> {
        self.expect_or(Token::LeftParen, "expected '(' in callsite location")?;
        let callee = self.location()?;
        if !self.eat_keyword("at") {
            return Err(self.wrong_token("expected 'at' in callsite location"));
        }
        let caller = self.location()?;
        self.expect_or(Token::RightParen, "expected ')' in callsite location")?;
        Ok(Loc::new(LocKind::CallSite { callee, caller }))
    }

    fn fused_location(&mut self) -> Result<Loc> {
        let mut metadata = None;
        if self.eat(Token::Less) {
            metadata = Some(self.attr()?);
            self.expect_or(Token::Greater, "expected '>' after fused location metadata")?;
        }
        let mut locations = Vec::new();
        self.delimited(Token::LeftSquare, " in fused location", |p| {
            p.location().map(|loc| locations.push(loc))
        })?;
        Ok(Loc::fused(&locations, metadata))
    }

    /// Reads `"name"`, `"name"(child)` or `"file":line:column to line:column`.
    fn named_location(&mut self) -> Result<Loc> {
        let literal = self.raw_spelling();
        let name = Attr::new(AttrKind::String(&self.string()?, None));
        if !self.eat(Token::Colon) {
            let mut child = Loc::UNKNOWN;
            if self.eat(Token::LeftParen) {
                child = self.location()?;
                self.expect_or(
                    Token::RightParen,
                    "expected ')' after child location of NameLoc",
                )?;
            }
            return Ok(Loc::new(LocKind::Name { name, child }));
        }
        self.definitions.latest_file = Some((literal, name));
        let line = self.position("line")?;
        let mut column = 0;
        let mut end = None;
        if self.eat(Token::Colon) {
            column = self.position("column")?;
            if self.eat_keyword("to") {
                let end_line = if self.at(Token::Integer) {
                    self.position("line")?
                } else {
                    line
                };
                self.expect_or(
                    Token::Colon,
                    "expected either integer or `:` post `to` in FileLineColRange",
                )?;
                end = Some((end_line, self.position("column")?));
            }
        }
        Ok(Loc::new(LocKind::File {
            name,
            line,
            column,
            end,
        }))
    }

    fn position(&mut self, what: &str) -> Result<u32> {
        let text = self.spelling();
        let number = text
            .strip_prefix("0x")
            .map_or_else(|| text.parse(), |hex| u32::from_str_radix(hex, 16));
        let number = number.map_err(|_| {
            self.wrong_token(format_args!(
                "expected integer {what} number in FileLineColRange"
            ))
        })?;
        self.bump();
        Ok(number)
    }
}
