//! Reading `loc(...)`.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, AttrKind, Error, Loc, LocKind, Op, Result};

use super::Parser;
use crate::Token;

fn aliased_loc(attr: Attr, used_at: Loc) -> Result<Loc> {
    match *attr.kind() {
        AttrKind::Location(loc) => Ok(loc),
        _ => Err(Error::new(
            used_at,
            format!("expected location, but found '{attr}'"),
        )),
    }
}

impl Parser<'_> {
    /// Reads the `loc(...)` that may follow an op or an argument. An alias that is defined later gives a stand-in.
    #[inline]
    pub fn optional_trailing_loc(&mut self) -> Result<Option<Loc>> {
        if self.eat_keyword("loc") {
            self.trailing_loc().map(Some)
        } else {
            Ok(None)
        }
    }

    fn trailing_loc(&mut self) -> Result<Loc> {
        self.expect_or(Token::LeftParen, "expected '(' in location")?;
        let mut loc = self.loc();
        if self.at(Token::HashName) && !self.spelling().contains('.') {
            let name = &self.bump()[1..];
            match self.definitions.attrs.get(name) {
                Some(&attr) => loc = aliased_loc(attr, loc)?,
                None => self.definitions.deferred_locs.push((name, loc)),
            }
        } else {
            loc = self.location()?;
        }
        self.expect_or(Token::RightParen, "expected ')' in location")?;
        Ok(loc)
    }

    /// At the end of the file: replaces the stand-ins within `top`.
    pub(super) fn resolve_deferred_locations(&mut self, top: Op) -> Result {
        let resolve = |&(name, loc): &(&str, Loc)| match self.definitions.attrs.get(name) {
            Some(&attr) => Ok((loc, aliased_loc(attr, loc)?)),
            None => Err(Error::new(
                loc,
                "operation location alias was never defined",
            )),
        };
        let resolved: FxHashMap<_, _> = self
            .definitions
            .deferred_locs
            .iter()
            .map(resolve)
            .collect::<Result<_>>()?;
        if resolved.is_empty() {
            return Ok(());
        }
        let resolve = |loc| resolved.get(&loc).copied().unwrap_or(loc);
        for op in self.ir.op(top).find_all(|_| true) {
            self.ir.set_loc(op, resolve(self.ir.op(op).loc()));
            let blocks: Vec<_> = self
                .ir
                .op(op)
                .regions()
                .iter()
                .flat_map(|&region| self.ir.blocks(region))
                .collect();
            for block in blocks {
                for index in 0..self.ir.args(block).len() {
                    self.ir.set_arg_loc(
                        block,
                        index,
                        resolve(self.ir.value_loc(self.ir.args(block)[index])),
                    );
                }
            }
        }
        Ok(())
    }

    pub(super) fn location_attr(&mut self) -> Result<Attr> {
        self.bump();
        self.expect_or(Token::LeftParen, "expected '(' in inline location")?;
        let loc = self.location()?;
        self.expect_or(Token::RightParen, "expected ')' in inline location")?;
        Ok(Attr::new(AttrKind::Location(loc)))
    }

    fn location(&mut self) -> Result<Loc> {
        let start = self.loc();
        let loc = self.nested(|p| match p.peek() {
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
