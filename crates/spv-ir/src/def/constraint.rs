//! What an op demands of its operands, results and properties, with the phrase that its error shows.

use crate::{Attr, EnumDef, Type};

/// A kind of type that a format insists on while parsing: its name, such as `builtin.memref`, and its test.
/// A kind that spans several builtin types has no name.
pub type TypeClass = (&'static str, fn(Type) -> bool);

#[derive(Clone, Copy)]
pub struct TypeConstraint {
    /// Completes "operand #0 must be ...".
    pub phrase: &'static str,
    pub accepts: fn(Type) -> bool,
    /// The only type accepted, which a format can then leave out.
    pub exact: Option<fn() -> Type>,
    pub kind: Option<TypeClass>,
}

impl TypeConstraint {
    pub const fn new(phrase: &'static str, accepts: fn(Type) -> bool) -> Self {
        Self {
            phrase,
            accepts,
            exact: None,
            kind: None,
        }
    }

    pub const fn of_kind(mut self, kind: TypeClass) -> Self {
        self.kind = Some(kind);
        self
    }

    pub const fn exactly(mut self, ty: fn() -> Type) -> Self {
        self.exact = Some(ty);
        self
    }
}

pub const BUILTIN_INTEGER: TypeClass = ("builtin.integer", Type::is_int);

pub const ANY: TypeConstraint = TypeConstraint::new("any type", |_| true);
pub const INDEX: TypeConstraint = TypeConstraint::new("index", |ty| ty == Type::INDEX)
    .exactly(|| Type::INDEX)
    .of_kind(("builtin.index", |ty| ty == Type::INDEX));
pub const I1: TypeConstraint =
    TypeConstraint::new("1-bit signless integer", |ty| ty == Type::I1).exactly(|| Type::I1);
pub const I32: TypeConstraint =
    TypeConstraint::new("32-bit signless integer", |ty| ty == Type::I32).exactly(|| Type::I32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    One,
    Optional,
    Variadic,
}

/// A named group of operands or of results.
#[derive(Clone, Copy)]
pub struct Slot {
    pub name: &'static str,
    pub constraint: TypeConstraint,
    pub arity: Arity,
}

pub const fn one(name: &'static str, constraint: TypeConstraint) -> Slot {
    Slot {
        name,
        constraint,
        arity: Arity::One,
    }
}

pub const fn optional(name: &'static str, constraint: TypeConstraint) -> Slot {
    Slot {
        name,
        constraint,
        arity: Arity::Optional,
    }
}

/// Its error says "must be variadic of" before the constraint's phrase.
pub const fn variadic(name: &'static str, constraint: TypeConstraint) -> Slot {
    Slot {
        name,
        constraint,
        arity: Arity::Variadic,
    }
}

#[derive(Clone, Copy)]
pub struct AttrConstraint {
    /// Completes "attribute 'x' failed to satisfy constraint: ...".
    pub phrase: &'static str,
    /// Whether an attribute is of the right kind. The parser refuses others; `refine` is left to the verifier.
    pub kind: fn(Attr) -> bool,
    pub refine: Option<fn(Attr) -> bool>,
    /// The type of a number or a string, which a format then leaves out.
    pub value_type: Option<Type>,
    pub enumeration: Option<&'static EnumDef>,
}

impl AttrConstraint {
    pub const fn new(phrase: &'static str, kind: fn(Attr) -> bool) -> Self {
        Self {
            phrase,
            kind,
            refine: None,
            value_type: None,
            enumeration: None,
        }
    }

    pub const fn of_enum(phrase: &'static str, def: &'static EnumDef) -> Self {
        Self {
            enumeration: Some(def),
            ..Self::new(phrase, |attr| attr.as_enum().is_some())
        }
    }

    const fn integer(phrase: &'static str, ty: Type) -> Self {
        Self {
            value_type: Some(ty),
            ..Self::new(phrase, |attr| attr.as_u64().is_some())
        }
    }

    /// This constraint, narrowed by `refine`, under a new phrase.
    pub const fn such_that(self, phrase: &'static str, refine: fn(Attr) -> bool) -> Self {
        Self {
            phrase,
            refine: Some(refine),
            ..self
        }
    }

    #[inline]
    pub fn accepts(&self, attr: Attr) -> bool {
        match self.enumeration {
            Some(def) => def.value(attr).is_some() && self.refine.is_none_or(|refine| refine(attr)),
            None => {
                (self.kind)(attr)
                    && self.value_type.is_none_or(|ty| attr.ty() == Some(ty))
                    && self.refine.is_none_or(|refine| refine(attr))
            }
        }
    }
}

fn is_array_of(attr: Attr, accepts: fn(Attr) -> bool) -> bool {
    attr.as_array()
        .is_some_and(|items| items.iter().all(|&item| accepts(item)))
}

pub const ANY_ATTR: AttrConstraint = AttrConstraint::new("any attribute", |_| true);
pub const TYPED_ATTR: AttrConstraint =
    AttrConstraint::new("TypedAttr instance", |attr| attr.ty().is_some());
pub const UNIT_ATTR: AttrConstraint = AttrConstraint::new("unit attribute", Attr::is_unit);
pub const BOOL_ATTR: AttrConstraint =
    AttrConstraint::new("bool attribute", |attr| attr.as_bool().is_some());
pub const I32_ATTR: AttrConstraint =
    AttrConstraint::integer("32-bit signless integer attribute", Type::I32);
pub const I64_ATTR: AttrConstraint =
    AttrConstraint::integer("64-bit signless integer attribute", Type::I64);
pub const INDEX_ATTR: AttrConstraint = AttrConstraint::integer("index attribute", Type::INDEX);
pub const STRING_ATTR: AttrConstraint = AttrConstraint {
    value_type: Some(Type::NONE),
    ..AttrConstraint::new("string attribute", |attr| attr.as_bytes().is_some())
};
pub const TYPE_ATTR: AttrConstraint =
    AttrConstraint::new("any type attribute", |attr| attr.as_type().is_some());
pub const FUNCTION_TYPE_ATTR: AttrConstraint = TYPE_ATTR
    .such_that("type attribute of function type", |attr| {
        attr.as_type().and_then(Type::signature).is_some()
    });
pub const SYMBOL_REF_ATTR: AttrConstraint =
    AttrConstraint::new("symbol reference attribute", |attr| {
        attr.as_symbol_path().is_some()
    });
pub const FLAT_SYMBOL_REF_ATTR: AttrConstraint =
    AttrConstraint::new("flat symbol reference attribute", |attr| {
        attr.as_symbol().is_some()
    });
pub const ARRAY_ATTR: AttrConstraint =
    AttrConstraint::new("array attribute", |attr| attr.as_array().is_some());
pub const I32_ARRAY_ATTR: AttrConstraint = ARRAY_ATTR
    .such_that("32-bit integer array attribute", |attr| {
        is_array_of(attr, |item| I32_ATTR.accepts(item))
    });
pub const I64_ARRAY_ATTR: AttrConstraint = ARRAY_ATTR
    .such_that("64-bit integer array attribute", |attr| {
        is_array_of(attr, |item| I64_ATTR.accepts(item))
    });
pub const DICTIONARY_ARRAY_ATTR: AttrConstraint = ARRAY_ATTR
    .such_that("Array of dictionary attributes", |attr| {
        is_array_of(attr, |item| item.as_dictionary().is_some())
    });
pub const DENSE_I32_ARRAY_ATTR: AttrConstraint =
    AttrConstraint::new("i32 dense array attribute", |attr| {
        attr.dense_array_element() == Some(Type::I32)
    });
pub const DENSE_I64_ARRAY_ATTR: AttrConstraint =
    AttrConstraint::new("i64 dense array attribute", |attr| {
        attr.dense_array_element() == Some(Type::I64)
    });

/// An attribute that an op declares, and stores in a slot of its own.
#[derive(Clone, Copy)]
pub struct Prop {
    pub name: &'static str,
    pub constraint: AttrConstraint,
    pub required: bool,
    /// The value that custom forms leave out.
    pub default: Option<fn() -> Attr>,
    /// Whether a new op starts with its default, so that the generic form shows it.
    pub stores_default: bool,
    /// Whether the generic form shows it among the discardable attributes.
    pub looks_discardable: bool,
}

pub const fn prop(name: &'static str, constraint: AttrConstraint) -> Prop {
    Prop {
        name,
        constraint,
        required: true,
        default: None,
        stores_default: false,
        looks_discardable: false,
    }
}

impl Prop {
    /// An optional property that is a discardable attribute upstream. It is declared so that an op which has it
    /// stays on the cached paths.
    pub const fn discardable(self) -> Self {
        Self {
            looks_discardable: true,
            ..self.optional()
        }
    }

    pub const fn optional(self) -> Self {
        Self {
            required: false,
            ..self
        }
    }

    /// Always present, starting as `default`.
    pub const fn with_default(self, default: fn() -> Attr) -> Self {
        Self {
            stores_default: true,
            ..self.optional_with_default(default)
        }
    }

    /// Absent until it is set, and left out of custom forms when it equals `default`.
    pub const fn optional_with_default(self, default: fn() -> Attr) -> Self {
        Self {
            default: Some(default),
            ..self.optional()
        }
    }
}

pub const SYM_NAME: Prop = prop("sym_name", STRING_ATTR);
pub const SYM_VISIBILITY: Prop = prop("sym_visibility", STRING_ATTR).optional();
pub const FUNCTION_TYPE: Prop = prop("function_type", FUNCTION_TYPE_ATTR);
pub const ARG_ATTRS: Prop = prop("arg_attrs", DICTIONARY_ARRAY_ATTR).optional();
pub const RES_ATTRS: Prop = prop("res_attrs", DICTIONARY_ARRAY_ATTR).optional();

/// Declared by an op that has several groups of operands of varying size. The parser fills it in.
pub const SEGMENTS: Prop = prop(crate::SEGMENT_SIZES, DENSE_I32_ARRAY_ATTR).optional();
