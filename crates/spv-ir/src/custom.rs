//! Types and attributes that are plain Rust structs.

use std::any::Any;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::limits::{MAX_EXPANDED_PARTS, MAX_NESTING, MAX_TYPE_PARTS};
use crate::{Attr, Type, Writer};

/// A type or an attribute defined outside [`TypeKind`](crate::TypeKind) and [`AttrKind`](crate::AttrKind).
///
/// Derive `Clone, PartialEq, Eq, Hash`, implement this, then intern with [`Type::of`] or [`Attr::of`] and get the
/// struct back with [`Type::get`] or [`Attr::get`].
pub trait Custom: Any + Send + Sync + Erased {
    /// Writes the whole text, such as `!spirv.ptr<f32, Function>`, except the `: type` of a typed attribute.
    fn write(&self, w: &mut Writer);

    /// Visits the types and attributes directly inside, which bounds nesting and finds symbol references.
    fn parts(&self, _visit: &mut dyn FnMut(Part)) {}

    /// For a type that dense elements can have: its shape and its element type.
    fn shaped(&self) -> Option<(&[i64], Type)> {
        None
    }

    /// For a type: whether vectors may hold it.
    fn is_vector_element(&self) -> bool {
        false
    }

    /// For a type: whether memrefs may hold it.
    fn is_memref_element(&self) -> bool {
        false
    }

    /// For a typed attribute: its type.
    fn ty(&self) -> Option<Type> {
        None
    }

    /// For an attribute that prints as an alias: the alias's stem, such as `map`.
    fn alias(&self) -> Option<&'static str> {
        None
    }
}

/// Something directly inside a type or an attribute.
#[derive(Clone, Copy)]
pub enum Part {
    /// A type within.
    Type(Type),
    /// An attribute within.
    Attr(Attr),
}

/// How large a type or an attribute is when written out in full.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub depth: u32,
    pub parts: u32,
}

impl Extent {
    pub const LEAF: Self = Self { depth: 1, parts: 1 };

    pub fn include(&mut self, part: Part) {
        self.enclose(match part {
            Part::Type(ty) => ty.extent(),
            Part::Attr(attr) => attr.extent(),
        });
    }

    pub fn enclose(&mut self, inner: Self) {
        self.depth = self.depth.max(inner.depth + 1);
        self.parts = self.parts.saturating_add(inner.parts);
    }

    #[inline]
    pub fn exceeded_limit(self, what: &str, max_parts: u32) -> Option<String> {
        if self.depth as usize > MAX_NESTING {
            return Some(format!(
                "{what} nests deeper than the limit of {MAX_NESTING} levels"
            ));
        }
        (self.parts > max_parts).then(|| format!("{what} expands to more than {max_parts} parts"))
    }
}

impl Part {
    /// Why this is too large to work with, if it is. Whatever builds types from input asks after each step.
    pub fn exceeded_limit(self) -> Option<String> {
        match self {
            Part::Type(ty) => ty.extent().exceeded_limit("type", MAX_TYPE_PARTS),
            Part::Attr(attr) => attr
                .extent()
                .exceeded_limit("attribute", MAX_EXPANDED_PARTS),
        }
    }
}

/// What the interner needs of a [`Custom`] value. The derives supply it.
pub trait Erased {
    fn equals(&self, other: &dyn Any) -> bool;
    fn digest(&self) -> u64;
    fn leak(&self) -> &'static dyn Custom;
}

impl<T: Custom + Clone + Eq + Hash> Erased for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn digest(&self) -> u64 {
        let mut hasher = FxHasher::default();
        self.hash(&mut hasher);
        hasher.finish()
    }

    fn leak(&self) -> &'static dyn Custom {
        Box::leak(Box::new(self.clone()))
    }
}

impl PartialEq for dyn Custom {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other)
    }
}

impl Eq for dyn Custom {}

impl Hash for dyn Custom {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest());
    }
}
