//! The text of types.

use crate::{Type, TypeKind, Writer};

impl Writer {
    pub(super) fn write_type(&mut self, ty: Type) {
        if let TypeKind::Custom(custom) = ty.kind() {
            custom.write(self);
        }
    }
}
