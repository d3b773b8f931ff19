//! What an op demands of its operands, results and properties, with the phrase that its error shows.

use crate::{Attr, EnumDef, Type};

/// A kind of type that a format insists on while parsing: its name, such as `builtin.memref`, and its test.
/// A kind that spans several builtin types has no name.
pub type TypeClass = (&'static str, fn(Type) -> bool);

/// The types that an operand or a result may have.
#[derive(Clone, Copy)]
pub struct TypeConstraint {
    /// Completes "operand #0 must be ...".
    pub phrase: &'static str,
    /// Whether a type is one of them.
    pub accepts: fn(Type) -> bool,
    /// The only type accepted, which a format can then leave out.
    pub exact: Option<fn() -> Type>,
    /// What the parser insists on, before the verifier asks `accepts`.
    pub kind: Option<TypeClass>,
}

impl TypeConstraint {
    /// The types that `accepts` is true of, which `phrase` describes.
    pub const fn new(phrase: &'static str, accepts: fn(Type) -> bool) -> Self {
        Self {
            phrase,
            accepts,
            exact: None,
            kind: None,
        }
    }

    /// Has the parser insist on `kind`.
    pub const fn of_kind(mut self, kind: TypeClass) -> Self {
        self.kind = Some(kind);
        self
    }

    /// Says that `ty` is the only type accepted.
    pub const fn exactly(mut self, ty: fn() -> Type) -> Self {
        self.exact = Some(ty);
        self
    }
}

/// Integer types of any width and sign.
pub const BUILTIN_INTEGER: TypeClass = ("builtin.integer", Type::is_int);

/// Any type.
pub const ANY: TypeConstraint = TypeConstraint::new("any type", |_| true);
/// `index`.
pub const INDEX: TypeConstraint = TypeConstraint::new("index", |ty| ty == Type::INDEX)
    .exactly(|| Type::INDEX)
    .of_kind(("builtin.index", |ty| ty == Type::INDEX));
/// `i1`.
pub const I1: TypeConstraint =
    TypeConstraint::new("1-bit signless integer", |ty| ty == Type::I1).exactly(|| Type::I1);
/// `i32`.
pub const I32: TypeConstraint =
    TypeConstraint::new("32-bit signless integer", |ty| ty == Type::I32).exactly(|| Type::I32);

/// How many values a group has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// One or none.
    Optional,
    /// Any number.
    Variadic,
}

/// A named group of operands or of results.
#[derive(Clone, Copy)]
pub struct Slot {
    /// The name that formats and views use.
    pub name: &'static str,
    /// The types that its values may have.
    pub constraint: TypeConstraint,
    /// How many values it has.
    pub arity: Arity,
}

/// A group of exactly one value.
pub const fn one(name: &'static str, constraint: TypeConstraint) -> Slot {
    Slot {
        name,
        constraint,
        arity: Arity::One,
    }
}

/// A group of one value or none.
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

/// The attributes that a property may be.
#[derive(Clone, Copy)]
pub struct AttrConstraint {
    /// Completes "attribute 'x' failed to satisfy constraint: ...".
    pub phrase: &'static str,
    /// Whether an attribute is of the right kind. The parser refuses others; `refine` is left to the verifier.
    pub kind: fn(Attr) -> bool,
    /// A further test.
    pub refine: Option<fn(Attr) -> bool>,
    /// The type of a number or a string, which a format then leaves out.
    pub value_type: Option<Type>,
    /// The enum that it is a value of.
    pub enumeration: Option<&'static EnumDef>,
}

impl AttrConstraint {
    /// The attributes that `kind` is true of, which `phrase` describes.
    pub const fn new(phrase: &'static str, kind: fn(Attr) -> bool) -> Self {
        Self {
            phrase,
            kind,
            refine: None,
            value_type: None,
            enumeration: None,
        }
    }

    /// The values of the enum `def`.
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

