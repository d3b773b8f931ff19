//! Interned types.

use std::any::Any;
use std::sync::OnceLock;

use crate::custom::Extent;
use crate::intern::{Interner, Recent, compare_by_address, leak};
use crate::{Aliases, Attr, Custom, FloatKind, Part};

/// The size of a `?` dimension, and the value of a `?` stride or offset.
pub const DYNAMIC: i64 = i64::MIN;

/// An interned type. `Display` writes its text.
#[derive(Clone, Copy)]
pub struct Type(&'static TypeData);
compare_by_address!(Type);

struct TypeData {
    kind: TypeKind<'static>,
    extent: Extent,
    text: OnceLock<Box<[u8]>>,
}

/// What an integer type says of its top bit.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sign {
    /// `i32`: each op says.
    Signless,
    /// `si32`.
    Signed,
    /// `ui32`.
    Unsigned,
}

/// What a type is. It borrows its lists, so that looking one up allocates nothing.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TypeKind<'a> {
    /// An integer.
    Int {
        /// Its width.
        bits: u32,
        /// Whether it is signed.
        sign: Sign,
    },
    /// An integer as wide as the target likes.
    Index,
    /// A float.
    Float(FloatKind),
    /// `none`.
    None,
    /// A complex number of two such parts.
    Complex(Type),
    /// `tuple<...>`.
    Tuple(&'a [Type]),
    /// `(inputs) -> results`.
    Function {
        /// The types of the arguments.
        inputs: &'a [Type],
        /// The types of the results.
        results: &'a [Type],
    },
    /// `scalable` is empty unless a dimension is scalable; then it has an entry for each.
    Vector {
        /// The size of each dimension.
        shape: &'a [i64],
        /// Whether each size is a multiple that the target chooses.
        scalable: &'a [bool],
        /// The type of each element.
        element: Type,
    },
    /// Unranked when `shape` is `None`.
    Tensor {
        /// The size of each dimension, or [`DYNAMIC`].
        shape: Option<&'a [i64]>,
        /// The type of each element.
        element: Type,
        /// What a tool says of its storage.
        encoding: Option<Attr>,
    },
    /// Unranked when `shape` is `None`. The identity layout and the default memory space are `None`.
    MemRef {
        /// The size of each dimension, or [`DYNAMIC`].
        shape: Option<&'a [i64]>,
        /// The type of each element.
        element: Type,
        /// Where each element lies: strides, or an affine map.
        layout: Option<Attr>,
        /// Which memory it lies in.
        space: Option<Attr>,
    },
    /// Any other, such as a dialect's.
    Custom(&'a dyn Custom),
}

impl TypeKind<'_> {
    fn leak(self) -> TypeKind<'static> {
        use TypeKind as K;
        match self {
            K::Int { bits, sign } => K::Int { bits, sign },
            K::Index => K::Index,
            K::Float(kind) => K::Float(kind),
            K::None => K::None,
            K::Complex(element) => K::Complex(element),
            K::Tuple(types) => K::Tuple(leak(types)),
            K::Function { inputs, results } => K::Function {
                inputs: leak(inputs),
                results: leak(results),
            },
            K::Vector {
                shape,
                scalable,
                element,
            } => K::Vector {
                shape: leak(shape),
                scalable: leak(scalable),
                element,
            },
            K::Tensor {
                shape,
                element,
                encoding,
            } => K::Tensor {
                shape: shape.map(leak),
                element,
                encoding,
            },
            K::MemRef {
                shape,
                element,
                layout,
                space,
            } => K::MemRef {
                shape: shape.map(leak),
                element,
                layout,
                space,
            },
            K::Custom(custom) => K::Custom(custom.leak()),
        }
    }

    /// Visits the types and attributes directly inside.
    pub fn parts(self, visit: &mut dyn FnMut(Part)) {
        let (types, more, attrs): (&[Type], &[Type], _) = match &self {
            Self::Complex(element) | Self::Vector { element, .. } => {
                (&[*element], &[], [None, None])
            }
            Self::Tuple(types) => (types, &[], [None, None]),
            Self::Function { inputs, results } => (inputs, results, [None, None]),
            Self::Tensor {
                element, encoding, ..
            } => (&[*element], &[], [*encoding, None]),
            Self::MemRef {
                element,
                layout,
                space,
                ..
            } => (&[*element], &[], [*layout, *space]),
            Self::Custom(custom) => return custom.parts(visit),
            Self::Int { .. } | Self::Index | Self::Float(_) | Self::None => return,
        };
        for &ty in types.iter().chain(more) {
            visit(Part::Type(ty));
        }
        for attr in attrs.into_iter().flatten() {
            visit(Part::Attr(attr));
        }
    }
}

