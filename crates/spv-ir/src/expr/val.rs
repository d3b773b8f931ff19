//! A value in an expression, and its operators.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use super::{Builder, Comparison, Word};
use crate::{Attr, OpKind, Type, Value, truncate};

/// A scalar or a vector whose methods and operators build ops, lane by lane.
///
/// On integers `/` is signed, and `>>` is unsigned. A number on the right becomes a constant of the left side's type.
#[derive(Clone, Copy)]
pub struct Val<'a> {
    /// What builds the ops.
    pub builder: &'a Builder<'a>,
    /// The value in the IR.
    pub value: Value,
    /// Its type.
    pub ty: Type,
    /// The element type that it stands for: its own, unless a lowering holds a narrower type in it.
    pub source: Type,
}

/// A value, or a number that becomes a constant of the other operand's type.
pub trait Operand<'a> {
    /// This as a value, for an op whose other operand is `other`.
    fn beside(self, other: Val<'a>) -> Val<'a>;
}

impl<'a> Operand<'a> for Val<'a> {
    #[inline]
    fn beside(self, _: Val<'a>) -> Val<'a> {
        self
    }
}

impl<'a> Operand<'a> for i64 {
    fn beside(self, other: Val<'a>) -> Val<'a> {
        other.int(self)
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Val<'a>) -> Val<'a> {
        other.float(self)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident as $word:ident,)*) => {$(
        impl<'a, T: Operand<'a>> $trait<T> for Val<'a> {
            type Output = Self;

            #[inline]
            fn $method(self, rhs: T) -> Self {
                self.spell(Word::$word, &[self, rhs.beside(self)], self.ty)
            }
        }
    )*};
}

operators! {
    Add add as Add,
    Sub sub as Sub,
    Mul mul as Mul,
    Div div as Div,
    BitAnd bitand as And,
    BitOr bitor as Or,
    BitXor bitxor as Xor,
    Shl shl as Shl,
    Shr shr as Shr,
}

impl Neg for Val<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(Word::Neg)
    }
}

impl Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.apply(Word::Not)
    }
}

/// What a value is.
impl<'a> Val<'a> {
    #[inline]
    pub(super) fn new(builder: &'a Builder<'a>, value: Value, ty: Type) -> Self {
        Self {
            builder,
            value,
            ty,
            source: ty.element_or_self(),
        }
    }

    /// The same value, standing for a `source`.
    #[inline]
    pub fn standing_for(self, source: Type) -> Self {
        Self { source, ..self }
    }

    /// The type of a lane.
    #[inline]
    pub fn element(self) -> Type {
        self.ty.element_or_self()
    }

    /// The bits of the type that it stands for.
    #[inline]
    pub fn width(self) -> u32 {
        self.source.constant_bits()
    }

    /// The number that it has in all lanes, if it is a constant.
    pub fn known(self) -> Option<Attr> {
        self.builder.ir().constant(self.value)?.splat_value()
    }

    /// An integer or a boolean constant of its type.
    #[inline]
    pub fn int(self, value: i64) -> Self {
        self.builder.int(self.ty, value)
    }

    /// A float constant of its type.
    #[inline]
    pub fn float(self, value: f64) -> Self {
        self.builder.float(self.ty, value)
    }
}

/// The words of every dialect.
impl<'a> Val<'a> {
    #[inline]
    fn spell(self, word: Word, operands: &[Self], ty: Type) -> Self {
        self.builder.vocabulary.spell(word, operands, ty)
    }

    /// A word with one operand, and a result of its type.
    #[inline]
    pub fn apply(self, word: Word) -> Self {
        self.spell(word, &[self], self.ty)
    }

    #[inline]
    fn relate(self, comparison: Comparison, rhs: impl Operand<'a>) -> Self {
        let bools = self.ty.with_element(Type::I1);
        self.spell(Word::Compare(comparison), &[self, rhs.beside(self)], bools)
    }

    /// `self == rhs`
    pub fn equals(self, rhs: impl Operand<'a>) -> Self {
        self.relate(Comparison::Equal, rhs)
    }

    /// `self != rhs`, but false of a NaN.
    pub fn differs(self, rhs: impl Operand<'a>) -> Self {
        self.relate(Comparison::NotEqual, rhs)
    }

    /// `self < rhs`
    pub fn below(self, rhs: impl Operand<'a>) -> Self {
        self.relate(Comparison::Less, rhs)
    }

    /// `self > rhs`
    pub fn above(self, rhs: impl Operand<'a>) -> Self {
        self.relate(Comparison::Greater, rhs)
    }

    /// `self < rhs`, of unsigned integers.
    pub fn below_unsigned(self, rhs: impl Operand<'a>) -> Self {
        self.relate(Comparison::UnsignedLess, rhs)
    }