    /// Whether `attr` is one of them.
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

/// Any attribute.
pub const ANY_ATTR: AttrConstraint = AttrConstraint::new("any attribute", |_| true);
/// Any attribute that has a type.
pub const TYPED_ATTR: AttrConstraint =
    AttrConstraint::new("TypedAttr instance", |attr| attr.ty().is_some());
/// `unit`.
pub const UNIT_ATTR: AttrConstraint = AttrConstraint::new("unit attribute", Attr::is_unit);
/// `true` or `false`.
pub const BOOL_ATTR: AttrConstraint =
    AttrConstraint::new("bool attribute", |attr| attr.as_bool().is_some());
/// An `i32`.
pub const I32_ATTR: AttrConstraint =
    AttrConstraint::integer("32-bit signless integer attribute", Type::I32);
/// An `i64`.
pub const I64_ATTR: AttrConstraint =
    AttrConstraint::integer("64-bit signless integer attribute", Type::I64);
/// An `index`.
pub const INDEX_ATTR: AttrConstraint = AttrConstraint::integer("index attribute", Type::INDEX);
/// A string without a type.
pub const STRING_ATTR: AttrConstraint = AttrConstraint {
    value_type: Some(Type::NONE),
    ..AttrConstraint::new("string attribute", |attr| attr.as_bytes().is_some())
};
/// Any type.
pub const TYPE_ATTR: AttrConstraint =
    AttrConstraint::new("any type attribute", |attr| attr.as_type().is_some());
/// A function type.
const FUNCTION_TYPE_ATTR: AttrConstraint = TYPE_ATTR
    .such_that("type attribute of function type", |attr| {
        attr.as_type().and_then(Type::signature).is_some()
    });
/// `@a` or `@a::@b`.
pub const SYMBOL_REF_ATTR: AttrConstraint =
    AttrConstraint::new("symbol reference attribute", |attr| {
        attr.as_symbol_path().is_some()
    });
/// `@a`.
pub const FLAT_SYMBOL_REF_ATTR: AttrConstraint =
    AttrConstraint::new("flat symbol reference attribute", |attr| {
        attr.as_symbol().is_some()
    });
/// `[...]` of anything.
pub const ARRAY_ATTR: AttrConstraint =
    AttrConstraint::new("array attribute", |attr| attr.as_array().is_some());
/// `[...]` of `i32`s.
pub const I32_ARRAY_ATTR: AttrConstraint = ARRAY_ATTR
    .such_that("32-bit integer array attribute", |attr| {
        is_array_of(attr, |item| I32_ATTR.accepts(item))
    });
/// `[...]` of `i64`s.
pub const I64_ARRAY_ATTR: AttrConstraint = ARRAY_ATTR
    .such_that("64-bit integer array attribute", |attr| {
        is_array_of(attr, |item| I64_ATTR.accepts(item))
    });
/// `[...]` of dictionaries.
pub const DICTIONARY_ARRAY_ATTR: AttrConstraint = ARRAY_ATTR
    .such_that("Array of dictionary attributes", |attr| {
        is_array_of(attr, |item| item.as_dictionary().is_some())
    });
/// `array<i32: ...>`.
pub const DENSE_I32_ARRAY_ATTR: AttrConstraint =
    AttrConstraint::new("i32 dense array attribute", |attr| {
        attr.dense_array_element() == Some(Type::I32)
    });
/// `array<i64: ...>`.
pub const DENSE_I64_ARRAY_ATTR: AttrConstraint =
    AttrConstraint::new("i64 dense array attribute", |attr| {
        attr.dense_array_element() == Some(Type::I64)
    });

/// An attribute that an op declares, and stores in a slot of its own.
#[derive(Clone, Copy)]
pub struct Prop {
    /// The name in the generic form.
    pub name: &'static str,
    /// What its value may be.
    pub constraint: AttrConstraint,
    /// Whether the verifier insists on it.
    pub required: bool,
    /// The value that custom forms leave out.
    pub default: Option<fn() -> Attr>,
    /// Whether a new op starts with its default, so that the generic form shows it.
    pub stores_default: bool,
    /// Whether the generic form shows it among the discardable attributes.
    pub looks_discardable: bool,
}

/// A required property.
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

    /// Lets it be absent.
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

/// A symbol's name.
pub const SYM_NAME: Prop = prop("sym_name", STRING_ATTR);
/// Who may refer to a symbol: `public`, `private` or `nested`.
pub const SYM_VISIBILITY: Prop = prop("sym_visibility", STRING_ATTR).optional();
/// A function's type.
pub const FUNCTION_TYPE: Prop = prop("function_type", FUNCTION_TYPE_ATTR);
/// A dictionary for each argument of a function.
pub const ARG_ATTRS: Prop = prop("arg_attrs", DICTIONARY_ARRAY_ATTR).optional();
/// A dictionary for each result of a function.
pub const RES_ATTRS: Prop = prop("res_attrs", DICTIONARY_ARRAY_ATTR).optional();

/// Declared by an op that has several groups of operands of varying size. The parser fills it in.
pub const SEGMENTS: Prop = prop(crate::SEGMENT_SIZES, DENSE_I32_ARRAY_ATTR).optional();
