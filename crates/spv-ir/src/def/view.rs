//! Typed views of ops: `load.memref()` in place of a position, `kernel.block_size()` in place of a string.
//!
//! [`view!`](crate::view) finds each field in its op's row while the program compiles, so a misspelt name, or a type
//! that cannot hold the part, does not compile. Like all accessors, a view expects a verified op.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{
    Arity, Attr, Block, Custom, Group, OpDef, OpKind, OpRef, Region, Results, Type, Value,
};

/// The numbers of an `array<i64: ...>`, of dense elements or of an array of integers.
pub type Ints = SmallVec<[i64; 4]>;

/// Declares typed views of ops. Each is `Copy` and dereferences to [`OpRef`].
///
/// ```
/// use spv_ir::{Dialect, OP, Value, constraint::*};
///
/// static DIALECT: Dialect = Dialect { ops: &[OPS], ..Dialect::named("toy") };
/// spv_ir::ops! { "toy" in DIALECT;
///     Load "load" = OP.operands(&[one("memRef", ANY), variadic("indices", INDEX)]);
///     Store "store" = OP
///         .operands(&[one("value", ANY), one("memRef", ANY), variadic("indices", INDEX)])
///         .props(&[prop("known_alignment", I64_ATTR).optional()]);
/// }
/// spv_ir::view! {
///     /// A load or a store.
///     pub AccessOp for Load | Store {
///         memref: Value,
///         indices: [Value],
///         value: Option<Value>,
///         alignment "known_alignment": Option<i64>,
///     }
/// }
///
/// fn rank(op: spv_ir::OpRef) -> Option<usize> {
///     Some(AccessOp::of(op)?.indices().len())
/// }
/// ```
///
/// A field is the part of its name, whatever the case and the underscores, or of the name in quotes.
///
/// | Part | Types |
/// |---|---|
/// | one operand or result | [`Value`], or [`Type`] for its type |
/// | a group of operands | `[Value]`, or `Range<usize>` for their positions |
/// | a group of results | [`Results`] |
/// | a property | `bool`, [`Type`], or any [`FromAttr`]: [`Attr`], numbers, [`Ints`], enums, `&'static str` |
/// | a region | [`Region`], or [`Block`] for its entry |
/// | a successor | [`Block`] |
///
/// What is optional, or is lacking in some of the rows, is an `Option`, an empty group or `false`.
///
/// `for A | B` gives `of(op)`, which is `None` for any other kind, and `new(op)`, which insists. `like A` gives only
/// `new`, and takes any op of a family whose parts lie where those of `A` do.
#[macro_export]
macro_rules! view {
    (@name $field:ident) => { stringify!($field) };
    (@name $field:ident $name:literal) => { $name };
    (@constructors for $vis:vis) => {
        /// The view of `op`, if it is of one of the kinds.
        #[inline]
        $vis fn of(op: $crate::OpRef<'ir>) -> Option<Self> {
            let row = Self::KINDS.iter().position(|&kind| op.is(kind))?;
            Some(Self { op, operands: op.operands(), row })
        }

        /// The view of `op`, which must be of one of the kinds.
        #[inline]
        #[track_caller]
        $vis fn new(op: $crate::OpRef<'ir>) -> Self {
            Self::of(op).expect("the op is of the view's kind")
        }
    };
    (@constructors like $vis:vis) => {
        /// The view of `op`, which must be of the family.
        #[inline]
        $vis fn new(op: $crate::OpRef<'ir>) -> Self {
            Self { op, operands: op.operands(), row: 0 }
        }
    };
    ($($(#[$doc:meta])* $vis:vis $view:ident $relation:ident $($kind:path)|+ {
        $($(#[$field_doc:meta])* $field:ident $($name:literal)?: $ty:ty),* $(,)?
    })*) => {$(
        $(#[$doc])*
        #[doc = concat!("\n\nA view ", stringify!($relation), $(" `", stringify!($kind), "`",)+ ".")]
        #[derive(Clone, Copy)]
        $vis struct $view<'ir, 'operands> {
            op: $crate::OpRef<'ir>,
            operands: &'operands [$crate::Value],
            row: usize,
        }

        #[allow(dead_code)]
        impl<'ir> $view<'ir, 'ir> {
            const KINDS: &'static [$crate::OpKind] = &[$($kind),+];
            const ROWS: [&'static $crate::OpDef; $view::KINDS.len()] = [$(<$kind>::DEF),+];

            $crate::view!(@constructors $relation $vis);

            /// The same view with other values for the operands, such as their conversions. What it returns of
            /// those does not borrow the IR.
            #[inline]
            $vis fn with_operands<'operands>(self, operands: &'operands [$crate::Value]) -> $view<'ir, 'operands> {
                $view { op: self.op, operands, row: self.row }
            }
        }

        impl<'operands> $view<'_, 'operands> {$(
            $(#[$field_doc])*
            #[doc = concat!("\n\nThe op's `", $crate::view!(@name $field $($name)?), "`.")]
            #[inline]
            $vis fn $field(self) -> <$ty as $crate::view::Field>::Read<'operands> {
                const NAME: &str = $crate::view!(@name $field $($name)?);
                const PLACES: [$crate::view::Place; $view::KINDS.len()] =
                    $crate::view::Place::in_each::<$ty, _>(&$view::ROWS, NAME);
                let place = PLACES[if PLACES.len() == 1 { 0 } else { self.row }];
                debug_assert!(place.is_in(self.op.kind(), NAME), "{} is not of the family", self.op.kind());
                <$ty as $crate::view::Field>::read(self.op, self.operands, place)
            }
        )*}

        impl<'ir> std::ops::Deref for $view<'ir, '_> {
            type Target = $crate::OpRef<'ir>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                &self.op
            }
        }
    )*};
}

