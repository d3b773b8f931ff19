//! The builtin attributes that are only carried along, and those of unregistered dialects.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::blob::{Blob, Bytes};
use crate::intern::compare_by_address;
use crate::{AffineMap, Attr, Custom, IntegerSet, Part, StridedLayout, Type, Writer};

/// `dense<["a", "b"]>` of a shaped type whose elements are not numbers. A splat holds one string.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DenseStrings {
    /// The shaped type.
    pub ty: Type,
    /// The elements in row-major order, or the one of a splat.
    pub strings: Vec<Vec<u8>>,
}

/// `sparse<indices, values>`: two dense attributes, of which `indices` has a row for each value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SparseElements {
    /// The shaped type.
    pub ty: Type,
    /// Where the values lie.
    pub indices: Attr,
    /// The elements that are not zero.
    pub values: Attr,
}

/// `dense_resource<name>`: elements that are given at the end of the file, if at all.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct DenseResource {
    /// The shaped type.
    pub ty: Type,
    /// The blob that holds the elements.
    pub resource: Resource,
}

/// The [`Custom`] implementation of an attribute that has a field `ty`, and no parts but that.
macro_rules! typed_attribute {
    ($name:ident, |$this:ident, $w:ident| $write:expr) => {
        impl Custom for $name {
            fn write(&self, $w: &mut Writer) {
                let $this = self;
                $write;
            }

            fn parts(&self, visit: &mut dyn FnMut(Part)) {
                visit(Part::Type(self.ty));
            }

            fn ty(&self) -> Option<Type> {
                Some(self.ty)
            }
        }
    };
}

typed_attribute!(
    DenseStrings,
    |dense, w| if dense.strings.len() == 1 || !w.elided(dense.ty) {
        w.str("dense<")
            .elements(Attr::of(dense.clone()), false)
            .str(">");
    }
);

typed_attribute!(
    SparseElements,
    |sparse, w| if !sparse.indices.ty().is_some_and(|ty| w.elided(ty)) {
        w.str("sparse<");
        if sparse.indices.ty().and_then(Type::element_count) != Some(0) {
            w.elements(sparse.indices, false)
                .str(", ")
                .elements(sparse.values, true);
        }
        w.str(">");
    }
);

typed_attribute!(DenseResource, |dense, w| w
    .str("dense_resource<")
    .resource(dense.resource)
    .str(">"));

/// A named blob. Each has an identity of its own, since two files may use one name.
#[derive(Clone, Copy)]
pub struct Resource(&'static (String, OnceLock<Blob>));
compare_by_address!(Resource);

impl Resource {
    /// A resource whose data is not given yet.
    pub fn new(name: &str) -> Self {
        Self(Box::leak(Box::new((name.to_owned(), OnceLock::new()))))
    }

    /// The name that the file gives it.
    pub fn name(self) -> &'static str {
        &self.0.0
    }

    /// Four bytes of alignment, then the data.
    pub fn blob(self) -> Option<Bytes> {
        self.0.1.get().map(|blob| blob.read())
    }

    /// Gives the blob, unless it is already given.
    pub fn define(self, blob: Vec<u8>) {
        self.0.1.get_or_init(|| Blob::new(blob.into()));
    }
}

/// `distinct[0]<referenced>`: an attribute that equals no other.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Distinct {
    id: u64,
    /// What stands between the angle brackets.
    pub referenced: Attr,
}

impl Distinct {
    /// One that differs from all made so far.
    pub fn new(referenced: Attr) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self {
            id: COUNT.fetch_add(1, Ordering::Relaxed),
            referenced,
        }
    }
}

impl Custom for Distinct {
    fn write(&self, w: &mut Writer) {
        w.str("distinct[").distinct_number(self.id).str("]<");
        if !self.referenced.is_unit() {
            w.attr(self.referenced);
        }
        w.str(">");
    }

    fn parts(&self, visit: &mut dyn FnMut(Part)) {
        visit(Part::Attr(self.referenced));
    }

    fn alias(&self) -> Option<&'static str> {
        (!self.referenced.is_unit()).then_some("distinct")
    }
}

/// A type of an unregistered dialect, kept as text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct OpaqueType {
    /// What comes after the `!`.
    pub dialect: String,
    /// The rest of the text.
    pub body: String,
}

impl Custom for OpaqueType {
    fn write(&self, w: &mut Writer) {
        write_opaque(w.str("!"), &self.dialect, &self.body);
    }
}

/// An attribute of an unregistered dialect, kept as text. Without a type, `ty` is `none`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct OpaqueAttr {
    /// What comes after the `#`.
    pub dialect: String,
    /// The rest of the text.
    pub body: String,
    /// The type after the colon.
    pub ty: Type,
}

typed_attribute!(OpaqueAttr, |attr, w| write_opaque(
    w.str("#"),
    &attr.dialect,
    &attr.body
));

impl Attr {
    /// Whether this is a [`Custom`] attribute that belongs to the builtin dialect.
    pub fn is_builtin_custom(self) -> bool {
        let is_elements =
            self.is::<DenseStrings>() || self.is::<SparseElements>() || self.is::<DenseResource>();
        let is_affine =
            self.is::<AffineMap>() || self.is::<IntegerSet>() || self.is::<StridedLayout>();
        is_elements || is_affine || self.is::<Distinct>() || self.is::<OpaqueAttr>()
    }
}

/// Writes `dialect.body` if that reads back, and `dialect<body>` otherwise.
fn write_opaque(w: &mut Writer, dialect: &str, body: &str) {
    let after_name =
        body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
    let is_simple = body.starts_with(|c: char| c.is_ascii_alphabetic())
        && (after_name.is_empty() || after_name.starts_with('<') && after_name.ends_with('>'));
    let (open, close) = if is_simple { (".", "") } else { ("<", ">") };
    w.str(dialect).str(open).str(body).str(close);
}