    /// `self ? yes : no`
    #[inline]
    pub fn select(self, yes: Self, no: impl Operand<'a>) -> Self {
        self.spell(Word::Select, &[self, yes, no.beside(yes)], yes.ty)
    }

    /// `special` where `condition` holds, and `self` elsewhere.
    #[inline]
    pub fn unless(self, condition: Self, special: impl Operand<'a>) -> Self {
        condition.select(special.beside(self), self)
    }

    /// What `rare` builds where this condition holds, and `usual` elsewhere. It suits a long formula for a rare case.
    pub fn rarely<const N: usize>(
        self,
        rare: impl Fn() -> [Self; N],
        mut usual: [Self; N],
    ) -> [Self; N] {
        let replace = |values: &mut [Self]| values.copy_from_slice(&rare());
        self.builder.vocabulary.branch(self, &mut usual, &replace);
        usual
    }

    /// The magnitude of a signed integer or of a float.
    pub fn abs(self) -> Self {
        self.apply(Word::Abs)
    }

    /// The greatest whole number that is not above this float.
    pub fn floor(self) -> Self {
        self.apply(Word::Floor)
    }

    /// `1 / self`
    pub fn recip(self) -> Self {
        self.float(1.0) / self
    }

    /// Shifts right, and copies the sign in.
    pub fn sar(self, count: impl Operand<'a>) -> Self {
        self.spell(Word::Sar, &[self, count.beside(self)], self.ty)
    }

    /// The lowest `count` bits of an integer.
    pub fn low_bits(self, count: u32) -> Self {
        self & truncate(u64::MAX, count) as i64
    }

    /// Whether the lowest bit of an integer is set.
    pub fn is_odd(self) -> Self {
        let one = self.int(1);
        (self & one).equals(one)
    }

    /// The high half of the product of two integers.
    pub fn mul_high(self, rhs: Self, signed: bool) -> Self {
        self.builder.vocabulary.mul_high(self, rhs, signed)
    }

    /// The low and the high 32 bits of an `f64`.
    pub fn split_double(self) -> [Self; 2] {
        self.builder.vocabulary.split_double(self)
    }

    /// The `f64` with these low and high 32 bits.
    pub fn join_double(words: [Self; 2]) -> Self {
        words[0].builder.vocabulary.join_double(words)
    }

    /// A word that gives each lane the type `element`, unless it has that already.
    #[inline]
    fn change(self, word: Word, element: Type) -> Self {
        if self.element() == element {
            return self.standing_for(element);
        }
        self.spell(word, &[self], self.ty.with_element(element))
    }

    /// The same bits as another type.
    #[inline]
    pub fn bitcast(self, element: Type) -> Self {
        self.change(Word::Bitcast, element)
    }

    /// This integer, cut short or extended.
    #[inline]
    pub fn resize(self, element: Type, signed: bool) -> Self {
        self.change(Word::Resize { signed }, element)
    }

    /// This float in another format, as the device rounds it.
    #[inline]
    pub fn reformat(self, element: Type) -> Self {
        self.resize(element, true)
    }

    /// This integer as a float.
    pub fn to_float(self, element: Type, signed: bool) -> Self {
        self.change(Word::ToFloat { signed }, element)
    }

    /// This float as a signed integer, rounded towards zero.
    pub fn to_int(self, element: Type) -> Self {
        self.change(Word::ToInt, element)
    }
}

/// The ops that only one dialect has.
impl<'a> Val<'a> {
    /// An op on this value, with a result of its type.
    #[inline]
    pub fn unary(self, kind: OpKind) -> Self {
        self.builder.op(kind, &[self.value], self.ty)
    }

    /// An op on this value and `rhs`, with a result of this one's type.
    #[inline]
    pub fn binary(self, kind: OpKind, rhs: impl Operand<'a>) -> Self {
        let operands = [self.value, rhs.beside(self).value];
        self.builder.op(kind, &operands, self.ty)
    }

    /// An op that compares this value with `rhs`.
    #[inline]
    pub fn compare(self, kind: OpKind, rhs: impl Operand<'a>) -> Self {
        let operands = [self.value, rhs.beside(self).value];
        self.builder
            .op(kind, &operands, self.ty.with_element(Type::I1))
    }

    /// An op that gives each lane the type `element`.
    #[inline]
    pub fn cast(self, kind: OpKind, element: Type) -> Self {
        self.builder
            .op(kind, &[self.value], self.ty.with_element(element))
    }

    /// Gives the op that made this value an attribute.
    pub fn with_attr(self, name: &str, value: Attr) -> Self {
        let mut ir = self.builder.edit();
        if let Some(op) = ir.def(self.value).map(|op| op.id) {
            ir.set_attr(op, name, value);
        }
        self
    }
}
