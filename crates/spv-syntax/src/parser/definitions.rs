//! What a file defines outside its ops: aliases, and the resources in its `{-# ... #-}`.

use rustc_hash::FxHashMap;
use spv_ir::{Attr, AttrKind, DenseResource, Distinct, Resource, ResourceGroup, Result, Type};

use super::Parser;
use super::elements::hex_bytes;
use super::location_aliases::LocationAliases;
use crate::Token;

#[derive(Default)]
pub(super) struct Definitions<'s> {
    pub types: FxHashMap<&'s str, Type>,
    /// The aliases of attributes other than locations.
    pub attrs: FxHashMap<&'s str, Attr>,
    /// Whether one of those has a name such as `loc12`, which a location then must not take.
    pub has_attr_named_as_location: bool,
    pub locations: LocationAliases<'s>,
    /// The literal of the latest location's file, and the name that it spells.
    pub latest_file: Option<(&'s [u8], Attr)>,
    pub distinct: FxHashMap<u64, Distinct>,
    resources: FxHashMap<String, Resource>,
    pub types_by_text: FxHashMap<&'s [u8], Type>,
    pub is_within_type: bool,
}

impl Definitions<'_> {
    /// None yet, for a text of this many bytes.
    pub fn new(length: usize) -> Self {
        Self {
            locations: LocationAliases::new(length),
            ..Self::default()
        }
    }

    /// The attribute that the alias `name` stands for.
    pub fn attr(&self, name: &str) -> Option<Attr> {
        let location = || Some(Attr::new(AttrKind::Location(self.locations.get(name)?)));
        self.attrs.get(name).copied().or_else(location)
    }
}

impl Parser<'_> {
    /// Reads `#name = attribute` or `!name = type`.
    pub(super) fn alias_definition(&mut self) -> Result {
        let name = &self.spelling()[1..];
        let is_type = self.at(Token::BangName);
        let (what, exists) = match is_type {
            true => ("type", self.definitions.types.contains_key(name)),
            false => ("attribute", self.definitions.attr(name).is_some()),
        };
        self.require(
            !exists,
            self.loc(),
            format_args!("redefinition of {what} alias id '{name}'"),
        )?;
        self.require(
            !name.contains('.'),
            self.loc(),
            format_args!("{what} names with a '.' are reserved for dialect-defined names"),
        )?;
        self.bump();
        if !self.eat(Token::Equal) {
            return Err(self.wrong_token(format_args!("expected '=' in {what} alias definition")));
        }
        if is_type {
            if self.options.release.is_some() {
                self.eat_keyword("type");
            }
            let ty = self.ty()?;
            self.definitions.types.insert(name, ty);
        } else if self.at_keyword("loc") {
            let loc = self.inline_location()?;
            self.definitions.locations.define(name, loc);
        } else {
            match self.attr()? {
                attr if let AttrKind::Location(loc) = *attr.kind() => {
                    self.definitions.locations.define(name, loc)
                }
                attr => {
                    self.definitions.has_attr_named_as_location |= name.starts_with("loc");
                    self.definitions.attrs.insert(name, attr);
                }
            }
        }
        Ok(())
    }

    pub(super) fn dense_resource_attr(&mut self, ty: Option<Type>) -> Result<Attr> {
        self.bump();
        self.expect_or(Token::Less, "expected '<' after 'dense_resource'")?;
        let resource = self.resource_key().map(|name| self.resource(name))?;
        self.expect(Token::Greater)?;
        let loc = self.loc();
        let ty = self
            .type_suffix(ty)?
            .ok_or_else(|| self.wrong_token("expected ':'"))?;
        self.require(
            ty.element().is_some(),
            loc,
            "`dense_resource` expected a shaped type",
        )?;
        Ok(Attr::of(DenseResource { ty, resource }))
    }

    fn resource_key(&mut self) -> Result<String> {
        match self.optional_string() {
            Some(name) => Ok(String::from_utf8_lossy(&name).into_owned()),
            None => self
                .optional_keyword()
                .map(String::from)
                .ok_or_else(|| self.error("expected identifier key for 'resource' entry")),
        }
    }

    fn resource(&mut self, name: String) -> Resource {
        *self
            .definitions
            .resources
            .entry(name)
            .or_insert_with_key(|name| Resource::new(name))
    }

    /// Reads `{-# ... #-}`.
    pub(super) fn file_metadata(&mut self) -> Result {
        self.bump();
        self.list_until(Token::MetadataEnd, |p| {
            let loc = p.loc();
            let key = p
                .optional_keyword()
                .ok_or_else(|| p.error("expected identifier key in file metadata dictionary"))?;
            p.expect(Token::Colon)?;
            let is_known = matches!(key, "dialect_resources" | "external_resources");
            p.require(
                is_known,
                loc,
                format_args!("unknown key '{key}' in file metadata dictionary"),
            )?;
            p.expect(Token::LeftBrace)?;
            p.list_until(Token::RightBrace, |p| {
                p.resource_group(key == "external_resources")
            })
        })
    }

    fn resource_group(&mut self, is_external: bool) -> Result {
        let loc = self.loc();
        let owner = self
            .optional_keyword()
            .ok_or_else(|| self.error("expected identifier key for 'resource' entry"))?;
        self.expect(Token::Colon)?;
        self.expect(Token::LeftBrace)?;
        if !is_external && owner != "builtin" {
            self.require(
                self.ir.dialect(owner).is_some(),
                loc,
                format_args!("dialect '{owner}' is unknown"),
            )?;
            return Err(self.error(format_args!(
                "unexpected 'resource' section for dialect '{owner}'"
            )));
        }
        let mut entries = Vec::new();
        self.list_until(Token::RightBrace, |p| {
            let key = p.resource_key()?;
            p.expect(Token::Colon)?;
            if is_external {
                let is_value = p.at(Token::String) || matches!(p.spelling(), "true" | "false");
                p.require(
                    is_value,
                    p.loc(),
                    format_args!("expected string value for key '{key}'"),
                )?;
                entries.push((key, p.verbatim(p.start..p.end)));
            } else {
                let blob = p.blob(&key)?;
                p.resource(key).define(blob);
            }
            p.bump();
            Ok(())
        })?;
        if !entries.is_empty() {
            self.ir.external_resources.push(ResourceGroup {
                owner: owner.into(),
                entries,
            });
        }
        Ok(())
    }

    /// The blob that comes next. It consumes nothing.
    fn blob(&self, key: &str) -> Result<Vec<u8>> {
        let fault = |detail: &str| {
            self.error(format_args!(
                "expected hex string blob for key '{key}'{detail}"
            ))
        };
        let blob = hex_bytes(self.spelling()).ok_or_else(|| fault(""))?;
        match blob.first_chunk().map(|&bytes| u32::from_le_bytes(bytes)) {
            None => Err(fault(" to encode alignment in first 4 bytes")),
            Some(alignment) if alignment.count_ones() > 1 => Err(fault(&format!(
                " to encode alignment in first 4 bytes, but got non-power-of-2 value: {alignment}"
            ))),
            Some(_) => Ok(blob),
        }
    }
}
