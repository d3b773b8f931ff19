//! The operators of [`Val`], and the functions that both flavours of SPIR-V have.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use spv_ir::{OpKind, Type};
use spv_spirv::*;

use super::{Operand, Val};

impl Val<'_> {
    /// The first op for an integer, and the second for a float or a boolean.
    #[inline]
    fn by_type(self, int: OpKind, other: OpKind) -> OpKind {
        if self.element().is_float() || self.element() == Type::I1 {
            other
        } else {
            int
        }
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $int:ident $other:ident,)*) => {$(
        impl<'a, T: Operand<'a>> $trait<T> for Val<'a> {
            type Output = Self;

            #[inline]
            fn $method(self, rhs: T) -> Self {
                self.binary(self.by_type($int, $other), rhs)
            }
        }
    )*};
}

// On integers `/` is signed and `>>` is unsigned.
operators! {
    Add add IAdd FAdd,
    Sub sub ISub FSub,
    Mul mul IMul FMul,
    Div div SDiv FDiv,
    BitAnd bitand BitwiseAnd LogicalAnd,
    BitOr bitor BitwiseOr LogicalOr,
    BitXor bitxor BitwiseXor LogicalNotEqual,
    Shl shl ShiftLeftLogical ShiftLeftLogical,
    Shr shr ShiftRightLogical ShiftRightLogical,
}

impl Neg for Val<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(self.by_type(SNegate, FNegate))
    }
}

impl Not for Val<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.unary(self.by_type(spv_spirv::Not, LogicalNot))
    }
}

/// Comparisons are signed on integers, and false on NaN.
impl<'a> Val<'a> {
    pub fn equals(self, rhs: impl Operand<'a>) -> Self {
        self.compare(self.by_type(IEqual, FOrdEqual), rhs)
    }

    pub fn differs(self, rhs: impl Operand<'a>) -> Self {
        self.compare(self.by_type(INotEqual, FOrdNotEqual), rhs)
    }

    pub fn below(self, rhs: impl Operand<'a>) -> Self {
        self.compare(self.by_type(SLessThan, FOrdLessThan), rhs)
    }

    pub fn above(self, rhs: impl Operand<'a>) -> Self {
        self.compare(self.by_type(SGreaterThan, FOrdGreaterThan), rhs)
    }

    pub fn is_nan(self) -> Self {
        self.cast(IsNan, Type::I1)
    }

    pub fn is_infinite(self) -> Self {
        self.cast(IsInf, Type::I1)
    }

    /// Whether a float has its sign bit set, as -0 has.
    pub fn is_sign_negative(self) -> Self {
        self.convert(FConvert, Type::F32)
            .cast(Bitcast, Type::I32)
            .below(0)
    }

    /// An extended instruction with one operand: GLSL's, or OpenCL's.
    #[inline]
    pub fn call(self, gl: OpKind, cl: OpKind) -> Self {
        self.unary(self.builder.pick(gl, cl))
    }

    pub fn abs(self) -> Self {
        self.call(self.by_type(GlSAbs, GlFAbs), self.by_type(ClSAbs, ClFabs))
    }

    pub fn floor(self) -> Self {
        self.call(GlFloor, ClFloor)
    }

    pub fn ceil(self) -> Self {
        self.call(GlCeil, ClCeil)
    }

    pub fn round_even(self) -> Self {
        self.call(GlRoundEven, ClRint)
    }

    pub fn sqrt(self) -> Self {
        self.call(GlSqrt, ClSqrt)
    }

    pub fn recip(self) -> Self {
        self.float(1.0) / self
    }
}