/// Where a named part lies in a row.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// The row has no such part.
    Absent,
    /// A group of operands or of results.
    Group(Group),
    /// A property, by its index.
    Prop(u8),
    /// A region, by its index.
    Region(u8),
    /// A successor, by its index.
    Successor(u8),
}

/// The sorts of parts, as bits. A part has its sort, and `MISSING` or `SEVERAL` if it need not be exactly one thing.
type Sorts = u8;
const OPERAND: Sorts = 1;
const RESULT: Sorts = 2;
const PROP: Sorts = 4;
const REGION: Sorts = 8;
const SUCCESSOR: Sorts = 16;
const MISSING: Sorts = 32;
const SEVERAL: Sorts = 64;

/// Whether two names differ only in case and underscores, as `lower_bound` and `lowerBound` do.
const fn is_same_name(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([b'_', a @ ..], b) | (a, [b'_', b @ ..]) => is_same_name(a, b),
        ([x, a @ ..], [y, b @ ..]) => x.eq_ignore_ascii_case(y) && is_same_name(a, b),
        _ => a.is_empty() && b.is_empty(),
    }
}

impl Place {
    /// Where each of `rows` has the part `name`, which `F` must be able to hold.
    pub const fn in_each<F: Field + ?Sized, const N: usize>(
        rows: &[&OpDef; N],
        name: &str,
    ) -> [Self; N] {
        let mut places = [Self::Absent; N];
        let mut is_found = false;
        let mut needed = 0;
        let mut row = 0;
        while row < N {
            let (place, sorts) = Self::find(rows[row], name);
            places[row] = place;
            is_found |= !matches!(place, Self::Absent);
            needed |= sorts;
            row += 1;
        }
        assert!(is_found, "the op has no part of this name");
        let unmet = needed & !F::SORTS;
        assert!(
            unmet != MISSING,
            "the part may be missing, so the field must be an `Option`"
        );
        assert!(unmet == 0, "the field's type cannot hold this part");
        places
    }

    /// Whether this is where `kind` has the part `name`.
    pub fn is_in(self, kind: OpKind, name: &str) -> bool {
        self == Self::find(kind.def(), name).0
    }

    const fn find(def: &OpDef, name: &str) -> (Self, Sorts) {
        const fn count(arity: Arity) -> Sorts {
            match arity {
                Arity::One => 0,
                Arity::Optional => MISSING,
                Arity::Variadic => SEVERAL,
            }
        }
        // A `const fn` has neither iterators nor closures.
        macro_rules! search {
            ($list:expr, |$index:ident, $item:ident| $name:expr => $found:expr) => {
                let mut $index = 0;
                while ($index as usize) < $list.len() {
                    let $item = &$list[$index as usize];
                    if is_same_name($name.as_bytes(), name.as_bytes()) {
                        return $found;
                    }
                    $index += 1;
                }
            };
        }
        search!(def.operands, |at, slot| slot.name => (Self::Group(Group::Operands(at)), OPERAND | count(slot.arity)));
        search!(def.results, |at, slot| slot.name => (Self::Group(Group::Results(at)), RESULT | count(slot.arity)));
        search!(def.props, |at, prop| prop.name => {
            let is_certain = prop.required || prop.default.is_some();
            (Self::Prop(at), if is_certain { PROP } else { PROP | MISSING })
        });
        search!(def.regions, |at, region| region => (Self::Region(at), REGION));
        search!(def.successors, |at, successor| successor => (Self::Successor(at), SUCCESSOR));
        (Self::Absent, MISSING)
    }

    #[inline(always)]
    fn range(self, op: OpRef) -> Range<usize> {
        match self {
            Self::Group(group) => op.group_range(group),
            _ => 0..0,
        }
    }

    #[inline(always)]
    fn attr(self, op: OpRef) -> Option<Attr> {
        let Self::Prop(index) = self else { return None };
        let index = usize::from(index);
        op.props()[index].or_else(|| op.kind().default_props()[index])
    }
}

