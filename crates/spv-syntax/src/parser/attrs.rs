//! Attributes.

use spv_ir::{Attr, NamedAttr, Result, Type};

use super::Parser;

/// The aliases defined so far.
#[derive(Default)]
pub(super) struct Definitions<'s>(std::marker::PhantomData<&'s str>);

impl Parser<'_> {
    pub fn attr(&mut self) -> Result<Attr> {
        self.optional_attr()?.ok_or_else(|| self.wrong_token("expected attribute value"))
    }

    /// Reads an attribute whose type is known, so that no `: type` follows it.
    pub fn attr_of_type(&mut self, _ty: Type) -> Result<Attr> {
        self.attr()
    }

    pub fn optional_attr(&mut self) -> Result<Option<Attr>> {
        Ok(None)
    }

    /// Reads `{name = value, ...}`.
    pub fn attr_dict(&mut self, attrs: &mut Vec<NamedAttr<'static>>) -> Result {
        attrs.push(("", self.attr()?));
        Ok(())
    }

    /// Reads `#name = attribute` or `!name = type`.
    pub(super) fn alias_definition(&mut self) -> Result {
        self.attr().map(drop)
    }

    /// Reads `{-# ... #-}`.
    pub(super) fn file_metadata(&mut self) -> Result {
        self.attr().map(drop)
    }
}
