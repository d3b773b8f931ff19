//! Types.

use smallvec::SmallVec;
use spv_ir::{Result, Type};

use super::Parser;
use crate::Token;

pub type Types = SmallVec<[Type; 4]>;

impl Parser<'_> {
    pub fn ty(&mut self) -> Result<Type> {
        self.optional_type()?.ok_or_else(|| self.wrong_token("expected non-function type"))
    }

    pub fn optional_type(&mut self) -> Result<Option<Type>> {
        Ok(None)
    }

    /// Reads one or more types with commas between them.
    pub fn types(&mut self) -> Result<Types> {
        let mut types = Types::new();
        self.comma_separated(|p| p.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// Reads `(t, u)` or `()`.
    pub fn type_list_in_parens(&mut self) -> Result<Types> {
        Ok(self.list(Token::LeftParen, Self::ty)?.into())
    }

    /// Reads what follows an arrow: one type, or any number in parentheses.
    pub fn result_types(&mut self) -> Result<Types> {
        if self.at(Token::LeftParen) { self.type_list_in_parens() } else { Ok([self.ty()?][..].into()) }
    }

    /// Reads `4x?x`, up to the element type.
    pub fn dimension_list(&mut self, _allow_dynamic: bool) -> Result<SmallVec<[i64; 4]>> {
        Ok(SmallVec::new())
    }
}
