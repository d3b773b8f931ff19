//! The text of attributes.

use crate::{Attr, AttrKind, Writer};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum TypeSuffix {
    Always,
    Never,
}

impl Writer {
    pub(super) fn write_attr(&mut self, attr: Attr, _suffix: TypeSuffix) {
        if let AttrKind::Custom(custom) = attr.kind() {
            custom.write(self);
        }
    }
}