/// A type that a field of a view can be declared with.
pub trait Field {
    /// What its accessor returns.
    type Read<'operands>;
    #[doc(hidden)]
    const SORTS: Sorts;

    #[doc(hidden)]
    fn read<'operands>(
        op: OpRef,
        operands: &'operands [Value],
        place: Place,
    ) -> Self::Read<'operands>;
}

/// A [`Field`] that is one thing, and so can be optional.
pub trait Single: Sized {
    #[doc(hidden)]
    const SORTS: Sorts;

    #[doc(hidden)]
    fn find(op: OpRef, operands: &[Value], place: Place) -> Option<Self>;
}

/// What a property can be read as.
pub trait FromAttr: Sized {
    /// What `attr` holds, if it is of this kind.
    fn from_attr(attr: Attr) -> Option<Self>;
}

impl<T: Single> Field for T {
    type Read<'operands> = T;
    const SORTS: Sorts = <T as Single>::SORTS;

    #[inline(always)]
    fn read(op: OpRef, operands: &[Value], place: Place) -> T {
        T::find(op, operands, place).expect("a verified op has this part")
    }
}

macro_rules! fields {
    ($(<$($param:ident)?> $ty:ty => $read:ty, $sorts:expr, |$op:pat_param, $operands:pat_param, $place:ident| $body:expr;)*) => {$(
        impl<$($param: Single)?> Field for $ty {
            type Read<'operands> = $read;
            const SORTS: Sorts = MISSING | $sorts;

            #[inline(always)]
            fn read<'operands>($op: OpRef, $operands: &'operands [Value], $place: Place) -> Self::Read<'operands> {
                $body
            }
        }
    )*};
}

fields! {
    <T> Option<T> => Self, <T as Single>::SORTS, |op, operands, place| T::find(op, operands, place);
    <> [Value] => &'operands [Value], OPERAND | SEVERAL, |op, operands, place| &operands[place.range(op)];
    <> Range<usize> => Self, OPERAND | RESULT | SEVERAL, |op, _, place| place.range(op);
    <> Results => Self, RESULT | SEVERAL, |op, _, place| op.results().slice(place.range(op));
    <> bool => Self, PROP, |op, _, place| place.attr(op).is_some_and(|attr| attr.as_bool() != Some(false));
}

macro_rules! singles {
    ($($ty:ty, $sorts:expr, |$op:ident, $operands:pat_param, $place:ident| $body:expr;)*) => {$(
        impl Single for $ty {
            const SORTS: Sorts = $sorts;

            #[inline(always)]
            fn find($op: OpRef, $operands: &[Value], $place: Place) -> Option<Self> {
                $body
            }
        }
    )*};
}

singles! {
    Value, OPERAND | RESULT, |op, operands, place| {
        let index = place.range(op).next()?;
        match place {
            Place::Group(Group::Results(_)) => Some(op.result(index)),
            _ => Some(operands[index]),
        }
    };
    Type, OPERAND | RESULT | PROP, |op, operands, place| match place {
        Place::Prop(_) => place.attr(op)?.as_type(),
        _ => Some(op.ir.ty(Value::find(op, operands, place)?)),
    };
    Region, REGION, |op, _, place| match place {
        Place::Region(index) => Some(op.region(index.into())),
        _ => None,
    };
    Block, REGION | SUCCESSOR, |op, _, place| match place {
        Place::Region(index) => op.entry(index.into()),
        Place::Successor(index) => Some(op.successors()[usize::from(index)]),
        _ => None,
    };
}

impl<T: FromAttr> Single for T {
    const SORTS: Sorts = PROP;

    #[inline(always)]
    fn find(op: OpRef, _: &[Value], place: Place) -> Option<T> {
        T::from_attr(place.attr(op)?)
    }
}

macro_rules! from_attr {
    ($($ty:ty = $read:expr;)*) => {$(
        impl FromAttr for $ty {
            #[inline]
            fn from_attr(attr: Attr) -> Option<Self> {
                let read: fn(Attr) -> Option<Self> = $read;
                read(attr)
            }
        }
    )*};
}

from_attr! {
    Attr = Some;
    i64 = Attr::as_i64;
    u64 = Attr::as_u64;
    u32 = Attr::as_enum;
    f64 = Attr::as_f64;
    &'static str = Attr::as_str;
    &'static [u8] = Attr::as_bytes;
    &'static [Attr] = Attr::as_array;
    Ints = |attr| match attr.as_array() {
        Some(items) => items.iter().map(|item| item.as_i64()).collect(),
        None => Some(attr.ints().collect()),
    };
}

impl<T: Custom> FromAttr for &'static T {
    #[inline]
    fn from_attr(attr: Attr) -> Option<Self> {
        attr.get()
    }
}
