//! The spellings of enums.

use spv_ir::{Attr, EnumDef, EnumForm, Result};

use super::Parser;
use crate::Token;

impl Parser<'_> {
    /// What `find` has for the case `name`, which may be spelled as in another release.
    #[inline]
    pub fn find_case<T>(&self, name: &str, find: impl Fn(&str) -> Option<T>) -> Option<T> {
        find(name).or_else(|| find(&self.options.release?.modern_case(name)?))
    }

    /// Reads the name of a case, bare or in quotes; for a mask, the names of its bits.
    pub fn enum_case(&mut self, def: &EnumDef) -> Result<u32> {
        let separator = def.separator.map(|text| {
            if text.contains('|') {
                Token::Bar
            } else {
                Token::Comma
            }
        });
        let mut value = 0;
        loop {
            let loc = self.loc();
            let name = match self.at(Token::String) {
                true => self.bump().trim_matches('"'),
                false => self
                    .optional_keyword()
                    .ok_or_else(|| self.op_error(loc, "expected valid keyword or string"))?,
            };
            let unknown = || {
                format!(
                    "expected {} to be one of: {}",
                    def.class,
                    (def.names)().join(", ")
                )
            };
            value |= self
                .find_case(name, def.from_name)
                .ok_or_else(|| self.op_error(loc, unknown()))?;
            if !separator.is_some_and(|separator| self.eat(separator)) {
                return Ok(value);
            }
        }
    }

    /// Reads what follows an enum attribute's mnemonic: `<case>`, or `case`, as its form has it.
    pub fn enum_attr_body(&mut self, def: &'static EnumDef) -> Result<Attr> {
        let is_angled = matches!(def.form, EnumForm::Angled);
        if is_angled {
            self.expect(Token::Less)?;
        }
        let value = self.enum_case(def).map_err(|error| {
            let attr = def.attr_class;
            let class = def.class;
            error.and(self.op_error(
                self.loc(),
                format_args!("failed to parse {attr} parameter 'value' which is to be a `{class}`"),
            ))
        })?;
        if is_angled {
            self.expect(Token::Greater)?;
        }
        Ok(def.attr(value))
    }

    /// Reads an enum attribute without its `#dialect.mnemonic`, or in full.
    pub fn stripped_enum(&mut self, def: &'static EnumDef) -> Result<Attr> {
        if !self.at(Token::HashName) {
            return self.enum_attr_body(def);
        }
        let loc = self.loc();
        let attr = self.attr()?;
        def.value(attr)
            .map(|_| attr)
            .ok_or_else(|| self.op_error(loc, "invalid kind of attribute specified"))
    }

    /// Reads a case as a keyword or as a string such as `"A|B"`, for the attribute `name`.
    pub fn enum_keyword_or_string(&mut self, def: &'static EnumDef, name: &str) -> Result<Attr> {
        let loc = self.loc();
        if self.at(Token::Identifier)
            && let Some(value) = self.find_case(self.spelling(), def.from_name)
        {
            self.bump();
            return Ok(def.attr(value));
        }
        let literal = self.spelling();
        if !self.eat(Token::String) {
            let names = (def.names)().join(", ");
            let message = format!(
                "expected string or keyword containing one of the following enum values for attribute '{name}' [{names}]"
            );
            return Err(self.op_error(loc, message));
        }
        let text = &literal[1..literal.len() - 1];
        let value = self.find_case(text, def.from_name).or_else(|| {
            def.separator?;
            text.split('|')
                .try_fold(0, |mask, bit| Some(mask | (def.from_name)(bit.trim())?))
        });
        let invalid = || {
            self.op_error(
                loc,
                format_args!("invalid {name} attribute specification: {literal}"),
            )
        };
        value.map(|value| def.attr(value)).ok_or_else(invalid)
    }
}
