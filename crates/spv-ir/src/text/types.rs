//! The text of types.

use super::aliases::Aliased;
use crate::{DYNAMIC, Sign, Type, TypeKind, Writer};

impl Writer {
    pub(super) fn write_type(&mut self, ty: Type) {
        self.alias_or(Aliased::Type(ty), |w| w.type_in_place(ty));
    }

    pub(super) fn type_in_place(&mut self, ty: Type) {
        if self.old_text.is_some_and(|old| old.write_type(self, ty)) {
            return;
        }
        match *ty.kind() {
            TypeKind::Int {
                bits,
                sign: Sign::Signless,
            } => self.str("i").int(bits),
            TypeKind::Int {
                bits,
                sign: Sign::Signed,
            } => self.str("si").int(bits),
            TypeKind::Int {
                bits,
                sign: Sign::Unsigned,
            } => self.str("ui").int(bits),
            TypeKind::Index => self.str("index"),
            TypeKind::Float(kind) => self.str(kind.name()),
            TypeKind::None => self.str("none"),
            TypeKind::Complex(element) => self.str("complex<").ty(element).str(">"),
            TypeKind::Tuple(types) => self.str("tuple<").list(types, |w, &ty| w.ty(ty)).str(">"),
            TypeKind::Function { inputs, results } => {
                self.signature(inputs.iter().copied(), results.iter().copied())
            }
            TypeKind::Vector {
                shape,
                scalable,
                element,
            } => {
                self.str("vector<");
                for (index, &size) in shape.iter().enumerate() {
                    let (open, close) = if scalable.get(index) == Some(&true) {
                        ("[", "]x")
                    } else {
                        ("", "x")
                    };
                    self.str(open).int(size).str(close);
                }
                self.ty(element).str(">")
            }
            TypeKind::Tensor {
                shape,
                element,
                encoding,
            } => {
                self.str("tensor<").shape(shape).ty(element);
                if let Some(encoding) = encoding {
                    self.str(", ").attr(encoding);
                }
                self.str(">")
            }
            TypeKind::MemRef {
                shape,
                element,
                layout,
                space,
            } => {
                self.str("memref<").shape(shape).ty(element);
                for attr in [layout, space].into_iter().flatten() {
                    self.str(", ").attr_without_default_type(attr);
                }
                self.str(">")
            }
            TypeKind::Custom(custom) => {
                custom.write(self);
                self
            }
        };
    }

    /// Writes a size, a stride or an offset: a number, or `?` for [`DYNAMIC`].
    pub fn size(&mut self, size: i64) -> &mut Self {
        if size == DYNAMIC {
            self.str("?")
        } else {
            self.int(size)
        }
    }

    /// Writes `4x?x`, or `*x` for no shape.
    fn shape(&mut self, shape: Option<&[i64]>) -> &mut Self {
        let Some(shape) = shape else {
            return self.str("*x");
        };
        shape.iter().fold(self, |w, &size| w.size(size).str("x"))
    }
}
