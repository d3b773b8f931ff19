//! The text of attributes.

use super::aliases::Aliased;
use crate::{Attr, AttrKind, EnumForm, Type, Writer};

/// When `: type` follows a typed attribute.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TypeSuffix {
    Always,
    /// Unless the parser would assume that type: `i64` or `f64`.
    UnlessDefault,
    Never,
}

impl Writer {
    /// Writes an attribute as an array holds it: without `: i64` or `: f64`.
    pub fn attr_without_default_type(&mut self, attr: Attr) -> &mut Self {
        if !attr
            .ty()
            .is_some_and(|ty| ty == Type::I64 || ty == Type::F64)
        {
            return self.attr(attr);
        }
        self.write_attr(attr, TypeSuffix::UnlessDefault);
        self
    }

    pub(super) fn write_attr(&mut self, attr: Attr, suffix: TypeSuffix) {
        self.alias_or(Aliased::from(attr), |w| w.attr_in_place(attr, suffix));
    }

    pub(super) fn attr_in_place(&mut self, attr: Attr, suffix: TypeSuffix) {
        if self.old_text.is_some_and(|old| old.write_attr(self, attr)) {
            return;
        }
        match *attr.kind() {
            AttrKind::Unit => _ = self.str("unit"),
            AttrKind::Int(ty, bits) if ty == Type::I1 => {
                self.str(if bits == 0 { "false" } else { "true" });
                return;
            }
            AttrKind::Int(ty, bits) | AttrKind::Float(ty, bits) => {
                let is_hex = self.number(ty, &bits.to_le_bytes());
                if suffix == TypeSuffix::UnlessDefault && !is_hex {
                    return;
                }
            }
            AttrKind::Wide(ty, bytes) => _ = self.number(ty, bytes),
            AttrKind::String(bytes, _) => _ = self.quoted(bytes),
            AttrKind::Type(ty) => _ = self.ty(ty),
            AttrKind::Array(items) => {
                _ = self
                    .str("[")
                    .list(items, |w, &item| w.attr_without_default_type(item))
                    .str("]")
            }
            AttrKind::Dictionary(entries) => {
                _ = self
                    .str("{")
                    .list(entries, |w, &entry| w.named_attr(entry))
                    .str("}")
            }
            AttrKind::SymbolRef(path) => {
                for (index, &name) in path.iter().enumerate() {
                    self.str(if index > 0 { "::" } else { "" }).symbol(name);
                }
            }
            AttrKind::Dense(..) => _ = self.dense(attr),
            AttrKind::DenseArray(element, bytes) => _ = self.dense_array(element, bytes),
            AttrKind::Enum(def, value) => {
                let (before, after) = if matches!(def.form, EnumForm::Spaced) {
                    ("<", " ")
                } else {
                    (".", "<")
                };
                self.str("#")
                    .str(def.dialect)
                    .str(before)
                    .str(def.mnemonic)
                    .str(after)
                    .enum_case(def, value)
                    .str(">");
            }
            AttrKind::Location(loc) => _ = self.loc_in_place(loc),
            AttrKind::Custom(custom) => custom.write(self),
        }
        if let Some(ty) = attr
            .ty()
            .filter(|&ty| suffix != TypeSuffix::Never && ty != Type::NONE)
        {
            self.str(" : ").ty(ty);
        }
    }
}
