//! Interned attributes.

pub(crate) mod blob;
mod dense;
pub(crate) mod extra;
mod stored;

use std::any::Any;
use std::sync::OnceLock;

use crate::custom::Extent;
use crate::intern::{Interner, Recent, compare_by_address, leak, leak_str};
use crate::{Aliases, Custom, EnumDef, Loc, Part, Sign, Type, TypeKind};

/// An interned attribute. `Display` writes its text.
#[derive(Clone, Copy)]
pub struct Attr(&'static AttrData);
compare_by_address!(Attr);

/// An entry of a dictionary.
pub type NamedAttr<'a> = (&'a str, Attr);

struct AttrData {
    kind: AttrKind<'static>,
    extent: Extent,
    text: OnceLock<Box<[u8]>>,
}

/// What an attribute is. It borrows its lists, so that looking one up allocates nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum AttrKind<'a> {
    /// An attribute that means something by being there.
    Unit,
    /// An integer, an index or a boolean of at most 64 bits, zero-extended.
    Int(Type, u64),
    /// The bits of a float of at most 64 bits.
    Float(Type, u64),
    /// The little-endian bytes of a wider integer or float.
    Wide(Type, &'a [u8]),
    /// Bytes, which need not be UTF-8, and the type after the colon if there is one.
    String(&'a [u8], Option<Type>),
    /// A type as an attribute.
    Type(Type),
    /// `[a, b]`.
    Array(&'a [Attr]),
    /// Sorted by name, without duplicates.
    Dictionary(&'a [NamedAttr<'a>]),
    /// `@a::@b`: one or more string attributes, outermost first.
    SymbolRef(&'a [Attr]),
    /// `dense<...>` of a shaped type: little-endian elements, each padded to whole bytes. A splat holds just one.
    Dense(Type, blob::DenseData<'a>),
    /// `array<i32: ...>`: the element type, and bytes as in `Dense`.
    DenseArray(Type, &'a [u8]),
    /// A case of an enum, or the bits of a mask.
    Enum(&'static EnumDef, u32),
    /// `loc(...)` as an attribute.
    Location(Loc),
    /// Any other, such as a dialect's.
    Custom(&'a dyn Custom),
}

impl AttrKind<'_> {
    fn leak(self) -> AttrKind<'static> {
        use AttrKind as K;
        match self {
            K::Unit => K::Unit,
            K::Int(ty, bits) => K::Int(ty, bits),
            K::Float(ty, bits) => K::Float(ty, bits),
            K::Wide(ty, bytes) => K::Wide(ty, leak(bytes)),
            K::String(bytes, ty) => K::String(leak(bytes), ty),
            K::Type(ty) => K::Type(ty),
            K::Array(items) => K::Array(leak(items)),
            K::Dictionary(entries) => K::Dictionary(Vec::leak(
                entries
                    .iter()
                    .map(|&(name, value)| (leak_str(name), value))
                    .collect(),
            )),
            K::SymbolRef(path) => K::SymbolRef(leak(path)),
            K::Dense(ty, data) => K::Dense(ty, data.leak()),
            K::DenseArray(ty, bytes) => K::DenseArray(ty, leak(bytes)),
            K::Enum(def, value) => K::Enum(def, value),
            K::Location(loc) => K::Location(loc),
            K::Custom(custom) => K::Custom(custom.leak()),
        }
    }

    /// Visits the types and attributes directly inside.
    pub fn parts(self, visit: &mut dyn FnMut(Part)) {
        match self {
            Self::Type(ty) | Self::Dense(ty, _) | Self::String(_, Some(ty)) => {
                visit(Part::Type(ty))
            }
            Self::Array(items) => {
                for &item in items {
                    visit(Part::Attr(item));
                }
            }
            Self::Dictionary(entries) => {
                for &(_, value) in entries {
                    visit(Part::Attr(value));
                }
            }
            Self::Custom(custom) => custom.parts(visit),
            _ => {}
        }
    }
}

thread_local!(static RECENT: Recent<AttrData> = const { Recent::new() });
static ATTRS: Interner<AttrData> = Interner::new(&RECENT);

/// Keeps the low `bits` bits.
#[inline]
pub fn truncate(value: u64, bits: u32) -> u64 {
    value & u64::MAX.unbounded_shr(64u32.saturating_sub(bits))
}

/// Reads the low `bits` bits as a signed number.
#[inline]
pub fn sign_extend(value: u64, bits: u32) -> i64 {
    let spare = 64u32.saturating_sub(bits);
    (value as i64).unbounded_shl(spare).unbounded_shr(spare)
}

impl Attr {
    /// Interns `kind`, which must keep its variant's invariants. The named constructors see to those.
    pub fn new(kind: AttrKind) -> Self {
        let create = || {
            let mut extent = Extent::LEAF;
            kind.parts(&mut |part| extent.include(part));
            if let AttrKind::Location(loc) = kind {
                extent = loc.extent();
            }
            Aliases::notice(kind.alias());
            AttrData {
                kind: kind.leak(),
                extent,
                text: OnceLock::new(),
            }
        };
        Self(ATTRS.intern(&kind, |data| data.kind == kind, create))
    }

    /// Interns a [`Custom`] attribute.
    pub fn of(custom: impl Custom) -> Self {
        Self::new(AttrKind::Custom(&custom))
    }

    /// `unit`.
    pub fn unit() -> Self {
        Self::new(AttrKind::Unit)
    }

    /// `true` or `false`.
    pub fn bool(value: bool) -> Self {
        Self::new(AttrKind::Int(Type::I1, value.into()))
    }

    /// An integer or an index constant: `value`, wrapped or sign-extended to the width of `ty`.
    pub fn int(ty: Type, value: i64) -> Self {
        let bits = ty.constant_bits();
        if bits <= 64 {
            return Self::new(AttrKind::Int(ty, truncate(value as u64, bits)));
        }
        let mut bytes = value.to_le_bytes().to_vec();
        bytes.resize(bits.div_ceil(8) as usize, if value < 0 { 0xFF } else { 0 });
        bytes[(bits as usize - 1) / 8] &= 0xFF >> (bits.wrapping_neg() % 8);
        Self::new(AttrKind::Wide(ty, &bytes))
    }

    /// `value : i32`.
    pub fn i32(value: i32) -> Self {
        Self::int(Type::I32, value.into())
    }

    /// `value : i64`.
    pub fn i64(value: i64) -> Self {
        Self::int(Type::I64, value)
    }

    /// `value : index`.
    pub fn index(value: i64) -> Self {
        Self::int(Type::INDEX, value)
    }

    /// The constant of float type `ty` that is nearest to `value`.
    pub fn float(ty: Type, value: f64) -> Self {
        let bits = ty.float_kind().map_or(0, |kind| kind.encode_wide(value));
        match ty.constant_bits() {
            ..=64 => Self::from_bits(ty, bits as u64),
            _ => Self::new(AttrKind::Wide(
                ty,
                &bits.to_le_bytes()[..ty.dense_size().min(16)],
            )),
        }
    }

    /// The constant of a scalar type of at most 64 bits that has the low bits of `bits`.
    pub fn from_bits(ty: Type, bits: u64) -> Self {
        let bits = truncate(bits, ty.constant_bits());
        Self::new(if ty.is_float() {
            AttrKind::Float(ty, bits)
        } else {
            AttrKind::Int(ty, bits)
        })
    }

    /// A string without a type.
    pub fn string(text: &str) -> Self {
        Self::new(AttrKind::String(text.as_bytes(), None))
    }

    /// A type as an attribute.
    pub fn from_type(ty: Type) -> Self {
        Self::new(AttrKind::Type(ty))
    }

    /// `[items]`.
    pub fn array(items: &[Attr]) -> Self {
        Self::new(AttrKind::Array(items))
    }

    /// A dictionary of `entries`, whose names must differ.
    pub fn dictionary(entries: &[NamedAttr]) -> Self {
        if entries.is_sorted_by_key(|entry| entry.0) {
            return Self::new(AttrKind::Dictionary(entries));
        }
        let mut sorted = entries.to_vec();
        sorted.sort_unstable_by_key(|entry| entry.0);
        Self::new(AttrKind::Dictionary(&sorted))
    }

    /// The flat reference `@name`, where `name` is a string attribute.
    pub fn symbol_ref(name: Attr) -> Self {
        Self::new(AttrKind::SymbolRef(&[name]))
    }

    /// What it is, for matching.
    #[inline]
    pub fn kind(self) -> &'static AttrKind<'static> {
        &self.0.kind
    }

    /// The struct behind a [`Custom`] attribute.
    #[inline]
    pub fn get<T: Custom>(self) -> Option<&'static T> {
        let AttrKind::Custom(custom) = *self.kind() else {
            return None;
        };
        (custom as &dyn Any).downcast_ref()
    }

    /// Whether it is the [`Custom`] attribute `T`.
    #[inline]
    pub fn is<T: Custom>(self) -> bool {
        self.get::<T>().is_some()
    }

    /// The type of a typed attribute.
    #[inline]
    pub fn ty(self) -> Option<Type> {
        match *self.kind() {
            AttrKind::Int(ty, _)
            | AttrKind::Float(ty, _)
            | AttrKind::Wide(ty, _)
            | AttrKind::Dense(ty, _) => Some(ty),
            AttrKind::String(_, ty) => Some(ty.unwrap_or(Type::NONE)),
            AttrKind::Custom(custom) => custom.ty(),
            _ => None,
        }
    }

    /// Whether it is `unit`.
    pub fn is_unit(self) -> bool {
        matches!(self.kind(), AttrKind::Unit)
    }

    /// An integer's value: zero-extended if its type is unsigned, else sign-extended, so that `true` is -1.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        let AttrKind::Int(ty, bits) = *self.kind() else {
            return None;
        };
        Some(match *ty.kind() {
            TypeKind::Int { bits: width, sign } if sign != Sign::Unsigned => {
                sign_extend(bits, width)
            }
            _ => bits as i64,
        })
    }

    /// An integer's value, zero-extended.
    #[inline]
    pub fn as_u64(self) -> Option<u64> {
        let AttrKind::Int(_, bits) = *self.kind() else {
            return None;
        };
        Some(bits)
    }

    /// The value of an `i1`.
    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        let AttrKind::Int(ty, bits) = *self.kind() else {
            return None;
        };
        (ty == Type::I1).then_some(bits != 0)
    }

    /// The value of a float of at most 64 bits.
    pub fn as_f64(self) -> Option<f64> {
        let AttrKind::Float(ty, bits) = *self.kind() else {
            return None;
        };
        Some(ty.float_kind()?.decode(bits))
    }

    /// The bits of an integer or a float of at most 64 bits.
    #[inline]
    pub fn as_bits(self) -> Option<u64> {
        let (AttrKind::Int(_, bits) | AttrKind::Float(_, bits)) = *self.kind() else {
            return None;
        };
        Some(bits)
    }

    /// A string's bytes.
    pub fn as_bytes(self) -> Option<&'static [u8]> {
        let AttrKind::String(bytes, _) = *self.kind() else {
            return None;
        };
        Some(bytes)
    }

    /// A string's text, if it is UTF-8.
    pub fn as_str(self) -> Option<&'static str> {
        str::from_utf8(self.as_bytes()?).ok()
    }

    /// The type that a type attribute holds.
    pub fn as_type(self) -> Option<Type> {
        let AttrKind::Type(ty) = *self.kind() else {
            return None;
        };
        Some(ty)
    }

    /// The items of `[...]`.
    pub fn as_array(self) -> Option<&'static [Attr]> {
        let AttrKind::Array(items) = *self.kind() else {
            return None;
        };
        Some(items)
    }

    /// The entries of `{...}`, sorted by name.
    pub fn as_dictionary(self) -> Option<&'static [NamedAttr<'static>]> {
        let AttrKind::Dictionary(entries) = *self.kind() else {
            return None;
        };
        Some(entries)
    }

    /// A dictionary's value for `name`.
    pub fn entry(self, name: &str) -> Option<Attr> {
        let entries = self.as_dictionary()?;
        entries
            .binary_search_by_key(&name, |entry| entry.0)
            .ok()
            .map(|index| entries[index].1)
    }

    /// The names in a symbol reference, outermost first.
    pub fn as_symbol_path(self) -> Option<&'static [Attr]> {
        let AttrKind::SymbolRef(path) = *self.kind() else {
            return None;
        };
        Some(path)
    }

    /// The name in a flat symbol reference.
    pub fn as_symbol(self) -> Option<Attr> {
        let &[name] = self.as_symbol_path()? else {
            return None;
        };
        Some(name)
    }

    /// The number of an enum attribute, of whichever enum and form.
    #[inline]
    pub fn as_enum(self) -> Option<u32> {
        match *self.kind() {
            AttrKind::Enum(_, value) => Some(value),
            AttrKind::Int(_, bits) => bits.try_into().ok(),
            _ => None,
        }
    }

    pub(crate) fn extent(self) -> Extent {
        self.0.extent
    }

    pub(crate) fn cached_text(self) -> &'static OnceLock<Box<[u8]>> {
        &self.0.text
    }
}