thread_local!(static RECENT: Recent<TypeData> = const { Recent::new() });
static TYPES: Interner<TypeData> = Interner::new(&RECENT);

macro_rules! common_types {
    ($($name:ident = [$($kind:tt)+],)*) => {
        impl Type {
            $(#[doc = concat!("The type `", stringify!($name), "`, which needs no lookup.")] pub const $name: Type = {
                static DATA: TypeData =
                    TypeData { kind: TypeKind::$($kind)+, extent: Extent::LEAF, text: OnceLock::new() };
                Type(&DATA)
            };)*

            #[inline]
            fn common(kind: TypeKind) -> Option<Type> {
                match kind {
                    $(TypeKind::$($kind)+ => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

common_types! {
    I1 = [Int { bits: 1, sign: Sign::Signless }],
    I8 = [Int { bits: 8, sign: Sign::Signless }],
    I16 = [Int { bits: 16, sign: Sign::Signless }],
    I32 = [Int { bits: 32, sign: Sign::Signless }],
    I64 = [Int { bits: 64, sign: Sign::Signless }],
    INDEX = [Index],
    F16 = [Float(FloatKind::F16)],
    BF16 = [Float(FloatKind::BF16)],
    F32 = [Float(FloatKind::F32)],
    F64 = [Float(FloatKind::F64)],
    NONE = [None],
}

impl Type {
    /// Interns `kind`.
    #[inline]
    pub fn new(kind: TypeKind) -> Self {
        Self::common(kind).unwrap_or_else(|| Self::intern(kind))
    }

    fn intern(kind: TypeKind) -> Self {
        let create = || {
            let mut extent = Extent::LEAF;
            kind.parts(&mut |part| extent.include(part));
            Aliases::notice(kind.alias());
            TypeData {
                kind: kind.leak(),
                extent,
                text: OnceLock::new(),
            }
        };
        Self(TYPES.intern(&kind, |data| data.kind == kind, create))
    }

    /// Interns a [`Custom`] type.
    pub fn of(custom: impl Custom) -> Self {
        Self::intern(TypeKind::Custom(&custom))
    }

    /// A signless integer type.
    #[inline]
    pub fn int(bits: u32) -> Self {
        Self::new(TypeKind::Int {
            bits,
            sign: Sign::Signless,
        })
    }

    /// A vector without scalable dimensions.
    pub fn vector(shape: &[i64], element: Type) -> Self {
        Self::intern(TypeKind::Vector {
            shape,
            scalable: &[],
            element,
        })
    }

    /// A ranked tensor without an encoding.
    pub fn tensor(shape: &[i64], element: Type) -> Self {
        Self::intern(TypeKind::Tensor {
            shape: Some(shape),
            element,
            encoding: None,
        })
    }

    /// A ranked memref.
    pub fn memref(shape: &[i64], element: Type, layout: Option<Attr>, space: Option<Attr>) -> Self {
        Self::intern(TypeKind::MemRef {
            shape: Some(shape),
            element,
            layout,
            space,
        })
    }

    /// `(inputs) -> results`.
    pub fn function(inputs: &[Type], results: &[Type]) -> Self {
        Self::intern(TypeKind::Function { inputs, results })
    }

    /// What it is, for matching.
    #[inline]
    pub fn kind(self) -> &'static TypeKind<'static> {
        &self.0.kind
    }

    /// The struct behind a [`Custom`] type.
    #[inline]
    pub fn get<T: Custom>(self) -> Option<&'static T> {
        let TypeKind::Custom(custom) = *self.kind() else {
            return None;
        };
        (custom as &dyn Any).downcast_ref()
    }

    /// Whether it is the [`Custom`] type `T`.
    #[inline]
    pub fn is<T: Custom>(self) -> bool {
        self.get::<T>().is_some()
    }

    /// Any integer type, `i1` included; not `index`.
    #[inline]
    pub fn is_int(self) -> bool {
        matches!(self.kind(), TypeKind::Int { .. })
    }

    /// Such as `i32`, but not `si32` or `index`.
    #[inline]
    pub fn is_signless_int(self) -> bool {
        self.sign() == Some(Sign::Signless)
    }

    /// Any integer type, or `index`.
    #[inline]
    pub fn is_int_or_index(self) -> bool {
        matches!(self.kind(), TypeKind::Int { .. } | TypeKind::Index)
    }

    /// A float of any format.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self.kind(), TypeKind::Float(_))
    }

    /// An integer, an index or a float.
    #[inline]
    pub fn is_scalar(self) -> bool {
        self.is_int_or_index() || self.is_float()
    }

    /// Scalable or not.
    #[inline]
    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector { .. })
    }

    /// A vector with a scalable dimension.
    #[inline]
    pub fn is_scalable(self) -> bool {
        matches!(
            self.kind(),
            TypeKind::Vector {
                scalable: [_, ..],
                ..
            }
        )
    }

    /// Ranked or not.
    #[inline]
    pub fn is_tensor(self) -> bool {
        matches!(self.kind(), TypeKind::Tensor { .. })
    }

    /// Ranked or not.
    #[inline]
    pub fn is_memref(self) -> bool {
        matches!(self.kind(), TypeKind::MemRef { .. })
    }

    /// The sign of an integer type.
    #[inline]
    pub fn sign(self) -> Option<Sign> {
        let TypeKind::Int { sign, .. } = *self.kind() else {
            return None;
        };
        Some(sign)
    }

    /// The format of a float type.
    #[inline]
    pub fn float_kind(self) -> Option<FloatKind> {
        let TypeKind::Float(kind) = *self.kind() else {
            return None;
        };
        Some(kind)
    }

    /// The width of an integer or a float type. `index` has none.
    #[inline]
    pub fn bits(self) -> Option<u32> {
        match *self.kind() {
            TypeKind::Int { bits, .. } => Some(bits),
            TypeKind::Float(kind) => Some(kind.bits()),
            _ => None,
        }
    }

    /// The width of this type's constants: as [`Self::bits`], with 64 for `index`.
    #[inline]
    pub fn constant_bits(self) -> u32 {
        self.bits().unwrap_or(64)
    }

    /// The element type of a shaped type.
    #[inline]
    pub fn element(self) -> Option<Type> {
        match *self.kind() {
            TypeKind::Vector { element, .. }
            | TypeKind::Tensor { element, .. }
            | TypeKind::MemRef { element, .. } => Some(element),
            TypeKind::Custom(custom) => Some(custom.shaped()?.1),
            _ => None,
        }
    }

    /// The element type of a shaped type; any other type itself.
    #[inline]
    pub fn element_or_self(self) -> Type {
        self.element().unwrap_or(self)
    }

    /// The dimensions of a ranked shaped type.
    #[inline]
    pub fn shape(self) -> Option<&'static [i64]> {
        match *self.kind() {
            TypeKind::Vector { shape, .. } => Some(shape),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape,
            TypeKind::Custom(custom) => Some(custom.shaped()?.0),
            _ => None,
        }
    }

    /// How many dimensions a ranked shaped type has.
    #[inline]
    pub fn rank(self) -> Option<usize> {
        self.shape().map(<[i64]>::len)
    }

    /// How many elements a static shape has. `None` for any other type, and on overflow.
    pub fn element_count(self) -> Option<u64> {
        self.shape()?.iter().try_fold(1u64, |count, &size| {
            count.checked_mul(u64::try_from(size).ok()?)
        })
    }

    /// This vector, tensor or memref with another element type; for any other type, `element` itself.
    pub fn with_element(self, element: Type) -> Type {
        match *self.kind() {
            TypeKind::Vector {
                shape, scalable, ..
            } => Self::intern(TypeKind::Vector {
                shape,
                scalable,
                element,
            }),
            TypeKind::Tensor {
                shape, encoding, ..
            } => Self::intern(TypeKind::Tensor {
                shape,
                element,
                encoding,
            }),
            TypeKind::MemRef {
                shape,
                layout,
                space,
                ..
            } => Self::intern(TypeKind::MemRef {
                shape,
                element,
                layout,
                space,
            }),
            _ => element,
        }
    }

    /// The memory space of a memref, unless it is the default.
    pub fn memory_space(self) -> Option<Attr> {
        let TypeKind::MemRef { space, .. } = *self.kind() else {
            return None;
        };
        space
    }

    /// The inputs and the results of a function type.
    pub fn signature(self) -> Option<(&'static [Type], &'static [Type])> {
        let TypeKind::Function { inputs, results } = *self.kind() else {
            return None;
        };
        Some((inputs, results))
    }

    pub(crate) fn extent(self) -> Extent {
        self.0.extent
    }

    pub(crate) fn cached_text(self) -> &'static OnceLock<Box<[u8]>> {
        &self.0.text
    }
}
